"""Any trial of any saved session, drawn again from its log."""

from PyQt5.QtCore import QElapsedTimer, Qt, QTimer
from PyQt5.QtGui import QHideEvent
from PyQt5.QtWidgets import QSizePolicy, QSlider

from forage_lab.panel.logic.feed import Feed
from forage_lab.panel.logic.readings import describe_trial, span_of
from forage_lab.panel.page import Page
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets.kit import Choice, button, card, label, row
from forage_lab.panel.widgets.trial_view import TrialView

_FRAME_MS = 40


class ReplayPage(Page):
    title = "Replay"

    @classmethod
    def is_offered(cls, state: PanelState) -> bool:
        return False

    @classmethod
    def belongs_under(cls, state: PanelState) -> str:
        return "Results"

    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self.view = TrialView()
        self._feed: Feed | None = None
        self._session, self.trial = Choice(), Choice()
        self._session.activated.connect(self._load)
        self.trial.activated.connect(self._cue)
        self._speed = Choice({f"{speed}×": speed for speed in (1, 2, 4, 8)})
        self.scrubber = QSlider(Qt.Orientation.Horizontal)  # In milliseconds from onset.
        self.scrubber.setSingleStep(500)
        self.scrubber.setPageStep(5000)
        self.scrubber.valueChanged.connect(self._show)
        self._time, self._play = label(wrap=False), button("Play", self._play_on, "primary")
        self._pause = button("Pause", lambda: self._set_playing(False))
        self._time.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
        self._timer, self._watch = QTimer(self), QElapsedTimer()
        self._timer.timeout.connect(self._advance)
        controls = row(self._play, self._pause, self._speed, (self.scrubber, 1))
        self._transport = card("", controls, self._time, margin=12, spacing=4)
        names = {"Session": self._session, "Trial": self.trial, "Speed": self._speed}
        for name, control in (names | {"Time": self.scrubber}).items():
            control.setAccessibleName(name)
        self.lay_out(
            "What the participant saw, beside the logged predictions.",
            (self.view, 1),
            self._transport,
            actions=(self._session, self.trial, self.back_button()),
        )

    def refresh(self) -> None:
        path = self.study.path
        wanted, self.state.to_replay = self.state.to_replay, None
        folders = dict.fromkeys([*self.study.headers(), *filter(None, [wanted])])
        self._session.offer({f.relative_to(path).as_posix(): f for f in folders})
        if wanted:
            self._session.setCurrentText(wanted.relative_to(path).as_posix())
        self._load()

    def hideEvent(self, event: QHideEvent | None) -> None:
        self._set_playing(False)

    def _load(self) -> None:
        folder = self._session.currentData()
        self._feed = Feed(folder) if folder else None
        self.trial.clear()
        if feed := self._feed:
            shown = ((i, t) for i, t in enumerate(feed.trials) if t.first("search_start"))
            self.trial.offer({describe_trial(t, feed.paradigm): i for i, t in shown})
        for widget in (self.trial, self._transport):
            widget.setEnabled(self.trial.count() > 0)
        self._cue()

    def _cue(self) -> None:
        """A trial opens at its end, where the whole of its curve shows."""
        self._set_playing(False)
        if self._feed and self.trial.count():
            onset, end = span_of(self._feed.trials[self.trial.currentData()])
            self.scrubber.setRange(0, int(1000 * (end - onset)) + 1)
            self.scrubber.setValue(self.scrubber.maximum())
            self._show()
        elif self._feed:
            self.view.show_message(self._feed, "This session has no trials.")
        else:
            self.view.mirror.show_message("This study has no sessions yet.")

    def _show(self) -> None:
        if self._feed and self.trial.count():
            index, elapsed = self.trial.currentData(), self.scrubber.value() / 1000
            onset, _ = span_of(self._feed.trials[index])
            self.view.show_trial(self._feed, index, onset + elapsed)
            reading, facts = self.view.reading, [f"{elapsed:.1f} s"]
            if reading.end:
                facts = [f"The search ended at {reading.left_at:.1f} s"]
            if reading.forecast:
                facts.append(f"Forecast stop: {reading.forecast_countdown}")
            if reading.observer_stop is not None:
                facts.append(f"Ideal observer's stop: {reading.observer_countdown}")
            self._time.setText("   ·   ".join(facts))

    def _play_on(self) -> None:
        if self.scrubber.value() == self.scrubber.maximum():
            self.scrubber.setValue(0)
        self._set_playing(True)

    def _set_playing(self, playing: bool) -> None:
        self._play.setEnabled(not playing)
        self._pause.setEnabled(playing)
        self._timer.stop()
        if playing:
            self._watch.start()
            self._timer.start(_FRAME_MS)

    def _advance(self) -> None:
        step = self._watch.restart() * self._speed.currentData()
        self.scrubber.setValue(self.scrubber.value() + step)
        if self.scrubber.value() == self.scrubber.maximum():
            self._set_playing(False)

"""One trial at one moment: the participant's display beside the observer's view of it."""

from dataclasses import replace

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QFrame, QWidget

from forage_lab.core.record import TrialEvents
from forage_lab.core.record.samples import GAZE, MOUSE
from forage_lab.core.task import lettered
from forage_lab.panel.logic.feed import Feed
from forage_lab.panel.logic.readings import Reading, Waits, span_of, waits_of
from forage_lab.panel.style import BLUE, PURPLE
from forage_lab.panel.widgets.kit import STRETCH, Part, boxed, card, column, label, row
from forage_lab.panel.widgets.scene_view import SceneView, TraceStyle

_NO_READING = Reading([], [], None)
TRACES = {MOUSE: TraceStyle("Mouse path", PURPLE), GAZE: TraceStyle("Gaze", BLUE, 7)}


def _small_card(heading: str, *parts: Part) -> QFrame:
    *upper, last = parts
    return card(heading, *upper, (last, 1), margin=12, spacing=4)


class TrialView(QWidget):
    def __init__(self) -> None:
        from forage_lab.panel.widgets import charts  # pyqtgraph would slow the panel's start.

        super().__init__()
        self.mirror = SceneView()
        self.value, self.posterior = charts.ValueChart(), charts.PosteriorChart()
        self.agreement = charts.AgreementChart()
        self.reading = _NO_READING
        self._name, self._numbers = label(role="heading", wrap=False), label(wrap=False)
        self._legend, self.errors = label(role="hint"), label(role="hint")
        self._trace_legend = label(role="hint", wrap=False)
        for legend in (self._legend, self.errors, self._trace_legend):
            legend.setTextFormat(Qt.TextFormat.RichText)
        self._posterior_note = label(role="hint")
        self._feed: Feed | None = None
        self._waits: dict[int, Waits | None] = {}  # By the trial's index.
        self._plotted = -1
        heading = row(self._name, STRETCH, self._numbers)
        lower = row(
            (_small_card("Posterior", self._posterior_note, self.posterior.plot), 1),
            (_small_card("Finished trials", self.errors, self.agreement.plot), 1),
        )
        upper = _small_card("", heading, self._legend, self.value.plot)
        self._observer = boxed(column((upper, 1), (lower, 1)))
        title = row(
            label("Participant's display", "heading", wrap=False), STRETCH, self._trace_legend
        )
        self.setLayout(row((_small_card("", title, self.mirror), 1), (self._observer, 1)))

    def show_trial(self, feed: Feed, index: int, t: float) -> None:
        """The session's trial at `index`, as it stood at session time `t`."""
        trial = feed.trials[index]
        scene = feed.paradigm.mirror(feed.protocol, trial, t)
        if scene.shapes:
            self.mirror.show_scene(lettered(scene, feed.protocol.text))
        else:
            self.mirror.show_message("The next display is on its way.")
        self._show_traces(feed, trial if trial.first("search_start") else None, t)
        self._show_observer(feed, Reading.of(trial, t), index)

    def show_latest(self, feed: Feed) -> None:
        if feed.paused_by == "calibration":
            self.show_message(feed, "The eye tracker is being calibrated.")
        elif feed.trials and not feed.between_blocks:
            self.show_trial(feed, len(feed.trials) - 1, feed.now)
        else:
            self.show_message(feed, "The participant is reading the instructions.")

    def show_message(self, feed: Feed, message: str) -> None:
        self.mirror.show_message(message)
        self._show_traces(feed, None, feed.now)
        self._show_observer(feed, _NO_READING, len(feed.trials))

    def _show_traces(self, feed: Feed, trial: TrialEvents | None, t: float) -> None:
        """Each stream's samples from the search's onset until `t`."""
        traces = []
        if trial:
            onset, end = span_of(trial)
            over = trial.first("search_end") and t > end  # A dot would now hide the feedback.
            for stream, style in TRACES.items():
                if len(samples := feed.samples(stream, onset, min(t, end))):
                    traces.append((replace(style, dot_px=0) if over else style, samples))
        self.mirror.show_traces(traces)
        keys = (f'<span style="color: {s.colour}">●</span> {s.label}' for s, _ in traces)
        self._trace_legend.setText(" &nbsp; ".join(keys))

    def _show_observer(self, feed: Feed, reading: Reading, index: int) -> None:
        quantity = feed.paradigm.observer
        self._observer.setVisible(quantity is not None)
        if quantity is None:
            self.reading = _NO_READING
            return
        if feed is not self._feed:
            self._feed, self._waits, self._plotted = feed, {}, -1
            self._name.setText(quantity.name)
            self._legend.setText(self.value.legend(quantity))
            self._posterior_note.setText(quantity.posterior_note)
            self._posterior_note.setVisible(bool(quantity.posterior_note))
            self.value.plot.getAxis("left").setLabel(quantity.unit)
        elif reading == self.reading and self._plotted == index + (reading.left_at is not None):
            return
        self.reading, latest = reading, reading.latest
        if quantity.field in latest:
            value, threshold = latest[quantity.field], latest["rate"]
            self._numbers.setText(f"{value:.3f} against {quantity.threshold} = {threshold:.3f}")
        else:
            self._numbers.setText("does not apply to this design" if latest else "")
        self.value.show(reading, quantity)
        self.posterior.show(latest.get("posterior", ()))
        self._show_finished(feed.trials[: index + (reading.left_at is not None)])

    def _show_finished(self, trials: list[TrialEvents]) -> None:
        if len(trials) != self._plotted:
            self._plotted = len(trials)
            for index, trial in enumerate(trials):
                if index not in self._waits:
                    self._waits[index] = waits_of(trial)
            finished = [waits for index in range(len(trials)) if (waits := self._waits[index])]
            self.agreement.show(finished)
            self.errors.setText(self.agreement.legend(finished))

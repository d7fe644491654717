"""The running session. It needs no touch, never takes the keyboard, and opens nothing."""

from PyQt5.QtWidgets import QStackedWidget

from forage_lab.core.record.header import UNPAID_KINDS
from forage_lab.panel.logic.feed import Feed
from forage_lab.panel.logic.readings import clock
from forage_lab.panel.logic.study import resume
from forage_lab.panel.page import Page
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets import kit
from forage_lab.panel.widgets.controls import Controls, Notes
from forage_lab.panel.widgets.job import Job, Meter
from forage_lab.panel.widgets.kit import STRETCH, Notice, button, card, column, label, row
from forage_lab.panel.widgets.reports import write_report
from forage_lab.panel.widgets.scene_view import SceneView
from forage_lab.panel.widgets.trial_view import TrialView
from forage_lab.runner.consent import ASKING_FOR_CONSENT

_FORECAST, _OBSERVER = "Forecast stop (80% interval)", "Ideal observer's stop"
# Each figure's share of the row.
_FIGURES = {
    _FORECAST: 5,
    _OBSERVER: 4,
    "Trial": 2,
    "Points": 2,
    "Progress": 2,
    "Time so far": 2,
    "Time left": 2,
}
_OUTCOMES = {"completed": "Completed", "time_limit": "Out of time", "quit": "Finished early"}
_MOST_REMARKS = 4
_BLIND = "The display and the observer are hidden, since they would give the condition away."


class LivePage(Page):
    title = "Live"

    @classmethod
    def is_offered(cls, state: PanelState) -> bool:
        return False

    @classmethod
    def belongs_under(cls, state: PanelState) -> str:
        """The page on which such a session is started turns into this one."""
        session = state.feed.header if state.feed else state.launch
        return (
            "Demo" if state.is_demo else "Pilot" if session and session.kind == "pilot" else "Run"
        )

    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self._who, self._what = label(role="title", wrap=False), label(role="hint", wrap=False)
        self.phase, self.notice, self._meter = Notice(wrap=False), Notice(), Meter()
        self.figures = {name: label("–", "figure", wrap=False) for name in _FIGURES}
        self.view, self._cover, self._stack = TrialView(), SceneView(), QStackedWidget()
        self._stack.addWidget(card("", self._cover))
        self._stack.addWidget(self.view)
        self._controls, self._notes = Controls(state), Notes(state)
        self._resume = button("Resume", self._carry_on, "primary")
        self._report = button("Open report", self._write_report)
        self._next = button("Next session", state.back_wanted.emit, "primary")
        self._job = Job(self._report)
        self._blind = False
        self._tiles = {
            name: kit.boxed(column(label(name, "hint", wrap=False), figure, spacing=0))
            for name, figure in self.figures.items()
        }
        figures = row(*((self._tiles[name], share) for name, share in _FIGURES.items()))
        self._figures = card("", figures, self._meter, margin=12, spacing=6)
        heading = row(
            column(self._who, self._what, spacing=0),
            column(STRETCH, self.phase, STRETCH, spacing=0),
            *(STRETCH, self._report, self._resume, self._next),
            spacing=14,
        )
        # It scrolls by itself when notices leave it too little room.
        body = kit.Scroller(
            column(self.notice, self._job, self._figures, (self._stack, 1), spacing=8)
        )
        # At the foot, where no notice moves them and no other button follows them.
        self.setLayout(column(heading, (body, 1), self._controls, self._notes, spacing=8))
        state.session_changed.connect(self._show)
        state.running_changed.connect(self._began_or_ended)

    def refresh(self) -> None:
        self._blind = self.study.options().hide_conditions
        self._show()

    def _began_or_ended(self) -> None:
        feed = self.state.feed
        self.setFocus()  # Or else a control that is hidden now would pass the keyboard to a button.
        self._show()
        if self.state.running:
            self._job.outcome.say("")
        elif feed and (feed.outcome or (self.state.is_demo and feed.trials)) and not self._blind:
            self._write_report()

    def _show(self) -> None:
        feed, running = self.state.feed, self.state.running
        resumable = bool(
            feed and not running and feed.session.resumable and not feed.header.forager
        )
        self._controls.show_state()
        self._notes.show_state()
        self._resume.setEnabled(resumable)
        for made in (self._report, self._resume):
            made.setVisible(bool(feed) and not running)
        self._next.setVisible(not running)
        kit.restyle(self._next, role="" if resumable else "primary")
        self._figures.setVisible(bool(feed) or running)
        self._stack.setCurrentIndex(bool(feed) and not self._blind)
        if feed:
            self._show_session(feed)
        else:
            self._show_start()

    def _show_start(self) -> None:
        launch, running = self.state.launch, self.state.running
        who = launch.session.parent.name.removeprefix("sub-") if launch else ""
        self._who.setText(f"Participant {who}" if launch else self.title)
        self._what.setText("")
        self.phase.say("Starting" if running else "")
        for figure in self.figures.values():
            figure.setText("–")
        words, refusal, tone = "No session is running.", "", "fail"
        if launch and running:
            messages, words = launch.messages, "Opening the participant's window…"
            self._meter.follow(messages)
            if (progress := messages.progress) and progress[1] < progress[2]:
                words = "{}: {} of {}".format(*progress)
            elif ASKING_FOR_CONSENT in messages.remarks:
                words = ASKING_FOR_CONSENT
        elif launch and launch.process.returncode == 0:  # Consent was declined.
            refusal, tone = launch.messages.remarks.rpartition("\n")[-1], "info"
        elif launch:
            refusal = f"The task did not start. {launch.messages.cause(launch.process.returncode)}"
        self.notice.say(refusal, tone)
        self._cover.show_message(words)

    def _show_session(self, feed: Feed) -> None:
        header, summary = feed.header, feed.summary
        self._who.setText(f"Participant {header.participant}")
        facts = [
            feed.protocol.name,
            "condition hidden" if self._blind else f"condition {header.condition}",
        ]
        if header.kind not in ("real", "simulated"):
            facts.append(header.kind)
        if feed.protocol.sessions > 1:
            facts.append(f"session {header.session} of {feed.protocol.sessions}")
        if header.forager:
            facts.append("simulated")
        self._what.setText("  ·  ".join(facts))
        if self._blind:
            self._cover.show_message(_BLIND)
        else:
            self.view.show_latest(feed)
        left = feed.seconds_left if self.state.running else None
        for name in (_FORECAST, _OBSERVER):
            self._tiles[name].setVisible(feed.paradigm.observer is not None)
        reading = self.view.reading
        broken_off = not (self.state.running or reading.end)  # No stop is coming any more.
        values = (
            "–" if self._blind or broken_off else reading.forecast_countdown,
            "–" if self._blind or broken_off else reading.observer_countdown,
            feed.trials[-1].start["trial"] if feed.trials else "–",
            summary.points,
            f"{summary.progress:.0%}",
            clock(feed.now),
            "–" if left is None else f"≈ {max(round(left / 60), 1)} min",
        )
        for figure, value in zip(self.figures.values(), values, strict=True):
            figure.setText(str(value))
        self._meter.setRange(0, 1000)
        self._meter.setValue(round(1000 * summary.progress))
        if self.state.running:
            self._show_warnings(feed)
        else:
            self._show_ending(feed)

    def _show_warnings(self, feed: Feed) -> None:
        self.phase.say(feed.phase, "warn" if feed.paused_by or feed.pause_wanted else "info")
        warnings = [*feed.device_warnings, *feed.summary.warnings]
        if feed.keyboard_lost and not feed.paused_by:
            warnings.insert(0, "The task has lost the keyboard. Continue gives it back.")
        opening = len(feed.trials) < 2 and not self.state.is_demo
        notices = feed.notices if opening or feed.rescued else []
        self.notice.say("\n".join(warnings or notices), "warn" if warnings else "info")

    def _show_ending(self, feed: Feed) -> None:
        summary, launch = feed.summary, self.state.launch
        if feed.outcome:
            remarks = [*feed.device_failures, *feed.last_words[-_MOST_REMARKS:]]
            tone = "warn" if summary.exclusion or remarks else "pass"
            self.phase.say(_OUTCOMES[feed.outcome], tone)
            words = "The session is saved."
            if feed.header.kind not in UNPAID_KINDS:
                words = f"Payment due: {feed.protocol.payment.describe(summary.payment)}."
            if summary.exclusion:
                words += f" Excluded: {summary.exclusion}."
            words = "\n".join([words, *remarks])
        else:
            tone = "warn" if feed.session.status() == "stopped" else "fail"
            self.phase.say(feed.session.status().capitalize(), tone)
            words = f"{feed.why_it_ended(launch)} Every finished trial is saved."
        self.notice.say(words, tone)

    def _carry_on(self) -> None:
        if self.state.feed:
            self.state.follow(resume(self.state.feed.folder))

    def _write_report(self) -> None:
        if feed := self.state.feed:
            write_report(self.state, self._job, feed.folder, self.study.report_folder(feed.folder))

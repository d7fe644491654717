"""Trying the study before it is frozen: by playing it, and with simulated participants."""

from datetime import datetime

from PyQt5.QtWidgets import QCheckBox

from forage_lab.core.discovery import paradigm_named
from forage_lab.core.errors import ForageLabError
from forage_lab.panel.logic.study import ParticipantDetails
from forage_lab.panel.page import Page
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets import kit
from forage_lab.panel.widgets.columns import Columns
from forage_lab.panel.widgets.job import Job
from forage_lab.panel.widgets.kit import STRETCH, Notice, button, card, column, label, row
from forage_lab.panel.widgets.power import PowerEstimate
from forage_lab.panel.widgets.reports import write_report

_COHORT_SIZE, _LARGEST_COHORT = 12, 10_000


class PilotPage(Page):
    title = "Pilot"

    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self._who, self._condition, self._companion_task = kit.Choice(), kit.Choice(), QCheckBox()
        self._who.activated.connect(self._offer_condition)
        self._companion_task.clicked.connect(self._offer_condition)
        self._play, self._problem = button("Run a pilot", self._start, "primary"), Notice()
        playing = card(
            "Play it yourself",
            label("A pilot does the same task, and is never pooled with the data.", "hint"),
            kit.form({"Who": self._who, "Condition": self._condition}),
            self._companion_task,
            row(STRETCH, self._play),
        )
        self._size, self._forager = kit.counter(1, _LARGEST_COHORT, _COHORT_SIZE), kit.Choice()
        simulate = button("Simulate and analyse", self._simulate)
        self._job = Job(simulate)
        self._simulating = card(
            "Simulate a cohort",
            label(
                "See the report that this design gives. Nothing is added to the study's data.",
                "hint",
            ),
            kit.form({"Participants": self._size, "Behaviour": self._forager}),
            row(STRETCH, simulate),
            self._job,
        )
        self.power, self._misfit = PowerEstimate(state), Notice()
        state.fit.changed.connect(self._show_misfit)
        self.lay_out(
            "Try the study, and decide on its sample size, before the first participant.",
            self._problem,
            self._misfit,
            (Columns(column(playing, self._simulating, STRETCH), self.power, (1, 2)), 1),
        )

    def refresh(self) -> None:
        self._show_misfit()
        self._companion_task.hide()
        for part in (self._play, self._simulating, self.power):
            part.setEnabled(False)
        self._who.offer({"A new pilot": None} | self.study.awaited("pilot"))
        try:
            self._show_protocol()
            self.study.rig()
        except ForageLabError as error:
            self._problem.say(str(error), "warn")
        else:
            self._problem.say(self.state.unsaved_warning(), "warn")
            self._play.setEnabled(True)

    def _show_misfit(self) -> None:
        self._misfit.say(self.state.fit.problem, "fail")

    def _show_protocol(self) -> None:
        protocol = self.study.protocol()
        paradigm = paradigm_named(protocol.paradigm)
        self._condition.offer({"At random": None} | {group: group for group in protocol.groups})
        self._forager.offer({name: name for name in paradigm.foragers})
        if paradigm.companion:
            self._companion_task.setText(paradigm.companion.invitation)
            self._companion_task.show()
        self._offer_condition()
        self._simulating.setEnabled(True)
        self.power.setEnabled(True)
        self.power.refresh()

    def _offer_condition(self) -> None:
        """Someone who returns keeps their condition, and the companion task has its own."""
        is_free = not (self._who.currentData() or self._companion_task.isChecked())
        self._condition.setEnabled(is_free)
        if not is_free:
            self._condition.setCurrentIndex(0)

    def _start(self) -> None:
        returning = self._who.currentData()
        pilot = ParticipantDetails(
            returning or self.study.next_id("pilot"),
            "pilot",
            self.state.memory.value("experimenter", "", type=str),
            condition=self._condition.currentData(),
            companion_task=self._companion_task.isChecked() and not returning,
            returning=bool(returning),
        )
        self.state.follow(self.study.start(pilot))

    def _simulate(self) -> None:
        self.require_saved()
        out = self.study.path / "simulations" / f"{datetime.now():%Y-%m-%d-%H%M%S}"
        # Hidden, so that analysis and collection skip it. The report takes the last folder's name.
        sessions = out / ".sessions" / self.study.path.name
        self._job.run(
            "Simulating",
            *("simulate", self.study.protocol_file, f"--study={sessions}"),
            *(f"--participants={self._size.value()}", f"--forager={self._forager.currentData()}"),
            then=lambda _: write_report(self.state, self._job, sessions, out / "results"),
        )

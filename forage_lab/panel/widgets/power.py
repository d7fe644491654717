"""How many people the saved protocol needs."""

import json
from typing import Any

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QFontDatabase

from forage_lab.core.discovery import paradigm_named
from forage_lab.core.paradigm import Paradigm
from forage_lab.panel.page import StudyWidget
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets import kit
from forage_lab.panel.widgets.folder_entry import FolderEntry
from forage_lab.panel.widgets.image_view import ImageView
from forage_lab.panel.widgets.job import Job
from forage_lab.panel.widgets.kit import Notice, button, card, column, label, row

# For each of the command's options: its label here, and its default.
_OPTIONS = {
    "participants": ("Largest total sample", "automatic"),
    "studies": ("Studies to simulate", "500"),
    "alpha": ("Significance level", "0.05"),
    "seed": ("Seed", "random"),
}
_PLOT_PX = 300
_PILOT = "fitted to a pilot"


def _foragers(paradigm: Paradigm[Any]) -> dict[str, str | None]:
    """Each choice's label, and its value for --forager."""
    named: dict[str, str | None] = {name: name for name in paradigm.foragers}
    return named | {_PILOT: None} if paradigm.pilot else named


class PowerEstimate(StudyWidget):
    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self._out = self.study.path / "power"
        self._entries = {option: kit.entry(usual) for option, (_, usual) in _OPTIONS.items()}
        self._forager = kit.Choice()
        self._pilot, self._cohort = FolderEntry("Pilot study"), kit.entry("Its cohort, if several")
        self._pilot.entry.setText(str(self.study.path))
        self._fitting = kit.boxed(row((self._pilot, 2), (self._cohort, 1)))
        self._fitting.hide()
        self._forager.currentIndexChanged.connect(
            lambda: self._fitting.setVisible(self._forager.currentText() == _PILOT)
        )
        self._run = button("Estimate power", self._estimate)
        self._open = button("Open its folder", lambda: kit.open_outside(self._out))
        self._job, self._notice, self.plot = Job(self._run), Notice(), ImageView()
        self.plot.setMinimumHeight(_PLOT_PX)
        self.summary = label()
        self.summary.setFont(QFontDatabase.systemFont(QFontDatabase.FixedFont))
        fields = {_OPTIONS[option][0]: entry for option, entry in self._entries.items()}
        options = kit.captioned({**fields, "Behaviour": self._forager}, in_a_row=3)
        options.addLayout(row(self._run), 1, 2, Qt.AlignmentFlag.AlignBottom)
        self._results = kit.Scroller(column((self.plot, 1), self.summary))
        purpose = "The sample that the saved protocol needs, from published effects and simulation."
        self._card = card(
            "Sample size",
            row((label(purpose, "hint"), 1), self._open),
            *(options, self._fitting, self._job, self._notice, (self._results, 1)),
        )
        self.setLayout(column(self._card))

    def refresh(self) -> None:
        self._open.setEnabled(done := (self._out / "power.png").exists())
        self.plot.show_message("The plot and table will appear here.")
        self.summary.setText("")
        protocol = self.study.protocol()
        paradigm = paradigm_named(protocol.paradigm)
        self._card.setVisible(paradigm.power is not None)
        self._forager.offer(_foragers(paradigm))
        self._notice.say("")
        if done:
            saved = json.loads((self._out / "power.json").read_text(encoding="utf-8"))
            self.plot.show_file(self._out / "power.png")
            self.summary.setText(saved["summary"])
            if saved["protocol"] != protocol.model_dump(mode="json", exclude={"text"}):
                self._notice.say("The protocol has changed since this estimate.", "warn")

    def _estimate(self) -> None:
        self.require_saved()
        options = {option: entry.text().strip() for option, entry in self._entries.items()}
        if forager := self._forager.currentData():
            options["forager"] = forager
        else:
            options |= {"pilot": str(self._pilot.folder()), "cohort": self._cohort.text().strip()}
        self._job.run(
            "Simulating",
            *("power", self.study.protocol_file, f"--out={self._out}"),
            *(f"--{option}={value}" for option, value in options.items() if value),
            then=lambda _: self.refresh(),
        )

"""The study's sessions, and analysing, exporting or adding to them."""

from datetime import datetime
from functools import partial
from pathlib import Path

from PyQt5.QtWidgets import QCheckBox, QGridLayout

from forage_lab.core.protocol.forms import STANDARD_FIELDS
from forage_lab.panel.page import Page
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets.job import Job
from forage_lab.panel.widgets.kit import STRETCH, button, card, label, open_outside, row
from forage_lab.panel.widgets.reports import write_report
from forage_lab.panel.widgets.sessions import SessionList
from forage_lab.study.demographics import further_fields

_FIELDS_IN_A_ROW = 4
_EXPORTED = (
    f"Of the participants' answers, an export holds {', '.join(STANDARD_FIELDS)} and any that "
    "you tick."
)


class ResultsPage(Page):
    title = "Results"

    @classmethod
    def is_offered(cls, state: PanelState) -> bool:
        return state.study is not None

    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        analyse = button("Analyse study", self._analyse, "primary")
        excel = button("Export to Excel", partial(self._export, "xlsx"))
        bids = button("Export as BIDS", partial(self._export, "bids"))
        self._analysis, self._exporter = Job(analyse), Job(excel, bids)
        self._fields: dict[str, QCheckBox] = {}
        self._field_grid = QGridLayout()
        self._field_grid.setColumnStretch(_FIELDS_IN_A_ROW, 1)
        self.sessions, self._about_fields = SessionList(state), label(_EXPORTED, "hint")
        self.sessions.amending.begun.connect(self._clear_outcomes)
        additions = (
            button("Import data…", lambda: state.page_wanted.emit("Import data")),
            button("Collect…", lambda: state.page_wanted.emit("Booths")),
        )
        additions[0].setToolTip("Add another lab's data as a cohort of its own.")
        additions[1].setToolTip("Bring in sessions from booths, USB sticks or backups.")
        folder = button("Open study folder", lambda: open_outside(self.study.path))
        self.lay_out(
            "Analyse or export the study. Select a session to check, replay or amend it.",
            card(
                "",
                row(analyse, excel, bids, STRETCH, folder),
                *(self._about_fields, self._field_grid, self._analysis, self._exporter),
                margin=12,
                spacing=8,
            ),
            (self.sessions, 1),
            actions=() if state.is_demo else additions,
        )

    def refresh(self) -> None:
        self.sessions.refresh()
        for name in further_fields(self.study.path):
            if name not in self._fields:
                box = QCheckBox(f"Share {name}")
                self._field_grid.addWidget(box, *divmod(len(self._fields), _FIELDS_IN_A_ROW))
                self._fields[name] = box
        self._about_fields.setVisible(bool(self._fields))

    def _clear_outcomes(self) -> None:
        for job in (self._analysis, self._exporter):
            job.outcome.say("")

    def _analyse(self) -> None:
        self._clear_outcomes()
        write_report(self.state, self._analysis, self.study.path, self.study.report_file.parent)

    def _export(self, kind: str) -> None:
        self._clear_outcomes()
        out = self.study.path / "exports" / f"{kind}-{datetime.now():%Y-%m-%d-%H%M%S}"
        present = further_fields(self.study.path)  # A withdrawal may have taken a field with it.
        shared = [
            name for name in present if name in self._fields and self._fields[name].isChecked()
        ]
        self._exporter.run(
            "Exporting",
            *("export", self.study.path, f"--format={kind}", f"--out={out}"),
            *(f"--share={name}" for name in shared),
            then=partial(self._exported, out),
        )

    def _exported(self, out: Path, printed: str) -> None:
        *kept_and_withheld, _ = printed.splitlines()
        lines = [f"Exported to {out}", *kept_and_withheld, self._exporter.outcome.text()]
        self._exporter.outcome.say("\n".join(lines).strip(), "pass")

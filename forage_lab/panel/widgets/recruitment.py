"""The numbers of usable and wanted participants, counted in the background."""

from collections.abc import Sequence

from PyQt5.QtCore import QTimer
from PyQt5.QtWidgets import QWidget

from forage_lab.panel.logic.recruitment import HEADINGS, recruitment_rows
from forage_lab.panel.logic.study import StudyFolder
from forage_lab.panel.widgets.background import Background
from forage_lab.panel.widgets.kit import card, column, label
from forage_lab.panel.widgets.table import Table
from forage_lab.study.local import read_local
from forage_lab.study.plan import Plan

_AFTER_PAINTING_MS = 200
_MOST_ROWS, _LEAST_WIDTH_PX = 4, 360


class RecruitmentTable(QWidget):
    def __init__(self, study: StudyFolder) -> None:
        super().__init__()
        self._study = study
        self._counted_at: object = None
        self.table, self._state = Table(HEADINGS), label(role="hint")
        self.table.setMinimumWidth(_LEAST_WIDTH_PX)
        self.table.setSelectionMode(Table.NoSelection)
        self._counter, self._soon = Background(self), QTimer(self)
        self._soon.setSingleShot(True)
        self._soon.timeout.connect(self._count)
        booth = read_local(study.path).booth
        heading = "Participants so far"
        if booth:
            heading = f"Booth {booth}: usable participants, compared with its quota"
        self.setLayout(column(card(heading, self._state, self.table, spacing=4)))

    def refresh(self) -> None:
        if self._study.last_changes() != self._counted_at:
            self._show([], "Counting…")
            self._soon.start(_AFTER_PAINTING_MS)

    def _count(self) -> None:
        study, state = self._study, self._study.last_changes()
        blind = study.options().hide_conditions

        def keep(rows: Sequence[Sequence[object]]) -> None:
            if not self._soon.isActive():  # Or else the study has changed since.
                self._counted_at = state
                self._show(rows, "No sessions yet.")

        self._counter.run(lambda: recruitment_rows(study.path, hide_conditions=blind), keep)

    def _show(self, rows: Sequence[Sequence[object]], otherwise: str) -> None:
        self.table.fill(rows)
        has_plan = (self._study.path / Plan.FILE).exists()
        self.table.setColumnHidden(HEADINGS.index("Open places"), not has_plan)
        self.table.fit_height(_MOST_ROWS)
        self.table.setVisible(bool(rows))
        self._state.setText(otherwise)
        self._state.setVisible(not rows)

"""Every session of the study, with its quality and the payment due."""

import json
from pathlib import Path

from PyQt5.QtWidgets import QSizePolicy

from forage_lab.panel.logic.roster import HEADINGS, Row, cells, describe_roster, is_resumable
from forage_lab.panel.logic.study import resume
from forage_lab.panel.page import StudyWidget
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets.amending import Amending
from forage_lab.panel.widgets.job import Job
from forage_lab.panel.widgets.kit import Notice, button, card, column, label, row
from forage_lab.panel.widgets.reports import write_report
from forage_lab.panel.widgets.table import Table
from forage_lab.study.imported_people import is_import

_LEAST_TABLE_PX = 96


class SessionList(StudyWidget):
    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self._rows: list[Row] = []
        self._read_at: object = None  # The study's state when the rows were read.
        self.table = table = Table(HEADINGS, long=HEADINGS[:-1])
        # It gives way to notices and questions, which must not be pushed off the screen.
        table.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Ignored)
        table.setMinimumHeight(_LEAST_TABLE_PX)
        table.itemSelectionChanged.connect(self._show_selected)
        self.amending = Amending(state, self.study.path)
        self.amending.changed.connect(self._amended)
        self._counts, self._why = label(), Notice()
        self._resume = button("Resume", lambda: state.follow(resume(self._folder())))
        self._replay = button("Replay", lambda: state.replay(self._folder()))
        self._report = button("Open report", self._write_report)
        self._reader, self._job = Job(), Job()
        heading = row((self._counts, 1), self._resume, self._replay, self._report)
        sessions = card("", heading, self._reader, self._job, (table, 1), self._why)
        table.setAccessibleName("Sessions, newest first")
        self.setLayout(column((sessions, 1), self.amending))

    def refresh(self) -> None:
        self._show_rows()
        changes = self.study.last_changes()
        if not (self.study.session_folders() or self.study.imports()):
            self._rows = []
            self._show_rows()
            self._counts.setText("No sessions yet.")
        elif changes != self._read_at:

            def keep(output: str) -> None:
                self._rows, self._read_at = json.loads(output), changes
                self._show_rows()

            self._reader.run("Reading the sessions", "roster", self.study.path, then=keep)

    def _show_rows(self) -> None:
        blind = self.study.options().hide_conditions
        self._counts.setText(
            describe_roster(self._rows, hide_conditions=blind) if self._rows else ""
        )
        folders = [session["folder"] for session in self._rows]
        kept = folders.index(self.amending.folder) if self.amending.folder in folders else 0
        self.table.blockSignals(True)
        self.table.fill(
            [list(cells(session, hide_conditions=blind).values()) for session in self._rows],
            Quality=[session["quality"] for session in self._rows],
        )
        self.table.selectRow(kept)
        self.table.blockSignals(False)
        self._show_selected()

    def _amended(self) -> None:
        if self.state.feed and not self.state.feed.folder.exists():  # It was withdrawn.
            self.state.feed = self.state.launch = None
        self._rows = [kept for kept in self._rows if (self.study.path / kept["folder"]).exists()]
        self.state.study_changed.emit()
        self.refresh()

    def _selected(self) -> Row:
        return self._rows[self.table.currentRow()] if self.table.selectedItems() else {}

    def _folder(self) -> Path:
        return self.study.path / self._selected()["folder"]

    def _show_selected(self) -> None:
        session = self._selected()
        self._why.say(session.get("quality_reasons") or "", session.get("quality") or "info")
        self.amending.show_session(session.get("participant") or "", session.get("folder") or "")
        self._resume.setEnabled(is_resumable(session))
        self._replay.setEnabled(bool(session.get("folder")) and not is_import(self._folder()))
        self._report.setEnabled(bool(session.get("folder")))

    def _write_report(self) -> None:
        write_report(
            self.state, self._job, self._folder(), self.study.report_folder(self._folder())
        )

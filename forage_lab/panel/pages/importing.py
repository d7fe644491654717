"""Importing another lab's data, with a preview of how each column is read."""

from pathlib import Path

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QCheckBox, QGridLayout

from forage_lab.core.import_preview import ImportPreview
from forage_lab.panel.logic.wording import for_the_panel
from forage_lab.panel.page import Page
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets import kit
from forage_lab.panel.widgets.column_chooser import USES, ColumnChooser
from forage_lab.panel.widgets.columns import Columns
from forage_lab.panel.widgets.folder_entry import typed_path
from forage_lab.panel.widgets.job import Job
from forage_lab.panel.widgets.kit import STRETCH, Choice, button, card, column, entry, label, row

_ROWS = {"A trial": "trials", "A click or find": "finds"}
_UNITS = {"As the heading says": "", "Seconds": "s", "Milliseconds": "ms", "Minutes": "min"}
_CLOCKS = {
    "Whichever fits": "",
    "From the search's start": "trial",
    "On the session's clock": "session",
    "From the find before": "intervals",
}
_LABELS = {
    "rows": "Each row is",
    "time-unit": "Unit of times",
    "clock": "Find times",
    "travel": "Travel time",
    "where": "Only rows where",
    "class": "Target classes",
    "file-names": "Pattern of file names",
    "finds": "Table of finds",
}
_CHOICES = {"rows": _ROWS, "time-unit": _UNITS, "clock": _CLOCKS}
# How the page shows each option that a message may name.
OPTIONS = {
    "--column": "Read as",
    **{f"--column {use}=HEADING": f"Read as: {words}" for words, use in USES.items() if use},
    **{f'"--column {use}="': "Read as: Not used" for use in USES.values()},
    "--factor": "Factor",
    "--simulated": "These data are simulated",
    **{f"--{option}": words for option, words in _LABELS.items()},
    **{
        f"--{option} {value}": f"{_LABELS[option]}: {words}"
        for option, choices in _CHOICES.items()
        for words, value in choices.items()
        if value
    },
}
_HOW_TO_BEGIN = (
    "Choose a CSV or Excel file, or a folder of them. Its columns then appear here, and you can "
    "correct how each is read. Nothing is saved until you press Import."
)
_FIELDS_IN_A_ROW = 4
_TABLE_SIZE, _REMARKS_SIZE = (624, 200), (280, 140)  # At the least.


class ImportPage(Page):
    title = "Import data"

    @classmethod
    def is_offered(cls, state: PanelState) -> bool:
        return False

    @classmethod
    def belongs_under(cls, state: PanelState) -> str:
        return "Results"

    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self._source = entry("A table, or a folder with one for each participant")
        self._source.setAccessibleName("File or folder")
        self._finds = entry("A second file, if any")
        self._choices = {option: Choice(choices) for option, choices in _CHOICES.items()}
        self._entries = {"travel": entry("Seconds"), "file-names": entry("such as {participant}_*")}
        self._lists = {"where": entry("such as block=2"), "class": entry("such as red*; green*")}
        self._simulated = QCheckBox("These data are simulated")
        self.columns, self._verdict, self._summary = ColumnChooser(), kit.Notice(), label()
        self._summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._summary.setText(_HOW_TO_BEGIN)
        self._import = button("Import", self._store, "primary")
        self._import.setEnabled(False)
        self._job = Job()
        self._verdict.options = self._job.outcome.options = OPTIONS
        self._previewed: list[str] = []  # The arguments that the page shows the result of.
        remarks = kit.Scroller(column(self._job, self._verdict, self._summary, STRETCH))
        remarks.setMinimumSize(*_REMARKS_SIZE)
        self.columns.setMinimumSize(*_TABLE_SIZE)
        cards = card("", self.columns, margin=8), card("", remarks, margin=12)
        chooser = row(
            (self._source, 1),
            button("Choose a file…", self._choose_file),
            button("Choose a folder…", self._choose_folder),
        )
        self.lay_out(
            "Another lab's data become a cohort of their own. Check how each column is read.",
            card("", chooser, self._options()),
            (Columns(*cards, shares=(5, 2)), 1),
            actions=(self._simulated, self._import, self.back_button()),
        )
        self._source.textChanged.connect(self.columns.forget)
        for typed in (self._source, self._finds, *self._entries.values(), *self._lists.values()):
            typed.textChanged.connect(self._outdate)
            typed.returnPressed.connect(self._outdate)  # The files may have been corrected.
            typed.editingFinished.connect(self._preview)
        for choice in self._choices.values():
            choice.activated.connect(self._preview)
        self._simulated.toggled.connect(self._preview)
        self.columns.changed.connect(self._preview)

    def _options(self) -> QGridLayout:
        fields = {**self._choices, **self._entries, **self._lists, "finds": self._finds}
        return kit.captioned(
            {words: fields[key] for key, words in _LABELS.items()}, _FIELDS_IN_A_ROW
        )

    def _choose_file(self) -> None:
        self._take(kit.choose_file(self, "The table to import"))

    def _choose_folder(self) -> None:
        self._take(kit.choose_folder(self, "The folder to import"))

    def _take(self, source: Path | None) -> None:
        if source:
            self._source.setText(str(source))
            self._outdate()
            self._preview()

    def _arguments(self) -> list[str]:
        values = {name: choice.currentData() for name, choice in self._choices.items()}
        values |= {name: typed.text().strip() for name, typed in self._entries.items()}
        values["travel"] = values["travel"].replace(",", ".")
        values["finds"] = typed_path(self._finds.text())
        options = [f"--{name}={value}" for name, value in values.items() if value]
        for name, typed in self._lists.items():
            options += [f"--{name}={one.strip()}" for one in typed.text().split(";") if one.strip()]
        if self._simulated.isChecked():
            options.append("--simulated")
        study = f"--study={self.study.path}"
        return [
            "--json",
            study,
            *options,
            *self.columns.arguments(),
            "--",
            typed_path(self._source.text()),
        ]

    def _outdate(self) -> None:
        """Only what the page shows can be imported."""
        self._job.cancel()
        self._previewed = []
        self._import.setEnabled(False)

    def _preview(self) -> None:
        if not typed_path(self._source.text()) or self._arguments() == self._previewed:
            return
        self._outdate()
        self._verdict.say("")
        self._summary.clear()
        self._previewed = self._arguments()
        self._job.run("Reading", "import", "--preview", *self._previewed, then=self._show_preview)

    def _show_preview(self, printed: str) -> None:
        self._import.setEnabled(not self._show(printed).problem)

    def _store(self) -> None:
        self._import.setEnabled(False)
        self._job.run("Importing", "import", *self._previewed, then=self._show_stored)

    def _show_stored(self, printed: str) -> None:
        if not (answer := self._show(printed)).problem:
            self.state.study_changed.emit()
            self._job.outcome.say(f"{answer.ending}\nAnalyse it under Results.", "pass")

    def _show(self, printed: str) -> ImportPreview:
        answer = ImportPreview.model_validate_json(printed)
        self.columns.show_columns(answer.columns)
        self._summary.setText(for_the_panel("\n".join(answer.summary), OPTIONS))
        tone = "fail" if answer.problem else "warn"
        self._verdict.say(answer.problem or "\n\n".join(answer.cautions), tone)
        return answer

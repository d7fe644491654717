"""The columns of files that are to be imported, and what each is read as."""

from collections.abc import Sequence
from functools import partial

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QCheckBox, QHeaderView, QSizePolicy

from forage_lab.core.import_preview import FACTOR, FILE_NAME, ColumnPreview
from forage_lab.panel.widgets.kit import Choice
from forage_lab.panel.widgets.table import Table

_UNUSED = "Not used"
USES = {
    _UNUSED: "",
    "Participant": "participant",
    "Condition": "condition",
    "Trial number": "trial",
    "Block": "block",
    "Search time": "search_time",
    "Start of the search": "onset",
    "End of the search": "end",
    "Travel time": "travel",
    "Number of targets": "targets",
    "Target present": "present",
    "Number found": "found",
    "Set size": "n_items",
    "Correct": "correct",
    "Practice": "practice",
    "Excluded": "excluded",
    "Kind of data": "kind",
    "Time of a find": "find_time",
    "Order of a find": "order",
    "Class of a find": "item_class",
    "Position of a find, x": "x",
    "Position of a find, y": "y",
}
_HEADING, _VALUES, _READ_AS, _FACTOR = range(4)
_ROW_HEIGHT = 32


class ColumnChooser(Table):
    """It keeps only what the user has chosen. The import recognises the rest by itself."""

    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__(("Column", "First values", "Read as", "Design"))
        self.setSelectionMode(Table.NoSelection)
        self.setWordWrap(False)
        across, down = self.horizontalHeader(), self.verticalHeader()
        if across is not None and down is not None:
            down.setDefaultSectionSize(_ROW_HEIGHT)
            for place, width in ((_HEADING, 150), (_READ_AS, 185), (_FACTOR, 84)):
                across.setSectionResizeMode(place, QHeaderView.Interactive)
                self.setColumnWidth(place, width)
        self._mapping: dict[str, str] = {}
        self._factors: list[str] = []
        self._uses: dict[str, str] = {}  # As shown, by heading.

    def arguments(self) -> list[str]:
        return [
            *(f"--column={ours}={theirs}" for ours, theirs in self._mapping.items()),
            *(f"--factor={heading}" for heading in self._factors),
        ]

    def forget(self) -> None:
        self._mapping, self._factors, self._uses = {}, [], {}
        self.setRowCount(0)

    def show_columns(self, columns: Sequence[ColumnPreview]) -> None:
        if [column.heading for column in columns] != list(self._uses):
            self.setRowCount(0)
            self.fill([(c.heading, ",  ".join(c.examples), "", "") for c in columns])
            for line, column in enumerate(columns):
                self._add_controls(line, column.heading)
        self._uses = {
            column.heading: next((n for n in column.read_as if not n.startswith(FACTOR)), "")
            for column in columns
        }
        for line, (heading, use) in enumerate(self._uses.items()):
            if isinstance(choice := self.cellWidget(line, _READ_AS), Choice):
                choice.setItemText(0, "A factor only" if heading in self._factors else _UNUSED)
                choice.setCurrentIndex(max(choice.findData(use), 0))

    def _add_controls(self, line: int, heading: str) -> None:
        choice, factor = Choice(USES), QCheckBox("Factor")
        choice.setAccessibleName(f"Read {heading} as")
        choice.setSizePolicy(QSizePolicy.Preferred, QSizePolicy.Preferred)  # To fill its cell.
        choice.setMaxVisibleItems(len(USES))
        choice.activated.connect(lambda _: self._choose(heading, choice.currentData()))
        factor.setAccessibleName(f"{heading} is a factor")
        factor.setChecked(heading in self._factors)
        factor.toggled.connect(partial(self._set_factor, heading))
        for place, control in ((_READ_AS, choice), (_FACTOR, factor)):
            control.setEnabled(heading != FILE_NAME)
            self.setCellWidget(line, place, control)

    def _choose(self, heading: str, use: str) -> None:
        chosen_before = [ours for ours, theirs in self._mapping.items() if theirs == heading]
        for ours in chosen_before:
            del self._mapping[ours]
        if use:
            self._mapping[use] = heading
        elif self._uses[heading]:
            self._mapping[self._uses[heading]] = ""
        self._uses[heading] = use
        self.changed.emit()

    def _set_factor(self, heading: str, is_factor: bool) -> None:
        (self._factors.append if is_factor else self._factors.remove)(heading)
        self.changed.emit()

"""One section of a protocol as a form, generated from its settings."""

import itertools
from collections.abc import Mapping
from functools import partial

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QCheckBox, QGridLayout, QLabel, QPlainTextEdit, QWidget

from forage_lab.panel.logic.draft import Draft
from forage_lab.panel.logic.fields import Field, Key, dotted, shown
from forage_lab.panel.widgets import kit
from forage_lab.panel.widgets.kit import STRETCH, button, column, label, row

_GENERAL = "General"
_LABEL_PX, _EDITOR_PX, _PARAGRAPH_PX = 160, 140, 100


def _section(field: Field) -> str:
    return str(field.key[0]).capitalize() if len(field.key) > 1 else _GENERAL


def sections_of(draft: Draft) -> list[str]:
    names = dict.fromkeys(map(_section, draft.fields()))
    return sorted(names, key=lambda name: {_GENERAL: -1, "Payment": 1, "Text": 2}.get(name, 0))


class ProtocolForm(kit.Scroller):
    edited = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._rows: dict[Field, tuple[QLabel, QLabel]] = {}

    def show_section(self, draft: Draft, section: str) -> None:
        self._draft, self._rows = draft, {}
        fields = [field for field in draft.fields() if _section(field) == section]
        fields.sort(key=lambda field: len(field.key) > 2)
        parts: list[kit.Part] = []
        for table, group in itertools.groupby(fields, lambda field: field.key[:-1]):
            members = list(group)
            if members[0].table_help:
                parts.append(label(members[0].table_help, "hint"))
            if len(table) > 1:
                parts.append(self._heading(table))
            parts.append(self._grid(members))
        if section == "Conditions":
            name = kit.entry("Name", _EDITOR_PX)
            add = button("Add condition", lambda: self._add_condition(name.text().strip()))
            parts.append(row(name, add, STRETCH))
        layout = column(*parts, STRETCH, spacing=12)
        layout.setContentsMargins(0, 4, 10, 0)
        self.fill(layout)
        self.edited.emit()

    def mark(self, problems: Mapping[Key, str], differences: Mapping[Key, str]) -> None:
        for field, (name, note) in self._rows.items():
            wrong = [why for key, why in problems.items() if key[: len(field.key)] == field.key]
            note.setText(wrong[0] if wrong else field.help)
            note.setVisible(bool(note.text()))
            kit.restyle(note, role="problem" if wrong else "hint")
            kit.restyle(name, role="changed" if field.key in differences else "")

    def _heading(self, table: Key) -> kit.Part:
        if table[0] != "conditions":
            words = dotted(table[1:]).replace("_", " ").replace(".", " ").capitalize()
            return label(words, "heading")
        remove = button("Remove", partial(self._remove_condition, table))
        remove.setEnabled(len(self._draft.value(table[:1])) > 1)
        return row((label(f"Condition {table[1]}", "heading"), 1), remove)

    def _grid(self, fields: list[Field]) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(8)
        grid.setColumnStretch(1, 1)
        for line, field in enumerate(fields):
            name, note = self._rows[field] = label(field.label), label(role="hint")
            name.setFixedWidth(_LABEL_PX)
            editor = self._editor(field)
            editor.setAccessibleName(dotted(field.key))
            editor.setToolTip(dotted(field.key))
            grid.addWidget(name, line, 0, Qt.AlignmentFlag.AlignVCenter)
            if field.key[0] == "text" or len(shown(self._draft.value(field.key))) > 15:
                grid.addLayout(column(editor, note, spacing=2), line, 1)
            else:
                editor.setFixedWidth(_EDITOR_PX)
                grid.addLayout(row(editor, (note, 100), STRETCH), line, 1)
        return grid

    def _editor(self, field: Field) -> QWidget:
        value = self._draft.value(field.key)
        if field.kind == "switch":
            switch = QCheckBox()
            switch.setChecked(value is True)
            switch.toggled.connect(partial(self._set, field))
            return switch
        if field.kind == "choice":
            choice = kit.Choice({str(option): option for option in field.choices})
            choice.setCurrentIndex(choice.findText(shown(value)))
            choice.activated.connect(lambda index: self._set(field, field.choices[index]))
            return choice
        if field.key[-1] == "body" or "\n" in shown(value):
            paragraph = QPlainTextEdit(shown(value))
            paragraph.setFixedHeight(_PARAGRAPH_PX)
            paragraph.setTabChangesFocus(True)
            paragraph.textChanged.connect(lambda: self._type(field, paragraph.toPlainText()))
            return paragraph
        line = kit.entry("not set" if value is None else "")
        line.setText(shown(value))
        line.setCursorPosition(0)
        line.textEdited.connect(partial(self._type, field))
        return line

    def _set(self, field: Field, value: object) -> None:
        self._draft.set(field.key, value)
        self.edited.emit()

    def _type(self, field: Field, text: str) -> None:
        self._draft.type_in(field, text)
        self.edited.emit()

    def _add_condition(self, name: str) -> None:
        self._draft.add_condition(name)
        self.show_section(self._draft, "Conditions")

    def _remove_condition(self, table: Key) -> None:
        self._draft.set(table, None)
        self.show_section(self._draft, "Conditions")

"""The widget with which each kind of setting is edited."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from PyQt5.QtWidgets import QCheckBox, QComboBox, QLineEdit, QPlainTextEdit, QWidget

from forage_lab.panel.logic.draft import Draft
from forage_lab.panel.logic.fields import Field, dotted
from forage_lab.panel.logic.typed_values import shown
from forage_lab.panel.widgets import kit

NARROW_PX = 92
_PARAGRAPH_PX, _LINES_PX = 140, 72
_LINE_CHARACTERS = 48  # More would be cut off in a field of one line.
_NOT_SET = "Not set"
Widget = TypeVar("Widget", bound=QWidget)


def named(widget: Widget, name: str, key: str) -> Widget:
    """A screen reader says `name`. By `key`, the keyboard finds it again in a rebuilt form."""
    widget.setAccessibleName(name)
    widget.setProperty("key", key)
    return widget


def is_narrow(field: Field, draft: Draft) -> bool:
    """Whether its help fits beside it."""
    is_short = field.kind == "list" and 0 < len(shown(draft.value(field.key))) <= 10
    return field.kind == "number" or is_short


def drop_down(options: Mapping[str, Any], current: Any, choose: Callable[[Any], None]) -> QComboBox:
    values, choice = list(options.values()), kit.Choice(dict.fromkeys(options))
    choice.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLength)
    choice.setCurrentIndex(values.index(current) if current in values else -1)
    choice.activated.connect(lambda index: choose(values[index]))
    return choice


def editor_for(
    field: Field, draft: Draft, typed: Callable[[], object], chosen: Callable[[], object]
) -> QWidget:
    def choose(value: object) -> None:
        draft.choose({field.key: value})
        chosen()

    def type_in(text: str) -> None:
        draft.type_in(field, text)
        typed()

    value = draft.value(field.key)
    editor: QWidget
    if field.kind in ("switch", "choice", "ticks"):
        editor = _chooser(field, field.default if value is None else value, choose)
    else:
        editor = _text_editor(field, shown(value, field.kind), type_in)
    named(editor, field.name, dotted(field.key))
    editor.setToolTip(f"In a protocol file: {dotted(field.key)}")
    if field.is_path and isinstance(editor, QLineEdit):
        return _with_browsing(editor, draft.folder, type_in)
    return editor


def _chooser(field: Field, value: Any, choose: Callable[[object], None]) -> QWidget:
    if field.kind == "choice":
        options = [None, *field.choices] if field.optional else field.choices
        return drop_down({field.in_words(o) or _NOT_SET: o for o in options}, value, choose)
    if field.kind == "switch":
        switch = QCheckBox()
        switch.setChecked(value is True)
        switch.toggled.connect(choose)
        return switch
    ticks = {option: QCheckBox(field.in_words(option)) for option in field.choices}
    for option, tick in ticks.items():
        named(tick, f"{field.name}: {tick.text()}", f"{dotted(field.key)}: {option}")
        tick.setChecked(isinstance(value, list) and option in value)
        tick.toggled.connect(lambda: choose([o for o, each in ticks.items() if each.isChecked()]))
    return kit.boxed(kit.column(*ticks.values(), spacing=2))


def _text_editor(field: Field, text: str, type_in: Callable[[str], None]) -> QWidget:
    is_paragraph = field.key[-1] == "body" or "\n" in text
    is_long = field.kind == "text" and not field.is_path and len(text) > _LINE_CHARACTERS
    if field.kind == "lines" or is_paragraph or is_long:
        paragraph = QPlainTextEdit(text)
        is_tall = field.kind == "text" and is_paragraph
        paragraph.setFixedHeight(_PARAGRAPH_PX if is_tall else _LINES_PX)
        paragraph.setPlaceholderText("One per line" if field.kind == "lines" else "")
        paragraph.setTabChangesFocus(True)
        paragraph.textChanged.connect(lambda: type_in(paragraph.toPlainText()))
        return paragraph
    line = kit.entry(_NOT_SET if field.optional else "")
    if field.kind == "number" and field.default is not None:  # An empty field means the default.
        line.setPlaceholderText(shown(field.default))
    line.setText(text)
    line.setCursorPosition(0)
    line.textEdited.connect(type_in)
    return line


def _with_browsing(line: QLineEdit, start: Path | None, type_in: Callable[[str], None]) -> QWidget:
    name = line.accessibleName()

    def take(path: Path | None) -> None:
        if path:
            line.setText(str(path))
            type_in(str(path))

    file = kit.button("File…", lambda: take(kit.choose_file(line, name)), "small")
    folder = kit.button("Folder…", lambda: take(kit.choose_folder(line, name, start)), "small")
    for made in (file, folder):
        named(made, f"{made.text()} {name}", f"{made.text()} {line.property('key')}")
    return kit.boxed(kit.row((line, 1), file, folder, spacing=4))

"""One section of a protocol as a form, generated from its settings."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from pydantic import ValidationError
from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import (
    QApplication,
    QCheckBox,
    QFrame,
    QInputDialog,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from forage_lab.core.protocol.layout import Alternatives
from forage_lab.panel.logic.draft import Draft
from forage_lab.panel.logic.fields import Field, Key, dotted
from forage_lab.panel.logic.sections import changeable, sections_of
from forage_lab.panel.widgets import kit
from forage_lab.panel.widgets.distribution_plot import DistributionPlot
from forage_lab.panel.widgets.kit import STRETCH, button, column, label, row
from forage_lab.panel.widgets.setting_editors import (
    NARROW_PX,
    drop_down,
    editor_for,
    is_narrow,
    named,
)

_LABEL_PX, _NAME_PX, _EDITOR_HEIGHT_PX = 150, 170, 28


class ProtocolForm(kit.Scroller):
    edited = pyqtSignal()
    built = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._rows: dict[Key, tuple[QWidget | None, QLabel, str]] = {}  # Name, note and help.
        self._plots: list[tuple[Field, DistributionPlot]] = []
        self._problems: Mapping[Key, str] = {}
        self._differences: Mapping[Key, str] = {}
        self.edited.connect(self._plot)
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._follow_the_keyboard)

    def show_section(self, draft: Draft, section: str) -> None:
        self._draft, self._section, self._tree = draft, section, draft.tree()
        self._rows, self._plots = {}, []
        layout = column(*self._table(sections_of(self._tree)[section]), STRETCH)
        layout.setContentsMargins(0, 4, 10, 0)
        self.fill(layout)
        self._plot()
        self._mark_rows()
        self.built.emit()

    def rebuild(self, *fallbacks: str) -> None:
        """Show the section again, with the same scrolling and keyboard focus.

        If the widget that had the keyboard is gone, the first of `fallbacks` gets it.
        """
        bar, focused = self.verticalScrollBar(), self.focusWidget()
        wanted = [focused.property("key"), *fallbacks] if focused and focused.hasFocus() else []
        place = bar.value() if bar else 0
        self.setFocus()  # Or Qt would pass the keyboard on, and scroll to where it went.
        self.show_section(self._draft, self._section)
        children = content.findChildren(QWidget) if (content := self.widget()) else []
        usable = {child.property("key"): child for child in children if child.isEnabled()}
        if heir := next((usable[key] for key in wanted if key and key in usable), None):
            heir.setFocus()
            if isinstance(heir, QLineEdit) and isinstance(focused, QLineEdit) and heir.text():
                heir.setText(focused.text())  # Someone may be in the middle of typing it.
                heir.setCursorPosition(focused.cursorPosition())
        if bar:
            bar.setMaximum(max(bar.maximum(), place))  # The new rows are not laid out yet.
            bar.setValue(place)

    def mark(self, problems: Mapping[Key, str], differences: Mapping[Key, str]) -> None:
        """Typing can reveal settings: those that now apply, and any hidden one that is at fault."""
        self._problems, self._differences = problems, differences
        before, now = (
            {field.key: field.applies for field in sections_of(tree)[self._section].walk()}
            for tree in (self._tree, self._draft.tree())
        )
        if before != now or any(key in now and key not in self._rows for key in problems):
            self.rebuild()
        self._mark_rows()

    def _mark_rows(self) -> None:
        for key, (name, note, help) in self._rows.items():
            note.setText(f"{self._problems.get(key, '')} {help}".strip())
            note.setVisible(bool(note.text()))
            kit.restyle(note, role="problem" if key in self._problems else "hint")
            if name:
                changed = any(other[: len(key)] == key for other in self._differences)
                kit.restyle(name, role="changed" if changed else "")

    def _plot(self) -> None:
        for table, plot in self._plots:
            try:
                settings = table.annotation.model_validate(self._draft.value(table.key))
            except ValidationError:  # The field that is at fault says so.
                settings = None
            distribution = table.layout.distribution
            plot.show_probabilities(
                list(distribution(settings)) if settings and distribution else ()
            )

    def _follow_the_keyboard(self, old: QWidget | None, new: QWidget | None) -> None:
        """Qt scrolls to the focus only while it moves within the form."""
        entered = old and new and new is not self and self.isAncestorOf(new)
        if entered and not self.isAncestorOf(old) and not int(QApplication.mouseButtons()):
            self.ensureWidgetVisible(new)

    def _table(self, table: Field) -> Iterator[kit.Part]:
        choices, draft = dict(table.layout.alternatives), self._draft
        owners = {name: words for words, choice in choices.items() for name in choice.settings}
        # Single settings come first, or they would seem to belong to the table above them.
        parts, first = list(table.parts), table.layout.first
        if table.key:  # A section has its own order.
            parts.sort(key=lambda part: (part.key[-1] not in first, part.is_container))
        for part in parts:
            name, wanted = str(part.key[-1]), part.applies
            if wanted and name in owners:
                choice = table.layout.alternatives[owners[name]]
                taken = draft.option_taken(table, choice)
                if choices.pop(owners[name], None):
                    yield self._alternatives(table, owners[name], choice, taken)
                wanted = name in choice.options[taken] or draft.is_set(table, name)
            if wanted or any(key[: len(part.key)] == part.key for key in self._problems):
                yield from self._parts(part, alone=len(parts) == 1)
        if table.layout.distribution:
            self._plots.append((table, plot := DistributionPlot()))
            yield _labelled(label("Displays with each number of targets (%)"), plot)

    def _alternatives(self, table: Field, words: str, choice: Alternatives, taken: str) -> kit.Part:
        whole = self._tree.nearest(table.key)  # A section has only some of the protocol's fields.
        take = partial(self._draft.take_option, whole, choice)
        options = {option: option for option in choice.options}
        editor = drop_down(options, taken, lambda option: self._do(partial(take, option)))
        named(editor, " › ".join([*table.labels, words]), dotted((*table.key, words)))
        return _labelled(label(words), column(editor, label(choice.help, "hint"), spacing=2))

    def _parts(self, field: Field, *, alone: bool = False) -> Iterator[kit.Part]:
        if not field.is_container:
            yield self._setting(field, field.label)
            return
        if field.optional and len(field.key) > 1:
            yield self._table_switch(field)
        elif not alone:
            heading = label(field.label, "heading")
            heading.setContentsMargins(0, 5, 0, 0)  # It belongs with what follows it.
            yield heading
        yield from self._contents(field)

    def _contents(self, field: Field) -> Iterator[kit.Part]:
        yield self._note(field)
        if field.optional and self._draft.value(field.key) is None:
            return
        if field.kind == "changes":
            yield from self._changes(field)
        elif field.kind != "table":
            yield from (self._entry(field, entry) for entry in field.parts)
            yield self._adder(field)
        elif field.optional and len(field.key) > 1:
            yield _framed(*self._table(field))
        else:
            yield from self._table(field)

    def _note(self, field: Field, name: QWidget | None = None) -> QLabel:
        note = label(role="hint")
        self._rows[field.key] = name, note, "" if field.is_entry else field.help
        return note

    def _setting(self, field: Field, words: str = "", *beside: QWidget) -> kit.Part:
        """Without `words` it is an entry, whose heading names it."""
        name = label(words) if words else None
        editor = editor_for(field, self._draft, self.edited.emit, lambda: self._do(lambda: None))
        note = self._note(field, name)
        if field.kind == "switch" or is_narrow(field, self._draft):
            if field.kind != "switch":
                editor.setFixedWidth(NARROW_PX)
            editor.setMinimumHeight(_EDITOR_HEIGHT_PX)
            body = row(editor, (note, 100), STRETCH, *beside)
            for widget in (editor, *beside):
                body.setAlignment(widget, Qt.AlignmentFlag.AlignTop)
        else:
            body = column(row((editor, 1), *beside), note, spacing=2)
        return _labelled(name, body) if name else body

    def _table_switch(self, field: Field) -> QCheckBox:
        switch = named(QCheckBox(field.label), field.name, dotted(field.key))
        switch.setChecked(self._draft.value(field.key) is not None)
        switch.toggled.connect(lambda on: self._do(partial(self._draft.switch, field, on=on)))
        return switch

    def _changes(self, field: Field) -> Iterator[kit.Part]:
        """The settings that a level changes, and a list of those that it could."""
        draft = self._draft
        place: tuple[str, ...] = ()
        for part in sorted(field.parts, key=lambda part: len(part.key) > len(field.key) + 1):
            if place != (place := part.labels[len(field.labels) : -1]):
                yield label(" › ".join(place), "hint")
            remove = self._button("Remove", part, partial(draft.remove, part.key), field)
            if part.is_container:
                yield row((label(part.label, "heading"), 1), remove)
                yield from self._contents(part)
            else:
                yield self._setting(part, part.label, remove)
        varies = draft.value((*field.key[:2], "varies")) or "blocked"  # Practice is a block.
        offered = [
            setting
            for setting in changeable(self._tree, varies)
            if draft.value((*field.key, *setting.key)) is None
        ]
        settings = drop_down(dict.fromkeys(s.name for s in offered), "", lambda _: None)
        settings.setPlaceholderText("Choose a setting to change")
        named(settings, f"Setting to change in {field.name}", f"Change in {dotted(field.key)}")

        def add() -> None:
            if settings.currentIndex() >= 0:
                draft.add_change(field.key, offered[settings.currentIndex()])

        yield row((settings, 1), self._button("Add", field, add), spacing=4)

    def _entry(self, owner: Field, entry: Field) -> QFrame:
        key, draft = entry.key, self._draft
        up = self._button("Up", entry, partial(draft.move, key, -1), owner)
        down = self._button("Down", entry, partial(draft.move, key, 1), owner)
        up.setEnabled(entry is not owner.parts[0])
        down.setEnabled(entry is not owner.parts[-1])
        buttons = [up, down, self._button("Remove", entry, partial(draft.remove, key), owner)]
        if owner.kind == "mapping":
            buttons.insert(0, self._button("Rename…", entry, partial(self._rename, key), owner))
        heading = row((label(entry.label, "heading"), 1), *buttons, spacing=4)
        body = self._contents(entry) if entry.is_container else [self._setting(entry)]
        return _framed(heading, *body)

    def _adder(self, field: Field) -> kit.Part:
        key, words = field.key, f"Add to {field.label}"
        if field.kind == "sequence":
            add = self._button("Add", field, partial(self._draft.add, key))
            add.setText(words)
            return row(add, STRETCH)
        name = kit.entry("New name", _NAME_PX)
        named(name, f"New name in {field.name}", f"New name in {dotted(key)}")
        add = self._button("Add", field, lambda: self._draft.add(key, name.text().strip()))
        add.setText(words)
        name.returnPressed.connect(add.click)
        return row(name, add, STRETCH, spacing=4)

    def _button(
        self, words: str, field: Field, change: Callable[[], object], owner: Field | None = None
    ) -> QPushButton:
        """If the change takes the button away, the keyboard goes to the Add of its `owner`."""
        fallback = f"Add {dotted((owner or field).key)}"
        made = button(words, partial(self._do, change, fallback), "small")
        return named(made, f"{words} {field.name}", f"{words} {dotted(field.key)}")

    def _do(self, change: Callable[[], object], *fallbacks: str) -> None:
        change()
        self._problems = {}
        self.rebuild(*fallbacks)
        self.edited.emit()

    def _rename(self, key: Key) -> None:
        name, accepted = QInputDialog.getText(self, "Rename", "New name", text=str(key[-1]))
        if accepted and name.strip() != key[-1]:
            self._draft.rename(key, name.strip())


def _labelled(name: QLabel, body: QWidget | QLayout) -> kit.Part:
    name.setFixedWidth(_LABEL_PX)
    name.setAlignment(Qt.AlignmentFlag.AlignTop)
    name.setContentsMargins(0, 6, 0, 0)
    return row(name, (body, 1))


def _framed(*parts: kit.Part) -> QFrame:
    frame = kit.card("", *parts, margin=10, spacing=6)
    frame.setObjectName("entry")
    return frame

"""A protocol's settings as a tree of fields, read from its settings classes."""

import types
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, JsonValue
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from forage_lab.analysis.wording import capitalised
from forage_lab.core.design.factors import Factor
from forage_lab.core.protocol import Protocol
from forage_lab.core.protocol.base import FROM_FILES
from forage_lab.core.protocol.layout import FormLayout, When, label_and_help, layout_of
from forage_lab.panel.logic.typed_values import Notation, shown

Key = tuple[str | int, ...]
# The fields of a "table" are fixed. Those of a "sequence" or a "mapping" are its entries, and
# those of "changes" are the settings that a level, or practice, gives other values.
Container = Literal["table", "sequence", "mapping", "changes"]


@dataclass(frozen=True)
class Field:
    key: Key
    kind: Notation | Container | Literal["switch", "choice", "ticks"]
    annotation: Any  # Without None.
    optional: bool = False  # Whether None is allowed.
    labels: tuple[str, ...] = ()  # Those of the fields around it, and then its own.
    help: str = ""
    default: Any = None
    words: Mapping[Any, str] | None = None  # For its values.
    is_path: bool = False
    is_entry: bool = False  # It is there by being added, and stays when it is emptied.
    applies: bool = True
    parts: tuple["Field", ...] = ()

    @property
    def label(self) -> str:
        return self.labels[-1]

    @property
    def name(self) -> str:
        """Such as "Conditions › 25 › Maximum targets"."""
        return " › ".join(self.labels)

    @property
    def choices(self) -> tuple[Any, ...]:
        if self.kind == "ticks":
            return get_args(get_args(self.annotation)[0])
        return (True, False) if self.annotation is bool else get_args(self.annotation)

    @property
    def is_container(self) -> bool:
        return self.kind in get_args(Container)

    @property
    def layout(self) -> FormLayout:
        return layout_of(self.annotation) if _is_model(self.annotation) else FormLayout()

    def in_words(self, value: Any) -> str:
        if self.kind == "ticks" and isinstance(value, list):
            return ", ".join(map(self.in_words, value))
        text = shown(value)
        if self.kind not in ("choice", "ticks") or isinstance(value, list | dict):
            return text
        return (self.words or {}).get(value) or capitalised(text)

    def walk(self) -> Iterator["Field"]:
        """All the fields within this one."""
        for part in self.parts:
            yield part
            yield from part.walk()

    def nearest(self, key: Key) -> "Field":
        """The field with this key, or else the innermost one around it."""
        inner = (part for part in self.parts if part.key == key[: len(part.key)])
        return part.nearest(key) if (part := next(inner, None)) else self


def dotted(key: Key) -> str:
    return ".".join(str(part + 1) if isinstance(part, int) else part for part in key)


def editable(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """Without the settings that are filled in from files."""
    fields = model.model_fields.items()
    return {name: info for name, info in fields if info.json_schema_extra != FROM_FILES}


def blank(annotation: Any) -> Any:
    """A new value: the defaults, and nothing where there is none."""
    annotation, optional = _unwrapped(annotation)
    if optional:
        return None
    if _is_model(annotation):
        values = {
            name: blank(info.annotation) if info.is_required() else _default(info)
            for name, info in editable(annotation).items()
        }
        return {name: value for name, value in values.items() if value is not None}
    if get_origin(annotation) is Literal:
        return get_args(annotation)[0]
    plain = get_origin(annotation) or annotation
    return plain() if plain in (str, bool, list, dict) else None


def field_tree(protocol: type[Protocol], settings: dict[str, Any]) -> Field:
    return _TreeBuilder(protocol, settings).root


class _TreeBuilder:
    def __init__(self, protocol: type[Protocol], settings: dict[str, Any]) -> None:
        self._protocol = protocol
        self._values = defaultdict[str | int, list[tuple[Key, Any]]](list)  # By the key's end.
        for key, value in _all_values(settings, ()):
            self._values[key[-1]].append((key, value))
        self._conditions: dict[str, tuple[str, When]] = {}  # With the dotted name of its table.
        self.root = self._filled(_bare(protocol, (), ()), settings)

    def _filled(self, field: Field, value: Any) -> Field:
        parts: list[Field] = []
        if field.kind == "table" and (value is not None or not field.optional):
            parts += self._table(field, value if isinstance(value, dict) else {})
        elif field.kind == "changes" and isinstance(value, dict):
            parts += self._changes(replace(field, annotation=self._protocol), value)
        elif field.kind in ("sequence", "mapping") and isinstance(value, list | dict):
            entries = value.items() if isinstance(value, dict) else enumerate(value)
            parts += (self._filled(_part(field, name), entry) for name, entry in entries)
        name = dotted(field.key)
        is_path = name in self._protocol.FILE_SETTINGS
        return replace(field, parts=tuple(parts), is_path=is_path, applies=self._applies(name))

    def _table(self, table: Field, values: dict[str, Any]) -> Iterator[Field]:
        prefix = f"{dotted(table.key)}." if table.key else ""
        for name, condition in table.layout.applies.items():
            self._conditions[prefix + name] = prefix, condition
        for name in editable(table.annotation):
            if table.key or name != "paradigm":
                part = self._filled(_part(table, name), values.get(name))
                if table.annotation is Factor and name == "shares":  # One for each level.
                    levels = values["levels"] if isinstance(values.get("levels"), dict) else ()
                    shares = (_part(part, level) for level in levels)
                    parts = tuple(replace(share, default=1, is_entry=False) for share in shares)
                    part = replace(part, kind="table", parts=parts)
                yield part

    def _changes(self, table: Field, values: dict[str, Any]) -> Iterator[Field]:
        """The values that are changed, however deep in the protocol's tables they lie."""
        for name, value in values.items():
            part = _part(table, name)
            if part.kind == "changes":  # A change to another factor's level.
                part = replace(part, kind="table", annotation=self._protocol)
            if part.is_container and isinstance(value, dict):
                yield from self._changes(part, value)
            else:
                yield self._filled(replace(part, is_entry=True), value)

    def _applies(self, name: str) -> bool:
        if name not in self._conditions:
            return True
        prefix, condition = self._conditions[name]
        own = prefix + condition.setting
        patterns = own, f"factors.*.levels.*.{own}", f"practice.{own}"
        namesakes = self._values[own.split(".")[-1]]
        values = [v for key, v in namesakes if any(fnmatchcase(dotted(key), p) for p in patterns)]
        return any(map(condition.is_met_by, values or [None]))


def _bare(annotation: Any, key: Key, labels: tuple[str, ...]) -> Field:
    annotation, optional = _unwrapped(annotation)
    return Field(key, _kind(annotation, optional=optional), annotation, optional, labels)


def _part(owner: Field, name: str | int) -> Field:
    """One setting of a table, or one entry, without the fields within it."""
    key, model = (*owner.key, name), owner.annotation
    if _is_model(model) and name in model.model_fields:
        info, (label, help) = model.model_fields[name], label_and_help(model, str(name))
        field = _bare(info.annotation, key, (*owner.labels, label))
        words = owner.layout.words.get(str(name))
        return replace(field, help=help, default=_default(info), words=words)
    entry = Any if _is_model(model) else get_args(model)[-1]  # A misspelt setting has no type.
    return replace(_bare(entry, key, (*owner.labels, dotted((name,)))), is_entry=True)


def _all_values(value: Any, key: Key) -> Iterator[tuple[Key, Any]]:
    if isinstance(value, dict | list):
        for name, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*key, name), part
            yield from _all_values(part, (*key, name))


def _default(info: FieldInfo) -> Any:
    default = None if info.is_required() else info.get_default(call_default_factory=True)
    return to_jsonable_python(default, exclude_none=True)


def _unwrapped(annotation: Any) -> tuple[Any, bool]:
    """The type without its constraints and without None, and whether None was allowed."""
    if get_origin(annotation) is Annotated:
        return _unwrapped(get_args(annotation)[0])
    if get_origin(annotation) in (Union, types.UnionType):
        members = [member for member in get_args(annotation) if member is not types.NoneType]
        optional = len(members) < len(get_args(annotation))
        return (_unwrapped(members[0])[0] if len(members) == 1 else Any), optional
    return annotation, False


def _kind(annotation: Any, *, optional: bool) -> Any:
    origin = get_origin(annotation) or annotation
    if _is_model(annotation):
        return "table"
    if origin in (list, dict):
        entry, _ = _unwrapped(get_args(annotation)[-1])
        if origin is dict:
            return "changes" if entry is JsonValue else "mapping"
        if _is_model(entry):
            return "sequence"
        if entry is str:
            return "lines"
        return {"number": "list", "choice": "ticks"}.get(_kind(entry, optional=False), "value")
    if origin is Literal or (origin is bool and optional):
        return "choice"
    return {str: "text", bool: "switch", int: "number", float: "number"}.get(origin, "value")


def _is_model(annotation: Any) -> bool:
    plain_class = isinstance(annotation, type) and get_origin(annotation) is None
    return plain_class and issubclass(annotation, BaseModel)

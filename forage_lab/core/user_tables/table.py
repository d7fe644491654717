"""Finding the wanted columns in a sheet, and handing them out as text or numbers."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from operator import or_
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from forage_lab.core.errors import ForageLabError
from forage_lab.core.user_tables.numbers import evident_marks, readings
from forage_lab.core.user_tables.sheets import MAX_BYTES, Row, Sheet, read_sheets
from forage_lab.core.user_tables.summary_words import is_summary_label

_NO_NUMBER = {"", "na", "n/a", "#n/a", "nan", "null", "none", "undefined", "-", "."}
_HEADINGS_SHOWN = 4


class EmptyFileError(ForageLabError):
    """The file has no header."""


@dataclass(frozen=True)
class Column:
    """A column that the caller wants. A heading equal to `name` wins over the aliases.

    An `incidental` one has a heading that often means something else. Unless it is mapped, it does
    not help to find the header, and it is passed over if several headings match.
    """

    name: str
    aliases: tuple[str, ...] = ()
    required: bool = True
    incidental: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """The wanted columns of a file, by our names. `name in table` says whether one is there."""

    path: Path
    headings: Mapping[str, str]  # What the file calls each column.
    row_numbers: Sequence[int]  # As an editor or spreadsheet shows them.
    _cells: Mapping[str, Sequence[str]]
    _delimiter: str
    header: Sequence[str]
    by_heading: Mapping[str, Sequence[str]]  # Every column of the file, wanted or not.
    _origins: Sequence["Table"] = ()  # Where several files were joined, the one of each row.

    @property
    def ignored(self) -> list[str]:
        """The file's other headings."""
        return [heading for heading in self.by_heading if heading not in self.headings.values()]

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __contains__(self, name: str) -> bool:
        return name in self._cells

    def text(self, name: str, *, allow_blank: bool = False) -> list[str]:
        """The cells as typed, less the spaces around them."""
        cells = [str(cell) for cell in self._cells[name]]
        if not allow_blank and "" in cells:
            raise self.error(name, cells.index(""), "Fill it in, or remove the row.")
        return cells

    def numbers(self, name: str, *, allow_blank: bool = False) -> NDArray[np.float64]:
        """Finite numbers. With `allow_blank`, empty cells, NA and the like become NaN."""
        values = np.empty(len(self))
        marks: dict[tuple[Table, bool], str | None] = {}
        for index, cell in enumerate(self._cells[name]):
            options = readings(cell)
            if not options:
                if not allow_blank or not is_blank(cell):
                    raise self.error(name, index, "It must be a number.")
                values[index] = math.nan
            elif len(set(options.values())) == 1:
                values[index] = next(iter(options.values()))
            elif mark := self._mark_at(name, index, marks):
                values[index] = options[mark]
            else:
                small, large = sorted(options.values(), key=abs)
                raise self.error(
                    name,
                    index,
                    f"That could mean {small:g} or {large:g}. Remove thousands separators, "
                    "add a fourth decimal, or save the table as .xlsx with numeric cells.",
                )
        return values

    def integers(self, name: str) -> NDArray[np.int64]:
        """Whole numbers, none of them blank."""
        values = self.numbers(name)
        wrong = (values % 1 != 0) | (np.abs(values) >= 1e15)
        if wrong.any():
            raise self.error(name, int(wrong.argmax()), "It must be a whole number.")
        return values.astype(np.int64)

    def blank(self, name: str) -> NDArray[np.bool_]:
        """Where a column of numbers has none: an empty cell, NA or the like."""
        return np.array([is_blank(cell) for cell in self._cells[name]], dtype=bool)

    def take(self, indexes: Iterable[int]) -> "Table":
        """The rows at these positions (from 0), in this order. One may be taken repeatedly."""
        kept = list(map(int, indexes))

        def taken(columns: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
            return {name: [cells[index] for index in kept] for name, cells in columns.items()}

        return replace(
            self,
            row_numbers=[self.row_numbers[index] for index in kept],
            _cells=taken(self._cells),
            by_heading=taken(self.by_heading),
            _origins=[self._origins[index] for index in kept] if self._origins else (),
        )

    def without(self, indexes: Iterable[int]) -> "Table":
        """The table less the rows at these positions."""
        dropped = set(indexes)
        return self.take(at for at in range(len(self)) if at not in dropped) if dropped else self

    def only(self, names: Iterable[str]) -> "Table":
        """The table with no more than these of our columns, and none of the file's others."""
        kept = [name for name in names if name in self]
        return replace(
            self,
            headings={name: self.headings[name] for name in kept},
            _cells={name: self._cells[name] for name in kept},
            by_heading={},
        )

    def ignoring(self, *names: str) -> "Table":
        rest = self.only(name for name in self.headings if name not in names)
        return replace(rest, by_heading=self.by_heading)

    def with_column(self, name: str, heading: str, cells: Sequence[str] | None = None) -> "Table":
        """The table with one more of our columns: these `cells`, or the file's under `heading`."""
        cells = self.by_heading[heading] if cells is None else cells
        return replace(
            self, headings={**self.headings, name: heading}, _cells={**self._cells, name: cells}
        )

    def cells(self, name: str) -> Sequence[str]:
        """For `with_column`. Unlike `text`, these still know if a workbook held them as numbers."""
        return self._cells[name]

    def heading_like(self, wanted: str) -> str | None:
        """The heading that is exactly `wanted`, or else differs only in case and punctuation."""
        alike = [heading for heading in self.header if heading_key(heading) == heading_key(wanted)]
        matches = [heading for heading in alike if heading == wanted] or alike
        if len(matches) > 1:
            raise _ambiguous(self.path, matches, wanted)
        return matches[0] if matches else None

    def file_of(self, index: int) -> Path:
        return self._origin(index).path

    def error(self, name: str, index: int, remedy: str) -> ForageLabError:
        """An error to raise about the cell at `index` (from 0) of a column, naming its place."""
        cell = self._cells[name][index]
        shown = f'"{cell:.60}"' if cell else "empty"
        return ForageLabError(
            f"{self.file_of(index)}, row {self.row_numbers[index]}: "
            f"{self.headings[name]} is {shown}. {remedy}"
        )

    def _origin(self, index: int) -> "Table":
        return self._origins[index] if self._origins else self

    def _mark_at(
        self, name: str, index: int, known: dict[tuple["Table", bool], str | None]
    ) -> str | None:
        """Each file has its own decimal mark, since each may come from another computer."""
        origin, has_point = key = self._origin(index), "." in self._cells[name][index]
        if key not in known:
            own = origin._cells.get(name) or origin.by_heading.get(self.headings[name], ())
            known[key] = origin._decimal_mark(own, has_point)
        return known[key]

    def _decimal_mark(self, column: Sequence[str], has_point: bool) -> str | None:
        """The mark that the column shows elsewhere or, failing that, the other columns do."""
        marks = evident_marks(column) or evident_marks(chain(*self._cells.values()))
        if not marks and has_point and self._delimiter != ";":
            return "."  # Only where semicolons separate cells is 1.234 likely to be a thousand.
        return marks.pop() if len(marks) == 1 else None


def join_tables(path: Path, tables: Sequence[Table]) -> Table:
    """The rows of several files, end to end. A column is empty in the files that lack it."""

    def joined(columns: Sequence[Mapping[str, Sequence[str]]]) -> dict[str, list[str]]:
        return {
            name: [
                cell
                for table, own in zip(tables, columns, strict=True)
                for cell in own.get(name, [""] * len(table))
            ]
            for name in dict.fromkeys(chain(*columns))
        }

    return Table(
        path,
        {name: heading for table in reversed(tables) for name, heading in table.headings.items()},
        [number for table in tables for number in table.row_numbers],
        joined([table._cells for table in tables]),
        "",
        list(reduce(or_, (Counter(table.header) for table in tables)).elements()),
        joined([table.by_heading for table in tables]),
        [table for table in tables for _ in range(len(table))],
    )


def is_blank(cell: str) -> bool:
    return cell.casefold() in _NO_NUMBER


def parse_mapping(pairs: Iterable[str]) -> dict[str, str]:
    """Turn a user's `OURS=THEIRS` pairs into the `mapping` of `read_table`. THEIRS may be empty."""
    mapping: dict[str, str] = {}
    for pair in pairs:
        ours, equals, theirs = (part.strip() for part in pair.partition("="))
        if not ours or not equals:
            raise ForageLabError(f'"{pair}" does not map a column. Write it as OURS=THEIRS.')
        if mapping.setdefault(ours.lower(), theirs) != theirs:
            raise ForageLabError(f"The column {ours} is mapped twice. Keep one of the two.")
    return mapping


def read_table(
    path: Path,
    columns: Sequence[Column],
    mapping: Mapping[str, str] | None = None,
    *,
    keep_summaries: bool = False,
    allow_missing: bool = False,
    most_bytes: int = MAX_BYTES,
) -> Table:
    """Read `columns` from a file, ignoring its others. The table may have no rows.

    `mapping` gives the file's heading for some of our names; those columns must then be there,
    unless the caller checks that itself and says `allow_missing`. A name mapped to "" is not read.
    A last row of totals is refused, unless the caller deals with it and says `keep_summaries`.
    """
    wanted = _Wanted(columns, mapping or {})
    sheet, (header_number, header) = _find_header(path, read_sheets(path, most_bytes), wanted)
    if not allow_missing:
        _check_header(path, (header_number, header), wanted, can_map=mapping is not None)
    places = {}
    for name, matches in wanted.find(header).items():
        if len(matches) == 1:
            places[name] = matches[0]
        elif name not in wanted.incidental:
            raise _ambiguous(path, [header[place] for place in matches], name)

    # Files joined end to end repeat their header.
    rows = [row for row in sheet.rows if row[0] > header_number and row[1] != header]
    for number, cells in rows:
        if sheet.delimiter and len(cells) > len(header):
            raise ForageLabError(
                f"{path}, row {number} has {len(cells)} cells but the header has {len(header)}. "
                "Give every column a heading, and put quotes around values that hold "
                f"{sheet.delimiter!r}."
            )
    if rows and not keep_summaries and is_summary_label(next(filter(None, rows[-1][1]))):
        raise ForageLabError(f"{path}, row {rows[-1][0]} is a total, not data. Remove that row.")
    columns_read = {
        place: [cells[place] if place < len(cells) else "" for _, cells in rows]
        for place, heading in enumerate(header)
        if heading
    }
    return Table(
        path,
        {name: header[place] for name, place in places.items()},
        [number for number, _ in rows],
        {name: columns_read[place] for name, place in places.items()},
        sheet.delimiter,
        list(filter(None, header)),
        {header[place]: cells for place, cells in columns_read.items()},
    )


def heading_key(heading: str) -> str:
    """The same for headings that differ only in letter case, spacing and punctuation."""
    return re.sub(r"[\s_.:#*()\[\]-]", "", unicodedata.normalize("NFKC", heading)).casefold()


def _ambiguous(path: Path, headings: Sequence[str], name: str) -> ForageLabError:
    quoted = " and ".join(f'"{heading}"' for heading in headings)
    return ForageLabError(f"{path}: {quoted} could each be {name}. Rename or remove one.")


class _Wanted:
    """The headings that each column answers to, best first."""

    def __init__(self, columns: Sequence[Column], mapping: Mapping[str, str]) -> None:
        names = [column.name for column in columns]
        if unknown := sorted(set(mapping) - set(names)):
            raise ForageLabError(
                f"There is no column {unknown[0]} to map. In OURS=THEIRS, OURS is one of: "
                f"{', '.join(names)}."
            )
        if needed := [c.name for c in columns if c.required and mapping.get(c.name) == ""]:
            raise ForageLabError(
                f"The column {needed[0]} cannot be ignored. Write it as OURS=THEIRS."
            )
        columns = [column for column in columns if mapping.get(column.name) != ""]
        self.required = [c.name for c in columns if c.required or c.name in mapping]
        self.incidental = {c.name for c in columns if c.incidental and c.name not in mapping}
        self.headings = {
            c.name: (mapping[c.name],)
            if c.name in mapping
            else tuple(dict.fromkeys((c.name, *c.aliases)))
            for c in columns
        }
        self._mapping = mapping
        spoken_for = {heading_key(theirs) for theirs in mapping.values()}
        self._keys = {
            name: [
                set(map(heading_key, choices)) - (set() if name in mapping else spoken_for)
                for choices in ([best], aliases)
            ]
            for name, (best, *aliases) in self.headings.items()
        }

    def find(self, header: Sequence[str]) -> dict[str, list[int]]:
        """For each column that `header` has, the places that match it equally well."""
        keys = [heading_key(cell) for cell in header]
        found = {}
        for name, choices in self._keys.items():
            for accepted in choices:
                if places := [place for place, key in enumerate(keys) if key in accepted]:
                    exact = [place for place in places if header[place] == self._mapping.get(name)]
                    found[name] = exact or places
                    break
        return found


def _find_header(path: Path, sheets: Sequence[Sheet], wanted: _Wanted) -> tuple[Sheet, Row]:
    """The first row that names the most wanted columns, and the sheet that it is in."""

    def merit(row: Row) -> tuple[int, int]:
        found = wanted.find(row[1]).keys() - wanted.incidental
        # With no match at all, the widest row is the likeliest header to show in the message.
        return len(found), 0 if found else len(row[1])

    candidates = [(sheet, max(sheet.top, key=merit)) for sheet in sheets if sheet.top]
    if not candidates:
        raise EmptyFileError(f"{path} is empty. It needs a header row and then the data.")
    sheet, header = max(candidates, key=lambda candidate: merit(candidate[1]))
    found = wanted.find(header[1])
    alike = [s.title for s, row in candidates if s.title and merit(row) == merit(header)]
    if len(alike) > 1 and found and found.keys() >= set(wanted.required):
        raise ForageLabError(
            f"{path} has such a table on several sheets ({', '.join(alike)}). "
            "Put all rows on one sheet, or save the one that you want as its own file."
        )
    return sheet, header


def _check_header(path: Path, header: Row, wanted: _Wanted, can_map: bool) -> None:
    found = wanted.find(header[1])
    missing = [name for name in wanted.required if name not in found]
    if missing or not found:
        names = missing or list(wanted.headings)
        needs = "; ".join(" or ".join(wanted.headings[name][:_HEADINGS_SHOWN]) for name in names)
        mapped = f", or say which column it is with --column {names[0]}=HEADING" if can_map else ""
        raise ForageLabError(
            f"{path} has no column headed: {needs}. Row {header[0]} has: "
            f"{', '.join(header[1]):.300}. Put the right headings above the data{mapped}."
        )

"""Tables as an Excel file, in which text stays text."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from forage_lab.core.files import draft_folder

_WIDEST = 60  # Characters.
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def write_xlsx(
    path: Path,
    title: str,
    about: Sequence[str],
    tables: Mapping[str, pd.DataFrame],
    advance: Callable[[int], None],
) -> None:
    """The first sheet holds the paragraphs of `about`. `advance` counts the rows written."""
    # Rows are spooled to files, which a kill must not leave in the system's temporary folder.
    with draft_folder(path.parent, "sheets-") as spool:
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": spool})
        book.set_properties({"author": "Forage Lab", "title": title})
        _Sheet(book, "about").fill(pd.DataFrame({title: about}), advance)
        for name, table in tables.items():
            sheet = _Sheet(book, name)
            sheet.lay_out(table)
            sheet.fill(table, advance)
        try:
            book.close()
        except FileCreateError as wrapped:
            raise wrapped.args[0] from None  # The system's own error, such as a full disk.


class _Sheet:
    def __init__(self, book: Any, name: str) -> None:
        self._cells = book.add_worksheet(name)
        # With a quote prefix, what looks like a formula is still text after someone edits it.
        self._looks = {
            (heading, guarded): book.add_format({"bold": heading, "quote_prefix": guarded})
            for heading in (False, True)
            for guarded in (False, True)
        }

    def lay_out(self, table: pd.DataFrame) -> None:
        self._cells.freeze_panes(1, 0)
        self._cells.autofilter(0, 0, len(table), table.shape[1] - 1)
        for column, (heading, values) in enumerate(table.head(200).items()):
            longest = max(len(heading) + 2, *(len(v) if isinstance(v, str) else 8 for v in values))
            self._cells.set_column(column, column, min(longest + 2, _WIDEST))

    def fill(self, table: pd.DataFrame, advance: Callable[[int], None]) -> None:
        for column, heading in enumerate(table):
            self._write_text(0, column, heading)
        for row, values in enumerate(table.itertuples(index=False, name=None), 1):
            for column, value in enumerate(values):
                if isinstance(value, str):
                    self._write_text(row, column, value)
                elif isinstance(value, bool | np.bool_):
                    self._cells.write_boolean(row, column, value)
                elif value is not None and value is not pd.NA and math.isfinite(value):
                    self._cells.write_number(row, column, value)
            advance(1)

    def _write_text(self, row: int, column: int, text: str) -> None:
        if text:
            look = self._looks[row == 0, text.startswith(("=", "+", "-", "@"))]
            self._cells.write_string(row, column, _NOT_IN_XML.sub("\ufffd", text), look)

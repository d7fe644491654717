"""Tables as an Excel file.

openpyxl makes the workbook with its headings. The rows are put in as XML here, which is some twenty
times as fast, and keeps them out of the temporary files that openpyxl would leave after a kill.
"""

import io
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import openpyxl
import pandas as pd
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

_WIDEST, _LONGEST = 60, 32_767  # Characters in a column's width, and in a cell.
_ROWS_AT_A_TIME = 2000
_END_OF_ROWS = b"</sheetData>"


def write_xlsx(
    path: Path,
    title: str,
    about: Sequence[str],
    tables: Mapping[str, pd.DataFrame],
    advance: Callable[[int], None],
) -> None:
    """The first sheet holds the paragraphs of `about`. `advance` counts the rows written."""
    book = openpyxl.Workbook(write_only=True)
    book.properties.creator, book.properties.title = "Forage Lab", title
    sheets = {book.create_sheet("about"): pd.DataFrame({title: about})}
    for name, table in tables.items():
        sheets[sheet := book.create_sheet(name)] = table
        _lay_out(sheet, table)
    for sheet, table in sheets.items():
        sheet.append([_heading(sheet, name) for name in table])
    guarded = WriteOnlyCell(sheet)
    guarded.quotePrefix = True
    guarded_style = guarded.style_id  # Asking for it adds it to the workbook.
    book.save(headed := io.BytesIO())

    by_part = {sheet.path.lstrip("/"): table for sheet, table in sheets.items()}
    with ZipFile(headed) as parts, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=3) as file:
        for name in parts.namelist():
            opening, *ending = parts.read(name).partition(_END_OF_ROWS)
            with file.open(name, "w") as part:
                part.write(opening)
                for rows in _rows(by_part[name], guarded_style) if name in by_part else ():
                    part.write("".join(rows).encode())
                    advance(len(rows))
                part.writelines(ending)


def _lay_out(sheet: Any, table: pd.DataFrame) -> None:
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(table.shape[1])}{len(table) + 1}"
    for place, (heading, values) in enumerate(table.head(200).items(), 1):
        longest = max(len(heading) + 2, *(len(v) if isinstance(v, str) else 8 for v in values))
        sheet.column_dimensions[get_column_letter(place)].width = min(longest + 2, _WIDEST)


def _heading(sheet: Any, text: str) -> Any:
    cell = WriteOnlyCell(sheet, _legal(text))
    cell.data_type = "s"  # Left alone, openpyxl would store "=A1" as a formula.
    cell.font, cell.quotePrefix = Font(bold=True), _looks_like_a_formula(text)
    return cell


def _rows(table: pd.DataFrame, guarded_style: int) -> Iterator[list[str]]:
    letters = [get_column_letter(place + 1) for place in range(table.shape[1])]
    for start in range(0, len(table), _ROWS_AT_A_TIME):
        block = table.iloc[start : start + _ROWS_AT_A_TIME]
        numbers = list(map(str, range(start + 2, start + 2 + len(block))))
        columns = [
            [
                (content := _content(value, guarded_style)) and f'<c r="{letter}{row}"{content}</c>'
                for row, value in zip(numbers, values.tolist(), strict=True)
            ]
            for letter, (_, values) in zip(letters, block.items(), strict=True)
        ]
        yield [
            f'<row r="{row}">{"".join(cells)}</row>'
            for row, *cells in zip(numbers, *columns, strict=True)
        ]


@lru_cache(maxsize=4096, typed=True)
def _content(value: Any, guarded_style: int) -> str:
    """What follows a cell's address, or "" if the cell is empty."""
    if isinstance(value, str):
        style = f' s="{guarded_style}"' if _looks_like_a_formula(value) else ""
        space = "" if value == value.strip() else ' xml:space="preserve"'
        return value and f'{style} t="inlineStr"><is><t{space}>{escape(_legal(value))}</t></is>'
    if isinstance(value, bool | np.bool_):
        return f' t="b"><v>{int(value)}</v>'
    return "" if pd.isna(value) or math.isinf(value) else f"><v>{value:.16g}</v>"


def _legal(text: str) -> str:
    return ILLEGAL_CHARACTERS_RE.sub("\ufffd", text)[:_LONGEST]


def _looks_like_a_formula(text: str) -> bool:
    """Such a cell gets a quote prefix, so that it is still text after someone edits it."""
    return text.startswith(("=", "+", "-", "@"))

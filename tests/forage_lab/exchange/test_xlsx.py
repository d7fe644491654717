"""A workbook's cells, as openpyxl reads them."""

import math

import openpyxl
import pandas as pd

from forage_lab.exchange.export.xlsx import write_xlsx


def sheet_of(table, folder):
    write_xlsx(folder / "a.xlsx", "=Title", ["One."], {"table": table}, lambda rows: None)
    book = openpyxl.load_workbook(folder / "a.xlsx")
    assert [(c.value, c.data_type) for c in book["about"]["A"]] == [("=Title", "s"), ("One.", "s")]
    return book["table"]


def test_each_kind_of_value_keeps_its_kind(tmp_path):
    kept = [1, True, 0, False, -2.5e-7, "007", " <a> & b\n", "Γ 😀", "<r><b</r>", "=A1"]
    given = [*kept, "a\0b", "", None, pd.NA, math.nan, math.inf]
    _, *cells = sheet_of(pd.DataFrame({"value": given}), tmp_path)["A"]
    read = [cell.value for cell in cells if cell.value is not None]
    assert list(map(repr, read)) == list(map(repr, [*kept, "a\ufffdb"]))
    assert [cell.value for cell in cells if cell.quotePrefix] == ["=A1"]


def test_a_long_table_keeps_its_rows_and_gaps(tmp_path):
    rows = [(None if number % 3 else "third", number) for number in range(4500)]
    sheet = sheet_of(pd.DataFrame(rows, columns=["word", "number"]), tmp_path)
    assert list(sheet.values) == [("word", "number"), *rows]

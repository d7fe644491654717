"""A study as one Excel workbook: a sheet for each table, the dictionary and the settings."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from forage_lab.analysis.dataset import Study
from forage_lab.core.errors import ForageLabError
from forage_lab.core.progress import Progress, counting_up
from forage_lab.exchange.export import sharing
from forage_lab.exchange.export.xlsx import write_xlsx

MOST_ROWS = 1_048_575  # Excel's limit, less the header.
MOST_ITEMS = 50_000  # A whole study's items or fixations would make it slow to open.


def write_workbook(study: Study, path: Path, private: bool, progress: Progress) -> list[str]:
    """Returns notices for whoever exports."""
    tables = {name: table for name in study.table_names if len(table := study.table(name))}
    notices = []
    for name in ("items", "fixations"):
        if len(tables.get(name, ())) > MOST_ITEMS:
            notices.append(
                f"The table of {len(tables.pop(name)):,} {name} is too large for this workbook. "
                f"It is in the BIDS export, and in the {name}.csv of an analysis."
            )
    dictionary = study.dictionary
    tables["dictionary"] = dictionary[dictionary["table"].isin(list(tables))]
    tables["settings"] = pd.DataFrame(
        _settings(study, private), columns=["cohort", "setting", "value"]
    )
    for name, table in tables.items():
        if len(table) > MOST_ROWS:
            raise ForageLabError(
                f"The table {name} has {len(table):,} rows, and a worksheet holds {MOST_ROWS:,}. "
                "Use --format bids."
            )
    sheets = {name: table for name, table in tables.items() if len(table)}
    about = [*sharing.about(study, private), *notices]
    advance = counting_up(len(about) + sum(map(len, sheets.values())), progress)
    write_xlsx(path, sharing.title(study), about, sheets, advance)
    return notices


def _settings(study: Study, private: bool) -> Iterator[tuple[str, str, Any]]:
    for cohort in study.cohorts:
        flat = pd.json_normalize(sharing.settings(cohort, private)).to_dict("list")
        for key, (value,) in flat.items():
            listed = isinstance(value, list)
            yield cohort.name, key, json.dumps(value, ensure_ascii=False) if listed else value

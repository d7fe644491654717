"""Recognising what Forage Lab derives from sessions: reports, tables, figures and exports."""

import contextlib
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from forage_lab.study.copies import folders_within

_BIDS_FILES = ("README", "participants.*", "sessions.json", "task-*.json", "sub-*/**/*.tsv")


def derived_files(study: Path) -> Iterator[Path]:
    """Told by their content, wherever they lie in the study. A lab's own files are left out.

    Each set's index comes last, so that an interrupted erasure finds the rest again.
    """
    for folder in folders_within(study):
        results = _json(folder / "results.json")
        if "forage_lab" in results:
            listed = {*results.get("files", ()), "report.html"}
            present = [*folder.glob("*.*"), *folder.glob("figures/*")]
            yield from (file for file in present if file.relative_to(folder).as_posix() in listed)
            yield folder / "results.json"
        description = folder / "dataset_description.json"
        if "'Forage Lab'" in str(_json(description).get("GeneratedBy")):
            yield from (file for pattern in _BIDS_FILES for file in sorted(folder.glob(pattern)))
            yield description
        yield from filter(_is_our_workbook, sorted(folder.glob("*.xlsx")))


def _json(path: Path) -> dict[str, Any]:
    with contextlib.suppress(FileNotFoundError, ValueError):
        if isinstance(content := json.loads(path.read_bytes()), dict):
            return content
    return {}


def _is_our_workbook(path: Path) -> bool:
    with contextlib.suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as book:
        return b">Forage Lab</dc:creator>" in book.read("docProps/core.xml")
    return False

"""The outputs that Forage Lab derives from a study, and how to know them without a record.

The first release kept no checksums. One of its files counts as unchanged if it has the right name
and form, and was last written in the same run as a file of the set that labs have no cause to edit.
"""

import contextlib
import html
import json
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from forage_lab.core.outputs import Output

# When a file may have been written, in seconds from that reference file.
_BEFORE, _AFTER = (-600.0, 0.1), (-0.1, 120.0)
_FORMS = {
    ".csv": rb'\A(\xef\xbb\xbf"(cohort|table)","|test,participants,power,).*[^\r]\n\Z',
    ".html": rb"Made by Forage Lab .*</html>\s*\Z",
    ".md": rb"\A# [^\n]*: methods\n\nFrozen on .*\n(- \[[^\n]*\))?\n\Z",
    ".pdf": rb"/Producer \(Matplotlib.*%%EOF\n\Z",
    ".png": rb"IEND\xaeB`\x82\Z",
}


def workbook_name(title: str) -> str:
    return re.sub(r"\W+", "-", title).strip("-") + ".xlsx"


def _analysis(folder: Path) -> dict[Path, bool]:
    reference = folder / "results.json"
    results = _json(reference)
    if not {"forage_lab", "cohorts", "files"} <= set(results):
        return {}
    present = [*folder.glob("*.csv"), *folder.glob("figures/*")]
    listed = [file for file in present if file.relative_to(folder).as_posix() in results["files"]]
    return _judged(reference, before=listed, after=[folder / "report.html"])


def _power(folder: Path) -> dict[Path, bool]:
    reference = folder / "power.json"
    if not {"forage_lab", "tests"} <= set(_json(reference)):
        return {}
    return _judged(reference, after=map(reference.with_suffix, (".csv", ".png", ".pdf")))


def _preregistration(folder: Path) -> dict[Path, bool]:
    reference, methods = folder / "freeze.json", folder / "methods.md"
    if not ({"hash", "content"} <= set(_json(reference)) and methods.is_file()):
        return {}
    text = methods.read_bytes()
    listed = [p for p in folder.glob("pictures/*") if f"(pictures/{p.name})".encode() in text]
    return _judged(reference, before=listed, after=[methods])


def _bids(folder: Path) -> dict[Path, bool]:
    reference, description = folder / "sessions.json", folder / "dataset_description.json"
    if "'Forage Lab'" not in str(_json(description).get("GeneratedBy")) or not reference.is_file():
        return {}
    top = [folder / name for name in ("README", "participants.tsv", "participants.json")]
    sidecars = [
        file
        for file in folder.glob("task-*.json")
        if str(_json(file).get("TaskDescription")).startswith("Paradigm: ")
    ]
    tables = [
        table
        for sidecar in sidecars
        for table in folder.glob(f"sub-*/ses-*/beh/*_{sidecar.stem}.tsv")
        if table.stem == f"{table.parents[2].name}_{table.parents[1].name}_{sidecar.stem}"
    ]
    people = folder.glob("sub-*/sub-*_sessions.tsv")
    return _judged(reference, before=[description, *top, *people], after=[*sidecars, *tables])


def _workbooks(folder: Path) -> dict[Path, bool]:
    return dict.fromkeys(filter(_is_as_exported, folder.glob("*.xlsx")), True)


def _is_as_exported(path: Path) -> bool:
    """A program that saves a workbook again gives each sheet the dimensions that these lack."""
    with contextlib.suppress(OSError, zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as book:
        facts = book.read("docProps/core.xml").decode(errors="replace")
        title = re.search(r">([^<]*)</dc:title>", facts)
        return (
            ">Forage Lab</dc:creator>" in facts
            and title is not None
            and path.name == workbook_name(html.unescape(title[1]))
            and b"<dimension" not in book.read("xl/worksheets/sheet1.xml")
        )
    return False


def _judged(
    reference: Path, before: Iterable[Path] = (), after: Iterable[Path] = ()
) -> dict[Path, bool]:
    def seems_unchanged(file: Path, earliest: float, latest: float) -> bool:
        in_time = earliest <= file.stat().st_mtime - reference.stat().st_mtime <= latest
        form = _FORMS.get(file.suffix, b"")
        return in_time and re.search(form, file.read_bytes(), re.DOTALL) is not None

    times = dict.fromkeys([*before, reference], _BEFORE) | dict.fromkeys(after, _AFTER)
    return {file: seems_unchanged(file, *span) for file, span in times.items() if file.is_file()}


def _json(path: Path) -> dict[str, Any]:
    with contextlib.suppress(OSError, ValueError):
        if isinstance(content := json.loads(path.read_bytes()), dict):
            return content
    return {}


ANALYSIS = Output("analysis", "report.html", personal=True, recognise=_analysis)
BIDS = Output("bids", "dataset_description.json", personal=True, recognise=_bids)
WORKBOOKS = Output("workbooks", personal=True, cumulative=True, recognise=_workbooks)
FIGURES = Output("figures", personal=True, cumulative=True)
TABLES = Output("tables", personal=True, cumulative=True)
POWER = Output("power", "power.json", recognise=_power)
PREREGISTRATION = Output("preregistration", "methods.md", recognise=_preregistration)
DERIVED = (ANALYSIS, BIDS, WORKBOOKS, FIGURES, TABLES, POWER, PREREGISTRATION)

"""The table of participants. It is made in another process, by the loader that analysis uses."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from forage_lab.analysis.wording import counted
from forage_lab.core.forms.course import UNFINISHED_QUESTIONNAIRE
from forage_lab.core.progress import Progress
from forage_lab.core.record import read_session
from forage_lab.core.record.header import UNPAID_KINDS

Row = dict[str, Any]
_RESUMABLE = ("stopped", "failed", "crashed")
HEADINGS = (
    "Participant",
    "Started",
    "Kind",
    "Condition",
    "Status",
    "Duration",
    "Quality",
    "Payment",
    "Exclusion",
)


def roster_json(study: Path, progress: Progress) -> str:
    from forage_lab.analysis.dataset.listing import list_sessions  # pandas stays out of the panel.

    rows = list_sessions(study, progress)
    for row in rows:
        if row["status"] == "rescued":  # The tables leave out where, since they may be shared.
            pointer = read_session(study / row["folder"], predictions=False).rescue
            row["quality_reasons"] = f"{pointer}\n{row['quality_reasons']}"
    return json.dumps(sorted(rows, key=lambda row: str(row["created"] or ""), reverse=True))


def is_resumable(row: Row) -> bool:
    reasons = row.get("quality_reasons") or ""
    return row.get("status") in _RESUMABLE or UNFINISHED_QUESTIONNAIRE in reasons


def describe_roster(rows: list[Row], *, hide_conditions: bool) -> str:
    real = [row for row in rows if row["kind"] == "real"]
    kinds = Counter(row["kind"] or "unreadable" for row in rows if row["kind"] != "real")
    others = ", ".join(f"{number} {kind}" for kind, number in kinds.items())
    if not real:
        return f"Listed: {others}."
    usable = Counter(row["condition"] for row in real if not row["exclusion"])
    words = f"{counted(len(real), 'real session')}, {usable.total()} usable"
    if usable and not hide_conditions:
        words += f" ({', '.join(f'{n} in condition {c}' for c, n in sorted(usable.items()))})"
    return f"{words}.\nAlso listed: {others}." if others else f"{words}."


def cells(row: Row, *, hide_conditions: bool) -> dict[str, str]:
    """A row in words, under `HEADINGS`. An unreadable session lacks most of them."""
    again = f" (session {row['session']:g})" if (row["session"] or 1) > 1 else ""
    words = (
        f"{row['participant']}{again}",
        str(row["created"] or "")[:16].replace("T", " "),
        row["kind"] or "",
        "hidden" if hide_conditions else row["condition"] or "",
        (row["status"] or "").replace("_", " "),
        "" if row["duration"] is None else f"{row['duration'] / 60:.1f} min",
        row["quality"] or "",
        "" if row["kind"] in UNPAID_KINDS else str(row["payment"] or ""),
        row["exclusion"] or "",
    )
    return dict(zip(HEADINGS, words, strict=True))

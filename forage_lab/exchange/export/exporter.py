"""From a study's folder to an export. Nothing is overwritten, and a failure leaves nothing."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from forage_lab.dataset import load_study
from forage_lab.errors import ForageLabError
from forage_lab.exchange.drafts import draft_of, refuse_to_overwrite
from forage_lab.exchange.export import bids, sharing, workbook
from forage_lab.paradigm import Progress


@dataclass(frozen=True)
class ExportOutcome:
    path: Path  # The dataset's folder, or the workbook.
    notices: list[str]  # For whoever exports. They name folders, so they are not in the export.


def export_study(
    path: str | Path,
    format: Literal["bids", "xlsx"],
    out: str | Path,
    *,
    private: bool = False,
    progress: Progress | None = None,
) -> ExportOutcome:
    """Write a study into the folder `out`. `private` keeps what could identify someone."""
    out = Path(out)
    if format not in ("bids", "xlsx"):
        raise ForageLabError(f"There is no format {format!r}. Choose bids or xlsx.")
    if format == "bids":
        refuse_to_overwrite(out)
    study, notices = sharing.to_share(load_study(path, progress), private)
    if format == "bids":
        with draft_of(out, bids.DESCRIPTION_FILE) as draft:
            notices += bids.write_dataset(study, draft, private)
        return ExportOutcome(out, notices)
    name = re.sub(r"\W+", "-", sharing.title(study)).strip("-") + ".xlsx"
    refuse_to_overwrite(out / name)
    with draft_of(out, name) as draft:
        workbook.write_workbook(study, draft / name, private)
    return ExportOutcome(out / name, notices)

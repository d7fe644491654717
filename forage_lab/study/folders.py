"""Where a study keeps its sessions, and which participant ids it accepts."""

import re
from pathlib import Path

from forage_lab.errors import ForageLabError
from forage_lab.record import Kind
from forage_lab.record.header import HEADER_FILE

PILOT_FOLDER = "pilot"
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,31}")


def check_id(participant: str) -> None:
    if not _ID.fullmatch(participant):
        raise ForageLabError(
            f"The participant id {participant!r} cannot be used. An id has up to 32 letters "
            "(A–Z), digits, - or _, and starts with a letter or digit."
        )


def root_for(study: Path, kind: Kind) -> Path:
    return study / PILOT_FOLDER if kind == "pilot" else study


def study_of(session: Path, kind: Kind) -> Path:
    return session.resolve().parents[2 if kind == "pilot" else 1]


def session_folder(root: Path, participant: str, session: int) -> Path:
    return root / f"sub-{participant}" / f"ses-{session:02d}"


def session_folders(root: Path) -> list[Path]:
    """The sessions directly in `root`; its pilots are in `root_for(root, "pilot")`."""
    return sorted(path.parent for path in root.glob(f"sub-*/ses-*/{HEADER_FILE}"))


def used_ids(root: Path) -> list[str]:
    return sorted(path.name.removeprefix("sub-") for path in root.glob("sub-*"))


def next_free_id(root: Path, prefix: str = "") -> str:
    """One past the highest number in use, so that a removed participant's id is not reissued."""
    pattern = re.compile(rf"{re.escape(prefix)}(\d+)", re.IGNORECASE)
    numbers = [int(match[1]) for used in used_ids(root) if (match := pattern.fullmatch(used))]
    return f"{prefix}{max(numbers, default=0) + 1:03d}"

"""Copying one session, so that a copy is always whole, checked, and never loses a line."""

import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from forage_lab.errors import ForageLabError
from forage_lab.record import is_running, read_header
from forage_lab.record.events import EVENTS_FILE
from forage_lab.record.header import HEADER_FILE
from forage_lab.study.checksums import Checksum, Checksums

STAGING = ".incoming"
# Windows and Linux keep these on a drive for themselves, and let no user open them.
_DRIVE_FOLDERS = ("System Volume Information", "lost+found")
Copied = Literal["new", "extended", "repaired", "unchanged"]


def folders_within(root: Path) -> Iterator[Path]:
    """`root` and every folder in it that is not hidden, parents first. Links are not followed."""

    def refuse(error: OSError) -> None:
        if Path(error.filename).name not in _DRIVE_FOLDERS:
            raise ForageLabError(f"{error.filename} cannot be opened: {error.strerror}.")

    for name, subfolders, _ in os.walk(root, onerror=refuse):
        subfolders[:] = sorted(sub for sub in subfolders if not sub.startswith((".", "$")))
        yield Path(name)


def holds_session(folder: Path) -> bool:
    return any((folder / name).exists() for name in (HEADER_FILE, EVENTS_FILE))


def copy_session(source: Path, target: Path, study: Path) -> Copied:
    """Copy a session to `target` in `study`, whose lock the caller holds, or extend its copy."""
    offered = _contents(source)
    if not _intact(source, offered):
        raise ForageLabError("It no longer matches its checksums. Collect it from another copy.")
    if not (source / EVENTS_FILE).exists():
        raise ForageLabError(f"Its {EVENTS_FILE} is missing. Copy the whole session again.")
    staging, known = study / STAGING, Checksums.read(target)
    sources = {*(known.sources if known else ()), str(source.resolve())}
    outcome = _compare(source, offered, target, known) if target.exists() else "new"
    if outcome == "unchanged":
        if (checksums := _checksums(_contents(target), sources)) != known:
            checksums.write(target)
        return outcome

    shutil.rmtree(staging, ignore_errors=True)  # Left by an interrupted collection.
    staging.mkdir()
    try:
        for name, content in offered.items():
            with (staging / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        checksums = _checksums(offered, sources)
        if not checksums.hold_for(_contents(staging)):
            raise ForageLabError(f"The copy did not read back as written. Check {study}'s disk.")
        checksums.write(staging)
        if outcome == "new":
            target.parent.mkdir(parents=True, exist_ok=True)
            staging.rename(target)
        else:
            for name in (*offered, Checksums.FILE):  # The old checksums hold until the last step.
                (staging / name).replace(target / name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return outcome


def _compare(
    source: Path, offered: Mapping[str, bytes], target: Path, known: Checksums | None
) -> Copied:
    if is_running(target):
        raise ForageLabError(f"Its copy in {target} is being run right now.")
    held = _contents(target)
    if known and not known.hold_for(held):
        if known.hold_for(offered) and len(held[EVENTS_FILE]) <= len(offered[EVENTS_FILE]):
            return "repaired"
        raise ForageLabError(
            f"Its copy in {target} no longer matches its checksums, and this one cannot mend it. "
            "Move that copy out of the study, and collect again from the fullest one."
        )
    if read_header(source) != read_header(target):
        raise ForageLabError(
            f"Its {HEADER_FILE} differs from the one in {target}: one was edited. Keep the "
            "original, and make corrections with `forage-lab amend`."
        )
    if held[EVENTS_FILE].startswith(offered[EVENTS_FILE]):
        return "unchanged"
    if offered[EVENTS_FILE].startswith(held[EVENTS_FILE]):
        return "extended"
    raise ForageLabError(
        f"Its log and the one in {target} went on differently, as when a session is resumed in "
        "two places. Both are kept. To take this one, move the other out of the study."
    )


def _contents(folder: Path) -> dict[str, bytes]:
    paths = (folder / HEADER_FILE, folder / EVENTS_FILE)
    return {path.name: path.read_bytes() if path.exists() else b"" for path in paths}


def _intact(folder: Path, contents: Mapping[str, bytes]) -> bool:
    known = Checksums.read(folder)
    return known is None or known.hold_for(contents)


def _checksums(contents: Mapping[str, bytes], sources: set[str]) -> Checksums:
    files = {name: Checksum.of(content) for name, content in contents.items()}
    return Checksums(files=files, sources=tuple(sorted(sources)))

"""Applying a study's amendments and withdrawals to the sessions that were found."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from forage_lab.dataset.discovery import Entry
from forage_lab.dataset.study import Notice
from forage_lab.study.amendments import Amendments
from forage_lab.study.folders import study_of
from forage_lab.study.withdrawn import Withdrawn


def homes_of(root: Path, folder: Path, kind: str) -> list[Path]:
    """The folders whose records bear on a session, nearest first: its study's, and up to `root`."""
    folder, top = folder.resolve(), root.resolve()
    deep_enough = len(folder.parents) > 2
    own = [study_of(folder, "pilot" if kind == "pilot" else "real")] if deep_enough else []
    return list(dict.fromkeys([*own, *(p for p in folder.parents if p.is_relative_to(top)), top]))


def apply_amendments(root: Path, entries: list[Entry]) -> Iterator[Notice]:
    amendments_in, withdrawn_in = cache(Amendments.of), cache(Withdrawn.of)
    for entry in list(entries):
        homes, amendments = homes_of(root, entry.folder, entry.header.kind), Amendments()
        for home in reversed(homes):
            amendments = amendments.plus(amendments_in(home).amendments)
        entry.header = amendments.corrected(entry.header)
        if any(withdrawn_in(home).covers(entry.header) for home in homes):
            entries.remove(entry)
            yield Notice(
                "A session of someone who withdrew has come back into the folder. It is left "
                "out. `forage-lab collect` names it, and `forage-lab withdraw` erases it."
            )
        elif reason := amendments.exclusion(entry.header):
            entry.exclusion = entry.exclusion or f"by amendment ({reason})"

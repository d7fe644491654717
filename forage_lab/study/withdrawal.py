"""Erasing one person's data from a study, for good."""

import contextlib
import csv
import io
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from forage_lab.errors import ForageLabError
from forage_lab.files import write_atomically
from forage_lab.record import Header, is_running, read_header
from forage_lab.record.writer import rescue_root
from forage_lab.study.amending import no_such_person
from forage_lab.study.amendments import Amendments
from forage_lab.study.checksums import Checksums
from forage_lab.study.copies import STAGING, folders_within, holds_session
from forage_lab.study.derived import derived_files
from forage_lab.study.folders import PILOT_FOLDER
from forage_lab.study.local import read_local
from forage_lab.study.places import reissue
from forage_lab.study.plan import Plan
from forage_lab.study.roster import filed_sessions
from forage_lab.study.stored import locked, require_folder
from forage_lab.study.withdrawn import Withdrawn

_SEARCHED = {".csv", ".tsv", ".txt", ".md", ".log", ".out", ".html"}


@dataclass(frozen=True)
class Erasure:
    """What a withdrawal takes, and what it leaves for the lab to see to."""

    participant: str
    sessions: dict[Path, Header | None]  # None if the header cannot be read.
    amendments: int
    imported_tables: list[Path]  # These lose the person's rows.
    derived: list[Path]
    out_of_reach: list[str]
    mentions: list[Path]  # The lab's own files in the study that have the id in them.


def plan_withdrawal(study: Path, participant: str) -> Erasure:
    """Find everything of the person's. Nothing is changed."""
    require_folder(study)
    amendments, withdrawn = Amendments.of(study), Withdrawn.of(study)
    sessions = dict(_sessions_of(study, participant, amendments))
    tables = [t for t in sorted(study.glob("imported/*/[!.]*.csv")) if _without(t, participant)]
    if not (sessions or tables or withdrawn.has_id(participant)):
        raise no_such_person(study, participant, "data")
    if running := [folder for folder in sessions if is_running(folder)]:
        raise ForageLabError(f"{running[0]} is being run right now. Stop it first.")
    headers = [header for header in sessions.values() if header]
    own = {amendment.key for header in headers for amendment in amendments.about(header)}
    derived = [*_runner_output(study, participant, sessions), *derived_files(study)]
    return Erasure(
        participant,
        sessions,
        len(own),
        tables,
        derived,
        list(dict.fromkeys(_out_of_reach(study, sessions, imported=bool(tables)))),
        list(_mentions(study, participant, [*sessions, *tables, *derived])),
    )


def withdraw(study: Path, participant: str) -> Erasure:
    """Erase what `plan_withdrawal` finds. If it is interrupted, running it again finishes it."""
    with locked(study):
        erasure = plan_withdrawal(study, participant)
        reissue(study)  # Marks the person's place as taken, while their header still shows it.
        uuids = [header.uuid for header in erasure.sessions.values() if header]
        Withdrawn.barring(participant, uuids).add_to(study)
        try:
            _erase(study, erasure)
        except OSError as error:
            raise ForageLabError(
                f"{error.filename} cannot be erased: {error.strerror}. The withdrawal is not "
                "complete. Close any program that has the file open, and run this again."
            ) from None
        reissue(study)
        return erasure


def _erase(study: Path, erasure: Erasure) -> None:
    for file in erasure.derived:
        file.unlink(missing_ok=True)
    for table in erasure.imported_tables:
        if text := _without(table, erasure.participant):
            write_atomically(table, text)
    for folder in erasure.sessions:
        shutil.rmtree(folder)
    shutil.rmtree(study / STAGING, ignore_errors=True)
    withdrawn, before = Withdrawn.of(study), Amendments.of(study).amendments
    kept = tuple(each for each in before if not withdrawn.has_session(each.session))
    if kept != before:
        Amendments(amendments=kept).write(study)
    for path in [*erasure.derived, *erasure.sessions]:  # An empty folder's name is an id too.
        for parent in path.relative_to(study).parents[:-1]:
            with contextlib.suppress(OSError):
                (study / parent).rmdir()


def _sessions_of(
    study: Path, participant: str, amendments: Amendments
) -> Iterator[tuple[Path, Header | None]]:
    """Copies at any depth too. A session that was corrected to another id is someone else's."""
    if holds_session(study):
        raise ForageLabError(f"{study} is a session. Give the study's folder.")
    withdrawn, wanted = Withdrawn.of(study), participant.casefold()
    for folder in folders_within(study):
        named = folder.parent.name.casefold() == f"sub-{wanted}" and folder.name.startswith("ses-")
        try:
            header = amendments.corrected(read_header(folder))
        except ForageLabError:
            if named and (
                holds_session(folder) or folder.parents[1] in (study, study / PILOT_FOLDER)
            ):
                yield folder, None
            continue
        if header.participant.casefold() == wanted or withdrawn.has_session(header.uuid):
            yield folder, header


def _without(table: Path, participant: str) -> str | None:
    """An imported table's text less this person's rows, or None if it has none of theirs."""
    unreadable = ForageLabError(
        f"{table} is not as an import saves it, so {participant} cannot be looked for in it. Save "
        "it as UTF-8 with commas and a participant column, or move it out of the study."
    )
    try:
        with table.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = list(csv.reader(file)) or [[]]
    except (UnicodeDecodeError, csv.Error):
        raise unreadable from None
    if "participant" not in header:
        raise unreadable
    column = header.index("participant")
    kept = [row for row in rows if row[column : column + 1] != [participant]]
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows([header, *kept])
    return text.getvalue() if len(kept) < len(rows) else None


def _runner_output(
    study: Path, participant: str, sessions: dict[Path, Header | None]
) -> Iterator[Path]:
    """The panel keeps what each task's process said, as messages/KIND-sub-ID-ses-NN.txt."""
    names = {f"sub-{participant}", *(folder.parent.name for folder in sessions)}
    for file in sorted(study.glob("messages/*")):
        if any(f"-{name}-ses-".casefold() in file.name.casefold() for name in names):
            yield file


def _out_of_reach(
    study: Path, sessions: dict[Path, Header | None], *, imported: bool
) -> Iterator[str]:
    for folder, header in sessions.items():
        with contextlib.suppress(ForageLabError):
            known = Checksums.read(folder)
            yield from (f"The copy in {source}" for source in (known.sources if known else ()))
        if header and header.booth and header.booth != read_local(study).booth:
            yield (
                f"Booth {header.booth}'s folder on {header.machine}, and the backup and shared "
                "folders that its local.toml names"
            )
        if header and (rescue_root() / header.uuid).exists():
            yield f"The rescue copy in {rescue_root() / header.uuid}"
    for each in filed_sessions(study):
        if each.folder in sessions and each.recorded_id != each.header.participant:
            yield f"Any copy under the id as it was first typed, {each.recorded_id}"
    local = read_local(study)
    if local.booth and Plan.read(study):
        yield "The study that this booth is collected into"
    if local.backup:
        yield f"The backup folder, {local.backup}"
    if local.shared:
        yield f"The shared folder, {local.shared}"
    if imported:
        yield "The files that were imported"
    yield "Reports and exports that were written outside this folder, and copies made by hand"


def _mentions(study: Path, participant: str, erased: Sequence[Path]) -> Iterator[Path]:
    word = re.compile(rb"(?<![\w.])" + re.escape(participant.encode()) + rb"(?!\w)", re.IGNORECASE)
    going = set(erased)
    for folder in folders_within(study):
        if folder.relative_to(study).parts[:1] == ("imported",):
            continue
        for file in sorted(folder.iterdir()):
            if going.isdisjoint([file, *file.parents]) and file.is_file():
                text = file.read_bytes() if file.suffix.lower() in _SEARCHED else b""
                if word.search(file.name.encode(errors="replace") + b" " + text):
                    yield file

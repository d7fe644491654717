"""Events, and reading them back from `events.jsonl`. Reading never alters the file."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from forage_lab.core.record.conflicts import ConflictedCopyError, conflicted_copies

EVENTS_FILE = "events.jsonl"

Event = dict[str, Any]
_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False)


def event(type: str, t: float, **fields: Any) -> Event:
    """Make an event. A script logs it by yielding it.

    Parameters
    ----------
    type
        What happened, such as "search_start".
    t
        When it happened, in seconds of session time.
    **fields
        Any values that JSON can hold. An event within a trial should have its `trial` number.

    Returns
    -------
    dict
        The event.
    """
    return {"type": type, "t": round(t, 6), **fields}


def encode(event: Event) -> bytes:
    if event["type"] in ("prediction", "search_start"):
        # Most of a log is their numbers, which this writes in half the time.
        try:
            if b"NaN" not in (line := to_json(event)) and b"Infinity" not in line:
                return line + b"\n"
        except ValueError:
            pass
    return _ENCODER.encode(event).encode() + b"\n"


def parse_json(line: bytes | str) -> Any:
    try:
        return from_json(line)
    except ValueError:
        # Python's parser is three times as slow, but reads all that `encode` can write, such as
        # half of a surrogate pair in typed text.
        return json.loads(line)


def _decode(line: bytes) -> Event | None:
    try:
        found = parse_json(line)
    except ValueError:
        return None
    whole = isinstance(found, dict) and "type" in found and isinstance(found.get("t"), float | int)
    return found if whole else None


@dataclass(frozen=True)
class Damage:
    """An unreadable line that a crash cannot explain. It lies just before `events[index]`."""

    line: int
    index: int


@dataclass
class Log:
    events: list[Event] = field(default_factory=list)
    damage: list[Damage] = field(default_factory=list)


def read_log(folder: Path, *, predictions: bool = True) -> Log:
    """Every readable event. Leaving out the live `predictions` makes it three times as fast.

    A line torn by a crash is the last one, or the last before a resume, and is not damage.
    """
    log, unreadable = Log(), list[Damage]()
    path = whole_log(folder)
    for number, line in enumerate(path.read_bytes().split(b"\n") if path.exists() else (), 1):
        if not predictions and not unreadable and _is_one_prediction(line):
            continue
        if found := _decode(line):
            log.damage += unreadable[:-1] if found["type"] == "session_resume" else unreadable
            unreadable.clear()
            if predictions or found["type"] != "prediction":
                log.events.append(found)
        elif line.strip():
            unreadable.append(Damage(number, len(log.events)))
    log.damage += unreadable[:-1]
    return log


def log_files(folder: Path) -> list[Path]:
    """The log and its conflicted copies, the longest first."""
    log = folder / EVENTS_FILE
    found = [log] if log.exists() else []
    for copy in conflicted_copies(log):
        with copy.open("rb") as file:
            # A device's own file may be named alike, but does not start as a session does.
            if b'"session_start"' in file.readline(4096):
                found.append(copy)
    return sorted(found, key=lambda path: -path.stat().st_size)


def whole_log(folder: Path) -> Path:
    """The log or, if a conflicted copy of it has all of it and more, that copy."""
    longest, *others = log_files(folder) or [folder / EVENTS_FILE]
    for other in others:
        if not longest.read_bytes().startswith(other.read_bytes()):
            raise ConflictedCopyError(
                f"{longest} and {other.name} beside it are logs of one session that went on "
                f"differently. Keep the right one as {EVENTS_FILE}, and move the other out of "
                "the folder."
            )
    return longest


def log_size(folder: Path) -> int:
    """In bytes, and 0 if there is no log."""
    logs = log_files(folder)
    return logs[0].stat().st_size if logs else 0


def _is_one_prediction(line: bytes) -> bool:
    # Damage that ran on into other lines could hide a click, so such a line is parsed after all.
    return (
        line.startswith(b'{"type":"prediction"')
        and line.find(b"}") == len(line) - 1
        and line.rfind(b"{") == 0
        and line.find(b"\0") < 0
    )


class LogTail:
    """Follows a log that is being written. It holds no file open between reads."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / EVENTS_FILE
        self._offset = 0

    def read(self) -> list[Event]:
        """The whole lines added since the last call. Raises OSError if the log is out of reach."""
        # What is there already may be in a conflicted copy. What is added never is.
        begun = [] if self._offset else log_files(self._path.parent)
        with (begun[0] if begun else self._path).open("rb") as file:
            file.seek(self._offset)
            added = file.read()
        whole = added[: added.rfind(b"\n") + 1]
        self._offset += len(whole)
        return [found for line in whole.split(b"\n") if (found := _decode(line))]

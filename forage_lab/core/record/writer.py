"""Writing a session. Only the holder of the session's lock may append to its log."""

import contextlib
import os
from pathlib import Path
from typing import Self

from filelock import Timeout

from forage_lab.core.errors import ForageLabError
from forage_lab.core.files import sync_to_disk, write_atomically
from forage_lab.core.locks import file_lock
from forage_lab.core.record.events import EVENTS_FILE, Event, encode, event, whole_log
from forage_lab.core.record.folder import LOCK_FILE
from forage_lab.core.record.header import HEADER_FILE, Header, read_header
from forage_lab.core.record.inbox import INBOX
from forage_lab.core.record.rescue import bring_other_files, leave_note, rescue_folder


class Recorder:
    """Appends events as they happen, and makes them safe from a power cut at each `sync`.

    If the folder vanishes or its disk fills, the whole record is written again under
    `rescue_root()` and the session goes on there; `folder` then points to the copy.
    The folder's other files follow on `close`, when no trial has to wait for them.
    """

    def __init__(self, folder: Path, *, durable: bool = True) -> None:
        """Open an existing session. Simulations skip waiting for the disk: `durable=False`."""
        self.header = read_header(folder)
        self.rescue_cause: str | None = None
        self.is_live = True  # Otherwise, events may wait until `close` to reach the file.
        self._rescue_folder = rescue_folder(folder, self.header)
        self._first_folder, self._durable = folder, durable
        self._last_t = 0.0
        whole = whole_log(folder)
        self._open(folder)
        self._written = bytearray((folder / EVENTS_FILE).read_bytes())
        if whole != self._log_path:  # A conflicted copy got further.
            self._write(whole.read_bytes()[len(self._written) :])
        if self._written and not self._written.endswith(b"\n"):
            self._write(b"\n")  # End the line that a crash tore.

    @classmethod
    def create(cls, folder: Path, header: Header, *, durable: bool = True) -> Self:
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            raise ForageLabError(f"{folder} exists already, and is never overwritten.") from None
        try:
            _write_header(folder, header)
        except OSError:
            folder.rmdir()  # Or the id would be taken by a session that cannot be resumed.
            raise
        return cls(folder, durable=durable)

    def append(self, event: Event) -> None:
        self._last_t = event["t"]
        self._write(encode(event))

    def sync(self) -> None:
        if self.is_live:
            self._sync()

    def _sync(self) -> None:
        try:
            self._file.flush()
            # Writes to a deleted file succeed in silence, so look for it by name.
            if not os.path.samestat(os.fstat(self._file.fileno()), self._log_path.stat()):
                raise FileNotFoundError(0, "the log was replaced")
            if self._durable:
                sync_to_disk(self._file)
        except OSError as error:
            self.rescue(error)

    def close(self) -> None:
        try:
            if not self.is_live:
                self._sync()
            if self.folder != self._first_folder:
                bring_other_files(self._first_folder, self.folder)
        finally:
            self._release()

    def _release(self) -> None:
        with contextlib.suppress(OSError):
            self._file.close()
        with contextlib.suppress(OSError):  # Unlocking fails too on a drive that is gone.
            self._lock.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, folder: Path) -> None:
        lock = contextlib.ExitStack()
        try:
            # The short wait outlasts anyone who is only checking whether the session is running.
            lock.enter_context(file_lock(folder / LOCK_FILE, timeout=1))
        except Timeout:
            raise ForageLabError(f"{folder} is being run by another process right now.") from None
        self.folder, self._lock, self._log_path = folder, lock, folder / EVENTS_FILE
        (folder / INBOX).mkdir(exist_ok=True)
        self._file = self._log_path.open("ab")

    def _write(self, line: bytes) -> None:
        self._written += line
        try:
            self._file.write(line)
            if self.is_live:
                self._file.flush()
        except OSError as error:
            self.rescue(error)

    def rescue(self, error: OSError) -> None:
        """Go on in the rescue copy, because writing to the folder failed with `error`."""
        cause = f"{self.folder} could not be written to ({error.strerror})"
        if self.rescue_cause:
            raise ForageLabError(f"{self.rescue_cause}, and then {cause}. {_FREE_SPACE}")
        self.rescue_cause, copy = cause, self._rescue_folder
        try:
            copy.mkdir(parents=True, exist_ok=True)
            _write_header(copy, self.header)
            # A session that was resumed in its rescue copy has its only log at this very path.
            write_atomically(copy / EVENTS_FILE, bytes(self._written))
            self._release()
            self._open(copy)
        except OSError as second:
            raise ForageLabError(
                f"{cause}, nor could a rescue copy in {copy} ({second.strerror}). {_FREE_SPACE}"
            ) from None
        leave_note(self._first_folder, copy, len(self._written))
        self.append(event("rescue", self._last_t, cause=error.strerror))
        self._sync()


_FREE_SPACE = "What was saved until then is kept. Free some space, then resume the session."


def _write_header(folder: Path, header: Header) -> None:
    write_atomically(folder / HEADER_FILE, header.model_dump_json(indent=1) + "\n")

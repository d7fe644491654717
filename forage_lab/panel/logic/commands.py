"""Running `forage-lab` in another process, and reading its messages."""

import ctypes
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from forage_lab.core.messages import AS_JSON, MESSAGES_VARIABLE, Message, messages_in
from forage_lab.core.record import Kind
from forage_lab.core.record.events import log_size
from forage_lab.study.folders import study_of

# -P keeps a lab's own scripts in the working folder from shadowing a library.
PROGRAM = (sys.executable, "-P", "-m", "forage_lab")
ENVIRONMENT = {"PYTHONIOENCODING": "utf-8", "PYTHONFAULTHANDLER": "1", MESSAGES_VARIABLE: AS_JSON}
MESSAGES_FOLDER = "messages"
_ANY_PROCESS = -1
# What Python itself writes when the program has no chance to send a message.
_FATAL_ERROR = re.compile(r"^(?:Fatal Python error|Windows fatal exception): (.+)", re.MULTILINE)
_TRACEBACK = "Traceback (most recent call last)"


@dataclass(frozen=True)
class Messages:
    """What a command has written to standard error so far."""

    text: str

    @cached_property
    def _messages(self) -> list[Message]:
        return list(messages_in(self.text))

    def _latest(self, kind: str) -> Message | None:
        return next((each for each in reversed(self._messages) if each.kind == kind), None)

    @property
    def progress(self) -> tuple[str, int, int] | None:
        """What is being done, how many steps are finished, and how many there are."""
        latest = self._latest("progress")
        return (latest.text, latest.done, latest.total) if latest else None

    @property
    def remarks(self) -> str:
        """The notices, one per line."""
        return "\n".join(each.text for each in self._messages if each.kind == "notice")

    @property
    def is_refusal(self) -> bool:
        """Whether the command ended with an error that was written for its user."""
        return self._latest("error") is not None

    @property
    def has_failed(self) -> bool:
        return self.is_refusal or self._latest("crash") is not None

    def cause(self, exit_code: int | None) -> str:
        """Why the command failed, in its own words if it was able to give any."""
        if failure := self._latest("error") or self._latest("crash"):
            return failure.text
        if fatal := _FATAL_ERROR.search(self.text):
            return f"It crashed: {fatal[1].strip()}."
        if _TRACEBACK in self.text:  # It failed while it was still loading.
            return self.text.strip().splitlines()[-1]
        if exit_code is None:
            return "The process was ended from outside, or the computer lost power."
        return f"The process was ended from outside (exit code {exit_code})."


def messages_file(session: Path, kind: Kind) -> Path:
    """Outside the session's folder, since a task that refuses to start never makes one."""
    name = f"{kind}-{session.parent.name}-{session.name}.txt"
    return study_of(session, kind) / MESSAGES_FOLDER / name


def read_messages(session: Path, kind: Kind) -> Messages:
    path = messages_file(session, kind)
    return Messages(path.read_text(encoding="utf-8", errors="replace") if path.exists() else "")


def yield_foreground() -> None:
    """Let another process's window take the keyboard, which Windows otherwise refuses it.

    Any process, since a virtual environment's python.exe only starts the real one.
    """
    if sys.platform == "win32":
        ctypes.windll.user32.AllowSetForegroundWindow(_ANY_PROCESS)


class Launch:
    """A task's process. It is detached, so that it outlives the panel."""

    def __init__(self, session: Path, kind: Kind, *arguments: object) -> None:
        self.session, self.kind = session, kind
        path = messages_file(session, kind)
        path.parent.mkdir(parents=True, exist_ok=True)
        self._logged_before = log_size(self.session)
        yield_foreground()
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        with path.open("wb") as errors:
            self.process = subprocess.Popen(
                [*PROGRAM, *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                env=os.environ | ENVIRONMENT,
                start_new_session=True,
                creationflags=flags,
            )

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def has_log(self, *, ended: bool) -> bool:
        """A resumed session's log is there from before, and is not followed until it grows."""
        return log_size(self.session) > (0 if ended else self._logged_before)

    @property
    def messages(self) -> Messages:
        return read_messages(self.session, self.kind)

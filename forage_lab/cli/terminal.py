"""Progress, notices, errors and the live observer: as text for people, or JSON for the panel."""

import contextlib
import logging
import os
import queue
import sys
import threading
import traceback
from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, SpinnerColumn
from rich.progress import Progress as ProgressBar

from forage_lab.core.messages import AS_JSON, MESSAGES_VARIABLE, Message

if TYPE_CHECKING:
    from forage_lab.core.paradigm import Paradigm
    from forage_lab.core.progress import Progress
    from forage_lab.core.protocol import Protocol
    from forage_lab.core.record import Event
    from forage_lab.window.launch import SessionCallbacks


_as_json = threading.Event()


class _WarningsAsNotices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notify(record.getMessage())


def choose_channel() -> None:
    """Report as JSON if the environment asks for that. Processes started from here do not."""
    if os.environ.pop(MESSAGES_VARIABLE, "") == AS_JSON:
        _as_json.set()
        logging.getLogger("forage_lab").addHandler(_WarningsAsNotices(logging.WARNING))


def reports_as_json() -> bool:
    return _as_json.is_set()


def notify(message: str) -> None:
    if reports_as_json():
        _send(Message(kind="notice", text=message))
    else:
        typer.secho(message, err=True, fg="yellow")


def report_error(message: str) -> None:
    if reports_as_json():
        _send(Message(kind="error", text=message))
    else:
        typer.secho(f"Error: {message}", err=True, fg="red")


def report_crash(error: Exception) -> None:
    """A person needs no message, since Python goes on to print the traceback."""
    if reports_as_json():
        _send(Message(kind="crash", text="".join(traceback.format_exception_only(error)).strip()))


def _send(message: Message) -> None:
    typer.echo(message.line(), err=True)


@contextlib.contextmanager
def progress_bar(description: str, *, at_once: bool = False) -> Iterator["Progress"]:
    """A bar that appears if there turns out to be work, and stops when that is done.

    With `at_once`, it pulses until the amount of work is known, and leaves no trace if it never is.
    A file or pipe gets a line for each tenth.
    """
    console = Console(stderr=True)
    columns = SpinnerColumn("line"), *ProgressBar.get_default_columns(), MofNCompleteColumn()
    bar = ProgressBar(*columns, console=console)
    task = bar.add_task(description, total=None)
    if at_once and reports_as_json():
        _send(Message(kind="progress", text=description))
    elif at_once and console.is_terminal:
        bar.start()
    printed: int | None = None  # The tenth that the latest line was for.

    def advance(done: int, total: int) -> None:
        nonlocal printed
        if reports_as_json():
            _send(Message(kind="progress", text=description, done=done, total=total))
        elif console.is_terminal:
            bar.update(task, completed=done, total=total)
            bar.start()
            if done == total:
                bar.stop()
        elif (tenth := 10 * done // max(total, 1)) != printed:
            printed = tenth
            typer.echo(f"{description}: {done} of {total}", err=True)

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.live.transient = bar.tasks[0].total is None
            bar.stop()


@contextlib.contextmanager
def terminal_display(paradigm: "Paradigm[Protocol]") -> Iterator["SessionCallbacks"]:
    """Prints from a thread: a Windows console blocks all output while text in it is selected."""
    from forage_lab.core.record.failures import describe_failure
    from forage_lab.core.record.spoiling import SPOILED_BECAUSE
    from forage_lab.window.launch import SessionCallbacks

    events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
    rewind, end = ("\r", "") if sys.stdout and sys.stdout.isatty() else ("", "\n")

    def print_events() -> None:
        while (event := events.get()) is not None:
            if event["type"] == "prediction" and paradigm.observer:
                line, ending = paradigm.observer.describe(event), end
            elif event["type"] == "search_end":
                line, ending = paradigm.describe_trial(event), "\n"
                if "points" in event:
                    line += f", {event['points']} points"
            elif event["type"] == "spoiled":
                line, ending = f"spoiled, because {SPOILED_BECAUSE[event['reason']]}", "\n"
            else:
                if event["type"] == "device_failed" and not reports_as_json():
                    with contextlib.suppress(OSError):
                        notify(f"{rewind}{describe_failure(event)}")
                continue
            with contextlib.suppress(OSError):  # The terminal was closed.
                print(f"{rewind}trial {event['trial']:3}  {line:68}", end=ending, flush=True)

    printer = threading.Thread(target=print_events, daemon=True)
    printer.start()
    try:
        with progress_bar("Preparing the session") as progress:
            yield SessionCallbacks(events.put, notify, progress)
    finally:
        events.put(None)
        printer.join(timeout=2)

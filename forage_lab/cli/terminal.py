"""What the experimenter sees in the terminal: progress bars, notices and the live observer."""

import contextlib
import queue
import sys
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn
from rich.progress import Progress as ProgressBar

if TYPE_CHECKING:
    from forage_lab.paradigm import Paradigm, Progress
    from forage_lab.protocol import Protocol
    from forage_lab.record import Event
    from forage_lab.window.launch import Onlooker


def notify(message: str) -> None:
    typer.secho(message, err=True, fg="yellow")


@contextlib.contextmanager
def progress_bar(description: str) -> Iterator["Progress"]:
    """A bar that appears only if there turns out to be work, and leaves when that is done."""
    console = Console(stderr=True)
    bar = ProgressBar(*ProgressBar.get_default_columns(), MofNCompleteColumn(), console=console)
    task = bar.add_task(description)

    def advance(done: int, total: int) -> None:
        if not console.is_terminal:
            typer.echo(f"{description}: {done} of {total}", err=True)
            return
        bar.update(task, completed=done, total=total)
        bar.start()
        if done == total:
            bar.stop()

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()


@contextlib.contextmanager
def onlooker(paradigm: "Paradigm[Protocol]") -> Iterator["Onlooker"]:
    """Prints from a thread: a Windows console blocks all output while text in it is selected."""
    from forage_lab.window.launch import Onlooker

    lines = queue.SimpleQueue[str | None]()
    rewind, end = ("\r", "") if sys.stdout and sys.stdout.isatty() else ("", "\n")

    def watch(event: "Event") -> None:
        if event["type"] == "prediction":
            line = f"trial {event['trial']:3}  {paradigm.describe_prediction(event)}"
            lines.put(f"{rewind}{line:79}{end}")
        elif event["type"] == "search_end":
            line = (
                f"trial {event['trial']:3}  left at {event['search_time']:.1f} s, found "
                f"{event['found']} of {event['targets']}, {event['points']} points"
            )
            lines.put(f"{rewind}{line:79}\n")

    def print_lines() -> None:
        while (line := lines.get()) is not None:
            with contextlib.suppress(OSError):  # A closed terminal must not end the session.
                print(line, end="", flush=True)

    printer = threading.Thread(target=print_lines, daemon=True)
    printer.start()
    try:
        with progress_bar("Making maps") as progress:
            yield Onlooker(watch, notify, progress)
    finally:
        lines.put(None)
        printer.join(timeout=2)

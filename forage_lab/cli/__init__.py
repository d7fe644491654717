"""The `forage-lab` command. Each command imports what it needs when it runs, to start quickly."""

import atexit
import gc
import io
import os
import sys

import typer

from forage_lab.cli import (
    analyze,
    booths,
    demo,
    ethics,
    exchange,
    panel,
    power,
    protocols,
    rig,
    self_test,
    sessions,
)
from forage_lab.cli.groups import CommandGroup, WithParadigmCommands
from forage_lab.cli.terminal import choose_channel, report_crash, report_error
from forage_lab.core.errors import ForageLabError
from forage_lab.core.file_errors import explain
from forage_lab.core.workers import ONE_THREAD

app = typer.Typer(
    cls=WithParadigmCommands,
    help="Run and analyse experiments on when people stop searching. "
    "With no command, opens the control panel.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback(invoke_without_command=True)(panel.panel_by_default)
app.command()(demo.demo)
app.command()(panel.panel)
app.command()(protocols.protocol)
app.command()(power.power)
app.command()(sessions.simulate)
app.command()(rig.check_rig)
app.command()(self_test.self_test)
app.command()(self_test.shortcut)
app.add_typer(booths.app, name="booths", cls=CommandGroup)
app.command()(ethics.freeze)
app.command()(sessions.run)
app.command()(sessions.resume)
app.command()(booths.watch)
app.command()(booths.collect)
app.command()(booths.status)
app.add_typer(ethics.amend, name="amend", cls=CommandGroup)
app.command()(ethics.withdraw)
app.command()(panel.replay)
app.command("import")(exchange.import_trials)
app.command()(analyze.analyze)
app.command()(exchange.export)
app.command(hidden=True)(demo.demo_session)
app.command(hidden=True)(panel.roster)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Left to itself, Windows writes files and pipes in a legacy code page.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="replace")
    choose_channel()
    for name, value in ONE_THREAD.items():  # Before NumPy is imported.
        os.environ.setdefault(name, value)
    atexit.register(gc.freeze)  # Or Python ends by collecting garbage, for up to half a second.
    try:
        app(prog_name="forage-lab")
    except (ForageLabError, OSError) as error:
        report_error(explain(error))
        # A half-written workbook would fail again as it is discarded, each time with a traceback.
        sys.unraisablehook = lambda _: None
        sys.exit(1)
    except Exception as error:
        report_crash(error)
        raise

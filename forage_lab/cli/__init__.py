"""The `forage-lab` command. Each command imports what it needs when it runs, to start quickly."""

import io
import sys

import typer

from forage_lab.cli import analyze, demo, maps, maps_import, protocols, sessions
from forage_lab.errors import ForageLabError

app = typer.Typer(
    help="Run and analyse experiments on when people stop searching.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo.demo)
app.command()(sessions.run)
app.command()(sessions.resume)
app.command()(sessions.simulate)
app.command()(analyze.analyze)
app.command()(protocols.protocol)

maps_app = typer.Typer(help="Make map sets, and give them priors.", no_args_is_help=True)
maps_app.command()(maps.generate)
maps_app.command("import")(maps_import.import_maps)
maps_app.command()(maps.guesses)
app.add_typer(maps_app, name="maps")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A Windows pipe cannot encode Π.
    try:
        app(prog_name="forage-lab")
    except (ForageLabError, OSError) as error:
        typer.secho(f"Error: {error}", err=True, fg="red")
        sys.exit(1)

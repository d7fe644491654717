"""Commands for map sets: drawing the built-in ones, and adding guesses to a study."""

import csv
import io
from pathlib import Path
from typing import Annotated

import typer

from forage_lab.cli.options import Study
from forage_lab.cli.terminal import progress_bar
from forage_lab.errors import ForageLabError


def generate(
    recipe: Annotated[str, typer.Argument(help="towns-50, towns-24, towns-demo or a TOML file.")],
    out: Annotated[Path, typer.Option(help="A new folder for the set.")],
) -> None:
    """Draw a set of synthetic towns, with a contact sheet."""
    from forage_lab.map_search.contact_sheet import write_contact_sheet
    from forage_lab.map_search.towns import generate_set

    with progress_bar("Making maps") as progress:
        made = generate_set(recipe, out, progress)
    write_contact_sheet(made, out / "contact-sheet.jpg")
    typer.echo(f"{len(made.index.maps)} synthetic maps are in {out}")


def guesses(
    file: Annotated[Path, typer.Argument(help="A table with the columns map and guess.")],
    study: Study,
) -> None:
    """Make a table of guesses the priors of a study's maps, for past sessions too."""
    from forage_lab.files import write_atomically
    from forage_lab.map_search.priors import GUESSES_FILE, read_guess_table

    rows, kept = read_guess_table(file), study / GUESSES_FILE
    if not rows:
        raise ForageLabError(f"{file} has no guesses under its header.")
    if kept.exists():
        raise ForageLabError(f"{kept} exists already. Add the rows there, or move it away first.")
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([("map", "guess"), *rows])
    study.mkdir(parents=True, exist_ok=True)
    write_atomically(kept, text.getvalue())
    typer.echo(f"{len(rows)} guesses about {len(dict(rows))} maps are in {kept}")

"""Commands for a new booth's computer."""

from pathlib import Path
from typing import Annotated

import typer

from forage_lab.errors import ForageLabError


def self_test(
    study: Annotated[
        Path, typer.Option(file_okay=False, help="Its disk and rig are tested. Gets the result.")
    ] = Path(),
    rig: Annotated[Path | None, typer.Option(help="By default, STUDY/rig.toml.")] = None,
    by_hand: Annotated[
        bool, typer.Option("--by-hand", help="Click and type yourself, as on Windows and macOS.")
    ] = False,
) -> None:
    """Try the window, input, saving, a kill and a resume on this computer."""
    from forage_lab.protocol import load_rig
    from forage_lab.window.screens import has_screen
    from forage_lab.window.self_test import run

    if not has_screen():
        typer.echo("There is no screen, so a virtual one is tested.")
    result, path = run.self_test(
        study,
        load_rig(rig) if rig else None,
        by_hand=by_hand,
        seen=lambda check: typer.echo(f"{check.verdict:5} {check.name:9} {check.detail}"),
    )
    if not result.passed:
        raise ForageLabError(f"This computer is not ready. The result is in {path}")
    typer.echo(f"Passed. The result is in {path}")


def shortcut(
    study: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="The study that it opens.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A folder; by default, the desktop.")] = None,
) -> None:
    """Put a shortcut to the control panel on the desktop."""
    from forage_lab.window.shortcut import make_shortcut

    typer.echo(f"The shortcut is {make_shortcut(study, out)}")

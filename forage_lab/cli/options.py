"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ProtocolName = Annotated[
    str, typer.Argument(metavar="PROTOCOL", help="A protocol file, or a preset such as tl-search.")
]
Study = Annotated[Path, typer.Option(file_okay=False, help="The study's folder; made if absent.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, as in goal_points=300."),
]
Seed = Annotated[int | None, typer.Option(min=0, help="Makes the random draws repeatable.")]

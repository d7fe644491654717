"""The check-rig command."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer

A_CHECK_FAILED = 3
_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red"}


def check_rig(
    study: Annotated[
        Path, typer.Option(file_okay=False, help="Whose rig, protocol and disk to check.")
    ] = Path(),
    rig: Annotated[Path | None, typer.Option(help="By default, STUDY/rig.toml.")] = None,
    protocol: Annotated[
        str | None, typer.Option(help="By default STUDY/protocol.toml, or else both papers' tasks.")
    ] = None,
    wait: Annotated[
        float, typer.Option(min=0, max=600, help="Seconds to wait for each click.")
    ] = 10,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
) -> None:
    """Check the screen's timing, the mouse, the fit and the disk. Exits with 3 if any fails."""
    from forage_lab.catalog import load_protocol
    from forage_lab.protocol.rig import find_rig
    from forage_lab.study.materials import PROTOCOL_FILE
    from forage_lab.window import rig_check

    own = study / PROTOCOL_FILE
    sources = [protocol or str(own)] if protocol or own.exists() else ["tl-search", "map-search-1"]
    protocols = [load_protocol(source) for source in sources]
    checks = rig_check.check_rig(find_rig(rig, study), protocols, study, wait)
    if as_json:
        typer.echo(json.dumps([dataclasses.asdict(check) for check in checks]))
    else:
        for check in checks:
            verdict = typer.style(check.verdict.upper(), fg=_COLOURS[check.verdict], bold=True)
            remedy = f"\n      {check.remedy}" if check.remedy else ""
            typer.echo(f"{verdict}  {check.name}: {check.finding}{remedy}")
    if any(check.verdict == "fail" for check in checks):
        raise typer.Exit(A_CHECK_FAILED)

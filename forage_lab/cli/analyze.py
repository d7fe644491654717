"""The analyze command."""

import gc
from pathlib import Path
from typing import Annotated

import typer

from forage_lab.analysis import WORKER_MODULES
from forage_lab.cli.terminal import notify, progress_bar
from forage_lab.core.shared_work import sharing_work
from forage_lab.core.workers import OBJECTS_PER_COLLECTION


def analyze(
    path: Annotated[
        Path, typer.Argument(metavar="STUDY_OR_SESSION", help="A study's folder, or a session's.")
    ],
    out: Annotated[
        Path,
        typer.Option(file_okay=False, help="The folder for the results. It is made if necessary."),
    ],
    parameters: Annotated[
        Path | None,
        typer.Option(
            metavar="RESULTS_JSON",
            help="Use the model's parameters as fitted in another study (map search only).",
        ),
    ] = None,
) -> None:
    """Write a report, figures and tables for a study or a session."""
    gc.set_threshold(OBJECTS_PER_COLLECTION)  # For good, or a collection would follow the block.
    with sharing_work(WORKER_MODULES), progress_bar("Analysing", at_once=True) as progress:
        from forage_lab.analysis.report.analyze import analyze as write_analysis
        from forage_lab.analysis.report.results_file import read_notices

        written = write_analysis(path, out, progress, parameters=parameters)
    for notice in read_notices(out):
        notify(str(notice))
    typer.echo(f"The report is {written}")

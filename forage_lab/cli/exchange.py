"""Commands that bring other labs' data in, and take a study's data out."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from forage_lab.cli.options import Study
from forage_lab.cli.terminal import notify, progress_bar
from forage_lab.core.import_preview import ColumnPreview, ImportPreview


def import_trials(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE_OR_FOLDER...",
            help="CSV, TSV, xlsx or JSON tables: one for everyone, or one for each participant.",
        ),
    ],
    study: Study,
    finds: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A second table, with one row per find."),
    ] = None,
    rows: Annotated[
        Literal["trials", "finds"], typer.Option(help="What each row of the files is.")
    ] = "trials",
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OURS=THEIRS",
            help="The files' heading for participant, condition, trial, block, search_time, onset, "
            "end, travel, targets, present, found, n_items, correct, practice, excluded, "
            "find_time, order, item_class, x or y. With no heading, that column is not read.",
        ),
    ] = None,
    factor: Annotated[
        list[str] | None,
        typer.Option(metavar="HEADING", help="A factor of the design. Can be repeated."),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HEADING=VALUE",
            help="Keep only the rows that have this value. A * is any text. Can be repeated.",
        ),
    ] = None,
    classes: Annotated[
        list[str] | None,
        typer.Option(
            "--class",
            metavar="NAME",
            help="A class of target, such as red*. Other clicks are not finds. Can be repeated.",
        ),
    ] = None,
    clock: Annotated[
        Literal["trial", "session", "intervals"] | None,
        typer.Option(
            help="Whether find times count from the start of the search, on the clock of the "
            "onset column, or from the find before."
        ),
    ] = None,
    file_names: Annotated[
        str | None,
        typer.Option(
            metavar="PATTERN",
            help="Columns that the files' names hold, as in {participant}_{condition}_*.",
        ),
    ] = None,
    travel: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="The travel time between searches, which rates need."),
    ] = None,
    time_unit: Annotated[
        Literal["s", "ms", "min"] | None,
        typer.Option(
            help="The unit of the files' times. By default, the heading's unit or seconds."
        ),
    ] = None,
    items: Annotated[
        int | None,
        typer.Option(help="Items per display, for the ideal observer. By default, n_items or 40."),
    ] = None,
    item_time: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="Seconds the ideal observer spends on each item. Otherwise it is fitted.",
        ),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="The import's name. By default, the file's or the folder's.")
    ] = None,
    simulated: Annotated[
        bool, typer.Option("--simulated", help="Label these data as simulated.")
    ] = False,
    preview: Annotated[
        bool, typer.Option("--preview", help="Show how each column is read, and import nothing.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = False,  # For the panel.
) -> None:
    """Add another lab's search or foraging data to a study, as a cohort of its own."""
    from forage_lab.core.user_tables import parse_mapping
    from forage_lab.exchange.trials import importer
    from forage_lab.exchange.trials.options import parse_selection

    try:
        with progress_bar("Reading the files", at_once=True) as progress:
            outcome = importer.import_trials(
                files,
                study,
                finds,
                columns=parse_mapping(column or []),
                factors=factor or (),
                rows=rows,
                where=parse_selection(where or []),
                classes=classes or (),
                clock=clock,
                file_names=file_names,
                time_unit=time_unit,
                travel=travel,
                items=items,
                item_time=item_time,
                name=name,
                simulated=simulated,
                preview=preview,
                progress=progress,
            )
    except importer.LayoutError as error:
        if as_json:
            typer.echo(ImportPreview(columns=error.columns, problem=str(error)).model_dump_json())
            return
        if preview:
            _show_columns(error.columns)
        raise
    if not outcome.new:
        ending = f"Nothing was added: these data are already in {outcome.folder}"
    elif preview:
        ending = f"This is a preview. The import would be kept in {outcome.folder}"
    else:
        ending = f"Imported into {outcome.folder}"
    if as_json:
        answer = ImportPreview(
            columns=outcome.columns,
            summary=outcome.summary,
            cautions=outcome.cautions,
            ending=ending,
        )
        typer.echo(answer.model_dump_json())
        return
    if preview:
        _show_columns(outcome.columns)
    typer.echo("\n".join(outcome.summary))
    for caution in outcome.cautions:
        notify(caution)
    typer.echo(ending)


def _show_columns(columns: Sequence[ColumnPreview]) -> None:
    for column in columns:
        use = " and ".join(column.read_as) or "not used"
        typer.echo(f"{column.heading:<24} {use:<24} {', '.join(column.examples):.60}")
    typer.echo()


def export(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="A study's folder.")],
    format: Annotated[Literal["bids", "xlsx"], typer.Option(help="A BIDS dataset or a workbook.")],
    out: Annotated[
        Path,
        typer.Option(file_okay=False, help="The folder for the export. It is made if necessary."),
    ],
    share: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD",
            help="Keep this demographic field, besides age, gender, handedness and vision. "
            "Can be repeated.",
        ),
    ] = None,
    include_private: Annotated[
        bool,
        typer.Option(
            "--include-private",
            help="Keep every answer, notes, dates, paths, and the names of machines and "
            "experimenters.",
        ),
    ] = False,
) -> None:
    """Write a study's data for sharing, without what could identify someone."""
    with (
        progress_bar("Reading sessions", at_once=True) as progress,
        progress_bar("Writing rows") as writing,
    ):
        from forage_lab.exchange.export import export_study

        outcome = export_study(
            study,
            format,
            out,
            share=share or (),
            private=include_private,
            progress=progress,
            writing=writing,
        )
    for notice in outcome.notices:
        notify(notice)
    typer.echo(f"Demographic fields kept: {', '.join(outcome.kept) or 'none'}.")
    typer.echo(f"Withheld: {', '.join(outcome.withheld) or 'nothing'}.")
    typer.echo(f"The export is {outcome.path}")

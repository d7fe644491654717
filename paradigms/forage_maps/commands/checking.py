"""Commands that check a map set against pilots' marks, and correct its targets."""

from pathlib import Path
from typing import Annotated

import typer

from forage_lab.cli.ethics import By, Reason
from forage_lab.cli.options import ExistingStudy
from forage_lab.cli.terminal import progress_bar
from forage_lab.core.errors import ForageLabError

SetFolder = Annotated[Path, typer.Argument(metavar="SET", help="A map set's folder.")]
NewFolder = Annotated[Path | None, typer.Option(help="Save as a new set in this folder.")]


def check(
    study: ExistingStudy,
    people: Annotated[
        int, typer.Option(min=1, help="How many participants must have marked a place.")
    ] = 2,
) -> None:
    """List the places where false marks cluster: the map set may lack a target there."""
    from forage_maps.sets.in_study import study_maps, study_mark_clusters

    maps = study_maps(study)
    with progress_bar("Reading sessions", at_once=True):
        found = study_mark_clusters(study, maps, people)
    typer.echo(f"Places in {maps.folder} with false marks by {people} or more people: {len(found)}")
    for place in found:
        where = f"{place.x:.4f} {place.y:.4f}"
        typer.echo(f"  {place.map}  {where}  {place.people} of {place.viewers} people")


def edit(
    maps: SetFolder,
    map_id: Annotated[str, typer.Argument(metavar="MAP", help="The map's id.")],
    add: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="X Y", help="Add a target here, in fractions of the longer side."),
    ] = None,
    move: Annotated[
        tuple[int, float, float] | None,
        typer.Option(metavar="NUMBER X Y", help="Move this target to X Y."),
    ] = None,
    delete: Annotated[
        int | None, typer.Option(metavar="NUMBER", help="Delete this target.")
    ] = None,
    out: NewFolder = None,
) -> None:
    """List one map's targets, or add, move or delete one."""
    from forage_maps.sets import editing
    from forage_maps.sets.mapset import MapSet

    edited = before = MapSet.load(maps)
    if sum(change is not None for change in (add, move, delete)) > 1:
        raise ForageLabError("Give one of --add, --move and --delete at a time.")
    if add:
        edited = editing.add_target(before, map_id, *add)
    elif move:
        edited = editing.move_target(before, map_id, move[0] - 1, move[1], move[2])
    elif delete is not None:
        edited = editing.delete_target(before, map_id, delete - 1)
    targets = editing.targets_of(edited, map_id)
    if edited != before or out:
        typer.echo(f"Saved in {editing.save_edits(edited, out).folder}")
    typer.echo(f"Targets in {map_id}: {len(targets)}")
    for number, target in enumerate(targets, 1):
        kind = f"{target.shape if target.outline else ''} {target.label}".strip()
        typer.echo(f"  {number}  {target.x:.4f} {target.y:.4f}  {kind}".rstrip())


def examples(
    maps: SetFolder,
    from_maps: Annotated[
        list[str] | None,
        typer.Option("--from", metavar="MAP", help="Show this map's targets. It is not searched."),
    ] = None,
    picture: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Show this picture.")
    ] = None,
    out: NewFolder = None,
) -> None:
    """List the instructions' examples, or replace them. Each option can be repeated."""
    from forage_maps.importing.examples import load_examples
    from forage_maps.sets import editing
    from forage_maps.sets.examples import with_examples
    from forage_maps.sets.mapset import MapSet, example_path

    shown = MapSet.load(maps)
    if from_maps or picture:
        chosen = editing.choose_example_maps(with_examples(shown, ()), from_maps or ())
        shown = editing.save_edits(chosen, out, load_examples(picture or ()))
        typer.echo(f"Saved in {shown.folder}. Maps to search: {len(shown.index.maps)}")
    typer.echo(f"Examples: {len(shown.index.examples)}")
    for name in shown.index.examples:
        typer.echo(f"  {example_path(shown.folder, name)}")


def rescore(
    study: ExistingStudy,
    reason: Reason,
    maps: Annotated[
        Path | None, typer.Option(metavar="SET", help="The corrected set. By default, the study's.")
    ] = None,
    by: By = "",
) -> None:
    """Score earlier sessions against corrected targets. The report then gives both results."""
    from forage_maps.sets.in_study import study_maps
    from forage_maps.sets.mapset import MapSet
    from forage_maps.sets.rescoring import rescore_study

    made = rescore_study(study, MapSet.load(maps) if maps else study_maps(study), reason, by)
    typer.echo(f"Sessions rescored: {len(made)}")
    if not made:
        typer.echo("Every session is already scored against these targets.")

"""Commands for a study with several booths: plan, make, collect, count and watch."""

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from forage_lab.cli.options import ExistingStudy, Seed, Study
from forage_lab.cli.terminal import notify, progress_bar, reports_as_json
from forage_lab.core.errors import ForageLabError

if TYPE_CHECKING:
    from forage_lab.study.plan import Place

app = typer.Typer(
    help="Plan a study for several booths, and manage their folders.", no_args_is_help=True
)
Shared = Annotated[
    str | None, typer.Option(help='The folder through which sessions are watched, or "" for none.')
]
Backup = Annotated[
    str | None,
    typer.Option(help='The folder that finished sessions are copied to, or "" for none.'),
]


@app.command()
def plan(
    names: Annotated[
        list[str], typer.Argument(metavar="BOOTH...", help="The booths' names, such as A B C.")
    ],
    study: ExistingStudy,
    wanted: Annotated[int, typer.Option(min=1, help="Usable participants wanted per condition.")],
    seed: Seed = None,
    rehearsal: Annotated[
        bool, typer.Option("--rehearsal", help="Allocate the places to simulated participants.")
    ] = False,
) -> None:
    """Draw the allocation list for STUDY/protocol.toml, and divide it among the booths."""
    from forage_lab.study.booths import make_plan

    made = make_plan(study, names, wanted, seed, rehearsal=rehearsal)
    typer.echo(
        f"{len(made.places)} places were allocated (seed {made.seed}): {_by_booth(made.places)}."
    )


@app.command()
def make(
    name: Annotated[str, typer.Argument(metavar="BOOTH")],
    study: ExistingStudy,
    out: Annotated[Path, typer.Option(file_okay=False, help="The booth's folder.")],
) -> None:
    """Make a booth's folder, or bring its protocol and maps up to date."""
    from forage_lab.core.protocol.rig import RIG_FILE
    from forage_lab.study.booths import make_booth
    from forage_lab.study.roster import next_id

    with progress_bar("Preparing stimuli") as progress:
        make_booth(study, name, out, progress)
    typer.echo(f"Booth {name} is in {out}. Its next id is {next_id(out)}.")
    if not (out / RIG_FILE).exists():
        typer.echo(f"Its screen has still to be measured, and saved as its own {RIG_FILE}.")


@app.command()
def folders(study: Study, shared: Shared = None, backup: Backup = None) -> None:
    """Set or show this computer's shared and backup folders."""
    from forage_lab.study.local import set_folders

    local = set_folders(study, shared=shared, backup=backup)
    typer.echo(f"Shared folder: {local.shared or 'none'}\nBackup folder: {local.backup or 'none'}")


@app.command()
def update(
    source: Annotated[Path, typer.Argument(help="The study, or the booth's collected copy.")],
    study: ExistingStudy,
) -> None:
    """Update a booth's folder with reissued places, guesses and withdrawals."""
    from forage_lab.study.booths import update_booth
    from forage_lab.study.roster import open_places

    update_booth(source, study)
    typer.echo(f"{study} is up to date. Open places: {len(open_places(study))}.")


@app.command()
def move(
    source: Annotated[str, typer.Argument(metavar="FROM")],
    target: Annotated[str, typer.Argument(metavar="TO", help="An existing booth, or a new one.")],
    study: ExistingStudy,
    places: Annotated[
        int | None, typer.Option(min=1, help="How many places to move. By default, all.")
    ] = None,
) -> None:
    """Move one booth's open places to another. Collect from both before and afterwards."""
    from forage_lab.study.places import move_places

    moved = move_places(study, source, target, places)
    typer.echo(
        f"Places moved from {source} to {target}: {len(moved)}. Collect to update both booths."
    )


def status(study: ExistingStudy) -> None:
    """Show the numbers of usable and wanted participants, and the next id."""
    from forage_lab.core.record.events import whole_log
    from forage_lab.study.freezing import Freeze, deviations
    from forage_lab.study.materials import study_protocol
    from forage_lab.study.roster import filed_sessions, next_id, rescued_sessions

    for each in filed_sessions(study):
        whole_log(each.folder)  # With two histories of a session, the counts would be a guess.
    _print_counts(study)
    for rescued in rescued_sessions(study):
        notify(rescued)
    typer.echo(f"Next id: {next_id(study)} (for a pilot, {next_id(study, pilot=True)})")
    if frozen := Freeze.read(study):
        typer.echo(f"Frozen as {frozen.hash}")
        for change in deviations(study, study_protocol(study)):
            notify(f"Differs from the freeze: {change}")


def collect(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="SOURCE...", help="Booths' folders, USB sticks or backups."),
    ],
    study: Study,
) -> None:
    """Bring sessions into one study, and reissue the places of excluded participants."""
    from forage_lab.study import collection

    with progress_bar("Collecting") as progress:
        result = collection.collect(sources, study, progress)
    counts = Counter(each.outcome for each in result.sessions)
    typer.echo(f"Sessions: {', '.join(f'{n} {what}' for what, n in counts.items()) or 'none'}.")
    for each in result.having("running"):
        notify(f"{each.source} is still running. Collect again when it has ended.")
    for each in result.having("withdrawn"):
        notify(f"{each.source} was left out, because its participant withdrew. Erase it there too.")
    for taken in result.materials:
        typer.echo(taken)
    for warning in result.warnings:
        notify(warning)
    if result.reissued:
        typer.echo(f"Places reissued: {_by_booth(result.reissued)}.")
    for booth in result.updated_booths:
        typer.echo(f"{booth} has the latest allocation list.")
    if not reports_as_json():  # The panel has its own table, which can hide the conditions.
        _print_counts(study)
    if refused := result.having("refused"):
        causes = "".join(f"\n  {each.source}: {each.why}" for each in refused)
        raise ForageLabError(f"These sessions were not collected; the others were.{causes}")


def watch(
    shared: Annotated[
        Path, typer.Argument(help="The shared folder that the booths copy their logs to.")
    ],
) -> None:
    """Watch every booth's session from another computer, until you press Ctrl+C."""
    from forage_lab.core.discovery import paradigm_named
    from forage_lab.study.watcher import Watcher

    shown: dict[str, str] = {}
    typer.echo(f"Watching {shared}")
    with Watcher(shared) as watcher:
        while True:
            overview = watcher.poll()
            lines = {"": overview.problem or "\n".join(overview.unreadable)}
            for view in overview.booths:
                line = f"{view.booth}  {view.header.participant}  {view.describe()}"
                paradigm = paradigm_named(view.header.protocol["paradigm"])
                latest = next((e for e in reversed(view.events) if e["type"] == "prediction"), None)
                if view.contact == "live" and latest and paradigm.observer:
                    line += f"  trial {latest['trial']}  {paradigm.observer.describe(latest)}"
                lines[view.booth] = line
            for name, text in lines.items():
                if text and text != shown.get(name):
                    typer.echo(text)
            shown = lines
            time.sleep(1)


def _by_booth(places: Sequence["Place"]) -> str:
    counts = Counter(place.booth for place in places)
    return ", ".join(f"{count} to {booth}" for booth, count in sorted(counts.items()))


def _print_counts(study: Path) -> None:
    from forage_lab.study.places import count_conditions
    from forage_lab.study.roster import open_places
    from forage_lab.study.withdrawn import Withdrawn

    with progress_bar("Reading") as progress:
        counts = count_conditions(study, progress)
    for count in counts:
        wanted = "" if count.wanted is None else f" of {count.wanted}"
        running = f", {count.running} running" if count.running else ""
        typer.echo(
            f"Condition {count.condition}: {count.usable}{wanted} usable, "
            f"{count.excluded} excluded{running}"
        )
    if places := open_places(study):
        typer.echo(f"Open places: {_by_booth(places)}")
    if withdrawn := Withdrawn.of(study).count:
        typer.echo(f"Withdrawn: {withdrawn}")

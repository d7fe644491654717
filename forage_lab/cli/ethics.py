"""Commands that keep a study honest: freeze, amend and withdraw."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from forage_lab.cli.options import ExistingStudy, parse_answers
from forage_lab.cli.terminal import notify, progress_bar
from forage_lab.core.errors import ForageLabError
from forage_lab.core.progress import Progress

if TYPE_CHECKING:
    from forage_lab.study.amendments import Amendment
    from forage_lab.study.freezing import Freeze

amend = typer.Typer(
    help="Exclude or correct a session. Its log is not changed.", no_args_is_help=True
)
Participant = Annotated[str, typer.Argument(metavar="ID")]
Reason = Annotated[str, typer.Option(help="The reason, which the report will list.")]
By = Annotated[str, typer.Option(help="Who made the decision.")]
Number = Annotated[
    int | None, typer.Option(min=1, help="The session's number. By default, every session.")
]


def freeze(
    study: ExistingStudy,
    exclusions: Annotated[
        str, typer.Option(help="Exclusion rules beyond the protocol's, in words.")
    ] = "",
    again: Annotated[
        bool, typer.Option("--again", help="Replace a freeze that has no data yet.")
    ] = False,
) -> None:
    """Record a hash of the protocol, stimuli, exclusion rules and software for preregistration."""
    from forage_lab.study import freezing

    with progress_bar("Preparing stimuli") as progress:
        frozen = freezing.freeze(study, exclusions, again=again, progress=progress)
    typer.echo(f"Frozen as {frozen.hash}")
    with progress_bar("Drawing the screens", at_once=True) as progress:
        methods = _preregister(study, frozen, progress)
    typer.echo(f"The methods text and pictures are in {methods.parent}")


def _preregister(study: Path, frozen: "Freeze", progress: Progress) -> Path:
    from forage_lab.analysis.report.preregistration import write_preregistration
    from forage_lab.core.discovery import paradigm_named
    from forage_lab.core.preview import stills
    from forage_lab.core.task import Setup
    from forage_lab.runner.stage import ASSUMED_RIG, ASSUMED_SIZE
    from forage_lab.study.materials import study_protocol

    protocol = study_protocol(study)
    paradigm = paradigm_named(protocol.paradigm)
    degree = ASSUMED_RIG.pixels_per_degree(ASSUMED_SIZE.width)
    try:
        screens = {
            group: stills(paradigm, Setup(protocol, group, 1, ASSUMED_SIZE, degree))
            for group in protocol.groups
        }
    except ForageLabError as error:
        screens = {}
        notify(f"No pictures were made, since the task does not fit a 24-inch screen. {error}")
    return write_preregistration(study, frozen, screens, ASSUMED_SIZE, progress)


@amend.command()
def exclude(
    participant: Participant,
    study: ExistingStudy,
    reason: Reason,
    session: Number = None,
    by: By = "",
) -> None:
    """Exclude a participant from the analysis, and reissue their place."""
    from forage_lab.study import amending

    _confirm(participant, amending.exclude(study, participant, reason, session=session, by=by))


@amend.command()
def reinstate(
    participant: Participant,
    study: ExistingStudy,
    reason: Reason,
    session: Number = None,
    by: By = "",
) -> None:
    """Lift an exclusion that was made by hand. The report lists both amendments."""
    from forage_lab.study import amending

    _confirm(participant, amending.reinstate(study, participant, reason, session=session, by=by))


@amend.command("id")
def correct_id(
    participant: Participant, right_id: str, study: ExistingStudy, reason: Reason, by: By = ""
) -> None:
    """Correct a mistyped id."""
    from forage_lab.study import amending

    _confirm(participant, amending.correct_id(study, participant, right_id, reason, by=by))


@amend.command()
def demographics(
    participant: Participant,
    answers: Annotated[list[str], typer.Argument(metavar="KEY=VALUE...", help="Such as age=23.")],
    study: ExistingStudy,
    reason: Reason,
    by: By = "",
) -> None:
    """Correct or add demographic answers."""
    from forage_lab.study import amending

    pairs = parse_answers(answers)
    _confirm(participant, amending.correct_demographics(study, participant, pairs, reason, by=by))


def _confirm(participant: str, made: list["Amendment"]) -> None:
    typer.echo(f"{participant}: {made[0].describe()}. Sessions amended: {len(made)}.")


def withdraw(
    participant: Participant,
    study: ExistingStudy,
    imported: Annotated[
        str | None,
        typer.Option("--import", metavar="NAME", help="The import that holds the participant."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")] = False,
) -> None:
    """Erase one participant's data from a study, and prevent their being collected again."""
    from forage_lab.study import withdrawal

    erasure = withdrawal.plan_withdrawal(study, participant, imported)
    _list("Sessions to erase, with their amendments:", list(erasure.sessions))
    _list("Imported tables that lose this person's rows:", erasure.imported_tables)
    outputs = sorted({file.parent for file in erasure.derived})
    tops = [folder for folder in outputs if not set(folder.parents) & set(outputs)]
    _list("Folders whose reports, exports or messages are erased (make them again later):", tops)
    if not yes:
        typer.confirm(f"Erase the data of {participant}? It cannot be undone.", abort=True)
    with progress_bar("Erasing and searching") as progress:
        erasure = withdrawal.withdraw(study, participant, imported, progress)
    for heading, items in erasure.outcome():
        typer.echo("\n  ".join([heading, *map(str, items)]))


def _list(heading: str, items: list[str] | list[Path]) -> None:
    if items:
        typer.echo("\n  ".join([heading, *map(str, items)]))

"""The demo: a short session with no set-up, then its report."""

import importlib
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from forage_lab.cli.options import Study
from forage_lab.cli.terminal import progress_bar, terminal_display

if TYPE_CHECKING:
    from forage_lab.panel.state import PanelState
    from forage_lab.study.enrolment import Enrolment

UNSEEN_SPEED = 50.0  # On a virtual screen nobody is watching, so the clock can run fast.
UNSEEN_SEED = 1  # It checks an installation, so it is the same each time.

Watch = Annotated[bool, typer.Option("--watch", help="Watch a simulated participant.")]


def demo(
    study: Study = Path("forage-lab-demo"),
    task: Annotated[
        str | None, typer.Option(help="The task to start at once, such as tl or map.")
    ] = None,
    watch: Watch = False,
) -> None:
    """Play or watch a short session beside the control panel, and get its report.

    If there is no screen, a simulated participant does the task on a virtual screen.
    """
    from forage_lab.study.demo import demo_named
    from forage_lab.window.screens import has_screen

    if has_screen():
        _with_panel(study, demo_named(task).key if task or watch else None, watch)
    else:
        _on_a_virtual_screen(study, demo_named(task).key)


def demo_session(study: Study, task: Annotated[str, typer.Option()], watch: Watch = False) -> None:
    """Run the session of a demo, in its own process, for the panel to follow."""
    from forage_lab.runner.paced import PacedStage
    from forage_lab.runner.session import SessionRunner
    from forage_lab.runner.stage import ASSUMED_RIG, ASSUMED_SIZE
    from forage_lab.study.demo import demo_enrolment
    from forage_lab.study.materials import materials_of
    from forage_lab.window.screens import screen_size

    enrolment = demo_enrolment(study, task, simulated=watch)
    prepare = materials_of(enrolment.protocol.paradigm).prepare
    with progress_bar("Making stimuli") as progress, ThreadPoolExecutor() as background:
        drawing = background.submit(prepare, enrolment.protocol, progress)
        if not watch:  # PsychoPy takes seconds to load, which need not come after the maps.
            screen_size(0)
            importlib.import_module("forage_lab.window.stage")
        drawing.result()
    if not watch:
        _play(enrolment, speed=1.0)
        return
    # The task is shown only in the panel, so one screen is enough.
    rig = ASSUMED_RIG.model_copy(update={"window_px": list(ASSUMED_SIZE)})
    with enrolment.create(rig) as recorder:
        SessionRunner(recorder, PacedStage()).run()


def _with_panel(study: Path, task: str | None, watch: bool) -> None:
    from forage_lab.panel.app import check_desktop, run_panel
    from forage_lab.panel.logic.demo import start_demo

    check_desktop()
    # The task is started first, so that it loads while the panel does.
    launch = start_demo(study, task, watch=watch) if task else None
    study.mkdir(parents=True, exist_ok=True)

    def begin(state: "PanelState") -> None:
        state.report_written.connect(_announce)
        state.open_study(study, demo=True)
        if launch:
            state.follow(launch)

    run_panel(begin)


def _on_a_virtual_screen(study: Path, task: str) -> None:
    from forage_lab.runner.stage import ASSUMED_SIZE
    from forage_lab.study.demo import demo_enrolment
    from forage_lab.window.screens import virtual_screen

    enrolment = replace(demo_enrolment(study, task, simulated=True), seed=UNSEEN_SEED)
    typer.echo("There is no screen: a simulated participant plays on a virtual one.")
    with virtual_screen(ASSUMED_SIZE) as os.environ["DISPLAY"]:
        session = _play(enrolment, UNSEEN_SPEED)

    from forage_lab.analysis.report.analyze import analyze

    _announce(analyze(session, study / "reports" / f"sub-{enrolment.participant}"))


def _play(enrolment: "Enrolment", speed: float) -> Path:
    from forage_lab.core.discovery import paradigm_named
    from forage_lab.runner.stage import demo_rig
    from forage_lab.window.launch import start_session
    from forage_lab.window.screens import screen_size

    with terminal_display(paradigm_named(enrolment.protocol.paradigm)) as terminal:
        return start_session(enrolment, demo_rig(screen_size(0)), terminal, speed).folder


def _announce(report: Path) -> None:
    typer.echo(f"\nReport: {report.resolve()}")

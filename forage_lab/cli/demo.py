"""The demo: a short session with no set-up, then its report."""

import contextlib
import os
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from forage_lab.cli.options import Study
from forage_lab.cli.terminal import onlooker

UNSEEN_SPEED = 10.0  # On a virtual screen nobody is watching, so the clock can run fast.


def demo(
    study: Study = Path("forage-lab-demo"),
    task: Annotated[str, typer.Option(help="tl or map.")] = "tl",
    watch: Annotated[
        bool, typer.Option("--watch", help="Let a simulated participant play.")
    ] = False,
) -> None:
    """Play a short session on an assumed rig, and get its report.

    With no screen, a simulated participant plays the real window on a virtual one.
    """
    from forage_lab.catalog import PARADIGMS
    from forage_lab.runner.stage import ASSUMED_SIZE
    from forage_lab.study.demo import demo_enrolment, demo_rig
    from forage_lab.window.launch import start_session
    from forage_lab.window.screens import has_screen, screen_size, virtual_screen

    seen = has_screen()
    enrolment = demo_enrolment(study, task, simulated=watch or not seen)
    with contextlib.ExitStack() as stack:
        if not seen:
            typer.echo("There is no screen: a simulated participant plays on a virtual one.")
            os.environ["DISPLAY"] = stack.enter_context(virtual_screen(ASSUMED_SIZE))
        terminal = stack.enter_context(onlooker(PARADIGMS[enrolment.protocol.paradigm]))
        rig = demo_rig(screen_size(0))
        ended = start_session(enrolment, rig, terminal, 1.0 if seen else UNSEEN_SPEED)

    from forage_lab.report import analyze

    report = analyze(ended.folder, study / "reports" / f"sub-{enrolment.participant}").resolve()
    typer.echo(f"\nReport: {report}")
    if seen:
        webbrowser.open(report.as_uri())

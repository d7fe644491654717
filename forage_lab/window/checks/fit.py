"""Whether a task fits the screen. The task itself is asked, so that any paradigm can be."""

from pathlib import Path

from forage_lab.core.discovery import paradigm_named
from forage_lab.core.errors import ForageLabError
from forage_lab.core.monitors import window_size
from forage_lab.core.progress import Progress
from forage_lab.core.protocol import Protocol, Rig
from forage_lab.core.protocol.rig import RIG_FILE
from forage_lab.core.scene import Size
from forage_lab.core.text.check import check_text
from forage_lab.runner.session import rehearsal_setup
from forage_lab.study.materials import materials_of
from forage_lab.window.checks.result import Check

_AMPLE_WINDOW = Size(7680, 4320)


def judge_rig(rig: Rig) -> Check:
    if rig.assumed:
        finding = "The screen's width and the viewing distance are only assumed."
        return Check.of("Rig", "warn", finding, f"Measure them, and save them in {RIG_FILE}.")
    finding = f"Screen {rig.screen} is {rig.width_cm:g} cm wide, seen from {rig.distance_cm:g} cm."
    return Check.of("Rig", "pass", finding)


def judge_fit(protocol: Protocol, rig: Rig, screen: Size, study: Path, progress: Progress) -> Check:
    name, window = f"Fit of {protocol.name}", window_size(rig, screen)
    paradigm = paradigm_named(protocol.paradigm)

    try:
        materials_of(protocol.paradigm).prepare(protocol, progress)
        setup = rehearsal_setup(protocol, rig, window, screen, study)
        notices = paradigm.task(setup).notices
        check_text(paradigm, setup)
        # What the task would say in a window of any size is not about this one.
        anywhere = (
            paradigm.task(rehearsal_setup(protocol, rig, _AMPLE_WINDOW, screen, study)).notices
            if notices
            else ()
        )
    except ForageLabError as error:
        return Check.of(name, "fail", "The task cannot run on this screen.", str(error))
    if own := [notice for notice in notices if notice not in anywhere]:
        remedy = "Sessions run all the same, and record this. To avoid it, use a larger screen."
        return Check.of(name, "warn", " ".join(own), remedy)
    degree = rig.pixels_per_degree(screen.width)
    spans = f"{window.width / degree:.0f}° × {window.height / degree:.0f}°"
    return Check.of(name, "pass", f"The window spans {spans}, at {degree:.1f} pixels per degree.")

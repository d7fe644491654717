"""The checks in order. The self-test is the rig check, with the keyboard and a session added."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from forage_lab.core.catalog import load_protocol
from forage_lab.core.errors import ForageLabError
from forage_lab.core.monitors import window_size
from forage_lab.core.progress import Progress
from forage_lab.core.protocol import Protocol, Rig
from forage_lab.runner.stage import ASSUMED_SIZE, demo_rig
from forage_lab.study.materials import PROTOCOL_FILE
from forage_lab.window.checks.devices import hardware_of
from forage_lab.window.checks.files import judge_disk, judge_folder
from forage_lab.window.checks.fit import judge_fit, judge_rig
from forage_lab.window.checks.presses import Presses
from forage_lab.window.checks.result import Check
from forage_lab.window.checks.session import check_session
from forage_lab.window.checks.window import check_devices_alone, check_window
from forage_lab.window.screens import has_screen, screen_size, virtual_screen
from forage_lab.window.systems import require_supported_system

_SELF_TEST_WAIT_S = 60.0
_SCREEN_REMEDY = "Update the graphics driver, and run this on the booth's own desktop."


def check_rig(
    study: Path, rig: Rig, protocols: Sequence[Protocol], presses: Presses, progress: Progress
) -> Iterator[Check]:
    """It opens a window, so it needs a process without Qt."""
    yield judge_rig(rig)
    try:
        screen = screen_size(rig.screen)  # Before PsychoPy: the first to set the DPI mode wins.
        window = window_size(rig, screen)
    except ForageLabError as error:
        yield Check.of("Screen", "fail", "The window cannot be opened.", str(error))
    else:
        yield from _contained("Window", check_window(rig, window, presses), _SCREEN_REMEDY)
        for protocol in protocols:
            yield judge_fit(protocol, rig, screen, study, progress)
    yield judge_disk(study)
    yield judge_folder(study)


def check_devices_only(rig: Rig) -> Iterator[Check]:
    if not hardware_of(rig):
        raise ForageLabError("The rig has no markers, photodiode patch or eye tracker to check.")
    screen_size(rig.screen)  # Before PsychoPy, as above.
    yield from _contained("Window", check_devices_alone(rig), _SCREEN_REMEDY)


def self_test(
    study: Path, rig: Rig | None, progress: Progress, *, by_hand: bool
) -> Iterator[Check]:
    """Without a rig, one is assumed. Without a screen, a virtual one is tested."""
    require_supported_system()  # Or a virtual screen would pass for a booth that cannot work.
    own = study / PROTOCOL_FILE
    protocols = [load_protocol(str(own))] if rig and own.exists() else []
    study.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        if not has_screen():
            os.environ["DISPLAY"] = stack.enter_context(virtual_screen(ASSUMED_SIZE))
            stack.callback(os.environ.pop, "DISPLAY")
            rig, by_hand = rig and rig.model_copy(update={"screen": 0}), False
        rig = rig or demo_rig(screen_size(0))
        presses = Presses(_SELF_TEST_WAIT_S, by_hand=by_hand, required=True)
        yield from check_rig(study, rig, protocols, presses, progress)
        remedy = "Put that right, and run the self-test again."
        yield from _contained("Session", check_session(rig, study), remedy)


def _contained(name: str, checks: Iterable[Check], remedy: str) -> Iterator[Check]:
    """Whatever stops these checks is their result, and the others still run."""
    try:
        yield from checks
    except Exception as error:
        yield Check.of(name, "fail", str(error) or repr(error), remedy)

"""Running every check, and keeping the result."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

from forage_lab.catalog import load_protocol
from forage_lab.files import write_atomically
from forage_lab.protocol import Rig, load_rig
from forage_lab.protocol.rig import RIG_FILE
from forage_lab.runner.stage import ASSUMED_SIZE
from forage_lab.study.demo import demo_rig
from forage_lab.window.screens import has_screen, screen_size, virtual_screen
from forage_lab.window.self_test.result import Check, Result
from forage_lab.window.self_test.session_checks import check_session
from forage_lab.window.self_test.window_checks import check_window

RESULTS_FOLDER = "self-tests"


def self_test(
    study: Path,
    rig: Rig | None = None,
    *,
    by_hand: bool = False,
    seen: Callable[[Check], None] = lambda check: None,
) -> tuple[Result, Path]:
    """Test this computer, saving on the disk of `study`. Returns the result and its file.

    It opens a window, so it needs a process without Qt. Only X11 can press its own keys:
    elsewhere, or `by_hand`, a person is asked to.
    """
    if rig is None and (study / RIG_FILE).exists():
        rig = load_rig(study / RIG_FILE)
    virtual, checks = not has_screen(), []
    by_hand = not virtual and (by_hand or sys.platform != "linux")
    (study / RESULTS_FOLDER).mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        if virtual:
            os.environ["DISPLAY"] = stack.enter_context(virtual_screen(ASSUMED_SIZE))
            stack.callback(os.environ.pop, "DISPLAY")
            rig = rig and rig.model_copy(update={"screen": 0})
        # Windows may still hold a killed runner's files, which must not cost the result.
        scratch = tempfile.TemporaryDirectory(
            prefix=".self-test-", dir=study, ignore_cleanup_errors=True
        )
        for check in _checks(rig, Path(stack.enter_context(scratch)), by_hand):
            checks.append(check)
            seen(check)
    result = Result(virtual_screen=virtual, rig=rig and rig.model_dump(), checks=tuple(checks))
    path = study / RESULTS_FOLDER / f"{datetime.now():%Y-%m-%d-%H%M%S}.json"
    write_atomically(path, result.model_dump_json(indent=1) + "\n")
    return result, path


def _checks(given: Rig | None, scratch: Path, by_hand: bool) -> Iterator[Check]:
    measured = given is not None and not given.assumed
    seen = "The rig is measured." if measured else "The screen and distance are assumed."
    yield Check.that("rig", measured, seen, f"Measure them, and save {RIG_FILE}.", "warn")

    def rig() -> Rig:
        return given or demo_rig(screen_size(0))

    parts: dict[str, Callable[[], Iterator[Check]]] = {
        "window": lambda: check_window(rig(), load_protocol("tl-search").text, by_hand=by_hand),
        "session": lambda: check_session(rig(), scratch),
    }
    for name, part in parts.items():
        try:
            yield from part()
        except Exception as error:  # Whatever stops a check is that check's result.
            yield Check(name=name, verdict="fail", detail=str(error) or repr(error))

"""Checks in the real window: what it draws, and whether clicks and keys arrive as made."""

import contextlib
import math
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from forage_lab.protocol import Rig, SharedText
from forage_lab.scene import Circle, page
from forage_lab.script import Click, Input, Key
from forage_lab.window.awake import screen_awake
from forage_lab.window.screens import screen_size
from forage_lab.window.self_test.result import Check

if TYPE_CHECKING:
    from forage_lab.window.stage import WindowStage

PATIENCE_S = 60.0
DOT, DOT_PX = (0, 90, 200), 14
_KEYS = {"space": "space", "7": "7", "enter": "Return"}  # Our names, and X's.


def check_window(rig: Rig, text: SharedText, *, by_hand: bool) -> Iterator[Check]:
    """Unless `by_hand`, the presses come from the X server's own test extension."""
    screen_size(rig.screen)  # Before PsychoPy, as in a session: the first to set DPI mode wins.
    from forage_lab.window.stage import WindowStage

    with screen_awake() as means, WindowStage(rig, text) as stage:
        size = stage.size
        yield Check(name="window", verdict="pass", detail=f"{size.width} × {size.height} px.")
        seen = f"Kept awake by: {', '.join(means) or 'nothing'}."
        yield Check.that("awake", bool(means), seen, "Turn off the screen saver by hand.", "warn")
        yield from _check_mouse(stage, by_hand)
        yield _check_keys(stage, by_hand)


def _check_mouse(stage: "WindowStage", by_hand: bool) -> Iterator[Check]:
    misses, drawn = [], []
    for across, down in ((0.1, 0.12), (0.9, 0.8)):  # Display scaling shows most in the corners.
        x, y = round(across * stage.size.width), round(down * stage.size.height)
        scene = page(stage.size, "Self-test", "Click the blue dot.", "")
        scene = scene.plus(Circle(x, y, DOT_PX, DOT))
        drawn.append(stage.photograph(scene).getpixel((x, y)))
        stage.show(scene)
        if not by_hand:
            _send(stage, (x, y))
        press = _await(stage, Click)
        misses.append(
            math.dist((x, y), (press.x, press.y)) if isinstance(press, Click) else math.inf
        )
        if press is None:
            break
    seen = f"The dot was drawn as {drawn[-1]}, and should be {DOT}."
    yield Check.that("drawing", set(drawn) == {DOT}, seen, "Update the graphics driver.")
    worst = max(misses)
    seen = "No click came." if math.isinf(worst) else f"Clicks came within {worst:.0f} px."
    remedy = "Check the mouse, and set the display's scaling to 100%."
    yield Check.that("mouse", worst <= DOT_PX, seen, remedy)


def _check_keys(stage: "WindowStage", by_hand: bool) -> Check:
    came = []
    stage.take_keyboard()
    for name, x_name in _KEYS.items():
        stage.show(page(stage.size, "Self-test", f"Press {name.capitalize()}.", ""))
        if not by_hand:
            _send(stage, x_name)
        if not isinstance(press := _await(stage, Key), Key):
            break
        came.append(press.name)
    seen = f"Asked for {', '.join(_KEYS)}; got {', '.join(came) or 'nothing'}."
    return Check.that("keyboard", came == list(_KEYS), seen, "Check the keyboard and its layout.")


def _await(stage: "WindowStage", kind: type[Input]) -> Input | None:
    deadline = stage.now() + PATIENCE_S
    while (press := stage.listen(deadline)) is not None:
        if isinstance(press, kind):
            return press
        if isinstance(press, Key) and press.name == "escape":
            break
    return None


def _send(stage: "WindowStage", what: tuple[int, int] | str) -> None:
    """Click at a point of the window, or press the key that X knows by this name."""
    from Xlib import XK, X
    from Xlib.display import Display
    from Xlib.ext.xtest import fake_input

    with contextlib.closing(Display()) as display:
        if isinstance(what, str):
            symbol = XK.string_to_keysym(what)
            code, level = next(display.keysym_to_keycodes(symbol))
            shift = [display.keysym_to_keycode(XK.XK_Shift_L)] * (level == 1)  # French digits.
            down, up, codes = X.KeyPress, X.KeyRelease, [*shift, code]
        else:
            left, top = stage.window.winHandle.get_location()
            fake_input(display, X.MotionNotify, x=left + what[0], y=top + what[1])
            down, up, codes = X.ButtonPress, X.ButtonRelease, [1]
        for kind, code in [*((down, c) for c in codes), *((up, c) for c in reversed(codes))]:
            fake_input(display, kind, code)
            display.sync()
            time.sleep(0.02)

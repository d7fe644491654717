"""How monitors are numbered: the primary one is 0, and the rest follow from left to right.

Qt and pyglet list monitors in different orders, and may disagree about which is primary. Both
give the same top left corner for each, so the numbers depend on the corners alone.
"""

import contextlib
import sys
from collections.abc import Callable, Iterable
from typing import TypeVar

from forage_lab.core.errors import ForageLabError
from forage_lab.core.protocol import Rig
from forage_lab.core.scene import Size

Screen = TypeVar("Screen")
Corner = tuple[int, int]


def numbered(screens: Iterable[Screen], corner: Callable[[Screen], Corner]) -> list[Screen]:
    """`screens` in the order in which a rig's `screen` counts them. Mirrored ones count once."""
    by_corner: dict[Corner, Screen] = {}
    for screen in screens:
        by_corner.setdefault(corner(screen), screen)
    primary = primary_corner()
    return [by_corner[at] for at in sorted(by_corner, key=lambda at: (at != primary, at))]


def primary_corner() -> Corner:
    """Windows and macOS measure from the primary monitor. X lists it first, wherever it is."""
    if sys.platform == "linux":
        from Xlib import error
        from Xlib.display import Display

        no_x_server = contextlib.suppress(error.DisplayError, error.XauthError, OSError)
        with no_x_server, contextlib.closing(Display()) as display:
            if display.has_extension("XINERAMA"):
                for first in display.xinerama_query_screens().screens:
                    return first.x, first.y
    return 0, 0


def window_size(rig: Rig, screen: Size) -> Size:
    size = Size(*rig.window_px) if rig.window_px else screen
    if size.width > screen.width or size.height > screen.height:
        raise ForageLabError(
            f"The rig's window (window_px) is larger than its screen, {screen.width} × "
            f"{screen.height}."
        )
    return size

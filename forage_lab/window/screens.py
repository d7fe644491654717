"""Finding the rig's screen, or making a virtual one, before PsychoPy is loaded."""

import ctypes
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from forage_lab.core.errors import ForageLabError
from forage_lab.core.monitors import numbered
from forage_lab.core.scene import Size
from forage_lab.window.systems import require_supported_system

# Flips that return faster than this are not waiting for a screen's refresh.
SHORTEST_FRAME_S = 1 / 400


def has_screen() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY"))


@dataclass(frozen=True)
class Monitor:
    pyglet_index: int  # PsychoPy counts in pyglet's order, which is not the rig's.
    size: Size  # In true pixels.
    pixels_per_point: int  # 2 on a Retina screen, where windows and the mouse go by points.


def screen_size(number: int) -> Size:
    return find_monitor(number).size


def find_monitor(number: int) -> Monitor:
    """The rig's `screen`. PsychoPy would only warn about a missing one, and open another."""
    require_supported_system()
    if sys.platform == "win32":
        # Without this, display scaling stretches the picture and shifts the mouse.
        ctypes.windll.shcore.SetProcessDpiAwareness(2)
    try:
        import pyglet.canvas

        listed = pyglet.canvas.get_display().get_screens()
    except Exception as error:  # pyglet has a different error for each system and missing library.
        raise ForageLabError(
            f"No window can be opened here ({error}). Run this on the booth's desktop. "
            "`forage-lab simulate` and `forage-lab demo` need no screen."
        ) from None
    screens = numbered(listed, lambda screen: (screen.x, screen.y))
    if number >= len(screens):
        raise ForageLabError(
            f"The rig says screen = {number}, but this computer has {len(screens)}, counted "
            "from 0. Connect the participant's screen, or correct the rig file."
        )
    screen = screens[number]
    scale = _pixels_per_point(screen)
    return Monitor(listed.index(screen), Size(screen.width * scale, screen.height * scale), scale)


def _pixels_per_point(screen: Any) -> int:
    if sys.platform == "darwin":
        import Quartz

        mode = Quartz.CGDisplayCopyDisplayMode(screen._cg_display_id)
        return round(Quartz.CGDisplayModeGetPixelWidth(mode) / screen.width)
    return 1


@contextmanager
def virtual_screen(size: Size) -> Iterator[str]:
    """Run an X server that draws to memory, and yield its name for DISPLAY."""
    if not shutil.which("Xvfb"):
        raise ForageLabError("There is no screen, and no Xvfb to stand in: install xvfb.")
    geometry = f"{size.width}x{size.height}x24"
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", geometry, "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            number = server.stdout.readline().strip() if server.stdout else b""
            if not number:
                raise ForageLabError("Xvfb, the virtual screen, did not start.")
            yield f":{number.decode()}"
        finally:
            server.terminate()

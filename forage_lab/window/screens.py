"""Finding the rig's screen, or making a virtual one, before PsychoPy is loaded."""

import ctypes
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from forage_lab.errors import ForageLabError
from forage_lab.protocol import Rig
from forage_lab.scene import Size


def has_screen() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY"))


def screen_size(number: int) -> Size:
    """In true pixels. PsychoPy would only warn about a missing screen, and open another."""
    if sys.platform == "win32":
        # Without this, display scaling stretches the picture and shifts the mouse.
        ctypes.windll.shcore.SetProcessDpiAwareness(2)
    try:
        import pyglet.canvas

        screens = pyglet.canvas.get_display().get_screens()
    except Exception as error:  # pyglet has a different error for each system and missing library.
        raise ForageLabError(
            f"No window can be opened here ({error}). Run this on the booth's desktop. "
            "`forage-lab simulate` and `forage-lab demo` need no screen."
        ) from None
    if number >= len(screens):
        raise ForageLabError(
            f"The rig says screen = {number}, but this computer has {len(screens)}, counted "
            "from 0. Connect the participant's screen, or correct the rig file."
        )
    return Size(screens[number].width, screens[number].height)


def window_size(rig: Rig, screen: Size) -> Size:
    size = Size(*rig.window_px) if rig.window_px else screen
    if size.width > screen.width or size.height > screen.height:
        raise ForageLabError(
            f"The rig's window_px is larger than its screen, {screen.width} × {screen.height}."
        )
    return size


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

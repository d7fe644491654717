"""Keeping the screen on and unlocked while a session runs. Each way ends with this process."""

import contextlib
import ctypes
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator

_NUDGE_EVERY_S = 20.0
# SetThreadExecutionState's ES_CONTINUOUS, and ES_SYSTEM_REQUIRED with ES_DISPLAY_REQUIRED.
_UNTIL_FURTHER_NOTICE, _SYSTEM_AND_DISPLAY = 0x80000000, 0x3


@contextlib.contextmanager
def screen_awake(nudge_every: float = _NUDGE_EVERY_S) -> Iterator[list[str]]:
    """Yields the names of the means that are in force. With none, the session still runs."""
    means = []
    with contextlib.ExitStack() as stack:
        if sys.platform == "win32":
            ask = ctypes.windll.kernel32.SetThreadExecutionState
            if ask(ctypes.c_uint(_UNTIL_FURTHER_NOTICE | _SYSTEM_AND_DISPLAY)):
                stack.callback(ask, ctypes.c_uint(_UNTIL_FURTHER_NOTICE))
                means.append("SetThreadExecutionState")
        elif sys.platform == "darwin":
            means += _hold(stack, "caffeinate", "-di")
        else:
            means += _reset_idle_timer(stack, nudge_every)
            # On Wayland, GNOME does not see X's idle timer.
            means += _hold(stack, "gnome-session-inhibit", "--inhibit", "idle:suspend")
        yield means


def _hold(stack: contextlib.ExitStack, program: str, *options: str) -> list[str]:
    """These programs hold for as long as a command runs, and `cat` runs until our pipe closes."""
    if not shutil.which(program):
        return []
    quiet = subprocess.DEVNULL
    try:
        holder = subprocess.Popen(
            [program, *options, "cat"], stdin=subprocess.PIPE, stdout=quiet, stderr=quiet
        )
    except OSError:
        return []
    stack.enter_context(holder)
    stack.callback(holder.terminate)
    return [program]


def _reset_idle_timer(stack: contextlib.ExitStack, every: float) -> list[str]:
    from Xlib import X, error
    from Xlib.display import Display

    try:
        display = Display()
    except (error.DisplayError, error.XauthError, OSError):
        return []
    over = threading.Event()

    def nudge() -> None:
        with contextlib.suppress(error.ConnectionClosedError), contextlib.closing(display):
            while not over.is_set():
                display.force_screen_saver(X.ScreenSaverReset)
                display.flush()
                over.wait(every)

    nudger = threading.Thread(target=nudge, daemon=True)
    nudger.start()
    stack.callback(nudger.join, 1)
    stack.callback(over.set)
    return ["X11 idle timer"]

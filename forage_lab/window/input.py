"""Presses as events: each is stamped when it arrives and queued, and nothing more."""

import sys
from collections import deque
from collections.abc import Callable
from typing import Any

from pyglet.window import key, mouse

from forage_lab.runner.stage import Focus
from forage_lab.script import Click, Input, Key

_NAMED_KEYS = {
    key.SPACE: "space",
    key.ENTER: "enter",
    key.NUM_ENTER: "enter",
    key.BACKSPACE: "backspace",
    key.ESCAPE: "escape",
    key.F8: "f8",
}
_HANDLED = True  # Keeps an event from PsychoPy's own buffers, which nobody would empty.


class InputQueue:
    """pyglet's handlers for one window. They also run inside a flip, so they only queue."""

    def __init__(self, handle: Any, clock: Callable[[], float]) -> None:
        self.waiting = deque[Input | Focus]()
        self._handle, self._clock = handle, clock
        self._held_text: str | None = None
        handle.push_handlers(self)
        if sys.platform == "linux":
            from pyglet.window.xlib import XkbSetDetectableAutoRepeat

            # pyglet asks this only of its first X connection, and PsychoPy opens another.
            # Without it, a held key arrives as a stream of new presses.
            XkbSetDetectableAutoRepeat(handle.display._display, 1, None)

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> bool:
        t, from_top = self._clock(), self._handle.height - y
        if button == mouse.LEFT:
            self.waiting.append(Click(t, x, from_top, "left"))
        elif button == mouse.RIGHT:
            self.waiting.append(Click(t, x, from_top, "right"))
        return _HANDLED

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        if sys.platform != "darwin":  # There a key's text comes before its press, not after.
            self._held_text = None
        if symbol in _NAMED_KEYS:
            self.waiting.append(Key(self._clock(), _NAMED_KEYS[symbol]))
        return _HANDLED

    def on_key_release(self, symbol: int, modifiers: int) -> bool:
        self._held_text = None
        return _HANDLED

    def on_text(self, text: str) -> bool:
        """Characters come from here, so that + and digits work on any keyboard layout."""
        if text == self._held_text:
            return _HANDLED  # A held key repeats its text, but not its press.
        self._held_text = text
        if not text.isspace():
            self.waiting.append(Key(self._clock(), text.lower()))
        return _HANDLED

    def on_close(self) -> bool:
        self.waiting.append(Key(self._clock(), "escape"))
        return _HANDLED

    def on_activate(self) -> None:
        self.waiting.append(Focus(self._clock(), gained=True))

    def on_deactivate(self) -> None:
        self._held_text = None  # Its release will go to another window.
        self.waiting.append(Focus(self._clock(), gained=False))

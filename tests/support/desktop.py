"""A virtual desktop for tests: real X input through XTest, and screenshots."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from PIL import ImageGrab
from Xlib import XK, X
from Xlib.display import Display
from Xlib.ext import xtest

from forage_lab.core.record import LogTail
from forage_lab.core.scene import Size
from forage_lab.window.screens import virtual_screen

PATIENCE_S = 120  # Only ever spent in full when a test is about to fail.


def wait_for(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return value


class Desktop(ExitStack):
    screen = 0  # The monitor that a test's rig names.

    def __init__(self, width=1280, height=800):
        if sys.platform != "linux":
            pytest.skip("needs a virtual X screen")
        super().__init__()
        self.name = self.enter_context(virtual_screen(Size(width, height)))
        self.environment = {**os.environ, "DISPLAY": self.name}
        self.x = Display(self.name)
        self.callback(self.x.close)

    def start(self, *command, **options):
        """Start a program on this desktop; it is killed when the desktop closes."""
        process = subprocess.Popen(list(map(str, command)), env=self.environment, **options)
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def forage_lab(self, *arguments, **options):
        return self.start(sys.executable, "-m", "forage_lab", *arguments, **options)

    def send(self, kind, detail=0, **where):
        xtest.fake_input(self.x, kind, detail, **where)
        self.x.sync()

    def move(self, x, y):
        self.send(X.MotionNotify, x=round(x), y=round(y))

    def click(self, x, y, button=1, hold=0.005):
        self.move(x, y)
        self.press(button, hold)

    def press(self, button=1, hold=0.005):
        """Press and release where the pointer is. Returns the time at which the press was sent."""
        sent = time.perf_counter()
        self.send(X.ButtonPress, button)
        time.sleep(hold)
        self.send(X.ButtonRelease, button)
        # A busy window manager holds the click up. If the pointer moved meanwhile, X would
        # release the button at the new place, and the click would be lost.
        held = X.Button1Mask << (button - 1)
        wait_for(lambda: not self.x.screen().root.query_pointer().mask & held, "the release")
        return sent

    def key(self, name, hold=0.005):
        self.key_at(self.x.keysym_to_keycode(XK.string_to_keysym(name)), hold)

    def key_at(self, code, hold=0.005):
        """Press the physical key with this X key code, whatever the layout."""
        self.send(X.KeyPress, code)
        time.sleep(hold)
        self.send(X.KeyRelease, code)

    def screenshot(self):
        return ImageGrab.grab(xdisplay=self.name).convert("RGB")


class Booth(Desktop):
    """Two monitors side by side under a window manager. `screen = 1` is the right one.

    Each is `width` by `height`. Positions are the whole desktop's, so x on the right monitor
    starts at `width`. With `primary=1` the right monitor is the primary one, and so `screen = 0`.
    """

    def __init__(self, width=1280, height=800, primary=0):
        super().__init__(2 * width, height)
        self.width, self.height = width, height
        # Qt 5 looks for RandR outputs, of which Xvfb has one. Without RandR it asks Xinerama.
        self.environment["QT_XCB_NO_XRANDR"] = "1"
        for place, output in enumerate(["screen", "none"]):
            name = f"*M{place}" if place == primary else f"M{place}"
            shape = f"{width}/530x{height}/300+{place * width}+0"
            self.run("xrandr", "--setmonitor", name, shape, output)
        self.start("openbox", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_for(lambda: self._root_property("_NET_WORKAREA"), "the window manager")
        # While it starts, openbox can overlook a request until the next one wakes it.
        probe = self.x.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        wait_for(lambda: probe.map() or probe.get_attributes().map_state == X.IsViewable, "openbox")
        probe.unmap()  # Were it destroyed, the next window would get its id and confuse openbox.
        wait_for(lambda: not self._root_property("_NET_CLIENT_LIST").value, "an empty desktop")

    def run(self, *command):
        done = subprocess.run(
            list(map(str, command)), env=self.environment, check=True, capture_output=True
        )
        return done.stdout.decode()

    def pointer(self):
        where = self.x.screen().root.query_pointer()
        return where.root_x, where.root_y

    def _root_property(self, name):
        return self.x.screen().root.get_full_property(self.x.get_atom(name), X.AnyPropertyType)


class SecondMonitor(Booth):
    """A booth as its participant sees it: positions and screenshots are the right monitor's."""

    screen = 1

    def move(self, x, y):
        super().move(self.width + x, y)

    def screenshot(self):
        return super().screenshot().crop((self.width, 0, 2 * self.width, self.height))


class Follower:
    """Waits for a running session's events, each in turn."""

    def __init__(self, folder, process, desktop=None):
        self.folder, self.process, self.desktop, self.events = folder, process, desktop, []
        self._tail, self._passed = LogTail(folder), 0

    def next(self, *types):
        return wait_for(lambda: self._find(types), f"an event of type {types}")

    def advance_to_search(self):
        """Press Space through any pages. Returns the next `search_start` or `session_end`."""
        while (event := self.next("screen", "search_start", "session_end"))["type"] == "screen":
            self.desktop.key("space")
        return event

    def press_done(self, start):
        """Once the log shows that the search has lasted long enough for Done to count."""

        def late_enough():
            self.events += self._tail.read()
            return self.events[-1]["t"] > start["t"] + 0.25

        wait_for(late_enough, "Done to count")
        self.click(start["done_button"])

    def click(self, place):
        self.desktop.click(place["x"], place["y"])

    def skip_to_end(self):
        self.events += self._tail.read()
        self._passed = len(self.events)

    def _find(self, types):
        alive = self.process.poll() is None
        if (self.folder / "events.jsonl").exists():
            self.events += self._tail.read()
        for event in self.events[self._passed :]:
            self._passed += 1
            if event["type"] in types:
                return event
        assert alive, f"the runner exited with {self.process.returncode} before {types}"
        return None

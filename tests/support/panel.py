"""The real panel in its own process, worked with real X input as an experimenter would."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

from Xlib import XK, X

from tests.support.desktop import PATIENCE_S, Follower, wait_for

PROBE = Path(__file__).with_name("panel_probe.py")
ANSWER = "answer: "
TASK = "Forage Lab task"  # Its window's title.


def start_window_manager(desktop):
    desktop.start("openbox", stderr=subprocess.DEVNULL)
    managed = desktop.x.intern_atom("_NET_SUPPORTING_WM_CHECK")
    wait_for(lambda: desktop.x.screen().root.get_full_property(managed, 0), "openbox")


def focused_title(desktop):
    focus = desktop.x.get_input_focus().focus
    return "" if isinstance(focus, int) else focus.get_wm_name() or ""


class Participant(Follower):
    """Plays a task that the panel started."""

    def __init__(self, desktop, folder):
        super().__init__(folder, SimpleNamespace(poll=lambda: None), desktop)

    def window_box(self):
        """The left, top, width and height of the task's window, once it has the keyboard."""
        wait_for(lambda: focused_title(self.desktop) == TASK, "the task to have the keyboard")
        window, root = self.desktop.x.get_input_focus().focus, self.desktop.x.screen().root
        origin, size = root.translate_coords(window, 0, 0), window.get_geometry()
        return origin.x, origin.y, size.width, size.height

    def click(self, place):
        left, top, *_ = self.window_box()
        self.desktop.click(left + place["x"], top + place["y"])

    def find_one(self, search):
        self.click(target := next(item for item in search["items"] if item["target"]))
        assert self.next("click")["outcome"] == "hit"
        return target

    def leave(self, search):
        self.press_done(search)
        return self.next("search_end")


class Panel:
    def __init__(self, desktop, *arguments):
        self.desktop, self.printed = desktop, []
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = desktop.start(sys.executable, "-P", PROBE, *arguments, **pipes)
        self.ask("window().isVisible()")

    def ask(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        while not (line := self.process.stdout.readline()).startswith(ANSWER):
            assert line, "the panel has exited"
            self.printed.append(line)
        answer = json.loads(line.removeprefix(ANSWER))
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def switch_to(self):
        """Alt+Tab from the task."""
        alt = self.desktop.x.keysym_to_keycode(XK.XK_Alt_L)
        self.desktop.send(X.KeyPress, alt)
        self.desktop.key("Tab")
        self.desktop.send(X.KeyRelease, alt)
        wait_for(lambda: self.ask("window().isActiveWindow()"), "the panel to have the keyboard")

    def choose_screen(self, number):
        """On the rig page, with the arrow key."""
        choice = "window().pages['Rig']._screen"
        wait_for(lambda: self.find(name="Participant's screen"), "the rig page")
        self.ask(f"{choice}.setFocus()")
        for _ in range(number):
            self.desktop.key("Down")
        wait_for(lambda: self.ask(f"{choice}.currentData()") == number, f"screen {number}")

    def _xdotool(self, *action):
        subprocess.run(["xdotool", *map(str, action)], env=self.desktop.environment, check=True)

    def text(self):
        return "\n".join(widget["text"] for widget in self.ask("widgets()") if widget["text"])

    def wait_for_text(self, words):
        deadline = time.monotonic() + PATIENCE_S
        while words not in (shown := self.text()):
            assert time.monotonic() < deadline, f"{words!r} never showed in:\n{shown}"
            time.sleep(0.05)

    def places(self):
        """Each title in the sidebar, with its caption."""
        buttons = "window().sidebar.buttons.items()"
        return self.ask(f"{{title: made.accessibleDescription() for title, made in {buttons}}}")

    def find(self, **wanted):
        return [w for w in self.ask("widgets()") if wanted.items() <= w.items()]

    def press(self, text, which=0):
        self._click(f"{text} button", which, text=text, button=True, enabled=True)

    def _click(self, what, which=0, **wanted):
        """Only once the pointer is on it: Qt may not yet know where a new window was placed."""
        aimed_at = None

        def aimed():
            nonlocal aimed_at
            if not (found := self.find(**wanted)):
                return False
            if found[which]["at"] != aimed_at:
                self.desktop.move(*(aimed_at := found[which]["at"]))
                return False
            return found[which]["pointed_at"]

        self._take_hand_away()
        wait_for(aimed, f"the pointer to be on the {what}")
        self.desktop.press()

    def _take_hand_away(self):
        """The panel ignores a click on a button that has come under a resting pointer."""

        def away():
            self.desktop.move(*self.ask("describe(window().sidebar.name)")["at"])
            return self.ask("window().click_guard.aimed_at is None")

        wait_for(away, "the pointer to leave its button")

    def type(self, name, text):
        self._click(f"{name} field", name=name)
        wait_for(lambda: self.find(name=name, focused=True), f"the cursor in {name}")
        self._xdotool("key", "ctrl+a", "type", "--delay", 1, text.replace("\n", "\r"))
        wait_for(lambda: self.find(name=name, text=text), f"{text} in {name}")

    def choose(self, name, text):
        """From a drop-down list, with the arrow key."""
        wait_for(lambda: self.find(name=name), name)
        self.ask(f"named({name!r}).setFocus()")
        self.desktop.key("Home")
        for _ in range(self.ask(f"named({name!r}).findText({text!r})")):
            self.desktop.key("Down")
        wait_for(lambda: self.find(name=name, text=text), f"{text} in {name}")

    def beyond_the_tab_key(self):
        """The controls on the screen that pressing Tab again and again never reaches."""
        focus, reached = "place_of(QApplication.focusWidget())", []
        while (now := self.ask(focus)) not in reached:
            reached.append(now)
            self.desktop.key("Tab")
            wait_for(lambda now=now: self.ask(focus) != now, "Tab to move on")
        return [words for place, words in self.ask("controls()") if place not in reached]

    def answer_dialog(self, text):
        """Type into the dialog that is opening, and press Enter."""
        wait_for(
            lambda: self.ask("bool((d := QApplication.activeModalWidget()) and d.isActiveWindow())")
        )
        self._xdotool("key", "ctrl+a", "type", "--delay", 1, text)

        def accepted():  # The first Enter may only close a list of completions.
            self.desktop.key("Return")
            time.sleep(0.5)
            return self.ask("QApplication.activeModalWidget() is None")

        wait_for(accepted, "the dialog to close")

    def task_pid(self):
        """The detached task outlives the panel, so it is ended with the desktop."""
        pid = wait_for(
            lambda: self.ask("window().state.launch and window().state.launch.process.pid")
        )
        self.desktop.callback(_end, pid)
        return pid


def _end(pid):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)

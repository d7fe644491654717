"""Gaze in the real panel, from a session with ioHub's mouse-driven tracker."""

import numpy as np
import pytest
from Xlib import X

from forage_lab.core.record import Command, send_command
from forage_lab.panel.style import BLUE
from tests.support.desktop import Booth, wait_for
from tests.support.eye_tracking import (
    QUICK_CALIBRATION,
    follow_dots,
    look_at,
    page_named,
    press_done,
    start_tracked,
    tracker_process,
)
from tests.support.panel import Panel


class ParticipantsSide(Booth):
    """The task is on the left monitor, and the panel on the right."""

    def screenshot(self):
        return super().screenshot().crop((0, 0, self.width, self.height))

    def panel_picture(self):
        return super().screenshot().crop((self.width, 0, 2 * self.width, self.height))


def gaze_pixels(panel, picture, page):
    """How many pixels of the participant's display, as the page draws it, have gaze's colour."""
    view = f"window().pages['{page}'].view.mirror"
    left, top, right, bottom = panel.ask(f"describe({view})")["box"]
    inside = picture.crop((left - panel.desktop.width, top, right - panel.desktop.width, bottom))
    off = np.abs(np.asarray(inside, int) - tuple(bytes.fromhex(BLUE[1:])))
    return (off < 32).all(axis=2).sum()  # Antialiasing pales a thin line.


@pytest.mark.long
def test_the_panel_shows_gaze_its_loss_and_a_failure_and_asks_for_calibration(tmp_path):
    with ParticipantsSide() as desktop:
        run = start_tracked(desktop, tmp_path, "calibrate = false", QUICK_CALIBRATION)
        start = run.advance_to_search()
        panel = Panel(desktop, "panel", tmp_path)
        panel.ask(f"window().move({desktop.width}, 0)")
        panel.ask(f"window().resize({desktop.width - 10}, {desktop.height - 30})")

        def shows_gaze(page):
            (picture := desktop.panel_picture()).save(tmp_path / f"{page}.png")
            return gaze_pixels(panel, picture, page) > 200

        panel.wait_for_text("Searching")
        for item in start["items"][:8]:
            look_at(run, round(item["x"]), round(item["y"]))
        wait_for(lambda: shows_gaze("Live"), "gaze in the live view")

        desktop.move(5, 5)
        for button in (1, 3):
            desktop.send(X.ButtonPress, button)
        panel.wait_for_text("Gaze is lost")
        desktop.panel_picture().save(tmp_path / "lost.png")
        for button in (1, 3):
            desktop.send(X.ButtonRelease, button)
        wait_for(lambda: "Gaze is lost" not in panel.text(), "the notice to go")

        look_at(run, 600, 300)
        run.skip_to_end()
        send_command(run.folder, Command(name="pause"))  # A search keeps the pointer to itself.
        run.next("command")
        press_done(run, start)
        run.next("pause")
        panel.press("Calibrate")
        panel.wait_for_text("will be calibrated before the next trial")
        panel.press("Continue")
        page_named(run, "calibration")
        desktop.screenshot().save(tmp_path / "page.png")
        desktop.key("space")
        follow_dots(run, offset=(56, 0))  # Two degrees.
        panel.wait_for_text("The calibration is poor. Gaze was off by 2.0° on average")
        page_named(run, "calibration_poor")
        desktop.panel_picture().save(tmp_path / "poor.png")
        desktop.key("space")

        run.advance_to_search()
        tracker_process(run).kill()
        panel.wait_for_text("The eye tracker failed")
        assert panel.find(text="Calibrate", enabled=False)
        run.process.kill()
        panel.wait_for_text("Crashed")
        assert panel.ask("window().pages['Live'].figures[\"Ideal observer's stop\"].text()") == "–"
        panel.ask("window().state.replay(window().state.feed.folder)")
        wait_for(lambda: shows_gaze("Replay"), "gaze in replay")
        assert not panel.ask("'psychopy' in __import__('sys').modules")

import json
import subprocess

import pytest

from forage_lab.catalog import load_protocol
from forage_lab.errors import ForageLabError
from forage_lab.panel.logic.rig_form import rig_from, typed_from
from forage_lab.protocol import Rig
from forage_lab.scene import Size
from forage_lab.window.rig_check import judge_clicks, judge_fit, judge_frames, judge_scaling
from tests.support.desktop import wait_for
from tests.support.panel import Panel

FRAME = 1 / 60
FULL_HD = Size(1920, 1080)


def shows_dot(picture, dot):
    """On white, since a window that is just opening is black all over."""
    beside = dot[0] + 20, dot[1]
    return (picture.getpixel(dot), picture.getpixel(beside)) == ((0, 0, 0), (255, 255, 255))


def test_a_rig_is_read_as_people_type_it():
    rig = rig_from({"width_cm": " 53,1 ", "distance_cm": "57", "window_px": "800 x 600"}, 1)
    assert rig == Rig(width_cm=53.1, distance_cm=57, screen=1, window_px=[800, 600])
    assert rig_from(typed_from(rig), 1) == rig
    with pytest.raises(ForageLabError, match=r"Viewing distance \(cm\): .* 10"):
        rig_from({"width_cm": "53", "distance_cm": "0.57"}, 0)


@pytest.mark.parametrize(
    ("intervals", "renderer", "verdicts"),
    [
        ([FRAME] * 100, "GeForce", ["pass", "pass"]),
        ([FRAME] * 95 + [2 * FRAME] * 5, "GeForce", ["pass", "warn"]),
        ([FRAME] * 80 + [2 * FRAME] * 20, "GeForce", ["pass", "fail"]),
        ([1 / 30] * 100, "GeForce", ["warn", "pass"]),
        ([0.0003] * 100, "GeForce", ["warn", "warn"]),
        ([FRAME] * 100, "llvmpipe (LLVM 15)", ["warn", "warn"]),
    ],
)
def test_frames_are_judged(intervals, renderer, verdicts):
    checks = judge_frames(intervals, renderer)
    assert [check.verdict for check in checks] == verdicts
    assert all(check.remedy for check in checks if check.verdict != "pass")


def test_clicks_scaling_and_fit_are_judged():
    clicked = ([1, 2, 3, 4], [1], [], [10, 470])
    assert [judge_clicks(errors).verdict for errors in clicked] == ["pass", "warn", "warn", "fail"]
    assert judge_scaling(FULL_HD, FULL_HD, Size(3840, 2160), 100).verdict == "warn"
    assert judge_scaling(FULL_HD, FULL_HD, FULL_HD, 150).verdict == "warn"
    # 29.8 cm of height at 100 cm is 17°, and the display needs over 19°.
    far = Rig(width_cm=53, distance_cm=100, screen=0)
    assert judge_fit(load_protocol("tl-search"), far, FULL_HD).verdict == "fail"
    assert judge_fit(load_protocol("map-search-1"), far, Size(1366, 768)).verdict == "warn"


def test_a_missing_screen_fails_with_its_remedy(desktop, tmp_path):
    (tmp_path / "rig.toml").write_text("width_cm = 40\ndistance_cm = 50\nscreen = 1\n")
    process = desktop.forage_lab("check-rig", "--study", tmp_path, "--json", stdout=subprocess.PIPE)
    screen = json.loads(process.communicate()[0])[0]
    assert (process.returncode, screen["verdict"]) == (3, "fail")
    assert "Connect the participant's screen" in screen["remedy"]


@pytest.mark.long
def test_the_check_ends_by_itself_when_nobody_clicks(desktop, tmp_path):
    (tmp_path / "rig.toml").write_text("width_cm = 40\ndistance_cm = 50\nscreen = 0\n")
    process = desktop.forage_lab(
        "check-rig", "--study", tmp_path, "--wait=1", stdout=subprocess.PIPE
    )
    assert b"WARN  Click positions: 0 of 4 corners" in process.communicate()[0]
    assert process.returncode == 0


@pytest.mark.long
def test_the_panel_matches_a_card_and_checks_the_rig(desktop, tmp_path):
    panel = Panel(desktop, "panel", tmp_path)
    panel.press("Rig")
    panel.press("Match a card…")
    panel.wait_for_text("Hold a bank card")
    panel.ask("QApplication.activeModalWidget().slider.setValue(256)")
    desktop.key("Return")
    wait_for(lambda: panel.find(name="Picture width (cm)", text="42.8"))  # Five cards of 8.56 cm.
    wait_for(lambda: panel.ask("QApplication.activeWindow() is window()"))
    panel.type("Viewing distance (cm)", "50")
    panel.press("Save and check")
    for dot in (40, 40), (1240, 40), (1240, 760), (40, 760):
        wait_for(lambda dot=dot: shows_dot(desktop.screenshot(), dot), f"a dot at {dot}")
        desktop.click(*dot)
    panel.wait_for_text("Click positions: within 0 px at all four corners")
    assert "the window has its true 1280 × 800 pixels" in panel.text()

"""Checking a booth before anyone's hour depends on it. Each finding comes with its remedy."""

import ctypes
import math
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from forage_lab.errors import ForageLabError
from forage_lab.map_search.layout import Layout as MapLayout
from forage_lab.map_search.settings import MapProtocol
from forage_lab.protocol import Protocol, Rig
from forage_lab.runner.stage import Stage
from forage_lab.scene import BLACK, Circle, Size, page
from forage_lab.script import Click, Key
from forage_lab.tl_search.display import Layout as TLLayout
from forage_lab.tl_search.settings import TLProtocol
from forage_lab.window.screens import screen_size, window_size

FRAMES = 180
DOT_RADIUS_PX, DOT_INSET_PX = 10, 40
CLICK_TOLERANCE_PX = 15  # A hand's error. Scaling by 125% puts the far corner hundreds off.
_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "software", "gdi generic", "basic render")


@dataclass(frozen=True)
class Check:
    name: str
    verdict: Literal["pass", "warn", "fail"]
    finding: str
    remedy: str = ""


def check_rig(rig: Rig, protocols: Sequence[Protocol], study: Path, wait_s: float) -> list[Check]:
    """Every check. The window waits up to `wait_s` for each click, and then closes by itself."""
    try:
        screen = screen_size(rig.screen)
        window = window_size(rig, screen)
    except ForageLabError as error:
        return [Check("Screen", "fail", "it cannot be opened", str(error)), judge_disk(study)]
    return [
        *(judge_fit(protocol, rig, screen) for protocol in protocols),
        *_measure(rig, protocols[0], window, wait_s),
        judge_disk(study),
    ]


def _measure(rig: Rig, protocol: Protocol, expected: Size, wait_s: float) -> Iterator[Check]:
    from forage_lab.window.stage import WindowStage  # Loading PsychoPy takes seconds.

    with WindowStage(rig, protocol.text) as stage:
        scene = page(stage.size, "Checking the screen", "Timing its frames…", "")
        onsets = [stage.show(scene) for _ in range(FRAMES + 1)]
        yield from judge_frames(np.diff(onsets).tolist(), stage.renderer)
        yield judge_clicks(_click_errors(stage, wait_s))
        yield judge_scaling(expected, stage.size, stage.drawn_size, _system_scaling())


def judge_fit(protocol: Protocol, rig: Rig, screen: Size) -> Check:
    name, window = f"Fit of {protocol.name}", window_size(rig, screen)
    degree = rig.pixels_per_degree(screen.width)
    spans = f"{window.width / degree:.0f}° × {window.height / degree:.0f}°"
    try:
        if isinstance(protocol, TLProtocol):
            TLLayout.fit(protocol.display, window, degree)
        elif isinstance(protocol, MapProtocol):
            side = MapLayout.fit(protocol.map_px, window).map.width
            if side < protocol.map_px:
                remedy = "Sessions record the scale. For the full size, use a taller screen."
                return Check(name, "warn", f"maps are {side} px, not {protocol.map_px}", remedy)
    except ForageLabError as error:
        return Check(name, "fail", "it does not fit", str(error))
    return Check(name, "pass", f"the window spans {spans}, at {degree:.1f} pixels a degree")


def judge_frames(intervals: Sequence[float], renderer: str) -> list[Check]:
    frame = float(np.median(intervals))
    if frame < 1 / 400 or any(word in renderer.lower() for word in _SOFTWARE_RENDERERS):
        finding = f"flips do not follow a screen's refresh ({renderer})"
        remedy = "Install the graphics driver, turn on vertical sync, and avoid remote desktops."
        unknown = Check("Dropped frames", "warn", "not measurable without vertical sync", remedy)
        return [Check("Refresh rate", "warn", finding, remedy), unknown]
    rate = Check("Refresh rate", "pass", f"{1 / frame:.1f} Hz")
    if 1 / frame < 58:
        rate = Check(
            rate.name, "warn", rate.finding, "Choose 60 Hz or more in the display settings."
        )
    late = sum(interval > 1.5 * frame for interval in intervals)
    finding, share = f"{late} of {len(intervals)}", late / len(intervals)
    if share <= 0.01:
        return [rate, Check("Dropped frames", "pass", finding)]
    remedy = "Close other programs, plug the computer in, and turn off power saving."
    return [rate, Check("Dropped frames", "warn" if share <= 0.1 else "fail", finding, remedy)]


def judge_clicks(errors: Sequence[float]) -> Check:
    """`errors` are pixels from each corner's dot, for as many as were clicked."""
    name, worst = "Click positions", max(errors, default=0)
    if worst > CLICK_TOLERANCE_PX:
        remedy = "If you did click the dots, set display scaling to 100%, log in again and recheck."
        return Check(name, "fail", f"up to {worst:.0f} px from the dot", remedy)
    if len(errors) < 4:
        remedy = "Run the check again, and click each dot."
        return Check(name, "warn", f"{len(errors)} of 4 corners were clicked", remedy)
    return Check(name, "pass", f"within {worst:.0f} px at all four corners")


def judge_scaling(expected: Size, window: Size, drawn: Size, system_percent: int) -> Check:
    name, remedy = "Display scaling", "Set the screen to its native resolution, at 100% scaling."
    if not expected == window == drawn:
        sizes = "{} × {} px were asked for; the window has {} × {}, drawn as {} × {}"
        return Check(name, "warn", sizes.format(*expected, *window, *drawn), remedy)
    if system_percent != 100:
        remedy = f"The task ignores it. If the click positions fail: {remedy}"
        return Check(name, "warn", f"Windows is set to {system_percent}%", remedy)
    return Check(name, "pass", "the window has its true {} × {} pixels".format(*window))


def judge_disk(study: Path) -> Check:
    existing = next(folder for folder in (study, *study.resolve().parents) if folder.exists())
    free_gb = shutil.disk_usage(existing).free / 1e9
    finding = f"{free_gb:.1f} GB free"
    if free_gb >= 2:
        return Check("Disk space", "pass", finding)
    remedy = "Free some space, or keep the study on another disk."
    return Check("Disk space", "warn" if free_gb >= 0.1 else "fail", finding, remedy)


def corners(window: Size) -> list[tuple[int, int]]:
    right, bottom = window.width - DOT_INSET_PX, window.height - DOT_INSET_PX
    return [
        (DOT_INSET_PX, DOT_INSET_PX),
        (right, DOT_INSET_PX),
        (right, bottom),
        (DOT_INSET_PX, bottom),
    ]


def _click_errors(stage: Stage, wait_s: float) -> list[float]:
    errors, last = list[float](), (math.inf, math.inf)
    for number, (x, y) in enumerate(corners(stage.size), 1):
        scene = page(stage.size, "Click the dot", f"Corner {number} of 4", "Escape skips this.")
        asked = stage.now()
        onset = stage.show(scene.plus(Circle(x, y, DOT_RADIUS_PX, BLACK)))
        while len(errors) < number:
            match stage.listen(onset + wait_s):
                case None | Key(name="escape"):
                    return errors
                case Click(t) if t < asked:
                    pass
                # A press where the last one was is the second half of a double click.
                case Click() as click if math.dist((click.x, click.y), last) > DOT_RADIUS_PX:
                    last = click.x, click.y
                    errors.append(math.dist(last, (x, y)))
    return errors


def _system_scaling() -> int:
    if sys.platform == "win32":
        return ctypes.windll.shcore.GetScaleFactorForDevice(0)
    return 100

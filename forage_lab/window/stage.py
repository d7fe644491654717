"""The real stage: a PsychoPy window, its input, and the clock that stamps both."""

import gc
import time
from collections import deque
from collections.abc import Callable
from typing import Any, Self

from PIL import Image
from psychopy import logging, monitors, visual
from pyglet import gl

from forage_lab.core.errors import ForageLabError
from forage_lab.core.monitors import window_size
from forage_lab.core.protocol import Rig, SharedText
from forage_lab.core.protocol.rig import EyeTracker
from forage_lab.core.scene import WHITE, Scene, Size
from forage_lab.core.script import Input, Release
from forage_lab.runner.stage import Report
from forage_lab.window.drawing import Painter
from forage_lab.window.input import InputQueue
from forage_lab.window.iohub.link import IoHubTracker
from forage_lab.window.native import native_windows
from forage_lab.window.screens import SHORTEST_FRAME_S, Monitor, find_monitor

PUMP_EVERY_S = 0.0005
_LOOK_UP_EVERY_S = 0.05
_MOST_MOVEMENTS_WAITING = 100_000  # In case their recording fails, and nobody takes them.


def _open_window(rig: Rig, monitor: Monitor) -> Any:
    with native_windows():
        window = visual.Window(
            size=[side // monitor.pixels_per_point for side in window_size(rig, monitor.size)],
            screen=monitor.pyglet_index,
            fullscr=rig.window_px is None,
            monitor=monitors.Monitor("forage-lab", rig.width_cm, rig.distance_cm, autoLog=False),
            units="pix",
            color=WHITE,
            colorSpace="rgb255",
            title="Forage Lab task",
            allowGUI=True,
            checkTiming=False,
            autoLog=False,
        )
    window.useRetina = False  # Or else its "pix" would be points, of two pixels each.
    try:
        window.winHandle.settle()
    except ForageLabError:
        window.close()
        raise
    return window


class WindowStage:
    """Flips only when the scene changes, since input cannot be stamped while a flip blocks.

    With a `speed` above 1 the clock runs fast, for simulated participants.
    """

    def __init__(self, rig: Rig, text: SharedText, speed: float = 1.0) -> None:
        logging.console.setLevel(logging.ERROR)
        monitor = find_monitor(rig.screen)
        self.window = _open_window(rig, monitor)
        self._handle, self._speed = self.window.winHandle, speed
        scale = monitor.pixels_per_point
        self.size = Size(self._handle.width * scale, self._handle.height * scale)
        self.screen_width = monitor.size.width
        self.look_up_every = _LOOK_UP_EVERY_S * speed
        self._painter = Painter(self.window, self.size, text)
        self.on_pump: Callable[[], None] = lambda: None
        self._pointer: bool | None = None
        self._confinement_wanted = self._confined = False
        self.take_keyboard()
        self.frame_s = self._measure_frame()
        self._input = InputQueue(self._handle, self.now, scale)
        self._input.set_keyboard(self._handle.has_keyboard())
        # A full collection takes over 100 ms. From here on the collector runs only in `rest`.
        gc.freeze()
        gc.disable()

    @property
    def drawn_size(self) -> Size:
        """The pixels that are really drawn. It differs from `size` if the system scales them."""
        return Size(*map(int, self.window.frameBufferSize))

    @property
    def renderer(self) -> str:
        return gl.gl_info.get_renderer()

    def now(self) -> float:
        return time.perf_counter() * self._speed

    def prepare(self, scene: Scene) -> None:
        self._painter.prepare(scene)

    def show(self, scene: Scene, at: float | None = None) -> float:
        self._painter.draw(scene)
        if at is not None:
            gl.glFinish()
            # A flip waits for the next refresh, half a frame away on average.
            while self.now() < at - self.frame_s / 2 * self._speed:
                self._pump()
        if scene.pointer != self._pointer:  # Not after the flip, where it would delay a marker.
            self.window.mouseVisible = self._pointer = scene.pointer
        self._input.check_for_stall()  # One that is found after this may have delayed the stamp.
        self.window.flip()
        self._handle.dispatch_events()  # Presses made during the flip are stamped before onset.
        return self.now()

    def photograph(self, scene: Scene) -> Image.Image:
        """What the graphics card draws for `scene`, at the window's size. It is not shown."""
        self._painter.draw(scene)
        picture = self.window.getMovieFrame(buffer="back")
        self.window.movieFrames.clear()
        self.window.clearBuffer()
        return picture.convert("RGB").resize(self.size)

    def listen(self, until: float) -> Input | Release | Report | None:
        waiting = self._input.waiting
        self._take_events()
        while not waiting and self.now() < until:
            self._pump()
        return waiting.popleft() if waiting and waiting[0].t <= until else None

    def repeat_reports(self) -> None:
        self._input.repeat_reports()

    def follow_pointer(self) -> deque[tuple[float, float, float]]:
        self._input.movements = deque(maxlen=_MOST_MOVEMENTS_WAITING)
        return self._input.movements

    def open_eye_tracker(self, rig: Rig, settings: EyeTracker) -> IoHubTracker:
        scale = self.size.width // self._handle.width
        return IoHubTracker(rig, settings, self._handle.get_location, scale, self._pump)

    def rest(self) -> None:
        gc.collect()

    def take_keyboard(self) -> None:
        self._handle.take_keyboard()

    def confine_pointer(self, wanted: bool) -> None:
        # A smaller window is for trying things out, and may share its monitor with the panel.
        self._confinement_wanted = wanted and self._handle.fullscreen
        self._update_confinement()

    def close(self) -> None:
        gc.enable()
        self.confine_pointer(False)
        self.window.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _pump(self) -> None:
        time.sleep(PUMP_EVERY_S)
        self._take_events()

    def _take_events(self) -> None:
        self._handle.dispatch_events()
        self._input.check_for_stall()
        self._update_confinement()
        self.on_pump()

    def _update_confinement(self) -> None:
        """It fails while another program holds the pointer, and so is tried again."""
        wanted = self._confinement_wanted and self._input.has_keyboard and self._input.visible
        if wanted != self._confined:
            self._confined = self._handle.confine_pointer(wanted)

    def _measure_frame(self) -> float:
        """The time from one flip to the next, or 0 if flips do not wait for a refresh."""
        intervals = []
        for _ in range(15):
            before = time.perf_counter()
            self.window.flip()
            intervals.append(time.perf_counter() - before)
        median = sorted(intervals)[len(intervals) // 2]
        return median if median >= SHORTEST_FRAME_S else 0.0

"""The real stage: a PsychoPy window, its input, and the clock that stamps both."""

import gc
import time
from typing import Self

from PIL import Image
from psychopy import logging, monitors, visual
from pyglet import gl

from forage_lab.protocol import Rig, SharedText
from forage_lab.runner.stage import Focus
from forage_lab.scene import WHITE, Scene, Size
from forage_lab.script import Input
from forage_lab.window.drawing import Painter
from forage_lab.window.input import InputQueue
from forage_lab.window.screens import screen_size, window_size

PUMP_EVERY_S = 0.0005
_LOOK_UP_EVERY_S = 0.05
# Flips that return faster than this are not waiting for a screen's refresh.
_SHORTEST_FRAME_S = 1 / 400


class WindowStage:
    """Flips only when the scene changes, since input cannot be stamped while a flip blocks.

    With a `speed` above 1 the clock runs fast, for simulated participants.
    """

    def __init__(self, rig: Rig, text: SharedText, speed: float = 1.0) -> None:
        logging.console.setLevel(logging.ERROR)
        screen = screen_size(rig.screen)
        self.window = visual.Window(
            size=window_size(rig, screen),
            screen=rig.screen,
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
        self._handle, self._speed = self.window.winHandle, speed
        self.size = Size(self._handle.width, self._handle.height)
        self.screen_width = screen.width
        self.look_up_every = _LOOK_UP_EVERY_S * speed
        self._input = InputQueue(self._handle, self.now)
        self._painter = Painter(self.window, self.size, text)
        self._pointer: bool | None = None
        self.frame_s = self._measure_frame()
        # A full collection takes over 100 ms. From here on the collector runs only in `rest`.
        gc.freeze()
        gc.disable()

    @property
    def drawn_size(self) -> Size:
        """Larger than `size` where the system scales the window, as on a Retina screen."""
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
        self.window.flip()
        self._handle.dispatch_events()  # Presses made during the flip are stamped before onset.
        onset = self.now()
        if scene.pointer != self._pointer:
            self.window.mouseVisible = self._pointer = scene.pointer
        return onset

    def photograph(self, scene: Scene) -> Image.Image:
        """What the graphics card draws for `scene`, at the window's size. It is not shown."""
        self._painter.draw(scene)
        picture = self.window.getMovieFrame(buffer="back")
        self.window.movieFrames.clear()
        self.window.clearBuffer()
        return picture.convert("RGB").resize(self.size)

    def listen(self, until: float) -> Input | Focus | None:
        waiting = self._input.waiting
        self._handle.dispatch_events()
        while not waiting and self.now() < until:
            self._pump()
        return waiting.popleft() if waiting and waiting[0].t <= until else None

    def rest(self) -> None:
        gc.collect()

    def take_keyboard(self) -> None:
        self._handle.activate()

    def close(self) -> None:
        gc.enable()
        self.window.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _pump(self) -> None:
        time.sleep(PUMP_EVERY_S)
        self._handle.dispatch_events()

    def _measure_frame(self) -> float:
        """The time from one flip to the next, or 0 if flips do not wait for a refresh."""
        intervals = []
        for _ in range(15):
            before = time.perf_counter()
            self.window.flip()
            intervals.append(time.perf_counter() - before)
        median = sorted(intervals)[len(intervals) // 2]
        return median if median >= _SHORTEST_FRAME_S else 0.0

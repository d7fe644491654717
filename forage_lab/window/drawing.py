"""Drawing scenes with PsychoPy stimuli, which are reused because new ones leak memory."""

from collections import defaultdict
from typing import Any

from psychopy import visual

from forage_lab.protocol import SharedText
from forage_lab.scene import Circle, Picture, Rectangle, Scene, Shape, Size, Text

_SMALLEST_TEXT_PX = 8


class Painter:
    def __init__(self, window: Any, size: Size, text: SharedText) -> None:
        self._window, self._size, self._text = window, size, text
        self._ready: dict[Shape, Any] = {}
        self._spare = defaultdict[type, list[Any]](list)
        self._upcoming: tuple[Shape, ...] = ()

    def prepare(self, scene: Scene) -> None:
        self._upcoming = scene.shapes
        for shape in _visible(scene):
            self._stimulus(shape)

    def draw(self, scene: Scene) -> None:
        """Into the back buffer."""
        for shape in self._ready.keys() - {*scene.shapes, *self._upcoming}:
            self._spare[type(shape)].append(self._ready.pop(shape))
        if tuple(self._window.color) != scene.background:
            self._window.color = scene.background
            self._window.clearBuffer()
        for shape in _visible(scene):
            self._stimulus(shape).draw()

    def _stimulus(self, shape: Shape) -> Any:
        if shape not in self._ready:
            spare = self._spare[type(shape)]
            stimulus = self._ready[shape] = spare.pop() if spare else self._new(shape)
            self._configure(stimulus, shape)
        return self._ready[shape]

    def _new(self, shape: Shape) -> Any:
        common = {"win": self._window, "units": "pix", "autoLog": False}
        match shape:
            case Rectangle():
                return visual.Rect(**common, colorSpace="rgb255", interpolate=False)
            case Circle():
                return visual.Circle(**common, colorSpace="rgb255", edges=48)
            case Picture():
                return visual.ImageStim(**common, interpolate=False)
            case Text():
                style = "Arabic" if self._text.right_to_left else "LTR"
                return visual.TextStim(
                    **common,
                    text="",
                    font=self._text.font,
                    languageStyle=style,
                    colorSpace="rgb255",
                )

    def _configure(self, stimulus: Any, shape: Shape) -> None:
        place = shape if isinstance(shape, Circle) else shape.box
        stimulus.pos = (place.x - self._size.width / 2, self._size.height / 2 - place.y)
        if isinstance(shape, Rectangle | Circle):
            stimulus.fillColor, stimulus.lineColor = shape.fill, shape.outline
            stimulus.lineWidth = shape.line_width
        match shape:
            case Rectangle(box):
                stimulus.size = (box.width, box.height)
            case Circle(radius=radius):
                stimulus.size = (2 * radius, 2 * radius)
            case Picture(box=box):
                stimulus.image = shape.render()
                stimulus.size = (box.width, box.height)
            case Text():
                _set_text(stimulus, shape)


def _visible(scene: Scene) -> list[Shape]:
    # Given empty text, a reused TextStim would go on showing its old words.
    return [shape for shape in scene.shapes if not isinstance(shape, Text) or shape.text.strip()]


def _set_text(stimulus: Any, shape: Text) -> None:
    stimulus.text = ""  # Each of the settings below lays the text out again.
    stimulus.color, stimulus.alignText = shape.colour, shape.align
    stimulus.bold, stimulus.wrapWidth = shape.bold, shape.box.width
    height = round(shape.size)
    while True:
        stimulus.height = height
        stimulus.text = shape.text
        width_used, height_used = stimulus.boundingBox
        fits = width_used <= shape.box.width + 1 and height_used <= shape.box.height
        if fits or height <= _SMALLEST_TEXT_PX:
            return
        height = int(height * 0.92)

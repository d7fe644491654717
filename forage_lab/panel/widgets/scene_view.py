"""Drawing a `Scene` with Qt, at any size: for the live view, replay and the preview."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image
from PyQt5.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt5.QtGui import QBrush, QColor, QImage, QPainter, QPaintEvent, QPen, QPixmap
from PyQt5.QtWidgets import QSizePolicy, QWidget

from forage_lab.core.record.samples import Samples
from forage_lab.core.scene import Circle, Lettering, Picture, Rectangle, Scene, Shape, Size, Text
from forage_lab.panel.style import LINE, MUTED

_MARGIN_PX = 12
_TRACE_PX = 1.5
_MOST_TRACE_POINTS = 4000  # A longer trace is thinned, so that replay keeps its pace.


@dataclass(frozen=True)
class TraceStyle:
    """How samples are drawn over a scene: as a line, with a dot at the latest."""

    label: str
    colour: str
    dot_px: float = 4


class SceneView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)
        self.setMinimumSize(280, 180)
        self.scene, self._message = Scene(()), ""
        self._frame = QRectF()
        self._shapes: list[Shape] = []
        self.traces: Sequence[tuple[TraceStyle, Samples]] = ()
        self._pictures: dict[Hashable, tuple[Image.Image, QPixmap]] = {}

    def show_scene(self, scene: Scene, window: Size | None = None) -> None:
        """The whole `window`, or without one, only the part that has something in it."""
        frame = QRectF(0, 0, *window) if window else _extent(scene)
        if (scene, frame, "") != (self.scene, self._frame, self._message):
            self.scene, self._frame, self._message = scene, frame, ""
            self._shapes = [_drawable(shape, scene.lettering) for shape in scene.shapes]
            keys = {shape.key for shape in self._shapes if isinstance(shape, Picture)}
            self._pictures = {key: kept for key, kept in self._pictures.items() if key in keys}
            self.update()

    def show_traces(self, traces: Sequence[tuple[TraceStyle, Samples]]) -> None:
        if traces or self.traces:
            self.traces = traces
            self.update()

    def show_message(self, message: str) -> None:
        if message != self._message:
            self.scene, self._message = Scene(()), message
            self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            if not self.scene.shapes:
                painter.setPen(QColor(MUTED))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(40, 0, -40, 0), flags, self._message)
                return
            frame = self._frame
            scale = min(self.width() / frame.width(), self.height() / frame.height())
            painter.setRenderHints(QPainter.Antialiasing | QPainter.SmoothPixmapTransform)
            painter.translate(QRectF(self.rect()).center())
            painter.scale(scale, scale)
            painter.translate(-frame.center())
            painter.setClipRect(frame)
            painter.fillRect(frame, QColor(*self.scene.background))
            for shape in self._shapes:
                self._draw(painter, shape, scale)
            for style, samples in self.traces:
                _draw_trace(painter, style, samples, scale)
            if frame.topLeft().isNull():
                painter.setPen(QPen(QColor(LINE), 2 / scale))
                painter.setBrush(QBrush())
                painter.drawRect(frame)

    def _draw(self, painter: QPainter, shape: Shape, scale: float) -> None:
        if isinstance(shape, Rectangle | Circle):
            width = max(shape.line_width, 1 / scale)
            no_pen = QPen(Qt.PenStyle.NoPen)
            painter.setPen(QPen(QColor(*shape.outline), width) if shape.outline else no_pen)
            painter.setBrush(QBrush(QColor(*shape.fill)) if shape.fill else QBrush())
        match shape:
            case Rectangle(box):
                painter.drawRect(QRectF(*box))
            case Circle(x, y, radius):
                painter.drawEllipse(QPointF(x, y), radius, radius)
            case Picture(box=box):
                pixmap = self._pixmap(shape, scale * self.devicePixelRatioF())
                painter.drawPixmap(QRectF(*box), pixmap, QRectF(pixmap.rect()))

    def _pixmap(self, picture: Picture, scale: float) -> QPixmap:
        """Shrunk beforehand, since QPainter skips pixels and would break up thin bars."""
        size = max(round(picture.box.width * scale), 1), max(round(picture.box.height * scale), 1)
        image, pixmap = self._pictures.get(picture.key) or (picture.render(), QPixmap())
        if (pixmap.width(), pixmap.height()) != size:
            pixels = image.convert("RGBA").resize(size, Image.Resampling.HAMMING).tobytes()
            pixmap = QPixmap.fromImage(QImage(pixels, *size, 4 * size[0], QImage.Format_RGBA8888))
            self._pictures[picture.key] = image, pixmap
        return pixmap


def _draw_trace(painter: QPainter, style: TraceStyle, samples: Samples, scale: float) -> None:
    """The line is broken where the position is missing."""
    kept = samples[:: -(len(samples) // _MOST_TRACE_POINTS + 1)][::-1]
    known = np.isfinite(kept["x"]) & np.isfinite(kept["y"])
    x, y = kept["x"], kept["y"]
    steps = np.column_stack([x[:-1], y[:-1], x[1:], y[1:]])[known[:-1] & known[1:]]
    painter.setPen(QPen(QColor(style.colour), _TRACE_PX / scale))
    # With a pen this wide, one polyline takes Qt thirty times as long as its separate steps.
    for step in steps.tolist():
        painter.drawLine(QLineF(*step))
    if style.dot_px and known[-1:].any():
        painter.setBrush(QColor(style.colour))
        radius = style.dot_px / scale
        painter.drawEllipse(QPointF(x[-1], y[-1]), radius, radius)


def _drawable(shape: Shape, lettering: Lettering) -> Shape:
    if not isinstance(shape, Text):
        return shape
    from forage_lab.core.text.layout import text_picture  # The panel starts sooner without Skia.

    return text_picture(shape, lettering)


def _extent(scene: Scene) -> QRectF:
    extent = QRectF()
    for shape in scene.shapes:
        extent |= QRectF(*shape.box)
    return extent.adjusted(-_MARGIN_PX, -_MARGIN_PX, _MARGIN_PX, _MARGIN_PX)

"""The live view's three charts. They only show: no dragging, no menus, no focus."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

# isort: off
from PyQt5.QtCore import Qt  # First, or pyqtgraph would choose the PyQt6 that PsychoPy brings.
from PyQt5.QtWidgets import QApplication, QSizePolicy
import pyqtgraph as pg

# isort: on
from forage_lab.core.paradigm import LiveObserver
from forage_lab.panel.logic.readings import Reading, Waits, predicted_and_observed
from forage_lab.panel.style import BLUE, GREEN, INK, LINE, MUTED, ORANGE, PURPLE

_TEXT_PX = 11
_TIME_AXIS_STEP_S = 10  # The axis grows in jumps, so that the curve does not creep.


class _Key(NamedTuple):
    """One entry of a legend."""

    colour: str
    sign: str
    name: str

    def html(self) -> str:
        name = self.name.replace(" ", "&nbsp;")
        return f'<b style="color:{self.colour}">{self.sign}</b>&nbsp;{name}'


# With pyqtgraph's name for each sign.
_PREDICTORS = {
    "forecast": (_Key(BLUE, "●", "forecast"), "o"),
    "observer": (_Key(ORANGE, "◆", "ideal observer"), "d"),
}


def _plot(across: str, up: str) -> pg.PlotWidget:
    plot = pg.PlotWidget(background="white", enableMenu=False)
    plot.setAntialiasing(True)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    plot.disableAutoRange()
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    plot.setMinimumSize(150, 135)
    plot.getPlotItem().layout.setContentsMargins(0, 9, 8, 0)  # Room for the outermost ticks.
    plot.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Ignored)
    font = plot.font()
    font.setPixelSize(_TEXT_PX)
    for side, words in (("bottom", across), ("left", up)):
        axis = plot.getAxis(side)
        axis.enableAutoSIPrefix(False)
        axis.setPen(LINE)
        axis.setTextPen(MUTED)
        axis.setStyle(maxTickLevel=1, maxTextLevel=0)
        axis.setTickDensity(1.3)
        axis.setLabel(words, **{"color": MUTED, "font-size": f"{_TEXT_PX}px"})
        axis.setTickFont(font)
    return plot


def _pen(colour: str, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> object:
    screen = QApplication.primaryScreen()  # These pens' widths are in the screen's true pixels.
    return pg.mkPen(colour, width=2 * (screen.devicePixelRatio() if screen else 1), style=style)


class ValueChart:
    """The value of staying against its threshold, with the finds and the stops."""

    def __init__(self) -> None:
        self.plot = _plot("seconds from onset", "")
        self._threshold = self.plot.plot(pen=_pen(MUTED, Qt.PenStyle.DashLine), antialias=True)
        self.curve = self.plot.plot(pen=_pen(ORANGE), antialias=True)
        self._finds = self.plot.plot(pen=None, symbol="t1", symbolBrush=GREEN, symbolPen=None)
        self.band = pg.LinearRegionItem(brush=f"{BLUE}28", pen=pg.mkPen(None), movable=False)
        self.band.setZValue(-1)
        self.plot.addItem(self.band)
        self.stops = {
            "forecast": pg.InfiniteLine(pen=_pen(BLUE)),
            "predicted_stop": pg.InfiniteLine(pen=_pen(ORANGE, Qt.PenStyle.DashLine)),
            "optimal_stop": pg.InfiniteLine(pen=_pen(PURPLE, Qt.PenStyle.DotLine)),
            "left_at": pg.InfiniteLine(pen=_pen(INK)),
        }
        for line in self.stops.values():
            self.plot.addItem(line)

    @staticmethod
    def legend(quantity: LiveObserver) -> str:
        keys = (
            _Key(BLUE, "┃", "forecast (80%)"),
            _Key(ORANGE, "╏", "ideal observer"),
            _Key(PURPLE, "┋", "optimal"),
            _Key(INK, "┃", "actual"),
            _Key(GREEN, "▲", "find"),
            _Key(MUTED, "╍", quantity.threshold),
        )
        return " &nbsp; ".join(key.html() for key in keys)

    def show(self, reading: Reading, quantity: LiveObserver) -> None:
        times, values = reading.series("elapsed"), reading.series(quantity.field)
        band = reading.forecast
        stops = {
            "forecast": band.median if band else None,
            "predicted_stop": reading.observer_stop,
            "optimal_stop": reading.latest.get("optimal_stop"),
            "left_at": reading.left_at,
        }
        latest = max([*times[-1:], *(band or ()), *(stop or 0 for stop in stops.values())])
        end = (latest // _TIME_AXIS_STEP_S + 1) * _TIME_AXIS_STEP_S
        rates = reading.series("rate")[-1:]
        top = 1.1 * max([*values, *rates], default=0.1) or 0.1
        self.curve.setData(times if values else [], values)
        self._threshold.setData([0, end] * len(rates), rates * 2)
        self._finds.setData(reading.finds, [0.04 * top] * len(reading.finds))
        self.band.setVisible(band is not None)
        if band:
            self.band.setRegion((band.low, band.high))
        for name, line in self.stops.items():
            line.setVisible(stops[name] is not None)
            line.setValue(stops[name] or 0)
        self.plot.setRange(xRange=(0, end), yRange=(0, top), padding=0.02)


class PosteriorChart:
    def __init__(self) -> None:
        self.plot = _plot("number of targets", "probability")
        self.bars = pg.BarGraphItem(x=[0], height=[0], width=0.75, brush=ORANGE, pen=None)
        self.plot.addItem(self.bars)

    def show(self, posterior: Sequence[float]) -> None:
        heights = list(posterior) or [0]
        counts = range(len(heights))
        self.bars.setOpts(x=list(counts), height=heights)
        labelled = counts[:: math.ceil(len(counts) / 5)]
        self.plot.getAxis("bottom").setTicks([[(count, str(count)) for count in labelled]])
        self.plot.setRange(xRange=(-0.6, len(counts) - 0.4), yRange=(0, 1), padding=0.03)


class AgreementChart:
    """The time from each finished trial's last find to leaving, against its two predictions."""

    def __init__(self) -> None:
        self.plot = _plot("predicted (s from last find)", "observed (s)")
        self.plot.addItem(pg.InfiniteLine(angle=45, pen=_pen(LINE)))
        self.points = {
            predictor: pg.ScatterPlotItem(size=7, pen=None, brush=f"{key.colour}a0", symbol=symbol)
            for predictor, (key, symbol) in _PREDICTORS.items()
        }
        for points in reversed(self.points.values()):
            self.plot.addItem(points)

    @staticmethod
    def legend(finished: Sequence[Waits]) -> str:
        """With each predictor's running error."""
        lines = []
        for predictor, (key, _) in _PREDICTORS.items():
            if pairs := predicted_and_observed(finished, predictor):
                error = median(abs(observed - predicted) for predicted, observed in pairs)
                lines.append(f"{key.html()}: median error <b>{error:.1f}&nbsp;s</b>")
        return "<br>".join(lines)

    def show(self, finished: Sequence[Waits]) -> None:
        times = list[float]()
        for predictor, points in self.points.items():
            pairs = predicted_and_observed(finished, predictor)
            points.setData([predicted for predicted, _ in pairs], [seen for _, seen in pairs])
            times += map(max, pairs)
        end = 1.05 * max(times, default=_TIME_AXIS_STEP_S)
        self.plot.setRange(xRange=(0, end), yRange=(0, end), padding=0.03)

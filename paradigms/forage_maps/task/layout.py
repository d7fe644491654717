"""Where the map, the sidebar and the magnifier go, in window pixels."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from forage_lab.core.errors import ForageLabError
from forage_lab.core.scene import Box, Size
from forage_maps.sets.imagery import ZOOMS, overview_size

# As shares of the map's longer side, or of the sidebar's height where that is greater.
SIDEBAR, GUTTER = 0.28, 0.02
SMALLEST_MAP_PX = 300


@dataclass(frozen=True)
class Layout:
    window: Size
    map: Box
    # Beside a small map, the sidebar keeps this height if the window allows: its text needs it.
    least_sidebar_height: int = 700

    @classmethod
    def fit(cls, map_px: int, window: Size) -> Self:
        across = 1 + SIDEBAR + 2 * GUTTER
        side = int(min(map_px, window.height, window.width / across))
        if side < SMALLEST_MAP_PX:
            raise ForageLabError(
                f"A window of {window.width} × {window.height} leaves {side} px for the map, and "
                f"it needs {SMALLEST_MAP_PX}. Use a larger screen or a higher resolution."
            )
        left, top = int((window.width - side * across) / 2), (window.height - side) // 2
        return cls(window, Box(left, top, side, side))

    @cached_property
    def side(self) -> float:
        """The map's longer side, which is the unit of positions on it."""
        return max(self.map.width, self.map.height)

    @property
    def extent(self) -> tuple[float, float]:
        """The map's width and height, as fractions of its longer side."""
        return self.map.width / self.side, self.map.height / self.side

    @cached_property
    def frame(self) -> Box:
        """The square in which maps of every shape are centred, so that no button ever moves."""
        left, top, width, height = self.map
        side = self.side
        return Box(left - (side - width) // 2, top - (side - height) // 2, side, side)

    def holding(self, width: float, height: float) -> Self:
        """With a map of this shape in the same frame."""
        (left, top, side, _), (across, down) = self.frame, overview_size(width, height, self.side)
        box = Box(left + (side - across) // 2, top + (side - down) // 2, across, down)
        return replace(self, map=box)

    @cached_property
    def sidebar_height(self) -> float:
        room = min(self.window.height, (self.window.width - self.frame.right) / (SIDEBAR + GUTTER))
        return max(self.side, min(self.least_sidebar_height, room))

    def sidebar(self, top: float, height: float) -> Box:
        """A row of the sidebar; `top` and `height` are shares of the sidebar's height."""
        side = self.sidebar_height
        left, upper_edge = self.frame.right + GUTTER * side, self.frame.y - side / 2
        return Box(left, upper_edge + top * side, SIDEBAR * side, height * side).snapped()

    @cached_property
    def done_button(self) -> Box:
        return self.sidebar(0.87, 0.055)

    # None of these lies under Done, so a double click there cannot skip the feedback.
    @property
    def next_button(self) -> Box:
        return self.sidebar(0.66, 0.055)

    @property
    def pause_button(self) -> Box:
        return self.sidebar(0.73, 0.055)

    @property
    def quit_button(self) -> Box:
        return self.sidebar(0.80, 0.055)

    def to_window(self, x: float, y: float) -> tuple[float, float]:
        return self.map.left + x * self.side, self.map.top + y * self.side


@dataclass(frozen=True)
class Magnifier:
    """The magnifier's state. `centre` is in fractions of the map, and None while it is closed."""

    layout: Layout
    style: str
    share: float  # Its side, as a share of the map's.
    zoom: int
    centre: tuple[float, float] | None = None

    @property
    def span(self) -> float:
        """The share of the map's side that it shows."""
        return self.share / self.zoom

    @property
    def footprint(self) -> Box | None:
        """The part of the overview that it shows."""
        if self.centre is None:
            return None
        side = self.span * self.layout.side
        return Box.around(*self.layout.to_window(*self.centre), side, side)

    @property
    def box(self) -> Box | None:
        """Where it is drawn. Near an edge the box stops, but what it shows goes on to the edge."""
        if (footprint := self.footprint) is None:
            return None
        area, side = self.layout.frame, round(self.share * self.layout.side)
        if self.style == "side-by-side":
            slot = self.layout.sidebar(0.12, SIDEBAR)
            return Box.around(slot.x, slot.y, side, side).snapped()
        left, top = footprint.x - side / 2, footprint.y - side / 2
        if self.style == "offset":
            gap = GUTTER * area.width / 2
            fits_right = footprint.right + gap + side <= area.right
            left = footprint.right + gap if fits_right else footprint.left - gap - side
        left = min(max(left, area.left), area.right - side)
        top = min(max(top, area.top), area.bottom - side)
        return Box(round(left), round(top), side, side)

    def covers(self, x: float, y: float) -> bool:
        return (box := self.box) is not None and box.contains(x, y)

    def clicked(self, x: float, y: float) -> Self | None:
        """After a left click in the window; None if that missed both the map and the magnifier."""
        area, side, box = self.layout.map, self.layout.side, self.box
        if self.centre and box and box.contains(x, y):
            map_x = self.centre[0] + (x - box.x) / box.width * self.span
            map_y = self.centre[1] + (y - box.y) / box.height * self.span
        elif area.contains(x, y):
            map_x, map_y = (x - area.left) / side, (y - area.top) / side
        else:
            return None
        width, height = self.layout.extent
        return replace(self, centre=(_on_map(map_x, width), _on_map(map_y, height)))

    def zoomed(self, steps: int) -> Self:
        level = min(max(ZOOMS.index(self.zoom) + steps, 0), len(ZOOMS) - 1)
        return replace(self, zoom=ZOOMS[level])

    def closed(self) -> Self:
        return replace(self, centre=None)

    def magnified(self, x: float, y: float) -> tuple[float, float] | None:
        """Where a point of the map appears inside the magnifier, if it does."""
        if self.centre is None or (box := self.box) is None:
            return None
        scale = box.width / self.span
        point = box.x + (x - self.centre[0]) * scale, box.y + (y - self.centre[1]) * scale
        return point if box.contains(*point) else None


def _on_map(fraction: float, edge: float) -> float:
    return round(min(max(fraction, 0.0), edge), 6)

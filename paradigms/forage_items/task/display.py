"""One search display: where its items are and what they look like, in window pixels."""

import dataclasses
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
import scipy  # Its parts load at first use, so that commands start sooner.

from forage_items.pictures import pictures_in
from forage_items.settings import TLProtocol
from forage_items.stimuli import DisplaySettings, ItemClass
from forage_lab.core.errors import ForageLabError
from forage_lab.core.record import Event
from forage_lab.core.scene import SMALLEST_TEXT_PX, Box, Size
from forage_lab.core.task import Setup
from forage_lab.model.probability import Counts, Floats

STRIP_DEG = 1.7  # Below the field, for the score and the Done button.
MIN_OFFSET_PX = 1.5  # Any less, and a pseudo-L could not be told from a T.
CLOUD_COLUMNS = 160
LETTER_PX = 10  # The room that a letter needs at the smallest readable size.
WIDEST_DONE_PX = 360


class Item(NamedTuple):
    x: int
    y: int
    target: bool
    rotation: int  # Degrees clockwise; at 0 the bar is on top.
    offset: float  # Pixels from the bar's middle to the stem; 0 except in a pseudo-L.
    black: float | None  # None for a colour or a picture.
    background: float  # Mean black of the clouds within the item's square.
    item_class: str
    shape: str = "bars"  # Or "disc", "square" or "picture".
    colour: str = ""
    picture: str = ""  # Its place in the protocol's `pictures`.

    def logged(self) -> dict[str, Any]:
        """What is the same as in a display of Cain et al. goes without saying."""
        x, y, target, rotation, offset, black, background, item_class = self[:8]
        fields: dict[str, Any] = {
            "x": x,
            "y": y,
            "target": target,
            "rotation": rotation,
            "offset": offset,
            "black": black,
            "background": background,
        }
        if item_class != _role(target):
            fields["item_class"] = item_class
        if self.shape != "bars":
            fields["shape"] = self.shape
        if self.colour:
            fields["colour"] = self.colour
        if self.picture:
            fields["picture"] = self.picture
        return fields

    @classmethod
    def from_log(cls, logged: dict[str, Any]) -> "Item":
        fields: dict[str, Any] = {**logged, "item_class": class_in_log(logged)}
        return cls(**fields)


def class_in_log(item: dict[str, Any]) -> str:
    return item["item_class"] if "item_class" in item else _role(item["target"])


def _role(target: bool) -> str:
    return "target" if target else "distractor"


@dataclass(frozen=True)
class Layout:
    """Where the parts of the screen go on one rig."""

    window: Size
    pixels_per_degree: float
    field: Box
    # Done is 4° wide, unless its label needs more pixels than that.
    least_done_width: float = dataclasses.field(default=0, compare=False)
    gamma: float = 1  # A grey's pixel value is 255 × (1 − black) ^ (1 / gamma).

    def with_room_for(self, done_label: str) -> Self:
        width = min((len(done_label) + 1) * LETTER_PX, WIDEST_DONE_PX)
        return dataclasses.replace(self, least_done_width=width)

    @classmethod
    def fit(cls, trial: TLProtocol, setup: Setup[TLProtocol]) -> Self:
        """The layout of a trial with these settings. It raises if the rig cannot show it."""
        settings, window, pixels_per_degree = trial.display, setup.window, setup.pixels_per_degree
        width, height = (round(side * pixels_per_degree) for side in settings.field_deg)
        spare = window.height - height - round(STRIP_DEG * pixels_per_degree)
        if width > window.width or spare < 0:
            across, down = settings.field_deg
            fitting = min(window.width / across, window.height / (down + STRIP_DEG))
            percent = int(100 * (fitting / pixels_per_degree) - 0.2)  # Sizes are rounded to pixels.
            raise ForageLabError(
                f"The display needs {across:.1f}° × {down + STRIP_DEG:.1f}°, but on this rig "
                f"the window spans {window.width / pixels_per_degree:.1f}° × "
                f"{window.height / pixels_per_degree:.1f}°. Seat the participant closer, at "
                f"no more than {percent}% of the present distance, and correct the rig's viewing "
                "distance. Or use a larger screen, or reduce the protocol's field size "
                "(display.field_deg)."
            )
        has_ls = any(kind.shape == "pseudo-L" for kind in trial.shown_classes.values())
        if has_ls and settings.distractor_offset_deg[0] * pixels_per_degree < MIN_OFFSET_PX:
            raise ForageLabError(
                f"This rig has {pixels_per_degree:.1f} pixels per degree, too few to tell a T "
                "from a pseudo-L. Check the rig's width and viewing distance, seat the "
                "participant further away, or raise the screen's resolution."
            )
        gamma = setup.gamma if settings.grey_scale == "luminance" else 1
        if gamma is None:
            raise ForageLabError(
                'display.grey_scale = "luminance" needs the gamma of the screen. Measure it and '
                'add it to the rig file, as in gamma = 2.2, or set grey_scale = "pixel".'
            )
        top = min((window.height - height) // 2, spare)
        field = Box((window.width - width) // 2, top, width, height)
        return cls(window, pixels_per_degree, field, gamma=gamma).with_room_for(trial.text.done)

    @cached_property
    def done_button(self) -> Box:
        degree = self.pixels_per_degree
        centre = self.field.bottom + STRIP_DEG * degree / 2
        width = max(4 * degree, self.least_done_width)
        height = max(1.2 * degree, SMALLEST_TEXT_PX)
        return Box.around(self.field.x, centre, width, height).snapped()


@dataclass(frozen=True)
class Display:
    layout: Layout
    items: tuple[Item, ...]
    cloud_seed: int

    @property
    def targets(self) -> set[int]:
        return {index for index, item in enumerate(self.items) if item.target}

    def item_at(self, x: float, y: float, settings: DisplaySettings) -> int | None:
        reach = (settings.item_deg + settings.spacing_deg) * self.layout.pixels_per_degree / 2
        distances = [max(abs(x - item.x), abs(y - item.y)) for item in self.items]
        return distances.index(min(distances)) if min(distances) <= reach else None

    def logged(self) -> dict[str, Any]:
        """The fields of `search_start`: with the protocol, enough to draw this display again."""
        corrected = {} if self.layout.gamma == 1 else {"gamma": self.layout.gamma}
        return {
            "window": self.layout.window._asdict(),
            "pixels_per_degree": self.layout.pixels_per_degree,
            "field": self.layout.field._asdict(),
            "done_button": self.layout.done_button.logged(),
            "cloud_seed": self.cloud_seed,
            "items": [item.logged() for item in self.items],
            **corrected,
        }

    @classmethod
    def from_log(cls, start: Event) -> Self:
        window, field = Size(**start["window"]), Box(**start["field"])
        done_width, gamma = start["done_button"]["width"], start.get("gamma", 1)
        layout = Layout(window, start["pixels_per_degree"], field, done_width, gamma)
        return cls(layout, tuple(map(Item.from_log, start["items"])), start["cloud_seed"])


def make_display(
    trial: TLProtocol, layout: Layout, classes: Sequence[str], rng: np.random.Generator
) -> Display:
    """Draw a display with one item for each name in `classes`.

    The classes are dealt out last, so that place, turn and grey are drawn alike for all of them.
    """
    settings, degree, field, count = (
        trial.display,
        layout.pixels_per_degree,
        layout.field,
        len(classes),
    )
    centres = _scatter(settings, count, rng)
    rotations = (rng.integers(4, size=count) * 90).tolist()
    grey_places = rng.random(count).tolist()
    offsets = np.interp(rng.random(count), [0, 1], settings.distractor_offset_deg) * degree
    offsets = np.round(offsets * (2 * rng.integers(2, size=count) - 1), 2).tolist()
    cloud_seed = int(rng.integers(2**32))
    dealt = [classes[index] for index in rng.permutation(count).tolist()]
    pictures = _deal_pictures(trial, dealt, rng)
    places = np.round(centres * degree + (field.left, field.top)).astype(int).tolist()
    backgrounds = np.round(_mean_under(clouds(settings, cloud_seed), centres, settings), 3).tolist()
    items = []
    for index, name in enumerate(dealt):
        kind, (x, y), under = trial.classes[name], places[index], backgrounds[index]
        black = _grey_at(grey_places[index], settings.greys(kind, under)) if kind.is_grey else None
        drawn = Item(x, y, False, rotations[index], offsets[index], black, under, name)
        items.append(as_member(drawn, kind, pictures[index]))
    return Display(layout, tuple(items), cloud_seed)


def as_member(item: Item, kind: ItemClass, picture: str) -> Item:
    """`item` in the likeness of its class."""
    bars = kind.shape in ("T", "pseudo-L")
    return Item(
        item.x,
        item.y,
        kind.is_target,
        item.rotation if bars else 0,
        item.offset if kind.shape == "pseudo-L" else 0.0,
        item.black if kind.is_grey else None,
        item.background,
        item.item_class,
        "bars" if bars else kind.shape,
        kind.colour,
        picture,
    )


def _grey_at(place: float, ranges: Sequence[tuple[float, float]]) -> float:
    """The grey that lies this far, from 0 to 1, through the ranges laid end to end."""
    if len(ranges) == 1:
        return round(ranges[0][0] + place * (ranges[0][1] - ranges[0][0]), 3)
    along = place * sum(end - start for start, end in ranges)
    for start, end in ranges[:-1]:
        if along < end - start:
            return round(start + along, 3)
        along -= end - start
    return round(ranges[-1][0] + along, 3)


def _deal_pictures(
    trial: TLProtocol, classes: Sequence[str], rng: np.random.Generator
) -> list[str]:
    """No picture is in a display twice until its whole folder has been used."""
    if not any(kind.folder for kind in trial.classes.values()):
        return [""] * len(classes)
    decks: dict[str, list[str]] = {}
    pictures = []
    for folder in (trial.classes[name].folder for name in classes):
        if folder and not decks.get(folder):
            decks[folder] = rng.permutation(pictures_in(trial.picture_files, folder)).tolist()
        pictures.append(decks[folder].pop() if folder else "")
    return pictures


def _scatter(settings: DisplaySettings, n_items: int, rng: np.random.Generator) -> Floats:
    """Centres in degrees from the field's top left, far enough apart that no squares touch."""
    pitch = settings.item_deg + settings.spacing_deg
    room = np.array(settings.field_deg) - pitch
    placed: list[list[float]] = []
    by_column = defaultdict[int, list[list[float]]](list)  # The items in or beside each column.
    while True:
        for centre in (pitch / 2 + rng.random((n_items, 2)) * room).tolist():
            x, y = centre
            for u, v in by_column[column := int(x / pitch)]:
                if -pitch < y - v < pitch and -pitch < x - u < pitch:
                    break
            else:
                placed.append(centre)
                if len(placed) == n_items:
                    return np.array(placed)
                for near in (column - 1, column, column + 1):
                    by_column[near].append(centre)


def clouds(settings: DisplaySettings, seed: int) -> Floats:
    """A coarse grid of black fractions: filtered noise, stretched over the whole cloud range."""
    width, height = settings.field_deg
    shape = (max(round(CLOUD_COLUMNS * height / width), 2), CLOUD_COLUMNS)
    # Raw bits, because NumPy promises a fixed stream for those and not for its distributions.
    noise = np.random.PCG64(seed).random_raw(shape)
    noise >>= 1  # Signed integers become floats several times as fast.
    spectrum = scipy.fft.rfft2(noise.view(np.int64).astype(float))
    spectrum *= _cloud_filter(shape, settings.cloud_slope)
    field = scipy.fft.irfft2(spectrum, shape, overwrite_x=True)
    lightest, darkest = settings.cloud_black
    field -= field.min()
    field *= (darkest - lightest) / field.max()
    field += lightest
    return field


@lru_cache(maxsize=4)
def _cloud_filter(shape: tuple[int, int], slope: float) -> Floats:
    frequency = np.hypot(scipy.fft.fftfreq(shape[0])[:, None], scipy.fft.rfftfreq(shape[1]))
    # Flat below three cycles across the field, so that no single blob fills it.
    return np.maximum(frequency, 3 / shape[1]) ** -slope


def _mean_under(grid: Floats, centres: Floats, settings: DisplaySettings) -> Floats:
    def shares(axis: int, cells: int) -> tuple[Counts, Floats]:
        """For each item, the cells that it may touch along one axis, and its share in each."""
        cell, side = settings.field_deg[axis] / cells, settings.item_deg
        starts = centres[:, axis, None] - side / 2
        edges = (starts / cell).astype(np.int64) + np.arange(math.ceil(side / cell) + 2)
        covered = ((edges * cell - starts) / side).clip(0, 1)
        return np.minimum(edges[:, :-1], cells - 1), covered[:, 1:] - covered[:, :-1]

    (rows, down), (columns, across) = shares(1, grid.shape[0]), shares(0, grid.shape[1])
    return np.einsum("ir,irc,ic->i", down, grid[rows[:, :, None], columns[:, None]], across)

"""The tables with several rows per trial: finds, items and clicks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from forage_items.stimuli import weber_contrast
from forage_items.task.display import Display, class_in_log
from forage_items.task.scoring import reported, standing_marks
from forage_lab.analysis.dataset.dictionary import COUNT, FLAG, TEXT, Column, Row
from forage_lab.core.record import Event, TrialEvents
from forage_lab.model.probability import Floats

_ITEM = (
    Column("item", COUNT, "The item's place in the list of search_start, from 0."),
    Column("item_class", TEXT, "The item's class, as the protocol names it."),
)
_POSITION = (
    Column("x", "°", "From the field's left edge."),
    Column("y", "°", "From the field's top edge."),
)
ITEM_COLUMNS = {
    "finds": (*_ITEM, *_POSITION),
    "items": (
        *_ITEM,
        Column("target", FLAG, "Whether the item is a target."),
        *_POSITION,
        Column("black", "proportion", "The item's grey. Empty for a colour or a picture."),
        Column("background", "proportion", "The mean grey of the clouds under the item."),
        Column(
            "contrast",
            "proportion",
            "Weber contrast, (black − background) / (1 − background), on the protocol's grey "
            "scale. It is positive for an item that is darker than its background.",
        ),
        Column("picture", TEXT, "The item's file among the protocol's pictures."),
        Column(
            "was_found",
            FLAG,
            'Whether it was marked at the end, or is a target after the answer "present". '
            "For a distractor, that is a false alarm.",
        ),
        Column("find_time", "s", "From the display's onset to the click that marked it."),
        Column("order", COUNT, "1 for the trial's first target found, 2 for its second, etc."),
    ),
    "clicks": (
        Column("click", COUNT, "1 for the trial's first click, 2 for its second, and so on."),
        Column("click_time", "s", "From the display's onset to the click."),
        *_POSITION,
        *_ITEM,
        Column("outcome", TEXT, "hit, false_alarm, repeat, undo or background."),
    ),
}
_EDGES = {"x": "left", "y": "top"}


def within_trials(trials: Sequence[TrialEvents]) -> dict[str, list[Row] | pd.DataFrame]:
    begun = [(trial, onset) for trial in trials if (onset := trial.first("search_start"))]
    if not begun:
        return {}
    items = _items(begun)
    finds = items[items["order"].notna()].rename(columns={"order": "find"})
    finds = finds[["trial", "find", "find_time", *(c.name for c in ITEM_COLUMNS["finds"])]]
    clicks = _clicks(begun)
    return {"finds": finds.sort_values(["trial", "find"]), "items": items, "clicks": clicks}


def _items(begun: Sequence[tuple[TrialEvents, Event]]) -> pd.DataFrame:
    """A study has some 300,000 items, so they are gathered by column and not by row."""
    onsets = [onset for _, onset in begun]
    logged = [item for onset in onsets for item in onset["items"]]
    sizes = [len(onset["items"]) for onset in onsets]
    starts = np.cumsum([0, *sizes[:-1]])
    found, (times, orders) = np.zeros(len(logged), bool), np.full((2, len(logged)), np.nan)
    for (trial, onset), start in zip(begun, starts.tolist(), strict=True):
        marks = standing_marks(trial.all("click"))
        answer = (trial.first("search_end") or {}).get("response")
        shown = Display.from_log(onset).items if answer else ()  # Only an answer needs them.
        found[[start + index for index in reported(shown, marks, answer)]] = True
        for index, click in marks.items():
            times[start + index] = round(click["t"] - onset["t"], 6)
        hits = [start + index for index in marks if onset["items"][index]["target"]]
        orders[hits] = range(1, len(hits) + 1)
    black, background = ([item[name] for item in logged] for name in ("black", "background"))
    columns = {
        "trial": np.repeat([trial.start["trial"] for trial, _ in begun], sizes),
        "item": np.arange(len(logged)) - np.repeat(starts, sizes),
        "item_class": list(map(class_in_log, logged)),
        "target": np.array([item["target"] for item in logged]),
        "black": np.array(black, float),
        "background": np.array(background, float),
        "contrast": np.array(list(map(weber_contrast, black, background)), float),
        "picture": [item.get("picture", "") for item in logged],
        "was_found": found,
        "find_time": times,
        "order": orders,
    }
    return pd.DataFrame(columns | _degrees(logged, onsets, sizes), copy=False)


def _clicks(begun: Sequence[tuple[TrialEvents, Event]]) -> list[Row]:
    onsets, clicks = [onset for _, onset in begun], [trial.all("click") for trial, _ in begun]
    places = _degrees([c for own in clicks for c in own], onsets, list(map(len, clicks)))
    x, y = (iter(places[axis].tolist()) for axis in "xy")
    return [
        {
            "trial": click["trial"],
            "click": number,
            "click_time": round(click["t"] - onset["t"], 6),
            "x": next(x),
            "y": next(y),
            "item": (item := click["item"]),
            "item_class": None if item is None else class_in_log(onset["items"][item]),
            "outcome": click["outcome"],
        }
        for onset, own in zip(onsets, clicks, strict=True)
        for number, click in enumerate(own, 1)
    ]


def _degrees(places: Sequence[Row], onsets: Sequence[Event], sizes: list[int]) -> dict[str, Floats]:
    """The x and y of `places` within their fields. Each display has so many of them, in turn."""
    degree, positions = np.repeat([onset["pixels_per_degree"] for onset in onsets], sizes), {}
    for axis, side in _EDGES.items():
        edge = np.repeat([onset["field"][side] for onset in onsets], sizes)
        pixels = np.array([place[axis] for place in places]) - edge
        # Exact rounding is slow, but a screen has only so many columns of pixels.
        index, distinct = pd.factorize(pixels / degree)
        positions[axis] = np.array([round(value, 3) for value in distinct.tolist()])[index]
    return positions

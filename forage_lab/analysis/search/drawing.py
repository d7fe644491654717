"""Figures of measures across a design's factors."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from forage_lab.analysis.dataset import Factor
from forage_lab.analysis.search.comparison import Comparison
from forage_lab.analysis.search.design import label
from forage_lab.analysis.style import (
    GREY,
    ONE_COLUMN,
    TWO_COLUMNS,
    condition_styles,
    new_figure,
    title_panels,
)
from forage_lab.analysis.wording import capitalised, counted, number

MARKS = (
    "Faint marks are participants. Solid marks are their mean, with its 95% confidence interval."
)
_MOST_ACROSS = 3
_LETTERS_PER_INCH = 12
_FAR_OUT = 6  # Interquartile ranges above the upper quartile.


def draw_comparisons(
    comparisons: Sequence[Comparison],
    further: Sequence[str] = (),
    *,
    zero_line: bool = False,
    one_scale: bool = False,
) -> tuple[Figure, list[Axes]]:
    """A panel for each measure, or for each level of its third factor, on a shared axis.

    With `one_scale`, the measures share their axis too.
    Returns the figure, and an empty panel for each of the `further` titles.
    """
    layouts = [(one, _roles(one.factors)) for one in comparisons if len(one.people)]
    count = sum(len(roles[2].levels) if len(roles) > 2 else 1 for _, roles in layouts)
    count = max(count + len(further), 1)
    across = 2 if count == 4 else min(count, _MOST_ACROSS)
    down = math.ceil(count / across)
    width = ONE_COLUMN * 1.25 if count == 1 else TWO_COLUMNS
    figure, axes = new_figure(down, across, width=width, height=2.7 * down)
    free, titles, from_zero = iter(axes), [], []
    for comparison, roles in layouts:
        parts = {"": (comparison.people, comparison.means)}
        if len(roles) > 2:
            third = roles[2]
            parts = {
                f"{capitalised(label(third))}: {short(level)}": (
                    comparison.people[comparison.people[third.name] == level],
                    comparison.means[comparison.means[third.name] == level],
                )
                for level in third.levels
            }
        panels = [next(free) for _ in parts]
        for panel, (title, (people, means)) in zip(panels, parts.items(), strict=True):
            if panel is not (first := axes[0] if one_scale else panels[0]):
                panel.sharey(first)
            _draw_cells(panel, people, means, comparison.measure.column, roles[:2])
            _slant_crowded_ticks(panel, width / across)
            panel.set_ylabel(comparison.measure.heading)
            if zero_line:
                panel.axhline(0, color=GREY, linewidth=0.8, linestyle=":")
            titles.append(title)
        if comparison.people[comparison.measure.column].min() >= 0 and not zero_line:
            from_zero.append(panels[0])
    for panel in from_zero:  # Last, since a fixed limit would hide a later measure on that axis.
        top = panel.get_ylim()[1]
        panel.set_ylim(-0.02 * top, 1.04 * top)
    spare = [next(free) for _ in further]
    for unused in free:
        unused.remove()
    if count > 1:
        title_panels(axes[:count], [*titles, *further])
    ticks = (tick for panel in axes for tick in panel.get_xticklabels())
    if any(tick.get_rotation() and len(tick.get_text()) > 12 for tick in ticks):
        figure.set_figheight(figure.get_figheight() + 0.5)
    return figure, spare


def add_legend(panel: Axes, title: str = "Condition") -> None:
    """Name the panel's lines: in it if they are few, or under a figure that grows to hold them."""
    handles, names = panel.get_legend_handles_labels()
    labels = [short(name.removeprefix("Condition ")) for name in names]
    figure = panel.get_figure(root=True)
    if figure and len(names) > 4:
        across = int(figure.get_figwidth() / 1.7)
        figure.set_figheight(figure.get_figheight() + 0.18 * (1 + math.ceil(len(names) / across)))
        if not figure.legends:
            figure.legend(handles, labels, title=title, loc="outside lower center", ncols=across)
    elif len(names) > 1:
        panel.legend(handles, labels, title=title, fontsize=7, title_fontsize=7)


def readable_limit(times: pd.Series, at_least: float = 0, unit: str = "s") -> tuple[float, str]:
    """An axis's upper limit that far outliers do not stretch, and a caption's note on them."""
    lower, upper = times.quantile([0.25, 0.75])
    beyond = times > max(upper + _FAR_OUT * (upper - lower), 2 * upper, at_least)
    limit = 1.05 * times[~beyond].max() or 1.0
    if not beyond.any():
        return limit, ""
    return limit, (
        f" The axis leaves out {counted(int(beyond.sum()), 'trial')} of up to "
        f"{number(times.max())} {unit}, which the analyses include."
    )


def short(name: str) -> str:
    name = name.replace("_", " ")
    return name if len(name) <= 20 else f"{name[:11]}…{name[-8:]}"


def _roles(factors: Sequence[Factor]) -> list[Factor]:
    """The factor of the horizontal axis, then that of the lines, then that of the panels."""
    return sorted(factors, key=lambda f: (-len(f.levels), not f.numeric, not f.within))


def _slant_crowded_ticks(panel: Axes, inches: float) -> None:
    ticks = panel.get_xticklabels()
    if len(ticks) * max(len(tick.get_text()) for tick in ticks) > _LETTERS_PER_INCH * inches:
        for tick in ticks:
            tick.set(rotation=35, horizontalalignment="right")


def _draw_cells(
    panel: Axes, people: pd.DataFrame, means: pd.DataFrame, column: str, roles: Sequence[Factor]
) -> None:
    nothing = Factor("_", ("",), within=False)
    across, lines = (*roles, nothing, nothing)[:2]
    people, means = people.assign(_=""), means.assign(_="")
    spaced = across.numeric and len(across.levels) > 2
    places = {level: float(level) if spaced else at for at, level in enumerate(across.levels)}
    step = np.diff(sorted(places.values())).min() if len(places) > 1 else 1.0
    room = 0.5 * step / len(lines.levels)
    for index, (level, style) in enumerate(condition_styles(lines.levels).items()):
        shift = room * (index - (len(lines.levels) - 1) / 2)
        dots, own = people[people[lines.name] == level], means[means[lines.name] == level]
        own = own.sort_values(across.name, key=lambda levels: levels.map(places))
        scatter = (pd.factorize(dots["participant"])[0] * 0.618 % 1 - 0.5) * 0.5 * room
        x = dots[across.name].map(places).to_numpy(float) + shift + scatter
        panel.plot(x, dots[column], ls="", alpha=0.3, markersize=3, mew=0, **style)
        panel.errorbar(
            own[across.name].map(places).to_numpy(float) + shift,
            own["mean"].to_numpy(),
            own["margin"].fillna(0).to_numpy(),
            linestyle="-" if spaced or len(roles) > 1 else "",
            label=f"Condition {level}",
            markeredgecolor="black",
            markeredgewidth=0.6,
            markersize=5,
            **style,
        )
    panel.set_xticks(list(places.values()), [short(level) for level in places])
    panel.set_xlim(min(places.values()) - step / 2, max(places.values()) + step / 2)
    panel.set_xlabel(capitalised(label(across)))
    add_legend(panel, capitalised(label(lines)))

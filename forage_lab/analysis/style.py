"""The style of every figure: journal sizes, embedded fonts, and no meaning in colour alone."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from forage_lab.analysis.dataset import Cohort

ONE_COLUMN, TWO_COLUMNS = 3.4, 7.0  # Inches.
# Okabe and Ito's palette for colour-blind readers, without its faint yellow.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<")
GREY = "#666666"

_SETTINGS = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # Nothing lies above a panel, and looking for it is slow.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "axes.prop_cycle": cycler(color=COLOURS),
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "errorbar.capsize": 2,
    "legend.frameon": False,
    "image.cmap": "cividis",
    "pdf.fonttype": 42,  # Journals ask for text that stays editable.
    "text.parse_math": False,  # A condition may have a $ in its name.
}


def journal_style() -> AbstractContextManager[None]:
    """Apply the report's figure style.

    Returns
    -------
    context manager
        Draw and save within it. The user's own Matplotlib settings come back afterwards.
    """
    return matplotlib.style.context(_SETTINGS, after_reset=True)


def new_figure(
    rows: int = 1, columns: int = 1, *, width: float = TWO_COLUMNS, height: float = 2.6, **grid: Any
) -> tuple[Figure, list[Axes]]:
    """Start a figure of a size that journals accept.

    Parameters
    ----------
    rows, columns
        The grid of panels.
    width, height
        The size in inches.
    **grid
        Passed to `Figure.subplots`, such as `sharey=True`.

    Returns
    -------
    tuple
        The figure, and a list of its axes row by row.
    """
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **grid).flat)


def condition_styles(conditions: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Give each condition the colour and marker that it has in every figure.

    Parameters
    ----------
    conditions
        All of the cohort's conditions, in order.

    Returns
    -------
    dict
        By condition, keywords for `Axes.plot`.
    """
    return {
        name: {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}
        for index, name in enumerate(conditions)
    }


def title_panels(axes: Sequence[Axes], titles: Iterable[str]) -> None:
    """Title the panels of a figure, lettered (a), (b) and so on.

    Parameters
    ----------
    axes
        The panels, in reading order.
    titles
        One title per panel.
    """
    for index, (panel, title) in enumerate(zip(axes, titles, strict=True)):
        panel.set_title(f"({chr(ord('a') + index)}) {title}")


def stamp(figure: Figure, cohort: Cohort) -> None:
    """Say on the figure itself if its data are simulated, a pilot's or a demo's."""
    if cohort.label:
        text = f"{cohort.label.capitalize()} data"
        figure.suptitle(text, x=0.995, ha="right", color=GREY, fontsize=7)

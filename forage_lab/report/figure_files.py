"""Saving the figures."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from forage_lab.report.blocks import Chapter, Plot
from forage_lab.report.style import journal_style

FIGURES_FOLDER = "figures"
DPI = 300


class FigureFiles(NamedTuple):
    png: Path
    pdf: Path


def save_figure(figure: Figure, path: str | Path) -> None:
    """Save at print resolution with fonts embedded, in the format that the suffix names."""
    undated = {"CreationDate": None} if Path(path).suffix == ".pdf" else None
    with journal_style():
        figure.savefig(path, dpi=DPI, metadata=undated)


def write_figures(chapters: Sequence[Chapter], out: Path) -> dict[Plot, FigureFiles]:
    """With several cohorts, each file's name starts with its cohort's."""
    folder, saved = out / FIGURES_FOLDER, {}
    folder.mkdir(exist_ok=True)
    for chapter in chapters:
        prefix = f"{chapter.cohort.name}_" if len(chapters) > 1 else ""
        for plot in chapter.plots:
            files = FigureFiles(*(folder / f"{prefix}{plot.name}.{x}" for x in FigureFiles._fields))
            save_figure(plot.figure, files.png)
            plot.figure.set_layout_engine("none")  # The layout is done, and is slow to redo.
            save_figure(plot.figure, files.pdf)
            saved[plot] = files
    return saved

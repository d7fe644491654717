"""Saving the figures."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from forage_lab.report.blocks import Chapter, Plot
from forage_lab.report.style import stamp

FIGURES_FOLDER = "figures"
DPI = 300


class FigureFiles(NamedTuple):
    png: Path
    pdf: Path


def write_figures(chapters: Sequence[Chapter], out: Path) -> dict[Plot, FigureFiles]:
    """With several cohorts, each file's name starts with its cohort's."""
    folder, saved = out / FIGURES_FOLDER, {}
    folder.mkdir(exist_ok=True)
    for chapter in chapters:
        prefix = f"{chapter.cohort.name}_" if len(chapters) > 1 else ""
        for plot in (b for s in chapter.sections for b in s.blocks if isinstance(b, Plot)):
            files = FigureFiles(*(folder / f"{prefix}{plot.name}.{x}" for x in FigureFiles._fields))
            stamp(plot.figure, chapter.cohort)
            plot.figure.savefig(files.png, dpi=DPI)
            plot.figure.set_layout_engine("none")  # The layout is done, and is slow to redo.
            plot.figure.savefig(files.pdf, dpi=DPI, metadata={"CreationDate": None})
            saved[plot] = files
    return saved

"""From a figure to the bytes of its files. It needs no tables, so a worker can do it."""

import io
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from fontTools import subset
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from forage_lab.analysis.style import journal_style

DPI = 300
_JPEG_PX = 1200  # The page shows a figure at up to 875 px.
_PNG_EFFORT = 2  # Of 9. The usual 6 takes twice as long, for files that are a tenth smaller.


class Pictures(NamedTuple):
    png: bytes
    pdf: bytes
    jpeg: bytes | None  # A smaller copy for the page, if the figure has photographs.


class _OutlinesOnly(subset.Options):  # type: ignore[misc]
    """A PDF places each glyph itself, and cutting a font's layout tables down to size is slow."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.drop_tables += ["GDEF", "GPOS", "GSUB", "MATH", "kern"]


def render(figure: Figure, photographic: bool) -> Pictures:
    """It is laid out once, and drawn once for each format. That changes the figure for good."""
    with journal_style(), io.BytesIO() as png, io.BytesIO() as pdf:
        canvas: Any = FigureCanvasAgg(figure)
        figure.set_dpi(DPI)
        canvas.draw()
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        picture.save(png, "PNG", compress_level=_PNG_EFFORT, dpi=(DPI, DPI))
        figure.set_layout_engine(None)  # With "none", savefig would still draw it twice.
        _save(figure, pdf, "pdf")
        return Pictures(png.getvalue(), pdf.getvalue(), _jpeg(picture) if photographic else None)


def _jpeg(picture: Image.Image) -> bytes:
    picture.thumbnail((_JPEG_PX, picture.height))
    with io.BytesIO() as jpeg:
        picture.save(jpeg, "JPEG", quality=70, subsampling=0)  # Thin lines keep their colour.
        return jpeg.getvalue()


def write_figure(figure: Figure, path: Path) -> None:
    """Save a figure in the format of the file's suffix, and leave it as it is."""
    with journal_style():
        _save(figure, path, path.suffix.removeprefix(".") or None)


def _save(figure: Figure, file: Path | io.BytesIO, kind: str | None) -> None:
    undated = {"CreationDate": None} if kind == "pdf" else None
    with patch.object(subset, "Options", _OutlinesOnly):
        figure.savefig(file, format=kind, dpi=DPI, metadata=undated)

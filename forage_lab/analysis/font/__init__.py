"""The font of figures: Matplotlib's DejaVu Sans, with its usual characters in a file of their own.

Each PDF embeds the glyphs that it uses. Picking them from the whole font's 6,000 takes longer than
drawing the figure. The small file was made from Matplotlib's with

    pyftsubset DejaVuSans.ttf --drop-tables+=GPOS,MATH --legacy-kern --layout-features=liga
        --notdef-outline --glyph-names
        --unicodes=20-ff,391-3c9,2010-2026,2032,2080-2089,2212,221a,221e,2264-2265
"""

from dataclasses import replace
from pathlib import Path

from matplotlib.font_manager import fontManager

_WHOLE, _SUBSET = "DejaVu Sans", "DejaVu Sans Subset"
_FILE = Path(__file__).with_name("DejaVuSans.ttf")
FAMILIES = [_SUBSET, _WHOLE]  # A character that the first lacks comes from the second.

# Bold and italic are rare in figures, and keep their own files.
fontManager.ttflist += [
    replace(face, name=_SUBSET, fname=str(_FILE) if face.fname.endswith(_FILE.name) else face.fname)
    for face in fontManager.ttflist
    if face.name == _WHOLE
]

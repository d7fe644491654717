"""Figures look the same in the small font as in the whole one."""

import pytest

from forage_lab.analysis.rendering import render
from forage_lab.analysis.style import journal_style, new_figure


def pictures_of(text, **font):
    with journal_style():
        figure, (axes,) = new_figure(width=2, height=0.5)
        axes.set_axis_off()
        axes.text(0, 0, text, **font)
    return render(figure, photographic=False)


@pytest.mark.parametrize(
    ("text", "font"),
    [
        ("To fit Γ, −0.5° ≤ θ₁", {}),
        ("Łódź, Москва, ≈", {}),  # Beyond the small font.
        ("Pilot data", {"style": "italic"}),
        ("Pilot data", {"weight": "bold"}),
    ],
)
def test_text_is_drawn_as_in_dejavu_sans(text, font):
    drawn = pictures_of(text, **font)
    assert drawn.png == pictures_of(text, family="DejaVu Sans", **font).png
    assert b"/FontFile2" in drawn.pdf  # A TrueType font, whose text stays editable.

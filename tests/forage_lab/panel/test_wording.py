"""In the panel, a message names controls and not commands."""

import pytest

from forage_lab.panel.logic.wording import CONTROLS, for_the_panel
from forage_lab.panel.pages import importing
from forage_maps.panel import import_form
from tests.support.labs import command


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ('Use `forage-lab resume "C:\\a b"`.', "Use “Resume” under Results."),
        ("Run `forage-lab self-test`.", "Use “Save and self-test” under Rig."),
        ("Add it with `forage-lab maps guesses`.", "Add it with “forage-lab maps guesses”."),
        ("Add --column find_time=HEADING.", "Set “Read as” to “Time of a find”."),
        ('If so, add --column "find_time=a b".', "If so, set “Read as” to “Time of a find”."),
        ('Ignore it with "--column block=".', "Ignore it by setting “Read as” to “Not used”."),
        ("Name it with --column.", "Name it with “Read as”."),
        ("Fill it in, or give --travel SECONDS.", "Fill it in, or give “Travel time”."),
        (
            "Add --rows finds, or leave out --finds.",
            "Set “Each row is” to “A click or find”, or clear “Table of finds”.",
        ),
        ("Reduce the field size (display.field_deg).", "Reduce the field size."),
        ("/data/a--rows and --rows-first stay.", "/data/a--rows and --rows-first stay."),
    ],
)
def test_commands_and_options_become_controls(written, shown):
    assert for_the_panel(written, importing.OPTIONS) == shown


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("If they are, add --crs pixels.", "If they are, set “Coordinate system” to “pixels”."),
        (
            "If they are, add --crs EPSG:4326.",
            "If they are, set “Coordinate system” to “EPSG:4326”.",
        ),
        ("Add --box-origin corner.", "Set “Box origin” to “Top left corner”."),
        (
            "Ignore them with --column width=.",
            "Ignore them by setting “Column headings” to “width=”.",
        ),
        ("Such as --bounds=-76.85,40.21.", "Such as “Area of tiles: -76.85,40.21”."),
        ("Give one with --credit.", "Give one with “Credit”."),
    ],
)
def test_hints_about_imagery_name_the_field_and_what_to_put_in_it(written, shown):
    assert for_the_panel(written, import_form.OPTIONS) == shown


def test_each_control_stands_for_a_command_that_exists():
    for name in CONTROLS:
        assert f" {name} [OPTIONS]" in command(*name.split(), "--help")

"""Importing a map set in the protocol form."""

import pytest
import typer
from PIL import Image

from forage_lab.core.catalog import load_protocol
from forage_maps.commands.importing import import_maps
from forage_maps.panel import import_form
from forage_maps.sets.mapset import MapSet
from tests.support.desktop import wait_for
from tests.support.mapsets import plain_map_set
from tests.support.panel import Panel
from tests.support.sessions import enrol


def test_the_form_has_every_option_of_the_command():
    app = typer.Typer(add_completion=False)
    app.command()(import_maps)
    options = {name for option in typer.main.get_command(app).params for name in option.opts}
    assert {name.split()[0] for name in import_form.OPTIONS} == options - {"imagery", "--out"}


@pytest.mark.long
@pytest.mark.parametrize(("key", "maps"), [("Return", "first"), ("y", "imported-1")])
def test_a_study_with_data_is_asked_before_its_maps_change(desktop, tmp_path, key, maps):
    study = tmp_path / "study"
    plain_map_set(study / "maps" / "first", [4] * 7)
    protocol = study / "protocol.toml"
    protocol.write_text('based_on = "map-search-2"\nmaps = "maps/first"')
    enrol(study, load_protocol(str(protocol))).close()
    Image.effect_noise((900, 600), 40).save(tmp_path / "scan.png")
    (tmp_path / "t.csv").write_text("x,y,class\n100,100,mass\n300,300,cyst\n500,500,rib\n")
    panel = Panel(desktop, "panel", study)
    panel.press("Protocol")
    panel.press("Stimuli")
    panel.type("Imagery", str(tmp_path / "scan.png"))
    panel.type("Targets", str(tmp_path / "t.csv"))
    panel.press("Import")
    panel.wait_for_text("Which are the targets?")
    panel.press("More options")
    panel.type("Target class", "mass; cyst")
    panel.press("Fewer options")
    panel.press("Import")
    panel.wait_for_text("This study already has data")
    wait_for(lambda: panel.ask("QApplication.activeModalWidget().isActiveWindow()"))
    desktop.key(key)
    wait_for(lambda: panel.ask("QApplication.activeModalWidget() is None"))
    assert f'maps = "maps/{maps}"' in protocol.read_text("utf-8")
    (entry,) = MapSet.load(study / "maps" / "imported-1").index.maps
    assert [target.label for target in entry.targets] == ["mass", "cyst"]

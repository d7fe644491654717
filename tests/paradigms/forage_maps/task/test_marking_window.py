"""From an unlabelled image, through the real editor, to a session in the real window."""

import pytest
from PIL import Image
from Xlib import X

from forage_maps.sets.imagery import write_imagery
from forage_maps.sets.mapset import Map, MapIndex, MapSet, imagery_path
from forage_maps.task.screens import RIGHT, SALIENT, WRONG
from tests.support.desktop import Desktop, SecondMonitor, wait_for
from tests.support.labs import new_study
from tests.support.mapsets import plain_map_set
from tests.support.panel import Panel, start_window_manager
from tests.support.sessions import start_run

TRIANGLE = [(0.2, 0.1), (0.6, 0.1), (0.2, 0.5)]


def unlabelled_set(folder):
    imagery_path(folder, "scan").parent.mkdir(parents=True)
    stored = write_imagery(
        Image.linear_gradient("L").resize((900, 600)), imagery_path(folder, "scan")
    )
    MapSet(folder, MapIndex(name="scans", maps=[Map(id="scan", targets=(), **stored)])).save()


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "HOME"):
        monkeypatch.setenv(name, str(tmp_path))


def open_editor(desktop, study):
    start_window_manager(desktop)
    panel = Panel(desktop)
    panel.ask(f"window().state.open_study(__import__('pathlib').Path({str(study)!r}))")
    wait_for(lambda: panel.ask("window().isActiveWindow()"), "the panel to be placed")
    panel.ask("window().go_to('Map editor')")
    return panel


def draw_in_the_editor(desktop, study):
    panel = open_editor(desktop, study)
    panel.wait_for_text("Targets: 0")

    def at(x, y):
        left, top, right, bottom = panel.ask("describe(window().pages['Map editor'].whole)")["box"]
        side = min(right - left, bottom - top)
        return (left + right) / 2 + (x - 1 / 2) * side, (top + bottom) / 2 + (y - 1 / 3) * side

    # The window manager holds each press for a moment, so the pointer waits for it to arrive.
    def arrives(state):
        wait_for(lambda: panel.ask(f"(lambda page: {state})(window().pages['Map editor'])"), state)

    def choose(tool):
        panel.press(tool)
        arrives(f"page._tool == {tool.lower()!r}")

    def drag(start, end):
        desktop.move(*at(*start))
        desktop.send(X.ButtonPress, 1)
        arrives("page.whole._pressed")
        desktop.move(*at(*end))
        desktop.send(X.ButtonRelease, 1)
        arrives("not page.whole._pressed")

    def magnifies(x, y):
        return panel.ask("window().pages['Map editor']._at") == pytest.approx([x, y], abs=0.004)

    assert magnifies(1 / 2, 1 / 3)  # The middle of a picture of 900 × 600.
    choose("Polygon")
    for corners, corner in enumerate(TRIANGLE, 1):
        desktop.click(*at(*corner))
        arrives(f"len(page._corners) == {corners}")
    desktop.click(*at(*TRIANGLE[0]))
    panel.wait_for_text("Targets: 1")
    choose("Circle")
    drag((0.5, 0.5), (0.55, 0.5))
    panel.wait_for_text("Targets: 2")
    panel.press("Delete it")
    panel.wait_for_text("Targets: 1")
    choose("Box")
    drag((0.7, 0.3), (0.8, 0.4))
    panel.wait_for_text("Targets: 2")
    assert magnifies(0.75, 0.35)
    choose("Select")
    desktop.click(*at(0.75, 0.35))
    arrives("page._chosen == 1")
    drag((0.8, 0.4), (0.9, 0.6))
    panel.press("Save")
    panel.wait_for_text("Saved in")


def test_a_polygon_drawn_in_the_editor_judges_marks_by_its_edge(tmp_path):
    study = new_study(tmp_path / "study", "based_on = 'map-search-2'\nmaps = 'set'\n")
    unlabelled_set(study / "set")
    with Desktop(1366, 768) as desktop:
        draw_in_the_editor(desktop, study)
    triangle, box = MapSet.load(study / "set").index.maps[0].targets
    assert list(triangle.outline[0]) == [pytest.approx(c, abs=0.004) for c in TRIANGLE]
    assert box.outline[0][::2] == tuple(
        pytest.approx(c, abs=0.004) for c in [(0.7, 0.3), (0.9, 0.6)]
    )

    with SecondMonitor(1440, 1024) as desktop:
        run = start_run(desktop, study, study / "protocol.toml", "--condition", "side-by-side")
        start = run.advance_to_search()
        left, top, width, height = start["map_box"].values()
        assert (width, height) == (1000, 667)

        def shows(x, y, colour):
            place = round(left + x), round(top + y)
            wait_for(lambda: desktop.screenshot().getpixel(place) == colour, str(colour))

        # The long edge is x + y = 700. These lie 7 px inside it and 11 px outside it.
        marks = [(500, 190, RIGHT), (300, 416, WRONG)]
        for x, y, _ in marks:
            desktop.click(left + x, top + y)
            desktop.key("x")
            run.next("mark")
        for x, y, colour in marks:
            shows(x + 5, y, colour)
        run.press_done(start)
        assert run.next("search_end")["found"] == 1
        shows(1000 * box.outline[0][0][0], 450, SALIENT)


@pytest.mark.long
def test_the_examples_are_chosen_in_the_editor(tmp_path):
    study = new_study(tmp_path / "study", "based_on = 'map-search-2'\nmaps = 'set'\n")
    plain_map_set(study / "set", [2, 1], Image.radial_gradient("L").convert("RGB"))
    with Desktop(1366, 768) as desktop:
        panel = open_editor(desktop, study)
        panel.press("Use this map for examples, not for search")
        panel.press("Remove example pictures")
        panel.press("Save")
        panel.wait_for_text("Saved in")
    index = MapSet.load(study / "set").index
    assert [entry.id for entry in index.maps] == ["plain-02"]
    assert [name[:4] for name in index.examples] == ["cut-", "cut-"]

"""Maps that are not square and targets that are not circles, from the set to the report."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from forage_lab import api
from forage_lab.core.errors import ForageLabError
from forage_lab.core.scene import Size
from forage_lab.core.scene_pictures import draw_scene
from forage_lab.core.script import Click, Key
from forage_lab.runner.simulation import simulate
from forage_lab.study.amendments import Amendments
from forage_lab.study.materials import study_protocol
from forage_maps.materials import MATERIALS
from forage_maps.report.methods import planned
from forage_maps.sets import editing
from forage_maps.sets.imagery import Imagery, write_imagery
from forage_maps.sets.mapset import Map, MapIndex, MapSet, SearchCurve, Target, imagery_path
from forage_maps.task.mirror import mirror_search
from forage_maps.task.screens import SALIENT
from tests.support.labs import command, new_study
from tests.support.mapsets import plain_map_set
from tests.support.sessions import enrol, of_type, play

# An L, the middle of whose bounding box lies outside it.
ELL = Target.polygon([(0.1, 0.1), (0.15, 0.1), (0.15, 0.35), (0.4, 0.35), (0.4, 0.4), (0.1, 0.4)])
BOX = Target.box(0.2, 0.02, 0.3, 0.06, label="cyst")


def study_of(folder, sizes, targets):
    study, entries = new_study(folder, "based_on = 'map-search-2'\nmaps = 'set'\n"), []
    (study / "set" / "imagery").mkdir(parents=True)
    for name, size in sizes.items():
        image = Image.linear_gradient("L").resize(size)
        stored = write_imagery(image, imagery_path(study / "set", name))
        entries.append(Map(id=name, targets=targets, **stored))
    index = MapIndex(name="scans", maps=entries, observer=SearchCurve.for_maps(entries))
    MapSet(study / "set", index).save()
    return study


def marking(study, *places):
    """Mark these places, in thousandths of the longer side, on every map."""

    def react(event):
        if event["type"] == "search_start":
            box, done, presses = event["map_box"], event["done_button"], []
            for n, (x, y) in enumerate(places):
                presses += [Click(2 * n + 1, box["left"] + x, box["top"] + y), Key(2 * n + 2, "x")]
            return [*presses, Click(30, done["x"], done["y"])]
        if event["type"] == "feedback":
            return [Click(1, event["next_button"]["x"], event["next_button"]["y"])]
        return None

    return play(enrol(study, study_protocol(study), condition="side-by-side"), react)[0]


def test_a_shape_may_have_holes_and_parts():
    outer, hole, apart = (
        Target.box(a, a, b, b).outline[0] for a, b in [(0.1, 0.5), (0.2, 0.4), (0.7, 0.8)]
    )
    target = Target.polygon(outer, hole, apart)
    distances = [target.distance_outside(x, x) for x in (0.15, 0.3, 0.75, 0.9)]
    assert distances == pytest.approx([0, 0.1, 0, 0.1 * 2**0.5])
    assert target.covers(target.x, target.y)
    with pytest.raises(ForageLabError, match="area"):
        Target.polygon([(0, 0), (0.1, 0.1), (0.2, 0.2)])


def test_greys_are_kept_exactly(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (630, 1000), dtype=np.uint8)
    assert write_imagery(Image.fromarray(noise), tmp_path / "a.zip")["height"] == 0.63
    with Imagery(tmp_path / "a.zip") as stored:
        assert (np.array(stored.overview())[..., 0] == noise).all()


def test_a_preregistration_does_not_call_oblong_maps_square(tmp_path):
    study = study_of(tmp_path / "study", {"wide": (600, 300)}, [BOX])
    stimuli, *_ = planned(study_protocol(study), MapSet.load(study / "set").index)
    assert "1,000 px on the longer side" in stimuli


def test_only_a_set_with_new_features_has_the_new_format(tmp_path):
    maps = plain_map_set(tmp_path / "set", [1])
    first = (maps.folder / "maps.json").read_text()
    assert json.loads(first)["maps"][0].keys() == {"id", "targets", "place", "metres_across"}
    boxed = editing.save_edits(editing.draw_target(maps, "plain-01", "box", [(0, 0), (0.1, 0.1)]))
    assert boxed.index.format_version == 2
    editing.save_edits(editing.delete_target(boxed, "plain-01", 1))
    assert (maps.folder / "maps.json").read_text() == first


def test_marks_are_judged_by_the_shape_and_the_mirror_draws_it(tmp_path):
    study = study_of(tmp_path / "study", {"wide": (600, 300), "tall": (300, 600)}, [ELL, BOX])
    # In the L's hollow, 6 px and then 4 px past its foot, and in the box's corner.
    session = marking(study, (250, 250), (406, 380), (404, 360), (299, 59))
    for trial in session.trials:
        outcomes = [mark["outcome"] for mark in trial.all("mark")]
        assert outcomes == ["false_alarm", "false_alarm", "hit", "hit"]
        start = trial.first("search_start")
        left, top, *size = start["map_box"].values()
        assert size == {"wide": [1000, 500], "tall": [500, 1000]}[start["map"]]
        scene = mirror_search(study_protocol(study), trial, start["t"])
        seen = draw_scene(scene, Size(**start["window"]))
        assert seen.getpixel((left + 150, top + 200)) == SALIENT
        assert seen.getpixel((left + 450, top + size[1] // 2))[0] == pytest.approx(128, abs=3)
    first, second = (start["done_button"] for start in of_type(session, "search_start"))
    assert first == second


@pytest.mark.parametrize("forager", ["ideal", "human-like"])
def test_simulated_searchers_stay_on_the_map(tmp_path, forager):
    study = study_of(tmp_path / "study", {"wide": (600, 300), "tall": (300, 600)}, [ELL, BOX])
    assert MapSet.load(study / "set").index.observer.omega == 606 / 2
    simulate(study_protocol(study), study, 2, seed=1, forager=forager)
    tables = api.load_study(study).cohort().tables
    logs = "".join(log.read_text() for log in study.rglob("events.jsonl"))
    assert '"ignored"' not in logs
    assert tables["trials"]["found"].sum() > 0


def test_shapes_are_resized_and_kept_on_the_map(tmp_path):
    maps = MapSet.load(study_of(tmp_path / "study", {"wide": (600, 300)}, [BOX]) / "set")
    larger = editing.resize_target(maps, "wide", 0, (0.3, 0.06), (0.5, 0.1))
    assert editing.targets_of(larger, "wide") == (Target.box(0.2, 0.02, 0.5, 0.1, "cyst"),)
    with pytest.raises(ForageLabError, match="outside wide"):
        editing.move_target(maps, "wide", 0, 0.5, 0.7)


def test_examples_follow_edits_and_come_from_no_searched_map(tmp_path):
    study = study_of(tmp_path / "study", {"a": (600, 300), "b": (600, 300)}, [ELL, BOX])
    command("maps", "examples", study / "set", "--from", "b")
    both = MapSet.load(study / "set").index.examples
    command("maps", "edit", study / "set", "b", "--delete", 1)
    assert len(both) == 2
    assert MapSet.load(study / "set").index.examples == both[1:]
    assert [trial.start["map"] for trial in marking(study, (5, 5)).trials] == ["a"]
    with pytest.raises(ForageLabError, match="no other would be left"):
        command("maps", "examples", study / "set", "--from", "a", "--from", "b")


def test_a_set_without_targets_does_not_start(tmp_path):
    study = study_of(tmp_path / "study", {"a": (600, 300)}, [])
    with pytest.raises(ForageLabError, match="Map editor"):
        MATERIALS.prepare(study_protocol(study))


def test_rescoring_gives_both_results_and_leaves_the_log(tmp_path):
    study = study_of(tmp_path / "study", {"a": (600, 300), "b": (600, 300)}, [ELL])
    session = marking(study, (120, 120), (210, 30), (290, 50), (800, 400))
    log = (session.folder / "events.jsonl").read_bytes()
    corners = [(0.2, 0.02), (0.3, 0.06)]
    editing.save_edits(editing.draw_target(MapSet.load(study / "set"), "a", "box", corners))
    for expected in ("rescored: 1", "rescored: 0"):
        assert expected in command("maps", "rescore", "--study", study, "--reason", "Missed")
    assert list(Amendments.of(study).corrected_targets(session.header)) == ["a"]

    report = api.analyze(study, tmp_path / "out")
    assert "3 of 3 targets were found (as run: 2 of 2)" in report.read_text(encoding="utf-8")
    trials = pd.read_csv(next(report.parent.rglob("trials.csv"))).set_index("map")
    columns = ["found", "false_marks", "rescored_found", "rescored_false_marks"]
    # The two marks in the new box are one find, and the mark far from both is still false.
    assert trials.loc[["a", "b"], columns].to_numpy().tolist() == [[1, 3, 2, 1], [1, 3, 1, 3]]
    assert (session.folder / "events.jsonl").read_bytes() == log

"""Each designed preset's report leads with its own question, and gives back a simulated effect."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest

from forage_items.report import methods
from forage_lab import api
from forage_lab.runner.simulation import simulate
from tests.support.places import ROOT


def analysed(folder, preset, people, *settings):
    simulate(api.load_protocol(preset, settings), folder / "study", people, seed=3)
    page = api.analyze(folder / "study", folder).read_text(encoding="utf-8")
    assert "paper" not in page[: page.index('id="files"')].split("Main findings")[1][:3000]
    (cohort,) = json.loads((folder / "results.json").read_bytes())["cohorts"].values()
    assert len(cohort["main_findings"]) == 5
    return cohort["main_findings"][0], cohort["sections"]


@pytest.mark.parametrize(
    ("preset", "sentence"),
    [
        ("set-size", "Each display held 10, 20, 30 or 40 items."),
        ("low-prevalence", "For prevalence 2, target was “present” on 2% and “absent” on 98%"),
        ("satisfaction-of-search", "A search ended after 15 s at the latest."),
        ("feature-conjunction", "which made it vanish"),
        ("advice-training", "For group “advised” with phase “training”, the ideal observer's"),
    ],
)
def test_the_methods_describe_the_design_without_setting_names(preset, sentence):
    text = " ".join(methods.planned(api.load_protocol(preset)))
    assert sentence in text
    assert "_" not in text
    assert ("Done" in text) == (preset in ("satisfaction-of-search", "advice-training"))


@pytest.mark.long
def test_set_size(tmp_path):
    first, _ = analysed(tmp_path, "set-size", 6, "goal_trials=80")
    assert first.startswith("Each item added")
    slopes = pd.read_csv(tmp_path / "slopes.csv").set_index(["participant", "present"])["slope_ms"]
    trials = pd.read_csv(tmp_path / "trials.csv").query("not excluded and correct")
    for key, own in trials.groupby(["participant", "present"]):
        assert slopes[key] == pytest.approx(1000 * np.polyfit(own.n_items, own.search_time, 1)[0])
    command = ["Rscript", ROOT / "analysis" / "mixed_model.R", tmp_path, "set_size", "target"]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert "***" in next(line for line in printed.splitlines() if line.startswith("set_size "))


@pytest.mark.long
def test_low_prevalence(tmp_path):
    first, sections = analysed(tmp_path, "low-prevalence", 8)
    assert first.startswith("The miss rate")
    rare, common = sections["detection"]["criterion"]["means"]
    assert rare["mean"] > common["mean"]


@pytest.mark.long
def test_satisfaction_of_search(tmp_path):
    first, sections = analysed(tmp_path, "satisfaction-of-search", 8, "goal_trials=100")
    assert first.startswith("After finding one of two targets")
    high, low = sections["misses"]["by_class"]["means"]
    assert low["mean"] > high["mean"] + 10


@pytest.mark.long
def test_feature_and_conjunction(tmp_path):
    first, sections = analysed(tmp_path, "feature-conjunction", 6, "goal_trials=4")
    assert first.startswith("The number of runs")
    feature, conjunction = sections["runs"]["switches"]["means"]
    assert abs(feature["mean"]) < 10
    assert conjunction["mean"] < -30


@pytest.mark.long
def test_advice_training(tmp_path):
    first, sections = analysed(tmp_path, "advice-training", 10, "goal_min=6")
    assert first.startswith("While advice was shown")
    assert sections["advice"]["gap_during"]["high"] < 0


@pytest.mark.parametrize(
    ("preset", "change", "words"),
    [
        (
            "set-size",
            "factors.target.shares={present=1, absent=199}",
            "“present” on 0.5% and “absent” on 99.5% of trials",
        ),
        ("advice-training", "targets={target_counts=[0.975, 0.025]}", "2.5% of displays had"),
        ("tl-search", "exclusion.false_alarm_share=0.125", "a false alarm on 12.5% or more"),
    ],
)
def test_the_methods_do_not_round_a_setting_to_whole_percents(preset, change, words):
    length = ["goal_trials=800"] if preset == "set-size" else []
    assert words in " ".join(methods.planned(api.load_protocol(preset, [change, *length])))

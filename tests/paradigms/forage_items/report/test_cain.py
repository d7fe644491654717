"""The T/L analyses, on tidy and untidy studies."""

import runpy
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from forage_items.report import contents
from forage_lab import api
from forage_lab.model import homogeneity_priors
from forage_lab.runner.simulation import simulate
from tests.support.places import ROOT
from tests.support.studies import clone, crash_in_trial, events_of, write_events

SHORT = ["practice_points=0", "goal_points=300"]


@pytest.fixture(scope="module", autouse=True)
def _only_the_papers_analyses():
    """The sections that go beyond the paper are slow, and have their own tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(contents, "REPORT", replace(contents.REPORT, results=[contents.sections]))
        yield


@pytest.fixture(scope="module")
def results(tl_study):
    return api.run_analyses(api.load_study(tl_study))


def analysed(tmp_path, participants, overrides, forager="human-like"):
    simulate(api.load_protocol("tl-search", overrides), tmp_path, participants, forager, seed=2)
    return api.run_analyses(api.load_study(tmp_path))


def test_predictions_follow_from_the_raw_log(results, tl_sessions):
    events, prior = events_of(tl_sessions[1]), results.results["homogeneity"]["prior"]
    ends = [event for event in events if event["type"] == "search_end"]
    kept = [end for end in ends if end["block"] and not end["false_alarms"]]
    rate = sum(end["found"] for end in kept) / sum(end["search_time"] + 3 for end in kept)
    marks = {
        e["trial"]: e["t"]
        for e in events
        if e["type"] == "search_start" or e.get("outcome") == "hit"
    }
    waits = np.array([end["t"] - marks[end["trial"]] for end in ends])
    course = [end["found"] for end in ends], [end["search_time"] for end in ends] - waits, rate
    ideal = api.load_protocol("tl-search").environment("50").observer
    learned = homogeneity_priors([end["targets"] for end in ends], prior.theta, prior.lam)[:-1]

    ours = results.cohort.trials.query("participant == 'sim002'")
    assert ours["giving_up_time"].to_numpy() == pytest.approx(waits, abs=1e-5)
    assert list(ours["ideal_stop_time"]) == list(ideal.stop_time(*course))
    assert list(ours["homogeneity_stop_time"]) == list(
        api.ItemSearchObserver(learned).stop_time(*course)
    )
    assert list(ours["live_stop_time"]) == [end["stop_time"] for end in ends]
    assert list(ours.loc[~ours["excluded"], "trial"]) == [end["trial"] for end in kept]


def test_analysis_adds_only_fitted_columns_to_the_loaded_tables(results, tl_study):
    for name, loaded in api.load_study(tl_study).cohort().tables.items():
        saved = results.cohort.tables[name].drop(columns="homogeneity_stop_time", errors="ignore")
        pd.testing.assert_frame_equal(saved, loaded)


def test_figure_3_shows_means_of_participants_means(results):
    trials = results.cohort.trials.query("not excluded and condition == '25' and found == 1")
    expected = np.mean([own.mean() for _, own in trials.groupby("participant")["giving_up_time"]])
    found, seconds = results.figures["figure-3"].axes[0].lines[0].get_data()
    assert seconds[list(found).index(1)] == pytest.approx(expected)


def test_correlations_are_over_the_analysed_trials(results):
    trials = results.cohort.trials.query("not excluded")
    for column, ours in results.results["predictions"]["correlations"].items():
        assert ours.r == pytest.approx(np.corrcoef(trials[column], trials["giving_up_time"])[0, 1])
        assert ours.interval[0] < ours.r < ours.interval[1]


def test_simulated_data_are_called_so_on_every_figure(results):
    assert {figure.get_suptitle() for figure in results.figures.values()} == {"Simulated data"}
    assert "9 simulated participants" in results.results["methods"]["text"][0]


@pytest.mark.long
def test_ideal_foragers_show_the_crossover_and_match_the_live_observer(tmp_path):
    found = analysed(tmp_path, 18, ["practice_points=0", "goal_points=600"], "ideal")
    means = found.tables["stopping.means"].set_index(["Found", "Condition"])["Observed"]
    assert means[0]["75"] > means[0]["50"] > means[0]["25"]
    assert means[1]["75"] < means[1]["50"] < means[1]["25"]
    assert found.findings[0].startswith("The paper's crossover appears.")
    trials = found.cohort.analysed_trials
    earliest = np.where(trials["found"] == 0, 0.25, 0)  # Done does not count just after onset.
    expected = np.maximum(trials["live_stop_time"], earliest)
    np.testing.assert_allclose(trials["giving_up_time"], expected, atol=1e-4)


def test_a_within_design_is_analysed_by_each_trials_own_condition(tmp_path):
    common = "target_counts=[0.3, 0.4, 0.3]"
    conditions = f"conditions={{near={{{common}}}, far={{{common}, feedback_s=12.0, n_items=20}}}}"
    found = analysed(tmp_path, 4, [*SHORT, conditions, "design=within"])
    trials = found.cohort.analysed_trials
    far = trials.query("participant == 'sim001' and condition == 'far'")
    assert far["rate"].iloc[0] == pytest.approx(
        far["found"].sum() / (far["search_time"] + 12).sum()
    )
    rate = found.results["performance"]["anovas"]["rate"]
    assert (rate.n, rate.df1, rate.df2) == (4, 1, 3)
    assert [test.df1 for test in found.results["stopping"]["anova"]["tests"]] == [1, 2, 2]
    assert "Paper" not in found.tables["stopping.anova"]
    assert (
        "3 s (condition “near”) and 12 s (condition “far”)" in found.results["methods"]["text"][2]
    )
    assert not [plot.title for plot in found.plots if "paper" in plot.title]
    assert not [finding.text for _, finding in found.main_findings if "paper" in finding.text]


def test_one_condition_is_tested_for_finds_only(tmp_path, tl_sessions):
    for number, source in enumerate(tl_sessions[1::3]):
        clone(source, tmp_path, f"p{number}")
    found = api.run_analyses(api.load_study(tmp_path))
    assert [test.effect for test in found.results["stopping"]["anova"]["tests"]] == ["found"]
    assert any("trends" in text and "two conditions" in text for text in found.could_not_run)


@pytest.mark.long
def test_foragers_who_do_not_vary_give_reasons_and_no_statistics(tmp_path):
    found = analysed(tmp_path, 6, SHORT, "giving-up-time")
    assert "correlations" not in found.results["predictions"]
    assert "trends" not in found.results["stopping"]
    assert any("observed times are all the same" in text for text in found.could_not_run)


def test_someone_who_found_nothing_has_no_predicted_stop(tmp_path, tl_sessions):
    folder = clone(tl_sessions[0], tmp_path, "001")
    crash_in_trial(folder, 30)
    events = [event for event in events_of(folder) if event["type"] != "click"]
    write_events(folder, [e | {"found": 0} if "found" in e else e for e in events])
    found = api.run_analyses(api.load_study(folder))
    assert len(found.cohort.analysed_trials) > 0
    assert found.cohort.trials[["ideal_stop_time", "homogeneity_stop_time"]].isna().all(axis=None)


@pytest.mark.parametrize("sessions", [1, 3])
def test_with_no_finished_trial_the_report_says_there_is_no_result(tmp_path, tl_sessions, sessions):
    for number, source in enumerate(tl_sessions[:sessions]):
        crash_in_trial(clone(source, tmp_path, f"p{number}"), 1)
    found = api.run_analyses(api.load_study(tmp_path))
    assert found.findings[0].startswith("There is no result")
    assert not found.figures


@pytest.mark.long
def test_the_manuals_example_runs(tl_study, tmp_path, monkeypatch, capsys):
    manual = (ROOT / "docs" / "how-to" / "analyse.md").read_text(encoding="utf-8")
    example = manual.split("```python")[1].split("```")[0]
    monkeypatch.chdir(tmp_path)
    exec(example.replace('"my-study"', repr(str(tl_study))), {})
    assert "\n10.5\n" in capsys.readouterr().out  # The reference value for that trial.
    assert (tmp_path / "figure-3.pdf").exists()


def test_the_script_redoes_the_paper(tl_study, results, tmp_path, monkeypatch, capsys):
    script = ROOT / "analysis" / "cain_2012.py"
    monkeypatch.setattr(sys, "argv", [script.name, str(tl_study), str(tmp_path)])
    runpy.run_path(str(script), run_name="__main__")
    assert "These are simulated data." in capsys.readouterr().out
    assert {path.name for path in tmp_path.glob("*.pdf")} == {"figure-2.pdf", "figure-3.pdf"}
    assert len(list(tmp_path.glob("*.csv"))) == 12
    saved = pd.read_csv(tmp_path / "stopping.trends.csv")
    assert list(saved["F"]) == pytest.approx(list(results.tables["stopping.trends"]["F"]))

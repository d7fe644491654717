"""The shared analyses, on tables with known effects and on cases worked out by hand."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from forage_lab import api
from forage_lab.analysis.blocks import Chapter, Plot
from forage_lab.analysis.dataset import Factor
from forage_lab.analysis.dataset.factors import factors_of
from forage_lab.analysis.search import results
from forage_lab.analysis.statistics.detection import z_of_rate
from forage_lab.exchange.trials import import_trials
from tests.support import drawn_cohorts as drawn
from tests.support.places import SHARED_DATA

CASES = Path(__file__).parents[1] / "exchange" / "cases"
ANALYSES = {analysis.name: analysis for analysis in results.ANALYSES}


def run(name, cohort):
    return results.run(ANALYSES[name], cohort)


def panels(section):
    return next(block for block in section.blocks if isinstance(block, Plot)).figure.axes


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def test_slopes_are_each_participants_regression_on_correct_trials(rng):
    cohort = drawn.set_size(rng, 0.05)
    section = run("slopes", cohort)
    slopes = section.files[0].rows.set_index(["participant", "present"])["slope_ms"]
    own = cohort.trials.query("participant == 'p3' and correct and not present")
    assert slopes["p3", False] == pytest.approx(
        1000 * np.polyfit(own.n_items, own.search_time, 1)[0]
    )
    assert slopes.groupby("present").mean().tolist() == pytest.approx([100, 50], rel=0.1)
    assert list(panels(section)[0].get_xticks()) == [10, 20, 40]


def test_the_trend_over_numeric_levels_uses_their_real_spacing(rng):
    trend = run("leaving", drawn.set_size(rng, 0.05)).results["search_time"]["trends"]["set_size"]
    assert trend.low < 0.075 < trend.high


def test_d_prime_and_criterion_of_known_counts():
    said = [True] * 40 + [False] * 10 + [True] * 5 + [False] * 45
    trials, _ = drawn.repeated(2, [{"search_time": 1.0}] * 100)
    trials = trials.assign(present=trials["trial"] < 50)
    section = run(
        "detection", drawn.cohort_of(trials.assign(correct=trials["present"] == said * 2), ())
    )
    hits, alarms = stats.norm.ppf([40.5 / 51, 5.5 / 51])
    assert section.results["d_prime"]["means"]["mean"].item() == pytest.approx(hits - alarms)
    assert section.results["criterion"]["means"]["mean"].item() == pytest.approx(
        -(hits + alarms) / 2
    )


def test_z_scores_of_unequal_cells_have_the_same_expectation():
    def expected(trials, most):
        counts = np.arange(trials + 1)
        return stats.binom.pmf(counts, trials, 0.005) @ z_of_rate(
            counts, [trials] * len(counts), most
        )

    assert expected(490, 50) == pytest.approx(expected(50, None))
    assert abs(expected(490, None) - expected(50, None)) > 0.1


def test_a_shift_of_criterion_is_not_taken_for_one_of_sensitivity(rng):
    found = run("detection", drawn.low_prevalence(rng, 0.6)).results
    rare, common = found["criterion"]["means"]["mean"]
    assert found["criterion"]["effects"]["prevalence"].significant
    assert rare - common == pytest.approx(0.6, abs=0.25)  # The correction shrinks it.
    assert abs(found["d_prime"]["means"]["mean"].diff().iloc[1]) < 0.5


def test_the_baseline_of_second_targets_is_free_of_which_was_found_first(rng):
    cohort = drawn.satisfaction(rng, 0, people=200)
    items = cohort.tables["items"].merge(cohort.trials[[*drawn.KEYS, "targets", "found"]])
    after_a_find = items.query("targets == 2 and found > 0 and not first")["was_found"].mean()
    assert items.query("targets == 1")["was_found"].mean() - after_a_find > 0.1  # The naive test.
    test = run("second_targets", cohort).results["against_baseline"]
    assert test.low < 0 < test.high < test.low + 5


def test_overlooked_second_targets_are_given_back(rng):
    found = run("second_targets", drawn.satisfaction(rng, 0.3, people=60)).results
    baseline, observed = found["second_missed"]["means"]["mean"]
    assert (observed - baseline) / (100 - baseline) == pytest.approx(0.3, abs=0.06)


def test_unlike_targets_need_the_class_of_each_miss(rng):
    cohort = drawn.satisfaction(rng, 0)
    without_items = drawn.cohort_of(cohort.trials, cohort.factors)
    (skipped,) = run("second_targets", without_items).blocks
    assert "kind of a missed one is unknown" in skipped.text


def test_misses_by_class(rng):
    cohort = drawn.satisfaction(rng, 0)
    expected = 100 - 100 * cohort.tables["items"].groupby("item_class")["was_found"].mean()
    means = run("misses", cohort).results["by_class"]["means"]
    assert means["mean"].tolist() == pytest.approx(expected.tolist())


def test_two_contrasts_stay_two_levels(rng):
    cohort = drawn.satisfaction(rng, 0)
    items = cohort.tables["items"]
    items["contrast"] = items["item_class"].map({"high": -0.6, "low": -0.2})
    expected = 100 - 100 * items.groupby("item_class")["was_found"].mean()
    means = run("misses", cohort).results["by_contrast"]["means"].set_index("_contrast")["mean"]
    assert means.to_dict() == pytest.approx({"0.60": expected["high"], "0.20": expected["low"]})


def test_an_imported_factor_is_not_taken_for_the_answer(tmp_path):
    rows = [
        {"response": hand, "present": trial < 4, "correct": trial != 0, "search_time": 1 + trial}
        for hand in ("left", "right")
        for trial in range(8)
    ]
    drawn.repeated(2, rows)[0].to_csv(tmp_path / "trials.csv", index=False)
    import_trials(tmp_path / "trials.csv", tmp_path / "study", factors=["response"])
    means = run("errors", api.load_study(tmp_path / "study").cohort()).results["miss_rate"]["means"]
    assert means["mean"].tolist() == [25, 25]
    assert means["response_level"].tolist() == ["left", "right"]


def test_a_protocols_factor_is_not_taken_for_a_column_of_the_items():
    factor = 'factors.contrast={varies="blocked", levels={low={}, high={}}}'
    protocol = api.load_protocol("set-size", [factor])
    names = [factor.name for factor in factors_of(protocol, (), ()).values()]
    assert names == ["set_size", "target", "contrast_level"]


def test_runs_intervals_and_distances_of_one_search():
    finds = pd.DataFrame(
        {
            "item_class": list("aabb"),
            "find_time": [1, 2, 5, 6.0],
            "x": [0, 3, 3, 3],
            "y": [0, 4, 6, 7],
        }
    ).assign(participant="p0", trial=0, find=[1, 2, 3, 4])
    trials, _ = drawn.repeated(1, [{"runs": 2, "found": 4, "search_time": 8.0, "travel": 2.0}])
    cohort = drawn.cohort_of(trials, (), finds[::-1])
    # Of the six orders, two have two runs, two have three and two have four.
    assert run("runs", cohort).results["switches"]["means"]["mean"].item() == pytest.approx(
        -100 / 3
    )
    between = run("between_finds", cohort).results
    assert between["interval"]["means"]["mean"].tolist() == [1, 3]
    assert between["distance"]["means"]["mean"].tolist() == [3, 2]
    leaving = run("leaving_rate", cohort).results["excess"]["means"]["mean"].item()
    assert leaving == pytest.approx(1 / 1 - 4 / 10)


def test_long_runs_appear_only_where_people_keep_to_a_class(rng):
    feature, conjunction = (
        run("runs", drawn.foraging(rng, 0.8)).results["switches"]["means"].itertuples()
    )
    assert abs(feature.mean) < feature.margin
    assert conjunction.mean < -25


def test_advice_is_told_apart_from_practice(rng):
    found = run("advice", drawn.advice(rng, 4, people=60)).results
    assert found["gap_during"].low < -4 < found["gap_during"].high
    assert found["gap_after"].low < -2 < found["gap_after"].high < 0


def test_a_factor_that_is_not_crossed_with_the_others_is_tested_alone(rng):
    cohort = drawn.set_size(rng, 0.05)
    trials = cohort.trials.assign(large=(cohort.trials["n_items"] > 10).astype(str))
    factors = (*cohort.factors, Factor("large", ("False", "True"), True))
    effects = run("leaving", drawn.cohort_of(trials, factors)).results["search_time"]["effects"]
    assert list(effects) == ["set_size", "target", "set_size × target", "large"]


def test_five_findings_lead_with_the_designs_own_question(rng):
    cohort = drawn.set_size(rng, 0.05)
    chapter = Chapter(cohort, list(results.sections(cohort, None, without=["observer"])))
    leading = [section.name for section, _ in chapter.main_findings]
    assert leading == ["slopes", *["leaving"] * 3, "errors"]
    assert len(chapter.findings) > 5


def test_a_finding_gives_each_mean_beside_its_level(rng):
    cohort = drawn.set_size(rng, 0.05)
    correct = cohort.trials.query("correct")
    cells = correct.groupby(["target", "participant", "set_size"])["search_time"].mean()
    means = cells.groupby("target").mean()
    words = f"{means['present']:.2f} s for target “present” and {means['no']:.2f} s for “no”"
    assert words in run("leaving", cohort).findings[1].text


def test_misses_and_false_alarms_share_an_axis_that_shows_both(rng):
    misses, false_alarms = panels(run("errors", drawn.set_size(rng, 0.05)))
    assert misses.get_ylim() == false_alarms.get_ylim()
    assert misses.get_ylim()[1] > max(misses.dataLim.y1, false_alarms.dataLim.y1)


def test_searches_that_a_deadline_ended_are_counted_aloud(rng):
    cohort = drawn.set_size(rng, 0.05)
    cohort.trials["ended_by"] = np.where(cohort.trials.index < 7, "deadline", "done")
    assert (
        f"ended 7 of these {len(cohort.trials):,} searches" in run("leaving", cohort).blocks[0].text
    )


def test_with_many_finds_the_figure_shows_both_conditions(tmp_path):
    import_trials(CASES / "many-finds-trials.csv", tmp_path, CASES / "many-finds-finds.csv")
    lines = panels(run("giving_up", api.load_study(tmp_path).cohort()))[-1].containers
    assert [len(line[0].get_xdata()) > 1 for line in lines] == [True, True]


def test_one_outlier_does_not_squeeze_the_distribution(tmp_path):
    import_trials(CASES / "one-outlier.csv", tmp_path)
    section = run("leaving", api.load_study(tmp_path).cohort())
    assert 1.2 < panels(section)[-1].get_xlim()[1] < 1.6
    assert "1 trial of up to 45.0 s" in section.blocks[0].caption


@pytest.mark.skipif(not SHARED_DATA.exists(), reason="the patch-leaving data are not here")
def test_real_patch_leaving_data_give_the_anova_of_afex(tmp_path):
    folder, factors = SHARED_DATA / "patch-leaving", ["patch", "env"]
    import_trials(folder, tmp_path, columns={"search_time": "leaveT"}, factors=factors)
    effects = run("leaving", api.load_study(tmp_path).cohort()).results["search_time"]["effects"]
    assert [test.f for test in effects.values()] == pytest.approx(
        [261.580395917, 38.549419697, 0.391006641], rel=1e-6
    )

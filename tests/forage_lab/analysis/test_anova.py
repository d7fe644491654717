"""The tests across conditions, against SciPy and statsmodels routes
that share no code with them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.anova import AnovaRM

from forage_lab.analysis.blocks import CannotRun
from forage_lab.analysis.dataset import Factor
from forage_lab.analysis.statistics.anova import linear_trend, one_way
from forage_lab.analysis.statistics.correlations import fisher_z
from forage_lab.analysis.statistics.factorial import Factorial, FTest
from forage_lab.analysis.wording import number

ORDER = ("c", "a", "b")


def cells(sizes, *, within=False):
    rng, rows = np.random.default_rng(1), []
    for step, (condition, size) in enumerate(zip(ORDER, sizes, strict=True)):
        for index in range(size):
            person, own = f"{'' if within else condition}{index}", rng.normal(0, 2)
            rows += [(person, condition, f, own + step * f + rng.normal()) for f in range(4)]
    return pd.DataFrame(rows, columns=["participant", "condition", "found", "y"])


def by_finds(data, *, within=False):
    return Factorial(
        data, "y", [Factor("condition", ORDER, within), Factor("found", tuple("0123"), True)]
    )


def test_one_way_and_trend_with_unequal_groups():
    data = cells((4, 7, 5)).query("found == 2")
    groups = [data.loc[data["condition"] == name, "y"] for name in ORDER]
    test = one_way(data, "y")
    assert (test.f, test.p) == pytest.approx(tuple(stats.f_oneway(*groups)))

    error = sum(((group - group.mean()) ** 2).sum() for group in groups) / 13
    contrast = groups[2].mean() - groups[0].mean()
    trend = linear_trend(data, "y", ORDER)
    assert (trend.test.f, trend.test.df2) == pytest.approx(
        (contrast**2 / (error * (1 / 4 + 1 / 5)), 13)
    )
    assert trend.slope == pytest.approx(contrast / 2)


def test_the_mixed_anova_drops_and_names_those_with_an_empty_cell():
    data = cells((6, 5, 5)).drop(index=3)
    result = by_finds(data)
    y = data.query("participant != 'c0'")["y"].to_numpy().reshape(3, 5, 4)
    within = y - y.mean(2, keepdims=True)
    pattern = within.mean(1, keepdims=True)
    error = ((within - pattern) ** 2).sum() / 36
    interaction = 5 * ((pattern - pattern.mean(0)) ** 2).sum() / 6
    assert result.dropped == ["c0"]
    assert [(test.df1, test.df2) for test in result.tests()] == [(2, 12), (3, 36), (6, 36)]
    assert result.tests()[0].f == pytest.approx(stats.f_oneway(*y.mean(2)).statistic)
    assert result.tests()[2].f == pytest.approx(interaction / error)


def test_unequal_groups_count_equally_in_the_effect_of_finds():
    data = cells((3, 9, 5)).query("found in (0, 3)")
    # With two levels, the Type III test is that of the mean of the groups' mean differences.
    wide = data.pivot_table("y", ["condition", "participant"], "found")
    groups = (wide[3] - wide[0]).groupby("condition")
    error = (groups.var() * (groups.size() - 1)).sum() / 14
    f = groups.mean().mean() ** 2 / (error * (1 / groups.size()).sum() / 9)
    test = by_finds(data).tests()[1]
    assert (test.f, test.p) == pytest.approx((f, stats.f.sf(f, 1, 14)))


def test_conditions_within_participants_get_repeated_measures_tests():
    data = cells((6, 6, 6), within=True)
    expected = AnovaRM(data, "y", "participant", ["condition", "found"]).fit().anova_table
    tests = by_finds(data, within=True).tests()
    assert [test.f for test in tests] == pytest.approx(list(expected["F Value"]))

    level = data.query("found == 1")
    expected = AnovaRM(level, "y", "participant", ["condition"]).fit().anova_table
    assert one_way(level, "y", within=True).p == pytest.approx(expected["Pr > F"].item())
    wide = level.pivot_table("y", "participant", "condition")
    paired = stats.ttest_rel(wide["b"], wide["c"])
    assert linear_trend(level, "y", ORDER, within=True).test.p == pytest.approx(paired.pvalue)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (cells((5, 0, 0)), "fewer than two conditions"),
        (cells((1, 1, 1)), "two participants"),
        (cells((3, 3, 3)).assign(y=8.0), "do not vary"),
    ],
)
def test_thin_data_are_refused_with_a_reason(data, reason):
    with pytest.raises(CannotRun, match=reason):
        one_way(data.query("found == 0"), "y")
    with pytest.raises(CannotRun, match=reason):
        linear_trend(data.query("found == 0"), "y", ORDER)


def test_two_people_are_enough_for_three_repeated_conditions():
    data = cells((2, 2, 2), within=True).query("found == 0")
    expected = AnovaRM(data, "y", "participant", ["condition"]).fit().anova_table
    test = one_way(data, "y", within=True)
    assert (test.p, test.epsilon) == pytest.approx((expected["Pr > F"].item(), 0.5))


def test_the_papers_correlations_give_its_z():
    # It prints r = .42 and .59, r² = .17 and .34, and Z = 14.1.
    assert fisher_z(0.42, 0.59, 7473) == pytest.approx(14.1, abs=0.05)


def test_a_test_in_a_sentence_has_the_corrected_degrees_of_freedom_and_p():
    test = FTest("found", 3.42, 2, 22, p=0.051, n=13, p_corrected=0.073, epsilon=0.69)
    assert str(test).startswith("F(1.38, 15.18) = 3.42, p = .073, ηp² = .24 [.00, ")


def test_a_rounding_error_is_written_as_zero():
    assert [number(0.3 - 0.1 - 0.2), number(-2.5e-7)] == ["0", "−2.50e−07"]

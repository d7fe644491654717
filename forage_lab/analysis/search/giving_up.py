"""Giving-up times by condition and number found, as in Cain et al.'s Figure 3a."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from forage_lab.analysis.blocks import CannotRun, Finding, Paragraph, Plot, Section, Table
from forage_lab.analysis.dataset import Cohort, Factor
from forage_lab.analysis.search import needs
from forage_lab.analysis.search.comparison import Measure, add_comparison, anova_table, compare
from forage_lab.analysis.search.design import design_factors, label, leaving_free
from forage_lab.analysis.search.drawing import MARKS, add_legend, draw_comparisons
from forage_lab.analysis.search.hazard import HazardResult, add_hazard_analysis
from forage_lab.analysis.search.measures import (
    by_condition,
    cell_means,
    means_by_finds,
    quarter_medians,
)
from forage_lab.analysis.statistics.correlations import OBSERVED
from forage_lab.analysis.statistics.factorial import Factorial, FTest
from forage_lab.analysis.style import condition_styles
from forage_lab.analysis.wording import listed, named_conditions

GIVING_UP_TIME = Measure(OBSERVED, "giving-up time", "s")
_MOST_LEVELS = 4
_INTERACTION = "condition × found"


def _fill(section: Section, cohort: Cohort) -> None:
    trials = cohort.analysed_trials.dropna(subset=OBSERVED)
    section.results["mean_by_condition"] = by_condition(cohort, OBSERVED)
    times = compare(GIVING_UP_TIME, trials, design_factors(cohort))
    if factors := leaving_free(times.factors, trials, "found"):
        cohort = _with_conditions(cohort, factors[0])
    figure, (panel,) = draw_comparisons([times], ["By number found"])
    points = draw_points(panel, cohort, OBSERVED)
    label_by_finds(panel)
    caption = (
        "The giving-up time runs from the last find, or from onset, to leaving. Only searches that "
        f"the participant chose to leave have one. {MARKS} By number found: "
        f"{points[0].lower()}{points[1:]}"
    )
    section.add(Plot("giving-up-times", "Giving-up times", caption, figure))
    add_comparison(section, times)
    if factors and factors[0].name != "condition":
        section.add(Paragraph(f"Below, the conditions are the levels of {label(factors[0])}."))
    table = _points(_with_bins(cohort), OBSERVED).drop(columns="common")
    table.columns = ["Condition", "Found", "Participants", "Mean (s)", "SE"]
    section.add(Table("means", "Giving-up times by number found", table, folded=len(table) > 12))
    if not times.is_of_one_person:
        add_tests(section, cohort)


def _with_conditions(cohort: Cohort, factor: Factor) -> Cohort:
    """The cohort, as if the levels of this factor were its conditions."""
    trials = cohort.trials.assign(condition=cohort.trials[factor.name].astype(str))
    return replace(cohort, conditions=factor.levels, tables={**cohort.tables, "trials": trials})


def _with_bins(cohort: Cohort) -> Cohort:
    """The cohort, with `found` in bins if few people share exact numbers."""
    trials = cohort.analysed_trials.dropna(subset=OBSERVED)
    shown = trials.merge(_points(cohort, OBSERVED).query("common"), on=["condition", "found"])
    usual = trials["found"].value_counts(normalize=True).head(2 * _MOST_LEVELS).sum()
    if trials["found"].nunique() <= _MOST_LEVELS or min(len(shown) / len(trials), usual) > 0.8:
        return cohort
    middles = quarter_medians(trials["found"]).round()
    tables = {**cohort.tables, "trials": cohort.trials.assign(found=middles)}
    return replace(cohort, tables=tables)


def draw_by_finds(panel: Axes, cohort: Cohort, means: pd.DataFrame) -> None:
    """A line for each condition through its `mean` and `sem`, by number `found`."""
    for name, style in condition_styles(cohort.conditions).items():
        if len(own := means[means["condition"] == name]):
            label = f"Condition {name}"
            panel.errorbar(own["found"], own["mean"], own["sem"].fillna(0), label=label, **style)
    panel.set_xlabel("Targets found")
    panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def draw_points(panel: Axes, cohort: Cohort, measure: str) -> str:
    """Draw the measure by number found, and return the sentences for its caption."""
    binned, bars = _with_bins(cohort), "Error bars are standard errors over participants."
    if binned is not cohort:
        draw_by_finds(panel, cohort, _points(binned, measure))
        return f"{bars} The numbers found are divided into quarters, each shown at its median."
    draw_by_finds(panel, cohort, _points(cohort, measure).query("common"))
    return (
        f"{bars} A point is shown where at least half of a condition's participants have such a "
        "trial."
    )


def label_by_finds(panel: Axes) -> None:
    """Call this last: it fixes the limits of the axis."""
    panel.set_ylabel("Giving-up time (s)")
    panel.set_ylim(bottom=0)
    add_legend(panel)


def _points(cohort: Cohort, measure: str) -> pd.DataFrame:
    points = means_by_finds(cohort, measure).astype({"found": int})
    return points.sort_values(
        "condition", key=lambda names: names.map(cohort.conditions.index), kind="stable"
    )


def _tested_levels(cohort: Cohort) -> list[int]:
    """Of the numbers found that are common in every condition, the four that most people have."""
    points = _points(cohort, OBSERVED)
    common = points[points["common"]].groupby("found")["count"].agg(["size", "sum"])
    shared = common.loc[common["size"] == points["condition"].nunique(), "sum"]
    if len(shared) < 2:
        raise CannotRun("no two numbers of finds are each reached by half of every condition")
    return sorted(shared.nlargest(_MOST_LEVELS).index)


def add_tests(
    section: Section,
    cohort: Cohort,
    levels: Sequence[int] | None = None,
    published: Mapping[str, str] | None = None,
) -> HazardResult | None:
    """Add the ANOVA of condition × number found, the hazard analysis, and what they show together.

    `levels` are the numbers found that the ANOVA compares; by default, the most common ones.
    `published` has a paper's significant result for each effect, which is shown beside ours.
    """
    tests, hazard = dict[str, FTest](), None
    with section.attempt("The ANOVA of giving-up times by number found"):
        tested = cohort if levels else _with_bins(cohort)
        tests = _add_anova(section, tested, levels or _tested_levels(tested), published)
    if len(cohort.conditions) > 1:
        with section.attempt("The hazard analysis"):
            hazard = add_hazard_analysis(section, cohort)
    if hazard:
        section.add(Finding(_describe_interaction(hazard, tests.get(_INTERACTION))))
    elif found := tests.get("found"):
        verb = "differed" if found.significant else "did not differ significantly"
        text = f"Giving-up times {verb} with the number of targets found, {found}."
        caveat = "They also differ for someone who ignores finds and leaves at a set time."
        section.add(Finding(f"{text} {caveat}" if found.significant else text))
    return hazard


def _describe_interaction(result: HazardResult, anova: FTest | None) -> str:
    hazard, effects = result.interaction, result.effect_of_finds
    verb = "differed" if hazard.significant else "did not differ significantly"
    text = (
        f"The effect of finds on leaving {verb} between conditions in the hazard analysis, "
        f"{hazard}."
    )
    if hazard.significant:
        text += (
            f" After a find, participants stayed relatively longest in "
            f"{named_conditions([effects.idxmin()])} and left most readily in "
            f"{named_conditions([effects.idxmax()])}."
        )
    if anova is None:
        return text
    if anova.significant and not hazard.significant:
        return (
            f"{text} The ANOVA of giving-up times shows an interaction, {anova}, but one also "
            "arises when people ignore their finds."
        )
    verb = (
        "agrees" if anova.significant == hazard.significant else "shows no significant interaction"
    )
    return f"{text} The ANOVA of giving-up times {verb}, {anova}."


def _add_anova(
    section: Section, cohort: Cohort, levels: Sequence[int], published: Mapping[str, str] | None
) -> dict[str, FTest]:
    cells, condition = cell_means(cohort).astype({"found": int}), needs.condition_factor(cohort)
    cells = cells[cells["found"].isin(levels)]
    if missing := sorted(set(levels) - set(cells["found"])):
        raise CannotRun(f"no analysed trial has exactly {listed(missing)} finds")
    if len(levels) < 2:
        raise CannotRun("the data have only one number of finds")
    found = Factor("found", tuple(map(str, levels)), within=True)
    model = Factorial(cells, OBSERVED, [condition, found])
    tests = {test.effect: test for test in model.tests()}
    kept = cells[~cells["participant"].isin(model.dropped)]
    dropped = sorted(set(cohort.analysed_participants["participant"]) - set(kept["participant"]))
    section.results["anova"] = {
        "levels": list(levels),
        "tests": list(tests.values()),
        "dropped": dropped,
    }

    crossed = _INTERACTION in tests
    notes = [
        f"The test uses trials with {listed(levels)} finds, from participants who have a trial in "
        "every cell.",
        f"Dropped for an empty cell: {listed(dropped)}." if dropped else "Nobody was dropped.",
    ]
    if absent := [name for name in cohort.conditions if name not in set(kept["condition"])]:
        notes.append(f"Nobody is left in {named_conditions(absent)}.")
    if crossed:
        notes.append(
            "Finds cut long waits short, so the interaction can be significant for people who "
            "ignore finds; read it with the hazard analysis."
        )
    if crossed and published and (unlike := [e for e, t in tests.items() if not t.significant]):
        notes.append(f"Unlike the paper, it finds no significant effect of {' or '.join(unlike)}.")
    kind = "Mixed" if crossed and not condition.within else "Repeated-measures"
    factors = "condition × targets found" if crossed else "targets found"
    table = anova_table("anova", f"{kind} ANOVA of giving-up times: {factors}", tests, notes)
    if crossed and published:
        table.frame["Paper"] = [published[effect] for effect in tests]
    section.add(table)
    return tests


ANALYSIS = needs.Analysis(
    "giving_up", "Giving-up times", [needs.GIVING_UP_TIME, needs.FOUND], _fill
)

"""Search times across the design's factors."""

import pandas as pd
from matplotlib.axes import Axes

from forage_lab.analysis.blocks import CannotRun, Paragraph, Plot, Section, Skipped, Table
from forage_lab.analysis.dataset import Cohort, Factor
from forage_lab.analysis.search import needs
from forage_lab.analysis.search.comparison import (
    Comparison,
    Measure,
    add_comparison,
    compare,
    means_table,
    with_headings,
)
from forage_lab.analysis.search.design import by_cell, design_factors, label, not_ended_by
from forage_lab.analysis.search.drawing import MARKS, add_legend, draw_comparisons, readable_limit
from forage_lab.analysis.search.measures import by_condition
from forage_lab.analysis.style import condition_styles
from forage_lab.analysis.wording import capitalised

SEARCH_TIME = Measure("search_time", "search time", "s")
RESPONSE_TIME = Measure("search_time", "correct response time", "s")
_FACTORS = needs.Need(
    "something to compare",
    "--factor HEADING, or --column condition=HEADING",
    lambda cohort: bool(cohort.factors),
)


def _fill(section: Section, cohort: Cohort) -> None:
    trials, measure = cohort.analysed_trials, SEARCH_TIME
    section.results = {
        "mean_of_trials": trials["search_time"].mean(),
        "mean_of_trials_by_condition": trials.groupby("condition")["search_time"].mean(),
        "mean_of_participants_by_condition": by_condition(cohort, "search_time"),
    }
    if needs.answers_by_key(cohort):
        trials, measure = trials[trials["correct"].fillna(False).astype(bool)], RESPONSE_TIME
        if trials.empty:
            raise CannotRun("no answer was correct")
    times = compare(measure, trials, design_factors(cohort))
    figure, (spread,) = draw_comparisons([times], ["All searches"])
    beyond = _draw_distributions(spread, trials, times)
    caption = (
        f"Time from the start of a search to its end. {MARKS} The last panel has the share of "
        f"searches that had ended by each time.{beyond}"
    )
    if cut_short := len(trials) - len(not_ended_by(trials, "deadline", "false_alarm")):
        text = (
            f"A deadline or a false alarm ended {cut_short:,} of these {len(trials):,} searches. "
            "They count at the length that they had reached."
        )
        section.add(Paragraph(text))
    section.add(Plot("leaving-times", capitalised(measure.name), caption, figure))
    add_comparison(section, times, main=True, means=_means(times, trials))
    if remedy := needs.remedy(cohort, [_FACTORS]):
        section.add(Skipped("The comparison of search times", remedy))
    each = with_headings(times.people, times.factors).rename(columns={"search_time": "Mean (s)"})
    section.add(Table("people", "Each participant", each, "", {"Mean (s)": ".2f"}, folded=True))


def _means(times: Comparison, trials: pd.DataFrame) -> pd.DataFrame:
    pooled = by_cell(trials, times.factors)["search_time"].agg(["count", "mean", "median"])
    pooled.columns = ["Trials", "Mean of trials", "Median of trials"]
    return means_table(times).join(pooled[pooled["Trials"] > 0].reset_index(drop=True))


def _draw_distributions(panel: Axes, trials: pd.DataFrame, times: Comparison) -> str:
    """Returns a note on any trials that lie beyond the axis."""
    factor = (
        times.factors[0] if times.factors else Factor("cohort", (*trials["cohort"][:1],), False)
    )
    trials = trials.dropna(subset="search_time")
    medians = []
    for level, style in condition_styles(factor.levels).items():
        own = trials.loc[trials[factor.name].astype(str) == level, "search_time"]
        panel.ecdf(own, label=f"Condition {level}", markevery=0.15, **style)
        medians.append(own.median())
    limit, beyond = readable_limit(trials["search_time"], at_least=2 * max(medians))
    panel.set(xlabel=times.measure.heading, ylabel="Proportion of searches ended")
    panel.set(xlim=(0, limit), ylim=(0, 1.02))
    add_legend(panel, capitalised(label(factor)))
    return beyond


ANALYSIS = needs.Analysis("leaving", "Search times", [needs.SEARCH_TIME], _fill)

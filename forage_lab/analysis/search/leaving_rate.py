"""The rate of finding before leaving, against the average rate (Charnov, 1976; Wolfe, 2013)."""

import pandas as pd

from forage_lab.analysis.blocks import CannotRun, Finding, Plot, Rank, Section
from forage_lab.analysis.dataset import Cohort, Factor
from forage_lab.analysis.dataset.rates import RATE_UNIT
from forage_lab.analysis.search import needs
from forage_lab.analysis.search.between_finds import SUCCESSIVE_FINDS, steps
from forage_lab.analysis.search.comparison import Measure, add_comparison, compare
from forage_lab.analysis.search.design import design_factors, leaving_free, not_ended_by
from forage_lab.analysis.search.drawing import MARKS, draw_comparisons
from forage_lab.analysis.search.measures import ratio
from forage_lab.analysis.search.rates import RATE, with_travel

CURRENT = Measure("current_rate", "the rate of finding", RATE_UNIT)
EXCESS = Measure("excess", "the last rate minus the average", RATE_UNIT)
_MOST_POSITIONS = 8


def _before_leaving(cohort: Cohort) -> pd.DataFrame:
    """The last steps of searches that the participant chose to leave."""
    rows = not_ended_by(steps(cohort), "deadline", "last_target", "false_alarm")
    return rows[rows["from_end"] < _MOST_POSITIONS].dropna(subset="interval").assign(finds=1)


def _fill(section: Section, cohort: Cohort) -> None:
    rows, trials = _before_leaving(cohort), with_travel(cohort.analysed_trials)
    last = rows[rows["from_end"] == 0]
    current, average = ratio("finds", "interval"), ratio("found", "seconds")

    def difference(own: pd.DataFrame, cell: list[str]) -> pd.Series:
        return current(own, cell) - average(trials, cell)

    overall = compare(EXCESS, last, [], difference)
    if overall.people.empty:
        raise CannotRun("no time passed between the last two finds")
    trials = trials[trials["participant"].isin(overall.people["participant"])]
    usual = compare(RATE, trials, [], average).means["mean"].item()
    text = (
        f"At the last find before leaving, targets were coming at "
        f"{CURRENT.amount(usual + overall.means['mean'].item())}, against an average of "
        f"{CURRENT.amount(usual)} over search and travel."
    )
    if not overall.is_of_one_person:
        with section.attempt("The test of the rate before leaving"):
            test = section.results["against_average"] = overall.model.contrast()
            text += f" The difference was {EXCESS.change(test)}, {test}."

    reached = rows.groupby("from_end")["participant"].nunique()
    common = reached.index[2 * reached >= reached.max()]
    position = Factor("_finds_before_the_last", tuple(map(str, common)), within=True)
    rows = rows[rows["from_end"].isin(common)].assign(_finds_before_the_last=rows["from_end"])
    course = compare(CURRENT, rows, [position], current)
    factors = leaving_free(design_factors(cohort), trials, "found")
    excess = compare(EXCESS, last, factors, difference)
    figure, _ = draw_comparisons([course, excess], zero_line=True)
    figure.axes[0].axhline(usual, color="black", linewidth=0.9, linestyle="--")
    figure.axes[0].invert_xaxis()
    caption = (
        "The rate at a find is the reciprocal of the mean time since the find before, in searches "
        "that the participant chose to leave. The dashed line is the average rate. The marginal "
        "value theorem has people leave when the first falls to the second. Where targets are few, "
        f"most of that fall comes after the last find, and is not seen here. {MARKS}"
    )
    section.add(Finding(text), Plot("leaving-rate", "The rate before leaving", caption, figure))
    add_comparison(section, excess, Rank.DETAIL if excess.factors else None)


CHOSEN_LEAVING = needs.Need(
    "searches that were left after two or more finds at known times",
    needs.FIND_TIME.option,
    lambda cohort: SUCCESSIVE_FINDS.is_met(cohort) and not _before_leaving(cohort).empty,
)
ANALYSIS = needs.Analysis(
    "leaving_rate",
    "The rate before leaving",
    [CHOSEN_LEAVING, needs.SEARCH_TIME, needs.TRAVEL],
    _fill,
)

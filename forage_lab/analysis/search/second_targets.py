"""Misses of a second target, against a baseline that does not depend on which was found first.

The target that is left after a first find tends to be the harder one, so it is missed more often
than a lone target even if the find changes nothing. But if the find changes nothing, a display
with two targets has, on average, as many misses as those two targets have alone. A display on
which nothing was found accounts for two of them, and the rest are misses of a second target. This
needs no assumption that the two targets are found independently.
"""

import pandas as pd

from forage_lab.analysis.blocks import CannotRun, Finding, Paragraph, Plot, Rank, Section
from forage_lab.analysis.dataset import Cohort, Factor
from forage_lab.analysis.search import needs
from forage_lab.analysis.search.comparison import Measure, add_comparison, compare
from forage_lab.analysis.search.design import (
    TRIAL,
    design_factors,
    leaving_free,
    names,
    not_ended_by,
)
from forage_lab.analysis.search.drawing import MARKS, draw_comparisons
from forage_lab.analysis.search.measures import Summary

MISSED = Measure("second_missed", "second targets missed", "%")
EXCESS = Measure("excess", "the excess of second-target misses", "%")
_SOURCE = Factor("_rate", ("baseline", "observed"), within=True)
_FEWEST = 8


def _one_or_two(cohort: Cohort) -> pd.DataFrame:
    trials = not_ended_by(cohort.analysed_trials, "key", "false_alarm").dropna(subset="found")
    return trials[trials["targets"].isin([1, 2])]


def _each_target(cohort: Cohort, trials: pd.DataFrame, fixing: list[Factor]) -> pd.DataFrame:
    """A row for each target, with its `item_class` and whether it was `missed` if alone."""
    if "items" in cohort.tables:
        items = cohort.tables["items"]
        rows = items.loc[items["target"], [*TRIAL, "item_class"]].merge(trials, on=TRIAL)
    else:
        alone = trials[trials["targets"] == 1]
        classes = "item_class" in cohort.finds and cohort.finds["item_class"].nunique() > 1
        if classes or any(alone[factor.name].nunique() > 1 for factor in fixing):
            raise CannotRun("targets are of several kinds, and the kind of a missed one is unknown")
        rows = trials.loc[trials.index.repeat(trials["targets"].astype(int))].assign(item_class="")
    return rows.assign(missed=(1.0 - rows["found"]).where(rows["targets"] == 1))


def _pairs(cohort: Cohort) -> tuple[pd.DataFrame, list[Factor], bool]:
    """The displays with two targets, the factors that apply to them, and whether classes differ."""
    trials, design = _one_or_two(cohort), design_factors(cohort)
    factors = leaving_free(design, trials, "targets")
    targets = _each_target(cohort, trials, [f for f in design if f not in factors])
    alike = [
        "participant",
        "item_class",
        *names(factors),
        *trials.columns.intersection(["n_items"]),
    ]
    targets["alone"] = targets.groupby(alike, dropna=False)["missed"].transform("mean")
    expected = targets.groupby(TRIAL)["alone"].sum(min_count=2).dropna().rename("expected")
    pairs = trials.merge(expected.reset_index(), on=TRIAL)
    if not (pairs["found"] > 0).any() or pairs.groupby("participant").size().median() < _FEWEST:
        raise CannotRun(
            f"most participants need {_FEWEST} displays with two targets, of kinds that also "
            "appeared alone, and some target must have been found in them"
        )
    pairs = pairs.assign(
        first_found=pairs["found"] > 0,
        observed=100.0 * (pairs["found"] == 1),
        baseline=100.0 * (pairs["expected"] - 2 * (pairs["found"] == 0)),
    )
    pairs["excess"] = pairs["observed"] - pairs["baseline"]
    return pairs, factors, targets["item_class"].nunique() > 1


def _per_first_find(column: str) -> Summary:
    """Each participant's mean, over everyone's share of displays with a find in that cell.

    A participant's own share would be correlated with the mean, and bias it where trials are few.
    """

    def summary(rows: pd.DataFrame, cell: list[str]) -> pd.Series:
        share = rows.groupby(["cohort", *cell[1:]])["first_found"].transform("mean")
        return rows.assign(scaled=rows[column] / share).groupby(cell)["scaled"].mean()

    return summary


def _fill(section: Section, cohort: Cohort) -> None:
    pairs, factors, several_classes = _pairs(cohort)
    both = pd.concat(
        [pairs.assign(_rate=name, misses=pairs[name]) for name in _SOURCE.levels], ignore_index=True
    )
    rates = compare(MISSED, both, [_SOURCE], _per_first_find("misses"))
    overall = compare(EXCESS, pairs, [], _per_first_find("excess"))
    excess = compare(EXCESS, pairs, factors, _per_first_find("excess"))
    baseline, observed = map(MISSED.amount, rates.means["mean"])
    text = (
        f"After finding one of two targets, participants missed the other on {observed} of trials, "
        f"against {baseline} expected from how often such targets were missed alone."
    )
    if not overall.is_of_one_person:
        with section.attempt("The test of second-target misses"):
            test = section.results["against_baseline"] = overall.model.contrast()
            verdict = "significant" if test.significant else "not significant"
            text += f" The difference of {EXCESS.change(test)}, was {verdict}, {test}."
    rank = Rank.QUESTION if several_classes else Rank.RESULT
    figure, _ = draw_comparisons([rates, excess], zero_line=True)
    caption = f"{MARKS} With few trials, a participant's estimate can lie outside 0 to 100%."
    section.add(
        Finding(text, rank),
        Paragraph(
            "The target that is left after a first find tends to be the harder one, so the miss "
            "rate of lone targets is too low a baseline. Instead, each display with two targets is "
            "expected to have as many misses as the same participant had for those two classes "
            "alone, in the same condition. Two are subtracted for each display on which nothing "
            "was found, and the rest are the expected misses of a second target. Both counts are "
            "divided by the cohort's share of such displays with a find. Anything that a "
            "first find changes counts as an effect, including the time that it takes to click "
            "and a decision to search for longer."
        ),
        Plot("second-targets", "Misses of a second target", caption, figure),
    )
    add_comparison(section, rates, None)
    add_comparison(section, excess, rank if excess.factors else None)


def _has_both(cohort: Cohort) -> bool:
    return bool(_one_or_two(cohort)["targets"].nunique() == 2)


ONE_AND_TWO = needs.Need(
    "displays with one target and with two",
    "--column targets=HEADING, and --column found=HEADING",
    _has_both,
)
ANALYSIS = needs.Analysis("second_targets", "Second-target misses", [ONE_AND_TWO], _fill)

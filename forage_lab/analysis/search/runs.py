"""Runs of one class of target, and switches between classes, against chance."""

import pandas as pd

from forage_lab.analysis.blocks import Finding, Plot, Rank, Section
from forage_lab.analysis.dataset import Cohort
from forage_lab.analysis.search import needs
from forage_lab.analysis.search.comparison import Comparison, Measure, add_comparison, compare
from forage_lab.analysis.search.design import TRIAL, design_factors, label
from forage_lab.analysis.search.drawing import MARKS, draw_comparisons
from forage_lab.analysis.search.measures import ratio
from forage_lab.analysis.wording import listed, named_level, number

RUNS = Measure("runs", "the number of runs per search")
SWITCHES = Measure("switches", "the switch rate minus chance", "%")
_FEWEST_FINDS = 3  # Two finds have the same number of runs in either order.


def with_chance(cohort: Cohort) -> pd.DataFrame:
    """The trials with enough finds, and the `chance` number of runs if those came in any order."""
    counts = cohort.finds.groupby([*TRIAL, "item_class"]).size()
    finds, squares = counts.groupby(TRIAL).sum(), (counts**2).groupby(TRIAL).sum()
    facts = pd.DataFrame({"steps": finds - 1, "chance": 1 + finds - squares / finds})
    return cohort.analysed_trials.merge(facts[finds >= _FEWEST_FINDS].reset_index(), on=TRIAL)


def _fill(section: Section, cohort: Cohort) -> None:
    trials, factors = with_chance(cohort), design_factors(cohort)
    trials = trials.assign(excess=100 * (trials["runs"] - trials["chance"]))
    runs = compare(RUNS, trials, factors)
    switches = compare(SWITCHES, trials, factors, ratio("excess", "steps"))
    caption = (
        "A run is a series of finds of one class, and a switch is a find of another class than the "
        "last. Chance is the mean over all orders of the same search's finds (Wald & Wolfowitz, "
        "1940), so it allows for searches that ended early, but not for a class that was never "
        f"taken. Searches with fewer than {_FEWEST_FINDS} finds are left out. {MARKS}"
    )
    figure, _ = draw_comparisons([runs, switches], zero_line=True)
    section.add(Plot("runs", "Runs and switches", caption, figure))
    add_comparison(section, runs, Rank.QUESTION)
    by_level = compare(SWITCHES, trials, switches.factors[:1], ratio("excess", "steps"))
    section.add(Finding(_against_chance(by_level), Rank.QUESTION))
    add_comparison(section, switches, Rank.DETAIL if switches.factors else None)


def _against_chance(switches: Comparison) -> str:
    clauses = []
    for cell in switches.means.to_dict("records"):
        mean, margin = cell["mean"], cell["margin"]
        clause = f"{number(abs(mean), '.1f')} percentage points {'below' if mean < 0 else 'above'}"
        clause += " chance"
        if margin > 0:
            clause += f" (95% CI ± {number(margin, '.1f')})"
        levels = (f"{label(f)} {named_level(cell[f.name])}" for f in switches.factors)
        clauses.append(" for ".join([clause, *levels]))
    return f"The rate of switching between classes was {listed(clauses)}."


def _classes_mix(cohort: Cohort) -> bool:
    if "item_class" not in cohort.finds or not needs.known(cohort.analysed_trials, "runs"):
        return False
    return bool((with_chance(cohort)["chance"] > 1).any())


CLASSES = needs.Need(
    "searches with several finds of different classes", "--column item_class=HEADING", _classes_mix
)
ANALYSIS = needs.Analysis("runs", "Runs and switches", [CLASSES], _fill)

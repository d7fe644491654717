"""Which targets are missed: by their class, and by their contrast with the background."""

import pandas as pd

from forage_lab.analysis.blocks import Plot, Rank, Section
from forage_lab.analysis.dataset import Cohort, Factor
from forage_lab.analysis.search import needs
from forage_lab.analysis.search.comparison import Measure, add_comparison, compare
from forage_lab.analysis.search.design import (
    design_factors,
    leaving_free,
    not_ended_by,
    of_analysed_trials,
)
from forage_lab.analysis.search.drawing import MARKS, draw_comparisons
from forage_lab.analysis.search.measures import quarter_medians

BY_CLASS = Measure("by_class", "the share of targets missed", "%")
BY_CONTRAST = Measure("by_contrast", "the share of targets missed", "%")


def shown_targets(cohort: Cohort) -> pd.DataFrame:
    """The targets of analysed trials, except those that a find or an error ended."""
    items = cohort.tables["items"]
    targets = of_analysed_trials(cohort, items[items["target"]], "ended_by")
    return not_ended_by(targets, "last_target", "false_alarm")


def _fill(section: Section, cohort: Cohort) -> None:
    targets = shown_targets(cohort)
    missed, comparisons, caption = 100.0 * ~targets["was_found"].astype(bool), [], MARKS
    if len(classes := tuple(sorted(targets["item_class"].unique()))) > 1:
        within = bool(targets.groupby("participant")["item_class"].nunique().max() > 1)
        rows = targets.assign(by_class=missed, _target_class=targets["item_class"])
        others = leaving_free(design_factors(cohort), rows, "item_class")
        factors = [Factor("_target_class", classes, within), *others]
        comparisons.append(compare(BY_CLASS, rows, factors))
    if targets["contrast"].nunique() > 1:
        contrast = targets["contrast"].abs().dropna()
        middles = quarter_medians(contrast)
        levels = middles.map("{:.2f}".format)
        rows = targets.assign(by_contrast=missed, _contrast=levels).dropna(subset="_contrast")
        factor = Factor("_contrast", tuple(sorted(levels.unique(), key=float)), within=True)
        comparisons.append(compare(BY_CONTRAST, rows, [factor]))
        caption += (
            " Contrast is the absolute Weber contrast of a target with the background under it."
        )
        if not middles.equals(contrast):
            caption += " Targets are divided into quarters by it, each shown at its median."
    figure, _ = draw_comparisons(comparisons, one_scale=True)
    section.add(Plot("misses", "Missed targets", caption, figure))
    for comparison in comparisons:
        by_class = comparison.measure == BY_CLASS
        add_comparison(section, comparison, Rank.QUESTION if by_class else Rank.RESULT)


def _targets_differ(cohort: Cohort) -> bool:
    if "items" not in cohort.tables:
        return False
    return bool(shown_targets(cohort)[["item_class", "contrast"]].nunique().max() > 1)


KINDS = needs.Need("the class or contrast of every target shown", "", _targets_differ)
ANALYSIS = needs.Analysis("misses", "Misses by class and contrast", [KINDS], _fill)

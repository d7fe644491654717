"""The paper's main result: time from the last find to Done, by condition and number found."""

import numpy as np
import pandas as pd

from forage_items.report import figures, paper
from forage_items.report.measures import condition_means
from forage_items.tables import tl_protocol
from forage_lab.analysis.blocks import Finding, Plot, Section, Skipped, Table
from forage_lab.analysis.dataset import Cohort
from forage_lab.analysis.search import giving_up
from forage_lab.analysis.search.hazard import HazardResult
from forage_lab.analysis.search.measures import cell_means
from forage_lab.analysis.search.needs import is_within
from forage_lab.analysis.statistics.anova import F_FORMATS, Trend, linear_trend
from forage_lab.analysis.statistics.correlations import HOMOGENEITY, IDEAL, OBSERVED
from forage_lab.analysis.wording import counted, listed, named_conditions, number


def section(cohort: Cohort, prior: str) -> Section:
    """`prior` says which θ and λ the homogeneity observer has."""
    section = Section("stopping", "Giving-up times")
    if cohort.analysed_trials.empty:
        because = "no trial is left after the exclusions"
        section.add(Skipped("The analysis of stopping times", because))
        section.add(Finding(f"There is no result: {because}."))
        return section

    means, alone = _means(cohort), cohort.analysed_trials["participant"].nunique() == 1
    unit = "trials" if alone else "participants"
    caption = (
        "Time spent searching after the last find, or from onset if there was none: (a) "
        "as observed, (b) for the ideal observer, and (c) for the observer with a homogeneity "
        f"prior ({prior}). Both observers ran on each trial's own finds, with the participant's "
        "long-run rate Γ as their threshold. "
        f"Error bars are standard errors over {unit}."
    )
    if not alone:
        caption += (
            f" The points at {tl_protocol(cohort).tested_levels.stop} finds are shown where at "
            "least half of a condition has them."
        )
    title = paper.figure_title(cohort, "Time to Done", 3)
    section.add(Plot("figure-3", title, caption, figures.time_to_done(cohort)))
    for found in sorted(means["Found"].unique())[:2]:
        section.add(Finding(_describe_level(means[means["Found"] == found], found)))
    formats = dict.fromkeys(means.columns[3:], ".2f")
    note = f"Values are means in seconds, over n {unit}."
    section.add(Table("means", "The values in the figure", means, note, formats, folded=not alone))
    if not cohort.single_session:
        add_tests(section, cohort)
    return section


def _means(cohort: Cohort) -> pd.DataFrame:
    table = condition_means(cohort).set_index(["condition", "found"])
    table = table[["count", "mean", "sem"]].set_axis(["n", "Observed", "SE"], axis=1)
    for heading, measure in (("Ideal observer", IDEAL), ("Homogeneity prior", HOMOGENEITY)):
        table[heading] = condition_means(cohort, measure).set_index(["condition", "found"])["mean"]
    table = table.rename_axis(["Condition", "Found"]).reset_index()
    return table.sort_values(
        "Condition", key=lambda c: c.map(cohort.conditions.index), kind="stable"
    )


def _describe_level(rows: pd.DataFrame, found: int) -> str:
    def seconds(column: str) -> str:
        return listed(number(value, ".1f") for value in rows[column]) + " s"

    when = (
        f"After finding {counted(found, 'target')}, search continued for"
        if found
        else "With nothing found, search lasted"
    )
    where = named_conditions(rows["Condition"])
    text = f"{when} {seconds('Observed')} on average in {where}."
    if rows["Ideal observer"].notna().all():
        text += f" The ideal observer would take {seconds('Ideal observer')}."
    return text


def add_tests(section: Section, cohort: Cohort) -> None:
    published = paper.STOPPING_ANOVA if paper.applies(cohort) else None
    hazard = giving_up.add_tests(section, cohort, tl_protocol(cohort).tested_levels, published)
    _add_trends(section, cohort, cell_means(cohort), hazard)


def _add_trends(
    section: Section, cohort: Cohort, cells: pd.DataFrame, hazard: HazardResult | None
) -> None:
    trends: dict[int, Trend] = {}
    if cells["condition"].nunique() < 2:
        because = "fewer than two conditions have data"
        section.add(Skipped("The linear trends across conditions", because))
        return
    for found in tl_protocol(cohort).tested_levels:
        with section.attempt(f"The linear trend with {found} found"):
            level = cells[cells["found"] == found]
            trends[found] = linear_trend(
                level, OBSERVED, cohort.conditions, within=is_within(cohort)
            )
    if not trends:
        return
    section.results["trends"] = trends
    table = pd.DataFrame(
        {
            "Found": found,
            "Slope (s)": trend.slope,
            "95% CI": f"{number(trend.low, '.2f')} to {number(trend.high, '.2f')}",
            **trend.test.row(),
        }
        for found, trend in trends.items()
    )
    in_papers_order = paper.has_papers_conditions(cohort)  # In another, the slopes turn round.
    if in_papers_order and paper.applies(cohort):
        table["Paper"] = table["Found"].map(paper.TRENDS)
    if in_papers_order and {0, 1} <= trends.keys():
        section.blocks.insert(0, Finding(describe_crossover(trends, hazard)))
    note = (
        "Tests use everyone with such trials. The slope is the change in time to Done from one "
        f"condition to the next, taken as equal steps in the order {', '.join(cohort.conditions)}."
    )
    section.add(
        Table(
            "trends",
            "Linear trends across conditions",
            table,
            note,
            {**F_FORMATS, "Slope (s)": ".2f"},
        )
    )


def describe_crossover(trends: dict[int, Trend], hazard: HazardResult | None) -> str:
    """The paper's trends, which count only if the hazard analysis finds the same crossover."""
    directions = {
        found: np.sign(trend.slope) if trend.test.significant else 0
        for found, trend in trends.items()
    }
    expected = {found: -1 if found else 1 for found in trends}
    agreeing = sum(directions[found] == expected[found] for found in (0, 1))
    confirmed = (
        hazard is not None
        and hazard.interaction.significant
        and hazard.effect_of_finds.iloc[-1] > hazard.effect_of_finds.iloc[0]
    )
    verdicts = ("is not shown by these data", "is shown only in part", "appears")
    words = {1: "rose", -1: "fell", 0: "showed no significant trend"}
    text = (
        f"The paper's crossover {verdicts[agreeing if confirmed else 0]}. As displays with targets "
        f"became more common, time to Done {words[directions[0]]} when nothing had been found, "
        f"{trends[0].test}, and {words[directions[1]]} after one find, {trends[1].test}."
    )
    if agreeing and not confirmed:
        text += " The hazard analysis does not confirm a crossover."
    if against := [found for found in trends if directions[found] == -expected[found]]:
        text += f" With {listed(against)} found, the trend goes against the paper's."
    return text

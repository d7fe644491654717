"""Overall performance: errors, rates and times, what was shown, and who was excluded."""

import numpy as np
import pandas as pd
from scipy import special

from forage_items.report import figures, paper
from forage_items.report.measures import finished_trials, main_trials, overall_measures
from forage_lab.analysis.blocks import CannotRun, Finding, Paragraph, Plot, Rank, Section, Table
from forage_lab.analysis.dataset import Cohort
from forage_lab.analysis.dataset.counting import STILL_RUNNING, one_row_each
from forage_lab.analysis.search.needs import is_within
from forage_lab.analysis.statistics.anova import F_FORMATS, one_way_each
from forage_lab.analysis.wording import listed, mean_and_sd, number, p_clause

# By column: heading and format.
MEASURES = {
    "false_alarm_rate": ("Trials with a false alarm", ".2%"),
    "miss_rate": ("Targets missed", ".2%"),
    "rate": ("Long-run rate Γ (targets/s)", ".3f"),
    "found": ("Targets found per display", ".2f"),
    "search_time": ("Time per display (s)", ".2f"),
}


def section(cohort: Cohort) -> Section:
    section = Section("performance", "Overall performance")
    source = f"The task comes from {paper.CITATION}, called “the paper” here."
    section.add(Finding(source, Rank.CAUTION))
    with section.attempt("The figure of target distributions"):
        if finished_trials(cohort).empty:
            raise CannotRun("no analysed participant finished a trial")
        caption = (
            "Bars are the protocol's probabilities. Dots are the displays that "
            "the analysed participants saw."
        )
        title = paper.figure_title(cohort, "Targets per display", 2)
        section.add(Plot("figure-2", title, caption, figures.target_distributions(cohort)))
    with section.attempt("The summary of performance"):
        if cohort.analysed_trials.empty:
            raise CannotRun("no trial is left after the exclusions")
        people = overall_measures(cohort)
        _add_means(section, cohort, people)
        if not cohort.single_session:
            _add_anovas(section, cohort, people)
    if not cohort.single_session:
        with section.attempt("The test of exclusions across conditions"):
            _add_exclusions(section, cohort)
    return section


def _add_means(section: Section, cohort: Cohort, people: pd.DataFrame) -> None:
    trials = cohort.analysed_trials
    found, targets = trials["found"].sum(), trials["targets"].sum()
    pooled = section.results["pooled"] = {
        "false_alarm_rate": (main_trials(cohort)["false_alarms"] > 0).mean(),
        "miss_rate": 1 - found / targets if targets else float("nan"),
        "rate": people["rate"].mean(),
        "found": trials["found"].mean(),
        "search_time": trials["search_time"].mean(),
    }
    by_condition = people.groupby("condition")[list(MEASURES)].agg(["mean", "std", "count"])
    section.results["by_condition"] = {
        name: {measure: row[measure] for measure in MEASURES}
        for name, row in by_condition.iterrows()
    }
    present = [name for name in cohort.conditions if name in by_condition.index]
    overall = {measure: number(pooled[measure], spec) for measure, (_, spec) in MEASURES.items()}
    rows = [
        {
            "Measure": heading,
            **{
                f"Condition {name}": mean_and_sd(own["mean"], own["std"], spec)
                for name in present
                if len(people) > 1
                for own in [by_condition.loc[name, measure]]
            },
            "Overall": overall[measure],
            "Paper": paper.OVERALL[measure][0],
        }
        for measure, (heading, spec) in MEASURES.items()
    ]
    note = (
        "False alarms are over all finished trials after practice, and "
        "the rest over analysed trials."
    )
    if len(people) > 1:
        note += (
            " Conditions show the mean (SD) over participants. Overall pools trials, except for Γ."
        )
    table, published = pd.DataFrame(rows), ""
    if paper.applies(cohort):
        note += " The paper's Γ is for its 25, 50 and 75% conditions."
        published = " The paper has 0.044 targets/s, 26.39% and 6.14%."
    else:
        table = table.drop(columns="Paper")
    section.add(Table("means", "Errors, rate and time", table, note))
    missed = (
        f"{overall['miss_rate']} of targets were missed, and"
        if targets
        else "No target was shown, and"
    )
    section.add(
        Finding(
            f"The long-run rate Γ was {overall['rate']} targets/s. {missed} "
            f"{overall['false_alarm_rate']} of trials had a false alarm.{published}"
        )
    )


def _add_anovas(section: Section, cohort: Cohort, people: pd.DataFrame) -> None:
    headings = {measure: heading for measure, (heading, _) in MEASURES.items()}
    tests, skipped = one_way_each(people, headings, within=is_within(cohort))
    if tests:
        section.results["anovas"] = tests
        table = pd.DataFrame({"Measure": MEASURES[m][0], **test.row()} for m, test in tests.items())
        if paper.applies(cohort):
            table["Paper"] = [paper.OVERALL[measure][1] for measure in tests]
        kind = "Repeated-measures" if is_within(cohort) else "One-way"
        note = "The p values are not corrected for the number of tests."
        section.add(Table("anovas", f"{kind} ANOVAs across conditions", table, note, F_FORMATS))
        differing = [f"“{MEASURES[m][0]}”" for m, test in tests.items() if test.significant]
        text = (
            f"Of {len(tests)} overall measures tested, {listed(differing) or 'none'} differed "
            "significantly between conditions."
        )
        if differing and paper.applies(cohort):
            text += " This goes against the paper, in which none did."
        section.add(Finding(text))
    section.add(*skipped)


def _add_exclusions(section: Section, cohort: Cohort) -> None:
    people = one_row_each(cohort.participants)
    people = people[people["exclusion"] != STILL_RUNNING]
    counts = pd.crosstab(people["condition"], people["excluded"])
    if len(counts) < 2:
        raise CannotRun("everyone was assigned to the same condition")
    if counts.shape[1] < 2:
        raise CannotRun(f"{'everyone' if people['excluded'].all() else 'nobody'} was excluded")
    # Pearson's test without a continuity correction, and Cramér's V for two columns.
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(people)
    chi_squared, df = ((counts.to_numpy() - expected) ** 2 / expected).sum(), len(counts) - 1
    p, v = special.chdtrc(df, chi_squared), np.sqrt(chi_squared / len(people))
    section.results["exclusions"] = {"chi_squared": chi_squared, "df": df, "p": p, "cramers_v": v}
    excluded = people["excluded"].sum()
    text = (
        f"Of {len(people)} participants, {excluded} had to be excluded. Across conditions, "
        f"χ²({df}, N = {len(people)}) = {chi_squared:.2f}, {p_clause(p)}, "
        f"Cramér's V = {v:.2f}."
    )
    if paper.applies(cohort):
        text += f" The paper excluded {paper.EXCLUSIONS}."
    if expected.min() < 5:
        text += " Some expected counts are below 5, so this p is approximate."
    section.add(Paragraph(text))

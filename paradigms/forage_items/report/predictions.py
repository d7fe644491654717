"""The observers' stop times against the participants'."""

import math

import pandas as pd

from forage_items.report import figures, paper, time_course
from forage_items.report.prior import Prior
from forage_items.tables import tl_protocol
from forage_lab.analysis.blocks import Finding, Paragraph, Plot, Section, Table
from forage_lab.analysis.dataset import Cohort
from forage_lab.analysis.search.sensitivity import readings_table
from forage_lab.analysis.statistics.correlations import (
    HOMOGENEITY,
    IDEAL,
    OBSERVERS,
    WEAK_EVIDENCE,
    Agreement,
    agreement,
    improvement,
)
from forage_lab.analysis.wording import MISSING, counted, fraction, listed, number, p_clause


def section(cohort: Cohort, prior: Prior) -> Section:
    section = Section("predictions", "Observed against predicted stops")
    section.add(
        Paragraph(
            "The ideal observer knows the condition's distribution of targets, and leaves when the "
            "display's potential value Π (the rate expected from the next item) falls below the "
            "long-run rate Γ. It predicts each stop "
            "twice. The report's prediction takes Γ from all of the participant's analysed trials, "
            "as the paper does. The live prediction was made during the session, with a running Γ "
            "from earlier trials only."
        )
    )
    if len(cohort.analysed_trials):
        caption = (
            "Each point is one analysed trial; on the dashed line the two times agree. (a) The "
            f"report's prediction. (b) With {prior}. (c) The live prediction."
        )
        figure = figures.observed_against_predicted(cohort)
        section.add(Plot("observed-vs-predicted", "Stop times, trial by trial", caption, figure))
    if cohort.single_session:
        with section.attempt("The figure of the session's course"):
            caption = "Every finished trial, with both predictions of the ideal observer."
            figure = time_course.trial_by_trial(cohort)
            section.add(Plot("trial-by-trial", "The course of the session", caption, figure))
    if len(cohort.analysed_trials):
        _add_correlations(section, cohort, prior)
        observers = {
            name: tl_protocol(cohort).environment(name).observer for name in cohort.conditions
        }
        section.add(readings_table(cohort, observers))
    with section.attempt("The figure of one trial"):
        _add_example(section, cohort)
    return section


def _add_example(section: Section, cohort: Cohort) -> None:
    trial = time_course.example_trial(cohort)
    caption = (
        f"Trial {trial['trial']} of participant {trial['participant']} (condition "
        f"{trial['condition']}), who found {trial['found']} of {trial['targets']:.0f}: of trials "
        "with as many finds, the one with the median time to Done. Above, Π falls "
        "while nothing is found and "
        "steps up or down at a find; the stop is predicted where it is first "
        "below Γ after the last find. "
        "Below, the ideal observer's belief about the number of targets. After Done, both run on "
        "as if nothing more were found."
    )
    figure = time_course.potential_value(cohort, trial)
    section.add(Plot("potential-value", "Potential value over one trial", caption, figure))


def _add_correlations(section: Section, cohort: Cohort, prior: Prior) -> None:
    found: dict[str, Agreement] = {}
    for column, name in OBSERVERS.items():
        with section.attempt(f"The correlation for the {name.lower()}"):
            found[column] = agreement(cohort, column)
    if not found:
        return
    section.results["correlations"] = found
    table = pd.DataFrame(
        {
            "Prediction": OBSERVERS[column],
            "Trials": fit.trials,
            "r": fit.r,
            "95% CI": _span(fit.interval),
            "r²": fit.r**2,
            "Observed − predicted (s)": fit.bias,
            "RMS error (s)": fit.rmse,
            "Paper's r": paper.CORRELATIONS.get(column, math.nan),
        }
        for column, fit in found.items()
    )
    note = (
        "All analysed trials are pooled. Both times run from the last find, so they also "
        "correlate for someone who ignores their finds and leaves at a set time: r alone is weak "
        "evidence for a model. The individual fits compare leaving rules."
    )
    published = paper.CORRELATIONS if paper.applies(cohort) else {}
    if not published:
        table = table.drop(columns="Paper's r")
    if (table["95% CI"] == MISSING).all():
        table = table.drop(columns="95% CI")
    else:
        note += " Intervals are from resampling participants."
    note += f" The homogeneity prior has {prior}."
    if IDEAL in found and (lost := len(cohort.analysed_trials) - found[IDEAL].trials):
        note += f" Π never falls below Γ, which leaves no prediction, on {counted(lost, 'trial')}."
    formats = dict.fromkeys(["r", "r²", "Paper's r"], fraction)
    section.add(Table("correlations", "Correlations with the observed times", table, note, formats))

    names = {IDEAL: "the ideal observer"}
    if prior.fitted or published:  # The paper's θ and λ are no finding about another design.
        whose = "the fitted" if prior.fitted else "the paper's"
        names[HOMOGENEITY] = f"the one with {whose} homogeneity prior"
    clauses = [
        f"{found[column].describe(published.get(column))} for {name}"
        for column, name in names.items()
        if column in found
    ]
    if clauses:
        text = f"Predicted and observed stops correlated at {listed(clauses)}. {WEAK_EVIDENCE}"
        section.add(Finding(text))
    if not cohort.single_session:
        with section.attempt("The comparison of the two correlations"):
            _add_improvement(section, cohort, prior)


def _add_improvement(section: Section, cohort: Cohort, prior: Prior) -> None:
    change = section.results["improvement"] = improvement(cohort)
    published = f" (paper: Z = {paper.FISHER_Z})" if paper.applies(cohort) else ""
    text = (
        f"The homogeneity prior changes r by {fraction(change.difference)}: Fisher's Z = "
        f"{number(change.fisher_z, '.1f')}, {p_clause(change.p)}{published}. "
        "That test treats the two correlations, and all trials, as independent, which they are not."
    )
    if not math.isnan(change.interval[0]):
        text += f" Resampling participants puts the change at {_span(change.interval)} (95% CI)."
    if prior.fitted:
        text += " θ and λ were fitted to some of these trials, and are held fixed here."
    section.add(Paragraph(text))
    if change.interval[1] < 0 and published:
        section.add(
            Finding(
                "The homogeneity prior lowered the correlation (95% CI of the change "
                f"{_span(change.interval)}). This goes against the paper, in which it raised it."
            )
        )


def _span(limits: tuple[float, float]) -> str:
    return MISSING if math.isnan(limits[0]) else f"{fraction(limits[0])} to {fraction(limits[1])}"

"""The observers against the participants, and the homogeneity prior that fits them best."""

import math
from dataclasses import dataclass

import pandas as pd

from forage_lab.dataset import AddedColumn, Cohort, Column
from forage_lab.model.target_counts import PAPER_LAMBDA, PAPER_THETA
from forage_lab.report.blocks import CannotRun, Finding, Paragraph, Plot, Section, Table
from forage_lab.report.bootstrap import RESAMPLES
from forage_lab.report.tl import figures, paper, time_course
from forage_lab.report.tl.correlations import (
    HOMOGENEITY,
    IDEAL,
    OBSERVERS,
    Agreement,
    agreement,
    improvement,
)
from forage_lab.report.tl.homogeneity import (
    STRONGEST,
    WEAKEST,
    HomogeneityFit,
    fit_homogeneity,
    homogeneity_stop_times,
    learned_at_end,
)
from forage_lab.report.wording import MISSING, counted, fraction, listed, number, p_clause

HOMOGENEITY_STOP_TIME = Column(
    HOMOGENEITY,
    "s",
    "The prediction of giving_up_time by the observer with a homogeneity prior, from rate. θ and "
    "λ are the cohort's fitted values or, where there is no fit, the paper's.",
)


@dataclass(frozen=True)
class Prior:
    """The homogeneity prior that a report uses."""

    theta: float
    lam: float
    fitted: bool

    def __str__(self) -> str:
        source = "fitted" if self.fitted else "the paper's"
        return f"{source} θ = {number(self.theta)}, λ = {number(self.lam)}"


def prior_section(cohort: Cohort) -> tuple[Section, Prior]:
    section = Section("homogeneity", "The homogeneity prior")
    section.add(
        Paragraph(
            "This observer does not know its condition. It starts out expecting targets in half "
            "of all displays, as if it had seen θ of them, and a geometric rate of 0.5, as if it "
            "had seen λ targets. It then learns from each trial's feedback. Large values mean "
            "little learning."
        )
    )
    prior = Prior(PAPER_THETA, PAPER_LAMBDA, fitted=False)
    if not cohort.single_session:
        with section.attempt("The fit of θ and λ"):
            fit = fit_homogeneity(cohort)
            prior = Prior(fit.theta, fit.lam, fitted=True)
            _add_fit(section, fit)
    if not prior.fitted:
        section.add(Paragraph(f"Nothing is fitted here: this report uses {prior}."))
    times = homogeneity_stop_times(cohort, prior.theta, prior.lam)
    section.columns.append(AddedColumn("trials", HOMOGENEITY_STOP_TIME, times))
    section.results["prior"] = prior
    _add_learned(section, cohort, prior)
    return section, prior


def _add_fit(section: Section, fit: HomogeneityFit) -> None:
    section.results["fit"] = fit
    rows = [
        ("θ", fit.theta, *(fit.theta_interval or [math.nan] * 2), PAPER_THETA),
        ("λ", fit.lam, *(fit.lam_interval or [math.nan] * 2), PAPER_LAMBDA),
    ]
    table = pd.DataFrame(rows, columns=["Parameter", "Estimate", "95% from", "95% to", "Paper"])
    note = (
        f"Least squares over {counted(fit.trials, 'trial')}; the root mean square error is "
        f"{number(fit.rmse)} s. The search runs from "
        f"{number(WEAKEST, '.0f')} to {number(STRONGEST)}. "
        "The fit takes each participant's Γ as their threshold and allows no time for clicking, "
        "so any general reluctance to leave is absorbed into θ and λ."
    )
    if fit.theta_interval:
        note += f" Intervals are from {RESAMPLES:,} resamples of participants."
    section.add(Table("fit", "Strength of the prior", table, note))
    if fit.no_interval_because:
        with section.attempt("The bootstrap of θ and λ"):
            raise CannotRun(fit.no_interval_because)
    theta = _estimate("θ", fit.theta, fit.theta_interval)
    lam = _estimate("λ", fit.lam, fit.lam_interval)
    section.add(
        Finding(
            f"The homogeneity prior that fits best has {theta} and {lam}. "
            f"The paper's had {PAPER_THETA:.0f} and {PAPER_LAMBDA:.0f}."
        )
    )


def _estimate(name: str, value: float, limits: tuple[float, float] | None) -> str:
    remarks = [f"95% CI {number(limits[0])} to {number(limits[1])}"] if limits else []
    if not 1.01 * WEAKEST < value < 0.99 * STRONGEST:
        remarks.insert(0, "the limit of the search, so not an estimate")
    return f"{name} = {number(value)}" + (f" ({'; '.join(remarks)})" if remarks else "")


def _add_learned(section: Section, cohort: Cohort, prior: Prior) -> None:
    people = learned_at_end(cohort, prior.theta, prior.lam)
    if people.empty:
        return
    means = people.groupby("condition")[["present", "geometric_rate"]].mean()
    table = means.set_axis(["P(present)", "Geometric rate"], axis=1)
    if paper.has_papers_conditions(cohort) and set(table.index) <= set(cohort.conditions):
        table.insert(1, "Paper's P(present)", table.index.map(paper.LEARNED_PRESENT))
        table["Paper's rate"] = table.index.map(paper.LEARNED_RATE)
    formats = dict.fromkeys(table.columns, ".2f")
    table = table.rename_axis("Condition").reset_index()
    title = "What this observer had learned by the end"
    section.add(Table("learned", title, table, "Means over participants.", formats))


def predictions_section(cohort: Cohort, prior: Prior) -> Section:
    section = Section("predictions", "Observed against predicted stops")
    section.add(
        Paragraph(
            "The ideal observer knows the condition's distribution of targets, and leaves when the "
            "display's potential value Π falls below the overall rate Γ. It predicts each stop "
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
    _add_correlations(section, cohort, prior)
    with section.attempt("The figure of one trial"):
        _add_example(section, cohort)
    return section


def _add_example(section: Section, cohort: Cohort) -> None:
    trial = time_course.example_trial(cohort)
    caption = (
        f"Trial {trial['trial']} of participant {trial['participant']} (condition "
        f"{trial['condition']}), who found {trial['found']} of {trial['targets']:.0f}: of such "
        "trials, the one with the median time to Done. Above, Π falls "
        "while search is fruitless and "
        "jumps at a find; the stop is predicted where it is first below Γ after the last find. "
        "Below, the ideal observer's belief about the number of targets. After Done, both run on "
        "as if nothing more were found."
    )
    figure = time_course.potential_value(cohort, trial)
    section.add(Plot("potential-value", "One trial's Π over time", caption, figure))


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
    note = "Over all analysed trials, pooled."
    if (table["95% CI"] == MISSING).all():
        table = table.drop(columns="95% CI")
    else:
        note += " Intervals are from resampling participants."
    if IDEAL in found and (lost := len(cohort.analysed_trials) - found[IDEAL].trials):
        note += f" With a Γ of 0 there is no prediction for {counted(lost, 'trial')}."
    formats = dict.fromkeys(["r", "r²", "Paper's r"], fraction)
    section.add(Table("correlations", "Correlations with the observed times", table, note, formats))

    clauses = [
        f"r = {fraction(found[column].r)} with {whose} (paper: "
        f"{fraction(paper.CORRELATIONS[column])})"
        for column, whose in (
            (IDEAL, "the ideal observer's"),
            (HOMOGENEITY, "the homogeneity observer's"),
        )
        if column in found
    ]
    if clauses:
        section.add(Finding(f"Trial by trial, the stop times correlated at {listed(clauses)}."))
    if not cohort.single_session:
        with section.attempt("The comparison of the two correlations"):
            _add_improvement(section, cohort, prior)


def _add_improvement(section: Section, cohort: Cohort, prior: Prior) -> None:
    change = section.results["improvement"] = improvement(cohort)
    text = (
        f"The homogeneity prior changes r by {fraction(change.difference)}: Fisher's Z = "
        f"{number(change.fisher_z, '.1f')}, {p_clause(change.p)} (paper: Z = {paper.FISHER_Z}). "
        "That test treats the two correlations, and all trials, as independent, which they are not."
    )
    if not math.isnan(change.interval[0]):
        text += f" Resampling participants puts the change at {_span(change.interval)} (95% CI)."
    if prior.fitted:
        text += " θ and λ were fitted to these same trials, and are held fixed in the comparison."
    section.add(Paragraph(text))


def _span(limits: tuple[float, float]) -> str:
    return MISSING if math.isnan(limits[0]) else f"{fraction(limits[0])} to {fraction(limits[1])}"

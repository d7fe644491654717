"""The section on the homogeneity prior: its fitted strengths, and what it learns."""

import math
from dataclasses import dataclass, replace

import pandas as pd

from forage_items.fits.homogeneity import (
    STRONGEST,
    WEAKEST,
    HomogeneityFit,
    fit_homogeneity,
    homogeneity_stop_times,
    learned_at_end,
)
from forage_items.fits.prior_strength import LAG_SD, PriorStrengthFit, fit_prior_strength
from forage_items.report import paper
from forage_lab.analysis.blocks import Finding, Paragraph, Section, Skipped, Table
from forage_lab.analysis.dataset import AddedColumn, Cohort, Column
from forage_lab.analysis.statistics.bootstrap import RESAMPLES
from forage_lab.analysis.statistics.correlations import HOMOGENEITY
from forage_lab.analysis.wording import counted, listed, number
from forage_lab.model.target_counts import PAPER_LAMBDA, PAPER_THETA

HOMOGENEITY_STOP_TIME = Column(
    HOMOGENEITY,
    "s",
    "The prediction of giving_up_time by the observer with a homogeneity prior, with rate as its "
    "threshold. The prior's strengths θ and λ are the report's main estimates or, where that fit "
    "failed or could not run, the paper's values.",
)
_SUBJECT = "the strengths of the prior about target presence (θ) and target number (λ)"


@dataclass(frozen=True)
class Prior:
    """The homogeneity prior that a report uses."""

    theta: float = PAPER_THETA
    lam: float = PAPER_LAMBDA
    fitted: bool = False

    def __str__(self) -> str:
        source = "the fitted" if self.fitted else "the paper's"
        return f"{source} θ = {number(self.theta)} and λ = {number(self.lam)}"


def section(cohort: Cohort) -> tuple[Section, Prior]:
    section, prior = Section("homogeneity", "The homogeneity prior"), Prior()
    section.add(
        Paragraph(
            "This observer does not know its condition. It starts out expecting targets in half "
            "of all displays, as firmly as if it had seen θ displays, and two in each of those, as "
            "firmly as if it had seen λ targets. It then learns from each trial's feedback. Large "
            "values mean little learning."
        )
    )
    if not cohort.single_session:
        with section.attempt("The main fit of θ and λ"):
            fit = fit_prior_strength(cohort)
            _add_main_fit(section, cohort, fit)
            if not fit.failed:
                prior = Prior(fit.theta, fit.lam, fitted=True)
        with section.attempt("The fit of θ and λ by the paper's method"):
            _add_papers_fit(section, cohort)
    if not prior.fitted:
        section.add(Paragraph(f"Without a main estimate, the figures and tests use {prior}."))
    times = homogeneity_stop_times(cohort, prior.theta, prior.lam)
    section.columns.append(AddedColumn("trials", HOMOGENEITY_STOP_TIME, times))
    section.results["prior"] = prior
    _add_learned(section, cohort, prior)
    return section, prior


def _add_main_fit(section: Section, cohort: Cohort, fit: PriorStrengthFit) -> None:
    note = (
        "This method is not the paper's. Each participant has a leaving threshold of their own, so "
        "θ and λ rest on how waits changed with feedback. It uses the "
        f"{counted(fit.trials, 'trial')} that had no target, or in which every target was found "
        "early. "
    )
    if fit.failed:
        note += f"The fit failed because {fit.failed}, so only bounds are shown. "
    else:
        note += (
            f"The median threshold was {number(fit.threshold)} targets/s, and participants "
            f"extended their search after finds by {fit.adjustment:.0%} as much as the observer. "
        )
    note += (
        "Intervals are from a jackknife over participants, and allow for any fixed delay before "
        f"Done of up to {fit.lag + 2 * LAG_SD:g} s. A longer delay would make θ too large."
    )
    shown = section.results["free_threshold_fit"] = _without_failed_estimates(fit)
    title = _title("main estimate", fit)
    section.add(
        Table("free_threshold", title, _estimates(shown, cohort), note),
        Finding(describe_fit(fit, beside_paper=paper.applies(cohort))),
    )


def describe_fit(fit: HomogeneityFit, *, beside_paper: bool = True) -> str:
    """The main estimate, and how it compares with the paper's."""
    theta, lam = (limits or (0.0, math.inf) for limits in (fit.theta_interval, fit.lam_interval))
    if fit.failed:
        text = f"The fit of {_SUBJECT} failed because {fit.failed}, so there is no estimate."
        if fit.theta > 0.99 * STRONGEST and theta[0] > 0:
            text += " Participants showed no measurable learning of how often targets were present."
        text += f" With 95% confidence, θ is {_span(*theta)} and λ is {_span(*lam)}."
    else:
        text = (
            f"Allowing for overstaying, {_SUBJECT} were θ = {number(fit.theta)} (95% CI "
            f"{_span(*theta)}) and λ = {number(fit.lam)} (95% CI {_span(*lam)})."
        )
    if not beside_paper:
        return text
    departures = [
        f"{name} is {'larger' if low > published else 'smaller'} than the published {published:.0f}"
        for name, published, (low, high) in (("θ", PAPER_THETA, theta), ("λ", PAPER_LAMBDA, lam))
        if not low <= published <= high
    ]
    if departures:
        return f"{text} This goes against the paper: {listed(departures)}."
    return f"{text} The paper's {PAPER_THETA:.0f} and {PAPER_LAMBDA:.0f} lie within these bounds."


def _span(low: float, high: float) -> str:
    if math.isinf(high):
        return f"{number(low)} or more" if low else "unbounded"
    return f"{number(low)} to {number(high)}" if low else f"{number(high)} or less"


def _add_papers_fit(section: Section, cohort: Cohort) -> None:
    fit = fit_homogeneity(cohort, bootstrap="unless failed")
    note = (
        "For comparison with the paper only. It takes each participant's long-run rate Γ as their "
        "threshold and allows no time for clicking, so overstaying biases θ and λ, and the "
        f"intervals do not cover that bias. It is a least-squares fit to {fit.trials:,} trials, "
        f"between {WEAKEST:.0f} and {number(STRONGEST)}. "
    )
    if fit.failed:
        note += f"The fit failed because {fit.failed}, so there is no estimate."
    else:
        note += f"The root mean square error is {number(fit.rmse)} s."
    if fit.theta_interval:
        note += f" Intervals are from {RESAMPLES:,} resamples of participants."
    shown = section.results["fit"] = _without_failed_estimates(fit)
    section.add(Table("fit", _title("the paper's method", fit), _estimates(shown, cohort), note))
    if fit.no_interval_because:
        section.add(Skipped("The bootstrap of θ and λ", fit.no_interval_because))


def _title(method: str, fit: HomogeneityFit) -> str:
    title = f"Strength of the prior: {method}"
    return f"{title} (failed)" if fit.failed else title


def _without_failed_estimates(fit: HomogeneityFit) -> HomogeneityFit:
    return replace(fit, theta=math.nan, lam=math.nan) if fit.failed else fit


def _estimates(fit: HomogeneityFit, cohort: Cohort) -> pd.DataFrame:
    def limits(interval: tuple[float, float] | None) -> tuple[float, float]:
        low, high = interval or (math.nan, math.nan)
        return 0.0 if low < 1.01 * WEAKEST else low, math.inf if high > 0.99 * STRONGEST else high

    rows = [
        ("θ", fit.theta, *limits(fit.theta_interval), PAPER_THETA),
        ("λ", fit.lam, *limits(fit.lam_interval), PAPER_LAMBDA),
    ]
    table = pd.DataFrame(rows, columns=["Parameter", "Estimate", "95% from", "95% to", "Paper"])
    return table if paper.applies(cohort) else table.drop(columns="Paper")


def _add_learned(section: Section, cohort: Cohort, prior: Prior) -> None:
    people = learned_at_end(cohort, prior.theta, prior.lam)
    if people.empty:
        return
    means = people.groupby("condition")[["present", "geometric_rate"]].mean()
    table = means.set_axis(["P(present)", "Geometric rate"], axis=1)
    if paper.applies(cohort):
        table.insert(1, "Paper's P(present)", table.index.map(paper.LEARNED_PRESENT))
        table["Paper's rate"] = table.index.map(paper.LEARNED_RATE)
    formats = dict.fromkeys(table.columns, ".2f")
    table = table.rename_axis("Condition").reset_index()
    title = "What this observer had learned by the end"
    note = f"The observer has {prior}."
    if not cohort.single_session:
        note += " Values are means over participants."
    section.add(Table("learned", title, table, note, formats))

"""The three models of leaving: the paper's Figures 7 and 9, and its Tables 1 and 2."""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from forage_lab.analysis.blocks import Finding, Paragraph, Plot, Section, Table
from forage_lab.analysis.dataset import AddedColumn
from forage_lab.analysis.style import COLOURS, GREY, new_figure, title_panels
from forage_lab.analysis.wording import MISSING, fraction, listed, number, p_value, with_interval
from forage_maps.fits.leaving_hazard import FULL_MODEL, GIVING_UP, PRIOR_ONLY
from forage_maps.fits.statistics import (
    ModelFit,
    fit_model,
    mean_difference,
    relative_likelihood,
)
from forage_maps.report.designs import FREE_LEAVING, for_the_papers_task
from forage_maps.report.parameters import SYMBOLS
from forage_maps.report.searches import MODELS, Searches
from forage_maps.tables import average_rate_columns, leaving_rate_columns

_MEANINGS = {
    PRIOR_ONLY: "the expected rate (equation 6) under the map's prior",
    FULL_MODEL: "the expected rate (equation 6) under the published model's posterior",
}
_NAMES = {
    FULL_MODEL: "the full model",
    PRIOR_ONLY: "the prior only",
    GIVING_UP: "the reciprocal of the giving-up time",
}
_TITLE = "Three models of leaving"


@for_the_papers_task("leaving", _TITLE, FREE_LEAVING)
def section(searches: Searches) -> Section:
    used = searches.parameters
    section = Section("leaving", _TITLE, columns=list(_columns(searches)))
    section.results["parameters_used"] = used
    section.add(
        Paragraph(
            "Each model says that people leave when a rate falls to their average rate. The rate "
            "is one of three: the reciprocal of the giving-up time (GUT), which is the number of "
            "clicks since the last find; the paper's equation 6, the targets expected so far per "
            "click spent, under the map's prior only; or the same under the posterior, which is "
            "the full model. That posterior is the published model's: it allows for fewer targets "
            "than were found, and with the paper's values it expects a first-click hit far more "
            f"often than people get one. The parameters are {used} ({used.source}). {SYMBOLS}"
        )
    )
    if len(searches.people) == 1:
        _add_one_person(section, searches)
        return section
    fits = dict[str, ModelFit]()
    figure = searches.experiment.models_figure
    caption = (
        "Each point is a participant; its area grows with the maps that they searched. On the "
        "dotted line people leave exactly at their average rate. The dashed line is the best fit."
    )
    for model, name in MODELS.items():
        with section.attempt(f"The test of “{name}”"):
            fits[model] = fit_model(searches.people, model)
    title = f"Rate at leaving against average rate (the paper's Figure {figure})"
    section.add(Plot(f"figure-{figure}", title, caption, _study_figure(searches.people, fits)))
    if fits:
        section.results["models"] = fits
        section.add(Finding(_summary(searches, fits)), _models_table(searches, fits))
    if FULL_MODEL in fits:
        section.add(Finding(_full_model_verdict(searches, fits)))
    if len(fits) > 1:
        with section.attempt("The planned comparisons"):
            _add_comparisons(section, searches, fits)
    return section


def _columns(searches: Searches) -> Iterator[AddedColumn]:
    cohort, rates = searches.cohort, searches.leaving_rates
    # The analyst may have given another travel time than the protocol's.
    yield from average_rate_columns(cohort, searches.parameters.travel)
    for model, meaning in _MEANINGS.items():
        yield from leaving_rate_columns(cohort, f"{model}_rate", meaning, rates[model])


def _summary(searches: Searches, fits: Mapping[str, ModelFit]) -> str:
    each = [
        f"By {_NAMES[model]}, r = {fraction(fit.correlation.r)} and the bias was "
        f"{number(fit.difference.mean)} (paper: {fraction(printed.r)} and {printed.bias})."
        for model, fit in reversed(list(fits.items()))
        for printed in [searches.experiment.models[model]]
    ]
    return (
        "Each participant's median rate at leaving was compared with their average rate, in "
        f"targets per click. The bias is the first minus the second. {' '.join(each)}"
    )


def _full_model_verdict(searches: Searches, fits: Mapping[str, ModelFit]) -> str:
    gap = fits[FULL_MODEL].difference
    bias = f"(bias {with_interval(gap.mean, gap)})"
    if gap.low > 0:
        text = (
            f"Participants left while the full model's rate was above their average {bias}, the "
            "direction that the paper found."
        )
    elif gap.high < 0:
        text = (
            f"Participants stayed until the full model's rate was below their average {bias}. This "
            "goes against the paper, whose participants left slightly before that."
        )
    else:
        text = (
            f"The full model's rate at leaving was not credibly different from the average {bias}."
        )
    rivals = {model: fit for model, fit in fits.items() if model != FULL_MODEL}
    r = fits[FULL_MODEL].correlation.r
    if better := [_NAMES[model] for model, fit in rivals.items() if fit.correlation.r > r]:
        text += (
            f" The correlation was higher for {listed(better)}, which goes against the paper's "
            "ranking."
        )
    text += (
        " Neither a high r nor a small bias is evidence for the model, since simple rules and "
        "random leaving give them too."
    )
    if searches.held_out is not None:
        supports = "supports" if FULL_MODEL in searches.held_out.supported else "does not support"
        text += f" The held-out test, which can tell them apart, {supports} the full model."
    return text


def _models_table(searches: Searches, fits: Mapping[str, ModelFit]) -> Table:
    theirs = searches.experiment
    rows = []
    for model, fit in fits.items():
        found, printed = fit.correlation, theirs.models[model]
        gap = with_interval(fit.difference.mean, fit.difference)
        rows.append((MODELS[model], "This study", str(found), found.p, gap, fit.aic))
        beside = (fraction(printed.r), math.nan, printed.difference, printed.aic)
        rows.append((MODELS[model], "Paper", *beside))
    headings = ["Model", "Data", "r [95% CI]", "p", "Bias [95% HDI]", "AIC"]
    note = (
        f"{len(searches.people)} participants. The bias is the median rate at leaving minus "
        "the average rate, in targets per click, estimated by BEST (Kruschke, 2013), with its "
        "highest density interval (HDI). The Akaike information criterion (AIC) is that of the "
        "average rate regressed on the leaving rate; lower is better, and values can be compared "
        "only within a study."
    )
    title = f"Model comparison (the paper's Table {theirs.number})"
    table = pd.DataFrame(rows, columns=headings)
    return Table("models", title, table, note, {"p": p_value, "AIC": ".2f"})


def _add_comparisons(section: Section, searches: Searches, fits: Mapping[str, ModelFit]) -> None:
    theirs, rows, results = searches.experiment, [], []
    for pair in combinations(fits, 2):
        gap = mean_difference(*(searches.people[model] for model in pair))
        ratio = relative_likelihood(*(fits[model].aic for model in pair))
        printed = relative_likelihood(*(theirs.models[model].aic for model in pair))
        results.append({"models": pair, "difference": gap, "relative_likelihood": ratio})
        names = " − ".join(MODELS[model] for model in pair)
        rows.append((names, "This study", with_interval(gap.mean, gap), _likelier(pair, ratio)))
        rows.append((names, "Paper", theirs.planned.get(pair, MISSING), _likelier(pair, printed)))
    section.results["comparisons"] = results
    table = pd.DataFrame(rows, columns=["Models", "Data", "Difference [95% HDI]", "Likelier"])
    note = (
        "One model is likelier than the other by exp(the difference in AIC / 2). This repeats the "
        "paper's comparison, which tends to favour the full model even for people who follow a "
        "simple rule."
    )
    section.add(Table("comparisons", "Planned comparisons", table, note))


def _likelier(pair: tuple[str, str], first_over_second: float) -> str:
    if not 0 < first_over_second < math.inf:
        return MISSING
    ratio = max(first_over_second, 1 / first_over_second)
    shown = number(ratio, "" if ratio < 1e5 else ".1e").replace("e+0", "e").replace("e+", "e")
    return f"{MODELS[pair[0] if first_over_second >= 1 else pair[1]]}, {shown} times"


def _add_one_person(section: Section, searches: Searches) -> None:
    person = section.results["medians"] = searches.people.iloc[0]
    figure, axes = new_figure(1, 3, sharex=True)
    for panel, model in zip(axes, MODELS, strict=True):
        rates = searches.leaving_rates[model]
        panel.plot(searches.trials["trial"], rates, "o", markersize=3)
        panel.axhline(person["average_rate"], color=GREY, linestyle=":")
        panel.set(xlabel="Trial", ylim=(0, 1.1 * max(rates.max(), person["average_rate"], 1e-3)))
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes[0].set_ylabel("Rate at leaving (targets/click)")
    title_panels(axes, MODELS.values())
    caption = "The dotted line is this participant's average rate, at which each model would leave."
    section.add(
        Finding(
            f"The average rate was {number(person['average_rate'])} targets per click. The median "
            f"rate at leaving was {number(person[FULL_MODEL])} by the full model, "
            f"{number(person[PRIOR_ONLY])} by the prior only, and {number(person[GIVING_UP])} by "
            "1/GUT."
        ),
        Plot("leaving-rates", "The rate at leaving each map", caption, figure),
        Paragraph("The paper's tests of these models compare participants, so they need several."),
    )


def _study_figure(people: pd.DataFrame, fits: Mapping[str, ModelFit]) -> Figure:
    figure, axes = new_figure(1, 3, height=2.7, sharex=True, sharey=True)
    average, sizes = people["average_rate"], 6 + 22 * people["maps"] / people["maps"].max()
    right = 1.1 * max(average.max(), 1e-3)
    for panel, model in zip(axes, MODELS, strict=True):
        panel.scatter(average, people[model], sizes, COLOURS[0], alpha=0.65, linewidth=0)
        panel.axline((0, 0), slope=1, color=GREY, linewidth=0.9, linestyle=":")
        if model in fits:
            ends = np.array([average.min(), average.max()])
            line = np.polyval(np.polyfit(average, people[model], 1), ends)
            panel.plot(ends, line, "--", color="black", linewidth=0.9)
            fit = fits[model]
            label = f"R² = {fraction(fit.correlation.r**2)}\nbias = {number(fit.difference.mean)}"
            panel.text(0.04, 0.98, label, va="top", transform=panel.transAxes)
        panel.set_xlabel("Average rate (targets/click)")
    top = max(right, 1.25 * people[list(MODELS)].max(axis=None))  # The labels lie above the points.
    axes[0].set(xlim=(0, right), ylim=(0, top), ylabel="Median rate at leaving (targets/click)")
    title_panels(axes, MODELS.values())
    return figure

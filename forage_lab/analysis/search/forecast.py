"""The personal forecast, the observers and a running median, scored on the same trials."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from forage_lab.analysis.blocks import CannotRun, Finding, Paragraph, Plot, Section, Table
from forage_lab.analysis.dataset import Cohort
from forage_lab.analysis.dataset.forecasts import forecast_target
from forage_lab.analysis.search import needs
from forage_lab.analysis.search.drawing import readable_limit
from forage_lab.analysis.style import COLOURS, GREY, MARKERS, new_figure, title_panels
from forage_lab.analysis.wording import counted, fraction, number
from forage_lab.model.waits import INTERVAL

FORECAST, RUNNING_MEDIAN = "Personal forecast", "Running median"
LIVE_OBSERVER = "Ideal observer, live"
ERROR, BIAS, CRPS, COVERAGE = "Median absolute error (s)", "Bias (s)", "CRPS (s)", "In 80% interval"
# The columns of each predictor that gives a distribution: its median, its CRPS and its quantile.
_DISTRIBUTIONS = {
    FORECAST: ("forecast_wait", "forecast_crps", "forecast_quantile"),
    RUNNING_MEDIAN: ("running_median", "running_median_crps", "running_median_quantile"),
}
# Each is scored if the cohort has its column.
_OBSERVERS = {
    LIVE_OBSERVER: "live_stop_time",
    "Ideal observer, after the fact": "ideal_stop_time",
    "Homogeneity observer, after the fact": "homogeneity_stop_time",
}
_TIMES = {
    "giving_up_time": "the time from the last find (or from onset, if there was none) to leaving",
    "search_time": "the time from the start of a search to leaving it",
}


def section(cohort: Cohort) -> Section:
    section = Section(ANALYSIS.name, ANALYSIS.title)
    _fill(section, cohort)
    return section


def _fill(section: Section, cohort: Cohort) -> None:
    with section.attempt("The scoring of the forecast"):
        trials, table = scored_trials(cohort.analysed_trials), scores(cohort.analysed_trials)
        target = forecast_target(trials)
        section.results = {"trials": len(trials), "forecast_of": target}
        caption = (
            "(a) Each point is a trial; on the dotted line, the forecast was right. (b) The share "
            "of trials on which each predictor came within a given error. (c) The share of trials "
            "that ended before each quantile of the predicted distribution. A calibrated "
            f"predictor follows the dotted line.{readable_limit(trials[target])[1]}"
        )
        note = (
            "Bias is the mean of observed minus predicted time, so it is positive if people stayed "
            "longer. The continuous ranked probability score (CRPS) judges a whole distribution, "
            "and lower is better."
        )
        if len(table) > len(_DISTRIBUTIONS):
            note += (
                " For an observer, which gives one time, it is the mean absolute error. Any "
                "prediction made after the fact uses the whole session."
            )
        formats: dict[str, Any] = dict.fromkeys([ERROR, BIAS, CRPS], "z.2f")
        formats |= {"r": fraction, COVERAGE: ".0%"}
        section.add(
            Finding(_finding(table, len(trials))),
            Paragraph(
                f"The personal forecast is of {_TIMES[target]}. It is a Bayesian regression that "
                "starts from a population prior and learns from the participant's earlier trials "
                "alone. It says when this person will leave, where an ideal observer says when "
                "they should, so its accuracy does not show why people leave. The running "
                "median is that of the participant's earlier times in the same condition and, "
                "where find times are known, with as many finds. All are scored on the analysed "
                "trials that every one of them predicts, which leaves out a session's first trial."
            ),
            Plot("forecast", "Accuracy and calibration of the forecast", caption, _figure(trials)),
            Table(
                "scores", "Each predictor on the same trials", table.reset_index(), note, formats
            ),
        )


def scored_trials(trials: pd.DataFrame) -> pd.DataFrame:
    """The trials that every predictor predicts."""
    trials = trials.dropna(subset=[forecast_target(trials), *_predictors(trials).values()])
    if trials.empty:
        raise CannotRun("it needs an analysed trial that follows a finished one")
    return trials


def scores(trials: pd.DataFrame) -> pd.DataFrame:
    """One row for each predictor."""
    trials, rows = scored_trials(trials), {}
    observed = trials[forecast_target(trials)]
    for name, column in _predictors(trials).items():
        errors = observed - trials[column]
        varied = min(observed.std(), trials[column].std()) > 1e-6 and len(trials) > 2
        rows[name] = {
            ERROR: errors.abs().median(),
            BIAS: errors.mean(),
            "r": observed.corr(trials[column]) if varied else math.nan,
            CRPS: errors.abs().mean(),
            COVERAGE: math.nan,
        }
        if name in _DISTRIBUTIONS:
            _, crps, quantile = _DISTRIBUTIONS[name]
            covered = trials[quantile].between(*INTERVAL)
            rows[name] |= {CRPS: trials[crps].mean(), COVERAGE: covered.mean()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Predictor")


def _predictors(trials: pd.DataFrame) -> Mapping[str, str]:
    observers = {
        name: column
        for name, column in _OBSERVERS.items()
        if column in trials and trials[column].notna().any()
    }
    return {name: columns[0] for name, columns in _DISTRIBUTIONS.items()} | observers


def _finding(table: pd.DataFrame, trials: int) -> str:
    errors = table[ERROR].map(lambda seconds: f"{number(seconds, '.2f')} s")
    rivals = f"{errors[RUNNING_MEDIAN]} for the participant's running median"
    if LIVE_OBSERVER in errors:
        rivals += f" and {errors[LIVE_OBSERVER]} for the live ideal observer"
    return (
        f"Over {counted(trials, 'trial')}, the personal forecast of when a search would be left "
        f"had a median absolute error of {errors[FORECAST]}, compared with {rivals}. Its 80% "
        f"intervals held {table.loc[FORECAST, COVERAGE]:.0%} of the observed times."
    )


def _figure(trials: pd.DataFrame) -> Figure:
    figure, (agreement, accuracy, calibration) = new_figure(1, 3, height=3.0)
    observed, forecast = trials[forecast_target(trials)], trials["forecast_wait"]
    opacity = 0.7 if len(trials) < 200 else 0.2
    agreement.scatter(forecast, observed, 7, COLOURS[0], alpha=opacity, lw=0, rasterized=True)
    limits = (0, readable_limit(observed)[0])
    agreement.set(xlabel="Forecast (s)", ylabel="Observed (s)", xlim=limits, ylim=limits)
    shares, widest = np.linspace(0, 1, 51), 0.01
    for index, (name, column) in enumerate(_predictors(trials).items()):
        style: dict[str, Any] = {"color": COLOURS[index], "marker": MARKERS[index], "markevery": 5}
        errors = (observed - trials[column]).abs()
        accuracy.plot(errors.quantile(shares), shares, label=name, **style)
        widest = max(widest, errors.quantile(0.9))
        if name in _DISTRIBUTIONS:
            quantiles = trials[_DISTRIBUTIONS[name][2]]
            calibration.plot(shares, [(quantiles <= share).mean() for share in shares], **style)
    accuracy.set(xlabel="Absolute error (s)", ylabel="Proportion of trials")
    accuracy.set(xlim=(0, widest), ylim=(0, 1))
    calibration.set(xlabel="Predicted quantile", ylabel="Proportion ended sooner")
    calibration.set(xlim=(0, 1), ylim=(0, 1))
    for panel in (agreement, calibration):
        panel.axline((0, 0), slope=1, color=GREY, linewidth=0.9, linestyle=":")
    figure.legend(loc="outside lower center", ncols=3)
    title_panels([agreement, accuracy, calibration], [FORECAST, "Errors", "Calibration"])
    return figure


FORECASTS = needs.Need(
    "the times at which searches were left",
    needs.SEARCH_TIME.option,
    lambda cohort: needs.known(cohort.analysed_trials, "forecast_wait"),
)
ANALYSIS = needs.Analysis("forecast", "Forecasts of leaving", [FORECASTS], _fill)

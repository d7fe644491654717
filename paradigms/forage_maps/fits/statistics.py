"""The statistics of the paper's Tables 1 and 2, with checks for too little data."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy  # Its parts load at first use, so that commands start sooner.

from forage_lab.analysis.blocks import CannotRun
from forage_lab.analysis.wording import fraction
from forage_maps.fits.best import Best, best

FEWEST_PAIRS = 4
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Correlation:
    r: float
    low: float  # Its 95% confidence interval.
    high: float
    p: float
    n: int

    def __str__(self) -> str:
        return f"{fraction(self.r)} [{fraction(self.low)}, {fraction(self.high)}]"


def correlation(x: pd.Series, y: pd.Series, what: str) -> Correlation:
    """`what` names the things that were measured twice, such as "participants"."""
    if len(x) < FEWEST_PAIRS:
        raise CannotRun(f"it needs {FEWEST_PAIRS} {what}, and has {len(x)}")
    if min(np.ptp(x), np.ptp(y)) < _NEGLIGIBLE:
        raise CannotRun(f"one of the two measures is the same for all {what}")
    result = scipy.stats.pearsonr(x, y)
    low, high = result.confidence_interval()
    return Correlation(result.statistic, low, high, result.pvalue, len(x))


def mean_difference(first: pd.Series, second: pd.Series) -> Best:
    differences = first - second
    if len(differences) < FEWEST_PAIRS:
        raise CannotRun(f"it needs {FEWEST_PAIRS} participants, and has {len(differences)}")
    if np.ptp(differences) < _NEGLIGIBLE:
        raise CannotRun("the difference is the same for all participants")
    return best(differences)


def regression_aic(average_rate: pd.Series, leaving_rate: pd.Series) -> float:
    """The AIC of the average rate regressed on the leaving rate. NaN if the fit is exact."""
    design, n = np.vander(leaving_rate, 2), len(average_rate)
    coefficients, _, rank, _ = np.linalg.lstsq(design, average_rate)
    squares = float(((average_rate - design @ coefficients) ** 2).sum())
    if squares <= _NEGLIGIBLE**2:
        return math.nan
    return n * (math.log(2 * math.pi * squares / n) + 1) + 2 * int(rank)


def relative_likelihood(aic: float, rival_aic: float) -> float:
    """How many times likelier a model is than its rival: exp((AIC₂ − AIC₁) / 2)."""
    with np.errstate(over="ignore"):
        return float(np.exp((rival_aic - aic) / 2))


@dataclass(frozen=True)
class ModelFit:
    """How closely one model's rate at leaving matches participants' average rates."""

    correlation: Correlation
    difference: Best  # Median leaving rate minus average rate.
    aic: float


def fit_model(people: pd.DataFrame, model: str) -> ModelFit:
    """`people` has each participant's `average_rate`, and a column named after the model."""
    leaving, average = people[model], people["average_rate"]
    return ModelFit(
        correlation(leaving, average, "participants"),
        mean_difference(leaving, average),
        regression_aic(average, leaving),
    )

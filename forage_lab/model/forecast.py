"""A forecast of when one person will leave a search. Ours: the papers say when one should.

The wait from the last find to leaving is regressed on what is known at that find, by a conjugate
Bayesian regression that is updated after each trial. People differ in the scale on which their
waits are linear, in whether finds matter to them, and in how noisy and how changeable they are. So
a regression is kept for each combination of these, and their quantiles are averaged, with most
weight on those that have forecast this person best. See docs/reference/validation.md.
"""

import math
from bisect import insort
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import scipy  # Its parts load at first use, so that commands start sooner.

from forage_lab.model.probability import TINY, Floats
from forage_lab.model.waits import Forecast, crps, quantile_levels

# One regression for each combination. Variances are relative to that of the person's own noise.
_COMBINATIONS = list(
    product(
        (1e-6, 0.5, 1.0),  # Of the Box–Cox transformation: logarithm, square root and none.
        (0.05, 1.0),  # Of each cue's coefficient, before any trial.
        (0.0, 0.01, 0.1),  # Of the change in the person's level from one trial to the next.
        (0.25, 1.0),  # The SD of the noise before any trial, relative to the population's.
    )
)
# The last one is for someone who follows the observer, which a few trials could not teach the rest.
_FOLLOWER = len(_COMBINATIONS)
_POWERS, _CUE_VARIANCES, _DRIFT_VARIANCES, _NOISES = np.array([*_COMBINATIONS, _COMBINATIONS[0]]).T
_FACTOR_VARIANCE = 1.5  # Of the effect of a factor's level.
_LEVELS = quantile_levels(45)
_NOISE_TRIALS = 3  # The population's noise counts as this many of the person's trials,
_SHAPE_TRIALS = 20  # and Student's t as this many of their own errors.
_LARGEST_ERROR = 2.5  # In scale units, so that one lapse of attention moves the forecast little.
_LONGEST_LOG = math.log(86_400)  # No wait is forecast to pass a day.
_LEVEL, _OBSERVER, _COEFFICIENTS = 0, 1, 8  # Two places among the coefficients, and their number.


@dataclass(frozen=True)
class Population:
    """What is expected of a participant before their first trial.

    The defaults are for a task of which nothing is known. A spread is the SD of a logarithm.
    """

    typical_wait: float = 15.0  # In seconds.
    spread_between: float = 1.2  # Of people's typical waits.
    spread_within: float = 0.3  # Of a noisy person's waits, given the cues.
    observer_weight: float = 0.0  # How far those who heed finds follow the observer's wait.
    # The change in the wait that one more find may bring to them, relative to their noise.
    spread_per_find: float = 1 / 3


class Cues(NamedTuple):
    """All that a forecast is told about the search under way. Times are in seconds."""

    found: int = 0
    last_find: float = 0.0  # From onset.
    observer_wait: float | None = None  # The ideal observer's, from the last find.
    factors: tuple[str, ...] = ()  # This trial's level of each factor, always in the same order.


class Observation(NamedTuple):
    """A finished search: the cues at its last find, and the wait from then to leaving."""

    cues: Cues
    wait: float
    trusted: bool = True  # False if it was paused or spoiled. Nothing is then learned from it.


class _Prediction(NamedTuple):
    """One row for each regression. All but `log_waits` are on its own transformed scale."""

    centre: Floats
    scale: Floats
    variance: Floats  # Relative to the noise's.
    covariances: Floats  # Of the coefficients with the transformed wait.
    log_waits: Floats  # log(wait + 1 s) at `_LEVELS`.


class Forecaster:
    """Learns one participant's waits, trial by trial.

    Parameters
    ----------
    population
        The prior. By default, a vague one that suits any task.
    """

    def __init__(self, population: Population | None = None) -> None:
        population = population or Population()
        self._unit = population.typical_wait + 1
        self._per_find = population.spread_per_find
        self._means = np.zeros((len(_POWERS), _COEFFICIENTS))
        self._means[:, _OBSERVER] = population.observer_weight * _CUE_VARIANCES
        self._means[_FOLLOWER, _OBSERVER] = 1
        self._covariance = _CUE_VARIANCES[:, None, None] * np.eye(_COEFFICIENTS)
        noise = _NOISES * population.spread_within
        self._covariance[:, _LEVEL, _LEVEL] = (population.spread_between / noise) ** 2
        self._squares = _NOISE_TRIALS * noise**2
        self._errors = np.empty((len(_POWERS), 0))  # In scale units, and sorted.
        self._losses = np.full(len(_POWERS), TINY)
        self._places: dict[tuple[int, str], int] = {}  # Of each factor level's coefficient.
        self._latest: tuple[Cues, _Prediction, Forecast] | None = None

    def forecast(self, cues: Cues) -> Forecast:
        """The distribution of the wait from the last find to leaving, if no more is found."""
        return self._predicted(cues)[1]

    def observe(self, observation: Observation) -> Forecast:
        """Learn from a finished search. Returns its forecast from the earlier searches alone."""
        prediction, forecast = self._predicted(observation.cues)
        if observation.trusted:
            self._update(prediction, max(observation.wait, 0.0))
        return forecast

    @property
    def _trials(self) -> int:
        return self._errors.shape[1]

    def _predicted(self, cues: Cues) -> tuple[_Prediction, Forecast]:
        """A search ends with the cues of its last forecast, which need not be made again."""
        if self._latest is None or self._latest[0] != cues:
            prediction = self._predict(cues)
            self._latest = cues, prediction, self._averaged(prediction)
        return self._latest[1:]

    def _predict(self, cues: Cues) -> _Prediction:
        inputs = self._inputs(cues)
        covariances = np.einsum("kij,kj->ki", self._covariance, inputs)
        variance = 1 + (covariances * inputs).sum(axis=1)
        centre = (self._means * inputs).sum(axis=1)
        scale = np.sqrt(variance * self._squares / (_NOISE_TRIALS + self._trials))
        logs = self._log_waits(centre[:, None] + scale[:, None] * self._error_quantiles())
        return _Prediction(centre, scale, variance, covariances, logs)

    def _inputs(self, cues: Cues) -> Floats:
        places = [self._place_of(level) for level in enumerate(cues.factors)]
        found, time = cues.found, max(cues.last_find, 0.0) / self._unit
        inputs = np.zeros(self._means.shape)
        for place in (_LEVEL, *places):
            inputs[:, place] = 1
        if cues.observer_wait is not None:
            inputs[:, _OBSERVER] = self._transformed(cues.observer_wait)
        count = found * self._per_find
        finds = (found >= 1, found >= 2, found >= 3, count, time, math.log1p(3 * time))
        inputs[:, _OBSERVER + 1 : _COEFFICIENTS] = finds
        return inputs

    def _place_of(self, level: tuple[int, str]) -> int:
        """A level gets its coefficient when it is first met."""
        if level not in self._places:
            self._places[level] = self._means.shape[1]
            self._means = np.pad(self._means, ((0, 0), (0, 1)))
            self._covariance = np.pad(self._covariance, ((0, 0), (0, 1), (0, 1)))
            self._covariance[:, -1, -1] = _FACTOR_VARIANCE
        return self._places[level]

    def _error_quantiles(self) -> Floats:
        """Student's t at first, and more and more the shape of this person's own errors."""
        student = _student_quantiles(_NOISE_TRIALS + self._trials)
        if not self._trials:
            return student
        own = self._errors.take((_LEVELS * self._trials).astype(int), axis=1)
        return (_SHAPE_TRIALS * student + self._trials * own) / (_SHAPE_TRIALS + self._trials)

    def _averaged(self, prediction: _Prediction) -> Forecast:
        # As in a Laplace likelihood, the evidence for a regression is its mean loss to the −n.
        weights = (self._losses.min() / self._losses) ** self._trials
        logs = np.einsum("k,kq->q", weights / weights.sum(), prediction.log_waits)
        return Forecast(np.expm1(logs))

    def _update(self, prediction: _Prediction, wait: float) -> None:
        centre, scale, variance, covariances, log_waits = prediction
        self._latest = None
        self._losses += crps(np.exp(log_waits), wait + 1)
        error = self._transformed(wait) - centre
        self._errors = np.concatenate([self._errors, (error / scale)[:, None]], axis=1)
        self._errors.sort(kind="stable")
        if self._trials > _NOISE_TRIALS:
            error = np.minimum(np.maximum(error, -_LARGEST_ERROR * scale), _LARGEST_ERROR * scale)
        gains = covariances / variance[:, None]
        self._means += gains * error[:, None]
        self._covariance -= gains[:, :, None] * covariances[:, None, :]
        self._covariance[:, _LEVEL, _LEVEL] += _DRIFT_VARIANCES
        self._squares += error**2 / variance

    def _transformed(self, wait: float) -> Floats:
        """Near the typical wait, each regression's unit is a proportional change."""
        return (((wait + 1) / self._unit) ** _POWERS - 1) / _POWERS

    def _log_waits(self, values: Floats) -> Floats:
        """From each regression's own scale to log(wait + 1 s)."""
        powers = _POWERS[:, None]
        logs = np.log(np.maximum(1 + powers * values, TINY)) / powers + math.log(self._unit)
        return logs.clip(0, _LONGEST_LOG)


@cache
def _student_quantiles(degrees_of_freedom: int) -> Floats:
    return scipy.special.stdtrit(degrees_of_freedom, _LEVELS)


class RunningMedian:
    """The rival that a forecast must beat: the person's earlier waits in like searches.

    Searches are alike if they share the factors' levels and have 0, 1, 2, or 3 or more finds.
    Until there has been one, all earlier waits are used.
    """

    def __init__(self) -> None:
        self._alike = defaultdict[tuple[int, tuple[str, ...]], list[float]](list)
        self._all: list[float] = []

    def observe(self, observation: Observation) -> Forecast | None:
        """As `Forecaster.observe`. There is no forecast of the first search."""
        alike = self._alike[min(observation.cues.found, 3), observation.cues.factors]
        forecast = Forecast(np.array(alike or self._all)) if self._all else None
        if observation.trusted:
            insort(alike, observation.wait)
            insort(self._all, observation.wait)
        return forecast

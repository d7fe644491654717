"""The observer with a homogeneity prior, and the fit of that prior's strengths θ and λ.

Cain et al. (2012), "Prior expectations about target distributions". The paper does not say how
it fitted them. We use least squares on the moment at which Π reaches Γ, which unlike the stop
time on its 500 ms grid is smooth in θ and λ. Overstaying biases that fit; `prior_strength` has one
that allows for it.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Literal

import numpy as np
import pandas as pd
import scipy  # Its parts load at first use, so that commands start sooner.

from forage_items.settings import ObserverSettings
from forage_items.tables import tl_protocol
from forage_lab.analysis.blocks import CannotRun
from forage_lab.analysis.dataset import Cohort
from forage_lab.analysis.statistics.bootstrap import (
    assigned_groups,
    interval,
    resample_participants,
)
from forage_lab.analysis.wording import listed
from forage_lab.core.shared_work import results_of
from forage_lab.model import ItemSearchObserver, geometric_prior
from forage_lab.model.probability import Floats
from forage_lab.model.search_speed import Value
from forage_lab.model.target_counts import posterior_means

WEAKEST, STRONGEST = 1.0, 100_000.0
FEWEST_TRIALS = 20
_HALF_WAY = 100.0
_JOB = 2048  # Trials that are worth sending to another core.
_CHUNK = 512  # Trials at a time: their tables of 40 counts then stay in the processor's cache.
_NODES, _FINE = 6, 81


@dataclass(frozen=True)
class HomogeneityFit:
    theta: float
    lam: float
    rmse: float  # Seconds.
    trials: int
    theta_interval: tuple[float, float] | None = None  # 95%.
    lam_interval: tuple[float, float] | None = None
    no_interval_because: str = ""
    failed: str = ""  # Why `theta` and `lam` are not estimates, or "" if they are.


def feedback_counts(trials: pd.DataFrame) -> pd.DataFrame:
    """What each trial's feedback taught. A trial that was broken off had none."""
    shown = trials["search_time"].notna()
    targets = trials["targets"].where(shown, 0)
    return pd.DataFrame({"displays": shown * 1, "present": (targets > 0) * 1, "total": targets})


def feedback_before(cohort: Cohort) -> pd.DataFrame:
    """The same counts, summed over the session's earlier trials."""
    trials, taught = cohort.trials, feedback_counts(cohort.trials)
    return taught.groupby([trials["participant"], trials["session"]]).cumsum() - taught


class HomogeneityObserver:
    """Predicts some of a cohort's `trials`, each from the feedback of all trials before it."""

    def __init__(self, cohort: Cohort, trials: pd.DataFrame, rate: float | None = None) -> None:
        self._settings = tl_protocol(cohort).observer
        rates = trials["rate"] if rate is None else pd.Series(rate, trials.index)
        self.trials = trials[trials["search_time"].notna() & (rates > 0)]
        self._n_items = self.trials["n_items"].to_numpy()
        self._seen = feedback_before(cohort).loc[self.trials.index].to_numpy(float).T
        course = trials.assign(rate=rates).loc[self.trials.index, ["found", "last_find", "rate"]]
        self._course = course.to_numpy(float).T

    def predict(self, theta: float, lam: float, *, on_grid: bool = True) -> Floats:
        """Seconds from the last find to stopping in each trial."""
        displays, present, total = self._seen
        columns = np.vstack([posterior_means(displays, present, total, theta, lam), self._course])
        parts, tasks = [np.empty(0, int)], []
        for n_items in np.unique(self._n_items).tolist():
            alike = np.flatnonzero(self._n_items == n_items)
            for part in np.split(alike, range(_JOB, len(alike), _JOB)):
                parts.append(part)
                tasks.append(partial(_stops, self._settings, n_items, columns[:, part], on_grid))
        times = np.empty(len(self.trials))
        times[np.concatenate(parts)] = np.concatenate([[], *results_of(tasks)])
        return times


def _stops(settings: ObserverSettings, n_items: int, columns: Floats, on_grid: bool) -> Floats:
    times = []
    for chance, rate, *course in np.split(columns, range(_CHUNK, columns.shape[1], _CHUNK), 1):
        prior = geometric_prior(chance, rate, n_items - 1)
        observer = ItemSearchObserver(prior, n_items, settings.item_time_s, settings.step_s)
        times.append((observer.stop_time if on_grid else observer.crossing_time)(*course))
    return np.concatenate(times)


def homogeneity_stop_times(cohort: Cohort, theta: float, lam: float) -> pd.Series:
    """Predict each trial's `giving_up_time` with the observer that has a homogeneity prior.

    Parameters
    ----------
    cohort
        A T/L cohort. Each participant's long-run rate Γ is the observer's threshold.
    theta
        θ, the strength of the prior belief that half of all displays have targets.
    lam
        λ, the strength of the prior belief that such displays have two targets on average.

    Returns
    -------
    Series
        Seconds for each of `cohort.trials`, or NaN where there is no prediction.
    """
    observer = HomogeneityObserver(cohort, cohort.trials)
    times = pd.Series(observer.predict(theta, lam), observer.trials.index)
    return times.reindex(cohort.trials.index)


def learned_at_end(cohort: Cohort, theta: float, lam: float) -> pd.DataFrame:
    """Each analysed participant's final estimates of P(present) and of the geometric rate."""
    keys = ["participant", "session"]
    taught = feedback_counts(cohort.trials).join(cohort.trials[keys]).groupby(keys).sum()
    people = cohort.analysed_sessions[[*keys, "condition"]].join(taught, on=keys, how="inner")
    people = people.drop_duplicates("participant", keep="last")
    chance, rate = posterior_means(
        people["displays"], people["present"], people["total"], theta, lam
    )
    return people[["participant", "condition"]].assign(present=chance, geometric_rate=rate)


def fit_homogeneity(
    cohort: Cohort,
    *,
    rate: float | None = None,
    delay: float = 0.0,
    bootstrap: bool | Literal["unless failed"] = True,
) -> HomogeneityFit:
    """Fit one θ and one λ to all analysed trials, by least squares as in the paper.

    Participants who overstay bias this fit, often to its limit. See `fit_prior_strength`.

    Parameters
    ----------
    cohort
        A T/L cohort.
    rate
        A threshold in targets per second, in place of each participant's long-run rate Γ.
    delay
        Seconds that are added to every prediction.
    bootstrap
        Whether to compute intervals, by resampling participants: True, False or "unless failed".

    Returns
    -------
    HomogeneityFit
        `theta` and `lam` with their 95% intervals. If the fit ended at a limit, `failed` says so,
        and they are not estimates.

    Raises
    ------
    CannotRun
        If there are too few trials.
    """
    observer = _observer_to_fit(cohort, rate)
    trials = observer.trials
    errors = _Errors(observer, trials["giving_up_time"].to_numpy() - delay)

    starts = map(np.array, product((0.1, 0.5, 0.9), repeat=2))
    start = min(starts, key=lambda weights: np.square(errors(weights)).sum())
    best = scipy.optimize.least_squares(
        errors, start, bounds=WEIGHT_LIMITS, diff_step=1e-5, xtol=1e-6
    )
    theta, lam = strength_of(best.x).tolist()
    rmse = float(np.sqrt(np.mean(best.fun**2)))
    fit = HomogeneityFit(theta, lam, rmse, len(trials), failed=limit_reached(theta, lam))
    if not bootstrap or (fit.failed and bootstrap == "unless failed"):
        return fit
    try:
        resamples = resample_participants(assigned_groups(cohort, errors.participants))
    except CannotRun as reason:
        return replace(fit, no_interval_because=str(reason))
    thetas, lams = strength_of(_refit(errors, best, resamples)).T
    return replace(fit, theta_interval=interval(thetas), lam_interval=interval(lams))


def limit_reached(theta: float, lam: float) -> str:
    """Which of the two ended at a limit of the search, or "" if neither did."""
    clauses = []
    for name, value in (("θ", theta), ("λ", lam)):
        if value > 0.99 * STRONGEST:
            clauses.append(f"{name} reached its upper limit")
        elif value < 1.01 * WEAKEST:
            clauses.append(f"{name} reached its lower limit")
    return listed(clauses)


def _observer_to_fit(cohort: Cohort, rate: float | None) -> HomogeneityObserver:
    observer = HomogeneityObserver(cohort, cohort.analysed_trials, rate)
    trials = observer.trials
    if len(trials) < FEWEST_TRIALS:
        raise CannotRun(f"it needs {FEWEST_TRIALS} trials with a Γ above 0, and has {len(trials)}")
    if (trials["found"] > 0).all():
        raise CannotRun("θ shows only on trials with nothing found, and there are none")
    return observer


def weight_of(strength: Floats) -> Floats:
    """The prior's weight against 100 displays. Predictions are nearly linear in it."""
    return strength / (strength + _HALF_WAY)


def strength_of(weight: Value) -> Value:
    return _HALF_WAY * weight / (1 - weight)


WEIGHT_LIMITS = tuple(weight_of(np.array([WEAKEST, STRONGEST])))


class _Errors:
    """Predicted minus observed times, as a function of the two priors' weights."""

    def __init__(self, observer: HomogeneityObserver, observed: Floats) -> None:
        self._observer, self._observed = observer, observed
        self._owner, self.participants = pd.factorize(observer.trials["participant"])

    def __call__(self, weights: Floats) -> Floats:
        theta, lam = strength_of(weights)
        return self._observer.predict(theta, lam, on_grid=False) - self._observed

    def by_participant(self, values: Floats) -> Floats:
        sums = np.zeros((len(self.participants), *values.shape[1:]))
        np.add.at(sums, self._owner, values)
        return sums


def _refit(errors: _Errors, best: "scipy.optimize.OptimizeResult", resamples: Floats) -> Floats:
    """The best weights for each resample of participants, without thousands of fits.

    A resample's squared error is a weighted sum of its participants'. Theirs are computed at a
    few points of a window and interpolated. The window starts at the reach of one Gauss–Newton
    step, and grows until it holds the resamples' minima.
    """
    curvature = errors.by_participant(best.jac[:, :, None] * best.jac[:, None, :])
    gradient = resamples @ errors.by_participant(best.jac * best.fun[:, None])
    steps = np.linalg.pinv(np.tensordot(resamples, curvature, 1)) @ gradient[..., None]
    reach = np.maximum(1.3 * np.abs(steps[..., 0]).max(axis=0), 1e-4)
    while True:
        low, high = np.clip([best.x - reach, best.x + reach], *WEIGHT_LIMITS)
        minima = _minima_within(errors, np.linspace(low, high, _NODES).T, resamples)
        at_edge = ((minima == low) & (low > WEIGHT_LIMITS[0])) | (
            (minima == high) & (high < WEIGHT_LIMITS[1])
        )
        cramped = at_edge.mean(axis=0) > 0.01
        if not cramped.any():
            return minima
        reach[cramped] *= 3


def _minima_within(errors: _Errors, nodes: Floats, resamples: Floats) -> Floats:
    points = map(np.array, product(*nodes))
    squared = np.array([errors.by_participant(errors(point) ** 2) for point in points])
    fine = np.linspace(nodes[:, 0], nodes[:, -1], _FINE).T
    across, down = (
        scipy.interpolate.CubicSpline(x, np.eye(_NODES))(at)
        for x, at in zip(nodes, fine, strict=True)
    )
    surfaces = (resamples @ squared.T).reshape(-1, _NODES, _NODES)
    lowest = [(across @ surface @ down.T).argmin() for surface in surfaces]
    rows, columns = np.divmod(lowest, _FINE)
    return np.column_stack([fine[0, rows], fine[1, columns]])

"""The strengths θ and λ of the homogeneity prior, fitted so that overstaying does not bias them.

This method is not in the paper, whose fit can explain a late stop only through θ and λ. Here each
participant has a leaving threshold of their own, so θ and λ rest on how waits change as feedback
accumulates, and on how that differs between conditions. With L(F) the time from onset at which the
homogeneity observer leaves after F finds, the mean giving-up time is

    lag + stretch · (L(0) + adjustment · (L(F) − L(0)) − time of the last find)

Only waits that nothing has selected are fitted, so least squares needs no model of the noise. They
come from displays with no target left, where no find can cut the wait short, and in which the last
find came so early that the participant would hardly ever have left before it.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy  # Its parts load at first use, so that commands start sooner.
from scipy import special

from forage_items.fits.homogeneity import (
    FEWEST_TRIALS,
    WEIGHT_LIMITS,
    HomogeneityFit,
    feedback_before,
    limit_reached,
    strength_of,
    weight_of,
)
from forage_items.fits.leaving_rules import LeavingRules
from forage_items.tables import tl_protocol
from forage_lab.analysis.blocks import CannotRun
from forage_lab.analysis.dataset import Cohort
from forage_lab.analysis.search.measures import PERSON
from forage_lab.analysis.statistics.bootstrap import require_participants
from forage_lab.model.episodes import Moments
from forage_lab.model.probability import Counts, Floats

# Seconds from deciding to leave to the click on Done. Data cannot tell a longer lag from a lower
# threshold, so it is assumed, and its uncertainty is added to the intervals.
LAG, LAG_SD = 1.5, 1.0
EARLY_QUANTILE = 0.05  # Of a participant's search times on empty displays.
LAPSE = 4.0  # A wait this many times their median on empty displays is not fitted.

# The shared parameters: the weights of θ and λ, the drift of the log threshold with practice,
# the stretch and the adjustment.
_START = np.array([0.75, 0.75, 0.0, 1.0, 1.0])
_LOWEST, _HIGHEST = np.transpose([WEIGHT_LIMITS, WEIGHT_LIMITS, (-5, 5), (0.05, 20), (0.01, 20)])
_STEP = 1e-3
# Seconds added by a find at onset, and seconds saved per second by which a find is later. The
# observer's are about 6 and 1. Being just above zero is no sign of following it.
_LEAST_RESPONSE = np.array([0.5, 0.2])


@dataclass(frozen=True, kw_only=True)
class PriorStrengthFit(HomogeneityFit):
    """θ and λ, with what describes the participants' overstaying."""

    threshold: float  # The participants' median, in targets per second.
    lag: float  # Seconds. It is assumed, not fitted.
    stretch: float  # Observed seconds per second of the observer's wait.
    adjustment: float  # The share of the observer's response to finds that participants made.


def fit_prior_strength(cohort: Cohort) -> PriorStrengthFit:
    """Fit θ and λ with a free threshold for each participant, as the report's main estimate does.

    Parameters
    ----------
    cohort
        A T/L cohort of at least six participants.

    Returns
    -------
    PriorStrengthFit
        `theta` and `lam` with their 95% intervals, whose ends are 0 or infinite where the data
        set no bound. If `failed` holds a reason, `theta` and `lam` are not estimates.

    Raises
    ------
    CannotRun
        If there are too few data, or participants did not respond to finds as the model requires.
    """
    trials = _unselected_trials(cohort)
    _require_response_to_finds(trials)
    model = _Model(cohort, trials)
    shared, log_thresholds, converged = model.fit()
    errors = model.errors(shared, log_thresholds)
    slopes = model.slopes(shared, log_thresholds)
    effects = _partial_out(slopes[:, :-1], slopes[:, -1], model.owner)
    per_second_of_lag = np.linalg.lstsq(effects, np.ones(len(trials)))[0]
    reach = np.hypot(
        _jackknife_reach(effects, errors, trials["participant"]),
        special.ndtri(0.975) * LAG_SD * per_second_of_lag,
    )
    theta, lam = strength_of(shared[:2]).tolist()
    intervals = [_interval(shared[index], reach[index]) for index in range(2)]
    failed = limit_reached(theta, lam)
    if not failed and (0, math.inf) in intervals:
        failed = f"the data set no bound on {'θ' if intervals[0] == (0, math.inf) else 'λ'}"
    return PriorStrengthFit(
        theta,
        lam,
        float(np.sqrt(np.mean(errors**2))),
        len(trials),
        intervals[0],
        intervals[1],
        failed=failed if converged else "it did not converge",
        threshold=float(np.exp(np.median(log_thresholds))),
        lag=LAG,
        stretch=float(shared[3]),
        adjustment=float(shared[4]),
    )


def _unselected_trials(cohort: Cohort) -> pd.DataFrame:
    trials = cohort.analysed_trials
    on_empty = trials["search_time"].where(trials["targets"] == 0)
    own = on_empty.groupby([trials[key] for key in PERSON])
    trials = trials[
        (trials["found"] == trials["targets"])
        & (trials["last_find"] <= own.transform("quantile", EARLY_QUANTILE))
        & (trials["giving_up_time"] <= LAPSE * own.transform("median"))
    ]
    require_participants(cohort.analysed_trials["participant"].nunique())
    empty, emptied = (trials["found"] == 0).sum(), (trials["found"] > 0).sum()
    if min(empty, emptied) < FEWEST_TRIALS:
        raise CannotRun(
            f"it needs {FEWEST_TRIALS} displays without targets and {FEWEST_TRIALS} in which every "
            f"target was found early, and has {empty} and {emptied}"
        )
    require_participants(trials["participant"].nunique())
    return trials


def _require_response_to_finds(trials: pd.DataFrame) -> None:
    """Every Bayesian observer shows both effects. Leaving by a clock gives at most one of them."""
    columns = trials[["found", "last_find", "giving_up_time"]].assign(found=trials["found"] > 0)
    owner = trials.groupby(PERSON).ngroup().to_numpy()
    centred = _partial_out(columns.to_numpy(float), np.ones(len(trials)), owner)
    causes, waits = centred[:, :2], centred[:, 2]
    effects = np.linalg.lstsq(causes, waits)[0]
    reach = _jackknife_reach(causes, waits - causes @ effects, trials["participant"])
    reach += _LEAST_RESPONSE
    if effects[0] < reach[0]:
        raise CannotRun(
            "an early find did not clearly lengthen the wait, as it does for the observer at any θ "
            "and λ"
        )
    if effects[1] > -reach[1]:
        raise CannotRun(
            "the wait was not clearly shorter after later finds, as it is for the observer at any "
            "θ and λ"
        )


class _Model:
    """The mean waits, from the shared parameters and a log threshold per person and condition."""

    def __init__(self, cohort: Cohort, trials: pd.DataFrame) -> None:
        protocol = tl_protocol(cohort)
        self.owner = trials.groupby(PERSON).ngroup().to_numpy()
        self._item_time = protocol.observer.item_time_s
        self._observed = trials["giving_up_time"].to_numpy()
        self._found = trials["found"].to_numpy(int)
        self._last_find = trials["last_find"].to_numpy()
        self._seen = feedback_before(cohort).loc[trials.index].to_numpy(int).T
        # Practice follows the same curve as learning, so neither can be mistaken for the other.
        practice = weight_of(self._seen[0].astype(float))
        self._practice = practice - practice.mean()
        self._conditions = [
            (rows, LeavingRules(protocol.environment(name).observer))
            for name, rows in trials.groupby("condition").indices.items()
        ]
        self._start = np.log(trials["rate"].mean() / 2)

    def errors(self, shared: Floats, log_thresholds: Floats) -> Floats:
        """Observed minus predicted waits."""
        theta, lam = strength_of(shared[:2])
        drift, stretch, adjustment = shared[2:]
        cost = np.exp(log_thresholds[self.owner] + drift * self._practice) * self._item_time
        found = np.array([np.zeros_like(self._found), self._found])
        looks = np.empty(found.shape)
        for rows, rules in self._conditions:
            moments = Moments(found[:, rows], self._last_find[rows], *self._seen[:, rows])
            looks[:, rows] = rules.homogeneity(moments, cost[rows], theta, lam)
        without_finds, with_finds = (looks + found) * self._item_time
        leave = without_finds + adjustment * (with_finds - without_finds)
        return self._observed - LAG - stretch * np.maximum(leave - self._last_find, 0)

    def slopes(self, shared: Floats, log_thresholds: Floats) -> Floats:
        """Derivatives of the predictions: a column per shared parameter, then the threshold's."""
        steps = _STEP * np.eye(len(shared) + 1)
        moved = [self.errors(shared - step[:-1], log_thresholds - step[-1]) for step in steps]
        return np.transpose(moved - self.errors(shared, log_thresholds)) / _STEP

    def fit(self) -> tuple[Floats, Floats, bool]:
        """Gauss–Newton. Each threshold affects few trials, so they are solved for separately."""
        shared, own = _START, np.full(self.owner.max() + 1, self._start)
        errors = self.errors(shared, own)
        for _ in range(50):
            slopes = self.slopes(shared, own)
            effects = _partial_out(slopes[:, :-1], slopes[:, -1], self.owner)
            room = (_LOWEST - shared, _HIGHEST - shared)
            step = scipy.optimize.lsq_linear(effects, errors, room, method="bvls").x
            own_step = _own_slope(errors - slopes[:, :-1] @ step, slopes[:, -1], self.owner)
            for stride in 0.5 ** np.arange(8):
                proposal = shared + stride * step, own + stride * own_step.clip(-1, 1)
                new_errors = self.errors(*proposal)
                if (gain := errors @ errors - new_errors @ new_errors) > 0:
                    (shared, own), errors = proposal, new_errors
                    break
            if gain < 0.01 * np.mean(errors**2):  # A tenth of a standard error, or less.
                return shared, own, True
        return shared, own, False


def _own_slope(values: Floats, predictor: Floats, owner: Counts) -> Floats:
    """The regression of `values` on `predictor`, through zero, for each owner's trials."""
    return np.bincount(owner, values * predictor) / np.bincount(owner, predictor**2).clip(1e-9)


def _partial_out(columns: Floats, predictor: Floats, owner: Counts) -> Floats:
    """What is left of each column when every owner has a coefficient of `predictor`."""
    explained = [_own_slope(column, predictor, owner)[owner] * predictor for column in columns.T]
    return columns - np.transpose(explained)


def _jackknife_reach(design: Floats, errors: Floats, participants: pd.Series) -> Floats:
    """Half the 95% interval of each coefficient, from leaving out one participant at a time."""
    information, score = design.T @ design, design.T @ errors
    changes = [
        np.linalg.pinv(information - design[rows].T @ design[rows])
        @ (score - design[rows].T @ errors[rows])
        for rows in participants.groupby(participants).indices.values()
    ]
    freedom = len(changes) - 1
    return special.stdtrit(freedom, 0.975) * np.sqrt(freedom * np.var(changes, axis=0))


def _interval(weight: float, reach: float) -> tuple[float, float]:
    """It is symmetric in the prior's weight, in which predictions are nearly linear."""
    low, high = weight - reach, weight + reach
    return (
        strength_of(low) if low > WEIGHT_LIMITS[0] else 0.0,
        strength_of(high) if high < WEIGHT_LIMITS[1] else math.inf,
    )

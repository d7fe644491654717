"""A person's time per item, fitted to the times of their finds. Cain et al. assume 250 ms.

A display has N items, of which F targets have been found and R have not. The number of items
inspected until the next find is geometric, with probability R / (N − F). The click adds a delay,
taken to be normal. The time from one find to the next is therefore close to an ex-Gaussian, and
leaving with targets unfound censors it.
"""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import scipy  # Its parts load at first use, so that commands start sooner.
from scipy.special import log_ndtr

from forage_lab.model.episodes import Z_95, Episodes, Estimate
from forage_lab.model.probability import Floats

# Bounds on the log of the time per item, the click delay and the log of its SD, in seconds.
_BOUNDS = np.array([np.log([0.005, 10.0]), [0.0, 10.0], np.log([0.1, 1.0])])
_LAPSE = 1e-4  # So that one outlying find, or one target never seen, cannot decide the fit.
_STEP = 1e-5
Value = TypeVar("Value", float, Floats)


@dataclass(frozen=True)
class Speed(Generic[Value]):
    item_time: Value
    click_delay: Value  # Seconds lost to each click, Done included.


@dataclass(frozen=True)
class SpeedFit:
    item_time: Estimate
    click_delay: Estimate
    covariance: Floats  # Of log item time and click delay.

    @property
    def speed(self) -> Speed[float]:
        return Speed(self.item_time.value, self.click_delay.value)


def fit_speed(episodes: Episodes, n_items: int) -> SpeedFit:
    """Maximum likelihood, with intervals from the outer product of the scores."""
    possible = episodes.unfound > 0
    seconds, left = episodes.seconds[possible], episodes.left[possible]
    chance = episodes.unfound[possible] / (n_items - episodes.moments.found[possible])
    hazard = -np.log1p(-np.minimum(chance, 0.999))  # For each look.

    def likelihoods_and_scores(parameters: Floats) -> tuple[Floats, Floats]:
        log_item_time, delay, log_spread = (parameters + _STEP * np.eye(4, 3, -1)).T[..., None]
        item_time, spread = np.exp(log_item_time), np.exp(log_spread)
        # A find comes at the end of a look, half a look later than in continuous time.
        z, rate = (seconds - delay - item_time / 2) / spread, hazard / item_time
        waiting = np.exp(rate * spread * (rate * spread / 2 - z) + log_ndtr(z - rate * spread))
        logs = np.log(np.where(left, np.exp(log_ndtr(-z)) + waiting, rate * waiting) + _LAPSE)
        return logs[0], (logs[1:] - logs[0]) / _STEP

    def loss(parameters: Floats) -> tuple[float, Floats]:
        logs, scores = likelihoods_and_scores(parameters)
        return -logs.mean(), -scores.mean(axis=1)

    delay = float(np.quantile(seconds[~left], 0.05)) / 2
    item_time = max(hazard @ np.maximum(seconds - delay, 0) / episodes.finds, 0.01)
    start = [np.log(item_time), delay, np.log(0.3)]
    best = scipy.optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", bounds=_BOUNDS, tol=1e-7
    ).x
    scores = likelihoods_and_scores(best)[1]
    # The added term keeps intervals finite where the data say nothing.
    covariance = np.linalg.inv(scores @ scores.T + np.eye(3) / 9)[:2, :2].astype(float)
    delay, reach = float(best[1]), float(Z_95 * np.sqrt(covariance[1, 1]))
    return SpeedFit(
        Estimate.from_log(best[0], covariance[0, 0]),
        Estimate(delay, max(delay - reach, 0.0), delay + reach),
        covariance,
    )

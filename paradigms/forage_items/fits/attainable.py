"""How much of the best possible rate Γ* a person's leaving decisions earn, at their own speed.

This measure is not in the paper. Dividing the rate achieved by Γ* would mostly measure luck with
the displays. Instead each decision is valued by Q, the optimal policy's expected gain from staying:
leaving forgoes max(Q, 0) targets, and each item inspected after Q turns negative wastes −Q.
In expectation those losses add up to Γ* · time − targets found,
whatever rule made the decisions.
"""

from dataclasses import dataclass

import numpy as np
import scipy  # Its parts load at first use, so that commands start sooner.

from forage_lab.model.episodes import Episodes, Estimate, censored_median, share_and_reach
from forage_lab.model.optimal import OptimalPolicy
from forage_lab.model.probability import Floats
from forage_lab.model.search_speed import Speed, SpeedFit

LATENESS_LEVELS = 4  # After 0 to 3 finds.


@dataclass(frozen=True)
class Attainment:
    rate: float  # Γ* for someone who searches and clicks as fast as this person.
    share: Estimate
    lost_early: float  # Shares of Γ*; with `share` they add up to 1.
    lost_late: float
    lateness: Floats  # Median seconds past the optimal time, by finds. NaN with too few trials.


def attainment(episodes: Episodes, chances: Floats, fit: SpeedFit, travel: float) -> Attainment:
    """The interval covers the sampling of trials, the uncertainty in item time, and a last look
    that Done may have cut short.
    """

    def at(speed: Speed[float]) -> tuple[OptimalPolicy, Floats, Floats]:
        policy = OptimalPolicy.solve(chances, speed.item_time, travel, speed.click_delay)
        attainable = policy.rate * (episodes.by_trial(episodes.seconds) + travel)
        return policy, episodes.by_trial(_losses(episodes, policy)), attainable

    policy, losses, attainable = at(fit.speed)
    early, late = (losses.sum(axis=1) / attainable.sum()).tolist()
    share, sampling = share_and_reach(losses.sum(axis=0), attainable)
    changes = [0.0]
    for item_time in (fit.item_time.low, fit.item_time.high):
        _, other_losses, other_attainable = at(Speed(item_time, fit.click_delay.value))
        changes.append(1 - other_losses.sum() / other_attainable.sum() - share)
    below, above = np.hypot(sampling, [min(changes), max(changes)]).tolist()
    # Someone who leaves by the clock wastes half a look a trial, and the log cannot show it.
    cut_short = policy.rate * policy.item_time / 2 / float(attainable.mean())
    interval = Estimate(share, share - below - cut_short, min(share + above, 1.0))
    return Attainment(policy.rate, interval, early, late, _lateness(episodes, policy))


def _losses(episodes: Episodes, policy: OptimalPolicy) -> Floats:
    """Targets lost in each episode: by leaving early, and by staying late."""
    found, item_time, delay = episodes.moments.found, policy.item_time, policy.click_delay
    start = np.maximum((episodes.moments.last_find - found * delay) / item_time - found, 0)
    end = start + np.maximum(episodes.seconds - delay, 0) / item_time
    waste = np.maximum(-policy.gains, 0)
    wasted_before = np.cumsum(waste, axis=1) - waste

    def read(table: Floats, looks: Floats) -> Floats:
        return scipy.ndimage.map_coordinates(table, [found, looks], order=1, mode="nearest")

    # Past the horizon nothing is left to find, and each look wastes its whole cost.
    beyond = np.diff(np.maximum([start, end], waste.shape[1] - 1), axis=0)[0]
    late = read(wasted_before, end) - read(wasted_before, start) + beyond * policy.rate * item_time
    return np.array([episodes.left * read(np.maximum(policy.gains, 0), end), late])


def _lateness(episodes: Episodes, policy: OptimalPolicy) -> Floats:
    moments = episodes.moments
    due = policy.leave_time(moments.found, moments.last_find) + policy.click_delay
    late = moments.last_find + episodes.seconds - due
    levels = (moments.found == found for found in range(LATENESS_LEVELS))
    return np.array([censored_median(late[level], episodes.left[level]) for level in levels])

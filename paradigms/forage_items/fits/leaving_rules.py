"""Five rules for leaving a T/L display, quick enough to fit to a person or run for thousands.

A look is the inspection of one item. Each Bayesian rule comes down to a number of fruitless
looks after which to leave. That number depends on speed and threshold only through their product,
the cost of a look in targets. So each rule is solved once, on a grid, and interpolated.
"""

from functools import cache, cached_property
from typing import Literal, get_args

import numpy as np
import scipy  # Its parts load at first use, so that commands start sooner.
from scipy.special import expit, logit

from forage_lab.model.episodes import Moments
from forage_lab.model.item_search import ItemSearchObserver
from forage_lab.model.optimal import HORIZON, Induction, find_chances, patience_of
from forage_lab.model.probability import Counts, Floats
from forage_lab.model.search_speed import Speed, Value
from forage_lab.model.target_counts import (
    PAPER_LAMBDA,
    PAPER_THETA,
    geometric_prior,
    posterior_means,
)

Rule = Literal["ideal", "homogeneity", "optimal", "giving-up-time", "fixed-time"]
RULES: tuple[Rule, ...] = get_args(Rule)
TIMED_RULES = ("giving-up-time", "fixed-time")  # Their setting is seconds, not a rate.

# Noise acts on log(seconds + 1): it grows with the wait, and a wait of zero still has some.
NOISE_OFFSET_S = 1.0
LOGISTIC_SD = np.pi / np.sqrt(3)

_LOG_COSTS = np.linspace(-6, 3, 46)  # The cost of as many looks as there are items.
_LOG_ODDS = np.linspace(-2.8, 2.8, 15)


class LeavingRules:
    """The rules in one environment. All arguments broadcast."""

    def __init__(self, observer: ItemSearchObserver) -> None:
        self._observer = ItemSearchObserver(observer.prior, observer.n_items, item_time=1.0)
        self.n_items = observer.n_items

    @cached_property
    def chances(self) -> Floats:
        return find_chances(self._observer)

    def wait(
        self,
        rule: Rule,
        setting: Floats,
        strength: Floats,
        speed: Speed[Value],
        moments: Moments,
    ) -> Floats:
        """Seconds from each moment to the click on Done, if nothing more is found.

        `setting` is a threshold in targets per second of search, or seconds for a timed rule.
        `strength` is the homogeneity prior's θ, with λ in the paper's proportion to it.
        """
        if rule == "giving-up-time":
            return setting + np.zeros(len(moments.found))
        if rule == "fixed-time":
            return np.maximum(setting - moments.last_find, speed.click_delay)
        cost = setting * speed.item_time
        if rule == "homogeneity":
            looks = self.homogeneity(moments, cost, strength, strength * PAPER_LAMBDA / PAPER_THETA)
        else:
            looks = (self.ideal if rule == "ideal" else self.optimal)(moments.found, cost)
        leave = looks * speed.item_time + moments.found * (speed.item_time + speed.click_delay)
        return np.maximum(leave - moments.last_find, 0.0) + speed.click_delay

    def ideal(self, found: Counts, cost: Floats) -> Floats:
        """Fruitless looks until Cain et al.'s Π falls to the threshold, under the true prior."""
        return _look_up(self._ideal, found, self._cost_place(cost))

    def optimal(self, found: Counts, cost: Floats) -> Floats:
        """Fruitless looks until no plan for going on, however long, is worth its cost."""
        return _look_up(self._optimal, found, self._cost_place(cost))

    def homogeneity(self, moments: Moments, cost: Floats, theta: Floats, lam: Floats) -> Floats:
        """As `ideal`, under the prior that `target_counts.homogeneity_priors` has learned."""
        seen = (moments.displays_seen, moments.present_seen, moments.targets_seen)
        present, geometric = posterior_means(*seen, theta, lam)
        # After a find, P(present) no longer matters: the first axis runs on from it into F.
        first = np.where(
            moments.found == 0,
            _place(logit(present), _LOG_ODDS),
            len(_LOG_ODDS) - 1 + moments.found,
        )
        second = _place(logit(geometric), _LOG_ODDS)
        return _look_up(self._homogeneity, first, second, self._cost_place(cost))

    def _cost_place(self, cost: Floats) -> Floats:
        return _place(np.log(cost * self.n_items), _LOG_COSTS)

    @cached_property
    def _ideal(self) -> Floats:
        return _crossings(self._observer, np.arange(len(self._observer.prior))[:, None])

    @cached_property
    def _optimal(self) -> Floats:
        induction, costs = Induction(self.chances), np.exp(_LOG_COSTS) / self.n_items
        return np.array([_zero_crossings(induction.gains(cost)) for cost in costs]).T

    @cached_property
    def _homogeneity(self) -> Floats:
        counts = range(len(self._observer.prior))
        return np.concatenate([_geometric_crossings(self.n_items, found) for found in counts])


def noisy(wait: Floats, noise: Floats, rng: np.random.Generator) -> Floats:
    """`wait` with logistic noise whose SD, on log(seconds + 1), is `noise`."""
    factor = np.exp(rng.logistic(size=wait.shape) * noise / LOGISTIC_SD)
    return np.maximum((wait + NOISE_OFFSET_S) * factor - NOISE_OFFSET_S, 0.0)


@cache
def _geometric_crossings(n_items: int, found: int) -> Floats:
    """[P(present), geometric rate, cost]. One P(present) stands for all once a target is found."""
    present = expit(_LOG_ODDS) if found == 0 else np.array([0.5])
    priors = geometric_prior(present[:, None, None], expit(_LOG_ODDS)[:, None], n_items - 1)
    return _crossings(ItemSearchObserver(priors, n_items, item_time=1.0), np.array(found))


def _crossings(observer: ItemSearchObserver, found: Counts) -> Floats:
    looks = observer.crossing_time(found, found, np.exp(_LOG_COSTS) / observer.n_items)
    return np.nan_to_num(looks, nan=HORIZON * observer.n_items)


def _zero_crossings(gains: Floats) -> Floats:
    """Where Q passes zero, between two looks, so that it matches `ideal` wherever the two agree."""
    looks = np.minimum(patience_of(gains), gains.shape[1])
    for found in np.flatnonzero((looks > 0) & (looks < gains.shape[1])):
        before, after = gains[found, int(looks[found]) - 1 :][:2]
        looks[found] += after / (before - after)
    return looks


def _place(value: Floats, grid: Floats) -> Floats:
    return np.clip((value - grid[0]) / (grid[1] - grid[0]), 0, len(grid) - 1)


def _look_up(table: Floats, *places: Floats | Counts) -> Floats:
    return scipy.ndimage.map_coordinates(
        table, np.broadcast_arrays(*places), order=1, mode="nearest"
    )

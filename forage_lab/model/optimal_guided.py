"""The policy that finds map targets fastest. The model is ours, not Ehinger & Wolfe's.

Their equation 8 makes the posterior depend on when each hit came, which leaves too many
histories to solve. Here each target independently turns up by click t with probability c(t),
their search curve for one target. Then the count found and the clicks made are all that matter:

    p(N | F, t) ∝ p(N) · N! / (N − F)! · (1 − c(t))^(N − F)

Targets that turn up together take a click each. Backward induction then runs as in
`forage_lab.model.optimal`.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from forage_lab.model.guided_search import search_curves
from forage_lab.model.optimal import break_even_rate
from forage_lab.model.probability import TINY, Floats, as_prior


def one_target_curve(alpha: float = 3.41, beta: float = 1.57, omega: int = 606) -> Floats:
    """c(t) for t = 0..ω: Ehinger & Wolfe's equation 4 with n = 1."""
    return search_curves(alpha, beta, omega, 1)[:, 1]


@dataclass(frozen=True)
class OptimalMapPolicy:
    """When to leave each map of a set. Time is in clicks."""

    rate: float  # The best long-run targets a click, over the whole set.
    gains: Floats  # [map, F, t]: what click t + 1, and the best play after it, is worth in targets.

    @classmethod
    def solve(cls, priors: ArrayLike, curve: Floats, travel: float = 2) -> "OptimalMapPolicy":
        """`priors` has a row for each map, and all maps are met equally often."""
        if not travel > 0:
            raise ValueError(f"travel must be positive, not {travel}")
        induction = _Induction(np.atleast_2d(as_prior(priors)), curve)
        rate = break_even_rate(
            lambda rate: induction.gains(rate)[:, 0, 0].clip(0).mean() - rate * travel,
            longest=len(curve) + np.shape(priors)[-1] + travel,
        )
        return cls(rate, induction.gains(rate))

    def stop_click(self, map_index: int, found: int, last_hit: int) -> int:
        """The click after which to leave, from the last hit (or click 1) on, if no more hit."""
        first = max(last_hit, 1)
        gains = self.gains[map_index, min(found, self.gains.shape[1] - 1), first:]
        return first + int((gains <= 0).argmax()) if gains.size else first


class _Induction:
    """Works with values multiplied by Z(F, t), the sum over N of the posterior's weights.

    The chance of j finds on the next click is then (Δc)^j / j! · Z(F + j, t + 1) / Z(F, t), whose
    first factor is the same for every map, so that one product steps them all back.
    """

    def __init__(self, priors: Floats, curve: Floats) -> None:
        counts: NDArray[np.int64] = np.arange(priors.shape[1])
        factorials = np.cumprod(np.maximum(counts, 1.0))
        ahead = np.maximum(counts[:, None] - counts, 0)  # [N, F]: N − F.
        series = np.tril(1 / factorials[ahead])
        self._steps = series * np.diff(curve)[:, None, None] ** ahead
        self._weights = (priors * factorials) @ (series * (1 - curve)[:, None, None] ** ahead)
        self._finds = self._weights[1:] @ (self._steps * ahead)
        self._clicks = self._weights[1:] @ (self._steps * np.maximum(ahead, 1))

    def gains(self, cost: float) -> Floats:
        gains = np.concatenate([self._finds - cost * self._clicks, -cost * self._weights[-1:]])
        for click in reversed(range(len(self._steps))):
            gains[click] += np.maximum(gains[click + 1], 0.0) @ self._steps[click]
        return np.moveaxis(gains / np.maximum(self._weights, TINY), 0, -1)

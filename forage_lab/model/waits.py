"""A belief about how long someone will wait before leaving, and how well it fared."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike

from forage_lab.model.probability import Floats

INTERVAL = (0.1, 0.9)  # The quantiles that bound an 80% interval.
_REPORTED = np.array([0.5, *INTERVAL])
_REPORTED_HAZARDS = -np.log1p(-_REPORTED)
# Past its longest value, a wait has one chance in e of lasting a quarter as long again.
_TAIL_HAZARDS = np.arange(1.0, 100.0)
_TAIL_GROWTH = 1.25**_TAIL_HAZARDS


@cache
def quantile_levels(count: int) -> Floats:
    """The quantiles for which `count` sorted, equally likely values stand."""
    return (np.arange(count) + 0.5) / count


def crps(values: Floats, observed: float) -> Floats:
    """The continuous ranked probability score of each row of sorted, equally likely values.

    Lower is better. It is in the values' unit, and for a single value it is the absolute error.
    """
    count, errors = values.shape[-1], observed - values
    return (errors * (quantile_levels(count) - (errors < 0))).sum(axis=-1) * (2 / count)


@dataclass(frozen=True, eq=False)
class Forecast:
    """A distribution of the seconds from the last find, or from onset, to leaving."""

    values: Floats  # Sorted, and equally likely.

    def summary(self) -> list[float]:
        """The median, and the two ends of the 80% interval."""
        return np.interp(_REPORTED, self._levels, self.values).tolist()

    def time_left(self, waited: ArrayLike) -> Floats:
        """The same, on a new last axis, for the seconds still to come after `waited` seconds."""
        waits, hazards = self._cumulative_hazard
        waited = np.asarray(waited, dtype=float)[..., None]
        so_far = np.interp(waited, waits, hazards)
        return np.interp(so_far + _REPORTED_HAZARDS, hazards, waits) - waited

    def probability_below(self, wait: float) -> float:
        return float(np.interp(wait, self.values, self._levels, left=0, right=1))

    def crps(self, wait: float) -> float:
        return float(crps(self.values, wait))

    def wait_fields(self) -> dict[str, float]:
        """`summary`, as a `search_end` event and the table of trials have it."""
        median, low, high = (round(seconds, 3) for seconds in self.summary())
        return {"forecast_wait": median, "forecast_low": low, "forecast_high": high}

    def time_left_fields(self, waited: Floats) -> Iterator[dict[str, float]]:
        """`time_left` after each of these waits, as a `prediction` event has it."""
        rows = self.time_left(np.maximum(waited, 0.0)).round(3).tolist()
        for median, low, high in rows:
            yield {"forecast_left": median, "forecast_left_low": low, "forecast_left_high": high}

    @property
    def _levels(self) -> Floats:
        return quantile_levels(len(self.values))

    @cached_property
    def _cumulative_hazard(self) -> tuple[Floats, Floats]:
        """Waits, and −log of the chance of outlasting each."""
        longest = self.values[-1]
        waits = np.concatenate([[0.0], self.values, (longest + 1) * _TAIL_GROWTH - 1])
        return waits, _hazards(len(self.values))


@cache
def _hazards(count: int) -> Floats:
    hazards = -np.log1p(-quantile_levels(count))
    return np.concatenate([[0.0], hazards, hazards[-1] + _TAIL_HAZARDS])

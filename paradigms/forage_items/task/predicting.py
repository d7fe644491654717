"""The live predictions of when a search will end: the ideal observer's, and the forecast."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from forage_items.observer import Environment
from forage_lab.core.record import Event, event
from forage_lab.model import Cues, Forecaster, ItemSearchObserver
from forage_lab.model.steps_ahead import StepsAhead

NO_OBSERVER = "the ideal observer does not apply"
_PAGE = 32  # Steps whose beliefs are computed together.


class Predictor:
    """Predicts the stop from the finds so far. It is never told where or how many targets are.

    Without an `environment`, the observer's assumptions do not hold, and there is only a forecast.
    """

    def __init__(
        self,
        environment: Environment | None,
        rate: float,
        forecaster: Forecaster,
        levels: tuple[str, ...],
        step_s: float,
    ) -> None:
        self._environment, self._rate = environment, rate
        self._forecaster, self._levels, self._step_s = forecaster, levels, step_s
        self.see_finds(0, last_find=0.0)

    def see_finds(self, found: int, last_find: float) -> None:
        self._found, self.last_find = found, last_find
        self.stop_time: float | None = None  # The observer's wait after the last find.
        self.predicted_stop: float | None = None  # The same moment, in seconds from onset.
        optimal_stop = None
        if environment := self._environment:
            wait = float(environment.observer.stop_time(found, last_find, self._rate))
            if not math.isnan(wait):
                self.stop_time, self.predicted_stop = wait, round(last_find + wait, 6)
            if environment.is_whole_block:
                leave = float(environment.policy.leave_time(found, last_find))
                optimal_stop = None if math.isinf(leave) else round(leave, 6)
        self._stops = {
            "rate": round(self._rate, 8),
            "stop_time": self.stop_time,
            "predicted_stop": self.predicted_stop,
            "optimal_stop": optimal_stop,
        }
        self.cues = Cues(found, last_find, self.stop_time, self._levels)
        self._forecast = self._forecaster.forecast(self.cues)
        self._time_left = StepsAhead(
            lambda elapsed: self._forecast.time_left_fields(elapsed - last_find), self._step_s
        )

    def prediction(self, trial: int, onset: float, step: int) -> Event:
        elapsed, found = step * self._step_s, self._found
        made = event(
            "prediction", onset + elapsed, trial=trial, elapsed=round(elapsed, 6), found=found
        )
        if self._environment:
            page, place = divmod(step, _PAGE)
            made |= _beliefs(self._environment.observer, found, self._step_s, page)[place]
            made |= self._stops
        made |= self._time_left.at(step)
        return made

    def final_fields(self) -> dict[str, Any]:
        """What `search_end` keeps of the predictions made at the last find."""
        ideal = {"rate": round(self._rate, 8), "stop_time": self.stop_time}
        return (ideal if self._environment else {}) | self._forecast.wait_fields()


@lru_cache(maxsize=256)
def _beliefs(
    observer: ItemSearchObserver, found: int, step_s: float, page: int
) -> list[dict[str, Any]]:
    """They depend only on the number of finds and the time, so most recur from trial to trial."""
    posteriors = observer.posterior(found, (page * _PAGE + np.arange(_PAGE)) * step_s)
    values = observer.value_of(posteriors, found).round(8).tolist()
    return [
        {"posterior": posterior, "potential_value": value}
        for posterior, value in zip(posteriors.round(8).tolist(), values, strict=True)
    ]


def describe_prediction(prediction: Event) -> str:
    so_far = f"{prediction['elapsed']:5.1f} s  found {prediction['found']}"
    forecast = f"forecast {prediction['elapsed'] + prediction['forecast_left']:.1f} s"
    if "potential_value" not in prediction:
        return f"{so_far}  {forecast}  {NO_OBSERVER}"
    stop = prediction["predicted_stop"]
    ideal = "ideal never" if stop is None else f"ideal {stop:.1f} s"
    value = f"Π {prediction['potential_value']:.3f}  Γ {prediction['rate']:.3f}"
    return f"{so_far}  {value}  {forecast}  {ideal}"

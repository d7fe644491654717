"""The forecast and the observer's values as the log has them. Nothing is computed again."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from forage_lab.core.paradigm import Paradigm
from forage_lab.core.record import Event, TrialEvents
from forage_lab.core.record.spoiling import spoiled_trials


class Band(NamedTuple):
    """A forecast's median and its 80% interval."""

    median: float
    low: float
    high: float


@dataclass(frozen=True)
class Reading:
    """One trial up to some moment. Times are seconds from display onset."""

    predictions: list[Event]
    finds: list[float]
    end: Event | None

    @classmethod
    def of(cls, trial: TrialEvents, t: float) -> "Reading":
        past = trial.until(t)
        return cls(past.all("prediction"), _find_times(past), past.first("search_end"))

    @property
    def latest(self) -> Event:
        return self.predictions[-1] if self.predictions else {}

    @property
    def left_at(self) -> float | None:
        return self.end["search_time"] if self.end else None

    @property
    def last_find(self) -> float:
        return max(self.finds, default=0.0)

    def series(self, field: str) -> list[float]:
        return [prediction[field] for prediction in self.predictions if field in prediction]

    @property
    def forecast(self) -> Band | None:
        """When the participant will leave, if the log has a forecast.

        Once they have left, it is the forecast made at the last find, which is the one scored.
        """
        if self.end:
            source, start = self.end, self.last_find
            fields = ("forecast_wait", "forecast_low", "forecast_high")
        else:
            source, start = self.latest, self.latest.get("elapsed", 0.0)
            fields = ("forecast_left", "forecast_left_low", "forecast_left_high")
        return Band(*(start + source[name] for name in fields)) if fields[0] in source else None

    @property
    def forecast_countdown(self) -> str:
        if (band := self.forecast) is None:
            return "–"
        if self.end:
            return self._countdown_to(band.median)
        low, high = (stop - self.latest["elapsed"] for stop in (band.low, band.high))
        digits = 1 if high < 10 else 0
        return f"{self._countdown_to(band.median)} ({low:.{digits}f}–{high:.{digits}f})"

    @property
    def observer_stop(self) -> float | None:
        """When the ideal observer leaves. As with the forecast, it ends as the one scored."""
        if self.end and (wait := self.end.get("stop_time")) is not None:
            return self.last_find + float(wait)
        return (self.latest | (self.end or {})).get("predicted_stop")

    @property
    def observer_countdown(self) -> str:
        return "–" if (stop := self.observer_stop) is None else self._countdown_to(stop)

    def _countdown_to(self, stop: float) -> str:
        if self.left_at is not None:
            late = self.left_at - stop
            return f"{abs(late):.1f} s {'earlier' if late >= 0 else 'later'}"
        ahead = stop - self.latest["elapsed"]
        return f"in {ahead:.1f} s" if ahead >= 0 else f"{-ahead:.1f} s ago"


class Waits(NamedTuple):
    """Seconds from a finished trial's last find to leaving it: as observed, and as predicted."""

    observed: float
    forecast: float | None
    observer: float | None


def waits_of(trial: TrialEvents) -> Waits | None:
    """None unless the trial was finished in time, and its timing can be trusted."""
    end = trial.first("search_end")
    if end is None or trial.flaw or end.get("ended_by") == "deadline":
        return None
    reading = Reading.of(trial, end["t"])
    stop, last_find = reading.observer_stop, reading.last_find
    observer = None if stop is None else max(stop - last_find, 0.0)
    return Waits(end["search_time"] - last_find, end.get("forecast_wait"), observer)


def predicted_and_observed(finished: Iterable[Waits], predictor: str) -> list[tuple[float, float]]:
    """`predictor` is "forecast" or "observer"."""
    pairs = ((getattr(waits, predictor), waits.observed) for waits in finished)
    return [pair for pair in pairs if pair[0] is not None]


def _find_times(trial: TrialEvents) -> list[float]:
    onset = trial.first("search_start")
    hits: list[Event] = []
    for event in trial.events:
        if event.get("outcome") == "hit":
            hits.append(event)
        elif event.get("outcome") == "undo":
            hits = [hit for hit in hits if hit["item"] != event["item"]]
    return [hit["t"] - onset["t"] for hit in hits] if onset else []


def span_of(trial: TrialEvents) -> tuple[float, float]:
    """The session times of a shown trial's onset and of its end, or of where it broke off."""
    own = [event for event in trial.events if "trial" in event]
    onset, end = trial.first("search_start"), trial.first("search_end")
    return (onset or trial.start)["t"], (end or own[-1])["t"]


def describe_trial(trial: TrialEvents, paradigm: Paradigm[Any]) -> str:
    name = f"Trial {trial.start['trial']}"
    if trial.start.get("block") == 0:
        name += " (practice)"
    for reason in spoiled_trials(trial.events).values():
        name += f" (spoiled: {reason})"
    end = trial.first("search_end")
    return f"{name}: {paradigm.describe_trial(end) if end else 'broken off'}"


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}:{rest:02d}"

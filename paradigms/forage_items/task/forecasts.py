"""What the personal forecast is told about T/L searches."""

from collections.abc import Iterable

from forage_items.settings import TLProtocol
from forage_items.task.trials import Trial
from forage_lab.core.record import Event
from forage_lab.model.forecast import Cues, Observation, Population

# Cain et al.'s participants searched a display for about 14 s, and less than that after a find.
POPULATION = Population(
    typical_wait=10.0, spread_between=0.5, spread_within=0.4, observer_weight=0.3
)


def cue_levels(protocol: TLProtocol, trial_start: Event) -> tuple[str, ...]:
    """A trial's levels, except those that could tell which targets its display holds."""
    telling = {
        name
        for name, factor in protocol.factors.items()
        if factor.varies == "interleaved"
        and any(
            setting.split(".")[0] in ("classes", "targets")
            for changes in factor.levels.values()
            for setting in changes
        )
    }
    levels = trial_start.get("levels", {}).items()
    return tuple(level for name, level in levels if name not in telling) or (
        trial_start["condition"],
    )


def observations(protocol: TLProtocol, trials: Iterable[Trial]) -> dict[int, Observation]:
    """The finished trials, by their numbers. An answer by key is no find: it ends the wait."""
    return {
        trial.number: Observation(
            Cues(
                len(trial.find_times),
                trial.last_find,
                trial.live_stop_time,
                cue_levels(protocol, trial.start),
            ),
            trial.giving_up_time,
            trusted=not trial.flaw,
        )
        for trial in trials
        if trial.giving_up_time is not None
    }

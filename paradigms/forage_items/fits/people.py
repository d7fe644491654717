"""From a cohort's tables to each person's individual fit."""

from functools import partial

import pandas as pd

from forage_items.fits.individual import FEWEST_FINDS, FEWEST_TRIALS, Individual, fit_individual
from forage_items.fits.leaving_rules import LeavingRules
from forage_items.observer import Environment
from forage_items.tables import tl_protocol
from forage_lab.analysis.dataset import Cohort
from forage_lab.core.shared_work import results_of
from forage_lab.model.episodes import Episodes

NEEDS = (
    f"{FEWEST_TRIALS} usable trials and {FEWEST_FINDS} finds in one condition, with each display's "
    "number of targets and the time of each find"
)
Fits = dict[tuple[str, str], Individual]  # By participant and condition.
_FITS_PER_JOB = 16  # Of one condition, whose rules each job solves anew.
_Case = tuple[str, Episodes, float]  # A participant, their searches, and the travel time.
_SESSION = ["participant", "session"]
_TRIAL, _IN_CONDITION = [*_SESSION, "trial"], ["participant", "condition"]


def fit_people(cohort: Cohort, people: pd.DataFrame) -> Fits:
    """Fit these rows of `cohort.participants`. Whoever lacks what a fit `NEEDS` is left out.

    A person's sessions are fitted as one, in order.
    """
    environments = [tl_protocol(cohort).environment(name) for name in cohort.conditions]
    trials = _finished_trials(cohort, people)
    finds = cohort.finds.merge(trials.loc[trials["whole"], _TRIAL]).sort_values(
        ["session", "trial", "find_time"]
    )
    find_times = dict(iter(finds.groupby(_IN_CONDITION)["find_time"]))
    cases = {place.name: list[_Case]() for place in environments}
    for participant, own in trials.groupby("participant"):
        targets, found, search_time = own["targets"], own["found"], own["search_time"]
        for place in environments:
            used = own["whole"].to_numpy() & (own["condition"].to_numpy() == place.name)
            if (times := find_times.get((participant, place.name))) is None:
                continue
            episodes = Episodes.from_trials(targets, found, search_time, times, used)
            travel = own["travel"].to_numpy()[used].mean()
            cases[place.name].append((participant, episodes, travel))
    tasks = [
        partial(_fit_each, cases[place.name][start : start + _FITS_PER_JOB], place)
        for place in environments
        for start in range(0, len(cases[place.name]), _FITS_PER_JOB)
    ]
    fits = {key: fit for own in results_of(tasks) for key, fit in own.items()}
    return dict(sorted(fits.items(), key=lambda item: item[0][0]))  # By participant.


def _fit_each(cases: list[_Case], place: Environment) -> Fits:
    rules = LeavingRules(place.observer)
    return {
        (participant, place.name): fit
        for participant, episodes, travel in cases
        if (fit := fit_individual(episodes, rules, travel))
    }


def _finished_trials(cohort: Cohort, people: pd.DataFrame) -> pd.DataFrame:
    """In order. `whole` marks the usable ones that have a time for every find."""
    needed = [*_TRIAL, "condition", "usable", "targets", "found", "search_time", "travel"]
    trials = cohort.trials[needed].merge(people[_SESSION]).dropna(subset=["search_time", "targets"])
    trials = trials.join(
        cohort.finds.groupby(_TRIAL)["find_time"].count().rename("timed"), on=_TRIAL
    )
    timed = (trials["timed"].fillna(0) == trials["found"]) & (trials["found"] <= trials["targets"])
    return trials.assign(whole=trials["usable"] & timed).sort_values(["session", "trial"])

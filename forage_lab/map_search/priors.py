"""Each map's prior over its number of targets, from people's guesses."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from forage_lab.map_search.mapset import SearchCurve
from forage_lab.map_search.settings import ObserverSettings
from forage_lab.model import OptimalMapPolicy, prior_from_guesses
from forage_lab.model.optimal_guided import MapPlan, TooLarge, one_target_curve
from forage_lab.model.probability import Floats
from forage_lab.record import Session
from forage_lab.tables import Column, read_table

GUESSES_FILE = "guesses.csv"
MOST_TARGETS = 999

Guesses = Mapping[str, Sequence[int]]  # By map id.


class Prior(NamedTuple):
    probabilities: Floats
    source: Literal["guesses", "other maps", "flat"]


def map_prior(
    map_id: str, guesses: Guesses, counts: Mapping[str, int], n_max: int, smoothing: float
) -> Prior:
    """Without guesses, the other maps' true `counts` stand in. A map's own count never does."""
    if guesses.get(map_id):
        return Prior(prior_from_guesses(guesses[map_id], n_max, smoothing), "guesses")
    others = [count for other, count in counts.items() if other != map_id]
    return Prior(prior_from_guesses(others, n_max, smoothing), "other maps" if others else "flat")


def optimal_plans(
    guesses: Guesses, counts: Mapping[str, int], curve: SearchCurve, model: ObserverSettings
) -> dict[str, MapPlan]:
    """By map id: the policy that earns most over all these maps, given their priors.

    Empty for a set that is too large to solve.
    """
    priors = [
        map_prior(name, guesses, counts, curve.n_max, model.guess_smoothing).probabilities
        for name in counts
    ]
    found_by = one_target_curve(curve.alpha, curve.beta, curve.omega)
    try:
        policy = OptimalMapPolicy.solve(priors, found_by, model.travel_clicks)
    except TooLarge:
        return {}
    return dict(zip(counts, policy.plans, strict=True))


def read_guess_table(path: Path) -> list[tuple[str, int]]:
    """(map id, guess) for each row of a table with the columns `map` and `guess`."""
    table = read_table(
        path, [Column("map", ("map_id", "image")), Column("guess", ("response", "answer"))]
    )
    guesses = table.integers("guess").tolist()
    for index, guess in enumerate(guesses):
        if not 0 <= guess <= MOST_TARGETS:
            raise table.error("guess", index, f"A guess is from 0 to {MOST_TARGETS}.")
    return list(zip(table.text("map"), guesses, strict=True))


def gather_guesses(
    study: Path | None, sessions: Iterable[Session], places: Mapping[str, str]
) -> dict[str, list[int]]:
    """The guesses in a study's guesses.csv and in guessing `sessions`, for one set's maps.

    `places` gives each map's place by its id. Sessions must match in both, so that guesses about
    another set's "map-01" are never taken for this one's.
    """
    guesses = defaultdict[str, list[int]](list)
    ids = {map_id.casefold(): map_id for map_id in places}
    if study is not None and (study / GUESSES_FILE).is_file():
        for name, guess in read_guess_table(study / GUESSES_FILE):
            if name.casefold() in ids:
                guesses[ids[name.casefold()]].append(guess)
    for session in sessions:
        for trial in session.trials:
            start, end = trial.start, trial.first("search_end")
            if end and places.get(start["map"]) == start["place"]:
                guesses[start["map"]].append(end["guess"])
    return dict(guesses)

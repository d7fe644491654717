"""A pool of simulated searchers, who play whole sessions and are measured as in the report."""

import math
import shutil
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
from PIL import Image

from forage_lab.analysis.blocks import Context
from forage_lab.analysis.dataset import Study
from forage_lab.analysis.power.pool import nothing_to_analyse
from forage_lab.core.catalog import load_protocol
from forage_lab.core.design import Design
from forage_lab.core.design.searches import gives_advice
from forage_lab.core.progress import Progress
from forage_lab.runner.simulation import simulate
from forage_maps.guesses.evidence import gather_evidence, logged_set
from forage_maps.power.hypotheses import AVERAGE_RATE
from forage_maps.report.performance import MEASURES, person_means
from forage_maps.report.searches import MODELS, Searches, parameters_for
from forage_maps.sets.imagery import MAP_PX, write_imagery
from forage_maps.sets.mapset import Map, MapIndex, MapSet, SearchCurve, Target, imagery_path
from forage_maps.sets.source import is_recipe, open_maps
from forage_maps.settings import SearchProtocol
from forage_towns.recipe import read_orders

GUESSERS, _GUESSERS_SEED = 10, 2016
ANALYSED = [*MODELS, AVERAGE_RATE, *MEASURES]  # NaN for a participant who is excluded.


def target_counts(protocol: SearchProtocol) -> tuple[dict[str, int], SearchCurve]:
    """Each map's number of targets, and the set's search curve. No map is drawn."""
    if is_recipe(protocol.maps):
        return {order.id: order.stations for order in read_orders(protocol.maps)}, SearchCurve()
    index = open_maps(protocol.maps).index
    return {entry.id: len(entry.targets) for entry in index.maps}, index.observer


def play_on_blank_maps(
    protocol: SearchProtocol, study: Path, people: int, forager: str, seed: int, progress: Progress
) -> None:
    """Simulate guessers and then searchers, with a map set that is written beside the study."""
    maps, (counts, curve) = study.with_name("maps"), target_counts(protocol)
    _write_blank_set(maps, counts, curve)
    guessed = protocol.n_maps if protocol.is_papers_task else len(counts)
    guessing = load_protocol("map-guess").model_copy(update={"maps": str(maps), "n_maps": guessed})
    simulate(guessing, study, GUESSERS, seed=_GUESSERS_SEED, jobs=1)
    searching = protocol.model_copy(update={"maps": str(maps)})
    if not _gives_advice(protocol):  # Live predictions take time, and nobody watches them here.
        unwatched = protocol.observer.model_copy(update={"step_s": 60.0})
        searching = searching.model_copy(update={"observer": unwatched})
    simulate(searching, study, people, forager, seed, progress, jobs=1)


def _gives_advice(protocol: SearchProtocol) -> bool:
    design = Design(protocol)
    return any(gives_advice(block) for group in design.groups for block in design.blocks(group))


def _write_blank_set(folder: Path, counts: dict[str, int], curve: SearchCurve) -> None:
    """Drawing towns takes minutes, and what a simulated searcher finds does not depend on them."""
    rng, maps = np.random.default_rng(0), []
    side = max(18, math.ceil(math.sqrt(max(counts.values()))))
    for name, count in counts.items():
        cells = np.column_stack(np.divmod(rng.choice(side**2, count, replace=False), side))
        targets = tuple(Target(x=x, y=y) for x, y in ((cells + 1.5) / (side + 2)).tolist())
        maps.append(Map(id=name, targets=targets))
    first, *others = (imagery_path(folder, name) for name in counts)
    first.parent.mkdir(parents=True)
    write_imagery(Image.new("RGB", (MAP_PX, MAP_PX), "grey"), first)
    for path in others:
        shutil.copyfile(first, path)
    MapSet(folder, MapIndex(name="blank", synthetic=True, observer=curve, maps=tuple(maps))).save()


def measure_as_in_the_paper(study: Study) -> pd.DataFrame:
    """One row for each searcher: the `ANALYSED` measures, minutes, excluded and trials."""
    cohort = study.cohort("map-search")
    protocol = cast(SearchProtocol, cohort.protocol)
    maps = logged_set(study, cohort)
    if maps is None or cohort.analysed_trials.empty:
        raise nothing_to_analyse(protocol)
    parameters = parameters_for(Context(study, {}), protocol, maps)
    searches = Searches(cohort, protocol, maps, gather_evidence(study, cohort), parameters)
    means = person_means(searches.trials).set_index("participant")
    everyone = cohort.participants.set_index("participant")
    sessions = everyone[["excluded", "trials"]].assign(minutes=everyone["duration"] / 60)
    return sessions.join([searches.people[[*MODELS, AVERAGE_RATE]], means[list(MEASURES)]]).astype(
        float
    )

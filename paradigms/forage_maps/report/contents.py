"""The map search's results, in the order in which they are read."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from forage_lab.analysis.blocks import Context, Section, Skipped
from forage_lab.analysis.dataset import Cohort
from forage_lab.analysis.report.contents import Report
from forage_lab.analysis.search import forecast, results
from forage_lab.analysis.search.design import design_factors
from forage_lab.analysis.search.leaving import ANALYSIS as SEARCH_TIMES
from forage_lab.analysis.search.rates import ANALYSIS as RATES
from forage_maps.guesses.evidence import gather_evidence, logged_set
from forage_maps.report import (
    attainable,
    galleries,
    giving_up,
    guesses,
    held_out,
    leaving,
    magnifiers,
    methods,
    performance,
    rescoring,
    search_curve,
    stops,
)
from forage_maps.report.searches import Searches, parameters_for
from forage_maps.sets.contact_sheet import write_contact_sheet
from forage_maps.sets.source import open_set
from forage_maps.settings import GuessProtocol, MapProtocol, SearchProtocol

# The paper's own sections take the place of most of these. Lone targets are no baseline for
# second ones here, because they lie on other maps.
_NOT_SHARED = ("leaving", "rates", "giving_up", "leaving_rate", "forecast", "second_targets")


def sections(cohort: Cohort, context: Context) -> Iterator[Section]:
    protocol, maps = cohort.protocol, logged_set(context.study, cohort)
    if maps is None or not isinstance(protocol, SearchProtocol):
        skipped = Skipped("The analysis of the searches", "no log says which maps were shown")
        yield Section("performance", "Overall performance", [skipped])
        return
    evidence = gather_evidence(context.study, cohort)
    searches = Searches(cohort, protocol, maps, evidence, parameters_for(context, protocol, maps))
    yield performance.overview_section(searches)
    if searches.trials.empty:
        return
    yield from rescoring.sections(context.study, cohort)
    paths = galleries.paths_section(searches)
    if cohort.single_session:  # For one person, what they did comes before the models of it.
        yield paths
    else:
        yield magnifiers.section(searches)
    yield from _by_design(cohort, context)
    yield leaving.section(searches)
    yield held_out.section(searches)
    yield forecast.section(cohort)
    yield stops.section(searches)
    yield attainable.section(searches)
    yield giving_up.section(searches)
    yield search_curve.section(searches)
    yield guesses.priors_section(searches)
    if not cohort.single_session:
        yield paths
    yield from results.sections(cohort, context, without=_NOT_SHARED)


def _by_design(cohort: Cohort, context: Context) -> Iterator[Section]:
    """For factors that the paper did not have, such as session."""
    if any(factor.name != "condition" for factor in design_factors(cohort)):
        times = replace(results.run(SEARCH_TIMES, cohort), name="search_times")
        yield from (section for section in (times, results.run(RATES, cohort)) if section.blocks)


def _contact_sheet(protocol: MapProtocol, folder: Path) -> dict[str, str]:
    write_contact_sheet(open_set(protocol), folder / "maps.jpg")
    return {"maps.jpg": "Every map, with its targets ringed"}


def _map_size(cohort: Cohort) -> tuple[str, pd.Series]:
    """Maps are sized in pixels, so their angle depends on the booth."""
    people, keys = cohort.participants, ["participant", "session"]
    scale = people.join(cohort.trials.groupby(keys)["map_scale"].median(), on=keys)["map_scale"]
    pixels = next(iter(cohort.headers.values())).protocol["map_px"]
    return "Map (°)", pixels * scale / people["pixels_per_degree"]


GUESS = Report[SearchProtocol | GuessProtocol](
    results=[guesses.guess_sections, _by_design],
    methods=[methods.sections],
    planned_methods=lambda protocol: methods.planned(protocol, open_set(protocol).index),
    stimulus_pictures=_contact_sheet,
    stimulus_size=_map_size,
)
SEARCH = replace(GUESS, results=[sections], options=["parameters"])

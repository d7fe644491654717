"""The map search and its guessing task as the rest of the program sees them."""

from pathlib import Path

from forage_lab.core.paradigm import Companion, Demo, LiveObserver, Paradigm, Variant
from forage_maps.foragers import GUESSERS, SEARCHERS
from forage_maps.settings import GuessProtocol, SearchProtocol
from forage_maps.task.guess_task import GuessTask
from forage_maps.task.live import describe_prediction
from forage_maps.task.mirror import mirror_guess, mirror_search
from forage_maps.task.samples import guess_samples, search_samples
from forage_maps.task.search_task import SearchTask
from forage_maps.task.summary import summarise_guesses, summarise_search

_PRESETS = Path(__file__).with_name("presets")
_MATERIALS, _PANEL = "forage_maps.materials:MATERIALS", "forage_maps.panel:PARTS"

MAP_SEARCH = Paradigm(
    name="map-search",
    protocol=SearchProtocol,
    presets=_PRESETS,
    task=SearchTask,
    foragers=SEARCHERS,
    summarise=summarise_search,
    mirror=mirror_search,
    tables="forage_maps.tables:SEARCH",
    report="forage_maps.report.contents:SEARCH",
    power="forage_maps.power.model:POWER",
    materials=_MATERIALS,
    panel=_PANEL,
    commands={"maps": "forage_maps.commands:app"},
    observer=LiveObserver(
        "expected_rate",
        "Expected rate",
        "overall rate E0",
        "targets per click",
        describe_prediction,
        posterior_note="As published, it can give fewer targets than have been found.",
    ),
    companion=Companion(
        "map-guess",
        preset="map-guess",
        shared_settings=("maps", "n_maps", "map_px"),
        invitation="This participant only guesses, to give the maps their priors",
    ),
    sample_scenes=search_samples,
    demo=Demo(
        "map",
        Variant(
            "map-search-2",
            ("maps=towns-demo", "payment.base_targets=3", "payment.base=1", "text.survey=[]"),
        ),
        title="Find the gas stations",
        source="Ehinger & Wolfe (2016)",
        description="Search two synthetic aerial maps through a magnifier, and leave each when "
        "you think that little is left to find. About five minutes.",
    ),
    # The demo's maps are laid out like the preset's own, which take minutes to draw.
    rig_check=Variant("map-search-1", ("maps=towns-demo",)),
)

MAP_GUESS = Paradigm(
    name="map-guess",
    protocol=GuessProtocol,
    presets=_PRESETS,
    task=GuessTask,
    foragers=GUESSERS,
    summarise=summarise_guesses,
    mirror=mirror_guess,
    tables="forage_maps.tables:GUESS",
    report="forage_maps.report.contents:GUESS",
    materials=_MATERIALS,
    panel=_PANEL,
    describe_trial=lambda end: f"guessed {end['guess']} of {end['targets']}",
    sample_scenes=guess_samples,
)

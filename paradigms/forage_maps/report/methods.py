"""A methods text for either map task, from the protocol, maps and rigs that the sessions record."""

from collections.abc import Iterator

from forage_lab import __version__
from forage_lab.analysis.blocks import Context, Paragraph, Section
from forage_lab.analysis.dataset import Cohort
from forage_lab.analysis.replication import same_experiment
from forage_lab.analysis.report.disturbances import disturbances
from forage_lab.analysis.report.methods import STATISTICS, describe_apparatus, describe_sample
from forage_lab.analysis.wording import counted, listed, percent
from forage_lab.core.catalog import load_protocol
from forage_lab.core.design import Design
from forage_maps.design import most_maps
from forage_maps.fits.leaving_hazard import FOLDS
from forage_maps.guesses.evidence import LoggedSet, logged_set
from forage_maps.report import designs, paper
from forage_maps.report.parameters import SYMBOLS, MapParameters
from forage_maps.report.searches import parameters_for
from forage_maps.sets.mapset import MapIndex
from forage_maps.settings import GuessProtocol, MapProtocol, SearchProtocol


def sections(cohort: Cohort, context: Context) -> Iterator[Section]:
    protocol, maps = cohort.protocol, logged_set(context.study, cohort)
    if maps is None or not isinstance(protocol, SearchProtocol | GuessProtocol):
        return
    paragraphs = [
        describe_sample(cohort),
        f"{describe_apparatus(cohort)} {_stimuli(cohort, protocol, maps)}",
    ]
    if isinstance(protocol, SearchProtocol):
        preset = f"map-search-{paper.nearest_experiment(protocol).number}"
        used = parameters_for(context, protocol, maps)
        paragraphs += [_searching(protocol, maps), _analysis(protocol, maps, used)]
        if not cohort.single_session:
            paragraphs.append(STATISTICS)
    else:
        preset = "map-guess"
        paragraphs.append(_guessing(protocol, maps))
    if isinstance(protocol, GuessProtocol) or protocol.is_papers_task:
        paragraphs.append(_departures(protocol, preset))
    yield Section("methods", "Methods", [*map(Paragraph, paragraphs)], {"text": paragraphs})


def planned(protocol: SearchProtocol | GuessProtocol, index: MapIndex) -> list[str]:
    """The paragraphs that need no data, for a preregistration."""
    counts = {entry.id: len(entry.targets) for entry in index.maps}
    curve, words = index.observer, (index.credit, index.target_plural)
    oblong = {m.id: (m.width, m.height) for m in index.maps if m.width != m.height}
    maps = LoggedSet(index.name, index.synthetic, *words, curve, counts, oblong)
    if isinstance(protocol, GuessProtocol):
        return [_map_set(protocol, maps), _guessing(protocol, maps)]
    travel = protocol.observer.travel_clicks
    used = MapParameters(curve.alpha, curve.beta, curve.omega, travel, "fixed in advance")
    return [_map_set(protocol, maps), _searching(protocol, maps), _analysis(protocol, maps, used)]


def _map_set(protocol: MapProtocol, maps: LoggedSet) -> str:
    counts = list(maps.counts.values())
    kind = "synthetic map" if maps.synthetic else "imported map"
    credit = f"; {maps.credit}" if maps.credit and not maps.synthetic else ""
    size = "on the longer side" if maps.oblong else "square"
    return (
        f"The stimuli were {counted(len(counts), kind)} ({maps.name}{credit}), "
        f"{protocol.map_px:,} px {size}, with {min(counts)} to {max(counts)} {maps.target_plural} "
        f"each (mean {sum(counts) / len(counts):.1f})."
    )


def _stimuli(cohort: Cohort, protocol: MapProtocol, maps: LoggedSet) -> str:
    text = _map_set(protocol, maps)
    scaled = cohort.trials[cohort.trials["map_scale"] < 1]
    if len(scaled):
        text += (
            f" For {counted(scaled['participant'].nunique(), 'participant')} the screen was too "
            f"small, and maps were scaled to as little as {scaled['map_scale'].min():.0%}."
        )
    return text


def _searching(protocol: SearchProtocol, maps: LoggedSet) -> str:
    if not protocol.is_papers_task:
        return (
            "Participants searched each map through a magnifier, which a click placed, and marked "
            f"targets at its centre. {designs.describe_design(protocol)}"
        )
    blocks = Design(protocol).blocks(protocol.groups[0])
    unpractised = len(maps.counts) - sum(most_maps(block) for block in blocks if block.practice)
    shown, pay = min(most_maps(blocks[-1]), unpractised), protocol.payment
    order = "" if protocol.listed_trials else " in random order"
    design = (
        f"The magnifier varied between participants ({listed(protocol.groups)})"
        if len(protocol.groups) > 1
        else f"Everyone used the same magnifier ({protocol.groups[0]})"
    )
    length = (
        f"up to {counted(shown, 'map')}{order}, and could quit between maps once they "
        f"had found {protocol.quit_after_targets}"
        if protocol.may_quit
        else f"{counted(shown, 'map')}{order}"
    )
    rating = ", rated their confidence from 1 to 9," if protocol.ask_confidence else ""
    text = (
        f"Participants searched {length}. A click opened a {protocol.magnifier_px} px magnifier at "
        f"1×, 2×, 4× or 8× (at first {protocol.start_zoom}×). {design}. They marked its centre"
        f"{rating} and were shown whether the mark was correct (within "
        f"{protocol.mark_margin_px:g} px of a target's footprint). A target earned "
        f"{protocol.points_per_target} points. They left each map when they chose and were shown "
        f"what they had missed; the next took {protocol.travel_s:g} s to load. Payment was "
        f"{pay.terms()}."
    )
    return " ".join([text, *designs.describe_course(protocol)])


def _analysis(protocol: SearchProtocol, maps: LoggedSet, used: MapParameters) -> str:
    rules = protocol.exclusion
    unfinished = "stopped before they were free to" if protocol.may_quit else "did not finish"
    exclusions = (
        f"Trials were dropped if they had no clicks, lasted over {rules.longest_trial_min:g} "
        "minutes, or were abandoned, interrupted or damaged. "
        f"{disturbances(protocol.ignore_done_s)} Participants were excluded if they {unfinished}, "
        f"or if {percent(rules.dropped_share)} or more of their finished trials had no clicks or "
        "lasted too long."
    )
    if not protocol.is_papers_task:
        return f"{exclusions} The data were analysed with Forage Lab {__version__}."
    return (
        f"{exclusions} The observer of {paper.CITATION} used {used} ({used.source}), where "
        f"{SYMBOLS} A map's prior was the guesses about it, smoothed by a Gaussian of SD "
        f"{protocol.observer.guess_smoothing:g} and truncated at {maps.curve.n_max}; without "
        "guesses, the other maps' target counts took their place. Differences between rates were "
        "estimated by one-group BEST (Kruschke, 2013) with its default priors, integrated "
        "numerically. Leaving after each click was also modelled by logistic regression with "
        f"{FOLDS}-fold cross-validation over trials, with clicks since the last find, a budget of "
        "clicks per find and the searcher's own yield as rivals to the Bayesian models. The data "
        f"were analysed with Forage Lab {__version__}."
    )


def _guessing(protocol: GuessProtocol, maps: LoggedSet) -> str:
    shown, pay = min(protocol.n_maps, len(maps.counts)), protocol.payment
    per_map = f"{pay.describe(protocol.pay_per_map)} per map"
    earned = f"They earned {per_map}, and {pay.describe(pay.per_target)} for a correct guess."
    if pay.base or pay.base_targets or pay.floor:
        earned = f"Besides {per_map}, payment was {pay.terms()}; a correct guess was a target."
    return (
        f"Participants saw {counted(shown, 'map')} in random order, with no magnifier and no "
        f"feedback, and typed how many {maps.target_plural} they thought each one held. {earned} "
        f"Each map's mean guess was correlated with its true count, using Forage Lab {__version__}."
    )


def _departures(protocol: MapProtocol, preset: str) -> str:
    if not same_experiment(protocol, load_protocol(preset), *protocol.FILE_SETTINGS):
        return (
            "The task departs in some settings from the preset that follows the paper, so the "
            "paper's values are not a strict benchmark."
        )
    return f"Apart from the maps, the settings are those of {preset}, which follows the paper."

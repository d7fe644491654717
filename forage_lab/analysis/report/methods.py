"""The sentences of a methods text that every paradigm needs: who took part, and on what."""

from collections import Counter
from collections.abc import Iterator

from forage_lab.analysis.blocks import Context, Paragraph, Section
from forage_lab.analysis.dataset import Cohort
from forage_lab.analysis.dataset.counting import one_row_each
from forage_lab.analysis.gaze.recording import TRACKERS
from forage_lab.analysis.search.design import design_factors, label
from forage_lab.analysis.wording import capitalised, counted, listed, tallied
from forage_lab.core.protocol import Rig

STATISTICS = (
    "Each measure was summarised for each participant in each cell of the design. ANOVAs used Type "
    "III sums of squares, and left out any participant with an empty cell. An effect within "
    "participants was called significant only if it remained so with the Greenhouse–Geisser "
    "correction, and the text gives the corrected degrees of freedom and p. Tests were two-sided "
    "with α = .05, and were not corrected for their number. Intervals are 95% confidence intervals."
)


def sections(cohort: Cohort, context: Context) -> Iterator[Section]:
    """For a paradigm that writes no methods text of its own."""
    paragraphs = [f"{describe_sample(cohort)} {describe_factors(cohort)}".strip()]
    paragraphs += [describe_apparatus(cohort), STATISTICS]
    yield Section("methods", "Methods", [*map(Paragraph, paragraphs)], {"text": paragraphs})


def describe_factors(cohort: Cohort) -> str:
    return " ".join(
        f"{capitalised(label(factor))} ({listed(factor.levels)}) varied "
        f"{'within' if factor.within else 'between'} participants."
        for factor in design_factors(cohort)
    )


def describe_sample(cohort: Cohort) -> str:
    people = one_row_each(cohort.participants)
    reasons = people.loc[people["excluded"], "exclusion"]
    if cohort.simulated:
        foragers = listed(sorted(set(people["forager"])))
        who = f"{counted(len(people), 'simulated participant')} ({foragers})"
    else:
        who = counted(len(people), f"{cohort.label} participant".strip())
    if cohort.protocol and cohort.protocol.sessions > 1:
        who += f", for each of whom {cohort.protocol.sessions} sessions were planned"
    if reasons.empty:
        return f"The data are from {who}; none was excluded."
    return (
        f"The data are from {who}. Excluding {len(reasons)} ({tallied(reasons)}) left "
        f"{len(people) - len(reasons)}."
    )


def describe_apparatus(cohort: Cohort) -> str:
    people = cohort.participants
    rigs, software = Counter[str](), set[str]()
    for folder, window in zip(people["folder"], people["window"], strict=True):
        header = cohort.headers[folder]
        rig, versions = header.rig, header.software
        screen = f"a screen {rig['width_cm']:g} cm wide at {rig['distance_cm']:g} cm"
        details = [f"window of {window} px"] if window else []
        if rig.get("assumed"):
            details.append("assumed, not measured")
        if rig.get("white_cd_m2"):
            details.append(f"white {rig['white_cd_m2']:g} cd/m²")
        rigs[screen + (f" ({'; '.join(details)})" if details else "")] += 1
        software.add(
            f"Forage Lab {versions.get('forage-lab')}"
            + ("" if cohort.simulated else f" with PsychoPy {versions.get('psychopy')}")
        )
    used = [
        f"{rig} for {counted(count, 'session')}" if len(rigs) > 1 else rig
        for rig, count in rigs.most_common()
    ]
    ran = f"The task ran in {listed(sorted(software))}, on {listed(used)}."
    return " ".join([ran, *_describe_devices(cohort)])


def _describe_devices(cohort: Cohort) -> Iterator[str]:
    headers = [cohort.headers[folder] for folder in cohort.participants["folder"]]
    rigs = [Rig.model_validate(header.rig) for header in headers if not header.forager]
    for used, count in Counter(clause for rig in rigs for clause in _devices_of(rig)).items():
        yield f"{used}." if count == len(headers) else f"{used} in {counted(count, 'session')}."


def _devices_of(rig: Rig) -> Iterator[str]:
    markers = rig.markers
    routes = {
        "Lab Streaming Layer": markers.lsl,
        "a serial port": markers.serial,
        "a parallel port": markers.parallel,
    }
    if used := [route for route, chosen in routes.items() if chosen]:
        yield f"Event markers were sent through {listed(used)}"
    if markers.photodiode:
        yield f"A photodiode patch in the {markers.photodiode} corner marked each search's onset"
    if rig.eye_tracker:
        yield f"Gaze was recorded with {TRACKERS[rig.eye_tracker.kind]}"

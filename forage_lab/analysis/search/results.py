"""The analyses that any search shares, for sessions and imports alike."""

from collections.abc import Container, Iterator

from forage_lab.analysis.blocks import Context, Finding, Section, Skipped
from forage_lab.analysis.dataset import Cohort
from forage_lab.analysis.search import (
    advice,
    answers,
    between_finds,
    forecast,
    giving_up,
    leaving,
    leaving_rate,
    misses,
    needs,
    observer,
    rates,
    runs,
    second_targets,
    slopes,
)

_ANSWERS = (answers.ERROR_ANALYSIS, answers.DETECTION_ANALYSIS)
# Those that only a particular design allows come first, because they are what it was made for.
ANALYSES = (
    *(advice.ANALYSIS, slopes.ANALYSIS, runs.ANALYSIS, leaving.ANALYSIS),
    *(rates.ANALYSIS, giving_up.ANALYSIS, observer.ANALYSIS),
    *(second_targets.ANALYSIS, misses.ANALYSIS, between_finds.ANALYSIS, leaving_rate.ANALYSIS),
    *(*_ANSWERS, forecast.ANALYSIS),
)


def sections(cohort: Cohort, context: Context, without: Container[str] = ()) -> Iterator[Section]:
    """Every analysis that the cohort's columns allow, other than those named in `without`.

    An import also gets a note on each that one of its options would allow.
    """
    if cohort.analysed_trials.empty:
        if leaving.ANALYSIS.name not in without:
            because = "no trial is left after the exclusions"
            section = Section(leaving.ANALYSIS.name, leaving.ANALYSIS.title)
            section.add(
                Finding(f"There is no result: {because}."), Skipped("The analysis", because)
            )
            yield section
        return
    built = [
        run(analysis, cohort) for analysis in _in_order(cohort) if analysis.name not in without
    ]
    filled = [section for section in built if section.blocks]
    yield from sorted(filled, key=lambda section: not section.answers_the_question)


def run(analysis: needs.Analysis, cohort: Cohort) -> Section:
    """Its section, which is empty if the analysis does not apply to such a cohort."""
    section, what = Section(analysis.name, analysis.title), f"“{analysis.title}”"
    if all(need.is_met(cohort) for need in analysis.needs):
        with section.attempt(what):
            analysis.fill(section, cohort)
    elif remedy := needs.remedy(cohort, analysis.needs):
        section.add(Skipped(what, remedy))
    return section


def _in_order(cohort: Cohort) -> list[needs.Analysis]:
    """A task of present or absent asks first about errors, or about time if set size varies."""
    if not needs.answers_by_key(cohort):
        return list(ANALYSES)
    times = (slopes.ANALYSIS, leaving.ANALYSIS) if slopes.SET_SIZES.is_met(cohort) else ()
    first = (*times, *_ANSWERS)
    # Its finds are only its right answers over again.
    skipped = (*first, rates.ANALYSIS) if cohort.protocol else first
    return [*first, *(analysis for analysis in ANALYSES if analysis not in skipped)]

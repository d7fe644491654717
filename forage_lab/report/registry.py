"""Which sections a cohort's report has, in order."""

from forage_lab.report import participants, quality
from forage_lab.report.blocks import Builder
from forage_lab.report.tl import methods as tl_methods
from forage_lab.report.tl import results as tl_results

# By paradigm. These come first.
RESULTS: dict[str, list[Builder]] = {
    "tl-search": [
        tl_results.sections,
    ],
}

# For every cohort.
COMMON: list[Builder] = [
    participants.sections,
    quality.sections,
]

# By paradigm. These come last.
METHODS: dict[str, list[Builder]] = {
    "tl-search": [tl_methods.sections],
}


def builders(paradigm: str) -> list[Builder]:
    return [*RESULTS.get(paradigm, []), *COMMON, *METHODS.get(paradigm, [])]

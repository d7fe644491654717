"""The three magnifiers compared: the paper's Figures 3 and 8."""

import contextlib

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from forage_lab.analysis.blocks import CannotRun, Finding, Plot, Rank, Section, Table
from forage_lab.analysis.dataset import Cohort
from forage_lab.analysis.statistics.anova import F_FORMATS, one_way, one_way_each
from forage_lab.analysis.style import condition_styles, new_figure, title_panels
from forage_lab.analysis.wording import counted, fraction, listed, p_value
from forage_maps.report.designs import for_the_papers_task
from forage_maps.report.performance import DEFINITIONS, MEASURES, person_means
from forage_maps.report.searches import Searches

_TITLE = "The magnifiers"


@for_the_papers_task("magnifiers", _TITLE, "that only the magnifier varies")
def section(searches: Searches) -> Section:
    section, people = Section("magnifiers", _TITLE), person_means(searches.trials)
    with section.attempt("The comparison of magnifiers"):
        if people["condition"].nunique() < 2:
            raise CannotRun("fewer than two magnifiers have data")
        figure = searches.experiment.magnifier_figure
        title = f"Search with each magnifier (the paper's Figure {figure})"
        caption = f"Mean ± standard error; each small dot is a participant. {DEFINITIONS}"
        section.add(Plot(f"figure-{figure}", title, caption, _figure(searches.cohort, people)))
        _add_anovas(section, searches, people)
    return section


def _add_anovas(section: Section, searches: Searches, people: pd.DataFrame) -> None:
    tests, skipped = one_way_each(people, MEASURES)
    if tests:
        section.results["anovas"], theirs = tests, searches.experiment
        table = pd.DataFrame({"Measure": MEASURES[m], **test.row()} for m, test in tests.items())
        formats = dict(F_FORMATS)
        for least in (10, 20):  # The paper's check that those who quit early do not decide it.
            if (people["maps"] < least).any() and (people["maps"] >= least).any():
                heading = f"p, {least}+ maps"
                table[heading] = [_p_among(people[people["maps"] >= least], m) for m in tests]
                formats[heading] = p_value
        table[f"Paper: F({theirs.magnifier_df}), p"] = [
            f"{f:.2f}, {fraction(p)}" for f, p in (theirs.magnifier_tests[m] for m in tests)
        ]
        note = (
            "The p values are not corrected for the number of tests. The paper defines precision "
            "and recall the other way round, so its two tests are exchanged here to match the "
            "standard definitions."
        )
        if len(formats) > len(F_FORMATS):
            note += " A further p repeats a test among those who searched at least that many maps."
        differing = [f"“{MEASURES[m]}”" for m, test in tests.items() if test.significant]
        paper = (
            "This goes against the paper, where none did"
            if differing
            else "The paper found the same"
        )
        section.add(
            Finding(
                f"Of {counted(len(tests), 'measure')} of speed and accuracy, "
                f"{listed(differing) or 'none'} differed significantly between magnifiers. "
                f"{paper}.",
                Rank.QUESTION,
            ),
            Table("anovas", "One-way ANOVAs across magnifiers", table, note, formats),
        )
    section.add(*skipped)


def _p_among(people: pd.DataFrame, measure: str) -> float:
    with contextlib.suppress(CannotRun):
        return one_way(people, measure).p
    return np.nan


def _two_lines(magnifier: str) -> str:
    return "\n".join(magnifier.rsplit("-", 1)).replace("-", " ")


def _figure(cohort: Cohort, people: pd.DataFrame) -> Figure:
    figure, axes = new_figure(2, 3, height=4.3, sharex=True)
    styles = condition_styles(cohort.conditions)
    names = [name for name in styles if (people["condition"] == name).any()]
    for panel, measure in zip(axes, MEASURES, strict=True):
        for place, name in enumerate(names):
            values = people.loc[people["condition"] == name, measure].dropna()
            spread = place - 0.2 + np.linspace(-0.07, 0.07, len(values))
            panel.scatter(spread, values, 7, styles[name]["color"], alpha=0.5, linewidth=0)
            error = values.sem() if len(values) > 1 else None
            panel.errorbar(place + 0.05, values.mean(), error, **styles[name])
        panel.set_xticks(range(len(names)), [_two_lines(name) for name in names])
        panel.set_xlim(-0.5, len(names) - 0.5)
        top = 1.05 if measure in ("precision", "recall", "f_score") else 1.1 * people[measure].max()
        panel.set_ylim(0, top)
    title_panels(axes, MEASURES.values())
    return figure

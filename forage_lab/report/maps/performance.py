"""What was searched and found, the trials that were dropped, and the three magnifiers."""

import contextlib

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from forage_lab.dataset import Cohort
from forage_lab.dataset.maps_priors import LoggedSet
from forage_lab.report.anova import F_FORMATS, one_way, one_way_each
from forage_lab.report.blocks import CannotRun, Finding, Paragraph, Plot, Section, Table
from forage_lab.report.maps.searches import Searches
from forage_lab.report.style import condition_styles, new_figure, title_panels
from forage_lab.report.wording import counted, fraction, listed, mean_and_sd, number, p_value

MEASURES = {
    "search_time": "Time a map (s)",
    "clicks": "Clicks a map",
    "click_rate": "Clicks a second",
    "precision": "Precision",
    "recall": "Recall",
    "f_score": "F score",
}
_DEFINITIONS = (
    "Precision is the share of marks that were right, and recall the share of targets found. "
    "Each is worked out for every trial on which it is defined, and then averaged."
)


def describe_maps(maps: LoggedSet) -> str:
    if maps.synthetic:
        return (
            f"The maps ({maps.name}) are synthetic: a program drew them. The paper used satellite "
            "images, so its values are a guide only, and a replication needs real imagery."
        )
    return f"The maps ({maps.name}) are imported imagery" + (
        f", credited to: {maps.credit}" if maps.credit else "."
    )


def overview_section(searches: Searches) -> Section:
    section, trials, maps = (
        Section("performance", "Overall performance"),
        searches.trials,
        searches.maps,
    )
    section.results = {"map_set": maps.name, "synthetic_maps": maps.synthetic}
    section.add(Finding(describe_maps(maps)), Paragraph(describe_maps(maps)))
    with section.attempt("The analysis of the searches"):
        if trials.empty:
            raise CannotRun("no trial is left after the exclusions")
        means = section.results["means"] = _person_means(trials)[list(MEASURES)].mean()
        section.add(
            Finding(
                f"Over {counted(len(trials), 'trial')}, "
                f"{trials['found'].sum():,.0f} of {trials['targets'].sum():,.0f} "
                f"{maps.target_plural} were found, with "
                f"{counted(int(trials['false_marks'].sum()), 'wrong mark')}. A map took "
                f"{number(means['clicks'], '.1f')} clicks and {number(means['search_time'], '.0f')}"
                " s on average."
            ),
            Table("means", "Speed and accuracy", _means_table(searches), _means_note(searches)),
        )
        _add_confidence(section, searches.within("marks"))
    if changed := _changed_maps(searches):
        section.results["changed_maps"] = changed
        section.add(
            Finding(
                f"The targets of {listed(changed, 5)} were not the same in every session: the map "
                "set changed during the study. Heat maps and guesses mix its versions."
            )
        )
    if len(dropped := _dropped(searches.cohort)):
        note = (
            f"Losing {searches.protocol.exclusion.dropped_share:.0%} or more of finished trials to "
            "no clicks or too much time excludes a participant."
        )
        title = "Participants who lost trials"
        section.add(Table("dropped", title, dropped, note, {"Share": ".0%"}, len(dropped) > 12))
    return section


def _changed_maps(searches: Searches) -> list[str]:
    places = searches.within("map_targets").drop_duplicates(["map", "x", "y"]).groupby("map").size()
    fewest = searches.trials.groupby("map")["targets"].min()
    return [name for name, count in places.items() if count > fewest[name]]


def _person_means(trials: pd.DataFrame) -> pd.DataFrame:
    own = trials.groupby(["participant", "condition"])
    return own[list(MEASURES)].mean().assign(maps=own.size()).reset_index()


def _means_table(searches: Searches) -> pd.DataFrame:
    people = _person_means(searches.trials)
    if len(people) == 1:
        groups = {"Mean (SD)": searches.trials}
    else:
        groups = {f"{name} (n = {len(own)})": own for name, own in people.groupby("condition")}
        groups["All"] = people
    rows = [
        {
            "Measure": heading,
            **{
                name: mean_and_sd(own[measure].mean(), own[measure].std())
                for name, own in groups.items()
            },
        }
        for measure, heading in MEASURES.items()
    ]
    return pd.DataFrame(rows)


def _means_note(searches: Searches) -> str:
    over = "maps" if len(searches.people) == 1 else "participants"
    return f"Mean (SD) over {over}. {_DEFINITIONS}"


def _add_confidence(section: Section, marks: pd.DataFrame) -> None:
    ratings = marks.dropna(subset="confidence").groupby("right")["confidence"]
    parts = [
        f"{own.mean():.1f} for {counted(len(own), 'right mark' if right else 'wrong mark')}"
        for right, own in ratings
    ]
    if parts:
        section.add(Paragraph(f"Mean confidence, from 1 to 9, was {listed(reversed(parts))}."))


def _dropped(cohort: Cohort) -> pd.DataFrame:
    rows = []
    for (participant, session), own in cohort.trials.groupby(["participant", "session"]):
        reasons = own.loc[~own["usable"], "exclusion"].str.split(";").str[0].value_counts()
        if lost := reasons.sum():
            why = ", ".join(f"{reason} ({count})" for reason, count in reasons.items())
            rows.append((participant, session, len(own), lost, lost / len(own), why))
    headings = ["Participant", "Session", "Trials", "Dropped", "Share", "Why"]
    return pd.DataFrame(rows, columns=headings).sort_values("Share", ascending=False, kind="stable")


def magnifier_section(searches: Searches) -> Section:
    section, people = Section("magnifiers", "The magnifiers"), _person_means(searches.trials)
    with section.attempt("The comparison of magnifiers"):
        if people["condition"].nunique() < 2:
            raise CannotRun("fewer than two magnifiers have data")
        figure = searches.experiment.magnifier_figure
        title = f"Search with each magnifier (the paper's Figure {figure})"
        caption = f"Mean ± standard error; each small dot is a participant. {_DEFINITIONS}"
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
            "Not corrected for the number of tests. The paper defines precision and recall the "
            "other way round, and its tests are matched to ours by definition."
        )
        differing = [f"“{MEASURES[m]}”" for m, test in tests.items() if test.significant]
        section.add(
            Finding(
                f"Of {counted(len(tests), 'measure')} tested, {listed(differing) or 'none'} "
                "differed significantly between magnifiers (paper: none)."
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

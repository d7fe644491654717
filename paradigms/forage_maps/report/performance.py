"""What was searched and found, and the trials that were dropped."""

import pandas as pd

from forage_lab.analysis.blocks import CannotRun, Finding, Paragraph, Rank, Section, Table
from forage_lab.analysis.dataset import Cohort
from forage_lab.analysis.wording import counted, listed, mean_and_sd, number, percent
from forage_maps.guesses.evidence import LoggedSet
from forage_maps.report.paper import CITATION
from forage_maps.report.searches import Searches

MEASURES = {
    "search_time": "Time per map (s)",
    "clicks": "Clicks per map",
    "click_rate": "Clicks per second",
    "precision": "Precision",
    "recall": "Recall",
    "f_score": "F score",
}
DEFINITIONS = (
    "Precision is the proportion of marks that were correct, and recall the proportion of targets "
    "found. Each is computed for every trial on which it is defined, and then averaged."
)


def describe_maps(maps: LoggedSet) -> str:
    source = f"The task comes from {CITATION}, called “the paper” here."
    if maps.synthetic:
        return (
            f"{source} The maps ({maps.name}) are synthetic: a program drew them. The paper used "
            "satellite images, so a replication needs real imagery."
        )
    return f"{source} The maps ({maps.name}) are imported imagery" + (
        f", credited to: {maps.credit}" if maps.credit else "."
    )


def overview_section(searches: Searches) -> Section:
    section, trials, maps = (
        Section("performance", "Overall performance"),
        searches.trials,
        searches.maps,
    )
    section.results = {"map_set": maps.name, "synthetic_maps": maps.synthetic}
    section.add(Finding(describe_maps(maps), Rank.CAUTION), Paragraph(describe_maps(maps)))
    with section.attempt("The analysis of the searches"):
        if trials.empty:
            raise CannotRun("no trial is left after the exclusions")
        means = section.results["means"] = person_means(trials)[list(MEASURES)].mean()
        section.add(
            Finding(
                f"Over {counted(len(trials), 'trial')}, "
                f"{trials['found'].sum():,.0f} of {trials['targets'].sum():,.0f} "
                f"{maps.target_plural} were found, with "
                f"{counted(int(trials['false_marks'].sum()), 'false mark')}. A map took "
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
                "set changed during the study. Heat maps and guesses mix its versions.",
                Rank.CAUTION,
            )
        )
    if len(dropped := _dropped(searches.cohort)):
        limit = percent(searches.protocol.exclusion.dropped_share)
        note = (
            f"A participant is excluded if {limit} or more of their finished trials had no clicks "
            "or lasted too long."
        )
        title = "Participants with dropped trials"
        section.add(Table("dropped", title, dropped, note, {"Share": ".0%"}, len(dropped) > 12))
    return section


def _changed_maps(searches: Searches) -> list[str]:
    places = searches.within("map_targets").drop_duplicates(["map", "x", "y"]).groupby("map").size()
    fewest = searches.trials.groupby("map")["targets"].min()
    return [name for name, count in places.items() if count > fewest[name]]


def person_means(trials: pd.DataFrame) -> pd.DataFrame:
    own = trials.groupby(["participant", "condition"])
    return own[list(MEASURES)].mean().assign(maps=own.size()).reset_index()


def _means_table(searches: Searches) -> pd.DataFrame:
    people = person_means(searches.trials)
    if len(people) == 1:
        groups = {"Mean (SD)": searches.trials}
    else:
        by_condition = dict(list(people.groupby("condition")))
        names = [name for name in searches.cohort.conditions if name in by_condition]
        groups = {f"{name} (n = {len(by_condition[name])})": by_condition[name] for name in names}
        groups["All"] = people.groupby("participant")[list(MEASURES)].mean()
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
    return f"Mean (SD) over {over}. {DEFINITIONS}"


def _add_confidence(section: Section, marks: pd.DataFrame) -> None:
    ratings = marks.dropna(subset="confidence").groupby("right")["confidence"]
    parts = [
        f"{own.mean():.1f} for {counted(len(own), 'correct mark' if right else 'false mark')}"
        for right, own in ratings
    ]
    if parts:
        section.add(Paragraph(f"Mean confidence, from 1 to 9, was {listed(reversed(parts))}."))


def _dropped(cohort: Cohort) -> pd.DataFrame:
    rows = []
    main = cohort.trials[~cohort.trials["practice"]]
    for (participant, session), own in main.groupby(["participant", "session"]):
        reasons = own.loc[~own["usable"], "exclusion"].str.split(";").str[0].value_counts()
        if lost := reasons.sum():
            why = ", ".join(f"{reason} ({count})" for reason, count in reasons.items())
            rows.append((participant, session, len(own), lost, lost / len(own), why))
    headings = ["Participant", "Session", "Trials", "Dropped", "Share", "Why"]
    return pd.DataFrame(rows, columns=headings).sort_values("Share", ascending=False, kind="stable")

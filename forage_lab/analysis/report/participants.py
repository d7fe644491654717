"""Who took part, and what became of them and their trials."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from forage_lab.analysis.blocks import Context, Finding, Rank, Section, Table
from forage_lab.analysis.dataset import Cohort
from forage_lab.analysis.dataset.dictionary import DEMOGRAPHIC
from forage_lab.analysis.wording import counted, listed, tallied

_MOST_ANSWERS = 8


def sections(cohort: Cohort, context: Context) -> Iterator[Section]:
    people, analysed = cohort.participants, cohort.analysed_sessions
    section = Section("participants", "Participants and trials")
    section.results = {
        "sessions": len(people),
        "analysed_participants": len(cohort.analysed_participants),
        "trials": len(cohort.trials),
        "analysed_trials": len(cohort.analysed_trials),
    }
    if not cohort.single_session:
        excluded = people[people["excluded"]]
        reasons = tallied(excluded["exclusion"])
        rest = f"The rest are excluded ({reasons})." if reasons else "None is excluded."
        section.add(
            Finding(
                f"The analyses use {len(analysed)} of {counted(len(people), 'session')}. {rest}",
                Rank.CAUTION,
            ),
            Table(
                "flow", "Participant flow", _flow(cohort, people, people["exclusion"], "Sessions")
            ),
        )
        if reasons:
            who = excluded[["participant", "session", "condition", "exclusion"]]
            who = who.rename(columns=str.capitalize)
            section.add(Table("excluded", "Excluded sessions", who, folded=len(who) > 20))
    keys = ["participant", "session"]
    trials = cohort.trials.merge(analysed[keys], on=keys)
    if len(trials):
        own_reason = trials["exclusion"].str.split(";").str[0].where(~trials["usable"], "")
        flow = _flow(cohort, trials, own_reason, "Trials")
        note = "Each trial is counted under the first reason that applies to it."
        section.add(Table("trial_flow", "Trials of the analysed participants", flow, note))
    if len(answers := _demographics(analysed)):
        section.add(Table("demographics", "Demographics of the analysed participants", answers))
    yield section


def _flow(cohort: Cohort, rows: pd.DataFrame, reasons: pd.Series, what: str) -> pd.DataFrame:
    steps = {"Recorded": rows}
    steps |= {f"Excluded: {why}": rows[reasons == why] for why in reasons.unique() if why}
    steps["Analysed"] = rows[reasons == ""]
    present = sorted(rows["condition"].unique())  # A session's may be an order of conditions.
    conditions = [name for name in dict.fromkeys([*cohort.conditions, *present]) if name in present]
    if len(conditions) == 1:
        conditions = []
    counts = [
        [step, *((part["condition"] == name).sum() for name in conditions), len(part)]
        for step, part in steps.items()
    ]
    headings = (f"Condition {name.replace('/', ', ')}" for name in conditions)
    return pd.DataFrame(counts, columns=[what, *headings, "All"])


def _demographics(sessions: pd.DataFrame) -> pd.DataFrame:
    """Of each person's first answer to each question."""
    asked = sessions.filter(like=DEMOGRAPHIC)
    people = asked.where(asked != "").groupby(sessions["participant"]).first().fillna("")
    rows = [
        (name.removeprefix(DEMOGRAPHIC), len(given), describe_answers(given))
        for name, answers in people.items()
        if name.startswith(DEMOGRAPHIC) and len(given := answers[answers != ""])
    ]
    return pd.DataFrame(rows, columns=["Question", "Answered", "Answers"])


def describe_answers(answers: pd.Series) -> str:
    """The median and range of those that are numbers, and a count of each of the others."""
    numbers = pd.to_numeric(answers, errors="coerce").dropna()
    if len(answers) == 1:
        return answers.iloc[0]
    words = Counter(answers.drop(numbers.index).str.lower())
    parts = [f"{answer} ({count})" for answer, count in words.most_common()]
    if len(numbers):
        parts.insert(0, f"median {numbers.median():g} (range {numbers.min():g}–{numbers.max():g})")
    return listed(parts, _MOST_ANSWERS)

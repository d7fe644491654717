"""Which sessions may be pooled, who is who, and whose session counts."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import pandas as pd

from forage_lab.analysis.dataset.discovery import CONFLICTING_COPY, Entry
from forage_lab.analysis.dataset.study import Notice
from forage_lab.study.returning import planned_sessions

STILL_RUNNING = "still running"
ANOTHER_SESSION = "another of their sessions is excluded"


@dataclass(frozen=True, order=True)
class Pool:
    """What the sessions of one cohort have in common."""

    paradigm: str
    kind: str
    simulated: bool
    protocol_hash: str

    @property
    def real(self) -> bool:
        return self.kind == "real" and not self.simulated


def pool(entries: Iterable[Entry]) -> dict[Pool, list[Entry]]:
    """Group sessions into cohorts: real ones first, and then the largest."""
    pools = defaultdict[Pool, list[Entry]](list)
    for entry in entries:
        header = entry.header
        simulated = header.kind == "simulated" or header.forager is not None
        paradigm = header.protocol["paradigm"]
        pools[Pool(paradigm, header.kind, simulated, header.protocol_hash)].append(entry)
    return dict(sorted(pools.items(), key=lambda item: (not item[0].real, -len(item[1]), item[0])))


def cohort_names(pools: Mapping[Pool, Sequence[Entry]]) -> dict[Pool, str]:
    """The protocol's name, with the kind unless real, and the hash if that is not enough."""
    short = {}
    for key, entries in pools.items():
        words = [entries[0].header.protocol["name"], key.kind]
        if key.simulated:
            words.append("simulated")
        kept = dict.fromkeys(word for word in words if word not in ("", "real"))
        short[key] = re.sub(r"\W+", "-", "-".join(kept)).lower()
    names = list(short.values())
    return {
        key: name if names.count(name) == 1 else name + "-" + re.sub(r"\W", "", key.protocol_hash)
        for key, name in short.items()
    }


def why_set_aside(key: Pool, pools: Iterable[Pool]) -> str:
    """Beside real data of the same paradigm, pilots, demos and simulations are only listed."""
    if key.real or not any(other.real and other.paradigm == key.paradigm for other in pools):
        return ""
    return f"{'simulated' if key.kind == 'real' else key.kind} session in a real study"


def decide_who_counts(
    entries: Sequence[Entry], begun: Collection[str], by_rules: Mapping[str, str]
) -> list[Notice]:
    """Set the `participant` and `exclusion` of one cohort's sessions."""
    notices = [*identify_people(entries), *exclude_repeats(entries, begun)]
    exclude_whole_people(entries, by_rules)
    return notices


def identify_people(entries: Sequence[Entry]) -> Iterator[Notice]:
    """Give each person in one cohort an id of their own."""
    by_id = defaultdict[str, list[Entry]](list)
    for entry in entries:
        entry.participant = entry.header.participant
        if entry.conflicting_copy:
            entry.participant += f"~copy in {entry.place}"
        else:
            by_id[entry.participant].append(entry)
    for shared, sessions in by_id.items():
        if len({entry.header.session for entry in sessions}) == len(sessions):
            continue
        people: dict[str, int] = {}
        taken = set[tuple[str, int]]()
        for entry in sorted(sessions, key=lambda entry: (entry.header.created, entry.place)):
            number = entry.header.session
            person = entry.header.uuid if (entry.home, number) in taken else entry.home
            taken.add((person, number))
            entry.participant = f"{shared}~{people.setdefault(person, len(people) + 1)}"
        who = ", ".join(f"{entry.participant} is {entry.place}" for entry in sessions)
        yield Notice(
            f"Different sessions have the id {shared} and the same session number. They are "
            f"taken to be {len(people)} people: {who}. If they are one, exclude the later session."
        )


def exclude_repeats(entries: Sequence[Entry], begun: Collection[str]) -> Iterator[Notice]:
    """Only a person's planned sessions count, or else their first with trials.

    `begun` has the places of the sessions with trials.
    """
    first: dict[str, Entry] = {}
    for entry in sorted(entries, key=lambda entry: entry.header.session):
        if entry.participant in first and entry.header.session > planned_sessions(entry.header):
            entry.exclusion = entry.exclusion or "repeat session"
            yield Notice(
                f"This is a repeat session of {entry.participant}, who did the task in session "
                f"{first[entry.participant].header.session}. It is listed and not analysed.",
                entry.place,
            )
        elif entry.place in begun:
            first.setdefault(entry.participant, entry)


def exclude_whole_people(entries: Sequence[Entry], by_rules: Mapping[str, str]) -> None:
    """One excluded session of several takes the person's others too, as their place is refilled.

    `by_rules` has the protocol's reasons for exclusion, by the session's place.
    """
    planned = [entry for entry in entries if entry.header.session <= planned_sessions(entry.header)]
    reasons = [(entry, entry.exclusion or by_rules[entry.place]) for entry in planned]
    failed = {e.participant: e for e, why in reasons if why and why != STILL_RUNNING}
    for entry, why in reasons:
        if not why and entry.participant in failed:
            entry.exclusion = ANOTHER_SESSION


def describe_overlaps(
    pools: Mapping[Pool, Sequence[Entry]], names: Mapping[Pool, str], begun: Collection[str]
) -> Iterator[Notice]:
    """Name those who did one task under two protocols, which may be by design."""
    people = {
        key: {e.home: e.participant for e in entries if e.place in begun and not e.exclusion}
        for key, entries in pools.items()
        if not why_set_aside(key, pools)
    }
    for one, other in combinations(people, 2):
        both = [person for home, person in people[other].items() if home in people[one]]
        if both and one.paradigm == other.paradigm:
            yield Notice(
                f"The cohorts {names[one]} and {names[other]} are not independent. These "
                "participants are in both, and so were practised in their later session: "
                f"{', '.join(sorted(both))}. If that was "
                "not planned, exclude that session with `forage-lab amend exclude ID --session N`."
            )


def describe_pools(
    pools: Mapping[Pool, Sequence[Entry]], names: Mapping[Pool, str]
) -> Iterator[Notice]:
    analysed = [key for key in pools if not why_set_aside(key, pools)]
    if len(analysed) > 1:
        listed = ", ".join(f"{names[key]} ({len(pools[key])})" for key in analysed)
        yield Notice(f"The sessions form cohorts that are analysed separately: {listed}.")
    for one, other in combinations(analysed, 2):
        if one.paradigm == other.paradigm and one.protocol_hash != other.protocol_hash:
            first, second = (pools[key][0].header.protocol for key in (one, other))
            changes = list(differences(first, second))
            more = f"; and {len(changes) - 6} more" if len(changes) > 6 else ""
            yield Notice(
                f"The protocols of {names[one]} and {names[other]} differ: "
                f"{'; '.join(changes[:6]) or 'in their hashes'}{more}."
            )
    for key in pools:
        if key not in analysed:
            yield Notice(
                f"The sessions of {names[key]} ({len(pools[key])}) are not real data. They are "
                "not analysed. To see them, analyse their own folder."
            )


def differences(
    one: Any, other: Any, form: str = "{} is {} and {}", key: str = ""
) -> Iterator[str]:
    """Each setting in which two protocols differ, with both values if they are short."""
    if isinstance(one, dict) and isinstance(other, dict):
        for name in one | other:
            yield from differences(
                one.get(name), other.get(name), form, f"{key}.{name}".lstrip(".")
            )
    elif one != other:
        short = len(f"{one}{other}") < 60 and None not in (one, other)
        yield form.format(key, one, other) if short else key


def one_row_each(participants: pd.DataFrame) -> pd.DataFrame:
    """Each person once: the session that counts, or else their first with a reason of its own."""
    people = participants[participants["exclusion"] != CONFLICTING_COPY]
    people = people.sort_values("exclusion", key=lambda why: why == ANOTHER_SESSION, kind="stable")
    return people.sort_values("excluded", kind="stable").drop_duplicates("participant")

"""What a table that is not understood looks like, and which option would read it."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from forage_lab.core.errors import ForageLabError
from forage_lab.core.user_tables import Table
from forage_lab.core.user_tables.lists import is_list
from forage_lab.exchange.trials.columns import cells_of

_TIME = re.compile(r"(?<![a-zA-Z])(?i:rt)(?![a-z])|RT|(?i:time|duration|latency)|[a-z]T$")
_ID = re.compile(
    r"(?i)^(?:vp|pp|ppt|ss|id|sid|person|observer|user|run_id)(?![a-z])|subj|partic|pid$|worker"
)
_ONE_ROW_PER_CLICK = "one row per click or find, add --rows finds"


def lacks(table: Table, heading: str, remedy: str) -> ForageLabError:
    return ForageLabError(
        f"{table.path} has no column headed: {heading}. It has: "
        f"{', '.join(table.by_heading):.400}. {remedy}"
    )


def holds_lists(cells: Sequence[str]) -> bool:
    return any(map(is_list, cells))


def likely_id(table: Table) -> str | None:
    return next(filter(_ID.search, table.ignored), None)


def likely_times(table: Table, *, lists: bool) -> list[str]:
    """The unused headings that suggest times, the fullest column first."""
    headings = [
        heading
        for heading in filter(_TIME.search, table.ignored)
        if holds_lists(table.by_heading[heading]) == lists
    ]
    return sorted(headings, key=lambda heading: table.by_heading[heading].count(""))


def no_participant(table: Table, *, several_files: bool) -> ForageLabError:
    remedy = "Say which column holds the ids with --column participant=HEADING"
    if likely := likely_id(table):
        remedy += f'. It may be "{likely}"'
    names = "the files' names hold the ids" if several_files else "the file's name holds the id"
    remedy += f'. If {names}, say where, as in --file-names "{{participant}}_*".'
    return lacks(table, "participant or subject", remedy)


def no_search_time(table: Table) -> ForageLabError:
    looks = []
    if "trial" in table:
        keys = {n: cells_of(table, n) for n in ("participant", "block", "condition", "trial")}
        if pd.DataFrame(keys)[~table.blank("trial")].duplicated().any():
            looks.append(f"Its trials have several rows each. If it has {_ONE_ROW_PER_CLICK}.")
    if lists := likely_times(table, lists=True):
        looks.append(
            f'"{lists[0]}" holds lists. If they are the times of finds, add '
            f'--column "find_time={lists[0]}".'
        )
    numbered = Counter(re.sub(r"\d+", "…", h) for h in table.ignored if re.search(r"\d", h))
    if wide := [heading for heading, count in numbered.items() if count > 2]:
        looks.append(
            f'It has a series of columns ("{wide[0]}"). If each is a trial or a find, reshape the '
            "table so that each has a row: no option reads that layout."
        )
    remedy = "Say which column holds the search times with --column search_time=HEADING"
    if times := likely_times(table, lists=False)[:3]:
        remedy += ". It may be " + " or ".join(f'"{heading}"' for heading in times)
    return lacks(table, "search_time or leaving_time", " ".join([*looks, f"{remedy}."]))


def repeated_trial(first: str) -> str:
    return (
        f"{first} is the same trial of the same participant. Remove one. If the numbers start "
        "again in each block, add --column block=HEADING. To number the rows in order instead, "
        f'ignore the trial column with "--column trial=". If the table has {_ONE_ROW_PER_CLICK}.'
    )

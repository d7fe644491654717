"""Whether a column of times is in seconds or milliseconds. That is stated, never guessed."""

import re
from typing import Literal

import pandas as pd

from forage_lab.core.errors import ForageLabError
from forage_lab.core.user_tables import Table

Unit = Literal["s", "ms", "min"]

SECONDS: dict[Unit, float] = {"s": 1, "ms": 0.001, "min": 60}
WORDS: dict[Unit, tuple[str, ...]] = {
    "s": ("seconds", "s", "sec", "secs"),
    "ms": ("milliseconds", "ms", "msec", "msecs", "millis"),
    "min": ("minutes", "min", "mins"),
}
# Median search times, in seconds. Outside the first range, --time-unit must confirm the unit.
USUAL, POSSIBLE = (0.3, 300), (0.1, 3600)


def with_units(*headings: str) -> tuple[str, ...]:
    """These headings, alone and followed by each unit, as in "search time (ms)"."""
    units = [word for words in WORDS.values() for word in words]
    return (*headings[1:], *(f"{heading}_{unit}" for unit in units for heading in headings))


def unit_in(heading: str) -> Unit | None:
    """The unit that ends a heading such as rt_ms, "RT (ms)", rtMs or RTms."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=ms)", " ", heading)
    last = re.findall(r"[a-z]+|^", spaced.lower())[-1]
    return next((unit for unit, names in WORDS.items() if last in names), None)


def stated_unit(table: Table, name: str, option: Unit | None) -> Unit | None:
    named = unit_in(table.headings[name])
    if named and option and named != option:
        raise ForageLabError(
            f'{table.path}: the heading "{table.headings[name]}" says {WORDS[named][0]}, but '
            f"--time-unit says {WORDS[option][0]}. Correct one. If the two tables differ, name "
            "the unit in both headings and give no other."
        )
    return named or option


def read_seconds(table: Table, name: str, unit: Unit, *, allow_blank: bool = False) -> pd.Series:
    times = pd.Series(table.numbers(name, allow_blank=allow_blank))
    return times if unit == "s" else (times * SECONDS[unit]).round(9)


def check_plausible(
    table: Table, name: str, seconds: pd.Series, unit: Unit, option: Unit | None
) -> None:
    """`seconds` are the lengths of the searches, which come from the column `name`."""
    low, high = POSSIBLE if option else USUAL
    median = seconds.median()
    if low <= median <= high:
        return
    likelier: Unit = "ms" if median > high else "s"
    remedy = "Check that this column holds each search's length, and check its unit."
    if likelier != unit:
        named = unit_in(table.headings[name])
        action = "correct the heading" if named else f"use --time-unit {likelier}"
        remedy = f"If the times are in {WORDS[likelier][0]}, {action}."
    if POSSIBLE[0] <= median <= POSSIBLE[1]:
        remedy += f" If they are really in {WORDS[unit][0]}, confirm it with --time-unit {unit}."
    raise ForageLabError(
        f'{table.path}: read as {WORDS[unit][0]}, "{table.headings[name]}" makes the '
        f"median search last {median:,.6g} s. {remedy}"
    )

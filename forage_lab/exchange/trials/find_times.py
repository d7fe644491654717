"""The times of clicks, from any clock, as seconds from their trial's start."""

from dataclasses import dataclass

import pandas as pd

from forage_lab.core.errors import ForageLabError
from forage_lab.core.user_tables import Table
from forage_lab.exchange.trials import columns, units
from forage_lab.exchange.trials.clicks import Clicks
from forage_lab.exchange.trials.columns import refuse
from forage_lab.exchange.trials.options import Clock, Options
from forage_lab.exchange.trials.remarks import Remarks

# Times in seconds that are read as milliseconds all fall in the first thousandth of their search.
_TOO_EARLY = 0.002
_ONE_FRAME = 0.04  # Seconds. Nobody clicks this fast for long.
_FEWEST_INTERVALS = 20
_MOST = 0.75  # Of the finds or trials. The rest may be faulty, or follow a new start of the clock.
_SESSION_CLOCK = (
    "If the times are on the session's clock, say which column holds each search's start with "
    "--column onset=HEADING"
)
_NAME_THE_UNIT = "name its unit in the heading, as in find_time_s or find_time_ms"


@dataclass(frozen=True)
class FindTimes:
    seconds: pd.Series
    unit: units.Unit
    clock: Clock


def read_find_times(
    clicks: Clicks,
    order: pd.Series | None,
    trials: Table,
    lengths: pd.Series | None,
    unit: units.Unit,
    options: Options,
    remarks: Remarks,
) -> FindTimes:
    """`lengths` are the trials' search times, if the files have them, and `unit` is theirs."""
    table, places = clicks.table, clicks.places
    unit = units.stated_unit(table, "find_time", options.time_unit) or unit
    times = units.read_seconds(table, "find_time", unit)
    refuse(table, "find_time", times < 0, "A time cannot be negative.")
    ends = None if lengths is None else places.map(lengths)
    in_turn = times if order is None else times[order.sort_values(kind="stable").index]
    clock = options.clock or _evident_clock(times, places, trials, ends, unit, options)
    if clock == "intervals":
        times = in_turn.groupby(places).cumsum().sort_index().round(9)
        remarks.notes.append("Each find's time is counted from the find before it")
    elif clicks.in_order:
        remedy = (
            "That is earlier than the click before it. If these are times between clicks, add "
            "--clock intervals. If trial numbers start again, add --column block=HEADING. "
            "Otherwise put each trial's clicks in order."
        )
        refuse(table, "find_time", in_turn.groupby(places).diff().sort_index() < 0, remedy)
    if clock == "session":
        if "onset" not in trials:
            raise ForageLabError(f"{trials.path} has no onset column. {_SESSION_CLOCK}.")
        onsets = places.map(_onsets(trials, unit))
        refuse(table, "find_time", onsets.isna(), "Its trial has no onset. Fill that in.")
        times = (times - onsets).round(6)
        remedy = (
            f'That is before its trial\'s "{trials.headings["onset"]}". If it is counted from the '
            "start of the search, add --clock trial."
        )
        refuse(table, "find_time", times < 0, remedy)
        remarks.notes.append("Find times are on the session's clock, less each trial's onset")
    if ends is not None:
        _check_within(table, times, ends, unit)
        times = times.clip(upper=ends)  # A subtraction may have put the last one a hair beyond.
    _check_not_samples(clicks, times)
    return FindTimes(times, unit, clock)


def _onsets(trials: Table, unit: units.Unit) -> pd.Series:
    own = units.unit_in(trials.headings["onset"]) or unit
    return units.read_seconds(trials, "onset", own, allow_blank=True)


def _evident_clock(
    times: pd.Series,
    places: pd.Series,
    trials: Table,
    ends: pd.Series | None,
    unit: units.Unit,
    options: Options,
) -> Clock:
    if ends is not None and not (times > ends).any():
        return "trial"
    if "onset" in trials:
        try:
            since = times - places.map(_onsets(trials, unit))
        except ForageLabError:  # It may be a date.
            if options.names("onset"):
                raise
        else:
            if (since >= 0).mean() > _MOST or (options.names("onset") and ends is not None):
                return "session"
    if ends is None and _keeps_rising(times, places, trials):
        raise ForageLabError(
            f"{trials.path}: each trial's finds come later than those of the trial before. "
            f"{_SESSION_CLOCK}. If none does, keep only the order of the finds with "
            '"--column find_time=". If the times do count from the start of each search, confirm '
            "it with --clock trial."
        )
    return "trial"


def _keeps_rising(times: pd.Series, places: pd.Series, trials: Table) -> bool:
    """Whether times go on rising from trial to trial, apart from a new start now and then."""
    spans = times.groupby(places).agg(["min", "max", "size"])
    people = columns.cells_of(trials, "participant")[spans.index]
    gaps = (spans["min"] - spans["max"].groupby(people).shift()).dropna()
    # With one click per trial, half of the trials are later than the one before by chance.
    fewest = 2 if spans["size"].median() > 1 else 10
    return len(gaps) >= fewest and bool((gaps > 0).mean() >= _MOST)


def _check_within(table: Table, times: pd.Series, ends: pd.Series, unit: units.Unit) -> None:
    word = units.WORDS[unit][0]
    if (late := times > ends + 1e-6).any():
        remedy = (
            f"Read as {word}, that is after the end of its search, at {ends[late].iloc[0]:g} s. "
            f"{_SESSION_CLOCK}. If the unit is wrong, {_NAME_THE_UNIT}."
        )
        refuse(table, "find_time", late, remedy)
    if (times / ends).max() < _TOO_EARLY:
        raise ForageLabError(
            f"{table.path}: read as {word}, every find comes in the first {_TOO_EARLY:.1%} of "
            f"its search. Check that column, and {_NAME_THE_UNIT}."
        )


def _check_not_samples(clicks: Clicks, times: pd.Series) -> None:
    intervals = times.groupby(clicks.places).diff().dropna()
    enough = clicks.in_order and len(intervals) >= _FEWEST_INTERVALS
    if enough and 0 < (median := intervals.median()) < _ONE_FRAME:
        raise ForageLabError(
            f'{clicks.table.path}: the times in "{clicks.table.headings["find_time"]}" are '
            f"{median * 1000:.3g} ms apart, like samples of the mouse on every frame rather than "
            f"clicks. Check their unit. {columns.how_to_ignore('find_time')}"
        )

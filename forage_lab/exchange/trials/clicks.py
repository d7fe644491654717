"""The three layouts of finds, each turned into one row per click and the trial that it is of."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forage_lab.core.errors import ForageLabError
from forage_lab.core.user_tables import Table, read_table
from forage_lab.core.user_tables.lists import elements
from forage_lab.core.user_tables.sheets import MAX_ROWS, check_limit
from forage_lab.exchange.trials import columns, hints
from forage_lab.exchange.trials.columns import CLICK_NAMES, refuse
from forage_lab.exchange.trials.options import Options
from forage_lab.exchange.trials.remarks import Remarks

_RESTARTS = "If trial numbers start again in each block, add --column block=HEADING."


@dataclass(frozen=True)
class Clicks:
    table: Table
    places: pd.Series  # For each click, the position of its trial.
    in_order: bool  # Whether the rows of a trial must be in the order of its clicks.


def from_lists(table: Table) -> tuple[Table, Clicks]:
    """Each trial's row has lists, with one element for each click."""
    lists = {}
    for name in filter(table.__contains__, _names_of_clicks(table)):
        parsed = list(map(elements, table.cells(name)))
        remedy = "Write a plain list, such as [0.9, 1.7], with decimal points."
        refuse(table, name, [one is None for one in parsed], remedy)
        lists[name] = [one or [] for one in parsed]
    first = next(iter(lists))
    lengths = np.array(list(map(len, lists[first])))
    check_limit(table.path, int(lengths.sum()), MAX_ROWS, "finds")
    places = np.repeat(np.arange(len(table)), lengths)
    clicks = table.only([]).take(places)
    for name, own in lists.items():
        remedy = (
            f'It must have one element for each in "{table.headings[first]}". '
            + columns.how_to_ignore(name)
        )
        refuse(table, name, lengths != list(map(len, own)), remedy)
        clicks = clicks.with_column(name, table.headings[name], [e for one in own for e in one])
    return table.ignoring(*lists), Clicks(clicks, pd.Series(places), in_order=True)


def _names_of_clicks(table: Table) -> tuple[str, ...]:
    per_click = "correct" in table and hints.holds_lists(table.cells("correct"))
    return (*CLICK_NAMES, "correct") if per_click else CLICK_NAMES


def from_rows(table: Table, options: Options, remarks: Remarks) -> tuple[Table, Clicks]:
    """Each row is a click, and repeats what there is to say about its trial."""
    keys = columns.read_keys(table)
    places = keys.groupby(list(keys), sort=False).ngroup()
    _check_whole_trials(table, keys, places)
    trials = table.take(places.drop_duplicates().index).ignoring(*CLICK_NAMES)
    per_click = list(CLICK_NAMES)
    incidental = {column.name for column in columns.TRIAL_COLUMNS if column.incidental}
    for name in [name for name in trials.headings if name not in keys]:
        trials = trials.ignoring(name)
        cells = columns.cells_of(table, name).mask(table.blank(name))
        first = cells.groupby(places).transform("first")
        differs = cells.notna() & (cells != first)
        if name == "correct" and differs.any():
            per_click.append(name)
            continue
        with remarks.attempt(name, insist=options.names(name) or name not in incidental):
            remedy = (
                f"An earlier row of this trial has another value, but {name} is of the whole "
                f"trial. {_RESTARTS} {columns.how_to_ignore(name)}"
            )
            refuse(table, name, differs, remedy)
            own = [table.cells(name)[at] for at in cells.notna().groupby(places).idxmax()]
            trials = trials.with_column(name, table.headings[name], own)
    clicked = _rows_with_clicks(table, places, remarks)
    clicks = table.only(per_click).take(clicked)
    return trials, Clicks(clicks, places[clicked].reset_index(drop=True), in_order=True)


def _rows_with_clicks(table: Table, places: pd.Series, remarks: Remarks) -> NDArray[np.intp]:
    """A trial without a click still has a row, and so may the act of leaving."""
    described = ~np.all([table.blank(name) for name in CLICK_NAMES if name in table], axis=0)
    clicked = ~table.blank("find_time") if "find_time" in table else described
    beside_others = ~clicked & places.duplicated(keep=False).to_numpy()
    remedy = "The row describes a click, so it needs its time. Fill that in, or remove the row."
    refuse(table, "find_time", beside_others & described, remedy)
    if beside_others.any():
        remarks.cautions.append(
            f"Rows without a click, in trials that have other rows: {beside_others.sum():,}. "
            "They are not counted as finds."
        )
    return np.flatnonzero(clicked)


def _check_whole_trials(table: Table, keys: pd.DataFrame, places: pd.Series) -> None:
    begins = places != places.shift()
    numbering = keys.filter(["participant", "block", "trial"])
    same_number = (numbering == numbering.shift()).all(axis=1)
    if keys["trial"].nunique() > 1:
        for name in keys.columns.difference(numbering.columns):
            remedy = (
                "The row above is of the same trial, but has another value. For what differs "
                "between a trial's finds, use --column item_class=HEADING."
            )
            refuse(table, name, same_number & (keys[name] != keys[name].shift()), remedy)
    is_numbered = "order" in table and not keys.assign(n=table.cells("order")).duplicated().any()
    if not is_numbered:
        remedy = f"That trial has earlier rows too, with other trials between. {_RESTARTS}"
        refuse(table, "trial", begins & places.duplicated(), remedy)


def from_file(
    path: Path, mapping: Mapping[str, str], trials: Table, unselected: Table | None
) -> Clicks:
    """A second table has a row for each find. `unselected` are the trials before any --where."""
    if "trial" not in trials:
        raise ForageLabError(
            f"Finds are matched to trials by number, and {trials.path} has no trial "
            "column. Add one, name it with --column trial=HEADING, or leave out --finds."
        )
    # The finds may use our headings or the ones that the trials use.
    wanted = [
        replace(column, aliases=(trials.headings[column.name], *column.aliases))
        if column.name in trials
        else column
        for column in columns.FIND_FILE_COLUMNS
    ]
    # Unless it is named, `correct` may be a copy of the trial's.
    table = read_table(path, wanted, {"correct": ""} | dict(mapping))
    untimed = {"order", "item_class"} & table.headings.keys()
    if "find_time" not in table and "find_time" not in mapping:
        likely = hints.likely_times(table, lists=False)
        if likely or not untimed:
            remedy = (
                "Say which column holds the times of finds with --column find_time=HEADING. If "
                'only their order is known, do without times with "--column find_time=".'
            )
            raise hints.lacks(table, "find_time", remedy)
    if not len(table):
        raise ForageLabError(f"{path} has no finds under its header. Leave out --finds.")
    for name in columns.factors_in(trials):
        if heading := table.heading_like(trials.headings[name]):
            table = table.with_column(name, heading)
    if unselected:
        table = _of_selected(table, trials, unselected)
    return Clicks(table.only([*CLICK_NAMES, "correct"]), _match(table, trials), in_order=False)


def _of_selected(finds: Table, trials: Table, unselected: Table) -> Table:
    """The finds, less those of the trials that were left out."""
    names = [
        n for n in ("participant", "block", "condition", "trial") if n in finds and n in trials
    ]
    names += columns.factors_in(finds)

    def keys(table: Table) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([columns.cells_of(table, name) for name in names])

    every, kept = keys(unselected), keys(trials)
    if every.isin(kept).sum() > len(kept):
        raise ForageLabError(
            f"Some rows that --where leaves out are numbered like trials that it keeps, so "
            f"{finds.path} cannot be matched. For that column, add --column block=HEADING too."
        )
    return finds.without(np.flatnonzero(keys(finds).isin(every.difference(kept))).tolist())


def _match(table: Table, trials: Table) -> pd.Series:
    """For each find, the position of its trial."""
    keys, trial_keys = columns.read_keys(table), columns.read_keys(trials)
    shared = [name for name in keys if name in trial_keys]
    # One table's block may be the other's session, so it is used only if it must be.
    if "block" in shared and not trial_keys.duplicated(["participant", "trial"]).any():
        shared.remove("block")
    if trial_keys.duplicated(shared).any():
        lacking = " and ".join(name for name in trial_keys if name not in keys)
        raise ForageLabError(
            f"Trial numbers start again within a participant, so {table.path} needs the "
            f"{lacking} of each find too. Add that column."
        )
    places = keys.merge(trial_keys[shared].reset_index(), on=shared, how="left")["index"]
    source = trials.path.name
    unknown = ~keys["participant"].isin(trial_keys["participant"])
    remedy = f"{source} has no such participant. Check letter case and leading zeros."
    refuse(table, "participant", unknown, remedy)
    remedy = (
        f"{source} has no such trial for this {' and '.join(shared[:-1])}. "
        "Check that both tables number their trials alike."
    )
    refuse(table, "trial", places.isna(), remedy)
    return places.astype(int)

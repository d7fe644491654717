"""What PsychoPy and jsPsych files say about themselves.

Both have a row for every screen, instructions included. PsychoPy marks a row with the counters of
the loops that it is in, and jsPsych with its plugin, as `trial_type`.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forage_lab.core.errors import ForageLabError
from forage_lab.core.user_tables import Table
from forage_lab.exchange.trials.columns import factors_in
from forage_lab.exchange.trials.options import Options
from forage_lab.exchange.trials.remarks import Remarks

_COUNTER = ".thisN"
# The plugin, and the headings under which experimenters usually tag jsPsych's screens.
_TAGS = ("trial_type", "task", "phase", "screen", "test_part", "trial_part")
_DESIGN = ("condition", "n_items", "present", "targets", "found", "correct", "find_time")


def is_jspsych(table: Table) -> bool:
    return {"trial_type", "trial_index", "time_elapsed"} <= table.by_heading.keys()


def _loops(table: Table) -> pd.DataFrame:
    """For each of PsychoPy's loops, whether each row is in it."""
    counters = [heading for heading in table.by_heading if heading.endswith(_COUNTER)]
    inside = {name: [cell != "" for cell in table.by_heading[name]] for name in counters}
    return pd.DataFrame(inside, index=range(len(table)), dtype=bool)


def with_standard_columns(table: Table, options: Options) -> Table:
    """The table with those of our columns that the program has under headings of its own."""

    def adopt(name: str, heading: str) -> Table:
        is_free = heading in table.ignored and name not in table and not options.ignores(name)
        return table.with_column(name, heading) if is_free else table

    if is_jspsych(table) and options.rows == "trials":
        table = adopt("search_time", "rt")
    # Beside a search time, the mouse may only have given the response, so it must be named.
    if "search_time" not in table:
        table = adopt("find_time", "mouse.time")
    component, dot, _ = table.headings.get("find_time", "").rpartition(".time")
    if dot:
        for name in ("x", "y"):
            table = adopt(name, f"{component}.{name}")
        if options.classes:  # Otherwise each object's name would be a class of its own.
            table = adopt("item_class", f"{component}.clicked_name")
    loops = _loops(table)
    practice = loops[[name for name in loops if "prac" in name.casefold()]].any(axis=1)
    if practice.any() and "practice" not in table and not options.ignores("practice"):
        heading = next(name for name in loops if "prac" in name.casefold())
        table = table.with_column("practice", heading, practice.astype(str).tolist())
    return table


def other_screens(
    table: Table, timed: NDArray[np.bool_], options: Options, remarks: Remarks
) -> NDArray[np.bool_]:
    """The rows that the program's own columns show not to be searches."""
    if is_jspsych(table):
        timed = timed & _with_design(table, timed)
        marks = pd.DataFrame({tag: table.by_heading[tag] for tag in _TAGS if tag in table.ignored})
        _check_one_kind(table, marks[timed], options, remarks)
        alike = _with_design(table, timed)
    else:
        marks, alike = _loops(table), np.ones(len(table), dtype=bool)
        main = marks[timed & ~marks.filter(regex="(?i)prac").any(axis=1)]
        if partial := [name for name in main if main[name].nunique() > 1]:
            remarks.cautions.append(
                f"The trials come from different loops ({', '.join(partial)}). To keep one loop, "
                f'add --where "{partial[-1]}=*".'
            )
    if marks.columns.empty:
        return ~alike
    kinds = marks.groupby(list(marks)).ngroup()
    return ~(alike & kinds.isin(kinds[timed]).to_numpy())


def _with_design(table: Table, timed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Instructions have a response time too, but none of the columns that describe a search."""
    described = np.zeros(len(table), dtype=bool)
    for name in (*_DESIGN, *factors_in(table)):
        if name in table:
            filled = np.array([cell not in ("", "null", "undefined") for cell in table.cells(name)])
            if not filled.all():  # Otherwise it was added to every row.
                described |= filled
    return described if (described & timed).any() else np.ones(len(table), dtype=bool)


def _check_one_kind(table: Table, tags: pd.DataFrame, options: Options, remarks: Remarks) -> None:
    chosen = {table.heading_like(heading) for heading in options.where}
    for tag in tags:
        counts = tags[tag].value_counts()
        if len(counts) < 2 or tag in chosen:
            continue
        if tag == "trial_type" or "" in counts or any("prac" in v.lower() for v in counts.index):
            listed = ", ".join(f"{value or 'empty'} ({n:,})" for value, n in counts.head(8).items())
            likeliest = next(value for value in counts.index if value)
            raise ForageLabError(
                f"{table.path} looks like jsPsych's data, with a row for every screen. Rows with "
                f"a response time differ in {tag}: {listed}. Say which are searches, as in "
                f'--where "{tag}={likeliest}". You can give several.'
            )
        remarks.cautions.append(
            f"The trials differ in {tag}. If some are not searches, add --where {tag}=VALUE."
        )

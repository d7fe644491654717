"""Which clicks are finds, what is known of each, and whether they agree with their trials."""

from dataclasses import dataclass

import pandas as pd

from forage_lab.core.errors import ForageLabError
from forage_lab.exchange.trials import columns
from forage_lab.exchange.trials.clicks import Clicks
from forage_lab.exchange.trials.columns import refuse
from forage_lab.exchange.trials.options import Options
from forage_lab.exchange.trials.remarks import Remarks
from forage_lab.exchange.trials.selection import fits
from forage_lab.exchange.trials.trial_table import TrialTable


@dataclass(frozen=True)
class ClickDetails:
    values: pd.DataFrame  # Those of item_class, x and y that are known, for each click.
    is_find: pd.Series


def read_order(clicks: Clicks, options: Options, remarks: Remarks) -> pd.Series | None:
    """Each click's number, unless the rows alone give the order."""
    table = clicks.table
    if "order" in table:
        with remarks.attempt("order", insist=options.names("order") or "find_time" not in table):
            order = pd.Series(table.integers("order"))
            remedy = (
                "An earlier click of this trial has the same number. If trial numbers start again, "
                f"add --column block=HEADING. {columns.how_to_ignore('order')}"
            )
            refuse(table, "order", pd.concat([clicks.places, order], axis=1).duplicated(), remedy)
            return order
    return None


def read_details(clicks: Clicks, options: Options, remarks: Remarks) -> ClickDetails:
    table, values = clicks.table, pd.DataFrame(index=clicks.places.index)
    is_find = pd.Series(True, index=values.index)
    untimed = "find_time" not in table and "order" not in table  # Then these are all there is.
    if "correct" in table:
        is_find = columns.read_flags(table, "correct", needed=is_find).astype(bool)
    if options.classes:
        values["item_class"] = _chosen_classes(clicks, options)
        is_find &= values["item_class"] != ""
    elif "item_class" in table:
        with remarks.attempt("item_class", insist=untimed or options.names("item_class")):
            classes = columns.read_names(table, "item_class", allow_blank=True)
            remedy = "Fill it in or, if that click found nothing, name the targets with --class."
            refuse(table, "item_class", is_find & (classes == ""), remedy)
            values["item_class"] = classes
    if "x" in table or "y" in table:
        with remarks.attempt("x or y", insist=untimed or options.names("x") or options.names("y")):
            if lacking := [name for name in ("x", "y") if name not in table]:
                raise ForageLabError(
                    f"A position needs both x and y. Add --column {lacking[0]}=HEADING."
                )
            values = values.assign(**{n: table.numbers(n, allow_blank=True) for n in ("x", "y")})
    remarks.count("Clicks that are not finds", int((~is_find).sum()))
    return ClickDetails(values, is_find)


def _chosen_classes(clicks: Clicks, options: Options) -> pd.Series:
    """The class of each click on a target, and "" for any other."""
    if "item_class" not in clicks.table:
        raise ForageLabError("--class needs what was clicked: add --column item_class=HEADING.")
    names = columns.cells_of(clicks.table, "item_class")
    classes: dict[str, str] = {}
    for pattern in options.classes:
        if not (own := [name for name in names.unique() if fits(pattern, name)]):
            raise ForageLabError(
                f'{clicks.table.path}: nothing of the class "{pattern}" was clicked. These were: '
                f"{', '.join(names.unique()):.300}. Correct --class."
            )
        classes = dict.fromkeys(own, pattern.replace("*", "").strip("_- ") or "target") | classes
    return names.map(classes).fillna("")


def find_rows(
    clicks: Clicks,
    details: ClickDetails,
    times: pd.Series | None,
    order: pd.Series | None,
    trials: TrialTable,
) -> pd.DataFrame:
    """The finds as they will be stored: with their times or, failing that, their order."""
    rows = trials.rows[["trial", "participant"]].iloc[clicks.places].reset_index(drop=True)
    places = clicks.places[details.is_find]
    if times is None:
        turns = pd.Series(rows.index) if order is None else order
        rows["find"] = turns[details.is_find].groupby(places).rank()
    else:
        rows["find_time"] = times
        if (times % 1 > 0).any():  # Two finds may well fall in one whole second.
            remedy = "An earlier row has the same find. Remove one."
            again = rows[details.is_find].duplicated().reindex(rows.index, fill_value=False)
            refuse(clicks.table, "find_time", again, remedy)
    listed = places.value_counts().reindex(trials.rows.index, fill_value=0)
    for name, differs in (("targets", listed.gt), ("found", listed.ne)):
        if name in trials.rows and (wrong := differs(trials.rows[name]).fillna(False)).any():
            remedy = (
                f"Finds of that trial in {clicks.table.path.name}: {listed[wrong].iloc[0]}. "
                "Correct one or, if some clicks are not finds, name the targets with --class."
            )
            refuse(trials.source, name, wrong, remedy)
    return rows.join(details.values)[details.is_find]

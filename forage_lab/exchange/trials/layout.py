"""Which of our columns a table's layout uses, and whether it has all that it needs."""

import re
from collections.abc import Mapping

from forage_lab.analysis.dataset.imported import RESERVED_NAMES
from forage_lab.core.errors import ForageLabError
from forage_lab.core.import_preview import FACTOR
from forage_lab.core.user_tables import Table
from forage_lab.core.user_tables.lists import elements, is_list
from forage_lab.core.user_tables.table import heading_key
from forage_lab.exchange.trials import columns, hints
from forage_lab.exchange.trials.columns import CLICK_NAMES
from forage_lab.exchange.trials.files import Source
from forage_lab.exchange.trials.options import Options

MOST_FACTORS = 6
_HOW_FINDS_ARE_READ = (
    "There is no --finds FILE, so finds must be in this table, as lists or with one row each. For "
    "one row each, add --rows finds."
)


def laid_out(source: Source, mapping: Mapping[str, str], options: Options) -> Table:
    table = source.table
    for name, heading in mapping.items():
        if heading and name not in table:
            remedy = _HOW_FINDS_ARE_READ if name in CLICK_NAMES else f"Correct --column {name}."
            raise hints.lacks(table, heading, remedy)
    if "participant" not in table:
        raise hints.no_participant(table, several_files=len(source.files) > 1)
    table = _with_factors(table, options)
    table = _as_clicks(table, options) if options.rows == "finds" else _as_trials(table, options)
    if "search_time" in table or "onset" not in table:
        if options.names("end") and "search_time" not in table:
            raise hints.lacks(table, "onset", "An end needs a start. Add --column onset=HEADING.")
        table = table.ignoring("end")
    if "search_time" in table:
        # PsychoPy saves a list where it is told to keep all keys.
        cells = [_only_element(cell) for cell in table.cells("search_time")]
        table = table.with_column("search_time", table.headings["search_time"], cells)
    return table


def _only_element(cell: str) -> str:
    found = elements(cell) if is_list(cell) else None
    if found is None or len(found) > 1:
        return cell
    return found[0] if found else ""


def _with_factors(table: Table, options: Options) -> Table:
    if len(options.factors) > MOST_FACTORS:
        raise ForageLabError(f"The limit is {MOST_FACTORS} factors. Leave some out.")
    taken, headings = set(map(heading_key, RESERVED_NAMES)), set[str]()
    for wanted in options.factors:
        if (heading := table.heading_like(wanted)) is None:
            raise hints.lacks(table, wanted, "Correct --factor.")
        if heading == table.headings["participant"]:
            raise ForageLabError(f'"{heading}" holds the ids, so it cannot be a factor.')
        if heading in headings:
            continue
        headings.add(heading)
        name = re.sub(r"\W+", "_", heading).strip("_") or "factor"
        if heading == table.headings.get("condition") and heading_key(name) == "condition":
            continue  # The condition is a factor already.
        while heading_key(name) in taken:
            name += "_level"
        taken.add(heading_key(name))
        table = table.with_column(FACTOR + name, heading)
    return table


def _as_trials(table: Table, options: Options) -> Table:
    listed = [n for n in CLICK_NAMES if n in table and hints.holds_lists(table.cells(n))]
    for name in CLICK_NAMES:
        if name in table and name not in listed and options.names(name):
            raise ForageLabError(
                f'{table.path}: "{table.headings[name]}" holds no lists. {_HOW_FINDS_ARE_READ}'
            )
    # Lists of positions or classes alone may describe the display, unless the user names them.
    if "find_time" not in listed and not any(map(options.names, listed)):
        listed = []
    if "search_time" in table and any(
        len(elements(cell) or ()) > 1 for cell in filter(is_list, table.cells("search_time"))
    ):
        heading = table.headings["search_time"]
        raise ForageLabError(
            f'{table.path}: "{heading}" holds lists, but a search has one length. If they are the '
            f'times of finds, use --column "find_time={heading}" instead.'
        )
    return table.ignoring(*(name for name in CLICK_NAMES if name not in listed))


def _as_clicks(table: Table, options: Options) -> Table:
    if "trial" not in table:
        raise hints.lacks(
            table, "trial", "Finds are grouped by their trial. Name it with --column trial=HEADING."
        )
    if "find_time" not in table and not options.ignores("find_time"):
        keys = set(map(heading_key, columns.LOOSE_TIMES))
        evident = [heading for heading in table.ignored if heading_key(heading) in keys]
        if len(evident) == 1:
            return table.with_column("find_time", evident[0])
        if likely := hints.likely_times(table, lists=False):
            remedy = (
                "Say which column holds the times of finds with --column find_time=HEADING. "
                f'It may be "{likely[0]}". If only their order is known, do without times with '
                '"--column find_time=".'
            )
            raise hints.lacks(table, "find_time", remedy)
    if not any(name in table for name in CLICK_NAMES):
        remedy = "Say which column holds a find's time, order, class or position with --column."
        raise hints.lacks(table, "find_time or order", remedy)
    return table

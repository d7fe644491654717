"""From checked tables to a new folder in the study. An earlier import is never changed."""

import contextlib
import itertools
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from forage_lab.analysis.dataset import imported_store as store
from forage_lab.analysis.dataset.discovery import is_session
from forage_lab.analysis.dataset.imported import newest_first
from forage_lab.analysis.dataset.imported_store import Description, Import, ImportKind, Task
from forage_lab.core.errors import ForageLabError, invalid
from forage_lab.core.files import write_atomically
from forage_lab.core.import_preview import FACTOR, ColumnPreview
from forage_lab.core.progress import Progress
from forage_lab.exchange.drafts import draft_of
from forage_lab.exchange.trials.columns import factors_in
from forage_lab.exchange.trials.files import Source, read_source
from forage_lab.exchange.trials.options import Clock, Options, Rows
from forage_lab.exchange.trials.reading import Reading, interpret
from forage_lab.exchange.trials.remarks import Remarks
from forage_lab.exchange.trials.summary import column_previews, summary_lines
from forage_lab.exchange.trials.units import WORDS, Unit
from forage_lab.study.withdrawn import Withdrawn


@dataclass(frozen=True)
class ImportOutcome:
    folder: Path
    new: bool  # False if the study had exactly this import already.
    summary: list[str]  # How the files were read.
    cautions: list[str]
    columns: Sequence[ColumnPreview] = ()


_STEPS = 4  # Reading, interpreting, writing and checking.


class LayoutError(ForageLabError):
    """The files could be opened, but not understood. `columns` says what was seen in them."""

    def __init__(self, message: str, columns: Sequence[ColumnPreview]) -> None:
        super().__init__(message)
        self.columns = columns


def import_trials(
    trials_file: Path | str | Iterable[Path | str],
    study: Path | str,
    finds_file: Path | str | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    factors: Sequence[str] = (),
    rows: Rows = "trials",
    where: Mapping[str, str | Sequence[str]] | None = None,
    classes: Sequence[str] = (),
    clock: Clock | None = None,
    file_names: str | None = None,
    time_unit: Unit | None = None,
    travel: float | None = None,
    items: int | None = None,
    item_time: float | None = None,
    name: str | None = None,
    simulated: bool = False,
    preview: bool = False,
    progress: Progress = lambda done, total: None,
) -> ImportOutcome:
    """Add another lab's trials to a study, as a cohort of their own.

    Parameters
    ----------
    trials_file : Path or list of Path
        A CSV, TSV, xlsx or JSON table, a folder of them, or a list of either.
    study : Path
        The study's folder. It is made if necessary.
    finds_file : Path, optional
        A second table, with one row per find.
    columns : mapping of str to str, optional
        The files' headings by Forage Lab's column names, as in ``{"search_time": "leaveT"}``.
        A column that is mapped to "" is not read.
    factors : list of str, optional
        The headings of the design's factors. Each becomes a column of the trials.
    rows : {"trials", "finds"}, default "trials"
        What each row of `trials_file` is.
    where : mapping of str to str or list of str, optional
        Keep only the rows that have one of these values under each heading. A * is any text.
    classes : list of str, optional
        The classes of target, such as "red*". Clicks on anything else are not finds.
    clock : {"trial", "session", "intervals"}, optional
        Whether find times count from the start of the search, on the clock of the `onset`
        column, or from the find before. By default, whichever of the first two fits.
    file_names : str, optional
        Columns that the files' names hold, as in ``"{participant}_{condition}_*"``.
    time_unit : {"s", "ms", "min"}, optional
        The unit of the files' times. By default, the heading's unit or seconds.
    travel : float, optional
        Seconds between searches, which rates and the ideal observer need. By default, each
        trial's is read from a `travel` column, if there is one.
    items : int, optional
        Items per display, for the ideal observer. By default, `n_items`, or else 40.
    item_time : float, optional
        Seconds the ideal observer spends on each item. By default, it is fitted.
    name : str, optional
        The import's name. By default, that of the file, or of the folder of several files.
    simulated : bool, default False
        Label the data as simulated in every report and export.
    preview : bool, default False
        Read and check everything, but store nothing.
    progress : callable, optional
        Called with the number of steps done and their total.

    Returns
    -------
    ImportOutcome
        The import's `folder`, whether it is `new`, a `summary` of how the files were read, any
        `cautions`, and how each of the files' `columns` was read.

    Raises
    ------
    ForageLabError
        If a table or an option cannot be used. Nothing is then imported.
    """
    study, finds_file = Path(study), Path(finds_file) if finds_file else None
    paths = [Path(trials_file)] if isinstance(trials_file, str | os.PathLike) else trials_file
    try:
        given = {} if items is None else {"items": items}
        task = Task(travel=travel, item_time=item_time, **given)
    except ValidationError as error:
        raise invalid("The options, whose times are always in seconds,", error) from None
    if is_session(study):
        raise ForageLabError(f"{study} is a session's record. Import into its study's folder.")
    mapping = dict(columns or {})
    if travel is not None and mapping.setdefault("travel", ""):
        raise ForageLabError("Give either --travel or a column of travel times, not both.")
    if finds_file and rows == "finds":
        raise ForageLabError("This table holds the finds, one per row. Leave out --finds.")
    selection = {heading: _listed(values) for heading, values in (where or {}).items()}
    options = Options(
        mapping, _listed(factors), rows, selection, _listed(classes), clock, file_names, time_unit
    )
    remarks = Remarks()
    source = read_source(list(map(Path, paths)), finds_file, options, remarks)
    progress(1, _STEPS)
    try:
        reading = interpret(source, finds_file, options, remarks)
    except ForageLabError as error:
        seen = column_previews(source.table, source.table.headings)
        raise LayoutError(str(error), seen) from None
    progress(2, _STEPS)

    earlier = _earlier_imports(study)
    number = max((old.description.number for old in earlier), default=0) + 1
    task = task if items else _with_display_size(task, reading)
    kind: ImportKind = "simulated" if simulated else reading.trials.kind
    description = _describe(source, finds_file, reading, remarks, task, kind, number)
    trials = reading.trials.rows.rename(columns=lambda column: column.removeprefix(FACTOR))
    new = Import(_free_folder(study, name or source.name), description, trials, reading.finds)
    cautions = [*remarks.cautions, *remarks.unstored]
    new, same = _beside_earlier(new, earlier, study, cautions)
    previews = column_previews(source.table, description.headings)
    summary = summary_lines(new, previews)
    if not same and not preview:
        with draft_of(new.folder, store.DESCRIPTION_FILE) as draft:
            for file, text in new.files().items():
                write_atomically(draft / file, text)
            progress(3, _STEPS)
            store.read_import(draft)  # Nothing is accepted that analysis could not read.
    progress(_STEPS, _STEPS)
    return ImportOutcome((same or new).folder, not same, summary, cautions, previews)


def _listed(values: str | Sequence[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def _with_display_size(task: Task, reading: Reading) -> Task:
    rows = reading.trials.rows
    sizes = set(rows["n_items"][rows["exclusion"] == ""]) if "n_items" in rows else set()
    if len(sizes) == 1:
        with contextlib.suppress(ValidationError):  # The observer has no display of that size.
            return Task(travel=task.travel, item_time=task.item_time, items=int(sizes.pop()))
    return task


def _describe(
    source: Source,
    finds_file: Path | None,
    reading: Reading,
    remarks: Remarks,
    task: Task,
    kind: ImportKind,
    number: int,
) -> Description:
    files = {"trials": source.label}
    if finds_file:
        files["finds"] = finds_file.name
    return Description(
        number=number,
        kind=kind,
        task=task,
        fingerprint=reading.fingerprint,
        files=files,
        headings=reading.headings,
        units={column: WORDS[unit][0] for column, unit in reading.units.items()},
        cautions=remarks.cautions,
        notes=remarks.notes,
        factors=[name.removeprefix(FACTOR) for name in factors_in(reading.trials.source)],
        ends_at_last_find=reading.ends_at_last_find,
    )


def _beside_earlier(
    new: Import, earlier: list[Import], study: Path, cautions: list[str]
) -> tuple[Import, Import | None]:
    """The import without whoever withdrew, and the earlier one that is the same, if any."""
    related = [
        old
        for old in earlier
        if new.replaces(old)
        or new.people & old.people
        or new.description.fingerprint == old.description.fingerprint
    ]
    # Only in data that were here before is a withdrawn id known to be the same person.
    withdrawn = set(filter(Withdrawn.of(study).has_imported_id, set(new.trials["participant"])))
    # Whoever is still in the earlier import only shares an id with the person who withdrew.
    withdrawn -= {person for old in related for person in old.trials["participant"]}
    if withdrawn and related:
        new = _without(new, withdrawn)
        cautions.append(f"Participants who withdrew, and stay out: {len(withdrawn)}.")
    elif withdrawn:
        cautions.append(
            f"Someone withdrew under the id {', '.join(sorted(withdrawn))}. If this is the same "
            "person, run `forage-lab withdraw --import NAME` again."
        )
    replaced = [old for old in related if new.replaces(old)]
    if any(old not in replaced and new.people & old.people for old in related):
        cautions.append("Some of these people are in another import of this study too.")
    if replaced and new.has_same_content(replaced[0]):
        return new, replaced[0]
    if replaced:
        cautions.append(f"This counts instead of {replaced[0].folder}, which is kept as it is.")
    return new, None


def _free_folder(study: Path, wanted: str) -> Path:
    stem = re.sub(r"[\W_]+", "-", wanted.lower())[:40].strip("-") or "data"
    names = (stem if number == 1 else f"{stem}-{number}" for number in itertools.count(1))
    folders = (study / store.IMPORTS_FOLDER / name for name in names)
    return next(folder for folder in folders if not folder.exists())


def _earlier_imports(study: Path) -> list[Import]:
    imports = []
    for folder in store.import_folders(study):
        with contextlib.suppress(ForageLabError):  # Analysis names it, and does not count it.
            imports.append(store.read_import(folder))
    return newest_first(imports)


def _without(new: Import, people: set[str]) -> Import:
    trials = new.trials[~new.trials["participant"].isin(people)]
    finds = None if new.finds is None else new.finds[~new.finds["participant"].isin(people)]
    return replace(new, trials=trials, finds=finds)

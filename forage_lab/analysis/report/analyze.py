"""From a folder of sessions to a folder of results."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from forage_lab.analysis import WORKER_MODULES
from forage_lab.analysis.blocks import Builder, Chapter, Context, Plot, Section
from forage_lab.analysis.dataset import Cohort, load_study
from forage_lab.analysis.dataset.amended import WithdrawalGuard
from forage_lab.analysis.dataset.discovery import is_session
from forage_lab.analysis.dataset.imported_store import DESCRIPTION_FILE
from forage_lab.analysis.dataset.loading import MANY_SESSIONS
from forage_lab.analysis.rendering import Pictures, render
from forage_lab.analysis.report import conduct, gaze, participants, quality, repeated_sessions
from forage_lab.analysis.report.contents import report_of
from forage_lab.analysis.report.figure_files import write_figures
from forage_lab.analysis.report.page import write_page
from forage_lab.analysis.report.results_file import RESULTS_FILE, write_results
from forage_lab.analysis.report.table_files import write_tables
from forage_lab.analysis.style import journal_style, stamp
from forage_lab.core.errors import ForageLabError
from forage_lab.core.progress import Progress
from forage_lab.core.record.header import HEADER_FILE
from forage_lab.core.shared_work import Job, sharing_work
from forage_lab.study.derived import ANALYSIS

REPORT_FILE = "report.html"
_READ, _ANALYSED, _DRAWN, _DONE = 40, 80, 95, 100  # Per cent of the way.
_CREEP_EVERY_S = 1.0
_USUAL_FIGURES = 12  # How many there will be is not known until the analyses have run.


@dataclass
class _Percent:
    progress: Progress
    reached: int = -1
    when: float = 0.0

    def reach(self, percent: float) -> None:
        if int(percent) > self.reached:
            self.reached, self.when = int(percent), time.monotonic()
            self.progress(self.reached, _DONE)

    def creep(self) -> None:
        """A large study's fits take many jobs between one figure and the next."""
        if time.monotonic() - self.when > _CREEP_EVERY_S:
            self.reach(min(self.reached + 1, _DRAWN))


def analyze(
    path: str | Path, out: str | Path, progress: Progress | None = None, **options: Any
) -> Path:
    """Analyse a study or a session, and save the report, tables and figures.

    Parameters
    ----------
    path
        The folder of a study or a session.
    out
        The folder for the results.
    progress
        Called with the percentage done, and 100.
    **options
        Options of a paradigm's analyses, such as `parameters` for a map search.

    Returns
    -------
    Path
        The report, an HTML file in `out`.
    """
    out, percent = Path(out), _Percent(progress or (lambda done, total: None))
    if record := next(filter(is_session, [out.resolve(), *out.resolve().parents]), None):
        raise ForageLabError(
            f"{record} is a session's record, which analysis never changes. Choose another --out."
        )
    if (out / DESCRIPTION_FILE).exists():
        raise ForageLabError(
            f"{out} holds an import, which analysis never changes. Choose another --out."
        )
    guard = WithdrawalGuard(path)
    with sharing_work(WORKER_MODULES, worthwhile=_is_large(Path(path))) as work:
        study = load_study(path, lambda done, total: percent.reach(_READ * done / total))
        reports = [report_of(cohort.paradigm) for cohort in study.cohorts if not cohort.set_aside]
        for name, value in options.items():
            if value and not any(name in report.options for report in reports):
                raise ForageLabError(f"No analysis of {path} takes --{name}, so leave it out.")
        work.after_job = percent.creep
        context, drawn = Context(study, options), dict[Plot, Job[Pictures]]()

        def start_drawing(section: Section) -> None:
            for plot in section.plots:
                drawn[plot] = work.add(partial(render, plot.figure, plot.photographic))
            percent.reach(_READ + (_ANALYSED - _READ) * min(len(drawn) / _USUAL_FIGURES, 1))

        chapters = [build_chapter(cohort, context, start_drawing) for cohort in study.cohorts]
        study = replace(study, cohorts=[chapter.cohort for chapter in chapters])
        chapters = [chapter for chapter in chapters if not chapter.cohort.set_aside]
        with guard.publishing(study, out, ANALYSIS) as draft:
            while work.do_next():
                done = sum(job.outcome.done() for job in drawn.values())
                percent.reach(_ANALYSED + (_DRAWN - _ANALYSED) * done / max(len(drawn), 1))
            tables = write_tables(study, draft)  # While the workers finish their last figures.
            pictures = {plot: job.result() for plot, job in drawn.items()}
            figures = write_figures(chapters, pictures, draft)
            files = [*tables, *(file for own in figures.values() for file in (own.png, own.pdf))]
            write_results(study, chapters, files, draft / RESULTS_FILE)
            write_page(study, chapters, figures, draft / REPORT_FILE)
    percent.reach(_DONE)
    return out / REPORT_FILE


def _is_large(path: Path) -> bool:
    return any(islice(path.rglob(HEADER_FILE), MANY_SESSIONS - 1, None))


def build_chapter(
    cohort: Cohort, context: Context, on_section: Callable[[Section], None] = lambda _: None
) -> Chapter:
    """Run every analysis of one cohort. `on_section` gets each section as soon as it is ready."""
    if cohort.set_aside:
        return Chapter(cohort, [])
    sections, steps = [], builders(cohort.paradigm)
    # The matrices are small, so further threads would only spin and take the workers' cores.
    with journal_style(), threadpool_limits(1):
        for build in steps:
            built = []
            for section in build(cohort, context):
                for plot in section.plots:
                    stamp(plot.figure, cohort)
                on_section(section)
                built.append(section)
            cohort = _with_results(cohort, built)
            sections += built
    return Chapter(cohort, sections)


def _with_results(cohort: Cohort, sections: Sequence[Section]) -> Cohort:
    files = [file for section in sections for file in section.files]
    cohort = cohort.with_columns(column for section in sections for column in section.columns)
    return replace(
        cohort,
        tables={**cohort.tables, **{file.name: file.rows for file in files}},
        columns={**cohort.columns, **{file.name: file.columns for file in files}},
    )


def builders(paradigm: str) -> list[Builder]:
    """A paradigm's results, then what every report has, and last the methods."""
    own, common = report_of(paradigm), (participants.sections, quality.sections, conduct.sections)
    results = (*own.results, gaze.sections, repeated_sessions.sections)
    return [*results, *common, *own.methods, gaze.methods]

"""The six steps of a study, and which of them comes next. No log is read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from forage_lab.analysis.wording import counted
from forage_lab.core.errors import ForageLabError
from forage_lab.core.record.events import EVENTS_FILE
from forage_lab.panel.logic.study import StudyFolder
from forage_lab.study.amendments import Amendments
from forage_lab.study.freezing import Freeze
from forage_lab.study.local import read_local
from forage_lab.study.plan import Plan
from forage_lab.study.roster import open_places

STEPS = ("Protocol", "Rig", "Pilot", "Freeze", "Run", "Results")


@dataclass(frozen=True)
class Step:
    state: Literal["done", "skipped", "open"]
    caption: str = ""


def steps_of(study: StudyFolder, *, fits: bool = True) -> dict[str, Step]:
    """Those that this study needs, in order. `fits` says whether its task can run on its rig."""
    has_only_data = not study.protocol_file.exists() and (
        study.session_folders() or study.imports()
    )
    try:
        if has_only_data:
            return _steps_of_an_analysis(study)
        return _steps_of_an_experiment(study, fits=fits)
    except ForageLabError:  # A file is damaged, and the pages that need it say which.
        return dict.fromkeys(STEPS, Step("open"))


def next_step(steps: Mapping[str, Step]) -> str:
    return next((title for title, step in steps.items() if step.state == "open"), STEPS[-1])


def _steps_of_an_analysis(study: StudyFolder) -> dict[str, Step]:
    """Its computer may all the same follow booths, or sessions that a terminal starts."""
    follows = study.rig_file.exists() or read_local(study.path).shared
    unneeded = ("Protocol", "Rig", "Run") if follows else ("Protocol",)
    return dict.fromkeys(unneeded, Step("skipped", "Not needed to analyse")) | {
        "Results": _results(study)
    }


def _steps_of_an_experiment(study: StudyFolder, *, fits: bool) -> dict[str, Step]:
    plan, in_booth = Plan.read(study.path), bool(read_local(study.path).booth)
    headers = study.headers().values()
    pilots = sum(header.kind == "pilot" for header in headers)
    sessions = sum(h.kind == "real" or bool(plan and plan.governs(h)) for h in headers)
    frozen = (study.path / Freeze.FILE).exists()
    finished = study.options().collection_finished or bool(plan and not open_places(study.path))
    has_begun, runs_elsewhere = bool(sessions) or finished, study.is_dealt_to_booths()
    steps = {
        "Protocol": _protocol(study),
        "Rig": _rig(study, needed=not (finished or runs_elsewhere), fits=fits),
        "Pilot": _optional(_count(pilots, "pilot"), passed=frozen or has_begun or runs_elsewhere),
        "Freeze": _optional("Frozen" if frozen else "", passed=has_begun),
        "Run": Step("done" if finished else "open", _count(sessions, "session")),
        "Results": _results(study),
    }
    if in_booth and not frozen:  # Only the study's own folder can be frozen.
        del steps["Freeze"]
    return steps


def _protocol(study: StudyFolder) -> Step:
    try:
        return Step("done", study.protocol().name)
    except ForageLabError:
        return Step("open", "Has a mistake" if study.protocol_file.exists() else "")


def _rig(study: StudyFolder, *, needed: bool, fits: bool) -> Step:
    if needed and not fits:
        return Step("open", "Cannot run the task")
    try:
        return Step("open", "Only assumed") if study.rig().assumed else Step("done", "Measured")
    except ForageLabError:
        return Step("open") if needed else Step("skipped", "Not needed here")


def _optional(achieved: str, *, passed: bool) -> Step:
    if achieved:
        return Step("done", achieved)
    return Step("skipped", "Skipped") if passed else Step("open")


def _results(study: StudyFolder) -> Step:
    if not study.report_file.exists():
        return Step("open")
    logs = (folder / EVENTS_FILE for folder in study.session_folders())
    sources = [*logs, *study.imports(), study.path / Amendments.FILE]
    written = study.report_file.stat().st_mtime
    if any(source.exists() and source.stat().st_mtime > written for source in sources):
        return Step("open", "Report is out of date")
    return Step("done", "Analysed")


def _count(number: int, thing: str) -> str:
    return counted(number, thing) if number else ""

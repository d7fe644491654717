"""Running a session in the real window. All that can be refused is, before the window opens."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from forage_lab.catalog import PARADIGMS, protocol_of
from forage_lab.paradigm import Progress
from forage_lab.protocol import Protocol, Rig
from forage_lab.record import Event, Recorder, read_session
from forage_lab.runner.session import SessionRunner, check_resumable, make_setup
from forage_lab.runner.stage import VirtualStage
from forage_lab.study.enrolment import Enrolment
from forage_lab.window.screens import screen_size, window_size


@dataclass(frozen=True)
class Onlooker:
    """Whoever started the session. `watch` is called between presses, so it must not block."""

    watch: Callable[[Event], None]
    notify: Callable[[str], None]
    progress: Progress


@dataclass(frozen=True)
class Run:
    folder: Path
    status: str


def start_session(enrolment: Enrolment, rig: Rig, onlooker: Onlooker, speed: float = 1.0) -> Run:
    enrolment.check()
    protocol = enrolment.protocol
    return _run(protocol, rig, enrolment.study, lambda: enrolment.create(rig), onlooker, speed)


def resume_session(folder: Path, rig: Rig | None, onlooker: Onlooker, speed: float = 1.0) -> Run:
    """Carry on, on the rig that was last used unless another is given."""
    session = read_session(folder, predictions=False)
    check_resumable(session)
    later_rigs = [e["rig"] for e in session.events if e["type"] == "session_resume"]
    rig = rig or Rig.model_validate([session.header.rig, *later_rigs][-1])
    speed = speed if session.header.forager else 1.0
    study = folder.resolve().parents[1]
    return _run(protocol_of(session.header), rig, study, lambda: Recorder(folder), onlooker, speed)


def _run(
    protocol: Protocol,
    rig: Rig,
    study: Path,
    open_record: Callable[[], Recorder],
    onlooker: Onlooker,
    speed: float,
) -> Run:
    paradigm, screen = PARADIGMS[protocol.paradigm], screen_size(rig.screen)
    rehearsal = VirtualStage(window_size(rig, screen), screen.width)
    paradigm.prepare(protocol, onlooker.progress)
    setup = make_setup(protocol, rig, rehearsal, study, protocol.groups[0], seed=0)
    for notice in paradigm.task(setup).notices:
        onlooker.notify(notice)

    from forage_lab.window.stage import WindowStage  # Loading PsychoPy takes seconds.

    with WindowStage(rig, protocol.text, speed) as stage, open_record() as recorder:
        status = SessionRunner(recorder, stage, rig=rig, watch=onlooker.watch).run()
    if recorder.rescue_cause:
        onlooker.notify(
            f"{recorder.rescue_cause}. Nothing is lost: the whole session is in {recorder.folder}. "
            "Copy its sub- folder back into the study."
        )
    return Run(recorder.folder, status)

"""Running a session in the real window. Every check is made before the session exists."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from forage_lab.core.catalog import protocol_of
from forage_lab.core.discovery import paradigm_named
from forage_lab.core.monitors import window_size
from forage_lab.core.progress import Progress
from forage_lab.core.protocol import Protocol, Rig
from forage_lab.core.record import Event, Kind, Recorder, read_session
from forage_lab.core.text.check import check_text
from forage_lab.devices.choice import devices_of
from forage_lab.devices.guard import Devices
from forage_lab.runner.consent import obtain_consent
from forage_lab.runner.resuming import check_resumable, rig_for_resuming
from forage_lab.runner.session import SessionRunner, rehearsal_setup
from forage_lab.runner.stage import Stage
from forage_lab.study.backup import back_up
from forage_lab.study.enrolment import Enrolment
from forage_lab.study.folders import study_of
from forage_lab.study.freezing import deviations
from forage_lab.study.materials import materials_of
from forage_lab.study.shared_copy import copying_to_shared_folder
from forage_lab.study.synced import sync_warning
from forage_lab.window.awake import screen_awake
from forage_lab.window.screens import screen_size


@dataclass(frozen=True)
class SessionCallbacks:
    """Whoever started the session. `watch` is called between presses, so it must not block."""

    watch: Callable[[Event], None]
    notify: Callable[[str], None]
    progress: Progress


@dataclass(frozen=True)
class Run:
    folder: Path
    status: str


def start_session(
    enrolment: Enrolment, rig: Rig, callbacks: SessionCallbacks, speed: float = 1.0
) -> Run:
    enrolment.check()
    enrolment.review_peers(callbacks.progress)
    _rehearse(enrolment.protocol, rig, enrolment.study, enrolment.kind, callbacks)

    def open_record(stage: Stage) -> Recorder:
        return obtain_consent(enrolment, stage, callbacks.notify).create(rig)

    return _run(enrolment.protocol, rig, open_record, callbacks, speed, enrolment.forager)


def resume_session(
    folder: Path, rig: Rig | None, callbacks: SessionCallbacks, speed: float = 1.0
) -> Run:
    """Carry on, even if a device no longer opens: the session is worth more than the device."""
    session = read_session(folder, predictions=False)
    check_resumable(session)
    header, protocol = session.header, protocol_of(session.header)
    materials_of(protocol.paradigm).check_resumable(session, callbacks.progress)
    rig = rig or rig_for_resuming(session, callbacks.notify)
    _rehearse(protocol, rig, study_of(folder, header.kind), header.kind, callbacks)
    speed = speed if header.forager else 1
    return _run(
        protocol, rig, lambda _: Recorder(folder), callbacks, speed, header.forager, resuming=True
    )


def _rehearse(
    protocol: Protocol, rig: Rig, study: Path, kind: Kind, callbacks: SessionCallbacks
) -> None:
    """Build the task for this screen with no window, to raise its errors and give its notices."""
    paradigm, screen = paradigm_named(protocol.paradigm), screen_size(rig.screen)
    window = window_size(rig, screen)
    materials_of(protocol.paradigm).prepare(protocol, callbacks.progress)
    setup = rehearsal_setup(protocol, rig, window, screen, study, kind)
    task = paradigm.task(setup)
    check_text(paradigm, setup)
    for notice in task.notices:
        callbacks.notify(notice)
    for change in deviations(study, protocol, kind):
        callbacks.notify(f"Differs from the frozen study: {change}")
    if warning := sync_warning(study):
        callbacks.notify(str(warning))


def _run(
    protocol: Protocol,
    rig: Rig,
    open_record: Callable[[Stage], Recorder],
    callbacks: SessionCallbacks,
    speed: float,
    forager: str | None,
    *,
    resuming: bool = False,
) -> Run:
    from forage_lab.window.stage import WindowStage  # Loading PsychoPy takes seconds.

    def keep_backup() -> None:
        if problem := back_up(study, recorder.folder):
            callbacks.notify(problem)

    # A clock that runs fast is no use to a device.
    kinds = devices_of(rig, simulated=bool(forager)) if speed == 1 else []
    with (
        contextlib.ExitStack() as afterwards,
        screen_awake(),
        WindowStage(rig, protocol.text, speed) as stage,
        Devices(kinds, rig, stage, required=not resuming) as devices,
        open_record(stage) as recorder,
    ):
        stage.repeat_reports()  # The consent form may have taken them, and it logs nothing.
        study = study_of(recorder.folder, recorder.header.kind)
        afterwards.callback(keep_backup)  # Once the window has closed, however the session ends.
        # The devices close first, so that their files are complete when they are copied.
        with copying_to_shared_folder(study, recorder.folder, callbacks.notify), devices:
            listener = devices if speed == 1 else None
            status = SessionRunner(
                recorder, stage, rig=rig, watch=callbacks.watch, listener=listener
            ).run()
    if recorder.rescue_cause:
        callbacks.notify(
            f"{recorder.rescue_cause}. Nothing is lost: the whole session is in {recorder.folder}. "
            "Bring it back into the study with `forage-lab collect`."
        )
    return Run(recorder.folder, status)

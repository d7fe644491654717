"""Running one session: the loop that serves a task's script from a stage, into a record."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from forage_lab.core.catalog import protocol_of
from forage_lab.core.discovery import paradigm_named
from forage_lab.core.errors import ForageLabError
from forage_lab.core.forms.course import SessionForms
from forage_lab.core.protocol import Protocol, Rig
from forage_lab.core.record import Event, Kind, Recorder, TrialEvents, event, read_session
from forage_lab.core.record.header import software_versions, wall_clock
from forage_lab.core.scene import Size
from forage_lab.core.script import (
    AskFlaw,
    BetweenTrials,
    Input,
    Listen,
    Prepare,
    Release,
    Request,
    Result,
    Script,
    Show,
    Sync,
    Update,
    check_event,
    show_page,
)
from forage_lab.core.simulated_input import SimulatedInput
from forage_lab.core.task import USUAL_GAMMA, Forager, Setup, Task
from forage_lab.runner.console import Console, Stop
from forage_lab.runner.listener import Listener
from forage_lab.runner.stage import Stage, VirtualStage
from forage_lab.study.amendments import Amendments
from forage_lab.study.enrolment import readable_sessions
from forage_lab.study.folders import study_of
from forage_lab.study.returning import sessions_before


def make_setup(
    protocol: Protocol, rig: Rig, stage: Stage, study: Path, kind: Kind, condition: str, seed: int
) -> Setup[Any]:
    companion = paradigm_named(protocol.paradigm).companion
    amendments = Amendments.of(study)
    # Simulated sessions must never inform a real one.
    related = [
        session
        for session in (readable_sessions(study, companion.paradigm) if companion else ())
        if session.header.kind in ("real", kind) and not amendments.exclusion(session.header)
    ]
    degree = rig.pixels_per_degree(stage.screen_width)
    gamma = rig.gamma or (USUAL_GAMMA if rig.assumed else None)
    return Setup(protocol, condition, seed, stage.size, degree, related, study, gamma)


def rehearsal_setup(
    protocol: Protocol, rig: Rig, window: Size, screen: Size, study: Path, kind: Kind = "real"
) -> Setup[Any]:
    """For building the task with no window open, to learn whether it could run in this one."""
    stage = VirtualStage(window, screen.width)
    return make_setup(protocol, rig, stage, study, kind, protocol.groups[0], seed=0)


class SessionRunner:
    """Runs a new session, or resumes one. Only the log tells them apart."""

    def __init__(
        self,
        recorder: Recorder,
        stage: Stage,
        *,
        rig: Rig | None = None,
        watch: Callable[[Event], None] = lambda event: None,
        forager: Callable[[Setup[Any]], Forager] | None = None,
        listener: Listener | None = None,
    ) -> None:
        """`rig` and `forager` replace those that the session's header names.

        With a `listener`, the stage's clock is taken to be the machine's, and is logged.
        """
        header = recorder.header
        self._stage, self._watch = stage, watch
        self._rig = rig or Rig.model_validate(header.rig)
        self._past = read_session(recorder.folder)
        self._trial_events: list[Event] = []
        if not self._past.resumable:
            raise ForageLabError(f"{recorder.folder} has ended: there is nothing to resume.")
        protocol = protocol_of(header)
        paradigm, study = paradigm_named(protocol.paradigm), study_of(recorder.folder, header.kind)
        setup = make_setup(
            protocol, self._rig, stage, study, header.kind, header.condition, header.seed
        )
        self._setup = replace(setup, session=header.session, earlier=sessions_before(study, header))
        self._forms = SessionForms(protocol, setup.window, header.session)
        self._task: Task = paradigm.task(self._setup)
        if forager is None and header.forager:
            forager = paradigm.foragers[header.forager]
        self._simulated = SimulatedInput(forager(self._setup), self._setup) if forager else None
        self._console = Console(
            stage,
            recorder,
            protocol,
            self._seen,
            self._past.duration,
            simulated=bool(forager),
            listener=listener,
        )

    def run(self) -> str:
        """Play until the task ends or is stopped, and return the session's status."""
        console, forms, history = self._console, self._forms, self._past.events
        status, details = self._past.outcome or "stopped", {}
        try:
            self._begin()
            if self._past.outcome:
                ending = self._serve(forms.resume_after_task(history))
            else:
                ending = self._serve(forms.with_task(self._task, history))
                status = ending.outcome
                console.log_now("task_end", **forms.end_of_task(ending))
                console.sync()
            self._serve(forms.after_task(history))
            console.finished = True
            self._serve(forms.touchable(show_page("debriefing", ending.debriefing)))
        except Stop as stop:
            details = {"by": str(stop)}
        except KeyboardInterrupt:
            details = {"by": "interrupt"}
        except Exception as error:
            status, details = "failed", {"error": f"{type(error).__name__}: {error}"}
            raise
        finally:
            console.end(status=status, **details)
        return status

    def _begin(self) -> None:
        past, setup = self._past, self._setup
        if self._simulated:
            for earlier in past.events:
                self._simulated.forager.react(earlier)
        facts: dict[str, Any] = {
            "clock": wall_clock(),
            "window": setup.window._asdict(),
            "pixels_per_degree": setup.pixels_per_degree,
            "notices": list(self._task.notices),
        }
        if past.events:
            last = past.trials[-1] if past.trials else None
            broken = last.start["trial"] if last and not last.first("search_end") else None
            rig = self._rig.model_dump(mode="json")
            facts |= {"broken_trial": broken, "rig": rig, "software": software_versions()}
        self._console.begin(
            event("session_resume" if past.events else "session_start", past.duration, **facts)
        )

    def _serve(self, script: Script[Result]) -> Result:
        answer = None
        while True:
            try:
                request = script.send(answer)
            except StopIteration as end:
                return end.value
            answer = self._answer(request)

    def _answer(self, request: Request) -> Input | Release | float | str | None:
        match request:
            case dict():
                check_event(request)
                self._console.log(request)
            case Listen():
                return self._listen(request)
            case Show(scene, at):
                return self._console.show(scene, at)
            case Update(scene):
                self._console.update(scene)
            case Prepare(scene):
                self._stage.prepare(scene)
                self._stage.rest()
            case Sync():
                self._console.sync()
            case BetweenTrials(participant_pauses):
                self._console.between_trials(participant_pauses=participant_pauses)
            case AskFlaw():
                return TrialEvents(self._trial_events).flaw
            case _:
                raise ForageLabError(
                    f"The task yielded {request!r:.80}, which is neither a request nor an event. "
                    "A step such as show_page is run with `yield from`."
                )
        return None

    def _listen(self, request: Listen) -> Input | Release | None:
        if self._simulated is None:
            return self._console.listen(request.until, releases=request.releases)
        answered, answer = self._simulated.answer(request)
        # Whoever is watching a simulated participant can stop it, but cannot play for it.
        while self._console.listen(answered) is not None:
            pass
        return answer

    def _seen(self, event: Event) -> None:
        if event["type"] == "trial_start":
            self._trial_events = []
        self._trial_events.append(event)
        self._watch(event)
        if self._simulated:
            self._simulated.see(event)

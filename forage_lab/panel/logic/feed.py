"""A session as its log stands so far. Each look costs only what was added since the last."""

import contextlib
from pathlib import Path

from forage_lab.core.catalog import protocol_of
from forage_lab.core.discovery import paradigm_named
from forage_lab.core.errors import ForageLabError
from forage_lab.core.protocol import Rig
from forage_lab.core.record import (
    Command,
    Event,
    Header,
    LogTail,
    Session,
    TrialEvents,
    is_running,
    read_header,
    send_command,
)
from forage_lab.core.record.failures import describe_failure
from forage_lab.core.record.rescue import rescue_folder
from forage_lab.core.record.samples import GAZE, SampleHistory, Samples, Stream
from forage_lab.core.task import Summary
from forage_lab.panel.logic.commands import Launch, read_messages, yield_foreground
from forage_lab.panel.logic.readings import Reading
from forage_lab.panel.logic.tracker_status import LOST_AFTER_S, TrackerStatus
from forage_lab.runner.consent import ASKING_FOR_CONSENT
from forage_lab.study.folders import study_of
from forage_lab.study.materials import materials_of

_TRIALS_BEFORE_ESTIMATE = 3
_PHASES = {
    "session_start": "Starting",
    "session_resume": "Starting",
    "screen": "Reading instructions",
    "trial_start": "Between trials",
    "search_start": "Searching",
    "search_end": "Feedback",
}


class Feed:
    def __init__(
        self, folder: Path, header: Header | None = None, study: Path | None = None
    ) -> None:
        self.header = header or read_header(folder)
        self.protocol = protocol_of(self.header)
        self.paradigm = paradigm_named(self.protocol.paradigm)
        study = study or study_of(folder, self.header.kind)
        self.protocol = materials_of(self.paradigm.name).as_kept_in(self.protocol, study)
        self._begin(folder)
        self.update()

    def _begin(self, folder: Path) -> None:
        self.folder, self._tail = folder, LogTail(folder)
        self.rig = Rig.model_validate(self.header.rig)
        self.trials: list[TrialEvents] = []
        self.notes: list[Event] = []
        self.notices: list[str] = []
        self.device_failures: list[str] = []
        self._histories: dict[Stream, SampleHistory] = {}
        self.tracker = TrackerStatus()
        self.now = 0.0
        self.outcome: str | None = None
        self.paused_by: str | None = None
        self.pause_wanted = self.keyboard_lost = self.rescued = False
        self._events: list[Event] = []  # All but the predictions, which only the trials keep.
        self._doing = "Starting"
        self._summary: Summary | None = None

    def update(self) -> bool:
        """Read on, and say whether anything happened."""
        try:
            added = self._tail.read()
        except OSError:  # The runner carries on in a rescue copy if its folder fails.
            copy = rescue_folder(self.folder, self.header)
            if copy != self.folder and is_running(copy):
                self._begin(copy)
            return False
        for event in added:
            self._add(event)
        return bool(added)

    def _add(self, event: Event) -> None:
        self.now, self._doing = event["t"], _PHASES.get(event["type"], self._doing)
        match event:
            case {"type": "trial_start"}:
                self.trials.append(TrialEvents([]))
            case {"type": "session_start" | "session_resume"}:
                self.rig = Rig.model_validate(event.get("rig", self.header.rig))
                self.notices, self.device_failures = list(event.get("notices", ())), []
                self.paused_by, self.pause_wanted, self.keyboard_lost = None, False, False
                self.tracker = TrackerStatus()
            case {"type": "command", "name": name} if name != "calibrate":
                self.pause_wanted = name == "pause"
            case {"type": "pause" | "continue"}:
                self.paused_by = event.get("by")
            case {"type": "focus", "gained": gained}:
                self.keyboard_lost = not gained
            case {"type": "device_failed"}:
                self.device_failures.append(describe_failure(event))
            case {"type": "note"}:
                self.notes.append(event)
            case {"type": "task_end", "outcome": outcome}:
                self.outcome = outcome
            case {"type": "rescue"}:
                self.rescued = True
                self.notices.append(f"The study's folder failed. The record is in {self.folder}.")
        if self.trials:
            self.trials[-1].events.append(event)
        if event["type"] != "prediction":
            self._events.append(event)
            self._summary = None
            self.tracker.add(event)

    def samples(self, stream: Stream, start: float, end: float) -> Samples:
        """Those between two session times. A stream is read only once it is asked for."""
        history = self._histories.setdefault(stream, SampleHistory(stream, self.folder))
        with contextlib.suppress(OSError, ForageLabError):  # The log can be shown without them.
            history.update()
        return history.between(start, end)

    @property
    def device_warnings(self) -> list[str]:
        since, latest = self.now - LOST_AFTER_S, None
        if self.tracker.working and self._doing == _PHASES["search_start"]:
            latest = self.samples(GAZE, since, self.now)
        return [*self.device_failures, *self.tracker.warnings(latest)]

    @property
    def session(self) -> Session:
        return Session(self.folder, self.header, self._events, [])

    @property
    def summary(self) -> Summary:
        if self._summary is None:
            self._summary = self.paradigm.summarise(self.protocol, self.session)
        return self._summary

    @property
    def between_blocks(self) -> bool:
        """Whether a page of text is showing, with trials still to come."""
        return self._doing == _PHASES["screen"] and not self.outcome

    @property
    def phase(self) -> str:
        if self.outcome:
            return "Answering questions" if self.session.resumable else "Reading the debriefing"
        if self.paused_by == "calibration":
            return "Calibrating the eye tracker"
        if self.paused_by:
            return "Asking whether to stop" if self.paused_by == "escape" else "Paused"
        if self.pause_wanted:
            return f"Pausing {'before the next' if self.between_blocks else 'after this'} trial"
        return self._doing

    @property
    def seconds_left(self) -> float | None:
        """The forecast for a search under way, and the pace so far for the trials to come."""
        summary = self.summary
        if summary.trials < _TRIALS_BEFORE_ESTIMATE or not summary.progress:
            return None
        last_end = next(e for e in reversed(self._events) if e["type"] == "search_end")
        per_trial = (last_end["t"] - self.trials[0].start["t"]) / summary.trials
        trials_left = summary.trials * (1 / summary.progress - 1)
        reading = Reading.of(self.trials[-1], self.now)
        if reading.end or not reading.forecast:
            return trials_left * per_trial
        return (
            reading.forecast.median
            - reading.latest["elapsed"]
            + max(trials_left - 1, 0) * per_trial
        )

    @property
    def last_words(self) -> list[str]:
        """What the runner said beyond its opening notices, such as that a backup failed."""
        said = read_messages(self.folder, self.header.kind).remarks.splitlines()
        return [line for line in said if line not in (*self.notices, ASKING_FOR_CONSENT)]

    def why_it_ended(self, launch: Launch | None) -> str:
        """For a session whose runner has gone before the task's end."""
        if pointer := self.session.rescue:
            return pointer
        exit_code = launch.process.returncode if launch else None
        messages = read_messages(self.folder, self.header.kind)
        if messages.is_refusal:
            return messages.cause(exit_code)
        match self._events[-1] if self._events else None:
            case {"type": "session_end", "error": error}:
                return f"The task failed: {error}"
            case {"type": "session_end", "by": by}:
                return f"The session was stopped{' with Escape' if by == 'escape' else ''}."
        return f"The task died. {messages.cause(exit_code)}"

    def send(self, command: Command) -> None:
        yield_foreground()
        send_command(self.folder, command)

"""A T/L session's trials as plain values, read from its log."""

from collections.abc import Sequence
from dataclasses import dataclass

from forage_items.task.scoring import standing_marks
from forage_lab.core.record import Event, Session, TrialEvents

FALSE_ALARM = "false alarm"
LEFT_BY_CHOICE = ("done", "key")  # Only these ends say how long a participant would search.


@dataclass(frozen=True)
class Trial:
    """Times are seconds from display onset. What a broken trial never reached is None."""

    start: Event  # Its `trial_start`.
    number: int
    block: int
    condition: str
    flaw: str | None  # See `TrialEvents.flaw`.
    targets: int | None
    find_times: tuple[float, ...]
    found: int
    false_alarms: int
    ended_by: str | None
    answer: str | None  # "present" or "absent", if a key was pressed.
    earned: int | None
    search_time: float | None
    live_rate: float | None
    live_stop_time: float | None
    intertrial_time: float | None  # From the feedback's onset to the next cross, as measured.
    gap_time: float | None  # From Done to the next display's onset, as measured.

    @property
    def practice(self) -> bool:
        return self.block == 0

    @property
    def last_find(self) -> float:
        return self.find_times[-1] if self.find_times else 0.0

    @property
    def giving_up_time(self) -> float | None:
        """From the last find, or from onset, to the participant's choice to leave."""
        if self.search_time is None or self.ended_by not in LEFT_BY_CHOICE:
            return None
        return round(self.search_time - self.last_find, 6)

    @property
    def exclusion(self) -> str | None:
        """Why the paper's analysis leaves this trial out, if it does. A wrong key is no reason."""
        if self.flaw:
            return self.flaw
        if self.practice:
            return "practice"
        return FALSE_ALARM if self.false_alarms and not self.answer else None


def read_trials(session: Session) -> list[Trial]:
    return trials_of(session.trials)


def trials_of(trials: Sequence[TrialEvents]) -> list[Trial]:
    return [_read_trial(*pair) for pair in zip(trials, [*trials[1:], None], strict=False)]


def _read_trial(trial: TrialEvents, following: TrialEvents | None) -> Trial:
    onset, end = trial.first("search_start"), trial.first("search_end")
    marks, ending = standing_marks(trial.all("click")).values(), end or {}
    hits = [click for click in marks if click["outcome"] == "hit"] if onset else []
    answer, wrong = ending.get("response"), sum(click["outcome"] != "hit" for click in marks)
    # Gaps are measured only where one trial ran straight into the next.
    if any(event["type"] in ("screen", "pause", "session_resume") for event in trial.events):
        following = None
    return Trial(
        start=trial.start,
        number=trial.start["trial"],
        block=trial.start["block"],
        condition=trial.start["condition"],
        flaw=trial.flaw,
        targets=sum(item["target"] for item in onset["items"]) if onset else None,
        find_times=tuple(_between(onset, hit) or 0.0 for hit in hits),
        found=ending["found"] if answer else len(hits),
        false_alarms=ending["false_alarms"] if answer else wrong,
        ended_by=end.get("ended_by", "done") if end else None,
        answer=answer,
        earned=end["points"] - trial.start["points"] if end else None,
        search_time=_between(onset, end),
        live_rate=ending.get("rate"),
        live_stop_time=ending.get("stop_time"),
        intertrial_time=_between(trial.first("feedback"), following.start if following else None),
        gap_time=_between(end, following.first("search_start") if following else None),
    )


def _between(first: Event | None, second: Event | None) -> float | None:
    return round(second["t"] - first["t"], 6) if first and second else None

"""Simulated participants, playing the real rules on a virtual clock."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from forage_lab.core.discovery import paradigm_named
from forage_lab.core.errors import ForageLabError
from forage_lab.core.progress import Progress
from forage_lab.core.protocol import Protocol
from forage_lab.core.record import Event, read_header
from forage_lab.core.task import Forager, Setup
from forage_lab.core.workers import share_out
from forage_lab.runner.consent import obtain_consent
from forage_lab.runner.session import SessionRunner
from forage_lab.runner.stage import ASSUMED_RIG, VirtualStage
from forage_lab.study.enrolment import Enrolment
from forage_lab.study.folders import next_free_id, session_folders
from forage_lab.study.materials import materials_of

ID_PREFIX = "sim"


def simulate_session(
    enrolment: Enrolment, forager: Callable[[Setup[Any]], Forager] | None = None
) -> Path:
    """Play one session and return its folder. `forager` replaces the one the enrolment names."""
    with obtain_consent(enrolment, VirtualStage()).create(ASSUMED_RIG, durable=False) as recorder:
        recorder.is_live = False
        SessionRunner(recorder, VirtualStage(), watch=_pass_on_interrupt, forager=forager).run()
    return recorder.folder


def _pass_on_interrupt(event: Event) -> None:
    """The runner takes Ctrl+C for the end of one session, but it is meant for all of them."""
    if event["type"] == "session_end" and event.get("by") == "interrupt":
        raise KeyboardInterrupt


def _simulate_person(enrolments: Sequence[Enrolment]) -> list[Path]:
    return [simulate_session(enrolment) for enrolment in enrolments]


def simulate(
    protocol: Protocol,
    study: str | Path,
    participants: int,
    forager: str | None = None,
    seed: int | None = None,
    progress: Progress = lambda done, total: None,
    jobs: int | None = None,
) -> list[Path]:
    """Add simulated participants to a study, balanced over its conditions.

    Parameters
    ----------
    protocol
        The settings, from `load_protocol`.
    study
        The study's folder. It is made if necessary.
    participants
        How many to add in all. Each does all of the protocol's sessions.
    forager
        The name of one of the paradigm's simulated participants. By default, its first.
    seed
        The same seed gives the same sessions. By default, they are random.
    progress
        Called with the number of sessions done and the total.
    jobs
        The most processor cores to use. By default, all. It has no effect on the sessions.

    Returns
    -------
    list of Path
        The folders of the new sessions.
    """
    if jobs is not None and jobs < 1:
        raise ForageLabError(f"jobs must be at least 1, not {jobs}.")
    forager = forager or paradigm_named(protocol.paradigm).default_forager
    enrolments = simulated_enrolments(protocol, Path(study), participants, forager, seed)
    people = groupby(enrolments, key=lambda enrolment: enrolment.participant)
    tasks = [partial(_simulate_person, list(own)) for _, own in people]
    sessions = protocol.sessions
    played = share_out(tasks, jobs, lambda done, total: progress(done * sessions, total * sessions))
    return [folder for folders in played for folder in folders]


def simulated_enrolments(
    protocol: Protocol, study: Path, participants: int, forager: str, seed: int | None
) -> Iterator[Enrolment]:
    """Each person's sessions in turn, under the next free ids."""
    materials_of(protocol.paradigm).prepare(protocol)
    headers = [read_header(folder) for folder in session_folders(study)]
    assigned = Counter(h.condition for h in headers if h.kind == "simulated" and h.session == 1)
    # The same seed must not clone the participants who are already in the study.
    rng = np.random.default_rng(None if seed is None else [seed, assigned.total()])
    ids: list[str] = []
    for _ in range(participants):
        ids.append(next_free_id(study, ID_PREFIX, also_used=ids[-1:]))
        condition = min(protocol.groups, key=assigned.__getitem__)
        assigned[condition] += 1
        first = Enrolment(
            study,
            protocol,
            ids[-1],
            kind="simulated",
            forager=forager,
            condition=condition,
            seed=int(rng.integers(2**32)),
        )
        yield first
        for _ in range(protocol.sessions - 1):
            yield replace(first, repeat=True, seed=int(rng.integers(2**32)))

"""What a paradigm's simulation of many studies takes and gives."""

import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np

from forage_lab.analysis.power.hypothesis import Hypothesis
from forage_lab.analysis.power.terms import Term
from forage_lab.core.progress import Progress
from forage_lab.core.workers import share_out
from forage_lab.model.probability import Floats

PValues = Mapping[Hypothesis, Floats]  # [sample size, study]. NaN where a test could not run.
Result = TypeVar("Result")

# Fixed, so that a seed gives the same result on any number of cores.
_SESSIONS_PER_BATCH = 3_000


@dataclass(frozen=True)
class SessionLengths:
    """How long simulated sessions took. Those that were cut short count too."""

    mean_minutes: float
    minutes_5_50_95: tuple[float, ...]  # Percentiles.
    timed_out: float  # The proportion who do not finish in time.
    excluded: float  # The proportion excluded for any reason.
    mean_trials: float

    @classmethod
    def of(cls, sessions: Floats) -> Self:
        minutes, timed_out, excluded, trials = sessions.mean(axis=1).tolist()
        percentiles = tuple(np.percentile(sessions[0], [5, 50, 95]).tolist())
        return cls(minutes, percentiles, timed_out, excluded, trials)


@dataclass(frozen=True)
class SimulatedStudies:
    """The outcome of many simulated studies.

    Attributes
    ----------
    p
        By hypothesis, p values as [sample size, study], with NaN where the test could not run.
    sessions
        By group, an array [(minutes, timed out, excluded, trials), person].
    time_limit_min
        The protocol's time limit, if it has one.
    resampled
        If the studies recruited from a limited pool, `p` again for bootstrap samples of the pool.
    notes
        Sentences for the summary.
    terms
        For a design's own ANOVAs, the main effect or interaction that each hypothesis tests.
    unclear
        The hypotheses whose effect the pool could not tell from chance, so that none was assumed.
    """

    p: PValues
    sessions: Mapping[str, Floats]
    time_limit_min: float | None = None
    resampled: Sequence[PValues] = ()
    notes: Sequence[str] = ()
    terms: Mapping[Hypothesis, Term] = field(default_factory=dict)
    unclear: Sequence[Hypothesis] = ()


class Simulator(typing.Protocol):
    def run(self, sizes: Sequence[int], studies: int, progress: Progress) -> SimulatedStudies:
        """Test each study on its first recruits, for each of these total sample sizes."""


class Recruits(typing.Protocol):
    """People whom a paradigm's simulator can recruit in place of a named forager."""

    @property
    def name(self) -> str: ...


class PilotFitter(typing.Protocol):
    def __call__(self, path: Path, cohort: str | None, progress: Progress) -> "Pilot":
        """Fit the participants of the study at `path`."""


class Pilot(Recruits, typing.Protocol):
    def caution(self, protocol: Any) -> str:
        """What to bear in mind when these people stand for the recruits to this protocol."""


def batch_sizes(studies: int, participants: int) -> list[int]:
    """The numbers of studies to simulate at a time, so that memory stays small."""
    most = max(_SESSIONS_PER_BATCH // participants, 1)
    return [min(most, studies - start) for start in range(0, studies, most)]


def in_parallel(
    tasks: Sequence[Callable[[], Result]], jobs: int, studies: int, progress: Progress
) -> list[Result]:
    """The tasks' results, in order. Each counts as an equal share of the `studies`."""
    progress(0, studies)
    return share_out(
        tasks,
        jobs if jobs > 0 else None,
        lambda done, total: progress(studies * done // total, studies),
        may_break_off=True,
    )


def by_test(at_each_size: Sequence[Mapping[Hypothesis, Floats]]) -> PValues:
    return {test: np.array([p[test] for p in at_each_size]) for test in at_each_size[0]}


def joined(batches: Sequence[PValues]) -> PValues:
    return {test: np.hstack([batch[test] for batch in batches]) for test in batches[0]}

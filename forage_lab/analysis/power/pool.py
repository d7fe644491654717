"""A pool of simulated participants who play by the real rules, and studies that recruit from it."""

import math
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from forage_lab.analysis.dataset import Study, load_study
from forage_lab.analysis.power.hypothesis import Hypothesis
from forage_lab.analysis.power.simulation import (
    PValues,
    Result,
    batch_sizes,
    by_test,
    in_parallel,
    joined,
)
from forage_lab.core.errors import ForageLabError
from forage_lab.core.progress import Progress
from forage_lab.core.protocol import Protocol
from forage_lab.model.probability import Floats

# Like `simulate`: takes a protocol, a study's folder, a number of people, a forager, a seed, and
# a function that hears of its progress.
Player = Callable[[Any, Path, int, str, int, Progress], object]
Strata = Sequence[Floats]  # [person, value] for each group, or once if all groups are alike.

_PEOPLE_PER_STEP, _STUDIES_PER_STEP, _MOST_STEPS = 12, 125, 20
_RESAMPLED_STUDIES = 50
# It is set only in the process that shows progress, and not in its workers.
_PART_PROGRESS = ContextVar[Progress]("progress of a part", default=lambda done, total: None)


def pool_size(studies: int) -> int:
    """Asking for more studies enlarges the pool too, up to a limit."""
    return _PEOPLE_PER_STEP * min(math.ceil(studies / _STUDIES_PER_STEP), _MOST_STEPS)


def nothing_to_analyse(protocol: Protocol) -> ForageLabError:
    return ForageLabError(
        f"The exclusion rules of {protocol.name} leave no simulated trial to analyse."
    )


@dataclass(frozen=True)
class PoolPlayer:
    """Plays a pool in parts, each of which is a small study in a temporary folder."""

    play: Player
    protocol: Protocol
    forager: str
    seed: int
    jobs: int

    def parts(
        self,
        measure: Callable[[Study], Result],
        people: int,
        per_part: int,
        studies: int,
        progress: Progress,
    ) -> list[Result]:
        """What `measure` makes of each part. Playing takes the time, so it is the progress."""
        count = math.ceil(people / per_part)
        seeds = np.random.SeedSequence(self.seed).generate_state(count).tolist()
        tasks = [partial(self._part, measure, per_part, seed) for seed in seeds]
        finished = 0

        def after_part(done: int, _total: int) -> None:
            nonlocal finished
            progress(finished := done, studies)

        def within_part(done: int, total: int) -> None:
            progress(finished + studies * done // (total + 1) // count, studies)

        context = copy_context()
        context.run(_PART_PROGRESS.set, within_part)
        return context.run(in_parallel, tasks, self.jobs, studies, after_part)

    def _part(self, measure: Callable[[Study], Result], people: int, seed: int) -> Result:
        with tempfile.TemporaryDirectory() as folder:
            study = Path(folder, "study")
            self.play(self.protocol, study, people, self.forager, seed, _PART_PROGRESS.get())
            return measure(load_study(study))


@dataclass(frozen=True)
class Recruitment:
    """Studies that fill their groups in turn, drawing from a pool with replacement.

    Attributes
    ----------
    tests
        Gives p values from values as [study, person, group, value], with NaN for nobody.
    population
        Gives the people to recruit from, if they are not the pool exactly as it was played.
    """

    tests: Callable[[Floats], Mapping[Hypothesis, Floats]]
    groups: int
    sizes: Sequence[int]
    rng: np.random.Generator
    population: Callable[[Strata], Strata] = lambda pool: pool

    def studies(self, pool: Strata, studies: int) -> PValues:
        strata = self.population(pool)
        people, counts = np.concatenate(strata), np.array([len(each) for each in strata])
        firsts, largest = counts.cumsum() - counts, self.sizes[-1]
        shape = math.ceil(largest / self.groups), self.groups
        batches = []
        for count in batch_sizes(studies, largest):
            recruits = people[firsts + self.rng.integers(counts, size=(count, *shape))]
            batches.append(by_test([self.tests(_first(n, recruits)) for n in self.sizes]))
        return joined(batches)

    def from_resampled(self, pool: Strata, times: int) -> list[PValues]:
        """Studies from bootstrap samples of the pool, which show how much its chance matters."""
        return [
            self.studies([self.rng.choice(each, len(each)) for each in pool], _RESAMPLED_STUDIES)
            for _ in range(times)
        ]


def _first(size: int, recruits: Floats) -> Floats:
    """The first arrivals among [study, person, group, value]."""
    groups = recruits.shape[2]
    sample = recruits[:, : math.ceil(size / groups)].copy()
    sample[:, -1, (size - 1) % groups + 1 :] = np.nan
    return sample

"""Many T/L studies, each with participants of its own."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from forage_items.power.crowds import BuiltIn, Population
from forage_items.power.hypotheses import p_values, predicted_trends
from forage_items.power.sessions import run_cohort
from forage_items.settings import TLProtocol
from forage_lab.analysis.power.simulation import (
    PValues,
    SimulatedStudies,
    batch_sizes,
    by_test,
    in_parallel,
    joined,
)
from forage_lab.core.progress import Progress
from forage_lab.model.probability import Floats


@dataclass(frozen=True)
class TLSimulator:
    protocol: TLProtocol
    forager: str | Population
    seed: int
    jobs: int

    def run(self, sizes: Sequence[int], studies: int, progress: Progress) -> SimulatedStudies:
        counts, trends = batch_sizes(studies, sizes[-1]), predicted_trends(self.protocol)
        tasks = [
            partial(self._batch, sizes, trends, count, number)
            for number, count in enumerate(counts, 1)
        ]
        p, sessions = zip(*in_parallel(tasks, self.jobs, studies, progress), strict=True)
        by_group = dict(zip(self.protocol.groups, np.concatenate(sessions, axis=-1), strict=True))
        note = "A trend counts only in the direction that the optimal policy predicts."
        notes = [note] if any(trends.values()) else []
        return SimulatedStudies(joined(p), by_group, self.protocol.time_limit_min, notes=notes)

    def _batch(
        self, sizes: Sequence[int], trends: dict[int, float], studies: int, number: int
    ) -> tuple[PValues, Floats]:
        protocol, rng = self.protocol, np.random.default_rng([self.seed, number])
        population = BuiltIn(self.forager) if isinstance(self.forager, str) else self.forager
        groups = len(protocol.groups)
        each, within = math.ceil(sizes[-1] / groups), protocol.design == "within"
        cohorts = [
            run_cohort(protocol, g, population, studies * each, rng) for g in protocol.groups
        ]
        arrival = np.arange(each * groups).reshape(each, groups)  # The groups fill in turn.
        excluded = np.stack([c.excluded for c in cohorts], axis=1).reshape(studies, each, groups)
        measures = np.stack([np.dstack([c.giving_up_time, c.rate]) for c in cohorts], 1)
        measures = measures.reshape(studies, each, groups, *measures.shape[2:])

        tests = []
        for size in sizes:
            counted = np.where((excluded | (arrival >= size))[..., None, None], np.nan, measures)
            counted = counted.reshape(studies, -1, len(protocol.conditions), counted.shape[-1])
            tests.append(p_values(counted[..., :-1], counted[..., -1], trends, within=within))
        sessions = np.array([[c.minutes, c.timed_out, c.excluded, c.trials] for c in cohorts])
        return by_test(tests), sessions

"""A held-out test of what makes people leave a map. Ours: Ehinger & Wolfe (2016) have none.

After every click a searcher stays or leaves. A logistic baseline predicts that from who they are
and how many clicks they have made. A cue is credited only with what it adds to the baseline, on
trials that the fit did not see, so neither a person's pace nor their yield can pass for a rule.

The Bayesian models' rates rise with every find, so they also predict anyone who merely stays longer
after finding something. They are therefore credited only for what simple rules cannot explain.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy  # Its parts load at first use, so that commands start sooner.
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.interpolate import BSpline
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from forage_lab.model.episodes import Estimate
from forage_lab.model.guided_search import GuidedSearchObserver, Outcomes
from forage_lab.model.probability import Floats

FOLDS = 5
FEWEST_TRIALS = 10
FEWEST_PEOPLE = 5  # With fewer, intervals are over trials, and speak only of these people.
LEAST_GAIN = 0.02  # Nats per trial. Less is of no interest, however sure.
GIVING_UP, PRIOR_ONLY, FULL_MODEL = "giving_up", "prior_only", "full_model"
CLICKS_PER_FIND, OWN_YIELD = "clicks_per_find", "own_yield"
BAYESIAN = (PRIOR_ONLY, FULL_MODEL)
_PRIOR_SD = 5.0  # Of every coefficient: it keeps them finite when a rule is followed exactly.
_LEAST_RATE = 1e-4
_EXTENSIONS = np.array([0.25, 1.0, 8.0])  # Clicks added per find, relative to the initial budget.
_MEMORIES = (10.0, 30.0, np.inf)  # The clicks over which a find's weight falls to 1/e.


def leaving_cues(observer: GuidedSearchObserver, outcomes: Outcomes) -> dict[str, Floats]:
    """What each rule watches, after each click. Every rule leaves when its cue is low.

    The paper's three rates are 1/GUT, and equation 6 without and with updating. The two simple
    rules are families. They have a column for each of several members, whose weights are fitted.
    """
    clicks, hits = np.arange(1, len(outcomes) + 1), np.asarray(outcomes, dtype=float)
    last_find = np.maximum.accumulate(clicks * hits)
    budgets = 1 + hits.cumsum()[:, None] * _EXTENSIONS
    return {
        GIVING_UP: 1 / np.maximum(clicks - last_find, 1),
        PRIOR_ONLY: observer.expected_rates(outcomes, update=False)[1:],
        FULL_MODEL: observer.expected_rates(outcomes)[1:],
        CLICKS_PER_FIND: budgets / clicks[:, None],
        OWN_YIELD: np.column_stack([_own_yield(hits, m, observer.travel) for m in _MEMORIES]),
    }


def _own_yield(hits: Floats, memory: float, travel: float) -> Floats:
    """Finds per click on this map, weighted by recency. It starts as if from one find."""
    decay = np.exp(-1 / memory)
    found = scipy.signal.lfilter([1], [1, -decay], np.concatenate([[1], hits]))
    spent = scipy.signal.lfilter([1], [1, -decay], np.concatenate([[travel], np.ones_like(hits)]))
    return (found / spent)[1:]


@dataclass(frozen=True)
class HeldOutTest:
    gains: Mapping[str, Floats]  # By cue: nats per trial over the baseline, one value per unit.
    added: Mapping[str, Floats]  # By Bayesian model: the same, over the best simple rule.
    slopes: Mapping[str, float]  # Negative if people leave when the cue is low.
    over_people: bool  # The units are people. Otherwise they are trials.

    def gain(self, cue: str, over: str | None = None) -> Estimate:
        """A cue's mean gain over the baseline, or over another cue."""
        return _mean(self.gains[cue] - (self.gains[over] if over else 0))

    def added_gain(self, model: str) -> Estimate:
        """What a Bayesian model gains when it is added to the best simple rule.

        Only a gain counts, so the interval is of 90%: a one-sided test at 5%.
        """
        return _mean(self.added[model], coverage=0.9)

    @property
    def predictive(self) -> list[str]:
        """The cues that clearly add to the baseline, in either direction, from the best down."""
        ranked = sorted(self.gains, key=lambda cue: -self.gains[cue].mean())
        return [cue for cue in ranked if _is_clear(self.gain(cue))]

    @property
    def supported(self) -> list[str]:
        """The best cue, then any of its kind (Bayesian or simple) that cannot be told from it.

        A cue counts only if people leave when its rate is low. If the best fails that, none counts.
        A Bayesian model counts only if it is the best, and clearly adds to the best simple rule.
        """
        cues = self.predictive
        if not cues or self.slopes[cues[0]] >= 0:
            return []
        best = [c for c in cues if self.slopes[c] < 0 and self.gain(cues[0], over=c).low <= 0]
        models = [cue for cue in best if cue in BAYESIAN and _is_clear(self.added_gain(cue))]
        return models if cues[0] in models else [cue for cue in best if cue not in BAYESIAN]


def _mean(values: Floats, coverage: float = 0.95) -> Estimate:
    reach = scipy.stats.t.ppf((1 + coverage) / 2, len(values) - 1) * scipy.stats.sem(values)
    return Estimate(*(values.mean() + np.array([0, -reach, reach])).tolist())


def _is_clear(gain: Estimate) -> bool:
    return gain.low > 0 and gain.value > LEAST_GAIN


def held_out_test(people: ArrayLike, trials: Sequence[Mapping[str, Floats]]) -> HeldOutTest:
    """`trials` holds each trial's `leaving_cues`, and `people` says whose trial it is."""
    names, person = np.unique(np.asarray(people), return_inverse=True)
    lengths = np.array([len(cues[GIVING_UP]) for cues in trials])
    trial = np.repeat(np.arange(len(trials)), lengths)
    click = np.concatenate([np.arange(1, length + 1) for length in lengths])
    left = click == lengths[trial]
    # Each person's trials are dealt round the folds in turn.
    fold = np.argsort(np.argsort(person, kind="stable")) % FOLDS
    who = sparse.eye_array(len(names), format="csr")[person[trial]]
    curve = _smooth_curve(np.log(click), np.log(lengths))
    common = np.column_stack([np.ones(len(trial)), curve.toarray()])
    baseline = sparse.hstack([who, common], "csr")

    def score(*extra: Floats) -> tuple[NDArray[Any], Floats]:
        """Each trial's held-out log likelihood, and the mean coefficients over folds."""
        dense = np.hstack([common, *extra])
        log_odds, fitted = np.empty(len(trial)), []
        coefficients = np.zeros(len(names) + dense.shape[1])
        for held in (fold[trial] == number for number in range(FOLDS)):
            coefficients = _logistic_fit(who[~held], dense[~held], left[~held], coefficients)
            log_odds[held] = _log_odds(who[held], dense[held], coefficients)
            fitted.append(coefficients)
        scores = np.bincount(trial, log_expit(np.where(left, log_odds, -log_odds)))
        return scores, np.mean(fitted, axis=0)

    over_people = len(names) >= FEWEST_PEOPLE
    unit = person if over_people else np.arange(len(trials))

    def by_unit(scores: Floats) -> Floats:
        return np.bincount(unit, scores) / np.bincount(unit)

    alone, gains, slopes, columns = by_unit(score()[0]), {}, {}, {}
    for cue in trials[0]:
        values = np.log(np.maximum(np.concatenate([cues[cue] for cues in trials]), _LEAST_RATE))
        members = _residual(values.reshape(len(trial), -1), baseline)
        members /= np.sqrt(members.shape[1])  # So that a family is penalised as a single cue is.
        columns[cue] = members
        if cue == FULL_MODEL:
            # The model never leaves while its rate is rising, as it does at first and after a find.
            rising = np.concatenate([np.diff(cues[cue], prepend=0) > 0 for cues in trials])
            columns[cue] = np.column_stack([members, rising])
        scores, coefficients = score(columns[cue])
        effect = members @ coefficients[baseline.shape[1] :][: members.shape[1]]
        gains[cue], slopes[cue] = by_unit(scores) - alone, float(effect @ members.mean(axis=1))
    rule = max((cue for cue in gains if cue not in BAYESIAN), key=lambda cue: gains[cue].mean())
    added = {
        model: by_unit(score(columns[rule], columns[model])[0]) - alone - gains[rule]
        for model in BAYESIAN
    }
    return HeldOutTest(gains, added, slopes, over_people)


def _residual(cue: Floats, baseline: Any) -> Floats:
    """The part of a cue that the baseline cannot predict, in SDs of the cue.

    Otherwise a cue that only counts clicks would gain, by easing the baseline's penalty.
    """
    z = (cue - cue.mean(axis=0)) / np.maximum(cue.std(axis=0), 1e-6)
    return z - baseline @ np.linalg.lstsq((baseline.T @ baseline).toarray(), baseline.T @ z)[0]


def _smooth_curve(values: Floats, leaving: Floats) -> Any:
    """Cubic B-splines of `values`, with knots at the quartiles of those at which people left."""
    low, high = values.min(), values.max() + 1e-6
    inner = np.unique(np.quantile(leaving, [0.25, 0.5, 0.75]))
    knots = [*[low] * 4, *inner[inner > low], *[high] * 4]
    return BSpline.design_matrix(values, knots, 3)


def _log_odds(who: Any, dense: Floats, coefficients: Floats) -> Floats:
    return who @ coefficients[: who.shape[1]] + dense @ coefficients[who.shape[1] :]


def _logistic_fit(who: Any, dense: Floats, left: NDArray[np.bool_], start: Floats) -> Floats:
    """The design is an indicator for each person, which is sparse, and then the `dense` columns."""
    precision = 1 / _PRIOR_SD**2

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        log_odds = _log_odds(who, dense, coefficients)
        likelihood = log_expit(np.where(left, log_odds, -log_odds)).sum()
        errors = expit(log_odds) - left
        gradient = np.concatenate([who.T @ errors, errors @ dense]) + precision * coefficients
        return precision * coefficients @ coefficients / 2 - likelihood, gradient

    def curvature(coefficients: Floats) -> Floats:
        chance = expit(_log_odds(who, dense, coefficients))
        weights = chance * (1 - chance)
        weighted = weights[:, None] * dense
        mixed = who.T @ weighted
        whole = np.block([[np.diag(who.T @ weights), mixed], [mixed.T, dense.T @ weighted]])
        return whole + precision * np.eye(len(coefficients))

    options = {"gtol": 1e-2, "initial_trust_radius": 10.0}
    return minimize(loss, start, jac=True, hess=curvature, method="trust-exact", options=options).x

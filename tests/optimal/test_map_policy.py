import numpy as np
import pytest

from forage_lab.model import OptimalMapPolicy, prior_from_guesses
from forage_lab.model.optimal_guided import one_target_curve

PRIORS = np.array([prior_from_guesses(guesses) for guesses in ([0, 1], [2, 4, 9], [6, 8])])
CURVE = one_target_curve(alpha=1.5, beta=1.2, omega=100)
VISITS = 60_000


def play(limits, travel):
    """Rate and its standard error when map m is left with F found at click limits[m, F]."""
    rng = np.random.default_rng(0)
    maps = np.arange(VISITS) % len(PRIORS)
    targets = (rng.random(VISITS)[:, None] > PRIORS.cumsum(axis=1)[maps]).sum(axis=1)
    ranks = np.searchsorted(CURVE, rng.random((VISITS, 20)))
    ranks[np.arange(20) >= targets[:, None]] = -1
    found, clicks, here = np.zeros(VISITS, int), np.full(VISITS, travel), np.arange(VISITS)
    for click in range(1, len(CURVE)):
        hits = (ranks[here] == click).sum(axis=1)
        found[here] += hits
        clicks[here] += np.maximum(hits, 1)
        here = here[click < limits[maps[here], found[here]]]
    rate = found.sum() / clicks.sum()
    residuals = found - rate * clicks
    within_maps = np.mean([residuals[maps == index].var() for index in range(len(PRIORS))])
    return rate, np.sqrt(within_maps / VISITS) / clicks.mean()


def test_the_search_curve_is_the_papers():
    assert one_target_curve()[[1, 10, 55]] == pytest.approx([0.5577079, 0.7862808, 0.9058589])


def test_playing_the_policy_earns_its_rate_and_changing_it_earns_less():
    policy = OptimalMapPolicy.solve(PRIORS, CURVE, travel=20)
    limits = np.array([[policy.stop_click(m, found, 0) for found in range(21)] for m in range(3)])
    rate, error = play(limits, travel=20)
    assert rate == pytest.approx(policy.rate, abs=3 * error)
    for other in (limits * 2, limits // 2, np.full_like(limits, limits[1, 2])):
        assert play(other, travel=20)[0] < policy.rate - 3 * error


def test_the_stop_is_never_before_the_last_hit():
    policy = OptimalMapPolicy.solve(PRIORS, CURVE)
    assert policy.stop_click(0, found=1, last_hit=60) == 60
    assert policy.stop_click(0, found=30, last_hit=500) == 500

"""θ and λ come back from people who overstay, and a failed fit feeds nothing."""

import math
from dataclasses import replace

import pytest

from forage_items.fits.homogeneity import HomogeneityFit, homogeneity_stop_times
from forage_items.fits.prior_strength import fit_prior_strength
from forage_items.foragers import Traits, homogeneity
from forage_items.report import prior
from forage_lab import api
from forage_lab.analysis.blocks import Chapter
from tests.support.array_cohorts import ByTheClock, Overstayers, simulated_cohorts
from tests.support.studies import simulate_with

PROTOCOL = api.load_protocol("tl-search")


def one_cohort(population, per_group=15):
    return next(simulated_cohorts(PROTOCOL, population, 1, seed=1, per_group=per_group))


def assert_recovered(fit, theta, lam):
    assert not fit.failed
    assert theta / 2 < fit.theta < theta * 2
    assert lam / 2 < fit.lam < lam * 2
    assert fit.theta_interval[0] < theta < fit.theta_interval[1] < math.inf
    assert fit.lam_interval[0] < lam < fit.lam_interval[1] < math.inf


@pytest.mark.parametrize(
    "people",
    [Overstayers(519, 296, threshold=0.02), Overstayers(60, 300, 0.03, stretch=1.5, haste=0.2)],
)
def test_overstayers_give_back_their_prior(people):
    assert_recovered(fit_prior_strength(one_cohort(people)), people.theta, people.lam)


@pytest.mark.long
def test_sessions_played_by_the_exact_observer_give_back_their_prior(tmp_path):
    traits = Traits(rate=0.02, threshold_noise=0.3, click_time=0.6, theta=200, lam=150)
    cohort = api.load_study(simulate_with(tmp_path, 18, homogeneity, traits)).cohort()
    assert_recovered(fit_prior_strength(cohort), 200, 150)


@pytest.mark.parametrize("people", [ByTheClock(14, 3), ByTheClock(10, 8, from_last_find=True)])
def test_people_who_leave_by_the_clock_get_no_prior(people):
    with pytest.raises(api.CannotRun, match="for the observer at any θ and λ"):
        fit_prior_strength(one_cohort(people, per_group=5))


def test_a_fit_at_its_limit_is_reported_as_failed_and_feeds_nothing():
    # A negative strength moves beliefs away from the feedback, which no prior can describe.
    cohort = one_cohort(Overstayers(theta=-1000, threshold=0.02), per_group=3)
    section, used = prior.section(cohort)
    chapter = Chapter(cohort, [section])
    (finding,) = chapter.findings
    assert "failed because θ reached its upper limit" in finding
    assert (used.theta, used.lam, used.fitted) == (519, 296, False)
    assert section.columns[0].values.equals(homogeneity_stop_times(cohort, 519, 296))
    for table, key in (("free_threshold", "free_threshold_fit"), ("fit", "fit")):
        assert chapter.tables[f"homogeneity.{table}"]["Estimate"].isna().all()
        assert math.isnan(section.results[key].theta)


def test_an_estimate_that_excludes_the_papers_is_said_to():
    fit = HomogeneityFit(400, 300, 1.0, 100, (200, math.inf), (100, 900))
    assert "θ = 400 (95% CI 200 or more)" in prior.describe_fit(fit)
    assert "against" not in prior.describe_fit(fit)
    text = prior.describe_fit(replace(fit, lam=80, lam_interval=(0, 120)))
    assert text.endswith("This goes against the paper: λ is smaller than the published 296.")

"""What Cain et al. (2012) report, to set beside our results."""

from functools import cache

import numpy as np

from forage_items.settings import TLProtocol
from forage_items.tables import tl_protocol
from forage_lab.analysis.dataset import Cohort
from forage_lab.core.catalog import load_protocol

CITATION = "Cain, Vul, Clark & Mitroff (2012)"

# By measure: the mean, and the one-way ANOVA.
OVERALL = {
    "false_alarm_rate": ("6.14%", "F(2, 42) = 0.38, p = .684"),
    "miss_rate": ("26.39%", "F(2, 42) = 1.86, p = .168"),
    "rate": ("0.045 / 0.042 / 0.044", "F(2, 42) = 0.44, p = .647"),
    "found": ("0.78", "F(2, 42) = 0.94, p = .398"),
    "search_time": ("14.47", "F(2, 42) = 0.08, p = .926"),
}
EXCLUSIONS = "17 of 62, χ²(2) = 2.22, p = .329"
STOPPING_ANOVA = {
    # The paper prints F(2, 126), but its p is that of F(2, 42).
    "condition": "F(2, 42) = 4.86, p = .013",
    "found": "F(3, 126) = 161.48, p < .001",
    "condition × found": "F(6, 126) = 5.08, p < .001",
}
TRENDS = {0: "rising, F(1, 42) = 5.54, p = .023"} | dict.fromkeys((1, 2, 3), "falling, p < .02")
CORRELATIONS = {"ideal_stop_time": 0.42, "homogeneity_stop_time": 0.59}
FISHER_Z = 14.1
LEARNED_PRESENT = {"25": 0.44, "50": 0.50, "75": 0.57}
LEARNED_RATE = {"25": 0.42, "50": 0.50, "75": 0.60}


@cache
def papers_protocol() -> TLProtocol:
    protocol = load_protocol("tl-search")
    assert isinstance(protocol, TLProtocol)
    return protocol


def is_papers_design(protocol: TLProtocol) -> bool:
    """Whether it has the paper's task and groups. Only then are the paper's values shown."""
    theirs = papers_protocol()
    same = (protocol.design, protocol.conditions) == (theirs.design, theirs.conditions)
    return same and protocol.is_cains_task


def applies(cohort: Cohort) -> bool:
    return is_papers_design(tl_protocol(cohort))


def figure_title(cohort: Cohort, title: str, number: int) -> str:
    return f"{title} (the paper's Figure {number})" if applies(cohort) else title


def has_papers_conditions(cohort: Cohort) -> bool:
    """Whether the paper's comparisons of its 25, 50 and 75% conditions apply to this cohort."""
    ours, theirs = tl_protocol(cohort), papers_protocol()
    return list(ours.conditions) == list(theirs.conditions) and all(
        np.array_equal(ours.conditions[name].prior(), condition.prior())
        for name, condition in theirs.conditions.items()
    )

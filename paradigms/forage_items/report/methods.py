"""A methods text, written from the protocol and the rigs that the sessions record."""

from collections.abc import Iterator

from forage_items.report import paper, task_text
from forage_items.settings import TLProtocol
from forage_items.tables import tl_protocol
from forage_lab import __version__
from forage_lab.analysis.blocks import Context, Paragraph, Section
from forage_lab.analysis.dataset import Cohort
from forage_lab.analysis.report.disturbances import disturbances
from forage_lab.analysis.report.methods import STATISTICS, describe_apparatus, describe_sample
from forage_lab.analysis.statistics.bootstrap import FEWEST_PARTICIPANTS
from forage_lab.analysis.wording import listed, percent

_TESTS = (
    "Where the data "
    "allowed, the condition × found interaction was also tested on each participant's hazard of "
    "leaving, with waits that ended in a find censored, and the homogeneity prior's strengths θ "
    "and λ were fitted by least squares with a free threshold for each participant. Where that fit "
    "failed or could not run, the paper's θ and λ were used."
)


def sections(cohort: Cohort, context: Context) -> Iterator[Section]:
    protocol = tl_protocol(cohort)
    paragraphs = [
        f"{describe_sample(cohort)} {task_text.design(protocol)}",
        f"{describe_apparatus(cohort)} {task_text.stimuli(protocol)}",
        task_text.procedure(protocol),
        _analysis(protocol),
        *([] if cohort.single_session else [_statistics(cohort)]),
        *_departures(protocol),
    ]
    yield Section("methods", "Methods", [*map(Paragraph, paragraphs)], {"text": paragraphs})


def planned(protocol: TLProtocol) -> list[str]:
    """The paragraphs that need no data, for a preregistration."""
    paragraphs = [part(protocol) for part in _PARTS.values()]
    return [*paragraphs, *_departures(protocol), f"Payment was {protocol.payment.terms()}."]


def _analysis(protocol: TLProtocol) -> str:
    alarms, limit = "", percent(protocol.exclusion.false_alarm_share)
    if protocol.exclusion.false_alarm_trials and protocol.response == "click":
        alarms = ", trials with a false alarm,"
    observer = task_text.without_observer(protocol) or (
        f"The observers of {paper.CITATION} took {protocol.observer.item_time_s:g} s per item. "
        f"Every {protocol.observer.step_s:g} s after the last find, they left if their expected "
        "rate Π had fallen below Γ."
    )
    rate, has_done = "", protocol.response == "click" and protocol.may_leave
    if protocol.response == "click":
        rate = (
            "The long-run rate Γ was the number of targets found divided by the sum of search "
            "times and intertrial intervals. "
        )
    return (
        f"Participants were excluded if they did not finish in {protocol.time_limit_min:g} "
        f"minutes, or had a false alarm on {limit} or more of trials. Practice trials{alarms} "
        "and trials that were broken off, interrupted or damaged were dropped. "
        f"{disturbances(protocol.ignore_done_s if has_done else 0)} {rate}{observer} The data were "
        f"analysed with Forage Lab {__version__}."
    )


_PARTS = {
    "design": task_text.design,
    "stimuli": task_text.stimuli,
    "procedure": task_text.procedure,
    "rules of analysis": _analysis,
}


def _statistics(cohort: Cohort) -> str:
    if not tl_protocol(cohort).is_cains_task:
        return STATISTICS
    if cohort.analysed_trials.empty:
        return "No trial was left to test or fit, so θ and λ were the paper's."
    if cohort.analysed_trials.query("rate > 0")["participant"].nunique() < FEWEST_PARTICIPANTS:
        return f"{STATISTICS} {_TESTS}"
    return (
        f"{STATISTICS} {_TESTS} Intervals are from a jackknife over participants for θ and λ, and "
        "from a bootstrap over participants for correlations."
    )


def _departures(protocol: TLProtocol) -> list[str]:
    """Only a study of the paper's design is compared with it."""
    if not paper.is_papers_design(protocol):
        return []
    theirs = paper.papers_protocol()
    if changed := [name for name, part in _PARTS.items() if part(protocol) != part(theirs)]:
        return [
            f"This study departs from {paper.CITATION} in its {listed(changed)}, so the paper's "
            "values are no strict benchmark."
        ]
    return ["The task as described here is that of the preset that follows the paper."]

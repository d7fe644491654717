"""Answers of present or absent: error rates, and d′ and the criterion."""

import pandas as pd

from forage_lab.analysis.blocks import CannotRun, Paragraph, Plot, Section, Table
from forage_lab.analysis.dataset import Cohort
from forage_lab.analysis.search import needs
from forage_lab.analysis.search.comparison import Measure, add_comparison, compare, with_headings
from forage_lab.analysis.search.design import crossed, design_factors, leaving_free, names
from forage_lab.analysis.search.drawing import MARKS, draw_comparisons
from forage_lab.analysis.search.measures import Summary
from forage_lab.analysis.statistics.detection import sensitivity_and_criterion, z_of_rate

MISSES = Measure("miss_rate", "the miss rate", "%")
FALSE_ALARMS = Measure("false_alarm_rate", "the false-alarm rate", "%")
ERRORS = Measure("error_rate", "the error rate", "%")
SENSITIVITY, CRITERION = Measure("d_prime", "d′"), Measure("criterion", "the criterion c")
_UNEQUAL = 1.25  # The ratio of trial numbers beyond which cells are brought to the same size.
_COUNTS = {"hits": "with_target", "false_alarms": "without_target"}


def answered_trials(cohort: Cohort) -> pd.DataFrame:
    """The analysed trials, and those that a protocol leaves out only for a false alarm.

    Where it is known which displays had a target, `said_present` has the answer.
    """
    keys = ["participant", "session"]
    trials = cohort.trials.merge(cohort.analysed_sessions[keys], on=keys)
    trials = trials[trials["usable"] | (trials["exclusion"] == "false alarm")]
    trials = trials.dropna(subset="correct").astype({"correct": bool})
    if not needs.known(trials, "present"):
        return trials
    trials = trials.dropna(subset="present").astype({"present": bool})
    if "response" not in trials:
        return trials.assign(said_present=trials["present"] == trials["correct"])
    trials = trials[trials["response"] != ""]
    return trials.assign(said_present=trials["response"] == "present")


def _fill_errors(section: Section, cohort: Cohort) -> None:
    trials, factors = answered_trials(cohort), design_factors(cohort)
    if trials.empty:
        raise CannotRun("no trial was answered")
    if needs.answers_by_key(cohort):
        wrong = 100.0 * (trials["said_present"] != trials["present"])
        rates = [
            compare(MISSES, trials.assign(miss_rate=wrong[trials["present"]]), factors),
            compare(
                FALSE_ALARMS, trials.assign(false_alarm_rate=wrong[~trials["present"]]), factors
            ),
        ]
        meaning = 'A miss is "absent" with a target, and a false alarm is "present" without one.'
    else:
        rates = [compare(ERRORS, trials.assign(error_rate=100.0 * ~trials["correct"]), factors)]
        meaning = "The share of trials that were not wholly correct."
    figure, _ = draw_comparisons(rates, one_scale=True)
    section.add(Plot("errors", "Error rates", f"{meaning} {MARKS}", figure))
    for rate in rates:
        add_comparison(section, rate)


def _counts(trials: pd.DataFrame, cell: list[str]) -> pd.DataFrame:
    present, said = trials["present"], trials["said_present"]
    flags = {"hits": present & said, "with_target": present}
    flags |= {"false_alarms": ~present & said, "without_target": ~present}
    counts = trials.assign(**flags).groupby(cell)[list(flags)].sum()
    return counts[(counts[list(_COUNTS.values())] > 0).all(axis=1)]


def _common_size(trials: pd.Series) -> int | None:
    """The usual number of trials in the smallest cell, if the cells differ in size."""
    if trials.index.nlevels == 1 or trials.empty:
        return None
    usual = trials.groupby(trials.index.names[1:]).median()
    return int(usual.min()) if usual.max() > _UNEQUAL * usual.min() else None


def detection_measures(counts: pd.DataFrame, *, comparable: bool) -> pd.DataFrame:
    z_hits, z_false_alarms = (
        z_of_rate(counts[count], counts[of], _common_size(counts[of]) if comparable else None)
        for count, of in _COUNTS.items()
    )
    d_prime, criterion = sensitivity_and_criterion(z_hits, z_false_alarms)
    return pd.DataFrame({"d_prime": d_prime, "criterion": criterion}, counts.index)


def _fill_detection(section: Section, cohort: Cohort) -> None:
    trials = answered_trials(cohort)
    factors = leaving_free(design_factors(cohort), trials, "present")
    chosen = crossed(factors, trials)[0]
    counts = _counts(trials, ["participant", *names(chosen)])
    if counts.empty:
        raise CannotRun("nobody answered displays both with and without a target")

    def summary(column: str) -> Summary:
        return lambda rows, cell: detection_measures(_counts(rows, cell), comparable=True)[column]

    both = [compare(m, trials, factors, summary(m.column)) for m in (CRITERION, SENSITIVITY)]
    text = (
        "d′ and c are those of the equal-variance model, with ½ added to each count (Hautus, "
        '1995). A higher c is a greater reluctance to answer "present".'
    )
    if not needs.answers_by_key(cohort):
        text += " Marking any item counts as that answer."
    if any(_common_size(counts[of]) for of in _COUNTS.values()):
        text += (
            " The cells differ in their numbers of trials, which alone would make these values "
            "differ. So the figure and tests average each z score over all subsets of trials as "
            "large as the smallest cell. The table of participants has the unadjusted values."
        )
    section.add(
        Paragraph(text), Plot("detection", "Criterion and d′", MARKS, draw_comparisons(both)[0])
    )
    for comparison in both:
        add_comparison(section, comparison)
    each = counts.join(detection_measures(counts, comparable=False))
    each.columns = ["Hits", "With a target", "False alarms", "Without a target", "d′", "c"]
    table = with_headings(each.reset_index(), chosen)
    section.add(Table("people", "Each participant", table, folded=True))


BOTH_KINDS = needs.Need(
    "displays with and without a target",
    "--column present=HEADING",
    lambda cohort: "present" in cohort.trials and cohort.analysed_trials["present"].nunique() > 1,
)
# In a file of clicks, a wrong trial may have had a miss or a false alarm.
ANSWERS = needs.Need(
    "an answer of present or absent on each trial",
    "--column correct=HEADING",
    lambda cohort: "response" in cohort.trials or needs.answers_by_key(cohort),
)
ERROR_ANALYSIS = needs.Analysis("errors", "Errors", [needs.CORRECT], _fill_errors)
DETECTION_ANALYSIS = needs.Analysis(
    "detection", "Sensitivity and criterion", [BOTH_KINDS, ANSWERS], _fill_detection
)

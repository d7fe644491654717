"""The item search's tables, with the ideal observer's prediction wherever it applies."""

from collections.abc import Iterator

import pandas as pd

from forage_items.gaze_tables import GAZE_COLUMNS, GAZE_STOP_TIME, gaze_stop_times, with_inspections
from forage_items.item_tables import ITEM_COLUMNS, within_trials
from forage_items.observer import environment_of
from forage_items.settings import TLProtocol
from forage_items.task.display import Item
from forage_items.task.forecasts import POPULATION, observations
from forage_items.task.scoring import is_correct, standing_marks
from forage_items.task.summary import judged_trials
from forage_items.task.totals import ItemTotals
from forage_items.task.trials import FALSE_ALARM, Trial, read_trials
from forage_lab.analysis.dataset.class_runs import RUNS, count_runs
from forage_lab.analysis.dataset.design_columns import (
    ADVICE_COLUMNS,
    BLOCK,
    EARNED,
    FEEDBACK_SHOWN,
    advised_stop,
)
from forage_lab.analysis.dataset.dictionary import COUNT, FLAG, TEXT, Column, Row
from forage_lab.analysis.dataset.forecasts import FORECAST_COLUMNS, with_forecasts
from forage_lab.analysis.dataset.rates import (
    IDEAL_STOP_TIME,
    OVERALL_RATE,
    RATE_UNIT,
    ideal_stop_column,
    rate_columns,
)
from forage_lab.analysis.dataset.study import AddedColumn, Cohort
from forage_lab.analysis.dataset.tabulator import SessionRows, Tabulator
from forage_lab.core.design import Design
from forage_lab.core.record import Session, TrialEvents
from forage_lab.core.record.spoiling import spoiled_trials

COLUMNS = {
    "participants": (
        Column(
            "task_time", "s", "From the first trial to the last Done, as the time limit counts."
        ),
        Column(
            "false_alarm_rate",
            "proportion",
            "Share of finished, unspoiled main trials with a false alarm.",
        ),
        Column(
            "miss_rate", "proportion", "Share of the targets on usable trials that were missed."
        ),
        OVERALL_RATE,
    ),
    "trials": (
        BLOCK,
        Column("n_items", COUNT, "Items in the display."),
        Column("false_alarms", COUNT, 'Distractors marked, or 1 for a wrong answer of "present".'),
        Column("present", FLAG, "Whether the display had a target.", optional=True),
        Column("response", TEXT, "present or absent: the key, or whether any item was marked."),
        Column(
            "correct",
            FLAG,
            "Whether the key was right, or every target was marked and nothing else.",
            optional=True,
        ),
        Column("ended_by", TEXT, "done, key, deadline, last_target or false_alarm."),
        RUNS,
        EARNED,
        FEEDBACK_SHOWN,
        *ADVICE_COLUMNS,
        Column("last_find", "s", "From onset to the last find; 0 if there was none."),
        Column("travel", "s", "τ, the protocol's intertrial interval in this condition."),
        Column("gap_time", "s", "From Done to the next display's onset, as measured."),
        Column("live_rate", RATE_UNIT, "The running estimate of rate that the live observer used."),
        Column("live_stop_time", "s", "The live prediction of giving_up_time, from live_rate."),
        *FORECAST_COLUMNS,
    ),
    **ITEM_COLUMNS,
}


def tl_protocol(cohort: Cohort) -> TLProtocol:
    if not isinstance(cohort.protocol, TLProtocol):
        raise TypeError(f"The cohort {cohort.name} is not from the T/L search.")
    return cohort.protocol


def _rows(protocol: TLProtocol, session: Session) -> SessionRows:
    trials, totals = read_trials(session), ItemTotals(protocol, session.events)
    design = Design(protocol)
    rows: list[Row] = [
        _trial_row(trial, design.settings_of(events.start))
        | {"runs": _runs(events), "advised_stop": advised_stop(events)}
        for trial, events in zip(trials, session.trials, strict=True)
    ]
    usable = [row for row in rows if not row["exclusion"]]
    found, targets = (sum(row[name] for row in usable) for name in ("found", "targets"))
    judged = judged_trials(totals, spoiled_trials(session.events))
    alarmed = [end["false_alarms"] > 0 for end in judged]
    participant = {
        "task_time": totals.minutes * 60,
        "false_alarm_rate": sum(alarmed) / len(alarmed) if alarmed else None,
        "miss_rate": 1 - found / targets if targets else None,
    }
    rows = with_forecasts(rows, observations(protocol, trials), POPULATION, session.events)
    rows = sorted([*rows, *_headless_trials(session)], key=lambda row: row["trial"])
    return SessionRows(rows, within_trials(session.trials), participant)


def _headless_trials(session: Session) -> Iterator[Row]:
    """Trials whose `trial_start` line is damaged, and of which only the end can be read."""
    listed = {trial.start["trial"] for trial in session.trials}
    for end in session.events:
        if end["type"] == "search_end" and end["trial"] not in listed:
            known = {
                name: end[name] for name in ("trial", "block", "condition", "targets", "found")
            }
            yield known | {"practice": end["block"] == 0, "exclusion": "damaged"}


def _trial_row(trial: Trial, settings: TLProtocol) -> Row:
    same_name = (
        *("condition", "practice", "targets", "found", "search_time", "block", "false_alarms"),
        *("giving_up_time", "last_find", "gap_time", "live_rate", "live_stop_time"),
        *("ended_by", "earned"),
    )
    measured, travel = trial.intertrial_time, settings.timing.travel_s
    pardoned = trial.exclusion == FALSE_ALARM and not settings.exclusion.false_alarm_trials
    row = {name: getattr(trial, name) for name in same_name} | {
        "trial": trial.number,
        "exclusion": None if pardoned else trial.exclusion,
        "n_items": settings.display.n_items,
        "present": None if trial.targets is None else trial.targets > 0,
        "feedback_shown": settings.feedback,
        "advice_shown": settings.advice,
        "travel": travel,
        "timing_error": None if measured is None or trial.flaw else round(measured - travel, 6),
    }
    if trial.ended_by and trial.targets is not None:
        marked = "present" if trial.found or trial.false_alarms else "absent"
        row["response"] = trial.answer if settings.response == "key" else marked
        misses = trial.targets - trial.found
        row["correct"] = is_correct(settings, misses, trial.false_alarms, trial.answer)
    return row


def _runs(trial: TrialEvents) -> int | None:
    if (onset := trial.first("search_start")) is None:
        return None
    marked = (Item.from_log(onset["items"][index]) for index in standing_marks(trial.all("click")))
    return count_runs(item.item_class for item in marked if item.target)


def _ideal_predictions(cohort: Cohort) -> Iterator[AddedColumn]:
    design, rates = Design(tl_protocol(cohort)), rate_columns(cohort)
    yield from rates
    trials = cohort.with_columns(rates).trials
    observed = trials[trials["live_rate"].notna()]  # Wherever the observer's assumptions hold.
    stops, gaze_stops = [pd.Series(dtype=float)], [pd.Series(dtype=float)]
    fixations = cohort.tables.get("fixations")
    for (practice, condition, n_items), own in observed.groupby(
        ["practice", "condition", "n_items"]
    ):
        block = design.block(0 if practice else 1, design.conditions[condition])
        alike = next(t.settings for t in block.trial_types if t.settings.display.n_items == n_items)
        observers = {condition: environment_of(block, alike).observer}
        stops.append(ideal_stop_column(own, observers.__getitem__).values)
        if fixations is not None:
            gaze_stops.append(gaze_stop_times(own, fixations, observers[condition]))
    yield AddedColumn("trials", IDEAL_STOP_TIME, pd.concat(stops))
    if fixations is not None:
        yield AddedColumn("trials", GAZE_STOP_TIME, pd.concat(gaze_stops))


TABULATOR = Tabulator[TLProtocol](
    _rows,
    COLUMNS,
    conditions=lambda protocol: Design(protocol).conditions,
    derive=_ideal_predictions,
    assign_gaze=with_inspections,
    gaze_columns=GAZE_COLUMNS,
)

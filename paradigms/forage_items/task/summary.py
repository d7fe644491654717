"""A T/L session at a glance, and the paper's rules for excluding a participant."""

from collections.abc import Container

from forage_items.settings import TLProtocol
from forage_items.task.totals import ItemTotals
from forage_lab.core.design import Design
from forage_lab.core.record import Event, Session
from forage_lab.core.record.spoiling import spoiled_trials, spoiled_warnings
from forage_lab.core.task import Summary

# Fewer trials than this say too little about a participant to warn anyone.
_TRIALS_BEFORE_WARNING = 8
_WARN_AT = 0.75  # Share of the false-alarm limit.


def judged_trials(totals: ItemTotals, spoiled: Container[int]) -> list[Event]:
    """The ends of the trials that count toward the false-alarm rule."""
    return [end for end in totals.main_trials if end["trial"] not in spoiled]


def summarise(protocol: TLProtocol, session: Session) -> Summary:
    totals = ItemTotals(protocol, session.events)
    blocks = Design(protocol).blocks(session.header.condition)
    # The outcome holds even if the line with the last score is damaged.
    progress = 1.0 if session.outcome == "completed" else totals.blocks.share_done(blocks)
    spoiled = spoiled_trials(session.events)
    main = judged_trials(totals, spoiled)
    false_alarms = sum(end["false_alarms"] > 0 for end in main) / max(len(main), 1)
    limit, minutes = protocol.exclusion.false_alarm_share, protocol.time_limit_min

    exclusion = None
    if totals.minutes >= minutes:
        exclusion = f"did not finish in {minutes:g} minutes"
    elif progress < 1:
        exclusion = "did not finish"
    elif false_alarms >= limit:
        exclusion = f"false alarms on {limit:.0%} or more of trials"

    warnings = spoiled_warnings(spoiled)
    if len(main) >= _TRIALS_BEFORE_WARNING and false_alarms >= _WARN_AT * limit:
        warnings.append(
            f"False alarms on {false_alarms:.0%} of trials. A participant is excluded at "
            f"{limit:.0%}."
        )
    if len(main) >= _TRIALS_BEFORE_WARNING and minutes * progress < totals.minutes < minutes:
        warnings.append(f"At this pace the session will not finish in {minutes:g} minutes.")
    points = sum(totals.blocks.points[block.number] for block in blocks if not block.practice)
    return Summary(
        len(totals.finished),
        totals.found,
        points,
        progress,
        protocol.payment.due(totals.found),
        exclusion,
        tuple(warnings),
    )

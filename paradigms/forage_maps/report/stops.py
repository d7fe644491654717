"""Observed stops against the live observer's predictions, and against the report's own."""

import math
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from forage_lab.analysis.blocks import CannotRun, Finding, Paragraph, Plot, Section, Table
from forage_lab.analysis.dataset import AddedColumn, Column
from forage_lab.analysis.dataset.dictionary import COUNT
from forage_lab.analysis.search.drawing import readable_limit
from forage_lab.analysis.style import COLOURS, GREY, new_figure, title_panels
from forage_lab.analysis.wording import counted, fraction
from forage_maps.fits.statistics import correlation
from forage_maps.report.designs import without_observer
from forage_maps.report.searches import Searches

IDEAL_STOP_CLICK = Column(
    "ideal_stop_click",
    COUNT,
    "The report's prediction of steps, from average_rate and the final prior. Empty if that rate "
    "is 0, or the trial is not analysed.",
)
# By title: the predicted stop, the observed one, the observed wait after the last find, the unit.
_PREDICTIONS = {
    "Live, in clicks": ("live_stop_click", "steps", "giving_up_clicks", "clicks"),
    "Live, in seconds": ("live_search_time", "search_time", "giving_up_time", "s"),
    "After the fact, in clicks": (IDEAL_STOP_CLICK.name, "steps", "giving_up_clicks", "clicks"),
}
_LIVE = (
    "The live observer knew only what had happened so far: a running average rate, and the guesses "
    "that the study held when the session began."
)
_AFTER_THE_FACT = (
    "The prediction after the fact uses the participant's final average rate and all the guesses."
)
_COUNTED = (
    "A prediction is the first click, from the last find on, at which the expected rate is falling "
    "and below the average. It knows when the last find came, so waits are counted from that find, "
    "or from onset if there was none. Counting from onset would inflate the correlation."
)
_POOLED = "The conditions are pooled here, including any in which participants saw its advice."


def section(searches: Searches) -> Section:
    section, trials = Section("stops", "The ideal observer's stops"), searches.trials
    section.add(*without_observer(searches.protocol))
    titles, explanation = list(_PREDICTIONS), [_LIVE, _AFTER_THE_FACT, _COUNTED]
    if searches.protocol.is_papers_task:
        stops = _ideal_stop_clicks(searches)
        trials = trials.assign(**{IDEAL_STOP_CLICK.name: stops})
        section.columns.append(AddedColumn("trials", IDEAL_STOP_CLICK, stops))
    else:  # One final rate for each participant would mix the conditions.
        titles, explanation = titles[:2], [_LIVE, _COUNTED, _POOLED]
        trials = trials.dropna(subset="live_stop_click")
    if trials.empty:
        return section
    overstay = trials["steps"] - trials["live_stop_click"]
    late = float(overstay.median())
    section.results["median_clicks_past_live_prediction"] = late
    clicks = "1 click" if abs(late) == 1 else f"{abs(late):g} clicks"
    when = f"{clicks} {'later' if late > 0 else 'sooner'} than"
    figure, beyond = _figure(trials, titles)
    section.add(
        Finding(
            f"A map was typically left {when if late else 'on the click that'} the live "
            f"observer predicted. Half of its predictions were within "
            f"{counted(math.ceil(overstay.abs().median()), 'click')}."
        ),
        Paragraph(" ".join(explanation)),
        Plot(
            "stops",
            "The wait after the last find, against the prediction",
            f"Each point is a trial. On the dotted line the two agree.{beyond}",
            figure,
        ),
    )
    rows, reasons = [], dict[str, None]()
    for title in titles:
        waits = _waits(trials, title)
        errors, r = waits["observed"] - waits["predicted"], math.nan
        try:
            r = correlation(waits["predicted"], waits["observed"], "trials").r
        except CannotRun as reason:
            reasons[f"A correlation is missing because {reason}."] = None
        rows.append((title, len(waits), r, errors.mean(), errors.abs().median()))
    headings = ["Prediction", "Trials", "r", "Bias", "Median absolute error"]
    formats: dict[str, Any] = {"r": fraction, **dict.fromkeys(headings[3:], "z.1f")}
    table = pd.DataFrame(rows, columns=headings)
    note = " ".join(["The bias is the mean of the observed minus the predicted wait.", *reasons])
    section.add(Table("agreement", "Agreement over trials", table, note, formats))
    return section


def _waits(trials: pd.DataFrame, title: str) -> pd.DataFrame:
    """The predicted and observed time from the last find, or from onset, to leaving."""
    predicted, observed, wait, _ = _PREDICTIONS[title]
    last_find = trials[observed] - trials[wait]
    waits = pd.DataFrame({"predicted": trials[predicted] - last_find, "observed": trials[wait]})
    return waits.dropna().astype(float)


def _ideal_stop_clicks(searches: Searches) -> pd.Series:
    trials = searches.trials
    rates = trials["participant"].map(searches.people["average_rate"])
    stops = [
        searches.observers[name].stop_click(outcomes, rate) if rate > 0 else math.nan
        for name, outcomes, rate in zip(trials["map"], searches.histories, rates, strict=True)
    ]
    return pd.Series(stops, trials.index, float)


def _figure(trials: pd.DataFrame, titles: list[str]) -> tuple[Figure, str]:
    """Also returns a note on the trials that lie beyond an axis."""
    figure, axes = new_figure(1, len(titles), height=2.6)
    opacity, notes = 0.7 if len(trials) < 200 else 0.25, dict[str, str]()
    for panel, title in zip(axes, titles, strict=True):
        unit = _PREDICTIONS[title][-1]
        waits = _waits(trials, title)
        panel.scatter(waits["predicted"], waits["observed"], 9, COLOURS[0], alpha=opacity, lw=0)
        panel.axline((0, 0), slope=1, color=GREY, linewidth=0.9, linestyle=":")
        longest, beyond = readable_limit(waits.max(axis=1), unit=unit) if len(waits) else (1, "")
        notes.setdefault(unit, beyond)
        limits = (-0.03 * longest, longest)
        panel.set(xlabel=f"Predicted wait ({unit})", ylabel=f"Observed wait ({unit})")
        panel.set(xlim=limits, ylim=limits)
    title_panels(axes, titles)
    return figure, "".join(notes.values())

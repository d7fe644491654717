"""Giving-up times against each person's average time per target: the paper's Figure 4."""

import numpy as np
import pandas as pd
import scipy  # Its parts load at first use, so that commands start sooner.
from matplotlib.figure import Figure

from forage_lab.analysis.blocks import CannotRun, Finding, Paragraph, Plot, Section, Table
from forage_lab.analysis.style import COLOURS, GREY, new_figure
from forage_lab.analysis.wording import counted, listed, number, p_clause
from forage_maps.report.designs import FREE_LEAVING, for_the_papers_task
from forage_maps.report.searches import Searches

_MEDIAN, _AVERAGE = "Median giving-up time (s)", "Average time per target (s)"
_MOST_LABELS = 70
_TITLE = "Giving-up times"


@for_the_papers_task("giving_up", _TITLE, FREE_LEAVING)
def section(searches: Searches) -> Section:
    section, own = Section("giving_up", _TITLE), searches.trials.groupby("participant")
    found = own["found"].sum()
    spent = own["search_time"].sum() + own.size() * searches.protocol.travel_s
    people = pd.DataFrame(
        {_MEDIAN: own["giving_up_time"].median(), _AVERAGE: spent / found.where(found > 0)}
    ).sort_values(_AVERAGE)
    section.add(
        Paragraph(
            "The giving-up time (GUT) runs from the last find, or from the map's onset if there "
            "was none, to leaving. By the marginal value theorem it should match a person's "
            "average time per target, travel included. The paper's participants mostly left sooner."
        )
    )
    with section.attempt("The comparison with the average time per target"):
        _compare(section, people)
    if len(people) > 1:
        caption = (
            "Boxes span each participant's quartiles, and whiskers their 5th to 95th percentiles. "
            "Participants are in order of their average time per target."
        )
        title = "Giving-up times (the paper's Figure 4)"
        table = people.rename_axis("Participant").reset_index()
        section.add(
            Plot("figure-4", title, caption, _figure(searches.trials, people)),
            Table("people", "Each participant's times", table, folded=True),
        )
    return section


def _compare(section: Section, people: pd.DataFrame) -> None:
    finders = people.dropna()
    if finders.empty:
        raise CannotRun("no target was found")
    sooner = int((finders[_MEDIAN] < finders[_AVERAGE]).sum())
    ratio = (finders[_MEDIAN] / finders[_AVERAGE]).median()
    section.results = {"left_sooner": sooner, "participants": len(finders), "median_ratio": ratio}
    if len(finders) == 1:
        text = (
            f"The median giving-up time was {number(finders[_MEDIAN].iloc[0])} s, and the average "
            f"time per target {number(finders[_AVERAGE].iloc[0])} s."
        )
    else:
        p = section.results["p"] = scipy.stats.binomtest(sooner, len(finders)).pvalue
        text = (
            f"The median giving-up time was shorter than the average time per target for {sooner} "
            f"of {counted(len(finders), 'participant')} (sign test, {p_clause(p)}; the paper "
            f"reports this for most participants). It was typically {ratio:.2f} times that average."
        )
        if sooner < len(finders) / 2:
            text += " Most stayed longer than their average, which goes against the paper."
    section.add(Finding(text), Paragraph(text))
    if len(finders) < len(people):
        names = listed(people.index.difference(finders.index))
        section.add(Paragraph(f"These participants found nothing and are left out: {names}."))


def _figure(trials: pd.DataFrame, people: pd.DataFrame) -> Figure:
    figure, (panel,) = new_figure(height=3.0)
    shares = [0.05, 0.25, 0.5, 0.75, 0.95]
    times = trials.groupby("participant")["giving_up_time"].quantile(shares).unstack()
    lowest, low, median, high, highest = times.loc[people.index].to_numpy().T
    places = np.arange(len(people))
    panel.vlines(places, lowest, highest, GREY, linewidth=0.7)
    panel.bar(places, high - low, 0.6, low, color=COLOURS[5], zorder=2)
    panel.plot(places, median, "o", color="black", markersize=3, label="Median giving-up time")
    panel.plot(places, people[_AVERAGE], "_-", color=COLOURS[3], label="Average time per target")
    if len(people) <= _MOST_LABELS:
        panel.set_xticks(places, [name[:12] for name in people.index], rotation=90, fontsize=6)
    panel.set(xlabel="Participant", ylabel="Seconds", ylim=(0, None), xlim=(-1, len(people)))
    figure.legend(loc="outside lower center", ncols=2)
    return figure

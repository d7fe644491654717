"""What gaze shows of the observer's assumptions, of misses, and of the decision to leave."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from forage_items.gaze_tables import GAZE_STOP_TIME, MARGIN_DEG
from forage_items.tables import tl_protocol
from forage_lab.analysis.blocks import (
    CannotRun,
    Context,
    Finding,
    Paragraph,
    Plot,
    Rank,
    Section,
    Table,
)
from forage_lab.analysis.dataset import Cohort, Factor
from forage_lab.analysis.report.gaze import labelled, with_usable_gaze
from forage_lab.analysis.search import misses, needs
from forage_lab.analysis.search.comparison import (
    Comparison,
    Measure,
    add_comparison,
    compare,
    means_over_participants,
)
from forage_lab.analysis.search.design import TRIAL, design_factors, of_analysed_trials
from forage_lab.analysis.search.drawing import MARKS, draw_comparisons, short
from forage_lab.analysis.search.giving_up import draw_points, label_by_finds
from forage_lab.analysis.search.measures import ratio
from forage_lab.analysis.statistics.bootstrap import (
    assigned_groups,
    interval,
    resample_participants,
)
from forage_lab.analysis.statistics.correlations import (
    IDEAL,
    OBSERVED,
    WEAK_EVIDENCE,
    agreement,
    difference_interval,
)
from forage_lab.analysis.statistics.factorial import Factorial
from forage_lab.analysis.style import COLOURS, GREY, new_figure, title_panels
from forage_lab.analysis.wording import counted, fraction, number

LONG_DWELL_S = 0.5
# The index uses inspections up to this share of distractors seen. Near the end, one fixation lost
# in a blink would make all the revisits that nobody could avoid look like lapses of memory.
MOST_SEEN = 0.75

ITEM_TIME = Measure("item_time", "the time per item", "ms")
DWELL = Measure("dwell", "the dwell time on a distractor", "ms")
REVISITS = Measure("revisits", "the rate of revisits", "%")
MEMORY = Measure("memory", "the memory index")
_MISSES = ("Never fixated", "Briefly fixated", "Long fixated")
_SAMPLERS = {"revisit_no_memory": "No memory", "revisit_perfect_memory": "Perfect memory"}
FEWEST_EXPECTED = 5  # With fewer revisits expected by chance, one more would swing the index.


def sections(cohort: Cohort, context: Context) -> Iterator[Section]:
    if "eye_tracker" not in cohort.participants:
        return
    usable = with_usable_gaze(cohort)
    for name, title, fill in (
        ("item_time", "Time per item", _time_per_item),
        ("revisits", "Revisits and memory", _revisits),
        ("gaze_misses", "Misses by fixation", _misses),
        ("gaze_observer", "The ideal observer on the items inspected", _observer),
    ):
        section = Section(name, title)
        with section.attempt(f"“{title}”"):
            if not usable.analysed_trials["inspections"].sum():
                raise CannotRun("no analysed trial has usable gaze with a fixation on an item")
            fill(section, usable)
        if section.blocks:
            yield labelled(section, cohort)


def methods(cohort: Cohort) -> list[str]:
    text = (
        "A fixation was assigned to the nearest item, marked or vanished ones included, if it lay "
        f"within half an item's width plus {MARGIN_DEG:g}° of that item's centre. Fixations on one "
        "item with no other item between them formed an inspection, and returns to marked items "
        "were not counted. Time per item was the search time divided by the number of inspections. "
        "Dwell time ran from an inspection's first fixation to the end of its last, less any time "
        "fixating elsewhere. For this, each fixation was extended by up to half the window for "
        "velocity, for as long as gaze stayed within the fixation's own scatter. The rate of "
        "revisits was the share of inspections of distractors that "
        "repeated an earlier one. It was compared, inspection by inspection, with the rates of a "
        "searcher who draws any other distractor at random, and of one who repeats none until all "
        "have been inspected. The memory index was 1 minus the ratio of observed revisits to "
        f"those expected without memory, until {MOST_SEEN:.0%} of a display's distractors had been "
        f"inspected, wherever at least {FEWEST_EXPECTED} revisits were expected. A missed "
        "target counted as briefly fixated if its dwell times summed to less than "
        f"{LONG_DWELL_S:g} s, and as long fixated otherwise."
    )
    if needs.known(cohort.analysed_trials, GAZE_STOP_TIME.name):
        text += (
            " The ideal observer was also run with the count of inspections in place of elapsed "
            "time, and with each session's own time per item in each condition. Where the "
            "participant left first, its count went on at that pace."
        )
    return [text]


def _distractor_inspections(cohort: Cohort) -> pd.DataFrame:
    fixations = cohort.tables["fixations"]
    return of_analysed_trials(cohort, fixations.dropna(subset="revisit_no_memory"))


def _time_per_item(section: Section, cohort: Cohort) -> None:
    trials, looks = cohort.analysed_trials, _distractor_inspections(cohort)
    trials, factors = trials.assign(ms=1000 * trials["search_time"]), design_factors(cohort)
    times = compare(ITEM_TIME, trials, factors, ratio("ms", "inspections"))
    dwells = compare(DWELL, looks.assign(dwell=1000 * looks["dwell_time"]), factors)
    overall = compare(ITEM_TIME, trials, [], ratio("ms", "inspections"))
    text = f"Searches took {_mean(overall)} for each item inspected."
    caption = f"Time per item includes saccades and clicks, which dwell time leaves out. {MARKS}"
    figure, _ = draw_comparisons([times, dwells])
    if needs.known(trials, IDEAL):
        assumed = 1000 * tl_protocol(cohort).observer.item_time_s
        text += f" The ideal observer assumes {assumed:g} ms"
        text += f"{_against(overall, assumed, section, 'against_assumed')}."
        figure.axes[0].axhline(assumed, color=GREY, linewidth=0.8, linestyle=":")
        figure.axes[0].set_ylim(top=max(figure.axes[0].get_ylim()[1], 1.1 * assumed))
        caption += " The dotted line is the time that the ideal observer assumes."
    fixations = of_analysed_trials(cohort, cohort.tables["fixations"])
    section.results["overall"] = overall.means
    section.results["share_on_items"] = on_items = fixations["item"].notna().mean()
    section.add(
        Finding(text),
        Paragraph(
            f"Of {counted(len(fixations), 'fixation')}, {on_items:.0%} were on an item. Each "
            "counts for one item at most. Where people take in several items at a glance, the "
            "true time per item is shorter than this."
        ),
        Plot("time-per-item", "Time per item and dwell time", caption, figure),
    )
    add_comparison(section, times, Rank.DETAIL if times.factors else None)
    add_comparison(section, dwells, Rank.DETAIL)


def _revisits(section: Section, cohort: Cohort) -> None:
    looks = _distractor_inspections(cohort)
    chance, revisit = looks["revisit_no_memory"], looks["revisit"].astype(float)
    early = looks.assign(revisit=revisit, chance=chance)[chance <= MOST_SEEN]
    overall = compare(MEMORY, early, [], _memory_index)
    if overall.people.empty:
        raise CannotRun(f"nobody inspected enough distractors to expect {FEWEST_EXPECTED} revisits")
    looks = looks.assign(revisits=100 * revisit)
    looks[list(_SAMPLERS)] *= 100
    rates = {
        name: compare(replace(REVISITS, column=column), looks, [])
        for column, name in {"revisits": "Observed", **_SAMPLERS}.items()
    }
    observed, without, with_memory = rates.values()
    memory = compare(MEMORY, early, design_factors(cohort), _memory_index)
    section.results["rates"] = {name: rate.means for name, rate in rates.items()}
    section.results["overall"] = overall.means
    section.add(
        Finding(
            f"Revisits made up {_mean(observed)} of the inspections of distractors. Sampling "
            f"without memory would give {REVISITS.amount(*without.means['mean'])}, and perfect "
            f"memory {REVISITS.amount(*with_memory.means['mean'])}. The memory index, which is 0 "
            f"without memory and 1 with perfect memory, was {_mean(overall)}"
            f"{_against(overall, 0, section, 'against_no_memory')}."
        ),
        Paragraph(
            "The index describes where the eyes went, and not why. A systematic scan raises it "
            "without any memory for items. A preference for nearby items lowers it, even below 0. "
            f"It uses each search until {MOST_SEEN:.0%} of the distractors had been inspected."
        ),
    )
    figure, (panel,) = draw_comparisons([memory], ["Revisits during a search"], zero_line=True)
    figure.axes[0].axhline(1, color=GREY, linewidth=0.8, linestyle=":")
    _draw_revisits(panel, looks)
    caption = (
        f"(a) The dotted lines are no memory and perfect memory. {MARKS} (b) Means over "
        "participants, with 95% confidence intervals, as far as half of them and a tenth of the "
        "searches got. At each inspection, both models start from the items really seen so far."
    )
    section.add(Plot("revisits", "Revisits to distractors", caption, figure))
    add_comparison(section, memory, Rank.DETAIL if memory.factors else None)


def _memory_index(looks: pd.DataFrame, cell: list[str]) -> pd.Series:
    sums = looks.groupby(cell)[["revisit", "chance"]].sum()
    return 1 - sums["revisit"] / sums["chance"].where(sums["chance"] >= FEWEST_EXPECTED)


def _draw_revisits(panel: Axes, looks: pd.DataFrame) -> None:
    """Against the inspection's place in its search, in bins of five."""
    looks = looks.assign(place=looks.groupby(TRIAL).cumcount() // 5 * 5 + 3)
    by_place = looks.groupby("place")["participant"]
    common = 2 * by_place.transform("nunique") >= looks["participant"].nunique()
    sizes = by_place.transform("size")
    looks = looks[common & (sizes >= sizes.max() / 10)]
    people = looks.groupby(["place", "participant"], as_index=False)[
        ["revisits", *_SAMPLERS]
    ].mean()
    places = sorted(people["place"].unique())
    factor = Factor("place", tuple(map(str, places)), within=True)
    means = means_over_participants(people, "revisits", [factor])
    margins = means["margin"].fillna(0).to_numpy()
    panel.errorbar(places, means["mean"].to_numpy(), margins, marker="o", label="Observed")
    for (column, name), colour, line in zip(
        _SAMPLERS.items(), COLOURS[1:], ("--", ":"), strict=False
    ):
        panel.plot(people.groupby("place")[column].mean(), color=colour, ls=line, label=name)
    panel.set(xlabel="Inspections of distractors so far", ylabel="Revisits (%)", ylim=(-3, 103))
    panel.legend(fontsize=7, loc="upper left")


def _misses(section: Section, cohort: Cohort) -> None:
    targets = misses.shown_targets(cohort)
    missed = targets[~targets["was_found"]]
    if missed.empty:
        raise CannotRun("no target was missed on the trials with usable gaze")
    dwell = missed["dwell_time"]
    kinds = (dwell == 0, (dwell > 0) & (dwell < LONG_DWELL_S), dwell >= LONG_DWELL_S)
    counts = pd.DataFrame(dict(zip(_MISSES, kinds, strict=True)))
    counts = counts.groupby(missed["participant"]).sum()
    table = counts.sum().rename_axis("Kind of miss").reset_index(name="Misses")
    table["Share"] = table["Misses"] / len(missed)
    shares = [f"{share:.0%}" for share in table["Share"]]
    section.results["counts"] = counts.sum()
    with section.attempt("The bootstrap of these shares"):
        draws = resample_participants(assigned_groups(cohort, counts.index)) @ counts.to_numpy()
        limits = [interval(kind / draws.sum(axis=1)) for kind in draws.T]
        table[["95% CI from", "to"]] = limits
        shares = [
            f"{share} (95% CI {100 * low:.0f} to {100 * high:.0f})"
            for share, (low, high) in zip(shares, limits, strict=True)
        ]
    never, brief, long = shares
    text = (
        f"Of {counted(len(missed), 'missed target')}, {never} were never fixated, {brief} were "
        f"fixated for less than {LONG_DWELL_S:g} s in all, and {long} for longer."
    )
    note = (
        "Misses are pooled, and any intervals are from a bootstrap over participants. A target "
        "that was fixated only while gaze was lost counts as never fixated."
    )
    caption = "Participants are in order of their number of misses, if they had any."
    formats = dict.fromkeys(("Share", "95% CI from", "to"), ".1%")
    section.add(
        Finding(text),
        Plot("misses-by-fixation", "Misses by fixation", caption, _draw_misses(counts)),
        Table("kinds", "Kinds of miss", table, note, formats),
    )


def _draw_misses(counts: pd.DataFrame) -> Figure:
    figure, (panel,) = new_figure()
    counts = counts.loc[counts.sum(axis=1).sort_values(kind="stable").index]
    places, bottoms = range(len(counts)), counts.cumsum(axis=1) - counts
    for kind, hatch in zip(_MISSES, ("", "////", "...."), strict=True):
        style: dict[str, Any] = {"hatch": hatch, "edgecolor": "black", "linewidth": 0.4}
        panel.bar(places, counts[kind], bottom=bottoms[kind], label=kind, **style)
    panel.set_xticks(places, map(short, counts.index), rotation=90, fontsize=6)
    panel.set(xlabel="Participant", ylabel="Missed targets", xlim=(-1, max(len(counts), 6)))
    panel.yaxis.set_major_locator(MaxNLocator(integer=True))
    panel.legend(loc="upper left", bbox_to_anchor=(1, 1), reverse=True)
    return figure


def _observer(section: Section, cohort: Cohort) -> None:
    if not needs.known(cohort.analysed_trials, IDEAL):  # The task breaks its assumptions.
        return
    by_gaze = GAZE_STOP_TIME.name
    both = cohort.trials.dropna(subset=[IDEAL, by_gaze])
    cohort = replace(cohort, tables={**cohort.tables, "trials": both})
    clock, gaze = agreement(cohort, IDEAL), agreement(cohort, by_gaze)
    low, high = difference_interval(cohort, IDEAL, by_gaze)
    section.results |= {"clock": clock, "gaze": gaze, "difference_interval": (low, high)}
    limits = "" if pd.isna(low) else f" (95% CI {fraction(low)} to {fraction(high)})"
    section.add(
        Finding(
            "Counting the items really inspected, the ideal observer's stops correlated with the "
            f"observed ones at {gaze.describe()}. By the clock, on the same "
            f"{counted(gaze.trials, 'trial')}, they did so at {clock.describe()}. The difference "
            f"in r was {fraction(gaze.r - clock.r)}{limits}."
        ),
        Paragraph(f"{WEAK_EVIDENCE} Both observers assume sampling without memory."),
    )
    figure, axes = new_figure(1, 3, height=2.9, sharex=True, sharey=True)
    for panel, measure in zip(axes, (OBSERVED, IDEAL, by_gaze), strict=True):
        caption = draw_points(panel, cohort, measure)
    label_by_finds(axes[0])
    title_panels(axes, ["Observed", "Observer, by the clock", "Observer, by inspections"])
    table = pd.DataFrame(
        {"Observer": name, "r": fit.r, "95% CI from": fit.interval[0], "to": fit.interval[1]}
        | {"Observed − predicted (s)": fit.bias, "RMSE (s)": fit.rmse}
        for name, fit in (("By the clock", clock), ("By inspections", gaze))
    ).dropna(axis=1)
    formats = dict.fromkeys(("r", "95% CI from", "to"), fraction)
    section.add(
        Plot("gaze-observer", "Observed and predicted giving-up times", caption, figure),
        Table("agreement", "Agreement with the observed giving-up times", table, formats=formats),
    )


def _mean(overall: Comparison) -> str:
    return overall.measure.amount(*overall.means["mean"]) + overall.interval


def _against(overall: Comparison, value: float, section: Section, name: str) -> str:
    """A clause with the one-sample t test, or nothing if there is only one participant."""
    column = overall.measure.column
    differences = overall.people.assign(**{column: overall.people[column] - value})
    if differences[column].nunique() < 2:
        return ""
    test = section.results[name] = Factorial(differences, column).contrast()
    verb = "differs" if test.significant else "does not differ significantly"
    return f"; the mean {verb} from {number(value, 'g')}, {test}"

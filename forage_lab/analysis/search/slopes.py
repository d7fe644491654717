"""Set-size slopes: each participant's regression of correct response time on set size."""

import pandas as pd

from forage_lab.analysis.blocks import CannotRun, DataFile, Finding, Plot, Rank, Section
from forage_lab.analysis.dataset import Cohort, Column, Factor
from forage_lab.analysis.dataset.dictionary import COUNT, FLAG, KEYS, make_table
from forage_lab.analysis.search import needs
from forage_lab.analysis.search.comparison import Measure, add_comparison, compare
from forage_lab.analysis.search.design import design_factors, leaving_free, names
from forage_lab.analysis.search.drawing import MARKS, draw_comparisons
from forage_lab.analysis.search.leaving import RESPONSE_TIME
from forage_lab.analysis.wording import listed, number

SLOPE = Measure("slope_ms", "the slope", "ms per item")
_PRESENCE = Factor("_target_presence", ("present", "absent"), within=True)
_COLUMNS = (
    Column("present", FLAG, "Whether these are the trials with a target."),
    Column("slope_ms", "ms/item", "The least-squares slope of search_time on n_items."),
    Column("intercept_ms", "ms", "That line's value at no items."),
    Column("trials", COUNT, "The correct, analysed trials to which the line was fitted."),
)


def fit_lines(trials: pd.DataFrame, cell: list[str]) -> pd.DataFrame:
    """A line for each cell that has two set sizes."""
    trials = trials.assign(x=trials["n_items"].astype(float), y=1000 * trials["search_time"])
    centred = trials[["x", "y"]] - trials.groupby(cell)[["x", "y"]].transform("mean")
    cells = trials.assign(xy=centred["x"] * centred["y"], xx=centred["x"] ** 2).groupby(cell)
    means = cells[["x", "y", "xy", "xx"]].mean()
    slope = means["xy"] / means["xx"]
    lines = {"slope_ms": slope, "intercept_ms": means["y"] - slope * means["x"]}
    return pd.DataFrame({**lines, "trials": cells.size()})[means["xx"] > 0]


def _fill(section: Section, cohort: Cohort) -> None:
    trials = cohort.analysed_trials.dropna(subset=["n_items", "present", "correct", "search_time"])
    trials = trials[trials["correct"].astype(bool)].astype({"present": bool, "n_items": int})
    trials = trials.assign(
        _target_presence=trials["present"].map({True: "present", False: "absent"}),
        _set_size=trials["n_items"],
    )
    others = leaving_free(
        leaving_free(design_factors(cohort), trials, "n_items"), trials, "present"
    )
    lines = fit_lines(trials, ["cohort", "participant", *names(others), "present"]).reset_index()
    if lines.empty:
        raise CannotRun("nobody has correct answers at two set sizes")
    levels = [KEYS[2] if factor.name == "session" else factor.column for factor in others]
    columns = [*KEYS[:2], *levels, *_COLUMNS]
    section.files.append(DataFile("slopes", columns, make_table(lines.to_dict("records"), columns)))

    factors = [_PRESENCE, *others]
    slopes = compare(SLOPE, trials, factors, lambda rows, cell: fit_lines(rows, cell)["slope_ms"])
    sizes = Factor("_set_size", tuple(map(str, sorted(trials["n_items"].unique()))), within=True)
    figure, _ = draw_comparisons([compare(RESPONSE_TIME, trials, [sizes, *factors]), slopes])
    caption = f"A line is fitted to each participant's correct trials. {MARKS}"
    section.add(
        Finding(_describe(lines), Rank.QUESTION),
        Plot("slopes", "Response time against set size, and its slopes", caption, figure),
    )
    # Alone, the effect of presence repeats the interaction in the ANOVA of response times.
    add_comparison(section, slopes, Rank.QUESTION if others else Rank.DETAIL, main=True)


def _describe(lines: pd.DataFrame) -> str:
    clauses, means = [], {}
    for present, where in ((True, "with a target"), (False, "without one")):
        if len(own := lines[lines["present"] == present]):
            slope = compare(SLOPE, own, [])
            means[present] = slope.means["mean"].item()
            clauses.append(f"{number(means[present])} ms{slope.interval} to searches {where}")
    text = f"Each item added {listed(clauses)}."
    if len(means) == 2 and means[True] > 0:
        text += f" The ratio of absent to present slopes was {number(means[False] / means[True])}."
    return text


def _set_size_varies(cohort: Cohort) -> bool:
    trials = cohort.analysed_trials
    return "n_items" in trials and bool(
        trials.groupby("participant")["n_items"].nunique().max() > 1
    )


SET_SIZES = needs.Need("several set sizes", "--column n_items=HEADING", _set_size_varies)
ANALYSIS = needs.Analysis(
    "slopes",
    "Set-size slopes",
    [SET_SIZES, needs.PRESENT, needs.CORRECT, needs.SEARCH_TIME],
    _fill,
)

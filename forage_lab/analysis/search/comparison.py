"""One measure across the design's factors: its means, its ANOVA, and what they show in words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from forage_lab.analysis.blocks import Finding, Rank, Section, Table
from forage_lab.analysis.dataset import Factor
from forage_lab.analysis.search.design import by_cell, crossed, label, names
from forage_lab.analysis.search.measures import Summary
from forage_lab.analysis.statistics.factorial import F_FORMATS, Contrast, Factorial, FTest
from forage_lab.analysis.wording import capitalised, listed, named_level, number


@dataclass(frozen=True)
class Measure:
    column: str
    name: str  # As it stands in a sentence, such as "the miss rate".
    unit: str = ""

    @property
    def heading(self) -> str:
        words = self.name.removeprefix("the ")
        return self.in_unit(words if words == "d′" else capitalised(words))

    def in_unit(self, heading: str) -> str:
        return f"{heading} ({self.unit})" if self.unit else heading

    @property
    def unit_of_change(self) -> str:
        return "percentage points" if self.unit == "%" else self.unit

    def amount(self, value: float) -> str:
        if self.unit == "%":
            return f"{number(value, 'z.1f')}%"
        return f"{number(value)} {self.unit}".strip().replace(" °", "°")

    def by_level(self, factor: Factor, values: Mapping[str, float]) -> str:
        """Such as "2.10 s for set size 10 and 3.40 s for 20"."""
        first, *others = map(named_level, values)
        places = zip(values.values(), [f"{label(factor)} {first}", *others], strict=True)
        return listed(f"{self.amount(value)} for {level}" for value, level in places)

    def change(self, contrast: Contrast, per: str = "") -> str:
        """Such as "1.20 s, 95% CI [0.80, 1.60]"."""
        unit, spec = self.unit_of_change, "z.1f" if self.unit == "%" and not per else ""
        value, low, high = (number(x, spec) for x in (contrast.value, contrast.low, contrast.high))
        amount = " ".join(filter(None, [value, unit, per])).replace(" °", "°")
        return f"{amount}, 95% CI [{low}, {high}]"


@dataclass(frozen=True, eq=False)
class Comparison:
    measure: Measure
    factors: Sequence[Factor]
    people: pd.DataFrame  # One row for each participant and cell.
    # One for each factor that could not join `factors`.
    separate: Sequence["Comparison"] = field(default=())

    @cached_property
    def model(self) -> Factorial:
        return Factorial(self.people, self.measure.column, self.factors)

    @cached_property
    def means(self) -> pd.DataFrame:
        return means_over_participants(self.people, self.measure.column, self.factors)

    @property
    def interval(self) -> str:
        """For a comparison with one cell: " (95% CI 1.0 to 2.0)", or "" if it has none."""
        mean, margin = self.means["mean"].item(), self.means["margin"].item()
        return f" (95% CI {number(mean - margin)} to {number(mean + margin)})" if margin > 0 else ""

    @property
    def is_of_one_person(self) -> bool:
        return bool(self.people["participant"].nunique() < 2)


def compare(
    measure: Measure, rows: pd.DataFrame, factors: Sequence[Factor], summary: Summary | None = None
) -> Comparison:
    """Summarise each participant's `rows` in each cell, by default as the mean of the measure."""
    if summary is None:
        rows = rows.dropna(subset=measure.column)
    chosen, rest = crossed(factors, rows)
    cell = ["participant", *names(chosen)]
    values = summary(rows, cell) if summary else rows.groupby(cell)[measure.column].mean()
    people = values.astype(float).replace([np.inf, -np.inf], np.nan).dropna()
    people = people.reset_index(name=measure.column).astype(dict.fromkeys(cell, str))
    separate = [compare(measure, rows, [factor], summary) for factor in rest]
    return Comparison(measure, chosen, people, separate)


def means_over_participants(
    people: pd.DataFrame, column: str, factors: Sequence[Factor]
) -> pd.DataFrame:
    """Each cell's levels, `count`, `mean`, `std`, and the half-width `margin` of its 95% CI."""
    table = by_cell(people, factors)[column].agg(["count", "mean", "std", "sem"])
    table["margin"] = table.pop("sem") * special.stdtrit(table["count"] - 1, 0.975)
    if not factors:
        return table.reset_index(drop=True)
    table = table.rename_axis(names(factors)).reset_index()
    return table.astype(dict.fromkeys(names(factors), str))


def with_headings(rows: pd.DataFrame, factors: Sequence[Factor]) -> pd.DataFrame:
    headings = {factor.name: capitalised(label(factor)) for factor in factors}
    return rows.rename(columns={"participant": "Participant", **headings})


def means_table(comparison: Comparison) -> pd.DataFrame:
    means = comparison.means
    values = {
        "Participants": means["count"],
        comparison.measure.in_unit("Mean"): means["mean"],
        "SD": means["std"],
        "95% CI from": means["mean"] - means["margin"],
        "to": means["mean"] + means["margin"],
    }
    return with_headings(means[names(comparison.factors)], comparison.factors).assign(**values)


def add_comparison(
    section: Section,
    comparison: Comparison,
    rank: Rank | None = Rank.RESULT,
    *,
    main: bool = False,
    means: pd.DataFrame | None = None,
) -> None:
    """Add its means and ANOVA, with a finding of this `rank` for each effect unless it is None.

    The tables of a section's `main` measure are named "means" and "anova". Others begin with the
    measure's column.
    """
    measure = comparison.measure
    if comparison.people.empty:
        return
    prefix = "" if main else f"{measure.column}_"
    table = means_table(comparison) if means is None else means
    note = "The mean, SD and interval are over participants, so each person counts once."
    section.add(Table(f"{prefix}means", measure.heading, table, note, folded=len(table) > 12))
    results: dict[str, object] = {"means": comparison.means}
    section.results[measure.column] = results
    tests, trends, findings = dict[str, FTest](), dict[str, Contrast](), list[str]()
    notes = []
    for part in (comparison, *comparison.separate):
        described = []
        if part.factors and not part.is_of_one_person:
            by = listed(map(label, part.factors))
            with section.attempt(f"The ANOVA of {measure.name} by {by}"):
                own, slopes = {test.effect: test for test in part.model.tests()}, _trends(part)
                described = list(_describe_effects(part, slopes))
                tests, trends = tests | own, trends | slopes
                if part.model.dropped:
                    notes.append(f"Dropped for an empty cell: {listed(part.model.dropped)}.")
                if part is not comparison:
                    notes.append(f"The effect of {by} is tested alone, pooling the other factors.")
        findings += described or _describe_means(part)
    if rank is not None:
        section.add(*(Finding(text, rank) for text in findings))
    if not tests:
        return
    results |= {"effects": tests, "trends": trends}
    if main:
        section.results["anova"] = next(iter(tests.values()))
    section.add(anova_table(f"{prefix}anova", f"ANOVA of {measure.name}", tests, notes))
    if trends:
        section.add(_trends_table(f"{prefix}trends", measure, trends))


def anova_table(name: str, title: str, tests: dict[str, FTest], notes: Sequence[str]) -> Table:
    table = pd.DataFrame(
        {"Effect": capitalised(" ".join(effect.replace("_", " ").split())), **test.row()}
        for effect, test in tests.items()
    )
    notes = ["Sums of squares are of Type III, and ηp² has its 95% confidence interval.", *notes]
    if "p (GG)" in table:
        notes.append("GG is the Greenhouse–Geisser correction.")
    return Table(name, title, table, " ".join(dict.fromkeys(notes)), F_FORMATS)


def contrast_row(contrast: Contrast, heading: str) -> dict[str, float]:
    """For a `Table`, with `F_FORMATS`."""
    interval = {heading: contrast.value, "95% CI from": contrast.low, "to": contrast.high}
    return interval | {"t": contrast.t, "df": contrast.df, "p": contrast.p}


def _named(factor: Factor) -> str:
    """A study's own name for a factor is quoted, since it may be any word."""
    ours = factor.name.startswith("_") or factor.name in ("condition", "session")
    return label(factor) if ours else f"“{label(factor)}”"


def _trends(comparison: Comparison) -> dict[str, Contrast]:
    model = comparison.model
    return {
        factor.name: model.slope(factor, [float(level) for level in factor.levels])
        for factor in model.factors
        if factor.numeric and len(factor.levels) > 2
    }


def _trends_table(name: str, measure: Measure, trends: dict[str, Contrast]) -> Table:
    heading = replace(measure, unit=measure.unit_of_change).in_unit("Slope")
    rows = (
        {"Factor": capitalised(factor.replace("_", " ").strip())} | contrast_row(slope, heading)
        for factor, slope in trends.items()
    )
    note = "A slope is the change per unit of the factor, with its levels at their real spacing."
    return Table(name, f"Linear trends in {measure.name}", pd.DataFrame(rows), note, F_FORMATS)


def _subject(measure: Measure) -> str:
    return measure.name if measure.name == "d′" else capitalised(measure.name)


def _describe_means(comparison: Comparison) -> list[str]:
    """Where there is no test."""
    measure, means = comparison.measure, comparison.means
    if not comparison.factors:
        mean = measure.amount(means["mean"].item())
        return [f"{_subject(measure)} averaged {mean}{comparison.interval}."]
    sentences = []
    for factor in comparison.factors:
        own = means.groupby(factor.name)["mean"].mean().reindex(factor.levels).dropna()
        sentences.append(f"{_subject(measure)} was {measure.by_level(factor, own.to_dict())}.")
    return sentences


def _describe_effects(comparison: Comparison, trends: dict[str, Contrast]) -> Iterator[str]:
    measure, model = comparison.measure, comparison.model
    for factor in model.factors:
        test = model.test(factor)
        verb = "depended" if test.significant else "did not depend significantly"
        means = dict(zip(factor.levels, model.marginal_means(factor), strict=True))
        text = (
            f"{_subject(measure)} {verb} on {_named(factor)}, {test}. It was "
            f"{measure.by_level(factor, means)}"
        )
        if factor.name in trends:
            slope = measure.change(trends[factor.name], f"per unit of {label(factor)}")
            text += f", a slope of {slope}"
        elif len(factor.levels) == 2:
            text += f", a difference of {measure.change(model.contrast({factor.name: [-1, 1]}))}"
        yield f"{text}."
    for size in range(2, len(model.factors) + 1):
        for effect in combinations(model.factors, size):
            test, (first, *others) = model.test(*effect), map(_named, effect)
            verb = "depended" if test.significant else "did not depend significantly"
            on = others[0] if size == 2 else f"the combination of {listed(others)}"
            yield f"The effect of {first} on {measure.name} {verb} on {on}, {test}."

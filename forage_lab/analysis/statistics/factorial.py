"""The ANOVA of any crossed factors, between and within participants.

It is the univariate analysis of a multivariate linear model with Type III sums of squares, as in
R's car and afex: see Fox, Friendly & Weisberg (2013), The R Journal, 5(1), 39–52.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import scipy  # Its parts load at first use, so that commands start sooner.
from numpy.typing import ArrayLike, NDArray
from scipy import special

from forage_lab.analysis.blocks import CannotRun
from forage_lab.analysis.dataset import Factor
from forage_lab.analysis.wording import fraction, listed, number, p_clause, p_value
from forage_lab.model.probability import Floats

ALPHA = 0.05
NO_VARIANCE = "the values do not vary between participants, which leaves no error term"
# Logs round to a microsecond, and noiseless simulated participants differ by no more.
_NEGLIGIBLE = 1e-5

F_FORMATS: dict[str, str | Callable[[float], str]] = {
    "F": ",.2f",
    **dict.fromkeys(["p", "p (GG)"], p_value),
    **dict.fromkeys(["ηp²", "ηp² from", "ηp² to"], fraction),
}


@dataclass(frozen=True)
class FTest:
    effect: str
    f: float
    df1: int
    df2: int
    p: float
    n: int  # Participants.
    p_corrected: float = math.nan  # Greenhouse–Geisser, for effects within participants.
    epsilon: float = 1.0  # By which that correction multiplies the degrees of freedom.

    @property
    def partial_eta_squared(self) -> float:
        return self.f * self.df1 / (self.f * self.df1 + self.df2)

    @property
    def effect_size_interval(self) -> tuple[float, float]:
        """The 95% interval of ηp², from the noncentral F distribution (Steiger, 2004)."""
        df1, df2 = self.df1 * self.epsilon, self.df2 * self.epsilon
        if self.partial_eta_squared > 0.9999:  # The noncentrality is too large to compute with.
            return self.partial_eta_squared, 1.0

        def limit(tail: float) -> float:
            def excess(eta: float) -> float:
                below = special.ncfdtr(df1, df2, df2 * eta / (1 - eta), self.f)
                return float(np.nan_to_num(below)) - tail

            return float(scipy.optimize.brentq(excess, 0, 0.999999)) if excess(0) > 0 else 0.0

        return limit(1 - ALPHA / 2), limit(ALPHA / 2)

    @property
    def significant(self) -> bool:
        """Also after the correction, if there is one."""
        return self.p < ALPHA and not self.p_corrected >= ALPHA

    def row(self) -> dict[str, float]:
        """For a `Table`, with `F_FORMATS`."""
        row = {"n": self.n, "F": self.f, "df₁": self.df1, "df₂": self.df2, "p": self.p}
        low, high = self.effect_size_interval
        row |= {"ηp²": self.partial_eta_squared, "ηp² from": low, "ηp² to": high}
        return row if math.isnan(self.p_corrected) else row | {"p (GG)": self.p_corrected}

    def __str__(self) -> str:
        """With the Greenhouse–Geisser correction wherever it applies, and the interval of ηp²."""
        df1, df2 = (f"{round(df * self.epsilon, 2):g}" for df in (self.df1, self.df2))
        f, p = number(self.f, ",.2f"), self.p if math.isnan(self.p_corrected) else self.p_corrected
        size, low, high = map(fraction, (self.partial_eta_squared, *self.effect_size_interval))
        return f"F({df1}, {df2}) = {f}, {p_clause(p)}, ηp² = {size} [{low}, {high}]"


@dataclass(frozen=True)
class Contrast:
    """A weighted sum of cell means, with its 95% confidence interval and its test against zero."""

    value: float
    low: float
    high: float
    t: float
    df: int
    p: float
    d: float  # Cohen's d: the value over the SD of participants' own scores within their groups.

    @property
    def significant(self) -> bool:
        return self.p < ALPHA

    def __str__(self) -> str:
        return (
            f"t({self.df}) = {number(self.t, '.2f')}, {p_clause(self.p)}, "
            f"d = {number(self.d, 'z.2f')}"
        )


class Factorial:
    """A model with a mean for each cell, fitted to the participants who have every cell.

    Parameters
    ----------
    data
        One row for each `participant` and cell, with a column for each factor.
    measure
        The column that is analysed.
    factors
        Levels without data are left out, and so is a factor with only one level left. With no
        factors, the model is that of a one-sample t test.

    Raises
    ------
    CannotRun
        If a group is empty, or there are too few participants for an error term.
    """

    def __init__(self, data: pd.DataFrame, measure: str, factors: Sequence[Factor] = ()) -> None:
        everyone = set(data["participant"])
        data = data.dropna(subset=measure).astype({factor.name: str for factor in factors})
        cells = math.prod(len(f.levels) for f in varying(factors, data) if f.within)
        data = data[data.groupby("participant")[measure].transform("size") == cells]
        self.n = data["participant"].nunique()
        if self.n < 2:
            where = f" in all {cells} cells" if cells > 1 else ""
            raise CannotRun(f"fewer than two participants have data{where}")
        self.dropped = sorted(everyone - set(data["participant"]))
        self.factors = varying(factors, data)
        self._between = [factor for factor in self.factors if not factor.within]
        self._within = [factor for factor in self.factors if factor.within]

        people, scores = pd.factorize(data["participant"])[0], np.zeros((self.n, cells))
        scores[people, _cell_numbers(data, self._within)] = data[measure]
        groups = np.zeros(self.n, int)
        groups[people] = _cell_numbers(data, self._between)
        names = list(product(*(factor.levels for factor in self._between)))
        self._sizes = np.bincount(groups, minlength=len(names))
        if empty := [
            "/".join(name) for name, size in zip(names, self._sizes, strict=True) if not size
        ]:
            raise CannotRun(f"nobody with complete data is in {listed(empty)}")
        self._df = self.n - len(names)
        if not self._df:
            raise CannotRun("no condition has data from two participants")
        self._means = np.array([scores[groups == g].mean(axis=0) for g in range(len(names))])
        self._residuals = scores - self._means[groups]

    def tests(self) -> list[FTest]:
        """The main effects in the factors' order, and then their interactions."""
        sizes = range(1, len(self.factors) + 1)
        return [self.test(*effect) for size in sizes for effect in combinations(self.factors, size)]

    def test(self, *effect: Factor) -> FTest:
        """The main effect of one factor, or the interaction of several."""
        between, within = self._weights(
            {f.name: scipy.linalg.helmert(len(f.levels)) for f in effect}
        )
        estimates, residuals = between @ self._means @ within.T, self._errors(within)
        hypothesis = estimates.T @ np.linalg.solve(between / self._sizes @ between.T, estimates)
        error = residuals.T @ residuals
        df1, df2 = estimates.size, self._df * len(within)
        f = float(np.trace(hypothesis) / df1 / (np.trace(error) / df2))
        name = " × ".join(factor.name for factor in effect)
        test = FTest(name, f, df1, df2, float(special.fdtrc(df1, df2, max(f, 0))), self.n)
        if len(within) == 1:
            return test
        epsilon = float(np.trace(error) ** 2 / (len(within) * (error**2).sum()))
        corrected = float(special.fdtrc(df1 * epsilon, df2 * epsilon, max(f, 0)))
        return replace(test, p_corrected=corrected, epsilon=epsilon)

    def contrast(self, weights: Mapping[str, ArrayLike] | None = None) -> Contrast:
        """`weights` has one for each level of some factors. The others are averaged over."""
        between, within = self._weights(weights or {})
        value = (between @ self._means @ within.T).item()
        sd = math.sqrt((self._errors(within) ** 2).sum() / self._df)
        error = sd * math.sqrt((between**2 / self._sizes).sum())
        t, margin = value / error, error * float(-special.stdtrit(self._df, ALPHA / 2))
        p = float(2 * special.stdtr(self._df, -abs(t)))
        return Contrast(value, value - margin, value + margin, t, self._df, p, value / sd)

    def slope(self, factor: Factor, positions: ArrayLike) -> Contrast:
        """The linear trend over levels that lie at these positions, per unit of position."""
        centred = np.asarray(positions, float) - np.mean(np.asarray(positions, float))
        return self.contrast({factor.name: centred / (centred @ centred)})

    def marginal_means(self, factor: Factor) -> Floats:
        """The mean at each level, in which all cells count equally."""
        between, within = self._weights({factor.name: np.eye(len(factor.levels))})
        return (between @ self._means @ within.T).ravel()

    def _weights(self, given: Mapping[str, ArrayLike]) -> tuple[Floats, Floats]:
        """The weights of the groups, and of the cells within participants."""

        def crossed(factors: list[Factor]) -> Floats:
            weights: Floats = np.ones((1, 1))
            for factor in factors:
                average = np.full(len(factor.levels), 1 / len(factor.levels))
                own = np.array(given.get(factor.name, average), ndmin=2)
                weights = np.kron(weights, own).astype(float)
            return weights

        return crossed(self._between), crossed(self._within)

    def _errors(self, within: Floats) -> Floats:
        residuals = self._residuals @ within.T
        if np.abs(residuals).max() < _NEGLIGIBLE * np.abs(within).sum(axis=1).max():
            raise CannotRun(NO_VARIANCE)
        return residuals


def varying(factors: Sequence[Factor], rows: pd.DataFrame) -> list[Factor]:
    """The factors that have several levels in these rows, with only those levels."""
    seen = {factor.name: set(map(str, rows[factor.name].unique())) for factor in factors}
    kept = (
        replace(factor, levels=tuple(x for x in factor.levels if x in seen[factor.name]))
        for factor in factors
    )
    return [factor for factor in kept if len(factor.levels) > 1]


def _cell_numbers(data: pd.DataFrame, factors: Sequence[Factor]) -> NDArray[np.intp]:
    """The last factor changes fastest, as in a Kronecker product."""
    numbers = np.zeros(len(data), int)
    for factor in factors:
        numbers = numbers * len(factor.levels) + pd.Index(factor.levels).get_indexer(
            data[factor.name]
        )
    return numbers

"""Numbers and lists as a results section writes them."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from typing import Protocol

MISSING = "–"
_ROUNDING_ERROR = 1e-12


class Limits(Protocol):
    @property
    def low(self) -> float: ...

    @property
    def high(self) -> float: ...


def number(value: float, spec: str = "") -> str:
    """By default three significant digits, but never fewer than the whole number has."""
    if math.isnan(value):
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if not spec:
        value = 0 if abs(value) < _ROUNDING_ERROR else value
        spec = ",.0f" if abs(value) >= 99.95 or value == 0 else "#.3g"
    return format(value, spec).replace("-", "−")


def fraction(value: float, digits: int = 2) -> str:
    """A value that cannot pass 1, such as r, without its leading zero."""
    return number(value, f"z.{digits}f").replace("0.", ".", 1)


def percent(setting: float) -> str:
    """A proportion that the experimenter chose. Unlike a result, 0.5% must not become 0%."""
    return f"{100 * setting:.3g}%"


def p_value(p: float) -> str:
    return "< .001" if p < 0.001 else fraction(p, 3)


def p_clause(p: float) -> str:
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def with_interval(centre: float, limits: Limits, spec: str = "") -> str:
    return f"{number(centre, spec)} [{number(limits.low, spec)}, {number(limits.high, spec)}]"


def mean_and_sd(mean: float, sd: float, spec: str = "") -> str:
    return number(mean, spec) + ("" if math.isnan(sd) else f" ({number(sd, spec)})")


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Iterable[object], most: int = 30) -> str:
    items = [str(word) for word in words]
    if len(items) > most:
        items[most:] = [f"{len(items) - most} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def first_few(words: Iterable[object], most: int) -> str:
    """Such as "a, b, c", or "a, b and 7 more"."""
    items = [str(word) for word in words]
    more = len(items) - most
    return ", ".join(items[:most]) + (f" and {more:,} more" if more > 0 else "")


def named_conditions(names: Iterable[object]) -> str:
    """Such as "condition 25" or "conditions “short” and “long”"."""
    items = list(map(named_level, names))
    return f"{'conditions' if len(items) > 1 else 'condition'} {listed(items)}"


def named_level(level: object) -> str:
    """A factor's level in a sentence. A word is quoted, since it may be any word."""
    name = str(level).replace("_", " ")
    return name if re.fullmatch(r"-?[\d.]+", name) else f"“{name}”"


def tallied(reasons: Iterable[str]) -> str:
    """Such as "did not finish: 2; repeat session: 1"."""
    return "; ".join(f"{reason}: {count}" for reason, count in Counter(reasons).most_common())

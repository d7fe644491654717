"""A factor, and the ways in which its levels are combined and ordered."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar, get_args

from pydantic import Field, JsonValue, model_validator

from forage_lab.core.protocol import Settings
from forage_lab.core.protocol.base import ConditionName
from forage_lab.core.protocol.layout import FormLayout, When

# From the slowest to change to the fastest. A level may alter only factors that change faster.
Varies = Literal["between", "ordered", "blocked", "interleaved"]
PACES: tuple[Varies, ...] = get_args(Varies)

Changes = dict[str, JsonValue]  # Part of a protocol, nested as in its file.
Levels = Mapping[str, str]  # The name of a level, by the name of its factor.
FactorName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")]
Share = Annotated[int, Field(ge=0, le=10_000)]
NO_CONDITION = "all"

T = TypeVar("T")


class Factor(Settings):
    """Something that an experiment varies."""

    varies: Varies = Field(title="Varies", description="How often the factor's level changes.")
    levels: dict[ConditionName, Changes] = Field(
        min_length=1,
        title="Levels",
        description="The factor's values. For each, choose the settings that it changes.",
    )
    shares: dict[ConditionName, Share] = Field(
        default={},
        title="Ratio of the levels",
        description="How often each level occurs, in whole numbers: 1 and 49 give 2% and 98%. By "
        "default, all are equally frequent.",
    )

    FORM: ClassVar[FormLayout] = FormLayout(
        applies={"shares": When("varies", "interleaved")},
        words={
            "varies": {
                "between": "Between participants",
                "ordered": "In blocks, in the listed order",
                "blocked": "In blocks, counterbalanced",
                "interleaved": "From trial to trial",
            }
        },
    )

    @model_validator(mode="after")
    def _shares_fit_the_levels(self) -> Self:
        if self.shares and self.varies != "interleaved":
            raise ValueError('only a factor with varies = "interleaved" has shares; remove them')
        if self.shares and (set(self.shares) != set(self.levels) or not any(self.shares.values())):
            raise ValueError(
                f"shares must give a number for each level ({', '.join(self.levels)}), "
                "and at least one must be above 0"
            )
        return self


def crossed(factors: Mapping[str, Factor], *paces: Varies) -> list[Levels]:
    """Every combination of the levels of the factors that vary in these ways."""
    chosen = {name: factor.levels for name, factor in factors.items() if factor.varies in paces}
    return [dict(zip(chosen, levels, strict=True)) for levels in product(*chosen.values())]


def with_own_factor(factor: Factor, name: str, others: Mapping[str, Factor]) -> dict[str, Factor]:
    """`others`, after a factor that a paradigm's own settings stand for.

    It is called "condition", unless it is only a part of each block's condition: then `name`.
    """
    is_crossed = any(other.varies != "interleaved" for other in others.values())
    return {name if is_crossed else "condition": factor, **others}


def condition_name(levels: Levels) -> str:
    return "/".join(levels.values()) or NO_CONDITION


def balanced_orders(members: Sequence[T]) -> list[list[T]]:
    """A Williams square: each member is in each place, and after each other, equally often."""
    n = len(members)
    first = [(i + 1) // 2 if i % 2 else -(i // 2) for i in range(n)]
    rows = [[members[(step + shift) % n] for step in first] for shift in range(n)]
    return rows + [row[::-1] for row in rows] if n % 2 and n > 1 else rows


def changed_settings(changes: Mapping[str, Any]) -> Iterator[tuple[str, ...]]:
    """The path to each value, such as ("display", "n_items")."""
    for name, value in changes.items():
        if isinstance(value, dict):
            yield from ((name, *path) for path in changed_settings(value))
        else:
            yield (name,)

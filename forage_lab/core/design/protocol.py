"""The settings of a design. A paradigm's protocol inherits them."""

from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from forage_lab.core.design.blocks import Block, Goal
from forage_lab.core.design.checks import check_design
from forage_lab.core.design.factors import Changes, Factor, FactorName
from forage_lab.core.design.plan import APPLIED, Design
from forage_lab.core.design.trial_lists import read_trial_list
from forage_lab.core.protocol.base import FROM_FILES, Protocol
from forage_lab.core.protocol.layout import Alternatives, FormLayout, When

BLOCK_GOALS: dict[str, dict[str, Any]] = {
    "On reaching a score": {"goal_points": 600},
    "After a number of trials": {"goal_trials": 48},
    "After a time": {"goal_min": 10.0},
}
PRACTICE_GOALS: dict[str, dict[str, Any]] = {
    "Until a score is reached": {"practice_points": 60},
    "A number of trials": {"practice_trials": 4},
}


class DesignedProtocol(Protocol):
    """A protocol with factors, blocks and practice. `Design` works them out.

    A subclass lists the settings that a factor may change, each as a name or a dotted path:
    `TRIAL_SETTINGS` for any factor, `BLOCK_SETTINGS` for one that is not interleaved, and
    `GROUP_SETTINGS` for one between participants.
    """

    FILE_SETTINGS: ClassVar[tuple[str, ...]] = ("trial_list",)
    TRIAL_SETTINGS: ClassVar[tuple[str, ...]] = ()
    BLOCK_SETTINGS: ClassVar[tuple[str, ...]] = (
        *("goal_points", "goal_trials", "goal_min"),
        *("break_every", "text.rest"),
    )
    GROUP_SETTINGS: ClassVar[tuple[str, ...]] = ("practice_points", "practice_trials")

    factors: dict[FactorName, Factor] = Field(
        default={},
        title="Factors",
        description="What the experiment varies. Factors are crossed, and each gets a column in "
        "the data. A name has only letters, digits and underscores.",
    )
    goal_points: int = Field(
        default=0,
        ge=0,
        title="Points per block",
        description="The block ends after the trial in which this score is reached.",
    )
    goal_trials: int = Field(
        default=0,
        ge=0,
        le=100_000,
        title="Trials per block",
        description="Use a multiple of the number of trial types, to keep their proportions exact.",
    )
    goal_min: float = Field(
        default=0,
        ge=0,
        le=1440,
        title="Block duration (min)",
        description="The time spent in breaks is not counted.",
    )
    practice_points: int = Field(
        default=0,
        ge=0,
        title="Practice points",
        description="Practice ends after the trial in which this score is reached.",
    )
    practice_trials: int = Field(
        default=0,
        ge=0,
        le=100_000,
        title="Practice trials",
        description="Practice uses the participant's first condition.",
    )
    practice: Changes = Field(
        default={},
        title="Changes during practice",
        description="Settings that have another value in practice than in the main blocks.",
    )
    break_every: int = Field(
        default=0,
        ge=0,
        title="Trials between breaks",
        description="A break is offered after this many trials of a block. Use 0 for none.",
    )
    trial_list: str = Field(
        default="",
        title="Trial list",
        description="An optional CSV or Excel file, with a row for each trial and a column for "
        "each factor that varies from trial to trial.",
    )
    trial_order: Literal["shuffled", "listed"] = Field(
        default="shuffled",
        title="Order of the list",
        description="The order of the list's trials. In practice they are always shuffled.",
    )
    # The rows are kept with the settings, so that a session's record needs no other file.
    listed_trials: list[dict[str, str]] = Field(
        default=[], description="The rows of the trial list.", json_schema_extra=FROM_FILES
    )

    FORM: ClassVar[FormLayout] = FormLayout(
        alternatives={
            "A block ends": Alternatives(
                "To end some blocks differently, use a factor.",
                {**BLOCK_GOALS, "At the end of the trial list": {}},
            ),
            "Practice": Alternatives(
                "Practice comes before the first block, and is not analysed.",
                {"None": {}, **PRACTICE_GOALS},
            ),
        },
        applies={"trial_order": When("trial_list")},
        words={"trial_order": {"shuffled": "Shuffled for each participant", "listed": "As listed"}},
    )

    @model_validator(mode="wrap")
    @classmethod
    def _with_a_sound_design(cls, given: Any, validate: Any, info: ValidationInfo) -> Self:
        protocol: Self = validate(given)
        if info.context != APPLIED:
            protocol = protocol.model_copy(update=protocol.read_files())
            check_design(Design(protocol))
        return protocol

    def read_files(self) -> dict[str, Any]:
        """The settings that come from the protocol's files, unless a record has given them."""
        if not self.trial_list or self.listed_trials:
            return {}
        return {"listed_trials": read_trial_list(Path(self.trial_list), self.all_factors())}

    def identity(self) -> dict[str, Any]:
        """A trial list counts by its rows, wherever its file lies."""
        return {name: value for name, value in super().identity().items() if name != "trial_list"}

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(Design(self).groups)

    def all_factors(self) -> dict[str, Factor]:
        """`factors`, and any that a paradigm's own settings stand for."""
        return self.factors

    def block_goal(self) -> Goal | None:
        """What ends a main block. Without a goal, it is one pass through the trial list."""
        goals = (
            Goal("points", self.goal_points),
            Goal("trials", self.goal_trials),
            Goal("minutes", self.goal_min),
        )
        return next((goal for goal in goals if goal.amount), None)

    def practice_goal(self) -> Goal | None:
        goals = Goal("points", self.practice_points), Goal("trials", self.practice_trials)
        return next((goal for goal in goals if goal.amount), None)

    def check_trial(self) -> None:
        """Raise ValueError if these settings, with all levels applied, cannot make a trial."""

    def check_block(self, block: Block[Self]) -> None:
        """Raise ValueError if this block, whose settings these are, cannot be played."""

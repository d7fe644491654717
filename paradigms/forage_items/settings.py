"""The item search's protocol. `presets/tl-search.toml` has the values of Cain et al."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, ValidationInfo, model_validator

from forage_items import checks
from forage_items.observer import Environment, environment_of
from forage_items.pictures import list_pictures
from forage_items.stimuli import T_AMONG_LS, DisplaySettings, ItemClass, ItemCount, TargetCounts
from forage_items.wording import TLText
from forage_lab.core.design import Block, Design, DesignedProtocol, Factor
from forage_lab.core.design.factors import Changes, with_own_factor
from forage_lab.core.design.plan import APPLIED
from forage_lab.core.design.searches import (
    ADVICE_APPLIES,
    FEEDBACK_AND_ADVICE_WORDS,
    Advice,
    MissPenalty,
    PointsPerTarget,
)
from forage_lab.core.protocol import Settings
from forage_lab.core.protocol.base import FROM_FILES, IGNORE_DONE_S, ConditionName, IgnoreDone
from forage_lab.core.protocol.layout import Alternatives, FormLayout, When
from forage_lab.model.probability import Floats

Interval = Annotated[float, Field(gt=0, le=600)]

# With any of these, the task is no longer the one that the paper's analyses describe.
_BEYOND_CAIN: dict[str, Any] = {
    **dict.fromkeys(("factors", "practice", "goal_trials", "goal_min", "practice_trials"), True),
    **dict.fromkeys(("classes", "targets", "response", "ends_on", "feedback", "advice"), True),
    **dict.fromkeys(("false_alarm_penalty", "miss_penalty", "points_per_rejection"), True),
    "timing": {"intertrial_s", "deadline_s"},
    "exclusion": {"false_alarm_trials"},
}
_EVEN_ODDS = {"present": 0.5, "max_targets": 8, "mean_targets": 1.0}
_KEY_TEXT = ("present_key", "absent_key", "key_reminder", "feedback_correct", "feedback_wrong")


class Condition(TargetCounts):
    n_items: ItemCount | None = Field(
        default=None,
        title="Number of items",
        description="If not set, the number given under Display is used.",
    )
    feedback_s: Interval | None = Field(
        default=None,
        title="Feedback duration (s)",
        description="If not set, the duration under Timing, in Trials, is used.",
    )

    def as_level(self) -> Changes:
        changes: Changes = {"targets": self.model_dump(include=set(TargetCounts.model_fields))}
        if self.n_items:
            changes["display"] = {"n_items": self.n_items}
        if self.feedback_s:
            changes["timing"] = {"feedback_s": self.feedback_s}
        return changes


class Timing(Settings):
    fixation_s: Interval = Field(
        title="Fixation duration (s)",
        description="How long the cross is shown before each display.",
    )
    feedback_s: Interval = Field(
        title="Feedback duration (s)",
        description="How long feedback is shown. In Cain et al., it fills the intertrial interval.",
    )
    intertrial_s: Interval | None = Field(
        default=None,
        title="Intertrial interval (s)",
        description="From the end of a search to the next cross. The screen is blank once the "
        "feedback is over. If not set, it equals the feedback duration.",
    )
    deadline_s: Interval | None = Field(
        default=None,
        title="Deadline (s)",
        description="If set, a search ends by itself after this time.",
    )

    @property
    def travel_s(self) -> float:
        """τ, the intertrial interval."""
        return self.intertrial_s or self.feedback_s


class ObserverSettings(Settings):
    item_time_s: PositiveFloat = Field(
        title="Time per item (s)", description="How long the observer takes to inspect one item."
    )
    step_s: float = Field(
        ge=0.05,
        le=60,
        title="Decision interval (s)",
        description="How often the observer decides whether to stay or leave.",
    )
    initial_rate: PositiveFloat = Field(
        title="Initial rate (targets/s)",
        description="The participant's overall rate of finding targets, as assumed before the "
        "first trial.",
    )
    initial_rate_s: PositiveFloat = Field(
        title="Weight of the initial rate (s)",
        description="The initial rate is averaged with the participant's own, as if it had held "
        "for this long.",
    )


class Exclusion(Settings):
    false_alarm_share: float = Field(
        gt=0,
        le=1,
        title="False-alarm limit (proportion)",
        description="A participant is excluded if at least this proportion of their main trials "
        "has a false alarm.",
    )
    false_alarm_trials: bool = Field(
        default=True,
        title="Drop trials with a false alarm",
        description="A false alarm is a click on a distractor. Trials answered by key are always "
        "kept.",
    )


class TLProtocol(DesignedProtocol):
    FILE_SETTINGS: ClassVar[tuple[str, ...]] = (*DesignedProtocol.FILE_SETTINGS, "pictures")
    TRIAL_SETTINGS: ClassVar[tuple[str, ...]] = (
        *("display", "classes", "targets", "timing", "observer.item_time_s"),
        *("response", "ends_on", "undo", "ignore_done_s", "feedback", "advice"),
        *("points_per_target", "points_per_rejection", "false_alarm_penalty", "miss_penalty"),
    )
    BLOCK_SETTINGS: ClassVar[tuple[str, ...]] = (
        *DesignedProtocol.BLOCK_SETTINGS,
        *(f"text.{name}" for name in ("practice", "block", "next_block")),
        *(f"text.{name}" for name in ("target_label", "distractor_label", "done")),
        *(f"text.{name}" for name in ("feedback", "feedback_none", "feedback_score")),
        *(f"text.{name}" for name in ("present_key", "absent_key", "key_reminder")),
    )
    GROUP_SETTINGS: ClassVar[tuple[str, ...]] = (
        *DesignedProtocol.GROUP_SETTINGS,
        *("text.instructions", "text.debriefing"),
    )

    paradigm: Literal["tl-search"]
    points_per_target: PointsPerTarget
    # These two have no default, so that they count toward a protocol's hash even when they are 0.
    practice_points: int = Field(ge=0)
    goal_points: int = Field(ge=0)
    time_limit_min: float = Field(
        gt=0,
        le=1440,
        title="Session time limit (min)",
        description="Counted from the first trial. It includes practice, but not pauses.",
    )
    ignore_done_s: IgnoreDone = Field(
        default=IGNORE_DONE_S,
        title="Ignore Done for (s)",
        description="Guards against double clicks: a press this soon after the display appears is "
        "logged and ignored.",
    )
    design: Literal["between", "within"] = Field(
        title="Conditions vary",
        description="If they vary within participants, each condition is one block, and the order "
        "is counterbalanced.",
    )
    conditions: dict[ConditionName, Condition] = Field(
        max_length=24,
        title="Conditions",
        description="Each has its own distribution of the number of targets.",
    )
    targets: TargetCounts | None = Field(
        default=None,
        title="Target distribution",
        description="Each display's number of targets is drawn from it.",
    )
    classes: dict[ConditionName, ItemClass] = Field(
        default=T_AMONG_LS,
        title="Item classes",
        description="The kinds of target and distractor in a display.",
    )
    pictures: str = Field(
        default="",
        title="Folder of pictures",
        description="It holds one folder of pictures for each class.",
    )
    # The checksums are kept with the settings, so that pictures count by their content.
    picture_files: dict[str, str] = Field(
        default={}, description="Each picture's SHA-256.", json_schema_extra=FROM_FILES
    )
    response: Literal["click", "key"] = Field(
        default="click",
        title="Response",
        description="With keys, answering “present” counts as finding every target, or as one "
        "false alarm if there is none.",
    )
    ends_on: list[Literal["done", "last_target", "false_alarm"]] = Field(
        default=["done"],
        title="A search ends on",
        description="The first of these ends the search, as does any deadline.",
    )
    undo: bool = Field(
        default=False,
        title="Allow undoing",
        description="A second click on an item removes its mark.",
    )
    false_alarm_penalty: int = Field(
        default=0,
        ge=0,
        title="Penalty per false alarm (points)",
        description="Lost for each distractor that is taken for a target.",
    )
    miss_penalty: MissPenalty = 0
    points_per_rejection: int = Field(
        default=0,
        ge=0,
        title="Points per correct rejection",
        description="Earned for rightly leaving a display that has no target.",
    )
    feedback: Literal["full", "score", "none"] = Field(
        default="full", title="Feedback", description="What the participant sees after a search."
    )
    advice: Advice = "none"
    timing: Timing = Field(title="Timing", description="The durations within a trial.")
    display: DisplaySettings = Field(
        title="Display",
        description="Sizes are degrees of visual angle. A grey runs from 0 (white) to 1 (black).",
    )
    observer: ObserverSettings = Field(
        title="Ideal observer",
        description="The model that runs beside the participant. It leaves a display when it "
        "expects to find targets more slowly than the participant's overall rate.",
    )
    exclusion: Exclusion = Field(
        title="Exclusions", description="Which trials and participants the analysis leaves out."
    )
    text: TLText

    FORM: ClassVar[FormLayout] = FormLayout(
        sections={
            "Session": (
                "goal_points",
                "goal_trials",
                "goal_min",
                "practice_points",
                "practice_trials",
                *("break_every", "time_limit_min", "sessions", "name"),
            ),
            "Targets": ("targets", "design", "conditions"),
            "Factors": ("factors", "trial_list", "trial_order", "practice"),
            "Display": ("display",),
            "Items": ("pictures", "classes"),
            "Trials": (
                "response",
                "ends_on",
                "undo",
                "feedback",
                "advice",
                "ignore_done_s",
                "timing",
            ),
            "Points": (
                "points_per_target",
                "false_alarm_penalty",
                "miss_penalty",
                "points_per_rejection",
            ),
            "Payment": ("payment",),
            "Text": ("text",),
            "Forms": ("forms",),
            "Analysis": ("exclusion", "observer"),
        },
        alternatives={
            "Number of targets": Alternatives(
                "How many targets each display holds.",
                {
                    "Drawn from each condition's distribution": {
                        "conditions": {"first": _EVEN_ODDS}
                    },
                    "Drawn from one distribution": {"targets": _EVEN_ODDS},
                    "Fixed for each item class": {},
                },
            )
        },
        applies={
            "design": When("conditions"),
            "pictures": When("classes.*.shape", "picture"),
            **dict.fromkeys(("ends_on", "undo", "text.done"), When("response", "click")),
            **dict.fromkeys(
                ("display.bar_deg", "display.gap_deg", "display.distractor_offset_deg"),
                When("classes.*.shape", "T", "pseudo-L"),
            ),
            **{f"text.{name}": When("response", "key") for name in _KEY_TEXT},
            **ADVICE_APPLIES,
        },
        words={
            "design": {"between": "Between participants", "within": "Within participants"},
            "response": {"click": "Click each target", "key": "Press a key for present or absent"},
            "ends_on": {
                "done": "The Done button",
                "last_target": "Finding the last target",
                "false_alarm": "A false alarm",
            },
            **FEEDBACK_AND_ADVICE_WORDS,
        },
    )

    @model_validator(mode="after")
    def _has_one_source_of_targets(self, info: ValidationInfo) -> Self:
        if self.conditions and self.targets and info.context != APPLIED:
            raise ValueError("conditions and targets contradict each other; remove one")
        return self

    @model_validator(mode="after")
    def _can_be_finished(self, info: ValidationInfo) -> Self:
        if info.context != APPLIED and (self.goal_min or self.factors):
            checks.check_time_limit(Design(self))
        return self

    def read_files(self) -> dict[str, Any]:
        if not self.pictures or self.picture_files:
            return super().read_files()
        return super().read_files() | {"picture_files": list_pictures(Path(self.pictures))}

    def identity(self) -> dict[str, Any]:
        return {name: value for name, value in super().identity().items() if name != "pictures"}

    def all_factors(self) -> dict[str, Factor]:
        if not self.conditions:
            return self.factors
        levels = {name: condition.as_level() for name, condition in self.conditions.items()}
        factor = Factor(varies="between" if self.design == "between" else "blocked", levels=levels)
        return with_own_factor(factor, "base_condition", self.factors)

    def check_trial(self) -> None:
        checks.check_trial(self)

    def check_block(self, block: Block[Self]) -> None:
        checks.check_block(block)

    @property
    def shown_classes(self) -> dict[str, ItemClass]:
        return {name: kind for name, kind in self.classes.items() if kind.count != 0}

    @property
    def may_leave(self) -> bool:
        """Whether the participant decides when a search ends. If not, nothing is predicted."""
        return "done" in self.ends_on

    def target_prior(self) -> Floats:
        """p(T) for a trial with these settings, over targets of all classes."""
        fixed = sum(kind.count or 0 for kind in self.classes.values() if kind.is_target)
        return np.concatenate([np.zeros(fixed), self.targets.prior() if self.targets else [1.0]])

    def value_of(self, kind: ItemClass) -> int:
        """The points for marking an item of this class."""
        usual = self.points_per_target if kind.is_target else -self.false_alarm_penalty
        return usual if kind.points is None else kind.points

    @property
    def is_cains_task(self) -> bool:
        """Whether the analyses of Cain et al. apply: Ts to click, in `conditions`, for points."""
        return not any(self.model_dump(include=_BEYOND_CAIN, exclude_defaults=True).values())

    def environment(self, condition: str) -> Environment:
        """The displays of one condition's main block, if they all have the same number of items."""
        design = Design(self)
        block = design.block(1, design.conditions[condition])
        return environment_of(block, block.cycle[0].settings)

    @property
    def tested_levels(self) -> range:
        """The numbers of finds that analyses compare: 0–3 for the paper's protocol.

        They are the four consecutive numbers that cover the most displays in every condition.
        """
        priors = [condition.prior() for condition in self.conditions.values()]
        most = min(int(prior.nonzero()[0][-1]) for prior in priors)
        runs = [range(a, min(a + 4, most + 1)) for a in range(max(most - 2, 1))]
        return max(runs, key=lambda run: min(prior[run].sum() for prior in priors))

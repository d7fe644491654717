"""The map protocols. The presets have the values of Ehinger & Wolfe."""

import hashlib
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, ValidationInfo, model_validator

from forage_lab.core.design import Block, Design, DesignedProtocol, Factor, Goal
from forage_lab.core.design.factors import with_own_factor
from forage_lab.core.design.plan import APPLIED
from forage_lab.core.design.protocol import BLOCK_GOALS, PRACTICE_GOALS
from forage_lab.core.design.searches import (
    ADVICE_APPLIES,
    FEEDBACK_AND_ADVICE_WORDS,
    Advice,
    MissPenalty,
    PointsPerTarget,
)
from forage_lab.core.protocol import Protocol, Settings
from forage_lab.core.protocol.base import FROM_FILES, IGNORE_DONE_S, IgnoreDone, Payment
from forage_lab.core.protocol.forms import check_keys_differ
from forage_lab.core.protocol.layout import Alternatives, FormLayout, When
from forage_maps import design
from forage_maps.sets.mapset import INDEX_FILE
from forage_maps.wording import PENALTIES, GuessText, MapText, SearchText

MagnifierKind = Literal["side-by-side", "magnifying-glass", "offset"]

# With any of these, the task is no longer the one that the paper's analyses describe.
_BEYOND_THE_PAPER = {
    *("factors", "goal_points", "goal_min", "may_zoom", "deadline_s", "undo", *PENALTIES),
    *("feedback", "mark_feedback", "feedback_s", "advice"),
}


class MapProtocol(Protocol):
    """What searching and guessing share."""

    FILE_SETTINGS: ClassVar[tuple[str, ...]] = ("maps",)

    maps: str = Field(
        min_length=1,
        title="Map set",
        description="The name of a built-in set of synthetic towns, or the folder of a map set.",
    )
    n_maps: int = Field(
        ge=1,
        title="Number of maps",
        description="How many of the set's maps a session shows at most, in random order.",
    )
    map_px: int = Field(
        ge=300,
        le=4000,
        title="Map size (px)",
        description="The map's longer side. On a smaller screen it is scaled down, and the scale "
        "is recorded.",
    )
    travel_s: float = Field(
        gt=0, le=600, title="Travel time (s)", description="The wait between two maps."
    )
    text: MapText

    @model_validator(mode="after")
    def _keys_differ_from_the_forms(self) -> Self:
        survey = {question.key for question in self.text.survey}
        check_keys_differ([*survey, *(question.key for question in self.forms.questions)])
        return self

    def identity(self) -> dict[str, Any]:
        """A map set counts by its content, so that booths may keep it in different places."""
        index = Path(self.maps) / INDEX_FILE
        if not (index.is_absolute() and index.is_file()):
            return super().identity()
        digest = hashlib.sha256(b"".join(index.read_bytes().split())).hexdigest()
        return super().identity() | {"maps": digest}


class ObserverSettings(Settings):
    step_s: float = Field(
        ge=0.05,
        le=60,
        title="Prediction interval (s)",
        description="The time between live predictions.",
    )
    travel_clicks: PositiveFloat = Field(
        title="Travel time (clicks)",
        description="The observer counts time in clicks. The wait between maps costs it this many.",
    )
    guess_smoothing: PositiveFloat = Field(
        title="Smoothing of guesses (targets)",
        description="People's guesses of a map's number of targets become the observer's prior, "
        "smoothed by a Gaussian with this SD.",
    )
    initial_rate: PositiveFloat = Field(
        title="Initial rate (targets/click)",
        description="The participant's overall rate of finding targets, as assumed before the "
        "first trial.",
    )
    initial_rate_clicks: PositiveFloat = Field(
        title="Weight of the initial rate (clicks)",
        description="The initial value is averaged with the participant's own, as if it had held "
        "for this many clicks.",
    )
    initial_interval_s: PositiveFloat = Field(
        title="Initial time per click (s)",
        description="The time between the participant's clicks, as assumed before the first map.",
    )
    initial_interval_clicks: PositiveFloat = Field(
        title="Weight of the initial time (clicks)",
        description="The initial value is averaged with the participant's own, as if it had held "
        "for this many clicks.",
    )


class Exclusion(Settings):
    longest_trial_min: PositiveFloat = Field(
        title="Longest trial (min)",
        description="Longer trials are dropped, as are those with no clicks.",
    )
    dropped_share: float = Field(
        gt=0,
        le=1,
        title="Dropped-trial limit (proportion)",
        description="A participant is excluded if at least this proportion of their trials is "
        "dropped.",
    )


class SearchProtocol(MapProtocol, DesignedProtocol):
    FILE_SETTINGS: ClassVar[tuple[str, ...]] = ("maps", *DesignedProtocol.FILE_SETTINGS)
    TRIAL_SETTINGS: ClassVar[tuple[str, ...]] = (
        *("magnifiers", "magnifier_px", "start_zoom", "may_zoom", "mark_margin_px"),
        *("ask_confidence", "ignore_done_s", "undo", "deadline_s", "travel_s"),
        *("points_per_target", *PENALTIES, "feedback", "mark_feedback", "feedback_s", "advice"),
        *(f"text.{name}" for name in ("controls", "feedback", "feedback_none", "feedback_score")),
    )
    BLOCK_SETTINGS: ClassVar[tuple[str, ...]] = (
        *DesignedProtocol.BLOCK_SETTINGS,
        *(f"text.{name}" for name in ("practice", "block", "next_block")),
    )
    GROUP_SETTINGS: ClassVar[tuple[str, ...]] = (
        *DesignedProtocol.GROUP_SETTINGS,
        *("text.instructions", "text.debriefing"),
    )

    paradigm: Literal["map-search"]
    magnifiers: list[MagnifierKind] = Field(
        min_length=1,
        title="Magnifiers",
        description="Each participant is assigned one of those chosen, unless a factor sets the "
        "magnifier.",
    )
    magnifier_px: int = Field(
        ge=50,
        le=400,
        title="Magnifier size (px)",
        description="The width and height of the magnified view.",
    )
    start_zoom: Literal[1, 2, 4, 8] = Field(
        title="Initial zoom",
        description="The zoom on the first map. If the participant changes it, it carries over to "
        "the next.",
    )
    may_zoom: bool = Field(
        default=True, title="Allow zooming", description="Participants can change the zoom."
    )
    mark_margin_px: NonNegativeFloat = Field(
        title="Marking margin (px)",
        description="A mark is correct up to this far outside a target.",
    )
    ask_confidence: bool = Field(
        title="Ask for confidence", description="A rating from 1 to 9 after each mark."
    )
    undo: bool = Field(
        default=False,
        title="Allow undoing",
        description="Marking the same place again removes the mark.",
    )
    ignore_done_s: IgnoreDone = Field(
        default=IGNORE_DONE_S,
        title="Ignore Done for (s)",
        description="Guards against double clicks: a press this soon after the map appears is "
        "logged and ignored.",
    )
    deadline_s: float | None = Field(
        default=None,
        gt=0,
        title="Deadline (s)",
        description="If set, a search ends by itself after this time.",
    )
    points_per_target: PointsPerTarget
    false_alarm_penalty: int = Field(
        default=0,
        ge=0,
        title="Penalty per false alarm (points)",
        description="Lost for each mark that is not on a target.",
    )
    miss_penalty: MissPenalty = 0
    feedback: Literal["full", "score", "none"] = Field(
        default="full", title="Feedback", description="What the participant sees after a map."
    )
    mark_feedback: bool | None = Field(
        default=None,
        title="Colour marks at once",
        description="A mark turns green if it is right and red if it is wrong. If not set, this "
        "happens only with full feedback and no undoing.",
    )
    feedback_s: float | None = Field(
        default=None,
        gt=0,
        le=600,
        title="Feedback duration (s)",
        description="How long feedback is shown, before the travel time. If not set, it stays "
        "until the participant goes on.",
    )
    advice: Advice = "none"
    practice_maps: list[str] = Field(
        default=[],
        title="Practice maps",
        description="The ids of maps that are kept for practice. Without any, practice takes maps "
        "at random.",
    )
    listed_maps: list[str] = Field(
        default=[],
        description="The map, if any, in each row of the trial list.",
        json_schema_extra=FROM_FILES,
    )
    may_quit: bool = Field(
        title="Allow finishing early", description="Participants can end the study between maps."
    )
    quit_after_targets: int = Field(
        ge=0,
        title="Targets before finishing",
        description="Finishing early is offered once this many targets have been found.",
    )
    observer: ObserverSettings = Field(
        title="Ideal observer",
        description="The model that runs beside the participant. Its search curve and the most "
        "targets that it expects come with the map set.",
    )
    exclusion: Exclusion = Field(
        title="Exclusions", description="Which trials and participants the analysis leaves out."
    )
    text: SearchText

    FORM: ClassVar[FormLayout] = FormLayout(
        sections={
            "Session": (
                "n_maps",
                "goal_points",
                "goal_trials",
                "goal_min",
                "practice_points",
                *(
                    "practice_trials",
                    "practice_maps",
                    "break_every",
                    "may_quit",
                    "quit_after_targets",
                ),
                *("sessions", "name"),
            ),
            "Display": ("magnifiers", "magnifier_px", "start_zoom", "may_zoom", "map_px", "maps"),
            "Factors": ("factors", "trial_list", "trial_order", "practice"),
            "Trials": (
                *("travel_s", "deadline_s", "ask_confidence", "feedback", "feedback_s", "advice"),
                *("undo", "mark_feedback", "mark_margin_px", "ignore_done_s"),
            ),
            "Points": ("points_per_target", *PENALTIES),
            "Payment": ("payment",),
            "Text": ("text",),
            "Forms": ("forms",),
            "Analysis": ("exclusion", "observer"),
        },
        alternatives={
            "A block ends": Alternatives(
                "To end some blocks differently, use a factor.",
                {"After the last map": {}, **BLOCK_GOALS},
            ),
            "Practice": Alternatives(
                "Practice comes before the first block, and is not analysed.",
                {"Only the practice maps, if any": {}, **PRACTICE_GOALS},
            ),
        },
        applies={
            **dict.fromkeys(
                ("quit_after_targets", "text.quit", "text.confirm_quit"), When("may_quit")
            ),
            **dict.fromkeys(("text.zoom_in_keys", "text.zoom_out_keys"), When("may_zoom")),
            "text.confidence": When("ask_confidence"),
            "text.feedback_late": When("deadline_s"),
            **ADVICE_APPLIES,
        },
        words={
            "magnifiers": {"side-by-side": "Side by side", "magnifying-glass": "Magnifying glass"},
            "start_zoom": {zoom: f"{zoom}×" for zoom in (1, 2, 4, 8)},
            **FEEDBACK_AND_ADVICE_WORDS,
        },
    )

    @model_validator(mode="after")
    def _shows_no_map_twice(self, info: ValidationInfo) -> Self:
        if info.context != APPLIED and (self.practice_maps or self.listed_maps):
            design.check_named_maps(Design(self))
        return self

    def read_files(self) -> dict[str, Any]:
        if not self.trial_list or self.listed_trials:
            return {}
        return design.read_listed(Path(self.trial_list), self.all_factors())

    def all_factors(self) -> dict[str, Factor]:
        """`magnifiers` is a factor between participants, unless another factor sets it."""
        levels = (level for factor in self.factors.values() for level in factor.levels.values())
        is_fixed = self.factors and len(set(self.magnifiers)) == 1
        if is_fixed or any("magnifiers" in changes for changes in levels):
            return self.factors
        factor = Factor(varies="between", levels={m: {"magnifiers": [m]} for m in self.magnifiers})
        return with_own_factor(factor, "magnifier", self.factors)

    def block_goal(self) -> Goal | None:
        unlisted = None if self.listed_maps else Goal("trials", self.n_maps)
        return super().block_goal() or unlisted

    def practice_goal(self) -> Goal | None:
        named = Goal("trials", len(self.practice_maps)) if self.practice_maps else None
        return super().practice_goal() or named

    def check_trial(self) -> None:
        design.check_trial(self)

    def check_block(self, block: Block[Self]) -> None:
        design.check_block(block)

    @property
    def is_papers_task(self) -> bool:
        """Whether the analyses of Ehinger & Wolfe apply. Practice and breaks do not matter."""
        return not self.model_dump(include=_BEYOND_THE_PAPER, exclude_defaults=True)

    @property
    def magnifier(self) -> MagnifierKind:
        """In the settings of one trial, its magnifier."""
        return self.magnifiers[0]

    @property
    def marks_tell(self) -> bool:
        """Whether a mark shows at once if it is right."""
        usual = self.feedback == "full" and not self.undo
        return usual if self.mark_feedback is None else self.mark_feedback

    @property
    def between_maps_s(self) -> float:
        """The time between two maps that the participant cannot shorten."""
        return self.travel_s + (self.feedback_s or 0)

    @property
    def magnifier_share(self) -> float:
        """The magnifier's side as a share of the map's, on any screen."""
        return self.magnifier_px / self.map_px


class GuessProtocol(MapProtocol):
    paradigm: Literal["map-guess"]
    pay_per_map: NonNegativeFloat = Field(
        title="Payment per map",
        description="Added to the amount due. Under Payment, each exactly right guess counts as "
        "one target.",
    )
    payment: Payment = Field(
        title="Payment",
        description="How the amount due is computed and worded. Here, each exactly right guess "
        "counts as one target found.",
    )
    text: GuessText

    @property
    def groups(self) -> tuple[str, ...]:
        return ("guess",)

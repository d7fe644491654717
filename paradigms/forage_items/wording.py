"""The settings for everything that a participant in the item search reads."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from forage_lab.core.design.searches import AdviceToLeave, AdviceToStay, AdviceWhenRight, DoneLabel
from forage_lab.core.protocol import Page, SharedText, template
from forage_lab.core.protocol.layout import FormLayout


class Instruction(Page):
    title: Annotated[str, template("goal", "points_per_target")]
    body: Annotated[str, template("goal", "points_per_target")]
    picture: Literal["items", "display", "feedback", "none"] = Field(
        default="none", title="Picture", description="What is pictured below the text."
    )

    FORM: ClassVar[FormLayout] = FormLayout(
        words={"picture": {"items": "Targets and distractors", "display": "A display"}}
    )


class BlockPage(Page):
    title: Annotated[str, template("goal", "part", "parts")]
    body: Annotated[str, template("goal", "part", "parts")]
    picture: Literal["items", "none"] = Field(
        default="none",
        title="Picture",
        description="Whether the block's targets and distractors are pictured.",
    )

    FORM: ClassVar[FormLayout] = FormLayout(words={"picture": {"items": "Targets and distractors"}})


class Debriefing(Page):
    title: Annotated[str, template("found", "payment")]
    body: Annotated[str, template("found", "payment")]


class TLText(SharedText):
    target_label: str = Field(title="Caption of targets", description="Below the pictured targets.")
    distractor_label: str = Field(
        title="Caption of distractors", description="Below the pictured distractors."
    )
    done: DoneLabel
    progress: Annotated[str, template("points", "goal")] = Field(
        title="Progress in points",
        description="The score, in a block that ends on reaching a score.",
    )
    practice_progress: Annotated[str, template("points", "goal")] = Field(
        title="Progress in practice",
        description="The score, in practice that ends on reaching a score.",
    )
    trial_progress: Annotated[str, template("trial", "goal")] = Field(
        default="{trial} / {goal}",
        title="Progress in trials",
        description="The trial counter, in a block that ends after a number of trials.",
    )
    score: Annotated[str, template("points")] = Field(
        default="{points} points",
        title="Score",
        description="The score, in a block that ends after a number of trials or minutes.",
    )
    feedback: Annotated[str, template("found", "targets", "earned")] = Field(
        title="Feedback with targets", description="Full feedback after a display with targets."
    )
    feedback_none: str = Field(
        title="Feedback without targets",
        description="Full feedback after a display without targets.",
    )
    feedback_score: Annotated[str, template("earned")] = Field(
        default="+{earned} points",
        title="Feedback with points only",
        description="Shown when feedback gives only the points.",
    )
    feedback_correct: str = Field(
        default="Correct", title="Feedback when correct", description="After the correct key."
    )
    feedback_wrong: str = Field(
        default="Wrong", title="Feedback when wrong", description="After the wrong key."
    )
    feedback_late: str = Field(
        default="Too slow",
        title="Feedback when late",
        description="When no key was pressed before the deadline.",
    )
    present_key: str = Field(
        default="j",
        min_length=1,
        max_length=1,
        title="Key for present",
        description="The character that reports a target.",
    )
    absent_key: str = Field(
        default="f",
        min_length=1,
        max_length=1,
        title="Key for absent",
        description="The character that reports no target.",
    )
    key_reminder: Annotated[str, template("present", "absent")] = Field(
        default="{absent}: no target      {present}: target",
        title="Reminder of the keys",
        description="Shown below the display when the answer is a key.",
    )
    advice_stay: AdviceToStay = "Keep searching"
    advice_leave: AdviceToLeave = "Move on"
    advice_sooner: Annotated[str, template("seconds")] = Field(
        default="Ideal: {seconds} s sooner",
        title="Advice to leave sooner",
        description="Advice after a search that was too long.",
    )
    advice_longer: Annotated[str, template("seconds")] = Field(
        default="Ideal: {seconds} s longer",
        title="Advice to stay longer",
        description="Advice after a search that was too short.",
    )
    advice_right: AdviceWhenRight = "Ideal: as you did"
    instructions: list[Instruction] = Field(
        title="Instructions", description="The pages that open a session."
    )
    practice: BlockPage = Field(title="Practice page", description="Shown before practice.")
    block: BlockPage = Field(
        title="First block's page", description="Shown before the first main block."
    )
    next_block: BlockPage = Field(
        title="Later blocks' page", description="Shown before each later block."
    )
    debriefing: Debriefing = Field(title="Debriefing", description="The last page.")

    @model_validator(mode="after")
    def _has_two_answers(self) -> Self:
        if len(self.answers) < 2 or any(key.isspace() for key in self.answers):
            raise ValueError("present_key and absent_key must differ, and neither can be a space")
        return self

    @property
    def answers(self) -> dict[str, str]:
        """What each key means."""
        return {self.present_key.lower(): "present", self.absent_key.lower(): "absent"}

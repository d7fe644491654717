"""The settings for everything that a participant in the map tasks reads."""

from typing import Annotated, Literal

from pydantic import Field

from forage_lab.core.design.searches import AdviceToLeave, AdviceToStay, AdviceWhenRight, DoneLabel
from forage_lab.core.protocol import Page, Settings, SharedText, template

Keys = Annotated[str, Field(min_length=1)]

_NAMES = ("target", "targets")
_TERMS = ("maps", "points_per_target", "quit_after_targets", "base", "base_targets", "per_target")
PENALTIES = ("false_alarm_penalty", "miss_penalty")


class SurveyQuestion(Settings):
    """A choice or a number. The protocol's `forms` have other kinds of question too."""

    key: str = Field(
        pattern=r"^[a-z][a-z0-9_]*$",
        title="Column name",
        description="Names the answer in the data. Use lower-case letters, digits and underscores.",
    )
    question: str = Field(title="Question", description="As the participant reads it.")
    choices: list[str] = Field(
        default=[],
        max_length=9,
        title="Choices",
        description="At most 9 answers. If there are none, the participant types a number.",
    )


class Instruction(Page):
    title: Annotated[str, template(*_NAMES, *_TERMS, *PENALTIES)]
    body: Annotated[str, template(*_NAMES, *_TERMS, *PENALTIES)]
    picture: Literal["examples", "magnifier", "none"] = Field(
        default="none", title="Picture", description="What is pictured below the text."
    )


class BlockPage(Page):
    title: Annotated[str, template(*_NAMES, "goal", "part", "parts")]
    body: Annotated[str, template(*_NAMES, "goal", "part", "parts")]
    picture: Literal["examples", "magnifier", "none"] = Field(
        default="none",
        title="Picture",
        description="Whether targets, or this block's magnifier, are pictured.",
    )


class GuessInstruction(Page):
    title: Annotated[str, template(*_NAMES, "maps")]
    body: Annotated[str, template(*_NAMES, "maps")]
    picture: Literal["examples", "none"] = Field(
        default="none", title="Picture", description="What is pictured below the text."
    )


class Debriefing(Page):
    title: Annotated[str, template(*_NAMES, "found", "payment")]
    body: Annotated[str, template(*_NAMES, "found", "payment")]


class MapText(SharedText):
    survey_help: str = Field(
        title="Help for the survey", description="Shown with each of its questions."
    )
    survey: list[SurveyQuestion] = Field(
        title="Survey",
        description="Brief questions that open a session. For other kinds of question, use Forms.",
    )
    map_number: Annotated[str, template("number", "maps")] = Field(
        title="Heading of a map", description="Shown with each map."
    )
    loading: str = Field(title="Between maps", description="Shown during the travel time.")
    debriefing: Debriefing = Field(title="Debriefing", description="The last page.")


class SearchText(MapText):
    mark_keys: Keys = Field(
        title="Keys to mark", description="Any one of these characters marks a target."
    )
    zoom_in_keys: Keys = Field(
        title="Keys to zoom in", description="Any one of these characters zooms in."
    )
    zoom_out_keys: Keys = Field(
        title="Keys to zoom out", description="Any one of these characters zooms out."
    )
    score: Annotated[str, template("points")] = Field(
        title="Score", description="Shown beside the map."
    )
    zoom: Annotated[str, template("zoom")] = Field(
        title="Zoom level", description="Shown beside the map."
    )
    controls: str = Field(title="Reminder of the controls", description="Shown beside the map.")
    confidence: str = Field(title="Confidence question", description="Asked after each mark.")
    already_marked: str = Field(
        title="Already marked", description="Shown when a target is marked again."
    )
    done: DoneLabel
    feedback: Annotated[str, template(*_NAMES, "found", "total")] = Field(
        title="Feedback with targets", description="Full feedback after a map with targets."
    )
    feedback_none: Annotated[str, template(*_NAMES)] = Field(
        title="Feedback without targets", description="Full feedback after a map without targets."
    )
    next: str = Field(title="Next button", description="The button that ends the feedback.")
    pause: str = Field(title="Pause button", description="Offered between maps.")
    quit: str = Field(
        title="Finish button", description="The button that finishes the study early."
    )
    instructions: list[Instruction] = Field(
        title="Instructions", description="The pages that open a session."
    )
    confirm_quit: Page = Field(
        title="Finish page", description="Asks whether to finish the study early."
    )
    map_count: Annotated[str, template("number")] = Field(
        default="Map {number}",
        title="Heading without a total",
        description="The heading in a block that ends on reaching a score or after a time.",
    )
    practice_number: Annotated[str, template("number", "maps")] = Field(
        default="Practice map {number}",
        title="Heading in practice",
        description="The heading of a practice map.",
    )
    feedback_score: Annotated[str, template("earned")] = Field(
        default="Points for this map: {earned}",
        title="Feedback with points only",
        description="Shown when feedback gives only the points.",
    )
    feedback_late: str = Field(
        default="Time is up.", title="Feedback when late", description="Shown after a deadline."
    )
    advice_stay: AdviceToStay = "Keep searching"
    advice_leave: AdviceToLeave = "Move on"
    advice_sooner: Annotated[str, template("clicks")] = Field(
        default="Ideal: {clicks} clicks fewer",
        title="Advice to leave sooner",
        description="Advice after too long a search.",
    )
    advice_longer: Annotated[str, template("clicks")] = Field(
        default="Ideal: {clicks} clicks more",
        title="Advice to stay longer",
        description="Advice after too short a search.",
    )
    advice_right: AdviceWhenRight = "Ideal: as you did"
    practice: BlockPage = Field(
        default=BlockPage(title="Practice", body="What you find on these maps does not count."),
        title="Practice page",
        description="Shown before practice.",
    )
    block: BlockPage = Field(
        default=BlockPage(title="The search begins", body="From now on, what you find counts."),
        title="First block's page",
        description="Shown before the first main block, if there is practice or another block.",
    )
    next_block: BlockPage = Field(
        default=BlockPage(title="Part {part} of {parts}", body="Go on when you are ready."),
        title="Later blocks' page",
        description="Shown before each later block.",
    )


class GuessText(MapText):
    question: Annotated[str, template(*_NAMES)] = Field(
        title="Question", description="Asked about each map."
    )
    answer_help: str = Field(title="Help for the answer", description="Shown with the question.")
    instructions: list[GuessInstruction] = Field(
        title="Instructions", description="The pages that open a session."
    )

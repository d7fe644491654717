"""The settings of consent, the comprehension check and questionnaires."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from forage_lab.core.protocol.layout import FormLayout, When
from forage_lab.core.protocol.settings import Page, Settings

# What the presets and the panel ask. An export keeps these, and withholds all other answers.
STANDARD_FIELDS = ("age", "gender", "handedness", "vision")
MOST_CHOICES = 12

QuestionKind = Literal["choice", "rating", "number", "text"]
Words = Annotated[str, Field(min_length=1)]
_KINDS_WITH = {
    "choices": ("choice",),
    "lowest": ("rating", "number"),
    "highest": ("rating", "number"),
    "lowest_label": ("rating",),
    "highest_label": ("rating",),
    "decimals": ("number",),
}


class Question(Settings):
    """One question of a questionnaire."""

    key: str = Field(
        pattern=r"^[a-z][a-z0-9_]*$",
        title="Column name",
        description="Names the answer in the data. Use lower-case letters, digits and underscores.",
    )
    question: Words = Field(title="Question", description="As the participant reads it.")
    kind: QuestionKind | None = Field(
        default=None,
        title="Kind of answer",
        description="If not set, it is a choice when choices are listed, and otherwise a number.",
    )
    choices: list[str] = Field(
        default=[],
        max_length=MOST_CHOICES,
        title="Choices",
        description="The answers that are offered, at most 12.",
    )
    lowest: int | None = Field(
        default=None,
        title="Lowest answer",
        description="If not set, 1 for a rating and 0 for a number.",
    )
    highest: int | None = Field(
        default=None,
        title="Highest answer",
        description="If not set, 7 for a rating and 999 for a number.",
    )
    lowest_label: str = Field(
        default="", title="Lowest anchor", description="What the lowest rating means."
    )
    highest_label: str = Field(
        default="", title="Highest anchor", description="What the highest rating means."
    )
    decimals: int = Field(
        default=0,
        ge=0,
        le=4,
        title="Decimal places",
        description="How many decimal places the answer may have.",
    )
    required: bool = Field(
        default=False, title="Answer required", description="Otherwise the question can be skipped."
    )
    sessions: list[PositiveInt] = Field(
        default=[],
        title="Asked in sessions",
        description="Such as 1, 3. If empty, it is asked in every session.",
    )

    FORM: ClassVar[FormLayout] = FormLayout(
        applies={name: When("kind", None, *kinds) for name, kinds in _KINDS_WITH.items()},
        words={"kind": {None: "A choice or a number", "text": "Free text"}},
    )

    @property
    def answered_by(self) -> QuestionKind:
        return self.kind or ("choice" if self.choices else "number")

    @property
    def limits(self) -> tuple[int, int]:
        lowest, highest = (1, 7) if self.kind == "rating" else (0, 999)
        return (
            lowest if self.lowest is None else self.lowest,
            highest if self.highest is None else self.highest,
        )

    @property
    def options(self) -> dict[str, str]:
        """The answers of a choice or a rating, by the number that is typed for each."""
        if self.kind == "rating":
            return {str(n): str(n) for n in range(self.limits[0], self.limits[1] + 1)}
        return {str(number): choice for number, choice in enumerate(self.choices, 1)}

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        kind, (lowest, highest) = self.answered_by, self.limits
        for name, kinds in _KINDS_WITH.items():
            if kind not in kinds and getattr(self, name) != Question.model_fields[name].default:
                raise ValueError(
                    f'{name} does not apply to the kind "{kind}". Remove it, or set kind to '
                    f'"{kinds[0]}"'
                )
        if kind == "choice" and not self.choices:
            raise ValueError("a choice needs choices")
        if lowest >= highest:
            raise ValueError(f"lowest ({lowest}) must be less than highest ({highest})")
        if kind == "rating" and highest - lowest >= MOST_CHOICES:
            raise ValueError(f'a rating has at most {MOST_CHOICES} points. Set kind to "number"')
        if kind == "text" and self.key in STANDARD_FIELDS:
            raise ValueError(
                f"exports keep the answer to {self.key}, and free text could identify someone. "
                f"Use another key, such as {self.key}_text"
            )
        return self


def check_keys_differ(keys: Iterable[str]) -> None:
    for key, count in Counter(keys).items():
        if count > 1:
            raise ValueError(f"{count} questions have the key {key}. Give each a key of its own")


class Consent(Settings):
    """It is asked before anything is recorded."""

    version: Words = Field(
        default="1", title="Version of the form", description="It is recorded with each session."
    )
    pages: list[Page] = Field(
        min_length=1, title="Information pages", description="The information for participants."
    )
    question: Words = Field(
        default="Do you agree to take part in this study?",
        title="Question",
        description="Asked after the last page.",
    )
    agree: Words = Field(
        default="Yes, I agree to take part",
        title="Answer that agrees",
        description="Starts the session.",
    )
    decline: Words = Field(
        default="No, I do not wish to take part",
        title="Answer that declines",
        description="Ends the session with nothing recorded.",
    )
    read_again: Words = Field(
        default="Show me the information again",
        title="Answer that goes back",
        description="Shows the information pages again.",
    )
    declined: Page = Field(
        default=Page(title="Thank you", body="Nothing was recorded. Please tell the experimenter."),
        title="Page after declining",
        description="Shown to someone who declines.",
    )

    @model_validator(mode="after")
    def _answers_differ(self) -> Self:
        if len({self.agree, self.decline, self.read_again}) < 3:
            raise ValueError("agree, decline and read_again must differ")
        return self


class ComprehensionQuestion(Settings):
    question: Words = Field(title="Question", description="As the participant reads it.")
    choices: list[str] = Field(
        min_length=2, max_length=MOST_CHOICES, title="Choices", description="From 2 to 12 answers."
    )
    correct: str = Field(
        title="Correct answer", description="One of the choices, in the same words."
    )

    @model_validator(mode="after")
    def _has_an_answer(self) -> Self:
        if self.correct not in self.choices:
            raise ValueError("correct must be one of the choices, in the same words")
        return self


class FormText(Settings):
    next: Words = Field(
        default="Continue",
        title="Continue button",
        description="The button on questions and pages.",
    )
    choice_help: str = Field(
        default="Click an answer or type its number, then press Enter or Continue.",
        title="Help for a choice",
        description="Shown with a choice or a rating.",
    )
    number_help: str = Field(
        default="Type a number, then press Enter or Continue.",
        title="Help for a number",
        description="Shown when the answer is a number.",
    )
    text_help: str = Field(
        default="Type your answer, then press Enter or Continue.",
        title="Help for free text",
        description="Shown when the answer is free text.",
    )
    optional: str = Field(
        default="You may leave this question unanswered.",
        title="Note on optional questions",
        description="Follows the help on a question that is not required.",
    )
    keyboard: list[Words] = Field(
        default=["1234567890", "qwertyuiop", "asdfghjkl'", "zxcvbnm,.?"],
        max_length=5,
        title="On-screen keyboard",
        description="The rows of on-screen keys for free text.",
    )
    wrong_answer: Page = Field(
        default=Page(title="That is not correct", body="Please read the instructions again."),
        title="Wrong-answer page",
        description="Shown after a wrong answer in the comprehension check.",
    )
    session_over: Page = Field(
        default=Page(title="Thank you", body="This session is over. We will see you at the next."),
        title="End-of-session page",
        description="Takes the place of the debriefing in all but a participant's last session.",
    )


class Forms(Settings):
    """What is asked before and after the task."""

    touch: bool = Field(
        default=False,
        title="Touch screen",
        description="Pages get a button to click or touch, and questions get on-screen keys.",
    )
    consent: Consent | None = Field(
        default=None,
        title="Consent on the screen",
        description="If it is declined, nothing is recorded.",
    )
    before: list[Question] = Field(
        default=[], title="Questions before the task", description="Asked before the instructions."
    )
    comprehension: list[ComprehensionQuestion] = Field(
        default=[],
        title="Comprehension check",
        description="Asked after the instructions. After a wrong answer, they are shown again.",
    )
    after: list[Question] = Field(
        default=[], title="Questions after the task", description="Asked before the debriefing."
    )
    text: FormText = Field(
        default=FormText(),
        title="Wording of the forms",
        description="The words that all forms share.",
    )

    FORM: ClassVar[FormLayout] = FormLayout(applies={"text.keyboard": When("touch")})

    @property
    def questions(self) -> list[Question]:
        return [*self.before, *self.after]

    @model_validator(mode="after")
    def _keys_differ(self) -> Self:
        check_keys_differ(question.key for question in self.questions)
        return self

"""The settings that every paradigm's protocol has."""

import hashlib
import json
import string
from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, model_validator

from forage_lab.core.protocol.forms import Forms
from forage_lab.core.protocol.layout import FormLayout
from forage_lab.core.protocol.settings import Page, Settings


def template(*names: str) -> AfterValidator:
    """Mark a text setting that may use {placeholders}, so that a typo is caught before a session.

    Parameters
    ----------
    *names
        The placeholders that are allowed.

    Returns
    -------
    AfterValidator
        To be used as in `Annotated[str, template("points")]`.
    """

    def check(text: str) -> str:
        for _, used, format_spec, conversion in string.Formatter().parse(text):
            if used is not None and (used not in names or format_spec or conversion):
                allowed = ", ".join(f"{{{name}}}" for name in names) or "none"
                raise ValueError(f"{{{used}}} cannot be filled in here; placeholders: {allowed}")
        return text

    return AfterValidator(check)


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Settings with some of them changed. Tables are merged, and other values are replaced."""
    result = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both_tables else value
    return result


# Marks a setting that is filled in from the protocol's files, and that nobody edits.
FROM_FILES: dict[str, Any] = {"readOnly": True}
ConditionName = Annotated[str, Field(pattern=r"^\w[\w .%-]{0,39}$")]
IgnoreDone = Annotated[float, Field(ge=0, le=10)]
IGNORE_DONE_S = 0.25


class SharedText(Settings):
    """Participant text that every paradigm needs. A paradigm adds its own in a subclass."""

    font: str = Field(
        title="Font",
        description="The name of an installed font. If empty, the system's usual font is used.",
    )
    right_to_left: bool = Field(
        title="Right to left",
        description="For Hebrew, Arabic and other languages that are written that way.",
    )
    press_space: str = Field(title="Footer of a page", description="Says how to go on.")
    press_space_to_close: str = Field(
        title="Footer of the last page", description="Says how to close the window."
    )
    paused: Page = Field(title="Pause page", description="Shown during a pause.")
    confirm_stop: Page = Field(
        title="Stop page", description="Shown after Escape, to ask whether to stop the session."
    )
    stop_key: str = Field(
        min_length=1,
        max_length=1,
        title="Key to stop",
        description="On the stop page, this key stops the session.",
    )
    carry_on_key: str = Field(
        min_length=1,
        max_length=1,
        title="Key to carry on",
        description="On the stop page, this key continues the session.",
    )
    resumed: Page = Field(
        title="Resume page", description="Shown when an interrupted session is resumed."
    )
    rest: Page = Field(
        default=Page(title="Take a break", body="Rest your eyes, and go on when you are ready."),
        title="Break page",
        description="Shown in a break within a block.",
    )
    calibration: Page = Field(
        default=Page(
            title="Setting up the eye tracker",
            body="Keep your head still. Look at the centre of each dot for as long as it is shown.",
        ),
        title="Calibration page",
        description="Shown before an eye tracker's calibration.",
    )
    calibration_good: Page = Field(
        default=Page(title="The eye tracker is ready", body="Please keep your head where it is."),
        title="Good-calibration page",
        description="Shown after a good calibration.",
    )
    calibration_poor: Page = Field(
        default=Page(
            title="Please call the experimenter",
            body="The eye tracker is not yet accurate. Enter repeats the calibration.",
        ),
        title="Poor-calibration page",
        description="Shown after a poor calibration. Enter repeats it, and Space goes on.",
    )

    FORM: ClassVar[FormLayout] = FormLayout(first=("instructions",))

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        keys = {self.stop_key.lower(), self.carry_on_key.lower()}
        if len(keys) < 2 or any(key.isspace() for key in keys):
            raise ValueError("stop_key and carry_on_key must differ, and neither can be a space")
        return self


class Payment(Settings):
    """`base` is earned at `base_targets` finds, and `per_target` for each find beyond them."""

    currency: str = Field(title="Currency", description="Such as USD, EUR or credits.")
    base: NonNegativeFloat = Field(
        title="Base amount",
        description="Earned once the required number of targets has been found.",
    )
    base_targets: int = Field(
        ge=0,
        title="Targets required",
        description="How many must be found to earn the base amount.",
    )
    per_target: NonNegativeFloat = Field(
        title="Bonus per target", description="Earned for each target beyond the required number."
    )
    floor: NonNegativeFloat = Field(
        title="Minimum payment", description="The least that is paid, even if no target was found."
    )
    decimals: int = Field(
        default=2, ge=0, le=3, title="Decimal places", description="Use 0 for yen or whole credits."
    )
    wording: Annotated[str, template("amount", "currency")] = Field(
        default="{amount} {currency}",
        title="Wording of an amount",
        description="How a sum is written. You can reorder it, or add a symbol.",
    )

    @model_validator(mode="after")
    def _can_be_paid(self) -> Self:
        if any(round(amount, self.decimals) != amount for amount in (self.base, self.floor)):
            raise ValueError(f"base and floor must have at most {self.decimals} decimals")
        return self

    def due(self, found: int, extra: float = 0.0) -> float:
        beyond = found - self.base_targets
        earned = self.base + beyond * self.per_target if beyond >= 0 else 0.0
        # The small addition rounds a half up, in the participant's favour, despite binary error.
        return round(max(earned + extra, self.floor) + 1e-9, self.decimals)

    def describe(self, amount: float) -> str:
        """An amount in words. A bonus below the currency's smallest unit keeps its digits."""
        exact = round(amount, self.decimals) == amount
        number = f"{amount:.{self.decimals}f}" if exact else f"{amount:g}"
        return self.wording.format(amount=number, currency=self.currency)

    def terms(self) -> str:
        """The scheme, to follow "Payment was"."""
        if self.per_target == 0 and (self.base_targets == 0 or self.floor >= self.base):
            return self.describe(self.due(0))
        text = self.describe(self.base)
        if self.base_targets:
            text += f" for {self.base_targets} targets"
        if self.per_target:
            each = "each further target" if self.base_targets else "each target"
            text += f", and {self.describe(self.per_target)} for {each}"
        if self.floor:
            text += f", with at least {self.describe(self.floor)}"
        return text


class Protocol(Settings):
    """Every setting of an experiment. Each paradigm has a subclass, which defines `groups`."""

    # Settings that name a file or folder of stimuli. A relative path is found beside the protocol,
    # and where the files lie is no part of what is frozen or shared.
    FILE_SETTINGS: ClassVar[tuple[str, ...]] = ()

    name: str = Field(
        pattern=r"^\w[\w .-]{0,59}$",
        title="Protocol name",
        description="Shown in reports. Use letters, digits, spaces, full stops and hyphens.",
    )
    paradigm: str = Field(title="Paradigm", description="The task that this protocol is for.")
    payment: Payment = Field(
        title="Payment", description="How the amount due is computed and worded."
    )
    text: SharedText = Field(
        title="Participant text",
        description="Everything that the participant reads. Words in {braces} are filled in.",
    )
    sessions: int = Field(
        default=1,
        ge=1,
        le=50,
        title="Sessions per participant",
        description="Returning participants keep their condition.",
    )
    forms: Forms = Field(
        default=Forms(),
        title="Forms",
        description="Consent, a comprehension check and questionnaires.",
    )

    @property
    @abstractmethod
    def groups(self) -> tuple[str, ...]:
        """What a participant can be assigned to: a condition, or an order of conditions."""

    def identity(self) -> dict[str, Any]:
        """What must be equal for two sessions to belong to the same experiment."""
        # Settings left at a default are skipped, so that one added later keeps old hashes valid.
        return self.model_dump(mode="json", exclude_defaults=True)

    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps(self.identity(), sort_keys=True).encode()).hexdigest()[:12]

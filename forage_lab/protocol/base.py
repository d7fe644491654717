"""The settings that every paradigm's protocol has."""

import hashlib
import json
import string
from abc import abstractmethod
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NonNegativeFloat


class Settings(BaseModel):
    """Immutable and strict: an unknown key, or `true` where a number belongs, is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


def template(*names: str) -> AfterValidator:
    """Mark text that may use these {placeholders}, so that a typo is caught before a session."""

    def check(text: str) -> str:
        for _, used, format_spec, conversion in string.Formatter().parse(text):
            if used is not None and (used not in names or format_spec or conversion):
                allowed = ", ".join(f"{{{name}}}" for name in names) or "none"
                raise ValueError(f"{{{used}}} cannot be filled in here; placeholders: {allowed}")
        return text

    return AfterValidator(check)


ConditionName = Annotated[str, Field(pattern=r"^\w[\w .%-]{0,39}$")]


class Page(Settings):
    title: str
    body: str


class SharedText(Settings):
    """Participant text that every paradigm needs."""

    font: str
    right_to_left: bool
    press_space: str
    press_space_to_close: str
    paused: Page
    confirm_stop: Page
    stop_key: str = Field(min_length=1, max_length=1)
    carry_on_key: str = Field(min_length=1, max_length=1)
    resumed: Page


class Payment(Settings):
    """`base` is earned at `base_targets` finds, and `per_target` for each find beyond them."""

    currency: str
    base: NonNegativeFloat
    base_targets: int = Field(ge=0)
    per_target: NonNegativeFloat
    floor: NonNegativeFloat

    def due(self, found: int, extra: float = 0.0) -> float:
        beyond = found - self.base_targets
        earned = self.base + beyond * self.per_target if beyond >= 0 else 0.0
        return round(max(earned + extra, self.floor), 2)

    def describe(self, amount: float) -> str:
        return f"{amount:.2f} {self.currency}"


class Protocol(Settings):
    name: str = Field(pattern=r"^\w[\w .-]{0,59}$")
    paradigm: str
    payment: Payment
    text: SharedText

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

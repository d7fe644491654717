"""Corrections to sessions, kept beside them. A log or a header is never changed."""

import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar, Literal, Self

from pydantic import Field

from forage_lab.record import Header
from forage_lab.record.header import wall_clock
from forage_lab.study.stored import Part, Stored

Action = Literal["exclude", "reinstate", "id", "demographics"]


class Amendment(Part):
    key: str = Field(default_factory=lambda: uuid.uuid4().hex)
    session: str  # The session's uuid, which holds wherever it is copied to.
    action: Action
    reason: str
    participant: str = ""  # The right id, for the action "id".
    demographics: Mapping[str, str] = {}  # An empty answer blanks the old one.
    by: str = ""
    made: str = Field(default_factory=wall_clock)

    def describe(self) -> str:
        answers = ", ".join(
            f"{key} = {value or '(none)'}" for key, value in self.demographics.items()
        )
        return {
            "exclude": "Excluded",
            "reinstate": "Exclusion lifted",
            "id": f"Id corrected to {self.participant}",
            "demographics": f"Demographics corrected ({answers})",
        }[self.action]


class Amendments(Stored):
    """In the order in which they reached this study. Of two that disagree, the later holds."""

    FILE: ClassVar[str] = "amendments.json"
    amendments: tuple[Amendment, ...] = ()

    @classmethod
    def of(cls, study: Path) -> Self:
        return cls.read(study) or cls()

    def about(self, header: Header) -> list[Amendment]:
        return [each for each in self.amendments if each.session == header.uuid]

    def corrected(self, header: Header) -> Header:
        for each in self.about(header):
            if each.action == "id":
                header = header.model_copy(update={"participant": each.participant})
            elif each.action == "demographics":
                named = {question.casefold() for question in each.demographics}
                kept = {q: a for q, a in header.demographics.items() if q.casefold() not in named}
                header = header.model_copy(update={"demographics": kept | dict(each.demographics)})
        return header

    def exclusion(self, header: Header) -> str | None:
        """The reason for which the session stands excluded by hand, if it does."""
        verdicts = [a for a in self.about(header) if a.action in ("exclude", "reinstate")]
        return verdicts[-1].reason if verdicts and verdicts[-1].action == "exclude" else None

    def plus(self, more: Iterable[Amendment]) -> Self:
        return type(self)(amendments=tuple({a.key: a for a in (*self.amendments, *more)}.values()))


def add_amendments(study: Path, more: Iterable[Amendment]) -> None:
    """Add those that the study does not have yet. The caller holds the study's lock."""
    before = Amendments.of(study)
    if (after := before.plus(more)) != before:
        after.write(study)

"""All that a study keeps of those who withdrew: digests that bar their data from coming back."""

import hashlib
from pathlib import Path
from typing import ClassVar, Self

from forage_lab.record import Header
from forage_lab.study.stored import Stored


class Withdrawn(Stored):
    FILE: ClassVar[str] = "withdrawn.json"
    # Sorted, so that neither list shows who came first or which session was whose.
    people: tuple[str, ...] = ()
    sessions: tuple[str, ...] = ()

    @classmethod
    def of(cls, study: Path) -> Self:
        return cls.read(study) or cls()

    @classmethod
    def barring(cls, participant: str, uuids: list[str]) -> Self:
        return cls(people=(_digest(participant),), sessions=tuple(map(_digest, uuids)))

    @property
    def count(self) -> int:
        return len(self.people)

    def has_id(self, participant: str) -> bool:
        return _digest(participant) in self.people

    def has_session(self, uuid: str) -> bool:
        return _digest(uuid) in self.sessions

    def covers(self, amended: Header) -> bool:
        return self.has_session(amended.uuid) or self.has_id(amended.participant)

    def joined(self, other: "Withdrawn") -> Self:
        return type(self)(
            people=tuple(sorted({*self.people, *other.people})),
            sessions=tuple(sorted({*self.sessions, *other.sessions})),
        )

    def add_to(self, study: Path) -> None:
        before = Withdrawn.of(study)
        if (after := before.joined(self)) != before:
            after.write(study)


def _digest(name: str) -> str:
    return hashlib.sha256(f"forage-lab withdrawn {name.casefold()}".encode()).hexdigest()

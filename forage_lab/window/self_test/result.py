"""The result of a self-test, as the file that a lab keeps."""

import platform
from typing import Any, Literal

from pydantic import Field

from forage_lab.record.header import software_versions, wall_clock
from forage_lab.study.stored import Part, Stored

Verdict = Literal["pass", "warn", "fail"]


class Check(Part):
    name: str
    verdict: Verdict
    detail: str  # What was seen and, unless it passed, what to do.

    @classmethod
    def that(
        cls, name: str, holds: bool, seen: str, remedy: str, worst: Verdict = "fail"
    ) -> "Check":
        verdict = "pass" if holds else worst
        return cls(name=name, verdict=verdict, detail=seen if holds else f"{seen} {remedy}")


class Result(Stored):
    made: str = Field(default_factory=wall_clock)
    machine: str = Field(default_factory=platform.node)
    software: dict[str, str] = Field(default_factory=software_versions)
    virtual_screen: bool
    rig: dict[str, Any] | None
    checks: tuple[Check, ...]

    @property
    def passed(self) -> bool:
        return all(check.verdict != "fail" for check in self.checks)

"""Adding a participant's session to a study."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from filelock import Timeout

from forage_lab.core.discovery import paradigm_named
from forage_lab.core.errors import ForageLabError
from forage_lab.core.locks import file_lock
from forage_lab.core.progress import Progress
from forage_lab.core.protocol import Protocol, Rig
from forage_lab.core.record import Header, Kind, Recorder, Session, read_session
from forage_lab.study.amendments import Amendments
from forage_lab.study.assignment import assign
from forage_lab.study.folders import (
    PILOT_FOLDER,
    check_id,
    root_for,
    session_folder,
    session_folders,
    used_ids,
)
from forage_lab.study.freezing import Freeze, deviations
from forage_lab.study.local import read_local
from forage_lab.study.plan import Place, Plan
from forage_lab.study.returning import check_may_return, planned_sessions, sessions_by_person
from forage_lab.study.roster import StoredSession, check_id_is_free, next_place, readable_headers
from forage_lab.study.verdicts import Verdict, verdicts_on
from forage_lab.study.withdrawn import Withdrawn


@dataclass(frozen=True)
class Enrolment:
    """Who is about to take part in what. Without a `condition` or `seed`, one is drawn."""

    study: Path
    protocol: Protocol
    participant: str
    kind: Kind = "real"
    forager: str | None = None
    condition: str | None = None
    seed: int | None = None
    repeat: bool = False  # A further session of someone who has taken part.
    experimenter: str = ""
    consent: str = ""
    demographics: dict[str, str] = field(default_factory=dict)
    accept_deviations: bool = False  # Start even if it differs from the frozen study.

    @property
    def root(self) -> Path:
        return root_for(self.study, self.kind)

    def check(self) -> None:
        """Raise if this session could not be created. Nothing is written."""
        check_id(self.participant)
        groups, foragers = self.protocol.groups, paradigm_named(self.protocol.paradigm).foragers
        if self.condition is not None and self.condition not in groups:
            raise ForageLabError(
                f"There is no condition {self.condition!r}. Conditions: {', '.join(groups)}."
            )
        if self.forager is not None and self.forager not in foragers:
            raise ForageLabError(
                f"There is no forager {self.forager!r}. Foragers: {', '.join(foragers)}."
            )
        for used in used_ids(self.root):
            if used != self.participant and used.casefold() == self.participant.casefold():
                raise ForageLabError(
                    f"The id {self.participant!r} differs only in case from {used!r}, which is "
                    "in this study. Windows would treat them as one: choose another id."
                )
        if (earlier := self._earlier_folders()) and not self.repeat:
            raise ForageLabError(
                f"Participant {self.participant} already has a session, which is never "
                f'overwritten. Choose another id, carry on with `forage-lab resume "{earlier[-1]}"`'
                ", or add a second session with --repeat."
            )
        if not self.earlier_sessions() or Withdrawn.of(self.study).has_id(self.participant):
            check_id_is_free(self.study, self.participant)
        if self.repeat and self.protocol.sessions > 1:
            check_may_return(self.participant, self.earlier_sessions(), self.condition)
        self._place()
        if not self.accept_deviations and (changes := self.deviations()):
            raise ForageLabError(
                "This session would differ from the frozen study:\n  "
                + "\n  ".join(changes)
                + "\nPut that right (`forage-lab booths make` renews a booth's files), or go on "
                "with --accept-deviations, and the report will list the differences."
            )

    def deviations(self) -> list[str]:
        return deviations(self.study, self.protocol, self.kind)

    def create(self, rig: Rig, *, durable: bool = True) -> Recorder:
        """Create the session, and return its recorder, which holds its lock."""
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            # Held until the session exists, so that two starts at once cannot unbalance a study.
            with file_lock(self.root / ".lock", timeout=60):
                self.check()
                header = self._header(rig)
                folder = session_folder(self.root, self.participant, header.session)
                return Recorder.create(folder, header, durable=durable)
        except Timeout:
            raise ForageLabError(f"Another process is keeping {self.root} busy.") from None
        except OSError as error:
            raise ForageLabError(f"{self.root} cannot be written to: {error.strerror}.") from None

    def earlier_sessions(self) -> list[StoredSession]:
        """Those of someone who returns, even if they were recorded under a mistyped id."""
        people = sessions_by_person(self.study, self.kind) if self.repeat else {}
        return people.get(self.participant, [])

    def session_number(self) -> int:
        numbers = [int(folder.name.removeprefix("ses-")) for folder in self._earlier_folders()]
        numbers += (each.header.session for each in self.earlier_sessions())
        return max(numbers, default=0) + 1

    def _earlier_folders(self) -> list[Path]:
        return sorted((self.root / f"sub-{self.participant}").glob("ses-[0-9][0-9]"))

    def _place(self) -> Place | None:
        """In a booth, a new participant of the planned experiment takes the list's next place."""
        if self.condition or self.session_number() > 1 or not read_local(self.study).booth:
            return None
        plan = Plan.require(self.study)
        planned = (self.protocol.paradigm, self.kind) == (plan.paradigm, plan.kind)
        return next_place(self.study, self.protocol.groups) if planned else None

    def _header(self, rig: Rig) -> Header:
        seed = secrets.randbits(32) if self.seed is None else self.seed
        place, frozen = self._place(), Freeze.read(self.study)
        return Header(
            participant=self.participant,
            session=self.session_number(),
            kind=self.kind,
            forager=self.forager,
            condition=place.condition if place else self.condition or self._assign(seed),
            booth=read_local(self.study).booth,
            place=place.number if place else None,
            freeze=frozen.hash if frozen else "",
            deviations=self.deviations(),
            seed=seed,
            experimenter=self.experimenter,
            consent=self.consent,
            demographics=self.demographics,
            rig=rig.model_dump(mode="json"),
            protocol_hash=self.protocol.fingerprint(),
            protocol=self.protocol.model_dump(mode="json", exclude_none=True),
        )

    def review_peers(self, progress: Progress | None = None) -> list[tuple[Header, Verdict]]:
        """The sessions that assignment balances. Call it early, and `create` need read no log.

        A damaged session is left out: it must not keep a waiting participant from starting.
        """
        peers = {
            folder: header
            for folder, header in readable_headers(session_folders(self.root)).items()
            if (header.protocol.get("paradigm"), header.kind) == (self.protocol.paradigm, self.kind)
        }
        verdicts = verdicts_on(self.study, list(peers), progress)
        return [
            (header, verdicts[folder]) for folder, header in peers.items() if folder in verdicts
        ]

    def _assign(self, seed: int) -> str:
        groups, amendments = self.protocol.groups, Amendments.of(self.study)
        people: dict[str, list[tuple[Header, Verdict]]] = {}
        for header, verdict in self.review_peers():
            if header.condition not in groups:
                continue
            person = amendments.corrected(header).participant
            if person == self.participant:
                return header.condition
            if header.session <= planned_sessions(header):
                people.setdefault(person, []).append((header, verdict))
        return assign(groups, people.values(), np.random.default_rng(seed), amendments.exclusion)


def readable_sessions(root: Path, paradigm: str) -> Iterator[Session]:
    """One paradigm's sessions. A damaged one must not keep a waiting participant from starting."""
    for folder, header in readable_headers(session_folders(root)).items():
        if header.protocol.get("paradigm") == paradigm:
            try:
                yield read_session(folder, predictions=False)
            except ForageLabError:
                continue


def pilots_and_sessions(study: Path, paradigm: str) -> Iterator[Session]:
    """As `readable_sessions`, for a study's pilots and then its participants."""
    for root in (study / PILOT_FOLDER, study):
        yield from readable_sessions(root, paradigm)

"""Amending the selected session, or withdrawing its participant. It opens no dialog."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QWidget

from forage_lab.analysis.wording import counted
from forage_lab.core.errors import ForageLabError
from forage_lab.core.protocol.forms import STANDARD_FIELDS
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets import kit
from forage_lab.panel.widgets.background import Background
from forage_lab.panel.widgets.job import Job
from forage_lab.panel.widgets.kit import STRETCH, Notice, button, card, column, label, row
from forage_lab.study import amending
from forage_lab.study.amendments import Amendment, Amendments
from forage_lab.study.imported_people import is_import
from forage_lab.study.roster import StoredSession, filed_sessions
from forage_lab.study.withdrawal import Erasure, plan_withdrawal, withdraw

_MOST_LINES = 12
_ACTIONS = {"Exclude": "exclude", "Reinstate": "reinstate", "Correct the id": "id"}


class Amending(QWidget):
    changed = pyqtSignal()
    begun = pyqtSignal()  # Its question or its outcome will need room.

    def __init__(self, state: PanelState, study: Path) -> None:
        super().__init__()
        self._study, self.folder, self._participant = study, "", ""
        self._filed: StoredSession | None = None  # None for imported and unreadable sessions.
        self._heading, self._history = label(role="heading"), label(role="hint")
        self.action, self._value = kit.Choice(), kit.entry("The right value", 150)
        self._reason, self._by = (
            kit.entry("The reason, for the report"),
            kit.entry("Your name", 110),
        )
        self._by.setText(state.memory.value("experimenter", "", type=str))
        for name, entry in {"Value": self._value, "Reason": self._reason, "By": self._by}.items():
            entry.setAccessibleName(name)
        self.action.currentIndexChanged.connect(self._show_value_if_needed)
        amend = button("Amend", self._amend)
        self._form = kit.boxed(row(self.action, self._value, (self._reason, 1), self._by, amend))
        self._plan, self.outcome = Notice(), Notice()
        erase = button("Erase permanently", self._erase, "danger")
        # Away from Withdraw, so that a double click cannot confirm.
        choices = row(erase, button("Keep the data", self._keep), STRETCH)
        self._confirming = kit.boxed(column(self._plan, choices))
        self._confirming.hide()
        self._card = card(
            "",
            row(self._heading, (self._history, 1), button("Withdraw…", self._plan_withdrawal)),
            self._form,
            self._confirming,
            margin=12,
        )
        self._worker = Background(self, self._card)
        self.setLayout(column(self.outcome, self._card))

    def show_session(self, participant: str, folder: str) -> None:
        """`folder` is within the study. With no `participant`, nothing is selected."""
        if (participant, folder) != (self._participant, self.folder):
            self._keep()
            self._value.clear()
            self._reason.clear()
        self._participant, self.folder = participant, folder
        filed = (s for s in filed_sessions(self._study) if s.folder == self._study / folder)
        self._filed = next(filed, None)
        self._card.setVisible(bool(participant))
        self._form.setEnabled(bool(self._filed))
        self._heading.setText(self._who)
        header = self._filed and self._filed.header
        answers = header.demographics if header else {}
        made = Amendments.of(self._study).about(header) if header else []
        facts = ", ".join(f"{question} {answer}" for question, answer in answers.items() if answer)
        history = [f"{each.made[:10]}: {each.describe()} ({each.reason})" for each in made]
        self._history.setText("\n".join(filter(None, [facts, *history])))
        questions = dict.fromkeys([*STANDARD_FIELDS, *answers])
        self.action.offer(_ACTIONS | {f"Correct {name}": f"answer:{name}" for name in questions})

    @property
    def _who(self) -> str:
        return self._filed.header.participant if self._filed else self._participant

    @property
    def _import(self) -> str | None:
        folder = self._study / self.folder
        return folder.name if is_import(folder) else None

    def _show_value_if_needed(self) -> None:
        self._value.setVisible(self.action.currentText().startswith("Correct"))

    def _amend(self) -> None:
        study, who, value = self._study, self._who, self._value.text().strip()
        if self._filed is None or self._filed not in amending.sessions_of(study, who):
            raise ForageLabError(f"This pilot shares the id {who} with a participant.")
        action, _, question = self.action.currentData().partition(":")
        number = self._filed.header.session
        calls: dict[str, Callable[..., list[Amendment]]] = {
            "exclude": partial(amending.exclude, study, who, session=number),
            "reinstate": partial(amending.reinstate, study, who, session=number),
            "id": partial(amending.correct_id, study, who, value),
            "answer": partial(amending.correct_demographics, study, who, {question: value}),
        }

        def done(made: list[Amendment]) -> None:
            self._value.clear()
            self._reason.clear()
            self.outcome.say(f"{who}: {made[0].describe()}.", "pass")
            self.changed.emit()

        self.outcome.say("")
        self.begun.emit()
        self._worker.run(partial(calls[action], self._reason.text(), by=self._by.text()), done)

    def _plan_withdrawal(self) -> None:
        self.outcome.say("")
        self.begun.emit()
        self._worker.run(partial(plan_withdrawal, self._study, self._who, self._import), self._ask)

    def _ask(self, erasure: Erasure) -> None:
        if erasure.participant != self._who:  # Another row was selected meanwhile.
            return
        derived = counted(len(erasure.derived), "file")
        going = [
            *(path.relative_to(self._study) for path in erasure.sessions),
            *(f"their rows in {path.relative_to(self._study)}" for path in erasure.imported_tables),
            *([counted(erasure.amendments, "amendment")] if erasure.amendments else []),
            *([f"{derived} of reports, exports and messages"] if erasure.derived else []),
        ]
        question = f"Erase the data of {erasure.participant}? It cannot be undone. This erases:"
        self._plan.say(_listed(question, going), "fail")
        self._form.hide()
        self._confirming.show()

    def _keep(self) -> None:
        self._confirming.hide()
        self._form.show()

    def _erase(self) -> None:
        for job in (self.window() or self).findChildren(Job):
            job.cancel()  # The withdrawal would have to wait for an analysis or an export.
        self._keep()
        self._worker.run(partial(withdraw, self._study, self._who, self._import), self._erased)

    def _erased(self, erasure: Erasure) -> None:
        words = "\n".join(_listed(heading, items) for heading, items in erasure.outcome())
        self.outcome.say(words, "warn" if erasure.complete else "fail")
        self.changed.emit()


def _listed(heading: str, items: Iterable[object]) -> str:
    lines = list(map(str, items))
    if len(lines) > _MOST_LINES:
        more = len(lines) - _MOST_LINES
        lines[_MOST_LINES:] = [f"and {more} more"]
    return "\n•  ".join([heading, *lines])

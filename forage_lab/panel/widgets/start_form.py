"""Starting the session of the participant who is waiting."""

from dataclasses import replace

from PyQt5.QtWidgets import QCheckBox, QWidget

from forage_lab.core.discovery import paradigm_named
from forage_lab.core.errors import ForageLabError
from forage_lab.core.protocol.forms import STANDARD_FIELDS
from forage_lab.panel.logic.study import ParticipantDetails
from forage_lab.panel.page import StudyWidget
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets import kit
from forage_lab.panel.widgets.columns import Columns
from forage_lab.panel.widgets.kit import STRETCH, Notice, button, card, column, label, row
from forage_lab.panel.widgets.recruitment import RecruitmentTable
from forage_lab.study.local import read_local
from forage_lab.study.plan import Plan
from forage_lab.study.synced import sync_warning

_NEW, _UNPLANNED = "A new participant", "Someone returns for an unplanned session"


class StartForm(StudyWidget):
    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self._id, self._experimenter, self._form_version = kit.entry(), kit.entry(), kit.entry()
        self._experimenter.setText(state.memory.value("experimenter", "", type=str))
        self._consent = QCheckBox("The participant has given informed consent")
        self._consent_on_screen = label("The task asks for consent on the screen.", "hint")
        self._asks_consent = False
        self._who, self._condition = kit.Choice(), kit.Choice()
        self._who.activated.connect(self._offer_id)
        self._condition.activated.connect(self._judge)
        self._is_ready = False
        self._changes: list[str] = []
        self._companion_task = QCheckBox()
        self._blind = QCheckBox("Hide conditions from the experimenter")
        self._blind.clicked.connect(lambda hide: self.study.remember(hide_conditions=hide))
        self._answers = {name: kit.entry("optional") for name in STANDARD_FIELDS}
        self._problem, self._protocol, self._rig, self._caution = (Notice() for _ in range(4))
        self._synced = Notice()
        self._start = button("Start session", self._start_session, "primary")
        self._finished = QCheckBox("Data collection is finished")
        self._finished.clicked.connect(self._note_finished)
        self._booths = button("Use several booths…", lambda: state.page_wanted.emit("Booths"))
        self._chosen_by_hand = Notice()
        self._deviations, self._accept = Notice(), QCheckBox("Run it all the same")
        self._accept.clicked.connect(self._judge)
        self._companion_task.clicked.connect(self._judge)
        self.recruitment = RecruitmentTable(self.study)
        self._blind.clicked.connect(self.recruitment.refresh)
        state.fit.changed.connect(self._show_fit)
        self._offered = ""
        self._id.textEdited.connect(self._judge)
        self._consent.toggled.connect(self._judge)
        fields: dict[str, QWidget] = {"Who": self._who, "Participant id": self._id}
        fields |= {"Condition": self._condition, "Experimenter": self._experimenter}
        fields |= {"Consent form version": self._form_version}
        answers = {name.capitalize(): entry for name, entry in self._answers.items()}
        participant = card(
            "Participant",
            kit.form(fields),
            kit.captioned(answers, in_a_row=len(answers)),
            self._companion_task,
            self._consent,
            self._consent_on_screen,
            self._chosen_by_hand,
            self._deviations,
            self._accept,
            self._problem,
            row(STRETCH, self._start),
        )
        assignment = label(
            "This also hides the live display and the observer, which would reveal the condition. "
            "Conditions are assigned at random, in balance, and exclusions are replaced.",
            "hint",
        )
        side = column(
            card("Ready to run?", self._protocol, self._rig, self._caution, self._synced),
            card(
                "Recruitment", self._blind, assignment, row(self._finished, STRETCH, self._booths)
            ),
            self.recruitment,  # Last, so that nothing moves when its rows arrive.
            STRETCH,
        )
        self.setLayout(column(Columns(column(participant, STRETCH), side)))

    def refresh(self) -> None:
        self._who.offer({_NEW: None, **self.study.awaited("real"), _UNPLANNED: None})
        self._booths.setVisible(not (self.study.path / Plan.FILE).exists())
        options = self.study.options()
        self._blind.setChecked(options.hide_conditions)
        self._form_version.setText(self._form_version.text() or options.consent)
        self._finished.setChecked(options.collection_finished)
        self._is_ready = all([self._show_protocol(), self._show_rig()])
        self._synced.say(str(sync_warning(self.study.path) or ""), "warn")
        self._offer_id()
        self.recruitment.refresh()

    def _note_finished(self, finished: bool) -> None:
        self.study.remember(collection_finished=finished)
        self.state.study_changed.emit()

    def _offer_id(self) -> None:
        awaited = self._who.currentData()
        if awaited or self._id.text() in ("", self._offered):
            is_new = self._who.currentText() == _NEW
            self._offered = self.study.next_id() if is_new else awaited or ""
            self._id.setText(self._offered)
        self._id.setEnabled(not awaited)
        self._judge()

    def _show_protocol(self) -> bool:
        self._companion_task.hide()
        try:
            protocol = self.study.protocol()
        except ForageLabError as error:
            self._protocol.say(str(error), "fail")
            return False
        self._protocol.say(f"Protocol: {protocol.name}", "pass")
        in_booth = read_local(self.study.path).booth
        usual = "From the allocation list" if in_booth else "Assigned automatically"
        self._condition.offer({usual: None} | {group: group for group in protocol.groups})
        self._asks_consent = protocol.forms.consent is not None
        if companion := paradigm_named(protocol.paradigm).companion:
            self._companion_task.setText(companion.invitation)
            self._companion_task.show()
        cautions = [self.state.unsaved_warning()]
        if self.study.is_dealt_to_booths():
            cautions.append("A session here is not on the allocation list. Open a booth's folder.")
        cautions.append(self.study.other_versions(protocol))
        self._caution.say("\n".join(cautions).strip(), "warn")
        return True

    def _show_fit(self) -> None:
        self._show_rig()

    def _show_rig(self) -> bool:
        try:
            rig = self.study.rig()
        except ForageLabError as error:
            self._rig.say(str(error), "fail")
            return False
        words = (
            f"Rig: screen {rig.screen}, {rig.width_cm:g} cm wide, seen from {rig.distance_cm:g} cm"
        )
        if misfit := self.state.fit.problem:
            self._rig.say(misfit, "fail")
        elif rig.assumed:
            self._rig.say(f"{words}. That is only assumed, so sessions count as demos.", "warn")
        else:
            self._rig.say(words, "pass")
        return True

    def _details(self) -> ParticipantDetails:
        answers = {name: entry.text().strip() for name, entry in self._answers.items()}
        returning = self._who.currentText() != _NEW
        return ParticipantDetails(
            self._id.text().strip(),
            returning=returning,
            condition=self._condition.currentData(),
            experimenter=self._experimenter.text().strip(),
            consent=self._form_version.text().strip() or "given",
            demographics={name: answer for name, answer in answers.items() if answer},
            companion_task=self._companion_task.isChecked() and not returning,
            accept_deviations=self._accept.isChecked(),
        )

    def _judge(self) -> None:
        problem, changes, ready = "", [], self._is_ready
        self._offer_condition()
        try:
            if ready:
                details = replace(self._details(), accept_deviations=True)
                changes = self.study.enrolment(details).deviations()
                self.study.check(details)
        except ForageLabError as error:
            problem = str(error)
        self._problem.say(problem, "fail")
        self._show_deviations(changes)
        # The companion task has a protocol of its own, without this study's consent form.
        on_screen = self._asks_consent and not self._details().companion_task
        self._consent.setVisible(not on_screen)
        self._consent_on_screen.setVisible(on_screen)
        self._form_version.setEnabled(not on_screen)
        consented = on_screen or self._consent.isChecked()
        agreed = consented and (self._accept.isChecked() or not changes)
        self._start.setEnabled(ready and not problem and agreed)

    def _offer_condition(self) -> None:
        """A planned session keeps its condition, and the companion task has its own."""
        is_free = not (self._who.currentData() or self._details().companion_task)
        self._condition.setEnabled(is_free)
        if not is_free:
            self._condition.setCurrentIndex(0)
        words = "A chosen condition is not randomised, and takes no place on an allocation list."
        self._chosen_by_hand.say(words if self._condition.currentData() else "", "warn")

    def _show_deviations(self, changes: list[str]) -> None:
        heading = "This session would differ from the frozen study, as its report will say:"
        words = "\n".join([heading, *changes]) if changes else ""
        if changes != self._changes:  # A tick holds only for what it was given to.
            self._accept.setChecked(False)
        self._changes = changes
        self._deviations.say(words, "warn")
        self._accept.setVisible(bool(changes))

    def _start_session(self) -> None:
        details = self._details()
        self.study.remember(consent=details.consent)
        self.state.memory.setValue("experimenter", details.experimenter)
        self.state.follow(self.study.start(details))
        self._id.clear()  # Nothing of one person may carry over to the next.
        self._who.setCurrentIndex(0)
        self._condition.setCurrentIndex(0)
        self._accept.setChecked(False)
        self._consent.setChecked(False)
        self._companion_task.setChecked(False)
        for entry in self._answers.values():
            entry.clear()

"""Scoring earlier sessions again, after their maps' targets have been corrected."""

from forage_lab.panel.page import StudyWidget
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets import kit
from forage_lab.panel.widgets.job import Job
from forage_lab.panel.widgets.kit import button, card, column, label, row


class Rescoring(StudyWidget):
    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self._reason = kit.entry("The reason, which the report lists beside both results")
        self._by = kit.entry("Your name", 110)
        self._reason.setAccessibleName("Reason")
        self._by.setAccessibleName("By")
        self._by.setText(state.memory.value("experimenter", "", type=str))
        rescore = button("Rescore sessions", self._rescore)
        self._job = Job(rescore)
        form = row(
            label("After correcting targets", wrap=False), (self._reason, 1), self._by, rescore
        )
        self.setLayout(column(card("", form, self._job, margin=12)))

    def refresh(self) -> None:
        self.setVisible(bool(self.study.session_folders()))

    def _rescore(self) -> None:
        self.require_saved()
        self._job.run(
            "Rescoring",
            *("maps", "rescore", f"--study={self.study.path}"),
            *(f"--reason={self._reason.text()}", f"--by={self._by.text()}"),
            then=self._rescored,
        )

    def _rescored(self, said: str) -> None:
        self._reason.clear()
        self._job.succeed(said)
        self.state.study_changed.emit()

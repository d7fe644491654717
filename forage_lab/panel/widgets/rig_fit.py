"""The verdict on whether the study's task fits its rig, kept up to date in the background."""

from functools import partial

from PyQt5.QtCore import QObject, pyqtSignal

from forage_lab.panel.logic.fit import misfit
from forage_lab.panel.logic.study import StudyFolder
from forage_lab.panel.widgets.background import Background
from forage_lab.panel.widgets.screens import monitors, pixels_of


class RigFit(QObject):
    changed = pyqtSignal()

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self.problem = ""
        self._background = Background(self)
        self._judged: object = None

    def judge(self, study: StudyFolder) -> None:
        """Again only if the protocol, the rig or the screens have changed."""
        screens = list(map(pixels_of, monitors()))
        files = study.protocol_file, study.rig_file
        state = screens, [(file, file.stat().st_mtime_ns) for file in files if file.exists()]
        if state != self._judged:
            self._judged = state
            self._keep("")
            self._background.run(partial(misfit, study, screens), self._keep)

    def _keep(self, problem: str) -> None:
        if problem != self.problem:
            self.problem = problem
            self.changed.emit()

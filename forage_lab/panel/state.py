"""What all pages share: the open study, and the session that is being followed."""

import platform
from pathlib import Path

from PyQt5.QtCore import QObject, QSettings, QTimer, pyqtSignal

from forage_lab.core.record import Command, is_running
from forage_lab.panel.logic.commands import Launch
from forage_lab.panel.logic.feed import Feed
from forage_lab.panel.logic.study import StudyFolder
from forage_lab.panel.widgets.rig_fit import RigFit

_FOLLOW_EVERY_MS = 20
_LOOK_FOR_SESSIONS_EVERY_MS = 2000  # Such as one that was started from a terminal.
_RECENT_STUDIES = 6
_BROKEN = ("crashed", "failed", "rescued")


class PanelState(QObject):
    study_opened = pyqtSignal()
    protocol_saved = pyqtSignal()
    study_changed = pyqtSignal()  # In a way that the sidebar may show.
    session_changed = pyqtSignal()  # Its log has grown, or it is still starting.
    running_changed = pyqtSignal()
    page_wanted = pyqtSignal(str)  # By title.
    back_wanted = pyqtSignal()  # To the place that the sidebar marks.
    report_written = pyqtSignal(Path)

    def __init__(self) -> None:
        super().__init__()
        self.memory = QSettings(
            QSettings.Format.IniFormat, QSettings.Scope.UserScope, "forage-lab", "panel"
        )
        self.study: StudyFolder | None = None
        self.is_demo = False
        self.launch: Launch | None = None  # If this panel started the task.
        self.feed: Feed | None = None  # Once there is a log to follow.
        self.running = False
        self.to_replay: Path | None = None
        self.unsaved: set[str] = set()  # The titles of pages with edits that are not saved.
        self.fit = RigFit(self)
        self._follower, self._session_finder = QTimer(self), QTimer(self)
        self._follower.timeout.connect(self._read_on)
        self._session_finder.timeout.connect(self._look_for_session)
        self._session_finder.start(_LOOK_FOR_SESSIONS_EVERY_MS)

    def recent_studies(self) -> list[Path]:
        return [Path(path) for path in self.memory.value("studies", [], type=list)]

    def recall(self, what: str) -> str:
        return str(self.memory.value(self._key(what), ""))

    def memorise(self, what: str, text: str) -> None:
        """For this study on this computer, such as a path that would mean nothing on another."""
        self.memory.setValue(self._key(what), text)

    def _key(self, what: str) -> str:
        return f"folders/{self.study.path.as_posix() if self.study else ''}/{what}"

    def unsaved_pages(self, but: str = "") -> str:
        """Such as "Protocol and Rig"."""
        return " and ".join(sorted(self.unsaved - {but}))

    def unsaved_warning(self) -> str:
        edited = self.unsaved_pages()
        return f"Changes under {edited} are not saved, and will not be used." if edited else ""

    def open_study(self, path: Path, *, demo: bool = False) -> None:
        self.study, self.is_demo = StudyFolder.containing(path), demo
        self.launch = self.feed = self.to_replay = None
        self.unsaved.clear()
        if not demo:
            recent = dict.fromkeys(map(str, [self.study.path, *self.recent_studies()]))
            self.memory.setValue("studies", list(recent)[:_RECENT_STUDIES])
            self.memory.sync()
        self.study_opened.emit()

    def pick_up(self) -> None:
        """Follow the running session, or show this computer's last one if it broke off."""
        self._look_for_session()
        if self.study is None or self.running or self.is_demo:
            return
        own = (f for f, header in self.study.headers().items() if header.machine == platform.node())
        if (last := next(own, None)) and (feed := Feed(last)).session.status() in _BROKEN:
            self.feed = feed
            self.page_wanted.emit("Live")

    def follow(self, launch: Launch) -> None:
        self.launch, self.feed = launch, None
        self._set_running(True)

    def stop(self) -> None:
        if self.feed:
            self.feed.send(Command(name="stop"))
        elif self.launch:  # It is still making maps or loading, and has recorded nothing.
            self.launch.process.terminate()

    def replay(self, session: Path) -> None:
        self.to_replay = session
        self.page_wanted.emit("Replay")

    def _look_for_session(self) -> None:
        if self.study and not self.running and (folder := self.study.running_here()):
            self.launch, self.feed = None, Feed(folder)
            self._set_running(True)

    def _read_on(self) -> None:
        launch = self.launch
        # Asked first, so that all that a dead runner wrote is then read.
        alive = launch.alive if launch else bool(self.feed and is_running(self.feed.folder))
        if self.feed is None and launch and launch.has_log(ended=not alive):
            self.feed = Feed(launch.session)
            self.session_changed.emit()
        elif self.feed is None or self.feed.update():
            self.session_changed.emit()
        if not alive and not (self.feed and is_running(self.feed.folder)):
            self._set_running(False)

    def _set_running(self, running: bool) -> None:
        self.running = running
        if running:
            self._follower.start(_FOLLOW_EVERY_MS)
            self.page_wanted.emit("Live")
        else:
            self._follower.stop()
        self.running_changed.emit()

"""The panel's window: a sidebar of pages, each built when it is first wanted."""

import contextlib

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QCloseEvent, QShowEvent
from PyQt5.QtWidgets import QStackedWidget, QWidget

from forage_lab.core.errors import ForageLabError
from forage_lab.core.protocol import Rig
from forage_lab.panel.logic.steps import STEPS, next_step, steps_of
from forage_lab.panel.page import Page, may_drop_edits
from forage_lab.panel.pages import pages_of
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets.click_guard import ClickGuard
from forage_lab.panel.widgets.job import Job
from forage_lab.panel.widgets.kit import Notice, Scroller, column, row
from forage_lab.panel.widgets.screens import monitors, place_on
from forage_lab.panel.widgets.sidebar import Sidebar

_SIZE = (1320, 700)


class PanelWindow(QWidget):
    def __init__(self, state: PanelState) -> None:
        super().__init__()
        self.state = state
        self.pages: dict[str, Page] = {}
        self._kinds: dict[str, type[Page]] = {}
        self._place = self._next_step = ""  # Titles in the sidebar.
        self._stack, self._error, self.sidebar = QStackedWidget(), Notice(), Sidebar()
        self._out_of_sight = False
        content = column(self._error, (self._stack, 1))
        content.setContentsMargins(18, 14, 18, 14)
        self.setLayout(row(self.sidebar, (content, 1), spacing=0))
        self.resize(*_SIZE)
        self.click_guard = ClickGuard(self)
        state.study_opened.connect(self._start_afresh)
        state.protocol_saved.connect(self._fill_sidebar)
        state.study_changed.connect(self._fill_sidebar)
        state.fit.changed.connect(self._fill_sidebar)
        self.sidebar.chosen.connect(lambda title: self.go_to("Live" if state.running else title))
        state.back_wanted.connect(lambda: self.go_to(self._place))
        state.page_wanted.connect(self.go_to)
        state.running_changed.connect(self._lock_pages_during_session)
        state.session_changed.connect(self._keep_out_of_sight)
        self._start_afresh()

    def go_to(self, title: str = "") -> None:
        """Without a `title`, to the study's next step."""
        self._error.say("")
        self._fill_sidebar()  # The study's files may have been changed from outside.
        title = title if title in self._kinds else self._next_step
        is_listed = title in self.sidebar.buttons
        self._mark(title if is_listed else self._kinds[title].belongs_under(self.state))
        if title not in self.pages:
            self.pages[title] = self._kinds[title](self.state)
            self._stack.addWidget(Scroller(column(self.pages[title])))  # For very small screens.
        self._stack.setCurrentIndex(list(self.pages).index(title))
        self.pages[title].setFocus()  # On no button, which a stray Space would press.
        if isinstance(frame := self._stack.currentWidget(), Scroller):
            frame.ensureVisible(0, 0)
        self.pages[title].refresh()

    def show_error(self, message: str) -> None:
        """In the window itself: a dialog would take the keyboard from the participant."""
        self._error.say(message, "fail")

    def showEvent(self, event: QShowEvent | None) -> None:
        if native := self.windowHandle():  # It sees each mouse event before any widget does.
            native.installEventFilter(self.click_guard)

    def closeEvent(self, event: QCloseEvent | None) -> None:
        if event and not self.state.running:
            event.setAccepted(may_drop_edits(self, self.state, "Close"))

    def _start_afresh(self) -> None:
        self._interrupt_jobs()
        while (old := self._stack.widget(0)) is not None:
            self._stack.removeWidget(old)
            old.deleteLater()
        self.pages = {}
        study = self.state.study
        name = study.path.name if study else "No study is open"
        self.sidebar.show_name(name)
        self.setWindowTitle(f"{name} – Forage Lab" if study else "Forage Lab")
        self.go_to()

    def _fill_sidebar(self) -> None:
        """The saved protocol's paradigm may bring pages of its own."""
        state = self.state
        steps = {}
        if state.study and not state.is_demo:
            if not state.running:
                state.fit.judge(state.study)
            steps = steps_of(state.study, fits=not state.fit.problem)
        self._kinds = pages_of(state)
        listed = [
            title
            for title, kind in self._kinds.items()
            if (title in steps if steps and title in STEPS else kind.is_offered(state))
        ]
        self._next_step = next_step(steps) if steps else "Demo" if state.study else "Studies"
        self.sidebar.offer(listed, steps)
        self._mark(None)

    def _mark(self, place: str | None) -> None:
        """The first of `place`, the present place and the next step that the sidebar lists."""
        places = (place or self._place, self._place, self._next_step)
        self._place = next(title for title in places if title in self.sidebar.buttons)
        self.sidebar.mark(self._place, locked=self.state.running)

    def _lock_pages_during_session(self) -> None:
        """Other pages open dialogs and start heavy work, so they wait for the session's end."""
        # Reopened during a session, it leaves the keyboard with the participant. Qt reads this
        # only when it makes the native window, which moving to another monitor does.
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating, self.state.running)
        if self.state.running:
            self._interrupt_jobs()
        else:
            self._fill_sidebar()
        if self.state.running and self.state.study and not self.state.feed:
            with contextlib.suppress(ForageLabError):  # A demo has no rig file.
                self._leave_monitor(self.state.study.rig())  # Before the task's window opens.
        self._keep_out_of_sight()

    def _interrupt_jobs(self) -> None:
        for job in self.findChildren(Job):
            if job.busy:
                job.cancel()
                job.outcome.say("This was stopped to protect the session's timing.", "warn")

    def _keep_out_of_sight(self) -> None:
        """The live view reveals the targets, so the panel leaves the participant's screen."""
        feed = self.state.feed
        wanted = bool(self.state.running and feed and feed.rig.window_px is None)
        if wanted == self._out_of_sight:
            return
        self._out_of_sight = wanted
        if not (wanted and feed):
            self.showMaximized() if self.isMaximized() else self.showNormal()
            return
        if len(monitors()) == 1:
            self.showMinimized()
        else:
            self._leave_monitor(feed.rig)

    def _leave_monitor(self, rig: Rig) -> None:
        """Move to another monitor, if any of the panel is on one that the task fills."""
        others = monitors()
        if rig.window_px or len(others) <= max(rig.screen, 1):
            return
        if others.pop(rig.screen).geometry().intersects(self.geometry()):
            self.setWindowState(Qt.WindowState.WindowNoState)  # A maximised window stays put.
            place_on(others[0], self, others[0].availableGeometry().adjusted(10, 40, -10, -10))

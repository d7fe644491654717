"""Every booth's running session, through the shared folder. Nothing here can change one."""

from pathlib import Path

from PyQt5.QtCore import QTimer
from PyQt5.QtGui import QHideEvent, QShowEvent

from forage_lab.panel.logic.readings import clock
from forage_lab.panel.logic.watching import HEADINGS, BoothFeed
from forage_lab.panel.page import StudyWidget
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets.kit import STRETCH, Notice, card, column
from forage_lab.panel.widgets.table import Table
from forage_lab.panel.widgets.trial_view import TrialView
from forage_lab.study.local import read_local
from forage_lab.study.shared_copy import EVERY_S
from forage_lab.study.watcher import BoothOverview, Watcher

_TONES = {"waiting": "info", "live": "pass", "lost": "fail", "ended": ""}
_MOST_ROWS = 4
_NO_SHARED_FOLDER = (
    "To follow the booths' sessions from here, choose a network folder that all the computers can "
    "reach. Enter it as the shared folder under Rig, here and in each booth."
)


class BoothWatch(StudyWidget):
    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self.notice, self.table, self.view = (
            Notice(),
            Table(HEADINGS, ["Participant", "State"]),
            TrialView(),
        )
        self._booths = card("", self.table, margin=8)
        self._feeds: dict[str, BoothFeed] = {}  # By run, since a resume starts the log again.
        self._watcher: Watcher | None = None
        self._shared, self._blind = "", False
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._look)
        self.setLayout(column(self.notice, self._booths, (self.view, 1000), STRETCH))

    def showEvent(self, event: QShowEvent | None) -> None:
        self._shared = read_local(self.study.path).shared
        self._blind = self.study.options().hide_conditions
        self._stop()
        if self._shared:
            self._watcher = Watcher(Path(self._shared))
            self._timer.start(round(1000 * EVERY_S))
        self._look()

    def hideEvent(self, event: QHideEvent | None) -> None:
        self._stop()

    def _stop(self) -> None:
        self._timer.stop()
        if self._watcher:
            self._watcher.close()
        self._watcher, self._feeds = None, {}

    def _look(self) -> None:
        overview = self._watcher.poll() if self._watcher else BoothOverview((), None)
        self._feeds = {
            view.run: self._feeds.get(view.run) or BoothFeed(view, self.study.path)
            for view in overview.booths
        }
        feeds = list(self._feeds.values())
        for feed, view in zip(feeds, overview.booths, strict=True):
            feed.view = view
            feed.update()
        self.table.fill(
            [feed.cells(hide_conditions=self._blind) for feed in feeds],
            State=[_TONES[feed.view.contact] for feed in feeds],
        )
        self.table.fit_height(_MOST_ROWS)
        self._booths.setVisible(bool(feeds))
        self.view.setVisible(bool(feeds) and not self._blind)
        self._warn(overview)
        if feeds and not self._blind:
            if not self.table.selectedItems():
                self.table.selectRow(0)
            self.view.show_latest(feeds[self.table.currentRow()])

    def _warn(self, overview: BoothOverview) -> None:
        lost = [
            f"Lost contact with booth {view.booth}, {clock(view.silent_s)} ago. This is the last "
            "that was seen of it."
            for view in overview.booths
            if view.contact == "lost"
        ]
        warnings = [
            f"Booth {feed.view.booth}: {warning}"
            for feed in self._feeds.values()
            if feed.view.contact == "live"
            for warning in feed.summary.warnings
        ]
        failures = [*overview.unreadable, *lost]
        if overview.problem or failures:
            self.notice.say(overview.problem or "\n".join([*failures, *warnings]), "fail")
        elif overview.booths:
            self.notice.say("\n".join(warnings), "warn")
        elif self._shared:
            self.notice.say(f"No booth has been seen in {self._shared} yet.")
        else:
            self.notice.say(_NO_SHARED_FOLDER)

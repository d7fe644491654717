"""The experimenter's commands to a running session. What they show is what the log confirms."""

from datetime import datetime

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtWidgets import QSizePolicy, QWidget

from forage_lab.panel.desk import Desk
from forage_lab.panel.widgets import kit
from forage_lab.panel.widgets.kit import button, label, row
from forage_lab.record import Command

_CONFIRM_WITHIN_MS = 4000


class Controls(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._pause = button("Pause after this trial", lambda: self._send(Command(name="pause")))
        self._continue = button("Continue", lambda: self._send(Command(name="continue")))
        self._stop = button("Stop…", self._ask_to_stop)
        # Left of Stop, so that a double click there cannot confirm.
        self._confirm = button("Yes, stop now", self._stop_now, "danger")
        self._pause.setToolTip("F8 in the task's window")
        self._continue.setToolTip("F8 in the task's window. It also gives the keyboard back.")
        self._stop.setToolTip("Escape in the task's window. The session can be resumed.")
        self._asking = QTimer(self)
        self._asking.setSingleShot(True)
        self._asking.timeout.connect(self.show_state)
        buttons = (self._pause, self._continue, self._confirm, self._stop)
        for made in buttons:
            made.setFocusPolicy(
                Qt.FocusPolicy.NoFocus
            )  # The participant's Space must not press one.
        self.setLayout(row(*buttons, spacing=8))

    def show_state(self) -> None:
        feed, asking = self._desk.feed, self._asking.isActive()
        self.setVisible(self._desk.running)
        self._confirm.setVisible(asking)
        self._pause.setVisible(not asking)
        self._pause.setEnabled(bool(feed and not feed.pause_wanted and not feed.outcome))
        self._continue.setEnabled(bool(feed and (feed.pause_wanted or feed.keyboard_lost)))
        kit.restyle(self._continue, role="primary" if self._continue.isEnabled() else "")

    def _send(self, command: Command) -> None:
        if self._desk.feed:
            self._desk.feed.send(command)

    def _ask_to_stop(self) -> None:
        self._asking.start(_CONFIRM_WITHIN_MS)
        self.show_state()

    def _stop_now(self) -> None:
        self._asking.stop()
        self._desk.stop()
        self.show_state()


class Notes(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._entry, self._latest = kit.entry("A note for the log"), label(role="hint", wrap=False)
        self._entry.setAccessibleName("Note")
        self._entry.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._entry.returnPressed.connect(self._add)
        self._latest.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
        add = button("Add note", self._add)
        add.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(row((row((self._entry, 1), add), 1), (self._latest, 1)))

    def show_state(self) -> None:
        feed = self._desk.feed
        self.setVisible(self._desk.running and feed is not None)
        words = "In the task: F8 pauses or continues; Escape stops."
        if feed and feed.notes:
            note = feed.notes[-1]
            words = f"Noted at {datetime.fromisoformat(note['clock']):%H:%M:%S}: {note['text']}"
        elided = self.fontMetrics().elidedText(
            words, Qt.TextElideMode.ElideRight, self.width() // 2
        )
        self._latest.setText(elided if feed and feed.notes else words)

    def _add(self) -> None:
        if self._desk.feed and (text := self._entry.text().strip()):
            self._desk.feed.send(Command(name="note", text=text))
            self._entry.clear()
            self._entry.clearFocus()

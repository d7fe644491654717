"""`forage-lab` as it is, plus a way to ask its panel what it shows.

Each line of standard input is an expression, and its value is printed as JSON after `ANSWER`.
"""

import json
import sys
import threading
import time

from PyQt5.QtCore import QEvent, QObject, QPoint, pyqtSignal
from PyQt5.QtGui import QDesktopServices
from PyQt5.QtWidgets import QAbstractButton, QApplication, QLabel, QLineEdit, QWidget

from forage_lab.cli import main

ANSWER = "answer: "
opened = []  # What would have gone to the browser.
painted = []


def window():
    return next(w for w in QApplication.topLevelWidgets() if hasattr(w, "desk"))


def describe(widget):
    centre = widget.mapToGlobal(QPoint(min(widget.width() // 2, 24), widget.height() // 2))
    scale = widget.devicePixelRatioF()
    worded = isinstance(widget, QAbstractButton | QLabel | QLineEdit)
    return {
        "text": widget.text() if worded else "",
        "name": widget.accessibleName(),
        "button": isinstance(widget, QAbstractButton),
        "enabled": widget.isEnabled(),
        "focused": widget.hasFocus(),
        "at": [centre.x() * scale, centre.y() * scale],
    }


def widgets():
    """Those that are really on the screen, and not just about to be."""
    for _ in range(6):  # Nested layouts settle one level at a time.
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    shown = [widget for widget in window().findChildren(QWidget) if widget.isVisible()]
    return [describe(widget) for widget in shown if widget.window().windowHandle().isExposed()]


def time_paints():
    """From now on, note in `painted` how much of the log was on the screen, and when."""

    def note():
        for _ in range(3):  # A chart's repaint is posted by another posted event.
            QApplication.sendPostedEvents()
        painted.append((window().desk.feed._tail._offset, time.perf_counter()))

    window().desk.session_changed.connect(note)


class Answerer(QObject):
    asked = pyqtSignal(str)

    def answer(self, expression):
        try:
            value = {"value": eval(expression)}
        except Exception as error:
            value = {"error": repr(error)}
        print(ANSWER + json.dumps(value, default=str), flush=True)

    def listen(self):
        for line in sys.stdin:
            self.asked.emit(line)


if __name__ == "__main__":
    QDesktopServices.openUrl = lambda url: opened.append(url.toLocalFile())
    answerer = Answerer()
    answerer.asked.connect(answerer.answer)
    threading.Thread(target=answerer.listen, daemon=True).start()
    main()

"""`forage-lab` as it is, plus a way to ask its panel what it shows.

Each line of standard input is an expression, and its value is printed as JSON after `ANSWER`.
"""

import json
import sys
import threading
import time

from PyQt5 import sip
from PyQt5.QtCore import QEvent, QObject, QPoint, pyqtSignal
from PyQt5.QtGui import QDesktopServices
from PyQt5.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QSlider,
    QToolTip,
    QWidget,
)

from forage_lab.cli import main

ANSWER = "answer: "
opened = []  # What would have gone to the browser.
painted = []


def window():
    return next(w for w in QApplication.topLevelWidgets() if hasattr(w, "state"))


def in_true_pixels(widget, x, y):
    """Qt scales each monitor about its own top left corner."""
    origin = widget.screen().geometry().topLeft()
    place = origin + (widget.mapToGlobal(QPoint(x, y)) - origin) * widget.devicePixelRatioF()
    return [place.x(), place.y()]


def describe(widget):
    width, height = widget.width(), widget.height()
    text = widget.toPlainText() if isinstance(widget, QPlainTextEdit) else ""
    text = widget.currentText() if isinstance(widget, QComboBox) else text
    worded = isinstance(widget, QAbstractButton | QLabel | QLineEdit)
    return {
        "text": widget.text() if worded else text,
        "name": widget.property("key") or widget.accessibleName(),  # A setting goes by its key.
        "button": isinstance(widget, QAbstractButton),
        "checked": isinstance(widget, QAbstractButton) and widget.isChecked(),
        "enabled": widget.isEnabled(),
        "focused": widget.hasFocus(),
        "pointed_at": widget.underMouse(),
        "at": in_true_pixels(widget, min(width // 2, 24), height // 2),
        "box": in_true_pixels(widget, 0, 0) + in_true_pixels(widget, width, height),
    }


def widgets():
    """Those that are really on the screen, and not just about to be."""
    for _ in range(6):  # Nested layouts settle one level at a time.
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    shown = [widget for widget in window().findChildren(QWidget) if widget.isVisible()]
    return [describe(widget) for widget in shown if widget.window().windowHandle().isExposed()]


def named(name):
    return next(
        w for w in window().findChildren(QWidget) if w.isVisible() and w.accessibleName() == name
    )


def place_of(widget):
    """Tells widgets apart. Tab reaches a group of buttons once, and the arrow keys do the rest."""
    if isinstance(widget, QAbstractButton) and widget.group():
        widget = widget.group().checkedButton()
    shared = isinstance(widget, QRadioButton) or isinstance(widget.parent(), QAbstractSpinBox)
    return sip.unwrapinstance(widget.parent() if shared else widget)


def controls():
    kinds = (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QPlainTextEdit, QSlider)
    return [
        (place_of(w), f"{type(w).__name__} {w.accessibleName()} {describe(w)['text']}")
        for w in window().findChildren(kinds)
        if w.isVisible() and w.isEnabled() and not isinstance(w, QHeaderView)
    ]


def page_title():
    return list(window().pages)[window()._stack.currentIndex()]


def tooltip():
    return QToolTip.text()


def time_paints():
    """From now on, note in `painted` how much of the log was on the screen, and when."""

    def note():
        for _ in range(3):  # A chart's repaint is posted by another posted event.
            QApplication.sendPostedEvents()
        painted.append((window().state.feed._tail._offset, time.perf_counter()))

    window().state.session_changed.connect(note)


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

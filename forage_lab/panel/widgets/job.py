"""A `forage-lab` command in another process, with its progress, so that nothing freezes."""

import contextlib
from collections.abc import Callable

import psutil
from PyQt5.QtCore import QCoreApplication, QProcess, QProcessEnvironment, pyqtSignal
from PyQt5.QtWidgets import QApplication, QProgressBar, QWidget

from forage_lab.core.errors import ForageLabError
from forage_lab.panel.logic.commands import ENVIRONMENT, PROGRAM, Messages
from forage_lab.panel.widgets.kit import Notice, boxed, button, column, label, row

_MOST_CHARACTERS = 700


class Meter(QProgressBar):
    def __init__(self) -> None:
        super().__init__()
        self.setTextVisible(False)

    def follow(self, messages: Messages) -> None:
        _, done, total = messages.progress or ("", 0, 0)
        self.setRange(0, total)
        self.setValue(done)


class Job(QWidget):
    """Shows nothing while idle. The `buttons` are disabled while a command runs."""

    busy_changed = pyqtSignal(bool)

    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        self.outcome, self._doing, self._meter = Notice(), label(role="hint"), Meter()
        self._working = boxed(
            row((column(self._doing, self._meter, spacing=4), 1), button("Cancel", self.cancel))
        )
        self._working.hide()
        self.setLayout(column(self._working, self.outcome))
        self._then: Callable[[str], object] | None = None
        self._errors = b""
        self._expected: tuple[int, ...] = ()
        self._process = QProcess(self)
        environment = QProcessEnvironment.systemEnvironment()
        for name, value in ENVIRONMENT.items():
            environment.insert(name, value)
        self._process.setProcessEnvironment(environment)
        self._process.setStandardInputFile(QProcess.nullDevice())
        self._process.readyReadStandardError.connect(self._read_progress)
        self._process.finished.connect(self._finished)
        self.busy_changed.connect(self._working.setVisible)
        self.busy_changed.connect(self._take_room_if_needed)
        self.outcome.changed.connect(self._take_room_if_needed)
        self.hide()
        self._buttons = buttons
        for widget in buttons:
            self.busy_changed.connect(widget.setDisabled)
        if application := QCoreApplication.instance():
            application.aboutToQuit.connect(self.cancel)

    @property
    def busy(self) -> bool:
        return self._process.state() != QProcess.ProcessState.NotRunning

    def run(
        self,
        doing: str,
        *arguments: object,
        then: Callable[[str], object],
        exit_codes: tuple[int, ...] = (0,),
    ) -> None:
        """Run `forage-lab ARGUMENTS`, and if it succeeds, give its standard output to `then`."""
        self.cancel()
        self._then, self._errors, self._expected = then, b"", exit_codes
        self._doing.setText(f"{doing}…")
        self._meter.follow(Messages(""))
        self.outcome.say("")
        self._process.start(PROGRAM[0], [*PROGRAM[1:], *map(str, arguments)])
        if not self._process.waitForStarted():
            raise ForageLabError(f"Python could not be started: {self._process.errorString()}")
        self._keep_the_keyboard()
        self.busy_changed.emit(True)

    def succeed(self, words: str) -> None:
        """Say what was achieved, above any warnings that the command gave."""
        warnings = self.outcome.text()
        self.outcome.say(f"{words.strip()}\n{warnings}".strip(), "warn" if warnings else "pass")

    def cancel(self) -> None:
        self._then = None
        if self.busy:
            helpers = []
            with contextlib.suppress(psutil.Error):  # It may have ended just now.
                helpers = psutil.Process(self._process.processId()).children(recursive=True)
            self._process.kill()
            for helper in helpers:  # Such as power's workers, or the self-test's window.
                with contextlib.suppress(psutil.Error):
                    helper.terminate()
            self._process.waitForFinished()

    @property
    def messages(self) -> Messages:
        return Messages(self._errors.decode(errors="replace").replace("\r\n", "\n"))

    def _keep_the_keyboard(self) -> None:
        """Qt would pass it from a disabled button to the next control, which keys would work."""
        focused, parent = QApplication.focusWidget(), self.parentWidget()
        if parent and any(widget.isAncestorOf(focused) for widget in self._buttons):
            parent.setFocus()

    def _take_room_if_needed(self) -> None:
        self.setVisible(self.busy or bool(self.outcome.text()))

    def _read_progress(self) -> None:
        self._errors += self._process.readAllStandardError().data()
        self._meter.follow(self.messages)

    def _finished(self, exit_code: int, status: QProcess.ExitStatus) -> None:
        self._read_progress()
        messages, output = self.messages, self._process.readAllStandardOutput().data()
        self.busy_changed.emit(False)
        if self._then is None:
            return
        if exit_code in self._expected and status == QProcess.ExitStatus.NormalExit:
            self.outcome.say(_shortened(messages.remarks), "warn")
            self._then(output.decode(errors="replace"))
        else:
            self.outcome.say(_shortened(messages.cause(exit_code)), "fail")


def _shortened(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"

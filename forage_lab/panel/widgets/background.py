"""Library calls that read every log, made in a thread so that the panel goes on answering."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from PyQt5.QtCore import QObject, QTimer
from PyQt5.QtWidgets import QWidget

Result = TypeVar("Result")
_LOOK_EVERY_MS = 50


class Background(QTimer):
    """The `widgets` are disabled meanwhile. Unlike a `Job`, a call is never cut short."""

    def __init__(self, owner: QObject, *widgets: QWidget) -> None:
        super().__init__(owner)
        self._widgets, self._thread = widgets, ThreadPoolExecutor(max_workers=1)
        self._latest: tuple[Future[Any], Callable[[Any], object]]
        self.timeout.connect(self._deliver)

    def run(self, work: Callable[[], Result], then: Callable[[Result], object]) -> None:
        """`work` touches no widget. Only the latest call's result, or its error, is delivered."""
        self._latest = self._thread.submit(work), then
        for widget in self._widgets:
            widget.setEnabled(False)
        self.start(_LOOK_EVERY_MS)

    def _deliver(self) -> None:
        future, then = self._latest
        if future.done():
            self.stop()
            for widget in self._widgets:
                widget.setEnabled(True)
            then(future.result())

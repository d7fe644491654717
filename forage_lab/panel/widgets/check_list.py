"""The results of the rig check or the self-test, each with its remedy."""

import json

from PyQt5.QtWidgets import QSizePolicy

from forage_lab.panel.logic.commands import yield_foreground
from forage_lab.panel.widgets.job import Job
from forage_lab.panel.widgets.kit import STRETCH, Notice, Scroller, column, label

_WORST_FIRST = ("fail", "warn", "pass")
_LEAST_PX = 150


class CheckList(Scroller):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job
        # A long list scrolls by itself, and does not lengthen the page.
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Ignored)

    def clear(self) -> None:
        self.fill(column())

    def run(self, doing: str, *command: str, code_if_failed: int) -> None:
        self.clear()
        yield_foreground()
        self._job.run(doing, *command, "--json", then=self._show, exit_codes=(0, code_if_failed))

    def _show(self, output: str) -> None:
        if (messages := self._job.messages).has_failed:
            self._job.outcome.say(messages.cause(None), "fail")
        last_line = output.rstrip().rpartition("\n")[2]  # Libraries may print before it.
        checks = json.loads(last_line) if last_line.startswith("[") else []
        notices = column(spacing=4)
        if checks:
            passed = sum(check["verdict"] == "pass" for check in checks)
            notices.addWidget(label(f"{passed} of {len(checks)} checks passed", "heading"))
        for check in sorted(checks, key=lambda check: _WORST_FIRST.index(check["verdict"])):
            notices.addWidget(notice := Notice())
            words = "{name} ({verdict}): {finding}\n{remedy}".format_map(check)
            notice.say(words.strip(), check["verdict"])
        self.fill(column(notices, STRETCH))
        self.setMinimumHeight(_LEAST_PX)

"""Freezing the study, and showing the methods text and pictures for its preregistration."""

from PyQt5.QtWidgets import QCheckBox, QPlainTextEdit

from forage_lab.panel.page import Page
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets import kit
from forage_lab.panel.widgets.image_view import ImageView
from forage_lab.panel.widgets.job import Job
from forage_lab.panel.widgets.kit import STRETCH, Notice, button, card, label, row
from forage_lab.study.freezing import Freeze, deviations
from forage_lab.study.local import read_local
from forage_lab.study.plan import Plan

_FOLDER = "preregistration"  # As `freeze` writes it. Its module would load Matplotlib.
_NOT_YET = (
    "This study is not frozen. Freezing is optional, and possible until the first participant has "
    "been run. It gives you a hash, a methods text and pictures of the task for a preregistration. "
    "From then on, a session that differs from the frozen study says so in its report."
)
_TOO_LATE = (
    "This study was not frozen, and it is too late now that it has data. You can still run and "
    "analyse it as usual."
)


class FreezePage(Page):
    title = "Freeze"

    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self._folder = self.study.path / _FOLDER
        self._hash, self._changes = Notice(), Notice()
        self._rules = kit.entry("Exclusion rules beyond the protocol's, in words (optional)")
        self._rules.setAccessibleName("Further exclusions")
        self._again = QCheckBox("Replace the hash")
        self._again.toggled.connect(self._judge)
        self._freeze = button("Freeze the study", self._run, "primary")
        self._form = card("", row((self._rules, 1), self._again, self._freeze))
        self._job = Job(self._form)
        self.methods, self.picture, self._pictures = QPlainTextEdit(), ImageView(), kit.Choice()
        self.methods.setReadOnly(True)
        self.methods.setTabChangesFocus(True)
        self._pictures.activated.connect(self._show_picture)
        self._open = button("Open their folder", lambda: kit.open_outside(self._folder))
        heading = row(label("Pictures", "heading"), STRETCH, self._pictures, self._open)
        self._documents = kit.boxed(
            row((card("Methods", self.methods), 1), (card("", heading, (self.picture, 1)), 1))
        )
        self.lay_out(
            "Record a hash of the protocol, stimuli, exclusion rules and software for "
            "preregistration. Do this after piloting and before the first participant.",
            *(self._hash, self._changes, self._form, self._job, (self._documents, 1000), STRETCH),
        )

    def refresh(self) -> None:
        frozen = Freeze.read(self.study.path)
        has_data = any(header.kind == "real" for header in self.study.headers().values())
        self._form.setVisible(not (read_local(self.study.path).booth or has_data))
        self._again.setVisible(bool(frozen))
        self._again.setChecked(not frozen)
        self._judge()
        methods = self._folder / "methods.md"
        text = methods.read_text(encoding="utf-8") if methods.exists() else ""
        self._documents.setVisible(bool(frozen and frozen.hash in text))
        if frozen is None:
            self._hash.say(_TOO_LATE if has_data else _NOT_YET)
            self._changes.say("")
            return
        self._hash.say(f"Frozen on {frozen.made[:10]} as {frozen.hash}", "pass")
        self._rules.setText(frozen.content.further_exclusions)
        self.methods.setPlainText(text.removeprefix("# ").replace(f"`{frozen.hash}`", frozen.hash))
        self._pictures.offer({f.stem: f for f in sorted(self._folder.glob("pictures/*.*g"))})
        self._show_picture()
        changes = deviations(self.study.path, self.study.protocol())
        self._changes.say(f"It has changed since. {' '.join(changes)}" if changes else "", "warn")

    def _judge(self) -> None:
        self._freeze.setEnabled(self._again.isChecked())

    def _show_picture(self) -> None:
        if file := self._pictures.currentData():
            self.picture.show_file(file)
        else:
            self.picture.show_message("No pictures were made.")

    def _run(self) -> None:
        self.require_saved()
        self._job.run(
            "Freezing",
            *("freeze", f"--study={self.study.path}", f"--exclusions={self._rules.text()}"),
            *(["--again"] if self._again.isVisible() else []),
            then=self._frozen,
        )

    def _frozen(self, _: str) -> None:
        self.state.study_changed.emit()
        self.refresh()
        if Plan.read(self.study.path):
            self._job.succeed("Now renew each booth's folder, under Booths.")

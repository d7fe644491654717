"""Choosing a preset and editing it, with each mistake, each departure and the display in view."""

from pathlib import Path
from typing import NamedTuple

from PyQt5.QtCore import QTimer

from forage_lab.analysis.wording import counted
from forage_lab.core.presets import DEFAULT_PRESET, preset_names, preset_text
from forage_lab.core.protocol import Protocol
from forage_lab.panel.logic.draft import Draft
from forage_lab.panel.logic.fields import Key
from forage_lab.panel.logic.protocol_file import is_same
from forage_lab.panel.logic.sections import sections_of
from forage_lab.panel.logic.study import StudyFolder
from forage_lab.panel.page import Page
from forage_lab.panel.parts import StimulusChooser, parts_of
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets.background import Background
from forage_lab.panel.widgets.columns import Columns
from forage_lab.panel.widgets.kit import (
    STRETCH,
    Choice,
    Notice,
    Scroller,
    button,
    card,
    column,
    confirmed,
    label,
    row,
)
from forage_lab.panel.widgets.protocol_form import ProtocolForm
from forage_lab.panel.widgets.protocol_preview import ProtocolPreview
from forage_lab.panel.widgets.section_list import SectionList
from forage_lab.panel.widgets.tab_order import tab_in_reading_order

_MOST_PROBLEMS = 3
_LEAST_FIELDS_PX = 560
_PAUSE_IN_TYPING_MS = 200
_STIMULI = "Stimuli"  # The section of a paradigm's own chooser of stimulus files.


class _Verdict(NamedTuple):
    draft: Draft
    problems: dict[Key, str]
    differences: dict[Key, str]
    protocol: Protocol | None
    cautions: str


def _verdict_on(draft: Draft, study: StudyFolder) -> _Verdict:
    """It reads every stimulus picture and session header, so it is not for the panel's thread."""
    problems = draft.problems()
    protocol = None if problems else draft.protocol()
    cautions = (study.other_versions(protocol), draft.outdated_words(protocol)) if protocol else ()
    return _Verdict(draft, problems, draft.differences(), protocol, " ".join(cautions).strip())


class ProtocolPage(Page):
    title = "Protocol"

    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self._preset = Choice({name: name for name in preset_names()})
        self._preset.setAccessibleName("Preset")
        self._preset.activated.connect(self._choose_preset)
        self._about, self._differences = label(role="hint"), label()
        self._state, self._cautions = Notice(), Notice()
        self._sections, self._form = SectionList(), ProtocolForm()
        self._sections.chosen.connect(self._open_section)
        self._form.edited.connect(self._note_edit)
        self._form.built.connect(lambda: tab_in_reading_order(self))
        self.preview = ProtocolPreview(self.study)
        self._save = button("Save protocol", self._write, "primary")
        self._undo = button("Discard changes", self._read)
        self._judge, self._pause = Background(self), QTimer(self)
        self._pause.setSingleShot(True)
        self._pause.timeout.connect(self._ask_for_verdict)
        self._draft = Draft(DEFAULT_PRESET)
        self._saved: Draft | None = None
        self._drafts: dict[str, Draft] = {}  # By preset, so that trying another loses no edit.
        self._choosers: dict[type[StimulusChooser], StimulusChooser] = {}
        self._chooser: StimulusChooser | None = None
        self._body = row(self._sections, (self._form, 1))
        start = row(label("Preset", "heading"), self._preset, (self._about, 1))
        fields = card("", start, (self._body, 1), margin=12)
        fields.setMinimumWidth(_LEAST_FIELDS_PX)
        listed = Scroller(column(self._differences, STRETCH))
        changes = card("Differs from the preset", listed, margin=12, spacing=4)
        for part in (fields, changes):
            self.preview.enlarged.toggled.connect(part.setHidden)
        side = column(
            (card("", self.preview, margin=12), 7), self._state, self._cautions, (changes, 3)
        )
        self.lay_out(
            "Start from a preset, and change what your study needs.",
            (Columns(fields, side, (8, 5)), 1),
            actions=(self._undo, self._save),
        )
        self._edit(self._draft)
        self.mark_unsaved(False)

    def refresh(self) -> None:
        if self.title not in self.state.unsaved:
            try:
                self._read()
            except Exception:
                self.setEnabled(False)  # The file is damaged, and saving would lose it.
                raise
            self.setEnabled(True)
        self._ask_for_verdict()  # The rig or the maps may have changed.

    def _read(self) -> None:
        self._saved = Draft.of(self.study) if self.study.protocol_file.exists() else None
        self._drafts.clear()
        self._edit(Draft.of(self.study))

    def _choose_preset(self) -> None:
        preset = self._preset.currentText()
        self._edit(self._drafts.get(preset) or Draft(preset, folder=self.study.path))

    def _edit(self, draft: Draft) -> None:
        self._draft = self._drafts[draft.preset] = draft
        self._preset.setCurrentText(draft.preset)
        self._about.setText(preset_text(draft.preset).splitlines()[0].lstrip("# "))
        kind = parts_of(draft.paradigm).stimulus_chooser
        if kind and kind not in self._choosers:
            self._choosers[kind] = kind(self.study.path)
            self._choosers[kind].chosen.connect(self._use_files)
            self._body.addWidget(self._choosers[kind], 1)
        self._chooser = self._choosers[kind] if kind else None
        first, *others = sections_of(draft.tree())
        self._sections.offer([first, *([_STIMULI] if kind else []), *others])
        self._note_edit()

    def _open_section(self, heading: str) -> None:
        shown = self._chooser if heading == _STIMULI else None
        for chooser in self._choosers.values():
            chooser.setVisible(chooser is shown)
        self._form.setVisible(shown is None)
        if shown:  # The hidden form must still hold this draft.
            heading = next(iter(sections_of(self._draft.tree())))
        self._form.show_section(self._draft, heading)

    @property
    def _is_saved(self) -> bool:
        saved, draft = self._saved, self._draft
        if saved is None or (saved.preset, saved.settings) != (draft.preset, draft.settings):
            return False
        return not draft.changes_from(saved)  # Such as the order of conditions.

    def _note_edit(self) -> None:
        is_saved = self._is_saved
        self.mark_unsaved(not is_saved and bool(self._saved or self._draft.differences()))
        self._undo.setEnabled(not is_saved and self._saved is not None)
        if self._state.property("tone") != "fail":  # A mistake stays until it is known to be gone.
            self._show_state([])
        self._pause.start(_PAUSE_IN_TYPING_MS)

    def _ask_for_verdict(self) -> None:
        self._pause.stop()
        draft, study = self._draft.snapshot(), self.study
        self._judge.run(lambda: _verdict_on(draft, study), self._show_verdict)

    def _show_verdict(self, verdict: _Verdict) -> None:
        if not is_same(verdict.draft.settings, self._draft.settings):
            return  # Another is on its way.
        tree, problems = verdict.draft.tree(), verdict.problems
        self._form.mark(problems, verdict.differences)
        at_fault = {key[:1] for key in problems}
        sections = sections_of(tree).items()
        self._sections.mark([h for h, own in sections if at_fault & {f.key for f in own.parts}])
        self._differences.setText("\n".join(verdict.differences.values()) or "Nothing.")
        self._show_state([f"{tree.nearest(k).name}: {why}" for k, why in problems.items()])
        if verdict.protocol:
            self._cautions.say(verdict.cautions, "warn")
            self.preview.show_protocol(verdict.protocol)
            if self._chooser:
                self._chooser.show_current(verdict.protocol)

    def _show_state(self, problems: list[str]) -> None:
        is_saved = self._is_saved
        self._save.setEnabled(not (is_saved or problems))
        if problems:
            lines = (line.removeprefix(": ") for line in problems[:_MOST_PROBLEMS])
            self._state.say("\n".join(lines), "fail")
        else:
            self._state.say(*(("Saved.", "pass") if is_saved else ("Not saved yet.", "info")))

    def _write(self) -> None:
        if self._draft.problems():  # It was pressed before the verdict came.
            return
        self._draft.save(self.study)
        self._saved = Draft.of(self.study)
        self._draft.settings = Draft.of(self.study).settings
        self._form.rebuild()
        self._note_edit()
        self.state.protocol_saved.emit()

    def _use_files(self, setting: str, place: Path) -> None:
        """They are saved at once, unless that would save other edits too."""
        was_saved = self._is_saved
        self._draft.set((setting,), str(place))
        self._note_edit()
        if was_saved:
            self._write() if self._may_change_to(self._draft.protocol(), place) else self._read()

    def _may_change_to(self, protocol: Protocol, place: Path) -> bool:
        sessions = sum(header.kind == "real" for header in self.study.headers().values())
        if not sessions or protocol.fingerprint() == self.study.protocol().fingerprint():
            return True
        question = (
            f"This study already has data from {counted(sessions, 'session')}. Using {place.name} "
            "changes its protocol, and later sessions will be analysed apart from the earlier "
            "ones. Change the protocol?"
        )
        return confirmed(self, question)

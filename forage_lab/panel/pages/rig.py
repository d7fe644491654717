"""Describing the participant's screen and the devices, and checking them."""

from PyQt5.QtWidgets import QLayout, QWidget

from forage_lab.core.errors import ForageLabError
from forage_lab.core.protocol import Rig
from forage_lab.panel.logic.rig_form import LABELS, rig_from, typed_from
from forage_lab.panel.page import Page
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets import kit
from forage_lab.panel.widgets.check_list import CheckList
from forage_lab.panel.widgets.columns import Columns
from forage_lab.panel.widgets.computer import ComputerFolders
from forage_lab.panel.widgets.device_form import DeviceForm
from forage_lab.panel.widgets.job import Job
from forage_lab.panel.widgets.kit import STRETCH, Notice, button, card, column, label, row
from forage_lab.panel.widgets.screens import (
    CardMatch,
    monitors,
    pixels_of,
    screen_choices,
    show_numbers,
)

_EXAMPLES = {
    "width_cm": "without the frame",
    "distance_cm": "eyes to screen",
    "name": "optional",
    "window_px": "full screen",
}
_A_CHECK_FAILED = 3  # check-rig's exit code.
_NOT_READY = 1  # self-test's.


class RigPage(Page):
    title = "Rig"

    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self._screen, self._state = kit.Choice(), Notice()
        self._misfit = Notice()
        state.fit.changed.connect(self._show_fit)
        self._screen.activated.connect(self._judge)
        self._entries = {key: kit.entry(_EXAMPLES.get(key, "optional")) for key in LABELS}
        for key, entry in self._entries.items():
            entry.setAccessibleName(LABELS[key])
            entry.textEdited.connect(self._judge)
        self._entries["width_cm"].setMinimumWidth(70)
        self._save = button("Save rig", self._write, "primary")
        self._check = button("Save and check", self._run_check)
        test = button("Save and self-test", self._run_self_test)
        try_devices = button("Save and test devices", self._run_device_check)
        self._job, self._computer = Job(self._check, test, try_devices), ComputerFolders(state)
        self._devices = DeviceForm()
        self._devices.edited.connect(self._judge)
        explained = label(
            "The task's window opens for a few seconds to time its frames. Click the dot in each "
            "corner. The screen, the devices and the study's folder are checked too. "
            "The self-test adds the keyboard, saving, and resuming after a crash.",
            "hint",
        )
        self._results = CheckList(self._job)
        self._screen.setAccessibleName("Participant's screen")
        screens = row((self._screen, 1), button("Show numbers", self._show_numbers))
        fields: dict[str, QWidget | QLayout] = {"Participant's screen": screens}
        fields |= {LABELS[key]: self._entries[key] for key in _EXAMPLES}
        match = button("Match a card…", self._match_card)
        fields[LABELS["width_cm"]] = row((self._entries["width_cm"], 1), match)
        window = label(LABELS["window_px"], wrap=False), fields.pop(LABELS["window_px"])
        fields[LABELS["name"]] = row(self._entries["name"], *window)
        measured = {LABELS[key]: self._entries[key] for key in LABELS if key not in _EXAMPLES}
        why = label("With a photometer's readings, the T/L greys can be given in cd/m².", "hint")
        left = column(
            card("Screen", kit.form(fields), self._state),
            card("Luminance", why, kit.captioned(measured, len(measured)), spacing=4),
            card("Devices", self._devices, spacing=4),
            STRETCH,
        )
        starts = row(self._check, test, try_devices, STRETCH)
        checks = card("Check", explained, starts, self._misfit, self._job, (self._results, 1))
        right = column((checks, 1), self._computer)
        self.lay_out(
            "Measure the participant's screen, so that stimuli have their true size in degrees.",
            (Columns(left, right), 1),
            actions=(self._save,),
        )

    def refresh(self) -> None:
        self._computer.refresh()
        self._show_fit()
        self._offer_screens(self._screen.currentData() or 0)
        if self.title not in self.state.unsaved and self.study.rig_file.exists():
            rig = self.study.rig()
            self._offer_screens(rig.screen)
            typed = typed_from(rig)
            for key, entry in self._entries.items():
                entry.setText(typed.get(key, ""))
            self._devices.show_typed(typed)
        self._judge()

    def _offer_screens(self, chosen: int) -> None:
        self._screen.offer(screen_choices())
        if self._screen.findData(chosen) < 0:
            self._screen.addItem(f"Screen {chosen}: not connected", chosen)
        self._screen.setCurrentIndex(self._screen.findData(chosen))

    def _typed(self) -> Rig:
        texts = {key: entry.text() for key, entry in self._entries.items()}
        return rig_from(texts | self._devices.typed(), self._screen.currentData(), self._saved())

    def _saved(self) -> Rig | None:
        try:
            return self.study.rig()
        except ForageLabError:  # None yet, or a damaged one that saving will replace.
            return None

    def _judge(self) -> None:
        try:
            rig = self._typed()
        except ForageLabError as error:
            self._state.say(str(error), "warn")
            self._save.setEnabled(False)
            self.mark_unsaved(any(entry.isModified() for entry in self._entries.values()))
            return
        unsaved, screens = rig != self._saved(), monitors()
        self.mark_unsaved(unsaved)
        self._save.setEnabled(unsaved)
        words = "Not saved yet." if unsaved else "Saved."
        if rig.screen < len(screens):
            width, height = pixels_of(screens[rig.screen])
            degree = rig.pixels_per_degree(width)
            words += (
                f" The screen spans {width / degree:.0f}° × {height / degree:.0f}°, at "
                f"{degree:.1f} pixels per degree."
            )
        self._state.say(words)

    def _show_fit(self) -> None:
        self._misfit.say(self.state.fit.problem, "fail")

    def _show_numbers(self) -> None:
        self._offer_screens(self._screen.currentData())  # One may just have been plugged in.
        self._judge()
        show_numbers(self)

    def _match_card(self) -> None:
        screens = monitors()
        if self._screen.currentData() >= len(screens):
            raise ForageLabError("Connect the participant's screen first.")
        match = CardMatch(self, screens[self._screen.currentData()])
        if match.exec():
            self._entries["width_cm"].setText(str(match.width_cm))
            self._judge()

    def _write(self) -> None:
        if (rig := self._typed()) != self._saved():
            self._results.clear()  # They were of another rig.
        rig.save(self.study.rig_file)
        self.state.fit.judge(self.study)
        self._judge()

    def _run_device_check(self) -> None:
        self._run_check("--devices")

    def _run_check(self, *options: str) -> None:
        self._write()
        command = ("check-rig", f"--study={self.study.path}", *options)
        doing = "Checking on the participant's screen"
        self._results.run(doing, *command, code_if_failed=_A_CHECK_FAILED)

    def _run_self_test(self) -> None:
        self._write()
        command = ("self-test", f"--study={self.study.path}")
        doing = "Testing. Click and type only if you are asked to"
        self._results.run(doing, *command, code_if_failed=_NOT_READY)

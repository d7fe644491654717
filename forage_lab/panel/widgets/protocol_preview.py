"""What participants will see, from the first instruction to a display with its targets marked."""

from typing import Any

from PyQt5.QtWidgets import QCheckBox, QComboBox, QWidget

from forage_lab.core.errors import ForageLabError
from forage_lab.core.protocol import Protocol
from forage_lab.core.scene import Scene, Size
from forage_lab.core.task import Setup
from forage_lab.panel.logic.preview import preview, rendered
from forage_lab.panel.logic.study import StudyFolder
from forage_lab.panel.logic.wording import for_the_panel
from forage_lab.panel.widgets.background import Background
from forage_lab.panel.widgets.kit import STRETCH, Choice, button, column, label, row
from forage_lab.panel.widgets.scene_view import SceneView
from forage_lab.panel.widgets.screens import monitors, pixels_of
from forage_lab.runner.stage import ASSUMED_RIG, ASSUMED_SIZE

_REVEALED = "The targets are revealed here, but not to participants."


class ProtocolPreview(QWidget):
    """Screens are made in a thread, and the last ones stay until the next are ready."""

    def __init__(self, study: StudyFolder) -> None:
        super().__init__()
        self._study, self._background = study, Background(self)
        self.view, self._place = SceneView(), label(role="hint", wrap=False)
        self._condition, self._caption = Choice(), label(role="hint")
        self._condition.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLength)
        self._condition.setAccessibleName("Condition to preview")
        self._condition.activated.connect(self._draw)
        self._back = button("Previous", lambda: self._turn_to(self._index - 1), "small")
        self._on = button("Next", lambda: self._turn_to(self._index + 1), "small")
        another = button("Another display", self._another, "small")
        self.enlarged = QCheckBox("Enlarge")
        self.enlarged.setToolTip("Show the participant's whole screen, in place of the form.")
        self.enlarged.toggled.connect(lambda: self._turn_to(self._index))
        self._protocol: Protocol | None = None
        self._scenes: list[Scene] = []
        self._window, self._index, self._seed = ASSUMED_SIZE, 0, 0
        self.setLayout(
            column(
                row(label("Preview", "heading"), (self._condition, 1), self.enlarged),
                (self.view, 1),
                self._caption,
                row(self._back, self._on, self._place, STRETCH, another, spacing=6),
                spacing=6,
            )
        )
        self.view.show_message("The preview is being drawn.")
        self._turn_to(0)

    def show_protocol(self, protocol: Protocol) -> None:
        self._protocol = protocol
        self._condition.offer({f"Condition: {group}": group for group in protocol.groups})
        self._draw()

    def _another(self) -> None:
        self._seed, self._index = self._seed + 1, len(self._scenes) - 1
        self._draw()

    def _draw(self) -> None:
        if self._protocol is None:
            return
        try:
            setup = self._setup(self._protocol)
        except ForageLabError as error:  # The rig's file is damaged.
            self._show(str(error), self._window)
        else:
            self._background.run(lambda: _screens(setup), lambda s: self._show(s, setup.window))

    def _setup(self, protocol: Protocol) -> Setup[Any]:
        rig, screen, screens = ASSUMED_RIG, ASSUMED_SIZE, monitors()
        if self._study.rig_file.exists() and self._study.rig().screen < len(screens):
            rig = self._study.rig()
            screen = pixels_of(screens[rig.screen])
        window = Size(*rig.window_px) if rig.window_px else screen
        degree, condition = rig.pixels_per_degree(screen.width), self._condition.currentData()
        return Setup(protocol, condition, self._seed, window, degree)

    def _show(self, screens: list[Scene] | str, window: Size) -> None:
        was_last = self._index >= len(self._scenes) - 1
        if isinstance(screens, str):
            self.view.show_message(for_the_panel(screens))
            screens = []
        self._scenes, self._window, last = screens, window, len(screens) - 1
        self._turn_to(last if was_last else min(self._index, last))

    def _turn_to(self, index: int) -> None:
        self._index, count = index, len(self._scenes)
        self._back.setEnabled(index > 0)
        self._on.setEnabled(index < count - 1)
        self._place.setText(f"Screen {index + 1} of {count}" if count else "")
        self._caption.setText(_REVEALED if count and index == count - 1 else "")
        if count:
            window = self._window if self.enlarged.isChecked() else None
            self.view.show_scene(self._scenes[index], window)


def _screens(setup: Setup[Any]) -> list[Scene] | str:
    """Or why there are none."""
    try:
        *pages, display = preview(setup)
        return [*pages, rendered(display)]
    except ForageLabError as error:
        return str(error)

"""This computer's screens, and measuring one with a bank card."""

from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtGui import QColor, QGuiApplication, QPainter, QPaintEvent, QScreen
from PyQt5.QtWidgets import QDialog, QSlider, QWidget

from forage_lab.panel.style import BLUE
from forage_lab.panel.widgets.kit import STRETCH, button, column, label, row
from forage_lab.scene import Size

CARD_CM = (8.560, 5.398)  # ISO/IEC 7810, format ID-1.


def pixels_of(screen: QScreen) -> Size:
    size = screen.size() * screen.devicePixelRatio()
    return Size(size.width(), size.height())


def screen_choices() -> dict[str, int]:
    return {
        "Screen {}: {} × {}".format(number, *pixels_of(screen)): number
        for number, screen in enumerate(QGuiApplication.screens())
    }


class CardMatch(QDialog):
    """Fills `screen`, so that the card is matched on the glass that is being measured."""

    def __init__(self, parent: QWidget, screen: QScreen) -> None:
        super().__init__(parent)
        self._screen_px = screen.geometry().width()
        self.slider, self._result = QSlider(Qt.Orientation.Horizontal), label(role="figure")
        self.slider.setRange(60, int(0.7 * self._screen_px))
        self.slider.valueChanged.connect(self._resize_card)
        self.slider.setValue(round(self._screen_px * CARD_CM[0] / 50))
        use = button("Use this width", self.accept, "primary")
        use.setDefault(True)
        layout = column(
            label("Hold a bank card flat against the screen", "title"),
            label(
                "Drag the slider, or use the arrow keys, until the blue card is exactly as wide."
            ),
            STRETCH,
            self.slider,
            row((self._result, 1), button("Cancel", self.reject), use),
        )
        layout.setContentsMargins(40, 30, 40, 30)
        self.setLayout(layout)
        self.setGeometry(screen.geometry())
        self.setWindowState(Qt.WindowState.WindowFullScreen)

    @property
    def width_cm(self) -> float:
        return round(CARD_CM[0] * self._screen_px / self.slider.value(), 1)

    def _resize_card(self) -> None:
        self._result.setText(f"The screen is {self.width_cm} cm wide")
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        width = self.slider.value()
        card = QRectF(0, 0, width, width * CARD_CM[1] / CARD_CM[0])
        card.moveCenter(QRectF(self.rect()).center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(BLUE))
            painter.drawRoundedRect(card, width / 27, width / 27)

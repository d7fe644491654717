"""The panel's look. Colours that carry meaning are Okabe and Ito's, as in the report."""

from PyQt5.QtGui import QColor, QPalette
from PyQt5.QtWidgets import QApplication

INK, MUTED, LINE, PAPER = "#1c2024", "#5b646d", "#d9dee3", "#f3f5f7"
FAINT = "#98a1aa"
BLUE, GREEN, ORANGE, PURPLE = "#0072b2", "#009e73", "#d55e00", "#a8508a"
_TONES = {
    "info": ("#e6f0f8", "#004d79"),
    "pass": ("#e3f4ee", "#00634a"),
    "warn": ("#fdf2dc", "#7a4f00"),
    "fail": ("#fbe8df", "#993700"),
}

_SHEET = f"""
QWidget {{ font-size: 13px; }}
QLabel[role=title] {{ font-size: 21px; font-weight: 600; }}
QLabel[role=heading] {{ font-size: 14px; font-weight: 600; }}
QLabel[role=figure] {{ font-size: 19px; font-weight: 600; }}
QLabel[role=hint] {{ color: {MUTED}; font-size: 12px; }}
QLabel[role=problem] {{ color: {_TONES["fail"][1]}; font-size: 12px; }}
QLabel[role=changed] {{ color: {BLUE}; font-weight: 600; }}
QLabel[role=notice] {{ padding: 7px 12px; border-radius: 6px; }}
QFrame#card {{ background: white; border: 1px solid {LINE}; border-radius: 8px; }}
QFrame#sidebar {{ background: white; border-right: 1px solid {LINE}; }}
QFrame#sidebar QPushButton {{ text-align: left; border: 1px solid transparent; padding: 6px 11px; }}
QFrame#sidebar QPushButton[role=step] {{ padding: 5px 4px 21px 41px; }}
QFrame#sidebar QPushButton:hover {{ background: {PAPER}; }}
QFrame#sidebar QPushButton:focus {{ border-color: {BLUE}; }}
QFrame#sidebar QPushButton:disabled {{ background: white; }}
QFrame#sidebar QPushButton:checked {{
    background: {_TONES["info"][0]}; color: {_TONES["info"][1]}; font-weight: 600; }}
QPushButton {{
    background: white; border: 1px solid #bcc4cc; border-radius: 6px; padding: 7px 14px;
    outline: none; }}
QPushButton:hover, QPushButton:focus {{ border-color: {BLUE}; }}
QPushButton::menu-indicator {{ width: 0; }}
QPushButton:pressed {{ background: {LINE}; }}
QPushButton[role=primary] {{
    background: {BLUE}; border-color: {BLUE}; color: white; font-weight: 600; }}
QPushButton[role=primary]:hover, QPushButton[role=primary]:focus {{ background: #004d79; }}
QPushButton[role=danger] {{ background: {ORANGE}; border-color: {ORANGE}; color: white; }}
QPushButton[role=danger]:focus {{ background: {_TONES["fail"][1]}; }}
QPushButton:disabled {{ background: #eceff2; border-color: {LINE}; color: {FAINT}; }}
QLineEdit, QPlainTextEdit {{
    background: white; border: 1px solid #bcc4cc; border-radius: 5px; padding: 5px 7px; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {BLUE}; }}
QLineEdit:disabled {{ background: #eceff2; border-color: {LINE}; }}
QComboBox {{ padding: 5px 8px; }}
QProgressBar {{ background: #e3e7eb; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {BLUE}; border-radius: 3px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QScrollArea, QWidget#scrolled {{ background: transparent; border: none; }}
QPushButton[role=section] {{
    background: none; border: none; border-left: 2px solid transparent; border-radius: 0;
    color: {MUTED}; padding: 4px 8px; text-align: left; }}
QPushButton[role=section]:checked {{ color: {INK}; border-left-color: {BLUE}; }}
QPushButton[role=section]:focus {{ background: {_TONES["info"][0]}; }}
QPushButton[role=section][tone=fail] {{ color: {_TONES["fail"][1]}; }}
QPushButton[role=small] {{ padding: 3px 8px; font-size: 12px; }}
QFrame#entry {{ border: 1px solid {LINE}; border-radius: 6px; }}
QTableWidget {{ border: none; outline: none; }}
QTableWidget::item {{ padding: 0 12px 0 2px; }}
QTableWidget::item:selected {{ background: {_TONES["info"][0]}; color: {INK}; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{ background: #bcc4cc; border-radius: 4px; margin: 1px; }}
QScrollBar::handle:vertical {{ min-height: 30px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QHeaderView::section {{
    background: white; color: {MUTED}; border: none; border-bottom: 1px solid {LINE};
    padding: 7px 4px; }}
""" + "".join(
    f"QLabel[tone={tone}] {{ background: {fill}; color: {ink}; }}"
    for tone, (fill, ink) in _TONES.items()
)


def tone_colour(tone: str) -> QColor:
    return QColor(_TONES[tone][1] if tone in _TONES else INK)


def apply_style(application: QApplication) -> None:
    """Use a light theme whatever the desktop's, to match the stimuli and the charts."""
    application.setStyle("Fusion")
    palette = QPalette(QColor("white"), QColor(PAPER))
    for role in (QPalette.WindowText, QPalette.Text, QPalette.ButtonText):
        palette.setColor(role, QColor(INK))
        palette.setColor(QPalette.Disabled, role, QColor(FAINT))
    palette.setColor(QPalette.Highlight, QColor(BLUE))
    palette.setColor(QPalette.HighlightedText, QColor("white"))
    palette.setColor(QPalette.AlternateBase, QColor("#f8f9fb"))
    application.setPalette(palette)
    application.setStyleSheet(_SHEET)

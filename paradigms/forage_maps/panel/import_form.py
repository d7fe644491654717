"""The options of `forage-lab maps import`, as a form."""

from typing import NamedTuple

from PyQt5.QtWidgets import QFormLayout, QLineEdit, QMenu, QPushButton, QWidget

from forage_lab.core.errors import ForageLabError
from forage_lab.panel.widgets import kit
from forage_lab.panel.widgets.kit import button, column, label, row

_SEPARATOR = ";"


class _Field(NamedTuple):
    option: str
    caption: str
    hint: str
    repeatable: bool = False


_TARGETS = _Field("targets", "Targets", "A file of targets, if you have one", repeatable=True)
_TARGET_NAME = _Field("target-name", "Target name", "What to find, such as tree")
_EXAMPLES = _Field("example", "Example pictures", "Files", repeatable=True)
_MORE = (
    _Field("class", "Target class", "Which annotations count, such as Tumor", repeatable=True),
    _Field("radius", "Target radius", "For points, such as 20m or 12px"),
    _Field("column", "Column headings", "In the targets' file, such as x=Easting", repeatable=True),
    _Field("crs", "Coordinate system", "Such as EPSG:26911, or pixels"),
    _Field("tag", "OpenStreetMap tag", "Such as amenity=fuel"),
    _Field("window", "Intensity window", "Black,white: 200,3000 or 1%,99% or full"),
    _Field("map-size", "Map size", "Cut into maps of, say, 2km or 4000px"),
    _Field("counts", "Targets per map", "Keep maps with these, such as 0,2,5"),
    _Field("seed", "Random seed", "0"),
    _Field("zoom", "Tile zoom", "Such as 19"),
    _Field("bounds", "Area of tiles", "West,south,east,north in degrees", repeatable=True),
    _Field("name", "Map set's name", "Optional"),
    _Field("target-plural", "Target's plural", "If irregular, such as geese"),
    _Field("credit", "Credit", "Who made the imagery"),
    _Field("example-map", "Example map", "A map that gives examples, unsearched", repeatable=True),
    _EXAMPLES,
)
_CHOICES = {
    ("box-origin", "Box origin"): {
        "Not stated": "",
        "Top left corner": "corner",
        "Centre": "centre",
    },
    ("tile-rows", "Tile rows"): {"Automatic": "", "XYZ": "xyz", "TMS": "tms"},
}
_FIELDS = (_TARGETS, _TARGET_NAME, *_MORE)
# The label of each option's field, by which messages name it.
OPTIONS = {
    "--crs pixels": "Coordinate system: pixels",
    "--window full": "Intensity window: full",
    **{f"--{field.option}": field.caption for field in _FIELDS},
    **{f"--{option}": caption for option, caption in _CHOICES},
    **{
        f"--{option} {value}": f"{caption}: {words}"
        for (option, caption), choices in _CHOICES.items()
        for words, value in choices.items()
        if value
    },
}


class ImportForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._imagery = kit.entry("Imagery: a file, folder or URL")
        self._imagery.setAccessibleName("Imagery")
        self._entries = {field: kit.entry(field.hint) for field in _FIELDS}
        for field, entry in self._entries.items():
            entry.setAccessibleName(field.caption)
        self._choices = {key: kit.Choice(options) for key, options in _CHOICES.items()}
        form = kit.form(
            {field.caption: self._entries[field] for field in _MORE if field != _EXAMPLES}
            | {caption: choice for (_, caption), choice in self._choices.items()}
        )
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._entries[_EXAMPLES].setPlaceholderText(_EXAMPLES.caption)
        self._more = kit.boxed(
            column(
                form,
                self._browsable(self._entries[_EXAMPLES], folders=False),
                label("Put a semicolon between several files, classes, columns or areas.", "hint"),
            )
        )
        self._more.hide()
        self._toggle = button("More options", self._show_or_hide)
        self.setLayout(
            column(
                self._browsable(self._imagery),
                self._browsable(self._entries[_TARGETS]),
                self._entries[_TARGET_NAME],
                row(self._toggle, kit.STRETCH),
                self._more,
            )
        )

    def arguments(self) -> list[str]:
        if not (imagery := _unquoted(self._imagery.text())):
            raise ForageLabError("To import maps, give the imagery: a file, a folder or a URL.")
        pairs = [(option, choice.currentData()) for (option, _), choice in self._choices.items()]
        for field, entry in self._entries.items():
            text = entry.text().strip()
            values = map(_unquoted, text.split(_SEPARATOR)) if field.repeatable else [text]
            pairs += [(field.option, value) for value in values]
        return [imagery, *(f"--{option}={value}" for option, value in pairs if value)]

    def _show_or_hide(self) -> None:
        self._more.setVisible(self._more.isHidden())
        self._toggle.setText("More options" if self._more.isHidden() else "Fewer options")

    def _browsable(self, entry: QLineEdit, *, folders: bool = True) -> kit.Part:
        def browse(*, folder: bool = False) -> None:
            choose = kit.choose_folder if folder else kit.choose_file
            if path := choose(self, entry.placeholderText()):
                entry.setText(str(path))

        if not folders:
            return row((entry, 1), button("Browse…", browse))
        opener = QPushButton("Browse…")
        menu = QMenu(opener)
        menu.addAction("A file…", lambda: browse(folder=False))
        menu.addAction("A folder…", lambda: browse(folder=True))
        opener.setMenu(menu)
        return row((entry, 1), opener)


def _unquoted(text: str) -> str:
    return text.strip(' "')  # Windows' "Copy as path" adds the quotes.

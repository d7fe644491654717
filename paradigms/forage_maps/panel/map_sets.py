"""Choosing, generating or importing a study's map set."""

from itertools import count
from pathlib import Path

from forage_lab.core.protocol import Protocol
from forage_lab.panel.parts import StimulusChooser
from forage_lab.panel.widgets import kit
from forage_lab.panel.widgets.job import Job
from forage_lab.panel.widgets.kit import STRETCH, button, card, column, label, row
from forage_maps.panel.import_form import OPTIONS, ImportForm
from forage_maps.sets.mapset import INDEX_FILE, MAPS_FOLDER, MapSet
from forage_towns import recipe_names


class MapSets(StimulusChooser):
    def __init__(self, study: Path) -> None:
        super().__init__(study)
        self._home = study / MAPS_FOLDER
        self._current = label()
        self._recipe = kit.Choice({name: name for name in recipe_names()})
        self._form = ImportForm()
        choose = button("Choose a folder…", self._choose)
        generate, bring = button("Generate", self._generate), button("Import", self._import)
        self._job = Job(choose, generate, bring)
        self._job.outcome.options = OPTIONS
        cards = column(
            card("Map set", row((self._current, 1), choose), self._job),
            card("Draw synthetic towns", row((self._recipe, 1), generate)),
            card(
                "Import your own imagery",
                self._form,
                row(STRETCH, bring),
            ),
            STRETCH,
        )
        self.setLayout(column(kit.Scroller(cards)))

    def show_current(self, protocol: Protocol) -> None:
        maps = protocol.model_dump(include={"maps"})["maps"]
        self._current.setText(Path(maps).name)
        self._current.setToolTip(maps)
        self._recipe.setCurrentText(maps)

    def _choose(self) -> None:
        if folder := kit.choose_folder(self, "Choose a map set", self._home.parent):
            MapSet.load(folder)
            self.chosen.emit("maps", folder)

    def _generate(self) -> None:
        recipe = self._recipe.currentText()
        if (self._home / recipe / INDEX_FILE).exists():
            self.chosen.emit("maps", self._home / recipe)
        else:
            self._make("Drawing maps", self._home / recipe, "generate", recipe)

    def _import(self) -> None:
        names = (self._home / f"imported-{number}" for number in count(1))
        out = next(name for name in names if not name.exists())
        self._make("Importing maps", out, "import", *self._form.arguments())

    def _make(self, doing: str, out: Path, *arguments: str) -> None:
        def use(said: str) -> None:
            self._job.outcome.say(f"The set {out.name} was made.\n{said.strip()}", "pass")
            self.chosen.emit("maps", out)

        self._job.run(doing, "maps", *arguments, f"--out={out}", then=use)

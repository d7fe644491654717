"""A study's map set and guesses: drawing, copying, freezing, and taking them to booths."""

from collections.abc import Iterable, Mapping
from pathlib import Path, PureWindowsPath

from forage_lab.core.design import Design
from forage_lab.core.errors import ForageLabError
from forage_lab.core.files import numbered_names
from forage_lab.core.progress import Progress
from forage_lab.core.record import Session
from forage_lab.study.checksums import digest_of_json, file_digests
from forage_lab.study.materials import Materials
from forage_maps.guesses.booths import send_guesses, take_guesses
from forage_maps.guesses.files import GUESSES_FILE
from forage_maps.sets.editing import copy_set
from forage_maps.sets.mapset import INDEX_FILE, MAPS_FOLDER, MapSet, example_path, imagery_path
from forage_maps.sets.resuming import check_maps_are_unchanged
from forage_maps.sets.source import open_set
from forage_maps.sets.towns import set_if_cached
from forage_maps.settings import MapProtocol, SearchProtocol
from forage_maps.task.itinerary import check_enough_maps
from forage_towns import recipe_names

_MOST_NAMED = 5


class MapMaterials(Materials[MapProtocol]):
    IMPERSONAL_FILES = (GUESSES_FILE, INDEX_FILE, "earlier/maps-*.json", "imagery/*.zip")

    def prepare(self, protocol: MapProtocol, progress: Progress | None = None) -> None:
        maps = open_set(protocol, progress)
        if not any(entry.targets for entry in maps.index.maps):
            raise ForageLabError(
                f"No map of {maps.folder} has a target yet. Draw them in the panel's Map editor."
            )
        if isinstance(protocol, SearchProtocol):
            check_enough_maps(Design(protocol), maps.index.maps)

    def require_prepared(self, protocol: MapProtocol) -> None:
        maps = protocol.maps
        if (maps in recipe_names() or maps.endswith(".toml")) and set_if_cached(maps) is None:
            raise ForageLabError(
                f"The maps of {maps} have not been drawn yet. Generate them under Protocol › "
                "Stimuli, or the first session will wait some minutes for them."
            )

    def copy(
        self, protocol: MapProtocol, source: Path, target: Path, progress: Progress | None
    ) -> Mapping[str, Path]:
        """Built-in maps are copied too: drawn on another system, they might differ by a pixel."""
        maps = open_set(protocol, progress)
        place = _place_for(maps, source)
        if maps.folder.resolve() != (target / place).resolve():
            copy_set(maps, target / place, progress)
        return {"maps": place}

    def as_kept_in(self, protocol: MapProtocol, study: Path) -> MapProtocol:
        here = study / MAPS_FOLDER / PureWindowsPath(protocol.maps).name  # Splits at either slash.
        return protocol.model_copy(update={"maps": str(here)}) if here.is_dir() else protocol

    def digests(self, protocol: MapProtocol, study: Path) -> Mapping[str, str]:
        maps = open_set(protocol)
        folder, index = maps.folder, maps.index
        files = {f"the imagery of {m.id}": imagery_path(folder, m.id) for m in index.all_maps}
        files |= {f"the example {name}": example_path(folder, name) for name in index.examples}
        digests = file_digests(files.values(), study)
        description = index.model_dump(mode="json")
        targets = {f"the targets of {m['id']}": digest_of_json(m) for m in description["maps"]}
        return {
            **targets,
            **{part: digests[path] for part, path in files.items()},
            "its description": digest_of_json(description | {"maps": [m.id for m in index.maps]}),
        }

    def deviations(
        self, protocol: MapProtocol, study: Path, frozen: Mapping[str, str]
    ) -> list[str]:
        if not Path(protocol.maps).is_dir():
            return [f"The maps are {protocol.maps}, not the study's frozen copy."]
        now = self.digests(protocol, study)
        changed = [part for part in {**frozen, **now} if frozen.get(part) != now.get(part)]
        if not changed:
            return []
        more = f" and {len(changed) - _MOST_NAMED} more" if len(changed) > _MOST_NAMED else ""
        return [f"The map set differs in {', '.join(changed[:_MOST_NAMED])}{more}."]

    def check_resumable(self, session: Session, progress: Progress | None) -> None:
        check_maps_are_unchanged(session, progress)

    def send(self, source: Path, booth: Path) -> None:
        send_guesses(source, booth)

    def collect(self, folder: Path, study: Path) -> Iterable[str]:
        return take_guesses(folder, study)


def _place_for(maps: MapSet, study: Path) -> Path:
    """Where the set lies in the study or, if it lies outside, a place that no other set has."""
    if maps.folder.resolve().is_relative_to(study.resolve()):
        return maps.folder.resolve().relative_to(study.resolve())
    places = (Path(MAPS_FOLDER, name) for name in numbered_names(maps.index.name, "set"))
    return next(place for place in places if not (study / place / INDEX_FILE).exists())


MATERIALS = MapMaterials()

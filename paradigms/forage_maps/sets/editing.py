"""Correcting a map set's targets. Each edit returns a new set; only `save_edits` writes."""

import contextlib
import filecmp
import os
import shutil
import statistics
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from PIL import Image
from pydantic import ValidationError

from forage_lab.core.errors import ForageLabError, invalid
from forage_lab.core.files import write_atomically
from forage_lab.core.outputs import publishing
from forage_lab.core.progress import Progress
from forage_maps.sets import examples, reshaping
from forage_maps.sets.mapset import INDEX_FILE, Map, MapSet, Target
from forage_maps.sets.outlines import Point
from forage_maps.sets.towns import MAP_SET, cache_folder, require_new_folder

HISTORY_FOLDER = "earlier"


def map_named(maps: MapSet, map_id: str) -> Map:
    for entry in maps.index.all_maps:
        if entry.id == map_id:
            return entry
    names = ", ".join(entry.id for entry in maps.index.all_maps)
    raise ForageLabError(f"{maps.folder} has no map {map_id!r}. Its maps: {names:.300}.")


def targets_of(maps: MapSet, map_id: str) -> tuple[Target, ...]:
    return map_named(maps, map_id).targets


def add_target(
    maps: MapSet, map_id: str, x: float, y: float, radius: float | None = None, label: str = ""
) -> MapSet:
    """A circle. By default its radius is the median of the map's targets or else the set's."""
    present = targets_of(maps, map_id)
    peers = present or [target for entry in maps.index.maps for target in entry.targets]
    if radius is None:
        radius = statistics.median(peer.radius for peer in peers or [Target(x=0, y=0)])
    with _on_the_map():
        circle = Target(x=round(x, 6), y=round(y, 6), radius=radius, label=label)
    return _with_targets(maps, map_id, [*present, circle])


def draw_target(
    maps: MapSet, map_id: str, shape: str, points: Sequence[Point], label: str = ""
) -> MapSet:
    with _on_the_map():
        target = reshaping.drawn(shape, points, label)
    return _with_targets(maps, map_id, [*targets_of(maps, map_id), target])


def move_target(maps: MapSet, map_id: str, index: int, x: float, y: float) -> MapSet:
    targets = _having(maps, map_id, index)
    with _on_the_map():
        targets[index] = reshaping.moved(targets[index], x, y)
    return _with_targets(maps, map_id, targets)


def resize_target(maps: MapSet, map_id: str, index: int, handle: Point, to: Point) -> MapSet:
    targets = _having(maps, map_id, index)
    with _on_the_map():
        targets[index] = reshaping.resized(targets[index], handle, to)
    return _with_targets(maps, map_id, targets)


def delete_target(maps: MapSet, map_id: str, index: int) -> MapSet:
    targets = _having(maps, map_id, index)
    del targets[index]
    return _with_targets(maps, map_id, targets)


def choose_example_maps(maps: MapSet, map_ids: Collection[str]) -> MapSet:
    """The targets of these maps become the instructions' examples, so they are not searched."""
    shown = [map_named(maps, map_id) for map_id in dict.fromkeys(map_ids)]
    searched = [entry for entry in maps.index.all_maps if entry.id not in map_ids]
    if not searched:
        raise ForageLabError(
            "A map that gives the examples is not searched, and no other would be left. Import "
            "another image, or give pictures with `forage-lab maps examples --picture`."
        )
    return _with_maps(maps, searched, shown)


def is_built_in(maps: MapSet) -> bool:
    """Whether it lies in the cache, where every study that names its recipe finds it."""
    return maps.folder.resolve().is_relative_to(cache_folder().resolve())


def save_edits(
    maps: MapSet, out: Path | None = None, pictures: Sequence[Image.Image] = ()
) -> MapSet:
    """Save in the new folder `out` or else in place, keeping the old targets in `earlier/`.

    The examples are cut again from the example maps, and `pictures` are added to them.
    """
    if out is not None:
        require_new_folder(out)
        copy = copy_set(maps, out)
        if (current := _with_current_examples(copy, pictures)) != copy:
            current.save()
        return MapSet.load(out)
    if is_built_in(maps):
        raise ForageLabError(
            f"{maps.index.name} is a built-in set, which other studies share. Save the edited "
            "maps in a new folder (--out), and name that folder as the protocol's maps."
        )
    (maps.folder / HISTORY_FOLDER).mkdir(exist_ok=True)
    kept = maps.folder / HISTORY_FOLDER / f"maps-{datetime.now():%Y%m%d-%H%M%S-%f}.json"
    write_atomically(kept, (maps.folder / INDEX_FILE).read_bytes())
    _with_current_examples(maps, pictures).save()
    return MapSet.load(maps.folder)


def copy_set(maps: MapSet, folder: Path, progress: Progress | None = None) -> MapSet:
    """Copy the pictures that `folder` lacks, and then the index."""
    with publishing(folder, replace(MAP_SET, cumulative=True)) as draft:
        pictures = maps.pictures()
        for done, picture in enumerate(pictures):
            if progress:
                progress(done, len(pictures))
            name = picture.relative_to(maps.folder)
            if not ((folder / name).is_file() and filecmp.cmp(picture, folder / name)):
                (draft / name).parent.mkdir(exist_ok=True)
                shutil.copyfile(picture, draft / name)
                # Equal times spare the next comparison from reading both files.
                os.utime(draft / name, ns=(picture.stat().st_atime_ns, picture.stat().st_mtime_ns))
        if MapSet.load(maps.folder) == maps:  # A protocol's hash is of these very bytes.
            shutil.copyfile(maps.folder / INDEX_FILE, draft / INDEX_FILE)
        else:
            replace(maps, folder=draft).save()
    if progress:
        progress(len(pictures), len(pictures))
    return replace(maps, folder=folder)


def _having(maps: MapSet, map_id: str, index: int) -> list[Target]:
    targets = list(targets_of(maps, map_id))
    if not 0 <= index < len(targets):
        raise ForageLabError(f"{map_id} has no target {index + 1}: it has {len(targets)}.")
    return targets


@contextlib.contextmanager
def _on_the_map() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise invalid("The target, in fractions of the map from its top left,", error) from None


def _with_targets(maps: MapSet, map_id: str, targets: Sequence[Target]) -> MapSet:
    with _on_the_map():
        edited = Map(**dict(map_named(maps, map_id)) | {"targets": tuple(targets)})
    searched, shown = (
        [edited if entry.id == map_id else entry for entry in entries]
        for entries in (maps.index.maps, maps.index.example_maps)
    )
    return _with_maps(maps, searched, shown)


def _with_maps(maps: MapSet, searched: Sequence[Map], shown: Sequence[Map]) -> MapSet:
    changes = {
        "maps": tuple(searched),
        "example_maps": tuple(shown),
        "observer": maps.index.observer.allowing_for(searched),
    }
    return replace(maps, index=maps.index.model_copy(update=changes))


def _with_current_examples(maps: MapSet, pictures: Sequence[Image.Image]) -> MapSet:
    added = [examples.store(maps, picture) for picture in pictures]
    return examples.with_examples_cut(examples.with_examples(maps, [*maps.index.examples, *added]))

"""Turning a recipe into a map set, in a folder of the user's choice or in the cache.

Pictures are first drawn into a store, named by all that decides their look, and then linked
into the set. So an interrupted run carries on, and sets that share a map draw it once.
"""

import hashlib
import os
import shutil
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, as_completed
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from forage_lab.core.errors import ForageLabError
from forage_lab.core.files import rename, write_atomically
from forage_lab.core.locks import file_lock
from forage_lab.core.outputs import (
    OWN_FOLDER,
    Output,
    other_files,
    publishing,
    remove_empty_folders,
)
from forage_lab.core.progress import Progress
from forage_lab.core.workers import core_count, start_workers
from forage_maps.sets.contact_sheet import write_contact_sheet
from forage_maps.sets.examples import EXAMPLE_PX
from forage_maps.sets.imagery import write_imagery
from forage_maps.sets.mapset import (
    INDEX_FILE,
    Map,
    MapIndex,
    MapSet,
    Target,
    example_path,
    imagery_path,
)
from forage_towns.recipe import MapOrder, read_orders

if TYPE_CHECKING:
    from forage_towns.plan import Plan

GENERATOR_VERSION = 3  # Raise this with any change to the pictures: it retires cached maps.
CREDIT = "Synthetic imagery drawn by Forage Lab"
EXAMPLES = 6
MAX_WORKERS = 4  # Each holds an 8,000 px image.
CONTACT_SHEET = "contact-sheet.jpg"
MAP_SET = Output("maps", INDEX_FILE)

_Job = tuple[Callable[[MapOrder, Path], None], MapOrder]


def generate_set(recipe: str, out: Path, progress: Progress | None = None) -> MapSet:
    """Draw a preset or a recipe file into `out`, calling `progress(maps done, maps in all)`."""
    orders = read_orders(recipe)
    store, former_store = out / OWN_FOLDER / "drawn", out / "unfinished"
    if (out / INDEX_FILE).exists() or not (store.is_dir() or former_store.is_dir()):
        require_new_folder(out)
    with publishing(out, MAP_SET) as draft:
        _take_over(former_store, store, orders)
        map_set = _build(Path(recipe).stem, orders, store, draft, progress)
        write_contact_sheet(map_set, draft / CONTACT_SHEET)
    shutil.rmtree(store, ignore_errors=True)
    return replace(map_set, folder=out)


def require_new_folder(out: Path) -> None:
    """A whole set is never replaced, since sessions may have been run with it."""
    if out.is_file() or (out / INDEX_FILE).exists() or other_files(out):
        raise ForageLabError(
            f"{out} already exists and is not empty. Choose a new folder for the maps."
        )


def _take_over(former_store: Path, store: Path, orders: list[MapOrder]) -> None:
    """The first release kept an interrupted run's pictures where a lab may keep files too."""
    store.mkdir(exist_ok=True)
    keys = map(_key, [orders, *orders, *example_orders(orders)])
    drawn = [file for key in keys for file in former_store.glob(f"{key}.*")]
    for file in drawn:
        rename(file, store / file.name)
    remove_empty_folders(drawn, former_store.parent)


def cached_set(recipe: str, progress: Progress | None = None) -> MapSet:
    """The recipe's set in the user's cache, after drawing whatever is missing from it."""
    orders = read_orders(recipe)
    name, folder = Path(recipe).stem, _cached_folder(recipe, orders)
    cache = folder.parent
    if _is_whole(folder):
        return MapSet.load(folder)
    try:
        return _build(name, orders, cache.absolute() / "drawn", folder, progress)
    except OSError as error:
        raise ForageLabError(
            f"The maps cannot be written to the cache {cache}: {error}. "
            "Free some space, or set FORAGE_LAB_CACHE to another folder."
        ) from error


def set_if_cached(recipe: str) -> MapSet | None:
    folder = _cached_folder(recipe, read_orders(recipe))
    return MapSet.load(folder) if _is_whole(folder) else None


def cache_folder() -> Path:
    return Path(os.environ.get("FORAGE_LAB_CACHE") or user_cache_path("forage-lab")).absolute()


def _cached_folder(recipe: str, orders: list[MapOrder]) -> Path:
    return cache_folder() / "towns" / f"{Path(recipe).stem}-{_key(orders)}"


def _key(content: object) -> str:
    return hashlib.sha256(repr((GENERATOR_VERSION, content)).encode()).hexdigest()[:16]


def _is_whole(folder: Path) -> bool:
    """Disk cleaners remove single files from caches, so the index alone proves nothing."""
    if not (folder / INDEX_FILE).is_file():
        return False
    return all(path.is_file() for path in MapSet.load(folder).pictures())


def example_orders(orders: list[MapOrder]) -> list[MapOrder]:
    """Small extra views of the set's towns, one station in each. No map's id has a space."""
    return [
        replace(orders[n * len(orders) // EXAMPLES], id=f"example {n + 1}", stations=1, metres=400)
        for n in range(EXAMPLES)
    ]


def _build(
    name: str, orders: list[MapOrder], store: Path, folder: Path, progress: Progress | None
) -> MapSet:
    examples = {f"station-{n}.png": order for n, order in enumerate(example_orders(orders), 1)}
    pictures = {imagery_path(folder, order.id): store / f"{_key(order)}.zip" for order in orders}
    pictures |= {example_path(folder, n): store / f"{_key(o)}.png" for n, o in examples.items()}
    jobs: list[_Job] = [(_draw_map, order) for order in orders]
    jobs += [(_draw_example, order) for order in examples.values()]
    store.mkdir(parents=True, exist_ok=True)
    _run(dict(zip(pictures.values(), jobs, strict=True)), len(orders), progress)

    entries = [(store / f"{_key(order)}.json").read_bytes() for order in orders]
    index = MapIndex(
        name=name,
        synthetic=True,
        credit=CREDIT,
        examples=tuple(examples),
        maps=tuple(map(Map.model_validate_json, entries)),
    )
    map_set = MapSet(folder, index)
    with file_lock(store / f"{_key(orders)}.lock"):
        if not _is_whole(folder):
            for path, drawn in pictures.items():
                _link(drawn, path)
            map_set.save()
    return map_set


def _link(drawn: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    try:
        path.hardlink_to(drawn)
    except OSError:  # Memory sticks and some network drives have no hard links.
        shutil.copyfile(drawn, path)


def _is_drawn(path: Path) -> bool:
    return path.is_file() and (path.suffix != ".zip" or path.with_suffix(".json").is_file())


def _run(jobs: dict[Path, _Job], maps: int, progress: Progress | None) -> None:
    missing = [path for path in jobs if not _is_drawn(path)]
    done = maps - sum(path.suffix == ".zip" for path in missing)
    report = progress or (lambda _done, _total: None)
    report(done, maps)
    if not missing:
        return
    workers = start_workers(min(core_count(), MAX_WORKERS))
    try:
        futures = {workers.submit(_draw_once, path, *jobs[path]): path for path in missing}
        for future in as_completed(futures):
            future.result()
            if futures[future].suffix == ".zip":
                done += 1
                report(done, maps)
    except BrokenExecutor as error:
        raise ForageLabError(
            "A process that was drawing maps stopped, perhaps for lack of memory. Close other "
            "programs and run the same command again: finished maps are kept."
        ) from error
    except BaseException:
        workers.shutdown(kill_workers=True)
        raise
    workers.shutdown()


def _draw_once(path: Path, draw: Callable[[MapOrder, Path], None], order: MapOrder) -> None:
    with file_lock(path.with_suffix(".lock")):
        if not _is_drawn(path):
            draw(order, path)


def entry_of(plan: "Plan") -> Map:
    """The map as `maps.json` lists it. A footprint is the circle that spans the lot."""
    order = plan.order
    targets = tuple(
        Target(
            x=round(lot.centre.real / order.metres, 5),
            y=round(lot.centre.imag / order.metres, 5),
            radius=round(max(lot.width, lot.depth) / 2 / order.metres, 5),
        )
        for lot in plan.stations
    )
    return Map(id=order.id, targets=targets, place=order.place, metres_across=order.metres)


def _draw_map(order: MapOrder, path: Path) -> None:
    from forage_towns.camera import Camera
    from forage_towns.plan import plan_map

    plan = plan_map(order)
    write_atomically(path.with_suffix(".json"), entry_of(plan).model_dump_json())
    write_imagery(Camera(plan).whole_map(), path)


def _draw_example(order: MapOrder, path: Path) -> None:
    from forage_towns.camera import Camera
    from forage_towns.plan import plan_map

    plan = plan_map(order)
    draft = path.with_suffix(".part")
    Camera(plan).close_up(plan.stations[0].centre, EXAMPLE_PX).save(draft, "PNG")
    rename(draft, path)

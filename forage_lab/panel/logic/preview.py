"""What a participant would see, from the first page to the first display, with no window."""

import itertools
import math
from typing import Any

from forage_lab.catalog import PARADIGMS
from forage_lab.errors import ForageLabError
from forage_lab.map_search.settings import MapProtocol
from forage_lab.map_search.towns import recipe_names, set_if_cached
from forage_lab.paradigm import Setup
from forage_lab.protocol import Protocol
from forage_lab.record import split_trials
from forage_lab.scene import Scene
from forage_lab.script import Key, Listen, Show


def preview(setup: Setup[Any]) -> list[Scene]:
    """The task's own script is played, with Space for every answer. Last comes the mirror."""
    protocol, paradigm = setup.protocol, PARADIGMS[setup.protocol.paradigm]
    require_drawn(protocol)
    script, scenes, events = paradigm.task(setup).play([]), [], []
    answer: Key | float | None = None
    for t in map(float, itertools.count()):
        request, answer = script.send(answer), None
        match request:
            case Show(scene):
                scenes.append(scene)
                answer = t
            case Listen(math.inf):
                answer = Key(t, "space")
            case dict():
                events.append(request)
                if request["type"] == "search_start":
                    break
    trial = split_trials(events)[0]
    return [
        *(scene for scene in scenes if scene.shapes),
        paradigm.mirror(protocol, trial, math.inf),
    ]


def require_drawn(protocol: Protocol) -> None:
    if isinstance(protocol, MapProtocol) and _not_drawn(protocol.maps):
        raise ForageLabError(
            f"The maps of {protocol.maps} are not drawn yet. Generate them under Stimuli, or the "
            "first session will wait some minutes for them."
        )


def _not_drawn(maps: str) -> bool:
    return (maps in recipe_names() or maps.endswith(".toml")) and set_if_cached(maps) is None

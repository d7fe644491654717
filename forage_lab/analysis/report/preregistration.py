"""What a lab attaches to a preregistration: a methods text and pictures of the stimuli."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from forage_lab.analysis.report.contents import report_of
from forage_lab.analysis.wording import counted, listed
from forage_lab.core.files import write_atomically
from forage_lab.core.outputs import publishing
from forage_lab.core.progress import Progress
from forage_lab.core.protocol import Protocol
from forage_lab.core.protocol.rig import RIG_FILE, load_rig
from forage_lab.core.scene import Scene, Size
from forage_lab.core.scene_pictures import draw_scene
from forage_lab.study.derived import PREREGISTRATION
from forage_lab.study.freezing import Freeze
from forage_lab.study.materials import study_protocol
from forage_lab.study.plan import Plan

FOLDER, METHODS_FILE = "preregistration", "methods.md"
Screens = Mapping[str, Sequence[tuple[str, Scene]]]


def write_preregistration(
    study: Path, frozen: Freeze, screens: Screens, size: Size, progress: Progress
) -> Path:
    """`screens` has each condition's named scenes, for a window of `size`. Returns the text."""
    with publishing(study / FOLDER, PREREGISTRATION) as draft:
        pictures = _write_pictures(study_protocol(study), screens, size, draft, progress)
        frozen.write(draft)
        write_atomically(draft / METHODS_FILE, _methods(study, frozen, pictures, size))
    return study / FOLDER / METHODS_FILE


def _write_pictures(
    protocol: Protocol, screens: Screens, size: Size, out: Path, progress: Progress
) -> dict[str, str]:
    """Returns each file's caption."""
    (out / "pictures").mkdir()
    pictures, steps = {}, sum(map(len, screens.values())) + 1
    for condition, scenes in screens.items():
        for number, (name, scene) in enumerate(scenes, 1):
            file = "pictures/" + re.sub(r"\W+", "-", f"{condition}-{number}-{name}") + ".png"
            draw_scene(scene, size).save(out / file, compress_level=3)
            pictures[file] = f"Condition {condition}, screen {number}: {name}"
            progress(len(pictures), steps)
    further = report_of(protocol.paradigm).stimulus_pictures(protocol, out / "pictures")
    pictures |= {f"pictures/{name}": caption for name, caption in further.items()}
    progress(steps, steps)
    return pictures


def _methods(study: Path, frozen: Freeze, pictures: Mapping[str, str], size: Size) -> str:
    protocol, further = study_protocol(study), frozen.content.further_exclusions
    parts = [
        f"# {protocol.name}: methods",
        f"Frozen on {frozen.made[:10]} under the SHA-256 hash `{frozen.hash}`, which covers the "
        f"protocol, the stimuli, the exclusion rules and the software. {Freeze.FILE} has them all.",
        *_sample(study),
        _apparatus(study, frozen),
        *report_of(protocol.paradigm).planned_methods(protocol),
        *([f"Further exclusion rules: {further}"] if further else []),
        "## Pictures",
        f"A simulated participant's screens, in a window of {size.width} × {size.height} px.",
        "\n".join(f"- [{caption}]({file})" for file, caption in pictures.items()),
    ]
    return "\n\n".join(parts) + "\n"


def _sample(study: Path) -> list[str]:
    if (plan := Plan.read(study)) is None:
        return []
    return [
        f"The sample is {counted(plan.wanted, 'usable participant')} in each condition "
        f"({listed(plan.conditions)}), tested in {counted(len(plan.booths), 'booth')}. Conditions "
        "come from a list of randomly permuted blocks, given to the booths in turn. Someone who "
        "is excluded or withdraws is replaced in the same condition."
    ]


def _apparatus(study: Path, frozen: Freeze) -> str:
    versions = frozen.content.software
    text = (
        f"The task runs in Forage Lab {versions['forage-lab']} with PsychoPy {versions['psychopy']}"
    )
    if not (study / RIG_FILE).exists():
        return f"{text}. Each booth's screen and viewing distance are measured and recorded."
    rig = load_rig(study / RIG_FILE)
    return f"{text}, on a screen {rig.width_cm:g} cm wide at {rig.distance_cm:g} cm."

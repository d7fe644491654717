"""Planning a study for several booths, and making and updating each booth's folder."""

from collections.abc import Sequence
from pathlib import Path

import tomli_w

from forage_lab.core.errors import ForageLabError
from forage_lab.core.files import read_toml, write_atomically
from forage_lab.core.progress import Progress
from forage_lab.core.record import is_running
from forage_lab.study.amendments import Amendments, add_amendments
from forage_lab.study.freezing import Freeze, deviations
from forage_lab.study.local import overlap, read_local
from forage_lab.study.materials import PROTOCOL_FILE, copy_materials, materials_of, study_protocol
from forage_lab.study.places import reissue, require_home
from forage_lab.study.plan import Plan, draw_plan
from forage_lab.study.roster import filed_sessions
from forage_lab.study.stored import locked
from forage_lab.study.withdrawn import Withdrawn


def make_plan(
    study: Path,
    booths: Sequence[str],
    wanted: int,
    seed: int | None = None,
    *,
    rehearsal: bool = False,
) -> Plan:
    """Allocate `wanted` places per condition of STUDY/protocol.toml to the booths."""
    with locked(study):
        if (study / Plan.FILE).exists():
            raise ForageLabError(
                f"{study} has a plan already. `forage-lab booths move` hands places to another "
                f"booth. If no booth has been made yet, delete {Plan.FILE} and plan again."
            )
        plan = draw_plan(study_protocol(study), booths, wanted, seed, rehearsal=rehearsal)
        if any(plan.governs(each.header) for each in filed_sessions(study)):
            raise ForageLabError(
                f"{study} has sessions already, and a plan comes before the first. `forage-lab "
                "collect` also works without one, if each booth is given different ids."
            )
        plan.write(study)
        return plan


def make_booth(study: Path, name: str, folder: Path, progress: Progress | None = None) -> None:
    """Make a booth's folder, or bring its protocol and maps up to date. Its rig is its own."""
    plan = Plan.require(study)
    require_home(study)
    plan.check_booth(name)
    if overlap(study, folder):
        raise ForageLabError(f"A booth's folder must lie apart from the study's, {study}.")
    local = read_local(folder)
    in_use = filed_sessions(folder) or any(
        (folder / n).exists() for n in (PROTOCOL_FILE, Plan.FILE)
    )
    if in_use and not (local.booth == name and belongs_to(folder, plan)):
        raise ForageLabError(
            f"{folder} is in use, and not as booth {name} of this study. Use a new folder."
        )
    if study_protocol(study).groups != plan.conditions:
        raise ForageLabError(
            f"The protocol's conditions are no longer the plan's ({', '.join(plan.conditions)}). "
            f"Restore them or, before any data, delete {Plan.FILE} and plan again."
        )
    reissue(study)
    protocol = copy_materials(study, study, progress)
    frozen = Freeze.read(study)
    # The software's version is each booth's own, and is checked when a session starts there.
    if frozen and (changes := frozen.design_deviations(protocol, study)):
        raise ForageLabError(f"The study is no longer as it was frozen. {' '.join(changes)}")
    if folder.exists() and any(is_running(each.folder) for each in filed_sessions(folder)):
        raise ForageLabError(f"A session is running in {folder}. Wait until it has ended.")
    folder.mkdir(parents=True, exist_ok=True)
    local.model_copy(update={"booth": name}).save(folder)
    Plan.require(study).write(folder)
    copied = copy_materials(study, folder, progress)
    _send_options(study, folder)
    update_booth(study, folder)
    deviations(folder, copied)  # Hashes the maps now, so that no session waits for that.


def _send_options(study: Path, booth: Path) -> None:
    """The panel's, such as the consent form's version. The booth keeps those that only it has."""
    files = [*booth.glob("panel.toml"), *study.glob("panel.toml")]
    if options := {key: value for file in files for key, value in read_toml(file).items()}:
        write_atomically(booth / "panel.toml", tomli_w.dumps(options))


def belongs_to(folder: Path, plan: Plan) -> bool:
    own = Plan.read(folder)
    return own is not None and own.study == plan.study


def update_booth(source: Path, booth: Path) -> None:
    """Bring a booth the list, freeze, guesses, amendments and withdrawals that `source` has.

    `source` is the study, or a copy of the booth's folder that the study has updated.
    """
    plan, name = Plan.require(source), read_local(booth).booth
    if not (name and belongs_to(booth, plan)) or read_local(source).booth not in ("", name):
        raise ForageLabError(f"{source} is neither the study of a booth in {booth} nor its copy.")
    with locked(booth):
        if plan.revision < Plan.require(booth).revision:
            raise ForageLabError(
                f"{source} has an older allocation list than {booth}, which keeps its own."
            )
        plan.write(booth)
        if frozen := Freeze.read(source):
            frozen.write(booth)
        Withdrawn.of(source).add_to(booth)
        here = {each.header.uuid for each in filed_sessions(booth)}
        add_amendments(booth, (a for a in Amendments.of(source).amendments if a.session in here))
        materials_of(plan.paradigm).send(source, booth)

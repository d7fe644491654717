"""Whether the saved protocol can run on the saved rig. The task itself is asked."""

from collections.abc import Sequence

from forage_lab.core.discovery import paradigm_named
from forage_lab.core.errors import ForageLabError
from forage_lab.core.monitors import window_size
from forage_lab.core.scene import Size
from forage_lab.panel.logic.study import StudyFolder
from forage_lab.study.materials import materials_of


def misfit(study: StudyFolder, screens: Sequence[Size]) -> str:
    """Why a session could not start on this computer's `screens`, or else nothing."""
    from forage_lab.runner.session import rehearsal_setup  # The panel starts sooner without it.

    try:
        protocol, rig = study.protocol(), study.rig()
        materials_of(protocol.paradigm).require_prepared(protocol)
    except ForageLabError:  # There is nothing to try yet, and its own page says why.
        return ""
    if rig.screen >= len(screens):
        return f"The participant's screen, number {rig.screen}, is not connected."
    try:
        screen = screens[rig.screen]
        setup = rehearsal_setup(protocol, rig, window_size(rig, screen), screen, study.path)
        paradigm_named(protocol.paradigm).task(setup)
    except ForageLabError as error:
        return str(error)
    return ""

"""Which places a study is given, and which of its steps comes next."""

import os

from forage_lab.core.scene import Size
from forage_lab.exchange.trials import import_trials
from forage_lab.panel.logic.fit import misfit
from forage_lab.panel.logic.steps import next_step, steps_of
from forage_lab.panel.logic.study import StudyFolder
from forage_lab.study.freezing import freeze
from tests.support.labs import SHORT, Lab, attend, new_study
from tests.support.sessions import RIG
from tests.support.studies import edit_header


def coming(folder):
    return next_step(steps_of(StudyFolder(folder)))


def states(folder):
    return {title: step.state for title, step in steps_of(StudyFolder(folder)).items()}


def test_the_steps_come_in_order(tmp_path):
    study = StudyFolder(tmp_path)
    assert coming(tmp_path) == "Protocol"
    study.protocol_file.write_text(SHORT)
    assert coming(tmp_path) == "Rig"
    study.rig_file.write_text(RIG)
    assert coming(tmp_path) == "Pilot"
    attend(tmp_path, kind="pilot")
    assert coming(tmp_path) == "Freeze"
    freeze(tmp_path)
    assert coming(tmp_path) == "Run"
    edit_header(attend(tmp_path), kind="real")
    assert coming(tmp_path) == "Run"
    study.remember(collection_finished=True)
    assert coming(tmp_path) == "Results"
    study.report_file.parent.mkdir()
    study.report_file.touch()
    assert set(states(tmp_path).values()) == {"done"}
    os.utime(study.report_file, (0, 0))
    assert steps_of(study)["Results"].caption == "Report is out of date"


def test_a_study_with_data_is_not_sent_back_to_optional_steps(tmp_path):
    study = new_study(tmp_path / "study")
    (study / "rig.toml").write_text(RIG)
    edit_header(attend(study), kind="real")
    assert (states(study)["Pilot"], states(study)["Freeze"]) == ("skipped", "skipped")
    assert coming(study) == "Run"
    (study / "protocol.toml").write_text("based_on = ")
    assert coming(study) == "Protocol"


def test_a_booth_needs_a_rig_and_the_coordinating_study_does_not(tmp_path):
    lab = Lab(tmp_path, "A", 1)
    assert (coming(lab.study), coming(lab["A"])) == ("Freeze", "Rig")
    assert "Freeze" not in states(lab["A"])
    for _ in range(3):  # One for each condition fills the plan.
        attend(lab["A"])
    lab.collect()
    assert coming(lab.study) == "Results"


def test_a_rig_that_cannot_show_the_display_is_not_ticked(tmp_path):
    study, screen = StudyFolder(new_study(tmp_path / "study")), Size(1366, 768)
    assert misfit(study, [screen]) == ""  # There is no rig yet.
    # The display needs 20.6 cm of height from 57 cm away, and 14.5 from 40. This screen has 17.
    study.rig_file.write_text("width_cm = 30\ndistance_cm = 57\nscreen = 0\n")
    assert "The display needs 26.0° × 20.7°" in misfit(study, [screen])
    assert next_step(steps_of(study, fits=False)) == "Rig"
    study.rig_file.write_text("width_cm = 30\ndistance_cm = 40\nscreen = 1\n")
    assert "not connected" in misfit(study, [screen])
    assert misfit(study, [Size(640, 480), screen]) == ""


def test_a_study_of_imports_has_nothing_to_run(tmp_path):
    (tmp_path / "theirs.csv").write_text("sub,search_time\nP1,5\nP2,6\n", encoding="utf-8")
    import_trials(tmp_path / "theirs.csv", tmp_path / "study")
    assert states(tmp_path / "study") == {"Protocol": "skipped", "Results": "open"}

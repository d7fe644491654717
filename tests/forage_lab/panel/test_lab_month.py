"""A lab's month in the real panel, on a 1366 × 768 screen, with real X input."""

import json
import shutil

import pytest

from forage_lab.analysis.dataset import load_study
from forage_lab.core.record import read_header, read_session
from forage_lab.panel.logic.recruitment import recruitment_rows
from forage_lab.panel.logic.roster import HEADINGS
from forage_lab.panel.logic.study import Options, StudyFolder
from forage_lab.study.amendments import Amendments
from forage_lab.study.collection import collect
from forage_lab.study.freezing import Freeze, freeze
from forage_lab.study.local import read_local, set_folders
from forage_lab.study.materials import study_protocol
from forage_lab.study.plan import Plan
from forage_lab.study.roster import open_places
from forage_lab.study.shared_copy import SharedCopy
from forage_maps.sets.editing import delete_target, targets_of
from forage_maps.sets.mapset import MapSet
from tests.support.desktop import Desktop, wait_for
from tests.support.labs import SHORT, Lab, attend, contents, new_study
from tests.support.mapsets import plain_map_set
from tests.support.panel import Panel, start_window_manager
from tests.support.sessions import RIG
from tests.support.studies import edit_header, events_of, write_events

HEAVY = {"PyQt6", "cv2", "psychopy", "pyglet", "pandas", "matplotlib"}


class LabPanel(Panel):
    def open(self, folder):
        self.ask(f"window().state.open_study(__import__('pathlib').Path({str(folder)!r}))")

    def of(self, page, expression):
        wait_for(lambda: page in self.ask("list(window().pages)"), page)
        return self.ask(f"(lambda page: {expression})(window().pages[{page!r}])")

    def rows(self, page, table="sessions.table"):
        cells = "[t.item(r, c).text() for c in range(t.columnCount())]"
        return self.of(page, f"(lambda t: [{cells} for r in range(t.rowCount())])(page.{table})")

    def click_in(self, page, widget, place):
        point = self.of(page, f"(lambda w: w.mapToGlobal({place}))(page.{widget})")
        self.desktop.click(*map(int, point.partition("(")[2].strip(")").split(",")))

    def select(self, page, text, table="sessions.table"):
        """Click the table's row that begins with `text`."""
        row = wait_for(
            lambda: [n for n, r in enumerate(self.rows(page, table)) if r[0] == text], text
        )[0]
        below_headings = "QPoint(0, w.horizontalHeader().height())"
        self.click_in(
            page, table, f"w.visualItemRect(w.item({row}, 0)).center() + {below_headings}"
        )
        wait_for(lambda: self.of(page, f"page.{table}.currentRow()") == row, f"row {text}")

    def check_fit(self):
        """The page and the sidebar show whole, and nothing heavy has been loaded for them."""
        bars = "(s.horizontalScrollBar(), s.verticalScrollBar())"
        areas = "(window()._stack.currentWidget(), window().sidebar.menu)"
        wait_for(
            lambda: not any(self.ask(f"[b.maximum() for s in {areas} for b in {bars}]")), "fit"
        )
        assert not HEAVY & {name.split(".")[0] for name in self.ask("list(sys.modules)")}


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    """One for all these tests, each of which opens its own study in it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("own")))
        with Desktop(1366, 768) as desktop:
            start_window_manager(desktop)
            yield LabPanel(desktop)


def test_the_keyboard_reaches_every_control_of_the_seven_places(panel, tmp_path):
    study = new_study(tmp_path / "study")
    (study / "rig.toml").write_text(RIG)
    attend(study, kind="pilot")
    panel.open(study)
    assert panel.ask("page_title()") == "Freeze"
    places = list(panel.places())
    assert places == ["Studies", "Protocol", "Rig", "Pilot", "Freeze", "Run", "Results"]
    for place in places:
        panel.ask(f"window().sidebar.buttons[{place!r}].setFocus()")
        panel.desktop.key("space")
        wait_for(lambda place=place: panel.ask("page_title()") == place, place)
        if place == "Results":
            pilot = wait_for(lambda: panel.rows("Results"))[0]
            assert (pilot[0], pilot[HEADINGS.index("Payment")]) == ("pilot001", "")
        assert "`" not in panel.text()
        assert panel.beyond_the_tab_key() == [], place
    panel.press("Replay")
    wait_for(lambda: panel.ask("page_title()") == "Replay")
    assert panel.beyond_the_tab_key() == []
    panel.press("Back")
    wait_for(lambda: panel.ask("page_title()") == "Results")


@pytest.mark.long
def test_a_simulated_cohort_has_its_report_and_stays_out_of_the_data(panel, tmp_path):
    study = new_study(tmp_path / "study")
    attend(study)
    panel.open(study)
    panel.press("Pilot")
    panel.of("Pilot", "page._size.setValue(3)")
    panel.press("Simulate and analyse")
    panel.wait_for_text("The report is in")
    (cohort,) = study.glob("simulations/*")
    assert panel.ask("opened")[-1] == str(cohort / "results" / "report.html")
    assert f"Study {study.name} (simulated)" in (cohort / "results/report.html").read_text("utf-8")
    simulated = load_study(cohort / ".sessions" / study.name)
    assert sorted(simulated.participants["condition"]) == ["25", "50", "75"]
    assert len(load_study(study).participants) == 1
    assert len(collect([study], tmp_path / "collected").sessions) == 1


def test_an_unplanned_session_in_a_chosen_condition_takes_no_place(panel, tmp_path):
    lab = Lab(tmp_path, "A", 1)
    Plan.read(lab.study).model_copy(update={"kind": "real"}).write(lab.study)
    lab.renew()
    edit_header(attend(lab["A"]), kind="real", forager=None)
    (lab["A"] / "rig.toml").write_text(RIG + "window_px = [1100, 700]\n")
    panel.open(lab["A"])
    panel.choose("Who", "Someone returns for an unplanned session")
    panel.type("Participant id", "A002")
    panel.wait_for_text("Give the id of a participant who has a session")
    panel.type("Participant id", "A001")
    panel.choose("Condition", "75")
    panel.wait_for_text("not randomised")
    panel.check_fit()
    panel.press("The participant has given informed consent")
    panel.press("Start session")
    panel.task_pid()
    wait_for(lambda: panel.ask("bool(window().state.feed)"), "the session")
    panel.ask("window().state.launch.process.kill()")
    panel.wait_for_text("The task died")
    header = read_header(lab["A"] / "sub-A001" / "ses-02")
    assert (header.kind, header.condition, header.place) == ("real", "75", None)
    panel.press("Next session")
    wait_for(lambda: panel.find(name="Condition", text="From the allocation list"))
    assert panel.find(name="Who", text="A new participant")


def test_a_rig_that_is_too_small_says_so_before_any_check(panel, tmp_path):
    study = new_study(tmp_path / "study")
    (study / "rig.toml").write_text("width_cm = 30\ndistance_cm = 57\nscreen = 0\n")
    panel.open(study)
    for place in ("Run", "Pilot", "Rig"):
        panel.press(place)
        wait_for(lambda place=place: panel.ask("page_title()") == place, place)
        panel.wait_for_text("Seat the participant closer")
        assert "field_deg" not in panel.text()
    assert panel.places()["Rig"] == "Cannot run the task"
    panel.type("Viewing distance (cm)", "40")
    panel.press("Save rig")
    wait_for(lambda: panel.places()["Rig"] == "Measured", "the tick")
    assert "Seat the participant closer" not in panel.text()


def test_planning_freezing_and_dealing_to_booths(panel, tmp_path):
    study, booth = new_study(tmp_path / "étude 1"), tmp_path / "étude 1-booth-A"
    panel.open(study)
    assert "Booths" not in panel.places()
    panel.press("Run")
    panel.press("Use several booths…")
    panel.type("Booths' names", "A, a")
    panel.press("Make the plan")
    panel.wait_for_text("a name of its own")
    panel.type("Booths' names", "A, B")
    panel.press("Make the plan")
    panel.wait_for_text("45 places were allocated")
    assert panel.find(text="Booths", button=True, checked=True)
    assert wait_for(lambda: panel.rows("Booths", "recruitment.table")) == [
        [condition, "0 of 15", "0", "15"] for condition in ("25", "50", "75")
    ]
    panel.type("To booth", "C")
    panel.press("Move")
    panel.wait_for_text("Places moved: 24")
    assert {place.booth for place in open_places(study)} == {"B", "C"}

    panel.press("Freeze")
    panel.type("Further exclusions", "Anyone over 35.")
    panel.press("Freeze the study")
    panel.wait_for_text("Now renew each booth's folder")
    frozen, methods = Freeze.read(study), panel.of("Freeze", "page.methods.toPlainText()")
    assert frozen.hash in panel.text()
    assert "Further exclusion rules: Anyone over 35." in methods
    assert "`" not in panel.text()
    assert panel.of("Freeze", "len(page.picture.scene.shapes)") == 1
    assert not panel.find(text="Freeze the study", enabled=True)
    panel.check_fit()

    panel.press("Booths")
    panel.press("Make or renew")
    panel.wait_for_text("Its next id is A001")
    assert (read_local(booth).booth, Freeze.read(booth)) == ("A", frozen)
    assert panel.of("Booths", "page.sources.toPlainText()") == str(booth)
    panel.check_fit()


def test_a_booth_that_differs_starts_only_once_that_is_accepted(panel, tmp_path):
    lab = Lab(tmp_path, "AB", 2)
    Plan.read(lab.study).model_copy(update={"kind": "real"}).write(lab.study)
    freeze(lab.study)
    lab.renew()
    (lab["B"] / "protocol.toml").write_text(SHORT.replace("30", "45"))
    rig = "width_cm = 100\ndistance_cm = 45\nscreen = 0\nwindow_px = [900, 700]\n"
    (lab["B"] / "rig.toml").write_text(rig)
    listed = open_places(lab["B"])[0]
    panel.open(lab["B"])
    panel.press("Rig")
    panel.type("Backup folder", "backup")
    panel.press("Save folders")
    panel.wait_for_text("Give the folder's full path")
    panel.type("Backup folder", f'"{tmp_path / "backup"}"')
    panel.press("Save folders")
    panel.wait_for_text("Shared folder: none")
    assert "full path" not in panel.text()
    assert read_local(lab["B"]).backup == str(tmp_path / "backup")
    panel.check_fit()

    panel.press("Run")
    panel.wait_for_text("goal_points is 45; frozen as 30.")
    assert wait_for(lambda: panel.rows("Run", "form.recruitment.table"))[0] == [
        "25",
        "0 of 1",
        "0",
        "1",
    ]
    panel.type("Experimenter", "KL")
    panel.type("Consent form version", "2b")
    panel.press("The participant has given informed consent")
    wait_for(lambda: panel.of("Run", "page.form._consent.isChecked()"))
    assert not panel.find(text="Start session", enabled=True)
    panel.check_fit()
    panel.press("Run it all the same")
    panel.press("Start session")
    panel.task_pid()
    wait_for(lambda: panel.ask("bool(window().state.feed)"), "the session")
    panel.ask("window().state.launch.process.kill()")
    panel.wait_for_text("The task died")
    header = read_header(lab["B"] / "sub-B001" / "ses-01")
    assert (header.place, header.condition) == (listed.number, listed.condition)
    assert (header.experimenter, header.consent) == ("KL", "2b")
    assert header.deviations == ["goal_points is 45; frozen as 30."]
    assert not panel.of("Run", "page.form._accept.isChecked()")


def test_collecting_amending_and_withdrawing(panel, tmp_path):
    lab, page = Lab(tmp_path, "AB", 2), "Results"
    first = read_header(attend(lab["A"], demographics={"age": "230"}))
    attend(lab["B"])
    panel.open(lab.study)
    panel.press("Booths")
    sources = "\n".join(map(str, lab.booths.values()))
    panel.of("Booths", f"page.sources.setPlainText({sources!r})")
    panel.press("Collect")
    panel.wait_for_text("Sessions: 2")
    counted = wait_for(lambda: panel.rows("Booths", "recruitment.table"))
    assert sum(int(row[1].removesuffix(" of 2")) for row in counted) == 2

    panel.press(page)
    panel.select(page, "A001")
    panel.press("Amend")
    panel.wait_for_text("An amendment needs a reason")
    panel.type("Reason", "fire alarm")
    panel.press("Amend")
    wait_for(lambda: panel.rows(page)[1][-1] == "by amendment (fire alarm)", "the table")
    assert [p.condition for p in open_places(lab.study) if p.reissued] == [first.condition]
    for action, value, said in [
        ("Correct age", "23", "age 23\n"),
        ("Reinstate", "", "A001: Exclusion lifted"),
        ("Correct the id", "A010", "A001: Id corrected to A010"),
    ]:
        panel.of(page, f"page.sessions.amending.action.setCurrentText({action!r})")
        if value:
            panel.type("Value", value)
        panel.type("Reason", "typo")
        panel.press("Amend")
        panel.wait_for_text(said)
    wait_for(lambda: panel.rows(page)[1][0] == "A010", "the corrected id")
    assert panel.rows(page)[1][-1] == ""
    assert len(Amendments.of(lab.study).about(first)) == 4

    before = contents(lab.study)
    panel.of(page, "page._exporter.outcome.say('What an export says.\\n' * 7)")
    panel.check_fit()
    panel.press("Withdraw…")
    panel.wait_for_text("Erase the data of A010?")
    panel.check_fit()
    panel.select(page, "B001")
    assert not panel.find(text="Erase permanently")
    assert contents(lab.study) == before
    panel.select(page, "A010")
    panel.press("Withdraw…")
    panel.press("Erase permanently")
    panel.wait_for_text(f"The copy in {lab['A']}")
    assert [row[0] for row in panel.rows(page)] == ["B001"]
    assert [path.name for path in lab.study.glob("sub-*")] == ["sub-B001"]
    panel.check_fit()


def test_a_blind_tally_has_only_totals(tmp_path):
    lab = Lab(tmp_path, "AB", 3)
    attend(lab["A"])
    attend(lab["A"], finish=False)
    assert recruitment_rows(lab["A"], hide_conditions=True) == [("All", "1 of 6", 1, 4)]


def test_renewing_a_booth_keeps_its_consent_version(tmp_path):
    lab = Lab(tmp_path, "A", 1)
    StudyFolder(lab["A"]).remember(consent="2b")
    StudyFolder(lab.study).remember(hide_conditions=True)
    lab.renew()
    assert StudyFolder(lab["A"]).options() == Options(hide_conditions=True, consent="2b")


def test_watching_two_booths_until_contact_is_lost(panel, tmp_path):
    lab, shared = Lab(tmp_path, "AB", 2), tmp_path / "shared"
    set_folders(lab.study, shared=str(shared))
    over, running = attend(lab["A"]), attend(lab["B"])
    events = events_of(running)
    last = max(n for n, event in enumerate(events) if event["type"] == "prediction")
    write_events(running, events[: last + 1])
    SharedCopy(over, shared).step(ended=True)
    mirror = SharedCopy(running, shared)
    panel.open(lab.study)
    panel.press("Run")

    def states():
        return [row[:3] for row in panel.rows("Run", "watch.table")]

    expected = [["A", "A001 (simulated)", "Ended"], ["B", "B001 (simulated)", "Searching"]]
    wait_for(lambda: mirror.step(ended=False) or states() == expected, "both booths")
    before = contents(shared)
    panel.select("Run", "B", "watch.table")
    logged = [p["potential_value"] for p in read_session(running).trials[-1].all("prediction")]
    wait_for(lambda: panel.of("Run", "list(page.watch.view.value.curve.getData()[1])") == logged)
    panel.check_fit()

    panel.of("Run", "setattr(page.watch._watcher, '_lost_after', 1.5)")
    panel.wait_for_text("Lost contact with booth B")
    assert panel.rows("Run", "watch.table")[1][-1] == "–"
    assert contents(shared) == before
    shutil.rmtree(shared)
    panel.wait_for_text(f"Lost contact with {shared}")


@pytest.mark.parametrize(
    ("newer", "cause"),
    [
        ({"format_version": 2}, "Install a newer release"),
        ({"protocol": {"paradigm": "maze"}}, "maze"),
    ],
)
def test_a_booth_that_cannot_be_read_is_named_beside_the_others(panel, tmp_path, newer, cause):
    lab, shared = Lab(tmp_path, "AB", 2), tmp_path / "shared"
    set_folders(lab.study, shared=str(shared))
    for booth in "AB":
        SharedCopy(attend(lab[booth]), shared).step(ended=True)
    edit_header(next(shared.glob("A/*/")), **newer)
    panel.open(lab.study)
    panel.press("Run")
    panel.wait_for_text("Booth A cannot be followed.")
    assert cause in panel.text()
    wait_for(
        lambda: [row[0] for row in panel.rows("Run", "watch.table")] == ["B"], "the other booth"
    )


def test_mending_a_map_where_pilots_marked_in_vain(panel, tmp_path):
    maps, page = plain_map_set(tmp_path / "set", [1]), "Map editor"
    study = new_study(tmp_path / "study", "based_on = 'map-search-2'\nmaps = '../set'\nn_maps = 1")
    (missing,) = targets_of(maps, "plain-01")
    in_vain = {"type": "mark", "outcome": "false_alarm", "map_x": missing.x, "map_y": missing.y}
    for _ in range(2):  # What people would have logged had the set lacked that target.
        pilot = attend(study, kind="pilot")
        events = events_of(pilot)
        write_events(pilot, [e | in_vain if e["type"] == "click" else e for e in events])
        edit_header(pilot, forager=None)
    delete_target(maps, "plain-01", 0).save()
    shared_set = contents(maps.folder)

    def saved():
        panel.press("Save")
        wait_for(lambda: not panel.ask("list(window().state.unsaved)"), "the save")
        return targets_of(MapSet.load(study / "maps" / "plain"), "plain-01")

    panel.open(study)
    panel.press(page)
    panel.press("Next place")
    panel.press("Add at the cross")
    (added,) = saved()
    assert (added.x, added.y) == pytest.approx((missing.x, missing.y), abs=1e-6)
    assert study_protocol(study).maps == str(study / "maps" / "plain")
    assert contents(maps.folder) == shared_set
    panel.check_fit()

    quarter_right = "w.rect().center() + QPoint(min(w.width(), w.height()) // 4, 0)"
    panel.click_in(page, "magnified", quarter_right)
    panel.press("Move it to the cross")
    (moved,) = saved()
    assert (moved.x, moved.y) == pytest.approx((added.x + 1 / 32, added.y), abs=0.001)
    panel.press("Delete it")
    panel.press("Undo")
    panel.wait_for_text("Targets: 1")
    panel.press("Next target")
    panel.press("Delete it")
    assert saved() == ()
    panel.type("Reason", "it was no target")
    panel.press("Rescore sessions")
    panel.wait_for_text("Sessions rescored: 2")
    assert {each.reason for each in Amendments.of(study).amendments} == {"it was no target"}

    panel.press("Circle")
    wait_for(lambda: panel.find(text="Circle", checked=True))
    panel.of(page, "page.whole.setFocus()")
    for key in ("space", "Left", "Left", "space"):  # The centre, and then a point on the edge.
        panel.desktop.key(key)
    (drawn,) = saved()
    assert (drawn.x, drawn.radius) == pytest.approx((moved.x, 2 / 64), abs=0.001)


@pytest.mark.long
def test_the_self_test_lists_its_checks_and_the_one_that_failed(panel, tmp_path):
    study = new_study(tmp_path / "study")
    (study / "rig.toml").write_text("width_cm = 20\ndistance_cm = 100\nscreen = 0\n")
    panel.open(study)
    panel.press("Rig")
    panel.press("Save and self-test")
    panel.wait_for_text("This computer is not ready")
    panel.wait_for_text("Rig (pass)")
    assert "Session (fail)" in panel.text()
    panel.check_fit()


def test_power_shows_its_table_and_plot_until_the_protocol_changes(panel, tmp_path):
    study = new_study(tmp_path / "study", SHORT.replace("30", "300"))
    panel.open(study)
    panel.press("Pilot")
    for name, value in {"Largest total sample": "12", "Studies to simulate": "20"}.items():
        panel.type(name, value)
    panel.press("Estimate power")
    panel.wait_for_text("20 simulated studies")
    saved = json.loads((study / "power" / "power.json").read_text(encoding="utf-8"))
    assert saved["sample_sizes"][-1] == 12
    assert saved["summary"] in panel.text()
    assert "has changed" not in panel.text()
    assert panel.of("Pilot", "len(page.power.plot.scene.shapes)") == 1
    panel.check_fit()
    (study / "protocol.toml").write_text(SHORT)
    panel.press("Pilot")
    panel.wait_for_text("The protocol has changed since this estimate")

"""Reading a session as it grows, and saying why a task ended."""

import json
import shutil
import sys

import pytest

from forage_lab.core.catalog import load_protocol, summarise
from forage_lab.core.record import TrialEvents, event, read_session
from forage_lab.core.scene import Picture, Size, Text
from forage_lab.core.task import Setup
from forage_lab.panel.logic.commands import Messages
from forage_lab.panel.logic.feed import Feed
from forage_lab.panel.logic.preview import preview
from forage_lab.panel.logic.readings import Reading, waits_of
from forage_lab.panel.logic.roster import cells, roster_json
from forage_lab.runner.simulation import simulate
from tests.support.mapsets import plain_map_set
from tests.support.sessions import enrol


@pytest.fixture
def played(short_tl, tmp_path):
    return simulate(short_tl, tmp_path / "study", 1, seed=3)[0]


def test_a_log_read_in_torn_pieces_gives_what_the_whole_does(played):
    whole, log = read_session(played), played / "events.jsonl"
    content = log.read_bytes()
    log.write_bytes(b"")
    feed = Feed(played)
    for start in range(0, len(content), 997):
        with log.open("ab") as file:
            file.write(content[start : start + 997])
        feed.update()
        assert feed.summary == summarise(read_session(played, predictions=False))
    assert [trial.events for trial in feed.trials] == [trial.events for trial in whole.trials]
    assert (feed.outcome, feed.seconds_left) == ("completed", 0)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot remove an open log")
def test_the_feed_follows_a_runner_into_its_rescue_copy(short_tl, tmp_path):
    with enrol(tmp_path / "study", short_tl) as recorder:
        feed = Feed(recorder.folder)
        shutil.rmtree(tmp_path / "study")
        recorder.sync()
        feed.update(), feed.update()
        assert feed.folder == recorder.folder
        assert str(recorder.folder) in feed.notices[-1]


def test_a_log_without_a_forecast_shows_the_observer_from_the_last_find():
    trial = TrialEvents(
        [
            event("trial_start", 99, trial=1),
            event("search_start", 100),
            event("click", 104, outcome="hit"),
            event("click", 106, outcome="false_alarm"),
            event("prediction", 107, elapsed=7.0, predicted_stop=10.5),
            event("prediction", 111, elapsed=11.0, predicted_stop=10.5),
            event("search_end", 112, search_time=12.0, stop_time=6.5),
        ]
    )
    assert waits_of(trial) == (8.0, None, 6.5)
    countdowns = [Reading.of(trial, t).observer_countdown for t in (101, 107, 111, 112)]
    assert countdowns == ["–", "in 3.5 s", "0.5 s ago", "1.5 s earlier"]
    assert {Reading.of(trial, t).forecast_countdown for t in (101, 107, 112)} == {"–"}


@pytest.mark.parametrize("at_the_running_pace", [{}, {"predicted_stop": 20.0}])
def test_a_finished_trial_has_one_stop_for_the_observer(at_the_running_pace):
    """The last prediction came before the find at 7.2 s, from which the observer waits 6 s."""
    trial = TrialEvents(
        [
            event("trial_start", 99, trial=1),
            event("search_start", 100),
            event("prediction", 107, elapsed=7.0, predicted_stop=5.0),
            event("click", 107.2, outcome="hit"),
            event("search_end", 107.4, search_time=7.4, stop_time=6.0, **at_the_running_pace),
        ]
    )
    reading = Reading.of(trial, 108)
    assert reading.observer_stop == pytest.approx(13.2)
    assert reading.observer_countdown == "5.8 s later"
    assert waits_of(trial) == pytest.approx((0.2, None, 6.0))


def test_the_forecast_counts_down_and_is_then_judged_as_it_stood_at_the_last_find():
    left = {"forecast_left": 3.0, "forecast_left_low": 0.5, "forecast_left_high": 6.0}
    wait = {"forecast_wait": 5.0, "forecast_low": 2.0, "forecast_high": 9.0}
    trial = TrialEvents(
        [
            event("trial_start", 99, trial=1),
            event("search_start", 100),
            event("mark", 104, outcome="hit"),
            event("prediction", 107, elapsed=7.0, **left),
            event("search_end", 112, search_time=12.0, predicted_stop=10.5, **wait),
        ]
    )
    during, after = Reading.of(trial, 107), Reading.of(trial, 112)
    assert (during.forecast, during.forecast_countdown) == ((10, 7.5, 13), "in 3.0 s (0.5–6.0)")
    assert (after.forecast, after.forecast_countdown) == ((9, 6, 13), "3.0 s earlier")
    assert waits_of(trial) == (8.0, 5.0, 6.5)


def test_the_time_left_in_a_session_follows_the_forecast_of_the_search_under_way(played):
    log = played / "events.jsonl"
    events = read_session(played).events
    last = [event for event in events if event["type"] == "prediction"][-1]

    def seconds_left(forecast_left):
        so_far = [*events[: events.index(last)], last | {"forecast_left": forecast_left}]
        log.write_text("".join(json.dumps(event) + "\n" for event in so_far))
        return Feed(played).seconds_left

    assert seconds_left(50.0) - seconds_left(10.0) == pytest.approx(40)


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        ('{"kind":"error","text":"No room.\\n  Free some."}\n', "No room.\n  Free some."),
        ("Traceback (most recent call last):\n  File x\nMemoryError: full\n", "MemoryError: full"),
        ("Fatal Python error: Segmentation fault\n\nThread 1", "It crashed: Segmentation fault."),
        ("2 maps have no guesses\n", "The process was ended from outside (exit code -9)"),
    ],
)
def test_the_cause_of_an_end_is_told_from_standard_error(said, cause):
    assert Messages(said).cause(-9).startswith(cause)


def test_a_power_cut_is_suggested_only_if_the_panel_did_not_see_the_process_end():
    assert "lost power" in Messages("").cause(None)
    assert "lost power" not in Messages("").cause(-9)


def test_the_roster_lists_an_unreadable_session_and_can_hide_conditions(played):
    study = played.parents[1]
    (study / "sub-007" / "ses-01").mkdir(parents=True)
    (study / "sub-007" / "ses-01" / "session.json").write_text("{")
    good, spoilt = json.loads(roster_json(study, lambda done, total: None))
    words = cells(good, hide_conditions=True)
    assert (words["Condition"], words["Status"]) == ("hidden", "completed")
    assert words["Payment"] == "10.00 USD"
    words = cells(spoilt, hide_conditions=False)
    assert (words["Participant"], words["Quality"]) == ("007", "fail")


@pytest.mark.parametrize("preset", ["tl-search", "map-search-1", "map-guess"])
def test_the_preview_runs_from_the_instructions_to_a_display(preset, tmp_path):
    maps = [f"maps={plain_map_set(tmp_path, [1, 2]).folder}"] if "map" in preset else []
    protocol = load_protocol(preset, maps)
    scenes = preview(Setup(protocol, protocol.groups[0], 0, Size(1920, 1080), 36.0))
    titles = [s.text for scene in scenes for s in scene.shapes if isinstance(s, Text)]
    assert protocol.text.press_space in titles
    assert isinstance(scenes[-1].shapes[0], Picture)

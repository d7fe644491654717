import numpy as np
import pytest

from forage_items.task.trials import read_trials
from forage_lab.core.catalog import load_protocol, summarise
from forage_lab.core.record import Command, Recorder, read_session, send_command
from forage_lab.core.scene import Circle, Text
from forage_lab.core.script import Click, Key
from forage_lab.runner.simulation import simulate
from tests.support.sessions import enrol, of_type, play

# Two targets in every display, so that a test knows what it will find.
TWO_TARGETS = ["conditions={two={target_counts=[0.0, 0.0, 1.0]}}", "practice_points=15"]


def two_targets(*settings):
    return load_protocol("tl-search", [*TWO_TARGETS, "goal_points=60", *settings])


def at(t, place):
    return Click(t, place["x"], place["y"])


def targets(start, wanted=True):
    return [item for item in start["items"] if item["target"] == wanted]


def finds_one(event):
    if event["type"] == "search_start":
        return [at(2.2, targets(event)[0]), at(5.0, event["done_button"])]
    return None


def test_each_kind_of_click(tmp_path):
    def react(event):
        if event["type"] != "search_start":
            return None
        target, distractor = targets(event)[0], targets(event, False)[0]
        right = Click(4.5, **{k: targets(event)[1][k] for k in "xy"}, button="right")
        presses = [at(1, target), at(2, target), at(3, distractor), Click(4, 1, 1), right]
        return [*presses, at(6, event["done_button"])]

    session, _ = play(enrol(tmp_path, two_targets()), react)
    outcomes = [click["outcome"] for click in session.trials[0].all("click")]
    assert outcomes == ["hit", "repeat", "false_alarm", "background"]
    trial = read_trials(session)[1]
    assert (trial.find_times, trial.false_alarms, trial.giving_up_time) == ((1,), 1, 5)
    assert trial.exclusion == "false alarm"
    assert summarise(session).exclusion == "false alarms on 25% or more of trials"


def test_blocks_points_and_timing(tmp_path):
    session, _ = play(enrol(tmp_path, two_targets()), finds_one)
    scores = [(end["block"], end["points"]) for end in of_type(session, "search_end")]
    assert scores == [(0, 15), (1, 15), (1, 30), (1, 45), (1, 60)]
    gaps = [(trial.intertrial_time, trial.gap_time) for trial in read_trials(session)]
    assert gaps == [(None, None), (3, 3.5), (3, 3.5), (3, 3.5), (None, None)]
    assert (session.status(), summarise(session).exclusion) == ("completed", None)


def test_nothing_tells_right_from_wrong_before_done(tmp_path):
    def searched(wanted):
        def react(event):
            return [at(1, targets(event, wanted)[0])] if event["type"] == "search_start" else None

        _, stage = play(enrol(tmp_path / str(wanted), two_targets()), react)
        return stage.scenes[-1].shapes

    (right, wrong), *others = (
        pair for pair in zip(searched(True), searched(False), strict=True) if pair[0] != pair[1]
    )
    assert not others
    assert isinstance(right, Circle)
    assert (right.radius, right.fill) == (wrong.radius, wrong.fill)


def test_the_observer_steps_every_half_second_with_the_running_rate(tmp_path):
    session, _ = play(enrol(tmp_path, two_targets()), finds_one)
    second = session.trials[1]
    predictions, onset = second.all("prediction"), second.first("search_start")["t"]
    assert [p["t"] - onset for p in predictions] == pytest.approx(np.arange(0, 5, 0.5))
    assert [p["found"] for p in predictions] == [0] * 5 + [1] * 5
    assert predictions[0]["rate"] == pytest.approx((1 + 0.044 * 120) / (5 + 3 + 120))
    assert predictions[-1]["potential_value"] == pytest.approx(1 / 39 / 0.25)
    assert predictions[-1]["posterior"] == [0, 0, 1]


def test_a_double_click_on_done_does_not_reach_the_next_display(tmp_path):
    def react(event):
        presses = finds_one(event)
        return presses and [*presses, *(at(t, event["done_button"]) for t in (5.1, 7.99, 8.45))]

    session, _ = play(enrol(tmp_path, two_targets("practice_points=0")), react)
    assert [trial.search_time for trial in read_trials(session)] == [5] * 4


def test_the_trial_that_passes_the_time_limit_runs_to_its_end(tmp_path):
    session, _ = play(enrol(tmp_path, two_targets("time_limit_min=0.35")), finds_one)
    assert [trial.search_time for trial in read_trials(session)] == [5, 5, 5]
    assert session.status() == "time_limit"
    assert summarise(session).exclusion == "did not finish in 0.35 minutes"


def test_declining_to_stop_keeps_the_trial_and_stops_the_clock(tmp_path):
    def react(event):
        if event["type"] == "search_start" and event["trial"] == 2:
            dialog = [Key(1, "escape"), at(2, targets(event)[1]), Key(31, "n")]
            return [*dialog, at(32, targets(event)[0]), at(35, event["done_button"])]
        return finds_one(event)

    session, _ = play(enrol(tmp_path, two_targets()), react)
    trial = read_trials(session)[1]
    assert (trial.find_times, trial.search_time, trial.exclusion) == ((2,), 5, "interrupted")
    assert of_type(session, "continue")[0]["paused_for"] == 30
    assert session.status() == "completed"


def test_resume_keeps_score_and_clock_and_skips_the_broken_display(tmp_path):
    def stops(event):
        if event["type"] == "search_start" and event["trial"] == 4:
            return [at(1, targets(event)[0]), Key(2, "escape"), Key(9, "y")]
        return finds_one(event)

    stopped, _ = play(enrol(tmp_path, two_targets()), stops)
    assert (stopped.status(), summarise(stopped).points) == ("stopped", 30)
    session, _ = play(Recorder(stopped.folder), finds_one)
    assert session.events[: len(stopped.events)] == stopped.events
    (resume,) = of_type(session, "session_resume")
    assert (resume["t"], resume["broken_trial"]) == (stopped.duration, 4)
    assert [t.flaw for t in read_trials(session)] == [None, None, None, "broken", None, None]
    assert len({start["cloud_seed"] for start in of_type(session, "search_start")}) == 6
    assert summarise(session).points == 60


def test_a_pause_waits_for_the_end_of_the_trial(tmp_path):
    recorder = enrol(tmp_path, two_targets())

    def react(event):
        if event["type"] == "search_start" and event["trial"] == 2:
            send_command(recorder.folder, Command(name="note", text="=sneezed"))
            send_command(recorder.folder, Command(name="pause"))
        return [Key(20, "f8")] if event["type"] == "pause" else finds_one(event)

    session, stage = play(recorder, react)
    (pause,), (resumed,) = of_type(session, "pause"), of_type(session, "continue")
    assert session.trials[1].first("search_end")["t"] < pause["t"] == resumed["t"]
    assert resumed["paused_for"] == pytest.approx(20, abs=0.3)
    assert of_type(session, "note")[0]["text"] == "=sneezed"
    assert [trial.flaw for trial in read_trials(session)] == [None] * 5
    assert any(isinstance(s, Text) and s.text == "Paused" for v in stage.scenes for s in v.shapes)


@pytest.mark.parametrize("people", [3, pytest.param(45, marks=pytest.mark.long)])
def test_ideal_participants_show_the_papers_crossover(tmp_path, people):
    waits = {}
    for folder in simulate(load_protocol("tl-search"), tmp_path, people, "ideal", seed=1):
        for trial in read_trials(read_session(folder, predictions=False)):
            if not trial.exclusion:
                waits.setdefault((trial.found, trial.condition), []).append(trial.giving_up_time)
    mean = {cell: np.mean(times) for cell, times in waits.items()}
    assert mean[0, "75"] > mean[0, "50"] > mean[0, "25"]
    assert mean[1, "25"] > mean[1, "50"] > mean[1, "75"]


def test_an_ideal_participant_leaves_when_the_live_observer_says(tmp_path, short_tl):
    for folder in simulate(short_tl, tmp_path, 3, "ideal", seed=2):
        for trial in read_trials(read_session(folder)):
            assert trial.giving_up_time == pytest.approx(trial.live_stop_time, abs=1e-5)


@pytest.mark.parametrize("forager", ["human-like", "homogeneity", "giving-up-time", "random"])
def test_a_seed_repeats_a_simulated_session(tmp_path, short_tl, forager):
    first, second = (
        read_session(simulate(short_tl, tmp_path / name, 1, forager, seed=3)[0]) for name in "ab"
    )
    assert (first.header.kind, first.header.forager) == ("simulated", forager)
    assert first.status() == "completed"
    assert first.events[1:-1] == second.events[1:-1]

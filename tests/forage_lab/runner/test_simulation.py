"""Simulations on several cores."""

import os
import subprocess
import sys
import time
from functools import partial

import pytest

from forage_lab.core import workers
from forage_lab.core.catalog import load_protocol
from forage_lab.core.errors import ForageLabError
from forage_lab.core.record import read_session
from forage_lab.runner.simulation import simulate
from forage_lab.runner.stage import VirtualStage
from forage_lab.study.folders import session_folders
from tests.support.desktop import wait_for

SHORT = ("practice_points=15", "goal_points=60")


@pytest.fixture
def eager_workers(monkeypatch):
    monkeypatch.setattr(workers, "WORTH_A_WORKER_S", 1e-9)


def played(folders):
    sessions = [read_session(folder) for folder in folders]
    return [
        (s.header.participant, s.header.session, s.header.condition, s.header.seed, event)
        for s in sessions
        for event in ({**each, "clock": ""} for each in s.events)
    ]


def test_the_sessions_are_the_same_on_any_number_of_cores(tmp_path, eager_workers):
    protocol, reports = load_protocol("tl-search", (*SHORT, "sessions=2")), []
    alone = simulate(protocol, tmp_path / "one", 6, seed=4, jobs=1)
    shared = simulate(
        protocol, tmp_path / "two", 6, seed=4, jobs=2, progress=lambda *r: reports.append(r)
    )
    assert shared == session_folders(tmp_path / "two")
    assert len(shared) == 12
    assert played(shared) == played(alone)
    assert reports == sorted(reports)
    assert reports[-1] == (12, 12)


def test_a_short_simulation_starts_no_worker(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "start_workers", lambda count: pytest.fail("A worker started."))
    assert len(simulate(load_protocol("tl-search", SHORT), tmp_path, 2, jobs=2)) == 2


def test_ctrl_c_ends_the_whole_simulation_and_not_just_one_session(tmp_path, monkeypatch):
    def interrupt(self, scene):
        raise KeyboardInterrupt

    monkeypatch.setattr(VirtualStage, "prepare", interrupt)
    with pytest.raises(KeyboardInterrupt):
        simulate(load_protocol("tl-search", SHORT), tmp_path, 3)
    assert [read_session(folder).status() for folder in session_folders(tmp_path)] == ["stopped"]


@pytest.mark.parametrize(
    ("failure", "message"),
    [(partial(os._exit, 1), "worker process stopped"), (partial(load_protocol, "none"), "none")],
)
def test_a_failure_in_a_worker_is_reported_and_stops_the_rest(eager_workers, failure, message):
    parent, done_here = os.getpid(), []

    def task():
        if os.getpid() != parent:
            failure()
        done_here.append(time.sleep(0.01))

    with pytest.raises(ForageLabError, match=message):
        workers.share_out([task] * 10_000, 2, lambda done, total: None)
    assert len(done_here) < 9_999


def test_a_script_without_a_main_guard_is_run_only_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, time\n"
        "from forage_lab.core import workers\n"
        "workers.WORTH_A_WORKER_S = 1e-9\n"
        "print('begun', flush=True)\n"
        "parent, joined, limit = os.getpid(), __file__ + '.joined', time.time() + 120\n"
        "def task():\n"
        "    while os.getpid() == parent and not os.path.exists(joined) and time.time() < limit:\n"
        "        time.sleep(0.01)\n"
        "    open(joined, 'a').close()\n"
        "    return os.getpid()\n"
        "print(len(set(workers.share_out([task] * 8, 2, lambda done, total: None))))\n"
    )
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert ran.stdout.split() == ["begun", "2"]


def test_ctrl_c_does_not_wait_for_tasks_that_may_break_off(eager_workers, tmp_path):
    parent, begun = os.getpid(), tmp_path / "begun"

    def task():
        if os.getpid() != parent:
            begun.touch()
            time.sleep(3600)
        wait_for(begun.exists, "the worker's task")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        workers.share_out([task] * 4, 2, lambda done, total: None, may_break_off=True)

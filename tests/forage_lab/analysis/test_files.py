"""The files that `analyze` writes."""

import csv
import json
import re
import subprocess
import sys

import pandas as pd
import pytest

from forage_lab.analysis.report.analyze import analyze
from forage_lab.core.errors import ForageLabError
from forage_lab.core.outputs import publishing
from forage_lab.study.derived import ANALYSIS
from tests.support.studies import clone, crash_in_trial, events_of, write_events

NOTE = '=1+1, "fine" <b>naïve</b> & Γ\nsecond line'


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def out(tmp_path_factory, tl_sessions):
    """The command's results for four people with awkward ids and notes."""
    root = tmp_path_factory.mktemp("files")
    for source, name in zip(tl_sessions, ["007", "7", "NA", "1e3"], strict=False):
        folder = clone(source, root / "study", name, demographics={"Age": "23", "job": "@home"})
    write_events(folder, [*events_of(folder), {"type": "note", "t": 900.0, "text": NOTE}])
    before = contents(root / "study")
    command = ["-X", "importtime", "-m", "forage_lab", "analyze", "study", "--out", "out"]
    run = subprocess.run([sys.executable, *command], cwd=root, capture_output=True, check=True)
    assert b"report.html" in run.stdout
    assert not re.search(rb"\| +(psychopy|pyglet|PyQt\d|PySide\d)\b", run.stderr)
    assert contents(root / "study") == before
    return root / "out"


def test_the_trials_have_their_public_columns(out):
    public = {"participant", "condition", "practice", "excluded", "found", "search_time"}
    assert public | {"giving_up_time", "ideal_stop_time"} <= set(pd.read_csv(out / "trials.csv"))


def test_every_column_has_a_unit_and_a_meaning(out):
    entries = rows_of(out / "dictionary.csv")
    tables = {path.stem for path in out.glob("*.csv")} - {"dictionary"}
    written = {(table, column) for table in tables for column in rows_of(out / f"{table}.csv")[0]}
    assert {"participants", "trials", "finds"} <= tables
    assert written == {(entry["table"], entry["column"]) for entry in entries}
    assert all(entry["unit"] and entry["meaning"] for entry in entries)


def test_typed_text_stays_text(out):
    people = {row["participant"]: row for row in rows_of(out / "participants.csv")}
    assert set(people) == {"007", "7", "NA", "1e3"}
    assert people["1e3"]["notes"] == "'" + NOTE
    assert people["7"]["demographic_job"] == "'@home"
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;naïve&lt;/b&gt; &amp; Γ" in page


def test_the_report_needs_nothing_but_itself(out):
    page = (out / "report.html").read_text(encoding="utf-8")
    links = re.findall(r'(?:src|href)="([^"]{1,60})', page)
    anchors = {f"#{name}" for name in re.findall(r' id="([^"]+)"', page)}
    assert all(link.startswith("data:") or link in anchors for link in links)
    assert page.count("<img") == len(list(out.glob("figures/*.png"))) >= 4
    assert "47.5 cm wide at 60 cm" in page
    assert "A main block ended after 600 points." in page
    assert "(2012) in its procedure" in page
    assert "goal_points" not in page
    assert "Simulated data" not in page


def test_results_are_strict_json_and_each_figure_comes_in_two_formats(out):
    results = json.loads((out / "results.json").read_bytes(), parse_constant=pytest.fail)
    assert results["cohorts"]["tl-search"]["sections"]["participants"]["sessions"] == 4
    for name in ("figure-2", "figure-3", "observed-vs-predicted", "potential-value"):
        assert (out / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
        assert (out / f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")


def test_an_unfinished_session_is_shown_and_replaces_earlier_results(tmp_path, tl_sessions):
    folder = clone(tl_sessions[0], tmp_path / "study", "001")
    crash_in_trial(folder, 30)
    again, steps = tmp_path / "out", []
    (again / "figures").mkdir(parents=True)
    for name in ("figures/mine.png", "mine.csv"):
        (again / name).write_bytes(b"")
    with publishing(again, ANALYSIS) as draft:
        (draft / "figures").mkdir()
        (draft / "figures/old.png").write_bytes(b"")

    page = analyze(folder, again, lambda *step: steps.append(step)).read_text(encoding="utf-8")
    assert page.index("Session quality: fail") < page.index("Main findings")
    assert "leaves this session out (did not finish)" in page
    assert "With nothing found, search lasted" in page
    assert steps == sorted(set(steps))
    assert steps[-1] == (100, 100)
    assert not (again / "figures/old.png").exists()
    assert (again / "figures/mine.png").exists()
    assert (again / "mine.csv").exists()


def test_results_are_never_written_into_a_record(tl_sessions):
    for inside in (tl_sessions[0], tl_sessions[0] / "results" / "today"):
        with pytest.raises(ForageLabError, match="another --out"):
            analyze(tl_sessions[0], inside)

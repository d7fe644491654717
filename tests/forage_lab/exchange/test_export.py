import json
import shutil
import zipfile

import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

from forage_lab.analysis.dataset import load_study
from forage_lab.cli import app
from forage_lab.core.catalog import load_protocol
from forage_lab.core.errors import ForageLabError
from forage_lab.exchange.export import export_study, workbook
from forage_lab.exchange.export.labels import unique_labels
from forage_lab.exchange.trials import import_trials
from forage_lab.runner.simulation import simulate
from forage_lab.study.amending import exclude
from tests.support.bids import validator_errors
from tests.support.mapsets import plain_map_set

SHORT_TL = ["practice_points=15", "goal_points=60"]
SECRETS = {
    "created": "2031-04-05T10:00:00.000+00:00",
    "machine": "SECRET-PC",
    "experimenter": "Dr SECRET",
    "booth": "SECRET-booth",
}
ANSWERS = {"Age": "23", "Gender": '=HYPERLINK("x")', "Hand": "left\tor\n\x07right", "Sight": "#N/A"}


def edit_header(session, **changes):
    path = session / "session.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes), encoding="utf-8")


def read_tsv(path):
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)


def all_text(path):
    if path.is_dir():
        files = [file for file in path.rglob("*") if file.is_file()]
        return "".join(f"{f.relative_to(path)}{f.read_text(encoding='utf-8')}" for f in files)
    with zipfile.ZipFile(path) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


@pytest.fixture(scope="module")
def tl_study(tmp_path_factory):
    """Simulated sessions whose headers are edited to stand in for people's, and one that is not."""
    study = tmp_path_factory.mktemp("studies") / "tl"
    sessions = simulate(load_protocol("tl-search", SHORT_TL), study, 5, seed=1)
    for session, name in zip(sessions, ["007", "P_01", "P01", "P-01"], strict=False):
        answers = ANSWERS | {"Date of birth": "SECRET", "E-mail": "SECRET"}
        edit_header(
            session, participant=name, kind="real", forager=None, demographics=answers, **SECRETS
        )
        with (session / "events.jsonl").open("a", encoding="utf-8") as log:
            log.write('{"type": "note", "t": 9999, "text": "SECRET cough"}\n')
    exclude(study, "P01", "SECRET reason")
    broken = sessions[3] / "events.jsonl"
    lines = broken.read_text(encoding="utf-8").splitlines(keepends=True)
    onset = next(n for n, line in enumerate(lines) if "search_start" in line)
    broken.write_text("".join(lines[: onset + 1]), encoding="utf-8")
    return study


@pytest.fixture(scope="module")
def map_study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("SECRET-drive")
    plain_map_set(folder / "plain", [3, 0, 5])
    for preset in ("map-search-1", "map-guess"):
        protocol = load_protocol(preset, [f"maps={(folder / 'plain').as_posix()}"])
        simulate(protocol, folder / "maps", 2, seed=1)
    return folder / "maps"


@pytest.fixture(scope="module")
def tl_bids(tl_study):
    return export_study(tl_study, "bids", tl_study.parent / "bids").path


def test_the_tl_export_passes_the_bids_validator(tl_bids):
    assert validator_errors(tl_bids) == []


def test_the_validator_does_notice_a_fault(tl_bids, tmp_path):
    shutil.copytree(tl_bids, tmp_path / "bids")
    next((tmp_path / "bids").rglob("*_events.tsv")).write_text("duration\n1\n", encoding="utf-8")
    assert validator_errors(tmp_path / "bids")


def test_the_map_export_passes_the_bids_validator(map_study, tmp_path):
    dataset = export_study(map_study, "bids", tmp_path / "bids").path
    assert validator_errors(dataset) == []
    clicks = sum(len(read_tsv(path)) for path in dataset.rglob("*acq-clicks_beh.tsv"))
    assert clicks == load_study(map_study).trials["clicks"].sum() > 0
    assert len(list(dataset.rglob("*mapguess*acq-trials_beh.tsv"))) == 2


def test_several_cohorts_with_the_same_ids_stay_apart(tl_study, map_study, tmp_path):
    study = tmp_path / "all"
    shutil.copytree(tl_study, study / "tl")
    shutil.copytree(map_study, study / "maps")
    (tmp_path / "theirs.csv").write_text("sub,search_time\n007,5\nÅ 1,6\n山,7\n", encoding="utf-8")
    import_trials(tmp_path / "theirs.csv", study)
    dataset = export_study(study, "bids", tmp_path / "bids", private=True).path
    people = read_tsv(dataset / "participants.tsv")
    assert sorted(people.loc[people["source_id"] == "007", "kind"]) == ["imported", "real"]
    assert len(people) == 4 + 4 + 3
    assert validator_errors(dataset) == []
    assert export_study(study, "xlsx", tmp_path).path.name == "all-partly-simulated.xlsx"


def test_labels_never_collide_and_valid_ids_keep_theirs(tl_bids):
    people = read_tsv(tl_bids / "participants.tsv").set_index("source_id")["participant_id"]
    expected = {"007": "sub-007", "P01": "sub-P01", "P-01": "sub-P01x2", "P_01": "sub-P01x3"}
    assert people.to_dict() == expected
    names = ["a_1", "A1", "a1", "a1x2", "7", "007", "_", "é"]
    labels = unique_labels(dict(enumerate(names))).values()
    assert len({label.lower() for label in labels if label.isascii() and label.isalnum()}) == 8


def test_bids_times_are_the_logs(tl_study, tl_bids):
    log = (tl_study / "sub-sim001/ses-01/events.jsonl").read_text(encoding="utf-8")
    events = [json.loads(line) for line in log.splitlines()]
    starts, ends = ([e for e in events if e["type"] == t] for t in ("search_start", "search_end"))
    stem = str(tl_bids / "sub-007/ses-01/beh/sub-007_ses-01_task-tlsearch")
    trials, timed = (
        pd.read_csv(f"{stem}_{name}.tsv", sep="\t") for name in ("acq-trials_beh", "events")
    )
    assert trials["search_time"].tolist() == pytest.approx([end["search_time"] for end in ends])
    onsets = timed.groupby("trial_type")["onset"].agg(list)
    assert onsets["search"] == pytest.approx([start["t"] for start in starts])
    assert len(onsets["find"]) == sum(end["found"] for end in ends)
    clicks = [event["t"] for event in events if event["type"] == "click"]
    assert all(min(abs(onset - t) for t in clicks) < 1e-5 for onset in onsets["find"])


def test_every_bids_column_is_described(tl_bids):
    for path in tl_bids.rglob("*.tsv"):
        name = "_".join(p for p in path.stem.split("_") if not p.startswith(("sub-", "ses-")))
        sidecar = json.loads((tl_bids / f"{name}.json").read_bytes())
        assert set(read_tsv(path)) - set(sidecar) <= {"participant_id", "session_id"}
    trials = json.loads((tl_bids / "task-tlsearch_acq-trials_beh.json").read_bytes())
    assert trials["search_time"]["Units"] == "s"


def test_typed_text_stays_text(tl_study, tl_bids, tmp_path):
    assert read_tsv(tl_bids / "participants.tsv")["demographic_gender"][0] == '\'=HYPERLINK("x")'
    book = openpyxl.load_workbook(
        export_study(tl_study, "xlsx", tmp_path, share=["Sight", "hand"]).path
    )
    assert {c.data_type for sheet in book for row in sheet for c in row} <= {"s", "n", "b"}
    first = dict(zip(*list(book["participants"].values)[:2], strict=True))
    assert first["participant"] == "007"
    assert (first["demographic_gender"], first["demographic_sight"]) == ('=HYPERLINK("x")', "#N/A")


def test_the_workbook_holds_the_studys_tables(map_study, tmp_path):
    sheets = pd.read_excel(export_study(map_study, "xlsx", tmp_path).path, sheet_name=None)
    study = load_study(map_study)
    for name in study.table_names:
        assert len(sheets[name]) == len(study.table(name))
        described = sheets["dictionary"].query("table == @name")["column"]
        assert set(sheets[name]) == set(described)
    pd.testing.assert_series_equal(sheets["trials"]["search_time"], study.trials["search_time"])


@pytest.mark.parametrize("format", ["bids", "xlsx"])
def test_private_details_are_left_out_unless_asked_for(tl_study, map_study, tmp_path, format):
    for study, details in [
        (tl_study, [*SECRETS.values(), "SECRET cough", "SECRET reason", "sub-sim001/ses-01"]),
        (map_study, ["SECRET-drive"]),
    ]:
        out = tmp_path / study.name
        shared = all_text(export_study(study, format, out / "shared").path)
        whole = all_text(export_study(study, format, out / "whole", private=True).path)
        assert not [detail for detail in [*details, "SECRET"] if detail in shared]
        assert all(detail in whole for detail in details)


@pytest.mark.parametrize("format", ["bids", "xlsx"])
def test_simulated_data_never_pass_for_real(tl_study, map_study, tmp_path, format):
    beside_real = export_study(tl_study, format, tmp_path / "real")
    assert "sim005" not in all_text(beside_real.path)
    assert any("Not exported (simulated" in notice for notice in beside_real.notices)
    assert not any("in the tables" in notice for notice in beside_real.notices)
    alone = all_text(export_study(map_study, format, tmp_path / "alone").path)
    assert "maps (simulated)" in alone
    assert "SIMULATED DATA" in alone


@pytest.mark.parametrize(
    ("kind", "forager", "label"),
    [("pilot", None, "pilot"), ("demo", None, "demo"), ("real", "human-like", "simulated")],
)
def test_each_row_says_what_kind_of_data_it_is(tl_study, tmp_path, kind, forager, label):
    session = shutil.copytree(tl_study / "sub-sim001/ses-01", tmp_path / "study/sub-007/ses-01")
    edit_header(session, kind=kind, forager=forager)
    dataset = export_study(tmp_path / "study", "bids", tmp_path / "bids").path
    assert {kind for path in dataset.rglob("*.tsv") for kind in read_tsv(path)["kind"]} == {label}
    assert f"study ({label})" in (dataset / "README").read_text(encoding="utf-8")


@pytest.mark.parametrize("format", ["bids", "xlsx"])
def test_exporting_again_replaces_the_earlier_export(tl_study, tmp_path, format):
    command = ["export", str(tl_study), "--format", format, "--out", str(tmp_path / "out")]
    assert CliRunner().invoke(app, [*command, "--include-private"]).exit_code == 0
    before = set(tmp_path.rglob("*"))
    assert CliRunner().invoke(app, command).exit_code == 0
    assert set(tmp_path.rglob("*")) == before
    assert "SECRET" not in all_text(next(tmp_path.glob("out/*.xlsx"), tmp_path / "out"))


def test_a_dataset_is_never_mixed_into_the_sessions(tl_study):
    with pytest.raises(ForageLabError, match="a session's record"):
        export_study(tl_study, "bids", tl_study)


def test_a_workbook_does_without_too_many_items_and_says_so(tl_study, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ITEMS", 5)
    outcome = export_study(tl_study, "xlsx", tmp_path / "out")
    assert "items is too large for this workbook" in outcome.notices[-1]
    sheets = openpyxl.load_workbook(outcome.path).sheetnames
    assert ("clicks" in sheets, "items" in sheets) == (True, False)


def test_a_table_too_long_for_excel_is_refused_and_leaves_nothing(tl_study, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 5)
    with pytest.raises(ForageLabError, match="Use --format bids"):
        export_study(tl_study, "xlsx", tmp_path / "out")
    assert not list(tmp_path.iterdir())

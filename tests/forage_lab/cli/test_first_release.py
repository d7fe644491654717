"""The first release wrote the same files in the same order, but kept no record of them."""

import os
import shutil

import pytest

from forage_lab.analysis import rendering
from forage_lab.analysis.report import analyze as reporting
from forage_lab.core.outputs import OWN_FOLDER
from forage_lab.study.withdrawal import withdraw
from tests.support.labs import attend, command, contents, new_study
from tests.support.places import ROOT

# It wrote workbooks with another library, so this is one that it exported.
FIRST_WORKBOOK = ROOT / "tests" / "release_0_1" / "study-simulated.xlsx"
# Each command, and one of its files that a lab might edit.
RUNS = {
    "freeze --study study --again": "preregistration/methods.md",
    "analyze study --out study/results": "results/trials.csv",
    "export study --format bids --out study/bids": "bids/participants.tsv",
    "export study --format xlsx --out study/books": None,
    "power --studies 20 --participants 6 --jobs 1 --out study/power": "power/power.csv",
}


@pytest.fixture(scope="module")
def unrecorded(tmp_path_factory):
    root = tmp_path_factory.mktemp("first")
    study = new_study(root / "study")
    attend(study, "P01")
    attend(study, "P02")
    builders = reporting.builders
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reporting, "builders", lambda paradigm: list(builders(paradigm))[:3])
        patch.setattr(rendering, "DPI", 20)
        patch.chdir(root)
        for line in RUNS:
            command(*line.split())
        for record in list(study.rglob(OWN_FOLDER)):
            shutil.rmtree(record)
        shutil.copy(FIRST_WORKBOOK, study / "books")
        yield study


@pytest.fixture
def study(unrecorded, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy = shutil.copytree(unrecorded, tmp_path / "study")
    for name in filter(None, RUNS.values()):
        next_day = (copy / name).stat().st_mtime + 86_400
        with (copy / name).open("ab") as file:
            file.write(b"mine\n")
        os.utime(copy / name, (next_day, next_day))
    return copy


def test_running_again_moves_aside_only_what_was_edited(study):
    attend(study, "P03")
    for line in RUNS:
        command(*line.split())
    moved = {name: data for name, data in contents(study).items() if "moved aside" in name}
    assert {name.replace(" (moved aside)", "") for name in moved} == set(RUNS.values()) - {None}
    assert all(data.endswith(b"mine\n") for data in moved.values())


def test_a_withdrawal_erases_only_what_was_not_edited(study):
    (study / "bids/sub-P02/ses-01/beh/sub-P02_ses-01_task-stroop_beh.tsv").write_bytes(b"rt\n")
    erasure = withdraw(study, "P01")
    left = {n for n in contents(study) if n.startswith(("results", "b")) and OWN_FOLDER not in n}
    edited = ["bids/participants.tsv", "results/trials.csv"]
    assert left == {*edited, "bids/sub-P02/ses-01/beh/sub-P02_ses-01_task-stroop_beh.tsv"}
    assert erasure.mentions == [study / name for name in edited]

"""Folders with a file for each participant, as PsychoPy and jsPsych save them."""

import csv
import json
import shutil

import pytest

from forage_lab.analysis.dataset import load_study
from forage_lab.core.errors import ForageLabError
from forage_lab.exchange.trials import files, import_trials
from forage_lab.study.withdrawal import withdraw

# PsychoPy ends each line with a comma. The screens: instructions, practice, three trials, thanks.
PSYCHOPY = """\
\ufeffsize,practice.thisN,trials.thisN,key_resp.corr,key_resp.rt,mouse.x,mouse.y,mouse.time,\
mouse.clicked_name,participant,session,psychopyVersion,
,,,,,,,,,{id},001,2024.2.4,
4,0,,1,9.5,[0.1],[0.2],[9.5],['done'],{id},001,2024.2.4,
4,,0,1,{rt},"[0.1, 0.3, 0]","[0.2, 0.4, 0]","[0.5, 1.0, {rt}]","['red_1', 'blue_2', 'done']",\
{id},001,2024.2.4,
8,,1,0,3.5,"[0.5, 0]","[0.6, 0]","[2.25, 3.5]","['red_7', 'done']",{id},001,2024.2.4,
8,,2,0,,[],[],[],[],{id},001,2024.2.4,
,,,,,,,,,{id},001,2024.2.4,
"""
KEYS = {"columns": {"search_time": "key_resp.rt", "correct": "key_resp.corr"}, "factors": ["size"]}
TIMES = "search_time\n{}\n6\n"


@pytest.fixture
def study(tmp_path):
    return tmp_path / "study"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


def save(folder, texts):
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")


@pytest.fixture
def psychopy(folder):
    for person, rt in (("007", 1.5), ("zoe", 2.5)):
        stem = f"{person}_search_2024-03-05_14h22.31.123"
        save(folder, {f"{stem}.csv": PSYCHOPY.format(id=person, rt=rt), f"{stem}.log": "0.1 EXP"})
    save(folder, {"009_search.csv": "participant,session,\n009,001,\n", "010_search.csv": "\n"})
    return folder


def screens(rt):
    search = {"trial_type": "visual-search-circle", "target_present": True, "correct": True}
    records = [
        {"rt": 5200, "trial_type": "html-keyboard-response", "stimulus": '<p id="a">Hi,\nyou</p>'},
        {"rt": None, "trial_type": "html-keyboard-response", "stimulus": "+"},
        search | {"rt": rt, "set_size": 4, "locations": [[1, 2], [3, 4]]},
        search | {"rt": 1250.5, "set_size": 8, "target_present": False, "correct": False},
        search | {"rt": None, "set_size": 8, "correct": False},
    ]
    return [row | {"trial_index": n, "time_elapsed": 6000 * n} for n, row in enumerate(records)]


def save_jspsych(path, records):
    if path.suffix == ".json":
        path.write_text(json.dumps(records))
        return
    headings = list(dict.fromkeys(heading for record in records for heading in record))
    as_text = [
        {h: v if isinstance(v, str) else json.dumps(v) for h, v in r.items()} for r in records
    ]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, headings, quoting=csv.QUOTE_ALL)
        writer.writeheader()
        writer.writerows(as_text)


def test_psychopy_key_responses(psychopy, study):
    outcome = import_trials(psychopy, study, **KEYS)
    trials = load_study(study).cohort().trials
    assert trials["exclusion"].tolist() == ["practice", "", "", "no search time"] * 2
    used = trials[trials["usable"]][["participant", "size", "search_time", "correct"]]
    assert used.to_numpy().tolist() == [
        ["007", "4", 1.5, True],
        ["007", "8", 3.5, False],
        ["zoe", "4", 2.5, True],
        ["zoe", "8", 3.5, False],
    ]
    assert outcome.cautions == [
        "These files have no trial, and are left out: 009_search.csv, 010_search.csv."
    ]


def test_psychopy_clicks_end_with_done(psychopy, study):
    import_trials(psychopy, study, classes=["red*", "blue*"])
    cohort = load_study(study).cohort()
    assert cohort.analysed_trials["giving_up_time"].tolist() == [0.5, 1.25, 1.5, 1.25]
    assert cohort.finds["item_class"].tolist() == ["red", "blue", "red"] * 2
    assert cohort.finds["x"].tolist() == [0.1, 0.3, 0.5] * 2


def test_psychopy_columns_are_suggested(psychopy, study):
    with pytest.raises(ForageLabError, match=r'It may be "key_resp\.rt"'):
        import_trials(psychopy, study, columns={"find_time": ""})
    assert "Every click counts as a find" in " ".join(import_trials(psychopy, study).cautions)


@pytest.mark.parametrize("suffix", [".csv", ".json"])
def test_jspsych(folder, study, suffix):
    for person, rt in (("P2", 800), ("P10", 900)):
        save_jspsych(folder / f"search_{person}{suffix}", screens(rt))
    import_trials(folder, study, factors=["set_size", "target_present"])
    cohort = load_study(study).cohort()
    assert cohort.trials["exclusion"].tolist() == ["", "", "no search time"] * 2
    used = cohort.analysed_trials[["participant", "search_time", "n_items", "present", "correct"]]
    assert used.to_numpy().tolist() == [
        ["P2", 0.8, 4, True, True],
        ["P2", 1.2505, 8, False, False],
        ["P10", 0.9, 4, True, True],
        ["P10", 1.2505, 8, False, False],
    ]


def test_jspsych_instructions_are_never_taken_for_searches(folder, study):
    kept = ("rt", "trial_type", "trial_index", "time_elapsed")
    records = [{heading: screen[heading] for heading in kept} for screen in screens(800)]
    save_jspsych(folder / "one.csv", [records[0] | {"subject": "a"}, *records[1:]])
    with pytest.raises(ForageLabError, match='--where "trial_type=visual-search-circle"'):
        import_trials(folder, study)
    import_trials(folder, study, where={"trial_type": "visual*"})
    assert load_study(study).cohort().analysed_trials["search_time"].tolist() == [0.8, 1.2505]


@pytest.mark.parametrize(
    ("names", "pattern", "ids"),
    [
        (["007", "012"], None, ["007", "012"]),
        (["P1_forage_2024-03-05_14h22.31.123", "P2_forage_2024_Mar_06_0901"], None, ["P1", "P2"]),
        (["sub-01_task-a_beh", "sub-02_task-a_beh"], None, ["01", "02"]),
        (["anna", "ben"], "{participant}", ["anna", "ben"]),
        (["P1_block1", "P1_block2"], "{participant}_block{block}", ["P1"]),
    ],
)
def test_ids_from_the_names_of_files(folder, study, names, pattern, ids):
    save(folder, {f"{name}.csv": TIMES.format(n + 1) for n, name in enumerate(names)})
    import_trials(sorted(folder.iterdir()), study, file_names=pattern)
    assert load_study(study).participants["participant"].tolist() == ids


def test_a_factor_from_the_names_of_files(folder, study):
    save(folder, {"1_old.csv": TIMES.format(1), "2_young.csv": TIMES.format(2)})
    import_trials(folder, study, file_names="{participant}_{age}", factors=["age"])
    assert load_study(study).trials["age"].tolist() == ["old", "old", "young", "young"]


def test_each_file_has_its_own_decimal_mark(folder, study):
    save(folder, {"1.csv": "trial,search_time\n1,1.234\n", "2.csv": "trial;search_time\n1;2,5\n"})
    import_trials(folder, study)
    assert load_study(study).trials["search_time"].tolist() == [1.234, 2.5]


ONE = "sub,trial,search_time\na,1,5\na,2,6\n"


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"rich.csv": TIMES, "poor.csv": TIMES}, "--file-names"),
        ({"P1_block1.csv": TIMES, "P1_block2.csv": TIMES}, "--file-names"),
        ({"P1_a.csv": TIMES, "P1_b.csv": TIMES, "P2_a.csv": TIMES}, "--file-names"),
        (dict.fromkeys(["e1.csv", "e2.csv"], ONE.replace("sub", "VP")), 'It may be "VP"'),
        ({"a.csv": ONE, "a (1).csv": ONE}, "has the same trials as"),
        ({"1.csv": ONE, "2.csv": ONE.replace("5", "7")}, r"2.csv, row 2: .*Row 2 of 1.csv"),
        ({"1.csv": ONE, "2.csv": ONE.replace("search_time", "t")}, "2.csv has no column headed"),
        ({"1.csv": ONE, "2.csv": ONE.replace("time", "time_ms")}, "the same unit"),
        ({"1.csv": ONE, "2.csv": "sub,trial,search_time\nb,1,x\n"}, r"2.csv, row 2: .*a number"),
        ({"1.log": ONE}, "holds no CSV"),
        ({"1.json": '{"a": 1}'}, "one object per row"),
    ],
)
def test_a_doubtful_folder_is_refused(folder, study, texts, message):
    save(folder, texts)
    with pytest.raises(ForageLabError, match=message):
        import_trials(folder, study)
    assert not study.exists()


@pytest.mark.parametrize(("limit", "unit"), [("MOST_FILES", "files"), ("MOST_BYTES", "bytes")])
def test_limits_are_checked_before_a_file_is_read(folder, study, monkeypatch, limit, unit):
    monkeypatch.setattr(files, limit, 1)
    save(folder, {"1.xlsx": "damaged", "2.xlsx": "damaged"})
    with pytest.raises(ForageLabError, match=f"limit of 1 {unit}"):
        import_trials(folder, study)


def test_a_withdrawn_person_leaves_no_name_and_stays_out_as_the_folder_grows(psychopy, study):
    import_trials(psychopy, study, **KEYS)
    withdraw(study, "zoe")
    save(psychopy, {"011.csv": PSYCHOPY.format(id="011", rt=2.75)})
    import_trials(psychopy, study, **KEYS)
    shutil.rmtree(psychopy)
    assert load_study(study).participants["participant"].tolist() == ["007", "011"]
    assert not any(b"zoe" in file.read_bytes() for file in study.rglob("*") if file.is_file())

"""Tables in the layouts that other labs save, each with its right result."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

from forage_lab.analysis.dataset import load_study
from forage_lab.cli import app
from forage_lab.core.errors import ForageLabError
from forage_lab.exchange.trials import import_trials
from forage_lab.study.withdrawal import withdraw

CASES = Path(__file__).parent / "cases"
CLICKS = """\
sub,trial,find_time,search_time,item_class,x,y
a,1,1.5,9,red,1,2
a,1,2.5,9,red,3,4
a,1,4.5,9,green,5,6
a,2,,3,,,
b,1,0.5,7,green,7,8
b,1,1.5,7,red,9,10
b,1,6.5,7,green,11,12
"""
ORDER = "sub,trial,order,item_class\na,1,3,g\na,1,1,r\na,1,2,r\nb,1,1,g\nb,1,2,r\nb,1,3,g\n"
FINDS = {"rows": "finds"}


@pytest.fixture
def study(tmp_path):
    return tmp_path / "study"


@pytest.fixture
def bring(tmp_path, study):
    def bring(text, finds=None, **options):
        (tmp_path / "theirs.csv").write_text(text, encoding="utf-8")
        (tmp_path / "finds.csv").write_text(finds or "", encoding="utf-8")
        finds_file = tmp_path / "finds.csv" if finds else None
        bring.outcome = import_trials(tmp_path / "theirs.csv", study, finds_file, **options)
        return load_study(study).cohorts[-1]

    return bring


@pytest.fixture
def case(study):
    def case(name, *options):
        arguments = ["import", str(CASES / name), "--study", str(study), *map(str, options)]
        result = CliRunner().invoke(app, arguments)
        assert result.exit_code == 0, result.output
        return load_study(study).cohort()

    return case


def means(cohort, by):
    return cohort.analysed_trials.groupby(by)["search_time"].mean().round(6).to_dict()


def test_trial_numbers_that_start_again_can_be_ignored(case):
    cohort = case("trial-restarts.csv", "--column", "trial=")
    assert (len(cohort.trials), means(cohort, "participant")) == (8, {"A": 4.8, "B": 7.25})


def test_the_exact_heading_wins(case):
    cohort = case("rt-and-RT.csv", "--column", "search_time=RT", "--time-unit", "ms")
    assert means(cohort, "participant") == {"A": 1.3, "B": 1.7}


def test_rows_of_other_screens_are_not_trials(case):
    cohort = case("non-search-rows.csv")
    assert (len(cohort.trials), means(cohort, "condition")) == (4, {"easy": 1.3, "hard": 2.6})


def test_one_row_per_click(case):
    cohort = case("one-row-per-click.csv", "--rows", "finds")
    assert cohort.trials["last_find"].tolist() == [2.5, 3.5, 4.0]
    assert cohort.finds["x"].tolist() == [10, 40, 15, 70, 12, 44]
    assert cohort.trials["giving_up_time"].isna().all()  # Not 0: the file does not say.


@pytest.mark.parametrize("columns", [{}, {"search_time": "rt"}])
def test_one_row_per_click_is_recognised(study, columns):
    with pytest.raises(ForageLabError, match="add --rows finds"):
        import_trials(CASES / "one-row-per-click.csv", study, columns=columns)


def test_a_list_column(case):
    cohort = case("list-column.csv")
    assert cohort.trials["found"].tolist() == [3, 2]
    assert cohort.finds["find_time"].tolist() == [0.9, 1.7, 3.0, 1.1, 2.0]


def test_many_finds_import(case):
    cohort = case("many-finds-trials.csv", "--finds", CASES / "many-finds-finds.csv")
    assert len(cohort.finds) == (CASES / "many-finds-finds.csv").read_text().count("\n") - 1
    assert cohort.conditions == ("poor", "rich")


def test_an_outlier_is_kept(case):
    assert case("one-outlier.csv").analysed_trials["search_time"].max() == 45


@pytest.mark.parametrize(
    ("text", "finds", "options"),
    [
        (CLICKS, None, FINDS),
        (CLICKS.replace(",", ";").replace(".", ","), None, FINDS),
        (CLICKS + "Mean,,2.83,,,,\n", None, FINDS | {"where": {"trial": "*"}}),
        pytest.param(
            "sub,trial,search_time,find_times,item_class,x,y\n"
            "a,1,9,\"[np.float64(1.5), np.float64(2.5), 4.5]\",\"['red', 'red', 'green']\","
            "[1 3 5],[2. 4. 6.]\na,2,3,[],[],[],[]\n"
            'b,1,7,"[0.5,1.5,6.5]","[""green"",""red"",""green""]","[7,9,11]","[8,10,12]"\n',
            None,
            {},
            id="lists",
        ),
        pytest.param(
            "sub,trial,start_time_ms,end_time_ms\na,1,10000,19000\na,2,20000,23000\nb,1,5000,12000",
            "sub,trial,find_time,class,x,y\na,1,11500,red,1,2\na,1,12500,red,3,4\n"
            "a,1,14500,green,5,6\nb,1,5500,green,7,8\nb,1,6500,red,9,10\nb,1,11500,green,11,12\n",
            {},
            id="session clock",
        ),
        pytest.param(
            "sub,trial,rt,search_time,item_class,x,y\na,1,1.5,9,red,1,2\na,1,1,,red,3,4\n"
            "a,1,2,,green,5,6\na,2,,3\nb,1,0.5,,green,7,8\nb,1,1,,red,9,10\nb,1,5,7,green,11,12\n",
            None,
            FINDS | {"clock": "intervals"},
            id="intervals",
        ),
        pytest.param(
            "sub,trial,rt,search_time,item_class,x,y,correct\na,1,1.5,9,red,1,2,1\n"
            "a,1,2,9,blue,0,0,0\na,1,2.5,9,red,3,4,1\na,1,4.5,9,green,5,6,1\na,2,1,3,blue,0,0,0\n"
            "b,1,0.5,7,green,7,8,1\nb,1,1.5,7,red,9,10,1\nb,1,6.5,7,green,11,12,1\n",
            None,
            FINDS,
            id="wrong clicks",
        ),
    ],
)
def test_every_layout_gives_the_same_tables(bring, text, finds, options):
    cohort = bring(text, finds, **options)
    trials = cohort.trials[["search_time", "found", "giving_up_time", "runs"]]
    assert trials.to_numpy().tolist() == [[9, 3, 4.5, 2], [3, 0, 3, 0], [7, 3, 0.5, 3]]
    assert cohort.finds["find_time"].tolist() == [1.5, 2.5, 4.5, 0.5, 1.5, 6.5]
    assert cohort.finds["y"].tolist() == [2, 4, 6, 8, 10, 12]
    bring(text, finds, **options)
    assert not bring.outcome.new


def test_order_without_times(bring):
    cohort = bring(ORDER, **FINDS)
    assert cohort.analysed_trials[["found", "runs"]].to_numpy().tolist() == [[3, 2], [3, 3]]
    assert cohort.finds["find"].tolist() == [3, 1, 2, 1, 2, 3]
    assert cohort.finds["find_time"].isna().all()
    assert cohort.trials["search_time"].isna().all()


def test_travel_per_trial_sets_the_rate(bring):
    text = "sub,search_time,found,travel_ms\na,5,2,1000\na,7,4,7000\n"
    assert bring(text).trials["rate"].tolist() == [6 / 20] * 2
    assert bring(text, travel=6).trials["rate"].tolist() == [6 / 24] * 2


def test_factors_keep_their_names_and_numbers_their_order(bring):
    cohort = bring(
        "sub,search_time,Set Size,age group,session,target_present,acc\n"
        "a,1,16,old,1,TRUE,1\na,2,4.0,old,2,FALSE,0\nb,3,4,young,1,TRUE,1\nb,,8,young,2,TRUE,\n",
        factors=["set size", "age group", "session"],
    )
    assert [(f.name, f.levels, f.within) for f in cohort.factors] == [
        ("Set_Size", ("4", "16"), True),
        ("age_group", ("old", "young"), False),
        ("session_level", ("1", "2"), True),
    ]
    assert cohort.participants["age_group"].tolist() == ["old", "young"]
    assert cohort.trials["n_items"].tolist() == [16, 4, 4, 8]
    assert cohort.trials["targets"].tolist() == [1, 0, 1, 1]
    assert cohort.analysed_trials["correct"].tolist() == [True, False, True]
    assert cohort.trials["correct"].isna().tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    ("factors", "names"),
    [
        ([], ["condition"]),
        (["size"], ["condition", "size"]),
        (["group", "size"], ["group", "size"]),
    ],
)
def test_the_condition_is_a_factor_once(bring, factors, names):
    text = "sub,group,size,search_time\na,x,1,5\na,x,2,6\nb,y,1,7\nb,y,2,8\n"
    assert [factor.name for factor in bring(text, factors=factors).factors] == names


def test_a_heading_that_means_something_else_does_not_stop_an_import(bring):
    cohort = bring("sub,search_time,correct,travel,order,x\na,5,left,short,AB,[1]\n")
    assert not {"correct", "travel"} & set(cohort.trials)
    assert "No column is read as correct" in bring.outcome.cautions[0]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("sub,f,search_time\n1,a,5\n1,b,6\n2,a,7\n2,b,8\nMean,a,6\nMean,b,7\n", {"factors": ["f"]}),
        ("sub,f,search_time\n1,a,5\n1,b,6\n1,Mean,5.5\n2,a,7\n2,b,8\n", {"factors": ["f"]}),
        ("sub,trial,rt\n1,1,1\n1,1,5\n1,2,3\n2,1,2\n2,2,1\nTotal,,12\n", FINDS),
        ("sub,find_time\n1,[5]\n1,[6]\n2,[7]\n2,[8]\nMean,6.5\n", {}),
    ],
)
def test_summary_rows_are_left_out_in_every_layout(bring, text, options):
    assert bring(text, **options).trials["participant"].tolist() == ["1", "1", "2", "2"]


RUNNING = "sub,trial,rt\na,1,11\na,1,12\na,2,21\na,2,23\na,3,31\na,3,34\n"
FRAMES = [round(n / 60, 3) for n in range(90)]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (RUNNING, FINDS, "session's clock.*--column onset=HEADING"),
        (RUNNING, FINDS | {"clock": "session"}, "no onset column"),
        ("sub,trial,rt\na,1,2\na,1,0.5\n", FINDS, "row 3: .*--clock intervals"),
        ("sub,trial,rt\na,1,1\na,2,1\na,1,2\n", FINDS, "row 4: .*block=HEADING"),
        ("sub,trial,rt\na,1,900\na,1,2500\n", FINDS, "--time-unit ms"),
        ("sub,trial,tapTime,x,y\na,1,1,0,0\n", FINDS, 'It may be "tapTime"'),
        ("sub,rt\na,1\n", FINDS, "--column trial=HEADING"),
        (CLICKS.replace("2.5,9", "2.5,8"), FINDS, 'row 3: search_time is "8".*whole trial'),
        (CLICKS.replace("2.5,9", "NA,9"), FINDS, "row 3: .*needs its time"),
        (CLICKS, FINDS | {"factors": ["item_class"]}, "row 4: .*--column item_class"),
        (CLICKS, FINDS | {"classes": ["blue"]}, "These were: red, green"),
        (ORDER.replace("a,1,3", "a,1,2"), FINDS, "row 4: .*same number"),
        ("sub,trial,item_class\na,1,r\na,1,g\nTotal,2,2\n", FINDS, "looks like a summary"),
        ('sub,taps.time\na,"[1, 2]"\n', {}, 'holds lists.*"find_time=taps.time"'),
        ('sub,search_time\na,"[1, 2]"\n', {}, "holds lists.*find_time=search_time"),
        ('sub,find_time\na,"[1,5, 2,5]"\n', {}, "row 2: .*plain list"),
        ('sub,find_time\na,"[[1, 2], [3, 4]]"\n', {}, "row 2: .*plain list"),
        ('sub,find_time,x,y\na,"[1, 2]",[1],[2]\n', {}, "row 2: x .*one element for each"),
        pytest.param(f'sub,mouse.time\na,"{FRAMES}"\n', {}, "on every frame", id="frames"),
        ("sub,t1,t2,t3\na,1,2,3\n", {}, "series of columns"),
        ("VP,search_time\na,5\n", {}, 'participant=HEADING. It may be "VP"'),
        ("sub,search_time\na,5\n", {"factors": ["size"]}, "no column headed: size"),
        ("sub,search_time,f\na,5,x\na,6,\n", {"factors": ["f"]}, "row 3: f is empty"),
        ("sub,search_time,f\na,5,x\n", {"where": {"f": "y"}}, "Its values are: x"),
        ("sub,search_time,ok\na,5,2\n", {"columns": {"correct": "ok"}}, 'row 2: ok is "2"'),
        ("sub,search_time,t\na,5,3000\n", {"columns": {"travel": "t"}}, "travel_ms"),
    ],
)
def test_a_layout_that_is_not_understood_is_named(bring, study, text, options, message):
    with pytest.raises(ForageLabError, match=message):
        bring(text, **options)
    assert not study.exists()


@pytest.mark.parametrize(
    ("text", "again"),
    [(CLICKS, {"columns": {"search_time": ""}}), (ORDER, {"travel": 2})],
)
def test_a_withdrawal_reaches_every_reading_of_the_same_file(bring, study, text, again):
    text = text.replace("b,1", "zoe,1")
    bring(text, **FINDS)
    bring(text, **FINDS, **again)
    withdraw(study, "zoe", "theirs")
    assert set(bring(text, **FINDS, travel=3).finds["participant"]) == {"a"}
    assert not any(b"zoe" in file.read_bytes() for file in study.rglob("*.*") if file.is_file())


def test_without_times_a_namesake_is_still_someone_else(bring, study):
    bring(ORDER, **FINDS)
    bring(ORDER.replace(",g", ",blue"), **FINDS)
    withdraw(study, "a", "theirs")
    people = [list(cohort.participants["participant"]) for cohort in load_study(study).cohorts]
    assert people == [["b"], ["a", "b"]]


def test_two_experiments_of_one_file_are_two_cohorts(bring, study):
    for experiment in "12":
        bring("sub,exp,search_time\na,1,5\nb,2,6\n", where={"exp": experiment})
    assert len(load_study(study).cohorts) == 2


def test_the_finds_of_trials_that_are_left_out_go_too(bring):
    text = "sub,task,trial,search_time\na,x,1,5\na,y,2,6\n"
    finds = "sub,task,trial,find_time\na,x,1,1\na,y,2,2\n"
    assert bring(text, finds, where={"task": "y"}).finds["find_time"].tolist() == [2]
    restarting = text.replace("y,2", "y,1"), finds.replace("y,2", "y,1")
    with pytest.raises(ForageLabError, match="block=HEADING"):
        bring(*restarting, where={"task": "y"})
    cohort = bring(*restarting, where={"task": "y"}, columns={"block": "task"})
    assert cohort.finds["find_time"].tolist() == [2]


def test_data_without_times_have_a_report(bring, study, tmp_path):
    bring(ORDER, **FINDS, travel=2)
    result = CliRunner().invoke(app, ["analyze", str(study), "--out", str(tmp_path / "out")])
    assert result.exit_code == 0, result.output
    assert "search_time=HEADING" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_a_preview_stores_nothing(study):
    arguments = ["import", str(CASES / "non-search-rows.csv"), "--study", str(study), "--preview"]
    lines = [
        " ".join(line.split()) for line in CliRunner().invoke(app, arguments).output.split("\n")
    ]
    assert {"screen not used welcome, search", "Trials: 4"} <= set(lines)
    assert not study.exists()

"""The forms in the real window, with real input."""

import time

import pytest
from Xlib import X

from forage_lab.core.catalog import load_protocol
from forage_lab.core.forms.asking import DOUBLE_CLICK_S, logged_answers
from forage_lab.core.forms.screens import next_button
from forage_lab.core.record import read_session
from forage_lab.core.scene import Size
from tests.support.desktop import Desktop, Follower, SecondMonitor, wait_for
from tests.support.forms import FORMS, places
from tests.support.sessions import start_run

WINDOW = Size(1280, 800)
NEXT = next_button(WINDOW).x, next_button(WINDOW).y
FIRST_CHOICE, SECOND_CHOICE = (640, 240), (640, 320)


@pytest.fixture
def desktop():
    with Desktop(*WINDOW) as made:
        yield made


def change_screen(desktop, act, picture=None):
    """Consent has no log to follow, so this waits for the screen itself to change."""
    before = desktop.screenshot()
    act()
    wait_for(lambda: desktop.screenshot() != before, "another screen")
    time.sleep(DOUBLE_CLICK_S)
    if picture:
        desktop.screenshot().save(picture)


def wait_for_consent(desktop, study):
    wait_for(lambda: "consent form" in (study / "007.out").read_text(), "the consent form")
    wait_for(lambda: desktop.screenshot().convert("L").getextrema()[0] < 50, "its first page")
    time.sleep(DOUBLE_CLICK_S)


def has_searched(run):
    return read_session(run.folder).trials[0].first("search_end")


def test_declining_leaves_no_session(desktop, tmp_path):
    run = start_run(desktop, tmp_path, FORMS)
    wait_for_consent(desktop, tmp_path)
    for number, key in enumerate(("space", "2", "Return")):
        change_screen(desktop, lambda key=key: desktop.key(key), tmp_path / f"decline{number}.png")
    desktop.key("space")
    assert run.process.wait(60) == 0
    assert "nothing was recorded" in (tmp_path / "007.out").read_text()
    assert not list(tmp_path.glob("sub-*"))


@pytest.mark.long
def test_a_window_that_has_covered_the_task_since_consent_spoils_the_search(desktop, tmp_path):
    settings = ["forms.before=[]", "forms.comprehension=[]"]
    run = start_run(desktop, tmp_path, FORMS, settings=settings)
    wait_for_consent(desktop, tmp_path)
    screen = desktop.x.screen()
    cover = screen.root.create_window(
        0, 0, 200, 200, 0, screen.root_depth, background_pixel=0xFF0000, override_redirect=True
    )
    change_screen(desktop, lambda: (cover.map(), desktop.x.sync()))
    for key in ("space", "1", "Return"):
        change_screen(desktop, lambda key=key: desktop.key(key))
    done = run.advance_to_search()["done_button"]
    wait_for(lambda: desktop.click(done["x"], done["y"]) or has_searched(run), "the search's end")
    assert read_session(run.folder).trials[0].flaw == "hidden"


def test_a_session_by_touch_is_killed_in_its_last_questionnaire_and_resumed(desktop, tmp_path):
    settings = ["forms.touch=true", "goal_points=15", "timing.feedback_s=0.2"]
    settings.append("conditions={one = {target_counts = [0, 1]}}")
    protocol, pictures = load_protocol(FORMS, settings), iter(range(100))
    run = start_run(desktop, tmp_path, FORMS, settings=settings)

    def touch(*points):
        for point in points:
            picture = tmp_path / f"touch{next(pictures):02}.png"
            change_screen(desktop, lambda point=point: desktop.click(*point), picture)

    def answer(key, *names):
        assert run.next("screen")["question"] == key
        time.sleep(DOUBLE_CLICK_S)
        touch(*(places(protocol, key, WINDOW)[name] for name in names), NEXT)

    def read(pages):
        for _ in range(pages):
            assert "question" not in run.next("screen")
            touch(NEXT)

    wait_for_consent(desktop, tmp_path)
    touch(NEXT, FIRST_CHOICE, NEXT)
    answer("sleep", "7", ".", "5")
    answer("games", "3")
    for choice, further_pages in ((FIRST_CHOICE, 0), (SECOND_CHOICE, 1)):
        read(len(protocol.text.instructions) + further_pages)
        assert run.next("screen")["name"] == "comprehension"
        touch(choice, NEXT)
    read(1)
    search = run.next("search_start")
    target = next(item for item in search["items"] if item["target"])
    desktop.click(target["x"], target["y"])
    run.press_done(search)
    answer("effort", "8")
    assert run.next("screen")["question"] == "strategy"
    run.process.kill()
    run.process.wait()

    run = Follower(run.folder, desktop.forage_lab("resume", run.folder), desktop)
    run.next("session_resume")
    assert run.next("screen")["name"] == "resumed"
    time.sleep(DOUBLE_CLICK_S)
    touch(NEXT)
    assert run.next("screen")["question"] == "strategy"
    desktop.start("xdotool", "type", "--delay", 40, "No T; I left ").wait()
    touch(places(protocol, "strategy", WINDOW)["a"], NEXT)
    assert run.next("screen")["name"] == "debriefing"
    desktop.click(*NEXT)
    assert run.process.wait(60) == 0
    assert logged_answers(read_session(run.folder).events) == {
        "sleep": "7.5",
        "games": "Weekly",
        "effort": "8",
        "strategy": "No T; I left a",
    }


@pytest.mark.long
def test_free_text_follows_the_keyboard_layout(tmp_path):
    shift, space, enter = 50, 65, 36  # X key codes.
    typed = {
        "ru": ([42, 43, space, 43], "Пр р"),
        "il": ([38, 45], "Aל"),
        "de": ([34, 21, 26], "Üé"),
    }
    questions = ", ".join(f'{{key="{name}", question="מה שמך?", kind="text"}}' for name in typed)
    settings = [f"forms.before=[{questions}]", "text.right_to_left=true"]
    with SecondMonitor() as desktop:
        run = start_run(desktop, tmp_path, "tl-search", settings=settings)
        for layout, ((capital, *others), words) in typed.items():
            run.next("screen")
            desktop.run("setxkbmap", layout)
            time.sleep(DOUBLE_CLICK_S)
            desktop.send(X.KeyPress, shift)
            desktop.key_at(capital)
            desktop.send(X.KeyRelease, shift)
            for code in (*others, enter):
                desktop.key_at(code)
            assert run.next("answer")["answer"] == words

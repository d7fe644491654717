"""Clicks lost and timestamp error in a real session, beside a loop that polls once a frame.

python -m tests.benchmarks.taps

Presses go in through XTest at known times. Each side has its own clock origin, so the error is
the standard deviation of (recorded − sent).
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.support.desktop import Desktop, Follower, wait_for
from tests.support.sessions import start_run

TAP_S, CLICK_S = 0.005, 0.08


def press(desktop, count, hold, area, seed=0):
    """Press at distinct places in `area`, at uneven times. Returns {(x, y): time sent}."""
    rng, sent = np.random.default_rng(seed), {}
    left, top, width, height = (int(area[side]) for side in ("left", "top", "width", "height"))
    for cell in rng.choice(width * height, count, replace=False).tolist():
        place = left + cell % width, top + cell // width
        desktop.move(*place)
        time.sleep(rng.uniform(0.06, 0.1))
        sent[place] = desktop.press(hold=hold)
    return sent


def tap_errors(desktop, follower, count=200, hold=CLICK_S):
    """Press during the next search of a running T/L session. Returns recorded − sent, in s."""
    start = follower.advance_to_search()
    sent = press(desktop, count, hold, start["field"])
    desktop.click(start["done_button"]["x"], start["done_button"]["y"])
    follower.next("search_end")
    clicks = [e for e in follower.events if e["type"] == "click" and e["trial"] == start["trial"]]
    return np.array([click["t"] - sent[click["x"], click["y"]] for click in clicks])


def polling_errors(desktop, folder, count, hold):
    """The same for the loop that most scripts have."""
    ready, stop = folder / f"ready-{hold}", folder / f"stop-{hold}"
    poller = desktop.start(sys.executable, "-m", __spec__.name, ready, stop, stdout=subprocess.PIPE)
    wait_for(ready.exists)
    sent = np.array(
        [
            *press(
                desktop, count, hold, {"left": 200, "top": 100, "width": 800, "height": 500}
            ).values()
        ]
    )
    stop.touch()
    seen = np.array(json.loads(poller.communicate()[0].splitlines()[0]))
    # perf_counter is one clock for all processes on Linux.
    return seen - sent[np.searchsorted(sent, seen) - 1]


def poll_once_a_frame(ready, stop):
    from psychopy import event, logging, visual

    logging.console.setLevel(logging.ERROR)
    window = visual.Window(size=(1280, 800), fullscr=True, checkTiming=False)
    mouse, was_down, seen = event.Mouse(win=window), False, []
    ready.touch()
    while not stop.exists():
        window.flip()
        time.sleep(-time.perf_counter() % (1 / 60))  # Xvfb has no vertical sync to wait for.
        down = mouse.getPressed()[0]
        if down and not was_down:
            seen.append(time.perf_counter())
        was_down = down
    print(json.dumps(seen), flush=True)
    window.close()


def main(count=200):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with Desktop() as desktop:
            follower: Follower = start_run(desktop, folder, "tl-search")
            ours = [tap_errors(desktop, follower, count, hold) for hold in (TAP_S, CLICK_S)]
        with Desktop() as desktop:
            polled = [polling_errors(desktop, folder, count, hold) for hold in (TAP_S, CLICK_S)]
    print(f"{'':24}{'5 ms taps lost':>16}{'80 ms clicks lost':>20}{'timestamp SD':>16}")
    for name, (taps, clicks) in (("Forage Lab", ours), ("polling at 60 Hz", polled)):
        lost = [f"{count - len(errors)} of {count}" for errors in (taps, clicks)]
        print(f"{name:24}{lost[0]:>16}{lost[1]:>20}{1000 * clicks.std():>13.2f} ms")
    print(f"SD ratio {ours[1].std() / polled[1].std():.3f} (goal: at most 0.1)")


if __name__ == "__main__":
    poll_once_a_frame(*map(Path, sys.argv[1:])) if sys.argv[1:] else main()

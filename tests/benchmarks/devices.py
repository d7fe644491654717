"""How closely markers and gaze follow the log, and what devices cost the timestamps of clicks.

python -m tests.benchmarks.devices

A pseudo-terminal stands in for the serial port, and the LSL inlet is in a network namespace with
only loopback. A marker's delay runs from the logged onset until another process has received it.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

from forage_lab.core.record import Command, read_session, send_command
from forage_lab.core.record.samples import GAZE, read_samples
from forage_lab.devices.markers import CODES
from tests.benchmarks.taps import tap_errors
from tests.support.desktop import Desktop, wait_for
from tests.support.devices import Amplifier, lsl_markers, on_machine_clock, run_on_rig
from tests.support.eye_tracking import launch, press_done, start_tracked

ONSETS = ("trial_start", "search_start", "feedback")
QUICK = ("timing.fixation_s=0.1", "timing.feedback_s=0.15", "ignore_done_s=0.0")
SAMPLE_S = 0.01
NOTHING = "mouse_paths = false\n"


def everything(port):
    markers = f'[markers]\nlsl = true\nserial = "{port}"\nphotodiode = "top-left"\n'
    return markers + '[eye_tracker]\nkind = "mouse"\ncalibrate = false\n'


def play(study, devices, clicks, trials):
    """Click about in one search, and leave `trials` more. Returns timestamp errors and the log."""
    with Desktop() as desktop:
        run = run_on_rig(desktop, study, devices, "tl-search", *QUICK)
        errors = tap_errors(desktop, run, clicks)
        for _ in range(trials):
            done = run.advance_to_search()["done_button"]
            desktop.click(done["x"], done["y"])
        run.advance_to_search()
        desktop.key("Escape")
        wait_for(lambda: desktop.key("y") or run.process.poll() is not None, "the task to stop")
    return errors, on_machine_clock(read_session(run.folder).events)


def gaze_lags(study, jumps):
    """Jump and click at once. Returns the seconds from each click to the jump of gaze.

    That is taken to lie midway between the samples on either side. The button is released at once,
    because the mouse-driven tracker keeps gaze still while one is held.
    """

    def jump_about(run):
        field = (start := run.advance_to_search())["field"]
        for jump in range(jumps):
            x, y = field["left"] + 50 + 5 * jump, field["top"] + 50 + jump % 2 * 300
            run.desktop.click(x, y, hold=0)
            time.sleep(0.103)  # No multiple of the sampling interval.
        return start

    with Desktop() as desktop:
        run = start_tracked(desktop, study, "calibrate = false")
        start = jump_about(run)
        send_command(run.folder, Command(name="pause"))
        run.next("command")
        press_done(run, start)
        run.next("pause")
        time.sleep(1.234)
        send_command(run.folder, Command(name="continue"))
        press_done(run, jump_about(run))
        run.process.kill()
        run.process.wait()
        run = launch(desktop, study, "resume", run.folder)
        run.next("session_resume")
        press_done(run, jump_about(run))
        run.next("trial_start")
    gaze, lags = read_samples(GAZE, run.folder), []
    for trial in read_session(run.folder).trials:
        seen = gaze[gaze["t"] >= trial.start["t"]]
        if clicks := trial.all("click"):
            arrivals = [seen["t"][(seen["x"] == c["x"]) & (seen["y"] == c["y"])][0] for c in clicks]
            lags.append(np.subtract(arrivals, [click["t"] for click in clicks]) - SAMPLE_S / 2)
    return lags


def report_gaze(lags):
    print("Gaze after the logged click (goal: within one sample, which is 10 ms)")
    for when, lag in zip(("at the start", "after a pause", "after a resume"), lags, strict=True):
        low, median, high = 1000 * np.percentile(lag, [0, 50, 100])
        within = f"{(abs(lag) <= SAMPLE_S).sum()} of {len(lag)} within one sample"
        print(f"  {when:26}median {median:4.1f} ms, from {low:.1f} to {high:.1f}; {within}")


def report(name, times, onsets):
    delays = 1000 * (np.array(times) - onsets)  # It raises if a marker was lost.
    median, p99 = np.percentile(delays, [50, 99])
    print(f"{name:28}median {median:6.3f}, p99 {p99:6.3f} ms (n = {len(delays)})")


def main(clicks=200, trials=100):
    with tempfile.TemporaryDirectory() as scratch, Amplifier() as amplifier:
        plain, _ = play(Path(scratch, "plain"), NOTHING, clicks, 0)
        loaded, events = play(Path(scratch, "all"), everything(amplifier.port), clicks, trials)
        stream = [marker for marker in lsl_markers(Path(scratch, "all")) if marker[0] in ONSETS]
        lags = gaze_lags(Path(scratch, "gaze"), jumps=40)
    assert not [event for event in events if event["type"] == "device_failed"]
    onsets = [event["machine_time"] for event in events if event["type"] in ONSETS]
    codes = {CODES[name] for name in ONSETS}
    print("Markers after the logged onset (goal: at most 1 ms at p99)")
    report("  serial code received", [t for code, t in amplifier.received if code in codes], onsets)
    report("  LSL marker received", [arrival for *_, arrival in stream], onsets)
    report("  LSL marker's timestamp", [stamp for _, stamp, _ in stream], onsets)
    report_gaze(lags)
    without, with_all = 1000 * plain.std(), 1000 * loaded.std()
    print(
        f"Click timestamp SD: {without:.2f} ms with no device, {with_all:.2f} ms with all, a rise "
        f"of {with_all - without:.2f} ms (goal: less than 0.3)\n"
        f"Clicks lost: {clicks - len(plain)} and {clicks - len(loaded)} of {clicks}"
    )


if __name__ == "__main__":
    main()

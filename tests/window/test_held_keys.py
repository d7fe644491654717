"""A held key counts once, in whichever order a system's pyglet reports its press and its text."""

import subprocess
import sys

import pytest

# In a process of its own: the panel's tests must never share one with pyglet.
TYPIST = """
import sys
from unittest.mock import Mock

import pyglet

pyglet.options["shadow_window"] = False
from forage_lab.window.input import InputQueue

sys.platform, *steps = sys.argv[1:]
queue = InputQueue(Mock(), clock=lambda: 0.0)
for step in steps:
    if step == "text":
        queue.on_text("x")
    else:
        getattr(queue, f"on_key_{step}")(ord("x"), 0)
print(*(key.name for key in queue.waiting))
"""


@pytest.mark.parametrize(
    ("system", "held", "tapped"),
    [
        ("win32", "press text text text release", "press text release"),
        ("darwin", "text press text text release", "text press release"),
    ],
)
def test_a_hold_and_two_taps_are_three_presses(system, held, tapped):
    steps = f"{held} {tapped} {tapped}".split()
    typed = subprocess.check_output([sys.executable, "-c", TYPIST, system, *steps], text=True)
    assert typed.split() == ["x", "x", "x"]

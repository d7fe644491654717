"""Starting a demo session for the panel to follow."""

from pathlib import Path

from forage_lab.panel.logic.commands import Launch
from forage_lab.study.demo import demo_enrolment
from forage_lab.study.folders import session_folder


def start_demo(study: Path, task: str, *, watch: bool) -> Launch:
    participant = demo_enrolment(study, task, simulated=watch).participant
    session = session_folder(study.resolve(), participant, 1)
    options = [f"--study={study}", f"--task={task}", *["--watch"] * watch]
    return Launch(session, "demo", "demo-session", *options)

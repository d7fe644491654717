"""The T/L search as the rest of the program sees it."""

from pathlib import Path

from forage_items.foragers import FORAGERS
from forage_items.settings import TLProtocol
from forage_items.task.course import TLTask
from forage_items.task.mirror import mirror
from forage_items.task.predicting import describe_prediction
from forage_items.task.samples import sample_scenes
from forage_items.task.summary import summarise
from forage_lab.core.paradigm import Demo, LiveObserver, Paradigm, Variant

TL_SEARCH = Paradigm(
    name="tl-search",
    protocol=TLProtocol,
    presets=Path(__file__).with_name("presets"),
    task=TLTask,
    foragers=FORAGERS,
    summarise=summarise,
    mirror=mirror,
    tables="forage_items.tables:TABULATOR",
    materials="forage_items.materials:MATERIALS",
    report="forage_items.report.contents:REPORT",
    power="forage_items.power.model:POWER",
    pilot="forage_items.power.pilot:fit_pilot",
    observer=LiveObserver(
        "potential_value",
        "Potential value Π",
        "overall rate Γ",
        "targets per second",
        describe_prediction,
    ),
    demo=Demo(
        "tl",
        Variant("tl-search", ("practice_points=15", "goal_points=120")),
        title="Find the Ts",
        source="Cain, Vul, Clark & Mitroff (2012)",
        description="Search cloudy displays for Ts among near misses. A display may hold none, one "
        "or several, and you decide when to move on. About four minutes.",
    ),
    rig_check=Variant("tl-search"),
    self_test=Variant(
        "tl-search",
        ("practice_points=0", "goal_points=75", "display.field_deg=[14, 10]", "display.n_items=14"),
    ),
    sample_scenes=sample_scenes,
)

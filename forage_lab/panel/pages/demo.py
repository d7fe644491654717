"""The demo's choices: play either task, or watch a simulated participant."""

from functools import partial

from forage_lab.panel.desk import Desk
from forage_lab.panel.logic.demo import start_demo
from forage_lab.panel.pages.page import Page
from forage_lab.panel.widgets.kit import STRETCH, button, card, label, row

_TASKS = {
    "tl": (
        "Find the Ts",
        "Cain, Vul, Clark & Mitroff (2012)",
        "Search cloudy displays for Ts among near misses. A display may hold none, one or "
        "several, and you decide when to move on. About four minutes.",
    ),
    "map": (
        "Find the gas stations",
        "Ehinger & Wolfe (2016)",
        "Search two synthetic aerial maps through a magnifier, and leave each when you think "
        "that little is left to find. About five minutes.",
    ),
}


class DemoPage(Page):
    title, group = "Demo", ""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        cards = [
            card(
                name,
                label(paper, "hint"),
                (label(words), 1),
                row(
                    button("Play", partial(self._start, task, watch=False), "primary"),
                    button("Watch a simulated participant", partial(self._start, task, watch=True)),
                    STRETCH,
                ),
            )
            for task, (name, paper, words) in _TASKS.items()
        ]
        self.lay_out(
            "A short session with nothing to set up, and then its report.",
            row(*((made, 1) for made in cards)),
            label(
                "Playing fills the screen; Escape stops. Watching shows a simulated participant's "
                "display here, beside the ideal observer's live prediction of when to leave it.",
                "hint",
            ),
            STRETCH,
        )

    @classmethod
    def is_offered(cls, desk: Desk) -> bool:
        return desk.is_demo

    def _start(self, task: str, *, watch: bool) -> None:
        self.desk.follow(start_demo(self.study.path, task, watch=watch))

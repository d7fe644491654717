"""Dividing a study among booths, and collecting their sessions."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from PyQt5.QtWidgets import QFrame, QPlainTextEdit

from forage_lab.core.errors import ForageLabError
from forage_lab.panel.page import Page
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets import kit
from forage_lab.panel.widgets.columns import Columns
from forage_lab.panel.widgets.folder_entry import FolderEntry, typed_folder
from forage_lab.panel.widgets.job import Job
from forage_lab.panel.widgets.kit import STRETCH, button, card, column, label, row
from forage_lab.panel.widgets.recruitment import RecruitmentTable
from forage_lab.study.booths import make_plan
from forage_lab.study.local import read_local
from forage_lab.study.places import move_places
from forage_lab.study.plan import MOST_PLACES, Plan
from forage_lab.study.roster import open_places

_PAPERS_GROUP_SIZE = 15


class BoothsPage(Page):
    title = "Booths"

    @classmethod
    def is_offered(cls, state: PanelState) -> bool:
        has_plan = state.study is not None and (state.study.path / Plan.FILE).exists()
        return super().is_offered(state) and (has_plan or bool(state.recall("sources").strip()))

    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self.recruitment, self._booths = RecruitmentTable(self.study), column()
        self._names, self._wanted = (
            kit.entry("such as A B C"),
            kit.counter(1, MOST_PLACES, _PAPERS_GROUP_SIZE),
        )
        self._from, self._to, self._places = (
            kit.Choice(),
            kit.entry("booth", 70),
            kit.counter(0, MOST_PLACES, 0),
        )
        self._to.setAccessibleName("To booth")
        self._places.setSpecialValueText("all")
        self._folders: dict[str, FolderEntry] = {}
        self.sources, self._copy = QPlainTextEdit(self.state.recall("sources")), FolderEntry("Copy")
        self.sources.setAccessibleName("Sources")
        self.sources.setTabChangesFocus(True)
        self.sources.setFixedHeight(84)
        self._plan = card(
            "Divide the study among booths",
            label("This is needed only if participants are run on several computers.", "hint"),
            kit.form(
                {"Booths' names": self._names, "Usable participants per condition": self._wanted}
            ),
            row(STRETCH, button("Make the plan", self._make_plan, "primary")),
        )
        renewing = (
            "Each folder gets the protocol, stimuli, allocation list and freeze. Open it on the "
            "booth's computer. Renew it after any change here; its sessions and rig are kept."
        )
        moving = (self._places, label("from"), self._from, label("to"), self._to, STRETCH)
        self._planned = kit.boxed(
            column(
                card("Booths' folders", label(renewing, "hint"), self._booths),
                card(
                    "Move open places",
                    label(
                        "Give places to a faster or a new booth. Collect before and after.", "hint"
                    ),
                    row(*moving, button("Move", self._move)),
                ),
            )
        )
        work = self._in_a_booth() if read_local(self.study.path).booth else self._collecting()
        self._job = Job(work, self._planned)
        self._job.busy_changed.connect(self._show_again)
        self._back = self.back_button()
        self.lay_out(
            "Give each booth a folder of its own, and collect their sessions into this study.",
            self._job,
            (
                Columns(
                    column(work, self.recruitment, STRETCH),
                    column(self._plan, self._planned, STRETCH),
                ),
                1,
            ),
            actions=(self._back,),
        )

    def _collecting(self) -> QFrame:
        return card(
            "Collect",
            label("List booths' folders, USB sticks or backups, one per line.", "hint"),
            self.sources,
            row(
                button("Add a folder…", self._browse),
                STRETCH,
                button("Collect", self._collect, "primary"),
            ),
        )

    def _in_a_booth(self) -> QFrame:
        return card(
            "Update the allocation list",
            label(
                "This brings in places that were moved or reopened. Choose the study's own folder, "
                "or a copy of this booth on a USB stick that the study has collected from.",
                "hint",
            ),
            row((self._copy, 1), button("Update", self._update, "primary")),
        )

    def refresh(self) -> None:
        plan, at_home = Plan.read(self.study.path), not read_local(self.study.path).booth
        self.recruitment.refresh()
        self._back.setVisible(not self.is_offered(self.state))
        self._plan.setVisible(at_home and not plan)
        self._planned.setVisible(at_home and bool(plan))
        left = Counter(place.booth for place in open_places(self.study.path))
        names = plan.booths if plan else {}
        self._from.offer({f"{name} ({left[name]} open)": name for name in names})
        for name in [name for name in names if name not in self._folders]:
            folder = self._folders[name] = FolderEntry(f"Booth {name}")
            beside = f"{self.study.path}-booth-{name}"
            folder.entry.setText(self.state.recall(f"booth-{name}") or beside)
            make = button("Make or renew", partial(self._make_booth, name))
            self._booths.addLayout(row(label(name, "heading"), (folder, 1), make))

    def _show_again(self, busy: bool) -> None:
        """Also after a failure: a collection that refuses one session takes the others."""
        if not busy:
            self.state.study_changed.emit()
            self.refresh()

    def _make_plan(self) -> None:
        self.require_saved()
        names = self._names.text().replace(",", " ").split()
        plan = make_plan(self.study.path, names, self._wanted.value())
        allocated = f"{len(plan.places)} places were allocated. Now make each booth's folder."
        self._job.outcome.say(allocated, "pass")
        self.state.page_wanted.emit(self.title)  # It now has a place in the sidebar.

    def _make_booth(self, name: str) -> None:
        self.require_saved()
        folder = self._folders[name].folder()

        def made(said: str) -> None:
            self.state.memorise(f"booth-{name}", str(folder))
            self._add_source(str(folder))
            self._job.succeed(said)

        self._run(f"Making booth {name}", "booths", "make", name, f"--out={folder}", then=made)

    def _move(self) -> None:
        source, target = self._from.currentData(), self._to.text().strip()
        moved = move_places(self.study.path, source, target, self._places.value() or None)
        self._to.clear()
        self._job.outcome.say(f"Places moved: {len(moved)}. Collect to update both booths.", "pass")
        self.refresh()

    def _browse(self) -> None:
        if folder := kit.choose_folder(self, "A booth's folder, a stick or a backup"):
            self._add_source(str(folder))

    def _add_source(self, folder: str) -> None:
        if folder not in self.sources.toPlainText().splitlines():
            self.sources.appendPlainText(folder)
        self.state.memorise("sources", self.sources.toPlainText())

    def _collect(self) -> None:
        typed = self.sources.toPlainText()
        sources = [typed_folder(line) for line in typed.splitlines() if line.strip()]
        if not sources:
            raise ForageLabError("Add a folder to collect from.")
        self.state.memorise("sources", typed)
        self._run("Collecting", "collect", *sources, then=self._job.succeed)

    def _update(self) -> None:
        self._run("Updating", "booths", "update", self._copy.folder(), then=self._job.succeed)

    def _run(self, doing: str, *arguments: object, then: Callable[[str], None]) -> None:
        self._job.run(doing, *arguments, f"--study={self.study.path}", then=then)

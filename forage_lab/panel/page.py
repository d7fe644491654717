"""What every page has. A new page is a subclass in a module of its own, listed in `pages`."""

from typing import ClassVar

from PyQt5.QtWidgets import QWidget

from forage_lab.core.errors import ForageLabError
from forage_lab.panel.logic.study import StudyFolder
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets.kit import Part, Weighted, button, column, confirmed, label, row


class StudyWidget(QWidget):
    """A page, or a part of one. An error raised in any handler shows above the page."""

    def __init__(self, state: PanelState) -> None:
        super().__init__()
        self.state = state

    @property
    def study(self) -> StudyFolder:
        if self.state.study is None:
            raise ForageLabError("Open a study first.")
        return self.state.study

    def refresh(self) -> None:
        """Called whenever the page is turned to."""

    def require_saved(self) -> None:
        """Before work that takes the study as its files have it."""
        self.study.protocol()
        if edited := self.state.unsaved_pages(but="Rig"):
            raise ForageLabError(f"First save or discard the changes under {edited}.")


def may_drop_edits(parent: QWidget, state: PanelState, action: str) -> bool:
    """Before an `action`, such as "Close", that would lose edits which are not saved."""
    edited = state.unsaved_pages()
    question = f"The changes under {edited} are not saved. {action} all the same?"
    return not edited or confirmed(parent, question)


class Page(StudyWidget):
    """It is built when it is first wanted, and anew for each study."""

    title: ClassVar[str]

    @classmethod
    def is_offered(cls, state: PanelState) -> bool:
        """Whether the sidebar lists it. If not, a button on another page may still open it."""
        return state.study is not None and not state.is_demo

    @classmethod
    def belongs_under(cls, state: PanelState) -> str | None:
        """The place that the sidebar marks if it is not listed. By default, the one before."""
        return None

    def lay_out(self, purpose: str, *body: Weighted, actions: tuple[Part, ...] = ()) -> None:
        heading = column(label(self.title, "title"), label(purpose, "hint"), spacing=2)
        self.setLayout(column(row((heading, 1), *actions), *body, spacing=12))

    def back_button(self) -> QWidget:
        return button("Back", self.state.back_wanted.emit)

    def mark_unsaved(self, unsaved: bool) -> None:
        if unsaved:
            self.state.unsaved.add(self.title)
        elif self.title in self.state.unsaved:
            self.state.unsaved.remove(self.title)
            self.state.study_changed.emit()

"""The map editor: drawing and correcting targets, and choosing the instructions' examples."""

import contextlib
import math
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PyQt5.QtWidgets import QCheckBox, QRadioButton

from forage_lab.analysis.wording import counted
from forage_lab.core.errors import ForageLabError
from forage_lab.core.protocol import Protocol
from forage_lab.panel.logic.study import StudyFolder
from forage_lab.panel.page import Page
from forage_lab.panel.state import PanelState
from forage_lab.panel.widgets import kit
from forage_lab.panel.widgets.background import Background
from forage_lab.panel.widgets.kit import STRETCH, Notice, button, card, label, row
from forage_lab.study.freezing import Freeze
from forage_lab.study.local import read_local
from forage_lab.study.materials import copy_materials, materials_of
from forage_maps.panel.map_view import MAGNIFIED_SPAN, MapView, Stroke
from forage_maps.panel.rescoring import Rescoring
from forage_maps.sets import editing, examples
from forage_maps.sets.mapset import MapSet, Target, imagery_path
from forage_maps.sets.outlines import Point
from forage_maps.sets.reshaping import handles

if TYPE_CHECKING:
    from forage_maps.sets.false_marks import MarkCluster

_TOOLS = {
    "select": "Click to move the cross or select a target. Drag a target or one of its handles.",
    "circle": "Drag from the centre to the edge, or click each.",
    "box": "Drag from one corner to the opposite one, or click each.",
    "polygon": "Click each corner, and then the first again.",
}


_CLUSTERS = "Places that several people marked, where the set has no target."


def _drawn_protocol(study: StudyFolder) -> Protocol:
    protocol = study.protocol()
    materials_of(protocol.paradigm).require_prepared(protocol)
    return protocol


class TargetsPage(Page):
    title = "Map editor"

    @classmethod
    def is_offered(cls, state: PanelState) -> bool:
        try:
            return super().is_offered(state) and bool(state.study and _drawn_protocol(state.study))
        except ForageLabError:  # There are no maps to edit yet.
            return False

    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self._versions: list[MapSet] = []  # As saved, and then after each edit.
        self._at: Point = (0.5, 0.5)
        self._chosen: int | None = None
        self.whole, self.magnified = MapView(1), MapView(MAGNIFIED_SPAN)
        for view in (self.whole, self.magnified):
            view.dragging.connect(self._preview)
            view.released.connect(self._apply)
            view.cross_moved.connect(self._look_at)
        self._corners: list[Point] = []  # Of the shape that is being drawn.
        self._tools = {name: QRadioButton(name.capitalize()) for name in _TOOLS}
        self._tools["select"].setChecked(True)
        for tool in self._tools.values():
            tool.clicked.connect(self._show_chosen_map)
        self._hint = label("", "hint")
        self._class = kit.entry("Class (optional)", 130)
        self._gives_examples = QCheckBox("Use this map for examples, not for search")
        self._gives_examples.clicked.connect(self._choose_for_examples)
        self._drop_pictures = button("Remove example pictures", self._remove_given_examples)
        self._drop_pictures.setToolTip(
            "Those that came with the set, and show in the instructions."
        )
        self._map, self._clusters, self._count = kit.Choice(), kit.Choice(), label(wrap=False)
        self._map.activated.connect(self._show_middle)
        self._clusters.activated.connect(self._show_cluster)
        self._next_place = button("Next place", self._next_cluster)
        self._next_target_button = button("Next target", self._next_target, "small")
        self._move = button("Move it to the cross", self._move_target, "small")
        self._delete = button("Delete it", self._delete_target, "small")
        self._undo, self._save = (
            button("Undo", self._undo_edit),
            button("Save", self._write, "primary"),
        )
        self._notice, self._reader = Notice(), Background(self)
        self._rescoring = Rescoring(state)
        maps = row(self._map, self._count, STRETCH, self._next_target_button)
        edits = row(
            button("Add at the cross", self._add_target, "small"), STRETCH, self._move, self._delete
        )
        places = row(
            label("Possible missing targets", wrap=False), self._clusters, self._next_place
        )
        tools = row(*self._tools.values(), self._class, (self._hint, 1))
        self._editor = kit.boxed(
            kit.column(
                card("", row(places, (label(_CLUSTERS, "hint"), 1)), tools, margin=12),
                (
                    row(
                        (card("", maps, (self.whole, 1), self._gives_examples, margin=12), 1),
                        (card("", edits, (self.magnified, 1), margin=12), 1),
                    ),
                    1,
                ),
                self._rescoring,
            )
        )
        self.lay_out(
            "Draw on either picture; the right one is magnified 8×. The arrow keys move the cross, "
            "and Space clicks there.",
            *(self._notice, (self._editor, 1000), STRETCH),
            actions=(self._drop_pictures, self._undo, self._save),
        )

    @property
    def _maps(self) -> MapSet:
        return self._versions[-1]

    @property
    def _targets(self) -> tuple[Target, ...]:
        return editing.targets_of(self._maps, self._map.currentText())

    @property
    def _tool(self) -> str:
        return next(name for name, tool in self._tools.items() if tool.isChecked())

    def refresh(self) -> None:
        # Its clustering would slow the panel's start.
        from forage_maps.sets.in_study import study_maps, study_mark_clusters

        if self.title in self.state.unsaved:
            return
        self._editor.hide()
        self._undo.setEnabled(False)
        self._save.setEnabled(False)
        self._drop_pictures.hide()
        _drawn_protocol(self.study)
        self._versions = [study_maps(self.study.path)]
        self._map.offer({entry.id: entry.id for entry in self._maps.index.all_maps})
        cautions = []
        if Freeze.read(self.study.path):
            cautions.append("This study is frozen, so a change counts as a deviation.")
        if read_local(self.study.path).booth:
            cautions.append("Renewing this booth undoes changes made here.")
        self._notice.say(" ".join(cautions), "warn")
        self._offer([], "Reading the sessions…")
        self._reader.run(partial(study_mark_clusters, self.study.path, self._maps), self._offer)
        self._rescoring.refresh()
        self._editor.show()
        self._show_middle()

    def _offer(self, places: list["MarkCluster"], otherwise: str = "None so far") -> None:
        offered = {
            f"{number}. {place.map}, marked by {place.people} of {place.viewers} people": place
            for number, place in enumerate(places, 1)
        }
        self._clusters.clear()
        self._clusters.offer(
            {counted(len(places), "place") if places else otherwise: None, **offered}
        )
        self._clusters.setEnabled(bool(places))
        self._next_place.setEnabled(bool(places))

    def _next_cluster(self) -> None:
        now, places = self._clusters.currentIndex(), self._clusters.count() - 1
        self._clusters.setCurrentIndex(now % places + 1)
        self._show_cluster()

    def _show_cluster(self) -> None:
        if place := self._clusters.currentData():
            self._map.setCurrentText(place.map)
            self._chosen, self._corners = None, []
            self._look_at(place.x, place.y)

    def _show_chosen_map(self) -> None:
        self._chosen, self._corners = None, []
        self._show()

    def _show_middle(self) -> None:
        entry = editing.map_named(self._maps, self._map.currentText())
        self._at = entry.width / 2, entry.height / 2
        self._show_chosen_map()

    def _next_target(self) -> None:
        self._chosen = 0 if self._chosen is None else (self._chosen + 1) % len(self._targets)
        self._at = self._targets[self._chosen].x, self._targets[self._chosen].y
        self._show()

    def _look_at(self, x: float, y: float) -> None:
        self._at, targets = (x, y), self._targets
        away = {index: math.dist(self._at, (t.x, t.y)) for index, t in enumerate(targets)}
        ringed = [index for index in away if targets[index].covers(x, y)]
        if ringed and self._chosen not in ringed:
            self._chosen = min(ringed, key=away.__getitem__)
        elif self._chosen is not None and not targets[self._chosen].covers(
            x, y, MAGNIFIED_SPAN / 2
        ):
            self._chosen = None  # What is out of sight cannot be moved or deleted.
        self._show()

    def _preview(self, stroke: Stroke) -> None:
        with contextlib.suppress(ForageLabError):  # On its way, a shape may be impossible.
            if not stroke.is_click and (edit := self._dragged(stroke)):
                self._draw(*edit)

    def _apply(self, stroke: Stroke) -> None:
        try:
            if not stroke.is_click and (edit := self._dragged(stroke)):
                self._keep(*edit)
            elif self._tool == "select":
                self._look_at(*stroke.end)
            else:
                self._add_corner(stroke)
        except ForageLabError as error:
            self._show_chosen_map()
            self._hint.setText(str(error))

    def _dragged(self, stroke: Stroke) -> tuple[MapSet, int] | None:
        """The set after this drag, and the target that it changed, if it changes one."""
        maps, name, index = self._maps, self._map.currentText(), self._chosen
        if self._tool in ("circle", "box"):
            return self._with_shape([stroke.start, stroke.end])
        if self._tool != "select" or index is None:
            return None
        target, (x, y) = self._targets[index], stroke.start
        handle = min(handles(target), key=partial(math.dist, stroke.start))
        if math.dist(handle, stroke.start) <= stroke.reach:
            return editing.resize_target(maps, name, index, handle, stroke.end), index
        if target.covers(x, y):
            to = target.x + stroke.end[0] - x, target.y + stroke.end[1] - y
            return editing.move_target(maps, name, index, *to), index
        return None

    def _add_corner(self, click: Stroke) -> None:
        corners = self._corners
        on_first = bool(corners) and math.dist(corners[0], click.end) <= click.reach
        if not on_first:
            corners.append(click.end)
        complete = on_first and len(corners) > 2 if self._tool == "polygon" else len(corners) == 2
        if complete:
            self._keep(*self._with_shape(corners))
        else:
            self._show()

    def _with_shape(self, points: list[Point]) -> tuple[MapSet, int]:
        name, of_class = self._map.currentText(), self._class.text().strip()
        maps = editing.draw_target(self._maps, name, self._tool, points, of_class)
        return maps, len(self._targets)

    def _choose_for_examples(self) -> None:
        chosen = {entry.id for entry in self._maps.index.example_maps} ^ {self._map.currentText()}
        try:
            self._keep(editing.choose_example_maps(self._maps, sorted(chosen)))
        except ForageLabError as error:
            self._show()
            self._notice.say(str(error), "warn")

    def _remove_given_examples(self) -> None:
        self._keep(examples.with_examples(self._maps, ()))

    def _add_target(self) -> None:
        name, of_class = self._map.currentText(), self._class.text().strip()
        added = editing.add_target(self._maps, name, *self._at, label=of_class)
        self._keep(added, chosen=len(self._targets))

    def _move_target(self) -> None:
        if (index := self._chosen) is not None:
            moved = editing.move_target(self._maps, self._map.currentText(), index, *self._at)
            self._keep(moved, chosen=index)

    def _delete_target(self) -> None:
        if self._chosen is not None:
            self._keep(editing.delete_target(self._maps, self._map.currentText(), self._chosen))

    def _keep(self, maps: MapSet, chosen: int | None = None) -> None:
        self._versions.append(maps)
        self._chosen, self._corners = chosen, []
        if chosen is not None:
            target = self._targets[chosen]
            if max(abs(target.x - self._at[0]), abs(target.y - self._at[1])) > MAGNIFIED_SPAN / 2:
                self._at = target.x, target.y  # It was drawn on the whole map, out of sight.
        self._show()

    def _undo_edit(self) -> None:
        if self._corners:
            self._corners.pop()
            self._show()
            return
        undone = self._versions.pop().index.all_maps
        changed = (entry.id for entry in undone if entry not in self._maps.index.all_maps)
        self._map.setCurrentText(next(changed, self._map.currentText()))
        self._show_chosen_map()

    def _draw(self, maps: MapSet, chosen: int | None) -> None:
        entry = editing.map_named(maps, self._map.currentText())
        self._at = min(self._at[0], entry.width), min(self._at[1], entry.height)
        target = None if chosen is None else entry.targets[chosen]
        for view in (self.whole, self.magnified):
            view.show_map(
                imagery_path(maps.folder, entry.id), entry, target, self._at, self._corners
            )

    def _show(self) -> None:
        self._draw(self._maps, self._chosen)
        targets, for_examples = self._targets, self._maps.index.example_maps
        self._hint.setText(_TOOLS[self._tool])
        self._gives_examples.setChecked(any(m.id == self._map.currentText() for m in for_examples))
        self._drop_pictures.setVisible(bool(examples.given_examples(self._maps)))
        self._count.setText(f"Targets: {len(targets)}")
        self._next_target_button.setEnabled(bool(targets))
        edited = len(self._versions) > 1
        self.mark_unsaved(edited)
        self._undo.setEnabled(edited or bool(self._corners))
        self._save.setEnabled(edited)
        self._move.setEnabled(self._chosen is not None)
        self._delete.setEnabled(self._chosen is not None)

    def _write(self) -> None:
        """Other studies may share a set that lies outside this one, so that is copied in first."""
        from forage_maps.sets.in_study import study_maps

        _drawn_protocol(self.study)
        if study_maps(self.study.path).index != self._versions[0].index:
            raise ForageLabError(
                "The study's maps have changed since these edits began. Undo them, and open "
                "this page again."
            )
        copy_materials(self.study.path, self.study.path)
        folder = study_maps(self.study.path).folder
        self._versions = [editing.save_edits(replace(self._maps, folder=folder))]
        self._show()
        cautions = [self.study.other_versions(self.study.protocol())]
        if any(cautions):
            cautions.append("You can rescore earlier sessions below.")
        if Freeze.read(self.study.path):
            cautions.append("The map set now differs from the freeze.")
        if self.study.is_dealt_to_booths():
            cautions.append("Renew the booths' folders.")
        words = " ".join(filter(None, [f"Saved in {folder}.", *cautions]))
        self._notice.say(words, "warn" if any(cautions) else "pass")

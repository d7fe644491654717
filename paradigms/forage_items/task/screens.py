"""The scenes of a trial."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from forage_items.settings import TLProtocol
from forage_items.task.display import Display
from forage_items.task.painting import Painting
from forage_items.task.scoring import Score, reported, score
from forage_items.task.standing import Standing
from forage_lab.core.scene import (
    BLACK,
    INK,
    MUTED,
    PALE,
    WHITE,
    Box,
    Circle,
    Colour,
    Rectangle,
    Scene,
    Shape,
    Size,
    Text,
    button,
)

MARK_BLUE = (0, 0, 255)
# Okabe and Ito's green and vermilion, which stay apart for colour-blind eyes.
FOUND = (0, 158, 115)
MISSED = (213, 94, 0)
# The score and feedback need this much room, even where the field has few pixels.
_SMALLEST_STRIP = Size(860, 28)
_SIDE = 0.27  # The share of the strip's width that the score takes, and that advice takes.


@dataclass(frozen=True)
class TrialScreens:
    settings: TLProtocol  # This trial's.
    display: Display
    standing: Standing  # Before this trial: the score must not give a find away.

    def blank(self) -> Scene:
        grey = round(
            255 * (1 - self.settings.display.surround_black) ** (1 / self.display.layout.gamma)
        )
        return Scene((), (grey, grey, grey), pointer=self.settings.response == "click")

    def fixation(self) -> Scene:
        layout = self.display.layout
        length = round(self.settings.display.fixation_deg * layout.pixels_per_degree)
        thickness = max(round(length / 12), 1)
        x, y, ink = layout.field.x, layout.field.y, WHITE if self._is_dark else BLACK
        arms = Box.around(x, y, length, thickness), Box.around(x, y, thickness, length)
        cross = tuple(Rectangle(arm.snapped(), ink) for arm in arms)
        return Scene(cross, self.blank().background, pointer=False, fixation_point=(x, y))

    def search(self, marked: Collection[int] = (), verdict: str = "") -> Scene:
        """`verdict` is the live advice: "stay", "leave", or "" for none."""
        text = self.settings.text
        shapes = [*self.field(marked), *self._opening_progress]
        if verdict:
            words, fill = (
                (text.advice_stay, FOUND) if verdict == "stay" else (text.advice_leave, MISSED)
            )
            shapes += Rectangle(self._advice_box, fill), self._advice(words, WHITE)
        return self.blank().plus(*shapes, *self._controls)

    def feedback(
        self, marked: Collection[int], answer: str | None = None, overstay: float | None = None
    ) -> Scene:
        """`overstay` is the advice: how many seconds longer than the observer they searched."""
        settings, scene = self.settings, self.blank()
        result = score(settings, self.display.items, marked, answer)
        if settings.feedback == "full":
            rings = self.rings(reported(self.display.items, marked, answer))
            scene = scene.plus(*self.field(marked), *rings)
        if settings.feedback != "none":
            message = self._message(self._feedback_words(result, answer), bold=True)
            scene = scene.plus(*self._progress(self.standing.after(result.earned)), message)
        if overstay is not None:
            scene = scene.plus(self._advice(self._advice_words(overstay), self._ink))
        return scene

    def field(self, marked: Collection[int]) -> list[Shape]:
        """The items, with a dot on each marked one unless it has vanished."""
        shapes: list[Shape] = [self._painting.field]
        radius = self.settings.display.mark_deg * self.display.layout.pixels_per_degree / 2
        for index in marked:
            item = self.display.items[index]
            if self.settings.classes[item.item_class].vanishes:
                shapes.append(self._painting.without(index))
            else:
                shapes.append(Circle(item.x, item.y, radius, MARK_BLUE))
        return shapes

    def rings(self, marked: Collection[int]) -> list[Circle]:
        """A ring around every target, coloured by whether it was found."""
        size = self.settings.display.item_deg * self.display.layout.pixels_per_degree
        return [
            Circle(item.x, item.y, 0.8 * size, None, FOUND if i in marked else MISSED, 0.09 * size)
            for i, item in enumerate(self.display.items)
            if item.target
        ]

    def controls(self) -> tuple[Shape, ...]:
        text = self.settings.text
        if self.settings.response == "key":
            keys = {answer: key.upper() for key, answer in text.answers.items()}
            return (self._message(text.key_reminder.format(**keys), bold=False),)
        return button(text.done, self.display.layout.done_button) if self.settings.may_leave else ()

    @cached_property
    def _controls(self) -> tuple[Shape, ...]:
        return self.controls()

    @cached_property
    def _opening_progress(self) -> tuple[Shape, ...]:
        return self._progress(self.standing)

    @cached_property
    def _painting(self) -> Painting:
        return Painting(self.display, self.settings)

    @cached_property
    def _is_dark(self) -> bool:
        return self.blank().background[0] < 128

    @property
    def _ink(self) -> Colour:
        return PALE if self._is_dark else INK

    @cached_property
    def _strip(self) -> Box:
        """The row below the field, with Done in its middle."""
        layout, done = self.display.layout, self.display.layout.done_button
        width = max(layout.field.width, min(_SMALLEST_STRIP.width, layout.window.width * 0.98))
        height = max(done.height, _SMALLEST_STRIP.height)
        top = min(done.y - height / 2, layout.window.height - height)
        return Box(layout.field.x - width / 2, top, width, height)

    @property
    def _advice_box(self) -> Box:
        strip = self._strip
        return strip._replace(left=strip.right - strip.width * _SIDE, width=strip.width * _SIDE)

    def _advice(self, words: str, ink: Colour) -> Text:
        return Text(words, self._advice_box, self._strip.height * 0.45, ink, bold=True)

    def _message(self, words: str, *, bold: bool) -> Text:
        strip = self._strip
        box = Box.around(strip.x, strip.y, strip.width * 0.44, strip.height)
        return Text(words, box, strip.height * 0.5, self._ink, bold=bold)

    def _feedback_words(self, result: Score, answer: str | None) -> str:
        text, (targets, found, _, earned, correct) = self.settings.text, result
        points = text.feedback_score.format(earned=earned)
        if self.settings.feedback == "score":
            words = points
        elif self.settings.response == "click" and targets:
            words = text.feedback.format(found=found, targets=targets, earned=earned)
        else:
            verdict = text.feedback_none
            if self.settings.response == "key":
                verdict = text.feedback_wrong if answer else text.feedback_late
                verdict = text.feedback_correct if correct else verdict
            words = f"{verdict}:  {points}" if earned else verdict
        return words.replace(f"+{earned}", f"−{-earned}") if earned < 0 else words

    def _advice_words(self, overstay: float) -> str:
        text = self.settings.text
        if abs(overstay) <= self.settings.observer.step_s:
            return text.advice_right
        words = text.advice_sooner if overstay > 0 else text.advice_longer
        return words.format(seconds=f"{abs(overstay):.1f}")

    def _progress(self, standing: Standing) -> tuple[Shape, ...]:
        if standing.goal.unit == "points" and standing.score_hidden:
            return ()
        left, top, width, height = self._strip
        caption = Box(left, top, width * _SIDE, height * 0.68)
        track = Box(caption.left, top + height * 0.72, caption.width, height * 0.22).snapped()
        filled = track._replace(width=track.width * standing.share_done)
        empty, full = (MUTED, PALE) if self._is_dark else (PALE, MUTED)
        return (
            Text(standing.caption(self.settings.text), caption, height * 0.38, self._ink, "left"),
            Rectangle(track, empty),
            Rectangle(filled, full),
        )

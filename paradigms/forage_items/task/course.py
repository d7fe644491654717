"""The course of a session: instructions, blocks, trials and the end."""

from collections.abc import Sequence
from dataclasses import dataclass

from forage_items.observer import Environment, environment_of, why_no_observer
from forage_items.settings import TLProtocol
from forage_items.task.composition import draw_classes
from forage_items.task.display import Layout, make_display
from forage_items.task.forecasts import POPULATION, cue_levels, observations
from forage_items.task.instructions import block_page, instruction_page, text_page
from forage_items.task.predicting import Predictor
from forage_items.task.scoring import score
from forage_items.task.screens import TrialScreens
from forage_items.task.search import Search
from forage_items.task.standing import Standing
from forage_items.task.totals import ItemTotals
from forage_items.task.trials import LEFT_BY_CHOICE, trials_of
from forage_lab.core.design import Block, Design, TrialType
from forage_lab.core.design.pages import break_page
from forage_lab.core.record import Event, event, next_trial_number, split_trials
from forage_lab.core.scene import Scene
from forage_lab.core.script import (
    DRAW_AHEAD_S,
    AskFlaw,
    BetweenTrials,
    Prepare,
    Script,
    Show,
    Sync,
    show_at,
    show_page,
    wait_until,
)
from forage_lab.core.task import STIMULUS_SEED, Ending, Setup, show_resumed
from forage_lab.model import Forecaster, Observation


@dataclass(frozen=True)
class Interval:
    """The time between two trials. Feedback is on the screen, and the next trial is prepared."""

    ends: float | None = None  # None where a page came before, so that nothing is due.
    blank: Scene | None = None  # What replaces the feedback, if that ends sooner.
    blank_at: float = 0.0

    def wait(self) -> Script[float | None]:
        """Returns just before the end, with the time at which the next screen is due."""
        if self.blank:
            yield from show_at(self.blank, self.blank_at)
        if self.ends is not None:
            yield from wait_until(self.ends - DRAW_AHEAD_S)
        return self.ends


class TLTask:
    def __init__(self, setup: Setup[TLProtocol]) -> None:
        self._setup, self._protocol, design = setup, setup.protocol, Design(setup.protocol)
        self._blocks = design.blocks(setup.condition)
        self._first_main = next(block for block in self._blocks if not block.practice)
        # The rig is tried on every group's trials, so that it fails before anyone is recruited.
        all_conditions = design.main_blocks().values()
        for block in (*self._blocks, *all_conditions):
            for trial_type in block.trial_types:
                Layout.fit(trial_type.settings, setup)
        self.notices = [
            f"The ideal observer predicts nothing, because {reason}."
            for reason in dict.fromkeys(map(why_no_observer, all_conditions))
            if reason
        ]
        self._environments = _environments(self._blocks)
        self._totals = ItemTotals(setup.protocol)
        self._forecaster = Forecaster(POPULATION)

    def play(self, history: Sequence[Event]) -> Script[Ending]:
        self._totals = ItemTotals(self._protocol, history)
        self._forecaster = Forecaster(POPULATION)
        for observation in observations(self._protocol, trials_of(split_trials(history))).values():
            self._forecaster.observe(observation)
        trial, progress, interval = next_trial_number(history), self._totals.blocks, Interval()
        yield from self._welcome(resumed=trial > 1)
        for block in self._blocks:
            while not progress.is_over(block):
                if self._totals.minutes >= self._protocol.time_limit_min:
                    yield from wait_until((yield from interval.wait()) or 0)
                    return Ending("time_limit", self._debriefing())
                if due := self._page_before_trial(block, just_resumed=interval.ends is None):
                    name, scene = due
                    yield from show_page(name, scene, (yield from interval.wait()))
                    self._totals.blocks.stop_clock()
                    interval = Interval()
                interval = yield from self._trial(trial, block, interval)
                trial += 1
        yield from wait_until((yield from interval.wait()) or 0)
        return Ending("completed", self._debriefing())

    def trial_screens(
        self, trial: int, block: Block[TLProtocol], trial_type: TrialType[TLProtocol]
    ) -> TrialScreens:
        settings, rng = trial_type.settings, self._setup.generator(STIMULUS_SEED, trial)
        layout = Layout.fit(settings, self._setup)
        display = make_display(settings, layout, draw_classes(settings, rng), rng)
        return TrialScreens(settings, display, Standing.of(block, self._totals.blocks))

    def _welcome(self, *, resumed: bool) -> Script[None]:
        if resumed:
            yield from show_resumed(self._protocol.text, self._setup.window)
            return
        for words in self._first_main.settings.text.instructions:
            yield from show_page(
                "instructions", instruction_page(self._setup, self._first_main, words)
            )

    def _page_before_trial(
        self, block: Block[TLProtocol], *, just_resumed: bool
    ) -> tuple[str, Scene] | None:
        progress = self._totals.blocks
        if not progress.trials[block.number]:
            return "block", block_page(self._setup, block, parts=self._blocks[-1].number)
        if progress.break_is_due(block) and not just_resumed:
            return "break", break_page(block.settings.text, self._setup.window)
        return None

    def _trial(self, trial: int, block: Block[TLProtocol], before: Interval) -> Script[Interval]:
        """Fixation, search and feedback. It returns while the feedback is showing."""
        trial_type = block.trial_type(self._totals.blocks.trials[block.number], self._setup.seed)
        settings, screens = trial_type.settings, self.trial_screens(trial, block, trial_type)
        predictor = Predictor(
            self._environments.get(trial_type),
            self._totals.rate(block.condition),
            self._forecaster,
            cue_levels(self._protocol, block.logged(trial_type)),
            settings.observer.step_s,
        )
        search = Search(trial, screens, predictor)
        scene = search.scene()
        yield Prepare(scene)
        due = yield from before.wait()
        yield BetweenTrials()

        cross = yield Show(screens.fixation(), at=due)
        start = block.logged(trial_type) | screens.standing.logged()
        yield from self._log(event("trial_start", cross, trial=trial, **start))
        yield Sync()  # Even after a power cut, a resume must know that this display was used.

        shown = screens.display.logged()  # Not after the flip, where it would delay the marker.
        onset = yield from show_at(scene, cross + settings.timing.fixation_s)
        yield event("search_start", onset, trial=trial, **shown)
        end = yield from search.run(onset)
        result = score(settings, screens.display.items, search.marked, end.answer)
        wait, advice = end.t - onset - predictor.last_find, {}
        if settings.advice == "after" and predictor.stop_time is not None:
            advice["overstay"] = round(wait - predictor.stop_time, 6)
        yield from self._log(
            event(
                "search_end",
                end.t,
                trial=trial,
                block=block.number,
                condition=block.condition,
                **end.logged(),
                search_time=round(end.t - onset, 6),
                travel=settings.timing.travel_s,
                targets=result.targets,
                found=result.found,
                false_alarms=result.false_alarms,
                points=screens.standing.points + result.earned,
                **(predictor.final_fields() if settings.may_leave else {}),
                **advice,
            )
        )

        feedback = yield Show(screens.feedback(search.marked, end.answer, **advice))
        yield event("feedback", feedback, trial=trial)
        yield Sync()
        flaw = yield AskFlaw()
        if end.by in LEFT_BY_CHOICE:
            self._forecaster.observe(Observation(predictor.cues, wait, trusted=not flaw))
        timing = settings.timing
        blank = screens.blank() if timing.feedback_s < timing.travel_s else None
        return Interval(feedback + timing.travel_s, blank, feedback + timing.feedback_s)

    def _log(self, event: Event) -> Script[None]:
        self._totals.add(event)
        yield event

    def _debriefing(self) -> Scene:
        text, payment = self._first_main.settings.text, self._protocol.payment
        values = {
            "found": self._totals.found,
            "payment": payment.describe(payment.due(self._totals.found)),
        }
        return text_page(self._setup, text.debriefing, text.press_space_to_close, **values)


def _environments(blocks: Sequence[Block[TLProtocol]]) -> dict[TrialType[TLProtocol], Environment]:
    """What the ideal observer knows on each type of trial, where it applies."""
    environments = {
        trial_type: environment_of(block, trial_type.settings)
        for block in blocks
        if not why_no_observer(block)
        for trial_type in block.trial_types
    }
    for environment in environments.values():
        if environment.is_whole_block:
            _ = environment.policy  # Solved now, so that no trial waits for it.
    return environments

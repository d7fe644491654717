"""An item search's stimuli and procedure in sentences, for any design."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from forage_items.observer import why_no_observer
from forage_items.settings import TLProtocol
from forage_items.stimuli import ItemClass
from forage_lab.analysis.wording import capitalised, counted, listed, named_level, percent
from forage_lab.core.design import Block, Design, Goal, Levels

_VARIES = {
    "between": "varied between participants",
    "ordered": "varied within participants, in blocks that came in this order",
    "blocked": "varied within participants, in blocks of counterbalanced order",
    "interleaved": "varied from trial to trial",
}
_SHAPES = {"T": "perfect Ts", "pseudo-L": "pseudo-Ls", "disc": "discs", "square": "squares"}
_ENDINGS = {
    "done": "they clicked Done",
    "last_target": "they found the last target",
    "false_alarm": "they clicked a distractor",
}
_FEEDBACK = {"full": "every target", "score": "only the score"}
_ADVICE = {
    "live": "the ideal observer's advice to stay or leave was shown during the search",
    "after": "the time at which the ideal observer would have left was shown after the search",
}


class Statement(NamedTuple):
    """A clause, and the part of it that a factor may change."""

    value: str
    before: str = ""
    after: str = ""


Describe = Callable[[Block[TLProtocol], TLProtocol], Iterator[tuple[str, Statement]]]


def design(protocol: TLProtocol) -> str:
    factors = {name: f for name, f in protocol.all_factors().items() if len(f.levels) > 1}
    sentences = [
        f"{capitalised(_words(name))} ({listed(map(_words, f.levels))}) {_VARIES[f.varies]}."
        for name, f in factors.items()
    ] or ["There was one condition."]
    if protocol.listed_trials:
        order = "shuffled" if protocol.trial_order == "shuffled" else "in a fixed order"
        sentences.append(f"Trials came from a list of {len(protocol.listed_trials)}, {order}.")
    return " ".join([*sentences, _paragraph(protocol, _design)]).strip()


def stimuli(protocol: TLProtocol) -> str:
    return _paragraph(protocol, _stimuli)


def procedure(protocol: TLProtocol) -> str:
    practice, text = protocol.practice_goal(), "There was no practice."
    if practice:
        text = f"Practice ended after {_goal(practice)}."
        plan = Design(protocol)
        first = plan.block(0, next(iter(plan.groups.values()))[0])
        if (feedback := first.cycle[0].settings.feedback) != protocol.feedback:
            text += f" In practice, feedback showed {_FEEDBACK.get(feedback, 'nothing')}."
    return f"{_paragraph(protocol, _procedure)} {text}"


def without_observer(protocol: TLProtocol) -> str:
    """Where the ideal observer does not apply and why, or "" if it applies throughout."""

    def reason(block: Block[TLProtocol], _: TLProtocol) -> Iterator[tuple[str, Statement]]:
        if why := why_no_observer(block):
            yield "observer", Statement(f"the ideal observer did not apply, because {why}")

    return _paragraph(protocol, reason)


def _paragraph(protocol: TLProtocol, describe: Describe) -> str:
    """Each topic once if it is the same throughout, or else by the factors that change it."""
    cells = [
        (kind.levels, dict(describe(block, kind.settings)))
        for block in Design(protocol).main_blocks().values()
        for kind in block.trial_types
    ]
    topics = dict.fromkeys(topic for _, statements in cells for topic in statements)
    return " ".join(
        _sentences([(levels, statements.get(topic)) for levels, statements in cells])
        for topic in topics
    )


def _sentences(cells: Sequence[tuple[Levels, Statement | None]]) -> str:
    factors = list(cells[0][0])
    deciding = next(
        chosen
        for size in range(len(factors) + 1)
        for chosen in combinations(factors, size)
        if len({(_where(levels, chosen), said) for levels, said in cells})
        == len({_where(levels, chosen) for levels, _ in cells})
    )
    places = defaultdict[Statement, dict[str, None]](dict)
    for levels, statement in cells:
        if statement:
            places[statement][_where(levels, deciding)] = None
    first = next(iter(places))
    if not deciding:
        return capitalised(f"{first.before}{first.value}{first.after}.")
    if all(
        list(where) == [f"{_words(deciding[0])} {said.value}"] for said, where in places.items()
    ):  # The levels are named after the values.
        values = " or ".join(listed(said.value for said in places).rsplit(" and ", 1))
        return capitalised(f"{first.before}{values}{first.after}.")
    if first.before:
        values = listed(f"{said.value} ({'; '.join(where)})" for said, where in places.items())
        return capitalised(f"{first.before}{values}{first.after}.")
    return " ".join(f"For {' or '.join(where)}, {said.value}." for said, where in places.items())


def _where(levels: Levels, factors: Sequence[str]) -> str:
    return " with ".join(f"{_words(name)} {named_level(levels[name])}" for name in factors)


def _design(block: Block[TLProtocol], trial: TLProtocol) -> Iterator[tuple[str, Statement]]:
    for name, factor in block.settings.factors.items():
        if factor.varies == "interleaved":
            counts = Counter(kind.levels[name] for kind in block.cycle)
            total = counts.total()
            shares = listed(f"{named_level(x)} on {percent(n / total)}" for x, n in counts.items())
            if len(set(counts.values())) > 1:
                yield name, Statement(f"{_words(name)} was {shares} of trials")
            else:
                yield name, Statement(f"the levels of {_words(name)} were equally frequent")
    if trial.targets:
        prior = trial.targets.prior()
        shape = "geometrically distributed, " if trial.targets.target_counts is None else ""
        text = (
            f"{percent(1 - prior[0])} of displays had targets ({shape}at most "
            f"{np.flatnonzero(prior)[-1]}; {prior @ np.arange(len(prior)):.3g} per display on "
            "average)"
        )
        yield "targets", Statement(text)


def _stimuli(block: Block[TLProtocol], trial: TLProtocol) -> Iterator[tuple[str, Statement]]:
    display, classes = trial.display, trial.shown_classes
    yield "items", Statement(str(display.n_items), "each display held ", " items")
    ground = "clouds that were" if len(set(display.cloud_black)) > 1 else "a ground that was"
    text = (
        f"items were {display.item_deg:g}° across, and lay at random without overlap in a field of "
        f"{display.field_deg[0]:g}° × {display.field_deg[1]:g}°, on {ground} "
        f"{_black(display.cloud_black)}"
    )
    yield "field", Statement(text)
    for role in ("target", "distractor"):
        kinds = [_kind(name, k, trial) for name, k in classes.items() if k.role == role]
        yield role, Statement(f"{role}s were {listed(kinds)}" if kinds else f"there was no {role}")
    if any(kind.shape in ("T", "pseudo-L") for kind in classes.values()):
        low, high = display.distractor_offset_deg
        text = (
            f"Ts and pseudo-Ls were two perpendicular bars, {display.bar_deg:g}° thick, and the "
            f"stem of a pseudo-L was {low:g}° to {high:g}° off centre"
        )
        yield "bars", Statement(text)
    if display.least_contrast:
        least = f"{display.least_contrast:g}"
        yield "contrast", Statement(least, "grey items had a Weber contrast of at least ")
    if display.grey_scale == "luminance":
        yield "greys", Statement("greys were proportions of the monitor's luminance")


def _kind(name: str, kind: ItemClass, trial: TLProtocol) -> str:
    looks = [kind.colour.upper()] if kind.colour else []
    if kind.is_grey:
        looks.append(_black(kind.black or trial.display.item_black))
    if kind.count:
        looks.append(f"{kind.count} per display")
    if name != kind.role:
        looks.append(f"called “{_words(name)}” here")
    shape = _SHAPES.get(kind.shape, "pictures")
    return f"{shape} ({'; '.join(looks)})" if looks else shape


def _procedure(block: Block[TLProtocol], trial: TLProtocol) -> Iterator[tuple[str, Statement]]:
    timing = trial.timing
    cross = f"{trial.display.fixation_deg:g}° cross for {timing.fixation_s:g} s"
    yield "cross", Statement(cross, "a trial began with a ")
    yield "response", Statement(_response(trial))
    if timing.deadline_s:
        yield "deadline", Statement(f"a search ended after {timing.deadline_s:g} s at the latest")
    if trial.advice != "none":
        yield "advice", Statement(_ADVICE[trial.advice])
    if trial.feedback == "none":
        yield "feedback", Statement("no feedback was given")
    else:
        yield "feedback", Statement(f"feedback showed {_FEEDBACK[trial.feedback]}")
        yield "feedback time", Statement(f"{timing.feedback_s:g} s", "the feedback lasted ")
    if timing.intertrial_s or trial.feedback == "none":
        yield "interval", Statement(f"{timing.travel_s:g} s", "the intertrial interval was ")
    yield "points", Statement(_points(trial))
    yield "goal", Statement(_goal(block.goal), "a main block ended after ")
    if every := block.settings.break_every:
        yield "breaks", Statement(counted(every, "trial"), "a break was offered every ")


def _response(trial: TLProtocol) -> str:
    if trial.response == "key":
        return "participants pressed one key if a target was present, and another if none was"
    targets = [kind for kind in trial.classes.values() if kind.is_target]
    effect = f"left a {trial.display.mark_deg:g}° mark"
    if any(kind.vanishes for kind in targets):
        gone = "made it vanish"
        effect = gone if all(kind.vanishes for kind in targets) else f"{gone} or {effect}"
    if trial.undo:
        effect += " that a second click removed"
    endings = " or ".join(_ENDINGS[ending] for ending in trial.ends_on)
    text = f"participants clicked each target that they found, which {effect}"
    return f"{text}, and the search ended when {endings}" if endings else text


def _points(trial: TLProtocol) -> str:
    values: Mapping[str, int] = {
        name: trial.value_of(kind) for name, kind in trial.classes.items() if kind.is_target
    }
    earned = counted(next(iter(values.values()), 0), "point")
    if len(set(values.values())) > 1:
        earned = listed(f"{counted(v, 'point')} if “{_words(n)}”" for n, v in values.items())
    clauses = [f"a target earned {earned}"]
    if trial.points_per_rejection:
        clauses.append(f"rightly leaving an empty display earned {trial.points_per_rejection}")
    wrong = {-trial.value_of(kind) for kind in trial.classes.values() if not kind.is_target}
    costs = {"a false alarm": sorted(wrong), "a miss": [trial.miss_penalty]}
    errors = [f"{error} cost {' or '.join(map(str, c))}" for error, c in costs.items() if any(c)]
    return listed([*clauses, *(errors or ["errors cost nothing"])])


def _goal(goal: Goal) -> str:
    return f"{goal.amount:,g} {goal.unit if goal.amount != 1 else goal.unit[:-1]}"


def _black(limits: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(map(percent, limits))) + " black"


def _words(name: str) -> str:
    return name.replace("_", " ")

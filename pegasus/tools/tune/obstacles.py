"""Says what keeps the closest design from its targets. Each reason is checked by playing the designs that show it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from pegasus.reporting.study import format_value
from pegasus.reporting.wording import name_list
from pegasus.tools.tune.candidates import ROUGH_RUNS, Candidate, Candidates
from pegasus.tools.tune.design import Knob, with_value
from pegasus.tools.tune.forecast import Influence
from pegasus.tools.tune.targets import Target
from pegasus.world.values import ROUNDED_DOWN

_CLOSEST_RUNS = 4 * ROUGH_RUNS
_NUDGE = 1 / 8  # how far a knob is moved to see which way it pushes, as a share of its bounds
_MAX_JUMPS = 3


def find_closest(candidates: Candidates, influence: Influence) -> Candidate:
    """The design with the least miss, once each knob whose move did nothing for it has been turned back."""
    closest = candidates.closest(_CLOSEST_RUNS)
    for at, knob in enumerate(candidates.knobs):
        if closest.design[at] != knob.start:
            [undone] = candidates.play([with_value(closest.design, at, knob.start)], ROUGH_RUNS)
            changes = (candidates.clear_change(closest, undone, target) for target in range(len(candidates.targets)))
            if undone.observed and not any(changes):
                [closest] = candidates.play([undone.design], _CLOSEST_RUNS)
    # A knob can be said to do nothing only if it has been tried at both bounds beside this very design.
    for at, knob in enumerate(candidates.knobs):
        candidates.play([with_value(closest.design, at, end) for end in (knob.low, knob.high)], ROUGH_RUNS)
    influence.learn_around(closest.design)
    return closest


def find_obstacles(candidates: Candidates, influence: Influence, closest: Candidate) -> list[str]:
    missed = [at for at, each in enumerate(candidates.targets) if not each.is_met(closest.estimates[at])]
    moves = influence.sizes > 0
    obstacles = [text for _, text in sorted(_jumps(candidates, closest, missed))[:_MAX_JUMPS]]
    for at in np.flatnonzero(moves[missed].any(axis=0)).tolist():
        obstacles += _bound_or_conflict(candidates, closest, at, missed)

    idle = [knob.path for knob, moved in zip(candidates.knobs, moves.T, strict=True) if not moved.any()]
    unmoved = [candidates.targets[at].name for at in missed if not moves[at].any()]
    if unmoved and moves.any():
        obstacles.append(f"No path made a clear difference to {name_list(unmoved)}.")
    elif missed and not obstacles and moves.any():
        obstacles.append("The search found nothing closer, and cannot say why. Try varying another path too.")
    if idle:
        obstacles.append(f"Within these bounds, {', '.join(idle)} made no clear difference; try wider ones.")
    for knob in candidates.knobs:
        if not knob.operator and knob.present is not None and not knob.low <= knob.present <= knob.high:
            obstacles.append(f"{knob.path} is {knob.was} now, which its bounds leave out.")
    return obstacles


def _bound_or_conflict(candidates: Candidates, closest: Candidate, at: int, missed: list[int]) -> Iterator[str]:
    """Nudges a knob each way, to see whether a missed target wants it to go further, and what stops it."""
    knob, value, targets = candidates.knobs[at], closest.design[at], candidates.targets
    step = max(_NUDGE * (knob.high - knob.low), knob.step)
    values = [end for side in (-1, 1) if (end := knob.snap(value + side * step, step / 4)) != value]
    for nudged in candidates.play([with_value(closest.design, at, end) for end in values], ROUGH_RUNS):
        changes = [candidates.clear_change(closest, nudged, target) for target in range(len(targets))]
        # For each target: 1 if the nudge clearly moves its figure away from it, and -1 if towards it.
        away = np.sign(closest.offsets) * changes
        if value in (knob.low, knob.high) and np.any(away[missed] > 0):
            which = "lower" if value == knob.low else "upper"
            yield f"{knob.path} is held back by its {which} bound, {knob.format(value)}."
        helped = [each for each in missed if away[each] < 0 and abs(nudged.offsets[each]) < abs(closest.offsets[each])]
        sides = map(Target.side, targets, nudged.estimates)
        spoilt = [each for each, side in enumerate(sides) if side * changes[each] > 0]
        # A missed figure that the nudge carries right over its target shows only that the nudge was too large.
        if helped and (others := [each for each in spoilt if each not in missed or away[each] > 0]):
            gain, loss = (_describe_move(candidates, closest, nudged, each[0]) for each in (helped, others))
            move = f"{knob.path} at {knob.format(nudged.design[at])}"
            yield f"The targets pull different ways: {move} takes {gain}, but {loss}."
            return


def _describe_move(candidates: Candidates, one: Candidate, other: Candidate, at: int) -> str:
    target = candidates.targets[at]
    before, after = (format_value(target.measure, each.estimates[at].value) for each in (one, other))
    return f"{target.name} from {before} to {after}"


def _jumps(candidates: Candidates, closest: Candidate, missed: list[int]) -> Iterator[tuple[float, str]]:
    """Neighbouring values of a knob between which a missed metric jumps right over its tolerance.

    Yields the size of the change there, and a sentence.
    """
    for at, knob in enumerate(candidates.knobs):
        for one, other in pairwise(candidates.along(closest.design, at)):
            if knob.between(one.design[at], other.design[at]) is not None:
                continue
            for index in (index for index in missed if one.offsets[index] * other.offsets[index] < 0):
                if _is_jump(candidates, one, other, index):
                    target, before, after = candidates.targets[index], one.estimates[index], other.estimates[index]
                    a, b = (format_value(target.measure, each.value) for each in (before, after))
                    x, y = knob.format(one.design[at]), knob.format(other.design[at])
                    finer = ", or give bounds with a decimal point" if _could_be_continuous(knob) else ""
                    jump = f"{target.name} jumps from {a} to {b} as {knob.path} goes from {x} to {y}"
                    yield one.change_size, f"{jump}. Vary another path too{finer}."


def _is_jump(candidates: Candidates, one: Candidate, other: Candidate, at: int) -> bool:
    """Whether two designs clearly differ, and miss a target on opposite sides. A narrow miss is given more runs."""
    target = candidates.targets[at]
    for runs in ROUGH_RUNS, _CLOSEST_RUNS, 4 * _CLOSEST_RUNS:
        ends = [each.estimates[at] for each in candidates.play([one.design, other.design], runs)]
        if all(map(target.side, ends)):
            break
    straddles = one.offsets[at] * other.offsets[at] < 0 and not any(map(target.is_met, ends))
    return bool(straddles and candidates.clear_change(one, other, at))


def _could_be_continuous(knob: Knob) -> bool:
    """Whether the knob moves in steps although values between them would mean something."""
    return knob.stepped and (knob.operator == "*" or knob.attribute not in ROUNDED_DOWN)

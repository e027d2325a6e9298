"""Looks for the smallest change that meets the targets: forecast the best design, play it, and forecast again.

The forecast only proposes. `Candidates` judges each design by playing it, so a wrong forecast costs time and no more.
docs/statistics.md describes the search.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise, takewhile
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from pegasus import stats
from pegasus.tools.tune.candidates import FIRST_RUNS, NARROW, NARROWEST, ROUGH_RUNS, SLIGHT_GAIN, Candidate, Candidates
from pegasus.tools.tune.design import Design, Knob, smallest_first, with_value
from pegasus.tools.tune.forecast import Influence
from pegasus.tools.tune.proposal import Proposer
from pegasus.tools.tune.targets import least_gain

_FINEST_GAP = 0.01  # a gap that nothing points to is split only if it is wider than this share of the bounds
_LARGE_GAIN = 0.25  # how much smaller a change is than the best design's, as a share of that
_MAX_RIVALS = 3
_ROUNDS_BETWEEN_EMPTY_FORECASTS = 5  # a forecast that has nothing to offer seldom changes its mind in one round


class Effort(NamedTuple):
    """How long the search goes on once it has stopped gaining."""

    rounds_without_answer: int
    rounds_with_answer: int
    gaps_per_round: int


THOROUGH = Effort(20, 20, 6)


def thrifty(knobs: int) -> Effort:
    """For a world in which each new design costs seconds, however few its runs."""
    return Effort(2 + knobs, knobs, 1)


def search(candidates: Candidates, influence: Influence, effort: Effort) -> None:
    """Tries designs, and leaves the answer, if there is one, in `candidates.best`."""
    start, targets = tuple(knob.start for knob in candidates.knobs), candidates.targets
    candidates.decide([start], ROUGH_RUNS, NARROWEST)
    if candidates.best:
        return
    ends = [with_value(start, at, end) for at, knob in enumerate(candidates.knobs) for end in (knob.low, knob.high)]
    candidates.play(ends, ROUGH_RUNS // 4)
    influence.learn_around(start)
    if any(target.is_open for target in targets):
        # The other targets are met first, so that pushing towards a `max` or `min` starts from a design that will do.
        candidates.aim_at([replace(target, direction=0) if target.is_open else target for target in targets])
        _improve(candidates, influence, effort._replace(rounds_with_answer=0))
        candidates.aim_at(targets)
        _improve(candidates, influence, effort)
        _settle_extremes(candidates)
    _improve(candidates, influence, effort)
    _undo_needless_changes(candidates)


def _improve(candidates: Candidates, influence: Influence, effort: Effort) -> None:
    """Plays rounds until so many in a row have gained nothing."""
    dice, threads = np.random.default_rng(candidates.world.settings.seed), ThreadpoolController()
    leader, idle_rounds = _leader(candidates), 0
    design: Design | None = None
    in_vain: list[Design] = []  # the proposals since the last gain
    while idle_rounds < (effort.rounds_with_answer if candidates.best else effort.rounds_without_answer):
        before, links = leader, np.count_nonzero(influence.sizes)
        if design or idle_rounds % _ROUNDS_BETWEEN_EMPTY_FORECASTS == 0:
            with threads.limit(limits=1):  # the forecast's matrices are so small that more only wait on each other
                design = Proposer(candidates, influence, leader, in_vain, dice).propose()
        if design:
            in_vain.append(design)
            candidates.decide([design], FIRST_RUNS if candidates.best else ROUGH_RUNS)
            leader = _leader(candidates)
        if not _has_gained(candidates, before, leader, much=True):
            gaps = list(islice(_gaps(candidates, influence, leader, dice), effort.gaps_per_round))
            if not design and not gaps:
                break
            candidates.decide(gaps)
            influence.learn_around(leader.design)
            leader = _leader(candidates)
        idle_rounds += 1
        if _has_gained(candidates, before, leader) or np.count_nonzero(influence.sizes) > links:
            idle_rounds, in_vain = 0, []
    # A design at the edge of the tolerance takes many runs to settle, which only a much smaller change is worth.
    rivals = sorted(
        (each for each in candidates.all() if candidates.would_improve(each.design, _LARGE_GAIN)),
        key=lambda each: each.miss,
    )
    candidates.decide((rival.design for rival in rivals[:_MAX_RIVALS]), margin=NARROWEST)


def _leader(candidates: Candidates) -> Candidate:
    """The best design, or the closest if none meets the targets yet."""
    leader = candidates.best or candidates.closest()
    candidates.decide([leader.design])
    return candidates.best or leader


def _has_gained(candidates: Candidates, before: Candidate, after: Candidate, much: bool = False) -> bool:
    if after.meets_targets:
        return not before.meets_targets or after.change_size < before.change_size * (1 - SLIGHT_GAIN)
    least = least_gain(candidates.targets)
    return before.miss - after.miss > (max(before.miss / 2, least) if much else least)


def _settle_extremes(candidates: Candidates) -> None:
    """Gives each `max` or `min` the value that the leading design has, once that is known well enough."""
    leader = candidates.closest()
    if leader.observed:
        needed = stats.runs_for_margin(leader.runs, float(leader.margins.max()), NARROW)
        leader = candidates.closest(max(needed, ROUGH_RUNS))
    candidates.aim_at(
        [
            replace(target.scaled_to(figure), value=figure or 0.0) if target.is_open else target
            for target, (figure, _, _) in zip(candidates.targets, leader.estimates, strict=True)
        ]
    )


def _undo_needless_changes(candidates: Candidates) -> None:
    """Makes sure that no knob of the best design could simply be left alone."""
    checked = None
    while (best := candidates.best) and best is not checked:
        checked = best
        undone = [with_value(best.design, at, knob.start) for at, knob in enumerate(candidates.knobs)]
        candidates.decide(undone, margin=NARROWEST)


def _gaps(
    candidates: Candidates, influence: Influence, leader: Candidate, dice: np.random.Generator
) -> Iterator[Design]:
    """Untried designs in which the forecast may have overlooked something, such as a jump. The likeliest come first.

    Each moves one knob of the leader: to halve a gap that a target lies in, to a bound, or to halve a wide gap. When
    there are no more of those, the smallest changes follow.
    """
    wants_more = [
        target.is_open or not target.is_met(each)
        for target, each in zip(candidates.targets, leader.estimates, strict=True)
    ]
    ranks: dict[Design, tuple[bool, int, float]] = {}
    for at, knob in enumerate(candidates.knobs):
        # A knob that moves only targets which are met already waits for the others.
        waits = any(wants_more) and influence.sizes[:, at].any() and not influence.sizes[wants_more, at].any()
        for one, other in pairwise(candidates.along(leader.design, at)):
            if (middle := knob.between(one.design[at], other.design[at])) is not None:
                width = (other.design[at] - one.design[at]) / (knob.high - knob.low)
                if (is_likely := _may_hold_an_answer(knob, at, leader, one, other)) or width > _FINEST_GAP:
                    ranks[with_value(leader.design, at, middle)] = bool(waits), 0 if is_likely else 2, -width
        for value in (knob.start,) if leader.meets_targets else (knob.low, knob.high):
            ranks[with_value(leader.design, at, value)] = bool(waits), 1, dice.random()
    if len(candidates.knobs) > 1 and not leader.meets_targets:
        for _ in range(2):  # knobs may do together what none does alone, which only a design from elsewhere can show
            ranks[tuple(knob.snap(dice.uniform(knob.low, knob.high)) for knob in candidates.knobs)] = False, 1, 1
    designs = filter(candidates.would_improve, sorted(ranks, key=ranks.__getitem__))
    smallest = (
        each for each in takewhile(candidates.would_improve, smallest_first(candidates.knobs)) if each not in ranks
    )
    return (design for design in chain(designs, smallest) if design not in candidates)


def _may_hold_an_answer(knob: Knob, at: int, leader: Candidate, one: Candidate, other: Candidate) -> bool:
    """Whether a target lies between two neighbours, or else a smaller change beside the best design."""
    if leader.meets_targets and leader in (one, other):
        return knob.stepped or other.design[at] - one.design[at] > _FINEST_GAP * abs(leader.design[at] - knob.origin)
    crosses = one.offsets * other.offsets < 0
    both_miss = (abs(one.offsets) - one.margins > 1) & (abs(other.offsets) - other.margins > 1)
    if leader.meets_targets:
        return bool(np.any(crosses & both_miss) and not np.any(~crosses & both_miss))
    return bool(np.any(crosses & (abs(leader.offsets) > NARROW)))

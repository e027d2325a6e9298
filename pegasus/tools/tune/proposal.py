"""Asks the forecast which design to play next. Nothing is played here, so thousands of designs can be weighed."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.tools.tune.candidates import SLIGHT_GAIN, Candidate, Candidates
from pegasus.tools.tune.design import Design, Knob, with_value
from pegasus.tools.tune.forecast import Forecast, Influence
from pegasus.tools.tune.targets import least_gain, total_miss

_MAX_PASSES = 8  # over the knobs, in looking for the forecast's best design
_FIRST_BERTH, _WIDEST_BERTH = 0.001, 0.05  # as shares of the distance between a knob's bounds
_SMALL_CHANGE = 0.25  # below this size, making a change smaller still counts for little
_MAX_PAIRED_MOVES = 1_500  # forecast in one pass


class Proposer:
    """Finds the untried design that the forecast likes best, by moving one or two knobs at a time."""

    def __init__(
        self,
        candidates: Candidates,
        influence: Influence,
        leader: Candidate,
        in_vain: Sequence[Design],
        dice: np.random.Generator,
    ) -> None:
        self._candidates, self._knobs, self._leader, self._dice = candidates, candidates.knobs, leader, dice
        self._forecast, self._least_gain = Forecast(candidates, influence, leader), least_gain(candidates.targets)
        moves = influence.sizes > 0
        self._useful = np.flatnonzero(moves.any(axis=0)).tolist()
        self._pairs = [(a, b) for a, b in combinations(self._useful, 2) if np.any(moves[:, a] & moves[:, b])]
        self._origins, self._scales = np.array([(knob.origin, knob.scale) for knob in self._knobs]).T
        self._berths = list(_berths(self._knobs, in_vain))
        is_pushing = any(target.is_open for target in candidates.targets)
        self._change_weight = self._least_gain / 10 if is_pushing else 1

    def propose(self) -> Design | None:
        """`None` if even on a hopeful view that design would be no better than the leader."""
        if not self._useful:
            return None
        starts = dict.fromkeys([self._leader.design, *([self._best_of(self._scattered())] if self._pairs else [])])
        design = self._rounded(self._best_of(np.array([self._descend(start) for start in starts])))
        _, [hopeful] = self._misses(np.array([design]))
        to_beat = self._least_gain if self._leader.meets_targets else self._leader.miss - self._least_gain
        is_new = design not in self._candidates and self._candidates.would_improve(design, SLIGHT_GAIN)
        return design if hopeful < to_beat and is_new else None

    def _scattered(self) -> Array:
        """Random designs that move about two knobs each. One may lead to a better valley than the leader's."""
        designs = np.tile([knob.start for knob in self._knobs], (_MAX_PAIRED_MOVES, 1))
        for at in self._useful:
            knob, moved = self._knobs[at], self._dice.random(len(designs)) < 2 / len(self._useful)
            values = [knob.snap(value) for value in self._dice.uniform(knob.low, knob.high, 100)]
            designs[moved, at] = self._dice.choice(values, np.count_nonzero(moved))
        return designs

    def _descend(self, design: Design) -> Design:
        for _ in range(_MAX_PASSES):
            before = design
            choices = {at: _values_near(self._knobs[at], design[at]) for at in self._useful}
            if self._pairs:
                paired = [self._paired(design, pair, choices) for pair in self._pairs]
                design = self._best_of(np.vstack([design, *paired]))
            for at in self._useful:
                designs = np.tile(design, (len(choices[at]) + 1, 1))
                designs[1:, at] = choices[at]
                design = self._best_of(designs)
            if design == before:
                break
        return design

    def _paired(self, design: Design, pair: tuple[int, int], choices: dict[int, list[float]]) -> Array:
        """The design with other values for two knobs: every combination, or a sample if they are too many."""
        values = np.array(np.meshgrid(choices[pair[0]], choices[pair[1]])).reshape(2, -1).T
        values = self._dice.permutation(values)[: max(_MAX_PAIRED_MOVES // len(self._pairs), 4)]
        designs = np.tile(design, (len(values), 1))
        designs[:, pair] = values
        return designs

    def _rounded(self, design: Design) -> Design:
        """The design with the roundest numbers that the forecast finds about as good."""
        [limit] = self._scores(np.array([design])) + self._least_gain / 10
        for at, knob in enumerate(self._knobs):
            leeways = (knob.high - knob.low) / np.array([30, 100, 300, 1000, 3000])
            designs = [*(with_value(design, at, knob.snap(design[at], leeway)) for leeway in leeways), design]
            scores = self._scores(np.array(designs))
            fitting = (each for each, score in zip(designs, scores, strict=True) if score <= limit)
            design = next((each for each in fitting if each not in self._candidates), design)
        return design

    def _best_of(self, designs: Array) -> Design:
        ranked = (tuple(designs[row].tolist()) for row in np.argsort(self._scores(designs), kind="stable"))
        return next((design for design in ranked if design not in self._candidates), tuple(designs[0].tolist()))

    def _misses(self, designs: Array) -> Sequence[Array]:
        """Each design's likeliest miss, and its least plausible one."""
        return [total_miss(self._candidates.targets, figures) for figures in self._forecast.figures(designs)]

    def _scores(self, designs: Array) -> Array:
        """Lower is better. Halving the change is worth about as much as a figure at the edge of its tolerance."""
        changes = (abs(designs - self._origins) / self._scales).sum(axis=1)
        scores: Array = np.sum(self._misses(designs), axis=0) + self._change_weight * np.log(changes + _SMALL_CHANGE)
        for design, berth in self._berths:
            scores[np.all(abs(designs - design) <= berth, axis=1)] += 1e6
        if self._leader.meets_targets:
            excess = changes - self._leader.change_size * (1 - SLIGHT_GAIN)
            scores = np.where(excess < 0, scores, 1e12 * (1 + excess))
        rounded: Array = np.round(scores, 9)  # so that the last bits, which differ between machines, decide nothing
        return rounded


def _berths(knobs: Sequence[Knob], in_vain: Sequence[Design]) -> Iterator[tuple[Design, Array]]:
    """How far new proposals must keep from each that gained nothing: the further, the more of those lie around it.

    The forecast is smooth, so beside a jump it would otherwise creep for ever.
    """
    spans = np.array([0 if knob.stepped else knob.high - knob.low for knob in knobs])
    for design in in_vain:
        crowd = np.all(abs(np.array(in_vain) - design) <= _WIDEST_BERTH * spans, axis=1).sum()
        yield design, min(_FIRST_BERTH * 3.0 ** (crowd - 1), _WIDEST_BERTH) * spans


def _values_near(knob: Knob, value: float) -> list[float]:
    """Values from one bound to the other, ever closer together towards this one."""
    span = knob.high - knob.low
    distances = [distance for halvings in range(2, 24) if (distance := span / 1.6**halvings) > knob.step]
    near = (value + side * distance for distance in (*distances, knob.step) for side in (-1, 1))
    return sorted({knob.start, *map(knob.snap, (*np.linspace(knob.low, knob.high, 13), *near))})

"""Looks for the smallest change that meets the targets, without trusting a metric to move smoothly or in one direction.

Each stage only proposes designs, and `Candidates` judges them by playing them. docs/statistics.md lists the stages.
"""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.tools.tune.candidates import NARROWEST, Candidate, Candidates
from pegasus.tools.tune.design import Design, Knob, change_size, with_value

_SCANNED_VALUES = 96  # shared among the knobs, though each is scanned in 8 to 32 steps
_NEAREST_DESIGNS, _BATCH = 400, 40  # how many are tried in order of their change, and how many of those at once
_GENERATIONS = 12  # of differential evolution
_SLOPE_STARTS = 3  # how many of evolution's best designs have their slopes followed
_SLOPE_ROUNDS, _SLOPE_STEPS = 4, 3  # how often the slopes are measured, and how many steps are taken on each measure
_PROBE_RUNS = 1_000  # for measuring a slope in the first round; each later round doubles them
_MISS_COST = 1e3  # to the linear programme, missing a target by one tolerance costs this many changes of 100%

# Where the designs are too many to try, one is pursued only if it shrinks the best change by such a share.
_MIN_GAIN, _MIN_STEP_GAIN = 0.1, 0.05


def search(candidates: Candidates) -> None:
    """Tries designs, and leaves the answer, if there is one, in `candidates.best`."""
    start = tuple(knob.snap(knob.origin) for knob in candidates.knobs)
    if candidates.decide(start, NARROWEST).meets_targets:
        return
    _turn_each_knob_alone(candidates, start)
    if all(knob.stepped for knob in candidates.knobs) and _try_nearest(candidates, start):
        return
    if len(start) > 1:
        _follow_slopes(candidates, start)
    for candidate in _evolve(candidates)[:_SLOPE_STARTS]:
        if candidates.would_improve(candidate.design, _MIN_GAIN):
            _follow_slopes(candidates, candidate.design)
    candidates.decide_all(_MIN_GAIN)
    for at, value in enumerate(start):
        _turn_back(candidates, at, value)


def _turn_each_knob_alone(candidates: Candidates, start: Design) -> None:
    """Scans each knob from bound to bound, and bisects wherever a metric crosses its target, the nearest first."""
    steps = min(max(_SCANNED_VALUES // len(start), 8), 32)
    crossings: list[tuple[Candidate, Candidate, int, int]] = []
    for at, knob in enumerate(candidates.knobs):
        values = sorted({start[at], *knob.evenly_spaced(steps + 1)})
        line = candidates.play(with_value(start, at, value) for value in values)
        for target in range(len(candidates.targets)):
            for one, other in pairwise(candidate for candidate in line if candidate.side(target)):
                if one.side(target) != other.side(target) and not _miss_on_same_side(one, other):
                    crossings.append((one, other, at, target))
    for crossing in sorted(crossings, key=lambda ends: ends[0].change_size + ends[1].change_size):
        _bisect(candidates, *crossing)


def _miss_on_same_side(one: Candidate, other: Candidate) -> bool:
    """Whether both clearly miss some target on the same side, so that what lies between is unlikely to meet it."""
    return bool(np.any(one.clear_misses() & other.clear_misses() & (one.offsets * other.offsets > 0)))


def _bisect(candidates: Candidates, one: Candidate, other: Candidate, at: int, target: int) -> None:
    """Closes in on a target that lies between two designs, which differ only in the knob at `at`."""
    rising = one.offsets[target] < 0
    while (value := candidates.knobs[at].between(one.design[at], other.design[at])) is not None:
        design = with_value(one.design, at, value)
        if not any(map(candidates.would_improve, (one.design, other.design, design))):
            return
        middle = candidates.decide(design)
        if middle.meets_targets or not middle.observed:
            return
        one, other = (middle, other) if (middle.offsets[target] < 0) == rising else (one, middle)


def _try_nearest(candidates: Candidates, start: Design) -> bool:
    """Tries designs in order of their change. Returns whether that left no smaller change untried."""
    designs = _nearest_first(candidates.knobs, start)
    for _ in range(_NEAREST_DESIGNS // _BATCH):
        batch = [design for design in islice(designs, _BATCH) if candidates.would_improve(design)]
        candidates.play(batch)
        candidates.decide_all()
        if len(batch) < _BATCH:
            return True
    return False


def _nearest_first(knobs: Sequence[Knob], start: Design) -> Iterator[Design]:
    """Yields every design of these stepped knobs, in order of the size of its change."""
    waiting, seen = [(change_size(knobs, start), start)], {start}
    while waiting:
        _, design = heapq.heappop(waiting)
        yield design
        for at, knob in enumerate(knobs):
            for step in -knob.step, knob.step:
                if (neighbour := with_value(design, at, knob.snap(design[at] + step))) not in seen:
                    seen.add(neighbour)
                    heapq.heappush(waiting, (change_size(knobs, neighbour), neighbour))


def _evolve(candidates: Candidates) -> list[Candidate]:
    """Runs differential evolution over all the knobs, on few runs. Returns the most promising candidates first."""
    from scipy.optimize import differential_evolution

    knobs = candidates.knobs
    largest_change = sum(max(knob.change_size(knob.low), knob.change_size(knob.high)) for knob in knobs)

    def cost(candidate: Candidate) -> float:
        """The misses that neither the tolerance nor luck explains, plus at most 1 for the size of the change."""
        misses = np.maximum(abs(candidate.offsets) - np.maximum(candidate.margins, 1), 0)
        return float(misses.sum()) + candidate.change_size / largest_change

    def costs(points: Array) -> Array:
        """A design that could not beat the best is not played, and is given a huge cost instead."""
        designs = [
            tuple(knob.snap(value, knob.step * 5) for knob, value in zip(knobs, point, strict=True))
            for point in points.T
        ]
        known = {each.design: cost(each) for each in candidates.play(filter(candidates.would_improve, designs))}
        return np.array([known.get(design, 1e6 + change_size(knobs, design)) for design in designs])

    def most_promising() -> list[Candidate]:
        rivals = (each for each in candidates.all() if each.observed and candidates.would_improve(each.design))
        return sorted(rivals, key=cost)

    # The range goes half a step past each bound, so that a bound is drawn as often as any other value.
    bounds = np.array([(knob.low - knob.step / 2, knob.high + knob.step / 2) for knob in knobs])
    size, dice = min(8 + 4 * len(knobs), 40), np.random.default_rng(candidates.world.settings.seed)
    tried = [candidate.design for candidate in most_promising()[: size // 3]]
    population = np.array([*tried, *dice.uniform(bounds[:, 0], bounds[:, 1], (size - len(tried), len(knobs)))])
    options = {"maxiter": _GENERATIONS, "tol": 0, "polish": False, "vectorized": True, "updating": "deferred"}
    differential_evolution(costs, bounds, strategy="randtobest1bin", init=population, seed=dice, **options)
    return most_promising()


def _follow_slopes(candidates: Candidates, design: Design) -> None:
    """Turns all the knobs at once towards all the targets, as the slopes around a design suggest.

    Each round measures the slopes over half the distance of the round before. Where a metric jumps, the slopes mislead,
    but that only wastes runs, since every design that they suggest is played.
    """
    knobs, [here] = candidates.knobs, candidates.play([design], _PROBE_RUNS)
    for halvings in range(_SLOPE_ROUNDS):
        if not here.observed:
            return
        distances = [max((knob.high - knob.low) / 8 / 2**halvings, knob.step) for knob in knobs]
        slopes, visited = _measure_slopes(candidates, here, distances, _PROBE_RUNS * 2**halvings), [here]
        for _ in range(_SLOPE_STEPS):
            design = _next_design(knobs, here, slopes, [3 * distance for distance in distances])
            if design == here.design or not candidates.would_improve(design, _MIN_STEP_GAIN):
                break
            here = candidates.decide(design)
            visited.append(here)
            candidates.play([design], _PROBE_RUNS)
            if not here.observed:
                break
        if len(visited) == 1:
            return
        here = min(visited, key=lambda each: (0, each.change_size) if each.meets_targets else (1, each.miss))


def _measure_slopes(candidates: Candidates, here: Candidate, distances: Sequence[float], runs: int) -> Array:
    """Plays each knob that far to either side. Returns a slope for each target and knob, or 0 where it may be noise."""
    designs = [
        with_value(here.design, at, knob.snap(here.design[at] + side * distances[at], distances[at] / 4))
        for at, knob in enumerate(candidates.knobs)
        for side in (-1, 1)
    ]
    probes = [probe if probe.observed else here for probe in candidates.play(designs, runs)]
    slopes = np.zeros((len(here.offsets), len(distances)))
    for at, (below, above) in enumerate(zip(probes[::2], probes[1::2], strict=True)):
        if width := above.design[at] - below.design[at]:
            rise = above.offsets - below.offsets
            slopes[:, at] = np.where(abs(rise) > (above.margins + below.margins) / 2, rise / width, 0)
    return slopes


def _next_design(knobs: Sequence[Knob], here: Candidate, slopes: Array, max_moves: Sequence[float]) -> Design:
    """The smallest change, within these moves of `here`, that would hit the targets if the slopes held."""
    bounds = [
        (max(knob.low, value - move), min(knob.high, value + move))
        for knob, value, move in zip(knobs, here.design, max_moves, strict=True)
    ]
    values = _solve_linear(knobs, here, slopes, bounds)
    # Stepped knobs are rounded and held there, and a second solution lets the continuous ones make up for that.
    bounds = [
        (knob.snap(value), knob.snap(value)) if knob.stepped else ends
        for knob, value, ends in zip(knobs, values, bounds, strict=True)
    ]
    values = _solve_linear(knobs, here, slopes, bounds)
    # A value may stray to a rounder number, if that moves no metric by more than a tenth of its tolerance.
    leeways = 0.1 / np.maximum(abs(slopes).max(0), 1e-9)
    return tuple(
        knob.snap(value, min(leeway, move / 30))
        for knob, value, leeway, move in zip(knobs, values, leeways, max_moves, strict=True)
    )


def _solve_linear(
    knobs: Sequence[Knob], here: Candidate, slopes: Array, bounds: Sequence[tuple[float, float]]
) -> Design:
    """Minimises the size of the change plus the cost of the misses, as a linear programme.

    Each of those terms is `abs(row @ values - constant)`, which is not linear. So the variables are the knobs' values
    followed by one for each term, which two constraints hold at or above that absolute value.
    """
    from scipy.optimize import linprog

    origins, scales = np.array([(knob.origin, knob.scale) for knob in knobs]).T
    rows = np.vstack([np.diag(1 / scales), slopes])
    constants = np.concatenate([origins / scales, slopes @ here.design - here.offsets])
    slack = -np.eye(len(rows))
    solution = linprog(
        [0] * len(knobs) + [1] * len(knobs) + [_MISS_COST] * len(slopes),
        np.block([[rows, slack], [-rows, slack]]),
        np.concatenate([constants, -constants]),
        bounds=[*bounds, *[(0, None)] * len(rows)],
    )
    return tuple(solution.x[: len(knobs)].tolist()) if solution.success else here.design


def _turn_back(candidates: Candidates, at: int, start: float) -> None:
    """Turns one knob of the best design back to its start, or by bisection as far back as still meets the targets."""
    knob = candidates.knobs[at]
    value = too_far = start
    while (best := candidates.best) and candidates.would_improve(design := with_value(best.design, at, value)):
        candidate = candidates.decide(design)
        if not candidate.meets_targets:
            if np.all(abs(candidate.offsets) <= 1) and np.any(abs(best.offsets) + 2 * candidate.margins >= 1):
                return  # both designs are at the edge of the tolerance, as far as these runs can tell
            too_far = value
        good = (candidate if candidate.meets_targets else best).design[at]
        middle = knob.between(too_far, good)
        if middle is None or (not knob.stepped and abs(too_far - good) < abs(good - knob.origin) / 100):
            return
        value = middle

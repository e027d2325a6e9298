"""Looks for the smallest change that meets the targets, trusting the response to be neither smooth nor monotonic.

Turns several dials at once towards several targets, by the slopes around a design.
"""

from collections.abc import Sequence
from itertools import islice, pairwise

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.tools.tune.design import Design, Dial, change, nearest_first, with_setting
from pegasus.tools.tune.trials import SHARPEST, Trial, Trials

_SCANNED = 96  # settings, shared among the dials
_NEAREST, _BATCH = 400, 40
_GENERATIONS, _STARTS = 12, 3
_WORTHWHILE = 0.1  # how much smaller a change must be for a long race, where designs are countless


def search(trials: Trials) -> None:
    """Leaves its answer in `trials.best`."""
    start = tuple(dial.snap(dial.origin) for dial in trials.dials)
    if trials.race(start, SHARPEST).meets:
        return
    _turn_each_alone(trials, start)
    if all(dial.stepped for dial in trials.dials) and _try_nearest(trials):
        return
    if len(start) > 1:
        steer(trials, start)
    for trial in _evolve(trials)[:_STARTS]:
        if trials.improves(trial.design, _WORTHWHILE):
            steer(trials, trial.design)
    trials.settle(_WORTHWHILE)
    for at in range(len(start)):
        _ease_back(trials, at, start[at])


def _turn_each_alone(trials: Trials, start: Design) -> None:
    """Scans each dial from bound to bound, and bisects wherever a metric passes its target, the nearest first."""
    crossings: list[tuple[Trial, Trial, int, int]] = []
    for at, dial in enumerate(trials.dials):
        settings = sorted({start[at], *dial.spread(min(max(_SCANNED // len(start), 8), 32) + 1)})
        line = trials.look(with_setting(start, at, value) for value in settings)
        for target in range(len(trials.targets)):
            for one, other in pairwise(trial for trial in line if trial.side(target)):
                if one.side(target) != other.side(target) and not _both_beyond(one, other):
                    crossings.append((one, other, at, target))
    for one, other, at, target in sorted(crossings, key=lambda ends: ends[0].change + ends[1].change):
        rising = one.offsets[target] < 0
        while (middle := trials.dials[at].between(one.design[at], other.design[at])) is not None:
            if not any(map(trials.improves, (one.design, other.design, design := with_setting(start, at, middle)))):
                break
            trial = trials.race(design)
            if trial.meets or not trial.observed:
                break
            one, other = (trial, other) if (trial.offsets[target] < 0) == rising else (one, trial)


def _both_beyond(one: Trial, other: Trial) -> bool:
    """Whether both miss some target on the same side, so that what lies between is unlikely to meet it."""
    beyond = (abs(one.offsets) - one.noise > 1) & (abs(other.offsets) - other.noise > 1)
    return bool(np.any(beyond & (one.offsets * other.offsets > 0)))


def _try_nearest(trials: Trials) -> bool:
    """Tries designs in order of change. Returns whether that left no smaller change untried."""
    designs = nearest_first(trials.dials)
    for _ in range(_NEAREST // _BATCH):
        batch = [design for design in islice(designs, _BATCH) if trials.improves(design)]
        trials.look(batch)
        trials.settle()
        if len(batch) < _BATCH:
            return True
    return False


def _evolve(trials: Trials) -> list[Trial]:
    """Differential evolution over all the dials, on few runs. Returns the most promising trials first."""
    from scipy.optimize import differential_evolution

    dials = trials.dials
    largest = sum(max(dial.change(dial.low), dial.change(dial.high)) for dial in dials)

    def cost(trial: Trial) -> float:
        beyond = np.maximum(abs(trial.offsets) - np.maximum(trial.noise, 1), 0)
        return float(beyond.sum()) + trial.change / largest

    def costs(points: Array) -> Array:
        designs = [tuple(it.snap(x, it.step * 5) for it, x in zip(dials, point, strict=True)) for point in points.T]
        played = {trial.design: cost(trial) for trial in trials.look(filter(trials.improves, designs))}
        return np.array([played.get(design, 1e6 + change(dials, design)) for design in designs])

    def promising() -> list[Trial]:
        return sorted((it for it in trials.all.values() if it.observed and trials.improves(it.design)), key=cost)

    # Half a step beyond each bound, so that the bounds are as likely as any other setting.
    bounds = np.array([(dial.low - dial.step / 2, dial.high + dial.step / 2) for dial in dials])
    size, dice = min(8 + 4 * len(dials), 40), np.random.default_rng(trials.world.settings.seed)
    known = [trial.design for trial in promising()[: size // 3]]
    population = np.array([*known, *dice.uniform(bounds[:, 0], bounds[:, 1], (size - len(known), len(dials)))])
    options = {"maxiter": _GENERATIONS, "tol": 0, "polish": False, "vectorized": True, "updating": "deferred"}
    differential_evolution(costs, bounds, strategy="randtobest1bin", init=population, seed=dice, **options)
    return promising()


def _ease_back(trials: Trials, at: int, home: float) -> None:
    """Turns one dial back for as long as the targets are still met: all the way, or to the end of a plateau."""
    dial, setting = trials.dials[at], home
    while (best := trials.best) and trials.improves(design := with_setting(best.design, at, setting)):
        trial = trials.race(design)
        if not trial.meets:
            if np.all(abs(trial.offsets) <= 1) and np.any(abs(best.offsets) + 2 * trial.noise >= 1):
                return  # both are at the edge of the tolerance, as far as these runs can tell
            home = setting
        near = (trial if trial.meets else best).design[at]
        middle = dial.between(home, near)
        if middle is None or (not dial.stepped and abs(home - near) < abs(near - dial.origin) / 100):
            return
        setting = middle


_ROUNDS, _STEPS = 4, 3
_PROBE_RUNS = 1_000
_MISS_COST = 1e3  # of one tolerance, against a change of 100%
_GAIN = 0.05


def steer(trials: Trials, design: Design) -> None:
    """The slopes only propose designs. Each is played, so a breakpoint wastes runs but misleads no one."""
    dials, [here] = trials.dials, trials.look([design], _PROBE_RUNS)
    for narrowed in range(_ROUNDS):
        if not here.observed:
            return
        reach = [max((dial.high - dial.low) / 8 / 2**narrowed, dial.step) for dial in dials]
        slopes, visited = _slopes(trials, here, reach, _PROBE_RUNS * 2**narrowed), [here]
        for _ in range(_STEPS):
            design = _aim(dials, here, slopes, [3 * each for each in reach])
            if design == here.design or not trials.improves(design, _GAIN):
                break
            visited.append(here := trials.race(design))
            trials.look([design], _PROBE_RUNS)
            if not here.observed:
                break
        if len(visited) == 1:
            return
        here = min(visited, key=lambda trial: (not trial.meets, trial.change if trial.meets else trial.miss))


def _slopes(trials: Trials, here: Trial, reach: Sequence[float], runs: int) -> Array:
    """By target and dial; 0 where noise could account for it."""
    probes = trials.look(
        [
            with_setting(here.design, at, dial.snap(here.design[at] + side * reach[at], reach[at] / 4))
            for at, dial in enumerate(trials.dials)
            for side in (-1, 1)
        ],
        runs,
    )
    probes = [probe if probe.observed else here for probe in probes]
    slopes = np.zeros((len(here.offsets), len(reach)))
    for at, (below, above) in enumerate(zip(probes[::2], probes[1::2], strict=True)):
        if width := above.design[at] - below.design[at]:
            rise = above.offsets - below.offsets
            slopes[:, at] = np.where(abs(rise) > (above.noise + below.noise) / 2, rise / width, 0)
    return slopes


def _aim(dials: Sequence[Dial], here: Trial, slopes: Array, reach: Sequence[float]) -> Design:
    """The smallest change that would hit the targets if the slopes held."""
    bounds = [
        (max(it.low, x - far), min(it.high, x + far)) for it, x, far in zip(dials, here.design, reach, strict=True)
    ]
    settings = _solve(dials, here, slopes, bounds)
    # The real dials make up for what rounding the stepped ones has lost.
    bounds = [(it.snap(x),) * 2 if it.stepped else ends for it, x, ends in zip(dials, settings, bounds, strict=True)]
    settings = _solve(dials, here, slopes, bounds)
    harmless = 0.1 / np.maximum(abs(slopes).max(0), 1e-9)  # a tenth of a tolerance
    return tuple(
        it.snap(x, min(within, far / 30)) for it, x, within, far in zip(dials, settings, harmless, reach, strict=True)
    )


def _solve(dials: Sequence[Dial], here: Trial, slopes: Array, bounds: Sequence[tuple[float, ...]]) -> Design:
    """A linear programme in the settings, then a bound on each one's change, then one on each target's miss."""
    from scipy.optimize import linprog

    origins, scales = np.array([(dial.origin, dial.scale) for dial in dials]).T
    rows = np.vstack([np.diag(1 / scales), slopes])
    aims = np.concatenate([origins / scales, slopes @ here.design - here.offsets])
    slack = -np.eye(len(rows))
    solved = linprog(
        [0] * len(dials) + [1] * len(dials) + [_MISS_COST] * len(slopes),
        np.block([[rows, slack], [-rows, slack]]),
        np.concatenate([aims, -aims]),
        bounds=[*bounds, *[(0, None)] * len(rows)],
    )
    return tuple(solved.x[: len(dials)].tolist()) if solved.success else here.design

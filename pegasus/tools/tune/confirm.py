"""Finds a design that meets the targets, and confirms it on fresh dice.

When no design meets the targets: the closest one, and what holds it back.
"""

import logging
import math
from collections.abc import Iterator, Sequence
from itertools import count, pairwise

import numpy as np
from lxml import etree

from pegasus.errors import PegasusError
from pegasus.reporting.study import figure
from pegasus.results.summary import Summary
from pegasus.tools.explain.knobs import WHOLE
from pegasus.tools.study.sampler import Sampler, played, variant
from pegasus.tools.study.vary import number, written
from pegasus.tools.tune.design import Dial, Target, Tried, Tuned, Turned, with_setting
from pegasus.tools.tune.search import search
from pegasus.tools.tune.trials import ROUGH_RUNS, SHARP, SHARPEST, Trial, Trials
from pegasus.world import limits, overrides
from pegasus.world.load import with_sample
from pegasus.world.model import BASE, World
from pegasus.world.names import key
from pegasus.world.problems import Problems

MOST_RUNS = 400_000  # of one design
_DEEPER = 8  # how many times the user's runs the search may give one design
_CONFIRMATIONS = 3
_EXPECTED_RUNS = 400_000  # for the progress bar


def tune(world: World, dials: Sequence[Dial], targets: Sequence[Target], runs: int | None, sampler: Sampler) -> Tuned:
    """`runs` is the number of fresh ones; by default, what the tolerance needs."""
    most = max(min(MOST_RUNS, _DEEPER * runs) if runs else MOST_RUNS, world.settings.runs)
    trials = Trials(world, dials, targets, most, sampler)
    sampler.expected = min(_EXPECTED_RUNS, 20 * trials.most) * math.isqrt(len(dials))
    [before] = sampler.summaries([world])
    search(trials)
    _report_faults(trials)

    meeting = sorted((trial for trial in trials.all.values() if trial.meets), key=lambda it: (it.change, it.miss))
    nearest, obstacles = (meeting[0], []) if meeting else closest(trials)
    for attempt, trial in enumerate(meeting[:_CONFIRMATIONS] or [nearest], 1):
        seed = (world.settings.seed + attempt) % (limits.SEED + 1)
        fresh = with_sample(variant(world, trials.overrides(trial.design)), runs or _enough(trials, trial), seed)
        [summary] = sampler.summaries([fresh])
        met = all(target.is_met(summary.metrics[target.measure.name]) for target in targets)
        unsure = all(_may_be_met(target, summary) for target in targets)
        # On a user's few runs the next design would pass only by luck.
        if met or (unsure and runs):
            break
    flukes = list(_flukes(trials, trial)) if met and trial.runs > summary.runs else []
    if flukes:
        obstacles = [*flukes, *obstacles]
    elif met:
        obstacles = []
    elif unsure:
        obstacles.insert(0, "The miss is within the noise. Give more --runs or a wider --tolerance.")
    elif meeting:
        obstacles = ["The search's dice met the targets, but fresh ones did not. Try another --seed."]

    design = tuple(dial.turned(value) for dial, value in zip(dials, trial.design, strict=True))
    present = tuple(dial.present for dial in dials if dial.present is not None)
    return Tuned(
        played(world),
        tuple(targets),
        tuple(before.metrics[target.measure.name] for target in targets),
        design,
        summary,
        tuple(obstacles),
        tuple(_tried(each) for each in trials.all.values() if each.observed),
        _tried(trial),
        present if len(present) == len(dials) else None,
        _scenario(world, design),
        reached=met and not flukes,
        rejected=attempt - 1,
    )


def _flukes(trials: Trials, trial: Trial) -> Iterator[str]:
    """A few fresh runs may hit a target that the search's many have shown to be missed."""
    for target, seen, offset, noise in zip(trials.targets, trial.figures, trial.offsets, trial.noise, strict=True):
        if abs(offset) - noise > 1:
            known = f"the search's {trial.runs:,} runs gave {figure(target.measure, seen.value)}"
            yield f"The fresh runs met {target.measure.name} by luck: {known}."


def _tried(trial: Trial) -> Tried:
    return Tried(trial.design, trial.change, trial.runs, trial.figures)


def _report_faults(trials: Trials) -> None:
    faults = [trial.fault for trial in trials.all.values() if trial.fault]
    if not any(trial.observed for trial in trials.all.values()):
        names = " and ".join(target.measure.name for target in trials.targets)
        raise PegasusError(faults[0] if faults else f"no run of any design observed {names}")
    if faults:
        logging.getLogger(__name__).warning("Left out %s of the designs tried. For one, %s", len(faults), faults[0])


def _enough(trials: Trials, trial: Trial) -> int:
    """Runs for an interval that fits between the search's figure and the end of the tolerance."""
    noise = (
        SHARP if not trial.meets and trial.miss > 2 else min(max(1 - float(abs(trial.offsets).max()), SHARPEST), SHARP)
    )
    needed = trial.runs * (float(trial.noise.max()) / noise) ** 2
    return min(max(math.ceil(needed / 10_000) * 10_000, trials.world.settings.runs), trials.most)


def _may_be_met(target: Target, summary: Summary) -> bool:
    _, low, high = summary.metrics[target.measure.name]
    return low is None or high is None or low - target.tolerance <= target.value <= high + target.tolerance


def _scenario(world: World, design: Sequence[Turned]) -> str:
    """It holds the user's `--set`s too, so that it gives the tuned world by itself."""
    taken = {key(id) for id in world.scenarios}
    id = next(id for n in count(1) if (id := "tuned" if n == 1 else f"tuned-{n}") not in taken)
    scenario = etree.Element("scenario", id=id)
    if world.origin.scenario != BASE:
        scenario.set("like", world.origin.scenario)
    for override in (*world.origin.overrides, *(turned.override for turned in design if turned.changed)):
        [change] = overrides.override(override, Problems())
        text = change.text
        if change.operator == "-":
            text = f"-({text})" if (value := number(text)) is None else written(-value, "%" in text)
        how = {"": "value", "*": "multiply"}.get(change.operator, "add")
        etree.SubElement(scenario, "set", {"path": change.path.strip(), how: text})
    return etree.tostring(scenario, encoding="unicode", pretty_print=True).rstrip()


_HEATS = ((16, ROUGH_RUNS // 4), (6, ROUGH_RUNS), (3, 4 * ROUGH_RUNS))  # how many designs, and their runs
_JUMPS = 3


def closest(trials: Trials) -> tuple[Trial, list[str]]:
    best = _least_miss(trials)
    bounds: dict[int, str] = {}
    idle: list[str] = []
    for at, dial in enumerate(trials.dials):
        settings = dial.low, dial.high, dial.snap(dial.origin)
        low, high, home = trials.look((with_setting(best.design, at, value) for value in settings), ROUGH_RUNS)
        if all(trials.are_level(trial, best) for trial in (low, high, home)):
            best = home
            idle.append(dial.varied.path)
            continue
        end, which = (low, "lower") if low.miss < high.miss else (high, "upper")
        if end.miss < best.miss or trials.are_level(end, best):
            # On a plateau the smaller change does as well as the bound.
            best = best if np.array_equal(end.values[:ROUGH_RUNS], best.values[:ROUGH_RUNS], equal_nan=True) else end
            bound = dial.text(end.design[at])
            plateau = f", which does no better than {dial.text(best.design[at])}" * (best.design[at] != end.design[at])
            bounds[at] = f"{dial.varied.path} is held back by its {which} bound, {bound}{plateau}."
    jumps = sorted(_jumps(trials, best))[:_JUMPS]
    found = [text for *_, text in jumps] + [text for at, text in bounds.items() if at not in {at for _, at, _ in jumps}]
    if idle:
        found.append(f"Within these bounds, {', '.join(idle)} made no clear difference; try wider ones.")
    if yielding := list(_given_up(trials, best)):
        found.append(f"The targets pull different ways: by itself, {' or '.join(yielding)} is within reach.")
    if not jumps and not bounds and len(idle) < len(trials.dials):
        found.append("No bound holds it back. Vary another path too.")
    for dial in trials.dials:
        if not dial.varied.operator and dial.present is not None and not dial.low <= dial.present <= dial.high:
            found.append(f"{dial.varied.path} is {dial.was} now, which its bounds leave out.")
    return best, found


def _given_up(trials: Trials, best: Trial) -> Iterator[str]:
    """The targets that `best` clearly misses for the sake of the others."""
    for at, target in enumerate(trials.targets if len(trials.targets) > 1 else ()):
        offsets = (trial.offsets[at] for trial in trials.all.values() if trial.observed)
        if abs(best.offsets[at]) - best.noise[at] > 1 and any(abs(offset) <= 1 for offset in offsets):
            yield target.measure.name


def _least_miss(trials: Trials) -> Trial:
    field = [trial for trial in trials.all.values() if trial.observed]

    def rank(trial: Trial) -> tuple[float, float]:
        return trial.miss, trial.change

    for how_many, runs in _HEATS:
        field = trials.look([trial.design for trial in sorted(field, key=rank)[:how_many]], runs)
    return min(field, key=rank)


def _jumps(trials: Trials, best: Trial) -> Iterator[tuple[float, int, str]]:
    """Neighbouring settings between which a missed metric passes right over its target; the smallest change first."""
    for at, dial in enumerate(trials.dials):
        line = sorted(
            (it for it in trials.all.values() if with_setting(it.design, at, best.design[at]) == best.design),
            key=lambda trial: trial.design,
        )
        for one, other in pairwise(line):
            if dial.between(one.design[at], other.design[at]) is not None:
                continue
            for index, target in enumerate(trials.targets):
                if abs(best.offsets[index]) > 1 and one.side(index) * other.side(index) < 0:
                    trials.look([one.design, other.design], ROUGH_RUNS)
                    a, b = (figure(target.measure, trial.figures[index].value) for trial in (one, other))
                    x, y = dial.text(one.design[at]), dial.text(other.design[at])
                    fix = "Vary another path too" + ", or give bounds with a decimal point" * _is_divisible(dial)
                    text = f"{target.measure.name} jumps from {a} to {b} as {dial.varied.path} goes from {x} to {y}."
                    yield one.change, at, f"{text} {fix}."


def _is_divisible(dial: Dial) -> bool:
    return dial.stepped and (dial.varied.operator == "*" or dial.varied.slots[0].name not in WHOLE)

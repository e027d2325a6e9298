"""Turns a search into an answer: a design confirmed on fresh dice, or else the closest one and what is in its way."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pegasus.errors import PegasusError
from pegasus.reporting.study import format_value
from pegasus.results.summary import SampleInfo, Summary
from pegasus.stats import Estimate
from pegasus.tools.study.sampler import Sampler, make_variant, sample_info
from pegasus.tools.tune.candidates import NARROW, NARROWEST, ROUGH_RUNS, Candidate, Candidates
from pegasus.tools.tune.design import Design, Knob, KnobSetting, Target, overrides_of, settings_of, with_value
from pegasus.tools.tune.search import search
from pegasus.world import limits
from pegasus.world.edit import as_scenario
from pegasus.world.load import with_sample
from pegasus.world.model import World
from pegasus.world.values import ROUNDED_DOWN

_MAX_RUNS = 400_000  # of one design, unless the world asks for more
_SEARCH_RUNS_FACTOR = 8  # with `--runs`, the search gives one design at most this many times as many
_EXPECTED_RUNS = 400_000  # a guess at a whole search with one knob, for the progress bar
_MAX_CONFIRMATIONS = 3  # designs played on fresh dice
_MAX_JUMPS = 3  # named among the obstacles

# The closest design is found in rounds. Each keeps so many of the closest, and brings them up to so many runs.
_CLOSEST_ROUNDS = ((16, ROUGH_RUNS // 4), (6, ROUGH_RUNS), (3, 4 * ROUGH_RUNS))


class CandidateSummary(NamedTuple):
    """What is kept of a candidate once the search is over."""

    design: Design
    change_size: float
    runs: int
    estimates: tuple[Estimate, ...]  # for each target


@dataclass(frozen=True)
class TuningData:
    """All that the screen, the page and the JSON are made from."""

    sample: SampleInfo
    targets: tuple[Target, ...]
    before: tuple[Estimate, ...]  # for each target, in the world as it was
    settings: tuple[KnobSetting, ...]  # of the chosen design
    summary: Summary  # of the chosen design, on fresh dice
    obstacles: tuple[str, ...]
    tried: tuple[CandidateSummary, ...]
    chosen: CandidateSummary
    present: Design | None  # the design that changes nothing, if there is one
    scenario: str  # the chosen design as XML
    reached: bool
    rejected: int  # how many designs failed on fresh dice before the chosen one was played
    edits: tuple[str, ...] = ()  # a line for each value that `--write` changed


def find_answer(
    world: World, knobs: Sequence[Knob], targets: Sequence[Target], runs: int | None, sampler: Sampler
) -> TuningData:
    """`runs` is how many fresh runs confirm a design, or `None` for as many as the tolerance needs."""
    max_runs = max(min(_MAX_RUNS, _SEARCH_RUNS_FACTOR * runs) if runs else _MAX_RUNS, world.settings.runs)
    candidates = Candidates(world, knobs, targets, max_runs, sampler)
    sampler.expected_runs = min(_EXPECTED_RUNS, 20 * max_runs) * math.isqrt(len(knobs))
    [before] = sampler.summaries([world])
    search(candidates)
    _report_errors(candidates)

    meeting = candidates.meeting_targets()
    closest, obstacles = (meeting[0], []) if meeting else _find_closest(candidates)
    for attempt, chosen in enumerate(meeting[:_MAX_CONFIRMATIONS] or [closest], 1):
        variant = make_variant(world, candidates.overrides(chosen.design))
        seed = (world.settings.seed + attempt) % (limits.SEED + 1)
        [fresh] = sampler.summaries([with_sample(variant, runs or _fresh_runs_needed(candidates, chosen), seed)])
        met = all(target.is_met(fresh.metrics[target.measure.name]) for target in targets)
        within_noise = all(target.may_be_met(fresh.metrics[target.measure.name]) for target in targets)
        # If the user's runs are too few to judge this design, the next one could pass only by luck.
        if met or (within_noise and runs):
            break
    flukes = list(_flukes(targets, chosen)) if met and chosen.runs > fresh.runs else []
    if flukes:
        obstacles = [*flukes, *obstacles]
    elif met:
        obstacles = []
    elif within_noise:
        obstacles.insert(0, "The miss is within the noise. Give more --runs or a wider --tolerance.")
    elif meeting:
        obstacles = ["The search's dice met the targets, but fresh ones did not. Try another --seed."]

    settings = settings_of(knobs, chosen.design)
    present = tuple(knob.present for knob in knobs if knob.present is not None)
    return TuningData(
        sample=sample_info(world),
        targets=tuple(targets),
        before=tuple(before.metrics[target.measure.name] for target in targets),
        settings=settings,
        summary=fresh,
        obstacles=tuple(obstacles),
        tried=tuple(_summarise(candidate) for candidate in candidates.all() if candidate.observed),
        chosen=_summarise(chosen),
        present=present if len(present) == len(knobs) else None,
        scenario=as_scenario(world, overrides_of(settings), "tuned"),
        reached=met and not flukes,
        rejected=attempt - 1,
    )


def _report_errors(candidates: Candidates) -> None:
    """Raises an error if no design gave a figure, and otherwise warns of any that could not be played."""
    errors = [candidate.error for candidate in candidates.all() if candidate.error]
    if not any(candidate.observed for candidate in candidates.all()):
        names = " and ".join(target.measure.name for target in candidates.targets)
        raise PegasusError(errors[0] if errors else f"no run of any design observed {names}")
    if errors:
        logging.getLogger(__name__).warning("Left out %s of the designs tried. For one, %s", len(errors), errors[0])


def _fresh_runs_needed(candidates: Candidates, chosen: Candidate) -> int:
    """Enough runs for an interval to fit between the search's figure and the edge of the tolerance."""
    if not chosen.meets_targets and chosen.miss > 2:  # it is far off, so no interval would fit
        margin = NARROW
    else:
        margin = min(max(1 - float(abs(chosen.offsets).max()), NARROWEST), NARROW)
    needed = chosen.runs * (float(chosen.margins.max()) / margin) ** 2
    return min(max(math.ceil(needed / 10_000) * 10_000, candidates.world.settings.runs), candidates.max_runs)


def _flukes(targets: Sequence[Target], chosen: Candidate) -> Iterator[str]:
    """A sentence for each target that a few fresh runs hit, although the search's many runs clearly missed it."""
    for target, estimate, missed in zip(targets, chosen.estimates, chosen.clear_misses(), strict=True):
        if missed:
            known = f"the search's {chosen.runs:,} runs gave {format_value(target.measure, estimate.value)}"
            yield f"The fresh runs met {target.measure.name} by luck: {known}."


def _summarise(candidate: Candidate) -> CandidateSummary:
    return CandidateSummary(candidate.design, candidate.change_size, candidate.runs, candidate.estimates)


def _find_closest(candidates: Candidates) -> tuple[Candidate, list[str]]:
    """For when no design meets the targets: returns the closest one, and a sentence for each thing in its way."""
    best, held_back, idle = _try_bounds(candidates, _find_least_miss(candidates))
    jumps = sorted(_find_jumps(candidates, best))[:_MAX_JUMPS]
    jumping = {at for _, at, _ in jumps}
    obstacles = [text for _, _, text in jumps] + [text for at, text in held_back.items() if at not in jumping]
    if idle:
        obstacles.append(f"Within these bounds, {', '.join(idle)} made no clear difference; try wider ones.")
    if given_up := list(_targets_given_up(candidates, best)):
        obstacles.append(f"The targets pull different ways: by itself, {' or '.join(given_up)} is within reach.")
    if not jumps and not held_back and len(idle) < len(candidates.knobs):
        obstacles.append("No bound holds it back. Vary another path too.")
    for knob in candidates.knobs:
        if not knob.operator and knob.present is not None and not knob.low <= knob.present <= knob.high:
            obstacles.append(f"{knob.path} is {knob.was} now, which its bounds leave out.")
    return best, obstacles


def _find_least_miss(candidates: Candidates) -> Candidate:
    def rank(candidate: Candidate) -> tuple[float, float]:
        return candidate.miss, candidate.change_size

    remaining = [candidate for candidate in candidates.all() if candidate.observed]
    for kept, runs in _CLOSEST_ROUNDS:
        remaining = candidates.play([candidate.design for candidate in sorted(remaining, key=rank)[:kept]], runs)
    return min(remaining, key=rank)


def _try_bounds(candidates: Candidates, best: Candidate) -> tuple[Candidate, dict[int, str], list[str]]:
    """Tries each knob of the closest design at its bounds and at its origin.

    Returns the design that is then closest, a sentence for the position of each knob that a bound holds back, and the
    paths of the knobs that make no difference. Those are turned back to their origin.
    """
    held_back: dict[int, str] = {}
    idle: list[str] = []
    for at, knob in enumerate(candidates.knobs):
        values = knob.low, knob.high, knob.snap(knob.origin)
        low, high, origin = candidates.play((with_value(best.design, at, value) for value in values), ROUGH_RUNS)
        if all(candidates.are_alike(candidate, best) for candidate in (low, high, origin)):
            best = origin
            idle.append(knob.path)
            continue
        bound, which = (low, "lower") if low.miss < high.miss else (high, "upper")
        if bound.miss < best.miss or candidates.are_alike(bound, best):
            # If every run comes out the same at the bound, going that far gains nothing, so the design stays.
            if not np.array_equal(bound.values[:ROUGH_RUNS], best.values[:ROUGH_RUNS], equal_nan=True):
                best = bound
            text = f"{knob.path} is held back by its {which} bound, {knob.format(bound.design[at])}"
            if best.design[at] != bound.design[at]:
                text += f", which does no better than {knob.format(best.design[at])}"
            held_back[at] = f"{text}."
    return best, held_back, idle


def _find_jumps(candidates: Candidates, best: Candidate) -> Iterator[tuple[float, int, str]]:
    """Finds neighbouring values of a knob between which a missed metric jumps right over its target.

    Yields the size of the change there, the knob's position, and a sentence.
    """
    for at, knob in enumerate(candidates.knobs):
        line = [each for each in candidates.all() if with_value(each.design, at, best.design[at]) == best.design]
        for one, other in pairwise(sorted(line, key=lambda candidate: candidate.design)):
            if knob.between(one.design[at], other.design[at]) is not None:
                continue
            for index, target in enumerate(candidates.targets):
                if abs(best.offsets[index]) > 1 and one.side(index) * other.side(index) < 0:
                    candidates.play([one.design, other.design], ROUGH_RUNS)
                    a, b = (format_value(target.measure, end.estimates[index].value) for end in (one, other))
                    x, y = knob.format(one.design[at]), knob.format(other.design[at])
                    jump = f"{target.measure.name} jumps from {a} to {b} as {knob.path} goes from {x} to {y}"
                    finer = ", or give bounds with a decimal point" if _could_be_continuous(knob) else ""
                    yield one.change_size, at, f"{jump}. Vary another path too{finer}."


def _could_be_continuous(knob: Knob) -> bool:
    """Whether the knob moves in steps although values between them would mean something."""
    return knob.stepped and (knob.operator == "*" or knob.attribute not in ROUNDED_DOWN)


def _targets_given_up(candidates: Candidates, best: Candidate) -> Iterator[str]:
    """The targets that the closest design clearly misses for the sake of the others, and some other design hits."""
    if len(candidates.targets) > 1:
        for at, (target, missed) in enumerate(zip(candidates.targets, best.clear_misses(), strict=True)):
            if missed and any(abs(each.offsets[at]) <= 1 for each in candidates.all() if each.observed):
                yield target.measure.name

"""Turns a search into an answer: a design confirmed on fresh dice, or else the closest one and what is in its way."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pegasus import stats
from pegasus.errors import PegasusError
from pegasus.reporting.study import format_value
from pegasus.reporting.wording import player_name
from pegasus.results.summary import SampleInfo, Summary
from pegasus.stats import Estimate
from pegasus.tools.study.places import PlaceNames
from pegasus.tools.study.players import expert_notes
from pegasus.tools.study.sampler import Sampler, make_variant, sample_info
from pegasus.tools.tune.candidates import NARROW, NARROWEST, Candidate, Candidates
from pegasus.tools.tune.design import ChangedValue, Design, Knob, changed_values
from pegasus.tools.tune.forecast import Influence
from pegasus.tools.tune.obstacles import find_closest, find_obstacles
from pegasus.tools.tune.search import THOROUGH, search, thrifty
from pegasus.tools.tune.targets import Target
from pegasus.world import limits
from pegasus.world.edit import as_scenario
from pegasus.world.load import with_sample
from pegasus.world.model import World

_MAX_RUNS = 400_000  # of one design, unless the world asks for more
_SEARCH_RUNS_FACTOR = 8  # with `--runs`, the search gives one design at most this many times as many
_EXPECTED_RUNS = 200_000  # a guess at a whole search with one knob, for the progress bar
_MAX_CONFIRMATIONS = 3  # designs played on fresh dice


class CandidateSummary(NamedTuple):
    """What is kept of a candidate once the search is over."""

    design: Design
    change_size: float
    runs: int
    estimates: tuple[Estimate, ...]  # for each target


class TargetResult(NamedTuple):
    target: Target
    before: Estimate  # in the world as it was
    after: Estimate  # in the chosen design, on fresh dice
    moved_by: tuple[int, ...]  # the positions of the knobs that clearly move it, the strongest first


@dataclass(frozen=True)
class TuningData:
    """All that the screen, the page and the JSON are made from."""

    sample: SampleInfo
    places: PlaceNames
    knobs: tuple[Knob, ...]
    results: tuple[TargetResult, ...]
    overrides: tuple[str, ...]  # the chosen design
    changes: tuple[ChangedValue, ...]
    summary: Summary  # of the chosen design on fresh dice, in the first target's scenario
    obstacles: tuple[str, ...]
    notes: tuple[str, ...]  # on the players, and on an imported game
    tried: tuple[CandidateSummary, ...]
    chosen: CandidateSummary
    scenario: str  # the chosen design as XML
    reached: bool
    rejected: int  # how many designs failed on fresh dice before the chosen one was played
    edits: tuple[str, ...] = ()  # a line for each value that `--write` changed


def find_answer(
    world: World, knobs: Sequence[Knob], targets: Sequence[Target], whole: bool, runs: int | None, sampler: Sampler
) -> TuningData:
    """`runs` is how many fresh runs confirm a design, or `None` for as many as the tolerance needs."""
    max_runs = max(min(_MAX_RUNS, _SEARCH_RUNS_FACTOR * runs) if runs else _MAX_RUNS, world.settings.runs)
    sampler.expected_runs = min(_EXPECTED_RUNS, 20 * max_runs) * math.isqrt(len(knobs))
    candidates = Candidates(world, knobs, targets, whole, max_runs, sampler)
    _, before = _play(candidates, (), None, None, sampler)
    candidates.aim_at([target.scaled_to(estimate.value) for target, estimate in zip(targets, before, strict=True)])
    influence, effort = Influence(candidates), thrifty(len(knobs)) if candidates.must_learn else THOROUGH
    search(candidates, influence, effort)
    _report_errors(candidates)

    targets, chosen = candidates.targets, candidates.best or find_closest(candidates, influence)
    was_found = chosen.meets_targets
    obstacles = [] if was_found else find_obstacles(candidates, influence, chosen)
    for attempt in range(1, _MAX_CONFIRMATIONS + 1):
        seed = (world.settings.seed + attempt) % (limits.SEED + 1)
        fresh, after = _play(
            candidates, chosen.overrides, runs or _fresh_runs_needed(candidates, chosen), seed, sampler
        )
        met = all(map(Target.is_met, targets, after))
        within_noise = not any(map(Target.side, targets, after))
        # If the user's runs are too few to judge this design, the next one could pass only by luck.
        if met or not was_found or (within_noise and runs) or attempt == _MAX_CONFIRMATIONS:
            break
        candidates.reject(chosen)
        search(candidates, influence, effort)
        if not candidates.best:
            break
        chosen = candidates.best
    flukes = list(_flukes(targets, chosen)) if met and chosen.runs > fresh.runs else []
    if flukes:
        obstacles = [*flukes, *obstacles]
    elif met:
        obstacles = []
    elif within_noise:
        obstacles.insert(0, "The miss is within the noise. Give more --runs or a wider --tolerance.")
    elif was_found or not obstacles:
        obstacles = ["The search's dice met the targets, but fresh ones did not. Try another --seed."]

    moved_by = (tuple(np.argsort(-sizes)[: np.count_nonzero(sizes)].tolist()) for sizes in influence.sizes)
    sample, notes = _who_played(candidates)
    return TuningData(
        sample=sample,
        places=PlaceNames(world),
        knobs=tuple(knobs),
        results=tuple(map(TargetResult, targets, before, after, moved_by)),
        overrides=chosen.overrides,
        changes=tuple(changed_values(world, make_variant(world, chosen.overrides), knobs, chosen.design)),
        summary=fresh,
        obstacles=tuple(obstacles),
        notes=(*world.import_notes, *notes),
        tried=tuple(_summarise(candidate) for candidate in candidates.all() if candidate.runs),
        chosen=_summarise(chosen),
        scenario=as_scenario(world, chosen.overrides, "tuned"),
        reached=met and not flukes,
        rejected=attempt - 1,
    )


def _play(
    candidates: Candidates, overrides: Sequence[str], runs: int | None, seed: int | None, sampler: Sampler
) -> tuple[Summary, list[Estimate]]:
    """Plays a design in each scenario that a target names. Returns the first summary, and each target's figure."""
    targets = candidates.targets
    scenarios = list(dict.fromkeys(target.scenario for target in targets))
    summaries = list(sampler.summaries(with_sample(candidates.variant(overrides, it), runs, seed) for it in scenarios))
    return summaries[0], [summaries[scenarios.index(each.scenario)].metrics[each.measure.name] for each in targets]


def _who_played(candidates: Candidates) -> tuple[SampleInfo, tuple[str, ...]]:
    """The heading names the world's player. If a target's scenario has another, a note names each target's."""
    sample, targets, notes = sample_info(candidates.world), candidates.targets, []
    if {candidates.player_for(target) for target in targets} != {player_name(sample.player, sample.skill)}:
        sample = replace(sample, player="by scenario", skill=1.0)
        notes.append(f"Players: {', '.join(f'{candidates.player_for(it)} for {it.name}' for it in targets)}.")
    if learnt := [target for target in targets if candidates.policy_for(target)]:
        measures = dict.fromkeys(target.measure for target in learnt)
        notes += expert_notes(candidates.policy_for(learnt[0]), measures, "For After, it learnt on fresh dice.")
    return sample, tuple(notes)


def _report_errors(candidates: Candidates) -> None:
    """Raises an error if no design gave a figure, and otherwise warns of any that could not be played."""
    errors = [candidate.error for candidate in candidates.all() if candidate.error]
    if not any(candidate.observed for candidate in candidates.all()):
        names = " and ".join(target.name for target in candidates.targets)
        raise PegasusError(errors[0] if errors else f"no run of any design observed {names}")
    if errors:
        logging.getLogger(__name__).warning("Left out %s of the designs tried. For one, %s", len(errors), errors[0])


def _fresh_runs_needed(candidates: Candidates, chosen: Candidate) -> int:
    """Enough runs for each interval to fit between the search's figure and the edge of the tolerance."""
    room = 1 - abs(chosen.offsets)
    wanted = np.where(room < -1, NARROW, np.clip(room, NARROWEST, NARROW))  # far off, no interval would fit
    needed = max(stats.runs_for_margin(chosen.runs, *each) for each in zip(chosen.margins, wanted, strict=True))
    return min(max(math.ceil(needed / 10_000) * 10_000, candidates.world.settings.runs), candidates.max_runs)


def _flukes(targets: Sequence[Target], chosen: Candidate) -> Iterator[str]:
    """A sentence for each target that a few fresh runs hit, although the search's many runs clearly missed it."""
    for target, estimate in zip(targets, chosen.estimates, strict=True):
        if target.side(estimate):
            known = f"the search's {chosen.runs:,} runs gave {format_value(target.measure, estimate.value)}"
            yield f"The fresh runs met {target.name} by luck: {known}."


def _summarise(candidate: Candidate) -> CandidateSummary:
    return CandidateSummary(candidate.design, candidate.change_size, candidate.runs, candidate.estimates)

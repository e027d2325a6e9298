"""The gate from start to end: loads each world, plans its checks, plays them, and writes any new baseline."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pegasus.errors import PegasusError, Problem, WorldError
from pegasus.runner import Progress
from pegasus.saving import refuse_link
from pegasus.tools import PathLike
from pegasus.tools.check.bands import Band, Tolerance, expectations_of
from pegasus.tools.check.baseline import (
    Baseline,
    DamagedBaselineError,
    baseline_path,
    entry_name,
    names_a_player,
    player_of,
    read_baselines,
    write_baselines,
)
from pegasus.tools.check.scenario import ScenarioChecker, ScenarioPlan, missing_from_world
from pegasus.tools.check.verdicts import Check, CheckResults, Unchecked
from pegasus.tools.load import file_of, identity_of, is_example, is_too_large, load, worlds_in
from pegasus.world.load import scenarios_in, with_sample
from pegasus.world.model import BASE, World
from pegasus.world.names import key

if TYPE_CHECKING:
    from pegasus.runner.pool import WorkerPool


@dataclass(frozen=True, kw_only=True)
class CheckOptions:
    """The arguments of `check`, which documents them."""

    scenarios: tuple[str, ...]  # empty for all of them
    overrides: tuple[str, ...]
    runs: int | None
    max_runs: int | None
    seed: int | None
    tolerance: Tolerance
    strict: bool
    update: bool
    workers: int | None
    scheduler: str | None
    progress: Progress | None


@dataclass(frozen=True)
class WorldPlan:
    """All that one world file asks to have checked."""

    scenarios: list[ScenarioPlan]
    missing: list[Check] = field(default_factory=list)  # a failure for each scenario that only the baseline still has
    kept: dict[str, Baseline] = field(default_factory=dict)  # the old baselines, if an update renews only some of them


def run_gate(worlds: Iterable[World | PathLike], options: CheckOptions) -> CheckResults:
    """Every world is planned before any is played, since the risk of a false alarm is divided among all the checks."""
    results, plans = CheckResults(options.strict), []
    for source in _find_worlds(worlds, results.errors):
        try:
            plans.append(_plan_world(source, options, results.notes))
        except PegasusError as error:
            file = source.origin.file if isinstance(source, World) else source
            results.errors.append(Unchecked(file, BASE, str(error)))
    if plans:
        from pegasus.runner.pool import WorkerPool  # this is slow to import, so mistakes are found first

        checks_in_job = sum(scenario.check_count for plan in plans for scenario in plan.scenarios)
        with WorkerPool(options.workers, options.scheduler) as pool:
            for plan in plans:
                _check_world(plan, checks_in_job, options, pool, results)
    return results


def _find_worlds(worlds: Iterable[World | PathLike], errors: list[Unchecked]) -> Iterator[World | str]:
    """Yields each loaded world, and each world file once, however many of the paths lead to it."""
    seen = set()
    for given in worlds:
        if isinstance(given, World):
            yield given
            continue
        try:
            for file in worlds_in(os.fspath(given)):
                if (path := identity_of(file)) not in seen:
                    seen.add(path)
                    yield file
        except PegasusError as error:
            errors.append(Unchecked(os.fspath(given), BASE, str(error)))


def _plan_world(source: World | str, options: CheckOptions, notes: list[str]) -> WorldPlan:
    is_whole_file = not options.scenarios and not isinstance(source, World)
    loaded = _load_scenarios(source, options)
    first, _ = loaded[0]
    file, path = first.origin.file, baseline_path(Path(first.source.file))
    notes += [f"{file}: {note}" for note in first.import_notes]
    if options.update:
        kept = _baselines_to_keep(first, path, is_whole_file)
        return WorldPlan([ScenarioPlan(world, bands, None, path) for world, bands in loaded], kept=kept)

    stored = read_baselines(path)
    by_key = {key(name): baseline for name, baseline in stored.items()}
    scenarios = [ScenarioPlan(world, bands, by_key.get(key(entry_name(world))), path) for world, bands in loaded]
    present = {key(entry_name(scenario.world)) for scenario in scenarios}
    missing = [
        missing_from_world("scenario", file, name, "victory", baseline.metrics["victory"], path)
        for name, baseline in stored.items()
        if is_whole_file and key(name) not in present and player_of(name) == player_of(entry_name(first))
    ]

    if idle := [scenario.name for scenario in scenarios if not scenario.check_count]:
        has_other_checks = missing or len(idle) < len(scenarios)
        if not (is_whole_file and has_other_checks):
            what = "this world" if is_whole_file else f"scenario {idle[0]}"
            advice = 'add <expect metric="victory" min="40%" max="60%"/> or the like, or run check with --update'
            raise PegasusError(f"{file}: nothing to check: {what} has no <expect> and no baseline; {advice}")
        notes.append(f"{file}: not checked, with no <expect> and no baseline: {_list_scenarios(idle)}")
    if stored and (new := [scenario.name for scenario in scenarios if scenario.check_count and not scenario.baseline]):
        notes.append(f"{file}: not in the baseline until you use --update: {_list_scenarios(new)}")
    return WorldPlan(scenarios, missing)


def _load_scenarios(source: World | str, options: CheckOptions) -> list[tuple[World, list[Band]]]:
    """Each scenario that is asked for, with the bands of its `<expect>`s. Raises the mistakes of them all at once."""
    if isinstance(source, World):
        if options.scenarios or options.overrides:
            raise PegasusError(f"{source.origin.file}: it is loaded already; give scenarios and overrides to load")
        return [(with_sample(source, options.runs, options.seed), expectations_of(source))]
    loaded: dict[str, tuple[World, list[Band]]] = {}
    problems: list[Problem] = []
    for name in options.scenarios or (BASE, *scenarios_in(file_of(source))):
        try:
            world = load(source, scenario=name, overrides=options.overrides)
            loaded[world.origin.scenario] = with_sample(world, options.runs, options.seed), expectations_of(world)
        except WorldError as error:
            problems += error.problems
            if name == BASE and is_too_large(problems):
                break
    if problems:
        raise WorldError(dict.fromkeys(problems))
    return list(loaded.values())


def _baselines_to_keep(world: World, path: Path, is_whole_file: bool) -> dict[str, Baseline]:
    """The stored baselines that an update starts from. Raises if this world's baseline must not be written."""
    if not all(map(names_a_player, world.origin.overrides)):
        raise PegasusError(f"{world.origin.file}: a baseline is of the world as it is written; leave out --set")
    if is_example(world.origin.file):
        raise PegasusError(f"{world.origin.file}: an example keeps no baseline; copy it first, with pegasus init")
    refuse_link(path)
    if not is_whole_file:
        return read_baselines(path)
    with suppress(DamagedBaselineError):
        stored = read_baselines(path)  # a damaged file may be written over, but one in a newer format raises
        return {name: baseline for name, baseline in stored.items() if player_of(name) != player_of(entry_name(world))}
    return {}


def _list_scenarios(names: list[str]) -> str:
    return f"scenario{'s' * (len(names) > 1)} {', '.join(names)}"


def _check_world(
    plan: WorldPlan, checks_in_job: int, options: CheckOptions, pool: "WorkerPool", results: CheckResults
) -> None:
    """Plays each scenario and adds its verdicts to `results`. A baseline is written only if they all played."""
    new_baselines = {}
    for scenario in plan.scenarios:
        checker = ScenarioChecker(scenario, checks_in_job, options.max_runs, options.tolerance, pool, options.progress)
        try:
            results.checks += checker.decide()
            if options.update:
                new_baselines[entry_name(scenario.world)] = checker.make_baseline()
        except PegasusError as error:
            results.errors.append(Unchecked(scenario.world.origin.file, scenario.name, str(error)))
        results.checks += checker.missing
        results.notes += checker.notes()
    results.checks += plan.missing

    if len(new_baselines) == len(plan.scenarios):
        # A scenario whose id has only changed case replaces its old entry, in the same place in the file.
        spelling = {key(name): name for name in new_baselines}
        kept = {spelling.get(key(name), name): baseline for name, baseline in plan.kept.items()}
        write_baselines(path := plan.scenarios[0].baseline_path, kept | new_baselines)
        results.updated.append(str(path))

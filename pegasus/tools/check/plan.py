"""From the files that `check` is given to what must be played, and from that to findings and new baselines.

All that one world file asks to have checked, worked out before anything is played.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pegasus.errors import PegasusError, Problem, WorldError
from pegasus.stats import Evidence, MetricKind
from pegasus.tools.check import baseline
from pegasus.tools.check.bands import Band, Expectation, Risks, Tolerance, around, expectations_of
from pegasus.tools.check.baseline import OVERALL, Baseline, DamagedBaselineError, metrics_kept
from pegasus.tools.check.findings import FAIL, Check, Findings, Unchecked
from pegasus.tools.check.trial import Trial, looks_for
from pegasus.tools.load import EXAMPLE, file_of, is_too_large, load, worlds_in
from pegasus.tools.result import PathLike
from pegasus.world.load import scenarios_in, with_sample
from pegasus.world.model import BASE, World
from pegasus.world.names import key
from pegasus.world.problems import Source

if TYPE_CHECKING:
    from pegasus.runner.pool import WorkerPool


@dataclass
class Plan:
    """For one world file."""

    levels: list["Level"]
    gone: list[Check] = field(default_factory=list)
    kept: dict[str, Baseline] = field(default_factory=dict)  # the scenarios that an update leaves alone


@dataclass(frozen=True)
class Gate:
    scenarios: tuple[str, ...]  # none for all
    overrides: tuple[str, ...]
    runs: int | None
    max_runs: int | None
    seed: int | None
    tolerance: Tolerance
    update: bool
    progress: Callable[[int, int], None] | None
    findings: Findings

    def plans(self, worlds: Iterable[World | PathLike]) -> Iterator[Plan]:
        for source in self._sources(worlds):
            try:
                yield self._plan(source)
            except PegasusError as error:
                file = source.origin.file if isinstance(source, World) else source
                self.findings.errors.append(Unchecked(file, BASE, str(error)))

    def _sources(self, worlds: Iterable[World | PathLike]) -> Iterator[World | str]:
        seen = set()
        for given in worlds:
            if isinstance(given, World):
                yield given
                continue
            try:
                for file in worlds_in(os.fspath(given)):
                    if (identity := os.path.abspath(file_of(file))) not in seen:  # noqa: PTH100 - keeps links
                        seen.add(identity)
                        yield file
            except PegasusError as error:
                self.findings.errors.append(Unchecked(os.fspath(given), BASE, str(error)))

    def _plan(self, source: World | str) -> Plan:
        whole = not self.scenarios and not isinstance(source, World)
        loaded = self._load(source)
        origin, path = loaded[0][0].origin, baseline.path_of(Path(loaded[0][0].source.file))
        if self.update and origin.overrides:
            raise PegasusError(f"{origin.file}: a baseline is of the world as it is written; leave out --set")
        if self.update and origin.file.lower().startswith(EXAMPLE):
            raise PegasusError(f"{origin.file}: an example keeps no baseline; copy it first, with pegasus init")
        try:
            stored = baseline.read(path)
        except DamagedBaselineError:
            if not (self.update and whole):
                raise
            stored = {}
        old = {} if self.update else {key(name): baseline for name, baseline in stored.items()}
        plan = Plan([Level(world, wanted, old.get(key(world.origin.scenario)), path) for world, wanted in loaded])
        if self.update:
            plan.kept = {} if whole else stored
            return plan
        if whole:
            present = {key(level.world.origin.scenario) for level in plan.levels}
            for name in (name for name in stored if key(name) not in present):
                plan.gone.append(gone(origin.file, name, "victory", stored[name].metrics["victory"], path, "scenario"))
        if idle := [level.world.origin.scenario for level in plan.levels if not level.checks]:
            if not whole or not (plan.gone or len(idle) < len(plan.levels)):
                what = "this world" if whole else f"scenario {idle[0]}"
                advice = 'add <expect metric="victory" min="40%" max="60%"/> or the like, or run check with --update'
                raise PegasusError(f"{origin.file}: nothing to check: {what} has no <expect> and no baseline; {advice}")
            self.findings.notes.append(f"{origin.file}: not checked, with no <expect> and no baseline: {_all(idle)}")
        if stored and (new := [it.world.origin.scenario for it in plan.levels if it.checks and not it.baseline]):
            self.findings.notes.append(f"{origin.file}: not in the baseline until you use --update: {_all(new)}")
        return plan

    def _load(self, source: World | str) -> list[tuple[World, list[Expectation]]]:
        """Each scenario that is asked for. Raises the mistakes of them all."""
        if isinstance(source, World):
            if self.scenarios or self.overrides:
                raise PegasusError(f"{source.origin.file}: it is loaded already; give scenarios and overrides to load")
            return [(with_sample(source, self.runs, self.seed), expectations_of(source))]
        loaded: dict[str, tuple[World, list[Expectation]]] = {}
        problems: list[Problem] = []
        for name in self.scenarios or (BASE, *scenarios_in(file_of(source))):
            try:
                world = load(source, scenario=name, overrides=self.overrides)
                loaded[world.origin.scenario] = with_sample(world, self.runs, self.seed), expectations_of(world)
            except WorldError as error:
                problems += error.problems
                if name == BASE and is_too_large(problems):
                    break
        if problems:
            raise WorldError(dict.fromkeys(problems))
        return list(loaded.values())

    def carry_out(self, plan: Plan, all_checks: int, crew: "WorkerPool") -> None:
        findings, made = self.findings, {}
        for level in plan.levels:
            trial, origin = level.trial(all_checks, self.max_runs, self.tolerance), level.world.origin
            try:
                findings.checks += trial.checks(crew, self.progress)
                if self.update:
                    made[origin.scenario] = trial.new_baseline(crew, self.progress)
            except PegasusError as error:
                findings.errors.append(Unchecked(origin.file, origin.scenario, str(error)))
            level.note_the_rest(trial)
            findings.notes += level.notes
            findings.checks += level.gone
        findings.checks += plan.gone
        if len(made) == len(plan.levels):
            spelling = {key(name): name for name in made}
            kept = {spelling.get(key(name), name): baseline for name, baseline in plan.kept.items()}
            baseline.write(path := plan.levels[0].baseline_path, kept | made)
            findings.updated.append(str(path))


def _all(scenarios: list[str]) -> str:
    return f"scenario{'s' * (len(scenarios) > 1)} {', '.join(scenarios)}"


_NAMED = 5


@dataclass
class Level:
    """One scenario of one world."""

    world: World
    expectations: list[Expectation]
    baseline: Baseline | None
    baseline_path: Path
    gone: list[Check] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def checks(self) -> int:
        return len(self.expectations) + (len(self.baseline.metrics) if self.baseline else 0)

    def trial(self, all_checks: int, max_runs: int | None, tolerance: Tolerance) -> Trial:
        """Also fills `gone` and `notes`."""
        looks = looks_for(self.world, max_runs)
        risks = Risks.shared_by(all_checks, len(looks))
        bands = [Band(each.metric, each.min, each.max, each.source) for each in self.expectations]
        if self.baseline:
            bands += self._bands_from(self.baseline, tolerance, risks.baseline)
        return Trial(self.world, bands, self.baseline, looks, risks)

    def note_the_rest(self, trial: Trial) -> None:
        """What the trial showed beside its verdicts."""
        self._note(trial.untold, "too few runs enter the place to tell whether it has moved")
        for metric, replay in trial.late_exceptions():
            self._note([replay], f"{metric} held in the world's runs, but not in a later one")

    def _bands_from(self, baseline: Baseline, tolerance: Tolerance, risk: float) -> Iterator[Band]:
        origin, new = self.world.origin, {key(name): name for name in metrics_kept(self.world)}
        unseen, loose = [], []
        for stored, old in baseline.metrics.items():
            if (name := new.pop(key(stored), None)) is None:
                self.gone.append(gone(origin.file, origin.scenario, stored, old, self.baseline_path, "place"))
                continue
            band = around(name, old, baseline.runs, Source(str(self.baseline_path)), tolerance, risk)
            if name not in OVERALL and band.edges == (0, 1):
                unseen.append(name)
                continue
            if name not in OVERALL and band.is_loose:
                loose.append(name)
            yield band
        self._note(list(new.values()), "not checked until you run check with --update")
        self._note(unseen, "not checked, since too few of the baseline's runs entered the place")
        self._note(loose, "checked loosely, since few of the baseline's runs entered the place")

    def _note(self, names: list[str], what: str) -> None:
        if names:
            more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
            origin = self.world.origin
            scenario = "" if origin.scenario == BASE else f" ({origin.scenario})"
            self.notes.append(f"{origin.file}{scenario}: {what}: {', '.join(names[:_NAMED])}{more}")


def gone(file: str, scenario: str, metric: str, old: Evidence, path: Path, what: str) -> Check:
    return Check(
        file=file,
        scenario=scenario,
        metric=metric,
        is_share=old.kind is MetricKind.SHARE,
        source=Source(str(path)),
        against="baseline",
        min=None,
        max=None,
        baseline=old.value if old.runs else None,
        verdict=FAIL,
        reason=f"this {what} is in the baseline, but no longer in the world",
        runs=0,
    )

"""Takes a job from its first run, or its checkpoint, to a finished result folder."""

import json
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import dropwhile
from pathlib import Path
from typing import Any, NamedTuple

from pegasus import stats
from pegasus.engine.layout.codes import OUTCOMES
from pegasus.engine.layout.rows import Array
from pegasus.results import budget, metrics, store
from pegasus.results import folder as folders
from pegasus.results.manifest import Manifest, world_digest
from pegasus.results.summary import Summary
from pegasus.results.totals import Totals
from pegasus.runner import Progress
from pegasus.runner.checkpoints import Checkpointer
from pegasus.runner.chunks import Chunk, ChunkResult, Simulator, split
from pegasus.runner.pool import WorkerPool, add_chunk, routes_task, summarise
from pegasus.runner.source_version import source_version
from pegasus.runner.workers import Task
from pegasus.strategies import plugins, snapshot
from pegasus.version import VERSION
from pegasus.world.load import standalone_xml, with_sample
from pegasus.world.model import EXPERT, World

ReportWriter = Callable[[World, Summary, Manifest, Path], None]  # the path holds the tables, and gets the reports


class _Played(NamedTuple):
    result: ChunkResult | None  # `None` if the chunk stopped, because it passed the budget for recording
    recorded_values: Array | None  # for each run, if the budget applies
    parts: dict[str, bytes]  # the chunk's Parquet files by table, if they were written on another machine


@dataclass(frozen=True)
class JobSpec:
    """What a job is asked to play. With a `precision`, the world's number of runs is only an upper limit."""

    world: World
    record: int  # how many runs have their events stored
    precision: float | None = None
    # Recording stops at its budget, but not before this run. `None` if the user has said how many runs to record.
    budget_after: int | None = None

    @cached_property
    def plugins(self) -> tuple[plugins.Plugin, ...]:
        return plugins.used_by(self.world)

    @cached_property
    def plugins_fingerprint(self) -> str | None:
        return snapshot.fingerprint(self.world)

    @cached_property
    def terms(self) -> dict[str, Any]:
        """Everything that shapes the tables and figures. A refusal to resume quotes the key of the one that changed."""
        return {
            "the world": world_digest(standalone_xml(with_sample(self.world, 1, 0))),
            "a plugin": self.plugins_fingerprint,
            "Pegasus": source_version(),
            "the seed": self.world.settings.seed,
            "--precision": self.precision,
            "the number of runs": self.world.settings.runs,
            "--record": self.record if self.budget_after is None else "as many as fit",
        }

    def manifest_fields(self, runs: int) -> dict[str, Any]:
        """The fields by which a manifest is known to be this job's, if the job ended after `runs`."""
        world = self.world
        return {
            "pegasus": VERSION,
            "file": world.origin.file,
            "scenario": world.origin.scenario,
            "overrides": list(world.origin.overrides),
            "plugins": [plugin.name for plugin in self.plugins],
            "plugins_fingerprint": self.plugins_fingerprint,
            "world_sha256": world_digest(standalone_xml(with_sample(world, runs, None))),
            "seed": world.settings.seed,
            "runs": runs,
            "precision": self.precision,
        }

    def matches(self, manifest: Manifest, summary: Summary) -> bool:
        """Whether a stored result is the one that this job would give."""
        runs, limit = manifest.runs, self.world.settings.runs
        enough = runs == limit or (runs < limit and stats.margin(summary.metrics["victory"]) <= (self.precision or 0))
        if manifest.over_budget:
            records_alike = self.budget_after is not None and self.budget_after <= manifest.recorded
        else:
            records_alike = manifest.recorded == min(self.record, runs)
        return enough and records_alike and self.manifest_fields(runs).items() <= vars(manifest).items()


def run_job(
    job: JobSpec,
    folder: Path,
    *,
    resume: bool,
    detail: int,
    detail_has_budget: bool,
    write_reports: ReportWriter | None,
    workers: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> None:
    """Plays the job and stores its result. The folder's earlier result stays whole until the new one is complete."""
    with (
        WorkerPool(workers, scheduler) as pool,
        folders.staging(folder) as staging,
        Checkpointer(job.terms, folder, staging, resume) as checkpointer,
    ):
        simulator, totals = Simulator(pool.with_policy(job.world)), checkpointer.checkpoint.totals
        _play_remaining_runs(job, simulator, pool, checkpointer, staging, progress)
        checkpointer.save()
        checkpointer.remove_uncounted_files()
        summary = summarise(simulator, totals, pool.perform(routes_task(simulator, totals)))

        world = with_sample(simulator.world, summary.runs, None)
        (staging / folders.WORLD).write_bytes(standalone_xml(world))
        policy = world.policy if world.settings.player == EXPERT else None
        if policy:
            (staging / folders.POLICY).write_bytes(policy.to_bytes())
        (staging / folders.SUMMARY).write_text(json.dumps(summary.to_json(), indent=1) + "\n", "utf-8")
        wanted, last = min(job.record, summary.runs), checkpointer.checkpoint.last_recorded
        manifest = Manifest(
            **job.manifest_fields(summary.runs),
            plugins_sha256=[plugin.sha256 for plugin in job.plugins],
            policy_digest=policy.digest if policy else None,
            id=uuid.uuid4().hex,
            recorded=wanted if last is None else min(last, wanted),
            over_budget=last is not None and last < wanted,
            detail=min(detail, summary.runs),
            examples={outcome: totals.examples[outcome] for outcome in OUTCOMES if outcome in totals.examples},
            files=folders.staged_files(staging),
        )
        manifest = _with_logs_cut(manifest, staging, job.budget_after, detail_has_budget)
        if write_reports:
            write_reports(world, summary, manifest, staging)
        folders.commit_staged(folder, replace(manifest, files=folders.staged_files(staging)))


def _with_logs_cut(manifest: Manifest, folder: Path, brief_after: int | None, detail_has_budget: bool) -> Manifest:
    """The manifest, with only as many runs for each text report as fit in its budget, if it has one."""
    if brief_after is not None:
        brief = budget.runs_within(manifest.parts(folder, "visits"), budget.BRIEF_VISITS, manifest.recorded)
        if (brief := max(brief, brief_after)) < manifest.recorded:
            manifest = replace(manifest, brief=brief)
    if detail_has_budget:
        detail = budget.runs_within(manifest.parts(folder, "events"), budget.DETAILED_EVENTS, manifest.detail)
        manifest = replace(manifest, detail=detail)
    return manifest


def _play_remaining_runs(
    job: JobSpec,
    simulator: Simulator,
    pool: WorkerPool,
    checkpointer: Checkpointer,
    staging: Path,
    progress: Progress | None,
) -> None:
    """Adds each chunk to the checkpoint's totals, and its tables to `staging`, until there are enough runs.

    Where the budget for recording ends is known only when a chunk passes it. Play then starts again from that chunk,
    so the tables are the same however far ahead the workers had got.
    """
    checkpoint, totals = checkpointer.checkpoint, checkpointer.checkpoint.totals
    needed, shown = _runs_needed(job, simulator, totals), 0
    if totals.runs == needed:
        return

    def report_progress(before: int, done: int) -> None:
        nonlocal shown
        shown = max(shown, before + done)
        if progress:  # with a precision, the workers may run past the last chunk that counts
            progress(min(shown, needed - 1), needed)

    while totals.runs < needed:
        tasks = _tasks(job, simulator, totals.runs, checkpoint.last_recorded, None if pool.remote else staging)
        with closing(pool.in_order(tasks, partial(report_progress, totals.runs))) as results:
            for task, (result, values, parts) in results:
                if values is not None:
                    if (fit := budget.runs_that_fit(values, checkpoint.recorded_values)) < len(values):
                        checkpoint.last_recorded = max(totals.runs + fit, job.budget_after or 0)
                        break
                    checkpoint.recorded_values += int(values.sum())
                assert result is not None
                store.add_parts(staging, task.chunk.first, parts)
                add_chunk(totals, result)
                written = store.chunk_parts(staging, task.chunk.first).values()
                checkpoint.stored += sum(part.stat().st_size for part in written)
                checkpointer.save_if_due()
                needed = _runs_needed(job, simulator, totals)
                if totals.runs == needed:
                    break
        checkpointer.remove_uncounted_files()
    if progress:
        progress(needed, needed)


def _tasks(
    job: JobSpec, simulator: Simulator, after: int, last_recorded: int | None, folder: Path | None
) -> Iterator[Task[_Played]]:
    """A task for each chunk after that run. Without a `folder`, each sends its tables back."""
    record = job.record if last_recorded is None else last_recorded
    work = partial(_play_into, folder) if folder else _play_remotely
    for chunk in dropwhile(lambda chunk: chunk.first <= after, split(job.world.settings.runs)):
        metered = job.budget_after is not None and last_recorded is None and chunk.first <= record
        yield Task(partial(work, record=record, metered=metered), simulator, chunk)


def _runs_needed(job: JobSpec, simulator: Simulator, totals: Totals) -> int:
    """How many runs the job takes in all. With a precision, this is a guess until the runs so far are enough."""
    limit = job.world.settings.runs
    if job.precision is None or not totals.runs:
        return limit
    victory = metrics.estimate_all(simulator.tables.names, totals)["victory"]
    return min(stats.runs_needed(victory, totals.runs, job.precision), limit)


def _play_into(folder: Path, simulator: Simulator, chunk: Chunk, record: int, metered: bool) -> _Played:
    """Writes the chunk's tables straight into the folder, so there are no parts to send back."""
    with store.chunk_writer(folder, chunk.first) as sink:
        if not metered:
            return _Played(simulator.play(chunk, sink, record), None, {})
        meter = budget.Meter(sink, chunk.first, chunk.runs)
        try:
            return _Played(simulator.play(chunk, meter, record), meter.values, {})
        except budget.OverBudget:
            return _Played(None, meter.values, {})


def _play_remotely(simulator: Simulator, chunk: Chunk, record: int, metered: bool) -> _Played:
    """A cluster's worker cannot reach the result folder, so it sends the chunk's tables back as bytes."""
    with tempfile.TemporaryDirectory(prefix="pegasus-") as folder:
        played = _play_into(Path(folder), simulator, chunk, record, metered)
        parts = store.chunk_parts(Path(folder), chunk.first) if played.result else {}
        return played._replace(parts={table: part.read_bytes() for table, part in parts.items()})

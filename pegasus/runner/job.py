"""Takes a job from its first run, or its checkpoint, to a finished result folder."""

import json
import tempfile
import uuid
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import dropwhile
from pathlib import Path
from typing import Any

from pegasus import stats
from pegasus.engine.layout.codes import OUTCOMES
from pegasus.results import folder as folders
from pegasus.results import metrics, store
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
from pegasus.world.model import World

ReportWriter = Callable[[World, Summary, Manifest, Path], None]  # the path holds the tables, and gets the reports
_Parts = dict[str, bytes]  # a chunk's Parquet files, by table


@dataclass(frozen=True)
class JobSpec:
    """What a job is asked to play. With a `precision`, the world's number of runs is only an upper limit."""

    world: World
    record: int  # how many runs have their events stored
    precision: float | None = None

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
            "--record": self.record,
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
            "recorded": min(self.record, runs),
        }

    def matches(self, manifest: Manifest, summary: Summary) -> bool:
        """Whether a stored result is the one that this job would give."""
        runs, limit = manifest.runs, self.world.settings.runs
        enough = runs == limit or (runs < limit and stats.margin(summary.metrics["victory"]) <= (self.precision or 0))
        return enough and self.manifest_fields(runs).items() <= vars(manifest).items()


def run_job(
    job: JobSpec,
    folder: Path,
    *,
    resume: bool,
    detail: int,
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
        simulator, totals = Simulator(job.world), checkpointer.checkpoint.totals
        _play_remaining_runs(job, simulator, pool, checkpointer, staging, progress)
        checkpointer.save()
        checkpointer.remove_uncounted_files()
        summary = summarise(simulator, totals, pool.perform(routes_task(simulator, totals)))

        world = with_sample(job.world, summary.runs, None)
        (staging / folders.WORLD).write_bytes(standalone_xml(world))
        (staging / folders.SUMMARY).write_text(json.dumps(summary.to_json(), indent=1) + "\n", "utf-8")
        manifest = Manifest(
            **job.manifest_fields(summary.runs),
            plugins_sha256=[plugin.sha256 for plugin in job.plugins],
            id=uuid.uuid4().hex,
            detail=min(detail, summary.runs),
            examples={outcome: totals.examples[outcome] for outcome in OUTCOMES if outcome in totals.examples},
            files=folders.staged_files(staging),
        )
        if write_reports:
            write_reports(world, summary, manifest, staging)
        folders.commit_staged(folder, replace(manifest, files=folders.staged_files(staging)))


def _play_remaining_runs(
    job: JobSpec,
    simulator: Simulator,
    pool: WorkerPool,
    checkpointer: Checkpointer,
    staging: Path,
    progress: Progress | None,
) -> None:
    """Adds each chunk to the checkpoint's totals, and its tables to `staging`, until there are enough runs."""
    checkpoint, totals = checkpointer.checkpoint, checkpointer.checkpoint.totals
    resumed_after, needed = totals.runs, _runs_needed(job, simulator, totals)
    if resumed_after == needed:
        return

    def report_progress(done: int) -> None:
        if progress:  # with a precision, the workers may run past the last chunk that counts
            progress(min(resumed_after + done, needed - 1), needed)

    work = (
        partial(_play_remotely, record=job.record) if pool.remote else partial(_play_into, staging, record=job.record)
    )
    chunks = dropwhile(lambda chunk: chunk.first <= resumed_after, split(job.world.settings.runs))
    with closing(pool.in_order((Task(work, simulator, chunk) for chunk in chunks), report_progress)) as results:
        for task, (result, parts) in results:
            store.add_parts(staging, task.chunk.first, parts)
            add_chunk(totals, result)
            checkpoint.stored += sum(
                part.stat().st_size for part in store.chunk_parts(staging, task.chunk.first).values()
            )
            checkpointer.save_if_due()
            needed = _runs_needed(job, simulator, totals)
            if totals.runs == needed:
                break
    if progress:
        progress(needed, needed)


def _runs_needed(job: JobSpec, simulator: Simulator, totals: Totals) -> int:
    """How many runs the job takes in all. With a precision, this is a guess until the runs so far are enough."""
    limit = job.world.settings.runs
    if job.precision is None or not totals.runs:
        return limit
    victory = metrics.estimate_all(simulator.tables.names, totals)["victory"]
    return min(stats.runs_needed(victory, totals.runs, job.precision), limit)


def _play_into(folder: Path, simulator: Simulator, chunk: Chunk, record: int) -> tuple[ChunkResult, _Parts]:
    """Writes the chunk's tables straight into the folder, so there are no parts to send back."""
    with store.chunk_writer(folder, chunk.first) as sink:
        return simulator.play(chunk, sink, record), {}


def _play_remotely(simulator: Simulator, chunk: Chunk, record: int) -> tuple[ChunkResult, _Parts]:
    """A cluster's worker cannot reach the result folder, so it sends the chunk's tables back as bytes."""
    with tempfile.TemporaryDirectory(prefix="pegasus-") as folder:
        result, _ = _play_into(Path(folder), simulator, chunk, record)
        return result, {
            table: part.read_bytes() for table, part in store.chunk_parts(Path(folder), chunk.first).items()
        }

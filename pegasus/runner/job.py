"""What a stored job is asked for.

Plays the runs of a job, writing its tables and checkpoints on the way.
"""

import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import dropwhile
from pathlib import Path
from typing import Any, NamedTuple

from pegasus import stats
from pegasus.engine.layout.codes import OUTCOMES
from pegasus.results import manifest, metrics, store
from pegasus.results.summary import Summary
from pegasus.results.totals import Totals
from pegasus.runner import pool
from pegasus.runner.checkpoints import Checkpointer
from pegasus.runner.chunks import Chunk, ChunkResult, Simulator, split
from pegasus.runner.pool import WorkerPool
from pegasus.runner.source_version import source_version
from pegasus.runner.workers import Task
from pegasus.strategies import plugins, snapshot
from pegasus.world.load import as_played, with_sample
from pegasus.world.model import World


@dataclass(frozen=True)
class JobSpec:
    """Under `precision`, the world's runs are the most that may be played."""

    world: World
    record: int
    precision: float | None = None

    @cached_property
    def plugins(self) -> tuple[plugins.Plugin, ...]:
        return plugins.used_by(self.world)

    @cached_property
    def fingerprint(self) -> str | None:
        return snapshot.fingerprint(self.world)

    @cached_property
    def terms(self) -> dict[str, Any]:
        """All that shapes the job's tables and figures, under the names that a refusal to resume uses."""
        return {
            "the world": manifest.digest(as_played(with_sample(self.world, 1, 0))),
            "a plugin": self.fingerprint,
            "Pegasus": source_version(),
            "the seed": self.world.settings.seed,
            "--precision": self.precision,
            "the number of runs": self.world.settings.runs,
            "--record": self.record,
        }


Progress = Callable[[int, int], None]
Parts = dict[str, bytes]  # by table


class Simulated(NamedTuple):
    summary: Summary
    examples: dict[str, int]


def simulate(order: JobSpec, crew: WorkerPool, keeper: Checkpointer, new: Path, progress: Progress | None) -> Simulated:
    """Plays on from the keeper's checkpoint, with the tables in `new`."""
    player, totals = Simulator(order.world), keeper.checkpoint.totals
    _play(order, player, crew, keeper, new, progress)
    keeper.save()
    keeper.trim()
    summary = pool.summarise(player, totals, crew.perform(pool.routes_task(player, totals)))
    return Simulated(summary, {outcome: totals.examples[outcome] for outcome in OUTCOMES if outcome in totals.examples})


def _play(
    order: JobSpec, player: Simulator, crew: WorkerPool, keeper: Checkpointer, new: Path, progress: Progress | None
) -> None:
    checkpoint, totals = keeper.checkpoint, keeper.checkpoint.totals
    before, needed = totals.runs, _needed(order, player, totals)
    if before == needed:
        return

    def tell(done: int) -> None:
        if progress:  # under --precision the workers may run past the last chunk that counts
            progress(min(before + done, needed - 1), needed)

    work = partial(_for_sending, record=order.record) if crew.remote else partial(_into, new, record=order.record)
    chunks = dropwhile(lambda chunk: chunk.first <= before, split(order.world.settings.runs))
    with closing(crew.in_order((Task(work, player, chunk) for chunk in chunks), tell)) as results:
        for task, (played, parts) in results:
            store.put(new, task.chunk.first, parts)
            pool.add(totals, played)
            checkpoint.stored += sum(part.stat().st_size for part in store.parts_of(new, task.chunk.first).values())
            keeper.save_if_due()
            if totals.runs == (needed := _needed(order, player, totals)):
                break
    if progress:
        progress(needed, needed)


def _needed(order: JobSpec, player: Simulator, totals: Totals) -> int:
    most = order.world.settings.runs
    if order.precision is None or not totals.runs:
        return most
    victory = metrics.estimate(player.tables.names, totals)["victory"]
    return min(stats.runs_needed(victory, totals.runs, order.precision), most)


def _into(folder: Path, player: Simulator, chunk: Chunk, record: int) -> tuple[ChunkResult, Parts]:
    with store.writing(folder, chunk.first) as sink:
        return player.play(chunk, sink, record), {}


def _for_sending(player: Simulator, chunk: Chunk, record: int) -> tuple[ChunkResult, Parts]:
    with tempfile.TemporaryDirectory(prefix="pegasus-") as folder:
        played, _ = _into(Path(folder), player, chunk, record)
        return played, {table: part.read_bytes() for table, part in store.parts_of(Path(folder), chunk.first).items()}

"""Takes one job from its first run to a sealed result folder."""

import json
import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from pegasus.errors import PegasusError
from pegasus.reporting.charts.choice import Choice
from pegasus.results import folder as folders
from pegasus.results import manifest as manifests
from pegasus.runner.checkpoints import Checkpointer
from pegasus.runner.job import JobSpec, simulate
from pegasus.runner.pool import WorkerPool
from pegasus.stats import margin
from pegasus.tools import report
from pegasus.tools.result import Result
from pegasus.version import VERSION
from pegasus.world.load import as_played, with_sample


def store(
    order: JobSpec,
    folder: Path,
    resume: bool,
    detail: int,
    reports: Choice | None,
    workers: int | None,
    scheduler: str | None,
    progress: Callable[[int, int], None] | None,
) -> None:
    with (
        WorkerPool(workers, scheduler) as crew,
        folders.staging(folder) as new,
        Checkpointer(order.terms, folder, new, resume) as keeper,
    ):
        summary, examples = simulate(order, crew, keeper, new, progress)
        world = with_sample(order.world, summary.runs, None)
        (new / folders.WORLD).write_bytes(as_played(world))
        (new / folders.SUMMARY).write_text(json.dumps(summary.to_json(), indent=1) + "\n", "utf-8")
        manifest = manifests.Manifest(
            **_described(order, summary.runs),
            plugins_sha256=[plugin.sha256 for plugin in order.plugins],
            id=uuid.uuid4().hex,
            detail=min(detail, summary.runs),
            examples=examples,
            files=folders.staged_files(new),
        )
        if reports:
            report.write(world, summary, manifest, reports, folder, new, new)
        folders.seal(folder, replace(manifest, files=folders.staged_files(new)))


def is_finished(order: JobSpec, folder: Path) -> bool:
    """Whether the folder holds this very job's result, and nothing unfinished."""
    try:
        result = Result(folder)
    except PegasusError:
        return False
    made, most = result._manifest, order.world.settings.runs
    enough = made.runs == most or (made.runs < most and margin(result["victory"]) <= (order.precision or 0))
    return enough and _described(order, made.runs).items() <= vars(made).items() and not folders.has_unfinished(folder)


def _described(order: JobSpec, runs: int) -> dict[str, Any]:
    world = order.world
    return {
        "pegasus": VERSION,
        "file": world.origin.file,
        "scenario": world.origin.scenario,
        "overrides": list(world.origin.overrides),
        "plugins": [plugin.name for plugin in order.plugins],
        "plugins_fingerprint": order.fingerprint,
        "world_sha256": manifests.digest(as_played(with_sample(world, runs, None))),
        "seed": world.settings.seed,
        "runs": runs,
        "precision": order.precision,
        "recorded": min(order.record, runs),
    }

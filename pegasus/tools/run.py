"""`run`."""

import logging
import shutil
import tempfile
import weakref
from collections.abc import Callable
from numbers import Real
from pathlib import Path

from pegasus.errors import PegasusError
from pegasus.reporting.charts.choice import Names
from pegasus.reporting.wording import percent, plural
from pegasus.results import folder as folders
from pegasus.results import manifest as manifests
from pegasus.results.summary import Summary
from pegasus.stats import FINEST, margin
from pegasus.tools import report
from pegasus.tools.load import load
from pegasus.tools.report import HowMany, how_many
from pegasus.tools.result import PathLike, Result
from pegasus.world import limits
from pegasus.world.load import with_sample
from pegasus.world.model import World

Progress = Callable[[int, int], None]
RECORD, DETAIL = 10_000, 20


def run(
    world: World | PathLike,
    *,
    runs: int | None = None,
    seed: int | None = None,
    precision: float | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    record: HowMany = RECORD,
    detail: HowMany = DETAIL,
    reports: bool = True,
    charts: Names | bool | None = None,
    attributes: Names | None = None,
    svg: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Result:
    """Plays a world and stores the result in `out`, or else in a temporary folder that lasts as long as the result.

    `runs` and `seed` default to the world's settings. With `precision`, such as 0.005, it plays until victory is known
    that well, but no more than `runs` if given. `resume` finishes a job that was interrupted in `out`.
    Events are kept for the first `record` runs, and written out for the first `detail`.
    `charts`, `attributes` and `svg` are as for `report`; without `out`, charts are drawn only on request.
    `workers` defaults to one thread per core; `scheduler` is the address of a Dask cluster to use in their place.
    `progress(done, runs)` is called on the calling thread.
    """
    if precision is not None:
        precision, runs = _checked(precision), limits.RUNS if runs is None else runs
    world = with_sample(world if isinstance(world, World) else load(world), runs, seed)
    record, detail = how_many("record", record, world.settings.runs), how_many("detail", detail, world.settings.runs)
    check_workers(workers)
    chosen = report.choose(world, charts, attributes, svg, kept=out is not None)
    if out is not None:
        check_folder(world, Path(out))
    elif resume:
        raise PegasusError("resume needs out: the folder of the job to finish")

    from pegasus.runner.job import JobSpec
    from pegasus.tools import store  # Numba is slow to import, so mistakes are refused first

    folder = Path(tempfile.mkdtemp(prefix="pegasus-") if out is None else out)
    order, earlier = JobSpec(world, record, precision), earlier_in(folder, world)
    try:
        if resume and store.is_finished(order, folder):
            logging.getLogger(__name__).warning("%s holds this job already, finished.", folder)
            result, earlier = Result(folder), None
            if reports:
                report.report(result, detail=detail, charts=chosen.charts, attributes=attributes, svg=svg)
        else:
            store.store(order, folder, resume, detail, chosen if reports else None, workers, scheduler, progress)
            result = Result(folder)
    except BaseException:
        if out is None:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    if out is None:
        weakref.finalize(result, shutil.rmtree, folder, ignore_errors=True)
    result.world, result._earlier = with_sample(world, result._summary.runs, None), earlier
    if precision and (reached := margin(result["victory"])) > precision:
        played = plural(world.settings.runs, "run")
        message = "%s: after %s, the most that --runs allows, victory is known only to within %s."
        logging.getLogger(__name__).warning(message, world.origin.file, played, percent(reached))
    return result


def _checked(precision: float) -> float:
    if not isinstance(precision, Real) or not FINEST <= precision < 0.5:
        raise PegasusError(f"precision must be a share from {FINEST:f} ({FINEST:.4%}) to below 0.5, not {precision!r}")
    return float(precision)


def earlier_in(folder: Path, world: World) -> Summary | None:
    """The result that a new one of this world would replace, unless it is of some other world."""
    try:
        summary = Result(folder)._summary
    except PegasusError:
        return None
    return summary if summary.world == world.name or summary.file == world.origin.file else None


def is_stored_in(world: World, folder: Path) -> bool:
    return manifests.is_result(folder) and Path(world.source.file).resolve() == (folder / folders.WORLD).resolve()


def check_folder(world: World, folder: Path) -> None:
    if is_stored_in(world, folder):
        raise PegasusError(f"{folder}: the result would replace the world that it plays; choose another with --out")
    folders.refuse_early(folder)


def check_workers(workers: int | None) -> None:
    if workers is not None:
        limits.whole("workers", workers, 1, limits.WORKERS)

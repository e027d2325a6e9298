"""`tune`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pegasus.errors import PegasusError
from pegasus.results.manifest import is_result
from pegasus.stats import Estimate
from pegasus.tools import load, study
from pegasus.tools.result import PathLike
from pegasus.tools.study import vary
from pegasus.tools.study.sampler import Progress
from pegasus.tools.tune import confirm, design, screen, write
from pegasus.tools.tune import write as writing
from pegasus.tools.tune.design import Dial, Tuned, dials_of
from pegasus.world.model import World

if TYPE_CHECKING:
    import pandas as pd


class Tuning:
    """A design, and its figures on fresh dice. `str()` gives the command's screen."""

    def __init__(self, found: Tuned, folder: Path | None) -> None:
        self._found, self.folder = found, folder
        self.reached, self.scenario = found.reached, found.scenario
        self.overrides = tuple(turned.override for turned in found.design if turned.changed)

    @property
    def metrics(self) -> "pd.DataFrame":
        """`value`, `low` and `high`, by metric."""
        import pandas as pd

        metrics = self._found.summary.metrics
        return pd.DataFrame(list(metrics.values()), pd.Index(list(metrics), name="metric"), Estimate._fields, float)

    def to_json(self) -> dict[str, Any]:
        found = self._found
        return found.summary.to_json() | {
            "set": {turned.path + turned.operator: vary.setting(turned.text) for turned in found.design},
            "reached": found.reached,
            "targets": {it.measure.name: {"value": it.value, "tolerance": it.tolerance} for it in found.targets},
            "obstacles": list(found.obstacles),
            "written": list(found.written),
        }

    def __str__(self) -> str:
        return "\n".join(screen.screen(self._found))


def tune(
    world: World | PathLike,
    targets: design.Targets,
    vary: vary.Vary,
    *,
    tolerance: float | str | None = None,
    write: bool = False,
    runs: int | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Tuning:
    """Finds the smallest change within the bounds that meets the targets, or else the closest design.

    `targets` and `vary` are as for the command, or are mappings: `{"victory": 0.45}`, `{"boss.life": "99..300"}`.
    `write` puts a design that meets the targets into the world's files. With `out`, it writes a page there.
    """
    world = study.sampled(world, runs, seed)
    wanted, dials = design.read_targets(world, targets, tolerance), dials_of(world, vary)
    if write:
        _check_writable(world, dials)
    with study.staged(out, "tune") as folder:
        with study.sampling(workers, scheduler, progress) as sampler:
            found = confirm.tune(world, dials, wanted, runs, sampler)
        if write and found.reached:
            try:
                found = replace(found, written=writing.write(world, found.design))
            except PegasusError as error:
                raise PegasusError(f"{error}\nThe design was:\n{found.scenario}") from None
        tuned = Tuning(found, None if out is None else Path(out))
        if folder:
            from pegasus.tools.tune import page

            study.save_json(folder, "tune", tuned.to_json())
            study.save_page(folder, page.of_tuning(found))
    return tuned


def _check_writable(world: World, dials: Sequence[Dial]) -> None:
    if world.origin.file.lower().startswith(load.EXAMPLE):
        copy = f"pegasus init DIR --from {Path(world.source.file).parent.name}"
        raise PegasusError(f"--write: an example is part of Pegasus; tune a copy of it, from {copy}")
    if is_result(Path(world.source.file).parent):
        raise PegasusError(f"--write: {world.source.file} is part of a stored result; tune the world that it came from")
    write.check(world, [dial.sample() for dial in dials])

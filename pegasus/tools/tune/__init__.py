"""`tune`: the smallest change that meets the designer's targets.

`targets.py` reads the targets, and `design.py` the knobs, which are the paths that may vary. `search.py` runs the
rounds: `proposal.py` picks the design that `forecast.py` expects to be best, and `candidates.py` plays it for as long
as it might win. `answer.py` confirms the winner on fresh dice, or has `obstacles.py` say what is in the way.
`pegasus.world.edit` does the writing of `--write`.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pegasus.errors import PegasusError
from pegasus.results.manifest import is_result
from pegasus.runner import Progress
from pegasus.stats import Estimate
from pegasus.strategies.registry import vocabulary
from pegasus.tools import PathLike, study
from pegasus.tools.load import is_example, open_world
from pegasus.tools.study.vary import Vary
from pegasus.tools.tune import screen
from pegasus.tools.tune.answer import TuningData, find_answer
from pegasus.tools.tune.design import Knob, overrides_of, read_knobs
from pegasus.tools.tune.targets import Targets, read_targets
from pegasus.world import edit
from pegasus.world.model import World
from pegasus.world.values import as_setting

if TYPE_CHECKING:
    import pandas as pd


def tune(
    world: World | PathLike,
    targets: Targets,
    vary: Vary,
    *,
    tolerance: float | str | None = None,
    whole: bool = False,
    write: bool = False,
    runs: int | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> "Tuning":
    """Finds the smallest change within some bounds that meets the targets, and confirms it on fresh dice.

    Args:
        world: A loaded world, or what `load` takes.
        targets: Texts as for `--target`, such as `["victory@novice=45%", "turns=min"]`, or a mapping such as
            `{"victory": 0.45}`.
        vary: Texts as for `--vary`, such as `["boss.life=99..300"]`, or a mapping such as `{"boss.life": "99..300"}`.
        tolerance: How near is near enough, as `0.05` or `"5%"`. By default, 1 point for a share and 2% of a mean.
        whole: Whether a whole number that `*=`, `+=` or `-=` changes is rounded, so that it stays whole.
        write: Whether to put a design that reaches the targets into the world's files.
        runs: The fresh runs that confirm a design. It also limits the search. By default, what the tolerance needs.
        seed: The seed of the search; fresh runs take the next ones. By default, the world's setting.
        out: A folder for the page, its charts and the JSON. Without one, none of these is written.
        workers: How many threads play. By default, one for each core.
        scheduler: The address of a Dask scheduler, to play on its cluster.
        progress: A function that is called with the runs done and the runs expected.

    Returns:
        A `Tuning`. If no design reaches the targets, it holds the closest one, and `reached` is false.

    Raises:
        PegasusError: A target or a bound is wrong, no design can be played, the design cannot be written, or `out`
            holds other files.

    Example:
        >>> tuning = pegasus.tune("example:tutorial", "victory=60%..80%", "ogre.attack=8..10", runs=200)
        >>> tuning.reached, tuning.overrides
        (True, ('ogre.attack=8',))
    """
    world = open_world(world, runs, seed)
    wanted, knobs = read_targets(world, targets, tolerance), read_knobs(world, vary)
    if write:
        whole = whole or any(edit.takes_whole_numbers(world, knob.path) for knob in knobs)
        _check_writable(world, knobs, whole)
    with study.output_folder(out, "tune") as folder:
        with study.open_sampler(workers, scheduler, progress) as sampler:
            data = find_answer(world, knobs, wanted, whole, runs, sampler)
        if write and data.reached:
            try:
                notes = *data.notes, *edit.notes_on_writing(world, data.overrides)
                data = replace(data, edits=edit.write_overrides(world, data.overrides, vocabulary()), notes=notes)
            except PegasusError as error:
                raise PegasusError(f"{error}\nThe design was:\n{data.scenario}") from None
        tuning = Tuning(data, None if out is None else Path(out))
        if folder:
            from pegasus.tools.tune import page

            study.save_json(folder, "tune", tuning.to_json())
            study.save_page(folder, page.render(data))
    return tuning


class Tuning:
    """What `tune` returns: a design, and its figures on fresh dice. `str()` gives the command's screen.

    Attributes:
        reached: Whether the design meets every target.
        overrides: The design, as texts for `--set` or `load`. A path that need not change is left out.
        scenario: The design as the XML of a `<scenario>`, to paste into the world.
        metrics: A frame of every metric in the fresh runs, in the first target's scenario.
        folder: Where the page was written, or `None`.

    Example:
        >>> tuning = pegasus.tune("example:tutorial", {"victory": 0.7}, "ogre.attack=8..10", tolerance=0.1, runs=200)
        >>> print(tuning.scenario)
        <scenario id="tuned">
          <set path="ogre.attack" value="8"/>
        </scenario>
    """

    def __init__(self, data: TuningData, folder: Path | None) -> None:
        self._data, self.folder = data, folder
        self.reached, self.scenario = data.reached, data.scenario
        self.overrides = data.overrides

    @property
    def metrics(self) -> "pd.DataFrame":
        """A row for each metric of the fresh runs: `value`, `low` and `high`."""
        import pandas as pd

        metrics = self._data.summary.metrics
        return pd.DataFrame(list(metrics.values()), pd.Index(list(metrics), name="metric"), Estimate._fields, float)

    def to_json(self) -> dict[str, Any]:
        """The document that `pegasus tune --json` prints."""
        data = self._data
        targets = {
            target.name: {
                "value": target.value,
                "tolerance": target.tolerance,
                "extreme": screen.format_band(target) if target.direction else None,
                "before": before._asdict(),
                "after": after._asdict(),
                "met": target.is_met(after),
                "moved_by": [data.knobs[at].path for at in moved_by],
            }
            for target, before, after, moved_by in data.results
        }
        # Every knob is listed, changed or not. What `whole` rounded comes after them.
        overrides = (*map(Knob.override, data.knobs, data.chosen.design), *data.overrides)
        return data.summary.to_json() | {
            "set": {path: as_setting(text) for path, _, text in (override.rpartition("=") for override in overrides)},
            "changes": [
                {"path": change.path, "before": as_setting(change.before), "after": as_setting(change.after)}
                for change in data.changes
            ],
            "reached": data.reached,
            "targets": targets,
            "obstacles": list(data.obstacles),
            "written": list(data.edits),
        }

    def __str__(self) -> str:
        return "\n".join(screen.lines(self._data))


def _check_writable(world: World, knobs: Sequence[Knob], whole: bool) -> None:
    """Refuses, before the search, a `--write` that could only fail after it."""
    if is_example(world.origin.file):
        copy = f"pegasus init DIR --from {Path(world.source.file).parent.name}"
        raise PegasusError(f"--write: an example is part of Pegasus; tune a copy of it, from {copy}")
    if is_result(Path(world.source.file).parent):
        raise PegasusError(f"--write: {world.source.file} is part of a stored result; tune the world that it came from")
    if any(not override.startswith("settings.player=") for override in world.origin.overrides):  # as --player gives
        raise PegasusError("--write: the design holds only together with --set, which the files lack; put it in them")
    for knob in knobs:
        if not (knob.operator or knob.stepped) and edit.takes_whole_numbers(world, knob.path):
            raise PegasusError(f"--write: the game takes only whole numbers for {knob.path}; give bounds as in 1..5")
    edit.check_writable(world, overrides_of(world, knobs, tuple(knob.other_bound for knob in knobs), whole))

"""`explain`: which of a world's numbers matter, found by nudging each one down and up."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pegasus.results.metrics import find_metric
from pegasus.runner import Progress
from pegasus.tools import PathLike, as_list, study
from pegasus.tools.explain import screen
from pegasus.tools.explain.effects import ExplanationData, rank_knobs
from pegasus.tools.explain.nudges import choose_knobs
from pegasus.tools.load import open_world
from pegasus.version import FORMAT
from pegasus.world.model import World

if TYPE_CHECKING:
    import pandas as pd


def explain(
    world: World | PathLike,
    *,
    metric: str = "victory",
    only: str | Iterable[str] = (),
    skip: str | Iterable[str] = (),
    runs: int | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> "Explanation":
    """Nudges each number in play down and up by about a tenth, and ranks the numbers by how far a metric moves.

    Args:
        world: A loaded world, or what `load` takes.
        metric: The metric to explain.
        only: Patterns as for `--only`, such as `["ogre", "*.life"]`. By default, all but habits and bookkeeping.
        skip: Patterns for numbers to leave out.
        runs: The runs of each nudge. By default, the world's setting.
        seed: The seed of the dice. By default, the world's setting.
        out: A folder for the page, its chart and the JSON. Without one, nothing is written.
        workers: How many threads play. By default, one for each core.
        scheduler: The address of a Dask scheduler, to play on its cluster.
        progress: A function that is called with the runs done and the runs expected.

    Returns:
        An `Explanation`. A nudge that breaks the world is left out of it, and named under `skipped` in its JSON.

    Raises:
        PegasusError: The metric is unknown or no run observes it, a pattern matches nothing, the world itself fails,
            or `out` holds other files.

    Example:
        >>> knobs = pegasus.explain("example:tutorial", metric="turns", runs=20).knobs
        >>> knobs.loc["ogre.life", ["from", "to"]].tolist()
        ['(100 * toughness) * 0.9', '(100 * toughness) * 1.1']
    """
    world = open_world(world, runs, seed)
    name, _ = find_metric(world, metric)
    knobs, left_out = choose_knobs(world, as_list(only), as_list(skip))
    with study.output_folder(out, "explain") as folder:
        with study.open_sampler(workers, scheduler, progress) as sampler:
            data = rank_knobs(world, name, knobs, left_out, sampler)
        explanation = Explanation(data, None if out is None else Path(out))
        if folder:
            from pegasus.tools.explain import page

            study.save_json(folder, "explain", explanation.to_json())
            study.save_page(folder, page.render(data))
    return explanation


class Explanation:
    """What `explain` returns: how far each number moves a metric. `str()` gives the command's screen.

    Attributes:
        knobs: A frame with a row for each number that was nudged.
        folder: Where the page was written, or `None`.

    Example:
        >>> explanation = pegasus.explain("example:tutorial", runs=20)
        >>> explanation.knobs.loc["knight.life", ["from", "now", "to"]].tolist()
        [54, 60, 66]
    """

    def __init__(self, data: ExplanationData, folder: Path | None) -> None:
        self._data, self.folder = data, folder

    @property
    def knobs(self) -> "pd.DataFrame":
        """By path, largest effect first: `now`, `from`, `to`, `value`, `low`, `high`, `clear` and `lone_foe`."""
        import pandas as pd

        columns = ["path", "now", "from", "to", "value", "low", "high", "clear", "lone_foe"]
        return pd.DataFrame(self.to_json()["knobs"], columns=columns).set_index("path")

    def to_json(self) -> dict[str, Any]:
        """The document that `pegasus explain --json` prints."""
        data = self._data
        knobs = [
            {"path": effect.path, "now": effect.now, "from": effect.down.setting, "to": effect.up.setting}
            | effect.change._asdict()
            | {"clear": effect.clear, "down": effect.down.change._asdict(), "up": effect.up.change._asdict()}
            | {"lone_foe": effect.is_lone_foe}
            for effect in data.effects
        ]
        return {
            "format": FORMAT,
            **{name: getattr(data.sample, name) for name in ("file", "world", "scenario", "runs", "seed")},
            "metric": data.measure.name,
            "metrics": {data.measure.name: data.present._asdict()},
            "knobs": knobs,
            "skipped": [{"set": override, "cause": cause} for override, cause in data.skipped.items()],
            "left_out": [{"path": knob.path, "role": knob.role.value} for knob in data.left_out],
        }

    def __str__(self) -> str:
        return "\n".join(screen.lines(self._data))

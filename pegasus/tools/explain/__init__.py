"""`explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pegasus.results.metrics import find_metric
from pegasus.tools import study
from pegasus.tools.explain import knobs, screen
from pegasus.tools.explain.knobs import Explained
from pegasus.tools.result import PathLike
from pegasus.tools.study.sampler import Progress
from pegasus.version import FORMAT
from pegasus.world.model import World

if TYPE_CHECKING:
    import pandas as pd


class Explanation:
    """Which numbers move a metric. `str()` gives the command's screen."""

    def __init__(self, found: Explained, folder: Path | None) -> None:
        self._found, self.folder = found, folder

    @property
    def knobs(self) -> "pd.DataFrame":
        """By path, largest effect first: `now`, `from`, `to`, the effect's `value`, `low` and `high`, and `clear`."""
        import pandas as pd

        columns = ["path", "now", "from", "to", "value", "low", "high", "clear"]
        return pd.DataFrame(self.to_json()["knobs"], columns=columns).set_index("path")

    def to_json(self) -> dict[str, Any]:
        found, played = self._found, self._found.played
        knobs = [
            {"path": each.path, "now": each.now, "from": each.down.setting, "to": each.up.setting}
            | each.change._asdict()
            | {"clear": each.clear, "down": each.down.change._asdict(), "up": each.up.change._asdict()}
            for each in found.effects
        ]
        return {
            "format": FORMAT,
            **{name: getattr(played, name) for name in ("file", "world", "scenario", "runs", "seed")},
            "metric": found.measure.name,
            "metrics": {found.measure.name: found.figure._asdict()},
            "knobs": knobs,
            "skipped": [{"set": override, "cause": cause} for override, cause in found.skipped.items()],
        }

    def __str__(self) -> str:
        return "\n".join(screen.screen(self._found))


def explain(
    world: World | PathLike,
    *,
    metric: str = "victory",
    runs: int | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Explanation:
    """Nudges each number in play down and up, and ranks them by their effect. With `out`, it writes a page there."""
    world = study.sampled(world, runs, seed)
    name, _ = find_metric(world, metric)
    with study.staged(out, "explain") as folder:
        with study.sampling(workers, scheduler, progress) as sampler:
            found = knobs.explain(world, name, sampler)
        explanation = Explanation(found, None if out is None else Path(out))
        if folder:
            from pegasus.tools.explain import page

            study.save_json(folder, "explain", explanation.to_json())
            study.save_page(folder, page.of_explanation(found))
    return explanation

"""`skill`: how hard a level is across the range of players, from random to expert.

`curve.py` plays them, `differences.py` says what the expert does that the script does not, and `screen.py` and
`page.py` show it all.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pegasus.runner import Progress
from pegasus.tools import PathLike, study
from pegasus.tools.load import open_world
from pegasus.tools.skill import screen
from pegasus.tools.skill.curve import SkillData, play_curve
from pegasus.version import FORMAT
from pegasus.world.model import World

if TYPE_CHECKING:
    import pandas as pd


def skill(
    world: World | PathLike,
    *,
    runs: int | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> "SkillCurve":
    """Plays a world at random, by its script, and as an expert who slips more and more often.

    Args:
        world: A world's path, "example:NAME", or a `World` from `load`.
        runs: The runs of each player. By default, the world's setting.
        seed: Another seed gives other dice, and the expert learns anew. By default, the world's setting.
        out: A folder for the page, its charts and the JSON. Without one, nothing is written.
        workers: How many threads play. By default, one for each core.
        scheduler: The address of a Dask scheduler, to play on its cluster.
        progress: A function that is called with the runs done and the runs expected.

    Returns:
        The `SkillCurve`.

    Raises:
        PegasusError: The world does not load, a run fails, or `out` holds other files.

    Example:
        >>> curve = pegasus.skill("example:tutorial", runs=500)
        >>> curve.matters
        True
    """
    world = open_world(world, runs, seed)
    with study.output_folder(out, "skill") as folder:
        with study.open_sampler(workers, scheduler, progress) as sampler:
            data = play_curve(world, sampler)
        curve = SkillCurve(data, None if out is None else Path(out))
        if folder:
            from pegasus.tools.skill import page

            study.save_json(folder, "skill", curve.to_json())
            study.save_page(folder, page.render(data))
    return curve


class SkillCurve:
    """What `skill` returns. `str()` gives the command's screen.

    Attributes:
        matters: Whether the expert does clearly better than random play.
        differences: What the expert does that the script does not, in sentences.
        table: A frame with a row for each player and skill.
        folder: Where the page was written, or `None`.

    Example:
        >>> victory = pegasus.skill("example:tutorial", runs=500).table["victory"]
        >>> print(victory["expert", 1.0] > victory["script", 1.0] > victory["random", 1.0])
        True
    """

    def __init__(self, data: SkillData, folder: Path | None) -> None:
        self._data, self.folder = data, folder
        self.matters, self.differences = data.matters, list(data.differences)

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each `player` and `skill`, with `victory` and the `low` and `high` ends of its interval."""
        import pandas as pd

        results = self._data.results
        index = pd.MultiIndex.from_tuples([(it.player, it.skill) for it in results], names=["player", "skill"])
        return pd.DataFrame([it.metrics["victory"] for it in results], index, ["victory", "low", "high"], dtype=float)

    def to_json(self) -> dict[str, Any]:
        """The document that `pegasus skill --json` prints."""
        data = self._data
        return {
            "format": FORMAT,
            "results": [summary.to_json() for summary in data.results],
            "matters": data.matters,
            "findings": list(screen.findings(data)),
            "differences": list(data.differences),
            "example": data.example and {"run": data.example.run, **data.example.commands},
            "notes": list(data.expert.notes),
        }

    def __str__(self) -> str:
        return "\n".join(screen.lines(self._data))

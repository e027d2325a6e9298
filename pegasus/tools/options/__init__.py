"""`options`: which actions, items, offers and exits matter to good play, and which are never worth taking.

`weighing.py` plays the expert without each and reaches the verdicts, and `screen.py` and `page.py` show those.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pegasus.runner import Progress
from pegasus.tools import PathLike, study
from pegasus.tools.load import open_world
from pegasus.tools.options import screen
from pegasus.tools.options.weighing import OptionsData, weigh_options
from pegasus.version import FORMAT
from pegasus.world.model import World

if TYPE_CHECKING:
    import pandas as pd


def options(
    world: World | PathLike,
    *,
    runs: int | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> "OptionVerdicts":
    """Finds what each of the party's options is worth, by having the expert do without it.

    Args:
        world: A world's path, "example:NAME", or a `World` from `load`. The expert plays it, whatever its `player`.
        runs: The runs of each variant. By default, the world's setting.
        seed: Another seed gives other dice, and the expert learns anew. By default, the world's setting.
        out: A folder for the page, its chart and the JSON. Without one, nothing is written.
        workers: How many threads play. By default, one for each core.
        scheduler: The address of a Dask scheduler, to play on its cluster.
        progress: A function that is called with the runs done and the runs expected.

    Returns:
        The `OptionVerdicts`.

    Raises:
        PegasusError: The world does not load, a run fails, or `out` holds other files.

    Example:
        >>> _ = open("fork.xml", "w").write('''<world>
        ...   <character id="ada" life="9"/><party><member ref="ada"/></party>
        ...   <place id="fork"><exit to="pit" one-way="true"/><exit to="home"/></place>
        ...   <place id="pit"/><place id="home"/>
        ... </world>''')
        >>> pegasus.options("fork.xml", runs=200).verdicts
        {'exit.fork.home': 'essential', 'exit.fork.pit': 'never worth taking'}
    """
    world = open_world(world, runs, seed)
    with study.output_folder(out, "options") as folder:
        with study.open_sampler(workers, scheduler, progress) as sampler:
            data = weigh_options(world, sampler)
        verdicts = OptionVerdicts(data, None if out is None else Path(out))
        if folder:
            from pegasus.tools.options import page

            study.save_json(folder, "options", verdicts.to_json())
            study.save_page(folder, page.render(data))
    return verdicts


class OptionVerdicts:
    """What `options` returns. `str()` gives the command's screen.

    Attributes:
        verdicts: The verdict on each option, by its id, from the one that matters most.
        table: A frame with a row for each option.
        folder: Where the page was written, or `None`.

    Example:
        >>> _ = open("walk.xml", "w").write('''<world>
        ...   <character id="ada" life="9"/><party><member ref="ada"/></party><place id="home"/>
        ... </world>''')
        >>> pegasus.options("walk.xml", runs=10).verdicts
        {}
    """

    def __init__(self, data: OptionsData, folder: Path | None) -> None:
        self._data, self.folder = data, folder
        self.verdicts = {option.id: option.verdict for option in data.options}

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each option's id: `taken`, `without`, the `low` and `high` ends of that, and `verdict`."""
        import pandas as pd

        rows = [(option.taken, *option.without, option.verdict) for option in self._data.options]
        return pd.DataFrame(
            rows, pd.Index(list(self.verdicts), name="id"), ["taken", "without", "low", "high", "verdict"]
        )

    def to_json(self) -> dict[str, Any]:
        """The document that `pegasus options --json` prints."""
        data = self._data
        return {
            "format": FORMAT,
            "file": data.sample.file,
            "world": data.sample.world,
            "scenario": data.sample.scenario,
            "runs": data.sample.runs,
            "seed": data.sample.seed,
            "player": data.sample.player,
            "skill": data.sample.skill,
            "metric": data.measure.name,
            "with_all": data.with_all._asdict(),
            "options": [
                {
                    "id": option.id,
                    "name": option.name,
                    "taken": option.taken,
                    "runs_taken": option.runs_taken,
                    "without": option.without._asdict(),
                    "change": option.change._asdict(),
                    "verdict": option.verdict,
                }
                for option in data.options
            ],
            "notes": list(data.notes),
        }

    def __str__(self) -> str:
        return "\n".join(screen.lines(self._data))

"""`compare_playtests`: whether people fare as the model does.

`attempts.py` reads their table, `model.py` plays the world along the skills, `fit.py` finds the skill and the places
that stand out, and `findings.py` gives those their figures. `screen.py` and `page.py` show it all.
"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pegasus.errors import PegasusError
from pegasus.runner import Progress
from pegasus.tools import PathLike, study
from pegasus.tools.load import open_world
from pegasus.tools.playtests import screen
from pegasus.tools.playtests.attempts import Ending, read_attempts
from pegasus.tools.playtests.findings import PlaytestData, weigh
from pegasus.tools.playtests.model import PlayedSkills
from pegasus.version import FORMAT
from pegasus.world.load import with_player, with_sample
from pegasus.world.model import EXPERT, RANDOM, SCRIPT, World

if TYPE_CHECKING:
    import pandas as pd

_RUNS_FOR_AN_ATTEMPT = 10  # the least, by default, so that the runs' own noise counts for little


def compare_playtests(
    world: World | PathLike,
    playtests: PathLike,
    *,
    runs: int | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> "PlaytestComparison":
    """Finds the skill at which the expert fares as people did, and the places where they still die more or less.

    Args:
        world: A world's path, "example:NAME", or a `World` from `load`. If it was loaded with a `player`, or names a
            plugin, that player takes the expert's place.
        playtests: A CSV, TSV or XLSX table with a row for each attempt, and the columns `outcome` and `ended_at`.
        runs: The runs at each skill. By default, the world's setting, or ten for each attempt if that is more.
        seed: Another seed gives other dice, and the expert learns anew. By default, the world's setting.
        out: A folder for the page, its charts and the JSON. Without one, nothing is written.
        workers: How many threads play. By default, one for each core.
        scheduler: The address of a Dask scheduler, to play on its cluster.
        progress: A function that is called with the runs done and the runs expected.

    Returns:
        The `PlaytestComparison`.

    Raises:
        WorldError: The world does not load, or rows of the table cannot be read.
        PegasusError: The table has no finished attempt, the player is random, a run fails, or `out` holds other files.

    Example:
        >>> with open("playtests.csv", "w") as table:
        ...     print("outcome,ended_at", *["victory,vault"] * 70, *["defeat,vault"] * 30, sep="\\n", file=table)
        >>> skill = pegasus.compare_playtests("example:tutorial", "playtests.csv", runs=1000).skill
        >>> 0 < skill.low < skill.value < skill.high < 1
        True
    """
    world = _with_player_to_fit(open_world(world, runs, seed))
    attempts = read_attempts(Path(playtests), world)
    if runs is None:
        world = with_sample(world, max(world.settings.runs, _RUNS_FOR_AN_ATTEMPT * attempts.endings.total()), None)
    with study.output_folder(out, "playtests") as folder:
        with study.open_sampler(workers, scheduler, progress) as sampler:
            world = sampler.with_policy(world)
            played = PlayedSkills(world, attempts, sampler)
        data = weigh(world, attempts, played)
        comparison = PlaytestComparison(data, None if out is None else Path(out))
        if folder:
            from pegasus.tools.playtests import page

            study.save_json(folder, "playtests", comparison.to_json())
            study.save_page(folder, page.render(data))
    return comparison


def _with_player_to_fit(world: World) -> World:
    """The script plays a world that says nothing, so here it stands in for people only if it was asked for."""
    if world.settings.player == RANDOM:
        raise PegasusError("random play has no skill to fit; give --player expert or --player script")
    was_chosen = any(override.startswith("settings.player=") for override in world.origin.overrides)
    if world.settings.player == SCRIPT and not was_chosen:
        return with_player(world, EXPERT)
    return replace(world, settings=replace(world.settings, skill=1.0))


class PlaytestComparison:
    """What `compare_playtests` returns. `str()` gives the command's screen.

    Attributes:
        skill: An `Estimate` of the skill that fits best. Its interval is 0 to 1 if the attempts cannot tell.
        places: A frame with a row for each place and way of failing there.
        folder: Where the page was written, or `None`.

    Example:
        >>> with open("playtests.csv", "w") as table:
        ...     print("outcome,ended_at", *["victory,vault"] * 60, *["defeat,pantry"] * 20, sep="\\n", file=table)
        >>> places = pegasus.compare_playtests("example:tutorial", "playtests.csv", runs=1000).places
        >>> places.loc[("pantry", "defeat"), "verdict"]
        'more'
    """

    def __init__(self, data: PlaytestData, folder: Path | None) -> None:
        self._data, self.folder, self.skill = data, folder, data.skill

    @property
    def places(self) -> "pd.DataFrame":
        """A row for each `place` and `outcome`: `attempts`, `expected`, `people`, `player` and `verdict`."""
        import pandas as pd

        rows = [
            (*self._named(it.ending).values(), it.attempts, it.expected, it.people.value, it.player.value, it.verdict)
            for it in self._data.places
        ]
        columns = ["place", "outcome", "attempts", "expected", "people", "player", "verdict"]
        return pd.DataFrame(rows, columns=columns).set_index(columns[:2])

    def to_json(self) -> dict[str, Any]:
        """The document that `pegasus compare WORLD PLAYTESTS --json` prints."""
        data, sample = self._data, self._data.sample
        return {
            "format": FORMAT,
            **{name: getattr(sample, name) for name in ("file", "world", "scenario", "runs", "seed", "player")},
            "playtests": data.attempts.file,
            "attempts": data.attempts.endings.total(),
            "skill": data.skill._asdict(),
            "victory": {"people": data.victory._asdict(), "player": data.player_victory},
            "places": [
                self._named(it.ending)
                | {"attempts": it.attempts, "expected": it.expected, "people": it.people._asdict()}
                | {"player": it.player.value, "verdict": it.verdict}
                for it in data.places
            ],
            "lengths": {
                it.name: {"people": it.people._asdict(), "player": it.player._asdict(), "verdict": it.verdict}
                | {"skills": it.skills and list(it.skills)}
                for it in data.lengths
            },
            "findings": list(screen.findings(data)),
            "notes": list(screen.notes(data)),
        }

    def __str__(self) -> str:
        return "\n".join(screen.lines(self._data))

    def _named(self, ending: Ending) -> dict[str, Any]:
        return {"place": self._data.world.places[ending.place].id, "outcome": ending.outcome}

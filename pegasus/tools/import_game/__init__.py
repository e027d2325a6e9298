"""`import_game` writes worlds that read an RPG Maker project, and finds the level that each troop and map needs."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from pegasus import shell
from pegasus.errors import PegasusError, RunError, WorldError
from pegasus.progress import report_steps
from pegasus.reporting.escaping import as_csv, printable
from pegasus.reporting.study import section
from pegasus.reporting.wording import percent, plural
from pegasus.saving import hidden_folder, move_in
from pegasus.tools import PathLike, study
from pegasus.tools.import_game import drafts
from pegasus.tools.import_game.drafts import Draft, Heading
from pegasus.tools.import_game.levels import RUNS, SAFE, Finding, LevelSearch
from pegasus.version import FORMAT
from pegasus.world.importers.rpg_maker.atlas import Atlas
from pegasus.world.importers.rpg_maker.project import PROJECT_FILES, Entry, Project, ProjectError, missing
from pegasus.world.importers.rpg_maker.selection import starting_party
from pegasus.world.problems import Problems, Source
from pegasus.world.row_names import id_from

_TABLE, _BATTLE = "troops.csv", "battle.xml"
_COLUMNS = ("troop", "name", "level", "victory", "not_imported")
_NAME_WIDTH = 40


class _Row(NamedTuple):
    """A troop or a world, and what the search found."""

    id: str
    name: str
    finding: Finding


def import_game(
    project: PathLike, *, maps: Iterable[int] = (), out: PathLike = "worlds", workers: int | None = None
) -> "ImportedGame":
    """Writes worlds to edit, which read a game made in RPG Maker MV or MZ. It never overwrites a file.

    Args:
        project: The game's folder, its `data` folder, or a deployed game.
        maps: The numbers of the maps that make one dungeon, in the order in which it is played. By default, each map
            with battles gets a world of its own, and each troop a row in `troops.csv`.
        out: Where to put the files. It is made if it does not exist.
        workers: How many threads play. By default, one for each core.

    Returns:
        An `ImportedGame`, with the files and the level at which the starting party first wins 90% of the time.

    Raises:
        WorldError: The project, or one of the `maps`, cannot be read.
        PegasusError: One of the files is in `out` already. Nothing is written.

    Example:
        >>> game = pegasus.init("lantern", example="rpg-maker").with_name("game")
        >>> [file.as_posix() for file in pegasus.import_game(game, maps=[2, 3]).files]
        ['worlds/maps-2-3.xml']
    """
    path, folder, numbers = Path(project), Path(out), list(maps)
    game = _Game(path)
    with game.reporting_errors():
        worlds = game.dungeon(numbers) if numbers else game.maps()
        troops = [] if numbers else game.troops()
    names = [*worlds, *([_BATTLE, _TABLE] if troops else [])]
    _check_free(folder, names, path)
    folder.mkdir(parents=True, exist_ok=True)
    with hidden_folder(folder) as staging, study.open_sampler(workers, None, None) as sampler:
        writer = _Writer(
            game, LevelSearch(sampler, game.highest_level), staging, folder, len(worlds) + len(troops) + bool(troops)
        )
        troop_rows = [row for troop in troops if (row := writer.try_out(troop.id, drafts.battle(troop)))]
        if troop_rows:
            hardest = max(troop_rows, key=lambda row: row.finding.level or 0)
            worlds[_BATTLE] = drafts.battle(next(troop for troop in troops if troop.id == hardest.id))
            (staging / _TABLE).write_bytes(as_csv([_COLUMNS, *(_cells(row).values() for row in troop_rows)]))
        world_rows = [row for name, draft in worlds.items() if (row := writer.write(name, draft))]
        if not world_rows:
            raise writer.errors[0]
        written = [*(row.id for row in world_rows), *([_TABLE] if troop_rows else [])]
        _check_free(folder, written, path)
        move_in(staging, folder, written)
    for cause in dict.fromkeys(map(str, (*game.atlas.unread.values(), *writer.errors))):
        logging.getLogger(__name__).warning("Left out: %s", cause)
    return ImportedGame([folder / name for name in written], world_rows, troop_rows)


def _check_free(folder: Path, names: list[str], project: Path) -> None:
    if not names:
        raise PegasusError(f"{project}: this game has no battles: no troop has an enemy")
    if any(path.is_file() for path in (folder, *folder.parents)):
        raise PegasusError(f"{folder}: a file is in the way of this folder")
    if taken := [folder / name for name in names if os.path.lexists(folder / name)]:
        raise PegasusError(f"{taken[0]} exists, and import never overwrites; name another folder with --out")


class _Game:
    """What there is in a project to make worlds of."""

    def __init__(self, path: Path) -> None:
        self.root = path.parent if path.suffix.lower() in PROJECT_FILES else path
        problems = Problems()
        try:
            self.project = project = Project(path, Source(str(path)), problems)
            first = (project.need("actor", number, project.source) for number in project.numbers("actor"))
            self.party = starting_party(project) or [next(first, None) or project.need("actor", 1, project.source)]
            healing = [item for item in self._all("item") if item["price"] > 0 and drafts.restores_life(item)]
            self.atlas = Atlas(project)
        except ProjectError:
            raise problems.error() from None
        self.potion = min(healing, key=lambda item: item["price"], default=None)
        self.highest_level = int(min(max(1, *(actor["maxLevel"] for actor in self.party)), 999))

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except ProjectError:
            raise self.project.problems.error() from None

    def _all(self, kind: str) -> Iterator[Entry]:
        return (self.project.need(kind, number, self.project.source) for number in self.project.numbers(kind))

    def troops(self) -> list[Entry]:
        """Those in which anyone fights."""
        return [
            troop
            for troop in self._all("troop")
            if any(self.project.get("enemy", it["enemyId"]) for it in troop["members"] if not it["hidden"])
        ]

    def maps(self) -> dict[str, Draft]:
        """By the name of its file, a world for each map with battles."""
        found = {}
        for number in filter(self.atlas.has_battles, self.atlas.tiles):
            name = id_from(self.atlas.tiles[number].map.name)[:_NAME_WIDTH].strip("-")
            found[f"map-{number:03}{'-' * bool(name)}{name}.xml"] = drafts.dungeon(self.atlas, [number], self.potion)
        return found

    def dungeon(self, numbers: list[int]) -> dict[str, Draft]:
        for number in numbers:
            if number in self.atlas.unread:
                raise self.atlas.unread.pop(number)
            if number not in self.atlas.tiles:
                raise PegasusError(f"--maps: {missing('map', number)}")
        self.atlas.unread.clear()
        shown = numbers if len(numbers) <= 8 else [numbers[0], "to", numbers[-1]]
        return {f"maps-{'-'.join(map(str, shown))}.xml": drafts.dungeon(self.atlas, numbers, self.potion)}


class _Writer:
    """Plays drafts to find their levels, and saves them. One that fails is left out, with its error in `errors`."""

    def __init__(self, game: _Game, search: LevelSearch, staging: Path, folder: Path, total: int) -> None:
        self.search, self.staging, self.total, self.done = search, staging, total, 0
        self.errors: list[PegasusError] = []
        self.on_trial = Heading(str(game.root.resolve()), game.party)
        self.heading = Heading(_path_from(folder, game.root), game.party)

    def try_out(self, id: str, draft: Draft) -> _Row | None:
        report_steps("Finding levels", self.done, self.total)
        self.done += 1
        trial = self.staging / "trial.xml"
        trial.write_text(drafts.as_xml(draft, self.on_trial, 1, ""), "utf-8")
        try:
            return _Row(id, draft.name, self.search.find(trial))
        except (WorldError, RunError) as error:
            self.errors.append(error)
            return None

    def write(self, name: str, draft: Draft) -> _Row | None:
        if row := self.try_out(name, draft):
            level, safe = row.finding.level, f"{SAFE:.0%} of {RUNS:,} runs"
            why = f"At this one the party first wins {safe}." if level else f"At none does the party win {safe}."
            text = drafts.as_xml(draft, self.heading, level or self.search.highest, why)
            (self.staging / name).write_text(text, "utf-8")
        return row


def _path_from(folder: Path, to: Path) -> str:
    try:
        return Path(os.path.relpath(to.resolve(), folder.resolve())).as_posix()
    except ValueError:  # they are on different drives
        return to.resolve().as_posix()


def _cells(row: _Row, first: str = "troop") -> dict[str, Any]:
    return dict(zip((first, *_COLUMNS[1:]), (row.id, row.name, *row.finding), strict=True))


class ImportedGame:
    """What `import_game` returns. `str()` gives the command's screen.

    Attributes:
        files: The paths of the files that were written.

    Example:
        >>> game = pegasus.init("lantern", example="rpg-maker").with_name("game")
        >>> pegasus.import_game(game, maps=[2]).to_json()["worlds"][0]["name"]
        'Salt Marsh'
    """

    def __init__(self, files: list[Path], worlds: list[_Row], troops: list[_Row]) -> None:
        self.files, self._troops = files, troops
        self._worlds = [row._replace(id=file.as_posix()) for row, file in zip(worlds, files, strict=False)]

    def to_json(self) -> dict[str, Any]:
        """The document that `pegasus import --json` prints."""
        return {
            "format": FORMAT,
            "files": [file.as_posix() for file in self.files],
            "worlds": [_cells(row, "file") for row in self._worlds],
            "troops": [_cells(row) for row in self._troops],
        }

    def __str__(self) -> str:
        lines = [f"Level is the first at which the starting party wins {SAFE:.0%} of {RUNS:,} runs with Attack alone."]
        for title, rows in ("Troop", self._troops), ("World", self._worlds):
            cells = [
                (id, name[:_NAME_WIDTH], str(level or "none"), percent(victory), str(warnings or ""))
                for id, name, (level, victory, warnings) in rows
            ]
            lines += (
                section([(title, "Name", "Level", "Victory", "Not imported"), *cells], names=(0, 1)) if rows else []
            )
        command = shell.join(["pegasus", "run", self._worlds[0].id])
        lines += [
            "",
            f"Wrote {plural(len(self.files), 'file')}. Check the guesses marked in each world, then: {command}",
        ]
        return printable("\n".join(lines))

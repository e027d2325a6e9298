"""A project's maps and the transfers between them, and the walks that a party may be guessed to take."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pegasus.errors import WorldError
from pegasus.world.importers.rpg_maker.landmarks import Landmark, landmarks
from pegasus.world.importers.rpg_maker.project import Entry, Project, ProjectError
from pegasus.world.importers.rpg_maker.tiles import BUSH, DAMAGE_FLOOR, Position, Tiles
from pegasus.world.problems import Problems

_START = 0  # stands for the map that a new game comes from


class Walk(NamedTuple):
    """One crossing of a map."""

    map: Entry
    path: list[Position]  # from where the party comes in to where it leaves; empty if no way was found
    bushes: int  # how many of its steps end on a bush, and so count twice towards an encounter
    damage_floors: int
    regions: list[int]  # of each step
    landmarks: list[Landmark]  # those nearest to the way in come first


class Atlas:
    def __init__(self, project: Project) -> None:
        """Reads every map. One that cannot be read is left out, with its error in `unread`."""
        self.project, self.unread = project, dict[int, WorldError]()
        self.tiles: dict[int, Tiles] = {}
        self.landmarks: dict[int, list[Landmark]] = {}
        self._arrivals: dict[int, dict[tuple[int, Position], None]] = defaultdict(dict)  # each with the map it is from
        start = [project.system.get(key) for key in ("startMapId", "startX", "startY")]
        if all(isinstance(number, int) for number in start):
            self._arrivals[start[0]][_START, (start[1], start[2])] = None
        for number in project.numbers("map"):
            project.problems = Problems()  # no world reads them all, so the limit on bytes is for each alone
            try:
                self._read(number)
            except ProjectError:
                self.unread[number] = project.problems.error()
        project.problems = Problems()

    def _read(self, number: int) -> None:
        tiles = Tiles(self.project, self.project.need("map", number, self.project.source))
        self.landmarks[number], self.tiles[number] = list(landmarks(tiles)), tiles
        for transfer in (transfer for landmark in self.landmarks[number] for transfer in landmark.transfers):
            if transfer.map != number:
                self._arrivals[transfer.map][number, transfer.to] = None

    def has_battles(self, number: int) -> bool:
        return bool(self.tiles[number].map["encounterList"] or any(it.troops for it in self.landmarks[number]))

    def route(self, numbers: Sequence[int]) -> list[Walk]:
        """The walks through these maps in turn. On the way to the next, the party may cross others of them again."""
        stops = [numbers[0], *(stop for here, there in pairwise(numbers) for stop in self._way(here, there, numbers))]
        return [
            self._walk(here, before, after)
            for before, here, after in zip([None, *stops], stops, [*stops[1:], None], strict=False)
        ]

    def is_linked(self, here: int, there: int) -> bool:
        return any(source == here for source, _ in self._arrivals[there])

    def _way(self, start: int, end: int, among: Sequence[int]) -> list[int]:
        ways, waiting = {start: list[int]()}, deque([start])
        while waiting:
            here = waiting.popleft()
            for there in among:
                if there not in ways and self.is_linked(here, there):
                    ways[there] = [*ways[here], there]
                    waiting.append(there)
        return ways.get(end) or [end]

    def _walk(self, number: int, before: int | None, after: int | None) -> Walk:
        """Where the route says nothing of the way in or out, the party is taken to cross the map the longest way."""
        tiles, marks = self.tiles[number], self.landmarks[number]
        arrivals = list(self._arrivals[number])
        inward = [it for it in arrivals if it[0] == before]
        arrivals = inward or [it for it in arrivals if it[0] != after] or arrivals
        ends = [(it.map, it.at) for mark in marks for it in mark.transfers if it.map != number]
        onward = [end for end in ends if end[0] == after]
        ends = onward or ends + [(-1, mark.at) for mark in marks if mark.troops]
        found = []
        for source, start in arrivals:
            walks = self._walks_from(number, start)
            paths = [(to != source, path) for to, end in ends if (path := _path(tiles, walks, end))]
            found += [min(paths, key=lambda it: len(it[1]))] if onward and paths else paths
        sign = -1 if inward and onward else 1
        _, path = max(found, key=lambda it: (it[0], sign * len(it[1])), default=(False, []))
        steps, walks = path[1:], self._walks_from(number, path[0]) if path else {}
        return Walk(
            tiles.map,
            path,
            sum(tiles.has_flag(at, BUSH) for at in steps),
            sum(tiles.has_flag(at, DAMAGE_FLOOR) for at in steps),
            [tiles.region(at) for at in steps],
            sorted(marks, key=lambda mark: len(_path(tiles, walks, mark.at)) or len(walks) + 1),
        )

    def _walks_from(self, number: int, start: Position) -> dict[Position, Position | None]:
        """As `Tiles.walks_from`, but on through any transfer within the map to a part that no walk reaches."""
        tiles = self.tiles[number]
        before = tiles.walks_from(start)
        jumps = [
            it for mark in self.landmarks[number] for it in mark.transfers if it.map == number and tiles.holds(it.to)
        ]
        while jump := next((it for it in jumps if it.to not in before and _path(tiles, before, it.at)), None):
            last = next(at for at in reversed(_path(tiles, before, jump.at)) if at in before)
            before = tiles.walks_from(jump.to) | {jump.to: last} | before
        return before


def _path(tiles: Tiles, before: dict[Position, Position | None], end: Position) -> list[Position]:
    """The tiles on the way to an event. One in a wall, such as a door, is reached from beside it."""

    def back_from(at: Position | None) -> Iterator[Position]:
        while at is not None:
            yield at
            at = before[at]

    if end in before:
        return list(back_from(end))[::-1]
    ways = ([*list(back_from(at))[::-1], end] for at, _ in tiles.beside(end) if at in before and tiles.holds(end))
    return min(ways, key=len, default=[])

"""Where on a map the party can walk, and the shortest ways there."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pegasus.world.importers.rpg_maker import shapes
from pegasus.world.importers.rpg_maker.project import Entry, Project

Position = tuple[int, int]
BUSH, DAMAGE_FLOOR = 0x40, 0x100  # flags of a tile
_NO_EFFECT = 0x10  # the tile leaves passage to those below it
# Each step, with the flags that bar leaving a tile that way and entering one.
_STEPS = {(0, 1): (1, 8), (-1, 0): (2, 4), (1, 0): (4, 2), (0, -1): (8, 1)}
_LAYERS, _REGION_LAYER = (3, 2, 1, 0), 5
_PAGE_CONDITIONS = ("actorValid", "itemValid", "selfSwitchValid", "switch1Valid", "switch2Valid", "variableValid")


class Tiles:
    def __init__(self, project: Project, map: Entry) -> None:
        self.project, self.map, self.width, self.height = project, map, map["width"], map["height"]
        self._flags = project.need("tileset", map["tilesetId"], map.at("Tileset"))["flags"]
        is_whole = min(self.width, self.height) >= 0 and len(map["data"]) >= self.width * self.height * 6
        if not (is_whole and {*_types_in(map["data"]), *_types_in(self._flags)} <= {int, type(None)}):
            raise project.error(map.source, "bad-project", "this is damaged: its tiles cannot be read")
        self._known: dict[Position, list[int]] = {}

    @cached_property
    def events(self) -> list[Any]:
        events = [event for event in self.map["events"] if event is not None]
        if flaw := shapes.flaw_in(events, [shapes.EVENT], "events"):
            raise self.project.error(self.map.source, "bad-project", f"this is damaged: {flaw}")
        return events

    @cached_property
    def _event_tiles(self) -> dict[Position, int]:
        """The tiles that events lay over the map as a new game has them, such as bridges."""
        laid = {}
        for event in self.events:
            pages = [page for page in event["pages"] if not any(map(page["conditions"].get, _PAGE_CONDITIONS))]
            if pages and pages[-1]["image"]["tileId"] > 0 and pages[-1]["priorityType"] == 0:
                laid[event["x"], event["y"]] = pages[-1]["image"]["tileId"]
        return laid

    def _tile(self, at: Position, layer: int) -> int:
        return self.map["data"][(layer * self.height + at[1]) * self.width + at[0]] or 0

    def _flags_at(self, at: Position) -> list[int]:
        """Those of each tile there, from the top down."""
        if at not in self._known:
            tiles = [self._event_tiles[at]] if at in self._event_tiles else []
            tiles += [self._tile(at, layer) for layer in _LAYERS]
            self._known[at] = [(self._flags[tile] or 0) if 0 <= tile < len(self._flags) else 0 for tile in tiles]
        return self._known[at]

    def holds(self, at: Position) -> bool:
        return 0 <= at[0] < self.width and 0 <= at[1] < self.height

    def has_flag(self, at: Position, flag: int) -> bool:
        return self.holds(at) and any(flags & flag for flags in self._flags_at(at))

    def region(self, at: Position) -> int:
        return self._tile(at, _REGION_LAYER)

    def _is_open(self, at: Position, bar: int) -> bool:
        return next((not flags & bar for flags in self._flags_at(at) if not flags & _NO_EFFECT), False)

    def open_regions(self) -> Iterator[int]:
        """The region of each tile that can be walked on."""
        everywhere = ((x, y) for y in range(self.height) for x in range(self.width))
        return (self.region(at) for at in everywhere if any(self._is_open(at, bar) for bar, _ in _STEPS.values()))

    def beside(self, at: Position) -> Iterator[tuple[Position, tuple[int, int]]]:
        """The neighbouring tiles, on a map that may loop, each with the flags that would bar the step."""
        loops = self.map["scrollType"]
        for (right, down), bars in _STEPS.items():
            x, y = at[0] + right, at[1] + down
            there = x % self.width if loops in (2, 3) else x, y % self.height if loops in (1, 3) else y
            if self.holds(there):
                yield there, bars

    def walks_from(self, start: Position) -> dict[Position, Position | None]:
        """Each tile that can be reached, nearest first, with the tile before it on a shortest walk."""
        before: dict[Position, Position | None] = {start: None} if self.holds(start) else {}
        waiting = deque(before)
        while waiting:
            here = waiting.popleft()
            for there, (out_of, into) in self.beside(here):
                if there not in before and self._is_open(here, out_of) and self._is_open(there, into):
                    before[there] = here
                    waiting.append(there)
        return before


def _types_in(values: list[Any]) -> set[type]:
    return {type(value) for value in values}

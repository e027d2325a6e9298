"""A world as far as routes go: its ways, locks and keys, and all that is in doubt about them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from pegasus.tools.validate import supply
from pegasus.tools.validate.supply import Find, Jumping, Jumps
from pegasus.world.model import Lock, Place, World
from pegasus.world.names import key
from pegasus.world.nodes import Node
from pegasus.world.problems import Source
from pegasus.world.ranges import ALWAYS, holds


class Way(NamedTuple):
    to: str
    locks: tuple[Lock, ...]  # in the order paid
    sure: bool


class Doubt(NamedTuple):
    source: Source
    what: str


@dataclass(frozen=True)
class Stop:
    ways: tuple[Way, ...]  # none at a goal
    keys: tuple[Find, ...]
    jumps: Jumps
    is_goal: bool


class Atlas:
    def __init__(self, world: World) -> None:
        self.world, self.start = world, world.start
        self._nodes = {key(node.text("id")): node for node in world.document.all("place")}
        locks = (lock for place in world.places.values() for lock in (place.lock, *(exit.lock for exit in place.exits)))
        # Locks that read alike are still different locks, so they go by identity.
        self.locks = list({id(lock): lock for lock in locks if lock}.values())
        self.keys = list(dict.fromkeys(item for lock in self.locks for item in lock.items))
        self.spenders = Counter(item for lock in self.locks if lock.consumes for item in lock.items)
        self.doubts: dict[Doubt, None] = {}
        self._is_key, self._losable = set(self.keys), set[str]()
        for item, how, source in supply.losses(world):
            if item in self._is_key:
                self._losable.add(item)
                self._doubt(source, f"{world.items[item].id} {how}")
        self.carried = self._keys_among(supply.at_the_start(world), sure=True)
        jumping = Jumping(world)
        self.stops = {name: self._stop(name, place, jumping.of(place)) for name, place in world.places.items()}

    def _stop(self, name: str, place: Place, jumps: Jumps) -> Stop:
        is_goal, ways = name in self.world.goals, []
        jumps = jumps._replace(certain=False) if is_goal else jumps
        for go in jumps.gos[jumps.certain :]:
            self._doubt(go.source, "a <go> may move the party")
        for exit in () if is_goal or jumps.certain else place.exits:
            if (is_open := holds(exit.condition)).high:
                locks = tuple(lock for lock in (exit.lock, self.world.places[exit.to].lock) if lock)
                ways.append(Way(exit.to, locks, is_open == ALWAYS and not jumps.forced))
                if exit.condition and is_open != ALWAYS:
                    self._doubt(exit.condition.source, "an exit has an if")
        keys = self._keys_among(supply.found_in(self.world, place), sure=not jumps.forced, matter=not is_goal)
        return Stop(tuple(ways), keys, jumps, is_goal)

    def _keys_among(self, finds: Iterable[Find], sure: bool, matter: bool = True) -> tuple[Find, ...]:
        keys = []
        for find in finds if self.keys else ():
            if find.item in self._is_key and find.many.high:
                if not sure or find.item in self._losable:
                    find = find._replace(many=find.many.or_zero(), how=find.how if sure else "lies beside a <go>")
                low, high = (min(count, self.plenty(find.item)) for count in find.many)
                if low < high and matter and find.item not in self._losable:
                    self._doubt(find.source, f"{self.world.items[find.item].id} {find.how}")
                keys.append(find)
        return tuple(keys)

    def _doubt(self, source: Source, what: str) -> None:
        self.doubts[Doubt(source, what)] = None

    def plenty(self, item: str) -> int:
        """So many that they never run out."""
        return self.spenders[item] + 1

    def id(self, place: str) -> str:
        return self.world.places[place].id

    def source(self, place: str) -> Source:
        return self._nodes[place].source

    def source_of_exit(self, here: str, to: str) -> Source:
        exits = (node for a, b in ((here, to), (to, here)) for node in self._nodes[a].all("exit") if _leads(node, b))
        return next(exits, self._nodes[here]).source


def _leads(exit: Node, to: str) -> bool:
    return key(exit.text("to")) == to

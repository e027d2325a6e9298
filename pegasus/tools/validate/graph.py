"""A world's map as a graph: a vertex for each place, and an edge for each exit that may be open.

The graph also knows the locks, where their keys are found, and all that is uncertain about either.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from pegasus.tools.validate import supply
from pegasus.tools.validate.supply import GoEffects, GoFinder, Pickup
from pegasus.world.definitions import Lock, Place
from pegasus.world.effects import Restore
from pegasus.world.model import World
from pegasus.world.problems import Source
from pegasus.world.ranges import ALWAYS, holds


class Edge(NamedTuple):
    to: str
    locks: tuple[Lock, ...]  # the exit's own, then that of the place that it leads to
    certain: bool  # whether a party with the keys can always take it
    source: Source | None = None  # its <exit>; two exits may join the same places


@dataclass(frozen=True)
class Vertex:
    edges: tuple[Edge, ...]  # a goal has none, since a run ends there
    keys: tuple[Pickup, ...]
    gos: GoEffects
    is_goal: bool


class Uncertainty(NamedTuple):
    """Something on the map that luck or a condition decides. A note lists these to say why a question is open."""

    source: Source
    description: str


class MapGraph:
    def __init__(self, world: World) -> None:
        self.world, self.start = world, world.start
        locks = (lock for place in world.places.values() for lock in (place.lock, *(exit.lock for exit in place.exits)))
        # Locks that are written alike are still different locks, so they are told apart by identity.
        self.locks = list({id(lock): lock for lock in locks if lock}.values())
        self.keys = list(dict.fromkeys(item for lock in self.locks for item in lock.items))
        self.times_spent = Counter(item for lock in self.locks if lock.consumes for item in lock.items)  # at most
        self.uncertainties: dict[Uncertainty, None] = {}  # a set that keeps its order
        self._key_set, self._losable_keys = set(self.keys), set[str]()
        for item, how, source in supply.losses(world):
            if item in self._key_set:
                self._losable_keys.add(item)
                self._add_uncertainty(source, f"{world.items[item].id} {how}")
        self.starting_keys = self._keys_among(supply.at_the_start(world))
        finder = GoFinder(world)
        self.vertices = {name: self._vertex(name, place, finder.at(place)) for name, place in world.places.items()}

    def enough(self, item: str) -> int:
        """A number of this key that can never run out."""
        return self.times_spent[item] + 1

    def id(self, place: str) -> str:
        """The place's id as it is written, for messages."""
        return self.world.places[place].id

    def _vertex(self, name: str, place: Place, gos: GoEffects) -> Vertex:
        is_goal, edges = name in self.world.goals, []
        gos = gos._replace(certain=False) if is_goal else gos
        for go in gos.effects[1:] if gos.certain else gos.effects:
            self._add_uncertainty(go.source, f"a <{'restore' if isinstance(go, Restore) else 'go'}> may move the party")
        for exit in () if is_goal or gos.certain else place.exits:
            if (is_open := holds(exit.condition)).high:
                locks = tuple(lock for lock in (exit.lock, self.world.places[exit.to].lock) if lock)
                edges.append(Edge(exit.to, locks, is_open == ALWAYS and not gos.even_if_winning, exit.source))
                if exit.condition and is_open != ALWAYS:
                    self._add_uncertainty(exit.condition.source, "an exit has an if")
        keys = self._keys_among(supply.found_in(self.world, place), beside_a_go=gos.even_if_winning, at_a_goal=is_goal)
        return Vertex(tuple(edges), keys, gos, is_goal)

    def _keys_among(
        self, pickups: Iterable[Pickup], *, beside_a_go: bool = False, at_a_goal: bool = False
    ) -> tuple[Pickup, ...]:
        """The pickups that are keys. One that the party may miss or lose has 0 as its least amount."""
        keys = []
        for pickup in pickups if self.keys else ():
            if pickup.item in self._key_set and pickup.amount.high:
                is_losable = pickup.item in self._losable_keys
                if beside_a_go:
                    pickup = pickup._replace(amount=pickup.amount.or_zero(), why_uncertain="lies beside a <go>")
                elif is_losable:
                    pickup = pickup._replace(amount=pickup.amount.or_zero())
                low, high = (min(count, self.enough(pickup.item)) for count in pickup.amount)
                if low < high and not at_a_goal and not is_losable:  # a losable key is noted already
                    self._add_uncertainty(pickup.source, f"{self.world.items[pickup.item].id} {pickup.why_uncertain}")
                keys.append(pickup)
        return tuple(keys)

    def _add_uncertainty(self, source: Source, description: str) -> None:
        self.uncertainties[Uncertainty(source, description)] = None

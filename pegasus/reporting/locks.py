"""Where a world's locks, keys and conditional exits are, and how often the keys open their locks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from pegasus.reporting.reader import LANDMARKS, NOT_LISTED, ResultReader, cached, is_one_of, positions
from pegasus.reporting.wording import joined
from pegasus.world.definitions import Exit, Lock, Place
from pegasus.world.effects import Give
from pegasus.world.formula.tree import Number
from pegasus.world.model import SCRIPT, World


class Locks:
    """Items are given by their keys in `World.items`, a place by its id, and an exit by the ids of its two ends.

    Attributes:
        places, exits: The items that each lock needs.
        keys: Those of them that each place offers.
        conditional_exits: The exits that have an `if`.
    """

    def __init__(self, world: World) -> None:
        self._world, places = world, world.places.values()
        self.places = {place.id: place.lock.items for place in places if place.lock}
        self.exits: dict[tuple[str, str], tuple[str, ...]] = {}
        self.conditional_exits: set[tuple[str, str]] = set()
        self._ways_in: dict[str, list[tuple[str, Exit]]] = defaultdict(list)
        for place in places:
            for exit in place.exits:
                ends = place.id, world.places[exit.to].id
                self._ways_in[ends[1]].append((place.id, exit))
                if exit.lock:
                    self.exits[ends] = self.exits.get(ends, ()) + exit.lock.items
                if conditions_of(world, exit):
                    self.conditional_exits.add(ends)
        needed = {item for lock in every_lock(world) for item in lock.items}
        offered = {place.id: [item for item in items_in(world, place) if item in needed] for place in places}
        self.keys = {id: tuple(dict.fromkeys(items)) for id, items in offered.items() if items}
        self._order = {place.id: at for at, place in enumerate(places)}

    def notes(self, place: str, place_names: dict[str, str]) -> Iterator[str]:
        """Says which keys a place needs and has, and what each way into it asks of the party."""
        for verb, items in (("needs", self.places), ("has", self.keys)):
            if place in items:
                yield f"{verb} {self._names(items[place])}"
        for source, exit in self._ways_in[place]:
            # The lock of a two-way exit is noted only at the end that comes later in the file.
            is_way_back = self._order[source] > self._order[place] and any(
                back.lock is exit.lock for start, back in self._ways_in[source] if start == place
            )
            demands = [f"needs {self._names(exit.lock.items)}"] if exit.lock and not is_way_back else []
            demands += [f"depends on {conditions}"] if (conditions := conditions_of(self._world, exit)) else []
            if demands:
                yield f"the way from {place_names[source]} {', and '.join(demands)}"

    def _names(self, items: Iterable[str]) -> str:
        return joined([self._world.items[item].name for item in dict.fromkeys(items)])


def every_lock(world: World) -> Iterator[Lock]:
    for place in world.places.values():
        yield from filter(None, (place.lock, *(exit.lock for exit in place.exits)))


def conditions_of(world: World, exit: Exit) -> str:
    """The exit's `if` as it is written, and its `prefer` if the script is playing. Empty if it has neither."""
    habit = exit.prefer if world.settings.player == SCRIPT else None
    return " and ".join(condition.label for condition in (exit.condition, habit) if condition)


def items_in(world: World, place: Place) -> list[str]:
    """Every item that the party may find, win, buy or be given in the place."""
    foes = (world.characters[member.ref] for group in place.foes for member in group.members)
    effects = (effect for trigger in place.triggers for effect in trigger.effects)
    return [
        *(loot.ref for loot in (*place.loot, *(drop for foe in foes for drop in foe.drops))),
        *(offer.item for offer in place.offers),
        *(effect.item for effect in effects if isinstance(effect, Give) and not _takes_away(effect)),
    ]


def _takes_away(give: Give) -> bool:
    return isinstance(give.count.term, Number) and give.count.term.value < 0


def kept_keys(world: World) -> set[str]:
    """The ids of the keys that some lock needs and does not take. The metric `used` does not count such an opening."""
    return {world.items[item].id for lock in every_lock(world) if not lock.consumes for item in lock.items}


@cached
def openings(result: ResultReader) -> dict[str, float]:
    """For each key, by id, the share of the sample's runs in which it opened a lock."""
    world = result.world
    ids = list(dict.fromkeys(world.items[item].id for lock in every_lock(world) for item in lock.items))
    if not ids or not result.sample_size:
        return {}
    pairs = [np.zeros(0, np.int64)]  # a run and a key are coded as one number
    for runs, batch in result.read_sample(LANDMARKS, "event", "item"):
        item = positions(batch["item"], ids)
        pairs.append(np.unique((runs * len(ids) + item)[is_one_of(batch["event"], ["unlock"]) & (item != NOT_LISTED)]))
    counts = np.bincount(np.unique(np.concatenate(pairs)) % len(ids), minlength=len(ids))
    return dict(zip(ids, (counts / result.sample_size).tolist(), strict=True))

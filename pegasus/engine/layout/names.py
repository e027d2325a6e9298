"""Translates between a world's ids and the rows of its tables.

`Names` does so in Python. A strategy is compiled before any world is known, so it finds its rows at run time, by the
hashes of the ids in `id_table`.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Annotated

import numpy as np

from pegasus.engine.layout.codes import NONE
from pegasus.engine.layout.rows import Array, dtype
from pegasus.world import limits
from pegasus.world.effects import Damage, Join, Leave
from pegasus.world.model import World
from pegasus.world.names import key, name_repeat


class Names:
    """The ids of each kind in the order of their rows, and a method that gives the row of an id.

    In the records a fighter's name is one number, `character * limits.FIGHTERS + repeat`, since foes such as `rat` and
    `rat-2` are numbered only as they appear.
    """

    def __init__(self, world: World) -> None:
        self.attributes = world.attributes
        self.quiet_attributes = tuple(row for row, id in enumerate(self.attributes) if id in world.quiet_attributes)
        self.quiet_statuses = tuple(row for row, status in enumerate(world.statuses.values()) if status.quiet)
        self.heroes = tuple(hero.id for hero in world.heroes)
        self.party_changes = any(isinstance(effect, Join | Leave) for effect in world.effects())
        types = sorted({type for effect in world.effects() if isinstance(effect, Damage) for type in effect.types})
        self._type_bits = {type: 1 << bit for bit, type in enumerate(types)}
        self.items = tuple(item.id for item in world.items.values())
        self.places = tuple(place.id for place in world.places.values())
        self.actions = tuple(action.id for action in world.actions.values())
        self.statuses = tuple(status.id for status in world.statuses.values())
        self.metrics = tuple(world.metrics.values())
        self.triggers = tuple(dict.fromkeys(trigger.name for trigger in world.every_trigger()))
        self.option_ids = tuple({key(option.id): option.id for option in world.options()}.values())  # of `<option>`s
        self.options = tuple(dict.fromkeys(_option_ids(world, self.option_ids)))
        self._option_id_rows = {key(id): row for row, id in enumerate(self.option_ids)}
        self._option_rows = {key(id): row for row, id in enumerate(self.options)}
        self._trigger_rows = {name: row for row, name in enumerate(self.triggers)}
        self._action_rows = {name: row for row, name in enumerate(world.actions)}
        self._status_rows = {name: row for row, name in enumerate(world.statuses)}
        self._characters = [(character.id, character.name) for character in world.characters.values()]
        self._character_rows = {name: row for row, name in enumerate(world.characters)}
        self._item_rows = {name: row for row, name in enumerate(world.items)}
        self._place_rows = {name: row for row, name in enumerate(world.places)}

    def character(self, id: str) -> int:
        return self._character_rows[key(id)]

    def item(self, id: str) -> int:
        return self._item_rows[key(id)]

    def place(self, id: str) -> int:
        return self._place_rows[key(id)]

    def action(self, id: str) -> int:
        return self._action_rows[key(id)]

    def status(self, id: str) -> int:
        return self._status_rows[key(id)]

    def types(self, names: Iterable[str]) -> int:
        """Returns the bits of these types of damage. One that no `<damage>` has gets none."""
        return sum(self._type_bits.get(name, 0) for name in names)

    def trigger(self, name: str, quiet: bool) -> int:
        """A quiet trigger may share its name with one that is not, so its row is counted on past the end."""
        return self._trigger_rows[name] + quiet * len(self.triggers)

    def option(self, *parts: str) -> int:
        """Takes an option's id whole, or in parts, as in `option("exit", "hall", "cellar")`."""
        return self._option_rows[key(".".join(parts))]

    def option_id(self, id: str) -> int:
        return self._option_id_rows[key(id)]

    def fighter(self, name: int) -> str:
        """Returns the id that a fighter's number stands for."""
        character, repeat = divmod(name, limits.FIGHTERS)
        return name_repeat(*self._characters[character], repeat + 1, self._character_rows)[0]


def _option_ids(world: World, written: Sequence[str]) -> Iterator[str]:
    """All that the party can choose. One item in two shops is one option, and so are two ways between two places."""
    yield "done"
    yield from (f"action.{action.id}" for action in world.actions.values())
    yield from (f"item.{item.id}" for item in world.items.values())
    yield from (f"offer.{world.items[offer.item].id}" for place in world.places.values() for offer in place.offers)
    yield from (f"option.{id}" for id in written)
    yield from (
        f"exit.{place.id}.{world.places[exit.to].id}" for place in world.places.values() for exit in place.exits
    )


class IdEntry:
    hash: int
    kind: int
    row: int


class IdKind(IntEnum):
    ATTRIBUTE = 0
    STATUS = 1
    ITEM = 2
    PLACE = 3
    ACTION = 4
    OPTION = 5


# A strategy writes each of these as a string literal, which the compiler replaces with its hash.
AttributeId = Annotated[str, IdKind.ATTRIBUTE]
StatusId = Annotated[str, IdKind.STATUS]
ItemId = Annotated[str, IdKind.ITEM]
PlaceId = Annotated[str, IdKind.PLACE]
ActionId = Annotated[str, IdKind.ACTION]
OptionId = Annotated[str, IdKind.OPTION]


def hash_id(id: str) -> int:
    return int.from_bytes(hashlib.blake2b(key(id).encode(), digest_size=7).digest())


def ids_by_kind(names: Names) -> dict[IdKind, Sequence[str]]:
    return {
        IdKind.ATTRIBUTE: names.attributes,
        IdKind.STATUS: names.statuses,
        IdKind.ITEM: names.items,
        IdKind.PLACE: names.places,
        IdKind.ACTION: names.actions,
        IdKind.OPTION: names.option_ids,
    }


def id_table(names: Names | None) -> Array:
    """Returns a hash table with open addressing, at most a quarter full. Only plugins need one that has ids in it."""
    entries = [
        (hash_id(id), kind, row)
        for kind, each in (ids_by_kind(names) if names else {}).items()
        for row, id in enumerate(each)
    ]
    rows = [(0, NONE, NONE)] * 2 ** (4 * len(entries)).bit_length()
    for entry in entries:
        at = entry[0] % len(rows)
        while rows[at][1] != NONE:
            at = (at + 1) % len(rows)
        rows[at] = entry
    return np.array(rows, dtype(IdEntry))

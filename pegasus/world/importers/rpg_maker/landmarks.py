"""What a map's events are to a party that passes through: doors, battles, chests, shops and inns.

Events are programs, and only their commands are looked at, not the conditions that these stand under. So this guesses.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pegasus.world.importers.rpg_maker.project import Entry
from pegasus.world.importers.rpg_maker.selection import GOODS
from pegasus.world.importers.rpg_maker.shapes import is_number
from pegasus.world.importers.rpg_maker.tiles import Position, Tiles

_GOLD, _ITEMS, _ARMORS, _TRANSFER, _BATTLE, _SHOP, _RECOVER_ALL, _MORE_GOODS = 125, 126, 128, 201, 301, 302, 314, 605
_DIRECT, _INCREASE = 0, 0  # as the first parameter of a command, and as its operation


class Transfer(NamedTuple):
    at: Position
    map: int
    to: Position


class Goods(NamedTuple):
    entry: Entry
    amount: int  # how many there are in a chest, or the price in a shop


@dataclass
class Landmark:
    """One event."""

    number: int
    at: Position
    transfers: list[Transfer] = field(default_factory=list)
    troops: list[Entry] = field(default_factory=list)
    finds: list[Goods] = field(default_factory=list)
    gold: int = 0
    offers: list[Goods] = field(default_factory=list)
    price: int = 0  # what it takes of the party's gold
    heals: bool = False
    left_out: list[str] = field(default_factory=list)


def landmarks(tiles: Tiles) -> Iterator[Landmark]:
    """An event's pages are its states, so only the first page that holds anything counts, apart from transfers."""
    for event in tiles.events:
        pages = [Landmark(event["id"], (event["x"], event["y"])) for _ in event["pages"]]
        for landmark, page in zip(pages, event["pages"], strict=True):
            for command in page["list"]:
                numbers = [int(it) if is_number(it) else -1 for it in command["parameters"][:4]]
                _note(tiles, landmark, command["code"], [*numbers, *[-1] * (4 - len(numbers))])
        if pages:
            with_battles = [page for page in pages if page.troops]
            with_more = [
                page for page in pages if page.finds or page.gold or page.offers or page.heals or page.left_out
            ]
            chosen = [*with_battles, *with_more, *pages][0]
            chosen.transfers = list(dict.fromkeys(transfer for page in pages for transfer in page.transfers))
            yield chosen


def _note(tiles: Tiles, landmark: Landmark, code: int, numbers: list[Any]) -> None:
    project, (first, second, third, fourth) = tiles.project, numbers
    if code == _TRANSFER and first == _DIRECT:
        landmark.transfers.append(Transfer(landmark.at, second, (third, fourth)))
    elif code == _BATTLE:
        troop = project.get("troop", second) if first == _DIRECT else None
        if troop is None:
            landmark.left_out.append("a battle whose troop is chosen in play, or is missing")
        elif fourth == 1:
            landmark.left_out.append(f"a battle with {troop.id} that the party may lose")
        elif troop not in landmark.troops:
            landmark.troops.append(troop)
    elif code == _GOLD and second == _DIRECT and first == _INCREASE:
        landmark.gold += max(third, 0)
    elif code == _GOLD and second == _DIRECT:
        landmark.price = landmark.price or max(third, 0)
    elif _ITEMS <= code <= _ARMORS and (second, third) == (_INCREASE, _DIRECT):
        if entry := project.get(GOODS[code - _ITEMS], first):
            landmark.finds.append(Goods(entry, min(max(fourth, 0), 99)))
    elif code in (_SHOP, _MORE_GOODS) and first in range(len(GOODS)):
        if entry := project.get(GOODS[first], second):
            landmark.offers.append(Goods(entry, fourth if third == 1 else int(entry["price"])))
    elif code == _RECOVER_ALL:
        landmark.heals = True

"""Writes the text of the worlds that `import` starts a designer off with."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

from pegasus.world.importers.rpg_maker.atlas import Atlas, Walk
from pegasus.world.importers.rpg_maker.landmarks import Goods, Landmark
from pegasus.world.importers.rpg_maker.project import Entry
from pegasus.world.importers.rpg_maker.skills import needs_action

_POTIONS = 3
_HURT = "35% * target.max_life > target.life and target.actor_id = self.actor_id"


class Draft(NamedTuple):
    """A world that lacks only the party's level."""

    name: str
    places: list[str]  # lines
    potion: Entry | None


class Heading(NamedTuple):
    """What every world of one project starts with."""

    include: str  # the path to the project
    party: list[Entry]


def comment(text: str) -> str:
    return f"<!-- {re.sub('-(?=-)', '- ', text)} -->"


def _named(entry: Entry) -> str:
    return f" {comment(entry.name)}" if entry.name else ""


def as_xml(draft: Draft, heading: Heading, level: int, why: str) -> str:
    """`why` says how the level was guessed."""
    lines = [
        f'<include file={quoteattr(heading.include)} as="rpg-maker"/>',
        "",
        comment(f"Guess: the level. {why}"),
        f'<param id="party_level" value="{level}"/>',
        comment("Guess: the party is the starting one, in its starting equipment, and only attacks."),
        comment('To have it use a skill, put <can action="skill-9"/> or the like in an actor.'),
        *(f'<character id="{it.id}" extends="true" level="party_level"/>{_named(it)}' for it in heading.party),
        "<party>" + "".join(f'<member ref="{actor.id}"/>' for actor in heading.party) + "</party>",
        "",
        *_bag(draft.potion, heading.party[0]),
        "",
        *draft.places,
    ]
    body = "\n".join(f"  {line}".rstrip() for line in lines)
    return f"<world name={quoteattr(draft.name)}>\n{body}\n</world>\n"


def _bag(potion: Entry | None, leader: Entry) -> Iterator[str]:
    if potion is None:
        yield comment('Guess: the bag is empty. To fill it, put <carry ref="item-1" count="3"/> in an actor.')
        return
    yield comment(f"Guess: the bag holds {_POTIONS} of the cheapest item that restores HP. The badly hurt take one.")
    yield f'<character id="{leader.id}" extends="true"><carry ref="{potion.id}" count="{_POTIONS}"/></character>'
    yield f'<item id="{potion.id}" extends="true" prefer="{_HURT}"/>{_named(potion)}'


def restores_life(item: Entry) -> bool:
    heals = any(it["code"] == 11 and min(it["value1"], it["value2"]) >= 0 for it in item["effects"])
    return (
        (heals or item["damage"]["type"] == 3)
        and item["scope"] == 7
        and item["occasion"] == 0
        and not needs_action(item)
    )


def battle(troop: Entry) -> Draft:
    return Draft(troop.name or troop.id, [f'<place id="battle"><foe team="{troop.id}"/></place>{_named(troop)}'], None)


def dungeon(atlas: Atlas, numbers: Sequence[int], potion: Entry | None) -> Draft:
    walks, visits = atlas.route(numbers), Counter[int]()
    places: list[tuple[str, list[str], list[str]]] = []  # each id, with the lines up to its start tag and those in it
    for before, walk in zip([None, *walks], walks, strict=False):
        visits[walk.map.number] += 1
        visit = visits[walk.map.number]
        id = walk.map.id + (f"-{visit}" if visit > 1 else "")
        opening = list(_opening(walk, id, is_first_visit=visit == 1))
        if before and not atlas.is_linked(before.map.number, walk.map.number):
            opening.insert(0, comment(f"Guess: no event transfers the party from {before.map.id} to here."))
        marks = walk.landmarks if visit == 1 else []
        places.append((id, opening, [*_hazards(walk), *_sights([it for it in marks if not it.troops], potion)]))
        places += [place for mark in marks for place in _battles(walk, mark, potion)]
    lines = [comment("Guess: the route. The party fights each battle of a map, and opens its chests with no detour.")]
    for (_, opening, inside), following in zip(places, [*places[1:], None], strict=True):
        exits = [f'<exit to="{following[0]}" one-way="true"/>'] if following else []
        lines += [*opening, *(f"  {line}" for line in (*inside, *exits)), "</place>"]
    names = dict.fromkeys(walk.map.name or walk.map.id for walk in (walks[0], walks[-1]))
    return Draft(" to ".join(names), lines, potion)


def _opening(walk: Walk, id: str, is_first_visit: bool) -> Iterator[str]:
    map, steps = walk.map, len(walk.path) - 1 + walk.bushes
    if walk.path:
        start, end = (f"({x}, {y})" for x, y in (walk.path[0], walk.path[-1]))
        bushes = f" Its {walk.bushes} steps through bushes count twice." if walk.bushes else ""
        yield comment(f"Guess: the shortest walk from {start} to {end}.{bushes}")
    else:
        steps = map["width"] + map["height"]
        yield comment(
            "Guess: no walk was found from a way in to a way out, so this is the map's width plus its height."
        )
    regions = sorted({region for it in map["encounterList"] for region in it["regionSet"] if region > 0})
    for region in regions if walk.regions and is_first_visit else ():
        share = walk.regions.count(region) / len(walk.regions)
        yield f'<param id="{map.param(f"region_{region}")}" value="{share:.1%}"/> {comment("of the walk")}'
    yield f'<place id="{id}" like="{map.id}" steps="{steps}">{_named(map)}'


def _hazards(walk: Walk) -> Iterator[str]:
    if walk.damage_floors:
        harm = f'<let name="tiles" value="{walk.damage_floors}"/><do ref="floor-damage"/>'
        yield f'<when event="enter" target="all-allies" name="damage floor">{harm}</when>'


def _battles(walk: Walk, mark: Landmark, potion: Entry | None) -> Iterator[tuple[str, list[str], list[str]]]:
    for at, troop in enumerate(mark.troops, 1):
        id = f"{walk.map.id}-event-{mark.number}" + (f"-{at}" if at > 1 else "")
        name = f" name={quoteattr(troop.name)}" if troop.name else ""
        rewards = _sights([mark], potion) if troop is mark.troops[-1] else ()
        yield id, [f'<place id="{id}"{name}>'], [f'<foe team="{troop.id}"/>', *rewards]


def _sights(marks: list[Landmark], potion: Entry | None) -> Iterator[str]:
    """The loot, the shops and the inn of these events. What an event gives for gold is no loot."""
    free = [mark for mark in marks if not mark.price]
    finds = Counter[Entry]()
    for goods in (goods for mark in free for goods in mark.finds):
        finds[goods.entry] += goods.amount
    for entry, count in finds.items():
        yield f'<loot ref="{entry.id}"' + f' count="{count}"' * (count != 1) + f"/>{_named(entry)}"
    if gold := sum(mark.gold for mark in free):
        yield f'<when event="cleared" once="true" name="treasure"><change attribute="gold" by="{gold}"/></when>'
    if prices := [mark.price for mark in marks if mark.heals]:
        pays = f'<change attribute="gold" by="-{min(prices)}"/>' if min(prices) else ""
        can_pay = f' if="party.gold >= {min(prices)}"' if min(prices) else ""
        yield f'<when event="cleared"{can_pay} name="rest">{pays}<do ref="recover-all"/></when>'
    yield from (_offer(goods, potion) for goods in dict.fromkeys(goods for mark in marks for goods in mark.offers))
    yield from (
        comment(f"Left out: event {it.number} has {what}.") for it in marks for what in dict.fromkeys(it.left_out)
    )


def _offer(goods: Goods, potion: Entry | None) -> str:
    """The script only tops up its potions. The expert may buy anything."""
    entry = goods.entry
    habit = f"{_POTIONS} > has('{entry.id}')" if entry is potion else "false"
    return f'<offer ref="{entry.id}" price="{goods.amount}" count="99" prefer="{habit}"/>{_named(entry)}'

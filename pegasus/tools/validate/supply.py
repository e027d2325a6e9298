"""Where items come from, and how many.

Where `<go>` can send the party, from each place.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pegasus.world.model import Apply, Change, Cure, Damage, Effect, Give, Go, Place, Trigger, World
from pegasus.world.problems import Source
from pegasus.world.ranges import ALWAYS, MAYBE, SOME, Range, count_of, happens, holds, how_many, range_of


class Find(NamedTuple):
    """`many.low` is sure to come at the first visit, and no more than `many.high` can come in a whole run."""

    item: str
    many: Range
    source: Source
    how: str  # ends the sentence "The item ...", where the count is in doubt
    early: bool = False  # whether it may come before the battle is won


def triggers_at_large(world: World) -> Iterator[Trigger]:
    """Those that belong to no place."""
    yield from world.triggers
    for holders in world.characters, world.items, world.statuses:
        yield from (trigger for holder in holders.values() for trigger in holder.triggers)


def effects_at_large(world: World) -> Iterator[Effect]:
    yield from (effect for trigger in triggers_at_large(world) for effect in trigger.effects)
    for holders in world.actions, world.items:
        yield from (effect for holder in holders.values() for effect in holder.effects)


def at_the_start(world: World) -> Iterator[Find]:
    """With what may be given anywhere."""
    for hero in world.party:
        for carried in world.characters[hero.character].carries:
            yield Find(carried.ref, how_many(carried), carried.count.source, "is not always carried")
    for effect in effects_at_large(world):
        if isinstance(effect, Give) and count_of(effect.count).high:
            yield Find(effect.item, SOME, effect.source, "comes from a <give>")


def found_in(world: World, place: Place) -> Iterator[Find]:
    for loot in place.loot:
        yield Find(loot.ref, how_many(loot), loot.count.source, "is not always there")
    for foe, count in foes_in(place):
        count = Range(count.low, SOME.high) if place.respawn else count
        for drop in world.characters[foe].drops:
            how = "drops again and again" if place.respawn else "does not always drop"
            yield Find(drop.ref, count.times(how_many(drop)), drop.count.source, how)
    for offer in place.offers:
        stock = count_of(offer.count).times(holds(offer.condition))
        yield Find(offer.item, stock.times(SOME), offer.price.source, "is for sale")
    for trigger in place.triggers:
        for effect in (effect for effect in trigger.effects if isinstance(effect, Give)):
            count = count_of(effect.count).times(happens(trigger.odds)).times(happens(effect.odds))
            to_one = effect.who in ("self", "target") and not trigger.all_allies
            times = ALWAYS if trigger.once and to_one and not trigger.repeat else Range(1, SOME.high)
            count = count.times(times).times(MAYBE if effect.who == "enemies" else ALWAYS)
            yield Find(effect.item, count, effect.source, "comes from a <give>", early=True)


def foes_in(place: Place) -> Iterator[tuple[str, Range]]:
    """Each character that may be there, and how many."""
    for foes in place.foes:
        for member in foes.members:
            if (count := how_many(foes).times(how_many(member))).high:
                yield member.ref, count


def losses(world: World) -> Iterator[tuple[str, str, Source]]:
    """Each item that can leave the bag other than at a lock, with how and where."""
    for effect in world.effects():
        if isinstance(effect, Give) and range_of(effect.count).low < 0:
            yield effect.item, "can be taken away", effect.source
    for name, item in world.items.items():
        if item.effects and not item.slot:
            yield name, "has effects, so it may be used up", item.effects[0].source


_IN_BATTLE = frozenset(["in-battle"])


class Jumps(NamedTuple):
    gos: tuple[Go, ...]
    forced: bool  # whether one may befall a party that wins its battles
    certain: bool  # whether the only one always does


class Jumping:
    def __init__(self, world: World) -> None:
        cans = [can for holders in (world.characters, world.items) for it in holders.values() for can in it.cans]
        peaceful = {can.action for can in cans if can.use != _IN_BATTLE}
        fighting: list[Effect] = []
        walking: list[Effect] = []  # what can happen where there is neither a foe nor a hazard
        for name, action in world.actions.items():
            (walking if name in peaceful else fighting).extend(action.effects)
        for item in world.items.values():
            (fighting if item.use == _IN_BATTLE else walking).extend(item.effects)
        triggers = list(triggers_at_large(world))
        self._in_battle = _gos(fighting)
        self._when_wiped = _gos(effect for it in triggers if it.event == "wiped" for effect in it.effects)
        self._forced = _gos([*walking, *(effect for it in triggers if it.event != "wiped" for effect in it.effects)])
        walking += [effect for it in triggers if it.event == "move" for effect in it.effects]
        self._deadly_anywhere = any(map(_may_kill, walking))

    def of(self, place: Place) -> Jumps:
        own = [
            (trigger, go) for trigger in place.triggers if happens(trigger.odds).high for go in _gos(trigger.effects)
        ]
        gos = [*(go for _, go in own), *self._forced, *(self._in_battle if place.foes else ())]
        if place.foes or place.triggers or self._deadly_anywhere:
            gos += self._when_wiped
        certain = len(own) == 1 and not self._forced
        for trigger, go in own:
            always = happens(trigger.odds) == happens(go.odds) == ALWAYS
            certain &= always and not trigger.once and go.to is not None and go.who != "enemies"
        return Jumps(tuple(gos), bool(own or self._forced), certain)


def _gos(effects: Iterable[Effect]) -> list[Go]:
    return [effect for effect in effects if isinstance(effect, Go) and happens(effect.odds).high]


def _may_kill(effect: Effect) -> bool:
    return isinstance(effect, Damage | Apply | Cure) or (isinstance(effect, Change) and effect.attribute == "life")

"""What each place may hold for the party: the items that it finds, the foes that it meets, and any `<go>`."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from pegasus.world.definitions import Place
from pegasus.world.effects import (
    CHOSEN,
    Apply,
    Change,
    Cure,
    Damage,
    Effect,
    Give,
    Go,
    Join,
    Leave,
    Steer,
    Summon,
    Trigger,
)
from pegasus.world.model import World
from pegasus.world.problems import Source
from pegasus.world.ranges import ALWAYS, MAYBE, SOME, Range, count_of, happens, holds, how_many, range_of

_IN_BATTLE = frozenset(["in-battle"])


class Pickup(NamedTuple):
    """One way in which the party gets an item."""

    item: str
    amount: Range  # the least that comes at the first visit, and the most that can come in a whole run
    source: Source
    why_uncertain: str  # completes "The item ...", for a note, if the amount is uncertain
    before_battle: bool = False  # whether it may come before the place's battle is won


class GoEffects(NamedTuple):
    """The `<go>` effects that may move the party away from one place."""

    effects: tuple[Go, ...]  # those of the place's own triggers come first
    even_if_winning: bool  # whether one may happen that is neither a battle action's nor due to being wiped out
    certain: bool  # whether the first one always happens, and always leads to the same place


def at_the_start(world: World) -> Iterator[Pickup]:
    """What the heroes carry, and what the summoned or a `<give>` that belongs to no place may bring at any time."""
    for hero in world.party:
        for carried in world.characters[hero.character].carries:
            count = how_many(carried).times(MAYBE if hero.joins else ALWAYS)
            yield Pickup(carried.ref, count, carried.count.source, "is not always carried")
    for summoned in dict.fromkeys(effect.character for effect in world.effects() if isinstance(effect, Summon)):
        for drop in world.characters[summoned].drops:
            yield Pickup(drop.ref, how_many(drop).times(SOME), drop.count.source, "drops from one who is summoned")
    for effect in _effects_outside_places(world):
        if isinstance(effect, Give) and count_of(effect.count).high:
            yield Pickup(effect.item, SOME, effect.source, "comes from a <give>")


def found_in(world: World, place: Place) -> Iterator[Pickup]:
    """A place's loot, its foes' drops, its offers, and what its triggers give."""
    for loot in place.loot:
        yield Pickup(loot.ref, how_many(loot), loot.count.source, "is not always there")
    for foe, count in foes_in(place):
        count = Range(0 if place.every else count.low, SOME.high) if place.respawn else count  # a walk may meet no one
        count = count.or_zero() if world.has_leave else count
        for drop in world.characters[foe].drops:
            how = "drops again and again" if place.respawn else "does not always drop"
            yield Pickup(drop.ref, count.times(how_many(drop)), drop.count.source, how)
    for offer in place.offers:
        stock = count_of(offer.count).times(holds(offer.condition))
        yield Pickup(offer.item, stock.times(SOME), offer.price.source, "is for sale")
    for trigger in place.triggers:
        for effect in (effect for effect in trigger.effects if isinstance(effect, Give)):
            count = count_of(effect.count).times(_runs(trigger, effect))
            to_one = effect.who in ("self", "target") and not trigger.all_allies
            times = ALWAYS if trigger.once and to_one and not trigger.repeat else Range(1, SOME.high)
            count = count.times(times).times(MAYBE if effect.who == "enemies" else ALWAYS)
            yield Pickup(effect.item, count, effect.source, "comes from a <give>", before_battle=True)


def _runs(trigger: Trigger, effect: Effect) -> Range:
    """Whether this effect of a place's trigger happens at a visit. The party may or may not take any one option."""
    fires = MAYBE if trigger.event == CHOSEN else happens(trigger.odds)
    above = takewhile(lambda it: it is not effect, trigger.effects)
    may_stop = any(isinstance(it, Steer) and it.how == "stop" for it in above)
    return fires.times(MAYBE if may_stop else ALWAYS).times(happens(effect.odds))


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


def triggers_outside_places(world: World) -> Iterator[Trigger]:
    """The triggers of the world, its characters, items and statuses, which may fire in any place."""
    yield from world.triggers
    for holders in world.characters, world.items, world.statuses:
        yield from (trigger for holder in holders.values() for trigger in holder.triggers)


def _effects_outside_places(world: World) -> Iterator[Effect]:
    yield from (effect for trigger in triggers_outside_places(world) for effect in trigger.effects)
    for holders in world.actions, world.items:
        yield from (effect for holder in holders.values() for effect in holder.effects)


class GoFinder:
    """Sorts the world's `<go>` effects by when they can happen, so as to tell which apply at each place."""

    def __init__(self, world: World) -> None:
        cans = [can for holders in (world.characters, world.items) for it in holders.values() for can in it.cans]
        peaceful = {can.action for can in cans if can.use != _IN_BATTLE}
        in_battle: list[Effect] = []
        out_of_battle: list[Effect] = []  # what can happen where there is neither a foe nor a hazard
        for name, action in world.actions.items():
            (out_of_battle if name in peaceful else in_battle).extend(action.effects)
        for item in world.items.values():
            (in_battle if item.use == _IN_BATTLE else out_of_battle).extend(item.effects)
        triggers = list(triggers_outside_places(world))
        self._in_battle = _gos(in_battle)
        self._when_wiped = _gos(effect for it in triggers if it.event == "wiped" for effect in it.effects)
        self._anywhere = _gos(
            [*out_of_battle, *(effect for it in triggers if it.event != "wiped" for effect in it.effects)]
        )
        out_of_battle += [effect for it in triggers if it.event in ("start", "move", "walk") for effect in it.effects]
        costs = (cost for name, action in world.actions.items() if name in peaceful for cost in action.costs)
        self._deadly_anywhere = any(map(_may_kill, out_of_battle)) or any(cost.attribute == "life" for cost in costs)

    def at(self, place: Place) -> GoEffects:
        own = [
            (trigger, go) for trigger in place.triggers if happens(trigger.odds).high for go in _gos(trigger.effects)
        ]
        gos = [*(go for _, go in own), *self._anywhere, *(self._in_battle if place.foes else ())]
        if place.foes or place.triggers or self._deadly_anywhere:
            gos += self._when_wiped
        certain = len(own) == 1 and not self._anywhere
        for trigger, go in own:
            always = _runs(trigger, go) == ALWAYS
            certain &= always and not trigger.once and go.to is not None and go.who != "enemies"
        return GoEffects(tuple(gos), bool(own or self._anywhere), certain)


def _gos(effects: Iterable[Effect]) -> list[Go]:
    """The `<go>` effects among these that can ever happen."""
    return [effect for effect in effects if isinstance(effect, Go) and happens(effect.odds).high]


def _may_kill(effect: Effect) -> bool:
    return isinstance(effect, Damage | Apply | Cure | Join | Leave) or (
        isinstance(effect, Change) and effect.attribute == "life"
    )

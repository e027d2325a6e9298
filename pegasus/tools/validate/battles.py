"""The least and the most that a fighter's attributes can ever be, and the harm that one can do to another.

Battles that can never end, or never be won, whatever the dice and whatever the party has picked up.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from pegasus.tools.validate import supply
from pegasus.tools.validate.faults import Fault
from pegasus.tools.validate.graph import Atlas
from pegasus.tools.validate.routes import reach
from pegasus.tools.validate.supply import triggers_at_large
from pegasus.world.formula.tree import Local, Read, Term
from pegasus.world.limits import EPSILON
from pegasus.world.model import STRIKE, Action, Change, Character, Damage, Effect, Heal, Let, Place, World
from pegasus.world.ranges import ANY, NEVER, SOME, Names, Range, happens, holds, range_of

Values = Mapping[str, Range]
Shifts = defaultdict[str, Range]  # how far each attribute can move from where it began
_FRIENDLY, _HOSTILE = ("ally", "all-allies", "dead-ally", "self"), ("enemy", "all-enemies")


class Fighters:
    """Damage that is not an action's, aimed at an enemy, counts as a fall in life."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._heroes: Shifts = defaultdict(lambda: NEVER)
        self._foes: Shifts = defaultdict(lambda: NEVER)
        self._worn = {can.action for item in world.items.values() for can in item.cans}
        for effect, of_heroes, of_foes in self._effects():
            for shifts in [self._heroes] * of_heroes + [self._foes] * of_foes:
                _shift(shifts, effect, SOME)
        for cost in (cost for action in world.actions.values() for cost in action.costs):
            self._heroes[cost.attribute] = self._foes[cost.attribute] = ANY

    def _effects(self) -> Iterator[tuple[Effect, bool, bool]]:
        """With whether each can reach heroes, and foes. What the party's items do to the party is counted apart."""
        world = self.world
        foes = {member.ref for place in world.places.values() for entry in place.foes for member in entry.members}
        carried = {entry.ref for name in foes for entry in world.characters[name].carries}
        for name, item in world.items.items():
            for effect in item.effects:
                friendly = item.target in _FRIENDLY and effect.who != "enemies"
                yield effect, not friendly, not friendly or name in carried
        for trigger in (trigger for place in world.places.values() for trigger in place.triggers):
            yield from ((effect, True, effect.who == "enemies") for effect in trigger.effects)
        for action in world.actions.values():
            yield from ((effect, True, True) for effect in action.effects if not _is_blow(action, effect))
        yield from ((effect, True, True) for trigger in triggers_at_large(world) for effect in trigger.effects)
        yield from ((change, True, True) for status in world.statuses.values() for change in status.changes)

    def party(self, bag: Mapping[str, float]) -> list[tuple[Character, Values]]:
        """Each hero, as if any of them might get the whole bag."""
        shifts = self._heroes.copy()
        for name, count in bag.items():
            for effect in self.world.items[name].effects:
                # One for all allies may reach the same hero once for each of them.
                times = 1 if effect.who == "target" else len(self.world.party)
                _shift(shifts, effect, Range(0, count * times))
        characters = [self.world.characters[hero.character] for hero in self.world.heroes]
        return [(character, self._values(character, shifts)) for character in characters]

    def foe(self, character: Character) -> Values:
        return self._values(character, self._foes)

    def _values(self, character: Character, shifts: Shifts) -> Values:
        first: dict[str, Range] = {}
        for name, formula in character.values:
            live, shared = name in self.world.live, name in self.world.shared
            first[name] = ANY if shared else range_of(formula, names_of({} if live else first, {}))
        values = {name: value.plus(shifts[name]) for name, value in first.items()}
        # Life that a change took may be healed, and then be given back as well.
        healed = max(first.get("life", ANY).high, values["max_life"].high) + shifts["life"].high - shifts["life"].low
        return values | {"life": Range(values.get("life", ANY).low, healed)}

    def blow(self, character: Character, own: Values, target: Values) -> Range:
        """The damage of one effect of any action that the character may take."""
        actions = {STRIKE, *self._worn, *(can.action for can in character.cans)}
        blows = [blow for name in actions for blow in self._blows(self.world.actions[name], own, target)] or [NEVER]
        return Range(min(blow.low for blow in blows), max(blow.high for blow in blows))

    def _blows(self, action: Action, own: Values, target: Values) -> Iterator[Range]:
        lets: dict[int, Range] = {}
        names, taken = names_of(own, target, lets), self.world.settings.damage_taken
        usable = holds(action.condition, names)
        for effect in action.effects:
            if isinstance(effect, Let):
                # One that is rolled once may have read another target.
                lets[effect.slot] = range_of(effect.value, names_of(own, {}, lets) if effect.once else names)
            elif isinstance(effect, Damage) and _is_blow(action, effect):
                amount = _at_least_0(range_of(effect.amount, names))
                amount = _at_least_0(range_of(taken, names_of({}, {}, {0: amount}))) if taken else amount
                yield amount.times(usable).times(happens(effect.odds, names))


def names_of(own: Values, target: Values, lets: Mapping[int, Range] | None = None) -> Names:
    def read(term: Term) -> Range:
        match term:
            case Read("self" | "target" as subject, attribute):
                return (own if subject == "self" else target).get(attribute, ANY)
            case Local(slot) if lets:
                return lets.get(slot, ANY)
        return ANY

    return read


def _is_blow(action: Action, effect: Effect) -> bool:
    return isinstance(effect, Damage) and action.target in _HOSTILE and effect.who == "target"


def _shift(shifts: Shifts, effect: Effect, times: Range) -> None:
    if isinstance(effect, Damage) and times.high:
        shifts["life"] = Range(ANY.low, shifts["life"].high)
    elif isinstance(effect, Change):
        amount = ANY if effect.replaces else range_of(effect.amount)
        shifts[effect.attribute] = shifts[effect.attribute].plus(amount.times(times))


def _at_least_0(amount: Range) -> Range:
    return Range(max(amount.low, 0), max(amount.high, 0))


Party = list[tuple[Character, Values]]
_BAGS_TRACED = 20  # each costs a walk over the whole map
_SLACK = 1e-6  # life, for rounding
_ROUNDS = ("phases", "initiative", "rounds")


class Flaw(NamedTuple):
    why: str
    when: str = ""


def battle_faults(atlas: Atlas, reached: set[str]) -> Iterator[Fault]:
    world, traced = atlas.world, 0
    battles = Battles(world)
    bare, laden = battles.fighters.party({}), cache(lambda: battles.fighters.party(_bag(world, reached)))
    suspects: dict[object, bool] = {}
    for name, place in world.places.items():
        if name not in reached or not place.foes or atlas.stops[name].jumps.certain:
            continue
        kind = tuple(supply.foes_in(place)), place.battle
        if kind not in suspects:
            suspects[kind] = battles.flaw(place, bare) is not None
        if not suspects[kind]:
            continue
        if not place.respawn and (traced := traced + 1) <= _BAGS_TRACED:  # what lies behind a battle is no help in it
            party = battles.fighters.party(_bag(world, reach(atlas, barred=name).places - {name}, also_early=name))
        else:
            party = laden()
        if flaw := battles.flaw(place, party):
            if battles.is_endless(place, party) and not atlas.stops[name].jumps.gos:
                message = f"the battle in {place.id} can never end{flaw.when}: {flaw.why}, and no foe can hurt a hero"
                yield Fault(atlas.source(name), "endless-battle", message)
            else:
                message = f"the battle in {place.id} can never be won{flaw.when}: {flaw.why}"
                yield Fault(atlas.source(name), "unwinnable-battle", message)


def _bag(world: World, cleared: Iterable[str], also_early: str | None = None) -> dict[str, float]:
    """The most of each item that the party can have had."""
    finds = [
        *supply.at_the_start(world),
        *(it for name in cleared for it in supply.found_in(world, world.places[name])),
    ]
    finds += [find for find in supply.found_in(world, world.places[also_early]) if find.early] if also_early else []
    bag = defaultdict[str, float](float)
    for find in finds:
        # One that comes before a battle that is fled from comes again.
        bag[find.item] += math.inf if find.early and find.many.high else find.many.high
    return bag


class Battles:
    def __init__(self, world: World) -> None:
        self.world, self.fighters = world, Fighters(world)
        self._only_strikes = (
            world.actions[STRIKE].built_in
            and not any(each.cans for holders in (world.characters, world.items) for each in holders.values())
            and not any(supply.triggers_at_large(world))
            and not any("in-battle" in item.use for item in world.items.values())
            and all(isinstance(it, Heal | Change) for it in world.effects() if it not in world.actions[STRIKE].effects)
        )

    def flaw(self, place: Place, party: Party) -> Flaw | None:
        """Why the party cannot beat the foes that are always there, or else one that may be."""
        foes = [(foe, values, count) for foe, values, count in self._foes(place) if values["life"].low > EPSILON]
        sure = [(foe, values, count.low) for foe, values, count in foes if count.low]
        for foe, values, _ in sure:
            if why := self._too_strong(place, party, foe, values):
                return Flaw(why)
        if sure and self._only_strikes and (why := self._too_many(place, party, sure)):
            return Flaw(why)
        for foe, values, count in foes:
            if not count.low and (why := self._too_strong(place, party, foe, values)):
                return Flaw(why, f" when {foe.id} is there")
        return None

    def _too_strong(self, place: Place, party: Party, foe: Character, values: Values) -> str | None:
        if not (best := self._best_blow(place, party, values)):
            return f"no hero can hurt {foe.id}"
        life, most = values["life"].low, best * self._blows_before_defeat(place, party, foe, values)
        if most < life - _SLACK:
            return f"{foe.id} has at least {life:g} life, and kills the party before it can deal more than {most:g}"
        return None

    def _too_many(self, place: Place, party: Party, sure: list[tuple[Character, Values, float]]) -> str | None:
        needed = 0.0
        for _, values, count in sure:
            each = (values["life"].low - _SLACK) / self._best_blow(place, party, values)
            needed += count * (math.ceil(each) if 1 < each < math.inf else 1)
        # Whichever foe falls last has been striking all along.
        blows, turns = max(self._blows_before_defeat(place, party, foe, values) for foe, values, _ in sure), needed
        if self._order(place) == "alternating":  # here some foe answers every blow
            everyone = [(foe, values) for foe, values, _ in self._foes(place)]
            blows, turns = min(blows, self._blows_endured(party, everyone)), 2 * needed - 1
        takes = f"its foes take at least {needed:,.0f} blows to kill"
        if needed > blows:
            return f"{takes}, and kill the party before it can strike more than {blows:,.0f}"
        if turns > self.world.settings.max_turns:
            return f"{takes}, which is too many for max-turns, {self.world.settings.max_turns:,}"
        return None

    def _best_blow(self, place: Place, party: Party, foe: Values) -> float:
        return max(self._harm(place, hero, own, foe) for hero, own in party)

    def is_endless(self, place: Place, party: Party) -> bool:
        foes = list(self._foes(place))
        harmless = not any(self._harm(place, foe, values, own) for foe, values, _ in foes for _, own in party)
        return harmless and any(own["life"].low > EPSILON for _, own in party)

    def _foes(self, place: Place) -> Iterator[tuple[Character, Values, Range]]:
        for name, count in supply.foes_in(place):
            if (foe := self.world.characters[name]).fights:
                yield foe, self.fighters.foe(foe), count

    def _harm(self, place: Place, character: Character, own: Values, target: Values) -> float:
        is_still = self._order(place) == "active-time" and self._speed(own).high <= 0 and not self._head_start(own)
        return 0 if is_still else self.fighters.blow(character, own, target).high

    def _blows_before_defeat(self, place: Place, party: Party, foe: Character, values: Values) -> float:
        """The most turns that the heroes can get before this one foe has killed them all."""
        turns, order = (
            self._blows_endured(party, [(foe, values)]) if self._only_strikes else math.inf,
            self._order(place),
        )
        if turns == math.inf:
            return turns
        if order == "alternating":
            return turns * sum(count.high for _, _, count in self._foes(place))
        if order in _ROUNDS:
            return turns * len(party)
        if order == "active-time" and (speed := self._speed(values).low) > 0:
            gauges = (turns * max(self._speed(own).high, 0) / speed + self._head_start(own) for _, own in party)
            return sum((filled + 1e-3) // 1 if math.isfinite(filled) else math.inf for filled in gauges)
        return math.inf  # a plugin's order may give the heroes every turn

    def _blows_endured(self, party: Party, foes: Party) -> float:
        """The most that it takes to kill every hero, whichever of these foes strikes."""
        blows = [(own["life"].high, min(self.fighters.blow(*foe, own).low for foe in foes)) for _, own in party]
        if not all(least > 0 and life / least < math.inf for life, least in blows):
            return math.inf
        return sum(max(math.ceil(life / least), 0) for life, least in blows)

    def _order(self, place: Place) -> str:
        return (place.battle or self.world.settings.battle).strategy

    def _speed(self, own: Values) -> Range:
        return range_of(self.world.settings.speed, names_of(own, {}))

    def _head_start(self, own: Values) -> float:
        return min(max(range_of(self.world.settings.head_start, names_of(own, {})).high, 0), 1)

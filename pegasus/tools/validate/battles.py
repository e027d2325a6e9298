"""Finds the battles that can never end or never be won, whatever the dice and whatever the party has picked up.

`FighterRanges` works out the least and the most that each attribute and each blow can ever be. `BattleAnalysis` gives
the party the best of those and the foes the worst, and asks whether it still loses.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from pegasus.errors import Problem
from pegasus.tools.validate import supply
from pegasus.tools.validate.graph import MapGraph
from pegasus.tools.validate.routes import optimistic_reach
from pegasus.world.definitions import Action, Character, Place
from pegasus.world.effects import Change, Damage, Effect, Heal, Let, Steer, Summon
from pegasus.world.formula.tree import Local, Name, Read, Term
from pegasus.world.limits import EPSILON
from pegasus.world.model import STRIKE, World
from pegasus.world.ranges import ALWAYS, ANY, MAYBE, NEVER, SOME, Lookup, Range, happens, holds, range_of
from pegasus.world.schema import HOSTILE_TARGETS

Values = Mapping[str, Range]  # the range of each attribute of one fighter
Side = list[tuple[Character, Values]]
Shifts = defaultdict[str, Range]  # how far each attribute can move from where it began
_ROUND_ORDERS = ("phases", "initiative", "rounds")  # the battle orders in which everyone gets one turn a round
_MOST_BAGS_TRACED = 20  # finding what the party can have before a battle costs a walk over the whole map
_SLACK = 1e-6  # taken off a foe's life, to allow for rounding


def battle_faults(graph: MapGraph, reached: set[str]) -> Iterator[Problem]:
    """A fault for each battle in the `reached` places that the party cannot win."""
    world, bags_traced = graph.world, 0
    if world.party_may_summon or world.has_leave:
        return  # a battle may then be won by others than the heroes, or with its foes alive
    if any(isinstance(effect, Steer) for effect in world.effects()):
        return  # a blow may then fall on anyone
    battles = BattleAnalysis(world)
    without_items = battles.fighters.party({})
    with_every_item = cache(lambda: battles.fighters.party(_bag(world, reached)))
    needs_items: dict[object, bool] = {}  # for each set of foes and battle order, since many places may share one
    for name, place in world.places.items():
        if name not in reached or not place.foes or graph.vertices[name].gos.certain:
            continue
        encounter = tuple(supply.foes_in(place)), place.battle
        if encounter not in needs_items:
            needs_items[encounter] = battles.why_unwinnable(place, without_items) is not None
        if not needs_items[encounter]:
            continue
        # What lies behind a battle is no help in it, unless its foes come back.
        if not place.respawn and bags_traced < _MOST_BAGS_TRACED:
            bags_traced += 1
            before = optimistic_reach(graph, unwon=name).places - {name}
            party = battles.fighters.party(_bag(world, before, fighting_in=name))
        else:
            party = with_every_item()
        if why := battles.why_unwinnable(place, party):
            if battles.is_endless(place, party) and not graph.vertices[name].gos.effects:
                message = f"the battle in {place.id} can never end{why.when}: {why.reason}, and no foe can hurt a hero"
                yield place.source.problem("endless-battle", message)
            else:
                message = f"the battle in {place.id} can never be won{why.when}: {why.reason}"
                yield place.source.problem("unwinnable-battle", message)


def _bag(world: World, cleared: Iterable[str], fighting_in: str | None = None) -> dict[str, float]:
    """The most of each item that the party can have had, from the `cleared` places and before its present battle."""
    pickups = list(supply.at_the_start(world))
    pickups += [pickup for name in cleared for pickup in supply.found_in(world, world.places[name])]
    if fighting_in:
        pickups += [pickup for pickup in supply.found_in(world, world.places[fighting_in]) if pickup.before_battle]
    bag = defaultdict[str, float](float)
    for pickup in pickups:
        # What comes before a battle comes again each time that the party flees and returns.
        bag[pickup.item] += math.inf if pickup.before_battle and pickup.amount.high else pickup.amount.high
    return bag


class WhyUnwinnable(NamedTuple):
    reason: str
    when: str = ""  # names the foe, if the battle is lost only when that one turns up


class BattleAnalysis:
    """Judges one place's battle for a party whose attributes are known as ranges."""

    def __init__(self, world: World) -> None:
        self.world, self.fighters = world, FighterRanges(world)
        # Blows can be counted against turns only in a world where every turn is one built-in strike.
        self._only_strikes = (
            world.actions[STRIKE].built_in
            and (world.settings.actions_per_turn is None or world.settings.actions_per_turn.constant == 1)
            and not any(world.every_can())
            and not any(supply.triggers_outside_places(world))
            and not any("in-battle" in item.use for item in world.items.values())
            and all(isinstance(it, Heal | Change) for it in world.effects() if it not in world.actions[STRIKE].effects)
        )

    def why_unwinnable(self, place: Place, party: Side) -> WhyUnwinnable | None:
        """Why the party cannot beat the foes that are always there, or else one that may be."""
        foes = [(foe, values, count) for foe, values, count in self._foes(place) if values["life"].low > EPSILON]
        certain = [(foe, values, count.low) for foe, values, count in foes if count.low]
        for foe, values, _ in certain:
            if reason := self._too_strong(place, party, foe, values):
                return WhyUnwinnable(reason)
        if certain and self._only_strikes and (reason := self._too_many(place, party, certain)):
            return WhyUnwinnable(reason)
        for foe, values, count in foes:
            if not count.low and (reason := self._too_strong(place, party, foe, values)):
                return WhyUnwinnable(reason, f" when {foe.id} is there")
        return None

    def _too_strong(self, place: Place, party: Side, foe: Character, values: Values) -> str | None:
        """Why this one foe alone cannot be killed, if it cannot."""
        if not (best := self._best_blow(place, party, values)):
            if all(self._never_acts(place, own) for _, own in party):
                return "no hero ever gets a turn, since none has a speed above 0"
            return f"no hero can hurt {foe.id}"
        life, most = values["life"].low, best * self._blows_before_defeat(place, party, foe, values)
        if most < life - _SLACK:
            return f"{foe.id} has at least {life:g} life, and kills the party before it can deal more than {most:g}"
        return None

    def _too_many(self, place: Place, party: Side, certain: list[tuple[Character, Values, float]]) -> str | None:
        """Why the foes that are `certain` to be there, each with its least count, cannot all be killed in time."""
        needed = 0.0
        for _, values, count in certain:
            each = (values["life"].low - _SLACK) / self._best_blow(place, party, values)
            needed += count * (math.ceil(each) if 1 < each < math.inf else 1)
        # Whichever foe falls last has been striking all along.
        blows, turns = max(self._blows_before_defeat(place, party, foe, values) for foe, values, _ in certain), needed
        if self._order(place) == "alternating":  # here some foe answers every blow
            everyone = [(foe, values) for foe, values, _ in self._foes(place)]
            blows, turns = min(blows, self._blows_endured(party, everyone)), 2 * needed - 1
        takes = f"its foes take at least {needed:,.0f} blows to kill"
        if needed > blows:
            return f"{takes}, and kill the party before it can strike more than {blows:,.0f}"
        if turns > self.world.settings.max_turns:
            return f"{takes}, which is too many for max-turns, {self.world.settings.max_turns:,}"
        return None

    def _best_blow(self, place: Place, party: Side, foe: Values) -> float:
        return max(self._harm(place, hero, own, foe) for hero, own in party)

    def is_endless(self, place: Place, party: Side) -> bool:
        """Whether no foe can hurt a hero, so that a battle which cannot be won is a stalemate."""
        if any(isinstance(effect, Summon) for effect in self.world.effects()):
            return False
        foes = list(self._foes(place))
        harmless = not any(self._harm(place, foe, values, own) for foe, values, _ in foes for _, own in party)
        return harmless and any(own["life"].low > EPSILON for _, own in party)

    def _foes(self, place: Place) -> Iterator[tuple[Character, Values, Range]]:
        for name, count in supply.foes_in(place):
            if (foe := self.world.characters[name]).fights:
                yield foe, self.fighters.foe(foe), count

    def _harm(self, place: Place, character: Character, own: Values, target: Values) -> float:
        """The most damage that one blow can do, or 0 if the fighter never gets a turn."""
        return 0 if self._never_acts(place, own) else self.fighters.blow(character, own, target).high

    def _never_acts(self, place: Place, own: Values) -> bool:
        return self._order(place) == "active-time" and self._speed(own).high <= 0 and not self._head_start(own)

    def _blows_before_defeat(self, place: Place, party: Side, foe: Character, values: Values) -> float:
        """The most turns that the heroes can get before this one foe has killed them all."""
        turns = self._blows_endured(party, [(foe, values)]) if self._only_strikes else math.inf
        order = self._order(place)
        if turns == math.inf:
            return turns
        if order == "alternating":
            return turns * sum(count.high for _, _, count in self._foes(place))
        if order in _ROUND_ORDERS:
            return turns * len(party)
        if order == "active-time" and (speed := self._speed(values).low) > 0:
            gauges = (turns * max(self._speed(own).high, 0) / speed + self._head_start(own) for _, own in party)
            return sum((filled + 1e-3) // 1 if math.isfinite(filled) else math.inf for filled in gauges)
        return math.inf  # a plugin's order may give the heroes every turn

    def _blows_endured(self, party: Side, foes: Side) -> float:
        """The most blows that it can take to kill every hero, whichever of these foes strikes."""
        blows = [(own["life"].high, min(self.fighters.blow(*foe, own).low for foe in foes)) for _, own in party]
        if not all(least > 0 and life / least < math.inf for life, least in blows):
            return math.inf
        return sum(max(math.ceil(life / least), 0) for life, least in blows)

    def _order(self, place: Place) -> str:
        return (place.battle or self.world.settings.battle).strategy

    def _speed(self, own: Values) -> Range:
        return range_of(self.world.settings.speed, _lookup(own, {}))

    def _head_start(self, own: Values) -> float:
        return min(max(range_of(self.world.settings.head_start, _lookup(own, {})).high, 0), 1)


class FighterRanges:
    """The range of each fighter's attributes over a whole run, and of the blows that it can deal.

    A blow is damage that an action aims at an enemy. All other damage counts as a fall in life, of any size.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        self._hero_shifts: Shifts = defaultdict(lambda: NEVER)
        self._foe_shifts: Shifts = defaultdict(lambda: NEVER)
        self._lent_actions = {
            can.action for it in (world.items, world.statuses) for each in it.values() for can in each.cans
        }
        self._shields = any(trigger.event == "before-hurt" for trigger in world.every_trigger())
        self._resists = [resist for resist in world.every_resist() if resist.types]
        for effect, reaches_heroes, reaches_foes in self._effects():
            if reaches_heroes:
                _add_shift(self._hero_shifts, effect, SOME)
            if reaches_foes:
                _add_shift(self._foe_shifts, effect, SOME)
        for cost in (cost for action in world.actions.values() for cost in action.costs):
            self._hero_shifts[cost.attribute] = self._foe_shifts[cost.attribute] = ANY

    def _effects(self) -> Iterator[tuple[Effect, bool, bool]]:
        """Each effect but the blows, with whether it can reach heroes, and whether it can reach foes.

        What the party's own items do to it depends on its bag, so `party` adds that.
        """
        world = self.world
        carried = {entry.ref for name in world.foes for entry in world.characters[name].carries}
        for name, item in world.items.items():
            for effect in item.effects:
                friendly = item.target not in (*HOSTILE_TARGETS, "everyone") and effect.who != "enemies"
                yield effect, not friendly, not friendly or name in carried
        for trigger in (trigger for place in world.places.values() for trigger in place.triggers):
            yield from ((effect, True, effect.who == "enemies") for effect in trigger.effects)
        for action in world.actions.values():
            yield from ((effect, True, True) for effect in action.effects if not _is_blow(action, effect))
        for trigger in supply.triggers_outside_places(world):
            yield from ((effect, True, True) for effect in trigger.effects)
        yield from ((change, True, True) for status in world.statuses.values() for change in status.changes)

    def party(self, bag: Mapping[str, float]) -> list[tuple[Character, Values]]:
        """Each hero, as if any of them might get the whole bag."""
        shifts = self._hero_shifts.copy()
        for name, count in bag.items():
            for effect in self.world.items[name].effects:
                # An effect on a group may reach the same hero once for each of the item's targets.
                times = 1 if effect.who == "target" else len(self.world.party)
                _add_shift(shifts, effect, Range(0, count * times))
        characters = [self.world.characters[hero.character] for hero in self.world.heroes]
        return [(character, self._values(character, shifts)) for character in characters]

    def foe(self, character: Character) -> Values:
        return self._values(character, self._foe_shifts)

    def _values(self, character: Character, shifts: Shifts) -> Values:
        initial: dict[str, Range] = {}
        for name, formula in character.values:
            live, shared = name in self.world.live, name in self.world.shared
            initial[name] = (
                ANY if shared else self._bounded(name, range_of(formula, _lookup({} if live else initial, {})))
            )
        values = {name: self._bounded(name, value.plus(shifts[name])) for name, value in initial.items()}
        # Life can end above max_life: what a change took may be healed, and then be given back as well.
        healed = max(initial.get("life", ANY).high, values["max_life"].high) + shifts["life"].high - shifts["life"].low
        return values | {"life": Range(values.get("life", ANY).low, healed)}

    def _bounded(self, name: str, value: Range) -> Range:
        """Widens a range by where the attribute's `min` may lift it to, and where its `max` may press it down to."""
        bounds = self.world.bounds.get(name)
        low = min(value.low, range_of(bounds.high).low) if bounds and bounds.high else value.low
        return Range(low, max(value.high, range_of(bounds.low).high) if bounds and bounds.low else value.high)

    def _resisted(self, types: frozenset[str]) -> Range:
        """What the resistances to these types can come to, whoever has how many of them."""
        factors = [range_of(resist.factor) for resist in self._resists if resist.types & types]
        return SOME if any(factor.high > 1 for factor in factors) else MAYBE if factors else ALWAYS

    def blow(self, character: Character, own: Values, target: Values) -> Range:
        """The damage of one effect of any action that the character may take."""
        actions = {STRIKE, *self._lent_actions, *(can.action for can in character.cans)}
        blows = [blow for name in actions for blow in self._blows(self.world.actions[name], own, target)] or [NEVER]
        return Range(min(blow.low for blow in blows), max(blow.high for blow in blows))

    def _blows(self, action: Action, own: Values, target: Values) -> Iterator[Range]:
        lets: dict[int, Range] = {}
        lookup, taken = _lookup(own, target, lets), self.world.settings.damage_taken
        usable = holds(action.condition, lookup)
        for effect in action.effects:
            if isinstance(effect, Let):
                # A <let> that is rolled only once may have read another target than this one.
                lets[effect.slot] = range_of(effect.value, _lookup(own, {}, lets) if effect.once else lookup)
            elif isinstance(effect, Damage) and _is_blow(action, effect):
                amount = _at_least_0(range_of(effect.amount, lookup)).times(self._resisted(effect.types))
                amount = _at_least_0(range_of(taken, _with_amount(amount))) if taken else amount
                amount = amount.or_zero() if self._shields else amount
                yield amount.times(usable).times(happens(effect.odds, lookup))


def _lookup(own: Values, target: Values, lets: Mapping[int, Range] | None = None) -> Lookup:
    """Gives the ranges of `self`, of `target` and of each `<let>`. Any other name may be anything."""

    def read(term: Term) -> Range:
        match term:
            case Read("self" | "target" as subject, attribute):
                return (own if subject == "self" else target).get(attribute, ANY)
            case Local(slot) if lets:
                return lets.get(slot, ANY)
        return ANY

    return read


def _with_amount(amount: Range) -> Lookup:
    """For `damage-taken`, in which only the `amount` is known."""
    return lambda term: amount if term == Name("amount") else ANY


def _is_blow(action: Action, effect: Effect) -> bool:
    return isinstance(effect, Damage) and action.target in HOSTILE_TARGETS and effect.who == "target"


def _add_shift(shifts: Shifts, effect: Effect, times: Range) -> None:
    """Widens the shifts by what the effect can do if it happens so many `times`."""
    if isinstance(effect, Damage) and times.high:
        shifts["life"] = Range(ANY.low, shifts["life"].high)
    elif isinstance(effect, Change):
        amount = ANY if effect.replaces or effect.multiplies else range_of(effect.amount)
        shifts[effect.attribute] = shifts[effect.attribute].plus(amount.times(times))


def _at_least_0(amount: Range) -> Range:
    return Range(max(amount.low, 0), max(amount.high, 0))

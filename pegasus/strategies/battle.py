"""The built-in ways to decide who acts next."""

import math

from pegasus.engine.jit.marks import inlined
from pegasus.engine.rules.battle_views import (
    Fighter,
    Fighters,
    Turn,
    counts_rounds,
    has_order_rules,
    has_random_ties,
    initiative_again,
    is_due,
    keep_dice_for,
    lots_of,
    periods_of,
    priorities_of,
    reorders,
    speed_again,
)
from pegasus.strategies.registry import battle
from pegasus.world.limits import EPSILON

_STILL = -math.inf  # the clock of a gauge that does not move
_LATE = 64.0  # past this time the clocks are set back, or they would grow too coarse to show ties


@battle
def alternating(turn: Turn, fighters: Fighters) -> Fighter:
    """The sides take turns, heroes first; each rotates through its living members."""
    heroes = (turn.number % 2 == 1) != turn.foes_first
    last = turn.last_of(heroes)
    return _next_of_side(fighters, heroes, -1 if last is None else last.order)


@battle
def phases(turn: Turn, fighters: Fighters) -> Fighter:
    """Every living hero in order, then every living foe, and again."""
    if counts_rounds(turn):
        return _first_due(turn, fighters)
    last = turn.last
    if last is None:
        return _next_of_side(fighters, not turn.foes_first, -1)
    for fighter in fighters:
        if fighter.order > last.order:
            return fighter
    return fighters[0]


@inlined
def _first_due(turn: Turn, fighters: Fighters) -> Fighter:
    """Passes over those who came in during this round."""
    actor = fighters[0]
    for fighter in fighters:
        if is_due(turn, fighter) and fighter.is_hero != turn.foes_first:
            return fighter
        if is_due(turn, fighter) and not is_due(turn, actor):
            actor = fighter
    return actor


@inlined
def _next_of_side(fighters: Fighters, heroes: bool, after: int) -> Fighter:
    for fighter in fighters:
        if fighter.is_hero == heroes and fighter.order > after:
            return fighter
    for fighter in fighters:
        if fighter.is_hero == heroes:
            return fighter
    return fighters[0]


@battle
def initiative(turn: Turn, fighters: Fighters) -> Fighter:
    """Everyone once a round, highest initiative first, rolled once per battle."""
    return _next_by_rules(turn, fighters, False) if has_order_rules(turn) else _next_in_round(turn, fighters, False)


@battle
def rounds(turn: Turn, fighters: Fighters) -> Fighter:
    """Everyone once a round, highest initiative first, rolled again each round."""
    return _next_by_rules(turn, fighters, True) if has_order_rules(turn) else _next_in_round(turn, fighters, True)


@battle
def declared(turn: Turn, fighters: Fighters) -> Fighter:
    """Everyone chooses as the round starts, then acts by priority and by initiative."""
    return _next_by_rules(turn, fighters, True)


@inlined
def _next_in_round(turn: Turn, fighters: Fighters, roll_again: bool) -> Fighter:
    """Returns the quickest of those who have yet to act, starting a new round if there is none."""
    initiatives, due = turn.ranks, turn.gauges
    while True:
        actor, to_beat = fighters[0], -math.inf
        for fighter in fighters:
            rank = initiatives[fighter]  # read even if it is not due, since a branch on that would be mispredicted
            rank = rank if due[fighter] else -math.inf
            if rank > to_beat:
                actor, to_beat = fighter, rank + EPSILON
        if due[actor]:
            due[actor] = 0
            return actor
        for fighter in fighters:
            due[fighter] = 1
            if roll_again or math.isnan(initiatives[fighter]):
                initiatives[fighter] = turn.initiative(fighter)


@inlined
def _next_by_rules(turn: Turn, fighters: Fighters, roll_again: bool) -> Fighter:
    """Does what `_next_in_round` does, and also heeds `priority`, `ties` and `reorder`."""
    initiatives, due, lots, is_new_round = turn.ranks, turn.gauges, lots_of(turn), True
    for fighter in fighters:
        is_new_round = is_new_round and not due[fighter]
    actor = fighters[0]
    for fighter in fighters:
        if is_new_round:
            due[fighter] = 1
        if is_new_round and (roll_again or math.isnan(initiatives[fighter])):
            keep_dice_for(turn, fighter)
            initiatives[fighter] = turn.initiative(fighter)
            lots[fighter] = fighters.uniform() if has_random_ties(turn) else 0.0
        elif due[fighter] and reorders(turn):
            initiatives[fighter] = initiative_again(turn, fighter)
        if due[fighter] and (not due[actor] or _goes_before(turn, fighter, actor)):
            actor = fighter
    due[actor] = 0
    return actor


@inlined
def _goes_before(turn: Turn, fighter: Fighter, other: Fighter) -> bool:
    priorities, initiatives, lots = priorities_of(turn), turn.ranks, lots_of(turn)
    if abs(priorities[fighter] - priorities[other]) > EPSILON:
        return priorities[fighter] > priorities[other]
    if abs(initiatives[fighter] - initiatives[other]) > EPSILON:
        return initiatives[fighter] > initiatives[other]
    return lots[fighter] > lots[other]


@battle
def active_time(turn: Turn, fighters: Fighters) -> Fighter | None:
    """Gauges start at head-start and fill at each fighter's speed; the first to be full acts."""
    # Each call is compiled apart, so a world without `ties` or `reorder` pays for just this one test.
    return _next_full(turn, fighters, True) if has_order_rules(turn) else _next_full(turn, fighters, False)


@inlined
def _next_full(turn: Turn, fighters: Fighters, by_rules: bool) -> Fighter | None:
    clocks, last = turn.clocks, turn.last  # a clock is the time at which the gauge will be full
    if by_rules and reorders(turn):
        _read_speeds_again(turn, fighters)
    if last is not None and last.alive:
        _start_gauge(turn, last, by_rules)
    actor, soonest = fighters[0], math.inf
    for fighter in fighters:
        actor = fighter if clocks[fighter] < soonest - EPSILON else actor
        soonest = min(clocks[fighter], soonest)
    if not _STILL < soonest < _LATE:
        actor, soonest = _start_gauges(turn, fighters, by_rules), 0.0
        if clocks[actor] == _STILL:
            return None
    if by_rules and has_random_ties(turn):
        actor = _any_as_soon(turn, fighters, actor)
    turn.time, turn.gauges[actor], clocks[actor] = soonest, 0, _STILL
    return actor


@inlined
def _start_gauge(turn: Turn, fighter: Fighter, by_rules: bool) -> None:
    if by_rules:
        keep_dice_for(turn, fighter)
    _set_clock(turn, fighter, turn.speed(fighter))


@inlined
def _set_clock(turn: Turn, fighter: Fighter, speed: float) -> None:
    speeds, periods, filled = turn.ranks, periods_of(turn), turn.gauges[fighter]
    if speed > 0:
        if speed != speeds[fighter]:  # the period is kept, since the next turn would have to wait for the division
            speeds[fighter], periods[fighter] = speed, 1 / speed
        turn.clocks[fighter] = turn.time + ((1 - filled) / speed if filled else periods[fighter])


@inlined
def _read_speeds_again(turn: Turn, fighters: Fighters) -> None:
    """Each gauge that is moving keeps what it has filled, and fills the rest at its present speed."""
    clocks, speeds = turn.clocks, turn.ranks
    for fighter in fighters:
        if clocks[fighter] > turn.time + EPSILON:
            speed = speed_again(turn, fighter)
            if speed != speeds[fighter]:
                turn.gauges[fighter], clocks[fighter] = 1 - (clocks[fighter] - turn.time) * speeds[fighter], _STILL
                _set_clock(turn, fighter, speed)


@inlined
def _any_as_soon(turn: Turn, fighters: Fighters, first: Fighter) -> Fighter:
    actor, tied = first, 1
    for fighter in fighters:
        if fighter.order != first.order and abs(turn.clocks[fighter] - turn.clocks[first]) <= EPSILON:
            tied += 1
            actor = fighter if fighters.chance(1 / tied) else actor
    return actor


@inlined
def _start_gauges(turn: Turn, fighters: Fighters, by_rules: bool) -> Fighter:
    """Starts the gauges that can move, and returns who is next. All clocks are set back, so that its own is 0."""
    clocks, last, actor, soonest = turn.clocks, turn.last, fighters[0], math.inf
    for fighter in fighters:
        if last is None:
            turn.gauges[fighter] = min(max(turn.head_start(fighter), 0.0), 1.0)
        if turn.gauges[fighter] == 1:
            clocks[fighter] = 0
        elif clocks[fighter] == _STILL and (last is None or fighter.order != last.order):
            _start_gauge(turn, fighter, by_rules)
        if clocks[fighter] > _STILL:
            actor = fighter if clocks[fighter] < soonest - EPSILON else actor
            soonest = min(clocks[fighter], soonest)
    for fighter in fighters:
        clocks[fighter] -= soonest
    return actor

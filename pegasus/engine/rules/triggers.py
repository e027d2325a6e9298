"""Fires triggers: a fighter's, a place's, and the world's `wiped`."""

from enum import IntEnum

from pegasus.engine.jit.marks import compiled, defines, inlined
from pegasus.engine.layout.codes import NONE, LogEvent, TriggerEvent
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import TriggerRow
from pegasus.engine.layout.rows import Span
from pegasus.engine.rules.causes import (
    begin_step,
    begin_use,
    check_depth,
    fire_triggers,
    has_triggers,
    interrupt,
    resolve_death,
    resume,
)
from pegasus.engine.rules.dice import below
from pegasus.engine.rules.effects import apply_effects
from pegasus.engine.rules.fighters import is_hero, list_start
from pegasus.engine.rules.formulas import holds
from pegasus.engine.rules.recording import record, snapshot_heroes
from pegasus.engine.rules.statuses import credited_with, end_statuses

_FIRST_HERO = 0  # owns the triggers that belong to the whole party


class PartyState(IntEnum):
    STAYING = 0  # the visit goes on
    LEAVING = 1  # a `<go>` has ended the visit
    DEFEATED = 2


@defines(fire_triggers)
def _fire_triggers(game: Game, event: TriggerEvent, owner: int, other: int, amount: float) -> None:
    """The world's triggers go first, then those of the character, of its worn items and of its statuses."""
    rules, state = game.rules, game.fighters[owner]
    of_world = rules.hero_triggers if is_hero(game, owner) else rules.foe_triggers
    _fire_list(game, of_world + event, owner, other, amount, NONE)
    _fire_list(game, game.characters[state.character].triggers + event, owner, other, amount, NONE)
    for slot in range(rules.slots):
        item = game.worn[owner, slot]
        if item != NONE:
            _fire_list(game, game.items[item].triggers + event, owner, other, amount, item)
    for status in range(len(game.statuses) if state.statuses else 0):
        if game.status_states[owner, status].stacks:
            triggers = game.trigger_lists[game.statuses[status].triggers + event]
            if triggers.start < triggers.end:
                _fire_for_stacks(game, triggers, status, owner, other, amount)


@inlined
def _fire_list(game: Game, trigger_list: int, owner: int, other: int, amount: float, item: int) -> None:
    for trigger in game.triggers[game.trigger_lists[trigger_list]]:
        _fire_one(game, trigger, owner, other, amount, item, NONE, NONE)


@compiled
def _fire_for_stacks(game: Game, triggers: Span, status: int, owner: int, other: int, amount: float) -> None:
    """Fires a status's triggers for each of its stacks, but not for one that they add themselves."""
    kind, newest = game.statuses[status], game.run.stamp
    for slot in range(game.status_states[owner, status].slots):
        stack = game.stack_states[owner, kind.first_stack + slot]
        if 0 < stack.gained <= newest:
            credited = credited_with(game, stack) if kind.credit else NONE
            for trigger in game.triggers[triggers]:
                _fire_one(game, trigger, owner, other, amount, NONE, status, credited)


@compiled
def _fire_one(
    game: Game, trigger: TriggerRow, owner: int, other: int, amount: float, item: int, status: int, credited: int
) -> None:
    """`item` or `status` is what holds the trigger, if either does. Its damage counts for the `credited`, if any."""
    cause, state = game.run.cause, game.fighters[owner]
    if trigger.once != NONE and game.fired[owner, trigger.once] == state.stamp:
        return
    interrupt(game, trigger.locals)
    cause.trigger, cause.item, cause.status, cause.credited = trigger.label, item, status, credited
    game.cells[game.rules.locals] = amount
    while state.alive or _fires_for_the_dead(trigger.event):
        if trigger.event == TriggerEvent.BEFORE_HURT:  # its `amount` is what earlier triggers have not absorbed
            if game.run.blow.left == 0:
                break
            game.cells[game.rules.locals] = game.run.blow.left
        if not _passes(game, trigger, owner, other):
            break
        check_depth(game, trigger.site)
        if trigger.once != NONE:
            game.fired[owner, trigger.once] = state.stamp
        begin_use(game)
        apply_effects(game, trigger.effects, owner, other)
        if not trigger.repeat:
            break
    resume(game, trigger.locals)


@inlined
def _fires_for_the_dead(event: int) -> bool:
    return TriggerEvent.HIT <= event <= TriggerEvent.DEATH or event == TriggerEvent.WIPED


@inlined
def _passes(game: Game, trigger: TriggerRow, owner: int, other: int) -> bool:
    return holds(game, trigger.condition, owner, other) and holds(game, trigger.chance, owner, other)


@defines(resolve_death)
def _resolve_death(game: Game, victim: int, killer: int, site: int) -> None:
    if killer != victim and has_triggers(game, TriggerEvent.KILL):
        fire_triggers(game, TriggerEvent.KILL, killer, victim, 0.0)
    if has_triggers(game, TriggerEvent.DEATH):
        fire_triggers(game, TriggerEvent.DEATH, victim, killer, 0.0)
    if game.fighters[victim].statuses:
        interrupt(game, 0)
        check_depth(game, site)  # a fighter who was revived may die again of the life that a status takes back
        end_statuses(game, victim)
        resume(game, 0)


@compiled
def fire_for_each(game: Game, event: TriggerEvent, fighters: int) -> None:
    """Fires an event for the living among the first `fighters`, but not for one who comes into play meanwhile.

    A `<go>` stops any event but `battle-won`, and so does the battle's end stop those of a round.
    """
    run, newest = game.run, game.run.stamp
    is_of_round = event == TriggerEvent.ROUND_START or event == TriggerEvent.ROUND_END
    for fighter in range(fighters):
        is_due = resolve_wipe(game) == PartyState.STAYING or event == TriggerEvent.BATTLE_WON
        if is_of_round and run.alive == run.heroes_alive:
            return
        if is_due and game.fighters[fighter].alive and game.fighters[fighter].stamp <= newest:
            begin_step(game)
            fire_triggers(game, event, fighter, fighter, 0.0)


@inlined
def battle_goes_on(game: Game) -> bool:
    """Calls `resolve_wipe`, and returns whether the party then stays to fight some living foe."""
    return resolve_wipe(game) == PartyState.STAYING and game.run.alive > game.run.heroes_alive


@inlined
def resolve_wipe(game: Game) -> PartyState:
    """Fires the `wiped` triggers if no hero lives, which may bring the party back, and returns how it then stands.

    Call it only between actions and triggers: in the middle of one, a later effect may still revive someone.
    """
    if game.run.heroes_alive == 0:
        _fire_wiped(game)
    if game.run.heroes_alive == 0:
        return PartyState.DEFEATED
    return PartyState.STAYING if game.run.destination == NONE else PartyState.LEAVING


@compiled
def _fire_wiped(game: Game) -> None:
    run = game.run
    if run.defeated:
        return
    game.place_states[run.here].wiped = True
    if has_triggers(game, TriggerEvent.WIPED):
        record(game, LogEvent.WIPE, NONE, NONE)
        begin_step(game)
        snapshot_heroes(game)
        fire_triggers(game, TriggerEvent.WIPED, _FIRST_HERO, _FIRST_HERO, 0.0)
        # If a trigger sent the party away, the conflict ended with it dead, and the records should keep that snapshot.
        run.snapshot_taken = run.destination != NONE
    run.defeated = run.heroes_alive == 0
    if not run.defeated:
        run.retries += 1
        record(game, LogEvent.RETRY, NONE, NONE)


@compiled
def fire_in_place(game: Game, triggers: Span) -> None:
    """Fires a place's hazards or its rewards."""
    party = game.fighters[_FIRST_HERO].stamp
    for trigger in game.triggers[triggers]:
        if resolve_wipe(game) != PartyState.STAYING:
            continue
        if trigger.once != NONE and game.fired[_FIRST_HERO, trigger.once] == party:
            continue
        begin_step(game)
        interrupt(game, 0)
        game.run.cause.trigger = trigger.label
        while _fire_on_party(game, trigger):
            if trigger.once != NONE:
                game.fired[_FIRST_HERO, trigger.once] = party
            if not trigger.repeat:
                break
        resume(game, 0)


@inlined
def _fire_on_party(game: Game, trigger: TriggerRow) -> bool:
    """Fires a place's trigger once, on a random hero or on all, and returns whether it did.

    Every hero's `if` is tested before any effect runs, so that the first one paying for an inn shuts no one else out.
    """
    heroes, start, size = game.run.heroes_alive, list_start(game), 0
    first = 0 if trigger.all_allies or heroes == 0 else below(game, heroes)
    for slot in range(first, heroes if trigger.all_allies else min(first + 1, heroes)):
        if holds(game, trigger.condition, game.living[slot], game.living[slot]):
            game.living[start + size] = game.living[slot]
            size += 1
    if size == 0 or not holds(game, trigger.chance, game.living[start], game.living[start]):
        return False
    begin_use(game)
    for at in range(start, start + size):
        apply_effects(game, trigger.effects, game.living[at], game.living[at])
    return True

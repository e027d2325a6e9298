"""Triggers: a fighter's, a place's, and the world's `wiped`."""

from pegasus.engine.jit.marks import compiled, defines, inlined
from pegasus.engine.layout.codes import NONE, LogEvent, TriggerEvent
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import Trigger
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
from pegasus.engine.rules.statuses import end_status

_FIRST_HERO = 0


@defines(fire_triggers)
def _fire_triggers(game: Game, event: TriggerEvent, owner: int, other: int, amount: float) -> None:
    """The world's, the character's, its items', its statuses'."""
    rules, state = game.rules, game.fighters[owner]
    of_world = rules.hero_triggers if is_hero(game, owner) else rules.foe_triggers
    _fire_list(game, of_world + event, owner, other, amount, NONE, NONE)
    _fire_list(game, game.characters[state.character].triggers + event, owner, other, amount, NONE, NONE)
    for slot in range(rules.slots):
        item = game.worn[owner, slot]
        if item != NONE:
            _fire_list(game, game.items[item].triggers + event, owner, other, amount, item, NONE)
    for status in range(len(game.statuses) if state.statuses else 0):
        if game.bearings[owner, status].active:
            _fire_list(game, game.statuses[status].triggers + event, owner, other, amount, NONE, status)


@inlined
def _fire_list(game: Game, reaction: int, owner: int, other: int, amount: float, item: int, status: int) -> None:
    for trigger in game.triggers[game.reactions[reaction]]:
        _fire_one(game, trigger, owner, other, amount, item, status)


@compiled
def _fire_one(game: Game, trigger: Trigger, owner: int, other: int, amount: float, item: int, status: int) -> None:
    cause, state = game.run.cause, game.fighters[owner]
    if trigger.once != NONE and game.fired[owner, trigger.once] == state.stamp:
        return
    interrupt(game, trigger.locals)
    cause.trigger, cause.item, cause.status = trigger.label, item, status
    game.cells[game.rules.locals] = amount
    while (state.alive or _fires_for_the_dead(trigger.event)) and _passes(game, trigger, owner, other):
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
def _passes(game: Game, trigger: Trigger, owner: int, other: int) -> bool:
    return holds(game, trigger.condition, owner, other) and holds(game, trigger.chance, owner, other)


@defines(resolve_death)
def _resolve_death(game: Game, victim: int, killer: int, site: int) -> None:
    if killer != victim and has_triggers(game, TriggerEvent.KILL):
        fire_triggers(game, TriggerEvent.KILL, killer, victim, 0.0)
    if has_triggers(game, TriggerEvent.DEATH):
        fire_triggers(game, TriggerEvent.DEATH, victim, killer, 0.0)
    if game.fighters[victim].statuses:
        interrupt(game, 0)
        check_depth(game, site)  # one who was revived may die again of what a status takes back
        for status in range(len(game.statuses)):
            end_status(game, LogEvent.LAPSE, status, NONE, victim)
        resume(game, 0)


@compiled
def fire_for_each(game: Game, event: TriggerEvent, fighters: int) -> None:
    """For the living among the first so many. After a `<go>` only a battle that is won still has its due."""
    for fighter in range(fighters):
        if (goes_on(game) or event == TriggerEvent.BATTLE_WON) and game.fighters[fighter].alive:
            begin_step(game)
            fire_triggers(game, event, fighter, fighter, 0.0)


@inlined
def stands(game: Game) -> bool:
    """Whether the run goes on. Ask only between actions and triggers, since this is what fires `wiped`."""
    if game.run.heroes_alive == 0:
        _fire_wiped(game)
    return game.run.heroes_alive > 0


@inlined
def goes_on(game: Game) -> bool:
    """Whether the visit does."""
    return stands(game) and game.run.going == NONE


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
        run.noted = run.going != NONE  # then the conflict ended with the party dead, whatever came after
    run.defeated = run.heroes_alive == 0
    if not run.defeated:
        run.retries += 1
        record(game, LogEvent.RETRY, NONE, NONE)


@compiled
def fire_in_place(game: Game, triggers: Span) -> None:
    """A place's hazards or its rewards."""
    party = game.fighters[_FIRST_HERO].stamp
    for trigger in game.triggers[triggers]:
        if not goes_on(game) or (trigger.once != NONE and game.fired[_FIRST_HERO, trigger.once] == party):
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
def _fire_on_party(game: Game, trigger: Trigger) -> bool:
    """Returns whether it fired. All are tested before any is touched, so that paying for an inn shuts no one out."""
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

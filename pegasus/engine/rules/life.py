"""A fighter's life: damage and all that stands in its way, healing, death and revival."""

import math

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import LIFE, MAX_LIFE, NONE, BattleNote, HaltReason, LogEvent, TriggerEvent
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.rows import Span
from pegasus.engine.rules.causes import fire_triggers, halt, has_triggers, resolve_death
from pegasus.engine.rules.fighters import cell, is_hero, join_living, leave_living, value_of
from pegasus.engine.rules.formulas import evaluate, read
from pegasus.engine.rules.recording import record, record_amount, record_value
from pegasus.world.limits import EPSILON

UNTYPED = 0  # a blow's types are bits, and the strike has none


@inlined
def damage(game: Game, actor: int, target: int, amount: float, types: int, site: int) -> None:
    amount = max(amount, 0.0)
    if game.rules.defends:
        amount = _defend(game, actor, target, amount, types, site)
        if not game.fighters[target].alive:
            return
    life = value_of(game, target, LIFE)
    fatal = life - amount <= EPSILON
    removed = life if fatal else amount
    game.cells[cell(game, target, LIFE)] = life - removed
    game.fighters[target].taken += removed
    game.fighters[actor].dealt += removed if actor != target else 0.0
    record_value(game, LogEvent.DAMAGE, actor, target, LIFE, amount)
    if fatal or has_triggers(game, TriggerEvent.HIT) or has_triggers(game, TriggerEvent.HURT):
        resolve_blow(game, actor, target, amount, life, types, site)


@compiled
def _defend(game: Game, actor: int, target: int, amount: float, types: int, site: int) -> float:
    """Returns what is left of a blow after resistances, `damage-taken` and the `before-hurt` triggers."""
    run, blow = game.run, game.run.blow
    outer_types, outer_left, outer_depth = blow.types, blow.left, blow.shield_depth
    blow.types = types
    if types & game.rules.resisted_types:
        amount *= resistance(game, target, actor, types, NONE)
        if not math.isfinite(amount):
            halt(game, HaltReason.NOT_FINITE, site, 0, 0)
    if game.rules.sets_damage_taken:
        game.cells[game.rules.incoming] = amount
        amount = max(evaluate(game, game.rules.damage_taken, actor, target), 0.0)
    # The damage of a `before-hurt` trigger fires no other, or two such fighters would answer each other for ever.
    if has_triggers(game, TriggerEvent.BEFORE_HURT) and amount > 0 and not 0 < outer_depth == run.depth:
        blow.left, blow.shield_depth = amount, run.depth + 1
        fire_triggers(game, TriggerEvent.BEFORE_HURT, target, actor, amount)
        amount = blow.left
    blow.types, blow.left, blow.shield_depth = outer_types, outer_left, outer_depth
    return amount


@compiled
def resistance(game: Game, fighter: int, dealer: int, types: int, status: int) -> float:
    """Multiplies the fighter's `<resist>`s to these types of damage, or to this status."""
    state = game.fighters[fighter]
    factor = _factor_of(game, game.characters[state.character].resists, fighter, dealer, types, status)
    for slot in range(game.rules.slots):
        item = game.worn[fighter, slot]
        if item != NONE:
            factor *= _factor_of(game, game.items[item].resists, fighter, dealer, types, status)
    for borne in range(len(game.statuses) if state.statuses else 0):
        for _ in range(game.status_states[fighter, borne].stacks):
            factor *= _factor_of(game, game.statuses[borne].resists, fighter, dealer, types, status)
    return factor


@compiled
def _factor_of(game: Game, resists: Span, fighter: int, dealer: int, types: int, status: int) -> float:
    factor = 1.0
    for resist in game.resists[resists]:
        if resist.types & types or (status != NONE and resist.status == status):
            factor *= max(evaluate(game, resist.factor, fighter, dealer), 0.0)
    return factor


@inlined
def absorb(game: Game, owner: int, amount: float) -> None:
    blow = game.run.blow
    amount = blow.left if amount >= blow.left - EPSILON else amount
    if amount > 0:
        blow.left -= amount
        record_amount(game, LogEvent.ABSORB, NONE, owner, amount, math.nan)


@compiled
def resolve_blow(game: Game, actor: int, target: int, amount: float, life: float, types: int, site: int) -> None:
    """Runs what follows a blow to one who had that much `life`, or in a `simultaneous` action puts it off."""
    run = game.run
    if life - amount <= EPSILON:
        leave_living(game, target)
        record(game, LogEvent.DEATH, NONE, target)
    if run.puts_off_blows and run.depth == 0:
        if run.landed_blows == len(game.landed_blows):
            halt(game, HaltReason.TOO_MANY_EFFECTS, site, 0, 0)
        landed = game.landed_blows[run.landed_blows]
        run.landed_blows += 1
        landed.actor, landed.target, landed.amount = actor, target, amount
        landed.life, landed.types, landed.site = life, types, site
    else:
        _fire_for_blow(game, actor, target, amount, life, types, site)


@compiled
def resolve_landed_blows(game: Game) -> None:
    """Fires the triggers that a `simultaneous` action has put off."""
    run = game.run
    run.puts_off_blows = False
    for at in range(run.landed_blows):
        landed = game.landed_blows[at]
        _fire_for_blow(game, landed.actor, landed.target, landed.amount, landed.life, landed.types, landed.site)
    run.landed_blows = 0


@inlined
def _fire_for_blow(game: Game, actor: int, target: int, amount: float, life: float, types: int, site: int) -> None:
    """A trigger's own damage fires no `hit` or `hurt`, or they could loop for ever."""
    if game.rules.events and amount > 0 and game.run.cause.trigger == NONE:
        blow = game.run.blow
        outer_types, outer_overkill = blow.types, blow.overkill
        blow.types, blow.overkill = types, max(amount - life, 0.0)
        if actor != target and has_triggers(game, TriggerEvent.HIT):
            fire_triggers(game, TriggerEvent.HIT, actor, target, amount)
        if has_triggers(game, TriggerEvent.HURT):
            fire_triggers(game, TriggerEvent.HURT, target, actor, amount)
        blow.types, blow.overkill = outer_types, outer_overkill
    if life - amount <= EPSILON and (game.rules.events or game.fighters[target].statuses):
        resolve_death(game, target, actor, site)


@inlined
def heal(game: Game, actor: int, target: int, amount: float) -> None:
    life = value_of(game, target, LIFE)
    healed = max(life, min(life + amount, read(game, target, MAX_LIFE)))
    game.cells[cell(game, target, LIFE)] = healed
    record_value(game, LogEvent.HEAL, actor, target, LIFE, healed - life)


@inlined
def is_wounded(game: Game, fighter: int) -> bool:
    return value_of(game, fighter, LIFE) < read(game, fighter, MAX_LIFE) - EPSILON


@inlined
def revive(game: Game, actor: int, target: int, share: float, site: int) -> None:
    life = share * read(game, target, MAX_LIFE)
    if not math.isfinite(life):
        halt(game, HaltReason.NOT_FINITE, site, 0, 0)
    if life > EPSILON:
        game.cells[cell(game, target, LIFE)] = life
        game.notes[BattleNote.CLOCK, target], game.notes[BattleNote.GAUGE, target] = -math.inf, 0.0
        game.fighters[target].due = _is_later_in_phases(game, target)
        join_living(game, target)
        record_value(game, LogEvent.REVIVE, actor, target, LIFE, life)


@inlined
def _is_later_in_phases(game: Game, fighter: int) -> bool:
    """Only under `phases` does one who is revived still act in this round, if its place in the order is yet to come."""
    run = game.run
    if not (run.in_turn and game.places[run.here].in_phases):
        return False
    if is_hero(game, fighter) == is_hero(game, run.last_actor):
        return fighter > run.last_actor
    return is_hero(game, fighter) == run.foes_first

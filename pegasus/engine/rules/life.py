"""Changes a fighter's life and other attributes: damage, healing, death, revival and plain changes."""

import math

import numpy as np

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import LIFE, MAX_LIFE, NONE, BattleNote, HaltReason, LogEvent, TriggerEvent
from pegasus.engine.layout.game import Game
from pegasus.engine.rules.causes import fire_triggers, halt, has_triggers, resolve_death
from pegasus.engine.rules.fighters import cell, is_hero, leave_living, rejoin_living, value_of
from pegasus.engine.rules.formulas import evaluate
from pegasus.engine.rules.recording import record, record_value
from pegasus.world.limits import EPSILON


@inlined
def damage(game: Game, actor: int, target: int, amount: float, site: int) -> None:
    amount = max(amount, 0.0)
    if game.rules.resists:
        amount = _apply_resistance(game, actor, target, amount)
    life = value_of(game, target, LIFE)
    fatal = life - amount <= EPSILON
    removed = life if fatal else amount
    game.cells[cell(game, target, LIFE)] = life - removed
    game.fighters[target].taken += removed
    game.fighters[actor].dealt += removed if actor != target else 0.0
    record_value(game, LogEvent.DAMAGE, actor, target, LIFE, amount)
    if fatal or has_triggers(game, TriggerEvent.HIT) or has_triggers(game, TriggerEvent.HURT):
        _resolve_blow(game, actor, target, amount, fatal, site)


@compiled
def _apply_resistance(game: Game, actor: int, target: int, amount: float) -> float:
    game.cells[game.rules.incoming] = amount
    return max(evaluate(game, game.rules.damage_taken, actor, target), 0.0)


@compiled
def _resolve_blow(game: Game, actor: int, target: int, amount: float, fatal: bool, site: int) -> None:
    """Runs what follows damage. A trigger's own damage fires no `hit` or `hurt`, or they could loop for ever."""
    if fatal:
        _die(game, target)
    if amount > 0 and game.run.cause.trigger == NONE:
        if actor != target and has_triggers(game, TriggerEvent.HIT):
            fire_triggers(game, TriggerEvent.HIT, actor, target, amount)
        if has_triggers(game, TriggerEvent.HURT):
            fire_triggers(game, TriggerEvent.HURT, target, actor, amount)
    if fatal and (game.rules.events or game.fighters[target].statuses):
        resolve_death(game, target, actor, site)


@inlined
def _die(game: Game, fighter: int) -> None:
    leave_living(game, fighter)
    record(game, LogEvent.DEATH, NONE, fighter)


@inlined
def heal(game: Game, actor: int, target: int, amount: float) -> None:
    life = value_of(game, target, LIFE)
    healed = max(life, min(life + amount, value_of(game, target, MAX_LIFE)))
    game.cells[cell(game, target, LIFE)] = healed
    record_value(game, LogEvent.HEAL, actor, target, LIFE, healed - life)


@inlined
def is_wounded(game: Game, fighter: int) -> bool:
    return value_of(game, fighter, LIFE) < value_of(game, fighter, MAX_LIFE) - EPSILON


@inlined
def revive(game: Game, actor: int, target: int, share: float, site: int) -> None:
    life = share * value_of(game, target, MAX_LIFE)
    if not math.isfinite(life):
        halt(game, HaltReason.NOT_FINITE, site, 0, 0)
    if life > EPSILON:
        game.cells[cell(game, target, LIFE)] = life
        game.notes[BattleNote.CLOCK, target], game.notes[BattleNote.GAUGE, target] = -math.inf, 0.0
        rejoin_living(game, target)
        record_value(game, LogEvent.REVIVE, actor, target, LIFE, life)


@inlined
def change_attribute(
    game: Game, event: LogEvent, actor: int, target: int, attribute: int, amount: float, site: int
) -> None:
    """Adds to an attribute. Unlike healing, this may take life above `max_life`."""
    set_attribute(game, event, actor, target, attribute, value_of(game, target, attribute) + amount, amount, site)


@compiled
def set_attribute(
    game: Game, event: LogEvent, actor: int, target: int, attribute: int, value: float, amount: float, site: int
) -> None:
    """Sets an attribute to `value`, and records that it moved by `amount`. The life of the dead stays 0."""
    if attribute == LIFE and not game.fighters[target].alive:
        return
    if not math.isfinite(value):
        halt(game, HaltReason.NOT_FINITE, site, 0, 0)
    # Changes that cancel out must leave nothing: an attack of 1e-17 would strike, with its whole bonus.
    if abs(value - np.rint(value)) <= EPSILON:
        value = float(np.rint(value)) + 0.0
    fatal = attribute == LIFE and value <= 0
    game.cells[cell(game, target, attribute)] = 0.0 if fatal else value
    if is_shared(game, target, attribute):
        for member in range(len(game.party)):  # each member keeps a copy, so that reading it costs nothing more
            game.cells[cell(game, member, attribute)] = value
    if amount != 0:
        record_value(game, event, actor, target, attribute, amount)
    if fatal:
        _die(game, target)
        resolve_death(game, target, target if actor == NONE else actor, site)


@inlined
def is_shared(game: Game, fighter: int, attribute: int) -> bool:
    return game.attributes[attribute].shared and is_hero(game, fighter)

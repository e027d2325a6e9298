"""What actions and items do to a fighter."""

import math

import numpy as np

from pegasus.engine.native.marks import compiled, inlined
from pegasus.engine.rules.fighters import cell, is_hero, leave_living, value_of
from pegasus.engine.rules.formulas import evaluate, evaluate_count
from pegasus.engine.rules.halting import halt, heed_stop
from pegasus.engine.rules.recording import record, record_value
from pegasus.engine.tables.codes import LIFE, MAX_LIFE, NONE, EffectKind, Fault, Happening
from pegasus.engine.tables.level import Effect
from pegasus.engine.tables.rows import Span
from pegasus.engine.tables.state import Game
from pegasus.world.limits import EPSILON


@inlined
def apply_effects(game: Game, effects: Span, actor: int, target: int) -> None:
    for effect in game.effects[effects]:
        if not game.fighters[target].alive:
            return
        amount = evaluate(game, effect.amount, actor, target)
        if effect.kind == EffectKind.DAMAGE:
            _damage(game, actor, target, max(amount, 0.0))
        elif effect.kind == EffectKind.HEAL:
            _heal(game, actor, target, amount)
        else:
            _change(game, effect, actor, target, amount)


@compiled
def use_item(game: Game, item: int, fighter: int) -> None:
    heed_stop(game)
    game.run.item = item
    record(game, Happening.USE, fighter, NONE)
    apply_effects(game, game.items[item].effects, fighter, fighter)
    game.run.item = NONE


@inlined
def _damage(game: Game, actor: int, target: int, amount: float) -> None:
    life = value_of(game, target, LIFE)
    fatal = life - amount <= EPSILON
    removed = life if fatal else amount
    game.cells[cell(game, target, LIFE)] = life - removed
    game.fighters[target].taken += removed
    if actor != target:
        game.fighters[actor].dealt += removed
    record_value(game, Happening.DAMAGE, actor, target, LIFE, amount)
    if fatal:
        _die(game, target)


@compiled
def _heal(game: Game, actor: int, target: int, amount: float) -> None:
    life = value_of(game, target, LIFE)
    healed = max(life, min(life + amount, value_of(game, target, MAX_LIFE)))
    game.cells[cell(game, target, LIFE)] = healed
    record_value(game, Happening.HEAL, actor, target, LIFE, healed - life)


@compiled
def _change(game: Game, effect: Effect, actor: int, target: int, amount: float) -> None:
    run = game.run
    if effect.kind == EffectKind.TIMED_CHANGE:
        battles = evaluate_count(game, effect.battles, actor, target)
        if battles == 0:
            return
        if is_hero(game, target):  # a foe does not outlast its battle
            if run.timed == len(game.timed):
                halt(game, Fault.TOO_MANY_CHANGES, effect.battles.site, 0, 0)
            timed = game.timed[run.timed]
            run.timed += 1
            timed.fighter, timed.item, timed.attribute = target, run.item, effect.attribute
            timed.amount, timed.battles, timed.site = amount, battles, effect.amount.site
    shift(game, Happening.CHANGE, actor, target, effect.attribute, amount, effect.amount.site)


@compiled
def shift(game: Game, happening: Happening, actor: int, target: int, attribute: int, amount: float, site: int) -> None:
    """Adds to an attribute, capping nothing. The life of the dead stays 0."""
    if attribute == LIFE and not game.fighters[target].alive:
        return
    value = value_of(game, target, attribute) + amount
    if not math.isfinite(value):
        halt(game, Fault.NOT_FINITE, site, 0, 0)
    # Changes that cancel out must leave nothing: an attack of 1e-17 would strike, with its whole bonus.
    if abs(value - np.rint(value)) <= EPSILON:
        value = float(np.rint(value)) + 0.0
    fatal = attribute == LIFE and value <= 0
    game.cells[cell(game, target, attribute)] = 0.0 if fatal else value
    record_value(game, happening, actor, target, attribute, amount)
    if fatal:
        _die(game, target)


@compiled
def _die(game: Game, fighter: int) -> None:
    leave_living(game, fighter)
    record(game, Happening.DEATH, NONE, fighter)

"""Runs effects: whom an action or item can be aimed at, who gets each effect, and what the effect does."""

import math

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import NONE, Aim, EffectKind, LogEvent, Who
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import EffectRow
from pegasus.engine.layout.rows import Span
from pegasus.engine.rules.causes import count_effect, give, halt_if_stopped
from pegasus.engine.rules.fighters import end_of_side, first_of_side, is_hero, list_start, value_of
from pegasus.engine.rules.formulas import HUGE, evaluate, holds, read
from pegasus.engine.rules.life import change_attribute, damage, heal, is_shared, revive, set_attribute
from pegasus.engine.rules.recording import record_move
from pegasus.engine.rules.saving import is_save_or_restore, save_or_restore
from pegasus.engine.rules.statuses import apply_status, change_for_battles, end_status
from pegasus.world.limits import EPSILON


@inlined
def apply_effects_inline(game: Game, effects: Span, actor: int, target: int) -> None:
    """Runs a list of effects for one target. Only the hottest caller inlines it; the rest call `apply_effects`."""
    for row in range(effects.start, effects.end):
        effect = game.effects[row]
        count_effect(game, effect.amount.site)
        if not effect.plain:
            _apply_one(game, row, actor, target)
        elif game.fighters[target].alive:
            damage(game, actor, target, evaluate(game, effect.amount, actor, target), effect.amount.site)


@compiled
def apply_effects(game: Game, effects: Span, actor: int, target: int) -> None:
    halt_if_stopped(game)
    apply_effects_inline(game, effects, actor, target)


@compiled
def _apply_one(game: Game, row: int, actor: int, target: int) -> None:
    """Runs one effect for each fighter that its `who` names."""
    effect = game.effects[row]
    if effect.kind == EffectKind.LET:
        if not (effect.once and game.effect_stamps[row] == game.run.cause.use):
            game.effect_stamps[row] = game.run.cause.use
            game.cells[effect.ref] = evaluate(game, effect.amount, actor, target)
    elif effect.who == Who.TARGET or effect.who == Who.SELF:
        _apply_to_recipient(game, row, actor, target, target if effect.who == Who.TARGET else actor)
    else:
        heroes = is_hero(game, actor) == (effect.who == Who.ALLIES)
        for fighter in range(first_of_side(game, heroes), end_of_side(game, heroes)):
            if game.fighters[fighter].alive or effect.kind == EffectKind.REVIVE:
                _apply_to_recipient(game, row, actor, fighter, fighter)


@compiled
def _apply_to_recipient(game: Game, row: int, actor: int, target: int, recipient: int) -> None:
    """Runs an effect on one fighter, if it can reach that fighter and its `if` and `chance` hold."""
    effect, cause, state = game.effects[row], game.run.cause, game.fighters[recipient]
    shared = _is_change(effect) and is_shared(game, recipient, effect.ref)
    if shared:  # the party has one such value, which must not change once for each hero
        if game.effect_stamps[row] == cause.round:
            return
    elif effect.kind == EffectKind.REVIVE:
        if state.alive or not game.characters[state.character].fights:
            return
    elif (
        not state.alive
        and effect.kind != EffectKind.GIVE
        and effect.kind != EffectKind.GO
        and not is_save_or_restore(effect.kind)
    ):
        return
    if not holds(game, effect.condition, actor, target):
        return
    if shared:
        game.effect_stamps[row] = cause.round
    if holds(game, effect.chance, actor, target):
        _carry_out(game, effect, actor, target, recipient)


@inlined
def _is_change(effect: EffectRow) -> bool:
    return effect.kind == EffectKind.CHANGE or effect.kind == EffectKind.TIMED_CHANGE or effect.kind == EffectKind.SET


@inlined
def _carry_out(game: Game, effect: EffectRow, actor: int, target: int, recipient: int) -> None:
    kind, amount, site = effect.kind, evaluate(game, effect.amount, actor, target), effect.amount.site
    if kind == EffectKind.DAMAGE:
        damage(game, actor, recipient, amount, site)
    elif kind == EffectKind.HEAL:
        heal(game, actor, recipient, amount)
    elif kind == EffectKind.CHANGE:
        change_attribute(game, LogEvent.CHANGE, actor, recipient, effect.ref, amount, site)
    elif kind == EffectKind.TIMED_CHANGE:
        change_for_battles(game, effect, actor, target, recipient, amount)
    elif kind == EffectKind.SET:
        now = read(game, recipient, effect.ref)
        rolled = now - value_of(game, recipient, effect.ref)  # the part that a live attribute's formula gives
        set_attribute(game, LogEvent.CHANGE, actor, recipient, effect.ref, amount - rolled, amount - now, site)
    elif kind == EffectKind.APPLY:
        apply_status(game, effect.ref, actor, recipient)
    elif kind == EffectKind.CURE:
        end_status(game, LogEvent.CURE, effect.ref, actor, recipient)
    elif kind == EffectKind.REVIVE:
        revive(game, actor, recipient, amount, site)
    elif kind == EffectKind.GIVE:
        give(game, effect.ref, int(math.copysign(min(abs(amount) + EPSILON, HUGE), amount)), site)
    elif is_save_or_restore(kind):
        save_or_restore(game, kind)
    else:
        _go(game, actor, game.run.previous if effect.ref == NONE else effect.ref)


@inlined
def _go(game: Game, actor: int, to: int) -> None:
    if to != NONE and to != game.run.destination and not game.run.restoring:  # at the start there is nowhere to flee
        game.run.destination = to
        record_move(game, LogEvent.GO, actor, to)


@inlined
def is_hostile(aim: int) -> bool:
    return aim == Aim.ENEMY or aim == Aim.ALL_ENEMIES


@inlined
def is_area(aim: int) -> bool:
    return aim == Aim.ALL_ENEMIES or aim == Aim.ALL_ALLIES


@compiled
def list_candidates(game: Game, aim: int, me: int) -> int:
    """Lists whom `me` can aim at, in `game.living` from `list_start`, and returns how many there are."""
    start, size = list_start(game), 0
    if aim == Aim.SELF:
        game.living[start] = me
        return 1
    heroes = is_hero(game, me) != is_hostile(aim)
    for fighter in range(first_of_side(game, heroes), end_of_side(game, heroes)):
        state = game.fighters[fighter]
        if state.alive != (aim == Aim.DEAD_ALLY) and game.characters[state.character].fights:
            game.living[start + size] = fighter
            size += 1
    return size


@compiled
def affect_listed(game: Game, effects: Span, actor: int, size: int) -> None:
    """Runs the effects for each listed fighter who still lives. Without an actor, each acts on itself."""
    start = list_start(game)
    for at in range(start, start + size):
        target = game.living[at]
        if game.fighters[target].alive:
            apply_effects(game, effects, target if actor == NONE else actor, target)

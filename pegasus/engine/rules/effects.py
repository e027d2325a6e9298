"""Runs effects: whom an action or item can be aimed at, who gets each effect, and what the effect does."""

import math

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import NONE, Aim, EffectKind, LogEvent, Who
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import EffectRow
from pegasus.engine.layout.rows import Span
from pegasus.engine.rules.causes import count_effect, give, halt_if_stopped, join, leave, summon
from pegasus.engine.rules.changes import change_attribute, change_for_battles, is_shared, replace_attribute
from pegasus.engine.rules.dice import below
from pegasus.engine.rules.fighters import end_of_side, first_of_side, is_hero, list_start
from pegasus.engine.rules.formulas import HUGE, evaluate, holds
from pegasus.engine.rules.life import absorb, damage, heal, revive
from pegasus.engine.rules.recording import record, record_move
from pegasus.engine.rules.saving import is_save_or_restore, save_or_restore
from pegasus.engine.rules.statuses import apply_status, end_status, takes_hold
from pegasus.world.limits import EPSILON


@inlined
def apply_effects_inline(game: Game, effects: Span, actor: int, target: int) -> None:
    """Runs a list of effects for one target. Only the hottest caller inlines it; the rest call `apply_effects`."""
    for row in range(effects.start, effects.end):
        effect = game.effects[row]
        count_effect(game, effect.amount.site)
        if effect.plain:
            if game.fighters[target].alive:
                amount = evaluate(game, effect.amount, actor, target)
                damage(game, actor, target, amount, effect.ref, effect.amount.site)
        elif effect.kind < EffectKind.STOP:
            _apply_one(game, row, actor, target)
        elif effect.kind == EffectKind.REDIRECT:
            aimed_at, target = target, _redirect(game, effect, actor, target)
            if target != aimed_at:
                record(game, LogEvent.REDIRECT, aimed_at, target)
        elif _passes(game, effect, actor, target):
            if effect.kind == EffectKind.STOP:
                break
            actor, target = target, actor
            record(game, LogEvent.SWAP, actor, target)


@compiled
def _passes(game: Game, effect: EffectRow, actor: int, target: int) -> bool:
    return holds(game, effect.condition, actor, target) and holds(game, effect.chance, actor, target)


@compiled
def _redirect(game: Game, effect: EffectRow, actor: int, target: int) -> int:
    """Returns the first living fighter that the effect's `who` names and that passes, or else the present target."""
    if effect.who == Who.SELF:
        return actor if _passes(game, effect, actor, target) else target
    heroes = is_hero(game, actor) == (effect.who == Who.ALLIES)
    for fighter in range(first_of_side(game, heroes), end_of_side(game, heroes)):
        if game.fighters[fighter].alive and _passes(game, effect, actor, fighter):
            return fighter
    return target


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
        if state.alive or state.gone or not game.characters[state.character].fights:
            return
    elif not (state.alive or effect.reaches_the_dead):
        return
    if not holds(game, effect.condition, actor, target):
        return
    if shared:
        game.effect_stamps[row] = cause.round
    if holds(game, effect.chance, actor, target):
        _carry_out(game, effect, actor, target, recipient)


@inlined
def _is_change(effect: EffectRow) -> bool:
    kind = effect.kind
    return EffectKind.CHANGE <= kind <= EffectKind.SET or kind == EffectKind.MULTIPLY


@inlined
def _carry_out(game: Game, effect: EffectRow, actor: int, target: int, recipient: int) -> None:
    kind, amount, site = effect.kind, evaluate(game, effect.amount, actor, target), effect.amount.site
    if kind == EffectKind.DAMAGE:
        credited = game.run.cause.credited
        damage(game, actor if credited == NONE else credited, recipient, amount, effect.ref, site)
    elif kind == EffectKind.HEAL:
        heal(game, actor, recipient, amount)
    elif kind == EffectKind.CHANGE:
        change_attribute(game, LogEvent.CHANGE, actor, recipient, effect.ref, amount, site)
    elif kind == EffectKind.TIMED_CHANGE:
        change_for_battles(game, effect, actor, target, recipient, amount)
    elif kind == EffectKind.SET or kind == EffectKind.MULTIPLY:
        replace_attribute(game, effect, actor, recipient, amount)
    elif kind == EffectKind.APPLY:
        if not game.statuses[effect.ref].resisted or takes_hold(game, effect.ref, actor, recipient, amount):
            apply_status(game, effect.ref, actor, recipient)
    elif kind == EffectKind.CURE:
        end_status(game, LogEvent.CURE, effect.ref, actor, recipient)
    elif kind == EffectKind.REVIVE:
        revive(game, actor, recipient, amount, site)
    elif kind == EffectKind.GIVE:
        give(game, effect.ref, int(math.copysign(min(abs(amount) + EPSILON, HUGE), amount)), site)
    elif is_save_or_restore(kind):
        save_or_restore(game, kind)
    elif kind == EffectKind.ABSORB:
        absorb(game, recipient, amount)
    elif kind == EffectKind.SUMMON:
        summon(game, effect.ref, int(min(max(amount + EPSILON, 0.0), HUGE)), recipient, site)
    elif kind == EffectKind.JOIN:
        join(game, effect.ref, site)
    elif kind == EffectKind.LEAVE:
        leave(game, recipient, site)
    else:
        _go(game, actor, game.run.previous if effect.ref == NONE else effect.ref)


@inlined
def _go(game: Game, actor: int, to: int) -> None:
    if to != NONE and to != game.run.destination and not game.run.restoring:  # at the start there is nowhere to flee
        game.run.destination = to
        record_move(game, LogEvent.GO, actor, to)


@inlined
def is_hostile(aim: int) -> bool:
    return aim == Aim.ENEMY or aim == Aim.ALL_ENEMIES or aim == Aim.RANDOM_ENEMY


@inlined
def is_random(aim: int) -> bool:
    return aim == Aim.RANDOM_ENEMY or aim == Aim.RANDOM_ALLY


@inlined
def is_unchosen(aim: int) -> bool:
    """Whether nobody chooses a target, since it reaches a whole side or is drawn at random."""
    return not (aim == Aim.ENEMY or aim == Aim.ALLY or aim == Aim.DEAD_ALLY or aim == Aim.ANY_ALLY or aim == Aim.SELF)


@inlined
def is_candidate(game: Game, aim: int, fighter: int) -> bool:
    """Whether the fighter is alive, dead or either, as the aim asks."""
    state = game.fighters[fighter]
    if aim == Aim.DEAD_ALLY or aim == Aim.ALL_DEAD_ALLIES:
        return not (state.alive or state.gone) and game.characters[state.character].fights
    if aim == Aim.ANY_ALLY or aim == Aim.WHOLE_SIDE:
        return not state.gone and game.characters[state.character].fights
    return state.alive


@compiled
def list_candidates(game: Game, aim: int, me: int) -> int:
    """Lists whom `me` can aim at, in `game.living` from `list_start`, and returns how many there are."""
    start, size = list_start(game), 0
    if aim == Aim.SELF:
        game.living[start] = me
        return 1
    if aim == Aim.EVERYONE:
        for slot in range(game.run.alive):
            game.living[start + slot] = game.living[slot]
        return game.run.alive
    heroes = is_hero(game, me) != is_hostile(aim)
    for fighter in range(first_of_side(game, heroes), end_of_side(game, heroes)):
        if is_candidate(game, aim, fighter):
            game.living[start + size] = fighter
            size += 1
    return size


@inlined
def draw_listed(game: Game, start: int, size: int) -> int:
    return game.living[start + below(game, size)]


@compiled
def affect_listed(game: Game, effects: Span, aim: int, actor: int, size: int) -> None:
    """Runs the effects for each listed fighter who is still a candidate. Without an actor, each acts on itself."""
    start = list_start(game)
    for at in range(start, start + size):
        target = game.living[at]
        if is_candidate(game, aim, target):
            apply_effects(game, effects, target if actor == NONE else actor, target)

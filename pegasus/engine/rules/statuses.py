"""What wears off: statuses, timed changes, and the changes that hold while a status or a worn item does."""

import math

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import LIFE, NONE, HaltReason, LogEvent
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import EffectRow
from pegasus.engine.layout.rows import Span
from pegasus.engine.rules.causes import count_effect, halt, turn_stamp
from pegasus.engine.rules.fighters import is_hero
from pegasus.engine.rules.formulas import evaluate, evaluate_count, holds
from pegasus.engine.rules.life import change_attribute
from pegasus.engine.rules.recording import record_value


@compiled
def apply_status(game: Game, status: int, actor: int, bearer: int) -> None:
    """Gives the bearer a status, or renews the duration of one that it has."""
    run, kind, state = game.run, game.statuses[status], game.status_states[bearer, status]
    turns = evaluate_count(game, kind.turns, bearer, bearer)
    battles = evaluate_count(game, kind.battles, bearer, bearer)
    if turns == 0 or battles == 0:
        return
    state.turns, state.battles, state.applied_in, state.since = turns, battles, turn_stamp(game), run.battles
    outer, run.cause.status = run.cause.status, status
    record_value(game, LogEvent.APPLY, actor, bearer, NONE, turns if kind.counts_turns else math.nan)
    if not state.active:
        _set_active(game, status, bearer, True)
        apply_held_changes(game, kind.changes, bearer, kind.held)
    run.cause.status = outer


@compiled
def end_status(game: Game, event: LogEvent, status: int, actor: int, bearer: int) -> None:
    if not game.status_states[bearer, status].active:
        return
    cause, kind = game.run.cause, game.statuses[status]
    outer, cause.status = cause.status, status
    _set_active(game, status, bearer, False)
    record_value(game, event, actor, bearer, NONE, math.nan)
    take_back_life(game, kind.changes, bearer, undo_held_changes(game, kind.changes, bearer, kind.held))
    cause.status = outer


@inlined
def _set_active(game: Game, status: int, bearer: int, active: bool) -> None:
    game.status_states[bearer, status].active = active
    state, step = game.fighters[bearer], 1 if active else -1
    state.statuses += step
    state.stuns += step * game.statuses[status].skips_turn


@compiled
def count_down_turn(game: Game, bearer: int) -> None:
    """Counts a turn off the bearer's statuses as its turn ends, except those applied in this very turn."""
    for status in range(len(game.statuses)):
        state = game.status_states[bearer, status]
        if state.active and game.statuses[status].counts_turns and state.applied_in != turn_stamp(game):
            state.turns -= 1
            if state.turns == 0:
                end_status(game, LogEvent.LAPSE, status, NONE, bearer)


@compiled
def count_down_battle(game: Game, bearer: int, lasting: bool) -> None:
    """Counts a battle off the statuses that have `battles` if `lasting`, or else off those that end with a battle.

    A status that was applied after the battle ended is left alone.
    """
    for status in range(len(game.statuses)):
        state = game.status_states[bearer, status]
        if state.active and game.statuses[status].counts_battles == lasting and state.since < game.run.battles:
            state.battles -= 1
            if state.battles == 0:
                end_status(game, LogEvent.LAPSE, status, NONE, bearer)


@inlined
def change_for_battles(game: Game, effect: EffectRow, actor: int, target: int, recipient: int, amount: float) -> None:
    """Makes a change, and lists it to be taken back after its number of battles."""
    run, battles = game.run, evaluate_count(game, effect.battles, actor, target)
    if battles == 0:
        return
    if is_hero(game, recipient):  # a foe does not outlast its battle, so its changes need no taking back
        if run.timed_changes == len(game.timed_changes):
            halt(game, HaltReason.TOO_MANY_CHANGES, effect.battles.site, 0, 0)
        timed = game.timed_changes[run.timed_changes]
        run.timed_changes += 1
        timed.fighter, timed.attribute, timed.amount, timed.site = recipient, effect.ref, amount, effect.amount.site
        timed.action, timed.item, timed.battles, timed.since = run.cause.action, run.cause.item, battles, run.battles
    change_attribute(game, LogEvent.CHANGE, actor, recipient, effect.ref, amount, effect.amount.site)


@compiled
def apply_held_changes(game: Game, changes: Span, fighter: int, column: int) -> None:
    """Rolls and makes the changes, with life last since that may kill. `game.held_changes` keeps them from `column`."""
    life = 0.0
    for at in range(changes.end - changes.start):
        change, amount = game.effects[changes.start + at], 0.0
        count_effect(game, change.amount.site)
        if holds(game, change.condition, fighter, fighter) and holds(game, change.chance, fighter, fighter):
            amount = evaluate(game, change.amount, fighter, fighter)
        game.held_changes[fighter, column + at] = amount
        if change.ref == LIFE:
            life += amount
        elif amount != 0:
            change_attribute(game, LogEvent.CHANGE, fighter, fighter, change.ref, amount, change.amount.site)
    if life != 0:
        change_attribute(game, LogEvent.CHANGE, fighter, fighter, LIFE, life, game.effects[changes.start].amount.site)


@inlined
def take_back_life(game: Game, changes: Span, fighter: int, life: float) -> None:
    if life != 0:
        change_attribute(game, LogEvent.EXPIRE, NONE, fighter, LIFE, -life, game.effects[changes.start].amount.site)


@compiled
def undo_held_changes(game: Game, changes: Span, fighter: int, column: int) -> float:
    """Takes the held changes back, except the life, which it returns for `take_back_life`.

    Taking life back may kill, and so set off any trigger, so the caller chooses when it happens.
    """
    life = 0.0
    for at in range(changes.end - changes.start):
        change, amount = game.effects[changes.start + at], game.held_changes[fighter, column + at]
        if change.ref == LIFE:
            life += amount
        elif amount != 0:
            change_attribute(game, LogEvent.EXPIRE, NONE, fighter, change.ref, -amount, change.amount.site)
    return life

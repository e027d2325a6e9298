"""Changes a fighter's attributes: for good, or only for as long as a status, a worn item or some battles last.

An attribute's cell holds the sum of its first value and all changes. `formulas.read` applies its factors and bounds.
"""

import math

import numpy as np

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import LIFE, NONE, EffectKind, HaltReason, LogEvent
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import EffectRow
from pegasus.engine.layout.rows import Span
from pegasus.engine.rules.causes import count_effect, halt
from pegasus.engine.rules.fighters import cell, is_hero, value_of
from pegasus.engine.rules.formulas import evaluate, evaluate_count, holds, read_sum
from pegasus.engine.rules.life import UNTYPED, resolve_blow
from pegasus.engine.rules.recording import read_for_output, record_value
from pegasus.world.limits import EPSILON


@inlined
def change_attribute(
    game: Game, event: LogEvent, actor: int, target: int, attribute: int, amount: float, site: int
) -> None:
    """Adds to an attribute for good. Unlike healing, this may take life above `max_life`."""
    value = value_of(game, target, attribute) + amount
    if game.attributes[attribute].bounded:
        before = _within_bounds(game, target, attribute, value_of(game, target, attribute))
        value = _within_bounds(game, target, attribute, before + amount)
        amount = value - before
    set_attribute(game, event, actor, target, attribute, value, amount, site)


@compiled
def replace_attribute(game: Game, effect: EffectRow, actor: int, target: int, amount: float) -> None:
    """Sets an attribute to `amount`, or multiplies it by that once."""
    attribute, now = effect.ref, read_sum(game, target, effect.ref)
    rolled = now - value_of(game, target, attribute)  # the part that a live attribute's formula gives
    now = _within_bounds(game, target, attribute, now)
    value = _within_bounds(game, target, attribute, now * amount if effect.kind == EffectKind.MULTIPLY else amount)
    set_attribute(game, LogEvent.CHANGE, actor, target, attribute, value - rolled, value - now, effect.amount.site)


@compiled
def change_for_now(
    game: Game, event: LogEvent, actor: int, target: int, attribute: int, amount: float, site: int
) -> None:
    """Makes a change that will be taken back, or takes one back. No bound may cut it, or the two would not cancel."""
    value = value_of(game, target, attribute)
    if game.attributes[attribute].bounded:
        value = _within_bounds(game, target, attribute, value)
        game.modifiers[_owner(game, target, attribute), attribute].passing += amount
    set_attribute(game, event, actor, target, attribute, value + amount, amount, site)


@compiled
def _within_bounds(game: Game, fighter: int, attribute: int, value: float) -> float:
    """Keeps a cell's value within the attribute's bounds, widened by the changes that will be taken back."""
    kind = game.attributes[attribute]
    if not kind.bounded:
        return value
    passing = game.modifiers[_owner(game, fighter, attribute), attribute].passing
    low = evaluate(game, kind.low, fighter, fighter) + min(passing, 0.0)
    return min(max(value, low), evaluate(game, kind.high, fighter, fighter) + max(passing, 0.0))


@compiled
def start_within_bounds(game: Game, fighter: int) -> None:
    for attribute in range(game.rules.attributes):
        value = _within_bounds(game, fighter, attribute, value_of(game, fighter, attribute))
        game.cells[cell(game, fighter, attribute)] = value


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
        for member in range(game.run.party_end):  # each member keeps a copy, so that reading it costs nothing more
            game.cells[cell(game, member, attribute)] = value
    if amount != 0:
        record_value(game, event, actor, target, attribute, amount)
    if fatal:
        resolve_blow(game, target if actor == NONE else actor, target, 0.0, 0.0, UNTYPED, site)


@inlined
def is_shared(game: Game, fighter: int, attribute: int) -> bool:
    return game.attributes[attribute].shared and is_hero(game, fighter)


@inlined
def _owner(game: Game, fighter: int, attribute: int) -> int:
    """The first hero keeps the books of what the party shares."""
    return 0 if is_shared(game, fighter, attribute) else fighter


@inlined
def change_for_battles(game: Game, effect: EffectRow, actor: int, target: int, recipient: int, amount: float) -> None:
    """Makes a change, and lists it to be taken back after its number of battles."""
    run, battles = game.run, evaluate_count(game, effect.battles, actor, target)
    if battles == 0:
        return
    # Foes and the summoned do not outlast their battle, so their own changes need no taking back.
    owner = recipient if recipient < game.rules.members else _owner(game, recipient, effect.ref)
    if owner < game.rules.members:
        if run.timed_changes == len(game.timed_changes):
            halt(game, HaltReason.TOO_MANY_CHANGES, effect.battles.site, 0, 0)
        timed = game.timed_changes[run.timed_changes]
        run.timed_changes += 1
        timed.fighter, timed.attribute, timed.amount, timed.site = owner, effect.ref, amount, effect.amount.site
        timed.action, timed.item, timed.battles, timed.since = run.cause.action, run.cause.item, battles, run.battles
    change_for_now(game, LogEvent.CHANGE, actor, recipient, effect.ref, amount, effect.amount.site)


@compiled
def apply_held_changes(game: Game, changes: Span, fighter: int, column: int) -> None:
    """Rolls and makes the changes, with life last since that may kill. `game.held_changes` keeps them from `column`."""
    life = 0.0
    for at in range(changes.end - changes.start):
        change = game.effects[changes.start + at]
        amount = 1.0 if change.kind == EffectKind.MULTIPLY else 0.0
        count_effect(game, change.amount.site)
        if holds(game, change.condition, fighter, fighter) and holds(game, change.chance, fighter, fighter):
            amount = evaluate(game, change.amount, fighter, fighter)
        game.held_changes[fighter, column + at] = amount
        if change.kind == EffectKind.MULTIPLY:
            _hold_factor(game, change, fighter, amount, True)
        elif change.ref == LIFE:
            life += amount
        elif amount != 0:
            change_for_now(game, LogEvent.CHANGE, fighter, fighter, change.ref, amount, change.amount.site)
    if life != 0:
        change_for_now(game, LogEvent.CHANGE, fighter, fighter, LIFE, life, game.effects[changes.start].amount.site)


@inlined
def take_back_life(game: Game, changes: Span, fighter: int, life: float) -> None:
    if life != 0:
        change_for_now(game, LogEvent.EXPIRE, NONE, fighter, LIFE, -life, game.effects[changes.start].amount.site)


@compiled
def undo_held_changes(game: Game, changes: Span, fighter: int, column: int) -> float:
    """Takes the held changes back, except the life, which it returns for `take_back_life`.

    Taking life back may kill, and so set off any trigger, so the caller chooses when it happens.
    """
    life = 0.0
    for at in range(changes.end - changes.start):
        change, amount = game.effects[changes.start + at], game.held_changes[fighter, column + at]
        if change.kind == EffectKind.MULTIPLY:
            _hold_factor(game, change, fighter, amount, False)
        elif change.ref == LIFE:
            life += amount
        elif amount != 0:
            change_for_now(game, LogEvent.EXPIRE, NONE, fighter, change.ref, -amount, change.amount.site)
    return life


@compiled
def _hold_factor(game: Game, change: EffectRow, fighter: int, factor: float, starts: bool) -> None:
    """Puts a factor into force, or takes it out. Factors of 0 are counted apart, since dividing cannot undo them."""
    modifiers, step = game.modifiers[fighter, change.ref], 1 if starts else -1
    before = read_for_output(game, fighter, change.ref) if game.run.recording else 0.0
    if factor == 0:
        modifiers.zeros += step
    else:
        modifiers.factors += step
        product = modifiers.product * factor if starts else modifiers.product / factor
        modifiers.product = product if modifiers.factors else 1.0
    if not math.isfinite(modifiers.product):
        halt(game, HaltReason.NOT_FINITE, change.amount.site, 0, 0)
    moved = read_for_output(game, fighter, change.ref) - before if game.run.recording else 0.0
    if abs(moved) > 0:
        event = LogEvent.CHANGE if starts else LogEvent.EXPIRE
        record_value(game, event, fighter if starts else NONE, fighter, change.ref, moved)

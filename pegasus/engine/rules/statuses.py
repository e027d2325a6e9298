"""Statuses: applying them, counting their durations down, and ending them.

A fighter has a slot for each stack that it may bear of a status. A stack keeps its slot until it ends.
"""

import math

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import NONE, Duration, LogEvent
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import StatusRow
from pegasus.engine.layout.state import StackState
from pegasus.engine.rules.causes import new_stamp, turn_stamp
from pegasus.engine.rules.changes import apply_held_changes, take_back_life, undo_held_changes
from pegasus.engine.rules.dice import fraction
from pegasus.engine.rules.formulas import evaluate_count
from pegasus.engine.rules.life import resistance
from pegasus.engine.rules.recording import record, record_amount


@compiled
def takes_hold(game: Game, status: int, actor: int, bearer: int, share: float) -> bool:
    """Rolls for a status that someone may resist. `share` is the `chance` of its `<apply>`."""
    roll = fraction(game)
    if roll < share * resistance(game, bearer, actor, 0, status):
        return True
    if roll < share:
        outer, game.run.cause.status = game.run.cause.status, status
        record(game, LogEvent.RESIST, actor, bearer)
        game.run.cause.status = outer
    return False


@compiled
def apply_status(game: Game, status: int, actor: int, bearer: int) -> None:
    """Gives the bearer one more stack of a status or, if it has all that it may, renews the oldest."""
    run, kind, state = game.run, game.statuses[status], game.status_states[bearer, status]
    turns = evaluate_count(game, kind.turns, bearer, bearer)
    battles = evaluate_count(game, kind.battles, bearer, bearer)
    rounds = evaluate_count(game, kind.rounds, bearer, bearer)
    if turns == 0 or battles == 0 or rounds == 0 or kind.stacks == 0:
        return
    is_new = state.stacks < kind.stacks
    slot = _free_slot(game, status, bearer) if is_new else _oldest_slot(game, status, bearer)
    stack = game.stack_states[bearer, kind.first_stack + slot]
    stack.turns, stack.rounds, stack.battles, stack.renewed = turns, rounds, battles, new_stamp(game)
    stack.turn_applied, stack.rounds_before, stack.battles_before = turn_stamp(game), run.rounds, run.battles
    stack.applier, stack.applier_stamp = actor, game.fighters[actor].stamp
    game.status_counts[status].applied += 1
    if is_new:
        stack.gained, state.slots = stack.renewed, max(state.slots, slot + 1)
        _count_stack(game, status, bearer, 1)
    outer, run.cause.status = run.cause.status, status
    lasts = turns if kind.durations & Duration.TURNS else rounds if kind.durations & Duration.ROUNDS else math.nan
    record_amount(game, LogEvent.APPLY, actor, bearer, lasts, state.stacks if kind.stacks > 1 else math.nan)
    if is_new:
        apply_held_changes(game, kind.changes, bearer, _first_held(kind, slot))
    run.cause.status = outer


@inlined
def _free_slot(game: Game, status: int, bearer: int) -> int:
    first, slots = game.statuses[status].first_stack, game.status_states[bearer, status].slots
    for slot in range(slots):
        if not game.stack_states[bearer, first + slot].gained:
            return slot
    return slots


@inlined
def _oldest_slot(game: Game, status: int, bearer: int) -> int:
    first, oldest = game.statuses[status].first_stack, 0
    for slot in range(1, game.statuses[status].stacks):
        if game.stack_states[bearer, first + slot].renewed < game.stack_states[bearer, first + oldest].renewed:
            oldest = slot
    return oldest


@inlined
def _first_held(kind: StatusRow, slot: int) -> int:
    return kind.held + slot * (kind.changes.end - kind.changes.start)


@inlined
def _count_stack(game: Game, status: int, bearer: int, step: int) -> None:
    kind, state, fighter = game.statuses[status], game.status_states[bearer, status], game.fighters[bearer]
    state.stacks += step
    if state.stacks == 0:
        state.slots = 0
    fighter.statuses += step
    fighter.stuns += step * kind.skips_turn
    fighter.listed_cans += step * kind.has_cans
    fighter.only_strikes = False
    if step > 0 and kind.forced_cans.start < kind.forced_cans.end:
        fighter.newly_forced = True


@compiled
def end_status(game: Game, event: LogEvent, status: int, actor: int, bearer: int) -> None:
    """Ends every stack, with one event for them all."""
    state = game.status_states[bearer, status]
    for slot in range(state.slots):
        if game.stack_states[bearer, game.statuses[status].first_stack + slot].gained:
            _end_stack(game, event, status, slot, actor, bearer, state.stacks == 1)


@inlined
def end_statuses(game: Game, bearer: int) -> None:
    for status in range(len(game.statuses)):
        if game.status_states[bearer, status].stacks:
            end_status(game, LogEvent.LAPSE, status, NONE, bearer)


@compiled
def _end_stack(game: Game, event: LogEvent, status: int, slot: int, actor: int, bearer: int, is_told: bool) -> None:
    cause, kind = game.run.cause, game.statuses[status]
    outer, cause.status = cause.status, status
    game.stack_states[bearer, kind.first_stack + slot].gained = 0
    _count_stack(game, status, bearer, -1)
    if is_told:
        left = game.status_states[bearer, status].stacks if kind.stacks > 1 else math.nan
        record_amount(game, event, actor, bearer, math.nan, left)
    take_back_life(game, kind.changes, bearer, undo_held_changes(game, kind.changes, bearer, _first_held(kind, slot)))
    cause.status = outer


@compiled
def count_down(game: Game, bearer: int, duration: Duration) -> None:
    """Counts a turn, a round or a battle off the bearer's statuses that last so long, and ends those that run out."""
    for status in range(len(game.statuses)):
        kind, slots = game.statuses[status], game.status_states[bearer, status].slots
        for slot in range(slots if slots and kind.durations & duration else 0):
            stack = game.stack_states[bearer, kind.first_stack + slot]
            if stack.gained and _runs_out(game, stack, duration):
                _end_stack(game, LogEvent.LAPSE, status, slot, NONE, bearer, True)


@inlined
def _runs_out(game: Game, stack: StackState, duration: Duration) -> bool:
    """A stack does not count the turn in which it was applied, nor a round or a battle that had already ended."""
    if duration == Duration.TURNS:
        stack.turns -= stack.turn_applied != turn_stamp(game)
        return stack.turns == 0
    if duration == Duration.ROUNDS:
        stack.rounds -= stack.rounds_before < game.run.rounds
        return stack.rounds == 0
    stack.battles -= stack.battles_before < game.run.battles
    return stack.battles == 0


@inlined
def count_turn_under_statuses(game: Game, bearer: int) -> None:
    for status in range(len(game.statuses)):
        game.status_counts[status].turns += game.status_states[bearer, status].stacks > 0


@inlined
def credited_with(game: Game, stack: StackState) -> int:
    """Returns who applied the stack, or `NONE` if that one is no longer here, alive or dead."""
    applier = game.fighters[stack.applier]
    is_here = stack.applier < game.run.fighters and applier.stamp == stack.applier_stamp and not applier.gone
    return stack.applier if is_here else NONE

"""Evaluates formulas, by running the bytecode that `layout/bytecode.py` assembled."""

import math

import numpy as np

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import NONE, BattleNote, Group, HaltReason, Op, RunMeasure, Who, Whose
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import Code, Instruction, Operand
from pegasus.engine.rules.causes import halt, halt_if_stopped
from pegasus.engine.rules.dice import fraction
from pegasus.engine.rules.fighters import cell, is_hero, side_size, side_start, value_of
from pegasus.engine.rules.pools import roll_pool
from pegasus.world.limits import DICE, EPSILON

HUGE = 1e15  # a count that is past every limit, and still safe to turn into an integer


@inlined
def evaluate(game: Game, formula: Code, me: int, target: int) -> float:
    """`me` and `target` are the fighters that the formula reads as `self` and `target`."""
    if formula.start == formula.end:
        return game.cells[formula.cell + me * formula.per_self + target * formula.per_target]
    return _execute(game, formula, me, target)


@inlined
def holds(game: Game, condition: Code, me: int, target: int) -> bool:
    return evaluate(game, condition, me, target) > 0


@inlined
def evaluate_count(game: Game, formula: Code, me: int, target: int) -> int:
    """Rounds down, to at least 0. `100 * 29%` gives 29, though as a float it falls just short."""
    return int(min(max(evaluate(game, formula, me, target) + EPSILON, 0.0), HUGE))


@inlined
def read(game: Game, fighter: int, attribute: int) -> float:
    """Returns an attribute's value. A live one is rolled afresh."""
    if game.attributes[attribute].live == NONE:
        return value_of(game, fighter, attribute)
    return _read_live(game, fighter, attribute)


@inlined
def read_sum(game: Game, fighter: int, attribute: int) -> float:
    """Returns an attribute's value before any factors and bounds."""
    live = game.attributes[attribute].live
    if live == NONE:
        return value_of(game, fighter, attribute)
    formula = game.formulas[game.characters[game.fighters[fighter].character].live + live]
    return evaluate(game, formula, fighter, fighter) + value_of(game, fighter, attribute)


@compiled
def _read_live(game: Game, fighter: int, attribute: int) -> float:
    value = read_sum(game, fighter, attribute)
    return _modify(game, fighter, attribute, value) if game.attributes[attribute].modified else value


@compiled
def _modify(game: Game, fighter: int, attribute: int, value: float) -> float:
    """Applies an attribute's factors, and then its bounds."""
    kind, modifiers = game.attributes[attribute], game.modifiers[fighter, attribute]
    if modifiers.factors or modifiers.zeros:
        value *= 0.0 if modifiers.zeros else modifiers.product
        value = float(np.rint(value)) + 0.0 if abs(value - np.rint(value)) <= EPSILON else value
    if math.isnan(value) or not (kind.has_fixed_bounds or game.fighters[fighter].is_rolled):
        return value  # a bound's formula might read what has no value yet
    halt_if_stopped(game)
    return min(max(value, evaluate(game, kind.low, fighter, fighter)), evaluate(game, kind.high, fighter, fighter))


@compiled
def total(game: Game, heroes: bool, attribute: int) -> float:
    """Adds up an attribute over the living of one side. What the party shares counts once."""
    if heroes and game.attributes[attribute].shared:
        return read(game, 0, attribute)
    halt_if_stopped(game)
    start, summed = side_start(game, heroes), 0.0
    for slot in range(start, start + side_size(game, heroes)):
        summed += read(game, game.living[slot], attribute)
    return summed


@inlined
def run_measure(game: Game, measure: int) -> float:
    run = game.run
    if measure == RunMeasure.TURNS:
        return run.turns
    if measure == RunMeasure.PLACES:
        return run.places
    if measure == RunMeasure.ITEMS:
        return run.items
    if measure == RunMeasure.DEATHS:
        return game.rules.heroes - run.heroes_alive - run.absent
    if measure == RunMeasure.MINUTES:
        return run.seconds / 60
    return run.retries if measure == RunMeasure.RETRIES else run.turns / run.places


@inlined
def _operand(game: Game, operand: Operand) -> float:
    return game.cells[game.origins[operand.whose] + operand.cell]


@inlined
def _set_origins(game: Game, me: int, target: int) -> None:
    game.origins[Whose.SELF], game.origins[Whose.TARGET] = cell(game, me, 0), cell(game, target, 0)


@compiled
def _execute(game: Game, formula: Code, me: int, target: int) -> float:
    """Runs a formula's instructions. Only the common ones are here, since every call pays for what this sets up."""
    at, end, result = formula.start, formula.end, 0.0
    _set_origins(game, me, target)
    while at < end:
        step = game.code[at]
        at += 1
        op, a, b = step.op, _operand(game, step.a), _operand(game, step.b)
        if op == Op.ADD:
            result = a + b
        elif op == Op.SUBTRACT:
            result = a - b
        elif op == Op.MULTIPLY:
            result = a * b
        elif op == Op.ROLL:
            result = a + np.trunc(fraction(game) * b)
        elif op == Op.LESS:
            result = 1.0 if a < b else 0.0
        elif op == Op.LESS_OR_EQUAL:
            result = 1.0 if a <= b else 0.0
        elif op == Op.EQUAL:
            result = 1.0 if a == b else 0.0
        elif op == Op.DIVIDE:
            result = a / b
        elif op == Op.FLOOR_DIVIDE:
            result = _quotient(a, b)
        elif op == Op.MIN:
            result = min(a, b)
        elif op == Op.MAX:
            result = max(a, b)
        elif op == Op.COPY:
            result = a
        elif op == Op.CHANCE:
            result = 1.0 if fraction(game) < a else 0.0
        elif op == Op.UNEQUAL:
            result = 1.0 if a != b else 0.0
        elif op == Op.ROLL_SEVERAL:
            result = _add_dice(game, a, b)
        elif op == Op.LIVE:
            result = _read_live(game, me if int(a) == Who.SELF else target, int(b))
            _set_origins(game, me, target)  # that ran another formula, which moved them
        elif op == Op.JUMP:
            at = step.out
            continue
        elif op == Op.JUMP_IF_EQUAL:
            if a == b:
                at = step.out
            continue
        elif op == Op.JUMP_UNLESS_EQUAL:
            if a != b:
                at = step.out
            continue
        elif op == Op.JUMP_IF_LESS:
            if a < b:
                at = step.out
            continue
        elif op == Op.JUMP_UNLESS_LESS:
            if not a < b:
                at = step.out
            continue
        elif op == Op.JUMP_INTO:
            at += int(min(max(a, 1.0), b)) - 1
            continue
        elif op == Op.PICK:
            result = game.cells[step.b.cell + int(min(max(a, 1.0), b))]
        else:
            result = _execute_rare(game, step, a, b, me, target)
        if not math.isfinite(result):
            _report_fault(game, step, a, b)
            return math.nan
        game.cells[step.out] = result
    return result  # whichever way a formula goes, its last instruction writes its value


@compiled
def _report_fault(game: Game, step: Instruction, a: float, b: float) -> None:
    """Halts on a result that is not finite, and names the cause.

    A formula that is read only for the records gives NaN instead, or else `--record` would decide whether a job fails.
    """
    op, reason = step.op, HaltReason.NOT_FINITE
    if (op == Op.DIVIDE or op == Op.FLOOR_DIVIDE or op == Op.MOD) and b == 0:
        reason = HaltReason.DIVISION_BY_ZERO
    elif op == Op.DICE and not _are_dice(a, b):
        reason = HaltReason.BAD_DICE
    elif (op == Op.RAND or op == Op.UNIFORM) and a > b + EPSILON:
        reason = HaltReason.REVERSED_RANGE
    elif op == Op.RAND and np.ceil(a - EPSILON) > np.floor(b + EPSILON):
        reason = HaltReason.EMPTY_RANGE
    if not game.run.reading_for_output:
        halt(game, reason, step.site, a, b)


@compiled
def _execute_rare(game: Game, step: Instruction, a: float, b: float, me: int, target: int) -> float:
    if step.op == Op.ROW_NUMBER:
        return _row_number(game, a, step.b.cell + 1, int(b))
    if step.op == Op.POOL:
        return roll_pool(game, int(a))
    if step.op < Op.RAND:
        return _calculate(step.op, a, b)
    if step.op < Op.SUM:
        return _roll(game, step.op, a, b)
    value = _look_up(game, step.op, int(a), int(b), me, target)
    _set_origins(game, me, target)  # a sum of live attributes moves them too
    return value


@inlined
def _quotient(a: float, b: float) -> float:
    """As in `world/formula/tree.py`, which works out the same arithmetic for constants."""
    return float(np.floor(a / b + EPSILON / max(abs(b), 1.0)))


@inlined
def _row_number(game: Game, key: float, first: int, rows: int) -> float:
    """Counts the keys that are not above `key`. They lie in the cells from `first`, in ascending order."""
    low, high = 0, rows
    while low < high:
        middle = (low + high) // 2
        if game.cells[first + middle] <= key + EPSILON:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def _calculate(op: int, a: float, b: float) -> float:
    if op == Op.MOD:
        left = a - b * _quotient(a, b)
        return float(np.rint(left)) + 0.0 if abs(left - np.rint(left)) <= EPSILON * min(abs(b), 1.0) else left
    if op == Op.POWER:
        return float(a**b)
    if op == Op.FLOOR:
        return float(np.floor(a + EPSILON))
    if op == Op.CEIL:
        return float(np.ceil(a - EPSILON)) + 0.0
    if op == Op.ROUND:
        whole = float(np.trunc(a))
        return whole + math.copysign(1.0, a) if abs(a - whole) >= 0.5 else whole
    if op == Op.ABS:
        return abs(a)
    return float(np.sqrt(a))


@inlined
def _are_dice(count: float, sides: float) -> bool:
    return 0 <= count + EPSILON < DICE + 1 and sides + EPSILON >= 1


@inlined
def _roll(game: Game, op: int, a: float, b: float) -> float:
    """Returns NaN for dice or a range that cannot be rolled."""
    if op == Op.DICE:
        if not _are_dice(a, b):
            return math.nan
        halt_if_stopped(game)
        return _add_dice(game, float(np.floor(a + EPSILON)), float(np.floor(b + EPSILON)))
    if a > b + EPSILON:
        return math.nan
    if op == Op.UNIFORM:
        return a + fraction(game) * (b - a)
    low, high = float(np.ceil(a - EPSILON)), float(np.floor(b + EPSILON))
    return low + float(np.floor(fraction(game) * (high - low + 1))) if low <= high else math.nan


@inlined
def _add_dice(game: Game, count: float, sides: float) -> float:
    rolled = count
    for _ in range(int(count)):
        rolled += np.floor(fraction(game) * sides)
    return rolled


@inlined
def _look_up(game: Game, op: int, a: int, b: int, me: int, target: int) -> float:
    """Reads the game's state. `Op` says what `a` and `b` stand for."""
    if op == Op.HAS:
        return game.item_states[a].held
    if op == Op.VISITS:
        return game.place_states[a].visits
    if op == Op.TURN:
        return game.run.turn
    if op == Op.OWN_TURNS:
        return game.fighters[me].turns
    if op == Op.TARGET_TURNS:
        return game.fighters[target].turns
    if op == Op.BEARS:
        return game.status_states[me if a == Who.SELF else target, b].stacks
    if op == Op.RUN:
        return run_measure(game, a)
    if op == Op.ENDED:
        return game.run.outcome == a
    if op == Op.BATTLE_ROUND:
        return game.run.battle_round
    if op == Op.OVERKILL:
        return game.run.blow.overkill
    if op == Op.PRIORITY:
        return game.notes[BattleNote.PRIORITY, me]
    if op == Op.BLOW_IS:
        return game.run.blow.types & a != 0
    heroes = a == Group.PARTY or (a == Group.ALLIES) == is_hero(game, me)
    return side_size(game, heroes) if op == Op.ALIVE else total(game, heroes, b)

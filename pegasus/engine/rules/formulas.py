"""Evaluates formulas."""

import math

import numpy as np

from pegasus.engine.native.marks import compiled, inlined
from pegasus.engine.rules.dice import fraction
from pegasus.engine.rules.fighters import is_hero, side_size, side_start, value_of
from pegasus.engine.rules.halting import halt, heed_stop
from pegasus.engine.tables.codes import Fault, Group, Op
from pegasus.engine.tables.level import Code, Instruction, Operand
from pegasus.engine.tables.state import Game
from pegasus.world.limits import DICE, EPSILON

_HUGE = 1e15  # past every limit, and still a safe integer


@inlined
def evaluate(game: Game, formula: Code, me: int, target: int) -> float:
    if formula.start == formula.end:
        return _read(game, formula.result, me, target)
    return _execute(game, formula, me, target)


@inlined
def holds(game: Game, condition: Code, me: int, target: int) -> bool:
    return evaluate(game, condition, me, target) > 0


@inlined
def evaluate_count(game: Game, formula: Code, me: int, target: int) -> int:
    """Rounded down, and at least 0. `100 * 29%` is 29, though as a float it falls just short."""
    return int(min(max(evaluate(game, formula, me, target) + EPSILON, 0.0), _HUGE))


@inlined
def _read(game: Game, operand: Operand, me: int, target: int) -> float:
    return game.cells[operand.cell + me * operand.per_self + target * operand.per_target]


@compiled
def _execute(game: Game, formula: Code, me: int, target: int) -> float:
    at, end = formula.start, formula.end
    while at < end:
        step = game.code[at]
        at += 1
        op, a, b = step.op, _read(game, step.a, me, target), _read(game, step.b, me, target)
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
        elif op == Op.COPY:
            result = a
        elif op == Op.JUMP_UNLESS:
            at = step.out if a == 0 else at
            continue
        elif op == Op.JUMP_INTO:
            at += int(min(max(a, 1.0), b)) - 1
            continue
        elif op < Op.COPY:
            result = _calculate(op, a, b)
        elif op < Op.SUM:
            result = _roll(game, step, a, b)
        else:
            result = _look_up(game, op, int(a), int(b), me, target)
        if not math.isfinite(result):
            divides = op == Op.DIVIDE or op == Op.FLOOR_DIVIDE or op == Op.MOD
            halt(game, Fault.DIVISION_BY_ZERO if divides and b == 0 else Fault.NOT_FINITE, step.site, a, b)
        game.cells[step.out] = result
    return _read(game, formula.result, me, target)


@inlined
def _calculate(op: int, a: float, b: float) -> float:
    if op == Op.DIVIDE:
        return a / b
    if op == Op.FLOOR_DIVIDE:
        return float(np.floor(a / b))
    if op == Op.MOD:
        return a - b * float(np.floor(a / b))
    if op == Op.POWER:
        return float(a**b)
    if op == Op.EQUAL:
        return 1.0 if a == b else 0.0
    if op == Op.UNEQUAL:
        return 1.0 if a != b else 0.0
    if op == Op.LESS_OR_EQUAL:
        return 1.0 if a <= b else 0.0
    if op == Op.MIN:
        return min(a, b)
    if op == Op.MAX:
        return max(a, b)
    if op == Op.FLOOR:
        return float(np.floor(a))
    if op == Op.CEIL:
        return float(np.ceil(a))
    if op == Op.ROUND:
        whole = float(np.trunc(a))
        return whole + math.copysign(1.0, a) if abs(a - whole) >= 0.5 else whole
    if op == Op.ABS:
        return abs(a)
    return float(np.sqrt(a))


@inlined
def _roll(game: Game, step: Instruction, a: float, b: float) -> float:
    if step.op == Op.CHANCE:
        return 1.0 if fraction(game) < a else 0.0
    if step.op == Op.DICE:
        count, sides = float(np.floor(a + EPSILON)), float(np.floor(b + EPSILON))
        if count < 0 or count > DICE or sides < 1:
            halt(game, Fault.BAD_DICE, step.site, a, b)
        heed_stop(game)
        total = count
        for _ in range(int(count)):
            total += np.floor(fraction(game) * sides)
        return total
    if a > b + EPSILON:
        halt(game, Fault.REVERSED_RANGE, step.site, a, b)
    if step.op == Op.UNIFORM:
        return a + fraction(game) * (b - a)
    low, high = float(np.ceil(a - EPSILON)), float(np.floor(b + EPSILON))
    if low > high:
        halt(game, Fault.EMPTY_RANGE, step.site, a, b)
    return low + float(np.floor(fraction(game) * (high - low + 1)))


@compiled
def _look_up(game: Game, op: int, a: int, b: int, me: int, target: int) -> float:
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
    heroes = a == Group.PARTY or (a == Group.ALLIES) == is_hero(game, me)
    start, size = side_start(game, heroes), side_size(game, heroes)
    if op == Op.ALIVE:
        return size
    heed_stop(game)
    total = 0.0
    for slot in range(start, start + size):
        total += value_of(game, game.living[slot], b)
    return total

"""Rolls dice that are rerolled, explode, are kept or dropped, or are counted, such as `4d6kh3`."""

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.game import Game
from pegasus.engine.rules.causes import halt_if_stopped
from pegasus.engine.rules.dice import fraction
from pegasus.world.formula.tree import Pool


@compiled
def roll_pool(game: Game, row: int) -> float:
    pool, result = game.pools[row], 0.0
    drops_some = pool.end_kept - pool.first_kept < pool.dice
    for at in range(pool.dice):
        halt_if_stopped(game)
        die, slot = _roll_die(game, pool), at
        while drops_some and slot > 0 and game.rolled[slot - 1] > die:
            game.rolled[slot] = game.rolled[slot - 1]
            slot -= 1
        game.rolled[slot] = die
    for at in range(pool.first_kept, pool.end_kept):
        die = game.rolled[at]
        result += (1.0 if pool.least_to_pass <= die <= pool.most_to_pass else 0.0) if pool.counts else die
    return result


@inlined
def _roll_die(game: Game, pool: Pool) -> float:
    """The parser refuses a die that must explode, and any other stops at least once in four rolls."""
    total = 0.0
    while True:
        face = _roll_face(game, pool)
        total += face
        if not (pool.explodes and face == pool.sides):
            return total


@inlined
def _roll_face(game: Game, pool: Pool) -> int:
    if not pool.rerolls_once:  # rerolling until the face differs is one roll among the other faces
        face = 1 + int(fraction(game) * (pool.sides - pool.rerolls))
        return face + pool.rerolls if face >= pool.first_rerolled else face
    face = 1 + int(fraction(game) * pool.sides)
    is_rerolled = pool.first_rerolled <= face < pool.first_rerolled + pool.rerolls
    return 1 + int(fraction(game) * pool.sides) if is_rerolled else face

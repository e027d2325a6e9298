"""Rolls dice from keyed streams of random numbers (SplitMix64).

Each step of each visit has a stream of its own, so a change in one battle leaves the dice of every other alone.
All unsigned arithmetic stays in this file, because mixing it with signed numbers gives floats.
"""

from enum import IntEnum

import numpy as np

from pegasus.engine.jit.marks import inlined
from pegasus.engine.layout.codes import NONE
from pegasus.engine.layout.game import Game

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_11, _27, _30, _31, _53 = map(np.uint64, (11, 27, 30, 31, 53))


class Stream(IntEnum):
    """The steps that have dice of their own. The numbers go into the dice, so changing one changes the figures."""

    HERO = 0
    SPAWN = 1
    PRECONFLICT = 2
    BATTLE = 3
    DROPS = 4
    LOOT = 5
    MOVEMENT = 6
    ARRIVAL = 7
    HAZARDS = 8
    REWARDS = 9
    SHOP = 10
    READING = 11  # for metrics and records, which must not disturb play
    PLAYER = 12
    OPTIONS = 13
    CLOCK = 14
    WALK = 15
    CHOOSE = 16
    RESTORE = 17
    START = 18


@inlined
def _scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> _30)) * _FIRST
    bits = (bits ^ (bits >> _27)) * _SECOND
    return bits ^ (bits >> _31)


@inlined
def combine(key: np.uint64, number: int) -> np.uint64:
    """Returns a hash of a key and a number."""
    return _scramble(key + np.uint64(number + 1) * _STEP)


@inlined
def seed_run(game: Game) -> None:
    game.run.key = combine(combine(game.request.seed, 0), game.run.number)
    game.run.player_dice = combine(game.run.key, Stream.PLAYER)
    game.run.clock_dice = combine(game.run.key, Stream.CLOCK)


@inlined
def use_stream(game: Game, stream: Stream, key: np.uint64, visit: int) -> None:
    """Makes the next dice come from the stream for this step, this key and this visit of the run."""
    game.run.dice = combine(combine(game.run.key ^ key, stream), visit)


@inlined
def use_stream_here(game: Game, stream: Stream) -> None:
    here = game.run.here
    use_stream(game, stream, game.places[here].key, game.place_states[here].visits)


@inlined
def new_occasion(game: Game) -> np.uint64:
    """Returns the key of the dice for listing the options of one turn, shop or the like."""
    game.run.occasions += 1
    return combine(combine(game.run.key, Stream.OPTIONS), game.run.occasions)


@inlined
def use_option_dice(game: Game, occasion: np.uint64, row: int, taken: int) -> np.uint64:
    """Switches to the dice of one option, and returns those that were in use, for the caller to put back.

    An option gets the same dice each time that it is listed, until it is `taken` again. Otherwise a player could
    roll a price or a condition afresh by choosing something else first.
    """
    outer, game.run.dice = game.run.dice, option_dice(occasion, row, taken)
    return outer


@inlined
def option_dice(occasion: np.uint64, row: int, taken: int) -> np.uint64:
    return combine(combine(occasion, row), taken)


@inlined
def player_fraction(game: Game) -> float:
    """Like `fraction`, on the player's own dice."""
    game.run.player_dice += _STEP
    return float(np.int64(_scramble(game.run.player_dice) >> _11)) * 2.0**-53


@inlined
def _bits(game: Game) -> np.uint64:
    """Returns 53 random bits, which is as many as a float holds."""
    game.run.dice += _STEP
    return _scramble(game.run.dice) >> _11


@inlined
def fraction(game: Game) -> float:
    """Returns a uniform number that is at least 0 and less than 1."""
    return float(np.int64(_bits(game))) * 2.0**-53


@inlined
def below(game: Game, n: int) -> int:
    """Returns a whole number from 0 to `n - 1`. `n` may be at most 2,048, so that the product fits in 64 bits."""
    return int(np.int64(_bits(game) * np.uint64(n) >> _53))


@inlined
def draw_by_weight(game: Game, size: int) -> int:
    """Returns a position among the first `size` of `game.amounts`, drawn by those weights, or `NONE` if all are 0."""
    total, drawn = 0.0, NONE
    for at in range(size):
        total += game.amounts[at]
    left = fraction(game) * total
    for at in range(size):
        if game.amounts[at] > 0 and left >= 0:
            drawn = at
            left -= game.amounts[at]
    return drawn

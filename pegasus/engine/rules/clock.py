"""The clock, which counts how long a run would take to play."""

import math

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import NONE, HaltReason
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import Code
from pegasus.engine.rules.causes import halt
from pegasus.engine.rules.fighters import leader
from pegasus.engine.rules.formulas import evaluate


@inlined
def pass_time(game: Game, seconds: Code, me: int, times: float) -> None:
    """Adds so many `times` the formula to the clock. It reads `me` as `self`, or for `NONE` the first living hero."""
    if game.rules.has_clock:
        _pass_time(game, seconds, me, times)


@compiled
def _pass_time(game: Game, seconds: Code, me: int, times: float) -> None:
    run, reader = game.run, leader(game) if me == NONE else me
    dice, run.dice = run.dice, run.clock_dice
    run.seconds += times * max(evaluate(game, seconds, reader, reader), 0.0)
    run.dice, run.clock_dice = dice, run.dice
    if not math.isfinite(run.seconds):
        halt(game, HaltReason.NOT_FINITE, seconds.site, 0, 0)

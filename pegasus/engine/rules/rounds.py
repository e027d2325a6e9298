"""Rounds: one ends when everyone who was alive at its start has had a turn, or has fallen.

That holds whatever strategy gives out the turns. A world that has no use for rounds does not count them.
"""

import math

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import NONE, Duration, LogEvent, TriggerEvent
from pegasus.engine.layout.game import Game
from pegasus.engine.rules.causes import begin_step, has_triggers
from pegasus.engine.rules.recording import record_amount
from pegasus.engine.rules.statuses import count_down
from pegasus.engine.rules.triggers import battle_goes_on, fire_for_each
from pegasus.engine.rules.turns import declare


@compiled
def keep_rounds(game: Game) -> None:
    """Starts the first round or, once no one is due in this one, ends it and starts the next."""
    run = game.run
    if not battle_goes_on(game) or (run.battle_round and _is_anyone_due(game)):
        return
    run.in_turn = False
    if run.battle_round:
        _end_round(game)
    if battle_goes_on(game) and run.turn < game.rules.max_turns:
        _begin_round(game)


@inlined
def _is_anyone_due(game: Game) -> bool:
    slot = game.run.alive - 1
    while slot >= 0 and not game.fighters[game.living[slot]].due:
        slot -= 1
    return slot >= 0


@inlined
def _end_round(game: Game) -> None:
    game.run.rounds += 1
    if has_triggers(game, TriggerEvent.ROUND_END):
        fire_for_each(game, TriggerEvent.ROUND_END, game.run.fighters)
    for fighter in range(game.run.fighters):
        if game.fighters[fighter].statuses and game.fighters[fighter].alive and battle_goes_on(game):
            begin_step(game)
            count_down(game, fighter, Duration.ROUNDS)


@inlined
def _begin_round(game: Game) -> None:
    run = game.run
    run.battle_round += 1
    record_amount(game, LogEvent.ROUND, NONE, NONE, run.battle_round, math.nan)
    if has_triggers(game, TriggerEvent.ROUND_START):
        fire_for_each(game, TriggerEvent.ROUND_START, run.fighters)
    if not battle_goes_on(game):
        return
    for slot in range(run.alive):
        game.fighters[game.living[slot]].due = True
    if game.places[run.here].declared:
        run.in_turn = True
        for slot in range(run.alive):  # the heroes come first, so a player chooses before any foe has
            declare(game, game.living[slot])
        run.in_turn = False

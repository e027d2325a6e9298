"""Moves the party on: lists the open exits, takes the chosen one, and pays for its locks."""

from pegasus.engine.jit.marks import compiled
from pegasus.engine.layout.codes import NONE
from pegasus.engine.layout.game import Game
from pegasus.engine.rules.causes import begin_step
from pegasus.engine.rules.decisions import choose_exit
from pegasus.engine.rules.dice import Stream, use_stream_here
from pegasus.engine.rules.items import remove_items
from pegasus.engine.rules.map_views import list_exit
from pegasus.engine.rules.paths import is_open, is_shut, roll_exit_rule
from pegasus.engine.rules.recording import record_unlock


@compiled
def move_on(game: Game) -> int:
    """Returns the place beyond the exit that the party takes, or `NONE` if it takes none."""
    run, exits = game.run, game.places[game.run.here].exits
    run.listed_exits, run.distant_exits_read = 0, False
    use_stream_here(game, Stream.MOVEMENT)
    for row in range(exits.start, exits.end):
        if game.exits[row].rule != NONE:
            roll_exit_rule(game, game.exits[row].rule)
        if is_open(game, game.exits[row]):
            list_exit(game, row)
    if run.listed_exits == 0:
        return NONE
    chosen = choose_exit(game)
    if chosen == NONE:
        return NONE
    exit = game.exits[chosen]
    unlock(game, exit.lock, exit.to)
    unlock(game, game.places[exit.to].lock, exit.to)
    return exit.to


@compiled
def unlock(game: Game, lock: int, to: int) -> None:
    """Opens a lock for which the party has the keys. One that consumes them stays open for the rest of the run."""
    if not is_shut(game, lock):
        return
    consumes = game.locks[lock].consumes
    for key in game.keys[game.locks[lock].keys]:
        record_unlock(game, key, consumes, to)
        if consumes and game.item_states[key].held:
            game.item_states[key].used += 1
            begin_step(game)
            remove_items(game, key, 1)
    if consumes:
        game.opened_in[lock] = game.run.number

"""How the party moves on."""

from pegasus.engine.jit.marks import compiled
from pegasus.engine.layout.codes import NONE
from pegasus.engine.layout.game import Game
from pegasus.engine.rules.causes import begin_step
from pegasus.engine.rules.decisions import address_of, ask_movement
from pegasus.engine.rules.dice import Stream, use_stream_here
from pegasus.engine.rules.items import remove_items
from pegasus.engine.rules.map_views import Place, exits_listed_since, list_exit
from pegasus.engine.rules.paths import is_open, is_shut, roll_exit_rule
from pegasus.engine.rules.recording import record_unlock


@compiled
def move_on(game: Game) -> int:
    """Takes the exit that the movement strategy picks. Returns the place beyond it, or `NONE` for no step."""
    run, exits = game.run, game.places[game.run.here].exits
    run.ways, run.foreseen = 0, False
    use_stream_here(game, Stream.MOVEMENT)
    for row in range(exits.start, exits.end):
        if game.exits[row].toll != NONE:
            roll_exit_rule(game, game.exits[row].toll)
        if is_open(game, game.exits[row]):
            list_exit(game, row)
    if run.ways == 0:
        return NONE
    strategy = address_of(game, game.places[run.here].movement)
    chosen = ask_movement(strategy, Place(game, run.here), exits_listed_since(game, 0))
    if chosen is None:
        return NONE
    exit = game.exits[chosen._row]
    unlock(game, exit.lock, exit.to)
    unlock(game, game.places[exit.to].lock, exit.to)
    return exit.to


@compiled
def unlock(game: Game, lock: int, to: int) -> None:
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

"""Moves the party on: lists the open exits, takes the chosen one, and pays for its locks."""

from pegasus.engine.jit.marks import compiled
from pegasus.engine.layout.codes import NONE, ChoiceKind, OptionKind
from pegasus.engine.layout.game import Game
from pegasus.engine.rules.causes import begin_step
from pegasus.engine.rules.decisions import add_option, begin_choice, choose_exit, decide
from pegasus.engine.rules.dice import Stream, use_stream_here
from pegasus.engine.rules.fighters import leader
from pegasus.engine.rules.items import remove_items
from pegasus.engine.rules.map_views import list_exit
from pegasus.engine.rules.paths import is_allowed, is_open, is_shut, roll_exit_rule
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
        if is_open(game, game.exits[row]) and (run.scripted or not game.banned[game.exits[row].option]):
            list_exit(game, row)
    chosen = choose_exit(game) if run.listed_exits else NONE
    if not run.scripted:
        chosen = _ask_for_exit(game, chosen)
    if chosen == NONE:
        return NONE
    exit = game.exits[chosen]
    unlock(game, exit.lock, exit.to)
    unlock(game, game.places[exit.to].lock, exit.to)
    return exit.to


@compiled
def _ask_for_exit(game: Game, scripts: int) -> int:
    """Lets the player choose among all the exits that the rules allow. `scripts` is the one that the script takes."""
    exits = game.places[game.run.here].exits
    begin_choice(game, ChoiceKind.EXIT, leader(game))
    for row in range(exits.start, exits.end):
        if is_allowed(game, game.exits[row]) and not game.banned[game.exits[row].option]:
            at = add_option(game, OptionKind.EXIT, game.exits[row].option, row, NONE)
            if row == scripts:
                game.choice.scripts = at
    chosen = decide(game)
    return NONE if chosen == NONE else game.options[chosen].row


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

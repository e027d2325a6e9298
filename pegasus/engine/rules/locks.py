"""Keys and locks."""

from pegasus.engine.native.marks import compiled, inlined
from pegasus.engine.rules.bag import spend_oldest
from pegasus.engine.rules.recording import record_unlock
from pegasus.engine.tables.codes import NONE
from pegasus.engine.tables.level import Exit
from pegasus.engine.tables.state import Game


@inlined
def _is_shut(game: Game, lock: int) -> bool:
    return lock != NONE and game.opened_in[lock] != game.run.number


@inlined
def _can_open(game: Game, lock: int, after: int) -> bool:
    """Whether the bag opens `lock`, once the lock `after` has been paid."""
    return not _is_shut(game, lock) or _has_keys(game, lock, after)


@compiled
def _has_keys(game: Game, lock: int, after: int) -> bool:
    for key in game.keys[game.locks[lock].keys]:
        left = game.item_states[key].held
        if _is_shut(game, after) and game.locks[after].consumes:
            for spent in game.keys[game.locks[after].keys]:
                left -= spent == key
        if left <= 0:
            return False
    return True


@inlined
def is_open(game: Game, exit: Exit) -> bool:
    """The exit's lock is paid first, the place's from what remains."""
    return _can_open(game, exit.lock, NONE) and _can_open(game, game.places[exit.to].lock, exit.lock)


@inlined
def looks_open(game: Game, exit: Exit) -> bool:
    """From afar, each lock is judged alone against the present bag."""
    return _can_open(game, exit.lock, NONE) and _can_open(game, game.places[exit.to].lock, NONE)


@compiled
def unlock(game: Game, lock: int, to: int) -> None:
    if not _is_shut(game, lock):
        return
    consumes = game.locks[lock].consumes
    for key in game.keys[game.locks[lock].keys]:
        record_unlock(game, key, consumes, to)
        if consumes:
            spend_oldest(game, key)
    if consumes:
        game.opened_in[lock] = game.run.number

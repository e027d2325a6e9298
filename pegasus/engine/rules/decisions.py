"""Every question that the rules put to a strategy: whom to target, who acts next, and which exit to take.

The rules list the legal options, a function here gets one of them chosen, and the rules carry it out. No other file
calls a strategy.
"""

from pegasus.engine.jit.marks import by_address, compiled, inlined
from pegasus.engine.layout.codes import NONE, HaltReason
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import StrategyCall
from pegasus.engine.rules.battle_views import Fighter, Fighters, Turn
from pegasus.engine.rules.causes import ANYWHERE, halt
from pegasus.engine.rules.map_views import Exit, Exits, Place, exits_listed_since


@by_address
def ask_targeting(address: int, me: Fighter, candidates: Fighters) -> Fighter:
    raise NotImplementedError


@by_address
def ask_battle(address: int, turn: Turn, fighters: Fighters) -> Fighter | None:
    raise NotImplementedError


@by_address
def ask_movement(address: int, here: Place, exits: Exits) -> Exit | None:
    raise NotImplementedError


@inlined
def _address_of(game: Game, call: StrategyCall) -> int:
    game.run.last_strategy = call.strategy
    return game.strategies[call.strategy]


@inlined
def choose_target(game: Game, call: StrategyCall, me: int, start: int, size: int) -> int:
    """Returns one of the `size` fighters that are listed in `game.living` from `start`."""
    candidates = Fighters(game, start, size, call, me)
    if call.at_random:
        return candidates.random().order
    chosen = ask_targeting(_address_of(game, call), Fighter(game, me), candidates).order
    state = game.fighters[chosen]
    # When the list is a part of the living, the fighter's own slot shows that it is there, and saves a search.
    if not (state.alive and start <= state.slot < start + size):
        _check_listed(game, chosen, start, size)
    return chosen


@inlined
def choose_actor(game: Game, call: StrategyCall) -> int:
    """Returns the fighter who acts next, or `NONE` if no one will ever act again."""
    chosen = ask_battle(_address_of(game, call), Turn(game), Fighters(game, 0, game.run.alive, call, 0))
    if chosen is None:
        return NONE
    if not chosen.alive:
        halt(game, HaltReason.NOT_OFFERED, ANYWHERE, 0, 0)
    return chosen.order


@compiled
def _check_listed(game: Game, fighter: int, start: int, size: int) -> None:
    """Halts if a strategy returned a fighter that it was not offered."""
    for slot in range(start, start + size):
        if game.living[slot] == fighter:
            return
    halt(game, HaltReason.NOT_OFFERED, ANYWHERE, 0, 0)


@inlined
def choose_exit(game: Game) -> int:
    """Returns the row of one of the exits listed for this move, or `NONE` if the party takes none."""
    strategy = _address_of(game, game.places[game.run.here].movement)
    chosen = ask_movement(strategy, Place(game, game.run.here), exits_listed_since(game, 0))
    return NONE if chosen is None else chosen._row

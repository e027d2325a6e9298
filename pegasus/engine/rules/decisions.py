"""How the rules ask targeting and battle strategies, and hold them to what they were offered."""

from pegasus.engine.jit.marks import by_address, compiled, inlined
from pegasus.engine.layout.codes import NONE, Fault
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import StrategyCall
from pegasus.engine.rules.battle_views import Fighter, Fighters, Turn
from pegasus.engine.rules.causes import ANYWHERE, halt
from pegasus.engine.rules.map_views import Exit, Exits, Place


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
def address_of(game: Game, choice: StrategyCall) -> int:
    game.run.asked = choice.strategy
    return game.strategies[choice.strategy]


@inlined
def choose_target(game: Game, choice: StrategyCall, me: int, start: int, size: int) -> int:
    """One of the `size` fighters listed in `game.living` from `start`."""
    candidates = Fighters(game, start, size, choice, me)
    if choice.at_random:
        return candidates.random().order
    chosen = ask_targeting(address_of(game, choice), Fighter(game, me), candidates).order
    state = game.fighters[chosen]
    if not (state.alive and start <= state.slot < start + size):
        _check_listed(game, chosen, start, size)
    return chosen


@inlined
def choose_actor(game: Game, choice: StrategyCall) -> int:
    """`NONE` when no one will ever act again."""
    chosen = ask_battle(address_of(game, choice), Turn(game), Fighters(game, 0, game.run.alive, choice, 0))
    if chosen is None:
        return NONE
    if not chosen.alive:
        halt(game, Fault.NOT_OFFERED, ANYWHERE, 0, 0)
    return chosen.order


@compiled
def _check_listed(game: Game, fighter: int, start: int, size: int) -> None:
    for slot in range(start, start + size):
        if game.living[slot] == fighter:
            return
    halt(game, Fault.NOT_OFFERED, ANYWHERE, 0, 0)

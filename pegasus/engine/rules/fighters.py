"""Who is in play: their attributes, and the list of the living."""

from pegasus.engine.jit.marks import inlined
from pegasus.engine.layout.game import Game
from pegasus.world.limits import FIGHTERS


@inlined
def cell(game: Game, fighter: int, attribute: int) -> int:
    return fighter * game.rules.attributes + attribute


@inlined
def value_of(game: Game, fighter: int, attribute: int) -> float:
    """Of a live attribute this is only the changes to it; `formulas.read` gives the whole."""
    return game.cells[cell(game, fighter, attribute)]


@inlined
def is_hero(game: Game, fighter: int) -> bool:
    return fighter < len(game.party)


@inlined
def leader(game: Game) -> int:
    """The first living hero; if none lives, the first."""
    return game.living[0] if game.run.heroes_alive else 0


@inlined
def first_of_side(game: Game, heroes: bool) -> int:
    """With `past_side`, the range of one side's fighters, living or dead."""
    return 0 if heroes else len(game.party)


@inlined
def end_of_side(game: Game, heroes: bool) -> int:
    return game.rules.heroes if heroes else game.run.fighters


@inlined
def list_start(game: Game) -> int:
    """Where in `game.living` to list candidates, out of the way of the lists that triggers interrupted."""
    return FIGHTERS * (1 + game.run.depth)


@inlined
def side_start(game: Game, heroes: bool) -> int:
    """Where one side begins in `game.living`."""
    return game.run.heroes_alive * (not heroes)


@inlined
def side_size(game: Game, heroes: bool) -> int:
    """As arithmetic, since a branch on whose turn it is would be mispredicted."""
    foes = game.run.alive - game.run.heroes_alive
    return foes + (game.run.heroes_alive - foes) * heroes


@inlined
def join_living(game: Game, fighter: int) -> None:
    """Fighters join in their order, so the list stays sorted."""
    run, state = game.run, game.fighters[fighter]
    state.alive, state.slot = True, run.alive
    game.living[run.alive] = fighter
    run.alive += 1
    run.heroes_alive += is_hero(game, fighter)


@inlined
def leave_living(game: Game, fighter: int) -> None:
    run, state = game.run, game.fighters[fighter]
    run.alive -= 1
    run.heroes_alive -= is_hero(game, fighter)
    for slot in range(state.slot, run.alive):
        game.living[slot] = game.living[slot + 1]
        game.fighters[game.living[slot]].slot = slot
    state.alive = False


@inlined
def rejoin_living(game: Game, fighter: int) -> None:
    run, slot = game.run, game.run.alive
    while slot > 0 and game.living[slot - 1] > fighter:
        game.living[slot] = game.living[slot - 1]
        game.fighters[game.living[slot]].slot = slot
        slot -= 1
    game.living[slot], game.fighters[fighter].slot, game.fighters[fighter].alive = fighter, slot, True
    run.alive += 1
    run.heroes_alive += is_hero(game, fighter)

"""Who is in play: where their attributes lie, and the list of the living.

Fighters are numbered from 0: the heroes, the party's members who do not fight, room for those whom the party
summons, and then the foes. `is_hero` is true of the party's whole side.
"""

from pegasus.engine.jit.marks import inlined
from pegasus.engine.layout.game import Game


@inlined
def cell(game: Game, fighter: int, attribute: int) -> int:
    return fighter * game.rules.attributes + attribute


@inlined
def value_of(game: Game, fighter: int, attribute: int) -> float:
    """Returns what an attribute's cell holds. For a live one that is only its changes; `formulas.read` gives it all."""
    return game.cells[cell(game, fighter, attribute)]


@inlined
def is_hero(game: Game, fighter: int) -> bool:
    return fighter < len(game.party)


@inlined
def follows_script(game: Game, fighter: int) -> bool:
    """Whether no player is asked what this fighter does. Foes and the summoned never are."""
    return game.run.scripted or fighter >= game.rules.heroes


@inlined
def leader(game: Game) -> int:
    """Returns the first living hero, or the first hero if none lives."""
    return game.living[0] if game.run.heroes_alive else 0


@inlined
def first_of_side(game: Game, heroes: bool) -> int:
    """With `end_of_side`, this gives the range of one side's fighters, living or dead."""
    return 0 if heroes else len(game.party)


@inlined
def end_of_side(game: Game, heroes: bool) -> int:
    return game.run.party_end if heroes else game.run.fighters


@inlined
def list_start(game: Game) -> int:
    """Returns where in `game.living` to list candidates, clear of the lists that running triggers interrupted."""
    return len(game.fighters) * (1 + game.run.depth)


@inlined
def side_start(game: Game, heroes: bool) -> int:
    """Returns where one side begins in `game.living`."""
    return game.run.heroes_alive * (not heroes)


@inlined
def side_size(game: Game, heroes: bool) -> int:
    """Returns how many of one side live. This is arithmetic, since a branch on the side would be mispredicted."""
    foes = game.run.alive - game.run.heroes_alive
    return foes + (game.run.heroes_alive - foes) * heroes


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
def join_living(game: Game, fighter: int) -> None:
    """Puts a new or a revived fighter in its place in the order."""
    run, slot = game.run, game.run.alive
    while slot > 0 and game.living[slot - 1] > fighter:
        game.living[slot] = game.living[slot - 1]
        game.fighters[game.living[slot]].slot = slot
        slot -= 1
    game.living[slot], game.fighters[fighter].slot, game.fighters[fighter].alive = fighter, slot, True
    run.alive += 1
    run.heroes_alive += is_hero(game, fighter)

"""Before a battle, the heroes use what the bag holds."""

from pegasus.engine.native.marks import compiled, inlined
from pegasus.engine.rules.bag import count_spent
from pegasus.engine.rules.choosing import choose_target
from pegasus.engine.rules.dice import Stream, use_stream_here
from pegasus.engine.rules.effects import use_item
from pegasus.engine.rules.fighters import leader, value_of
from pegasus.engine.tables.codes import LIFE, MAX_LIFE, NONE
from pegasus.engine.tables.state import Game
from pegasus.world.limits import EPSILON, FIGHTERS


@compiled
def preconflict(game: Game) -> None:
    use_stream_here(game, Stream.PRECONFLICT)
    kept = 0
    for at in range(game.run.bag):
        item = game.bag[at].item
        recipient = _recipient(game, item, game.bag[at].owner)
        if recipient == NONE:
            game.bag[kept] = game.bag[at]
            kept += 1
        else:
            count_spent(game, item)
            use_item(game, item, recipient)
    game.run.bag = kept


@inlined
def _recipient(game: Game, item: int, owner: int) -> int:
    eligible = 0
    for slot in range(game.run.heroes_alive):
        hero = game.living[slot]
        wounded = value_of(game, hero, LIFE) < value_of(game, hero, MAX_LIFE) - EPSILON
        if wounded or not game.items[item].only_heals:
            if hero == owner:
                return owner
            game.living[FIGHTERS + eligible] = hero
            eligible += 1
    if eligible == 0:
        return NONE
    return choose_target(game, game.rules.item_recipient, leader(game), FIGHTERS, eligible)

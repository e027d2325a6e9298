"""After the conflict, changes wear off and the party takes what is there."""

from pegasus.engine.native.marks import compiled, inlined
from pegasus.engine.rules.bag import take
from pegasus.engine.rules.dice import Stream, use_stream_here
from pegasus.engine.rules.effects import shift
from pegasus.engine.rules.fighters import leader
from pegasus.engine.tables.codes import NONE, Happening
from pegasus.engine.tables.state import Game


@compiled
def postconflict(game: Game, fought: bool) -> None:
    run = game.run
    if fought:
        _count_down_changes(game)
    if run.heroes_alive == 0:
        return
    use_stream_here(game, Stream.DROPS)
    for foe in range(len(game.party), run.fighters):
        drops = game.characters[game.fighters[foe].character].drops
        if drops.start < drops.end:
            take(game, drops, foe, NONE)
    if game.place_states[run.here].visits == 1:
        use_stream_here(game, Stream.LOOT)
        take(game, game.places[run.here].loot, leader(game), NONE)


@inlined
def _count_down_changes(game: Game) -> None:
    run, kept = game.run, 0
    for at in range(run.timed):
        timed = game.timed[at]
        timed.battles -= 1
        if timed.battles > 0:
            game.timed[kept] = timed
            kept += 1
        elif run.heroes_alive > 0:  # a defeat ends the run at once
            run.item = timed.item
            shift(game, Happening.EXPIRE, NONE, timed.fighter, timed.attribute, -timed.amount, timed.site)
    run.timed, run.item = kept, NONE

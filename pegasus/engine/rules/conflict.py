"""The battle."""

from pegasus.engine.native.marks import compiled, inlined
from pegasus.engine.rules.bag import has_effects
from pegasus.engine.rules.choosing import choose_actor, choose_enemy
from pegasus.engine.rules.dice import Stream, use_stream_here
from pegasus.engine.rules.effects import apply_effects, use_item
from pegasus.engine.rules.fighters import is_hero, leader
from pegasus.engine.rules.formulas import evaluate_count, holds
from pegasus.engine.rules.halting import halt, heed_stop
from pegasus.engine.rules.recording import record
from pegasus.engine.tables.codes import NONE, Fault, Happening
from pegasus.engine.tables.state import Game
from pegasus.world.limits import BAG


@inlined
def both_sides_stand(game: Game) -> bool:
    return 0 < game.run.heroes_alive < game.run.alive


@compiled
def conflict(game: Game) -> int:
    """Returns how many turns it took. If both sides still stand afterwards, it is a stalemate."""
    run = game.run
    _begin(game)
    turns = 0
    while both_sides_stand(game) and turns < game.rules.max_turns:
        heed_stop(game)
        run.turn = turns + 1
        actor = choose_actor(game)
        if actor == NONE:
            break
        turns += 1
        _take_turn(game, actor)
    run.turn = 0
    if run.heroes_alive == run.alive > 0:
        record(game, Happening.WON, NONE, NONE)
    return turns


@compiled
def _begin(game: Game) -> None:
    run = game.run
    use_stream_here(game, Stream.BATTLE)
    record(game, Happening.BATTLE, NONE, NONE)
    for fighter in range(run.fighters):
        state = game.fighters[fighter]
        state.turns, state.clock, state.gauge = 0, 0.0, 0.0
        if not is_hero(game, fighter):
            _use_carried(game, fighter)
    run.last_actor, run.last_hero, run.last_foe = NONE, NONE, NONE
    run.foes_first = holds(game, game.rules.foes_first, leader(game), leader(game))


@inlined
def _use_carried(game: Game, foe: int) -> None:
    for carried in game.counted[game.characters[game.fighters[foe].character].carries]:
        count = evaluate_count(game, carried.number, foe, foe)
        if count > BAG:
            halt(game, Fault.TOO_MANY_ITEMS, carried.number.site, 0, 0)
        for _ in range(count):
            if game.fighters[foe].alive and has_effects(game, carried.ref):
                use_item(game, carried.ref, foe)


@inlined
def _take_turn(game: Game, actor: int) -> None:
    run, hero = game.run, is_hero(game, actor)
    game.fighters[actor].turns += 1
    run.last_actor = actor
    run.last_hero = actor if hero else run.last_hero
    run.last_foe = run.last_foe if hero else actor
    if not _attempt(game, game.rules.strike, actor):
        record(game, Happening.WAIT, actor, NONE)


@inlined
def _attempt(game: Game, action: int, actor: int) -> bool:
    """Takes the action if it is usable."""
    if not holds(game, game.actions[action].condition, actor, actor):
        return False
    target = choose_enemy(game, actor)
    game.run.action = action
    apply_effects(game, game.actions[action].effects, actor, target)
    game.run.action = NONE
    return True

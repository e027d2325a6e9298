"""The conflict: a battle from its first turn to its last, and one fighter's turn within it."""

from enum import IntEnum

from pegasus.engine.jit.marks import compiled, copied_for_each, inlined
from pegasus.engine.layout.codes import NONE, Duration, LogEvent, Stage, TriggerEvent, Use
from pegasus.engine.layout.game import Game
from pegasus.engine.rules.actions import can_keep_fighting, cans_of, try_action, try_strike
from pegasus.engine.rules.causes import begin_step, fire_triggers, halt_if_stopped, has_triggers
from pegasus.engine.rules.clock import pass_time
from pegasus.engine.rules.decisions import ask_battle, choose_actor
from pegasus.engine.rules.dice import Stream, use_stream_here
from pegasus.engine.rules.fighters import follows_script, is_hero, leader
from pegasus.engine.rules.formulas import holds
from pegasus.engine.rules.items import try_item_in_battle, use_carried
from pegasus.engine.rules.joining import end_summoning
from pegasus.engine.rules.recording import record
from pegasus.engine.rules.rounds import keep_rounds
from pegasus.engine.rules.spawning import clear_notes
from pegasus.engine.rules.statuses import count_down, count_turn_under_statuses
from pegasus.engine.rules.triggers import PartyState, battle_goes_on, fire_for_each, resolve_wipe
from pegasus.engine.rules.turns import ask_for_actions, ask_for_turn, take_declared_turn


@compiled
def conflict(game: Game) -> int:
    """Fights the battle, and returns how many turns it took. `run.won` and `run.undecided` say how it ended."""
    _begin_battle(game)
    turns = _take_turns(game.strategies[game.places[game.run.here].battle.strategy], game)
    _end_battle(game)
    return turns


@copied_for_each(ask_battle)
def _take_turns(strategy: int, game: Game) -> int:
    run, order, turns = game.run, game.places[game.run.here].battle, 0
    while battle_goes_on(game) and turns < game.rules.max_turns:
        halt_if_stopped(game)
        run.turn = turns + 1
        actor = choose_actor(game, order, strategy)
        if actor == NONE:
            break
        turns += 1
        run.in_turn, run.last_actor, game.last_of_side[int(is_hero(game, actor))] = True, actor, actor
        take_turn(game, actor)
    run.in_turn = False
    return turns


@compiled
def _begin_battle(game: Game) -> None:
    run = game.run
    use_stream_here(game, Stream.BATTLE)
    record(game, LogEvent.BATTLE, NONE, NONE)
    for foe in range(len(game.party), run.fighters):
        carries = game.characters[game.fighters[foe].character].carries
        if carries.start < carries.end:
            use_carried(game, foe)
    run.stage = Stage.FIGHTING
    if has_triggers(game, TriggerEvent.BATTLE_START):
        fire_for_each(game, TriggerEvent.BATTLE_START, run.fighters)
    for fighter in range(run.fighters):
        clear_notes(game, fighter)
    run.time, run.last_actor, game.last_of_side[0], game.last_of_side[1] = 0.0, NONE, NONE, NONE
    run.foes_first = holds(game, game.places[run.here].foes_first, leader(game), leader(game))
    if game.rules.counts_rounds:
        keep_rounds(game)


@compiled
def _end_battle(game: Game) -> None:
    run = game.run
    run.battles += 1
    run.last_news = run.places
    end_summoning(game)
    if resolve_wipe(game) == PartyState.STAYING:
        run.undecided = run.alive > run.heroes_alive
        run.won = not run.undecided
    if run.won:
        record(game, LogEvent.WON, NONE, NONE)
        if has_triggers(game, TriggerEvent.BATTLE_WON):
            fire_for_each(game, TriggerEvent.BATTLE_WON, game.rules.heroes)
    run.turn, run.battle_round = 0, 0
    for hero in range(game.rules.heroes):
        game.fighters[hero].turns = 0
    if not run.undecided:
        count_down_statuses(game, False)


@inlined
def count_down_statuses(game: Game, lasting: bool) -> None:
    """Counts a battle off the heroes' statuses: those with `battles` if `lasting`, or else all the others."""
    for hero in range(game.rules.heroes):
        if game.fighters[hero].statuses and resolve_wipe(game) != PartyState.DEFEATED:
            begin_step(game)
            count_down(game, hero, Duration.BATTLES if lasting else Duration.THIS_BATTLE)


class _Done(IntEnum):
    """How much of its turn a fighter has used before it comes to strike."""

    NOTHING = 0
    FREE_ACTIONS = 1
    ALL = 2


@inlined
def take_turn(game: Game, actor: int) -> None:
    """A fighter takes the first of its items and actions that is usable, and otherwise strikes or waits."""
    run, state = game.run, game.fighters[actor]
    state.turns += 1
    run.effects = 0
    done = _Done.NOTHING
    if not state.only_strikes:
        done = _act_before_striking(game, actor)
    if done != _Done.ALL and not try_strike(game, actor) and done == _Done.NOTHING:
        record(game, LogEvent.WAIT, actor, NONE)
    if state.statuses or game.rules.ends_turns:
        _end_turn(game, actor)


@compiled
def _end_turn(game: Game, actor: int) -> None:
    state = game.fighters[actor]
    if has_triggers(game, TriggerEvent.TURN_END) and battle_goes_on(game) and state.alive:
        fire_triggers(game, TriggerEvent.TURN_END, actor, actor, 0.0)
    if state.statuses:
        count_down(game, actor, Duration.TURNS)
    pass_time(game, game.rules.turn_seconds, actor, 1.0)
    if game.rules.counts_rounds:
        state.due = False
        keep_rounds(game)


@compiled
def _act_before_striking(game: Game, actor: int) -> _Done:
    """Fires the `turn` triggers and then, unless the fighter is stunned, tries its items and its `<can>`s."""
    state = game.fighters[actor]
    if state.statuses:
        count_turn_under_statuses(game, actor)
    if has_triggers(game, TriggerEvent.TURN):
        fire_triggers(game, TriggerEvent.TURN, actor, actor, 0.0)
        if not can_keep_fighting(game, actor):
            return _Done.ALL
    if state.stuns:
        record(game, LogEvent.SKIP, actor, NONE)
        return _Done.ALL
    if game.run.battle_round and game.places[game.run.here].declared:
        take_declared_turn(game, actor)
        return _Done.ALL
    if state.listed_cans or not follows_script(game, actor):
        ask_for_turn(game, actor)
        return _Done.ALL
    if game.rules.item_uses & Use.IN_BATTLE and actor < game.rules.heroes and try_item_in_battle(game, actor):
        return _Done.ALL
    done = _Done.NOTHING
    for source in range(1 + game.rules.slots):
        for can in game.cans[cans_of(game, actor, source)]:
            if can.use & Use.IN_BATTLE and try_action(game, can, actor):
                if not (can.free and can_keep_fighting(game, actor)):
                    return _Done.ALL
                done = _Done.FREE_ACTIONS
    return done


@compiled
def act_out_of_battle(game: Game, actor: int, occasions: int) -> None:
    """Takes each of a fighter's actions that is for these occasions. One with a cost repeats while it is usable."""
    if not follows_script(game, actor):
        ask_for_actions(game, actor, occasions)
        return
    for source in range(1 + game.rules.slots):
        for can in game.cans[cans_of(game, actor, source)]:
            action, effects = game.actions[can.action], 0
            while can.use & occasions and resolve_wipe(game) == PartyState.STAYING and game.fighters[actor].alive:
                game.run.effects = effects  # the repeats share one limit on effects, even across a wipe
                if not try_action(game, can, actor) or action.costs.start == action.costs.end:
                    break
                effects = game.run.effects

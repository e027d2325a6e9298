"""Fighters who come and go in the middle of play: `<summon>`, `<join>` and `<leave>`."""

from pegasus.engine.jit.marks import compiled, defines, inlined
from pegasus.engine.layout.codes import LIFE, NONE, HaltReason, LogEvent, Stage, TriggerEvent
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import MemberRow
from pegasus.engine.rules.causes import (
    begin_step,
    check_depth,
    fire_triggers,
    halt,
    has_triggers,
    interrupt,
    join,
    leave,
    resume,
    summon,
)
from pegasus.engine.rules.changes import change_attribute, start_within_bounds, undo_held_changes
from pegasus.engine.rules.fighters import cell, is_hero, join_living, leave_living, value_of
from pegasus.engine.rules.formulas import evaluate_count
from pegasus.engine.rules.items import add_items, pick_up, use_carried, use_item
from pegasus.engine.rules.recording import record, record_items, record_value
from pegasus.engine.rules.spawning import clear_notes, enter_play, spawn_as
from pegasus.engine.rules.statuses import end_statuses


@defines(summon)
def _summon(game: Game, character: int, count: int, owner: int, site: int) -> None:
    run, for_party = game.run, is_hero(game, owner)
    if run.stage == Stage.NO_BATTLE:
        return
    interrupt(game, game.rules.most_locals)
    check_depth(game, site)
    for _ in range(count):
        fighter = run.party_end if for_party else run.fighters
        if fighter == (len(game.party) if for_party else len(game.fighters)):
            halt(game, HaltReason.TOO_MANY_SUMMONED if for_party else HaltReason.TOO_MANY_FIGHTERS, site, 0, 0)
        spawn_as(game, fighter, character, NONE, owner)
        if for_party:
            run.party_end += 1
            _share_with(game, fighter, False, site)
        else:
            run.fighters += 1
        if for_party or run.stage == Stage.FIGHTING:  # foes use what they carry as the battle begins
            use_carried(game, fighter)
        _enter_battle(game, fighter)
    resume(game, game.rules.most_locals)


@defines(join)
def _join(game: Game, member: int, site: int) -> None:
    hero = game.party[member].fighter
    state = game.fighters[hero]
    if not state.gone:
        return
    interrupt(game, game.rules.most_locals)
    check_depth(game, site)
    game.run.absent -= hero < game.rules.heroes
    if state.is_rolled:  # it comes back as it left
        state.gone = False
        join_living(game, hero)
        record_value(game, LogEvent.RETURN, NONE, hero, LIFE, 0.0)
    else:
        _join_for_the_first_time(game, game.party[member], site)
    _enter_battle(game, hero)
    resume(game, game.rules.most_locals)


@inlined
def _join_for_the_first_time(game: Game, member: MemberRow, site: int) -> None:
    hero, state = member.fighter, game.fighters[member.fighter]
    dealt, taken = state.dealt, state.taken  # these count on, if a `<restore/>` undid an earlier joining
    enter_play(game, hero, member.character, member.name, NONE, NONE)
    state.dealt, state.taken = dealt, taken
    _share_with(game, hero, True, site)
    if game.rules.modified:
        start_within_bounds(game, hero)
    for carried in game.counted[game.characters[member.character].carries]:
        count = evaluate_count(game, carried.number, hero, hero)
        if count:
            stamp = add_items(game, carried.ref, count, hero, carried.number.site)
            record_items(game, LogEvent.CARRY, hero, carried.ref, count)
            if not carried.worn:
                pick_up(game, carried.ref, stamp)
    if game.rules.prepares_heroes:
        prepare_hero(game, hero)


@compiled
def prepare_hero(game: Game, hero: int) -> None:
    """Has a hero who is new to the party put on what it starts with, and fires its `start` triggers."""
    for carried in game.counted[game.characters[game.fighters[hero].character].carries]:
        for at in range(game.run.bag if carried.worn and game.fighters[hero].alive else 0):
            if game.bag[at].item == carried.ref and game.bag[at].owner == hero:
                use_item(game, at, hero, hero, 0)
                break
    if has_triggers(game, TriggerEvent.START):
        begin_step(game)
        fire_triggers(game, TriggerEvent.START, hero, hero, 0.0)


@compiled
def _share_with(game: Game, fighter: int, adds_its_own: bool, site: int) -> None:
    """Gives a newcomer its copy of what the party shares."""
    for attribute in range(game.rules.attributes):
        if game.attributes[attribute].shared:
            own = value_of(game, fighter, attribute)
            game.cells[cell(game, fighter, attribute)] = value_of(game, 0, attribute)
            if adds_its_own:
                change_attribute(game, LogEvent.CHANGE, fighter, fighter, attribute, own, site)


@compiled
def _enter_battle(game: Game, fighter: int) -> None:
    """One who comes into a battle under way waits for the next round, and has its own `battle-start`."""
    if game.run.stage == Stage.FIGHTING:
        clear_notes(game, fighter)
        game.fighters[fighter].due = False
        if has_triggers(game, TriggerEvent.BATTLE_START):
            fire_triggers(game, TriggerEvent.BATTLE_START, fighter, fighter, 0.0)


@defines(leave)
def _leave(game: Game, fighter: int, site: int) -> None:
    state = game.fighters[fighter]
    interrupt(game, game.rules.most_locals)
    check_depth(game, site)
    if fighter < game.rules.heroes:  # it may come back, and must not keep the life that a status gave it
        end_statuses(game, fighter)
    if state.alive:
        game.run.absent += fighter < game.rules.heroes
        record(game, LogEvent.LEAVE, NONE, fighter)
        _take_out_of_play(game, fighter)
    resume(game, game.rules.most_locals)


@inlined
def _take_out_of_play(game: Game, fighter: int) -> None:
    if game.fighters[fighter].alive:
        leave_living(game, fighter)
    game.fighters[fighter].gone = True
    end_statuses(game, fighter)


@inlined
def end_summoning(game: Game) -> None:
    """Call this when a battle has ended, or will not take place after all."""
    game.run.stage = Stage.NO_BATTLE
    if game.run.party_end > game.rules.members:
        _dismiss_summoned(game)


@compiled
def _dismiss_summoned(game: Game) -> None:
    """Their statuses and pieces are taken back, since those may have changed what the party shares."""
    run = game.run
    for fighter in range(game.rules.members, run.party_end):
        if game.fighters[fighter].alive:
            record(game, LogEvent.LEAVE, NONE, fighter)
        _take_out_of_play(game, fighter)
        for slot in range(game.rules.slots):
            item = game.worn[fighter, slot]
            if item != NONE:
                run.cause.item = item
                undo_held_changes(game, game.items[item].effects, fighter, game.items[item].held)
        run.cause.item = NONE
        game.repeats[game.fighters[fighter].character] -= 1
    run.party_end = game.rules.members

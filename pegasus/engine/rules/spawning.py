"""Brings heroes and foes into play, and rolls whether a place's foes and loot are there this time."""

import math

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import LIFE, NONE, BattleNote, Encounter, HaltReason, LogEvent, Use
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import EntryRow, FoesRow, MemberRow
from pegasus.engine.rules.causes import ANYWHERE, halt, halt_if_stopped, new_stamp
from pegasus.engine.rules.changes import start_within_bounds
from pegasus.engine.rules.dice import Stream, draw_by_weight, use_stream
from pegasus.engine.rules.fighters import cell, is_hero, join_living, leader, value_of
from pegasus.engine.rules.formulas import evaluate, evaluate_count, holds
from pegasus.engine.rules.items import add_items
from pegasus.engine.rules.recording import record_items, record_value
from pegasus.world.limits import EPSILON, FIGHTERS


@compiled
def gather_party(game: Game) -> None:
    run = game.run
    dismiss_foes(game)
    run.heroes_alive, run.alive, run.fighters = 0, 0, len(game.party)
    run.party_end, run.absent = game.rules.members, 0
    for attribute in range(game.rules.attributes):  # cleared, or a `<carry>`'s count could read the last run's values
        game.cells[cell(game, 0, attribute)] = 0.0
    for at in range(game.rules.members):
        member = game.party[at]
        hero, game.repeats[member.character] = member.fighter, member.name % FIGHTERS + 1
        if member.joins:
            _keep_away(game, member)
            continue
        use_stream(game, Stream.HERO, member.key, 0)
        enter_play(game, hero, member.character, member.name, NONE, NONE)
        for carried in game.counted[game.characters[member.character].carries]:
            count = evaluate_count(game, carried.number, hero, hero)
            if count:
                add_items(game, carried.ref, count, hero, carried.number.site)
                record_items(game, LogEvent.CARRY, hero, carried.ref, count)
    for attribute in range(game.rules.attributes):
        if game.attributes[attribute].shared:
            _pool_shared(game, attribute)
    for hero in range(game.rules.members if game.rules.modified else 0):
        if not game.fighters[hero].gone:
            start_within_bounds(game, hero)


@inlined
def _keep_away(game: Game, member: MemberRow) -> None:
    """One who has yet to join has no values, not even those of the last run, which a player could see."""
    _clear_fighter(game, member.fighter, member.character, member.name)
    for attribute in range(game.rules.attributes):
        game.cells[cell(game, member.fighter, attribute)] = 0.0
    game.fighters[member.fighter].gone = True
    game.run.absent += member.fighter < game.rules.heroes


@inlined
def _pool_shared(game: Game, attribute: int) -> None:
    """Adds up what the members start with, and gives each a copy of the sum."""
    pooled = 0.0
    for member in range(game.rules.members):
        pooled += value_of(game, member, attribute)
    if not math.isfinite(pooled):
        halt(game, HaltReason.NOT_FINITE, ANYWHERE, 0, 0)
    for member in range(game.rules.members):
        game.cells[cell(game, member, attribute)] = pooled


@inlined
def dismiss_foes(game: Game) -> None:
    run = game.run
    for foe in range(len(game.party), run.fighters):
        game.repeats[game.fighters[foe].character] -= 1
    run.fighters, run.alive = len(game.party), run.heroes_alive


@compiled
def spawn_foes(game: Game) -> None:
    """Rolls this place's foes or, if the party left them alive before, brings the same ones back."""
    run, place, here = game.run, game.places[game.run.here], game.place_states[game.run.here]
    if here.encounter == Encounter.WAITING:
        for row in range(here.first_waiting, here.end_waiting):
            _spawn(game, game.waiting_foes[row], row)
        return
    for foes in game.foes[place.foes]:
        if foes.entry.picks:
            use_stream(game, Stream.SPAWN, game.one_ofs[foes.entry.one_of].key, here.visits)
            roll_one_of(game, foes.entry.one_of, leader(game))
        use_stream(game, Stream.SPAWN, foes.key, here.visits)
        if roll_presence(game, foes.entry, leader(game)):
            repeats = evaluate_count(game, foes.repeats, leader(game), leader(game))
            if repeats > FIGHTERS:
                halt(game, HaltReason.TOO_MANY_FIGHTERS, foes.repeats.site, 0, 0)
            for _ in range(repeats):
                _spawn_team(game, foes)
    if game.rules.can_go and not place.respawn:
        here.encounter, here.first_waiting = Encounter.WAITING, run.waiting_foes
        for foe in range(len(game.party), run.fighters):
            _remember_foe(game, foe, game.foes[place.foes.start].repeats.site)
        here.end_waiting = run.waiting_foes


@inlined
def _remember_foe(game: Game, foe: int, site: int) -> None:
    """Keeps a foe as it was rolled, so that a party that leaves will find the same one again."""
    row = game.run.waiting_foes
    if row == len(game.waiting_foes):
        halt(game, HaltReason.TOO_MANY_WAITING, site, 0, 0)
    game.run.waiting_foes += 1
    game.waiting_foes[row] = game.fighters[foe].character
    for attribute in range(game.rules.attributes):
        game.waiting_values[row, attribute] = value_of(game, foe, attribute)


@inlined
def mark_foes_beaten(game: Game) -> None:
    """Unless the place respawns, it has no foes from now on. Its waiting foes' rows are freed if they are the last."""
    run, here = game.run, game.place_states[game.run.here]
    if here.encounter == Encounter.WAITING and here.end_waiting == run.waiting_foes:
        run.waiting_foes = here.first_waiting
    if not game.places[run.here].respawn:
        here.encounter = Encounter.BEATEN


@inlined
def _spawn_team(game: Game, foes: FoesRow) -> None:
    halt_if_stopped(game)
    for member in game.counted[foes.members]:
        count = evaluate_count(game, member.number, leader(game), leader(game))
        if game.run.fighters + count > len(game.fighters):
            halt(game, HaltReason.TOO_MANY_FIGHTERS, member.number.site, 0, 0)
        for _ in range(count):
            _spawn(game, member.ref, NONE)


@inlined
def _spawn(game: Game, character: int, remembered: int) -> None:
    spawn_as(game, game.run.fighters, character, remembered, NONE)
    game.run.fighters += 1


@inlined
def spawn_as(game: Game, fighter: int, character: int, remembered: int, summoner: int) -> None:
    """Brings in a foe or one who is summoned, numbered after the others of its kind."""
    enter_play(game, fighter, character, character * FIGHTERS + game.repeats[character], remembered, summoner)
    game.repeats[character] += 1
    if game.rules.modified:
        start_within_bounds(game, fighter)


@compiled
def enter_play(game: Game, fighter: int, character: int, name: int, remembered: int, summoner: int) -> None:
    """Rolls a fighter's attributes, unless `remembered` is its row among the waiting foes."""
    kind = game.characters[character]
    _clear_fighter(game, fighter, character, name)
    for stat in game.stats[kind.stats]:
        if remembered == NONE:
            game.cells[cell(game, fighter, stat.attribute)] = evaluate(game, stat.value, fighter, fighter)
        else:
            game.cells[cell(game, fighter, stat.attribute)] = game.waiting_values[remembered, stat.attribute]
    game.fighters[fighter].is_rolled = True
    if not kind.fights:
        return
    if value_of(game, fighter, LIFE) > EPSILON:
        join_living(game, fighter)
    else:
        game.cells[cell(game, fighter, LIFE)] = 0.0
    if game.run.recording:
        record_value(game, LogEvent.JOIN, summoner, fighter, LIFE, math.nan)
        for stat in game.stats[kind.stats]:
            if stat.varies and stat.attribute != LIFE:
                record_value(game, LogEvent.ROLL, NONE, fighter, stat.attribute, math.nan)


@inlined
def _clear_fighter(game: Game, fighter: int, character: int, name: int) -> None:
    rules, state, kind = game.rules, game.fighters[fighter], game.characters[character]
    for status in range(len(game.statuses) if state.statuses else 0):
        game.status_states[fighter, status].stacks, game.status_states[fighter, status].slots = 0, 0
    for slot in range(rules.slots):
        game.worn[fighter, slot] = NONE
    for attribute in range(rules.attributes if rules.modified else 0):
        modifiers = game.modifiers[fighter, attribute]
        modifiers.passing, modifiers.product, modifiers.factors, modifiers.zeros = 0.0, 1.0, 0, 0
    state.character, state.name, state.stamp = character, name, new_stamp(game)
    state.alive, state.gone, state.is_rolled, state.listed_cans = False, False, False, kind.has_listed_cans
    state.turns, state.statuses, state.stuns, state.dealt, state.taken = 0, 0, 0, 0.0, 0.0
    may_choose = is_hero(game, fighter) and (rules.lists_options or rules.item_uses & Use.IN_BATTLE != 0)
    state.only_strikes = not (kind.cans.start < kind.cans.end or may_choose or rules.eventful_turns)


@inlined
def clear_notes(game: Game, fighter: int) -> None:
    """Forgets what a battle strategy kept for the fighter, as it comes into a battle."""
    game.notes[BattleNote.CLOCK, fighter], game.notes[BattleNote.GAUGE, fighter] = -math.inf, 0.0
    game.notes[BattleNote.RANK, fighter], game.notes[BattleNote.PRIORITY, fighter] = math.nan, 0.0


@inlined
def roll_presence(game: Game, entry: EntryRow, me: int) -> bool:
    """Rolls whether an entry is there. If it `picks`, `roll_one_of` must be called first."""
    return (entry.one_of == NONE or game.picked[entry.one_of] == entry.option) and holds(game, entry.odds, me, me)


@compiled
def roll_one_of(game: Game, one_of: int, me: int) -> None:
    """Draws one option of a `<one-of>` by weight, or none, into `game.picked`."""
    options = game.one_ofs[one_of].options
    game.picked[one_of] = NONE
    if not holds(game, game.one_ofs[one_of].odds, me, me):
        return
    for option in range(options.end - options.start):
        game.amounts[option] = max(evaluate(game, game.formulas[options.start + option], me, me), 0.0)
    game.picked[one_of] = draw_by_weight(game, options.end - options.start)

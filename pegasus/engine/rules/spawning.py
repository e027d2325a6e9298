"""Brings heroes and foes into play."""

import math

from pegasus.engine.native.marks import compiled, inlined
from pegasus.engine.rules.bag import take
from pegasus.engine.rules.dice import Stream, use_stream
from pegasus.engine.rules.fighters import cell, join_living, leader, value_of
from pegasus.engine.rules.formulas import evaluate, evaluate_count
from pegasus.engine.rules.halting import halt, heed_stop
from pegasus.engine.rules.recording import record_value
from pegasus.engine.tables.codes import LIFE, NONE, Fault, Happening
from pegasus.engine.tables.level import Foes
from pegasus.engine.tables.state import Game
from pegasus.world.limits import EPSILON, FIGHTERS


@compiled
def gather_party(game: Game) -> None:
    run = game.run
    dismiss_foes(game)
    run.heroes_alive, run.alive, run.fighters = 0, 0, len(game.party)
    for member in game.party:
        use_stream(game, Stream.HERO, member.key, 0)
        _enter_play(game, member.fighter, member.character, member.name)
        take(game, game.characters[member.character].carries, member.fighter, member.fighter)
        game.repeats[member.character] = member.name % FIGHTERS + 1


@inlined
def dismiss_foes(game: Game) -> None:
    run = game.run
    for foe in range(len(game.party), run.fighters):
        game.repeats[game.fighters[foe].character] -= 1
    run.fighters, run.alive = len(game.party), run.heroes_alive


@compiled
def spawn_foes(game: Game) -> None:
    for foes in game.foes[game.places[game.run.here].foes]:
        use_stream(game, Stream.SPAWN, foes.key, game.place_states[game.run.here].visits)
        repeats = evaluate_count(game, foes.repeats, leader(game), leader(game))
        if repeats > FIGHTERS:
            halt(game, Fault.TOO_MANY_FIGHTERS, foes.repeats.site, 0, 0)
        for _ in range(repeats):
            _spawn_team(game, foes)


@inlined
def _spawn_team(game: Game, foes: Foes) -> None:
    run = game.run
    heed_stop(game)
    for member in game.counted[foes.members]:
        count = evaluate_count(game, member.number, leader(game), leader(game))
        if run.fighters + count > FIGHTERS:
            halt(game, Fault.TOO_MANY_FIGHTERS, member.number.site, 0, 0)
        for _ in range(count):
            _enter_play(game, run.fighters, member.ref, member.ref * FIGHTERS + game.repeats[member.ref])
            run.fighters += 1
            game.repeats[member.ref] += 1


@compiled
def _enter_play(game: Game, fighter: int, character: int, name: int) -> None:
    state, kind = game.fighters[fighter], game.characters[character]
    state.character, state.name, state.alive = character, name, False
    state.turns, state.dealt, state.taken = 0, 0.0, 0.0
    for stat in game.stats[kind.stats]:
        game.cells[cell(game, fighter, stat.attribute)] = evaluate(game, stat.value, fighter, fighter)
    if not kind.fights:
        return
    if value_of(game, fighter, LIFE) > EPSILON:
        join_living(game, fighter)
    else:
        game.cells[cell(game, fighter, LIFE)] = 0.0
    if game.run.recording:
        record_value(game, Happening.JOIN, NONE, fighter, LIFE, math.nan)
        for stat in game.stats[kind.stats]:
            if stat.varies and stat.attribute != LIFE:
                record_value(game, Happening.ROLL, NONE, fighter, stat.attribute, math.nan)

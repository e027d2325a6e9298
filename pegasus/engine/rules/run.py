"""A run, from the start to its outcome: section 3.3 of the paper."""

from pegasus.engine.native.marks import compiled, inlined
from pegasus.engine.rules.bag import empty_bag
from pegasus.engine.rules.conflict import both_sides_stand, conflict
from pegasus.engine.rules.dice import combine, key_run
from pegasus.engine.rules.halting import heed_stop
from pegasus.engine.rules.moving import move_on
from pegasus.engine.rules.postconflict import postconflict
from pegasus.engine.rules.preconflict import preconflict
from pegasus.engine.rules.recording import record, record_heroes, record_run, record_visit
from pegasus.engine.rules.spawning import dismiss_foes, gather_party, spawn_foes
from pegasus.engine.rules.tallies import tally_conflict, tally_run
from pegasus.engine.tables.codes import NONE, Happening, Outcome
from pegasus.engine.tables.state import Game


def play_runs(game: Game) -> None:
    """The way in from Python."""
    job = game.job
    for number in range(job.first, job.first + job.runs):
        _reset(game, number)
        outcome = _play(game)
        tally_run(game, outcome)
        record_run(game, outcome)
        job.finished += 1


@compiled
def _play(game: Game) -> Outcome:
    gather_party(game)
    place = game.rules.start
    while True:
        _enter(game, place)
        _visit(game)
        if game.run.heroes_alive == 0:
            return Outcome.DEFEAT
        if both_sides_stand(game):
            return Outcome.STALEMATE
        if game.places[place].is_goal:
            return Outcome.VICTORY
        if game.run.places > game.rules.max_moves:  # the start took no move
            return Outcome.LOST
        place = move_on(game)
        if place == NONE:
            return Outcome.STUCK


@inlined
def _visit(game: Game) -> None:
    run, here = game.run, game.place_states[game.run.here]
    items_before, turns = run.items, 0
    if here.visits == 1 and run.heroes_alive > 0:
        spawn_foes(game)

    if both_sides_stand(game):
        preconflict(game)
    fought = both_sides_stand(game)
    if fought:
        turns = conflict(game)
    run.turns += turns
    here.turns += turns
    if here.visits == 1:
        tally_conflict(game)
    if run.recording:
        record_heroes(game)
    if run.heroes_alive == run.alive > 0:
        postconflict(game, fought)

    record_visit(game, fought, turns, run.items - items_before)


@inlined
def _enter(game: Game, place: int) -> None:
    run, state = game.run, game.place_states[place]
    heed_stop(game)
    dismiss_foes(game)
    if state.visits == 0:
        game.entered[run.entered] = place
        run.entered += 1
    state.visits += 1
    run.here, run.route = place, combine(run.route, place)
    run.places += 1
    record(game, Happening.ENTER, NONE, NONE)


@inlined
def _reset(game: Game, number: int) -> None:
    """Undoes only what the last run touched, so a short run in a large world is cheap."""
    run = game.run
    for at in range(run.entered):
        state = game.place_states[game.entered[at]]
        state.visits, state.turns = 0, 0
    empty_bag(game)
    run.number, run.recording = number, number <= game.job.record_until
    run.entered, run.timed, run.places, run.turns, run.items, run.retries = 0, 0, 0, 0, 0, 0
    run.here, run.item, run.action, run.route = NONE, NONE, NONE, game.places[game.rules.start].key
    key_run(game)

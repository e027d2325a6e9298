"""A run, from the start to its outcome: section 3.3 of the paper."""

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import NONE, Encounter, LogEvent, Outcome
from pegasus.engine.layout.game import Game
from pegasus.engine.rules.causes import halt_if_stopped
from pegasus.engine.rules.dice import combine, seed_run
from pegasus.engine.rules.items import empty_bag
from pegasus.engine.rules.movement import move_on
from pegasus.engine.rules.recording import record, record_run, tally_run
from pegasus.engine.rules.spawning import dismiss_foes, gather_party
from pegasus.engine.rules.triggers import stands
from pegasus.engine.rules.visit import visit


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
    run = game.run
    gather_party(game)
    place = game.rules.start
    while True:
        _enter(game, place)
        visit(game)
        if not stands(game):
            return Outcome.DEFEAT
        if run.undecided:
            return Outcome.STALEMATE
        if game.places[place].is_goal and run.going == NONE:
            return Outcome.VICTORY
        if run.places > game.rules.max_moves:  # the start took no move
            return Outcome.LOST
        place = move_on(game) if run.going == NONE else run.going
        if place == NONE:
            return Outcome.STUCK


@inlined
def _enter(game: Game, place: int) -> None:
    run, state = game.run, game.place_states[place]
    halt_if_stopped(game)
    dismiss_foes(game)
    if state.visits == 0:
        game.entered[run.entered] = place
        run.entered += 1
    state.visits += 1
    if place != run.here:
        run.previous, run.here = run.here, place
    run.route = combine(run.route, place)
    run.going, run.won, run.noted = NONE, False, False
    run.places += 1
    record(game, LogEvent.ENTER, NONE, NONE)


@inlined
def _reset(game: Game, number: int) -> None:
    """Undoes only what the last run touched, so a short run in a large world is cheap."""
    run, cause = game.run, game.run.cause
    for at in range(run.entered):
        state = game.place_states[game.entered[at]]
        state.visits, state.turns, state.encounter, state.looted, state.wiped = 0, 0, Encounter.UNROLLED, False, False
    for at in range(run.performed):
        game.action_uses[game.performed[at]] = 0
    empty_bag(game)
    run.number, run.recording = number, number <= game.job.record_until
    run.entered, run.performed, run.timed, run.waiting = 0, 0, 0, 0
    run.places, run.turns, run.items, run.retries, run.defeated, run.undecided = 0, 0, 0, 0, False, False
    cause.action, cause.item, cause.status, cause.trigger = NONE, NONE, NONE, NONE
    run.here, run.route = NONE, game.places[game.rules.start].key
    seed_run(game)

"""A run, from the start to its outcome: section 3.3 of the paper."""

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import NONE, Encounter, LogEvent, OptionMeasure, Outcome
from pegasus.engine.layout.game import Game
from pegasus.engine.rules.causes import halt_if_stopped
from pegasus.engine.rules.dice import combine, seed_run
from pegasus.engine.rules.items import empty_bag
from pegasus.engine.rules.movement import move_on
from pegasus.engine.rules.recording import record, record_run, tally_run
from pegasus.engine.rules.saving import keep_arrival, restore, save_on_leaving
from pegasus.engine.rules.spawning import dismiss_foes, gather_party
from pegasus.engine.rules.triggers import PartyState, resolve_wipe
from pegasus.engine.rules.visit import visit


def play_runs(game: Game) -> None:
    """Plays the runs that `game.request` asks for. This is the way in from Python."""
    request = game.request
    for number in range(request.first, request.first + request.runs):
        outcome = play_run(game, number)
        tally_run(game, outcome)
        record_run(game, outcome)
        request.finished += 1


@compiled
def play_run(game: Game, number: int) -> Outcome:
    """The party enters a place, visits it and moves on, until something ends the run."""
    run = game.run
    _reset(game, number)
    gather_party(game)
    place = game.rules.start
    while True:
        _enter(game, place)
        visit(game)
        party, run.at_start = resolve_wipe(game), False
        if run.restoring:
            restore(game)
        elif party == PartyState.DEFEATED:
            return Outcome.DEFEAT
        elif run.saving:
            save_on_leaving(game)
        if run.undecided:
            return Outcome.STALEMATE
        if game.places[run.here].is_goal and run.destination == NONE:
            return Outcome.VICTORY
        if run.places > game.rules.max_moves:  # entering the start took no move
            return Outcome.LOST
        place = move_on(game) if run.destination == NONE else run.destination
        if place == NONE:
            return Outcome.STUCK


@inlined
def _enter(game: Game, place: int) -> None:
    run, state = game.run, game.place_states[place]
    halt_if_stopped(game)
    dismiss_foes(game)
    if place != run.here:
        run.previous, run.here = run.here, place
    if game.rules.saves_arrivals or (run.places == 0 and game.rules.can_restore):
        run.destination = place
        keep_arrival(game)
    if state.entries == 0:
        game.entered_places[run.entered_places] = place
        run.entered_places += 1
    elif state.visits == 0:  # a restore made it unvisited again, which a search for such places must now forget
        run.lock_changes += 1
    if state.visits == 0:
        run.last_news = run.places + 1
    state.visits, state.entries = state.visits + 1, state.entries + 1
    run.route = combine(run.route, place)
    run.destination, run.won, run.snapshot_taken, run.saving, run.restoring = NONE, False, False, False, False
    run.scripted = game.places[place].scripted
    run.places += 1
    record(game, LogEvent.ENTER, NONE, NONE)


@inlined
def _reset(game: Game, number: int) -> None:
    """Starts a new run. It undoes only what the last one touched, so a short run in a large world is cheap."""
    run, cause = game.run, game.run.cause
    for at in range(run.entered_places):
        state = game.place_states[game.entered_places[at]]
        state.visits, state.turns, state.encounter, state.looted, state.wiped = 0, 0, Encounter.UNROLLED, False, False
        state.entries, state.battles, state.battles_lost = 0, 0, 0
    for at in range(run.used_actions):
        game.action_uses[game.used_actions[at]] = 0
    for option in range(game.rules.option_ids):
        game.option_counts[option, OptionMeasure.OFFERED], game.option_counts[option, OptionMeasure.TAKEN] = 0, 0
    for counts in game.status_counts:
        counts.applied, counts.turns = 0, 0
    empty_bag(game)
    run.number, run.recording = number, number <= game.request.record_until
    run.entered_places, run.used_actions, run.timed_changes, run.waiting_foes = 0, 0, 0, 0
    run.places, run.turns, run.items, run.retries, run.defeated, run.undecided = 0, 0, 0, 0, False, False
    run.occasions, run.choices, run.seconds, run.fortune, run.last_change = 0, 0, 0.0, 0.0, 0
    cause.action, cause.item, cause.status, cause.trigger, cause.credited = NONE, NONE, NONE, NONE, NONE
    run.here, run.route, run.at_start = NONE, game.places[game.rules.start].key, True
    seed_run(game)

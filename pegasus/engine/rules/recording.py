"""Writes down what happens in the recorded runs. Nothing here changes play.

Adds each run to the metrics. A tally that a run skips counts it as 0 or not at all: see results/metrics.py.
"""

import math

from pegasus.engine.jit.marks import call_python, compiled, inlined
from pegasus.engine.layout.codes import NONE, HeroMeasure, ItemMeasure, LogEvent, Outcome, PlaceMeasure
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.output import EventRecord, Tally
from pegasus.engine.layout.rows import Span
from pegasus.engine.rules.causes import halt_if_stopped
from pegasus.engine.rules.dice import Stream, combine, use_stream
from pegasus.engine.rules.fighters import leader, value_of
from pegasus.engine.rules.formulas import evaluate, holds, read, run_measure


@inlined
def read_for_output(game: Game, fighter: int, attribute: int) -> float:
    """An attribute's value, for a record or a metric. A live one rolls dice of its own, and is NaN if it fails."""
    if game.attributes[attribute].live == NONE:
        return value_of(game, fighter, attribute)
    return _read_live_for_output(game, fighter, attribute)


@compiled
def _read_live_for_output(game: Game, fighter: int, attribute: int) -> float:
    dice = game.run.dice
    use_stream(game, Stream.READING, combine(game.attributes[attribute].key, fighter), game.run.places)
    game.run.glancing = True
    value = read(game, fighter, attribute)
    game.run.dice, game.run.glancing = dice, False
    return value


@inlined
def _make_room(game: Game, filled: int, room: int) -> None:
    if filled == room:
        call_python(game.job.flush)
        halt_if_stopped(game)


@compiled
def _event(game: Game, happening: LogEvent, actor: int, target: int, attribute: int, amount: float) -> EventRecord:
    _make_room(game, game.filled.events, len(game.event_records))
    run, event = game.run, game.event_records[game.filled.events]
    game.filled.events += 1
    event.run, event.visit, event.place, event.turn = run.number, run.places, run.here, run.turn * run.in_turn
    event.event, event.action, event.item, event.to = happening, run.cause.action, run.cause.item, NONE
    event.status, event.trigger = run.cause.status, run.cause.trigger
    event.actor = NONE if actor == NONE else game.fighters[actor].name
    event.target = NONE if target == NONE else game.fighters[target].name
    event.attribute, event.amount = attribute, amount
    event.value = math.nan if attribute == NONE else read_for_output(game, target, attribute)
    return event


@inlined
def record(game: Game, happening: LogEvent, actor: int, target: int) -> None:
    if game.run.recording:
        _event(game, happening, actor, target, NONE, math.nan)


@inlined
def record_value(game: Game, happening: LogEvent, actor: int, target: int, attribute: int, amount: float) -> None:
    """Something that moved the target's attribute by `amount`. The event holds the value that is left."""
    if game.run.recording:
        _event(game, happening, actor, target, attribute, amount)


@inlined
def record_items(game: Game, happening: LogEvent, actor: int, item: int, amount: float) -> None:
    if game.run.recording:
        _event(game, happening, actor, NONE, NONE, amount).item = item


@inlined
def record_unlock(game: Game, item: int, spent: bool, to: int) -> None:
    if game.run.recording:
        event = _event(game, LogEvent.UNLOCK, NONE, NONE, NONE, spent)
        event.item, event.to = item, to


@inlined
def record_go(game: Game, actor: int, to: int) -> None:
    if game.run.recording:
        _event(game, LogEvent.GO, actor, NONE, NONE, math.nan).to = to


@compiled
def snapshot_heroes(game: Game) -> None:
    """As the conflict ends."""
    for hero in range(game.rules.heroes):
        for attribute in range(game.rules.attributes):
            game.noted[hero, attribute] = read_for_output(game, hero, attribute)


@compiled
def record_heroes(game: Game) -> None:
    run = game.run
    for hero in range(game.rules.heroes):
        _make_room(game, game.filled.heroes, len(game.hero_records))
        at = game.filled.heroes
        game.filled.heroes += 1
        row = game.hero_records[at]
        row.run, row.visit, row.place, row.hero = run.number, run.places, run.here, hero
        for attribute in range(game.rules.attributes):
            game.hero_values[at, attribute] = game.noted[hero, attribute]


@inlined
def record_visit(game: Game, battle: bool, turns: int, items: int) -> None:
    run = game.run
    if run.recording:
        _make_room(game, game.filled.visits, len(game.visit_records))
        row = game.visit_records[game.filled.visits]
        game.filled.visits += 1
        row.run, row.visit, row.place, row.entry = run.number, run.places, run.here, game.place_states[run.here].visits
        row.battle, row.turns, row.items = battle, turns, items


@inlined
def record_run(game: Game, outcome: Outcome) -> None:
    """Every run gets this row, recorded or not."""
    record(game, LogEvent.END, NONE, NONE)
    _make_room(game, game.filled.runs, len(game.run_records))
    run, row = game.run, game.run_records[game.filled.runs]
    game.filled.runs += 1
    row.run, row.outcome, row.ended_at, row.route = run.number, outcome, run.here, run.route
    row.turns, row.places, row.items, row.retries = run.turns, run.places, run.items, run.retries
    row.deaths = game.rules.heroes - run.heroes_alive


@inlined
def _observe(game: Game, tally: Tally, value: float) -> None:
    if tally.runs == 0:
        tally.first = value
    difference = value - tally.first
    tally.runs += 1
    tally.latest, tally.latest_run = value, game.run.number
    tally.total += difference
    tally.squares += difference * difference


@inlined
def _observe_if_known(game: Game, tally: Tally, value: float) -> None:
    if not math.isnan(value):
        _observe(game, tally, value)


@compiled
def tally_conflict(game: Game) -> None:
    """The heroes as the first conflict in this place ends."""
    for hero in range(game.rules.heroes):
        for attribute in range(game.rules.attributes):
            _observe_if_known(game, game.conflict_tallies[game.run.here, hero, attribute], game.noted[hero, attribute])


@compiled
def tally_run(game: Game, outcome: Outcome) -> None:
    run = game.run
    run.outcome = outcome
    _observe(game, game.outcome_tallies[outcome], 1)
    for measure in range(len(game.run_tallies)):
        _observe(game, game.run_tallies[measure], run_measure(game, measure))

    _observe(game, game.place_tallies[run.here, PlaceMeasure.ENDED], 1)
    for at in range(run.entered):
        place = game.entered[at]
        _observe(game, game.place_tallies[place, PlaceMeasure.REACHED], 1)
        _observe(game, game.place_tallies[place, PlaceMeasure.LETHALITY], game.place_states[place].wiped)
        _observe(game, game.place_tallies[place, PlaceMeasure.TURNS], game.place_states[place].turns)

    for hero in range(game.rules.heroes):
        state = game.fighters[hero]
        _observe(game, game.hero_tallies[hero, HeroMeasure.SURVIVED], state.alive)
        _observe(game, game.hero_tallies[hero, HeroMeasure.DEALT], state.dealt)
        _observe(game, game.hero_tallies[hero, HeroMeasure.TAKEN], state.taken)
        for attribute in range(game.rules.attributes):
            _observe_if_known(game, game.final_tallies[hero, attribute], read_for_output(game, hero, attribute))

    for at in range(run.handled):
        item = game.handled[at]
        _observe(game, game.item_tallies[item, ItemMeasure.FOUND], game.item_states[item].found)
        _observe(game, game.item_tallies[item, ItemMeasure.USED], game.item_states[item].used)

    for at in range(run.performed):
        _observe(game, game.action_tallies[game.performed[at]], game.action_uses[game.performed[at]])
    if game.rules.end_metrics.start < game.rules.end_metrics.end:
        tally_metrics(game, game.rules.end_metrics)

    for column in range(len(game.watched)):
        game.observations[game.job.finished, column] = _of_this_run(game, game.tallies[game.watched[column]])
    for column in range(len(game.ranked)):
        game.ranked_values[game.job.finished, column] = _of_this_run(game, game.metric_tallies[game.ranked[column]])


@inlined
def _of_this_run(game: Game, tally: Tally) -> float:
    return tally.latest if tally.latest_run == game.run.number else math.nan


@compiled
def tally_metrics(game: Game, metrics: Span) -> None:
    """The designer's own."""
    dice, me = game.run.dice, leader(game)
    for metric in game.metrics[metrics]:
        use_stream(game, Stream.READING, metric.key, 0)
        if holds(game, metric.condition, me, me):
            _observe(game, game.metric_tallies[metric.tally], evaluate(game, metric.value, me, me))
    game.run.dice = dice

"""Writes the output: records of what happens in the recorded runs, and tallies of every run. Nothing here changes play.

A run skips the tallies that it has nothing for. `results/metrics.py` says for which metrics that counts as 0.
"""

import math

from pegasus.engine.jit.marks import call_python, compiled, inlined
from pegasus.engine.layout.codes import (
    LIFE,
    MAX_LIFE,
    NONE,
    HeroMeasure,
    ItemMeasure,
    LogEvent,
    OptionMeasure,
    Outcome,
    PlaceMeasure,
    StatusMeasure,
)
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.output import EventRecord, Tally
from pegasus.engine.layout.rows import Span
from pegasus.engine.rules.causes import halt_if_stopped
from pegasus.engine.rules.dice import Stream, combine, use_stream
from pegasus.engine.rules.fighters import leader, value_of
from pegasus.engine.rules.formulas import evaluate, holds, read, run_measure


@inlined
def read_for_output(game: Game, fighter: int, attribute: int) -> float:
    """Returns an attribute's value for a record or a metric. A live one rolls its own dice, and is NaN if it fails."""
    if game.attributes[attribute].live == NONE:
        return value_of(game, fighter, attribute)
    return _read_live_for_output(game, fighter, attribute)


@compiled
def _read_live_for_output(game: Game, fighter: int, attribute: int) -> float:
    dice = game.run.dice
    use_stream(game, Stream.READING, combine(game.attributes[attribute].key, fighter), game.run.places)
    game.run.reading_for_output = True
    value = read(game, fighter, attribute)
    game.run.dice, game.run.reading_for_output = dice, False
    return value


@inlined
def _make_room(game: Game, filled: int, room: int) -> None:
    """Has Python empty the records if this table of them is full."""
    if filled == room:
        call_python(game.request.flush)
        halt_if_stopped(game)


@compiled
def _add_event(game: Game, event: LogEvent, actor: int, target: int, attribute: int, amount: float) -> EventRecord:
    _make_room(game, game.record_counts.events, len(game.event_records))
    run, row = game.run, game.event_records[game.record_counts.events]
    game.record_counts.events += 1
    row.run, row.visit, row.place, row.turn = run.number, run.places, run.here, run.turn * run.in_turn
    row.event, row.action, row.item, row.to = event, run.cause.action, run.cause.item, NONE
    row.status, row.trigger, row.option = run.cause.status, run.cause.trigger, NONE
    row.actor = NONE if actor == NONE else game.fighters[actor].name
    row.target = NONE if target == NONE else game.fighters[target].name
    row.attribute, row.amount = attribute, amount
    row.value = math.nan if attribute == NONE else read_for_output(game, target, attribute)
    return row


@inlined
def record(game: Game, event: LogEvent, actor: int, target: int) -> None:
    if game.run.recording:
        _add_event(game, event, actor, target, NONE, math.nan)


@inlined
def record_value(game: Game, event: LogEvent, actor: int, target: int, attribute: int, amount: float) -> None:
    """Records that the target's attribute moved by `amount`. The event also holds the value that is left."""
    if game.run.recording:
        _add_event(game, event, actor, target, attribute, amount)


@inlined
def record_amount(game: Game, event: LogEvent, actor: int, target: int, amount: float, value: float) -> None:
    """Records numbers that are no attribute's. Either may be NaN."""
    if game.run.recording:
        _add_event(game, event, actor, target, NONE, amount).value = value


@inlined
def record_items(game: Game, event: LogEvent, actor: int, item: int, amount: float) -> None:
    if game.run.recording:
        _add_event(game, event, actor, NONE, NONE, amount).item = item


@inlined
def record_unlock(game: Game, item: int, spent: bool, to: int) -> None:
    if game.run.recording:
        row = _add_event(game, LogEvent.UNLOCK, NONE, NONE, NONE, spent)
        row.item, row.to = item, to


@inlined
def record_move(game: Game, event: LogEvent, actor: int, to: int) -> None:
    if game.run.recording:
        _add_event(game, event, actor, NONE, NONE, math.nan).to = to


@inlined
def record_option(game: Game, event: LogEvent, option: int) -> None:
    if game.run.recording:
        _add_event(game, event, NONE, NONE, NONE, math.nan).option = option


@compiled
def snapshot_heroes(game: Game) -> None:
    """Copies the heroes' attributes, for `record_conflict` to write out."""
    for hero in range(game.rules.heroes):
        for attribute in range(game.rules.attributes):
            is_away = game.fighters[hero].gone
            game.hero_snapshot[hero, attribute] = math.nan if is_away else read_for_output(game, hero, attribute)


@inlined
def record_conflict(game: Game) -> None:
    """Writes out the heroes' attributes as a conflict ends: in the metrics on a first visit, and in the records."""
    run, is_first = game.run, game.place_states[game.run.here].entries == 1
    if (is_first or run.recording) and not run.snapshot_taken:
        snapshot_heroes(game)
    if is_first:
        _tally_conflict(game)
    if run.recording:
        _record_heroes(game)


@compiled
def _record_heroes(game: Game) -> None:
    run = game.run
    for hero in range(game.rules.heroes):
        _make_room(game, game.record_counts.heroes, len(game.hero_records))
        at = game.record_counts.heroes
        game.record_counts.heroes += 1
        row = game.hero_records[at]
        row.run, row.visit, row.place, row.hero = run.number, run.places, run.here, hero
        row.minutes = run.seconds / 60
        for attribute in range(game.rules.attributes):
            game.hero_values[at, attribute] = game.hero_snapshot[hero, attribute]


@inlined
def record_visit(game: Game, battle: bool, turns: int, items: int, seconds: float) -> None:
    run = game.run
    if run.recording:
        _make_room(game, game.record_counts.visits, len(game.visit_records))
        row = game.visit_records[game.record_counts.visits]
        game.record_counts.visits += 1
        row.run, row.visit, row.place, row.entry = run.number, run.places, run.here, game.place_states[run.here].entries
        row.battle, row.turns, row.items, row.minutes = battle, turns, items, seconds / 60


@inlined
def record_run(game: Game, outcome: Outcome) -> None:
    """Adds the run's own row, which every run gets, whether its events are recorded or not."""
    record(game, LogEvent.END, NONE, NONE)
    _make_room(game, game.record_counts.runs, len(game.run_records))
    run, row = game.run, game.run_records[game.record_counts.runs]
    game.record_counts.runs += 1
    row.run, row.outcome, row.ended_at, row.route = run.number, outcome, run.here, run.route
    row.turns, row.places, row.items, row.retries = run.turns, run.places, run.items, run.retries
    row.deaths, row.minutes = game.rules.heroes - run.heroes_alive - run.absent, run.seconds / 60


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
def _tally_conflict(game: Game) -> None:
    for hero in range(game.rules.heroes):
        for attribute in range(game.rules.attributes):
            _observe_if_known(
                game, game.conflict_tallies[game.run.here, hero, attribute], game.hero_snapshot[hero, attribute]
            )
    if game.rules.party_changes:
        for attribute in range(LIFE, MAX_LIFE + 1):
            total = 0.0
            for hero in range(game.rules.heroes):
                total += 0.0 if math.isnan(game.hero_snapshot[hero, attribute]) else game.hero_snapshot[hero, attribute]
            _observe(game, game.party_tallies[game.run.here, attribute], total)


@compiled
def tally_run(game: Game, outcome: Outcome) -> None:
    """Adds a finished run to the tallies."""
    run = game.run
    run.outcome = outcome
    _observe(game, game.outcome_tallies[outcome], 1)
    for measure in range(len(game.run_tallies)):
        _observe(game, game.run_tallies[measure], run_measure(game, measure))

    _observe(game, game.place_tallies[run.here, PlaceMeasure.ENDED], 1)
    for at in range(run.entered_places):
        place = game.entered_places[at]
        _observe(game, game.place_tallies[place, PlaceMeasure.REACHED], 1)
        _observe(game, game.place_tallies[place, PlaceMeasure.LETHALITY], game.place_states[place].wiped)
        _observe(game, game.place_tallies[place, PlaceMeasure.TURNS], game.place_states[place].turns)
        fought, lost = game.place_states[place].battles, game.place_states[place].battles_lost
        _observe(game, game.place_tallies[place, PlaceMeasure.BATTLES], fought)
        if lost:
            _observe(game, game.place_tallies[place, PlaceMeasure.BATTLES_LOST], lost)
            _observe(game, game.place_tallies[place, PlaceMeasure.LOST_TIMES_FOUGHT], lost * fought)

    for hero in range(game.rules.heroes):
        state = game.fighters[hero]
        _observe(game, game.hero_tallies[hero, HeroMeasure.DEALT], state.dealt)
        _observe(game, game.hero_tallies[hero, HeroMeasure.TAKEN], state.taken)
        if state.gone:
            continue
        _observe(game, game.hero_tallies[hero, HeroMeasure.SURVIVED], state.alive)
        for attribute in range(game.rules.attributes):
            _observe_if_known(game, game.final_tallies[hero, attribute], read_for_output(game, hero, attribute))

    for at in range(run.touched_items):
        item = game.touched_items[at]
        _observe(game, game.item_tallies[item, ItemMeasure.FOUND], game.item_states[item].found)
        _observe(game, game.item_tallies[item, ItemMeasure.USED], game.item_states[item].used)

    for status in range(len(game.statuses)):
        counts = game.status_counts[status]
        if counts.applied:
            _observe(game, game.status_tallies[status, StatusMeasure.APPLIED], counts.applied)
            _observe(game, game.status_tallies[status, StatusMeasure.TURNS], counts.turns)

    for at in range(run.used_actions):
        _observe(game, game.action_tallies[game.used_actions[at]], game.action_uses[game.used_actions[at]])
    for option in range(game.rules.option_ids):
        for measure in (OptionMeasure.OFFERED, OptionMeasure.TAKEN):
            _observe(game, game.option_tallies[option, measure], game.option_counts[option, measure])
    if game.rules.end_metrics.start < game.rules.end_metrics.end:
        tally_metrics(game, game.rules.end_metrics)

    for column in range(len(game.watched)):
        game.observations[game.request.finished, column] = _of_this_run(game, game.tallies[game.watched[column]])
    for column in range(len(game.ranked)):
        game.ranked_values[game.request.finished, column] = _of_this_run(game, game.metric_tallies[game.ranked[column]])


@inlined
def _of_this_run(game: Game, tally: Tally) -> float:
    return tally.latest if tally.latest_run == game.run.number else math.nan


@compiled
def tally_metrics(game: Game, metrics: Span) -> None:
    """Adds to some of the designer's own metrics. They roll their own dice, so they do not disturb play."""
    dice, me = game.run.dice, leader(game)
    for metric in game.metrics[metrics]:
        use_stream(game, Stream.READING, metric.key, 0)
        if holds(game, metric.condition, me, me):
            _observe(game, game.metric_tallies[metric.tally], evaluate(game, metric.value, me, me))
    game.run.dice = dice

"""The tables that the rules write and never read back into play: tallies for the metrics, and records for the store."""

import math
from collections.abc import Sequence

import numpy as np

from pegasus.engine.layout.codes import (
    OUTCOMES,
    HeroMeasure,
    ItemMeasure,
    OptionMeasure,
    PlaceMeasure,
    RunMeasure,
    StatusMeasure,
)
from pegasus.engine.layout.names import Names
from pegasus.engine.layout.rows import Array, Table, Table2, Table3, dtype, new_tables

_RECORDS = 2**15  # of each kind, between two flushes


class Tally:
    """Sums of differences from the first value seen, which keeps constants exact and variances accurate."""

    runs: int
    first: float
    total: float
    squares: float
    latest: float
    latest_run: int


class RunRecord:
    run: int
    outcome: int
    ended_at: int
    turns: int
    places: int
    items: int
    deaths: int
    retries: int
    minutes: float
    route: np.uint64


class VisitRecord:
    run: int
    visit: int
    place: int
    entry: int
    battle: bool
    turns: int
    items: int
    minutes: float


class HeroRecord:
    run: int
    visit: int
    place: int
    hero: int
    minutes: float


class EventRecord:
    run: int
    visit: int
    place: int
    turn: int
    event: int
    actor: int
    target: int
    action: int
    item: int
    attribute: int
    to: int
    amount: float
    value: float
    status: int
    trigger: int
    option: int


class RecordCounts:
    """How many rows of each table of records are filled."""

    runs: int
    visits: int
    heroes: int
    events: int


class Output:
    tallies: Table[Tally]  # all of them; the tables of tallies that follow are views into this one
    outcome_tallies: Table[Tally]
    run_tallies: Table[Tally]
    place_tallies: Table2[Tally]
    conflict_tallies: Table3[Tally]  # by place, hero and attribute
    party_tallies: Table2[Tally]  # by place, for life and max_life, in a world where heroes join or leave
    hero_tallies: Table2[Tally]
    final_tallies: Table2[Tally]  # by hero and attribute
    item_tallies: Table2[Tally]
    action_tallies: Table[Tally]
    option_tallies: Table2[Tally]
    status_tallies: Table2[Tally]
    metric_tallies: Table[Tally]

    watched: Table[int]  # the tallies whose value in each run the caller wants
    observations: Table2[float]  # by run and watched tally; NaN where the run did not add to it
    ranked_values: Table2[float]  # the same, for the metrics that are percentiles or deviations

    record_counts: RecordCounts
    run_records: Table[RunRecord]
    visit_records: Table[VisitRecord]
    hero_records: Table[HeroRecord]
    hero_values: Table2[float]  # the attributes of each hero record
    event_records: Table[EventRecord]


def new_output(names: Names, runs: int, watched: Sequence[int]) -> dict[str, Array]:
    ranked = sum(metric.needs_values for metric in names.metrics)
    # These are megabytes that most chunks barely touch, and each row is written before it is read.
    uncleared = new_tables(
        Output,
        np.empty,
        observations=(runs, len(watched)),
        ranked_values=(runs, ranked),
        run_records=_RECORDS,
        visit_records=_RECORDS,
        hero_records=_RECORDS,
        hero_values=(_RECORDS, len(names.attributes)),
        event_records=_RECORDS,
    )
    return {
        **_new_tallies(names),
        **new_tables(Output, record_counts=1),
        **uncleared,
        "watched": np.array(watched, np.int64),
    }


def _tally_shapes(names: Names) -> dict[str, tuple[int, ...]]:
    places, heroes, attributes = len(names.places), len(names.heroes), len(names.attributes)
    return {
        "outcome_tallies": (len(OUTCOMES),),
        "run_tallies": (len(RunMeasure),),
        "place_tallies": (places, len(PlaceMeasure)),
        "conflict_tallies": (places, heroes, attributes),
        "party_tallies": (places, 2 * names.party_changes),
        "hero_tallies": (heroes, len(HeroMeasure)),
        "final_tallies": (heroes, attributes),
        "item_tallies": (len(names.items), len(ItemMeasure)),
        "action_tallies": (len(names.actions),),
        "option_tallies": (len(names.option_ids), len(OptionMeasure)),
        "status_tallies": (len(names.statuses), len(StatusMeasure)),
        "metric_tallies": (len(names.metrics),),
    }


def tally_rows(names: Names) -> dict[str, Array]:
    """Returns, for each table of tallies, the rows that it takes up in `Output.tallies`."""
    rows, start = {}, 0
    for name, shape in _tally_shapes(names).items():
        rows[name] = np.arange(start, start := start + math.prod(shape)).reshape(shape)
    return rows


def _new_tallies(names: Names) -> dict[str, Array]:
    shapes = _tally_shapes(names)
    ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
    whole = np.zeros(ends[-1], dtype(Tally))
    parts = zip(shapes.items(), np.split(whole, ends[:-1]), strict=True)
    return {"tallies": whole} | {name: part.reshape(shape) for (name, shape), part in parts}


def take_records(game: dict[str, Array]) -> dict[str, Array]:
    """Returns the records written since the last call, as views that the rules will write over."""
    (counts,) = game["record_counts"]
    records = {
        "runs": game["run_records"][: counts["runs"]],
        "visits": game["visit_records"][: counts["visits"]],
        "heroes": game["hero_records"][: counts["heroes"]],
        "hero_values": game["hero_values"][: counts["heroes"]],
        "events": game["event_records"][: counts["events"]],
    }
    game["record_counts"].fill(0)
    return records

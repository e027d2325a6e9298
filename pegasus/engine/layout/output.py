import math

import numpy as np

from pegasus.engine.layout.codes import OUTCOMES, HeroMeasure, ItemMeasure, PlaceMeasure, RunMeasure
from pegasus.engine.layout.names import Names
from pegasus.engine.layout.rows import Array, dtype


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
    route: np.uint64


class VisitRecord:
    run: int
    visit: int
    place: int
    entry: int
    battle: bool
    turns: int
    items: int


class HeroRecord:
    run: int
    visit: int
    place: int
    hero: int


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


class RecordCounts:
    runs: int
    visits: int
    heroes: int
    events: int


RECORDS = 2**15


def _tally_shapes(names: Names) -> dict[str, tuple[int, ...]]:
    places, heroes, attributes = len(names.places), len(names.heroes), len(names.attributes)
    return {
        "outcome_tallies": (len(OUTCOMES),),
        "run_tallies": (len(RunMeasure),),
        "place_tallies": (places, len(PlaceMeasure)),
        "conflict_tallies": (places, heroes, attributes),
        "hero_tallies": (heroes, len(HeroMeasure)),
        "final_tallies": (heroes, attributes),
        "item_tallies": (len(names.items), len(ItemMeasure)),
        "action_tallies": (len(names.actions),),
        "metric_tallies": (len(names.metrics),),
    }


def tally_rows(names: Names) -> dict[str, Array]:
    """Where each table of tallies lies in `Game.tallies`."""
    rows, start = {}, 0
    for name, shape in _tally_shapes(names).items():
        rows[name] = np.arange(start, start := start + math.prod(shape)).reshape(shape)
    return rows


def new_tallies(names: Names) -> dict[str, Array]:
    shapes = _tally_shapes(names)
    ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
    whole = np.zeros(ends[-1], dtype(Tally))
    parts = zip(shapes.items(), np.split(whole, ends[:-1]), strict=True)
    return {"tallies": whole} | {name: part.reshape(shape) for (name, shape), part in parts}


def take_records(game: dict[str, Array]) -> dict[str, Array]:
    """The records written since the last call. They are views, which the rules will write over."""
    (filled,) = game["filled"]
    records = {
        "runs": game["run_records"][: filled["runs"]],
        "visits": game["visit_records"][: filled["visits"]],
        "heroes": game["hero_records"][: filled["heroes"]],
        "hero_values": game["hero_values"][: filled["heroes"]],
        "events": game["event_records"][: filled["events"]],
    }
    game["filled"].fill(0)
    return records

"""Room for one chunk of runs. The compiled rules check no bounds: each size here is one that they cannot pass."""

import numpy as np

from pegasus.engine.tables.build import Tables
from pegasus.engine.tables.codes import OUTCOMES, HeroMeasure, ItemMeasure, PlaceMeasure, RunMeasure, Search
from pegasus.engine.tables.names import Names
from pegasus.engine.tables.rows import Array, columns
from pegasus.engine.tables.state import Game
from pegasus.world import limits

_LISTS_OF_EXITS = 16
_RECORDS = 2**15


def tally_shapes(names: Names) -> dict[str, tuple[int, ...]]:
    places, heroes, attributes = len(names.places), len(names.heroes), len(names.attributes)
    return {
        "outcome_tallies": (len(OUTCOMES),),
        "run_tallies": (len(RunMeasure),),
        "place_tallies": (places, len(PlaceMeasure)),
        "conflict_tallies": (places, heroes, attributes),
        "hero_tallies": (heroes, len(HeroMeasure)),
        "final_tallies": (heroes, attributes),
        "item_tallies": (len(names.items), len(ItemMeasure)),
    }


def allocate(tables: Tables) -> dict[str, Array]:
    """Every table of `Game` but those that the caller owns: `functions`, `strategies` and `job`."""
    level, layouts = tables.level, columns(Game)
    places, items, exits = len(level["places"]), len(level["items"]), level["places"]["exits"]
    zeroed: dict[str, int | tuple[int, ...]] = {
        **dict.fromkeys(("run", "failure", "filled"), 1),
        **tally_shapes(tables.names),
        "fighters": limits.FIGHTERS,
        "repeats": len(level["characters"]),
        "item_states": items,
        "place_states": places,
        "opened_in": len(level["locks"]),
        "plans": len(Search),
        "marks": (len(Search), places),
    }
    written_before_read: dict[str, int | tuple[int, ...]] = {
        "living": 2 * limits.FIGHTERS,
        "bag": limits.BAG,
        "handled": items,
        "timed": limits.TIMED_CHANGES,
        "entered": places,
        "ways": _LISTS_OF_EXITS * int(np.max(exits["end"] - exits["start"])),
        "queue": places,
        "run_records": _RECORDS,
        "visit_records": _RECORDS,
        "hero_records": _RECORDS,
        "hero_values": (_RECORDS, len(tables.names.attributes)),
        "event_records": _RECORDS,
    }
    return {
        **level,
        "cells": tables.cells.copy(),
        **{name: np.zeros(shape, layouts[name][0]) for name, shape in zeroed.items()},
        **{name: np.empty(shape, layouts[name][0]) for name, shape in written_before_read.items()},
    }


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

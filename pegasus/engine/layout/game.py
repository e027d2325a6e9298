"""Room for one chunk of runs. The compiled rules check no bounds: each size here is one that they cannot pass.

Puts a failure of the compiled rules into words.
"""

from collections.abc import Sequence

import numpy as np

from pegasus.engine.layout.build import Tables
from pegasus.engine.layout.codes import Fault, Note, Search, Whose
from pegasus.engine.layout.level import Level
from pegasus.engine.layout.names import IdEntry
from pegasus.engine.layout.output import (
    RECORDS,
    EventRecord,
    HeroRecord,
    RecordCounts,
    RunRecord,
    Tally,
    VisitRecord,
    new_tallies,
)
from pegasus.engine.layout.rows import Array, Table, Table2, Table3, columns
from pegasus.engine.layout.state import (
    Cause,
    Cooldown,
    ExitState,
    FighterState,
    ItemState,
    PathMark,
    PathSearch,
    PlaceState,
    Run,
    Stack,
    StatusState,
    TimedChange,
)
from pegasus.errors import Problem
from pegasus.world import limits


class Request:
    """What a caller asks for, and may watch from another thread."""

    seed: np.uint64
    first: int
    runs: int
    record_until: int  # the last run whose events are kept
    flush: int  # the address of a C function that empties the records
    finished: int
    stop: bool


class Failure:
    fault: int
    site: int
    a: float
    b: float


class Game(Level):
    functions: Table[int]  # addresses, which differ from process to process
    strategies: Table[int]
    named: Table[IdEntry]
    job: Request
    run: Run
    failure: Failure

    cells: Table[float]  # every fighter's attributes, then the formulas' constants and registers
    origins: Table[int]  # by `Whose`, for the formula in hand
    fighters: Table[FighterState]
    living: Table[int]  # then, for each depth of triggers, a list of candidates
    repeats: Table[int]  # of each character, in this battle
    notes: Table2[float]  # by `Note` and fighter
    last_of_side: Table[int]  # the foe, then the hero, who acted last
    bearings: Table2[StatusState]  # by fighter and status
    worn: Table2[int]  # by fighter and slot
    held: Table2[float]  # what each change of a status or a worn item came to
    cooldowns: Table2[Cooldown]
    fired: Table2[int]  # for each trigger that fires once, the fighter's stamp when it did
    effect_stamps: Table[int]  # the use or round in which each last ran
    scratch: Table[float]  # the amounts of costs, and the weights of options
    causes: Table[Cause]  # by depth: what each trigger interrupted
    saved_locals: Table2[float]
    action_uses: Table[int]
    performed: Table[int]  # the actions that this run used
    bag: Table[Stack]  # the items that can be used, oldest first
    item_states: Table[ItemState]
    handled: Table[int]  # the items that this run touched
    timed: Table[TimedChange]
    place_states: Table[PlaceState]
    entered: Table[int]  # the places that this run touched
    picked: Table[int]  # the option of each one-of
    waiting: Table[int]  # the characters of foes that the party may come back to
    waiting_values: Table2[float]
    noted: Table2[float]  # by hero and attribute
    toll_states: Table[ExitState]
    opened_in: Table[int]  # the run in which each lock was last paid
    ways: Table[int]  # lists of exits, for one move
    plans: Table[PathSearch]
    marks: Table2[PathMark]  # by kind of search and place
    queue: Table[int]

    tallies: Table[Tally]  # all of them; the tables that follow are parts of this one
    outcome_tallies: Table[Tally]
    run_tallies: Table[Tally]
    place_tallies: Table2[Tally]
    conflict_tallies: Table3[Tally]  # by place, hero and attribute
    hero_tallies: Table2[Tally]
    final_tallies: Table2[Tally]  # by hero and attribute
    item_tallies: Table2[Tally]
    action_tallies: Table[Tally]
    metric_tallies: Table[Tally]
    ranked_values: Table2[float]  # by run and percentile metric, as `observations`
    watched: Table[int]  # the tallies whose value in each run is wanted
    observations: Table2[float]  # by run and watched tally; NaN where the run did not add to it

    filled: RecordCounts
    run_records: Table[RunRecord]
    visit_records: Table[VisitRecord]
    hero_records: Table[HeroRecord]
    hero_values: Table2[float]  # the attributes of each hero record
    event_records: Table[EventRecord]


_LISTS_OF_EXITS = 16
_DEPTHS = limits.TRIGGER_DEPTH + 2  # a trigger that is one too deep is stopped only if its condition holds


def allocate(tables: Tables, runs: int, watched: Sequence[int]) -> dict[str, Array]:
    """Every table of `Game` but those that the caller owns: `functions`, `strategies`, `named` and `job`."""
    level, layouts = tables.level, columns(Game)
    places, items, exits = len(level["places"]), len(level["items"]), level["places"]["exits"]
    (rules,), attributes, fighters = level["rules"], len(tables.names.attributes), limits.FIGHTERS
    waiting = limits.WAITING_FOES * int(rules["can_go"])
    zeroed: dict[str, int | tuple[int, ...]] = {
        **dict.fromkeys(("run", "failure", "filled"), 1),
        "fighters": fighters,
        "repeats": len(level["characters"]),
        "bearings": (fighters, len(level["statuses"])),
        "cooldowns": (fighters, tables.widths["cooldowns"]),
        "fired": (fighters, tables.widths["fired"]),
        "origins": len(Whose),
        "effect_stamps": len(level["effects"]),
        "action_uses": len(level["actions"]),
        "toll_states": len(level["tolls"]),
        "item_states": items,
        "place_states": places,
        "opened_in": len(level["locks"]),
        "plans": len(Search),
        "marks": (len(Search), places),
    }
    written_before_read: dict[str, int | tuple[int, ...]] = {
        "living": (1 + _DEPTHS) * fighters,
        "notes": (len(Note), fighters),
        "last_of_side": 2,
        "worn": (fighters, tables.widths["worn"]),
        "held": (fighters, tables.widths["held"]),
        "scratch": len(level["costs"]) + len(level["formulas"]),
        "causes": _DEPTHS,
        "saved_locals": (_DEPTHS, int(rules["most_locals"])),
        "performed": len(level["actions"]),
        "noted": (len(tables.names.heroes), attributes),
        "picked": len(level["one_ofs"]),
        "waiting": waiting,
        "waiting_values": (waiting, attributes),
        "ranked_values": (runs, len(level["ranked"])),
        "bag": limits.BAG,
        "handled": items,
        "timed": limits.TIMED_CHANGES,
        "entered": places,
        "ways": _LISTS_OF_EXITS * int(np.max(exits["end"] - exits["start"])),
        "queue": places,
        "observations": (runs, len(watched)),
        "run_records": RECORDS,
        "visit_records": RECORDS,
        "hero_records": RECORDS,
        "hero_values": (RECORDS, attributes),
        "event_records": RECORDS,
    }
    return {
        **level,
        **new_tallies(tables.names),
        "watched": np.array(watched, np.int64),
        "cells": tables.cells.copy(),
        **{name: np.zeros(shape, layouts[name][0]) for name, shape in zeroed.items()},
        **{name: np.empty(shape, layouts[name][0]) for name, shape in written_before_read.items()},
    }


_CAUSES = {
    Fault.NOT_FINITE: "the result is not a finite number",
    Fault.DIVISION_BY_ZERO: "division by zero",
    Fault.REVERSED_RANGE: "the range from {a:g} to {b:g} is reversed",
    Fault.EMPTY_RANGE: "the range from {a:g} to {b:g} holds no whole number",
    Fault.BAD_DICE: f"cannot roll {{a:g}} dice of {{b:g}} sides; a roll has 0 to {limits.DICE:,}, of one side or more",
    Fault.TOO_MANY_FIGHTERS: f"a battle may have at most {limits.FIGHTERS:,} fighters",
    Fault.TOO_MANY_ITEMS: f"a bag holds at most {limits.BAG:,} items",
    Fault.TOO_MANY_CHANGES: f"at most {limits.TIMED_CHANGES:,} changes may wait to be taken back",
    Fault.TOO_MANY_EFFECTS: f"over {limits.EFFECTS:,} effects followed from one turn; does something never stop?",
    Fault.TRIGGERS_TOO_DEEP: f"triggers set one another off over {limits.TRIGGER_DEPTH} deep",
    Fault.TOO_MANY_PURCHASES: f"the party may buy at most {limits.BAG:,} of one offer in a visit",
    Fault.TOO_MANY_WAITING: f"at most {limits.WAITING_FOES:,} foes may wait in the places that the party has left",
}


def describe_failure(tables: Tables, failure: Array) -> Problem:
    fault, site = Fault(int(failure["fault"][0])), tables.sites[int(failure["site"][0])]
    cause = _CAUSES[fault].format(a=failure["a"][0], b=failure["b"][0])
    return site.source.problem(fault.name.lower().replace("_", "-"), f"{site.label}: {cause}")

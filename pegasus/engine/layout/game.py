"""`Game`, the one argument through which the rules reach every table, and how to allocate one.

The compiled rules check no bounds. Each size here is either one that they cannot pass, or one that they test before
adding a row: those of `Capacity`, and `listed_exits`.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from pegasus.engine.layout.build import Tables
from pegasus.engine.layout.capacity import Capacity
from pegasus.engine.layout.choices import Choices, new_choices
from pegasus.engine.layout.codes import BattleNote, HaltReason, OptionMeasure, PathTarget, Whose
from pegasus.engine.layout.level import Level
from pegasus.engine.layout.names import IdEntry
from pegasus.engine.layout.output import Output, new_output
from pegasus.engine.layout.rows import Array, Table, new_tables
from pegasus.engine.layout.saves import Saves, with_saves
from pegasus.engine.layout.state import Scratch, State
from pegasus.errors import Problem
from pegasus.world import limits

_LISTS_OF_EXITS = 16  # that a movement strategy may hold in one move
# Depths count from 0, and one past the limit is needed too: a trigger there halts the run only if its condition holds.
_DEPTHS = limits.TRIGGER_DEPTH + 2


class Request:
    """The runs that the caller asks for. Another thread may read `finished` and set `stop`."""

    seed: np.uint64
    first: int
    runs: int
    record_until: int  # the last run whose events are kept
    flush: int  # the address of a C function that empties the records
    player: int  # the address of the player's own tables, if it has any
    pauses: bool  # whether the run halts at the first choice that `Choices.given` does not answer
    finished: int
    stop: bool


class Failure:
    """Why the rules halted, and at which formula. `a` and `b` are the numbers that the message may quote."""

    reason: int
    site: int
    a: float
    b: float


class Game(Level, State, Saves, Scratch, Choices, Output):
    request: Request
    failure: Failure
    # Addresses differ from process to process, so compiled code looks the strategies up here.
    strategies: Table[int]
    ids: Table[IdEntry]


def allocate(tables: Tables, runs: int, watched: Sequence[int]) -> dict[str, Array]:
    """Returns every table of `Game` but those that the caller owns: `request`, `strategies` and `ids`."""
    return {
        **tables.level,
        **with_saves(new_state(tables), tables),
        **_new_scratch(tables),
        **new_choices(tables),
        **new_output(tables.names, runs, watched),
        **new_tables(Game, failure=1),
    }


def new_state(tables: Tables) -> dict[str, Array]:
    level, capacity, widths = tables.level, tables.capacity, tables.widths
    fighters, items, actions, places = capacity.fighters, *(len(level[it]) for it in ("items", "actions", "places"))
    return {"cells": tables.cells.copy()} | new_tables(
        State,
        run=1,
        fighters=fighters,
        living=(1 + _DEPTHS) * fighters,
        repeats=len(level["characters"]),
        notes=(len(BattleNote), fighters),
        last_of_side=2,
        status_states=(fighters, len(level["statuses"])),
        stack_states=(fighters, widths["stack_states"]),
        status_counts=len(level["statuses"]),
        modifiers=(fighters, len(level["attributes"]) * bool(level["rules"]["modified"][0])),
        worn=(fighters, widths["worn"]),
        held_changes=(fighters, widths["held_changes"]),
        cooldowns=(fighters, widths["cooldowns"]),
        fired=(fighters, widths["fired"]),
        timed_changes=capacity.timed_changes,
        bag=capacity.bag,
        item_states=items,
        touched_items=items,
        action_uses=actions,
        used_actions=actions,
        option_counts=(len(tables.names.option_ids), len(OptionMeasure)),
        place_states=places,
        entered_places=places,
        opened_in=len(level["locks"]),
        waiting_foes=capacity.waiting_foes,
        waiting_values=(capacity.waiting_foes, len(tables.names.attributes)),
    )


def _new_scratch(tables: Tables) -> dict[str, Array]:
    level, names = tables.level, tables.names
    places, exits = len(level["places"]), level["places"]["exits"]
    return new_tables(
        Scratch,
        origins=len(Whose),
        amounts=len(level["costs"]) + len(level["formulas"]) + len(level["choose_options"]),
        on_offer=len(level["choose_options"]),
        rolled=int(np.max(level["pools"]["dice"], initial=0)),
        picked=len(level["one_ofs"]),
        effect_stamps=len(level["effects"]),
        causes=_DEPTHS,
        saved_locals=(_DEPTHS, int(level["rules"]["most_locals"][0])),
        landed_blows=limits.EFFECTS * bool(level["rules"]["puts_off_blows"][0]),
        hero_snapshot=(len(names.heroes), len(names.attributes)),
        exit_states=len(level["exit_rules"]),
        listed_exits=_LISTS_OF_EXITS * int(np.max(exits["end"] - exits["start"])),
        path_searches=len(PathTarget),
        path_marks=(len(PathTarget), places),
        queue=places,
    )


_CAUSES = {
    HaltReason.NOT_FINITE: "the result is not a finite number",
    HaltReason.DIVISION_BY_ZERO: "division by zero",
    HaltReason.REVERSED_RANGE: "the range from {a:g} to {b:g} is reversed",
    HaltReason.EMPTY_RANGE: "the range from {a:g} to {b:g} holds no whole number",
    HaltReason.BAD_DICE: (
        f"cannot roll {{a:g}} dice of {{b:g}} sides; a roll has 0 to {limits.DICE:,}, of one side or more"
    ),
    HaltReason.TOO_MANY_FIGHTERS: f"a battle may have at most {limits.FIGHTERS:,} fighters",
    HaltReason.TOO_MANY_ITEMS: f"a bag holds at most {limits.BAG:,} items",
    HaltReason.TOO_MANY_CHANGES: f"at most {limits.TIMED_CHANGES:,} changes may wait to be taken back",
    HaltReason.TOO_MANY_EFFECTS: f"over {limits.EFFECTS:,} effects followed from one turn; does something never stop?",
    HaltReason.TRIGGERS_TOO_DEEP: f"triggers set one another off over {limits.TRIGGER_DEPTH} deep",
    HaltReason.TOO_MANY_SUMMONED: f"the party may summon at most {limits.SUMMONED:,} fighters in one battle",
    HaltReason.TOO_MANY_REPEATS: (
        f"still usable after {limits.FREE_ACTIONS:,} free actions in one turn; add a cost or an if"
    ),
    HaltReason.TOO_MANY_PURCHASES: f"the party may buy at most {limits.BAG:,} of one offer in a visit",
    HaltReason.TOO_MANY_ENCOUNTERS: f"one visit may have at most {limits.ENCOUNTERS:,} encounters",
    HaltReason.TOO_MANY_WAITING: f"at most {limits.WAITING_FOES:,} foes may wait in the places that the party has left",
}


def capacity_of(game: Mapping[str, Array]) -> Capacity:
    return Capacity(*(len(game[table]) for table in Capacity._fields))


def halt_reason(game: Mapping[str, Array]) -> HaltReason:
    return HaltReason(int(game["failure"]["reason"][0]))


def describe_failure(tables: Tables, game: Mapping[str, Array]) -> Problem:
    """Says why the rules halted, with the file and line of the formula that they were working on."""
    reason, (failure,) = halt_reason(game), game["failure"]
    site, cause = tables.sites[int(failure["site"])], _CAUSES[reason].format(a=failure["a"], b=failure["b"])
    return site.source.problem(reason.name.lower().replace("_", "-"), f"{site.label}: {cause}")

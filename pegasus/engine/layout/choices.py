"""The tables of the choice that the party is making. They are empty where the script goes straight to its answer."""

import numpy as np

from pegasus.engine.layout.build import Tables
from pegasus.engine.layout.rows import Array, Table, Table2, new_tables
from pegasus.world.limits import ACTIONS_PER_TURN


class ChoiceState:
    kind: int
    actor: int  # the hero who chooses; for the whole party's choices, the leader
    stamp: int
    size: int  # how many options are listed
    scripts: int  # the position of the one that the script would take, or `NONE`
    by_script: bool  # whether the script made the latest choice, so that its habits hold for what follows from it
    recorded: int  # how many of `Choices.option_records` are filled


class OptionState:
    kind: int
    id: int  # an index into `Names.options`
    row: int  # of the `<can>`, offer, exit or `<option>`; for an item out of battle, the stamp of its stack
    target: int
    order: int  # rises along the script's list, on which it never goes back
    free: bool
    price: float


class Progress:
    """How far a fighter has come in choosing its actions, in one turn or on one occasion out of battle."""

    occasions: int  # as bits of `Use`
    dice: np.uint64  # the key of its options' dice
    stamp: int
    reached: int  # the order that the script has come to in its list
    until: int  # the order at which the script stops
    barrier: int  # the order at which every player stops
    taken: int  # how many free actions


class Plan:
    """What a fighter has chosen to do."""

    can: int
    order: int
    target: int
    dice: np.uint64  # on which its costs and conditions were rolled
    by_script: bool
    is_scripts: bool  # whether it is what the script would do, whoever chose it
    # The `can` and `target` as they were chosen. Until the fighter acts, no player may know if luck has replaced them.
    wanted: int
    wanted_target: int
    barrier: int  # the order of the forced or lucky `<can>` that the fighter could not get past, if any


class OfferState:
    """An offer in the shop that the party is in."""

    stock: int
    bought: int


class OptionRecord:
    """One option of one choice. A row whose `run` is 0 was never written."""

    run: int
    choice: int
    kind: int
    place: int
    option: int
    taken: bool
    character: int  # of its target, or `NONE`
    health: float  # the target's life, as a share of its `max_life`


class Choices:
    choice: ChoiceState
    options: Table[OptionState]
    progress: Progress
    next_plan: Plan
    plans: Table[Plan]  # by fighter: what it declared for this round
    later_plans: Table2[Plan]  # the same, for the rest of its `actions-per-turn`
    listed_in: Table[int]  # by option: the stamp of the latest choice that listed it
    spent_in: Table[int]  # by `<can>`: the stamp of the latest turn or occasion in which it had its go
    dressed_in: Table[int]  # by hero: the stamp of the latest handing down of pieces in which it took one
    offer_states: Table[OfferState]
    given: Table[int]  # answers to a run's first choices, which a person gave
    readings: Table[float]  # laid out as `State.cells`: each attribute as it reads, for a person who is being asked
    option_records: Table[OptionRecord]


def most_options(tables: Tables) -> int:
    """A turn lists each item, each `<can>` and the strike, for each fighter. Any list may also have "done"."""
    level = tables.level
    own, lent = (
        level["characters"]["cans"],
        (level["items"]["cans"], level["statuses"]["cans"], level["statuses"]["forced_cans"]),
    )
    cans = int(np.max(own["end"] - own["start"]) + sum(np.sum(each["end"] - each["start"]) for each in lent))
    in_a_turn = (len(level["items"]) + cans + 1) * tables.capacity.fighters
    return 1 + max(in_a_turn, len(level["offers"]), len(level["exits"]), len(level["choose_options"]))


def new_choices(tables: Tables) -> dict[str, Array]:
    level = tables.level
    script_lists = level["characters"]["has_listed_cans"], level["can_statuses"] >= 0, level["places"]["declared"]
    wanted = bool(level["rules"]["lists_options"][0]) or any(each.any() for each in script_lists)
    return new_tables(
        Choices,
        choice=1,
        progress=1,
        next_plan=1,
        plans=wanted * tables.capacity.fighters,
        later_plans=(int(level["rules"]["sets_actions_per_turn"][0]) * tables.capacity.fighters, ACTIONS_PER_TURN - 1),
        options=wanted * most_options(tables),
        listed_in=wanted * len(level["banned"]),
        spent_in=wanted * len(level["cans"]),
        dressed_in=wanted * len(level["party"]),
        offer_states=wanted * len(level["offers"]),
        given=0,
        readings=0,
        option_records=0,
    )

"""The tables that a run changes.

`State` is where the run stands. It holds nothing but numbers, so between two visits a copy of its arrays is a copy of
the run. `Scratch` is working space within a visit or a move. It also keeps results that are tied to the state's stamps,
such as path searches, so it must be zeroed if an earlier state is ever put back.

A `<restore/>` puts back all of `State` but what `saves.py` lists, so a new counter or stamp must be listed there.

Clearing every table for each run would cost more than a short run does. So a run lists the rows that it touches, or
marks them with a stamp: a number that only ever counts up, which a later run can never mistake for its own.
"""

import numpy as np

from pegasus.engine.layout.rows import Table, Table2


class Cause:
    """What the effects now running come from. Each id is `NONE` if it plays no part."""

    action: int
    item: int
    status: int
    trigger: int  # see `Names.trigger`
    use: int  # a stamp for this use of the action, item or trigger
    round: int  # a stamp for the present one of an action's `times`
    credited: int  # who applied the running status, if it has `credit`


class Blow:
    """The blow that the running formulas ask about. Whatever sets a part of it puts the earlier value back."""

    types: int
    overkill: float
    left: float  # of its amount, while `before-hurt` triggers absorb it
    shield_depth: int  # at which those triggers run, or 0


class LandedBlow:
    """A blow of a `simultaneous` action, whose triggers have yet to fire."""

    actor: int
    target: int
    amount: float
    life: float  # the target's, before it
    types: int
    site: int


class RunState:
    number: int
    recording: bool  # whether this run's events and visits are kept
    key: np.uint64  # a hash of the seed and the run's number, from which every stream of dice starts
    dice: np.uint64  # the state of the stream in use
    player_dice: np.uint64  # the player's own stream, so that making up its mind rolls none of the world's dice
    clock_dice: np.uint64  # the same for the clock, so that timing a world changes nothing else
    scripted: bool  # whether the script alone chooses in this place
    occasions: int  # how many turns, shops and so on have had their options listed
    choices: int  # how many the party has made among two options or more

    here: int
    previous: int  # the last place other than this one, to which the party flees
    destination: int  # where a `<go>` is sending the party, or `NONE`
    at_start: bool  # whether the party has yet to make a move
    places: int  # how many the party has entered, revisits included
    last_news: int  # what `places` was when the party last fought, or came somewhere new
    fortune: float  # the expert's checksum of the party's attributes and bag
    last_change: int  # what `places` was when it last found that changed
    route: np.uint64  # a hash of those places, in order
    turns: int
    items: int  # how many were found
    items_held: int  # how many the party has now, keys and worn items included
    retries: int
    seconds: float
    defeated: bool
    outcome: int

    fighters: int  # the party's members and the foes here, living or dead
    party_end: int  # the row after the party's members and those whom it has summoned
    absent: int  # how many heroes have yet to join, or have left
    heroes_alive: int  # with those whom the party has summoned
    alive: int  # how many of both sides live; `State.living` lists them, heroes first
    turn: int  # of this battle; 0 outside one
    stage: int
    battle_round: int  # 0 outside a battle, and in a world that does not count rounds
    in_turn: bool
    last_actor: int
    time: float  # the battle strategy keeps what it likes here
    foes_first: bool
    won: bool  # whether this visit's battle was won
    undecided: bool  # whether that battle ended with both sides alive, which is a stalemate

    saving: bool  # whether the run is to be saved as this visit ends
    restoring: bool  # whether it is to be restored then
    latest_save: int  # this and the next are rows of `Saves.saves`
    arrival_save: int
    saved_in: int  # the place of the latest save

    snapshot_taken: bool  # whether a wipe has already filled `Scratch.hero_snapshot` for this visit
    reading_for_output: bool  # whether a formula is being read only for a record or a metric
    last_strategy: int  # the one that was called last, to be blamed for an exception
    distant_exits_read: bool  # whether the conditions of distant exits were read for this move

    cause: Cause
    blow: Blow
    puts_off_blows: bool  # whether a `simultaneous` action is running
    depth: int  # how many triggers are running, one inside another
    effects: int  # how many have run in this turn, or in this step outside one: see `causes.begin_step`

    # How many rows are in use in the table of the same name.
    entered_places: int
    touched_items: int
    used_actions: int
    bag: int
    timed_changes: int
    listed_exits: int
    landed_blows: int
    waiting_foes: int

    # These count up over all runs, so a row that holds one of them needs no reset.
    stamp: int
    battles: int  # how many have ended
    rounds: int  # the same
    lock_changes: int  # goes up whenever an exit may have opened or shut


class FighterState:
    character: int
    name: int  # see `Names`
    stamp: int  # taken as it entered play, which tells it from earlier fighters in this row
    alive: bool
    gone: bool  # whether it has left, or has yet to join, and so is not dead either
    is_rolled: bool  # whether it has all its attributes yet
    due: bool  # whether it has yet to act in this round
    later_plans: int  # how many actions it has declared after its first
    newly_forced: bool  # whether it has gained a status with a forced `<can>` since it declared
    listed_cans: int  # how many of its lists need `action_choices.py` even for the script
    pace_dice: np.uint64  # those on which it last rolled its initiative or speed
    only_strikes: bool  # whether no trigger, stun, item or `<can>` can come before its strike
    slot: int  # its position in `State.living`
    turns: int  # its own, in this battle
    statuses: int  # how many it has, with every stack
    stuns: int  # how many of them make it skip its turn
    dealt: float
    taken: float


class StatusState:
    """One status on one fighter."""

    stacks: int  # 0 if the fighter does not have it
    slots: int  # how many of its columns in `State.stack_states` may hold one


class StackState:
    gained: int  # a stamp from when it was first applied, or 0 if there is no stack in this slot
    renewed: int  # the same, from when it was last applied
    turns: int  # how many are left
    rounds: int
    battles: int
    turn_applied: int  # the `turn_stamp` of the turn in which it was last applied
    rounds_before: int  # `RunState.rounds` at that time
    battles_before: int
    applier: int
    applier_stamp: int


class StatusCount:
    """How much of one status a run has seen, on all fighters together."""

    applied: int
    turns: int


class Modifiers:
    """What reading an attribute must know beyond its cell, if it has bounds or factors."""

    passing: float  # the part of the cell that will be taken back
    product: float  # of the factors in force, but for those of 0
    factors: int
    zeros: int


class Cooldown:
    battle: int  # the battle in which it holds: 1 more than `RunState.battles` was then
    until: int  # the last of the fighter's own turns that it blocks


class BagStack:
    """Items of one kind that came into the bag together."""

    item: int
    owner: int  # the hero who carried them in, or `NONE`
    left: int
    stamp: int


class ItemState:
    held: int
    found: int
    used: int
    touched: bool  # whether `State.touched_items` lists it
    tried: int  # the `turn_stamp` of the last turn in which a hero considered it


class TimedChange:
    """A `<change battles>` on a hero, waiting to be taken back."""

    fighter: int
    action: int
    item: int
    attribute: int
    amount: float
    battles: int  # how many are left
    since: int  # `RunState.battles` when it was made
    site: int


class PlaceState:
    visits: int
    entries: int  # the same, but a restore does not take these back
    turns: int
    battles: int
    battles_lost: int  # those in which the party was wiped out
    encounter: int
    first_waiting: int  # with `end_waiting`, the rows of `State.waiting_foes` that hold its foes
    end_waiting: int
    looted: bool
    wiped: bool


class State:
    run: RunState

    cells: Table[float]  # every fighter's attributes, followed by the formulas' constants and registers
    fighters: Table[FighterState]
    living: Table[int]  # the living fighters, followed by a list of candidates for each depth of triggers
    repeats: Table[int]  # how many of each character are in play, which numbers their names
    notes: Table2[float]  # by `BattleNote` and fighter
    last_of_side: Table[int]  # the foe, and then the hero, who acted last
    status_states: Table2[StatusState]  # by fighter and status
    stack_states: Table2[StackState]
    status_counts: Table[StatusCount]
    modifiers: Table2[Modifiers]  # by fighter and attribute, in a world that has any
    worn: Table2[int]  # by fighter and slot
    held_changes: Table2[float]  # by fighter: what each change of a status or a worn item rolled
    cooldowns: Table2[Cooldown]
    fired: Table2[int]  # by fighter and `once` trigger: the fighter's stamp when it fired
    timed_changes: Table[TimedChange]

    bag: Table[BagStack]  # the items that can be used, oldest first
    item_states: Table[ItemState]
    touched_items: Table[int]

    action_uses: Table[int]
    used_actions: Table[int]
    option_counts: Table2[int]  # by `Names.option_ids` and `OptionMeasure`

    place_states: Table[PlaceState]
    entered_places: Table[int]
    opened_in: Table[int]  # for each lock, the run in which its keys were last spent
    waiting_foes: Table[int]  # the characters of the foes that the party may come back to
    waiting_values: Table2[float]  # their attributes, as they were rolled


class ExitState:
    allowed: bool  # whether its `if` held when the party last chose among its place's exits
    open: bool  # whether its `prefer` did too, so that the script may take it
    looks_open: bool  # whether both held when they were last read from afar
    weight: float


class PathSearch:
    """The latest search for one kind of `PathTarget`."""

    number: int  # counts the searches, so that older marks need no clearing
    place: int  # the place that it looked for, or `NONE`
    found: bool
    lock_changes: int  # this and the next are the run's counts when it was made
    entered_places: int


class PathMark:
    """What a search learnt about one place."""

    search: int  # the number of that search
    depth: int  # in steps from where it began
    on_path: bool  # whether a shortest path to a target goes through here


class Scratch:
    origins: Table[int]  # by `Whose`: the cell from which the operands of the running formula count
    amounts: Table[float]  # the costs of an action, or the weights of a draw, as they were rolled
    rolled: Table[float]  # the dice of a `Pool`, from the lowest
    picked: Table[int]  # the option that each `<one-of>` drew
    on_offer: Table[bool]  # by `<option>`: whether it was drawn, and is not yet taken
    effect_stamps: Table[int]  # the use or round in which each effect last ran
    causes: Table[Cause]  # by depth: what each running trigger interrupted
    saved_locals: Table2[float]
    landed_blows: Table[LandedBlow]
    hero_snapshot: Table2[float]  # by hero and attribute, as the conflict ended

    exit_states: Table[ExitState]
    listed_exits: Table[int]  # the lists that a movement strategy makes in one move
    path_searches: Table[PathSearch]
    path_marks: Table2[PathMark]  # by `PathTarget` and place
    queue: Table[int]  # of places, for a search

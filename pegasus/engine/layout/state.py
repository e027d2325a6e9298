"""The tables that runs change, and `Game`, through which the rules reach every table."""

import numpy as np


class Cause:
    """What the effects now running come from."""

    action: int
    item: int
    status: int
    trigger: int  # an index into `Names.triggers`
    use: int  # a stamp for this use of it
    round: int  # and for this one of its `times`


class Run:
    number: int
    recording: bool
    key: np.uint64
    dice: np.uint64  # the state of the stream in use

    here: int
    previous: int  # the last other place
    going: int  # where a `<go>` leads, or `NONE`
    places: int  # entries, revisits included
    route: np.uint64  # a hash of them
    turns: int
    items: int
    retries: int
    defeated: bool
    outcome: int

    fighters: int  # members and the foes here
    heroes_alive: int
    alive: int  # `Game.living` lists them, heroes first
    turn: int  # of this battle; 0 outside one
    in_turn: bool
    last_actor: int
    time: float  # belongs to the battle strategy
    foes_first: bool
    won: bool
    undecided: bool
    noted: bool  # whether `Game.noted` is this visit's already

    glancing: bool  # whether a formula is being read only for the record
    asked: int  # the strategy that was called last
    foreseen: bool  # whether the distant tolls were read for this move

    cause: Cause
    depth: int  # of triggers
    effects: int  # from this turn

    # How much of the table of the same name is in use.
    entered: int
    handled: int
    performed: int
    bag: int
    timed: int
    ways: int
    waiting: int

    held: int  # items that the party has, keys and what it wears included

    # These count up over all runs, so what holds one needs no reset.
    stamp: int
    battles: int  # those that have ended
    lock_changes: int  # whenever a way may have opened or shut


class FighterState:
    character: int
    name: int
    stamp: int  # of its entry into play
    alive: bool
    only_strikes: bool  # whether nothing can come before its strike
    slot: int  # in `Game.living`
    turns: int
    statuses: int  # how many it bears
    stuns: int
    dealt: float
    taken: float


class StatusState:
    """One status on one fighter."""

    active: bool
    turns: int
    battles: int
    moment: int  # `moment` and `Run.battles` when it was last applied
    since: int


class Cooldown:
    battle: int  # 1 more than `Run.battles`
    until: int  # the last of its own turns that is blocked


class Stack:
    """Items that came into the bag together."""

    item: int
    owner: int
    left: int
    stamp: int


class ItemState:
    held: int
    found: int
    used: int
    handled: bool
    tried: int  # `moment`


class TimedChange:
    fighter: int
    action: int
    item: int
    attribute: int
    amount: float
    battles: int
    since: int  # `Run.battles`
    site: int


class PlaceState:
    visits: int
    turns: int
    encounter: int
    first_waiting: int  # its foes, as they were rolled
    past_waiting: int
    looted: bool
    wiped: bool


class ExitState:
    open: bool  # at the last departure from its place
    looks_open: bool
    weight: float


class PathSearch:
    """The latest path search of one kind."""

    search: int
    place: int
    found: bool
    lock_changes: int  # as they stood when it was made
    entered: int


class PathMark:
    """What a search learnt about one place."""

    search: int
    depth: int
    on_path: bool

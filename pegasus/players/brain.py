"""`Brain`, the expert's own tables, which it has beside the `Game`."""

from typing import NamedTuple

import numpy as np

from pegasus.engine.jit.marks import at_address, bundle
from pegasus.engine.layout.rows import LANES, Array, Span, Table, Vector

KNOTS = 8  # the most that a number is spread over
ROWS_PER_NUMBER = 1 + KNOTS  # the first is for the number itself
MANNERS = 6  # an option is not the script's, is its action on another target, or is its very choice; and may be free


class Flags(NamedTuple):
    """The first row of weights of each family of facts that are either so or not.

    The first three are an option's tags, which have a row of outputs as well.
    """

    always: int
    manner: int
    option: int
    choice: int  # its kind
    actor: int
    own_turn: int
    place: int
    visited: int
    dead: int  # by hero
    gone: int
    due: int
    planned: int  # by option: another hero has declared it for this round
    hero_status: int  # by hero and status
    worn: int  # by hero and item
    foe_status: int
    target: int  # by character
    target_status: int
    target_is_me: int
    target_is_weakest: int
    to_foes: int
    to_previous: int
    to_unvisited: int
    to_lock: int
    nearer_goal: int
    towards_goal: int
    towards_unvisited: int


class Numbers(NamedTuple):
    """The first of each family of numbers, in `Brain.scales`. Attributes go through `Brain.watched` instead."""

    held: int  # by item
    foes: int
    foes_life: int
    kind_count: int  # by character
    kind_life: int
    cooldown: int  # by side and column of `State.cooldowns`
    stacks: int  # by side and status
    lasts: int  # the same: how many turns or rounds are left
    summoned: int
    summoned_life: int
    turn: int
    round: int
    seconds: int
    visits: int
    places: int
    idle: int
    retries: int
    target_health: int
    aimed_at: int  # how many heroes have declared something for the target
    price: int
    to_visits: int


class Layout(NamedTuple):
    """Where things are in `Brain.weights`: the actor's inputs, its outputs, the critic's inputs, and its one output."""

    flags: Flags
    numbers: Numbers
    number_rows: int  # the first row of the first number
    outputs: int
    critic: int
    critic_output: int
    cooldowns: int  # how many columns there are
    heeds_script: bool  # false if the script's choice, or a search for paths, could give a secret away
    sees_max_life: bool


class Scale:
    """How a number is spread over its knots. With fewer than two it has never varied, and is left out."""

    low: float
    high: float
    knots: int
    least_seen: float
    most_seen: float


class Watched(NamedTuple):
    attribute: int
    number: int


class Feature:
    row: int
    strength: float


class Candidate:
    """An option as the net sees it. A step has one for each of `Choices.options`, in the same order."""

    option: int  # the rows of its two tags
    manner: int
    part: int  # in `Brain.parts`: the features of its target, exit or price, which several options may share
    is_banned: bool


class Step:
    """One choice. The fields after `chosen` are only for learning."""

    first_feature: int  # the features up to the first part's are those of the state
    first_part: int
    end_part: int
    first_candidate: int
    end_candidate: int
    chosen: int  # counted from the first candidate
    in_battle: bool
    ban: int  # the one that was in force, or `NONE`
    odds: float  # with which it was chosen
    aim: float  # what the aim stood at then
    value: float  # what the critic then expected of the rest of the run
    advantage: float  # how much better things went than that


class Part:
    start: int  # in `Brain.features`
    end: int
    target: int


class Mind:
    """How many rows of the tables are filled, and how to choose."""

    steps: int
    features: int
    parts: int
    candidates: int
    most_features: int  # a step is kept only if it starts within this many, and within a quarter as many candidates
    temperature: float
    learns: bool
    patience: int  # how many moves it may make in which nothing happens
    ban: int  # see `bans.py`
    ban_measure: int
    ban_until: int


class Lesson:
    """The settings for one batch of practice, and what came of it."""

    next_run: int
    most_work: int
    ban_odds: float
    discount: float
    rate: float
    curiosity: float  # the weight of entropy
    curiosity_in_battle: float
    consolation: float  # the most that a lost run earns for getting far
    trains_actor: bool
    aim_is_share: bool
    aim_unit: float
    worst_aim: float

    runs: int
    work: int  # a rough count of what the batch cost, which is the same on every machine
    turns: int
    total_aim: float
    total_square: float
    least_aim: float
    most_dealt: float  # this and the rest carry over from batch to batch
    most_entered: int
    usual_reward: float  # a running average, over the runs without a ban
    updates: int
    touched: int


@bundle
class Brain:
    layout: Layout
    mind: Mind
    weights: Table[Vector]
    scales: Table[Scale]
    watched: Table[Watched]
    of_hero: Table[Span]  # these three are each some rows of `watched`
    of_foe: Table[Span]  # by character
    of_target: Table[Span]
    scarce: Table[bool]  # by option: whether taking it uses something up
    goal_distances: Table[int]  # by place, with every lock open

    steps: Table[Step]
    features: Table[Feature]
    parts: Table[Part]
    candidates: Table[Candidate]

    # Working space for one step.
    kind_counts: Table[float]  # by character
    kind_lives: Table[float]
    part_sums: Table[Vector]
    part_slopes: Table[Vector]
    hidden: Table[Vector]  # by candidate
    scores: Table[float]
    odds: Table[float]

    # These are empty unless it is learning.
    lesson: Lesson
    order: Table[int]  # of the steps, shuffled
    used_in: Table[int]  # by ban: the latest run after which it was among those to draw from
    ban_gains: Table[float]  # by ban: a running average of how much better runs go under it
    slopes: Table[Vector]  # by row of `weights`, as are the next three
    means: Table[Vector]  # Adam's two running averages
    squares: Table[Vector]
    touched_in: Table[int]  # the latest update that had a slope for it, counted from 1
    touched: Table[int]  # the rows that have one now


@at_address
def brain_at(address: int) -> Brain:
    raise NotImplementedError


def new_vectors(rows: int) -> Array:
    """Returns zeros that start on a cache line. A vector that straddles two lines is several times slower to update."""
    line = 64 // np.dtype(np.float32).itemsize
    room = np.zeros(rows * LANES + line, np.float32)
    start = -(room.ctypes.data // room.itemsize) % line
    return room[start : start + rows * LANES].reshape(rows, LANES)

"""The tables that no run changes."""

from typing import NamedTuple

import numpy as np

from pegasus.engine.layout.codes import Whose
from pegasus.engine.layout.rows import Span, Table


class Operand(NamedTuple):
    """A register, a constant or a fighter's attribute."""

    cell: int
    whose: int = Whose.NO_ONES


class Instruction(NamedTuple):
    op: int
    out: int  # a register, or where to jump
    a: Operand
    b: Operand
    site: int


class Code(NamedTuple):
    """A formula. Constants and plain attributes need no instructions."""

    start: int
    end: int
    cell: int  # without instructions, it is at `cell + self * per_self + target * per_target`
    per_self: int
    per_target: int
    site: int  # where it was written: an index into `Tables.sites`


class StrategyCall(NamedTuple):
    strategy: int  # an index into `Game.strategies`
    score: Code
    at_random: bool  # the strategy `random`, which takes less time than a call does


class Attribute(NamedTuple):
    live: int  # which of a character's live values it is, or `NONE`
    shared: bool
    key: np.uint64


class Entry(NamedTuple):
    """Whether foes or loot are there."""

    odds: Code
    one_of: int
    option: int
    picks: bool  # whether its one-of is rolled on reaching this entry


class OneOf(NamedTuple):
    odds: Code
    options: Span  # of weights, each 0 unless its condition holds
    key: np.uint64


class Counted(NamedTuple):
    ref: int
    number: Code
    entry: Entry


class Stat(NamedTuple):
    attribute: int
    value: Code
    varies: bool


class Character(NamedTuple):
    stats: Span
    live: int  # where its live values begin in `Level.formulas`
    carries: Span  # of counted items
    drops: Span
    cans: Span
    triggers: int  # where its span for each event begins in `Level.reactions`
    fights: bool


class Member(NamedTuple):
    character: int
    fighter: int
    name: int
    key: np.uint64  # of its stream of dice


class Effect(NamedTuple):
    kind: int
    plain: bool  # damage to the target, whatever happens
    once: bool
    who: int
    ref: int  # an attribute, a status, an item, a place, or the cell of a let
    amount: Code
    battles: Code
    condition: Code
    chance: Code


class Trigger(NamedTuple):
    event: int
    label: int
    condition: Code
    chance: Code
    effects: Span
    locals: int  # how many it writes
    once: int  # its column in `Game.fired`, or `NONE`
    repeat: bool
    all_allies: bool
    site: int


class Cost(NamedTuple):
    attribute: int
    amount: Code


class Action(NamedTuple):
    aim: int
    condition: Code
    targeting: int  # a foe's, in `Level.choices`; a hero's follows
    effects: Span
    costs: Span
    cooldown: Code
    clock: int  # its column in `Game.cooldowns`, or `NONE`
    times: Code
    announced: bool  # the built-in strike is told by its damage alone
    site: int


class Can(NamedTuple):
    action: int
    condition: Code
    chance: Code
    use: int
    free: bool
    simple: bool  # once, on one enemy, at no cost, and with no `if` but the action's own, on `self` alone
    alike: bool  # whether its conditions are the same for every candidate


class Bonus(NamedTuple):
    least: float
    sides: int  # how many whole numbers a roll may add, from 0 up; none for no roll


class PlainStrike(NamedTuple):
    """The built-in strike in one row, which spares most turns the bytecode."""

    plain: bool  # whether this row says it all
    targeting: int
    amount: Code
    attack_bonus: Bonus
    defense_bonus: Bonus


class Status(NamedTuple):
    turns: Code
    battles: Code
    counts_turns: bool
    counts_battles: bool
    skips_turn: bool
    changes: Span  # of effects
    held: int  # the first of their columns in `Game.held`
    triggers: int


class Item(NamedTuple):
    effects: Span
    condition: Code
    aim: int
    targeting: StrategyCall
    use: int  # 0 for a key
    slot: int
    rank: float
    held: int
    cans: Span
    triggers: int
    only_heals: bool
    rolls: bool  # whether its condition does
    opens_locks: bool


class Lock(NamedTuple):
    keys: Span
    consumes: bool


class Foes(NamedTuple):
    members: Span  # of counted characters
    repeats: Code
    entry: Entry
    key: np.uint64


class Exit(NamedTuple):
    to: int
    lock: int
    toll: int  # its row in `Level.tolls`, or `NONE`


class ExitRule(NamedTuple):
    """An exit's `if` and `weight`."""

    condition: Code
    weight: Code
    foreseen: bool  # whether path-finding reads the condition from afar


class Offer(NamedTuple):
    item: int
    price: Code
    stock: Code
    condition: Code


class Place(NamedTuple):
    foes: Span
    loot: Span
    exits: Span
    offers: Span
    metrics: Span
    hazards: Span  # of triggers
    rewards: Span
    lock: int
    is_goal: bool
    respawn: bool
    battle: StrategyCall
    movement: StrategyCall
    foes_first: Code
    key: np.uint64


class Metric(NamedTuple):
    tally: int
    value: Code
    condition: Code
    key: np.uint64


class Rules(NamedTuple):
    attributes: int  # how many each fighter has
    heroes: int  # the members who fight; they are the first fighters
    start: int
    max_turns: int
    max_moves: int
    strike: Can  # what a fighter falls back on
    blow: PlainStrike
    initiative: Code
    speed: Code
    head_start: Code
    damage_taken: Code
    resists: bool  # whether that is more than `amount`
    incoming: int  # the cell of its `amount`
    locals: int  # the first cell of the locals
    most_locals: int
    currency: int
    slots: int
    events: int  # a bit for each that some trigger waits for
    hero_triggers: int  # the world's
    foe_triggers: int
    item_uses: int  # the occasions of every item together
    can_uses: int
    eventful_turns: bool  # whether a trigger, a stun or a worn item may have a say in anyone's
    can_go: bool
    end_metrics: Span
    no_rows: Span


class Level:
    rules: Rules
    code: Table[Instruction]
    formulas: Table[Code]
    attributes: Table[Attribute]
    counted: Table[Counted]
    one_ofs: Table[OneOf]
    stats: Table[Stat]
    characters: Table[Character]
    party: Table[Member]
    effects: Table[Effect]
    triggers: Table[Trigger]
    reactions: Table[Span]  # of triggers
    choices: Table[StrategyCall]
    costs: Table[Cost]
    actions: Table[Action]
    cans: Table[Can]
    statuses: Table[Status]
    items: Table[Item]
    keys: Table[int]
    locks: Table[Lock]
    foes: Table[Foes]
    exits: Table[Exit]
    tolls: Table[ExitRule]
    offers: Table[Offer]
    metrics: Table[Metric]
    ranked: Table[int]  # the metrics that are percentiles
    places: Table[Place]

"""The tables that no run changes."""

from typing import NamedTuple

import numpy as np

from pegasus.engine.tables.rows import Span, Table


class Operand(NamedTuple):
    """The cell at `cell + self * per_self + target * per_target`: a register, a constant or a fighter's attribute."""

    cell: int
    per_self: int = 0
    per_target: int = 0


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
    result: Operand
    site: int  # where it was written: an index into `Tables.sites`


class Counted(NamedTuple):
    ref: int
    number: Code


class Stat(NamedTuple):
    attribute: int
    value: Code
    varies: bool


class Character(NamedTuple):
    stats: Span
    carries: Span  # of counted items
    drops: Span
    fights: bool


class Member(NamedTuple):
    character: int
    fighter: int
    name: int
    key: np.uint64  # of its stream of dice


class Effect(NamedTuple):
    kind: int
    attribute: int
    amount: Code
    battles: Code


class Action(NamedTuple):
    condition: Code
    effects: Span


class Item(NamedTuple):
    effects: Span
    only_heals: bool
    opens_locks: bool


class Lock(NamedTuple):
    keys: Span
    consumes: bool


class Foes(NamedTuple):
    members: Span  # of counted characters
    repeats: Code
    key: np.uint64


class Exit(NamedTuple):
    to: int
    lock: int


class Place(NamedTuple):
    foes: Span
    loot: Span
    exits: Span
    lock: int
    is_goal: bool
    key: np.uint64


class Choice(NamedTuple):
    strategy: int  # an index into `Game.strategies`
    score: Code


class Rules(NamedTuple):
    attributes: int  # how many each fighter has
    heroes: int  # the members who fight; they are the first fighters
    start: int
    max_turns: int
    max_moves: int
    strike: int  # the action that a fighter falls back on
    movement: Choice
    battle: Choice
    hero_targeting: Choice
    foe_targeting: Choice
    item_recipient: Choice
    initiative: Code
    speed: Code
    head_start: Code
    foes_first: Code


class Level:
    rules: Rules
    code: Table[Instruction]
    counted: Table[Counted]
    stats: Table[Stat]
    characters: Table[Character]
    party: Table[Member]
    effects: Table[Effect]
    actions: Table[Action]
    items: Table[Item]
    keys: Table[int]
    locks: Table[Lock]
    foes: Table[Foes]
    exits: Table[Exit]
    places: Table[Place]

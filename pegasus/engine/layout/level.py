"""The tables that no run changes: a world as rows of numbers.

A row refers to a row of another table by its index, or to several by a `Span`. `NONE` refers to none.
"""

from typing import NamedTuple

import numpy as np

from pegasus.engine.layout.codes import Whose
from pegasus.engine.layout.rows import Span, Table
from pegasus.world.formula.tree import Pool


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
    """A formula, as a range of instructions. A constant or a plain attribute needs none."""

    start: int
    end: int
    cell: int  # without instructions, it is at `cell + self * per_self + target * per_target`
    per_self: int
    per_target: int
    site: int  # where it was written: an index into `Tables.sites`


class StrategyCall(NamedTuple):
    """A strategy as a setting, a place, an action or an item names it."""

    strategy: int  # an index into `Game.strategies`
    score: Code
    at_random: bool  # whether it is the strategy `random`, which takes less time inline than a call does


class AttributeRow(NamedTuple):
    live: int  # its position among the attributes that reading must work out, or `NONE` if its cell is its value
    shared: bool
    modified: bool  # whether it has bounds, or may have factors
    bounded: bool  # whether its cell is kept within those bounds too, which a live one's cannot be
    rolls: bool  # whether reading it may roll dice
    has_fixed_bounds: bool
    low: Code
    high: Code
    key: np.uint64


class ResistRow(NamedTuple):
    types: int  # as bits
    status: int
    factor: Code


class EntryRow(NamedTuple):
    """What decides whether some foes or loot are there this time."""

    odds: Code
    one_of: int
    option: int
    picks: bool  # whether its one-of is rolled on reaching this entry


class OneOfRow(NamedTuple):
    odds: Code
    options: Span  # in `Level.formulas`: each option's weight, which is 0 unless its condition holds
    key: np.uint64


class CountedRow(NamedTuple):
    """So many of one item or character."""

    ref: int
    number: Code
    entry: EntryRow
    worn: bool


class StatRow(NamedTuple):
    """The value with which a character's attribute starts."""

    attribute: int
    value: Code
    varies: bool  # whether it is worked out afresh for each fighter, so that the log should show it


class CharacterRow(NamedTuple):
    stats: Span
    live: int  # where the formulas of its live attributes begin in `Level.formulas`
    carries: Span  # in `Level.counted`
    drops: Span
    cans: Span
    triggers: int  # where its list for each event begins in `Level.trigger_lists`
    resists: Span
    fights: bool
    has_listed_cans: bool  # see `FighterState.listed_cans`


class MemberRow(NamedTuple):
    """The rows from `Rules.members` on are blank, and keep room for those whom the party summons."""

    character: int
    fighter: int
    name: int  # see `Names`
    key: np.uint64  # of its stream of dice
    joins: bool


class EffectRow(NamedTuple):
    kind: int
    plain: bool  # whether it is damage to the target, with no `if`, `chance` or `credit`
    reaches_the_dead: bool
    once: bool  # whether it is a `<let>` that is rolled once for all targets
    who: int
    ref: int  # an attribute, status, item, place, character or member; the cell of a let; the types of damage
    amount: Code
    battles: Code
    condition: Code
    chance: Code


class TriggerRow(NamedTuple):
    event: int
    label: int  # see `Names.trigger`
    condition: Code
    chance: Code
    effects: Span
    locals: int  # how many cells its `amount` and its `<let>`s take
    once: int  # its column in `State.fired`, or `NONE`
    repeat: bool
    all_allies: bool
    site: int


class CostRow(NamedTuple):
    attribute: int
    amount: Code


class ActionRow(NamedTuple):
    aim: int
    condition: Code
    targeting: int  # in `Level.strategy_calls`: how a foe chooses, and in the next row how a hero does
    effects: Span
    costs: Span
    cooldown: Code
    cooldown_column: int  # in `State.cooldowns`, or `NONE`
    times: Code
    targets: Code
    hits: Code
    picks: bool  # whether it has `targets`, or draws its target at random
    simultaneous: bool
    blind: bool
    option: int  # an index into `Names.options`
    announced: bool  # whether it gets an `act` event; the built-in strike shows only as its damage
    site: int


class CanRow(NamedTuple):
    action: int
    item: int  # the one that it uses in place of the action, or `NONE`
    aim: int  # this and the next two are the action's or the item's
    option: int
    priority: Code
    condition: Code
    prefer: Code
    chance: Code
    use: int
    free: bool
    forced: bool
    shunned: bool  # whether its `prefer` never holds, so that the script need not look at it
    lucky: bool  # whether it has a `chance`, so that no player can choose it
    simple: bool  # whether it needs no list of candidates; `cans.can_row` has the conditions
    same_for_all: bool  # whether its conditions come out the same for every candidate
    rolls: bool  # whether its `if`, or that of its action or item, rolls dice
    repeat: bool
    weight: Code
    draw: Span  # the neighbours with which it is drawn by weight, itself included; empty if it has no weight
    site: int


class Bonus(NamedTuple):
    """An attack or defense bonus that is a number, a range of whole numbers or one die."""

    least: float
    sides: int  # a roll adds 0 to `sides - 1`; with no sides there is no roll


class PlainStrike(NamedTuple):
    """The built-in strike in one row, which lets most turns skip the bytecode."""

    plain: bool  # whether the shortcut applies; if not, the strike runs as any action does
    targeting: int
    amount: Code
    attack_bonus: Bonus
    defense_bonus: Bonus


class StatusRow(NamedTuple):
    turns: Code
    battles: Code
    rounds: Code
    durations: int  # as bits of `Duration`
    stacks: int  # the most that a fighter may bear
    first_stack: int  # the first of their columns in `State.stack_states`
    skips_turn: bool
    credit: bool
    resisted: bool  # whether any `<resist>` names it; then an `<apply>` has its `chance` as its amount
    has_cans: bool
    changes: Span  # in `Level.effects`
    held: int  # the first of those changes' columns in `State.held_changes`, which each stack has of its own
    forced_cans: Span
    cans: Span  # the others
    triggers: int
    resists: Span


class ItemRow(NamedTuple):
    effects: Span
    condition: Code
    prefer: Code
    option: int
    aim: int
    targeting: StrategyCall
    use: int  # its occasions, as bits of `Use`; 0 for an item that is only held, such as a key
    slot: int
    rank: float
    held: int  # the first of its slot's columns in `State.held_changes`
    cans: Span
    triggers: int
    resists: Span
    in_bag: int  # for an `in-battle` item, the row of `Level.cans` by which a hero takes it straight from the bag
    only_heals: bool  # if so, it is used only on the wounded
    rolls: bool  # whether its `if` or its `prefer` rolls dice
    opens_locks: bool  # whether some lock takes it as a key


class LockRow(NamedTuple):
    keys: Span
    consumes: bool


class FoesRow(NamedTuple):
    members: Span  # in `Level.counted`
    repeats: Code
    entry: EntryRow
    key: np.uint64


class ExitRow(NamedTuple):
    to: int
    lock: int
    rule: int  # its row in `Level.exit_rules`, or `NONE`
    option: int


class ExitRule(NamedTuple):
    """An exit's `if`, `prefer` and `weight`."""

    condition: Code
    prefer: Code
    weight: Code
    seen_from_afar: bool  # whether path-finding may read the conditions, which it does unless they roll dice


class OfferRow(NamedTuple):
    item: int
    price: Code
    stock: Code
    condition: Code
    prefer: Code
    option: int


class OptionRow(NamedTuple):
    """An `<option>` of a `<choose>`."""

    ref: int  # an index into `Names.option_ids`
    option: int  # an index into `Names.options`
    label: int  # see `Names.trigger`
    condition: Code
    prefer: Code
    weight: Code
    effects: Span


class ChooseRow(NamedTuple):
    options: Span  # in `Level.choose_options`
    draw: Code
    take: Code
    optional: bool
    once: int  # its column in `State.fired`, or `NONE` if it repeats


class PlaceRow(NamedTuple):
    foes: Span
    loot: Span
    exits: Span
    offers: Span
    chooses: Span
    metrics: Span
    hazards: Span  # its `enter` triggers
    rewards: Span  # its `cleared` triggers
    lock: int
    is_goal: bool
    respawn: bool
    scripted: bool  # whether the script alone chooses here, so that no options need listing
    battle: StrategyCall
    movement: StrategyCall
    declared: bool
    in_phases: bool
    foes_first: Code
    seconds: Code
    steps: Code
    every: Code
    has_steps: bool
    has_encounters: bool  # whether it has an `every`
    key: np.uint64


class MetricRow(NamedTuple):
    tally: int
    value: Code
    condition: Code
    key: np.uint64


class Rules(NamedTuple):
    """The world's settings, and summaries of its tables that let the rules skip what it does not use."""

    attributes: int  # how many each fighter has
    heroes: int  # the members who fight; they are the first fighters
    members: int  # the same, with those who do not fight
    start: int
    max_turns: int
    max_moves: int
    strike: CanRow  # what a fighter falls back on
    strike_row: int  # the same, in `Level.cans`
    plain_strike: PlainStrike
    player: StrategyCall
    is_script: bool  # whether that player is the script
    skill: float
    aim: Code
    lists_options: bool  # whether any place is not `scripted`
    initiative: Code
    speed: Code
    head_start: Code
    damage_taken: Code
    sets_damage_taken: bool
    resisted_types: int  # a bit for each type of damage that some `<resist>` names
    defends: bool  # whether either of those, or a `before-hurt` trigger, may stand in a blow's way
    incoming: int  # the cell from which that formula reads `amount`
    locals: int  # the cell of a trigger's `amount`, which the cells of the `<let>`s follow
    most_locals: int  # how many of those cells the world uses
    currency: int
    option_ids: int  # how many different ones the `<option>`s have
    slots: int  # how many each fighter has for worn items
    events: int  # a bit for each `TriggerEvent` that some trigger waits for
    hero_triggers: int  # the world's own, in `Level.trigger_lists`
    foe_triggers: int
    item_uses: int  # the occasions of every item together, as bits of `Use`
    can_uses: int  # the same, for every `<can>`
    eventful_turns: bool  # whether a trigger, a round or a worn item can affect anyone's turn
    has_luck: bool  # whether any `<can>` has a `chance`
    has_clock: bool
    turn_seconds: Code
    move_seconds: Code
    step_seconds: Code
    can_restore: bool
    saves_arrivals: bool  # whether some `<save/>` may ask for the party as it arrived
    party_changes: bool  # whether anyone may join or leave
    has_item_cans: bool
    modified: bool  # whether any attribute is
    counts_rounds: bool
    ends_turns: bool  # whether a turn's end may fire a trigger, move the clock or end a round
    random_ties: bool
    reorders: bool
    has_order_rules: bool  # either of those two
    actions_per_turn: Code
    sets_actions_per_turn: bool
    foes_aim_late: bool
    prepares_heroes: bool  # whether any `<carry>` is `worn`, or any trigger waits for `start`
    puts_off_blows: bool  # whether any action is `simultaneous`
    can_go: bool  # whether the world has a `<go>`
    end_metrics: Span
    no_rows: Span  # an empty span, since compiled code cannot make one


class Level:
    rules: Rules
    code: Table[Instruction]
    formulas: Table[Code]
    pools: Table[Pool]
    attributes: Table[AttributeRow]
    counted: Table[CountedRow]
    one_ofs: Table[OneOfRow]
    stats: Table[StatRow]
    characters: Table[CharacterRow]
    party: Table[MemberRow]
    effects: Table[EffectRow]
    triggers: Table[TriggerRow]
    trigger_lists: Table[Span]  # each is some rows of `triggers`
    strategy_calls: Table[StrategyCall]
    costs: Table[CostRow]
    actions: Table[ActionRow]
    cans: Table[CanRow]
    statuses: Table[StatusRow]
    can_statuses: Table[int]  # those that have `<can>`s
    resists: Table[ResistRow]
    items: Table[ItemRow]
    keys: Table[int]
    locks: Table[LockRow]
    foes: Table[FoesRow]
    exits: Table[ExitRow]
    exit_rules: Table[ExitRule]
    offers: Table[OfferRow]
    chooses: Table[ChooseRow]
    choose_options: Table[OptionRow]
    lasting_onces: Table[int]  # the columns of `State.fired` that a restore leaves as they are
    metrics: Table[MetricRow]
    ranked: Table[int]  # the metrics that need each run's value
    places: Table[PlaceRow]
    banned: Table[bool]  # by option

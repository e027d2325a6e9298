"""The part of the model that says what there is: actions, statuses, characters, items and places."""

from dataclasses import dataclass, field

from pegasus.world.effects import ALWAYS, Change, Effect, Odds, Trigger
from pegasus.world.formula.tree import Formula
from pegasus.world.problems import Source


@dataclass(frozen=True)
class StrategyChoice:
    """A strategy that the world names, with the formula after its colon, as in `lowest:life`."""

    strategy: str
    score: Formula | None = None
    is_declared: bool = False  # whether it is the built-in `declared`, and not a plugin of that name


@dataclass(frozen=True)
class Resist:
    """A factor on the damage of these types, or on the odds that this status takes hold."""

    types: frozenset[str]
    status: str | None
    factor: Formula


@dataclass(frozen=True)
class Bounds:
    """An attribute's `min` and `max`."""

    low: Formula | None
    high: Formula | None


@dataclass(frozen=True)
class Cost:
    attribute: str
    amount: Formula


@dataclass(frozen=True)
class Action:
    id: str
    name: str
    source: Source
    effects: tuple[Effect, ...]
    condition: Formula | None
    target: str = "enemy"
    targeting: StrategyChoice | None = None  # None to use the setting for the actor's side
    costs: tuple[Cost, ...] = ()
    cooldown: Formula | None = None
    times: Formula | None = None
    targets: Formula | None = None
    hits: Formula | None = None
    simultaneous: bool = False
    blind: bool = False
    priority: Formula | None = None
    built_in: bool = False


@dataclass(frozen=True)
class Can:
    """One entry in a fighter's list of actions."""

    action: str
    odds: Odds
    free: bool
    use: frozenset[str]
    prefer: Formula | None = None
    forced: bool = False
    item: str | None = None  # if it uses an item, and then its `action` means nothing
    weight: Formula | None = None
    repeat: bool = False
    source: Source | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Status:
    id: str
    name: str
    turns: Formula | None
    battles: Formula | None
    rounds: Formula | None
    lasts_the_run: bool
    stacks: int
    skips_turn: bool
    credit: bool
    quiet: bool
    changes: tuple[Change, ...]
    cans: tuple[Can, ...]
    triggers: tuple[Trigger, ...]
    resists: tuple[Resist, ...]


@dataclass(frozen=True, eq=False)
class OneOf:
    """Picks one option, by weight, of those whose condition holds. An option that no entry names is `<nothing>`."""

    weights: tuple[Formula, ...]
    conditions: tuple[Formula | None, ...]
    odds: Odds


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A foe or loot that may be left to chance. It is there if its `<one-of>`, if any, picks it and its odds hold."""

    odds: Odds = ALWAYS
    one_of: OneOf | None = None
    option: int = 0  # its position in the <one-of>


@dataclass(frozen=True)
class Counted(Entry):
    """A character or an item, with how many of it there are."""

    ref: str
    count: Formula
    worn: bool = False  # for a `<carry>`


@dataclass(frozen=True)
class Character:
    id: str
    name: str
    values: tuple[tuple[str, Formula], ...]  # every attribute's formula, in the order in which they are rolled
    fights: bool  # whether it has life
    live: frozenset[str]  # the attributes whose formulas are rolled at every reading
    resists: tuple[Resist, ...]
    carries: tuple[Counted, ...]
    drops: tuple[Counted, ...]
    cans: tuple[Can, ...]
    triggers: tuple[Trigger, ...]
    source: Source = field(compare=False)


@dataclass(frozen=True)
class Hero:
    """One member of the party; repeats of a character are numbered."""

    id: str
    name: str
    character: str
    fights: bool
    joins: bool = False  # whether it is away until a <join> brings it in


@dataclass(frozen=True)
class Item:
    id: str
    name: str
    effects: tuple[Effect, ...]  # for a worn item, the changes that hold while it is worn
    condition: Formula | None
    prefer: Formula | None
    target: str
    targeting: StrategyChoice | None
    use: frozenset[str]
    slot: str | None
    rank: float
    priority: Formula | None
    resists: tuple[Resist, ...]
    cans: tuple[Can, ...]
    triggers: tuple[Trigger, ...]


@dataclass(frozen=True)
class Lock:
    items: tuple[str, ...]
    consumes: bool
    source: Source = field(compare=False)


@dataclass(frozen=True)
class Foes(Entry):
    """`count` repeats of a team, or of one character."""

    ref: str
    members: tuple[Counted, ...]
    count: Formula


@dataclass(frozen=True)
class Exit:
    """A way out of a place. The two directions of one exit hold the same `Lock` object."""

    to: str
    lock: Lock | None
    source: Source = field(compare=False)
    condition: Formula | None = None
    weight: Formula | None = None
    prefer: Formula | None = None
    name: str = field(default="", compare=False)


@dataclass(frozen=True)
class Offer:
    item: str
    price: Formula
    count: Formula
    condition: Formula | None
    prefer: Formula | None


@dataclass(frozen=True)
class Option:
    id: str
    condition: Formula | None
    prefer: Formula | None
    weight: Formula
    trigger: Trigger  # holds its name and its effects, and waits for the event `CHOSEN`


@dataclass(frozen=True)
class Choose:
    options: tuple[Option, ...]
    draw: Formula | None  # None for all
    take: Formula
    optional: bool
    repeat: bool


@dataclass(frozen=True)
class Place:
    id: str
    name: str
    foes: tuple[Foes, ...]
    loot: tuple[Counted, ...]
    exits: tuple[Exit, ...]  # those written here, then the ways back along other places' exits
    lock: Lock | None
    respawn: bool
    forced: bool  # whether the script makes every choice here
    offers: tuple[Offer, ...]
    chooses: tuple[Choose, ...]
    triggers: tuple[Trigger, ...]  # those written, and then one for each option
    # These three are None where the place leaves it to the world's setting.
    battle: StrategyChoice | None
    movement: StrategyChoice | None
    foes_first: Formula | None
    seconds: Formula | None
    steps: Formula | None
    every: Formula | None  # if set, the foes come as random encounters, and `respawn` is true
    source: Source = field(compare=False)

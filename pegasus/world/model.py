"""The model: a world that is known to be well formed, as frozen classes that the rest of Pegasus reads.

A reference to a definition is its key (see `names.key`) in one of the dictionaries of `World`. An attribute is spelt as
in `World.attributes`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from pegasus import shell
from pegasus.errors import Problem
from pegasus.world.formula.tree import Formula
from pegasus.world.nodes import Node, Value
from pegasus.world.outside import Secrets
from pegasus.world.policy import Policy
from pegasus.world.problems import Source

BASE = "base"  # the scenario that changes nothing
STRIKE = "attack"  # the action that a fighter falls back on
CHOSEN = "chosen"  # the event of an option's effects, which no <when> can name
SCRIPT, EXPERT, RANDOM = "script", "expert", "random"  # the built-in players


@dataclass(frozen=True)
class Odds:
    """An `if` and a `chance`. Either is `None` if it is not written, and then always holds."""

    condition: Formula | None = None
    chance: Formula | None = None


ALWAYS = Odds()


@dataclass(frozen=True)
class StrategyChoice:
    """A strategy that the world names, with the formula after its colon, as in `lowest:life`."""

    strategy: str
    score: Formula | None = None
    is_declared: bool = False  # whether it is the built-in `declared`, and not a plugin of that name


@dataclass(frozen=True, kw_only=True)
class _Effect:
    source: Source
    who: str = "target"
    odds: Odds = ALWAYS


@dataclass(frozen=True)
class Damage(_Effect):
    amount: Formula
    types: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Heal(_Effect):
    amount: Formula


@dataclass(frozen=True)
class Change(_Effect):
    attribute: str
    amount: Formula
    replaces: bool  # true for to="...", which sets the value; false for by="...", which adds to it
    battles: Formula | None
    multiplies: bool = False  # true for multiply="...", whose factor is the `amount`


@dataclass(frozen=True)
class Let(_Effect):
    """Names a value, which later formulas read as `Local(slot)`. Its `if` and `chance` are folded into `value`."""

    slot: int
    value: Formula
    once: bool


@dataclass(frozen=True)
class Apply(_Effect):
    status: str


@dataclass(frozen=True)
class Cure(_Effect):
    status: str


@dataclass(frozen=True)
class Revive(_Effect):
    share: Formula


@dataclass(frozen=True)
class Give(_Effect):
    item: str
    count: Formula


@dataclass(frozen=True)
class Go(_Effect):
    to: str | None  # None for the previous place


@dataclass(frozen=True)
class Restore(Go):
    """Like any `Go`, it ends the visit. Where it leads depends on the latest save."""


@dataclass(frozen=True)
class Save(_Effect):
    on_leaving: bool  # whether it keeps the party as it leaves this place, rather than as it arrived


@dataclass(frozen=True)
class Absorb(_Effect):
    amount: Formula


@dataclass(frozen=True)
class Summon(_Effect):
    character: str
    count: Formula


@dataclass(frozen=True)
class Join(_Effect):
    character: str


@dataclass(frozen=True)
class Leave(_Effect):
    pass


@dataclass(frozen=True)
class Steer(_Effect):
    """Changes whom the effects below it are for."""

    how: str  # its tag: stop, redirect or swap


Effect: TypeAlias = (
    Damage | Heal | Change | Let | Apply | Cure | Revive | Give | Go | Save | Absorb | Summon | Join | Leave | Steer
)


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
class Trigger:
    event: str
    name: str  # for logs; by default its event
    odds: Odds
    effects: tuple[Effect, ...]
    repeat: bool
    once: bool
    side: str | None  # whom a trigger of the world is for: heroes, foes, or None for everyone
    all_allies: bool  # whether a place's trigger fires on every living hero, rather than on one
    source: Source
    quiet: bool = False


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


@dataclass(frozen=True)
class Metric:
    """A metric that the designer defines with `<metric>`."""

    id: str
    name: str
    value: Formula
    condition: Formula | None
    at: str | None  # a place; None for the run's end
    quantile: float | None  # 0.9 for p90; None for the mean
    is_share: bool  # whether the value is a condition, and so 0 or 1
    is_deviation: bool = False  # whether the figure is the standard deviation

    @property
    def needs_values(self) -> bool:
        """Whether its figure and interval take the runs' own values, since sums will not do."""
        return self.is_deviation or self.quantile is not None


@dataclass(frozen=True)
class Expect:
    """An `<expect>` as written. `tools/check` interprets it, since that needs to know the built-in metrics."""

    metric: Value
    min: Value | None
    max: Value | None
    scenario: Value | None
    source: Source


@dataclass(frozen=True)
class Settings:
    runs: int
    seed: int
    player: str
    skill: float  # the share of choices that the player makes
    aim: Formula
    movement: StrategyChoice
    battle: StrategyChoice
    hero_targeting: StrategyChoice
    foe_targeting: StrategyChoice
    item_recipient: StrategyChoice
    attack_bonus: Formula
    defense_bonus: Formula
    initiative: Formula
    speed: Formula
    head_start: Formula
    foes_first: Formula
    random_ties: bool
    reorder: bool
    actions_per_turn: Formula | None
    foes_aim_late: bool
    damage_taken: Formula | None
    currency: str | None  # None in a world without shops
    turn_seconds: Formula | None
    move_seconds: Formula | None
    step_seconds: Formula | None
    max_turns: int
    max_moves: int
    output: str | None
    charts: tuple[str, ...] | None  # None for those that suit the world


@dataclass(frozen=True)
class Origin:
    """The file, scenario, overrides and seed that a user would type to get the same world again."""

    file: str
    scenario: str
    overrides: tuple[str, ...]
    seed: int | None = None


@dataclass(frozen=True, repr=False)
class World:
    """A loaded world, with its scenario and overrides applied. `load` makes one; pass it to `run` or another tool.

    Its members other than these two are internal, and may change.

    Attributes:
        name: The world's name, or else that of its file or folder.
        scenarios: The ids of its scenarios.

    Example:
        >>> world = pegasus.load("example:tutorial")
        >>> world.scenarios
        ('easy',)
    """

    name: str
    scenarios: tuple[str, ...]
    origin: Origin
    source: Source
    document: Node = field(compare=False)  # the XML that it was built from, for following paths and making edits
    secrets: Secrets = field(compare=False)  # what messages must not quote, since it comes from outside files
    settings: Settings
    written_settings: dict[str, Value] = field(compare=False)  # by XML name, each as written or else its default
    params: frozenset[str] = field(compare=False)  # only their keys, since formulas have them written out
    attributes: tuple[str, ...]  # as the world spells them, the built-in ones first
    attribute_names: dict[str, str] = field(compare=False)  # what reports call each attribute
    live: frozenset[str]
    shared: frozenset[str]
    secret_attributes: frozenset[str]
    bounds: dict[str, Bounds]  # of the attributes that have any
    quiet_attributes: frozenset[str]
    characters: dict[str, Character]
    party: tuple[Hero, ...]
    foes: frozenset[str]  # the characters that some place lists as foes, and those that anyone summons
    items: dict[str, Item]
    actions: dict[str, Action]  # always includes `attack`, whether built in or redefined
    statuses: dict[str, Status]
    triggers: tuple[Trigger, ...]
    metrics: dict[str, Metric]
    expectations: tuple[Expect, ...] = field(compare=False)  # for every scenario, not only the one applied
    places: dict[str, Place]
    start: str
    goals: frozenset[str]
    not_imported: tuple[Problem, ...]  # what it leaves out of the game that it includes
    allowed: tuple[str, ...]  # the codes of the design faults that the designer accepts
    strategies: dict[tuple[str, str], str | None]  # the plugin file, if any, of each kind and name that it uses
    banned: frozenset[str] = frozenset()  # the ids of the options that the party must do without, as in `item.bomb`
    policy: Policy | None = field(default=None, compare=False)  # how the expert plays it, once that is learnt
    base_policy: Policy | None = field(default=None, compare=False)  # a similar world's, from which to start learning

    @property
    def import_notes(self) -> tuple[str, ...]:
        """What must be said beside any verdict on a world that leaves something of its game out."""
        count = len(self.not_imported)
        parts = "1 part of the game was" if count == 1 else f"{count:,} parts of the game were"
        return (f"{parts} not imported, so it may play otherwise; pegasus validate lists them.",) if count else ()

    @property
    def heroes(self) -> tuple[Hero, ...]:
        """The members of the party who fight, and so have metrics."""
        return tuple(hero for hero in self.party if hero.fights)

    @cached_property
    def has_clock(self) -> bool:
        """Whether anything takes time."""
        settings = self.settings
        times = [settings.turn_seconds, settings.move_seconds, settings.step_seconds]
        times += [place.seconds for place in self.places.values()]
        return any(time and time.constant != 0 for time in times)

    def every_trigger(self) -> Iterator[Trigger]:
        """The world's own triggers, then those of its characters, items, statuses and places."""
        holders: list[World | Character | Item | Status | Place] = [self]
        holders += [*self.characters.values(), *self.items.values(), *self.statuses.values(), *self.places.values()]
        return (trigger for holder in holders for trigger in holder.triggers)

    def options(self) -> Iterator[Option]:
        """Every `<option>`. Those with the same id count as one in metrics, and for players."""
        return (option for place in self.places.values() for choose in place.chooses for option in choose.options)

    def effects(self) -> Iterator[Effect]:
        """Every effect of the world's triggers, actions, items and statuses."""
        yield from (effect for trigger in self.every_trigger() for effect in trigger.effects)
        yield from (effect for action in self.actions.values() for effect in action.effects)
        yield from (effect for item in self.items.values() for effect in item.effects)
        yield from (change for status in self.statuses.values() for change in status.changes)

    def every_can(self) -> Iterator[Can]:
        return (can for holder in self._of_fighters() for can in holder.cans)

    def every_resist(self) -> Iterator[Resist]:
        return (resist for holder in self._of_fighters() for resist in holder.resists)

    def _of_fighters(self) -> list[Character | Item | Status]:
        return [*self.characters.values(), *self.items.values(), *self.statuses.values()]

    @property
    def multiplied(self) -> frozenset[str]:
        """The attributes on which a status or a worn item may hold a factor."""
        held = [change for status in self.statuses.values() for change in status.changes]
        held += [it for item in self.items.values() if item.slot for it in item.effects if isinstance(it, Change)]
        return frozenset(change.attribute for change in held if change.multiplies)

    @cached_property
    def has_leave(self) -> bool:
        return any(isinstance(effect, Leave) for effect in self.effects())

    @property
    def party_may_summon(self) -> bool:
        """False if every `<summon>` is in a trigger or an action that only foes have."""
        members = {hero.character for hero in self.party}
        ours = [holder for name, holder in self.characters.items() if name in members]
        holders: list[Character | Item | Status] = [*ours, *self.items.values(), *self.statuses.values()]
        our_actions = {STRIKE, *(can.action for holder in holders for can in holder.cans)}
        triggers = [it for name, foe in self.characters.items() if name not in members for it in foe.triggers]
        triggers += [trigger for trigger in self.triggers if trigger.side == "foes"]
        theirs = [effect for trigger in triggers for effect in trigger.effects]
        theirs += [it for name, action in self.actions.items() if name not in our_actions for it in action.effects]
        return sum(isinstance(it, Summon) for it in self.effects()) > sum(isinstance(it, Summon) for it in theirs)

    def replay_command(self, run: int) -> str:
        """The command line that replays one run of this world."""
        origin = self.origin
        words = ["pegasus", "replay", origin.file]
        words += ["--scenario", origin.scenario] if origin.scenario != BASE else []
        for override in origin.overrides:
            path, _, value = override.partition("=")
            words += ["--player", value] if path == "settings.player" else ["--set", override]
        words += [word for file in dict.fromkeys(self.strategies.values()) if file for word in ("--plugin", file)]
        words += ["--seed", str(origin.seed)] if origin.seed is not None else []
        return shell.join([*words, "--run", str(run)])

    def __repr__(self) -> str:
        return f"<World {self.name!r}: {len(self.places)} places, scenario {self.origin.scenario}>"

"""Effects, and what holds them: actions, triggers and statuses. Attributes are named as `World.attributes` has them.

A world that is known to be well formed. References are keys (see `names.key`) into its dictionaries.
"""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from pegasus.world.formula.tree import Formula
from pegasus.world.nodes import Node
from pegasus.world.problems import Source

STRIKE = "attack"  # the action that a fighter falls back on


@dataclass(frozen=True)
class Odds:
    """An `if` and a `chance`. What is not written always holds."""

    condition: Formula | None = None
    chance: Formula | None = None


ALWAYS = Odds()


@dataclass(frozen=True)
class Choice:
    """A strategy, with the formula that follows its colon."""

    strategy: str
    score: Formula | None = None


@dataclass(frozen=True, kw_only=True)
class _Effect:
    source: Source
    who: str = "target"
    odds: Odds = ALWAYS


@dataclass(frozen=True)
class Damage(_Effect):
    amount: Formula


@dataclass(frozen=True)
class Heal(_Effect):
    amount: Formula


@dataclass(frozen=True)
class Change(_Effect):
    attribute: str
    amount: Formula
    replaces: bool  # `to`, rather than `by`
    battles: Formula | None


@dataclass(frozen=True)
class Let(_Effect):
    """Later formulas read it as `Local(slot)`. Its `if` and `chance` are part of its value."""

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


Effect: TypeAlias = Damage | Heal | Change | Let | Apply | Cure | Revive | Give | Go


@dataclass(frozen=True)
class Trigger:
    event: str
    name: str  # for logs; by default its event
    odds: Odds
    effects: tuple[Effect, ...]
    repeat: bool
    once: bool
    side: str | None  # of the world's: heroes, foes, or None for everyone
    all_allies: bool  # of a place's: whether it fires on every living hero, or on one
    source: Source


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
    targeting: Choice | None = None  # None for its side's
    costs: tuple[Cost, ...] = ()
    cooldown: Formula | None = None
    times: Formula | None = None
    built_in: bool = False


@dataclass(frozen=True)
class Can:
    action: str
    odds: Odds
    free: bool
    use: frozenset[str]


@dataclass(frozen=True)
class Status:
    id: str
    name: str
    turns: Formula | None
    battles: Formula | None
    skips_turn: bool
    changes: tuple[Change, ...]
    triggers: tuple[Trigger, ...]


BASE = "base"  # the scenario that changes nothing


@dataclass(frozen=True, eq=False)
class OneOf:
    """Picks one option, by weight, of those whose condition holds. An option that no entry names is `<nothing>`."""

    weights: tuple[Formula, ...]
    conditions: tuple[Formula | None, ...]
    odds: Odds


@dataclass(frozen=True, kw_only=True)
class Entry:
    """What is there only if its `<one-of>` picks it, and then only if its odds hold."""

    odds: Odds = ALWAYS
    one_of: OneOf | None = None
    option: int = 0


@dataclass(frozen=True)
class Counted(Entry):
    """So many of a character or an item."""

    ref: str
    count: Formula


@dataclass(frozen=True)
class Character:
    id: str
    name: str
    values: tuple[tuple[str, Formula], ...]  # every attribute, in the order rolled; a live one at each read
    fights: bool  # whether it has life
    carries: tuple[Counted, ...]
    drops: tuple[Counted, ...]
    cans: tuple[Can, ...]
    triggers: tuple[Trigger, ...]


@dataclass(frozen=True)
class Hero:
    """One member of the party; repeats of a character are numbered."""

    id: str
    name: str
    character: str
    fights: bool


@dataclass(frozen=True)
class Item:
    id: str
    name: str
    effects: tuple[Effect, ...]  # of one that is worn, the changes that hold meanwhile
    condition: Formula | None
    target: str
    targeting: Choice | None
    use: frozenset[str]
    slot: str | None
    rank: float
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
    condition: Formula | None = None
    weight: Formula | None = None


@dataclass(frozen=True)
class Offer:
    item: str
    price: Formula
    count: Formula
    condition: Formula | None


@dataclass(frozen=True)
class Place:
    id: str
    name: str
    foes: tuple[Foes, ...]
    loot: tuple[Counted, ...]
    exits: tuple[Exit, ...]  # its own, then those declared at their other end
    lock: Lock | None
    respawn: bool
    offers: tuple[Offer, ...]
    triggers: tuple[Trigger, ...]
    # Each is None where the world's setting holds.
    battle: Choice | None
    movement: Choice | None
    foes_first: Formula | None


@dataclass(frozen=True)
class Metric:
    """One of the designer's own."""

    id: str
    name: str
    value: Formula
    condition: Formula | None
    at: str | None  # a place; None for the run's end
    quantile: float | None  # 0.9 for p90; None for the mean
    is_share: bool  # whether the value is a condition, and so 0 or 1


@dataclass(frozen=True)
class Settings:
    runs: int
    seed: int
    movement: Choice
    battle: Choice
    hero_targeting: Choice
    foe_targeting: Choice
    item_recipient: Choice
    attack_bonus: Formula
    defense_bonus: Formula
    initiative: Formula
    speed: Formula
    head_start: Formula
    foes_first: Formula
    damage_taken: Formula | None
    currency: str | None  # None in a world without shops
    max_turns: int
    max_moves: int
    output: str | None
    charts: tuple[str, ...] | None  # None for all


@dataclass(frozen=True)
class Origin:
    """What to type to load a world again."""

    file: str
    scenario: str
    overrides: tuple[str, ...]
    seed: int | None = None


@dataclass(frozen=True, repr=False)
class World:
    """A loaded world, with its scenario and overrides applied. Only `name` and `scenarios` are public."""

    name: str
    scenarios: tuple[str, ...]
    origin: Origin
    source: Source
    document: Node = field(compare=False)  # what it was built from
    settings: Settings
    attributes: tuple[str, ...]  # as the world spells them, the built-in ones first
    live: frozenset[str]
    shared: frozenset[str]
    characters: dict[str, Character]
    party: tuple[Hero, ...]
    items: dict[str, Item]
    actions: dict[str, Action]  # with `attack`, built in or not
    statuses: dict[str, Status]
    triggers: tuple[Trigger, ...]
    metrics: dict[str, Metric]
    places: dict[str, Place]
    start: str
    goals: frozenset[str]
    allowed: tuple[str, ...]  # the codes of the design faults that are meant
    strategies: dict[tuple[str, str], str | None]  # by kind and name, each with its plugin file

    @property
    def heroes(self) -> tuple[Hero, ...]:
        """The members of the party who fight, and so have metrics."""
        return tuple(hero for hero in self.party if hero.fights)

    def every_trigger(self) -> Iterator[Trigger]:
        holders: list[World | Character | Item | Status | Place] = [self]
        holders += [*self.characters.values(), *self.items.values(), *self.statuses.values(), *self.places.values()]
        return (trigger for holder in holders for trigger in holder.triggers)

    def effects(self) -> Iterator[Effect]:
        """Every effect, wherever it stands."""
        yield from (effect for trigger in self.every_trigger() for effect in trigger.effects)
        yield from (effect for action in self.actions.values() for effect in action.effects)
        yield from (effect for item in self.items.values() for effect in item.effects)
        yield from (change for status in self.statuses.values() for change in status.changes)

    def replay_command(self, run: int) -> str:
        origin = self.origin
        words = [
            "pegasus",
            "replay",
            origin.file,
            *(["--scenario", origin.scenario] if origin.scenario != BASE else []),
        ]
        words += [word for override in origin.overrides for word in ("--set", override)]
        words += [word for file in dict.fromkeys(self.strategies.values()) if file for word in ("--plugin", file)]
        words += ["--seed", str(origin.seed)] if origin.seed is not None else []
        return shlex.join([*words, "--run", str(run)])

    def __repr__(self) -> str:
        return f"<World {self.name!r}: {len(self.places)} places, scenario {self.origin.scenario}>"

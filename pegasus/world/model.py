"""A world that is known to be well formed. References are keys (see `names.key`) into its dictionaries."""

import shlex
from dataclasses import dataclass, field
from typing import TypeAlias

from pegasus.world.formula.tree import Formula
from pegasus.world.nodes import Node
from pegasus.world.problems import Source

BASE = "base"  # the scenario that changes nothing


@dataclass(frozen=True)
class Counted:
    """So many of a character, team or item."""

    ref: str
    count: Formula


@dataclass(frozen=True)
class Character:
    id: str
    name: str
    values: tuple[tuple[str, Formula], ...]  # every attribute, in the order rolled
    fights: bool  # whether it has life
    carries: tuple[Counted, ...]
    drops: tuple[Counted, ...]


@dataclass(frozen=True)
class Hero:
    """One member of the party; repeats of a character are numbered."""

    id: str
    name: str
    character: str
    fights: bool


@dataclass(frozen=True)
class Heal:
    amount: Formula


@dataclass(frozen=True)
class Change:
    attribute: str
    by: Formula
    battles: Formula | None


Effect: TypeAlias = Heal | Change


@dataclass(frozen=True)
class Item:
    id: str
    name: str
    effects: tuple[Effect, ...]


@dataclass(frozen=True)
class Lock:
    items: tuple[str, ...]
    consumes: bool
    source: Source = field(compare=False)


@dataclass(frozen=True)
class Foes:
    """`count` repeats of a team, or of one character."""

    ref: str
    members: tuple[Counted, ...]
    count: Formula


@dataclass(frozen=True)
class Exit:
    """A way out of a place. The two directions of one exit hold the same `Lock` object."""

    to: str
    lock: Lock | None


@dataclass(frozen=True)
class Place:
    id: str
    name: str
    foes: tuple[Foes, ...]
    loot: tuple[Counted, ...]
    exits: tuple[Exit, ...]  # its own, then those declared at their other end
    lock: Lock | None


@dataclass(frozen=True)
class Choice:
    """A strategy, with the formula that follows its colon."""

    strategy: str
    score: Formula | None = None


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
    attributes: tuple[str, ...]
    characters: dict[str, Character]
    party: tuple[Hero, ...]
    items: dict[str, Item]
    places: dict[str, Place]
    start: str
    goals: frozenset[str]

    @property
    def heroes(self) -> tuple[Hero, ...]:
        """The members of the party who fight, and so have metrics."""
        return tuple(hero for hero in self.party if hero.fights)

    def replay_command(self, run: int) -> str:
        origin = self.origin
        words = [
            "pegasus",
            "replay",
            origin.file,
            *(["--scenario", origin.scenario] if origin.scenario != BASE else []),
        ]
        words += [word for override in origin.overrides for word in ("--set", override)]
        words += ["--seed", str(origin.seed)] if origin.seed is not None else []
        return shlex.join([*words, "--run", str(run)])

    def __repr__(self) -> str:
        return f"<World {self.name!r}: {len(self.places)} places, scenario {self.origin.scenario}>"

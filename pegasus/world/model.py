"""The model: a world that is known to be well formed, as frozen classes that the rest of Pegasus reads.

Its parts are in `definitions.py` and `effects.py`.

A reference to a definition is its key (see `names.key`) in one of the dictionaries of `World`. An attribute is spelt as
in `World.attributes`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from pegasus import shell
from pegasus.errors import Problem
from pegasus.world.definitions import (
    Action,
    Bounds,
    Can,
    Character,
    Hero,
    Item,
    Option,
    Place,
    Resist,
    Status,
    StrategyChoice,
)
from pegasus.world.effects import (
    Change,
    Effect,
    Leave,
    Summon,
    Trigger,
)
from pegasus.world.formula.tree import Formula
from pegasus.world.nodes import Node, Value
from pegasus.world.outside import Secrets
from pegasus.world.policy import Policy
from pegasus.world.problems import Source

BASE = "base"  # the scenario that changes nothing
STRIKE = "attack"  # the action that a fighter falls back on
SCRIPT, EXPERT, RANDOM = "script", "expert", "random"  # the built-in players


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

"""The part of the model that says what can happen: the effects, and the triggers that run them."""

from dataclasses import dataclass
from typing import TypeAlias

from pegasus.world.formula.tree import Formula
from pegasus.world.problems import Source

CHOSEN = "chosen"  # the event of an option's effects, which no <when> can name


@dataclass(frozen=True)
class Odds:
    """An `if` and a `chance`. Either is `None` if it is not written, and then always holds."""

    condition: Formula | None = None
    chance: Formula | None = None


ALWAYS = Odds()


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

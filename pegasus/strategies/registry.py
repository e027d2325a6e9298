"""Every strategy, by kind and name. A strategy is a plain function; the engine compiles it and calls its address."""

from dataclasses import dataclass
from typing import TypeVar

from pegasus.engine.native.marks import Function
from pegasus.engine.rules.choosing import ask_battle, ask_targeting
from pegasus.engine.rules.moving import ask_movement
from pegasus.world.names import keyword

F = TypeVar("F", bound=Function)

PROTOTYPES: dict[str, Function] = {"movement": ask_movement, "targeting": ask_targeting, "battle": ask_battle}


@dataclass(frozen=True)
class Strategy:
    function: Function
    scored: bool  # whether a formula follows its name, as in `lowest:life`


STRATEGIES: dict[str, dict[str, Strategy]] = {kind: {} for kind in PROTOTYPES}


def _register(kind: str, function: F, scored: bool = False) -> F:
    STRATEGIES[kind][keyword(function.__name__.rstrip("_"))] = Strategy(function, scored)
    return function


def movement(function: F) -> F:
    """`(here, exits) -> exit`, or `None` for no step. It is never offered an empty list."""
    return _register("movement", function)


def targeting(function: F) -> F:
    """`(me, candidates) -> candidate`, for a strike's target or an item's recipient."""
    return _register("targeting", function)


def scored_targeting(function: F) -> F:
    """As `targeting`, for a strategy that reads the designer's formula with `candidates.score`."""
    return _register("targeting", function, scored=True)


def battle(function: F) -> F:
    """`(turn, fighters) -> fighter` who acts next, or `None` when no one ever will."""
    return _register("battle", function)


def vocabulary() -> dict[str, dict[str, bool]]:
    """What the world reader needs to check a world's settings."""
    return {kind: {name: strategy.scored for name, strategy in named.items()} for kind, named in STRATEGIES.items()}

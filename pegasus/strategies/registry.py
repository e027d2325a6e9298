"""Every strategy, by kind and name. A strategy is a plain function; the engine compiles it and calls its address."""

import inspect
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import TypeVar, overload

from pegasus.engine.jit.marks import Function
from pegasus.engine.rules.decisions import ask_battle, ask_movement, ask_targeting
from pegasus.errors import PegasusError
from pegasus.world.names import is_id, keyword
from pegasus.world.readers.reader import Known, Strategies

F = TypeVar("F", bound=Function)

PROTOTYPES: dict[str, Function] = {"movement": ask_movement, "targeting": ask_targeting, "battle": ask_battle}
_ARGUMENTS = {"movement": "(here, exits)", "targeting": "(me, candidates)", "battle": "(turn, fighters)"}


@dataclass(frozen=True)
class Strategy:
    kind: str
    name: str
    function: Function
    scored: bool  # whether a formula follows its name, as in `lowest:life`
    file: str | None = None  # to give to `--plugin`
    sha256: str | None = None  # of that file, as it was loaded

    @property
    def built_in(self) -> bool:
        return self.function.__module__.startswith("pegasus.strategies.")

    @property
    def home(self) -> str:
        return self.file or self.function.__module__

    @property
    def where(self) -> str:
        return f"{self.function.__code__.co_filename}:{self.function.__code__.co_firstlineno}"


STRATEGIES: dict[str, dict[str, Strategy]] = {kind: {} for kind in PROTOTYPES}


def _register(kind: str, function: F, scored: bool = False) -> F:
    """A later plugin takes an earlier one's name, so that a notebook's cell can be run again."""
    if not inspect.isfunction(function) or not is_id(function.__name__):
        raise PegasusError(f"@pegasus.{kind} goes directly on a def, with no other decorator between")
    strategy = Strategy(kind, keyword(function.__name__.rstrip("_")), function, scored)
    if len(inspect.signature(function).parameters) != 2 or function.__code__.co_argcount != 2:
        raise PegasusError(f"{strategy.where}: a {kind} strategy takes {_ARGUMENTS[kind]}")
    if (earlier := STRATEGIES[kind].get(strategy.name)) and earlier.built_in:
        raise PegasusError(
            f"{strategy.where}: '{strategy.name}' is a built-in {kind} strategy; give yours another name"
        )
    STRATEGIES[kind][strategy.name] = strategy
    return function


def movement(function: F) -> F:
    """`(here, exits) -> exit`, or `None` for no step. It is never offered an empty list."""
    return _register("movement", function)


@overload
def targeting(function: F, /) -> F: ...
@overload
def targeting(*, scored: bool) -> Callable[[F], F]: ...
def targeting(function: F | None = None, /, *, scored: bool = False) -> F | Callable[[F], F]:
    """`(me, candidates) -> candidate`, for an action's target or an item's recipient.

    A `scored` one is chosen as `name:formula`, and reads that formula with `candidates.score`.
    """
    return _register("targeting", function) if function else lambda later: _register("targeting", later, scored)


def battle(function: F) -> F:
    """`(turn, fighters) -> fighter` who acts next, or `None` when no one ever will."""
    return _register("battle", function)


@cache
def load_installed() -> None:
    """One broken package must not stop the worlds that do not use it."""
    for entry in entry_points(group="pegasus.strategies"):
        try:
            entry.load()
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            logging.getLogger(__name__).warning("The plugin '%s' (%s) did not load: %s", entry.name, entry.value, cause)


def vocabulary() -> Strategies:
    """What the world reader needs to check a world's settings."""
    load_installed()
    return {kind: {name: Known(it.scored, it.file) for name, it in named.items()} for kind, named in STRATEGIES.items()}

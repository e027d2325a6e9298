"""Every strategy, by kind and name. A strategy is a plain function; the engine compiles it and calls its address."""

import inspect
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import TypeVar, overload

from pegasus.engine.jit.marks import Function
from pegasus.engine.rules.decisions import ask_battle, ask_movement, ask_player, ask_targeting
from pegasus.errors import PegasusError
from pegasus.world.names import is_id, keyword
from pegasus.world.readers.reader import KnownStrategy, Strategies

F = TypeVar("F", bound=Function)

PROTOTYPES: dict[str, Function] = {
    "movement": ask_movement,
    "targeting": ask_targeting,
    "battle": ask_battle,
    "player": ask_player,
}
_ARGUMENTS = {
    "movement": "(here, exits)",
    "targeting": "(me, candidates)",
    "battle": "(turn, fighters)",
    "player": "(choice, options)",
}


@dataclass(frozen=True)
class RegisteredStrategy:
    kind: str
    name: str
    function: Function
    scored: bool  # whether a formula follows its name, as in `lowest:life`
    file: str | None = None  # the plugin's file, as `--plugin` takes it
    sha256: str | None = None  # of that file, as it was loaded

    @property
    def built_in(self) -> bool:
        return self.function.__module__.startswith(f"{__package__}.")

    @property
    def home(self) -> str:
        return self.file or self.function.__module__

    @property
    def where(self) -> str:
        return f"{self.function.__code__.co_filename}:{self.function.__code__.co_firstlineno}"


STRATEGIES: dict[str, dict[str, RegisteredStrategy]] = {kind: {} for kind in PROTOTYPES}
BUILT_IN: list[RegisteredStrategy] = []
_NEWER_THAN_PLUGINS = ("declared",)  # a plugin from before this was built in keeps its name


def _register(kind: str, function: F, scored: bool = False) -> F:
    """A later plugin replaces an earlier one of its name, so that a notebook's cell can be run again."""
    if not inspect.isfunction(function) or not is_id(function.__name__):
        raise PegasusError(f"@pegasus.{kind} goes directly on a def, with no other decorator between")
    strategy = RegisteredStrategy(kind, keyword(function.__name__.rstrip("_")), function, scored)
    if len(inspect.signature(function).parameters) != 2 or function.__code__.co_argcount != 2:
        raise PegasusError(f"{strategy.where}: a {kind} strategy takes {_ARGUMENTS[kind]}")
    if (
        (earlier := STRATEGIES[kind].get(strategy.name))
        and earlier.built_in
        and strategy.name not in _NEWER_THAN_PLUGINS
    ):
        raise PegasusError(
            f"{strategy.where}: '{strategy.name}' is a built-in {kind} strategy; give yours another name"
        )
    STRATEGIES[kind][strategy.name] = strategy
    if strategy.built_in:
        BUILT_IN.append(strategy)
    return function


def movement(function: F) -> F:
    """Registers a way to choose the party's exit. A world names it as its `movement`, with `-` for each `_`.

    Args:
        function: Takes `(here, exits)`, a `Place` and its open `Exits`, of which there is always at least one. It
            returns one of them, or `None` to end the run as stuck.

    Example:
        >>> @pegasus.movement
        ... def last_exit(here, exits):
        ...     return exits[-1]
        >>> world = pegasus.load("example:paper", overrides={"settings.movement": "last-exit"})
    """
    return _register("movement", function)


@overload
def targeting(function: F, /) -> F: ...
@overload
def targeting(*, scored: bool) -> Callable[[F], F]: ...
def targeting(function: F | None = None, /, *, scored: bool = False) -> F | Callable[[F], F]:
    """Registers a way to choose an action's target or an item's recipient.

    Args:
        function: Takes `(me, candidates)`, a `Fighter` and some `Fighters`, and returns one of the candidates.
        scored: Whether a world names it as `name:formula`. It then reads that formula with `candidates.score`.

    Example:
        >>> @pegasus.targeting(scored=True)
        ... def first_above_0(me, candidates):
        ...     for candidate in candidates:
        ...         if candidates.score(candidate) > 0:
        ...             return candidate
        ...     return candidates[0]
        >>> world = pegasus.load("example:paper", overrides={"settings.hero-targeting": "first-above-0:defense"})
    """
    return _register("targeting", function) if function else lambda later: _register("targeting", later, scored)


def battle(function: F) -> F:
    """Registers a way to decide who acts next in a battle. A world names it as its `battle`.

    Args:
        function: Takes `(turn, fighters)`, a `Turn` and the living `Fighters`. It returns the one who acts, or `None`
            if no one ever will.

    Example:
        >>> @pegasus.battle
        ... def anyone(turn, fighters):
        ...     return fighters.random()
        >>> world = pegasus.load("example:paper", overrides={"settings.battle": "anyone"})
    """
    return _register("battle", function)


def player(function: F) -> F:
    """Registers a player, which makes all the party's choices. A world names it as its `player`.

    Args:
        function: Takes `(choice, options)`, a `Choice` and its `Options`, of which there are at least two. It returns
            one of them, or `None` to leave this choice to the script.

    Example:
        >>> @pegasus.player
        ... def hoarder(choice, options):
        ...     for option in options:
        ...         if option.is_done:
        ...             return option
        ...     return None
        >>> world = pegasus.load("example:paper", player="hoarder")
    """
    return _register("player", function)


@cache
def load_installed() -> None:
    """Imports the installed plugins. A broken one is only warned of, so it stops no world that does not use it."""
    for entry in entry_points(group="pegasus.strategies"):
        try:
            entry.load()
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            logging.getLogger(__name__).warning("The plugin '%s' (%s) did not load: %s", entry.name, entry.value, cause)


def vocabulary() -> Strategies:
    """Returns what the world's reader must know of the strategies, to check those that a world names."""
    load_installed()
    return {
        kind: {name: KnownStrategy(it.scored, it.file, it.built_in) for name, it in named.items()}
        for kind, named in STRATEGIES.items()
    }

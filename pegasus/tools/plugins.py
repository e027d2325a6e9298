"""`load_plugin` adds strategies, and `list_strategies` lists them. The built-in ones are in `pegasus.strategies`."""

import inspect
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from pegasus.strategies import plugins
from pegasus.tools import PathLike

_SETTINGS_BY_KIND = {
    "movement": "movement",
    "targeting": "hero-targeting, foe-targeting, item-recipient",
    "battle": "battle",
    "player": "player",
}


@dataclass(frozen=True)
class Strategy:
    """A way to move, to choose a target, to order a battle or to play, as `list_strategies` describes it.

    Attributes:
        kind: "movement", "targeting", "battle" or "player".
        name: The name by which a world chooses it.
        scored: Whether a formula follows the name, as in `lowest:life`.
        plugin: The file or module that it comes from, or `None` for a built-in.
        description: Its function's docstring.

    Example:
        >>> next(strategy for strategy in pegasus.list_strategies() if strategy.name == "lowest")
        Strategy(kind='targeting', name='lowest', scored=True, plugin=None, description=...)
    """

    kind: str
    name: str
    scored: bool
    plugin: str | None
    description: str


def load_plugin(file: PathLike) -> None:
    """Runs a Python file, as `--plugin` does. Any world in this process can then choose its strategies.

    Args:
        file: A file whose functions are marked with `@pegasus.player`, `@pegasus.targeting` and so on.

    Raises:
        PegasusError: The file cannot be read, or raises an error.

    Example:
        >>> with open("mine.py", "w") as file:
        ...     print("import pegasus", file=file)
        ...     print("@pegasus.targeting", file=file)
        ...     print("def front(me, candidates): return candidates[0]", file=file)
        >>> pegasus.load_plugin("mine.py")
        >>> [strategy.name for strategy in pegasus.list_strategies() if strategy.plugin == "mine.py"]
        ['front']
    """
    plugins.load_file(file)


def list_strategies() -> list[Strategy]:
    """Lists the built-in strategies, the installed ones and those loaded so far.

    Returns:
        A `Strategy` for each, with those of one kind together.

    Example:
        >>> [strategy.name for strategy in pegasus.list_strategies() if strategy.kind == "movement"]
        [...'shortest'...]
    """
    return [
        Strategy(
            kind=found.kind,
            name=found.name,
            scored=found.scored,
            plugin=None if found.built_in else found.home,
            description=inspect.getdoc(found.function) or "",
        )
        for found in plugins.every()
    ]


def strategies_screen(strategies: Sequence[Strategy]) -> str:
    """What `pegasus strategies` prints: a section for each kind, under the settings that take that kind."""
    width = max(len(_usage(strategy)) for strategy in strategies)
    sections = []
    for kind, of_this_kind in groupby(strategies, lambda strategy: strategy.kind):
        heading = f"{kind.capitalize()} (for {_SETTINGS_BY_KIND[kind]})"
        sections.append("\n".join([heading, *(_entry(strategy, width) for strategy in of_this_kind)]))
    return "\n\n".join(sections)


def _usage(strategy: Strategy) -> str:
    return f"{strategy.name}:X" if strategy.scored else strategy.name


def _entry(strategy: Strategy, width: int) -> str:
    text = " ".join(strategy.description.split()) + (f" [{strategy.plugin}]" if strategy.plugin else "")
    name = f"  {_usage(strategy):{width}}  "
    lines = textwrap.wrap(text.strip(), max(100 - len(name), 40), break_long_words=False, break_on_hyphens=False)
    return (name + f"\n{' ' * len(name)}".join(lines)).rstrip()

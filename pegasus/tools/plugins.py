"""`load_plugin` and `list_strategies`."""

import inspect
from dataclasses import dataclass

from pegasus.strategies import plugins
from pegasus.tools.result import PathLike


@dataclass(frozen=True)
class Strategy:
    kind: str  # movement, targeting or battle
    name: str
    scored: bool  # whether a formula follows its name, as in `lowest:life`
    plugin: str | None  # its file or module; `None` for a built-in
    description: str


def load_plugin(file: PathLike) -> None:
    """Runs a Python file, as `--plugin` does. Its strategies can then be chosen by any world in this process."""
    plugins.load_file(file)


def list_strategies() -> list[Strategy]:
    """The built-in strategies, the installed ones and those loaded so far, by kind."""
    return [
        Strategy(it.kind, it.name, it.scored, None if it.built_in else it.home, inspect.getdoc(it.function) or "")
        for it in plugins.every()
    ]

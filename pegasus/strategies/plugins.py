"""Loads users' strategies, and finds those that a world uses. A world only names a strategy; it never loads code."""

import hashlib
import inspect
import os
import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from pegasus.errors import PegasusError
from pegasus.strategies.registry import STRATEGIES, RegisteredStrategy, load_installed
from pegasus.world.model import World


@dataclass(frozen=True)
class Plugin:
    name: str  # its file as given, or else its module
    sha256: str


def load_file(path: str | os.PathLike[str]) -> None:
    """Runs a plugin file, whose decorators register its strategies for the whole process. A failure registers none."""
    file = os.fspath(path)
    try:
        source = Path(file).read_bytes()
    except OSError as error:
        raise PegasusError(f"{file}: cannot read this plugin: {str(error.strerror).lower()}") from None
    load_installed()
    before, module = set(_registered()), ModuleType(f"pegasus_plugin_{_digest(source)[:16]}")
    module.__file__, sys.modules[module.__name__] = file, module
    try:
        exec(compile(source, file, "exec"), vars(module))
        added = [replace(new, file=file, sha256=_digest(source)) for new in _registered() if new not in before]
    except Exception as error:
        raise PegasusError(_describe_error(error, file)) from error
    finally:
        for strategy in set(_registered()) - before:
            del STRATEGIES[strategy.kind][strategy.name]
        install(before)
    if not added:
        raise PegasusError(f"{file}: this has no function under @pegasus.targeting, .movement, .battle or .player")
    install(added)


def every() -> list[RegisteredStrategy]:
    load_installed()
    return _registered()


def find_strategy(world: World, kind: str, name: str) -> RegisteredStrategy:
    if name not in STRATEGIES[kind]:
        load_installed()
    if name not in STRATEGIES[kind]:
        raise PegasusError(
            f"{world.origin.file}: the {kind} strategy '{name}' is a plugin's; load it with --plugin FILE"
        )
    return STRATEGIES[kind][name]


def plugin_strategies(world: World) -> list[RegisteredStrategy]:
    return [strategy for named in world.strategies if not (strategy := find_strategy(world, *named)).built_in]


def used_by(world: World) -> tuple[Plugin, ...]:
    """Returns the files and modules that the world's strategies come from, leaving out the built-in ones."""
    found = (Plugin(it.home, it.sha256 or _digest(_source(it))) for it in plugin_strategies(world))
    return tuple(dict.fromkeys(found))


def _registered() -> list[RegisteredStrategy]:
    return [strategy for named in STRATEGIES.values() for strategy in named.values()]


def install(strategies: Iterable[RegisteredStrategy]) -> None:
    for strategy in strategies:
        STRATEGIES[strategy.kind][strategy.name] = strategy


def _source(strategy: RegisteredStrategy) -> bytes:
    for whole in (inspect.getmodule(strategy.function), strategy.function):
        try:
            return inspect.getsource(whole or strategy.function).encode()
        except (OSError, TypeError):  # a function typed at a prompt has no source
            continue
    code = strategy.function.__code__
    return code.co_code + repr((code.co_names, [it for it in code.co_consts if not inspect.iscode(it)])).encode()


def _digest(source: bytes) -> str:
    """Ignores the kind of line ends, since Git may change them."""
    return hashlib.sha256(source.replace(b"\r\n", b"\n")).hexdigest()


def _describe_error(error: Exception, file: str) -> str:
    if isinstance(error, PegasusError) and str(error).startswith(f"{file}:"):
        return str(error)
    if isinstance(error, SyntaxError) and error.filename == file:
        return f"{file}:{error.lineno}: {error.msg}"
    line = line_in(file, error)
    return f"{file}{f':{line}' if line else ''}: {type(error).__name__}: {error}"


def line_in(file: str, error: BaseException) -> int | None:
    """Returns the innermost line of that file that the error passed through."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((frame.lineno for frame in frames if frame.filename == file), None)

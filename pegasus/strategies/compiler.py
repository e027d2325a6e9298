"""Gets the compiled engine, once per process.

A world's strategies, ready for the engine to call.
"""

import logging
import threading
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import cache

import numpy as np

from pegasus.engine.jit import compiler
from pegasus.engine.jit.compiler import Program
from pegasus.engine.jit.marks import Function
from pegasus.engine.jit.plugins import where_named
from pegasus.engine.layout.names import Names, id_table, ids_by_kind
from pegasus.engine.layout.rows import Array
from pegasus.engine.rules.run import play_runs
from pegasus.errors import PegasusError
from pegasus.strategies.registry import PROTOTYPES, STRATEGIES, Strategy
from pegasus.world.names import key, suggest

POLL_SECONDS = 0.1  # Windows cannot interrupt a wait that has no timeout
_starting = threading.Lock()


def program() -> compiler.Program:
    with _starting:
        loading = _start()
    while not wait([loading], POLL_SECONDS).done:
        pass
    if loading.exception():
        _start.cache_clear()
    return loading.result()


@cache
def _start() -> Future[compiler.Program]:
    """On its own thread, since LLVM does not see Ctrl-C and Numba may swallow it."""
    loading: Future[compiler.Program] = Future()
    # Every built-in strategy, not just this world's: editing a world must never recompile.
    strategies = _built_in()

    def load() -> None:
        try:
            loading.set_result(compiler.program(play_runs, strategies, _announce))
        except BaseException as error:
            loading.set_exception(error)

    threading.Thread(target=load, name="pegasus-compiler", daemon=True).start()
    return loading


def uncompiled() -> compiler.Program:
    return compiler.UncompiledProgram(play_runs, _built_in(), _announce)


def _built_in() -> dict[Function, Function]:
    return {it.function: PROTOTYPES[kind] for kind, named in STRATEGIES.items() for it in named.values() if it.built_in}


def _announce() -> None:
    logging.getLogger(__name__).warning("Compiling the engine. This happens once; editing a world never repeats it.")


_RETURNS = {
    "targeting": "one of its candidates",
    "movement": "one of its exits, or None",
    "battle": "one of its fighters, or None",
}
_OF_A_FIGHTER = ("order", "is_hero")  # the names on a `Fighter` that an attribute may have too


@dataclass(frozen=True)
class Linked:
    program: Program
    strategies: list[Strategy]
    tables: dict[str, Array]


def link(program: Program, strategies: list[Strategy], names: Names) -> Linked:
    plugins = [strategy for strategy in strategies if not strategy.built_in]
    for plugin in plugins:
        program.add(plugin.function, PROTOTYPES[plugin.kind], _RETURNS[plugin.kind])
        _check_ids(program, plugin, names)
    addresses = np.array([program.addresses[strategy.function] for strategy in strategies], np.int64)
    return Linked(program, strategies, {"strategies": addresses, "named": id_table(names if plugins else None)})


def _check_ids(program: Program, plugin: Strategy, names: Names) -> None:
    for kind, id in program.ids[plugin.function]:
        valid = ids_by_kind(names)[kind]
        if key(id) not in map(key, valid):
            cause = f"this world has no {kind.name.lower()} '{id}'{suggest(id, valid)}"
            raise PegasusError(f"{where_named(plugin.function, id)}: {cause}")
    for id in _OF_A_FIGHTER:
        if id in map(key, names.attributes) and id in plugin.function.__code__.co_names:
            cause = f"'.{id}' is ambiguous, since this world has an attribute of that name; rename the attribute"
            raise PegasusError(f"{where_named(plugin.function, id)}: {cause}")

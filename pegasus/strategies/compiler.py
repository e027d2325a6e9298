"""Loads the compiled engine with the built-in strategies, once for each process, and links a world's plugins to it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass

import numpy as np

from pegasus.engine.jit.marks import Function
from pegasus.engine.jit.plugins import where_named
from pegasus.engine.jit.program import Program, UncompiledProgram, load_program
from pegasus.engine.layout.names import Names, id_table, ids_by_kind
from pegasus.engine.layout.rows import Array
from pegasus.engine.rules.run import play_runs
from pegasus.errors import PegasusError
from pegasus.strategies.registry import BUILT_IN, PROTOTYPES, RegisteredStrategy
from pegasus.world.names import key, suggest

POLL_SECONDS = 0.1  # Windows cannot interrupt a wait that has no timeout
_RETURNS = {
    "targeting": "one of its candidates",
    "movement": "one of its exits, or None",
    "battle": "one of its fighters, or None",
    "player": "one of its options, or None",
}
_OF_A_FIGHTER = ("order", "is_hero")  # members of `Fighter` whose names a world's attribute could also take
_starting = threading.Lock()
_loading: dict[Callable[[], Program], Future[Program]] = {}


def compiled_engine() -> Program:
    return load_once(_load_engine)


def _load_engine() -> Program:
    # Every built-in strategy, not just this world's: editing a world must never recompile.
    return load_program(play_runs, _built_in())


def load_once(load: Callable[[], Program]) -> Program:
    """Waits for `load`, which is called once in a process. After a failure, the next call tries again."""
    with _starting:
        loading = _loading[load] = _loading.get(load) or _start_loading(load)
    while not wait([loading], POLL_SECONDS).done:
        pass
    if loading.exception():
        _loading.pop(load, None)
    return loading.result()


def _start_loading(load: Callable[[], Program]) -> Future[Program]:
    """Loads on a thread of its own, since LLVM does not see Ctrl-C and Numba may swallow it."""
    loading: Future[Program] = Future()

    def work() -> None:
        try:
            loading.set_result(load())
        except BaseException as error:
            loading.set_exception(error)

    threading.Thread(target=work, name="pegasus-compiler", daemon=True).start()
    return loading


def uncompiled_engine() -> Program:
    return UncompiledProgram(play_runs, _built_in())


def _built_in() -> dict[Function, Function]:
    return {strategy.function: PROTOTYPES[strategy.kind] for strategy in BUILT_IN}


@dataclass(frozen=True)
class LinkedEngine:
    """The engine with one world's strategies. `tables` are those of `Game` that say where to find them."""

    program: Program
    strategies: list[RegisteredStrategy]
    tables: dict[str, Array]


def link(program: Program, strategies: list[RegisteredStrategy], names: Names) -> LinkedEngine:
    """Compiles the plugins among `strategies`, and checks the ids that they name against the world's."""
    plugins = [strategy for strategy in strategies if not strategy.built_in]
    for plugin in plugins:
        program.add(plugin.function, PROTOTYPES[plugin.kind], _RETURNS[plugin.kind])
        _check_ids(program, plugin, names)
    addresses = np.array([program.addresses[strategy.function] for strategy in strategies], np.int64)
    return LinkedEngine(program, strategies, {"strategies": addresses, "ids": id_table(names if plugins else None)})


def _check_ids(program: Program, plugin: RegisteredStrategy, names: Names) -> None:
    for kind, id in program.ids[plugin.function]:
        valid = ids_by_kind(names)[kind]
        if key(id) not in map(key, valid):
            cause = f"this world has no {kind.name.lower()} '{id}'{suggest(id, valid)}"
            raise PegasusError(f"{where_named(plugin.function, id)}: {cause}")
    for id in _OF_A_FIGHTER:
        if id in map(key, names.attributes) and id in plugin.function.__code__.co_names:
            cause = f"'.{id}' is ambiguous, since this world has an attribute of that name; rename the attribute"
            raise PegasusError(f"{where_named(plugin.function, id)}: {cause}")

"""Takes a world's plugins together with every value that they read, to compare them, copy them or send them away.

Those values may lie outside the plugins' files: in another module, a data file or a notebook's variable.
"""

import hashlib
import inspect
import io
import marshal
import pickle
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from enum import EnumMeta
from functools import cache, lru_cache
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from pegasus.engine.jit.plugins import LIBRARIES, names_in
from pegasus.errors import PegasusError
from pegasus.strategies import plugins
from pegasus.strategies.registry import RegisteredStrategy
from pegasus.world.model import World

_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def fingerprint(world: World) -> str | None:
    """Returns a hash of the plugins' code and of every value that it names, but not of the script around them."""
    strategies = plugins.plugin_strategies(world)
    return _fingerprint(strategies) if strategies else None


def _fingerprint(strategies: list[RegisteredStrategy]) -> str:
    return hashlib.sha256(repr([_stable_form(value) for value in _reachable_values(strategies)]).encode()).hexdigest()


def frozen_copy(strategy: RegisteredStrategy) -> RegisteredStrategy:
    """Returns a copy as it stands now. Numba reads a function's globals once, and a notebook may change them."""
    return strategy if strategy.built_in else _copy(strategy, _fingerprint([strategy]))


@cache
def _copy(strategy: RegisteredStrategy, fingerprint: str) -> RegisteredStrategy:
    copies: list[RegisteredStrategy] = pickle.loads(_pickle_by_value([strategy]))
    return copies[0]


def pack(world: World) -> bytes:
    """Pickles the world's plugins by value, so that another process needs none of the user's files or packages."""
    strategies = plugins.plugin_strategies(world)
    return pickle.dumps((_PYTHON, _pickle_by_value(strategies))) if strategies else b""


def _pickle_by_value(strategies: list[RegisteredStrategy]) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: object) -> Any:
            # cloudpickle drops the file's name, which errors need. Marshal's version 2 gives the same bytes each time,
            # but cannot write every constant, such as the slices of Python 3.14.
            if isinstance(value, CodeType):
                return _rebuild_code, (marshal.dumps(value.replace(co_consts=()), 2), value.co_consts)
            return super().reducer_override(value)

    modules = {inspect.getmodule(value) for value in _reachable_values(strategies) if _is_users(value)} - {None}
    with ExitStack() as by_value:
        for module in modules:
            # A module that arrived by value, as on a worker, is not in `sys.modules`, and goes by value anyway.
            if module and module.__name__ in sys.modules.keys() - cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                by_value.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            Pickler(parcel := io.BytesIO()).dump(strategies)
        except (pickle.PicklingError, TypeError) as error:
            raise PegasusError(f"{strategies[0].where}: cannot copy this strategy and what it names: {error}") from None
    return parcel.getvalue()


def _rebuild_code(marshalled: bytes, constants: tuple[object, ...]) -> CodeType:
    code: CodeType = marshal.loads(marshalled)
    return code.replace(co_consts=constants)


def unpack(parcel: bytes) -> None:
    """Registers in this process the plugins that `pack` pickled."""
    plugins.install(_unpickle(parcel) if parcel else [])


@lru_cache(16)
def _unpickle(parcel: bytes) -> list[RegisteredStrategy]:
    """Returns the same functions for the same parcel, so that each is compiled only once."""
    python, strategies = pickle.loads(parcel)
    if python != _PYTHON:  # another version's bytecode would crash this interpreter
        raise OSError(f"a worker has Python {_PYTHON}, and plugins need the client's, {python}")
    return list(pickle.loads(strategies))


def _reachable_values(strategies: list[RegisteredStrategy]) -> Iterator[object]:
    """Yields the strategies' functions, the values that those name, and so on, always in the same order."""
    waiting: list[object] = [strategy.function for strategy in strategies]
    seen = set()
    for value in waiting:
        value = getattr(value, "py_func", value)  # the plain function under a user's own @numba.njit
        yield value
        if inspect.isfunction(value) and _is_users(value) and value not in seen:
            seen.add(value)
            waiting += [named for *_, named in names_in(value, value.__code__) if named is not None]
            waiting += [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]


def _is_users(value: object) -> bool:
    module = inspect.getmodule(value)
    return not module or module.__name__.partition(".")[0] not in {*LIBRARIES, "pegasus"}


def _stable_form(value: object) -> object:
    """Returns a form whose `repr` is the same in every process, so it has no address and no hash order in it."""
    match value:
        case CodeType():
            return value.co_code, value.co_names, _stable_form(value.co_consts)
        case _ if inspect.isfunction(value):
            return _stable_form(value.__code__) if _is_users(value) else value.__qualname__
        case ModuleType():
            return value.__name__
        case EnumMeta():
            return dict(value.__members__)
        case np.ndarray():
            return value.dtype, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
        case tuple():
            return [_stable_form(each) for each in value]
        case frozenset():
            return sorted(map(repr, value))
    return value

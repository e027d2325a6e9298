"""A world's plugins with all that they read, which may lie outside their files: to compare, copy and send them."""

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
from pegasus.strategies.registry import Strategy
from pegasus.world.model import World

_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def fingerprint(world: World) -> str | None:
    """Of their code and of every value that it names, such as one read from a file. Not of the script around them."""
    strategies = plugins.plugged(world)
    return _fingerprint(strategies) if strategies else None


def _fingerprint(strategies: list[Strategy]) -> str:
    return hashlib.sha256(repr([_described(value) for value in _reached(strategies)]).encode()).hexdigest()


def frozen(strategy: Strategy) -> Strategy:
    """A copy as it stands now. Numba reads a function's globals once, and a notebook may change them between runs."""
    return strategy if strategy.built_in else _copy(strategy, _fingerprint([strategy]))


@cache
def _copy(strategy: Strategy, fingerprint: str) -> Strategy:
    copies: list[Strategy] = pickle.loads(_pickled([strategy]))
    return copies[0]


def pack(world: World) -> bytes:
    """Another process needs none of the user's files or packages."""
    strategies = plugins.plugged(world)
    return pickle.dumps((_PYTHON, _pickled(strategies))) if strategies else b""


def _pickled(strategies: list[Strategy]) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: object) -> Any:
            # cloudpickle drops the file's name, which errors need. Version 2 gives the same bytes each time.
            if isinstance(value, CodeType):
                return marshal.loads, (marshal.dumps(value, 2),)
            return super().reducer_override(value)

    modules = {inspect.getmodule(value) for value in _reached(strategies) if _is_users(value)} - {None}
    with ExitStack() as by_value:
        for module in modules:
            # One that came by value, as on a worker, was never imported and goes by value again.
            if module and module.__name__ in sys.modules.keys() - cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                by_value.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            Pickler(parcel := io.BytesIO()).dump(strategies)
        except (pickle.PicklingError, TypeError) as error:
            raise PegasusError(f"{strategies[0].where}: cannot copy this strategy and what it names: {error}") from None
    return parcel.getvalue()


def unpack(parcel: bytes) -> None:
    plugins.install(_unpickled(parcel) if parcel else [])


@lru_cache(16)
def _unpickled(parcel: bytes) -> list[Strategy]:
    """The same functions for the same parcel, so that each is compiled once."""
    python, strategies = pickle.loads(parcel)
    if python != _PYTHON:  # its bytecode would crash this one
        raise OSError(f"a worker has Python {_PYTHON}, and plugins need the client's, {python}")
    return list(pickle.loads(strategies))


def _reached(strategies: list[Strategy]) -> Iterator[object]:
    """Their functions, what those name, and so on, always in the same order."""
    waiting: list[object] = [strategy.function for strategy in strategies]
    seen = set()
    for value in waiting:
        value = getattr(value, "py_func", value)  # under the user's own @numba.njit
        yield value
        if inspect.isfunction(value) and _is_users(value) and value not in seen:
            seen.add(value)
            waiting += [named for *_, named in names_in(value, value.__code__) if named is not None]
            waiting += [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]


def _is_users(value: object) -> bool:
    module = inspect.getmodule(value)
    return not module or module.__name__.partition(".")[0] not in {*LIBRARIES, "pegasus"}


def _described(value: object) -> object:
    """Alike in every process, so with no address and no hash order."""
    match value:
        case CodeType():
            return value.co_code, value.co_names, _described(value.co_consts)
        case _ if inspect.isfunction(value):
            return _described(value.__code__) if _is_users(value) else value.__qualname__
        case ModuleType():
            return value.__name__
        case EnumMeta():
            return dict(value.__members__)
        case np.ndarray():
            return value.dtype, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
        case tuple():
            return [_described(each) for each in value]
        case frozenset():
            return sorted(map(repr, value))
    return value

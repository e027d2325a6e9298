"""Compiles the marked functions, or loads them from the cache."""

import ctypes
import inspect
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import cache, partial
from typing import Any

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from pegasus.engine.jit import calls, marks, plugins, signatures
from pegasus.engine.jit.cache import open_cache
from pegasus.engine.jit.header import Header, uncompiled
from pegasus.engine.jit.marks import Function
from pegasus.engine.jit.signatures import signature_of
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.names import IdKind
from pegasus.engine.layout.rows import Array

_CHECKED: dict[str, Any] = calls.OPTIONS | {"boundscheck": True, "error_model": "python"}


class Program:
    """The compiled function `entry`, which takes only a game, with all that it calls.

    `extras` maps the functions that are called by address, such as strategies, to their prototypes.
    """

    def __init__(
        self, entry: Function, extras: Mapping[Function, Function], on_compile: Callable[[], None], cache: bool = True
    ) -> None:
        self._cache, self._main = cache, entry
        self._kept: list[Any] = []  # an address is valid only while its compiled function is alive
        self.ids: dict[Function, dict[tuple[IdKind, str], None]] = {}  # the ids that each plugin names
        with open_cache(map(inspect.getfile, extras)) if cache else nullcontext() as cached:
            if cache and not cached:
                on_compile()
            _declare()
            self._entries = {entry: self._compile_entry(entry)}
            self._functions = np.array([self._address(each, signature_of(each)) for each in calls.slots()], np.int64)
            for extra in extras:
                plugins.prepare(extra, calls.OPTIONS)
            self.addresses = {
                extra: self._address(extra, _callee_signature(prototype)) for extra, prototype in extras.items()
            }
        if not cached:
            calls.forget_inlined()

    def extend(
        self,
        entries: Iterable[Function],
        extras: Mapping[Function, Function],
        sources: Iterable[str],
        on_compile: Callable[[], None],
    ) -> None:
        """Compiles more of our own functions, which few jobs need. They have a cache of their own, keyed on `sources`.

        They may call what is `@compiled`, but can add nothing to it.
        """
        with global_compiler_lock, open_cache(sources) if self._cache else nullcontext() as cached:
            if self._cache and not cached:
                on_compile()
            calls.declare_functions()
            self._entries |= {entry: self._compile_entry(entry) for entry in entries}
            for extra, prototype in extras.items():
                self.addresses[extra] = self._address(extra, _callee_signature(prototype))
        if not cached:
            calls.forget_inlined()

    def add(self, function: Function, prototype: Function, returns: str) -> None:
        """Compiles a plugin, with bounds checks. It is never cached, since defining it may have read any file."""
        with global_compiler_lock:
            if function in self.addresses:
                return
            plugins.prepare(function, _CHECKED)
            try:
                with signatures.collecting_ids() as self.ids[function]:
                    self.addresses[function] = self._address(
                        function, _callee_signature(prototype), **_CHECKED, cache=False
                    )
            except Exception as error:  # Numba's errors have no one base class
                raise plugins.explain_refusal(function, error, returns) from error

    def _compile(self, function: Function, sig: Any, **options: Any) -> Any:
        return numba.njit(sig, **({"cache": self._cache} | calls.OPTIONS | options))(function)

    def _compile_entry(self, entry: Function) -> Any:
        return self._compile(entry, signature_of(entry), nogil=True, no_cpython_wrapper=False)

    def _address(self, function: Function, sig: Any, **options: Any) -> int:
        self._kept.append(self._compile(function, sig, **options))
        result = self._kept[-1].overloads[sig.args]
        return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))

    def run(self, arrays: Mapping[str, Array]) -> None:
        self.bind(self._main, arrays)()

    def bind(self, entry: Function, arrays: Mapping[str, Array]) -> Callable[[], None]:
        """Returns a function that calls an entry with these arrays as its game."""
        return partial(self._entries[entry], Header(Game, {**arrays, "functions": self._functions}))

    @contextmanager
    def bundle(self, bundle: type, arrays: Mapping[str, Array]) -> Iterator[int]:
        """Yields an address at which a `marks.at_address` function finds these arrays."""
        header = Header(bundle, arrays)
        yield header.address

    @contextmanager
    def callback(self, function: Callable[[], None]) -> Iterator[int]:
        """Yields an address at which `marks.call_python` can call the function, which must not raise."""
        pointer = ctypes.CFUNCTYPE(None)(function)
        # Not `ctypes.cast`: its reference cycle would keep a chunk's buffers alive until the next collection.
        yield int(ctypes.c_void_p.from_buffer(pointer).value or 0)


class UncompiledProgram(Program):
    """The same functions, left to Python so that a debugger can step through them."""

    def __init__(self, entry: Function, extras: Mapping[Function, Function], on_compile: Callable[[], None]) -> None:
        self._main, self.addresses, self.ids = entry, {}, {}
        self.extend((), extras, (), on_compile)

    def extend(
        self,
        entries: Iterable[Function],
        extras: Mapping[Function, Function],
        sources: Iterable[str],
        on_compile: Callable[[], None],
    ) -> None:
        for extra, prototype in extras.items():
            self.add(extra, prototype, "")

    def add(self, function: Function, prototype: Function, returns: str) -> None:
        self.addresses[function], marks.UNCOMPILED[id(function)], self.ids[function] = id(function), function, {}

    def bind(self, entry: Function, arrays: Mapping[str, Array]) -> Callable[[], None]:
        game = uncompiled(Game, {**arrays, "functions": np.zeros(0, np.int64)})
        return partial(np.errstate(all="ignore")(entry), game)

    @contextmanager
    def bundle(self, bundle: type, arrays: Mapping[str, Array]) -> Iterator[int]:
        yield from _stand_in_address(uncompiled(bundle, arrays))

    @contextmanager
    def callback(self, function: Callable[[], None]) -> Iterator[int]:
        yield from _stand_in_address(function)


def _stand_in_address(thing: object) -> Iterator[int]:
    marks.UNCOMPILED[id(thing)] = thing
    try:
        yield id(thing)
    finally:
        del marks.UNCOMPILED[id(thing)]


def load_program(entry: Function, extras: Mapping[Function, Function], on_compile: Callable[[], None]) -> Program:
    if numba.config.DISABLE_JIT:
        return UncompiledProgram(entry, extras, on_compile)
    try:
        return Program(entry, extras, on_compile)
    except OSError as error:  # a user whose home is read-only or full can still play
        message = "Compiling the engine for this job alone, since its cache cannot be written (%s). To keep it, set %s."
        logging.getLogger(__name__).warning(message, error, "PEGASUS_CACHE_DIR")
        return Program(entry, extras, on_compile, cache=False)


@cache
def _declare() -> None:
    calls.declare_functions()
    calls.declare_handles()


def _callee_signature(prototype: Function) -> Any:
    """Returns the signature of the functions that a `marks.by_address` prototype stands for."""
    sig = signature_of(prototype)
    return sig.replace(args=sig.args[1:])

"""The marked functions, ready to be called. Numba is imported only if they are not in the cache, or for a plugin."""

import ctypes
import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np

from pegasus.engine.jit import marks
from pegasus.engine.jit.header import Header, uncompiled
from pegasus.engine.jit.marks import Function
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.names import IdKind
from pegasus.engine.layout.rows import Array


class Program:
    """The compiled function `entry`, which takes only a game, with all that it calls.

    `extras` maps the functions that are called by address, such as strategies, to their prototypes.
    """

    def __init__(self, entry: Function, extras: Mapping[Function, Function]) -> None:
        self._main = entry
        self._enter: Callable[[int, int], None] | None = None  # calls an entry once there are plugins
        self.addresses: dict[Function, int] = {}
        self.ids: dict[Function, dict[tuple[IdKind, str], None]] = {}  # the ids that each plugin names
        self._load("the engine", [entry], extras, map(inspect.getfile, extras), marks.rules())

    def extend(
        self, name: str, entries: Sequence[Function], extras: Mapping[Function, Function], sources: Iterable[str]
    ) -> None:
        """Adds more of our own functions, which few jobs need. They are cached apart, keyed on `sources` too."""
        self._load(name, entries, extras, sources, ())

    def _load(
        self,
        name: str,
        entries: Sequence[Function],
        extras: Mapping[Function, Function],
        sources: Iterable[str],
        shared: Sequence[Function],
    ) -> None:
        """`shared` are the functions that code compiled later may call."""
        from pegasus.engine.jit import cache, machine_code

        def build() -> bytes:
            from pegasus.engine.jit.linking import compile_together

            code: bytes = compile_together(name, [*entries, *shared], extras, elsewhere=self.addresses)
            return code

        code = cache.compiled(name, sources, build)
        self.addresses |= machine_code.load(code, [*entries, *extras], shared)

    def add(self, function: Function, prototype: Function, returns: str) -> None:
        """Compiles a plugin. It is never cached, since defining it may have read any file."""
        from pegasus.engine.jit import plugin_compiler

        self._enter = plugin_compiler.way_in()
        self.addresses[function], self.ids[function] = plugin_compiler.compile_plugin(function, prototype, returns)

    def run(self, arrays: Mapping[str, Array]) -> None:
        self.bind(self._main, arrays)()

    def bind(self, entry: Function, arrays: Mapping[str, Array]) -> Callable[[], None]:
        """Returns a function that calls an entry with these arrays as its game."""
        from pegasus.engine.jit import machine_code

        header = Header(Game, arrays)
        return lambda: (self._enter or machine_code.enter)(self.addresses[entry], header.address)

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

    def _load(
        self,
        name: str,
        entries: Sequence[Function],
        extras: Mapping[Function, Function],
        sources: Iterable[str],
        shared: Sequence[Function],
    ) -> None:
        for extra, prototype in extras.items():
            self.add(extra, prototype, "")

    def add(self, function: Function, prototype: Function, returns: str) -> None:
        self.addresses[function], marks.UNCOMPILED[id(function)], self.ids[function] = id(function), function, {}

    def bind(self, entry: Function, arrays: Mapping[str, Array]) -> Callable[[], None]:
        return partial(np.errstate(all="ignore")(entry), uncompiled(Game, arrays))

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


def load_program(entry: Function, extras: Mapping[Function, Function]) -> Program:
    is_disabled = os.environ.get("NUMBA_DISABLE_JIT", "") not in ("", "0")
    return UncompiledProgram(entry, extras) if is_disabled else Program(entry, extras)

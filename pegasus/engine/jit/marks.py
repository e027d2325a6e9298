"""Decorators that say how plain Python is to be compiled. They only take note: `compiler` does the work.

A marked function's annotations are its one signature. Left uncompiled (NUMBA_DISABLE_JIT=1) it runs as written.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from pegasus.engine.layout.names import hash_id

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)
C = TypeVar("C", bound=type)

INLINED: list[Function] = []
COMPILED: list[Function] = []
DEFINED: dict[Function, Function] = {}
BY_ADDRESS: list[Function] = []
HANDLES: list[type] = []
UNCOMPILED: dict[int, Function] = {}  # what an address stands for when nothing is compiled


def inlined(function: F) -> F:
    """Compiled into each caller. For what is small, or runs every turn."""
    INLINED.append(function)
    return function


def compiled(function: F) -> F:
    """Compiled once and called through an address in its first argument, the game. Only these may recurse."""
    COMPILED.append(function)
    return function


def ahead(prototype: F) -> F:
    """Stands for a compiled function that `defines` gives later. Python's imports cannot follow the rules' circles."""

    @wraps(prototype)
    def call(*arguments: object) -> object:
        return DEFINED[call](*arguments)

    return cast(F, call)


def defines(prototype: F) -> Callable[[F], F]:
    return lambda function: cast(F, DEFINED.setdefault(prototype, compiled(function)))


def by_address(prototype: F) -> F:
    """Stands for whichever function is at the address in the first argument, and passes it the others."""

    def call(address: int, *arguments: object) -> object:
        return UNCOMPILED[address](*arguments)

    call.__annotations__, call.__wrapped__ = prototype.__annotations__, prototype  # type: ignore[attr-defined]
    BY_ADDRESS.append(call)
    return cast(F, call)


def handle(cls: C) -> C:
    """A dataclass that compiled code passes by value. Its properties and methods are inlined."""
    HANDLES.append(cls)
    return cls


def hash_of(id: str) -> int:
    """Of an id that a strategy names. Compiled code works it out as it compiles."""
    return hash_id(id)


def call_python(address: int) -> None:
    """Calls a Python function through its C callback, which takes the interpreter's lock meanwhile."""
    UNCOMPILED[address]()

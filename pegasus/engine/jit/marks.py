"""Decorators that say how plain Python is to be compiled. They only take note, and do not load Numba.

A marked function's annotations are its one signature. Left uncompiled (NUMBA_DISABLE_JIT=1) it runs as written.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from pegasus.engine.layout.game import Game
from pegasus.engine.layout.names import hash_id

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)
C = TypeVar("C", bound=type)

INLINED: list[Function] = []
COMPILED: list[Function] = []
DEFINED: dict[Function, Function] = {}
BY_ADDRESS: list[Function] = []
COPIED_FOR: dict[Function, Function] = {}
AT_ADDRESS: list[Function] = []
HANDLES: list[type] = []
BUNDLES: list[type] = [Game]
UNCOMPILED: dict[int, Any] = {}  # the function or bundle that each stand-in address means when nothing is compiled


def inlined(function: F) -> F:
    """Marks a function to be compiled into each caller. Use it for what is small, or runs every turn."""
    INLINED.append(function)
    return function


def compiled(function: F) -> F:
    """Marks a function to be compiled once and called by name. Only these may recurse."""
    COMPILED.append(function)
    return function


def rules() -> list[Function]:
    """Returns the compiled functions of the engine itself."""
    return [function for function in COMPILED if function.__module__.startswith("pegasus.engine.")]


def symbol(function: Function) -> str:
    """Returns a function's name in compiled code."""
    return f"{function.__module__}.{function.__name__}"


def forward_declared(prototype: F) -> F:
    """Marks a stand-in for a compiled function that a later module `defines`, where imports would make a circle."""

    @wraps(prototype)
    def call(*arguments: object) -> object:
        return DEFINED[call](*arguments)

    return cast(F, call)


def defines(prototype: F) -> Callable[[F], F]:
    return lambda function: cast(F, DEFINED.setdefault(prototype, compiled(function)))


def by_address(prototype: F) -> F:
    """Marks a stand-in that calls the function at the address in its first argument, with the other arguments."""

    def call(address: int, *arguments: object) -> object:
        return UNCOMPILED[address](*arguments)

    call.__annotations__, call.__wrapped__ = prototype.__annotations__, prototype  # type: ignore[attr-defined]
    BY_ADDRESS.append(call)
    return cast(F, call)


def copied_for_each(prototype: Function) -> Callable[[F], F]:
    """Marks a compiled function whose first argument is an address for this `by_address` prototype.

    It gets a copy for each built-in function that the address may be, which has that function inline.
    """

    def mark(function: F) -> F:
        COPIED_FOR[function] = prototype
        return compiled(function)

    return mark


def bundle(cls: C) -> C:
    """Marks a class that declares tables, as `Game` does."""
    BUNDLES.append(cls)
    return cls


def at_address(prototype: F) -> F:
    """Marks a stand-in that returns the bundle at an address. `Program.bundle` gives the address."""

    @wraps(prototype)
    def find(address: int) -> object:
        return UNCOMPILED[address]

    AT_ADDRESS.append(find)
    return cast(F, find)


def handle(cls: C) -> C:
    """Marks a dataclass that compiled code passes by value. Its properties and methods are inlined."""
    HANDLES.append(cls)
    return cls


def hash_of(id: str) -> int:
    """Returns the hash of an id that a strategy names. In compiled code it is a constant."""
    return hash_id(id)


def call_python(address: int) -> None:
    """Calls a Python function through its C callback, which takes the interpreter's lock meanwhile."""
    UNCOMPILED[address]()

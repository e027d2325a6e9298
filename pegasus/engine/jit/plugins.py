"""Reads what a strategy names, refuses what it may not do, and puts Numba's refusals into few words."""

import dis
import inspect
import re
import sys
from collections.abc import Iterator
from types import CodeType, ModuleType

from pegasus.engine.jit.marks import Function
from pegasus.errors import PegasusError

LIBRARIES = sys.stdlib_module_names | {"numpy", "numba"}
_OTHER_DICE = ("random", "_random", "numpy.random", "secrets")
_READS = ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR")


def helpers_of(function: Function, calling: tuple[Function, ...] = ()) -> Iterator[Function]:
    """Yields the plain functions that a strategy calls. Refuses what would compile but break the engine's promises."""
    for line, name, named in names_in(function, function.__code__):
        where = f"{function.__code__.co_filename}:{line}"
        if named is None and name.startswith("_"):
            raise PegasusError(f"{where}: '{name}' is private to the engine")
        if _is_other_dice(named):
            cause = "would make runs that cannot be replayed; use the run's own random(), chance(p) or uniform()"
            raise PegasusError(f"{where}: '{name}' {cause}")
        if inspect.isfunction(named) and str(named.__module__).partition(".")[0] not in LIBRARIES:
            if named in (*calling, function):
                raise PegasusError(f"{where}: '{name}' calls itself, which a strategy may not; write a loop")
            yield from helpers_of(named, (*calling, function))
            yield named


def _is_other_dice(named: object) -> bool:
    owner = getattr(named, "__self__", named)
    home = named.__name__ if isinstance(named, ModuleType) else getattr(owner, "__module__", None) or ""
    return any(home == module or home.startswith(f"{module}.") for module in _OTHER_DICE)


def names_in(function: Function, code: CodeType) -> Iterator[tuple[int | None, str, object]]:
    """Yields each global and attribute that the code names, with its line and, if that is known now, its value."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    outer, named = function.__globals__ | {name: cell.cell_contents for name, cell in cells}, None
    for step in dis.get_instructions(code):
        line = step.positions and step.positions.lineno
        if step.opname in _READS:
            named = getattr(named, step.argval, None) if isinstance(named, ModuleType) else None
            yield line or None, step.argval, named
        elif step.opname in ("LOAD_GLOBAL", "LOAD_DEREF") and (named := outer.get(step.argval)) is not None:
            yield line or None, step.argval, named
        elif step.opname != "EXTENDED_ARG":
            named = None
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from names_in(function, inner)


def where_named(function: Function, id: str) -> str:
    """Returns the file and line at which a strategy, or a function that it calls, first names the id."""
    for code in (each.__code__ for each in (function, *helpers_of(function))):
        for step in dis.get_instructions(code):
            if step.argval == id and step.opname in (*_READS, "LOAD_CONST") and step.positions:
                return f"{code.co_filename}:{step.positions.lineno}"
    return f"{function.__code__.co_filename}:{function.__code__.co_firstlineno}"


def explain_refusal(function: Function, error: Exception, returns: str) -> PegasusError:
    text, code = re.sub(r"\x1b\[[0-9;]*m", "", str(error)), function.__code__
    # A helper's failure is quoted inside its caller's, so the first place and the last cause are the ones that count.
    lines = re.findall(r'File "([^"]*)", line (\d+)', text) + re.findall(r" at (.*) \((\d+)\)", text)
    line = next((line for file, line in lines if code.co_filename.endswith(file.lstrip("./"))), code.co_firstlineno)
    cause = re.split(r"Failed in nopython mode pipeline \(step: [^)]*\)", text)[-1].strip()
    if call := re.match(r"No implementation of function .*? found for signature:\s*>>> ([^\n]*)", cause, re.DOTALL):
        cause = f"there is no compiled {call[1]}"
    elif ("$" in cause and "return_value" in cause.partition("\n")[0]) or cause.startswith("Can't unify return"):
        cause = f"it must return {returns}"
    elif literal := re.search(r"Invalid use of BoundFunction.*? for (\w+)\)", cause):
        cause = f"a method of {literal[1]} got the wrong arguments; an id must be written out, in quotes"
    cause = cause.partition("\n")[0].rstrip(".: ")
    return PegasusError(f"{code.co_filename}:{line}: Numba cannot compile '{function.__name__}': {cause}")

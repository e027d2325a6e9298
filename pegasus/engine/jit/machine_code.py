"""Loads an object file into this process and calls it. That takes LLVM's own loader, but not Numba."""

import ctypes
import os
import pickle
from collections.abc import Sequence

from llvmlite import binding

from pegasus.engine.jit.marks import Function, symbol

# All that our code may ask of the C library, besides copying and filling memory.
C_FUNCTIONS = ("pow", "exp", "log", "fmod", "floor", "ceil", "trunc", "rint", "sqrt")
_Entry = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)  # ctypes gives up the interpreter's lock during a call
_loaded: list[object] = []  # an address is valid only while its loader is alive


class _Raised(ctypes.Structure):
    """The start of Numba's record of an exception: a pickle of its class, its arguments and its place."""

    _fields_ = (("pickle", ctypes.c_void_p), ("size", ctypes.c_int32))


def load(code: bytes, wanted: Sequence[Function], shared: Sequence[Function]) -> dict[Function, int]:
    """Returns the functions' addresses. Code that is loaded or compiled later can call the `shared` ones by name."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    # Left to itself, LLVM takes these from any loaded library, and Windows has several whose last digits differ.
    library = ctypes.CDLL("ucrtbase" if os.name == "nt" else None)
    for name in C_FUNCTIONS:
        binding.add_symbol(name, ctypes.cast(library[name], ctypes.c_void_p).value)
    machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(jit=True)
    loader = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
    loader.add_object_file(binding.ObjectFileRef.from_data(code))
    loader.finalize_object()
    _loaded.append(loader)
    addresses = {function: loader.get_function_address(symbol(function)) for function in (*wanted, *shared)}
    for function in shared:
        binding.add_symbol(symbol(function), addresses[function])
    return addresses


def enter(entry: int, game: int) -> None:
    """Calls an entry, and raises what it raised. Our own code's exceptions are all constants in the object file."""
    if status := _Entry(entry)(game):
        raised = _Raised.from_address(status)
        kind, arguments, _ = pickle.loads(ctypes.string_at(raised.pickle, raised.size))
        raise kind(*arguments)

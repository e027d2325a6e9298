"""Compiles our functions, with all that they call, into one object file."""

import gc
from collections.abc import Container, Mapping, Sequence
from typing import Any

from llvmlite import binding, ir
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from pegasus.engine.jit import calls, convention
from pegasus.engine.jit.machine_code import C_FUNCTIONS
from pegasus.engine.jit.marks import COPIED_FOR, Function, symbol
from pegasus.engine.jit.signatures import callee_signature, signature_of
from pegasus.engine.jit.translation import Translation, translate
from pegasus.progress import report_steps

# How far the work has got, in percent of its time, after each stage.
_TRANSLATED, _OPTIMISED, _DONE = 55, 80, 100


@global_compiler_lock
def compile_together(
    name: str, exported: Sequence[Function], extras: Mapping[Function, Function], elsewhere: Container[Function]
) -> bytes:
    """`extras` maps the functions that are called by address to their prototypes. Those `elsewhere` are left out."""

    def report(percent: int) -> None:
        report_steps(f"Compiling {name}", percent, _DONE)

    calls.declare_all()
    signatures = {function: signature_of(function) for function in exported}
    signatures |= {extra: callee_signature(prototype) for extra, prototype in extras.items()}
    bodies: dict[Function, Translation] = {}
    while waiting := [function for function in signatures if function not in bodies]:
        report(_TRANSLATED * len(bodies) // len(signatures))
        body = bodies[waiting[0]] = translate(waiting[0], signatures[waiting[0]])
        signatures |= {callee: signature_of(callee) for callee in body.calls if callee not in elsewhere}
    module = _link(bodies, extras, [*exported, *extras])
    translate.cache_clear()  # with the next line, this leaves memory for the charts
    gc.collect()
    report(_TRANSLATED)
    machine = _machine()
    _optimise(module, machine)
    _check_outside_names(module)
    report(_OPTIMISED)
    code: bytes = machine.emit_object(module)
    report(_DONE)
    return code


def _link(
    bodies: Mapping[Function, Translation], extras: Mapping[Function, Function], exported: Sequence[Function]
) -> Any:
    """Only the `exported` names are seen from outside, which leaves LLVM free to reshape or drop all the rest."""
    module = binding.parse_assembly(str(_named_functions(bodies, extras)))
    libraries = dict.fromkeys(library for body in bodies.values() for library in (body, *body.needs))
    module.link_in(_joined([library.module for library in libraries if isinstance(library, Translation)]))
    for library in libraries:
        if not isinstance(library, Translation):  # these come last, since LLVM takes only what has been called so far
            module.link_in(library._get_module_for_linking(), preserve=True)
    names = set(map(symbol, exported))
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in names:
            value.linkage = "internal"
    return module


def _joined(modules: Sequence[Any]) -> Any:
    """Links in halves, since each link takes as long as the module that it adds to is large."""
    if len(modules) == 1:
        return modules[0].clone()
    first = _joined(modules[: len(modules) // 2])
    first.link_in(_joined(modules[len(modules) // 2 :]))
    return first


def _named_functions(bodies: Mapping[Function, Translation], extras: Mapping[Function, Function]) -> Any:
    """Returns a module that has, under each function's `symbol`, a function that calls its body."""
    context = cpu_target.target_context
    module = context.codegen()._create_empty_module("named")
    for extra in extras:
        body = context.declare_function(module, bodies[extra].description)
        builder = _define(module, body.function_type, symbol(extra), "alwaysinline")
        builder.ret(builder.call(body, builder.function.args))
    for function in (function for function in bodies if function not in extras):
        body = context.declare_function(module, bodies[function].description)
        kind = convention.our_type(context, signature_of(function))
        builder = _define(module, kind, symbol(function))
        for extra in (extra for extra in extras if extras[extra] is COPIED_FOR.get(function)):
            _divert_to_copy(builder, body, module.get_global(symbol(extra)))
        convention.adapt(builder, body, builder.function.args)
    return module


def _define(module: Any, kind: Any, name: str, *attributes: str) -> Any:
    """Adds a function to the module, and returns a builder for its code."""
    function = ir.Function(module, kind, name)
    for attribute in ("nounwind", *attributes):
        function.attributes.add(attribute)
    return ir.IRBuilder(function.append_basic_block())


def _divert_to_copy(builder: Any, body: Any, callee: Any) -> None:
    """Where the first argument is the callee's address, calls a copy of the body in which that is a constant."""
    function = builder.function
    address = callee.ptrtoint(function.args[0].type)
    copy = _define(builder.module, function.function_type, f"{function.name}.{callee.name}", "noinline")
    convention.adapt(copy, body, [address, *copy.function.args[1:]])
    with builder.if_then(builder.icmp_unsigned("==", function.args[0], address)):
        builder.ret(builder.call(copy.function, function.args))


def _machine() -> Any:
    return cpu_target.target_context.codegen()._tm


def _optimise(module: Any, machine: Any) -> None:
    tuning = binding.create_pipeline_tuning_options(speed_level=2)
    # The rules' loops are so short that choosing among copies of them would cost more than it saves.
    tuning.loop_unrolling = tuning.loop_vectorization = tuning.loop_interleaving = tuning.slp_vectorization = False
    builder = binding.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    module.verify()


def _check_outside_names(module: Any) -> None:
    """A call to one of Numba's helpers would work now, and crash the next process, which does not import Numba."""
    for value in (*module.functions, *module.global_variables):
        if value.is_declaration and value.name not in C_FUNCTIONS and not value.name.startswith(("llvm.", "pegasus.")):
            raise RuntimeError(f"compiled code needs '{value.name}', which machine_code.py does not provide")

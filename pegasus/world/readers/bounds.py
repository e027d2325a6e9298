"""Reads the `min` and `max` of attributes."""

from collections.abc import Iterable, Mapping

from pegasus.world.definitions import Bounds, Character
from pegasus.world.formula.scope import BOUND
from pegasus.world.formula.tree import ROLLS, Call, Formula, Read, walk_terms
from pegasus.world.nodes import Node
from pegasus.world.readers.reader import Reader


def read_bounds(reader: Reader, characters: Iterable[Character]) -> dict[str, Bounds]:
    nodes = {it.id: it.declaration for it in reader.attributes if it.declaration}
    bounds = {id: _bounds(reader, node) for id, node in nodes.items() if {"min", "max"} & node.values.keys()}
    moving = {id for id, it in bounds.items() if any(end and end.constant is None for end in (it.low, it.high))}
    if moving:
        live = [(name, value) for each in characters for name, value in each.values if name in each.live]
        _check_circles(reader, nodes, bounds, moving, live)
    return bounds


def _bounds(reader: Reader, node: Node) -> Bounds:
    low, high = (reader.optional_formula(node, name, BOUND) for name in ("min", "max"))
    for name, end in ("min", low), ("max", high):
        if end and any(isinstance(term, Call) and term.function in ROLLS for term in walk_terms(end)):
            reader.refuse(node[name], "bad-formula", "a bound is read again and again, so it cannot roll dice")
    if low and high and low.constant is not None and high.constant is not None and low.constant > high.constant:
        reader.refuse(node["min"], "bad-value", f"this is above the max, {high.constant:g}")
    return Bounds(low, high)


def _check_circles(
    reader: Reader,
    nodes: Mapping[str, Node],
    bounds: Mapping[str, Bounds],
    moving: set[str],
    live: list[tuple[str, Formula]],
) -> None:
    """Reading an attribute reads its bounds, so no bound may lead to an attribute whose own bounds are `moving`."""
    reads = [(name, _attributes_in(value)) for name, value in live]
    leading = set(moving)
    while more := {name for name, read in reads if read & leading} - leading:
        leading |= more
    for id in sorted(moving):
        for name, end in ("min", bounds[id].low), ("max", bounds[id].high):
            if end and (read := _attributes_in(end) & leading):
                cause = f"a bound cannot read {min(read)}, which itself depends on a bound that is a formula"
                reader.refuse(nodes[id][name], "cycle", cause)


def _attributes_in(formula: Formula) -> set[str]:
    return {term.attribute for term in walk_terms(formula) if isinstance(term, Read)}

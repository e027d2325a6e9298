"""Questions about a world's values as they are written: what a path holds, and which differ.

A value is text, such as `45`, `30%`, `2d6 + 3` or `shortest`. Plain numbers are read as decimals, so that arithmetic
on them gives text that a designer might have typed.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from pegasus.world import paths
from pegasus.world.model import World
from pegasus.world.names import key
from pegasus.world.nodes import Node
from pegasus.world.overrides import EffectiveValues

Setting = int | float | str  # a number, a formula or a keyword

PLAIN_NUMBER = r"[-+]?(?:[0-9]{1,15}(?:\.[0-9]{1,12})?|\.[0-9]{1,12})(?:\s*%)?"
# The engine takes these as whole numbers.
ROUNDED_DOWN = (
    *("count", "battles", "turns", "rounds", "stacks", "times", "targets", "hits", "cooldown"),
    *("draw", "take", "steps", "every"),
)

_OPERATION = re.compile(r"\((.*)\) ([-+*]) \((-?[0-9.]+%?)\)", re.DOTALL)  # what `+=`, `-=` and `*=` make of a value
_UNCOMPARED_TAGS = ("scenario", "expect")
_UNCOMPARED_VALUES = ("id", "note", "format", "runs", "seed", "output", "charts")


class ValueChange(NamedTuple):
    """A value that is not the same in two worlds."""

    path: str
    before: str
    after: str


def parse_number(text: str) -> Decimal | None:
    """The value of a plain number or a percentage, or `None` for any other text."""
    text = text.strip()
    if not re.fullmatch(PLAIN_NUMBER, text):
        return None
    return Decimal(text.rstrip("%").strip()) / (100 if text.endswith("%") else 1)


def format_number(value: Decimal, percent: bool = False) -> str:
    """Writes a number with no exponent and no trailing zeros."""
    shown = value * (100 if percent else 1) + 0  # adding 0 turns -0 into 0
    return f"{shown.normalize():f}{'%' if percent else ''}"


def as_setting(text: str) -> Setting:
    """A plain number as an int or a float, so that `50%` equals `0.5`. Any other text stays as it is."""
    value = parse_number(text)
    if value is None:
        return text
    return int(value) if value == value.to_integral_value() else float(value)


def simplify(text: str) -> str:
    """Does the arithmetic that an override left in a value: `(45) * (0.8)` is `36`, and `(d6) + (2)` is `(d6) + 2`."""
    operation = _OPERATION.fullmatch(text)
    if operation is None:
        return text
    left, operator, right = simplify(operation[1]), operation[2], operation[3]
    a, b = parse_number(left), parse_number(right)
    if a is None or b is None:
        return f"({left}) {operator} {right}"
    return format_number({"+": a + b, "-": a - b, "*": a * b}[operator], left.endswith("%"))


def slots_at(world: World, path: str) -> list[paths.Slot]:
    """The values that a path names. Raises `PathError` if it names none."""
    return paths.resolve(world.document, path)


def texts_at(world: World, path: str) -> list[str]:
    """The text of each value that a path names, be it written, inherited or a default. It is empty if there is none."""
    written = EffectiveValues(world.document)
    values = (written.of(slot.node, slot.name) for slot in slots_at(world, path))
    return [value.text if value else "" for value in values]


def covers(slots: Iterable[paths.Slot], others: Iterable[paths.Slot]) -> bool:
    """Whether `slots` include every value among `others`, even one that was reached by another path."""
    return {(slot.node, slot.name) for slot in slots} >= {(slot.node, slot.name) for slot in others}


def shortest_paths(world: World, full_paths: Iterable[str]) -> list[str]:
    """Drops the kind from each full path, if the rest still names the same value.

    A place keeps its kind, since its id is often a number.
    """
    index = paths.Index(world.document)

    def shortest(path: str) -> str:
        kind, _, rest = path.partition(".")
        if kind in ("character", "item", "param", "table"):
            with suppress(paths.PathError):
                if [slot.path for slot in index.resolve(rest)] == [path]:
                    return rest
        return path

    return list(map(shortest, full_paths))


def scenario_note(world: World) -> str:
    """The `note` of the scenario that the world was loaded with, if it has one."""
    chosen = (node for node in world.document.all("scenario") if key(node.text("id")) == key(world.origin.scenario))
    return next((node.text("note") for node in chosen), "")


def changed_values(before: World, after: World) -> tuple[ValueChange, ...]:
    """The values that differ between two worlds. A tag that only one of them has counts once, whatever it holds."""
    old, new = before.document, after.document
    return (*_changes_in_tag("world", old, new), *_changes_among_tags(_definitions(old), _definitions(new)))


def _definitions(document: Node) -> dict[str, Node]:
    """The top-level tags that are compared, by path."""
    nodes = (node for node in document.children if node.tag not in (*_UNCOMPARED_TAGS, "when"))
    by_path = {f"{node.tag}.{node.text('id')}".removesuffix("."): node for node in nodes}
    return by_path | _by_path("world", document.all("when"))


def _by_path(parent: str, children: list[Node]) -> dict[str, Node]:
    return {f"{parent}.{name}": child for child, name in paths.unique_names(children).items()}


def _changes_among_tags(before: dict[str, Node], after: dict[str, Node]) -> Iterator[ValueChange]:
    for path in before | after:
        old, new = before.get(path), after.get(path)
        if old is None or new is None:
            yield ValueChange(path, "present" if old else "absent", "present" if new else "absent")
        else:
            yield from _changes_in_tag(path, old, new)
            yield from _changes_among_tags(_by_path(path, old.children), _by_path(path, new.children))


def _changes_in_tag(path: str, old: Node, new: Node) -> Iterator[ValueChange]:
    for name in old.values | new.values:
        before, after = _shown_text(old, name), _shown_text(new, name)
        if name not in _UNCOMPARED_VALUES and as_setting(before) != as_setting(after):
            yield ValueChange(path if old.tag in ("param", "cell") else f"{path}.{name}", before, after)


def _shown_text(node: Node, name: str) -> str:
    if name not in node.values and "like" in node.values:
        return f"like {node.text('like')}"
    value = node.get(name)
    return simplify(value.text) if value else "default"

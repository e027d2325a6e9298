"""Builds tags and the text of formulas. Constants are worked out here, so a rule that no one has costs nothing."""

from collections.abc import Container, Iterable
from dataclasses import replace
from decimal import Decimal

from pegasus.world.importers.rpg_maker.project import Entry
from pegasus.world.names import key
from pegasus.world.nodes import Node, Value
from pegasus.world.problems import Source
from pegasus.world.xml import as_xml_text

NEVER, ALWAYS = "0", "1"
Text = str | Value | None
Tags = Iterable[Node | None]
_UNPLACED = Source("")


def tag(kind: str, /, *children: Node | None, **values: Text) -> Node:
    """A tag, without the values that are `None` and the children that could never run."""
    node = Node(kind, _UNPLACED, children=[it for it in children if it and it.text("if") != NEVER])
    for written, text in values.items():
        name = written.rstrip("_").replace("_", "-")
        if isinstance(text, Value):
            node.values[name] = replace(text, name=name)
        elif text is not None and not (name in ("if", "chance", "prefer", "hits") and text == ALWAYS):
            node.values[name] = Value(name, text, _UNPLACED)
    return node


def let(name: str, value: str) -> Node:
    return tag("let", name=name, value=value)


def change(attribute: str, **values: Text) -> Node:
    return tag("change", attribute=attribute, **values)


def when(event: str, *effects: Node | None, **values: Text) -> Node | None:
    """A trigger, unless it would do nothing."""
    trigger = tag("when", *effects, event=event, **values)
    return trigger if trigger.children and trigger.text("if") != NEVER else None


def number(value: float) -> str:
    return f"{Decimal(f'{value:.15g}') + 0:f}"


def percent(share: float) -> str:
    return f"{number(round(share * 100, 10))}%"


def figure(value: float, source: Source) -> Value:
    """One of the editor's numbers. Those that need not be whole are shares, which it shows as percentages."""
    return Value("", number(value) if source.spot and source.spot.whole else percent(value), source)


def bracketed(term: str) -> str:
    return f"({term})" if " " in term or term.startswith("-") else term


def _joined(sign: str, terms: Iterable[str], neutral: str) -> str:
    kept = [term for term in terms if term != neutral]
    return f" {sign} ".join(map(bracketed, kept)) if len(kept) > 1 else kept[0] if kept else neutral


def total(*terms: str) -> str:
    return _joined("+", terms, "0")


def product(*terms: str) -> str:
    return "0" if "0" in terms else _joined("*", terms, "1")


def all_of(*tests: str) -> str:
    return NEVER if NEVER in tests else _joined("and", tests, ALWAYS)


def any_of(*tests: str) -> str:
    return ALWAYS if ALWAYS in tests else _joined("or", tests, NEVER)


def none_of(*tests: str) -> str:
    test = any_of(*tests)
    return {NEVER: ALWAYS, ALWAYS: NEVER}.get(test) or f"not {bracketed(test)}"


def either(test: str, then: str, otherwise: str) -> str:
    if test == ALWAYS or then == otherwise:
        return then
    return otherwise if test == NEVER else f"if({test}, {then}, {otherwise})"


def chance(share: str) -> str:
    return share if share in (NEVER, ALWAYS) else f"chance({share})"


def rest_of(share: str) -> str:
    return ALWAYS if share == NEVER else f"1 - {bracketed(share)}"


def rounded(term: str) -> str:
    """Halves go up, as in JavaScript. It is also quicker to work out than `round`."""
    return f"({term} + 0.5) // 1"


class Definitions:
    """The tags that the import gives the world. One that the world defines itself is left to it."""

    def __init__(self, own: Container[tuple[str, str]], ignored: Container[str]) -> None:
        self.own, self.ignored = own, ignored
        self._nodes: dict[object, Node] = {}

    def nodes(self) -> list[Node]:
        return list(self._nodes.values())

    def has(self, kind: str, id: str) -> bool:
        return (kind, id) in self._nodes or (kind, id) in self.own

    def add(self, node: Node | None, source: Source) -> None:
        if node is None or (identity := (node.tag, key(node.text("id")))) in self.own or identity in self._nodes:
            return
        self._nodes[identity if "id" in node.values else node] = place(node, source)

    def define(self, entry: Entry, kind: str, /, *children: Node | None, **values: Text) -> Node:
        node = tag(kind, *children, **{"id": entry.id, "name": entry.name or None} | values)
        self.add(node, entry.source)
        return node

    def param(self, id: str, value: str | Value, source: Source) -> str:
        self.add(tag("param", id=id, value=value), source)
        return id

    def figure(self, id: str, value: float, source: Source) -> str:
        """Makes a param of one of the editor's numbers, so that it has a path though it is used inside a formula."""
        return self.param(id, figure(value, source), source)

    def attribute(self, id: str, source: Source, **values: Text) -> str:
        self.add(tag("attribute", id=id, **values), source)
        return id

    def warn(self, subject: str | None, source: Source, cause: str, fix: str = "") -> None:
        """Notes what was not imported, unless the include's `ignore` lists the subject. Without one, `fix` ends it."""
        if subject is None or key(subject) not in self.ignored:
            accept = f'add ignore="{subject}" to the <include>'
            advice = fix if subject is None else f"{fix}, and {accept}" if fix else f"to accept that, {accept}"
            note = as_xml_text(source.problem("", f"{cause}; {advice}").message)
            self._nodes[note] = place(tag("not-imported", note=note), replace(source, spot=None))


def place(node: Node, source: Source) -> Node:
    """Gives the source to whatever in the tag has none."""
    for each in node.walk():
        each.source = source if each.source is _UNPLACED else each.source
        for name, value in each.values.items():
            if value.source is _UNPLACED:
                each.values[name] = Value(name, value.text, source)
    return node

"""A world as it is written: a tree of tags and text, each with its file and line. Overrides edit this form.

`Attributes` finds in such a tree what characters can have, which decides the XML attributes that `<character>` takes.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pegasus.world.names import key, keyword
from pegasus.world.problems import Source
from pegasus.world.schema import ATTRIBUTES, TAGS


@dataclass(frozen=True)
class Value:
    """The text of one XML attribute."""

    name: str
    text: str
    source: Source

    def __str__(self) -> str:
        text = self.text if len(self.text) <= 60 else self.text[:57] + "..."
        return f'{self.name}="{text}"'


@dataclass(eq=False)
class Node:
    """One tag. Nodes are compared by identity, so they can be keys while they are being edited."""

    tag: str
    source: Source
    values: dict[str, Value] = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list)
    lost_children: bool = False  # whether some were left out for mistakes that are already reported
    # These two are for a table's row. Its faults, each a source, a code and a message, count only if the world uses it.
    faults: tuple[tuple[Source, str, str], ...] = ()
    shared_id: str = ""  # the id that it had in common with other rows, before each was given its own

    def get(self, name: str) -> Value | None:
        """The value as written, else its default."""
        if name in self.values:
            return self.values[name]
        field = TAGS[self.tag].fields.get(name)
        return None if field is None or field.default is None else Value(name, field.default, self.source)

    def __getitem__(self, name: str) -> Value:
        """A value that is required or has a default."""
        value = self.get(name)
        if value is None:
            raise KeyError(name)
        return value

    def text(self, name: str) -> str:
        """The text as written, or an empty one. Defaults do not count."""
        value = self.values.get(name)
        return value.text if value else ""

    def all(self, tag: str) -> list["Node"]:
        return [child for child in self.children if child.tag == tag]

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in the order written."""
        yield self
        for child in self.children:
            yield from child.walk()

    def copy(self) -> "Node":
        return replace(self, values=dict(self.values), children=[child.copy() for child in self.children])


def settings_node(document: Node) -> Node:
    return document.children[0]


@dataclass(frozen=True)
class Attribute:
    """A number that every character has, such as life or mana."""

    id: str
    declaration: Node | None = None  # its <attribute>, which a built-in one need not have

    @property
    def xml_name(self) -> str:
        """Its name among a character's XML attributes."""
        return keyword(self.id)

    @property
    def label(self) -> str:
        """What reports call it."""
        name = self.declaration.text("name") if self.declaration else ""
        return " ".join(name.split()) or self.id

    @property
    def live(self) -> bool:
        return self._flag("live")

    @property
    def shared(self) -> bool:
        return self._flag("shared")

    @property
    def secret(self) -> bool:
        return self._flag("secret")

    @property
    def quiet(self) -> bool:
        return self._flag("quiet")

    def _flag(self, flag: str) -> bool:
        return self.declaration is not None and key(self.declaration.text(flag)) == "true"

    def value_of(self, character: Node) -> Value:
        """The value that the character gives it, or else the default."""
        if self.xml_name in character.values:
            return character.values[self.xml_name]
        if self.declaration and (default := self.declaration.get("default")):
            return default
        if self.id == "max_life" and "life" in character.values:
            return Value(self.xml_name, "self.life", character["life"].source)
        return character.get(self.xml_name) or Value(self.xml_name, "0", character.source)


class Attributes:
    """A world's attributes: the built-in ones, then those that it declares."""

    def __init__(self, document: Node) -> None:
        self._by_name = {keyword(id): Attribute(id) for id in ATTRIBUTES}
        for node in document.all("attribute"):
            known = self.get(node.text("id"))
            if known or keyword(node.text("id")) not in TAGS["character"].fields:
                self._by_name[keyword(node.text("id"))] = Attribute(known.id if known else node.text("id"), node)
        self.ids = tuple(attribute.id for attribute in self)

    def get(self, name: str) -> Attribute | None:
        return self._by_name.get(keyword(name))

    def __contains__(self, name: str) -> bool:
        return keyword(name) in self._by_name

    def __iter__(self) -> Iterator[Attribute]:
        return iter(self._by_name.values())

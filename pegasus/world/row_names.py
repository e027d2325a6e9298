"""Lets a world name a table's row by its name as well as by its id, and gives rows whose ids collide ids of their own.

Each such name is replaced by the row's id as the world is read, so the readers and a stored world see only ids.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from pegasus.world.inheritance import HEIRS
from pegasus.world.names import is_letter, key
from pegasus.world.nodes import Node, Value
from pegasus.world.problems import Problems
from pegasus.world.schema import LABELS

Rename = Callable[[str, str], str]  # takes a tag and what names such a definition, and returns what to write instead

_QUOTED = """'[^']*'|"[^"]*"|\u2018[^\u2019]*\u2019|\u201c[^\u201d]*\u201d"""
_LOOKUP = re.compile(rf"(?<![.\w])(has|base)\s*\(\s*({_QUOTED})", re.IGNORECASE)  # these name an item and a character
_JOINING_DASH = re.compile(r"(?<=\w)-(?=\w)")
_MOST_LISTED = 5


def id_from(name: str) -> str:
    """The id of a row that has only a name: its words in lower case, or else the names of its signs."""
    return _words_of(name) or _spelt_out(name)


def _words_of(name: str) -> str:
    return "-".join("".join(run) for letters, run in groupby(name.lower(), is_letter) if letters)


def _spelt_out(name: str) -> str:
    """An id that keeps the signs of a name, as `golem-plus-1` does for `Golem +1`."""

    def spelt(sign: str) -> str:
        words = unicodedata.name(sign, "").removeprefix("HYPHEN-").removesuffix(" SIGN")
        return sign if is_letter(sign) or sign.isspace() else f" {words} "

    return _words_of("".join(map(spelt, _JOINING_DASH.sub(" ", name))))


def settle_names(content: list[Node], problems: Problems) -> None:
    """Tells apart the rows that share an id, and replaces each name of a row in the content by that row's id."""
    rows = [node for node in content if node.source.cell]
    if not rows:
        return
    namesakes = defaultdict(list)
    for row in rows:
        namesakes[row.tag, key(row.text("id"))].append(row)
    for group in namesakes.values():
        if len({key(row.text("name")) for row in group}) > 1:
            _tell_apart(group)
    names = RowNames(content)
    for node in (node for top in content for node in top.walk()):
        for name, value in node.values.items():
            node.values[name] = names.with_ids(node, value, problems)
    for row in rows:  # the include's `like` may name one of the rows, which must not be like itself
        if (like := row.get("like")) and not like.source.cell and key(like.text) == key(row.text("id")):
            del row.values["like"]


def _tell_apart(rows: list[Node]) -> None:
    """The new ids depend on the names alone, since dice are tied to ids and a table may be sorted."""
    is_made = all(row.text("id") == id_from(row.text("name")) for row in rows)
    for row in rows:
        old, spelt = row["id"], _spelt_out(row.text("name"))
        row.shared_id = old.text
        row.values["id"] = replace(old, text=spelt if is_made else f"{old.text}-{spelt}")


class RowNames:
    """Finds the rows that a name may mean. An id comes first, then an exact name, then the id that a name gives."""

    def __init__(self, content: list[Node]) -> None:
        self._content = content

    @cached_property
    def _defined(self) -> list[Node]:
        return [node for node in self._content if node.tag in HEIRS and key(node.text("extends")) != "true"]

    @cached_property
    def _ids(self) -> set[tuple[str, str]]:
        return {(node.tag, key(node.text("id"))) for node in self._defined}

    @cached_property
    def _rows(self) -> dict[tuple[str, str], list[Node]]:
        rows = [node for node in self._defined if node.source.cell]
        found: dict[tuple[str, str], list[Node]] = {}
        named = [(row, row.text("name")) for row in rows]
        for rank in [(row, id_from(name)) for row, name in named], named, [(row, row.shared_id) for row in rows]:
            meanings = defaultdict(list)
            for row, name in rank:
                meanings[row.tag, key(name)].append(row)
            found |= meanings
        return found

    def rows_called(self, tag: str, name: str) -> list[Node]:
        """None, if the name is an id."""
        wanted = tag, key(" ".join(name.split()))
        return [] if not wanted[1] or wanted in self._ids else self._rows.get(wanted, [])

    def with_ids(self, node: Node, value: Value, problems: Problems) -> Value:
        """One of the node's values, with an id for each name of a row. Reports a name that several rows have."""

        def id_of(tag: str, name: str) -> str:
            rows = self.rows_called(tag, name)
            if len({key(row.text("id")) for row in rows}) > 1:
                choices = [f"'{row.text('id')}' for {row.text('name')} at {row.source}" for row in rows[:_MOST_LISTED]]
                problems.add(
                    value.source, "duplicate", f"several rows are called '{name}'; write {' or '.join(choices)}"
                )
            return rows[0].text("id") if rows else name

        text = rename_references(node, value, id_of, self.is_known)
        return value if text == value.text else replace(value, text=text)

    def is_known(self, tag: str, name: str) -> bool:
        return (tag, key(name)) in self._ids or bool(self.rows_called(tag, name))


def rename_references(node: Node, value: Value, rename: Rename, is_known: Callable[[str, str], bool]) -> str:
    """The value's text, after `rename` has had each character and item that it names."""
    name, text = value.name, value.text
    if name == "ref" and node.tag != "do":
        return rename("character" if node.tag in ("member", "foe", "summon", "join") else "item", text)
    if name == "item":
        return rename("item", text)
    if node.tag in HEIRS and (name == "like" or (name == "id" and key(node.text("extends")) == "true")):
        return rename(node.tag, text)
    if name == "requires":
        listed = _items_listed(text, is_known)
        renamed = [rename("item", item) for item in listed]
        return text if renamed == listed else " ".join(renamed)
    if "(" not in text or name in LABELS or node.tag == "set":
        return text

    def in_formula(call: re.Match[str]) -> str:
        new = rename("item" if key(call[1]) == "has" else "character", call[2][1:-1])
        return call[0] if new == call[2][1:-1] else f"{call[1]}('{new}'"

    return _LOOKUP.sub(in_formula, text)


def _items_listed(text: str, is_known: Callable[[str, str], bool]) -> list[str]:
    """The items of a lock. Spaces separate them, unless that splits a name; then commas do, unless that does too."""
    words, parts = text.replace(",", " ").split(), [part.strip() for part in text.split(",")]
    return next((way for way in (words, parts, [text]) if all(is_known("item", it) for it in way)), words)

"""How ids and keywords are compared, how messages list and suggest them, and how repeats are numbered."""

import difflib
import heapq
import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from itertools import pairwise

_MOST_LISTED = 20  # a message lists all the valid names if there are no more than this
_NEAREST_LISTED = 5  # otherwise it lists this many of the nearest
_MOST_COMPARED = 50
# What people try first, where the nearest spelling would point at something else or at nothing.
_OUR_WORDS = {"silent": "quiet", "load": "restore", "reload": "restore", "call": "do", "pick": "take"}
_INVISIBLE = re.compile("[\0\u00ad\u200b\u200e\u200f\u2060\ufeff]")


def key(name: str) -> str:
    """The form in which ids are compared: case, surrounding spaces and Unicode form do not count."""
    return unicodedata.normalize("NFC", name.strip().casefold())


def keyword(name: str) -> str:
    """The form in which keywords are compared: as for `key`, and `_` is the same as `-`."""
    return key(name).replace("_", "-")


def is_letter(character: str) -> bool:
    """True for the letters and digits of any script, the marks that scripts such as Devanagari need, and `_`."""
    return character == "_" or unicodedata.category(character)[0] in "LMN"


def is_id(name: str) -> bool:
    return bool(name) and all(is_letter(character) or character == "-" for character in name)


def strip_invisible(text: str) -> str:
    """Removes the invisible characters that come along with text pasted from a web page."""
    return _INVISIBLE.sub("", text)


def suggest(name: str, valid: Iterable[str], otherwise: str = "") -> str:
    """The end of a sentence about an unknown `name`: a valid one that is near, or else a list and `otherwise`."""
    spelling = {key(choice): choice for choice in valid}
    if not spelling:
        return ""
    wanted = key(name)[:100]
    if (ours := _OUR_WORDS.get(wanted)) in spelling:
        return f"; did you mean '{ours}'?"
    pairs = set(pairwise(wanted))
    # difflib is slow, so it sees only the names that differ in the fewest pairs of letters.
    likely = heapq.nsmallest(
        _MOST_COMPARED, spelling, key=lambda it: len(pairs.symmetric_difference(pairwise(it[:100])))
    )
    if near := difflib.get_close_matches(wanted, likely, n=1):
        return f"; did you mean '{spelling[near[0]]}'?"
    *others, last = spelling.values()
    if len(spelling) > _MOST_LISTED:
        others = [spelling[it] for it in difflib.get_close_matches(wanted, likely, n=_NEAREST_LISTED, cutoff=0)]
        last = f"one of {len(spelling) - len(others):,} more"
    return f"; expected {', '.join(others)}{' or ' if others else ''}{last}{otherwise}"


def suggest_keyword(name: str, valid: Sequence[str]) -> str:
    """As `suggest`, but `after-hurt` is no slip for `before-hurt`: every word of a keyword must have its near match."""
    typed = keyword(name)[:100].split("-")
    if len(typed) == 1 and sum(typed[0] in it.split("-") for it in valid) < 2:
        return suggest(name, valid)
    near = [it for it in valid if _each_is_near(typed, it.split("-")) and _each_is_near(it.split("-"), typed)]
    if best := difflib.get_close_matches("-".join(typed), near, n=1, cutoff=0):
        return f"; did you mean '{best[0]}'?"
    return f"; expected {', '.join(valid[:-1])} or {valid[-1]}"


def _each_is_near(words: Sequence[str], others: Sequence[str]) -> bool:
    return all(difflib.get_close_matches(word, others, n=1) for word in words)


def join_some(names: Sequence[str], most: int, between: str = ", ") -> str:
    """The first `most` names and a count of the rest, as in `a, b, c and 9 more`."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return between.join(names[:most]) + rest


def declaration_hint(attribute: str) -> str:
    """The end of a message about an unknown attribute that is near to no known one: how to declare it."""
    return f'. To add it, write <attribute id="{attribute}"/>' if attribute.isidentifier() else ""


def name_repeat(id: str, name: str, repeat: int, characters: Container[str]) -> tuple[str, str]:
    """The id and name of a character's nth repeat, counted from 1: `archer`, `archer-2` and so on.

    A number is skipped when another character has that id.
    """
    number, prefix = 1, key(id)
    for _ in range(repeat - 1):
        number += 1
        while f"{prefix}-{number}" in characters:
            number += 1
    return (id, name) if number == 1 else with_number(id, name, number)


def with_number(id: str, name: str, number: int) -> tuple[str, str]:
    return f"{id}-{number}", f"{name}-{number}" if name == id else f"{name} {number}"

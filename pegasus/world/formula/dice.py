"""Dice as tabletop players write them: `2d6`, `d%`, `4dF`, and rolls with modifiers such as `4d6kh3` or `d6!`."""

import math
import re

from pegasus.world import limits
from pegasus.world.formula.tree import Call, FormulaError, Number, Pool, Term

# A `!` before a lone `=` is the comparison, as in `d6!=3`.
_MODIFIER = re.compile(r"(kh|kl|k|dh|dl)(\d*)|(ro|r|cs)(<=|>=|<|>|=|)(\d+)|(!)(?!=(?!=))")
NOTATION = rf"\d*d(?:f|(?:\d+|%)(?:{_MODIFIER.pattern})*)(?!(?<=\w)\w)"
PLAIN = re.compile(r"\d*d\d+")
MODIFIERS_HINT = "a roll may end, with no space, in kh3, kl1, dh1, dl1, !, r1, ro1 or cs>=7"
_START = re.compile(r"(\d*)d(f|%|\d+)")
_KINDS = {"kh": "keep", "kl": "keep", "k": "keep", "dh": "keep", "dl": "keep", "r": "reroll", "ro": "reroll"}


def dice_term(text: str) -> Term:
    """The term for text that matches `NOTATION`."""
    start = _START.match(text)
    assert start is not None
    count, sides = float(start[1] or 1), float({"%": 100, "f": 3}.get(start[2], start[2]))
    if not math.isfinite(count + sides):
        raise FormulaError("a number is too large")
    if start.end() == len(text):
        roll = Call("dice", (Number(count), Number(sides)))
        return Call("-", (roll, Number(2 * count))) if start[2] == "f" else roll
    if not (1 <= count <= limits.DICE and 1 <= sides <= limits.POOL_SIDES):
        raise FormulaError(f"{text}: such a roll has 1 to {limits.DICE:,} dice, of 1 to {limits.POOL_SIDES:,} sides")
    return _pool(text, Pool(int(count), int(sides), 0, int(count)), start.end())


def _pool(text: str, pool: Pool, modifiers_at: int) -> Pool:
    seen = set()
    for keep, how_many, test, comparison, face, explode in _MODIFIER.findall(text, modifiers_at):
        word = keep or test or explode
        if (kind := _KINDS.get(word, word)) in seen:
            raise FormulaError(f"{text}: a roll may have only one modifier of each kind, and '{word}' is a second")
        seen.add(kind)
        if keep:
            pool = _keeping(text, pool, keep, float(how_many or 1))
        elif explode:
            pool = pool._replace(explodes=True)
        elif test == "cs":
            least, most = _faces(comparison, float(face))
            pool = pool._replace(counts=True, least_to_pass=least, most_to_pass=most)
        else:
            least, most = _faces(comparison, float(face))
            least, most = max(least, 1), min(most, pool.sides)
            if least > most:
                raise FormulaError(f"{text}: a d{pool.sides} has no such face to reroll")
            pool = pool._replace(rerolls=int(most - least + 1), first_rerolled=int(least), rerolls_once=test == "ro")
    lowest, highest = pool.faces
    if lowest > highest:
        raise FormulaError(f"{text}: every face would be rerolled, without end; to reroll once, write ro")
    if pool.explodes and lowest == pool.sides:
        raise FormulaError(f"{text}: the die can show only its highest face, so it would explode without end")
    return pool


def _keeping(text: str, pool: Pool, word: str, how_many: float) -> Pool:
    kept = how_many if word[0] == "k" else pool.dice - how_many
    if not 1 <= kept <= pool.dice:
        raise FormulaError(f"{text}: a roll must keep at least one of its dice, and no more than it has")
    if word in ("kl", "dh"):
        return pool._replace(end_kept=int(kept))
    return pool._replace(first_kept=pool.dice - int(kept))


def _faces(comparison: str, face: float) -> tuple[float, float]:
    """The least and the most that pass the comparison."""
    least = -math.inf if "<" in comparison else face + (comparison == ">")
    return least, math.inf if ">" in comparison else face - (comparison == "<")

"""Parses a formula's text into a tree of terms, by precedence climbing.

It also refuses what people type when they mean something else, such as `4-7` for a range or `1,5` for a number.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from pegasus.world import limits
from pegasus.world.formula import dice
from pegasus.world.formula.tree import Call, FormulaError, Name, Number, Percent, Quoted, Read, Term
from pegasus.world.names import is_letter, key

_TYPOGRAPHY = str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{MULTIPLICATION SIGN}\u2018\u2019\u201c\u201d", "--*''\"\"")
_NUMBER = r"(?:\d+(?:\.\d+)?|\.\d+)"
_TOKEN = re.compile(
    rf"""(?P<dice>{dice.NOTATION})
    |(?P<percent>{_NUMBER}(?=\s*%))\s*%
    |(?P<number>{_NUMBER}(?:e[-+]?\d+)?)
    |(?P<quoted>'[^']*'|"[^"]*")
    |(?P<symbol>\*\*|//|\.\.(?!\.)|[=!<>]=|[-+*/^=<>(),]|\.(?!\.))""",
    re.VERBOSE,
)
# What to write in place of signs that other languages have.
_FOREIGN_SIGNS = {
    "&": "write 'and'",
    "|": "write 'or'",
    "!": "write 'not'",
    "%": "write mod(a, b)",
    "?": "write if(test, a, b)",
    "\N{HORIZONTAL ELLIPSIS}": "write a range with two points, as in 4..7",
}
_DICE_SIGNS = {"!": "for exploding dice write d6!, with no space", "%": "write d% with no space, or else mod(a, b)"}
# Whole values that are probably mistakes: 4-7, 1,5 and 7 (2d6).
_DASHED = re.compile(rf"(({_NUMBER})\s*%?)\s*[-\u2014~]\s*(({_NUMBER})\s*%?)")
_COMMA = re.compile(r"[-+]?\d+(,\d+)+(\.\d+)?\s*%?")
_STAT_BLOCK = re.compile(r"(\d+)\s*\((\d*d\d+[^()]*)\)")

# The operators' levels of precedence, from the loosest to the tightest.
_OR, _AND, _NOT, _COMPARE, _RANGE, _SUM, _PRODUCT, _SIGN, _POWER = range(9)
_INFIX = {
    "or": _OR,
    "and": _AND,
    **dict.fromkeys(("=", "==", "!=", "<", "<=", ">", ">="), _COMPARE),
    "..": _RANGE,
    **dict.fromkeys(("+", "-"), _SUM),
    **dict.fromkeys(("*", "/", "//"), _PRODUCT),
    **dict.fromkeys(("^", "**"), _POWER),
}
_SYNONYMS = {"==": "=", "**": "^", "..": "rand"}
_NO_CHAINS = {_COMPARE: "comparisons do not chain; join them with 'and'", _RANGE: "a range has just two ends"}
_TRUTH = {"true": 1.0, "false": 0.0}
TOO_DEEP = f"a formula may be nested at most {limits.FORMULA_DEPTH} deep"


@dataclass(frozen=True)
class Token:
    kind: str  # number, percent, dice, name, quoted, symbol or end
    text: str


@lru_cache(maxsize=4096)
def parse(text: str, own_names: frozenset[str] = frozenset()) -> Term:
    """`own_names` are the names that the world defines and that would otherwise read as dice: see `like_dice`."""
    parser = _Parser(tokenize(text, own_names))
    term = parser.term(_OR)
    parser.expect("")
    return term


def like_dice(names: Iterable[str]) -> frozenset[str]:
    """Those of a world's names that it wins from the dice, such as `df` or `d6r1`. It can never have plain `d6`."""
    return frozenset(name for name in names if re.match(r"d(f$|\d+[dkrc])", name))


def tokenize(text: str, own_names: frozenset[str] = frozenset()) -> list[Token]:
    if len(text) > limits.FORMULA_LENGTH:
        raise FormulaError(f"a formula may be at most {limits.FORMULA_LENGTH:,} characters long")
    text = key(text).translate(_TYPOGRAPHY)
    _refuse_lookalikes(text)
    found, at = list[Token](), 0
    while at < len(text):
        if text[at].isspace():
            at += 1
        elif (match := _TOKEN.match(text, at)) and not _is_name(match, found, own_names):
            kind = str(match.lastgroup)
            found.append(Token(kind, match[kind]))
            at = match.end()
        elif is_letter(text[at]):
            start = at
            while at < len(text) and is_letter(text[at]):
                at += 1
            found.append(Token("name", text[start:at]))
        else:
            is_about_dice = text[at] in "!%" and found and (found[-1].kind == "dice" or found[-1].text == "d")
            fix = _DICE_SIGNS[text[at]] if is_about_dice else _FOREIGN_SIGNS.get(text[at])
            raise FormulaError(f"unexpected character {text[at]!r}" + (f"; {fix}" if fix else ""))
    return [*found, Token("end", "")]


def _is_name(token: re.Match[str], before: list[Token], own_names: frozenset[str]) -> bool:
    """Whether what looks like dice is one of the world's own names, or an attribute as in `self.df`."""
    word = re.split(r"\W", token[0])[0]
    return token.lastgroup == "dice" and word in (
        like_dice([word]) if before[-1:] == [Token("symbol", ".")] else own_names
    )


def _refuse_lookalikes(text: str) -> None:
    if not text:
        raise FormulaError("the value is empty")
    if (dashed := _DASHED.fullmatch(text)) and float(dashed[2]) < float(dashed[4]):
        low, high = dashed[1].strip(), dashed[3]
        if "%" in high and "%" not in low and float(low) <= 1:  # 1 - 30% is a real subtraction
            return
        fix = f"uniform({low}, {high})" if "." in text or "%" in text else f"{low}..{high}"
        raise FormulaError(f"this looks like a range; write {fix}, or ({low} - {high}) to subtract")
    if _COMMA.fullmatch(text):
        fixes = [text.replace(",", ".")] if text.count(",") + text.count(".") == 1 else []
        fixes += [text.replace(",", "")] if re.search(r",\d{3}(?!\d)", text) or not fixes else []
        raise FormulaError(f"a number holds no comma; write {' or '.join(fixes)}")
    if block := _STAT_BLOCK.fullmatch(text):
        raise FormulaError(f"this gives both an average and a roll; write {block[1]} or {block[2]}")


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens, self.at, self.depth = tokens, 0, 0

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    def skip(self, text: str) -> bool:
        """Steps over the next token if it is `text`, and says whether it was."""
        if self.next.text != text:
            return False
        self.at += 1
        return True

    def expect(self, text: str) -> None:
        """Steps over the next token, which must be `text`. The empty text is the formula's end."""
        if not self.skip(text):
            raise self.unexpected(f"'{text}'" if text and self.next.kind == "end" else "an operator")

    def unexpected(self, wanted: str) -> FormulaError:
        if self.next.kind == "end":
            return FormulaError(f"the formula ends where {wanted} is needed")
        fix = "; write mod(a, b)" if self.next.text == "mod" else ""
        fix += "; for dice write 2d6 or dice(count, sides)" if self.next.kind == "dice" or self.next.text == "d" else ""
        follows_dice = self.at > 0 and self.tokens[self.at - 1].kind == "dice"
        if self.next.kind == "name" and not fix and (follows_dice or dice.PLAIN.match(self.next.text)):
            fix = f"; {dice.MODIFIERS_HINT}"
        return FormulaError(f"found '{self.next.text}' where {wanted} is needed{fix}")

    def term(self, loosest: int) -> Term:
        """The longest term whose operators bind at least as tightly as `loosest`."""
        self.depth += 1
        if self.depth > limits.FORMULA_DEPTH:
            raise FormulaError(TOO_DEEP)
        left = self.prefixed(loosest)
        while (level := _INFIX.get(self.next.text, -1)) >= loosest:
            operator = _SYNONYMS.get(self.next.text, self.next.text)
            self.at += 1
            left = Call(operator, (left, self.term(_SIGN if level == _POWER else level + 1)))
            if level in _NO_CHAINS and _INFIX.get(self.next.text) == level:
                raise FormulaError(_NO_CHAINS[level])
        self.depth -= 1
        return left

    def prefixed(self, loosest: int) -> Term:
        """An operand: an atom, a term in brackets, or a term after `not` or a sign."""
        if loosest <= _NOT and self.skip("not"):
            return Call("not", (self.term(_NOT),))
        if self.skip("-"):
            return Call("-", (Number(0), self.term(_SIGN)))
        if self.skip("+"):
            return self.term(_SIGN)
        if self.skip("("):
            inner = self.term(_OR)
            self.expect(")")
            return inner
        return self.atom()

    def atom(self) -> Term:
        token = self.next
        if token.kind in ("symbol", "end") or token.text in ("and", "or", "not"):
            raise self.unexpected("a number or a name")
        self.at += 1
        match token.kind:
            case "number":
                return Number(_number(token.text))
            case "percent":
                return Percent(_number(f"{token.text}e-2"))
            case "dice":
                return dice.dice_term(token.text)
            case "quoted":
                return Quoted(token.text[1:-1].strip())
        return self.named(token.text)

    def named(self, name: str) -> Term:
        """The term that starts with this name: true or false, a call, an attribute, or the name alone."""
        if name in _TRUTH:
            return Number(_TRUTH[name])
        subject = None
        if self.skip("."):
            if self.next.kind != "name":
                raise self.unexpected("an attribute")
            subject, name = name, self.next.text
            self.at += 1
        if self.skip("("):
            arguments = [] if self.next.text == ")" else [self.term(_OR)]
            while self.skip(","):
                arguments.append(self.term(_OR))
            self.expect(")")
            return Call(f"{subject}.{name}" if subject else name, tuple(arguments))
        return Read(subject, name) if subject else Name(name)


def _number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise FormulaError("a number is too large")
    return value

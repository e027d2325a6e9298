"""Translates a damage formula from JavaScript into a formula of ours. It is only parsed, and never run."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from pegasus.world.importers.rpg_maker.battle import MAX_TP, SHORT_NAMES, Battle
from pegasus.world.importers.rpg_maker.traits import EX_PARAMETERS, PARAMETERS, SP_PARAMETERS, nth
from pegasus.world.importers.rpg_maker.writing import all_of, any_of, bracketed, either, none_of, number

_TOKEN = re.compile(
    r"(?:\s|//.*|/\*.*?\*/)*((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[A-Za-z_$][\w$]*|[=!]==?|[-+*/<>]=|\*\*|&&|\|\||\+\+|--|\S|$)"
)
_LEVELS = (("||",), ("&&",), ("==", "===", "!=", "!=="), ("<", "<=", ">", ">="), ("+", "-"), ("*", "/", "%"))
_FIGHTERS = {"a": "self", "b": "target"}
_PARAMETERS = {short: name for name, short in SHORT_NAMES.items()}
_ADDED = dict(zip(("hit", "eva", "cri", "cev", "mev", "mrf", "cnt", "hrg", "mrg", "trg"), EX_PARAMETERS, strict=True))
_RATES = dict(zip(("tgr", "grd", "rec", "pha", "mcr", "tcr", "pdr", "mdr", "fdr", "exr"), SP_PARAMETERS, strict=True))
_PLAIN = {"hp": "life", "mp": "mp", "tp": "tp", "_hp": "life", "_mp": "mp", "_tp": "tp"}
_CONSTANTS = {"PI": math.pi, "E": math.e, "SQRT2": math.sqrt(2), "LN2": math.log(2), "LN10": math.log(10)}
# Our formulas refuse to go past about twice these, and the battle system adds to what is translated.
_LONGEST, _DEEPEST = 4_000, 40


class UntranslatableError(Exception):
    """The formula is no JavaScript, or does more than the importer knows."""


class Translation(NamedTuple):
    formula: str
    is_whole: bool  # false if statements before the last were left out


class _Term(NamedTuple):
    text: str
    is_test: bool = False  # whether it can only be 0 or 1

    @property
    def tight(self) -> str:
        return bracketed(self.text)

    @property
    def test(self) -> str:
        return self.text if self.is_test else f"{self.tight} != 0"

    @property
    def whole(self) -> int:
        if not (self.text.isdecimal() and len(self.text) < 7):
            raise UntranslatableError
        return int(self.text)


def translate(script: str, battle: Battle) -> Translation:
    """The value of the script's last statement. Raises `UntranslatableError` if that cannot be known."""
    if len(script) > _LONGEST:
        raise UntranslatableError
    tokens = [token for token in _TOKEN.findall(script) if token]
    depth, starts = 0, [0]
    for at, token in enumerate(tokens[:-1]):
        depth += (token in "({[") - (token in ")}]")
        if depth == 0 and token in ";}" and tokens[at + 1] not in ("else", ";"):
            starts.append(at + 1)
    for start in starts:
        with suppress(UntranslatableError, RecursionError):
            return Translation(_Parser(tokens[start:], battle).script(), start == 0)
    raise UntranslatableError


class _Parser:
    def __init__(self, tokens: list[str], battle: Battle) -> None:
        self.tokens, self.battle = ["", *reversed(tokens)], battle
        self.names: dict[str, _Term] = {}  # the script's own variables
        self.levels_read: list[str] = []  # whose level it reads
        self.branches = 0  # how many `if`s it is inside

    def script(self) -> str:
        text = self.statements("", _Term("0")).text
        depths = [0]
        for sign in text:
            depths.append(depths[-1] + (sign == "(") - (sign == ")"))
        if max(depths) > _DEEPEST or text.count(" ") > _LONGEST // 10:
            raise UntranslatableError
        # An enemy has no level, and a sum with what is undefined does no damage.
        return either(all_of(*(f"{whose}.actor_id" for whose in dict.fromkeys(self.levels_read))), text, "0")

    def accept(self, *wanted: str) -> str | None:
        return self.take() if self.tokens[-1] in wanted else None

    def take(self) -> str:
        if len(self.tokens) == 1:
            raise UntranslatableError
        return self.tokens.pop()

    def expect(self, wanted: str) -> None:
        if not self.accept(wanted):
            raise UntranslatableError

    def statements(self, end: str, value: _Term) -> _Term:
        while self.tokens[-1] != end:
            value = self.statement(value)
        return value

    def statement(self, before: _Term) -> _Term:
        """A script's value is that of the last statement that has one, so `before` stands if this has none."""
        if self.accept(";"):
            return before
        if self.accept("{"):
            value = self.statements("}", before)
            self.expect("}")
            return value
        if self.accept("if"):
            self.expect("(")
            test = self.expression()
            self.expect(")")
            self.branches += 1
            then = self.statement(_Term("0"))
            otherwise = self.statement(_Term("0")) if self.accept("else") else _Term("0")
            self.branches -= 1
            return _checked(either(test.test, then.text, otherwise.text))
        declares = self.accept("var", "let", "const")
        value = self.assignment() if declares or self.tokens[-2:-1] == ["="] else self.expression()
        if self.tokens[-1] not in ("", "}"):
            self.expect(";")
        return before if declares else value

    def assignment(self) -> _Term:
        name = self.take()
        self.expect("=")
        value = self.expression()
        # The value is written out at each use, which would roll its dice anew.
        if self.branches or name in (*_FIGHTERS, "v") or not name.isidentifier() or "uniform(" in value.text:
            raise UntranslatableError
        self.names[name] = value
        return value

    def expression(self) -> _Term:
        test = self.operation(0)
        if not self.accept("?"):
            return test
        then = self.expression()
        self.expect(":")
        return _checked(either(test.test, then.text, self.expression().text))

    def operation(self, level: int) -> _Term:
        if level == len(_LEVELS):
            return self.unary()
        left = self.operation(level + 1)
        while sign := self.accept(*_LEVELS[level]):
            left = _operate(sign, left, self.operation(level + 1))
        return left

    def unary(self) -> _Term:
        if sign := self.accept("-", "+", "!"):
            term = self.unary()
            return _Term(none_of(term.test), True) if sign == "!" else _Term(f"-{term.tight}") if sign == "-" else term
        base = self.primary()
        return _power(base, self.unary()) if self.accept("**") else base

    def primary(self) -> _Term:
        token = self.take()
        if token == "(":
            term = self.expression()
            self.expect(")")
            return term
        if re.match(r"\.?[0-9]", token) and float(token) < 1e15 and not re.match("0[0-9]", token):
            return _Term(number(float(token)))
        if token in ("true", "false"):
            return _Term(str(int(token == "true")), True)
        if token in self.names:
            return self.names[token]
        if token == "v":
            self.expect("[")
            variable = self.expression().whole
            self.expect("]")
            return _Term(self.battle.variable(variable))
        self.expect(".")
        member = self.take()
        return self.member(token, member, self.arguments() if self.accept("(") else None)

    def arguments(self) -> list[_Term]:
        terms: list[_Term] = []
        while not self.accept(")"):
            if terms:
                self.expect(",")
            terms.append(self.expression())
        return terms

    def member(self, owner: str, name: str, arguments: list[_Term] | None) -> _Term:
        """`arguments` is `None` for a property."""
        match owner, name, arguments:
            case "a" | "b", _, None:
                return _Term(self.property(_FIGHTERS[owner], name))
            case "a" | "b", _, list():
                return self.method(_FIGHTERS[owner], name, arguments)
            case "Math", _, None if name in _CONSTANTS:
                return _Term(number(_CONSTANTS[name]))
            case "Math", _, list():
                return _math(name, arguments)
            case "$gameVariables", "value", [variable]:
                return _Term(self.battle.variable(variable.whole))
            case "$gameSwitches", "value", [switch]:
                return _Term(self.battle.switch(switch.whole), True)
            case "$gameParty", "gold", []:
                return _Term("party.gold")
        raise UntranslatableError

    def property(self, whose: str, name: str) -> str:
        readers: list[tuple[dict[str, str], Callable[[str, str], str]]] = [
            (_PARAMETERS, self.battle.parameter),
            (_ADDED, self.battle.traits.sum),
            (_RATES, self.battle.traits.factor),
            (_PLAIN, "{}.{}".format),
        ]
        for names, read in readers:
            if name in names:
                return read(whose, names[name])
        if name in ("level", "_level"):
            self.levels_read += [] if self.branches or "?" in self.tokens or ":" in self.tokens else [whose]
            return f"{whose}.level"
        if name in ("_actorId", "_enemyId"):
            return f"{whose}.{self.battle.counter(name[1:-2] + '_id')}"
        raise UntranslatableError

    def method(self, whose: str, name: str, arguments: list[_Term]) -> _Term:
        battle = self.battle
        match name, arguments:
            case "isStateAffected", [state]:
                return _Term(battle.has_state(whose, state.whole), True)
            case "isActor" | "isEnemy", []:
                return _Term(f"{whose}.actor_id {'>' if name == 'isActor' else '='} 0", True)
            case "actorId" | "enemyId", []:
                return _Term(self.property(whose, f"_{name}"))
            case "isDead" | "isAlive", []:
                return _Term(f"{whose}.life {'=' if name == 'isDead' else '>'} 0", True)
            case "isDying", []:
                return _Term(f"4 * {whose}.life < {battle.parameter(whose, 'max_life')}", True)
            case "isGuard", []:
                return _Term(all_of(battle.traits.sum(whose, "guards"), battle.can_move(whose)))
            case "hpRate", []:
                return _Term(f"{whose}.life / {battle.parameter(whose, 'max_life')}")
            case "mpRate", []:
                return _Term(f"{whose}.mp / max({battle.parameter(whose, 'max_mp')}, 1)")
            case "tpRate", []:
                return _Term(f"{whose}.tp / {MAX_TP}")
            case "param", [which] if parameter := nth(PARAMETERS, which.whole):
                return _Term(battle.parameter(whose, parameter))
            case "elementRate" | "stateRate", [which]:
                return _Term(battle.traits.factor(whose, f"{name.removesuffix('Rate')}_{which.whole}_rate"))
        raise UntranslatableError


def _checked(text: str, is_test: bool = False) -> _Term:
    if len(text) > _LONGEST:
        raise UntranslatableError
    return _Term(text, is_test)


def _operate(sign: str, left: _Term, right: _Term) -> _Term:
    if sign in ("&&", "||"):
        if left.is_test and right.is_test:
            return _checked((all_of if sign == "&&" else any_of)(left.text, right.text), True)
        return _checked(either(left.test, *((right.text, "0") if sign == "&&" else (left.text, right.text))))
    if sign in ("/", "%"):
        # Dividing by 0 would stop the job, where JavaScript gives infinity. So it gives a very large number.
        is_safe = re.fullmatch("[0-9.]*[1-9][0-9.]*", right.text)
        divisor = right.text if is_safe else f"if({right.tight} = 0, 1e-9, {right.text})"
        if sign == "/":
            return _checked(f"{left.tight} / {divisor}")
        return _checked(f"if({left.tight} < 0, -1, 1) * mod(abs({left.text}), abs({divisor}))")
    is_test = sign not in ("+", "-", "*")
    is_dashed = sign == "-" and re.fullmatch("[0-9.]+", right.text)  # a bare 4 - 7 would be refused as a range
    return _checked(
        f"{left.tight} {sign[:2]} {f'({right.text})' if is_dashed and left.text[0].isdigit() else right.tight}", is_test
    )


def _power(base: _Term, exponent: _Term) -> _Term:
    return _checked(f"{base.tight if exponent.text.isdecimal() else f'max({base.text}, 1e-9)'} ^ {exponent.tight}")


def _math(name: str, arguments: list[_Term]) -> _Term:
    match name, arguments:
        case "min" | "max", [only]:
            return only
        case ("min" | "max", [_, *_]) | ("floor" | "ceil" | "abs", [_]):
            return _checked(f"{name}({', '.join(term.text for term in arguments)})")
        case "round", [term]:
            return _checked(f"floor({term.tight} + 0.5)")
        case "trunc", [term]:
            return _checked(f"if({term.tight} < 0, ceil({term.text}), floor({term.text}))")
        case "sign", [term]:
            return _checked(f"({term.tight} > 0) - ({term.tight} < 0)")
        case "sqrt", [term]:
            return _checked(f"sqrt(max({term.text}, 0))")
        case "cbrt", [term]:
            return _power(term, _Term("1 / 3"))
        case "exp", [term]:
            return _power(_Term(number(math.e)), term)
        case "log" | "log2" | "log10", [term]:
            # We have no logarithm, but (x^h - 1) / h comes as near to it as h is small.
            per_unit = {"log": 1, "log2": math.log(2), "log10": math.log(10)}[name]
            return _checked(f"(max({term.text}, 1e-9) ^ 1e-8 - 1) * {number(1e8 / per_unit)}")
        case "pow", [base, exponent]:
            return _power(base, exponent)
        case "random", []:
            return _Term("uniform(0, 1)")
        case "randomInt", [term]:
            return _checked(f"floor(uniform(0, 1) * {term.tight})")
    raise UntranslatableError

"""Assembles formulas into register bytecode, which `rules/formulas.py` runs.

Every operand is a cell of one array: the fighters' attributes come first, then constants and registers.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from pegasus.engine.layout.codes import OUTCOMES, Group, Op, RunMeasure, Who, Whose, code_of
from pegasus.engine.layout.level import Bonus, Code, Instruction, Operand
from pegasus.engine.layout.names import Names
from pegasus.world import limits
from pegasus.world.formula.tree import (
    ROW_NUMBER,
    Call,
    Formula,
    Local,
    Name,
    Number,
    Pool,
    Quoted,
    Read,
    Term,
    simplified,
)


class InstructionList:
    """The instructions so far, and the cells that they use. The first `reserved` cells are the fighters'."""

    def __init__(self, reserved: int) -> None:
        self.code: list[Instruction] = []
        self.cells = [0.0] * reserved
        self.site = 0  # the formula being assembled, as an index into `Assembler.sites`
        self._constants: dict[float, Operand] = {}

    def registers(self, values: Sequence[float]) -> Operand:
        """Adds a cell for each value, and returns the first."""
        self.cells += [value + 0.0 for value in values]
        return Operand(len(self.cells) - len(values))

    def constant(self, value: float) -> Operand:
        if value not in self._constants:
            self._constants[value] = self.registers([value])
        return self._constants[value]

    def emit(self, op: Op, a: Operand | float = 0, b: Operand | float = 0, out: Operand | None = None) -> Operand:
        """Adds an instruction, and returns where its result will be."""
        out = out or self.registers([0])
        self._append(op, out.cell, a, b)
        return out

    def jump(self, op: Op = Op.JUMP, a: Operand | float = 0, b: Operand | float = 0) -> int:
        """Adds a jump, which by default is always taken. Jumps only go forwards, so every formula ends."""
        self._append(op, 0, a, b)
        return len(self.code) - 1

    def land(self, jumps: Iterable[int]) -> None:
        """Makes these jumps lead to the next instruction to be added."""
        for jump in jumps:
            self.code[jump] = self.code[jump]._replace(out=len(self.code))

    def _append(self, op: Op, out: int, *operands: Operand | float) -> None:
        a, b = (each if isinstance(each, Operand) else self.constant(each) for each in operands)
        self.code.append(Instruction(op, out, a, b, self.site))


_OPS = {
    "+": Op.ADD,
    "-": Op.SUBTRACT,
    "*": Op.MULTIPLY,
    "/": Op.DIVIDE,
    "//": Op.FLOOR_DIVIDE,
    "^": Op.POWER,
    "=": Op.EQUAL,
    "!=": Op.UNEQUAL,
    "<": Op.LESS,
    "<=": Op.LESS_OR_EQUAL,
}
_MIRRORED = {">": "<", ">=": "<="}
_TESTS = ("=", "!=", "<", "<=", ">", ">=", "and", "or", "not", "chance", "self.has", "target.has")
_FEW_DICE = range(2, 21)  # so few that rolling them need not look out for Ctrl-C
_ZERO, _ONE = Number(0), Number(1)


class Assembler(InstructionList):
    def __init__(self, names: Names, live: Container[str], fighters: int) -> None:
        super().__init__(fighters * len(names.attributes))
        self.names, self._live = names, live
        self.sites: list[Formula] = []
        self.pools: list[Pool] = []
        self.incoming = self.registers([0]).cell  # holds the `amount` that `damage-taken` reads
        # Every action, item and trigger keeps its `<let>`s in these cells; one that interrupts another restores them.
        self.locals = self.registers([0] * (1 + limits.LETS)).cell

    def assemble(self, formula: Formula) -> Code:
        start, site = len(self.code), len(self.sites)
        result = self._term(formula)
        return Code(start, len(self.code), *self._address(result), site)

    def assemble_condition(self, formula: Formula) -> Code:
        """Returns code that gives more than 0 when the condition holds, so `self.attack > 0` needs no instruction."""
        match formula.term:
            case Call(">", (term, Number(0))):
                return self.assemble(replace(formula, term=term))
        return self.assemble(replace(formula, term=_as_test(formula.term)))

    def _address(self, operand: Operand) -> tuple[int, int, int]:
        step = len(self.names.attributes)
        return operand.cell, step * (operand.whose == Whose.SELF), step * (operand.whose == Whose.TARGET)

    @contextmanager
    def _within(self, formula: Formula) -> Iterator[None]:
        """Errors in the instructions that are emitted meanwhile will point at this formula."""
        outer, self.site = self.site, len(self.sites)
        self.sites.append(formula)
        yield
        self.site = outer

    def _term(self, term: Term, out: Operand | None = None) -> Operand:
        """Emits a term's instructions, and returns where its value will be: in `out`, if that is given."""
        match term:
            case Formula():
                with self._within(term):
                    return self._term(term.term, out)
            case Call("if", (test, then, otherwise)):
                return self._branch(test, then, otherwise, out or self.registers([0]))
            case Call("and" | "or" as function, (first, second)):
                then, otherwise = (_as_test(second), _ZERO) if function == "and" else (_ONE, _as_test(second))
                return self._branch(first, then, otherwise, out or self.registers([0]))
            case Call("pick", (n, *table)):
                return self._pick(n, table, out or self.registers([0]))
            case Call(function, arguments) if function in ("min", "max") and len(arguments) > 2:
                result, *others = [self._term(argument) for argument in arguments]
                for other in others:
                    result = self.emit(Op[function.upper()], result, other, out)
                return result
        op, a, b = self._step(term)
        return a if op == Op.COPY and isinstance(a, Operand) and not out else self.emit(op, a, b, out)

    def _step(self, term: Term) -> tuple[Op, Operand | float, Operand | float]:
        """Emits all but the last instruction of a term, and returns that one's op and operands."""
        match term:
            case Number(value):
                return Op.COPY, self.constant(value), 0
            case Name("turn"):
                return Op.TURN, 0, 0
            case Name("battle_round" | "overkill" | "priority" as name):
                return Op[name.upper()], 0, 0
            case Name("amount"):
                return Op.COPY, Operand(self.incoming), 0
            case Name(name) if name in OUTCOMES:
                return Op.ENDED, OUTCOMES.index(name), 0
            case Name(name):
                return Op.RUN, code_of(RunMeasure, name), 0
            case Local(slot):
                return Op.COPY, Operand(self.locals + slot), 0
            case Pool():
                self.pools.append(term)
                return Op.POOL, len(self.pools) - 1, 0
            case Read():
                return self._read(term)
            case Call():
                return self._call(term)
        raise ValueError(f"not a bound formula: {term}")

    def _read(self, read: Read) -> tuple[Op, Operand | float, float]:
        if read.attribute == "turns":
            return Op.OWN_TURNS if read.subject == "self" else Op.TARGET_TURNS, 0, 0
        if read.attribute == "alive":
            return Op.ALIVE, code_of(Group, read.subject), 0
        attribute = self.names.attributes.index(read.attribute)
        if read.subject not in ("self", "target"):
            return Op.SUM, code_of(Group, read.subject), attribute
        if read.attribute in self._live:
            return Op.LIVE, code_of(Who, read.subject), attribute
        return Op.COPY, Operand(attribute, code_of(Whose, read.subject)), 0

    def _call(self, call: Call) -> tuple[Op, Operand | float, Operand | float]:
        match call.function, call.arguments:
            case "has", (Quoted(item),):
                return Op.HAS, self.names.item(item), 0
            case "self.has" | "target.has", (Quoted(status),):
                return Op.BEARS, code_of(Who, call.function.removesuffix(".has")), self.names.status(status)
            case "is", (Quoted(type),):
                return Op.BLOW_IS, float(self.names.types([type])), 0
            case "visits", (Quoted(place),):
                return Op.VISITS, self.names.place(place), 0
            case "rand" | "dice", _ if roll := as_bonus(call):
                return Op.ROLL, roll.least, roll.sides
            case "dice", (Number(count), Number(sides)) if count in _FEW_DICE and sides >= 1 and not sides % 1:
                return Op.ROLL_SEVERAL, count, sides
            case "+" | "-" as sign, (base, bonus) if (roll := as_bonus(bonus)) and roll.sides and not roll.least:
                return Op.ROLL, self._term(base), roll.sides if sign == "+" else -roll.sides
            case function, (wanted, *keys) if function == ROW_NUMBER:
                numbers = [key.value for key in keys if isinstance(key, Number)]
                return Op.ROW_NUMBER, self._term(wanted), self.registers([len(numbers), *numbers])
            case "not", (test,):
                return Op.EQUAL, self._term(test), 0
        function, a, b = self._operands(call)
        return _OPS[function] if function in _OPS else Op[function.upper()], a, b

    def _operands(self, call: Call) -> tuple[str, Operand, Operand]:
        a, b = (*(self._term(argument) for argument in call.arguments), self.constant(0))[:2]
        return (_MIRRORED[call.function], b, a) if call.function in _MIRRORED else (call.function, a, b)

    def _branch(self, test: Term, then: Term, otherwise: Term, out: Operand) -> Operand:
        to_otherwise = self._jumps(test, False)
        self._term(then, out)
        to_end = self.jump()
        self.land(to_otherwise)
        self._term(otherwise, out)
        self.land([to_end])
        return out

    def _jumps(self, test: Term, when: bool) -> list[int]:
        """Emits a test, and returns the jumps that are taken if it comes out as `when`. Otherwise it falls through."""
        match test:
            case Formula():
                with self._within(test):
                    return self._jumps(test.term, when)
            case Call("not", (inner,)):
                return self._jumps(inner, not when)
            case Call("and" | "or", (first, second)):
                decisive = test.function == "or"
                early, late = self._jumps(first, decisive), self._jumps(second, when)
                if when == decisive:
                    return early + late
                self.land(early)
                return late
            case Call("=" | "!=" | "<" | "<=" | ">" | ">="):
                function, a, b = self._operands(test)
            case _:
                function, a, b = "!=", self._term(test), self.constant(0)
        if function in ("!=", "<="):  # a <= b unless b < a
            function, a, b, when = "=" if function == "!=" else "<", b, a, not when
        if function == "=":
            return [self.jump(Op.JUMP_IF_EQUAL if when else Op.JUMP_UNLESS_EQUAL, a, b)]
        return [self.jump(Op.JUMP_IF_LESS if when else Op.JUMP_UNLESS_LESS, a, b)]

    def _pick(self, n: Term, table: Sequence[Term], out: Operand) -> Operand:
        numbers = [entry.value for entry in table if isinstance(entry, Number)]
        if len(numbers) == len(table):
            return self.emit(Op.PICK, self._term(n), self.registers([len(table), *numbers]), out)
        self.jump(Op.JUMP_INTO, self._term(n), len(table))
        to_end = []
        for to_entry, entry in [(self.jump(), entry) for entry in table]:
            self.land([to_entry])
            self._term(entry, out)
            to_end.append(self.jump())
        self.land(to_end)
        return out


def _as_test(term: Term) -> Term:
    """Returns a term that gives 1 where this one is not 0, and 0 where it is."""
    match term:
        case Formula():
            return replace(term, term=_as_test(term.term))
        case Call(function) if function in _TESTS:
            return term
    return simplified(Call("!=", (term, _ZERO)))


def as_bonus(term: Term) -> Bonus | None:
    """Recognises a number, a range of whole numbers or one die. Each of these takes one instruction at most."""
    match term:
        case Formula():
            return as_bonus(term.term)
        case Number(value):
            return Bonus(value, 0)
        case Call("rand", (Number(low), Number(high))) if 0 <= high - low < 2**53 and not (low % 1 or high % 1):
            return Bonus(low, int(high - low + 1))
        case Call("dice", (Number(1), Number(sides))) if sides >= 1 and not sides % 1:
            return Bonus(1, int(sides))
    return None

"""What every part of the build shares: the rows written so far, and formulas assembled into code."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from pegasus.engine.layout import level
from pegasus.engine.layout.bytecode import Assembler
from pegasus.engine.layout.names import Names
from pegasus.engine.layout.rows import Span, columns
from pegasus.world.definitions import StrategyChoice
from pegasus.world.effects import Odds
from pegasus.world.formula.tree import ROLLS, Call, Formula, Number, Pool, Read, Term, walk_terms
from pegasus.world.model import World
from pegasus.world.problems import Source


def stream_key(*ids: object) -> np.uint64:
    """Returns the key of a stream of dice. It follows from ids, not positions, so other edits leave it alone."""
    return np.uint64(int.from_bytes(hashlib.blake2b(" ".join(map(str, ids)).encode(), digest_size=8).digest()))


class Writer:
    def __init__(self, world: World, fighters: int) -> None:
        self.world, self.names = world, Names(world)
        self.modified = world.multiplied | world.bounds.keys()
        self.worked_out = world.live | self.modified  # the attributes whose cells are not their values
        self.resisted = {resist.status for resist in world.every_resist()}
        self.assembler = Assembler(self.names, self.worked_out, fighters)
        self.rows: dict[str, list[Any]] = {name: [] for name in columns(level.Level)}
        self.rows["code"], self.rows["pools"] = self.assembler.code, self.assembler.pools
        self.strategies: list[tuple[str, str]] = []
        self.widths = Counter[str]()
        self._zero, self._one = (self.assembler.assemble(Formula(Number(n), world.source, "the world")) for n in (0, 1))
        self.rolling: set[str] = set()  # the live attributes that roll dice for some character
        values = [value for character in world.characters.values() for value in character.values]
        while more := {name for name, value in values if name in world.live - self.rolling and self.rolls(value)}:
            self.rolling |= more

    def add(self, table: str, rows: Iterable[Any]) -> Span:
        """Appends rows to a table of the level, and returns where they lie."""
        new = list(rows)
        self.rows[table] += new
        return Span(len(self.rows[table]) - len(new), len(self.rows[table]))

    def reserve_columns(self, table: str, how_many: int = 1) -> int:
        """Widens a table that has a row for each fighter, and returns the first new column."""
        self.widths[table] += how_many
        return self.widths[table] - how_many

    def code(self, formula: Formula | None, *, default_one: bool = False) -> level.Code:
        """A formula that is left out comes to 0, or with `default_one` to 1."""
        return self.assembler.assemble(formula) if formula else self._one if default_one else self._zero

    def site(self, source: Source, label: str) -> level.Code:
        """Returns code that does nothing, for an error to point at where there is no formula."""
        return self.code(Formula(Number(0), source, label))

    def condition(self, formula: Formula | None) -> level.Code:
        """A condition that is left out always holds."""
        return self.assembler.assemble_condition(formula) if formula else self._one

    def chance(self, share: Formula | None) -> level.Code:
        return self.condition(_as_chance(share))

    def odds(self, odds: Odds) -> level.Code:
        """Returns one condition: the `if` holds, and then the `chance` comes up."""
        condition, chance = odds.condition, _as_chance(odds.chance)
        both = condition and chance and replace(condition, term=Call("and", (condition, chance)))
        return self.condition(both or condition or chance)

    def strategy_call(self, kind: str, choice: StrategyChoice) -> level.StrategyCall:
        if (kind, choice.strategy) not in self.strategies:
            self.strategies.append((kind, choice.strategy))
        strategy = self.strategies.index((kind, choice.strategy))
        return level.StrategyCall(strategy, self.code(choice.score), choice.strategy == "random")

    def attribute(self, id: str) -> int:
        return self.names.attributes.index(id)

    def rolls(self, term: Term | None) -> bool:
        """Whether the formula rolls dice, itself or through a live attribute."""
        return term is not None and any(
            isinstance(part, Pool)
            or (isinstance(part, Call) and part.function in ROLLS)
            or (isinstance(part, Read) and part.attribute in self.rolling)
            for part in walk_terms(term)
        )


def _as_chance(share: Formula | None) -> Formula | None:
    return share and replace(share, term=Call("chance", (share.term,)))

"""Reads `--vary PATH=VALUES`, which `sweep` takes as a list of values and `tune` as bounds."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from pegasus.errors import PegasusError
from pegasus.tools import as_list
from pegasus.world.model import World
from pegasus.world.paths import PathError, Slot
from pegasus.world.values import PLAIN_NUMBER, covers, format_number, parse_number, slots_at

Vary = str | Iterable[str] | Mapping[str, str | Iterable[object]]

_VARY = re.compile(r"\s*([^=]+?)\s*([-+*]?)=(.*)", re.DOTALL)
_RANGE = re.compile(rf"({PLAIN_NUMBER})\s*\.\.\s*({PLAIN_NUMBER})(?:\s*:\s*({PLAIN_NUMBER}))?")
_COMMA_OR_BRACKET = re.compile(r"[(),]")
_SET_BY_FLAG = {"settings.runs": "--runs", "settings.seed": "--seed"}


class ValueRange(NamedTuple):
    """`LOW..HIGH` or `LOW..HIGH:STEP`."""

    low: Decimal
    high: Decimal
    step: Decimal | None
    whole: bool  # it was written without a decimal point or a percent sign
    percent: bool


@dataclass(frozen=True)
class VariedPath:
    """One `--vary`."""

    path: str
    operator: str  # `+`, `-` or `*`, or empty to replace the value
    text: str  # what follows the `=`
    slots: tuple[Slot, ...]  # the values that the path names

    @property
    def label(self) -> str:
        """The path with its operator, so that adding `=` and a value makes an override."""
        return self.path + self.operator

    def error(self, cause: str) -> PegasusError:
        return PegasusError(f"--vary {self.label}={self.text}: {cause}")

    def read_range(self) -> ValueRange | None:
        """The range that the text gives, or `None` if it is not one."""
        if "..." in self.text:
            raise self.error("a range has two dots, as in 1..5")
        match = _RANGE.fullmatch(self.text)
        if match is None:
            return None
        low, high, step = (parse_number(part) for part in match.groups(""))
        if low is None or high is None or low > high:
            raise self.error(f"this range is empty; write {match[2]}..{match[1]}")
        if step is not None and step <= 0:
            raise self.error("the step must be above 0")
        whole = not any("." in part or "%" in part for part in match.groups(""))
        return ValueRange(low, high, step, whole, "%" in self.text)

    def read_values(self, at_most: int) -> tuple[str, ...]:
        """Each value of a list, or each step of a range. A range of more than `at_most` steps is refused."""
        span = self.read_range()
        if span is None:
            return self._read_list()
        if span.step is None and not span.whole:
            suggestion = format_number((span.high - span.low) / 5 or Decimal(1), span.percent)
            raise self.error(f"say by what step, as in {self.text}:{suggestion}")
        step = span.step or Decimal(1)
        count = int((span.high - span.low) / step) + 1
        if count > at_most:
            raise self.error(f"these are {count:,} values, and a sweep has at most {at_most:,} variants")
        return tuple(format_number(span.low + index * step, span.percent) for index in range(count))

    def _read_list(self) -> tuple[str, ...]:
        """Splits the text at its commas, except those inside brackets, which belong to a formula."""
        values, start, depth = [], 0, 0
        for mark in _COMMA_OR_BRACKET.finditer(self.text):
            depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
            if mark[0] == "," and not depth:
                values.append(self.text[start : mark.start()].strip())
                start = mark.end()
        values.append(self.text[start:].strip())
        if not all(values):
            raise self.error("a value is missing; write 1..5, 0.5..2:0.25 or a,b,c")
        if any(parse_number(value) is not None for value in values):
            for roll in filter(_RANGE.fullmatch, values):
                logging.getLogger(__name__).warning("In a list, %s is one variant, which rolls it.", roll)
        return tuple(dict.fromkeys(values))


def read_varied_paths(world: World, vary: Vary) -> list[VariedPath]:
    varied = [_read_varied_path(world, text) for text in _as_texts(vary)]
    if not varied:
        raise PegasusError("say what to vary, as in --vary goblin.attack=5..9")
    _refuse_overlaps(varied)
    return varied


def _as_texts(vary: Vary) -> list[str]:
    if isinstance(vary, Mapping):
        return [
            f"{path}={values if isinstance(values, str) else ','.join(map(str, values))}"
            for path, values in vary.items()
        ]
    return as_list(vary)


def _read_varied_path(world: World, text: str) -> VariedPath:
    match = _VARY.fullmatch(text)
    if match is None:
        raise PegasusError(f"--vary {text}: write PATH=VALUES, as in goblin.attack=5..9")
    path, operator, values = match.groups()
    try:
        slots = slots_at(world, path)
    except PathError as error:
        raise PegasusError(f"--vary {text}: {error}") from None
    varied = VariedPath(path, operator, values.strip(), tuple(slots))
    if flag := _SET_BY_FLAG.get(slots[0].path):
        raise varied.error(f"all variants share their runs and dice; use {flag}")
    return varied


def _refuse_overlaps(varied: Sequence[VariedPath]) -> None:
    """A later path may build on an earlier one's value, but replacing it would make the earlier one meaningless."""
    for position, later in enumerate(varied):
        for earlier in varied[:position]:
            replaces = not later.operator and covers(later.slots, earlier.slots)
            if replaces or earlier.label == later.label:
                raise later.error(f"{earlier.path} is varied already")

"""Reads `--vary PATH=VALUES`."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from pegasus.errors import PegasusError
from pegasus.results.summary import Setting
from pegasus.world import overrides, paths
from pegasus.world.model import World

Vary = str | Iterable[str] | Mapping[str, str | Iterable[object]]

_VARY = re.compile(r"\s*([^=]+?)\s*([-+*]?)=(.*)", re.DOTALL)
_NUMBER = r"[-+]?(?:[0-9]{1,15}(?:\.[0-9]{1,12})?|\.[0-9]{1,12})(?:\s*%)?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})(?:\s*:\s*({_NUMBER}))?")
_WRAPPED = re.compile(r"\((.*)\) ([-+*]) \((-?[0-9.]+%?)\)", re.DOTALL)  # as `+=` and the like leave a value
_BETWEEN_VALUES = re.compile(r"[(),]")
_SAMPLE = {"settings.runs": "--runs", "settings.seed": "--seed"}


def number(text: str) -> Decimal | None:
    """The value of a plain number or a percentage."""
    text = text.strip()
    if not re.fullmatch(_NUMBER, text):
        return None
    return Decimal(text.rstrip("%").strip()) / (100 if text.endswith("%") else 1)


def written(value: Decimal, percent: bool = False) -> str:
    return f"{(value * (100 if percent else 1) + 0).normalize():f}{'%' * percent}"


def setting(text: str) -> Setting:
    """For JSON: a number if it is one."""
    value = number(text)
    return text if value is None else int(value) if value == value.to_integral_value() else float(value)


def worked_out(text: str) -> str:
    """`(45) * (0.8)` is 36."""
    found = _WRAPPED.fullmatch(text)
    if found is None:
        return text
    was, operator, by = worked_out(found[1]), found[2], found[3]
    a, b = number(was), number(by)
    if a is None or b is None:
        return f"({was}) {operator} {by}"
    return written({"+": a + b, "-": a - b, "*": a * b}[operator], was.endswith("%"))


class Range(NamedTuple):
    low: Decimal
    high: Decimal
    step: Decimal | None
    whole: bool  # written without a point or a percent sign
    percent: bool


@dataclass(frozen=True)
class Varied:
    path: str
    operator: str  # empty to replace
    text: str
    slots: tuple[paths.Slot, ...]

    @property
    def label(self) -> str:
        """So that the label, `=` and a value make an override."""
        return self.path + self.operator

    def texts_in(self, world: World) -> list[str]:
        """What each value comes to there, with `like` and the defaults; empty if nothing."""
        known = overrides.WrittenValues(world.document)
        values = (known.of(slot.node, slot.name) for slot in paths.resolve(world.document, self.path))
        return [value.text if value else "" for value in values]

    def error(self, cause: str) -> PegasusError:
        return PegasusError(f"--vary {self.label}={self.text}: {cause}")

    def range(self) -> Range | None:
        if "..." in self.text:
            raise self.error("a range has two dots, as in 1..5")
        found = _RANGE.fullmatch(self.text)
        if found is None:
            return None
        low, high, step = (number(part or "") for part in found.groups())
        if low is None or high is None or low > high:
            raise self.error(f"this range is empty; write {found[2]}..{found[1]}")
        if step is not None and step <= 0:
            raise self.error("the step must be above 0")
        whole = not any("." in part or "%" in part for part in found.groups(""))
        return Range(low, high, step, whole, "%" in self.text)

    def values(self, at_most: int) -> tuple[str, ...]:
        span = self.range()
        if span is None:
            return self._listed()
        if span.step is None and not span.whole:
            step = written((span.high - span.low) / 5 or Decimal(1), span.percent)
            raise self.error(f"say by what step, as in {self.text}:{step}")
        step_size = span.step or Decimal(1)
        count = int((span.high - span.low) / step_size) + 1
        if count > at_most:
            raise self.error(f"these are {count:,} values, and a sweep has at most {at_most:,} variants")
        return tuple(written(span.low + index * step_size, span.percent) for index in range(count))

    def _listed(self) -> tuple[str, ...]:
        """A comma inside brackets belongs to its formula."""
        values, start, depth = [], 0, 0
        for mark in _BETWEEN_VALUES.finditer(self.text):
            depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
            if mark[0] == "," and not depth:
                values.append(self.text[start : mark.start()].strip())
                start = mark.end()
        values.append(self.text[start:].strip())
        if not all(values):
            raise self.error("a value is missing; write 1..5, 0.5..2:0.25 or a,b,c")
        if any(number(value) is not None for value in values):
            for roll in filter(_RANGE.fullmatch, values):
                logging.getLogger(__name__).warning("In a list, %s is one variant, which rolls it.", roll)
        return tuple(dict.fromkeys(values))


def read(world: World, vary: Vary) -> list[Varied]:
    varied = [_read(world, text) for text in _texts(vary)]
    if not varied:
        raise PegasusError("say what to vary, as in --vary goblin.attack=5..9")
    _refuse_overlaps(varied)
    return varied


def _texts(vary: Vary) -> list[str]:
    if isinstance(vary, Mapping):
        return [f"{path}={it if isinstance(it, str) else ','.join(map(str, it))}" for path, it in vary.items()]
    return [vary] if isinstance(vary, str) else list(vary)


def _read(world: World, text: str) -> Varied:
    found = _VARY.fullmatch(text)
    if found is None:
        raise PegasusError(f"--vary {text}: write PATH=VALUES, as in goblin.attack=5..9")
    try:
        slots = paths.resolve(world.document, found[1])
    except paths.PathError as error:
        raise PegasusError(f"--vary {text}: {error}") from None
    varied = Varied(found[1], found[2], found[3].strip(), tuple(slots))
    if flag := _SAMPLE.get(slots[0].path):
        raise varied.error(f"all variants share their runs and dice; use {flag}")
    return varied


def _refuse_overlaps(varied: Sequence[Varied]) -> None:
    """A later path may build on an earlier one's value, but replacing it would make that one meaningless."""
    for at, later in enumerate(varied):
        own = {(slot.node, slot.name) for slot in later.slots}
        for earlier in varied[:at]:
            hidden = not later.operator and own >= {(slot.node, slot.name) for slot in earlier.slots}
            if hidden or earlier.label == later.label:
                raise later.error(f"{earlier.path} is varied already")

"""Reads a world's `<expect>`s. Nothing here loads the engine, so `validate` reports their mistakes too.

The band that a metric must keep to, from an `<expect>` or from a baseline.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from pegasus.errors import PegasusError
from pegasus.results.metrics import metrics_of, spelling
from pegasus.stats import Evidence, MetricKind
from pegasus.world.formula.parser import FormulaError, parse
from pegasus.world.formula.tree import Number, Percent
from pegasus.world.model import BASE, World
from pegasus.world.names import key
from pegasus.world.nodes import Node, Value
from pegasus.world.problems import Problems, Source


@dataclass(frozen=True)
class Expectation:
    metric: str
    min: float | None
    max: float | None
    source: Source


def expectations_of(world: World) -> list[Expectation]:
    """Those of the world's own scenario. Raises `WorldError` with every mistake in them."""
    problems = Problems()
    nodes = [node for node in world.document.all("expect") if _is_for(world, node, problems)]
    metrics, found = metrics_of(world) if nodes else {}, []
    for node in nodes:
        try:
            name = spelling(node["metric"].text, metrics)
        except PegasusError as error:
            problems.add(node["metric"].source, "unknown-metric", str(error))
            continue
        try:
            found.append(Expectation(name, *_band(node, metrics[name].kind), node.source))
        except ValueError as error:
            problems.add(node.source, "bad-band", str(error))
    if problems:
        raise problems.error()
    return found


def _is_for(world: World, node: Node, problems: Problems) -> bool:
    named, valid = node.get("scenario"), [BASE, *world.scenarios]
    if named and key(named.text) not in map(key, valid):
        problems.unknown(named.source, "unknown-id", f"there is no scenario '{named.text}'", named.text, valid)
    return key(named.text if named else BASE) == key(world.origin.scenario)


def _band(node: Node, kind: MetricKind) -> tuple[float | None, float | None]:
    written = node.get("min"), node.get("max")
    least, most = (_edge(value, kind) if value else None for value in written)
    if least is None and most is None:
        raise ValueError("<expect> needs min, max or both")
    if least is not None and most is not None and least > most:
        raise ValueError(f"{written[0]} is above {written[1]}")
    has_floor = least is not None and (least > 0 or kind not in (MetricKind.SHARE, MetricKind.AMOUNT))
    has_ceiling = most is not None and (most < 1 or kind is not MetricKind.SHARE)
    if not has_floor and not has_ceiling:
        band = " ".join(str(value) for value in written if value)
        hint = "; a share of 1 is 100%" if most == 1 else ""
        raise ValueError(f"{band} holds whatever happens, so it checks nothing{hint}")
    return least, most


def _edge(value: Value, kind: MetricKind) -> float:
    text = value.text.strip()
    negative = text.startswith(("-", "\N{MINUS SIGN}"))
    try:
        term = parse(text[1:] if negative else text)
    except FormulaError as error:
        raise ValueError(f"{value}: {error}") from None
    if not isinstance(term, Number | Percent):
        raise ValueError(f"{value}: write one number, such as {'40%' if kind is MetricKind.SHARE else '12.5'}")
    if negative and term.value and kind in (MetricKind.SHARE, MetricKind.AMOUNT):
        raise ValueError(f"{value}: this metric is never below 0")
    if kind is MetricKind.SHARE and term.value > 1:
        hint = f"; write {text}%" if isinstance(term, Number) and term.value <= 100 else ""
        raise ValueError(f"{value}: a share is at most 1, or 100%{hint}")
    if kind is MetricKind.AMOUNT and isinstance(term, Percent) and term.value:
        raise ValueError(f"{value}: this metric is a mean, not a share; write a plain number")
    return 0.0 - term.value if negative else term.value


RISK = 0.01


class Tolerance(NamedTuple):
    points: float = 0.02  # for shares
    ratio: float = 0.05  # for means

    def of(self, old: Evidence) -> float:
        return self.points if old.kind is MetricKind.SHARE else self.ratio * old.value


class Risks(NamedTuple):
    """The chance that one bound is wrong, for each use of a bound."""

    failing: float
    passing: float
    baseline: float

    @classmethod
    def shared_by(cls, checks: int, looks: int) -> "Risks":
        """Any check can fail a job, so all share the risk of that. Each has two bounds, and a baseline two more.

        A job passes only if every check does, so there each may take the whole risk, for its two bounds.
        """
        each = RISK / (4 * max(checks, 1))
        return cls(each / looks, RISK / (2 * looks), each)


@dataclass(frozen=True, eq=False)
class Band:
    metric: str
    min: float | None
    max: float | None
    source: Source
    old: Evidence | None = None  # what the baseline holds
    old_reach: float = 0.0  # the least share of runs that can have counted for it then
    old_bounds: tuple[float, float] = (-math.inf, math.inf)  # of its true value then
    is_loose: bool = False  # whether the baseline's noise is more than the tolerance

    @property
    def edges(self) -> tuple[float, float]:
        return -math.inf if self.min is None else self.min, math.inf if self.max is None else self.max

    def allows_no_exception(self, kind: MetricKind) -> bool:
        """Never, or always."""
        if self.old or kind is MetricKind.PERCENTILE:
            return False
        return (self.max == 0 and not self.min) or (kind is MetricKind.SHARE and self.min == 1)


def around(metric: str, old: Evidence, played: int, source: Source, tolerance: Tolerance, risk: float) -> Band:
    """Wherever the truth may have been when the baseline was made, and the tolerance to each side of that."""
    bounds = low, high = old.bounds(risk)
    is_loose = max(old.value - low, high - old.value) > tolerance.of(old) > 0
    if old.kind is MetricKind.SHARE:
        low, high = max(low - tolerance.points, 0.0), min(high + tolerance.points, 1.0)
    else:
        low, high = max(low * (1 - tolerance.ratio), 0.0), high * (1 + tolerance.ratio)
    reach, _ = Evidence(MetricKind.SHARE, played, old.runs / played).bounds(risk)
    return Band(metric, low, high if math.isfinite(high) else None, source, old, reach, bounds, is_loose)

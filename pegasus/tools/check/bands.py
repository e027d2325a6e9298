"""The bands that metrics must keep to, from `<expect>`s and from baselines, and the verdict on a metric against one.

Nothing here loads the engine, so `validate` reads the `<expect>`s too, for their mistakes.
docs/statistics.md gives the method.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from pegasus.errors import PegasusError
from pegasus.reporting.wording import plural
from pegasus.results.metrics import match_metric_name, metrics_of
from pegasus.stats import MIN_RUNS_FOR_A_MEAN, MetricKind, SampleStats, clopper_pearson
from pegasus.tools.check.verdicts import BORDERLINE, FAIL, PASS
from pegasus.world.formula.parser import parse
from pegasus.world.formula.tree import FormulaError, Number, Percent
from pegasus.world.limits import EPSILON
from pegasus.world.model import BASE, Expect, World
from pegasus.world.names import key
from pegasus.world.nodes import Value
from pegasus.world.problems import Problems, Source

_JOB_RISK = 0.01  # the greatest chance that a job fails wrongly, and that it passes wrongly


@dataclass(frozen=True, eq=False)
class Band:
    """The values that a metric may take. The fields with defaults are for a band around a baseline."""

    metric: str
    min: float | None
    max: float | None
    source: Source
    old: SampleStats | None = None  # what the baseline holds
    old_reach: float = 0.0  # a lower bound on the share of runs that counted for the metric, as by entering its place
    old_bounds: tuple[float, float] = (-math.inf, math.inf)  # on the true value when the baseline was made
    is_loose: bool = False  # whether the baseline's noise is more than the tolerance

    @property
    def edges(self) -> tuple[float, float]:
        return -math.inf if self.min is None else self.min, math.inf if self.max is None else self.max

    def allows_no_exception(self, kind: MetricKind) -> bool:
        """Whether the band says "never" or "always", so that a single run can break it."""
        if self.old or kind in (MetricKind.PERCENTILE, MetricKind.DEVIATION):
            return False
        return (self.max == 0 and not self.min) or (kind.is_share and self.min == 1)

    def side_crossed(self, extremes: tuple[float, float]) -> bool | None:
        """True if the greatest value is above the band, False if the least is below it, and None if neither is."""
        least, most = extremes
        if most > self.edges[1] + EPSILON:
            return True
        return False if least < self.edges[0] - EPSILON else None


# Bands from <expect>

_MAY_BE_NEGATIVE = (MetricKind.MEAN, MetricKind.PERCENTILE)


def expectations_of(world: World) -> list[Band]:
    """The bands of the `<expect>`s for the world's own scenario. Raises `WorldError` with every mistake in them."""
    problems, scenario = Problems(), key(world.origin.scenario)
    expects = [expect for expect in world.expectations if _read_scenario(world, expect, problems) == scenario]
    metrics, bands = metrics_of(world) if expects else {}, []
    for expect in expects:
        try:
            name = match_metric_name(expect.metric.text, metrics)
        except PegasusError as error:
            problems.add(expect.metric.source, "unknown-metric", str(error))
            continue
        try:
            bands.append(Band(name, *_read_edges(expect, metrics[name].kind), expect.source))
        except ValueError as error:
            problems.add(expect.source, "bad-band", str(error))
    if problems:
        raise problems.error(world.secrets)
    return bands


def _read_scenario(world: World, expect: Expect, problems: Problems) -> str:
    """The key of the scenario that an `<expect>` applies to."""
    named, valid = expect.scenario, [BASE, *world.scenarios]
    if named and key(named.text) not in map(key, valid):
        problems.unknown(named.source, "unknown-id", f"there is no scenario '{named.text}'", named.text, valid)
    return key(named.text if named else BASE)


def _read_edges(expect: Expect, kind: MetricKind) -> tuple[float | None, float | None]:
    given = expect.min, expect.max
    least, most = (_read_edge(value, kind) if value else None for value in given)
    if least is None and most is None:
        raise ValueError("<expect> needs min, max or both")
    if least is not None and most is not None and least > most:
        raise ValueError(f"{given[0]} is above {given[1]}")
    has_floor = least is not None and (least > 0 or kind in _MAY_BE_NEGATIVE)
    has_ceiling = most is not None and (most < 1 or not kind.is_share)
    if not has_floor and not has_ceiling:
        band = " ".join(str(value) for value in given if value)
        hint = "; a share of 1 is 100%" if most == 1 else ""
        raise ValueError(f"{band} holds whatever happens, so it checks nothing{hint}")
    return least, most


def _read_edge(value: Value, kind: MetricKind) -> float:
    text = value.text.strip()
    negative = text.startswith(("-", "\N{MINUS SIGN}"))
    try:
        term = parse(text[1:] if negative else text)
    except FormulaError as error:
        raise ValueError(f"{value}: {error}") from None
    if not isinstance(term, Number | Percent):
        raise ValueError(f"{value}: write one number, such as {'40%' if kind.is_share else '12.5'}")
    if negative and term.value and kind not in _MAY_BE_NEGATIVE:
        raise ValueError(f"{value}: this metric is never below 0")
    if kind.is_share and term.value > 1:
        hint = f"; write {text}%" if isinstance(term, Number) and term.value <= 100 else ""
        raise ValueError(f"{value}: a share is at most 1, or 100%{hint}")
    if kind is MetricKind.AMOUNT and isinstance(term, Percent) and term.value:
        raise ValueError(f"{value}: this metric is a mean, not a share; write a plain number")
    return 0.0 - term.value if negative else term.value


# Bands from a baseline


class Tolerance(NamedTuple):
    """How far a metric may move from its baseline."""

    points: float = 0.02  # for a share, as a difference
    ratio: float = 0.05  # for a mean, as a part of its value


def baseline_band(
    metric: str, old: SampleStats, all_runs: int, source: Source, tolerance: Tolerance, tail: float
) -> Band:
    """Covers wherever the true value may have been when the baseline was made, and the tolerance to each side."""
    bounds = low, high = old.bounds(tail)
    allowed_move = tolerance.points if old.kind is MetricKind.SHARE else tolerance.ratio * old.value
    is_loose = max(old.value - low, high - old.value) > allowed_move > 0
    if old.kind is MetricKind.SHARE:
        low, high = max(low - tolerance.points, 0.0), min(high + tolerance.points, 1.0)
    else:
        low, high = max(low * (1 - tolerance.ratio), 0.0), high * (1 + tolerance.ratio)
    reach, _ = clopper_pearson(old.runs, all_runs, tail)
    return Band(metric, low, high if math.isfinite(high) else None, source, old, reach, bounds, is_loose)


# Judging a metric against its band


class Risks(NamedTuple):
    """The chance that one end of an interval is wrong, for each use of an interval."""

    failing: float
    passing: float
    baseline: float

    @classmethod
    def shared_by(cls, checks: int, looks: int) -> "Risks":
        """Divides the job's risk among its checks and looks.

        Any check can fail a job, so all share the risk of that. Each has two bounds, and its baseline two more.
        A job passes only if every check does, so to pass, each may take the whole risk for its two bounds.
        """
        per_bound = _JOB_RISK / (4 * max(checks, 1))
        return cls(per_bound / looks, _JOB_RISK / (2 * looks), per_bound)


class Look(NamedTuple):
    """How far play has come when the checks are judged."""

    runs: int
    has_world_runs: bool  # whether at least the world's own number of runs has been played
    is_last: bool


class Judgement(NamedTuple):
    """What one look makes of one check. `BORDERLINE` means that more runs may yet decide it."""

    verdict: str
    reason: str
    value: float | None = None
    bounds: tuple[float, float] | None = None
    too_high: bool = False  # whether the trouble is at the band's upper edge


def judge(band: Band, seen: SampleStats, extremes: tuple[float, float], look: Look, risks: Risks) -> Judgement:
    """`seen` is what the runs so far show of the band's metric, and `extremes` its least and greatest values."""
    if not seen.runs:
        return _judge_unobserved(band, look, risks)
    if band.allows_no_exception(seen.kind):
        return _judge_never_or_always(band, seen, extremes, look, risks)
    if band.metric == "victory" and band.old_bounds[0] > 0 and not seen.value:
        # However few won before, a level that has become unwinnable is not within any tolerance.
        if (bounds := seen.bounds(risks.failing))[1] < band.old_bounds[0]:
            return Judgement(FAIL, "no run wins any more", seen.value, bounds)
        if not look.is_last:
            return Judgement(BORDERLINE, "no run has won yet")
    return _judge_by_interval(band, seen, look, risks)


def allow_for_learning(judgement: Judgement, band: Band, noise: float) -> Judgement:
    """Takes back a failure that could be only the expert learning differently, which can move a figure by `noise`."""
    if judgement.verdict != FAIL:
        return judgement
    if judgement.bounds is None:  # the expert goes another way, so that no run observes the metric
        is_explained = band.old is not None
    else:
        least = band.old_bounds[0] if band.metric == "victory" and not judgement.value and band.old else band.edges[0]
        is_explained = judgement.bounds[0] - noise <= band.edges[1] and least <= judgement.bounds[1] + noise
    reason = f"{judgement.reason}, but within the noise of learning"
    return judgement._replace(verdict=BORDERLINE, reason=reason) if is_explained else judgement


def _judge_unobserved(band: Band, look: Look, risks: Risks) -> Judgement:
    if not band.old:
        return Judgement(FAIL if look.is_last else BORDERLINE, "no run observed it")
    _, greatest_reach = clopper_pearson(0, look.runs, risks.failing)
    if greatest_reach < band.old_reach:
        return Judgement(FAIL, "no run enters this place any more")
    return Judgement(BORDERLINE, "no run entered this place, but few did before")


def _judge_never_or_always(
    band: Band, seen: SampleStats, extremes: tuple[float, float], look: Look, risks: Risks
) -> Judgement:
    never = band.max == 0
    if (too_high := band.side_crossed(extremes)) is not None:
        reason = "it should never happen" if never else "it should always happen"
        return Judgement(FAIL, reason, seen.value, seen.bounds(risks.failing), too_high)
    reason = f"in {'none' if never else 'all'} of {plural(seen.runs, 'run')}"
    if not look.has_world_runs:
        return Judgement(BORDERLINE, f"{reason}, but the world asks for more", seen.value, seen.bounds(risks.passing))
    return Judgement(PASS, reason, seen.value, seen.bounds(risks.passing))


def _judge_by_interval(band: Band, seen: SampleStats, look: Look, risks: Risks) -> Judgement:
    """Fails if a wide interval is wholly outside the band, and passes if a narrower one is wholly inside it."""
    if band.old:
        # The baseline may have met rare, extreme runs that this sample has not met yet.
        seen = replace(seen, range=max(seen.range, band.old.range))
    slack = 0 if seen.kind.is_share else EPSILON
    least, most = band.edges[0] - slack, band.edges[1] + slack

    wide = seen.bounds(risks.failing)
    if wide[0] > most or wide[1] < least:
        too_high = wide[0] > most
        return Judgement(FAIL, "too high" if too_high else "too low", seen.value, wide, too_high)

    (low, high), reason = seen.bounds(risks.passing), "inside its band"
    is_constant = seen.kind in (MetricKind.AMOUNT, MetricKind.MEAN) and seen.range <= EPSILON
    if is_constant and look.has_world_runs and seen.runs >= MIN_RUNS_FOR_A_MEAN:
        # If a constant stands on an edge, no number of runs would bring its interval inside. So that end is closed.
        low = seen.value if abs(seen.value - band.edges[0]) <= EPSILON else low
        high = seen.value if abs(seen.value - band.edges[1]) <= EPSILON else high
        reason = "the same in every run"
    if least <= low and high <= most:
        return Judgement(PASS, reason, seen.value, (low, high))

    reason = "too near the edge to tell" if seen.runs == look.runs else f"only {plural(seen.runs, 'run')} counted"
    is_nearer_the_top = band.edges[1] - seen.value < seen.value - band.edges[0]
    return Judgement(BORDERLINE, reason, seen.value, wide, is_nearer_the_top)

"""Compares variants with the first of them, run for run.

Which values differ between two worlds.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from pegasus.engine.layout.build import build
from pegasus.engine.layout.codes import OUTCOMES
from pegasus.engine.layout.rows import Array
from pegasus.reporting.wording import Labels
from pegasus.results.metrics import Measure, metrics_of
from pegasus.results.summary import Summary
from pegasus.stats import NO_CHANGE, UNKNOWN, Estimate, MetricKind, Pairing, is_clear, paired, unpaired
from pegasus.tools.study.sampler import Ask, Sampler
from pegasus.tools.study.vary import setting, worked_out
from pegasus.world.model import World
from pegasus.world.names import key
from pegasus.world.nodes import Node
from pegasus.world.paths import unique_names

Verdict = Literal["easier", "harder", "no clear change"]


class Altered(NamedTuple):
    """A value that is not the same in two worlds."""

    path: str
    before: str
    after: str


@dataclass(frozen=True)
class Variant:
    label: str
    summary: Summary
    differences: dict[str, Estimate]  # from the first variant
    unpaired: str | None = None  # why its runs could not be paired with the first's
    altered: tuple[Altered, ...] = ()  # from the first variant, if both worlds are known
    same: bool = False  # as the first, to the engine
    note: str = ""  # of its scenario

    @property
    def verdict(self) -> Verdict:
        victory = self.differences["victory"]
        return "no clear change" if not is_clear(victory) else "easier" if (victory.value or 0) > 0 else "harder"


@dataclass(frozen=True)
class Compared:
    variants: tuple[Variant, ...]
    shares: frozenset[str]
    places: dict[str, str]  # what to call each id
    asked: tuple[str, ...]  # the metrics to show whether they moved or not
    percentiles: tuple[str, ...]  # these are never paired
    overrides: tuple[str, ...] = ()  # of every variant that was played

    def measure(self, name: str) -> Measure:
        return Measure(name, name in self.shares)


_CELLS = 1_000_000  # of runs by metrics, held at once
_PAIRED_METRICS = 5_000  # a huge world has a million, nearly all of one hero in one place


@dataclass
class Entrant:
    """A world to play, or a stored result. A result that cannot be played again has no world, and says why."""

    label: str
    world: World | None
    summary: Summary | None = None
    unplayable: str | None = None


def compare(entrants: Sequence[Entrant], asked: tuple[str, ...], sampler: Sampler) -> Compared:
    fresh = [entrant.world for entrant in entrants if entrant.world and not entrant.summary]
    sampler.expected = sum(world.settings.runs for world in (*fresh, *(each.world for each in entrants)) if world)
    new = iter(list(sampler.summaries(fresh)))
    summaries = [entrant.summary or next(new) for entrant in entrants]
    kinds = {name: metric.kind for each in entrants if each.world for name, metric in metrics_of(each.world).items()}
    shares = frozenset(name for summary in summaries for name in summary.metrics if _is_share(name, kinds))

    first, base = entrants[0], summaries[0]
    reasons = [_why_unpaired(first, base, *other) for other in zip(entrants, summaries, strict=True)]
    worlds = {at: each.world for at, each in enumerate(entrants) if each.world and not reasons[at]}
    rivals = {at: world for at, world in worlds.items() if at and not _alike(worlds[0], world)}
    pairs = _Pairs(worlds[0], rivals, asked, sampler) if rivals else None

    variants = [Variant(first.label, base, {})]
    for at, summary in enumerate(summaries[1:], 1):
        reason, spreads = reasons[at], {}
        if pairs and at in rivals:
            reason = pairs.disagreement(at, (first.label, base), (entrants[at].label, summary))
            spreads = {} if reason else pairs.spreads(at)
        elif not reason and summary.metrics != base.metrics:
            reason = "the same world and dice gave other figures when it was stored"
        same = not reason and at not in rivals
        differences = {
            name: _difference(base.metrics[name], after, same, spreads.get(name), name in shares)
            for name, after in summary.metrics.items()
            if name in base.metrics
        }
        label, world = entrants[at].label, entrants[at].world
        values = altered(first.world, world) if first.world and world else ()
        variants.append(
            Variant(label, summary, differences, reason, values, same, scenario_note(world) if world else "")
        )
    places = {id: name for each in entrants[::-1] if each.world for id, name in Labels(each.world).places.items()}
    percentiles = tuple(name for name in base.metrics if kinds.get(name) is MetricKind.PERCENTILE)
    return Compared(tuple(variants), shares, places, asked, percentiles)


def _difference(before: Estimate, after: Estimate, same: bool, spread: float | None, is_share: bool) -> Estimate:
    if same:
        return UNKNOWN if before.value is None else NO_CHANGE
    return unpaired(before, after) if spread is None else paired(before.value, after.value, spread, is_share)


def _is_share(name: str, kinds: dict[str, MetricKind]) -> bool:
    """By its name, if no world is left to ask."""
    if name in kinds:
        return kinds[name] is MetricKind.SHARE
    return name in OUTCOMES or name.rpartition(".")[2] in ("reached", "ended", "lethality", "survived")


def _why_unpaired(first: Entrant, base: Summary, other: Entrant, summary: Summary) -> str | None:
    if base.seed != summary.seed:
        return f"their seeds differ ({base.seed} and {summary.seed})"
    return first.unplayable or other.unplayable


def _alike(one: World, other: World) -> bool:
    """Whether the engine cannot tell them apart, so that every difference is known to be 0."""
    a, b = build(one), build(other)
    return (
        (one.settings.runs, metrics_of(one), a.strategies) == (other.settings.runs, metrics_of(other), b.strategies)
        and np.array_equal(a.cells, b.cells, equal_nan=True)
        and all(np.array_equal(rows, b.level[name]) for name, rows in a.level.items())
    )


class _Pairs:
    """Plays the first world and its rivals a block of runs at a time."""

    def __init__(self, first: World, rivals: dict[int, World], asked: tuple[str, ...], sampler: Sampler) -> None:
        catalogue = metrics_of(first)
        names = [name for name, metric in catalogue.items() if metric.kind is not MetricKind.PERCENTILE]
        names = sorted(names, key=lambda name: (name not in asked, name.count(".")))[:_PAIRED_METRICS]
        self._names, self._pairings, columns = {}, {}, {}
        for at, world in rivals.items():
            own = metrics_of(world)
            columns[at] = [column for column, name in enumerate(names) if name in own and own[name].quantile is None]
            self._names[at] = tuple(names[column] for column in columns[at])
            self._pairings[at] = Pairing(
                np.array([catalogue[name].kind is MetricKind.SHARE for name in self._names[at]])
            )

        sides = [(first, tuple(names)), *((world, self._names[at]) for at, world in rivals.items())]
        blocks = _blocks(sides, _CELLS // len(names), sampler)
        for before in blocks:
            for at, pairing in self._pairings.items():
                pairing.add(before[:, columns[at]], next(blocks))

    def spreads(self, at: int) -> dict[str, float]:
        return dict(zip(self._names[at], self._pairings[at].spreads().tolist(), strict=True))

    def disagreement(self, at: int, *sides: tuple[str, Summary]) -> str | None:
        """A stored result is paired by playing it again, which is sound only if that gives the stored figures."""
        for (label, summary), means in zip(sides, self._pairings[at].means().tolist(), strict=True):
            for name, mean in zip(self._names[at], means, strict=True):
                stored = summary.metrics.get(name, UNKNOWN).value
                if stored is not None and not math.isclose(stored, mean, rel_tol=1e-6, abs_tol=1e-6):
                    return f"playing {label} again does not give its stored figures"
        return None


def _blocks(sides: Sequence[tuple[World, tuple[str, ...]]], size: int, sampler: Sampler) -> Iterator[Array]:
    """Each side's first block, then each side's second. A side with fewer runs has NaN for the rest."""
    longest = max(world.settings.runs for world, _ in sides)

    def asks() -> Iterator[Ask]:
        for done in range(0, longest, size):
            yield from (Ask(world, names, min(size, world.settings.runs - done), done + 1) for world, names in sides)

    played = sampler.values(ask for ask in asks() if ask.runs > 0)
    for ask in asks():
        block = np.full((min(size, longest - ask.first + 1), len(ask.metrics)), np.nan)
        if ask.runs > 0:
            block[: ask.runs] = next(played)
        yield block


_NOT_PLAYED = ("scenario", "expect")
_NOT_OF_THE_DESIGN = ("id", "note", "format", "runs", "seed", "output", "charts")


def altered(before: World, after: World) -> tuple[Altered, ...]:
    """By path. A tag that only one of them has counts once, whatever it holds."""
    one, other = before.document, after.document
    return (*_values("world", one, other), *_tags(_definitions(one), _definitions(other)))


def scenario_note(world: World) -> str:
    own = (node for node in world.document.all("scenario") if key(node.text("id")) == key(world.origin.scenario))
    return next((node.text("note") for node in own), "")


def _definitions(document: Node) -> dict[str, Node]:
    named = (node for node in document.children if node.tag not in (*_NOT_PLAYED, "when"))
    found = {f"{node.tag}.{node.text('id')}".removesuffix("."): node for node in named}
    return found | _below("world", document.all("when"))


def _below(path: str, children: list[Node]) -> dict[str, Node]:
    return {f"{path}.{name}": child for child, name in unique_names(children).items()}


def _tags(before: dict[str, Node], after: dict[str, Node]) -> Iterator[Altered]:
    for path in before | after:
        one, other = before.get(path), after.get(path)
        if one is None or other is None:
            yield Altered(path, "present" if one else "absent", "present" if other else "absent")
        else:
            yield from _values(path, one, other)
            yield from _tags(_below(path, one.children), _below(path, other.children))


def _values(path: str, one: Node, other: Node) -> Iterator[Altered]:
    for name in one.values | other.values:
        was, now = _text(one, name), _text(other, name)
        if name not in _NOT_OF_THE_DESIGN and setting(was) != setting(now):
            yield Altered(path if one.tag == "param" else f"{path}.{name}", was, now)


def _text(node: Node, name: str) -> str:
    if name not in node.values and "like" in node.values:
        return f"like {node.text('like')}"
    value = node.get(name)
    return worked_out(value.text) if value else "default"

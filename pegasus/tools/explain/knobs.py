"""The numbers of a world that are in play, and how to nudge each.

Ranks a world's numbers by their effect on one metric.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import partial
from typing import NamedTuple

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError, RunError
from pegasus.results.metrics import Measure, Metric, difference, estimate_from_values, metrics_of
from pegasus.results.summary import SampleInfo, Setting
from pegasus.stats import NO_CHANGE, RISK, Estimate, MetricKind, is_clear
from pegasus.tools.study.sampler import Ask, Sampler, played, variant
from pegasus.tools.study.vary import number, setting, written
from pegasus.world import paths
from pegasus.world.formula.parser import parse, tokens
from pegasus.world.formula.tree import Call, Number, Term
from pegasus.world.model import World
from pegasus.world.names import key
from pegasus.world.nodes import Node

_STEP = Decimal("0.1")
_NOT_KNOBS = ("runs", "seed", "max-turns", "max-moves", "rank")
WHOLE = ("count", "battles", "turns", "times", "cooldown")  # these round down, so a tenth less would be a whole one
_CHANCES = ("chance", "share")
_TESTS = ("=", "!=", "<", "<=", ">", ">=", "and", "or", "not")
_MET_IF_NAMED = ("character", "team", "item", "param", "action", "status")
_NEVER_MET = ("place", "scenario", "expect", "metric")
_REMARKS = ("id", "name", "note")


class Knob(NamedTuple):
    """`down` and `up` are whole formulas; `None` where the number cannot go that way."""

    path: str
    now: str
    down: str | None
    up: str | None


def knobs(world: World) -> Iterator[Knob]:
    met, heroes = set(_in_play(world)), {hero.character for hero in world.party}
    for slot in paths.every(world.document):
        # One troll is a number of the design even where no count is written. One knight is not, nor is no defense.
        implied = slot.name == "count" and key(slot.node.text("ref")) not in heroes
        value = slot.node.get(slot.name) if implied else slot.node.values.get(slot.name)
        if slot.node in met and value and slot.name not in _NOT_KNOBS:
            down, up = _nudged(value.text, slot.name)
            if down or up:
                yield Knob(_shortest(world.document, slot.path), value.text, down, up)


def _nudged(text: str, name: str) -> tuple[str | None, str | None]:
    if (value := number(text)) is not None:
        percent = text.endswith("%")
        chance = name in _CHANCES
        whole = name in WHOLE or not (percent or chance or "." in text)
        step = _whole_step(value) if whole else abs(value) * _STEP or _STEP
        down = max(value - step, Decimal(0)) if value >= 0 else value - step
        up = min(value + step, Decimal(1)) if chance else value + step
        return written(down, percent) if down != value else None, written(up, percent) if up != value else None
    term = parse(text)
    if isinstance(term, Call) and term.function == "chance":
        inner = _nudged(text[text.index("(") + 1 : text.rindex(")")].strip(), "chance")
        return inner[0] and f"chance({inner[0]})", inner[1] and f"chance({inner[1]})"
    has_number = any(token.kind in ("number", "percent", "dice") for token in tokens(text))
    if not has_number or (isinstance(term, Call) and term.function in _TESTS):
        return None, None
    mean = None if name in _CHANCES else _whole_mean(term)
    if mean is not None or name in WHOLE:
        step = _whole_step(Decimal(mean or 0))
        return f"({text}) - {step}", f"({text}) + {step}"
    more = f"({text}) * {1 + _STEP}"
    return f"({text}) * {1 - _STEP}", f"min({more}, 1)" if name in _CHANCES else more


def _whole_step(value: Decimal) -> Decimal:
    return max((abs(value) * _STEP).to_integral_value(ROUND_HALF_UP), Decimal(1))


def _whole_mean(term: Term) -> float | None:
    """The mean of a roll such as `2d6 + 3`, which should stay whole when nudged."""
    match term:
        case Number(value) if value % 1 == 0:
            return value
        case Call("dice" | "rand" | "+" | "-" | "*" as function, (left, right)):
            a, b = _whole_mean(left), _whole_mean(right)
            if a is not None and b is not None:
                return {"dice": a * (b + 1) / 2, "rand": (a + b) / 2, "+": a + b, "-": a - b, "*": a * b}[function]
    return None


def _in_play(world: World) -> Iterator[Node]:
    """All that the start leads to or names. It errs towards too much, which only costs time."""
    document = world.document
    unmet: dict[str, list[Node]] = {}
    for node in document.children:
        if node.tag in _MET_IF_NAMED:
            unmet.setdefault(key(node.text("id")), []).append(node)
    places = {key(node.text("id")): node for node in document.all("place")}
    waiting = [node for node in document.children if node.tag not in _MET_IF_NAMED + _NEVER_MET]
    waiting += [places.pop(world.start), *unmet.pop("attack", [])]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.children
        ways = [way.to for way in world.places[key(node.text("id"))].exits] if node.tag == "place" else []
        ways += [key(node.text("to"))] * (node.tag == "go")
        waiting += [places.pop(to) for to in ways if to in places]
        text = key(" ".join(value.text for name, value in node.values.items() if name not in _REMARKS))
        for word in {*re.split(r"[\s,'\"]+", text), *re.split(r"[-+*/^=<>!(),.:\s]+", text)}:
            waiting += unmet.pop(word, [])


def _shortest(document: Node, path: str) -> str:
    """Without its kind, if that still names it. A place keeps its kind, since its id is often a number."""
    kind, _, rest = path.partition(".")
    if kind in ("character", "item", "param"):
        with suppress(paths.PathError):
            if [slot.path for slot in paths.resolve(document, rest)] == [path]:
                return rest
    return path


class Nudge(NamedTuple):
    setting: Setting
    change: Estimate  # from the world as it is


@dataclass(frozen=True)
class Effect:
    """A knob that cannot go one way has its present setting on that side."""

    path: str
    now: Setting
    down: Nudge
    up: Nudge
    change: Estimate  # from `down` to `up`
    clear: bool  # of noise, allowing for the number of knobs
    inert: bool  # no run was any different
    turning: bool  # both nudges clearly move the metric the same way, so `change` understates it

    @property
    def reach(self) -> float:
        return max(abs(it.value or 0) for it in (self.down.change, self.up.change, self.change))


@dataclass(frozen=True)
class Explained:
    played: SampleInfo
    measure: Measure
    figure: Estimate
    effects: tuple[Effect, ...]
    skipped: dict[str, str]  # the overrides that could not be played, and why
    paired: bool


_TESTS_PER_KNOB = 3  # down, up, and from one to the other


def explain(world: World, name: str, sampler: Sampler) -> Explained:
    metric, runs, found = metrics_of(world)[name], world.settings.runs, list(knobs(world))
    overrides = [f"{knob.path}={text}" for knob in found for text in (knob.down, knob.up) if text]
    skipped = {override: cause for override in overrides if (cause := _fault(world, override, name))}
    sampler.expected = runs * (1 + len(overrides) - len(skipped))

    [base] = (values[:, 0] for values in sampler.values([Ask(world, (name,), runs)]))
    figure = estimate_from_values(metric, base)
    if figure.value is None:
        raise PegasusError(f"none of the {runs:,} runs observed {name}, so nothing can be said of it")

    def ask(override: str) -> Ask:
        return Ask(variant(world, [override]), (name,), runs)

    answers = sampler.attempts([partial(ask, override) for override in overrides if override not in skipped])

    def sides(knob: Knob) -> Iterator[tuple[str, Array]]:
        for text in knob.down, knob.up:
            override = f"{knob.path}={text}"
            answer = None if text is None or override in skipped else next(answers)
            if isinstance(answer, RunError):
                skipped[override] = f"{answer.problem.message} (in run {answer.run})"
            elif answer is not None and np.isnan(answer).all():
                skipped[override] = f"no run observed {name}"
            elif text and answer is not None:
                yield text, answer[:, 0]
                continue
            yield knob.now, base

    risk = RISK / (_TESTS_PER_KNOB * max(len(found), 1))
    effects = [effect for knob in found if (effect := _effect(knob, metric, risk, base, *sides(knob)))]
    effects.sort(key=lambda effect: (-abs(effect.change.value or 0), effect.inert))
    measure = Measure(name, metric.kind is MetricKind.SHARE)
    return Explained(played(world), measure, figure, tuple(effects), skipped, metric.kind is not MetricKind.PERCENTILE)


def _fault(world: World, override: str, name: str) -> str | None:
    try:
        return None if name in metrics_of(variant(world, [override])) else f"it has no metric {name}"
    except PegasusError as error:
        return str(error).partition(" is invalid: ")[2]


def _effect(
    knob: Knob, metric: Metric, risk: float, base: Array, down: tuple[str, Array], up: tuple[str, Array]
) -> Effect | None:
    if down[1] is up[1]:
        return None
    steps = [(base, down[1]), (base, up[1]), (down[1], up[1])]
    lower, higher, change = (NO_CHANGE if a is b else difference(metric, a, b) for a, b in steps)
    clear = [is_clear(difference(metric, a, b, risk)) for a, b in steps]
    return Effect(
        knob.path,
        setting(knob.now),
        Nudge(setting(down[0]), lower),
        Nudge(setting(up[0]), higher),
        change,
        clear=any(clear),
        inert=all(np.array_equal(base, side[1], equal_nan=True) for side in (down, up)),
        turning=all(clear[:2]) and (lower.value or 0) * (higher.value or 0) > 0,
    )

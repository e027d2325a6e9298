"""Reads which charts to draw, from the flags or the world. `validate` uses this, so it imports nothing slow."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from pegasus.errors import PegasusError, Problem, WorldError
from pegasus.world.model import World
from pegasus.world.names import keyword, suggest

Names: TypeAlias = str | Iterable[str]

NAMES = (
    "map",
    "outcomes",
    "endings",
    "endings-pie",
    "means",
    "box",
    "scatter",
    "timeline",
    "time",
    "attempts",
    "gold",
    "turns",
    "length",
    "damage",
    "route",
    "routes",
    "victory-by-route",
    "victory-by-item",
)
FOR_EACH_ATTRIBUTE = ("means", "box", "scatter", "timeline")
DEFAULT: tuple[str, ...] = NAMES  # for a world without a `charts` setting


@dataclass(frozen=True)
class ChartOptions:
    charts: tuple[str, ...] = ()
    attributes: tuple[str, ...] | None = None  # `None` stands for life and the attributes that vary
    svg: bool = False
    named: bool = True  # if nobody named the charts, those that would say nothing are left out


def choose(world: World, charts: Names | bool | None, attributes: Names | None, svg: bool) -> ChartOptions:
    """Checks the names of the charts and attributes. If `charts` is `None`, the world's setting decides."""
    if charts is None and (found := setting_problems(world)):
        raise WorldError(found)
    named = charts is not None or world.settings.charts is not None
    if charts is None:
        charts = DEFAULT if world.settings.charts is None else world.settings.charts
    return ChartOptions(
        parse_charts(charts),
        None if attributes is None else _parse_names(attributes, world.attributes, "--attributes", "attribute"),
        svg,
        named,
    )


def parse_charts(charts: Names | bool) -> tuple[str, ...]:
    """The charts that these names stand for. `True` stands for all of them, and `False` for none."""
    if isinstance(charts, bool):
        return NAMES if charts else ()
    return _parse_names(charts, NAMES, "--charts", "chart")


def setting_problems(world: World) -> list[Problem]:
    """A problem for each name in the world's `charts` setting that is not a chart."""
    value = world.written_settings["charts"]
    known = (*NAMES, "all", "none")
    return world.secrets.conceal(
        Problem(value.source.file, value.source.line, "unknown-chart", f"{value}: {_unknown(name, NAMES, 'chart')}")
        for name in _split_names(world.settings.charts or ())
        if keyword(name) not in known
    )


def default_for_stored(world: World) -> bool | None:
    """The `charts` to `choose` for a stored result when the user names none.

    A stored world cannot be edited, so an unknown name in its setting must not be an error. Every chart is drawn then.
    """
    if found := setting_problems(world):
        logging.getLogger(__name__).warning("%s\nEvery chart is drawn.", found[0])
        return True
    return None


def _parse_names(given: Names, valid: tuple[str, ...], flag: str, kind: str) -> tuple[str, ...]:
    """The valid names that were given, in the order of `valid`. `flag` and `kind` word the error for any other."""
    known = {"all": list(valid), "none": []} | {keyword(name): [name] for name in valid}
    wanted = set()
    for name in _split_names(given):
        if keyword(name) not in known:
            raise PegasusError(f"{flag}: {_unknown(name, valid, kind)}")
        wanted.update(known[keyword(name)])
    return tuple(name for name in valid if name in wanted)


def _split_names(given: Names) -> list[str]:
    return " ".join([given] if isinstance(given, str) else given).replace(",", " ").split()


def _unknown(name: str, valid: tuple[str, ...], kind: str) -> str:
    return f"there is no {kind} '{name}'{suggest(name, valid)}"

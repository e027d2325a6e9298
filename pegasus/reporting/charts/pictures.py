"""Finished charts, as image files in memory. A page can hold these without importing matplotlib."""

import logging
import math
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

_LEAST_TEXT = 11  # pixels


@dataclass(frozen=True)
class Picture:
    name: str  # the file's name, without its suffix
    alt: str  # what it shows, for a reader who cannot see it
    svg: bool
    inches: tuple[float, float]
    smallest_text: float  # in points
    content: bytes = field(repr=False)

    @property
    def least_width(self) -> int:
        """The fewest pixels across at which a page may show it, if all its text is to be readable."""
        return math.ceil(self.inches[0] * 72 * _LEAST_TEXT / self.smallest_text)

    @property
    def file(self) -> str:
        return f"{self.name}.{'svg' if self.svg else 'png'}"

    @property
    def uri(self) -> str:
        return f"data:image/{'svg+xml' if self.svg else 'png'};base64,{b64encode(self.content).decode()}"

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        (folder / self.file).write_bytes(self.content)


@dataclass(frozen=True)
class Chart:
    """A picture in a result's report."""

    kind: str  # the name that --charts knows it by
    attribute: str | None  # set if this kind is drawn once for each attribute
    picture: Picture
    caption: str


class Order(NamedTuple):
    """A chart that is to be drawn."""

    kind: str
    attribute: str | None
    name: str  # of its file
    svg: bool


class Undrawn(NamedTuple):
    reason: str  # the page prints this
    error: str = ""  # what went wrong, unless there was merely nothing to draw


@cache
def warn_once(notice: str) -> None:
    """Both of the processes that draw may find the same thing to warn of."""
    logging.getLogger(__name__).warning(notice)


@dataclass(frozen=True)
class Gallery:
    """All the charts of a result's report."""

    charts: list[Chart] = field(default_factory=list)
    missing: dict[str, list[str]] = field(default_factory=dict)  # for each reason, the charts left undrawn
    left_out: dict[str, list[str]] = field(default_factory=dict)  # the same, for those that would say nothing

    def select(self, *kinds: str, attributes: Sequence[str | None] = (None,)) -> list[Chart]:
        """The charts of these kinds that were drawn, in the order asked for."""
        drawn = {(chart.kind, chart.attribute): chart for chart in self.charts}
        return [drawn[kind, each] for kind in kinds for each in attributes if (kind, each) in drawn]

    def attributes(self, *kinds: str) -> list[str]:
        """The attributes that have a chart of one of these kinds."""
        return list(dict.fromkeys(chart.attribute for chart in self.charts if chart.attribute and chart.kind in kinds))

"""The colours of every chart and page: Okabe and Ito's, which stay apart under each kind of colour blindness.

A finished chart. Pages use it without loading matplotlib.
"""

from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path

BLUE, VERMILION, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
PURPLE, SKY, YELLOW, BLACK = "#cc79a7", "#56b4e9", "#f0e442", "#000000"
INK, MUTED, GREY, FAINT = "#1d2430", "#5b6573", "#9aa3af", "#e6e9ee"

OUTCOMES = {"victory": BLUE, "defeat": VERMILION, "stuck": ORANGE, "stalemate": PURPLE, "lost": MUTED}
LETHALITY = ("#fff4e6", ORANGE, VERMILION, "#6b2400")  # darker at each step, so it also reads in grey

# The colours of victory and defeat come late, so that a usual party shares none with an outcome.
_SERIES = (GREEN, PURPLE, SKY, ORANGE, BLACK, BLUE, VERMILION, "#b5a800")  # a yellow that shows on white
_MARKERS = "os^DvPX*h"


def colour(index: int) -> str:
    """Of the party's nth hero, or of any nth series."""
    return _SERIES[index % len(_SERIES)]


def marker(index: int) -> str:
    """There is one more of these than of colours, so no pair of the two comes round again for 72 series."""
    return _MARKERS[index % len(_MARKERS)]


@dataclass(frozen=True)
class Picture:
    name: str  # its file's stem
    alt: str  # what it shows, for a reader who cannot see it
    svg: bool
    inches: tuple[float, float]
    content: bytes = field(repr=False)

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
    """One of a result's pictures."""

    kind: str  # its name for --charts
    attribute: str | None
    picture: Picture
    caption: str


@dataclass(frozen=True)
class Gallery:
    charts: list[Chart] = field(default_factory=list)
    missing: dict[str, list[str]] = field(default_factory=dict)  # what was not drawn, by the reason

    def of(self, *kinds: str, attribute: str | None = None) -> list[Chart]:
        return [chart for kind in kinds for chart in self.charts if (chart.kind, chart.attribute) == (kind, attribute)]

    @property
    def attributes(self) -> list[str]:
        return list(dict.fromkeys(chart.attribute for chart in self.charts if chart.attribute))

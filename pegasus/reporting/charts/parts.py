"""What several of a result's charts are built from."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from pegasus.engine.layout.rows import Array
from pegasus.reporting import pictures
from pegasus.reporting.charts import canvas
from pegasus.reporting.stored import Stored

LABEL = 9  # points
PLACES = 12
_TICKS, _LEVELS = 16, 40


class Drawn(NamedTuple):
    figure: Figure
    alt: str
    caption: str = ""


class NothingToDraw(Exception):
    """The message says why."""


def needs_records(stored: Stored) -> None:
    if not stored.sampled:
        raise NothingToDraw("no run was recorded; run again without --record 0")


def telling_places(stored: Stored) -> tuple[list[str], str]:
    """The places that get a column each, and what to say if some do not."""
    if len(stored.reached) <= _TICKS:
        return stored.reached, ""

    def weight(id: str) -> tuple[float, float]:
        reached = stored.summary.value(f"place.{id}.reached")
        lethality, turns = (stored.summary.value(f"place.{id}.{measure}") for measure in ("lethality", "turns"))
        return -lethality * reached, -turns * reached

    chosen = set(sorted(stored.reached, key=weight)[:PLACES])
    return [id for id in stored.reached if id in chosen], f"; the {PLACES} hardest of {len(stored.reached):,} places"


def columns(figure: Figure, axes: Axes, names: Sequence[str]) -> None:
    """Names the columns at 0, 1, 2...: level where they fit, else slanted, and only some where there are many."""
    width = figure.get_figwidth()
    shown = spaced(len(names), round(_TICKS * width / canvas.WIDTH))
    room = (width - 0.9) / len(shown) - 0.08
    level = [_level(names[at], room) for at in shown]
    if all(level):
        axes.set_xticks(shown, [label or "" for label in level])
    else:
        slanted = [canvas.fit(names[at], 1.6, LABEL) for at in shown]
        axes.set_xticks(shown, slanted, rotation=40, ha="right", rotation_mode="anchor")
        canvas.grow(figure, 0.5 * max(canvas.inches(name, LABEL) for name in slanted))
    axes.set_xlim(-0.5 - len(names) / 100, len(names) - 0.5 + len(names) / 100)
    axes.grid(axis="y")


def _level(name: str, room: float) -> str | None:
    lines = canvas.wrap(name, room, LABEL, 3)
    return "\n".join(lines) if " ".join(lines) == " ".join(name.split()) else None


def spaced(count: int, most: int) -> list[int]:
    return list(range(0, count, math.ceil(count / most)))


def rows(axes: Axes, names: Sequence[str], at: Sequence[int] | None = None) -> None:
    """Names the rows, from the top."""
    at = range(len(names)) if at is None else at
    axes.set_yticks(at, [canvas.fit(names[row], 1.9, LABEL) for row in at])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.grid(axis="x")


def tall(count: float, each: float = 0.3) -> float:
    return max(2.4, 1.5 + count * each)


def amounts(axis: Any, whole: bool = False, ticks: int = 5) -> None:
    axis.set_major_locator(MaxNLocator(ticks, integer=whole, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(float(value), 14) + 0:,.10g}"))


def legend(figure: Figure, entries: Sequence[tuple[str, str, str]]) -> None:
    """Below the chart. Each entry is a name, a colour and a marker."""
    names = [canvas.fit(name, 2.4, LABEL) for name, _, _ in entries]
    marks = [Line2D([], [], color=colour, marker=marker, linestyle="", markersize=7) for _, colour, marker in entries]
    across = int((figure.get_figwidth() - 0.3) / (max(canvas.inches(name, LABEL) for name in names) + 0.45))
    across = math.ceil(len(names) / math.ceil(len(names) / max(1, across)))
    canvas.grow(figure, 0.19 * (math.ceil(len(names) / across) - 1))
    figure.legend(marks, names, loc="outside lower center", ncols=across, handletextpad=0.1, columnspacing=1)


def dots(axes: Axes, values: Array, at: Array, room: float, colours: Sequence[str]) -> None:
    """A column of dots for each column of `values`. A dot's area is the share of the column's runs with its value."""
    seen = values[~np.isnan(values)]
    low, step = seen.min(), np.ptp(seen) / _LEVELS
    if (seen % 1 == 0).all():
        step = math.ceil(step)
    found = []
    for column in values.T:
        # Near values share a dot, at their mean. The lowest keeps its own: no life is not the same as little.
        column = column[~np.isnan(column)]
        level = np.ceil((column - low) / (step or 1)).astype(int)
        counts, sums = np.bincount(level), np.bincount(level, column)
        found.append((sums[counts > 0] / counts[counts > 0], counts[counts > 0]))
    sizes = [len(levels) for levels, _ in found]
    shares = np.concatenate([counts / counts.sum() for _, counts in found])
    widest = min(room * 72, 17)
    axes.scatter(
        np.repeat(at, sizes),
        np.concatenate([levels for levels, _ in found]),
        np.maximum(shares / shares.max() * widest**2, 1.5),
        np.repeat(colours, sizes).tolist(),
        alpha=0.65,
        linewidths=0,
    )
    axes.margins(y=0.08)


def beside(axes: Axes, x: float, y: float, text: str) -> None:
    """A figure at the end of a bar."""
    axes.annotate(text, (x, y), (4, 0), textcoords="offset points", va="center", size=LABEL, color=pictures.INK)

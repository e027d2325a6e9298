"""The parts that several charts are built from: labelled rows and columns, legends, dots and error bars."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from pegasus.engine.layout.rows import Array
from pegasus.reporting import danger, palette
from pegasus.reporting.charts import canvas
from pegasus.reporting.reader import ResultReader
from pegasus.stats import Estimate

LABEL_SIZE = 9  # points
MAX_PLACES = 12  # a chart with no room for every place shows this many
_MAX_COLUMNS = 16  # the most columns that can be named across a chart of the usual width
_DOT_LEVELS = 40  # a column of dots divides the range of values into this many steps


class Drawing(NamedTuple):
    """What a chart's function returns: the figure, its description for a reader who cannot see it, and a caption."""

    figure: Figure
    alt: str
    caption: str = ""


class NothingToDraw(Exception):
    """The result has nothing for this chart to show. The message says why, and the page prints it."""


def require_sample(result: ResultReader) -> None:
    if not result.sample_size:
        raise NothingToDraw("no run was recorded; --record sets how many are")


def hardest_places(result: ResultReader) -> tuple[list[str], str]:
    """The places that get a column each, and a note for the subtitle if the easier ones had to be left out."""
    if len(result.reached_places) <= _MAX_COLUMNS:
        return result.reached_places, ""

    def rank(id: str) -> tuple[float, float]:
        reached, turns = (result.summary.value(f"place.{id}.{measure}") for measure in ("reached", "turns"))
        found = danger.by_place(result).get(id)
        return -(found.share if found else 0) * reached, -turns * reached

    chosen = set(sorted(result.reached_places, key=rank)[:MAX_PLACES])
    note = f"; the {MAX_PLACES} hardest of {len(result.reached_places):,} places"
    return [id for id in result.reached_places if id in chosen], note


def label_columns(figure: Figure, axes: Axes, names: Sequence[str]) -> None:
    """Names the columns at 0, 1, 2 and so on. Names are slanted if they do not fit, and some skipped if too many."""
    width = figure.get_figwidth()
    shown = evenly_spaced(len(names), round(_MAX_COLUMNS * width / canvas.WIDTH))
    room = (width - 0.9) / len(shown) - 0.08
    wrapped = [_wrap_uncut(names[at], room) for at in shown]
    if all(wrapped):
        axes.set_xticks(shown, [label or "" for label in wrapped])
    else:
        slanted = [canvas.fit_text(names[at], 1.6, LABEL_SIZE) for at in shown]
        axes.set_xticks(shown, slanted, rotation=40, ha="right", rotation_mode="anchor")
        canvas.add_height(figure, 0.5 * max(canvas.text_width(name, LABEL_SIZE) for name in slanted))
    axes.set_xlim(-0.5 - len(names) / 100, len(names) - 0.5 + len(names) / 100)
    axes.grid(axis="y")


def _wrap_uncut(name: str, room: float) -> str | None:
    """The name on up to three lines, or `None` if it would have to be cut."""
    lines = canvas.wrap_text(name, room, LABEL_SIZE, 3)
    return "\n".join(lines) if " ".join(lines) == " ".join(name.split()) else None


def evenly_spaced(count: int, most: int) -> list[int]:
    """At most `most` of the positions from 0 up to `count`, at equal steps."""
    return list(range(0, count, math.ceil(count / most)))


def label_rows(
    axes: Axes, names: Sequence[str], at: Sequence[int] | None = None, *, room: float = 1.9, spines: bool = False
) -> None:
    """Names the rows from the top down: all of them, or only those `at` some positions.

    Each name is cut to `room` inches. The lines along the two axes are hidden, unless `spines` is true.
    """
    at = range(len(names)) if at is None else at
    axes.set_yticks(at, [canvas.fit_text(names[row], room, LABEL_SIZE) for row in at])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.spines[["left", "bottom"]].set_visible(spines)
    axes.grid(axis="x")


def height_for_rows(count: float, each: float = 0.3) -> float:
    return max(2.4, 1.5 + count * each)


def format_as_amounts(axis: Any, whole: bool = False, ticks: int = 5) -> None:
    axis.set_major_locator(MaxNLocator(ticks, integer=whole, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(float(value), 14) + 0:,.10g}"))


def add_legend(figure: Figure, entries: Sequence[tuple[str, str, str]]) -> None:
    """Adds a legend below the chart. Each entry is a name, a colour and a marker."""
    names = [canvas.fit_text(name, 2.4, LABEL_SIZE) for name, _, _ in entries]
    marks = [Line2D([], [], color=colour, marker=marker, linestyle="", markersize=7) for _, colour, marker in entries]
    across = int((figure.get_figwidth() - 0.3) / (max(canvas.text_width(name, LABEL_SIZE) for name in names) + 0.45))
    across = math.ceil(len(names) / math.ceil(len(names) / max(1, across)))  # this evens out the rows
    canvas.add_height(figure, 0.19 * (math.ceil(len(names) / across) - 1))
    figure.legend(marks, names, loc="outside lower center", ncols=across, handletextpad=0.1, columnspacing=1)


def draw_dots(axes: Axes, values: Array, at: Array, room: float, colours: Sequence[str]) -> None:
    """Draws each column of `values` as dots up to `room` inches wide, whose areas are their shares of its runs."""
    seen = values[~np.isnan(values)]
    low, step = seen.min(), np.ptp(seen) / _DOT_LEVELS
    if (seen % 1 == 0).all():
        step = math.ceil(step)
    dots = []
    for column in values.T:
        # Near values share a dot, at their mean. The lowest value keeps its own dot, so that dead heroes show.
        column = column[~np.isnan(column)]
        level = np.ceil((column - low) / (step or 1)).astype(int)
        counts, sums = np.bincount(level), np.bincount(level, column)
        dots.append((sums[counts > 0] / counts[counts > 0], counts[counts > 0]))
    sizes = [len(levels) for levels, _ in dots]
    shares = np.concatenate([counts / counts.sum() for _, counts in dots])
    widest = min(room * 72, 17)
    axes.scatter(
        np.repeat(at, sizes),
        np.concatenate([levels for levels, _ in dots]),
        np.maximum(shares / shares.max() * widest**2, 1.5),
        np.repeat(colours, sizes).tolist(),
        alpha=0.65,
        linewidths=0,
    )
    axes.margins(y=0.08)


def label_bar(axes: Axes, x: float, y: float, text: str) -> None:
    """Writes the text just past the end of a bar."""
    axes.annotate(text, (x, y), (4, 0), textcoords="offset points", va="center", size=LABEL_SIZE, color=palette.INK)


def error_bars(estimates: Sequence[Estimate]) -> tuple[list[float], list[list[float]]]:
    """The values, and how far the intervals reach below and above them, as matplotlib's `xerr` takes it."""
    value, low, high = np.array(estimates, float).T
    return value.tolist(), np.maximum([value - low, high - value], 0).tolist()

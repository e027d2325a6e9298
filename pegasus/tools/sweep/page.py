"""A sweep as a curve with its band, or as a heat map."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pegasus.engine.layout.rows import Array
from pegasus.reporting import html, pictures
from pegasus.reporting.charts import canvas
from pegasus.reporting.pictures import Picture
from pegasus.reporting.study import figure as written
from pegasus.reporting.study import how_played
from pegasus.reporting.wording import plural
from pegasus.results.metrics import Measure
from pegasus.tools.study.page import Page
from pegasus.tools.sweep import screen
from pegasus.tools.sweep.grid import Swept
from pegasus.tools.sweep.screen import column, margin

_ROWS = 500


def of_sweep(found: Swept) -> Page:
    names = [*found.axes, *(it for values in found.axes.values() for it in values), *(it.name for it in found.measures)]
    with canvas.style(names):
        pictures = [draw(found, at) for at in range(len(found.measures))]
    rows = screen.table(found, _ROWS)
    page = html.render(
        "tools/sweep/page.html",
        world=found.played.world,
        played=how_played(found.played),
        rows=rows,
        paths=range(len(found.axes)),
        notes=screen.left_out(found, len(rows) - 1),
        pictures=pictures,
    )
    return page, pictures


_TICKS, _MARKED = 12, 40


def draw(found: Swept, at: int) -> Picture:
    """A path with one value is left out. Past two paths, each row of the map is a combination of all but the last."""
    measure, figures = found.measures[at], found.figures[:, at]
    paths = {column(label): values for label, values in found.axes.items()}
    paths = {label: values for label, values in paths.items() if len(values) > 1} or dict([paths.popitem()])
    title, covers = (
        f"{measure.name} by {(' and ' if len(paths) == 2 else ', ').join(paths)}",
        f"{plural(found.played.runs, 'run')} of each variant",
    )
    *others, (label, values) = paths.items()
    if others:
        rows = [", ".join(point) for point in product(*(its for _, its in others))]
        figure, axes = canvas.chart(title, covers + margin(found, at), min(max(1.6 + 0.4 * len(rows), 3.2), 6))
        _heat_map(figure, axes, measure, figures[:, 0].reshape(len(rows), len(values)))
        _name(axes.xaxis, label, values, min(_TICKS, max(60 // max(map(len, values)), 4)), 4.4 / min(len(values), 4))
        _name(axes.yaxis, ", ".join(name for name, _ in others), rows, 2 * _TICKS, 1.8)
    else:
        figure, axes = canvas.chart(title, f"{covers}, with 95% intervals")
        _curve(axes, measure, label, values, figures)
    least, most = (_known(measure, pick.reduce(figures[:, 0])) for pick in (np.fmin, np.fmax))
    return canvas.finish(figure, f"sweep-{at + 1}" if at else "sweep", f"{title}: from {least} to {most}.")


def _known(measure: Measure, value: float) -> str:
    return written(measure, None if math.isnan(value) else float(value))


def _curve(axes: Axes, measure: Measure, label: str, values: Sequence[str], figures: Array) -> None:
    value, low, high = figures.T
    places = _numbers(values)
    if places is None:  # keywords have no order, so nothing joins them
        reach = np.maximum([value - low, high - value], 0)
        bars = axes.barh(range(len(values)), value, 0.6, xerr=reach, color=pictures.BLUE)
        if len(values) <= _TICKS:
            axes.bar_label(bars, [_known(measure, each) for each in value], padding=5, size=9)
            axes.margins(x=0.14)
        _name(axes.yaxis, label, values, 2 * _TICKS, 2.2)
        axes.invert_yaxis()
    else:
        order = np.argsort(places)
        axes.fill_between(places[order], low[order], high[order], color=pictures.BLUE, alpha=0.2, lw=0)
        axes.plot(places[order], value[order], "o-" if len(values) <= _MARKED else "-", color=pictures.BLUE, ms=4)
        axes.set_xlabel(canvas.fit(label, 5, 9))
        axes.xaxis.set_major_locator(MaxNLocator(integer=bool(np.all(places % 1 == 0)), steps=[1, 2, 5, 10]))
        if values[0].endswith("%"):
            canvas.as_percent(axes.xaxis)
    axis = axes.xaxis if places is None else axes.yaxis
    axis.grid()
    if measure.is_share:
        canvas.as_percent(axis)


def _numbers(values: Sequence[str]) -> Array | None:
    with suppress(ValueError):
        numbers = np.array([float(text.rstrip("%")) / (100 if text.endswith("%") else 1) for text in values])
        return numbers if np.isfinite(numbers).all() else None
    return None


def _heat_map(figure: Figure, axes: Axes, measure: Measure, values: Array) -> None:
    image = axes.imshow(values, "cividis", aspect="auto", origin="lower", interpolation="nearest")
    scale = figure.colorbar(image)
    scale.ax.spines[:].set_visible(False)
    axes.spines[:].set_visible(False)
    if measure.is_share:
        canvas.as_percent(scale.ax.yaxis)
    if values.shape[0] <= 16 and values.shape[1] <= 10:
        dark_below = np.interp(0.55, (0, 1), image.get_clim())
        for (row, at), value in np.ndenumerate(values):
            ink = "white" if value < dark_below else "black"
            axes.text(at, row, _known(measure, value), ha="center", va="center", size=canvas.SMALL, color=ink)


def _name(axis: Axis, label: str, values: Sequence[str], ticks: int, room: float) -> None:
    every = math.ceil(len(values) / ticks)
    axis.set_ticks(range(0, len(values), every), [canvas.fit(text, room, 9) for text in values[::every]])
    axis.set_label_text(canvas.fit(label, 5 if axis is axis.axes.xaxis else 2.2, 9))

"""The page of `sweep`, with a chart for each metric: curves or bars for one path, and a heat map for more."""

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
from pegasus.reporting import html, palette
from pegasus.reporting.charts import canvas
from pegasus.reporting.charts.parts import add_legend
from pegasus.reporting.charts.pictures import Picture
from pegasus.reporting.study import describe_sample, format_value
from pegasus.reporting.wording import name_list, plural
from pegasus.results.metrics import Measure
from pegasus.tools.study import Page
from pegasus.tools.sweep import screen
from pegasus.tools.sweep.grid import SweepData

_MAX_ROWS = 500  # of the table
_MAX_TICKS = 12  # along the bottom of a chart; twice as many fit down its side
_MAX_MARKERS = 40  # a curve with more points is drawn as a plain line


def render(sweep: SweepData) -> Page:
    texts = [*(path for path, _ in sweep.columns), *(measure.name for measure in sweep.measures)]
    with canvas.style([*map(sweep.places.beside, texts), *(value for _, values in sweep.columns for value in values)]):
        charts = [_draw_metric(sweep, metric) for metric in range(len(sweep.measures))]
    rows = screen.variant_table(sweep, _MAX_ROWS)
    page = html.render(
        "tools/sweep/page.html",
        world=sweep.sample.world,
        subtitle=describe_sample(sweep.sample),
        rows=rows,
        paths=range(len(sweep.columns)),
        notes=[*screen.omission_notes(sweep, len(rows) - 1), *sweep.notes],
        pictures=charts,
    )
    return page, charts


def _draw_metric(sweep: SweepData, metric: int) -> Picture:
    """Paths with a single value are left out. A heat map has the last path across, and the others' combinations up.

    Each scenario has a curve of its own, or else its own bars or rows.
    """
    measure, figures = sweep.measures[metric], sweep.figures[:, metric]
    paths = [(sweep.places.instead(path), values) for path, values in sweep.columns[-len(sweep.axes) :]]
    *others, (label, values) = [(path, values) for path, values in paths if len(values) > 1] or paths[-1:]
    title = f"{sweep.places.instead(measure.name)} by {name_list([*(path for path, _ in others), label])}"
    subtitle = f"{plural(sweep.sample.runs, 'run')} of each variant"
    scenarios = sweep.columns[: -len(sweep.axes)]
    if others:
        others = [*scenarios, *others]
        rows = [", ".join(combination) for combination in product(*(each for _, each in others))]
        height = min(max(1.6 + 0.4 * len(rows), 3.2), 6)
        figure, axes = canvas.new_chart(title, subtitle + screen.margin_note(sweep, metric), height)
        _draw_heat_map(figure, axes, measure, figures[:, 0].reshape(len(rows), len(values)))
        ticks = min(_MAX_TICKS, max(60 // max(map(len, values)), 4))
        _label_axis(axes.xaxis, label, values, ticks, 4.4 / min(len(values), 4))
        _label_axis(axes.yaxis, ", ".join(path for path, _ in others), rows, 2 * _MAX_TICKS, 1.8)
    else:
        figure, axes = canvas.new_chart(title, f"{subtitle}, with 95% intervals")
        positions = _as_numbers(values)
        if positions is None:
            names = [", ".join(each) for each in product(sweep.scenarios, values)] if scenarios else values
            _draw_bars(axes, measure, label, names, figures)
        else:
            _draw_curves(figure, axes, sweep.scenarios, positions, figures)
            axes.set_xlabel(canvas.fit_text(label, 5, 9))
            if values[0].endswith("%"):
                canvas.format_as_percent(axes.xaxis)
        metric_axis = axes.xaxis if positions is None else axes.yaxis
        metric_axis.grid()
        if measure.is_share:
            canvas.format_as_percent(metric_axis)
    least, most = (_format(measure, pick.reduce(figures[:, 0])) for pick in (np.fmin, np.fmax))
    return canvas.to_picture(figure, f"sweep-{metric + 1}" if metric else "sweep", f"{title}: from {least} to {most}.")


def _as_numbers(values: Sequence[str]) -> Array | None:
    """The values as positions on an axis, or `None` if any is a keyword or a formula."""
    with suppress(ValueError):
        numbers = np.array([float(text.rstrip("%")) / (100 if text.endswith("%") else 1) for text in values])
        return numbers if np.isfinite(numbers).all() else None
    return None


def _draw_curves(figure: Figure, axes: Axes, scenarios: Sequence[str], positions: Array, figures: Array) -> None:
    order, legend = np.argsort(positions), []
    for at, (scenario, own) in enumerate(zip(scenarios, np.split(figures, len(scenarios)), strict=True)):
        colour, marker = (palette.colour(at), palette.marker(at)) if len(scenarios) > 1 else (palette.BLUE, "o")
        value, low, high = own[order].T
        axes.fill_between(positions[order], low, high, color=colour, alpha=0.2, lw=0)
        axes.plot(positions[order], value, marker=marker if len(positions) <= _MAX_MARKERS else "", color=colour, ms=4)
        legend.append((scenario, colour, marker))
    axes.xaxis.set_major_locator(MaxNLocator(integer=bool(np.all(positions % 1 == 0)), steps=[1, 2, 5, 10]))
    if len(scenarios) > 1:
        add_legend(figure, legend)


def _draw_bars(axes: Axes, measure: Measure, label: str, values: Sequence[str], figures: Array) -> None:
    """Keywords and formulas have no order, so no line joins them."""
    value, low, high = figures.T
    errors = np.maximum([value - low, high - value], 0)
    bars = axes.barh(range(len(values)), value, 0.6, xerr=errors, color=palette.BLUE)
    if len(values) <= _MAX_TICKS:
        axes.bar_label(bars, [_format(measure, each) for each in value], padding=5, size=9)
        axes.margins(x=0.14)
    _label_axis(axes.yaxis, label, values, 2 * _MAX_TICKS, 2.2)
    axes.invert_yaxis()


def _draw_heat_map(figure: Figure, axes: Axes, measure: Measure, values: Array) -> None:
    image = axes.imshow(values, "cividis", aspect="auto", origin="lower", interpolation="nearest")
    scale = figure.colorbar(image)
    scale.ax.spines[:].set_visible(False)
    axes.spines[:].set_visible(False)
    if measure.is_share:
        canvas.format_as_percent(scale.ax.yaxis)
    if values.shape[0] <= 16 and values.shape[1] <= 10:  # the cells are large enough to hold their figures
        dark_below = np.interp(0.55, (0, 1), image.get_clim())
        for (row, column), value in np.ndenumerate(values):
            ink = "white" if value < dark_below else "black"
            axes.text(column, row, _format(measure, value), ha="center", va="center", size=canvas.SMALL, color=ink)


def _label_axis(axis: Axis, label: str, values: Sequence[str], max_ticks: int, inches: float) -> None:
    stride = math.ceil(len(values) / max_ticks)
    axis.set_ticks(range(0, len(values), stride), [canvas.fit_text(text, inches, 9) for text in values[::stride]])
    axis.set_label_text(canvas.fit_text(label, 5 if axis is axis.axes.xaxis else 2.2, 9))


def _format(measure: Measure, value: float) -> str:
    return format_value(measure, None if math.isnan(value) else float(value))

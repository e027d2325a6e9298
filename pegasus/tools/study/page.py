"""What the studies' pages and charts share. It imports matplotlib, so it is loaded only when a page is wanted."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from pegasus.reporting.charts import canvas
from pegasus.reporting.charts.pictures import Picture
from pegasus.stats import Estimate

Page = tuple[bytes, list[Picture]]  # the HTML, and the charts in it


def error_bars(estimates: Sequence[Estimate]) -> tuple[list[float], list[list[float]]]:
    """The values, and how far the intervals reach below and above them, as matplotlib's `xerr` takes it."""
    value, low, high = np.array(estimates, float).T
    return value.tolist(), np.maximum([value - low, high - value], 0).tolist()


def label_rows(axes: Axes, labels: Sequence[str], inches: float) -> None:
    """Names the rows of a horizontal chart from the top down, with labels cut to that width."""
    axes.set_yticks(range(len(labels)), [canvas.fit_text(label, inches, 9) for label in labels])
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.grid(axis="x")

"""Each command's page, and the pictures in it.

The charts of `compare`, `explain` and `tune`.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from pegasus.reporting.charts import canvas
from pegasus.reporting.pictures import Picture
from pegasus.stats import Estimate

Page = tuple[bytes, list[Picture]]


def whiskers(estimates: Sequence[Estimate]) -> tuple[list[float], list[list[float]]]:
    """The values, and how far the intervals reach below and above them."""
    value, low, high = np.array(estimates, float).T
    return value.tolist(), np.maximum([value - low, high - value], 0).tolist()


def label_rows(axes: Axes, labels: Sequence[str], room: float) -> None:
    axes.set_yticks(range(len(labels)), [canvas.fit(label, room, 9) for label in labels])
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.grid(axis="x")

"""The signs on a level's map, for locks, keys and conditions, and the legend that explains them.

A key's name seldom fits on the map, so a sign has a short tag, and the legend gives each tag's name in full.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from pegasus.reporting import palette
from pegasus.reporting.charts import canvas

_LONGEST_TAG = 3  # letters, before a number has to tell two keys apart
_LINE_HEIGHT, _MARK_WIDTH, _SCALE_WIDTH, _SPACE = 0.26, 0.36, 1.0, 0.25  # of the legend, in inches


class Tag(NamedTuple):
    """The mark of a legend's entry for a key."""

    text: str


def key_tags(names: dict[str, str]) -> dict[str, str]:
    """A different tag for each key, from the first word that only its name has: `S` for the silver key."""
    words = {item: re.findall(r"[^\W_]+", name.upper()) or ["K"] for item, name in names.items()}
    uses = Counter(word for each in words.values() for word in set(each))
    tags: dict[str, str] = {}  # here by tag
    for item, each in words.items():
        word = next((word for word in each if uses[word] == 1), each[0])
        starts = [word] if word.isdigit() else [word[: end + 1].capitalize() for end in range(_LONGEST_TAG)]
        numbered = (f"{word[0]}{number}" for number in count(2))
        tags[next(tag for tag in chain(starts, numbered) if tag not in tags and len(tag) <= 2 * _LONGEST_TAG)] = item
    return {item: tag for tag, item in tags.items()}


def draw_tags(axes: Axes, tags: Iterable[str], x: float, y: float, room: float, align: str) -> None:
    """Writes as many of the tags as fit the room, and how many more there are."""
    listed = list(dict.fromkeys(tags))
    for kept in range(len(listed), 0, -1):
        text = ", ".join(listed[:kept]) + (f" +{len(listed) - kept}" if kept < len(listed) else "")
        if canvas.text_width(text, canvas.SMALL, "bold") <= room:
            break
    background = {"color": "white", "pad": 0.3}
    axes.text(x, y, text, size=canvas.SMALL, weight="bold", bbox=background, ha=align, va="center_baseline", zorder=5)


def _polygon(*corners: tuple[float, float]) -> Path:
    return Path([*corners, corners[0]], closed=True)


def _ring(x: float, y: float, outer: float, inner: float) -> Path:
    hole = Path.unit_circle().transformed(Affine2D().scale(-inner, inner).translate(x, y))
    return Path.make_compound_path(Path.circle((x, y), outer), hole)


_BADGE_SHAPES = {
    "lock": Path.make_compound_path(
        _ring(0, 0.35, 0.62, 0.36), _polygon((-0.8, -0.95), (0.8, -0.95), (0.8, 0.2), (-0.8, 0.2))
    ),
    "key": Path.make_compound_path(
        _ring(-0.52, 0, 0.48, 0.2),
        _polygon((-0.15, 0.13), (-0.15, -0.13), (0.38, -0.13), (0.38, -0.48), (0.6, -0.48), (0.6, -0.13)),
        _polygon((-0.15, 0.13), (0.6, -0.13), (0.76, -0.13), (0.76, -0.48), (1, -0.48), (1, 0.13)),
    ),
}


def draw_badge(axes: Axes, shape: str, x: float, y: float, size: float) -> None:
    """Draws a round sign for a "lock", a "key" or an "if"."""
    if shape == "if":
        ring: dict[str, Any] = {"markersize": max(size, 13), "color": "white", "markeredgecolor": palette.MUTED}
        axes.plot(x, y, marker="o", zorder=6, label=shape, **ring)
        axes.text(x, y, shape, size=canvas.SMALL, ha="center", va="center_baseline", zorder=7)
        return
    background = palette.YELLOW if shape == "key" else palette.INK
    ink = palette.INK if shape == "key" else "white"
    axes.plot(x, y, marker="o", markersize=size, color=background, markeredgecolor="white", zorder=6)
    axes.plot(
        x,
        y,
        marker=_BADGE_SHAPES[shape],
        markersize=size * (0.72 if shape == "key" else 0.56),
        color=ink,
        markeredgewidth=0,
        zorder=7,
        label=shape,
    )


class Legend:
    """A colour scale and then some entries, in as many lines as they take.

    An entry is some words with their mark: a badge's name, a `Tag`, or the style of a line or a marker. The keys begin
    a line of their own.
    """

    def __init__(self, scale: str, hottest: float, entries: Sequence[tuple[str, Any]], width: float) -> None:
        self._ends = f"{scale}  0%", f"{hottest:.0%}"
        self._scale_left = canvas.MARGIN + canvas.text_width(self._ends[0], canvas.SMALL) + 0.06
        x, y = self._scale_left + _SCALE_WIDTH + 0.06 + canvas.text_width(self._ends[1], canvas.SMALL) + _SPACE, 0.0
        self._entries: list[tuple[float, float, str, Any]] = []
        first_key = next((mark for _, mark in entries if isinstance(mark, Tag)), None)
        for words, mark in entries:
            words = canvas.fit_text(words, width - 2 * canvas.MARGIN - _MARK_WIDTH, canvas.SMALL)
            needed = _MARK_WIDTH + canvas.text_width(words, canvas.SMALL)
            if x + needed > width - canvas.MARGIN or mark is first_key:
                x, y = canvas.MARGIN, y + _LINE_HEIGHT
            self._entries.append((x, y, words, mark))
            x += needed + _SPACE
        self.height = y + _LINE_HEIGHT

    def draw(self, axes: Axes, top: float, colours: Colormap) -> None:
        def write(x: float, y: float, words: str) -> None:
            axes.text(x, y, words, size=canvas.SMALL, color=palette.MUTED, va="center_baseline")

        left, right = self._scale_left, self._scale_left + _SCALE_WIDTH
        write(canvas.MARGIN, top, self._ends[0])
        axes.pcolormesh(np.linspace(left, right, 21), [top - 0.06, top + 0.06], [np.linspace(0, 1, 20)], cmap=colours)
        write(right + 0.06, top, self._ends[1])
        for x, below, words, mark in self._entries:
            y = top + below
            if isinstance(mark, Tag):
                draw_tags(axes, [mark.text], x + _MARK_WIDTH - 0.08, y, _MARK_WIDTH, "right")
            elif isinstance(mark, str):
                draw_badge(axes, mark, x + 0.18, y, 14)
            elif "marker" in mark:
                axes.plot(x + 0.2, y, **mark)
            else:
                axes.plot([x, x + 0.28], [y, y], solid_capstyle="butt", **mark)
            write(x + _MARK_WIDTH, y, words)

"""The level's map: places coloured by lethality, and exits as wide as their traffic.

The map's marks and its legend. Distances are in inches, from the top left.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from pegasus.engine.layout.rows import Array
from pegasus.reporting import pictures
from pegasus.reporting.charts import canvas, layout
from pegasus.reporting.charts.layout import Geometry, Way, point_on
from pegasus.reporting.charts.parts import Drawn
from pegasus.reporting.findings import listed, rounded
from pegasus.reporting.stored import Stored, moves
from pegasus.reporting.tables import Locks
from pegasus.reporting.wording import average, plural

_PLACES, _JUMPS = 300, 6
_UNUSED: dict[str, Any] = {"color": pictures.GREY, "linewidth": 1, "linestyle": (0, (1, 2))}
_JUMP: dict[str, Any] = {"color": pictures.PURPLE, "linewidth": 1.3, "linestyle": (0, (4, 2))}
_UNFINISHED = {"stuck": "end stuck", "stalemate": "in stalemate", "lost": "end lost"}
_LETHAL = ("Lethality", "fall", "Lethality is the share wiped out in a place, of the parties that enter it.")
_STOPPING = (
    "Unfinished",
    "stop",
    "Nobody is wiped out, so the colour is the share of a place's visitors that end there unfinished.",
)
_CENTRED: dict[str, Any] = {"ha": "center", "va": "center_baseline", "zorder": 4}


def draw(stored: Stored) -> Drawn:
    return _Map(stored).draw()


class _Map:
    def __init__(self, stored: Stored) -> None:
        world = stored.world
        self.stored, self.locks, self.start = stored, Locks(world), world.places[world.start].id
        ends = {self.start, *stored.goals}
        ranked = sorted(stored.places, key=lambda id: (id not in ends, -(stored.place(id, "reached").value or 0)))
        shown = {self.start, *ranked[: _PLACES - 1]} if len(ranked) > _PLACES else set(ranked)
        self.places = [id for id in stored.places if id in shown]
        exits = ((place.id, world.places[way.to].id) for place in world.places.values() for way in place.exits)
        self.exits = dict.fromkeys(way for way in exits if shown.issuperset(way))
        self.moves = Counter({way: n for way, n in moves(stored).items() if shown.issuperset(way)})
        self.jumps = [way for way, _ in self.moves.most_common() if way not in self.exits]
        self.traffic: dict[Way, int] = {}  # both directions of an exit are one road
        for way in self.exits:
            if (back := way[::-1]) not in self.traffic:
                self.traffic[way] = self.moves[way] + self.moves[back] * (back != way and back in self.exits)
        self.lethality = {id: stored.place(id, "lethality").value for id in self.places}
        self.unfinished = {words: stored.ended_in(outcome) for outcome, words in _UNFINISHED.items()}
        # A level that kills nobody is coloured by what does stop its parties.
        self.lethal = any(self.lethality.values()) or not any(self.unfinished.values())
        self.heat = {
            id: lethality if self.lethal else sum(self.stopped(id).values())
            for id, lethality in self.lethality.items()
            if lethality is not None
        }
        self.hottest = max(1, math.ceil(10 * max(self.heat.values(), default=0))) / 10

        columns = layout.columns(self.places, self.start, stored.goals, self.exits, self.jumps)
        self.geometry = Geometry(columns, [*self.traffic, *self.jumps[:_JUMPS]], bool(self.locks.exits))
        self.scale, self.layout, self.width = self.geometry.scale, self.geometry.layout, self.geometry.width
        self.badges: list[Array] = []
        # Roads that crowd into one place have to be thinner.
        crowd = max(Counter(id for way in self.traffic for id in way).values(), default=1)
        self.widest = max(1.2, self.scale.road * min(1, 8 / crowd))

    def draw(self) -> Drawn:
        stored, bottom = self.stored, self.geometry.bottom + 0.3
        entries = self.legend()
        height = bottom + 0.25 + LINE * (len(entries) > 2)
        scale, verb, caption = _LETHAL if self.lethal else _STOPPING
        title = f"{stored.summary.world}: where parties go and where they {verb}"
        figure = canvas.sheet(title, self.covers(), height, self.width)
        figure.set_layout_engine(None)
        self.axes = figure.add_axes((0, 0, 1, 1), xlim=(0, self.width), ylim=(height, 0))
        self.axes.set_axis_off()
        for way in self.layout.stops:
            self.road(way)
        for id in self.places:
            self.place(id)
        legend(self.axes, bottom, self.width, scale, self.hottest, entries)
        worst = sorted(filter(self.heat.get, self.heat), key=lambda id: -self.heat[id])[:3]
        names = [f"{stored.names[id]} at {rounded(self.heat[id])}" for id in worst]
        alt = f"Map of {plural(len(self.places), 'place')}." + (f" {scale}: {listed(names)}." if names else "")
        return Drawn(figure, alt, caption)

    def covers(self) -> str:
        stored = self.stored
        text = stored.all_runs
        if stored.sampled < stored.summary.runs:
            text += f". Traffic: {stored.sampled_runs.lower() if stored.sampled else 'unknown, as no run was recorded'}"
        text += f". The {len(self.places)} most reached of {len(stored.places):,} places" * (
            len(stored.places) > _PLACES
        )
        text += ". Some exits pass behind places" * self.layout.crowded
        return text + f". The {_JUMPS} commonest of {len(self.jumps):,} jumps" * (len(self.jumps) > _JUMPS)

    def legend(self) -> list[tuple[str, Any]]:
        busiest = max(self.traffic.values(), default=0)
        each = average(busiest / (self.stored.sampled or 1))
        unreached = {"marker": "s", "markersize": 10, "color": "white", "markeredgecolor": pictures.GREY}
        entries = [
            (busiest, f"{each} crossings a run", {"color": ROAD, "linewidth": self.widest}),
            (self.stored.sampled and 0 in self.traffic.values(), "never taken", _UNUSED),
            (self.jumps, "jump", _JUMP),
            (None in self.lethality.values(), "never reached", unreached),
            (self.locks.places or self.locks.exits, "lock", "lock"),
            (self.locks.keys, "key", "key"),
            (self.locks.conditional, "exit with a condition", "if"),
        ]
        return [(words, look) for wanted, words, look in entries if wanted]

    def road(self, way: Way) -> None:
        curves = [self.geometry.curve(*pair) for pair in pairwise(self.layout.stops[way])]
        if way not in self.traffic:
            look = _JUMP
        elif self.traffic[way]:
            share = self.traffic[way] / max(self.traffic.values())
            look = {"color": ROAD, "linewidth": max(0.6, share * self.widest)}
        else:
            look = _UNUSED if self.stored.sampled else {"color": ROAD, "linewidth": 1.5}
        if way[::-1] not in self.exits or way not in self.exits:
            size = 0.05 + self.scale.road / 180 + look["linewidth"] / 90
            tip, along = curves[-1][3], curves[-1][3] - curves[-1][2]
            arrow(self.axes, tip, along, size, look["color"])
            curves[-1][2:] = [point - along / np.hypot(*along) * size * 0.8 for point in curves[-1][2:]]
        steps = [Path.MOVETO, *([Path.CURVE4] * 3 + [Path.LINETO]) * len(curves)][:-1]
        self.axes.add_artist(PathPatch(Path(np.concatenate(curves), steps), fill=False, label=" ".join(way), **look))
        self.sign(way, curves[len(curves) // 2])

    def sign(self, way: Way, curve: list[Array]) -> None:
        """A lock or a condition, as near the middle of its exit as the other signs allow."""
        needs = self.locks.exits.get(way) or self.locks.exits.get(way[::-1])
        if way not in self.traffic or not (needs or self.locks.conditional & {way, way[::-1]}):
            return

        def clearance(point: Array) -> float:
            return min([1, *(np.abs((point - other) / (0.9, 0.45)).max() for other in self.badges)])

        x, y = point = max((point_on(curve, along) for along in (0.6, 0.5, 0.7, 0.4, 0.3)), key=clearance)
        self.badges.append(point)
        badge(self.axes, "lock" if needs else "if", x, y, self.scale.badge * 0.9)
        if needs and self.geometry.roomy and curve[0][0] != curve[3][0]:
            lines = canvas.wrap(needs, self.geometry.pitch - self.scale.box[0] - 0.35, 7.5, 2)
            ground = {"color": "white", "pad": 0.5}
            self.axes.text(x, y + 0.13, "\n".join(lines), size=7.5, bbox=ground, ha="center", va="top", zorder=4)

    def place(self, id: str) -> None:
        (x, y), (width, height), lethality = self.geometry.centre(id), self.scale.box, self.lethality[id]
        heat, end = self.heat.get(id, 0) / self.hottest, id == self.start or id in self.stored.goals
        box = FancyBboxPatch(
            (x - width / 2, y - height / 2),
            width,
            height,
            f"round,pad=0,rounding_size={height / 8}",
            facecolor="white" if lethality is None else HEAT(heat),
            edgecolor=pictures.INK if end else pictures.GREY,
            linewidth=1.8 if end else 0.8,
            linestyle="--" if lethality is None else "-",
            zorder=3,
            label=id,
        )
        self.axes.add_artist(box)
        ink = pictures.MUTED if lethality is None else "white" if heat > 0.62 else pictures.BLACK
        self.words(id, x, y, ink)
        self.marks(id, x - width / 2, y - height / 2)

    def words(self, id: str, x: float, y: float, ink: str) -> None:
        name, size, room = self.stored.names[id], self.scale.text, self.scale.box[0] - 0.16
        if not self.geometry.roomy:
            room += 0.08
            name = name if canvas.inches(name, size) <= room else id
            self.axes.text(x, y, canvas.fit(name, room, size), size=size, color=ink, **_CENTRED)
            return
        if canvas.inches(name, size, "bold") > room:
            size = canvas.SMALL
        lines = [(line, size, "bold") for line in canvas.wrap(name, room, size, 2, "bold")]
        lines.append((self.fate(id), 8.5, "normal"))
        if note := self.locks.note(id):
            lines.append((canvas.fit(note, room, 7.5), 7.5, "normal"))
        step = min(0.21, 0.64 / len(lines))
        for row, (line, size, weight) in enumerate(lines):
            below = (row - (len(lines) - 1) / 2) * step
            self.axes.text(x, y + below, line, size=size, weight=weight, color=ink, **_CENTRED)

    def fate(self, id: str) -> str:
        if (lethality := self.lethality[id]) is None:
            return "never reached"
        shares = ({"wiped out": lethality} if self.lethal else {}) | self.stopped(id)
        worst = max(shares, key=lambda words: (words == "wiped out" and lethality > 0, shares[words]))
        return f"{rounded(shares[worst])} {worst}"

    def stopped(self, id: str) -> dict[str, float]:
        """The shares of its visitors that end there unfinished, for each such outcome that the level has."""
        entered = self.stored.summary.count(f"place.{id}.reached")
        return {words: ended.get(id, 0) / entered for words, ended in self.unfinished.items() if ended}

    def marks(self, id: str, left: float, top: float) -> None:
        indent, size = (0.18, 7.5) if self.geometry.roomy else (0.08, 6)
        if role := " and ".join(["start"] * (id == self.start) + ["goal"] * (id in self.stored.goals)):
            self.axes.text(left + indent, top - 0.04, role.upper(), size=size, weight="bold")
        if id in self.locks.places:
            badge(self.axes, "lock", left - 0.02, top - 0.03, self.scale.badge)
        if id in self.locks.keys:
            badge(self.axes, "key", left + self.scale.box[0] + 0.02, top - 0.03, self.scale.badge)


HEAT = LinearSegmentedColormap.from_list("lethality", pictures.LETHALITY)
ROAD = "#7d8896"
LINE = 0.26


def _polygon(*corners: tuple[float, float]) -> Path:
    return Path([*corners, corners[0]], closed=True)


def _ring(x: float, y: float, outer: float, inner: float) -> Path:
    hole = Path.unit_circle().transformed(Affine2D().scale(-inner, inner).translate(x, y))
    return Path.make_compound_path(Path.circle((x, y), outer), hole)


_SHAPES = {
    "lock": Path.make_compound_path(
        _ring(0, 0.35, 0.62, 0.36), _polygon((-0.8, -0.95), (0.8, -0.95), (0.8, 0.2), (-0.8, 0.2))
    ),
    "key": Path.make_compound_path(
        _ring(-0.52, 0, 0.48, 0.2),
        _polygon((-0.15, 0.13), (-0.15, -0.13), (0.38, -0.13), (0.38, -0.48), (0.6, -0.48), (0.6, -0.13)),
        _polygon((-0.15, 0.13), (0.6, -0.13), (0.76, -0.13), (0.76, -0.48), (1, -0.48), (1, 0.13)),
    ),
}


def badge(axes: Axes, shape: str, x: float, y: float, size: float = 16) -> None:
    if shape == "if":
        axes.plot(
            x, y, marker="o", markersize=size, color="white", markeredgecolor=pictures.MUTED, zorder=6, label=shape
        )
        axes.text(x, y, shape, size=size * 0.55, ha="center", va="center_baseline", zorder=7)
        return
    ground = pictures.YELLOW if shape == "key" else pictures.INK
    ink = pictures.INK if shape == "key" else "white"
    axes.plot(x, y, marker="o", markersize=size, color=ground, markeredgecolor="white", zorder=6)
    axes.plot(
        x,
        y,
        marker=_SHAPES[shape],
        markersize=size * (0.72 if shape == "key" else 0.56),
        color=ink,
        markeredgewidth=0,
        zorder=7,
        label=shape,
    )


def arrow(axes: Axes, tip: Any, towards: Any, size: float, colour: str) -> None:
    along = size * np.asarray(towards) / np.hypot(*towards)
    side = 0.55 * np.array([-along[1], along[0]])
    axes.fill(*np.array([tip, tip - along + side, tip - along - side]).T, color=colour, linewidth=0, zorder=2)


def legend(
    axes: Axes, top: float, width: float, scale: str, hottest: float, entries: Sequence[tuple[str, Any]]
) -> None:
    """Each entry is its words, and a shape's name or the style of a line or a marker."""

    def say(x: float, y: float, words: str) -> float:
        axes.text(x, y, words, size=canvas.SMALL, color=pictures.MUTED, va="center")
        return x + canvas.inches(words, canvas.SMALL)

    x, y = say(canvas.MARGIN, top, f"{scale}  0%") + 0.06, top
    axes.pcolormesh(np.linspace(x, x + 1, 21), [y - 0.06, y + 0.06], [np.linspace(0, 1, 20)], cmap=HEAT)
    x = say(x + 1.06, y, f"{hottest:.0%}")
    for words, look in entries:
        x += 0.25
        if x + 0.36 + canvas.inches(words, canvas.SMALL) > width - canvas.MARGIN:
            x, y = canvas.MARGIN, y + LINE
        if isinstance(look, str):
            badge(axes, look, x + 0.18, y, 14)
        elif "marker" in look:
            axes.plot(x + 0.2, y, **look)
        else:
            axes.plot([x, x + 0.28], [y, y], solid_capstyle="butt", **look)
        x = say(x + 0.36, y, words)

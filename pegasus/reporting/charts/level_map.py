"""Draws the level's map: places coloured by their danger, and roads as wide as their traffic.

A road is the line for an exit and the exit back, or for a jump: a move that follows no exit. `map_layout` says where
everything goes, and `map_signs` draws the locks, keys and legend. Distances are in inches from the top left.
"""

import math
from collections import Counter
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path

from pegasus.engine.layout.rows import Array
from pegasus.reporting import danger, palette
from pegasus.reporting.charts import canvas
from pegasus.reporting.charts.map_layout import MapGeometry, Way, columns_by_distance, point_on
from pegasus.reporting.charts.map_signs import Legend, Tag, draw_badge, draw_tags, key_tags
from pegasus.reporting.charts.parts import Drawing
from pegasus.reporting.locks import Locks
from pegasus.reporting.reader import NOT_LISTED, ResultReader, positions, to_numpy
from pegasus.reporting.wording import average, name_list, plural, rough_percent
from pegasus.world.names import key

HEAT = LinearSegmentedColormap.from_list("lethality", palette.LETHALITY)
_MAX_PLACES, _MAX_JUMPS, _MAX_KEYS = 300, 6, 100
_ROAD_COLOUR = "#7d8896"
_UNUSED_STYLE: dict[str, Any] = {"color": palette.GREY, "linewidth": 1, "linestyle": (0, (1, 2))}
_JUMP_STYLE: dict[str, Any] = {"color": palette.PURPLE, "linewidth": 1.3, "linestyle": (0, (4, 2))}
_UNFINISHED = {"stuck": "end stuck", "stalemate": "in stalemate", "lost": "end lost"}
# What the colours can stand for. Each has a name for the legend, a verb for the title, and a caption.
_BY_LETHALITY = ("Lethality", "fall", "Lethality is the share wiped out in a place, of the parties that enter it.")
_BY_DANGER = (
    "Danger",
    "fall",
    "A party may fight often in one place, so the colour is the share of its battles that wipe the party out.",
)
_BY_UNFINISHED = (
    "Unfinished",
    "stop",
    "Nobody is wiped out, so the colour is the share of a place's visitors that end there unfinished.",
)
_CENTRED: dict[str, Any] = {"ha": "center", "va": "center_baseline", "zorder": 4}


def draw_map(result: ResultReader) -> Drawing:
    return _Map(result).draw()


class _Map:
    """Works out a map's places, traffic, colours and layout when it is made, and draws them in `draw`."""

    def __init__(self, result: ResultReader) -> None:
        world = result.world
        self.result, self.locks, self.start = result, Locks(world), world.places[world.start].id
        ends = {self.start, *result.goal_ids}
        reached = {id: result.place_metric(id, "reached").value or 0 for id in result.place_ids}
        ranked = sorted(reached, key=lambda id: (id not in ends, -reached[id]))
        shown = {self.start, *ranked[: _MAX_PLACES - 1]} if len(ranked) > _MAX_PLACES else set(ranked)
        self.places = [id for id in result.place_ids if id in shown]
        exits = ((place.id, world.places[way.to].id) for place in world.places.values() for way in place.exits)
        self.exits = dict.fromkeys(way for way in exits if shown.issuperset(way))
        self.moves = Counter({way: n for way, n in _count_moves(result).items() if shown.issuperset(way)})
        self.jumps = [way for way, _ in self.moves.most_common() if way not in self.exits]
        self.traffic: dict[Way, int] = {}  # by road, so an exit and the exit back count together
        for way in self.exits:
            if (back := way[::-1]) not in self.traffic:
                two_way = back != way and back in self.exits
                self.traffic[way] = self.moves[way] + (self.moves[back] if two_way else 0)

        signs = (self.locks.places, self.locks.keys)
        on_places = (each.get(id, ()) for id in self.places for each in signs)
        on_exits = (self.locks.exits.get(way, ()) for way in self.exits)
        self.tags = key_tags({item: world.items[item].name for items in (*on_places, *on_exits) for item in items})

        self.danger = danger.by_place(result)
        self.unfinished = {words: result.endings_by_place(outcome) for outcome, words in _UNFINISHED.items()}
        # A level that kills nobody is coloured by what does stop its parties.
        self.shows_danger = bool(self.danger) or not any(self.unfinished.values())
        shares = {id: found.share for id, found in self.danger.items()}
        self.heat = {  # for the places that some run reached
            id: shares.get(id, 0) if self.shows_danger else sum(self.unfinished_shares(id).values())
            for id in self.places
            if reached[id]
        }
        # The darkest colour stands for the highest share, rounded up to a tenth.
        self.hottest = max(1, math.ceil(10 * max(self.heat.values(), default=0))) / 10

        columns = columns_by_distance(self.places, self.start, result.goal_ids, self.exits, self.jumps)
        self.geometry = MapGeometry(columns, [*self.traffic, *self.jumps[:_MAX_JUMPS]], bool(self.locks.exits))
        self.scale, self.layout, self.width = self.geometry.scale, self.geometry.layout, self.geometry.width
        self.badges: list[Array] = []  # where the signs on roads stand so far
        # All roads are thinner if many of them meet at one place.
        crowd = max(Counter(id for way in self.traffic for id in way).values(), default=1)
        self.busiest_width = max(1.2, self.scale.road * min(1, 8 / crowd))

    def draw(self) -> Drawing:
        result, bottom = self.result, self.geometry.bottom + 0.3
        scale, verb, caption = _BY_DANGER if danger.is_campaign(result) else _BY_LETHALITY
        if not self.shows_danger:
            scale, verb, caption = _BY_UNFINISHED
        legend = Legend(scale, self.hottest, self.legend_entries(), self.width)
        height = bottom + legend.height
        ending = f": where parties go and where they {verb}"
        room = self.width - 3 * canvas.MARGIN - canvas.text_width(ending, canvas.TITLE, "bold")
        title = canvas.fit_text(result.summary.world, room, canvas.TITLE, "bold") + ending
        figure = canvas.new_figure(title, self.subtitle(), height, self.width)
        figure.set_layout_engine(None)
        self.axes = figure.add_axes((0, 0, 1, 1), xlim=(0, self.width), ylim=(height, 0))
        self.axes.set_axis_off()
        for way in self.layout.stops:
            self.draw_road(way)
        for id in self.places:
            self.draw_place(id)
        legend.draw(self.axes, bottom, HEAT)
        worst = sorted(filter(self.heat.get, self.heat), key=lambda id: -self.heat[id])[:3]
        names = [f"{result.place_names[id]} at {rough_percent(self.heat[id])}" for id in worst]
        alt = f"Map of {plural(len(self.places), 'place')}." + (f" {scale}: {name_list(names)}." if names else "")
        return Drawing(figure, alt, caption)

    def subtitle(self) -> str:
        result = self.result
        text = result.all_runs_label
        if result.sample_size < result.summary.runs:
            traffic = result.sample_label.lower() if result.sample_size else "unknown, as no run was recorded"
            text += f". Traffic: {traffic}"
            if danger.is_campaign(result) and not danger.counts_battles(result):
                text += ", as for danger"
        if len(result.place_ids) > _MAX_PLACES:
            text += f". The {len(self.places)} most reached of {len(result.place_ids):,} places"
        if self.layout.crowded:
            text += ". Some exits pass behind places"
        if len(self.jumps) > _MAX_JUMPS:
            text += f". The {_MAX_JUMPS} commonest of {len(self.jumps):,} jumps"
        return text

    def legend_entries(self) -> list[tuple[str, Any]]:
        """The legend explains only the marks that this map has."""
        busiest = max(self.traffic.values(), default=0)
        each = average(busiest / (self.result.sample_size or 1))
        unreached = {"marker": "s", "markersize": 10, "color": "white", "markeredgecolor": palette.GREY}
        entries = [
            (busiest, f"{each} crossings a run", {"color": _ROAD_COLOUR, "linewidth": self.busiest_width}),
            (self.result.sample_size and 0 in self.traffic.values(), "never taken", _UNUSED_STYLE),
            (self.jumps, "jump", _JUMP_STYLE),
            (len(self.heat) < len(self.places), "never reached", unreached),
            (self.locks.places or self.locks.exits, "lock", "lock"),
            (self.locks.keys, "key", "key"),
            (self.locks.conditional_exits, "exit with a condition", "if"),
        ]
        keys = [(self.result.world.items[item].name, Tag(tag)) for item, tag in self.tags.items()]
        if len(keys) > _MAX_KEYS:
            keys[_MAX_KEYS:] = [(f"and {len(keys) - _MAX_KEYS:,} more, which the table of places names", Tag("…"))]
        return [(words, style) for wanted, words, style in entries if wanted] + keys

    def draw_road(self, way: Way) -> None:
        curves = [self.geometry.curve(*pair) for pair in pairwise(self.layout.stops[way])]
        if way not in self.traffic:
            style = _JUMP_STYLE
        elif self.traffic[way]:
            share = self.traffic[way] / max(self.traffic.values())
            style = {"color": _ROAD_COLOUR, "linewidth": max(0.6, share * self.busiest_width)}
        else:
            style = _UNUSED_STYLE if self.result.sample_size else {"color": _ROAD_COLOUR, "linewidth": 1.5}
        if way[::-1] not in self.exits or way not in self.exits:  # a one-way road ends in an arrowhead
            size = 0.05 + self.scale.road / 180 + style["linewidth"] / 90
            tip, along = curves[-1][3], curves[-1][3] - curves[-1][2]
            _draw_arrowhead(self.axes, tip, along, size, style["color"])
            curves[-1][2:] = [point - along / np.hypot(*along) * size * 0.8 for point in curves[-1][2:]]
        # Straight lines join the curves, through the gaps in the columns between.
        steps = [Path.MOVETO, *([Path.CURVE4] * 3 + [Path.LINETO]) * len(curves)][:-1]
        self.axes.add_artist(PathPatch(Path(np.concatenate(curves), steps), fill=False, label=" ".join(way), **style))
        self.draw_sign(way, curves[len(curves) // 2])

    def draw_sign(self, way: Way, curve: list[Array]) -> None:
        """Marks an exit's lock and its condition, as near the middle of its road as the other signs allow."""
        needs = self.locks.exits.get(way, ()) + self.locks.exits.get(way[::-1], ())
        shapes = ["lock"] * bool(needs) + ["if"] * bool(self.locks.conditional_exits & {way, way[::-1]})
        if way not in self.traffic or not shapes:
            return

        def clearance(point: Array) -> float:
            return min([1, *(np.abs((point - other) / (0.9, 0.45)).max() for other in self.badges)])

        x, y = point = max((point_on(curve, along) for along in (0.6, 0.5, 0.7, 0.4, 0.3)), key=clearance)
        self.badges.append(point)
        size = self.scale.badge * 0.9
        step = max(size, 13) / 72
        for at, shape in enumerate(shapes):
            draw_badge(self.axes, shape, x + (at - (len(shapes) - 1) / 2) * step, y, size)
        if needs:
            draw_tags(self.axes, map(self.tags.__getitem__, needs), x, y + step / 2 + 0.09, 0.6, "center")

    def draw_place(self, id: str) -> None:
        (x, y), (width, height), unreached = self.geometry.centre(id), self.scale.box, id not in self.heat
        heat, end = self.heat.get(id, 0) / self.hottest, id == self.start or id in self.result.goal_ids
        box = FancyBboxPatch(
            (x - width / 2, y - height / 2),
            width,
            height,
            f"round,pad=0,rounding_size={height / 8}",
            facecolor="white" if unreached else HEAT(heat),
            edgecolor=palette.INK if end else palette.GREY,
            linewidth=1.8 if end else 0.8,
            linestyle="--" if unreached else "-",
            zorder=3,
            label=id,
        )
        self.axes.add_artist(box)
        ink = palette.MUTED if unreached else "white" if heat > 0.62 else palette.BLACK
        self.draw_place_text(id, x, y, ink)
        self.draw_place_marks(id, x - width / 2, y - height / 2)

    def draw_place_text(self, id: str, x: float, y: float, ink: str) -> None:
        name, size, room = self.result.place_names[id], self.scale.text, self.scale.box[0] - 0.16
        if not self.geometry.roomy:
            room += 0.08
            choices = name, self.result.world.places[key(id)].name
            name = next((each for each in choices if canvas.text_width(each, size) <= room), id)
            self.axes.text(x, y, canvas.fit_text(name, room, size), size=size, color=ink, **_CENTRED)
            return
        if canvas.text_width(name, size, "bold") > room:
            size = canvas.SMALL
        lines = [(line, size, "bold") for line in canvas.wrap_text(name, room, size, 3, "bold")]
        lines.append((self.outcome_label(id), canvas.SMALL, "normal"))
        step = min(0.21, 0.66 / len(lines))
        for row, (line, size, weight) in enumerate(lines):
            below = (row - (len(lines) - 1) / 2) * step
            self.axes.text(x, y + below, line, size=size, weight=weight, color=ink, **_CENTRED)

    def outcome_label(self, id: str) -> str:
        """The line below a place's name: how dangerous it is or, if it is safe, the largest unfinished share."""
        if id not in self.heat:
            return "never reached"
        if found := self.danger.get(id):
            return f"{found.figure} {'per battle' if found.per_battle else 'wiped out'}"
        shares = ({"wiped out": 0.0} if self.shows_danger else {}) | self.unfinished_shares(id)
        worst = max(shares, key=lambda words: shares[words])
        return f"{rough_percent(shares[worst])} {worst}"

    def unfinished_shares(self, id: str) -> dict[str, float]:
        """The share of a place's visitors that end there, for each unfinished outcome that the level has."""
        entered = self.result.summary.count(f"place.{id}.reached")
        return {words: ended.get(id, 0) / entered for words, ended in self.unfinished.items() if ended}

    def draw_place_marks(self, id: str, left: float, top: float) -> None:
        """A lock and a key stand above the box, each with its tags. The start and the goals are named below it."""
        width, height = self.scale.box
        roles = {"START": id == self.start, "GOAL": id in self.result.goal_ids}
        if role := " AND ".join(name for name, applies in roles.items() if applies):
            self.axes.text(left + width / 2, top + height + 0.11, role, size=canvas.SMALL, weight="bold", **_CENTRED)
        signs = [("lock", self.locks.places, left, 1, "left"), ("key", self.locks.keys, left + width, -1, "right")]
        signs, indent = [sign for sign in signs if id in sign[1]], self.scale.badge / 144 + 0.03
        for shape, items, x, inwards, align in signs:
            draw_badge(self.axes, shape, x, top - 0.05, self.scale.badge)
            tags = map(self.tags.__getitem__, items[id])
            draw_tags(self.axes, tags, x + inwards * indent, top - 0.1, width / len(signs) - indent - 0.03, align)


def _count_moves(result: ResultReader) -> Counter[Way]:
    """How often the runs of the sample went from one place straight to another."""
    moves: Counter[Way] = Counter()
    last, ids = NOT_LISTED, result.place_ids
    for _, batch in result.read_sample("visits", "visit", "place"):
        to = positions(batch["place"], ids)
        # Each move is coded as one number. A run's first visit is no move, and a batch may begin in mid-run.
        steps = (np.append(last, to[:-1]) * len(ids) + to)[to_numpy(batch["visit"]) > 1]
        for step, count in zip(*np.unique(steps, return_counts=True), strict=True):
            moves[ids[step // len(ids)], ids[step % len(ids)]] += int(count)
        last = to[-1]
    return moves


def _draw_arrowhead(axes: Axes, tip: Any, towards: Any, size: float, colour: str) -> None:
    along = size * np.asarray(towards) / np.hypot(*towards)
    side = 0.55 * np.array([-along[1], along[0]])
    axes.fill(*np.array([tip, tip - along + side, tip - along - side]).T, color=colour, linewidth=0, zorder=2)

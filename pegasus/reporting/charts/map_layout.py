"""Works out where everything goes on a level's map.

`columns_by_distance` sorts the places into columns, from the start to the goals. `arrange` orders each column so that
few roads cross, and winds a long map back and forth down the page. `MapGeometry` turns the result into inches.
"""

import math
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple, TypeAlias

import numpy as np

from pegasus.engine.layout.rows import Array

Way: TypeAlias = tuple[str, str]  # the ids of the places that an exit or a jump leads from and to
Stop: TypeAlias = str | tuple[Way, int]  # a place, or the gap by which a long way passes through a column

_MAX_ROWS = 22  # a column with more places is split
_GAP = 0.3  # the height of a gap, in rows
_SWEEPS = 6  # how often the columns are sorted again
_TOP, _SIDE, _MIN_WIDTH = 0.75, 0.1, 9  # the margins and the least width, in inches
_TURN = 0.4  # the extra inches at each side of a map that winds, for the roads to turn in


@dataclass(frozen=True)
class Spot:
    """Where a place or a gap lies on the grid."""

    column: int  # counted along the map, however it winds
    x: int  # in columns from the left
    y: float  # in rows from the top
    heading: int  # 1 where the map runs to the right, and -1 where it runs back


@dataclass(frozen=True)
class MapLayout:
    spots: dict[Stop, Spot]
    stops: dict[Way, list[Stop]]  # what each way passes through, its two ends included
    across: int  # the width, in columns
    down: float  # the height, in rows

    @property
    def crowded(self) -> bool:
        """Whether some way got no gaps to pass through, and so runs behind places."""
        steps = (pair for way in self.stops.values() for pair in pairwise(way))
        return any(abs(self.spots[one].column - self.spots[other].column) > 1 for one, other in steps)


class MapScale(NamedTuple):
    """How large a map's parts are drawn."""

    box: tuple[float, float]  # a place's width and height, in inches
    cell: tuple[float, float]  # the same with the space around it
    across: int  # the most columns side by side
    text: float  # in points, as are the next two
    road: float  # the width of the busiest road
    badge: float


# At these sizes the widest map fits a page on a laptop, with its text at 11 pixels.
_ROOMY = MapScale((1.5, 0.78), (2.04, 1.24), 6, 9.5, 9, 17)
_TIGHT = MapScale((0.84, 0.28), (1.11, 0.64), 11, 9, 5, 12)
_LOCKED = _ROOMY._replace(cell=(2.44, 1.24), across=5)  # leaves room for the signs on exits


class MapGeometry:
    """A map's layout in inches from the top left. A map with few places is `roomy`, and gets large boxes."""

    def __init__(self, columns: Sequence[Sequence[str]], ways: Sequence[Way], locked_exits: bool) -> None:
        self.roomy = sum(map(len, columns)) <= 36 and len(columns) <= 24 and max(map(len, columns)) <= 8
        self.scale = (_LOCKED if locked_exits else _ROOMY) if self.roomy else _TIGHT
        self.layout = arrange(columns, ways, self.scale.across)
        side = _SIDE + _TURN * any(spot.heading < 0 for spot in self.layout.spots.values())
        self.width = max(_MIN_WIDTH, self.layout.across * self.scale.cell[0] + 2 * side)
        self.bottom = _TOP + self.layout.down * self.scale.cell[1]
        self.pitch = (self.width - 2 * side) / max(self.layout.across, 3)  # from one column to the next

    def centre(self, stop: Stop) -> Array:
        spot = self.layout.spots[stop]
        x = self.width / 2 + (spot.x - (self.layout.across - 1) / 2) * self.pitch
        return np.array([x, _TOP + spot.y * self.scale.cell[1]])

    def curve(self, one: Stop, other: Stop) -> list[Array]:
        """The four points of a Bézier curve, from the edge of one box to the edge of the other."""
        (first, last), (width, height) = (self.layout.spots[stop] for stop in (one, other)), self.scale.box
        start, end, half = self.centre(one), self.centre(other), np.array([width / 2, 0])
        spare = np.array([min(self.pitch - width, 0.6), 0])
        if one == other:  # a loop on top of the box
            top, up, along = start + np.array([width * 0.2, -height / 2]), np.array([0, -height / 2.2]), half * 0.17
            return [top - along, top - 2.2 * along + up, top + 2.2 * along + up, top + along]
        if first.column == last.column and abs(first.y - last.y) < 1.01:  # straight to the box above or below
            down = np.array([0, math.copysign(height / 2, last.y - first.y)])
            return list(np.linspace(start + down, end - down, 4))
        if first.x == last.x:  # round the side: past the places between, or down to where the map turns back
            side = min(first, last, key=lambda spot: spot.column).heading
            start, end = start + side * half, end + side * half
            turn = np.array([min(0.22 + abs(end[1] - start[1]) / 14, _TURN * 1.5), 0])
            out = side * (spare * 0.55 if first.column == last.column else turn)
            return [start, start + out, end + out, end]
        side = 1 if last.x > first.x else -1
        start, end = start + side * half, end - side * half
        lean = np.array([0, math.tanh(last.y - first.y) * height * 0.3])  # spreads the roads along a box's side
        start, end = start + lean * isinstance(one, str), end - lean * isinstance(other, str)
        out = np.array([(end[0] - start[0]) * 0.5, 0])
        return [start, start + out, end - out, end]


def point_on(curve: Sequence[Array], along: float) -> Array:
    """The point on a Bézier curve at `along`, which goes from 0 at its start to 1 at its end."""
    rest = 1 - along
    point: Array = np.average(curve, axis=0, weights=(rest**3, 3 * rest**2 * along, 3 * rest * along**2, along**3))
    return point


def columns_by_distance(
    places: Sequence[str], start: str, goals: Collection[str], exits: Iterable[Way], jumps: Iterable[Way]
) -> list[list[str]]:
    """Groups the places by their number of steps from the start, with the goals last.

    A place that no exit leads to is measured along jumps, or else along exits taken backwards. A part of the map that
    is not joined to the start at all begins in the second column.
    """
    depth, exits, jumps = {start: 0}, list(exits), list(jumps)
    onward = [way for way in exits if way[0] not in goals]
    either_way = [*exits, *((to, here) for here, to in exits)]
    for ways in (onward, onward + jumps, either_way):
        _extend_depths(depth, list(depth), _neighbours(ways))
    neighbours = _neighbours(either_way)
    for place in places:
        if place not in depth:
            depth[place] = 1
            _extend_depths(depth, [place], neighbours)
    at_depth = defaultdict(list)
    for place in places:
        at_depth[math.inf if place in goals and place != start else depth[place]].append(place)
    return [at_depth[each] for each in sorted(at_depth)]


def arrange(by_depth: Sequence[Sequence[str]], ways: Sequence[Way], widest: int) -> MapLayout:
    """Puts every place and gap on a grid, in bands of at most `widest` columns that run right and left in turn."""
    stacks: list[list[Stop]] = []
    for places in by_depth:
        size = math.ceil(len(places) / math.ceil(len(places) / _MAX_ROWS))
        stacks += [list(places[at : at + size]) for at in range(0, len(places), size)]
    # A map so large that a column was split has no room for gaps.
    spare_gaps = 4 * sum(map(len, stacks)) if len(stacks) == len(by_depth) else 0
    stops = _open_gaps(stacks, ways, spare_gaps)
    heights = _untangle(stacks, [pair for way in stops.values() for pair in pairwise(way)])

    across = math.ceil(len(stacks) / math.ceil(len(stacks) / widest))
    spots: dict[Stop, Spot] = {}
    top = 0.0
    for band, first in enumerate(range(0, len(stacks), across)):
        rows = max(sum(map(_rows_taken, stack)) for stack in stacks[first : first + across])
        middle = top + rows / 2  # a band that runs back is upside down, so that ways nest where the map turns
        for step, stack in enumerate(stacks[first : first + across]):
            x, heading = (across - 1 - step, -1) if band % 2 else (step, 1)
            spots |= {stop: Spot(first + step, x, middle + heading * heights[stop], heading) for stop in stack}
        top += rows + _GAP
    return MapLayout(spots, stops, across, top - _GAP)


def _neighbours(ways: Iterable[Way]) -> Mapping[str, list[str]]:
    found = defaultdict(list)
    for here, to in ways:
        found[here].append(to)
    return found


def _extend_depths(depth: dict[str, int], sources: list[str], neighbours: Mapping[str, list[str]]) -> None:
    """Adds to `depth` each place that can be reached from `sources`, by a breadth-first search."""
    waiting = deque(sources)
    while waiting:
        here = waiting.popleft()
        for to in neighbours[here]:
            if to not in depth:
                depth[to] = depth[here] + 1
                waiting.append(to)


def _open_gaps(stacks: list[list[Stop]], ways: Sequence[Way], gaps: int) -> dict[Way, list[Stop]]:
    """Opens a gap in each column that a way crosses, shortest ways first, while there are `gaps` to spare."""
    column = {stop: at for at, stack in enumerate(stacks) for stop in stack}
    stops: dict[Way, list[Stop]] = {}
    for way in sorted(ways, key=lambda way: abs(column[way[0]] - column[way[1]])):
        first, last = column[way[0]], column[way[1]]
        step = 1 if first < last else -1
        crossed = range(first + step, last, step) if abs(last - first) - 1 <= gaps else range(0)
        gaps -= len(crossed)
        for at in crossed:
            stacks[at].append((way, at))
        stops[way] = [way[0], *((way, at) for at in crossed), way[1]]
    return stops


def _untangle(stacks: list[list[Stop]], links: list[tuple[Stop, Stop]]) -> dict[Stop, float]:
    """Sorts each column by the mean height of each stop's neighbours, sweeping to and fro. Returns the heights."""
    column = {stop: at for at, stack in enumerate(stacks) for stop in stack}
    near = defaultdict(list)
    for one, other in links:
        near[one].append(other)
        near[other].append(one)
    heights = {stop: height for stack in stacks for stop, height in _heights_in(stack).items()}
    for sweep in range(_SWEEPS + 1):
        side = -1 if sweep % 2 else 1

        def neighbours_height(stop: Stop, side: int = side) -> tuple[float, float]:
            behind = [heights[other] for other in near[stop] if (column[stop] - column[other]) * side > 0]
            return fmean(behind or [heights[stop]]), fmean([heights[other] for other in near[stop]] or [math.inf])

        for stack in stacks[::side]:
            stack.sort(key=neighbours_height)
            heights.update(_heights_in(stack))
    return heights


def _heights_in(stack: Sequence[Stop]) -> dict[Stop, float]:
    """The height of each stop in a column, in rows down from the column's middle."""
    heights, top = {}, -sum(map(_rows_taken, stack)) / 2
    for stop in stack:
        heights[stop] = top + _rows_taken(stop) / 2
        top += _rows_taken(stop)
    return heights


def _rows_taken(stop: Stop) -> float:
    return 1 if isinstance(stop, str) else _GAP

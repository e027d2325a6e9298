"""Every move from a state of the party: where it is, which keys it holds and which locks it has opened.

Where chance or a condition has a say, a state holds the least and the most of each key. A move is sure if the least
will do, and possible if the most will.

A shorter search for a map on which nothing is in doubt and every step can be walked back.

There, picking up a key never hurts and can be done at any time. So the party may as well take all that it can walk to,
and its only real choice is which lock to spend a key on next.

Searches the party's states for routes that leave every goal out of reach.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from pegasus.tools.validate.graph import Atlas, Way
from pegasus.tools.validate.supply import Find
from pegasus.world.model import Lock
from pegasus.world.ranges import SOME


class State(NamedTuple):
    """The party as it enters a place."""

    place: str
    previous: str | None  # kept only where the party can be sent back to it
    looted: int  # a bit for each place
    opened: int  # a bit for each lock
    least: tuple[int, ...]
    most: tuple[int, ...]


class Move(NamedTuple):
    state: State
    sure: bool
    origin: str  # the place that its last step leaves
    way: Way | None  # None for a jump
    paid: tuple[Lock, ...] = ()


class Moves:
    """One step at a time."""

    def __init__(self, atlas: Atlas) -> None:
        self.atlas, self.work = atlas, 0
        self._columns = {item: column for column, item in enumerate(atlas.keys)}
        self._plenty = [atlas.plenty(item) for item in atlas.keys]
        self._lock_bits = {id(lock): bit for bit, lock in enumerate(lock for lock in atlas.locks if lock.consumes)}
        # A key that is never spent may as well be found twice.
        counted = (name for name, stop in atlas.stops.items() if any(find.item in atlas.spenders for find in stop.keys))
        self._loot_bits = {name: bit for bit, name in enumerate(counted)}
        self._flees = {name for name, stop in atlas.stops.items() if any(go.to is None for go in stop.jumps.gos)}
        self._weight = 1 + len(atlas.keys) // 50 + len(atlas.locks) // 1000  # larger states take longer, and more room

    def start(self) -> State:
        none = (0,) * len(self._plenty)
        return self._with(State(self.atlas.start, None, 0, 0, none, none), self.atlas.carried)

    def identity(self, state: State) -> Hashable:
        return state

    def after(self, state: State) -> tuple[list[Move], Iterable[str]]:
        """The moves, and the places that are entered on the way."""
        here, stop, looted = state.place, self.atlas.stops[state.place], self.loot(state, state.place)
        moves = [move for way in stop.ways if (move := self.through(looted, here, way))]
        moves += self._jumps(state, looted)
        self.work += self._weight * (1 + len(stop.ways) + len(stop.jumps.gos))
        return moves, (here,)

    def route(self, state: State, move: Move) -> list[str]:
        return [move.state.place]

    def _jumps(self, state: State, looted: State) -> Iterator[Move]:
        here, stop = state.place, self.atlas.stops[state.place]
        if stop.jumps.gos:
            early = self._with(state, [find._replace(many=SOME) for find in stop.keys if find.early])
            for rank, go in enumerate(stop.jumps.gos):
                sure = stop.jumps.certain and rank == 0
                if to := go.to or state.previous:
                    for bag in (looted,) if sure else (early, looted):
                        yield Move(bag._replace(place=to, previous=self._previous(here, to)), sure, here, None)

    def loot(self, state: State, place: str) -> State:
        keys, bit = self.atlas.stops[place].keys, self._loot_bits.get(place)
        if not keys or (bit is not None and state.looted >> bit & 1):
            return state
        return self._with(state if bit is None else state._replace(looted=state.looted | 1 << bit), keys)

    def _with(self, state: State, finds: Iterable[Find]) -> State:
        least, most = list(state.least), list(state.most)
        for find in finds:
            column = self._columns[find.item]
            for held, count in zip((least, most), find.many, strict=True):
                held[column] = int(min(held[column] + count, self._plenty[column]))
        return state._replace(least=tuple(least), most=tuple(most))

    def through(self, state: State, here: str, way: Way) -> Move | None:
        _, _, looted, opened, least, most = state
        sure, paid = way.sure, tuple[Lock, ...]()
        for lock in way.locks:
            if lock.consumes and not self.is_unpaid(state, lock):
                continue
            columns = [self._columns[item] for item in lock.items]
            if not all(most[column] for column in columns):
                return None
            sure = sure and all(least[column] for column in columns)
            if lock.consumes:
                opened, paid = opened | 1 << self._lock_bits[id(lock)], (*paid, lock)
                least, most = _spent(least, columns), _spent(most, columns)
        return Move(State(way.to, self._previous(here, way.to), looted, opened, least, most), sure, here, way, paid)

    def is_unpaid(self, state: State, lock: Lock) -> bool:
        return lock.consumes and not state.opened >> self._lock_bits[id(lock)] & 1

    def lacking(self, state: State, lock: Lock) -> list[str]:
        return [item for item in lock.items if not state.least[self._columns[item]]]

    def _previous(self, here: str, to: str) -> str | None:
        return here if to in self._flees else None


def _spent(held: tuple[int, ...], columns: list[int]) -> tuple[int, ...]:
    left = list(held)
    for column in columns:
        left[column] = max(left[column] - 1, 0)
    return tuple(left)


def can_walk_back(atlas: Atlas) -> bool:
    if atlas.doubts or atlas.world.places[atlas.start].lock or any(stop.jumps.gos for stop in atlas.stops.values()):
        return False
    if any(item in atlas.spenders for lock in atlas.locks if not lock.consumes for item in lock.items):
        return False  # spending it may shut a door behind the party
    places, goals = atlas.world.places, atlas.world.goals
    if any(exit.condition for place in places.values() for exit in place.exits):
        return False
    exits = {(name, exit.to, id(exit.lock)) for name, place in places.items() for exit in place.exits}
    return all((to, here, lock) in exits or here in goals or to in goals for here, to, lock in exits)


class _Zone(NamedTuple):
    came_from: dict[str, str | None]  # in the order entered
    moves: list[Move]
    finds: list[str]  # the places that added to the keys


class ZoneMoves(Moves):
    def identity(self, state: State) -> Hashable:
        return state.opened, state.place if self.atlas.stops[state.place].is_goal else None

    def after(self, state: State) -> tuple[list[Move], Iterable[str]]:
        zone = self._zone(state)
        return zone.moves, zone.came_from

    def route(self, state: State, move: Move) -> list[str]:
        zone, route = self._zone(state), [state.place]
        for place in (*zone.finds, move.origin):
            up, down = (_way_back(zone, end) for end in (route[-1], place))
            while len(up) > 1 and len(down) > 1 and up[-2] == down[-2]:
                del up[-1], down[-1]
            route += up[1:] + down[-2::-1]
        return [*route[1:], move.state.place]

    def _zone(self, state: State) -> _Zone:
        """All that the party can walk to without spending a key or ending the run."""
        zone = _Zone({}, [], [])
        waiting = deque[tuple[str | None, Way]]([(None, Way(state.place, (), True))])
        shut, edges = defaultdict[str, list[tuple[str, Way]]](list), list[tuple[str, Way]]()
        while waiting:
            here, way = waiting.popleft()
            self.work += self._weight
            if here is not None:
                if self.atlas.stops[way.to].is_goal or any(self.is_unpaid(state, lock) for lock in way.locks):
                    edges.append((here, way))
                    continue
                if missing := [it for lock in way.locks if not lock.consumes for it in self.lacking(state, lock)]:
                    shut[missing[0]].append((here, way))
                    continue
            if way.to not in zone.came_from:
                zone.came_from[way.to], stop = here, self.atlas.stops[way.to]
                before, state = state.least, self.loot(state, way.to)
                zone.finds.extend([way.to] if state.least != before else [])
                waiting += [(way.to, onward) for onward in stop.ways]
                waiting += [each for find in stop.keys for each in shut.pop(find.item, [])]
        zone.moves.extend(move for here, way in edges if (move := self.through(state, here, way)))
        return zone


def _way_back(zone: _Zone, place: str) -> list[str]:
    places = [place]
    while (before := zone.came_from[places[-1]]) is not None:
        places.append(before)
    return places


class Search:
    """States go by number, breadth first. One that the budget left unexplored may lead anywhere."""

    def __init__(self, atlas: Atlas, budget: int) -> None:
        self._moves = moves = (ZoneMoves if can_walk_back(atlas) else Moves)(atlas)
        self._states = states = [moves.start()]
        numbers: dict[Hashable, int] = {moves.identity(states[0]): 0}
        self._sure_from: list[list[int]] = [[]]
        self._unsure_from: list[list[int]] = [[]]
        self._sure_to: list[list[int]] = []
        self._found_from: dict[int, int | None] = {0: None}
        entered: list[Iterable[str]] = []
        while len(entered) < len(states) and moves.work <= budget:
            at = len(entered)
            onward, places = moves.after(states[at])
            entered.append(places)
            self._sure_to.append([])
            for move in onward:
                to = numbers.setdefault(moves.identity(move.state), len(states))
                if to == len(states):
                    states.append(move.state)
                    self._found_from[to] = at
                    self._sure_from.append([])
                    self._unsure_from.append([])
                (self._sure_from if move.sure else self._unsure_from)[to].append(at)
                self._sure_to[at] += [to] * move.sure

        self.is_complete = len(entered) == len(states)
        unexplored = range(len(entered), len(states))
        entered += [(states[at].place,) for at in unexplored]
        self._sure_to += [[] for _ in unexplored]
        self._came_from = _spread([0], self._sure_to)
        self.may_reach = {place for places in entered for place in places}
        self.can_reach = {place for at in self._came_from for place in entered[at]}

        goals = [at for at, state in enumerate(states) if atlas.stops[state.place].is_goal]
        self._first_win = next((at for at in self._came_from if atlas.stops[states[at].place].is_goal), None)
        self._may_win = _spread([*goals, *unexplored], self._sure_from, self._unsure_from)
        sure_goals = (at for at in goals if not atlas.stops[states[at].place].jumps.forced)
        self.is_sound = self.is_complete and len(_spread(sure_goals, self._sure_from)) == len(states)

    def soft_locks(self, most: int) -> Iterator[tuple[list[str], Move]]:
        """The shortest sure routes that end in a fatal move, each at a different step, with that move."""
        seen: set[Hashable] = set()
        for at, before in self._came_from.items():
            if before is not None and before in self._may_win and at not in self._may_win:
                move = self._move(before, at)
                if (step := (move.origin, move.state.place)) not in seen:
                    seen.add(step)
                    yield self._route(at, self._came_from), move
                    if len(seen) == most:
                        return

    def winning_route(self) -> list[str]:
        """A sure route to a goal; empty if none was found."""
        return [] if self._first_win is None else self._route(self._first_win, self._came_from)

    def suspect_route(self) -> list[str] | None:
        """The shortest that ends in a fatal move, though it is not sure that the party can take it."""
        fatal = next((at for at in self._found_from if at not in self._may_win), None)
        return self._route(fatal, self._found_from) if fatal else None

    def _move(self, before: int, at: int) -> Move:
        wanted = self._moves.identity(self._states[at])
        onward, _ = self._moves.after(self._states[before])
        return max((move for move in onward if self._moves.identity(move.state) == wanted), key=lambda it: it.sure)

    def _route(self, at: int, came_from: dict[int, int | None]) -> list[str]:
        path = [at]
        while (before := came_from[path[-1]]) is not None:
            path.append(before)
        route = [self._states[0].place]
        for before, after in pairwise(reversed(path)):
            route += self._moves.route(self._states[before], self._move(before, after))
        return route


def _spread(starts: Iterable[int], *links: list[list[int]]) -> dict[int, int | None]:
    """All that the links lead to, breadth first, each with where it was found from."""
    found: dict[int, int | None] = dict.fromkeys(starts)
    queue = list(found)
    for at in queue:
        for onward in (onward for each in links for onward in each[at]):
            if onward not in found:
                found[onward] = at
                queue.append(onward)
    return found

"""Searches the states that the party can get into, for the places that it can reach and the routes that lose the game.

A state is where the party is, which keys it holds, and which loot and locks it has dealt with. Where luck or a
condition has a say, it holds both the least and the most of each key. A move is then possible if the most will do,
and certain if the least will.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from pegasus.tools.validate.graph import Edge, MapGraph
from pegasus.tools.validate.supply import Pickup
from pegasus.world.definitions import Lock
from pegasus.world.effects import Restore
from pegasus.world.ranges import SOME


class RouteState(NamedTuple):
    """The party as it enters a place."""

    place: str
    previous: str | None  # kept only where a <go> may send the party back, so that states do not multiply
    looted: int  # a bit for each place that holds a key which can be spent
    opened: int  # a bit for each lock that spends its keys
    least: tuple[int, ...]  # how many of each key it holds with the worst luck
    most: tuple[int, ...]  # how many it holds with the best luck


class Move(NamedTuple):
    state: RouteState
    certain: bool
    origin: str  # the place that its last step leaves
    edge: Edge | None  # that of its last step; None for a <go>
    paid: tuple[Lock, ...] = ()  # the locks on which it spends keys


class RouteSearch:
    """Explores the states breadth first, numbering them as they are found, until none is left or the budget is spent.

    A state that was left unexplored may lead anywhere. A fatal move is one after which no goal can be reached.

    Attributes:
        is_complete: Whether every state was explored.
        possibly_reached: The places that the search came to with the best luck.
        certainly_reached: The places that it came to by certain moves alone.
        can_always_win: Whether it proved that certain moves lead from every state to a goal.
    """

    def __init__(self, graph: MapGraph, budget: int) -> None:
        self._moves = moves = (ZoneMoves if can_walk_back(graph) else StepMoves)(graph)
        self._states = states = [moves.start()]
        numbers: dict[Hashable, int] = {moves.identity(states[0]): 0}
        # The moves into and out of each state, as the numbers of the states at their other end.
        self._certain_from: list[list[int]] = [[]]
        self._uncertain_from: list[list[int]] = [[]]
        self._certain_to: list[list[int]] = []
        self._found_from: dict[int, int | None] = {0: None}
        entered: list[Iterable[str]] = []  # for each explored state, the places that the party enters in it
        while len(entered) < len(states) and moves.work <= budget:
            at = len(entered)
            onward, places = moves.after(states[at])
            entered.append(places)
            self._certain_to.append([])
            for move in onward:
                to = numbers.setdefault(moves.identity(move.state), len(states))
                if to == len(states):
                    states.append(move.state)
                    self._found_from[to] = at
                    self._certain_from.append([])
                    self._uncertain_from.append([])
                (self._certain_from if move.certain else self._uncertain_from)[to].append(at)
                if move.certain:
                    self._certain_to[at].append(to)

        self.is_complete = len(entered) == len(states)
        unexplored = range(len(entered), len(states))
        entered += [(states[at].place,) for at in unexplored]
        self._certain_to += [[] for _ in unexplored]
        self._certainly_found_from = _breadth_first([0], self._certain_to)
        self.possibly_reached = {place for places in entered for place in places}
        self.certainly_reached = {place for at in self._certainly_found_from for place in entered[at]}

        goals = [at for at, state in enumerate(states) if graph.vertices[state.place].is_goal]
        wins = (at for at in self._certainly_found_from if graph.vertices[states[at].place].is_goal)
        self._first_win = next(wins, None)
        self._may_win = _breadth_first([*goals, *unexplored], self._certain_from, self._uncertain_from)
        certain_goals = (at for at in goals if not graph.vertices[states[at].place].gos.even_if_winning)
        self.can_always_win = self.is_complete and len(_breadth_first(certain_goals, self._certain_from)) == len(states)

    def soft_locks(self, most: int) -> Iterator[tuple[list[str], Move]]:
        """Up to `most` of the shortest certain routes that end in a fatal move, each with a different such move."""
        seen: set[Hashable] = set()
        for at, before in self._certainly_found_from.items():
            if before is not None and before in self._may_win and at not in self._may_win:
                move = self._move(before, at)
                if (step := (move.origin, move.state.place)) not in seen:
                    seen.add(step)
                    yield self._route(at, self._certainly_found_from), move
                    if len(seen) == most:
                        return

    def winning_route(self) -> list[str]:
        """A certain route to a goal, or an empty one if none was found."""
        return [] if self._first_win is None else self._route(self._first_win, self._certainly_found_from)

    def suspect_route(self) -> list[str] | None:
        """The shortest route that ends in a fatal move, even if the party may not be able to take it."""
        fatal = next((at for at in self._found_from if at not in self._may_win), None)
        return self._route(fatal, self._found_from) if fatal else None

    def _move(self, before: int, at: int) -> Move:
        """The move between two states, and a certain one if there is a choice. Moves are not stored, to save room."""
        wanted = self._moves.identity(self._states[at])
        onward, _ = self._moves.after(self._states[before])
        return max((move for move in onward if self._moves.identity(move.state) == wanted), key=lambda it: it.certain)

    def _route(self, at: int, came_from: dict[int, int | None]) -> list[str]:
        path = [at]
        while (before := came_from[path[-1]]) is not None:
            path.append(before)
        route = [self._states[0].place]
        for before, after in pairwise(reversed(path)):
            route += self._moves.route(self._states[before], self._move(before, after))
        return route


class StepMoves:
    """The moves from each state, one exit or `<go>` at a time. `work` counts them against the search's budget."""

    def __init__(self, graph: MapGraph) -> None:
        self.graph, self.work = graph, 0
        self._columns = {item: column for column, item in enumerate(graph.keys)}
        self._enough = [graph.enough(item) for item in graph.keys]
        self._lock_bits = {id(lock): bit for bit, lock in enumerate(lock for lock in graph.locks if lock.consumes)}
        # A key that is never spent may as well be found twice, so only the other keys' places need a bit.
        vertices = graph.vertices.items()
        counted = (name for name, vertex in vertices if any(key.item in graph.times_spent for key in vertex.keys))
        self._loot_bits = {name: bit for bit, name in enumerate(counted)}
        self._may_send_back = {name for name, vertex in vertices if any(go.to is None for go in vertex.gos.effects)}
        # A move counts for more in a world whose states are large, since it takes more time and memory.
        self._cost = 1 + len(graph.keys) // 50 + len(graph.locks) // 1000

    def start(self) -> RouteState:
        none = (0,) * len(self._enough)
        return self._with_keys(RouteState(self.graph.start, None, 0, 0, none, none), self.graph.starting_keys)

    def identity(self, state: RouteState) -> Hashable:
        """States with equal identities count as one."""
        return state

    def after(self, state: RouteState) -> tuple[list[Move], Iterable[str]]:
        """The moves from a state, and the places that the party enters before it makes one."""
        here, vertex, looted = state.place, self.graph.vertices[state.place], self.with_loot(state, state.place)
        moves = [move for edge in vertex.edges if (move := self.through(looted, here, edge))]
        moves += self._go_moves(state, looted)
        self.work += self._cost * (1 + len(vertex.edges) + len(vertex.gos.effects))
        return moves, (here,)

    def route(self, state: RouteState, move: Move) -> list[str]:
        """The places that the party enters in making the move."""
        return [move.state.place]

    def _go_moves(self, state: RouteState, looted: RouteState) -> Iterator[Move]:
        """A `<go>` that is uncertain may happen either before the party gets the place's loot, or after."""
        here, vertex = state.place, self.graph.vertices[state.place]
        if vertex.gos.effects:
            given_first = [pickup._replace(amount=SOME) for pickup in vertex.keys if pickup.before_battle]
            unlooted = self._with_keys(state, given_first)
            for rank, go in enumerate(vertex.gos.effects):
                certain = vertex.gos.certain and rank == 0
                if isinstance(go, Restore):  # whatever can follow a save can also follow the start
                    yield Move(self.start(), False, here, None)
                elif to := go.to or state.previous:
                    for bag in (looted,) if certain else (unlooted, looted):
                        yield Move(bag._replace(place=to, previous=self._previous(here, to)), certain, here, None)

    def with_loot(self, state: RouteState, place: str) -> RouteState:
        keys, bit = self.graph.vertices[place].keys, self._loot_bits.get(place)
        if not keys or (bit is not None and state.looted >> bit & 1):
            return state
        return self._with_keys(state if bit is None else state._replace(looted=state.looted | 1 << bit), keys)

    def _with_keys(self, state: RouteState, pickups: Iterable[Pickup]) -> RouteState:
        least, most = list(state.least), list(state.most)
        for pickup in pickups:
            column = self._columns[pickup.item]
            for held, count in zip((least, most), pickup.amount, strict=True):
                held[column] = int(min(held[column] + count, self._enough[column]))
        return state._replace(least=tuple(least), most=tuple(most))

    def through(self, state: RouteState, here: str, edge: Edge) -> Move | None:
        """The move along an edge, or `None` if even the luckiest party lacks a key for it."""
        _, _, looted, opened, least, most = state
        certain, paid = edge.certain, tuple[Lock, ...]()
        for lock in edge.locks:
            if lock.consumes and not self.is_unpaid(state, lock):
                continue
            columns = [self._columns[item] for item in lock.items]
            if not all(most[column] for column in columns):
                return None
            certain = certain and all(least[column] for column in columns)
            if lock.consumes:
                opened, paid = opened | 1 << self._lock_bits[id(lock)], (*paid, lock)
                least, most = _after_spending(least, columns), _after_spending(most, columns)
        arrival = RouteState(edge.to, self._previous(here, edge.to), looted, opened, least, most)
        return Move(arrival, certain, here, edge, paid)

    def is_unpaid(self, state: RouteState, lock: Lock) -> bool:
        return lock.consumes and not state.opened >> self._lock_bits[id(lock)] & 1

    def lacking(self, state: RouteState, lock: Lock) -> list[str]:
        return [item for item in lock.items if not state.least[self._columns[item]]]

    def _previous(self, here: str, to: str) -> str | None:
        return here if to in self._may_send_back else None


def can_walk_back(graph: MapGraph) -> bool:
    """Whether nothing on the map is uncertain and every step can be walked back, so that `ZoneMoves` will do."""
    places, goals = graph.world.places, graph.world.goals
    has_a_go = any(vertex.gos.effects for vertex in graph.vertices.values())
    if graph.uncertainties or places[graph.start].lock or has_a_go:
        return False
    if any(item in graph.times_spent for lock in graph.locks if not lock.consumes for item in lock.items):
        return False  # spending a key that another lock only asks to see may shut that one behind the party
    if any(exit.condition for place in places.values() for exit in place.exits):
        return False
    exits = {(name, exit.to, id(exit.lock)) for name, place in places.items() for exit in place.exits}
    return all((to, here, lock) in exits or here in goals or to in goals for here, to, lock in exits)


class _Zone(NamedTuple):
    """All that the party can walk to without spending a key or ending the run."""

    came_from: dict[str, str | None]  # each place, in the order entered, with the one that it was entered from
    moves: list[Move]  # those that leave the zone
    key_places: list[str]  # the places that added to the keys


class ZoneMoves(StepMoves):
    """Far fewer moves, for a map on which `can_walk_back` holds.

    There, picking up a key never hurts and can be done at any time. So the party may as well take all that it can
    walk to, and its only real choices are which lock to spend a key on next, and when to enter a goal.
    """

    def identity(self, state: RouteState) -> Hashable:
        return state.opened, state.place if self.graph.vertices[state.place].is_goal else None

    def after(self, state: RouteState) -> tuple[list[Move], Iterable[str]]:
        zone = self._zone(state)
        return zone.moves, zone.came_from

    def route(self, state: RouteState, move: Move) -> list[str]:
        """A walk that fetches each of the zone's keys, and then makes the move."""
        zone, route = self._zone(state), [state.place]
        for place in (*zone.key_places, move.origin):
            # Both paths lead back to the zone's entry. The walk turns where they meet.
            up, down = (_path_to_entry(zone, end) for end in (route[-1], place))
            while len(up) > 1 and len(down) > 1 and up[-2] == down[-2]:
                del up[-1], down[-1]
            route += up[1:] + down[-2::-1]
        return [*route[1:], move.state.place]

    def _zone(self, state: RouteState) -> _Zone:
        zone = _Zone({}, [], [])
        waiting = deque[tuple[str | None, Edge]]([(None, Edge(state.place, (), True))])
        shut = defaultdict[str, list[tuple[str, Edge]]](list)  # the edges that wait for each key
        frontier: list[tuple[str, Edge]] = []  # the edges that lead out of the zone
        while waiting:
            here, edge = waiting.popleft()
            self.work += self._cost
            if here is not None:
                if self.graph.vertices[edge.to].is_goal or any(self.is_unpaid(state, lock) for lock in edge.locks):
                    frontier.append((here, edge))
                    continue
                if missing := [it for lock in edge.locks if not lock.consumes for it in self.lacking(state, lock)]:
                    shut[missing[0]].append((here, edge))
                    continue
            if edge.to not in zone.came_from:
                zone.came_from[edge.to], vertex = here, self.graph.vertices[edge.to]
                before, state = state.least, self.with_loot(state, edge.to)
                if state.least != before:
                    zone.key_places.append(edge.to)
                waiting += [(edge.to, onward) for onward in vertex.edges]
                waiting += [each for pickup in vertex.keys for each in shut.pop(pickup.item, [])]
        zone.moves.extend(move for here, edge in frontier if (move := self.through(state, here, edge)))
        return zone


def _after_spending(held: tuple[int, ...], columns: list[int]) -> tuple[int, ...]:
    left = list(held)
    for column in columns:
        left[column] = max(left[column] - 1, 0)
    return tuple(left)


def _path_to_entry(zone: _Zone, place: str) -> list[str]:
    places = [place]
    while (before := zone.came_from[places[-1]]) is not None:
        places.append(before)
    return places


def _breadth_first(starts: Iterable[int], *links: list[list[int]]) -> dict[int, int | None]:
    """Every state that the links lead to from the starts, each with the state that it was found from."""
    found: dict[int, int | None] = dict.fromkeys(starts)
    queue = list(found)
    for at in queue:
        for onward in (onward for each in links for onward in each[at]):
            if onward not in found:
                found[onward] = at
                queue.append(onward)
    return found

"""The faults of a world's map: places out of reach, missing keys and soft locks. Also the note on what is left open."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pegasus.errors import Problem
from pegasus.tools.validate.graph import Edge, MapGraph
from pegasus.tools.validate.search import Move, RouteSearch
from pegasus.world.definitions import Lock
from pegasus.world.names import join_some
from pegasus.world.problems import Source
from pegasus.world.schema import default_max_moves

UNDECIDED = "undecided"  # the code of a note, about what could be neither shown nor ruled out
_MOST_KEYS_TRACED = 50  # finding whether a key lies behind its own lock costs a walk over the whole map
_MOST_SOFT_LOCKS = 5
_MOST_STEPS_SHOWN = 200
_MOST_LISTED = 4


class Reachable(NamedTuple):
    places: set[str]
    keys: set[str]


def route_faults(graph: MapGraph, budget: int) -> tuple[list[Problem], set[str]]:
    """The map's faults, and the places that were not shown to be out of reach."""
    reachable, far, search = optimistic_reach(graph), _beyond_max_moves(graph), RouteSearch(graph, budget)
    reached = (search.possibly_reached if search.is_complete else reachable.places) - far.keys()
    faults = [*_key_faults(graph, reachable), *_place_faults(graph, reached, far)]
    winnable = not reached.isdisjoint(graph.world.goals)
    fatal_routes = search.soft_locks(_MOST_SOFT_LOCKS) if winnable else ()
    soft_locks = [_soft_lock(graph, route, move) for route, move in fatal_routes]

    questions = []
    if winnable and not soft_locks and not search.can_always_win:
        suspect = search.suspect_route()
        doubtful = f" ({_route_text(graph, suspect)} does not, if the party can take it)" if suspect else ""
        questions.append(f"whether every route leaves a goal in reach{doubtful}")
    unproved = reached - search.certainly_reached
    if unsure := [graph.id(name) for name in graph.vertices if name in unproved]:
        questions.append(f"whether {_short_list(unsure)} can be reached")
    why = [] if search.is_complete else [f"the search stopped after {budget:,} moves"]
    max_moves = graph.world.settings.max_moves
    is_lowered = max_moves < default_max_moves(len(graph.world.places))
    if winnable and is_lowered and (moves := len(search.winning_route()) - 1) > max_moves:
        questions.append(f"whether a goal can be reached within max-moves, {max_moves:,}")
        why.append(f"the shortest route found takes {moves:,}")
    return [*faults, *soft_locks, *_undecided_note(graph, questions, why)], reached


def optimistic_reach(graph: MapGraph, given: Iterable[str] = (), unwon: str | None = None) -> Reachable:
    """How far the party could get if all went well and no key were ever spent. No run can reach what lies beyond.

    It also has the keys that are `given`, and never wins the battle in the place `unwon`.
    """
    found = Reachable(set(), {*given, *(pickup.item for pickup in graph.starting_keys)})
    waiting = [Edge(graph.start, (), True)]
    shut = defaultdict[str, list[Edge]](list)  # the edges that wait for each key
    while waiting:
        edge = waiting.pop()
        if missing := [item for lock in edge.locks for item in lock.items if item not in found.keys]:
            shut[missing[0]].append(edge)
        elif edge.to not in found.places:
            found.places.add(edge.to)
            vertex = graph.vertices[edge.to]
            waiting += [Edge(go.to, (), False) for go in vertex.gos.effects if go.to]
            waiting += vertex.edges if edge.to != unwon else ()
            if vertex.gos.effects or not (vertex.is_goal or edge.to == unwon):
                for pickup in vertex.keys:
                    found.keys.add(pickup.item)
                    waiting += shut.pop(pickup.item, [])
    return found


def _beyond_max_moves(graph: MapGraph) -> dict[str, int]:
    """The places that are more than `max-moves` away even if every lock is open, each with its distance."""
    moves, queue = {graph.start: 0}, [graph.start]
    for here in queue:
        vertex = graph.vertices[here]
        for to in (*(edge.to for edge in vertex.edges), *(go.to for go in vertex.gos.effects if go.to)):
            if to not in moves:
                moves[to] = moves[here] + 1
                queue.append(to)
    return {name: fewest for name, fewest in moves.items() if fewest > graph.world.settings.max_moves}


def _key_faults(graph: MapGraph, reachable: Reachable) -> Iterator[Problem]:
    """A fault for each lock that the party can come to, but never with its key."""
    homes = defaultdict[str, list[str]](list)
    for name, vertex in graph.vertices.items():
        for pickup in vertex.keys:
            homes[pickup.item].append(name)
    met = {id(lock) for name in reachable.places for edge in graph.vertices[name].edges for lock in edge.locks}
    beyond: dict[tuple[str, ...], set[str]] = {}  # the further places that each set of missing keys would open
    for lock in (lock for lock in graph.locks if id(lock) in met):
        missing = tuple(item for item in lock.items if item not in reachable.keys)
        for item in missing:
            name = graph.world.items[item].id
            if not homes[item]:
                yield lock.source.problem("missing-key", f"this lock needs {name}, which nothing gives to the party")
                continue
            if missing not in beyond and len(beyond) < _MOST_KEYS_TRACED:
                beyond[missing] = optimistic_reach(graph, missing).places - reachable.places
            where = f"this lock needs {name}, which is only in {_short_list(map(graph.id, homes[item]))}"
            if beyond.get(missing, set()).intersection(homes[item]):
                yield lock.source.problem("locked-key", f"{where}, behind a lock that needs it")
            else:
                yield lock.source.problem("missing-key", f"{where}; the party cannot fetch it from there")


def _place_faults(graph: MapGraph, reached: set[str], far: dict[str, int]) -> Iterator[Problem]:
    """A fault for each place that no run can reach, which says what stands in the way."""
    world, ways_in = graph.world, defaultdict[str, list[str]](list)
    for name, place in world.places.items():
        for exit in place.exits:
            if exit.to not in reached and exit.to != name:
                ways_in[exit.to].append(name)
    for name in (name for name in world.places if name not in reached):
        near = [here for here in dict.fromkeys(ways_in[name]) if here in reached]
        if name in far:
            why = f"it is at least {far[name]:,} moves from the start, and max-moves is {world.settings.max_moves:,}"
        elif near:
            why = _short_list((_obstacle(graph, here, name) for here in near), "; ")
        elif ways_in[name]:
            why = f"the only ways in are from {_short_list(map(graph.id, ways_in[name]))}, out of reach too"
        else:
            why = "no exit leads to it"
        kind = "goal" if name in world.goals else "place"
        message = f"the {kind} {graph.id(name)} cannot be reached: {why}"
        yield world.places[name].source.problem(f"unreachable-{kind}", message)


def _obstacle(graph: MapGraph, here: str, to: str) -> str:
    vertex, name = graph.vertices[here], graph.id(here)
    if vertex.gos.certain:
        return f"a <go> always takes the party away from {name}"
    if vertex.is_goal:
        return f"{name} leads to it, but a run ends there"
    locks: list[Lock] = [lock for edge in vertex.edges if edge.to == to for lock in edge.locks]
    if not locks:
        return f"the if of the exit from {name} never holds"
    keys = _short_list(graph.world.items[item].id for lock in locks for item in lock.items)
    return f"the party never stands in {name} with the keys for the way in ({keys})"


def _soft_lock(graph: MapGraph, route: list[str], move: Move) -> Problem:
    if move.edge is None:
        source, cause = graph.vertices[move.origin].gos.effects[0].source, "is a <go>"
    elif move.paid:
        keys = _short_list(graph.world.items[item].id for lock in move.paid for item in lock.items)
        source, cause = move.paid[0].source, f"spends {keys}"
    else:
        source, cause = move.edge.source or graph.world.places[move.origin].source, "cannot be undone"
    message = f"no goal can be reached after the route {_route_text(graph, route)}: its last step {cause}"
    return source.problem("soft-lock", message)


def _undecided_note(graph: MapGraph, questions: list[str], why: list[str]) -> Iterator[Problem]:
    if questions:
        sources = defaultdict[str, list[Source]](list)
        for uncertainty in graph.uncertainties:
            sources[uncertainty.description].append(uncertainty.source)
        for description, (first, *others) in sources.items():
            why.append(f"{description} ({first}{f' and {len(others):,} more' if others else ''})")
        yield graph.world.source.problem(UNDECIDED, f"left open: {'; '.join(questions)}. Why: {_short_list(why, '; ')}")


def _route_text(graph: MapGraph, route: list[str]) -> str:
    places = [graph.id(place) for place in route]
    if len(places) > _MOST_STEPS_SHOWN:
        places[_MOST_STEPS_SHOWN // 2 : -_MOST_STEPS_SHOWN // 2] = ["..."]
    return " > ".join(places)


def _short_list(names: Iterable[str], between: str = ", ") -> str:
    """Lists the first few names, each only once."""
    return join_some(list(dict.fromkeys(names)), _MOST_LISTED, between)

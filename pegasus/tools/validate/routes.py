"""How far the party could get if all went well and no key were ever spent. What lies beyond, no run can reach.

The faults of a world's map, and what is left open about it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pegasus.tools.validate.faults import UNDECIDED, Fault, listed
from pegasus.tools.validate.graph import Atlas, Way
from pegasus.tools.validate.search import Move, Search
from pegasus.world.document import default_max_moves
from pegasus.world.model import Lock
from pegasus.world.problems import Source

_KEYS_TRACED = 50  # each costs a walk over the whole map


class Reach(NamedTuple):
    places: set[str]
    keys: set[str]


def reach(atlas: Atlas, given: Iterable[str] = (), barred: str | None = None) -> Reach:
    """With the keys `given` too. The battle in the place `barred` is never won."""
    found = Reach(set(), {*given, *(find.item for find in atlas.carried)})
    waiting, shut = [Way(atlas.start, (), True)], defaultdict[str, list[Way]](list)
    while waiting:
        way = waiting.pop()
        if missing := [item for lock in way.locks for item in lock.items if item not in found.keys]:
            shut[missing[0]].append(way)
        elif way.to not in found.places:
            found.places.add(way.to)
            stop = atlas.stops[way.to]
            waiting += [Way(go.to, (), False) for go in stop.jumps.gos if go.to]
            waiting += stop.ways if way.to != barred else ()
            if stop.jumps.gos or not (stop.is_goal or way.to == barred):
                for find in stop.keys:
                    found.keys.add(find.item)
                    waiting += shut.pop(find.item, [])
    return found


def too_far(atlas: Atlas) -> dict[str, int]:
    """The places that take more than `max-moves` to come to even through every lock, with their fewest moves."""
    moves, queue = {atlas.start: 0}, [atlas.start]
    for here in queue:
        stop = atlas.stops[here]
        for to in (*(way.to for way in stop.ways), *(go.to for go in stop.jumps.gos if go.to)):
            if to not in moves:
                moves[to] = moves[here] + 1
                queue.append(to)
    return {name: fewest for name, fewest in moves.items() if fewest > atlas.world.settings.max_moves}


def key_faults(atlas: Atlas, found: Reach) -> Iterator[Fault]:
    """The locks that the party can come to, but never with the key."""
    homes = defaultdict[str, list[str]](list)
    for name, stop in atlas.stops.items():
        for find in stop.keys:
            homes[find.item].append(name)
    met = {id(lock) for name in found.places for way in atlas.stops[name].ways for lock in way.locks}
    beyond: dict[tuple[str, ...], set[str]] = {}
    for lock in (lock for lock in atlas.locks if id(lock) in met):
        missing = tuple(item for item in lock.items if item not in found.keys)
        for item in missing:
            name = atlas.world.items[item].id
            if not homes[item]:
                yield Fault(lock.source, "missing-key", f"this lock needs {name}, which nothing gives to the party")
                continue
            if missing not in beyond and len(beyond) < _KEYS_TRACED:
                beyond[missing] = reach(atlas, missing).places - found.places
            where = f"this lock needs {name}, which is only in {listed(map(atlas.id, homes[item]))}"
            if beyond.get(missing, set()).intersection(homes[item]):
                yield Fault(lock.source, "locked-key", f"{where}, behind a lock that needs it")
            else:
                yield Fault(lock.source, "missing-key", f"{where}; the party cannot fetch it from there")


def place_faults(atlas: Atlas, reached: set[str], far: dict[str, int]) -> Iterator[Fault]:
    """Each place that is not among all those that a run can reach, with what stands in the way."""
    world, ways_in = atlas.world, defaultdict[str, list[str]](list)
    for name, place in world.places.items():
        for exit in place.exits:
            if exit.to not in reached and exit.to != name:
                ways_in[exit.to].append(name)
    for name in (name for name in world.places if name not in reached):
        near = [here for here in dict.fromkeys(ways_in[name]) if here in reached]
        if name in far:
            why = f"it is at least {far[name]:,} moves from the start, and max-moves is {world.settings.max_moves:,}"
        elif near:
            why = listed((_obstacle(atlas, here, name) for here in near), "; ")
        elif ways_in[name]:
            why = f"the only ways in are from {listed(map(atlas.id, ways_in[name]))}, out of reach too"
        else:
            why = "no exit leads to it"
        kind = "goal" if name in world.goals else "place"
        yield Fault(atlas.source(name), f"unreachable-{kind}", f"the {kind} {atlas.id(name)} cannot be reached: {why}")


def _obstacle(atlas: Atlas, here: str, to: str) -> str:
    stop, name = atlas.stops[here], atlas.id(here)
    if stop.jumps.certain:
        return f"a <go> always takes the party away from {name}"
    if stop.is_goal:
        return f"{name} leads to it, but a run ends there"
    locks: list[Lock] = [lock for way in stop.ways if way.to == to for lock in way.locks]
    if not locks:
        return f"the if of the exit from {name} never holds"
    keys = listed(atlas.world.items[item].id for lock in locks for item in lock.items)
    return f"the party never stands in {name} with the keys for the way in ({keys})"


_SOFT_LOCKS = 5
_STEPS_SHOWN = 200


def route_faults(atlas: Atlas, budget: int) -> tuple[list[Fault], set[str]]:
    """With the places that were not shown to be out of reach."""
    found, far, search = reach(atlas), too_far(atlas), Search(atlas, budget)
    reached = (search.may_reach if search.is_complete else found.places) - far.keys()
    faults = [*key_faults(atlas, found), *place_faults(atlas, reached, far)]
    winnable = not reached.isdisjoint(atlas.world.goals)
    locks = [_soft_lock(atlas, route, move) for route, move in search.soft_locks(_SOFT_LOCKS)] if winnable else []
    questions = []
    if winnable and not locks and not search.is_sound:
        suspect = search.suspect_route()
        doubtful = f" ({_spelt(atlas, suspect)} does not, if the party can take it)" if suspect else ""
        questions.append(f"whether every route leaves a goal in reach{doubtful}")
    if unsure := [atlas.id(name) for name in atlas.stops if name in reached and name not in search.can_reach]:
        questions.append(f"whether {listed(unsure)} can be reached")
    why = [] if search.is_complete else [f"the search stopped after {budget:,} moves"]
    most = atlas.world.settings.max_moves
    if (
        winnable
        and most < default_max_moves(atlas.world.document)
        and (moves := len(search.winning_route()) - 1) > most
    ):
        questions.append(f"whether a goal can be reached within max-moves, {most:,}")
        why.append(f"the shortest route found takes {moves:,}")
    return [*faults, *locks, *_undecided(atlas, questions, why)], reached


def _soft_lock(atlas: Atlas, route: list[str], move: Move) -> Fault:
    source = atlas.source_of_exit(move.origin, move.state.place)
    if move.way is None:
        source, cause = atlas.stops[move.origin].jumps.gos[0].source, "is a <go>"
    elif move.paid:
        keys = listed(atlas.world.items[item].id for lock in move.paid for item in lock.items)
        source, cause = move.paid[0].source, f"spends {keys}"
    else:
        cause = "cannot be undone"
    message = f"no goal can be reached after the route {_spelt(atlas, route)}: its last step {cause}"
    return Fault(source, "soft-lock", message)


def _spelt(atlas: Atlas, route: list[str]) -> str:
    places = [atlas.id(place) for place in route]
    if len(places) > _STEPS_SHOWN:
        places[_STEPS_SHOWN // 2 : -_STEPS_SHOWN // 2] = ["..."]
    return " > ".join(places)


def _undecided(atlas: Atlas, questions: list[str], why: list[str]) -> Iterator[Fault]:
    if questions:
        sources = defaultdict[str, list[Source]](list)
        for doubt in atlas.doubts:
            sources[doubt.what].append(doubt.source)
        for what, (first, *others) in sources.items():
            why.append(f"{what} ({first}{f' and {len(others):,} more' if others else ''})")
        yield Fault(atlas.world.source, UNDECIDED, f"left open: {'; '.join(questions)}. Why: {listed(why, '; ')}")

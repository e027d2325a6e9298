"""What kept a stuck or lost party from its goal: the keys that it lacked, and the exits with an `if`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from pegasus.reporting.locks import conditions_of, items_in
from pegasus.reporting.reader import ResultReader, filter_rows, is_one_of, iter_rows
from pegasus.reporting.wording import Labels, item_list
from pegasus.world.definitions import Exit, Lock
from pegasus.world.names import key

_MAX_OBSTACLES = 8
# Each stuck run takes a search of the map, so the findings look at no more runs than this, nor places in all.
_MAX_RUNS, _MAX_SEARCHED = 1000, 100_000


class Obstacle(NamedTuple):
    """A shut exit, from a place that is given by its key."""

    place: str
    exit: Exit
    lacking: tuple[str, ...]  # the keys of the missing items; if there are none, it is the `if` that shuts the exit


def count_obstacles(result: ResultReader) -> tuple[Counter[Obstacle], int]:
    """How many of the sample's first stuck runs each obstacle kept from a goal, and how many runs were looked at."""
    most = min(_MAX_RUNS, max(1, _MAX_SEARCHED // len(result.place_ids)))
    stuck = np.flatnonzero(result.sample_ended_in("stuck", result.place_ids))[:most]

    def batches() -> Iterator[Any]:
        for runs, batch in result.read_sample("events", "place", "event", "actor", "item", "to", "amount"):
            if not len(stuck) or runs[0] > stuck[-1]:
                return
            yield filter_rows(batch, np.isin(runs, stuck) & is_one_of(batch["event"], [*Obstacles.EVENTS, "end"]))

    counts: Counter[Obstacle] = Counter()
    for _, events in groupby(iter_rows(batches()), lambda event: event.run):
        obstacles = Obstacles(result.labels)
        for event in events:
            obstacles.follow(event)
        counts.update(obstacles.before_a_goal(event.place))
    return counts, len(stuck)


class Obstacles:
    """Explains what kept a stuck or lost party from its goal.

    It follows the run's events, to know at the end which items the party holds and which locks it has paid.
    """

    EVENTS = ("enter", "carry", "find", "lose", "unlock", "use", "save", "restore")  # all that `follow` heeds

    def __init__(self, labels: Labels) -> None:
        self._labels, self._world = labels, labels.world
        self._held: Counter[str] = Counter()
        self._spent: set[tuple[str, str]] = set()  # each spent key, with the place that it opened the way to
        self._entered: set[str] = set()
        self._on_arrival = self._saved = (self._held, self._spent)

    def follow(self, event: Any) -> None:
        if event.event == "enter":
            self._on_arrival = self._held.copy(), self._spent.copy()
            self._saved = self._saved if self._entered else self._on_arrival
            self._entered.add(key(event.place))
        elif event.event == "save":
            self._saved = self._on_arrival if event.amount else (self._held.copy(), self._spent.copy())
        elif event.event == "restore":
            self._held, self._spent = self._saved[0].copy(), self._saved[1].copy()
        elif event.event in ("carry", "find"):
            self._held[key(event.item)] += int(event.amount)
        elif event.event in ("lose", "unlock") and event.amount:
            self._held -= Counter({key(event.item): int(event.amount)})
            if event.event == "unlock":
                self._spent.add((key(event.item), key(event.to)))
        elif event.event == "use" and (not event.actor or event.actor in self._labels.hero_ids):
            is_worn = self._world.items[key(event.item)].slot
            self._held[key(event.item)] -= 0 if is_worn else 1

    def sentences(self, ended_at: str, stuck: bool) -> Iterator[str]:
        """Describes the shut exits around the places that the party could still walk to, the nearest first."""
        here = key(ended_at)
        within, shut = self._within_reach(here)
        cut_off = self._world.goals.isdisjoint(within)
        ways = [(place, exit) for place, exit in shut if cut_off and exit.to not in within]
        if stuck:  # The events do not say how an `if` came out, so any of these may have stopped the party.
            ways = [(here, exit) for exit in self._world.places[here].exits if conditions_of(self._world, exit)] + ways
        obstacles = list(dict.fromkeys(self._explain(place, exit) for place, exit in ways))
        yield from obstacles[:_MAX_OBSTACLES]
        if len(obstacles) > _MAX_OBSTACLES:
            yield f"And {len(obstacles) - _MAX_OBSTACLES:,} more."
        if cut_off and all(exit.to in within for _, exit in shut):
            yield f"No way leads from {self._name(here)} to a goal."

    def before_a_goal(self, ended_at: str) -> list[Obstacle]:
        """The shut exits beyond which lies a goal, and then those beyond which lies a key that such an exit needs."""
        here, places = key(ended_at), self._world.places
        within, shut = self._within_reach(here)
        if not self._world.goals.isdisjoint(within):  # then it is the exits right here that the party could not take
            ways = [Obstacle(here, exit, tuple(self._missing_keys(here, exit))) for exit in places[here].exits]
            return ways if all(way.lacking or conditions_of(self._world, way.exit) for way in ways) else []
        ways_in = defaultdict(list)
        for place in places.keys() - within:
            for exit in places[place].exits:
                ways_in[exit.to].append(place)
        found: list[Obstacle] = []
        wanted, queue = set(self._world.goals), sorted(self._world.goals)
        for goal in queue:
            onward = list(ways_in[goal])
            for place, exit in shut:
                if exit.to == goal:
                    found.append(Obstacle(place, exit, tuple(self._missing_keys(place, exit))))
                    onward += self._places_with(found[-1].lacking, within) if found[-1].lacking else []
            queue += sorted(set(onward) - wanted)
            wanted.update(onward)
        return list(dict.fromkeys(found))

    def _places_with(self, items: tuple[str, ...], within: set[str]) -> list[str]:
        """The places out of the party's reach that offer one of these items."""
        beyond = ((id, place) for id, place in self._world.places.items() if id not in within)
        return [id for id, place in beyond if not set(items).isdisjoint(items_in(self._world, place))]

    def _within_reach(self, here: str) -> tuple[set[str], list[tuple[str, Exit]]]:
        """The places that the party could walk to, and the shut exits that lead from them.

        An exit with an `if` counts as shut if the party never got to the place beyond it.
        """
        within, queue, shut = {here}, [here], []
        for place in queue:
            for exit in self._world.places[place].exits:
                if self._missing_keys(place, exit) or (
                    conditions_of(self._world, exit) and exit.to not in self._entered
                ):
                    shut.append((place, exit))
                elif exit.to not in within:
                    within.add(exit.to)
                    queue.append(exit.to)
        return within, shut

    def _missing_keys(self, place: str, exit: Exit) -> Counter[str]:
        """The keys that the party lacks for an exit. Its own lock is paid first, and then that of the place beyond."""
        # A party that has been beyond the exit may have paid its lock on the way back here.
        sides = [exit.to, place] if exit.to in self._entered else [exit.to]
        for_exit = self._keys_needed(exit.lock, sides)
        for_place = self._keys_needed(self._world.places[exit.to].lock, [exit.to])
        needed = for_exit + for_place if exit.lock and exit.lock.consumes else for_exit | for_place
        return Counter({item: count - self._held[item] for item, count in needed.items() if count > self._held[item]})

    def _keys_needed(self, lock: Lock | None, sides: list[str]) -> Counter[str]:
        """A lock that consumes its keys needs no more once one was spent on the way to a place in `sides`."""
        if lock is None or (lock.consumes and any((lock.items[0], side) in self._spent for side in sides)):
            return Counter()
        return Counter(lock.items)

    def _explain(self, place: str, exit: Exit) -> str:
        way = f"The way from {self._name(place)} to {self._name(exit.to)}"
        missing = self._missing_keys(place, exit)
        if conditions_of(self._world, exit) and not missing:
            return f"{way} depends on {conditions_of(self._world, exit)}."
        keys = item_list((self._world.items[item].name, count) for item, count in missing.items())
        return f"{way} is locked: the party lacks {keys}."

    def _name(self, place: str) -> str:
        return self._labels.places[self._world.places[place].id]

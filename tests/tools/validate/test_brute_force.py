"""The analysis against a search that knows no shortcuts."""

import random
import re
from collections import Counter
from itertools import product

from support.worlds import ADA, tag, world

import pegasus
from pegasus.tools.validate import analyse
from pegasus.tools.validate.graph import MapGraph
from pegasus.tools.validate.search import can_walk_back


class Map:
    """A lock is (keys, consumes). The count of a key that is left to chance is `None`."""

    def __init__(self, seed, chancy=False):
        dice = random.Random(seed)
        self.ids = [f"p{at}" for at in range(dice.randint(3, 7))]
        one_way, spends = dice.choice([0, 0, 0.3]), dice.choice([0, 0.5, 1, 1])

        def lock(share):
            keys = sorted(set(dice.choices("ab", k=dice.choice([1, 1, 2]))))
            return (keys, dice.random() < spends) if dice.random() < share else None

        def loot():
            return dice.choice("ab"), dice.choice([1, 1, 2, *[None] * 2 * chancy])

        pairs = [(dice.choice(self.ids[:at]), id) for at, id in enumerate(self.ids) if at]
        pairs += [tuple(sorted(dice.choices(self.ids, k=2))) for _ in range(dice.randint(0, 2))]
        self.exits = [(*dice.sample(pair, 2), dice.random() < one_way, lock(0.3)) for pair in dict.fromkeys(pairs)]
        self.locks = {id: lock(0.05 if id == "p0" else 0.7 if id == self.ids[-1] else 0.4) for id in self.ids}
        self.loot = {id: [loot() for _ in range(dice.choice([1, 2] if id == "p0" else [0, 0, 1]))] for id in self.ids}
        self.goals = {self.ids[-1], *dice.sample(self.ids[1:], dice.choice([0, 0, 1]))}

    def written(self):
        def locked(lock):
            return {"requires": " ".join(lock[0]), "consumes": lock[1]} if lock else {}

        def place(id):
            loot = (tag("loot", ref=key, count=count or "0..1") for key, count in self.loot[id])
            exits = (tag("exit", to=b, one_way=way, **locked(lock)) for a, b, way, lock in self.exits if a == id)
            return tag("place", *loot, *exits, id=id, **locked(self.locks[id]))

        return world(ADA, '<item id="a"/><item id="b"/>', *map(place, self.ids), goal=" ".join(self.goals))

    def rolls(self):
        """What lies in each place, for every way that the dice can fall."""
        entries = [(id, key, count) for id in self.ids for key, count in self.loot[id]]
        for counts in product(*([count] if count else [0, 1] for _, _, count in entries)):
            yield [(id, key) for (id, key, _), count in zip(entries, counts, strict=True) for _ in range(count)]

    def steps(self, state, lying):
        here, visited, opened, spent = state
        for number, (a, b, one_way, lock) in enumerate(self.exits if here not in self.goals else ()):
            for to in [b] * (a == here) + [a] * (b == here and not one_way):
                bag = Counter(key for id, key in lying if id in visited) - Counter(spent)
                now_open, now_spent = opened, spent
                for name, each in (number, lock), (to, self.locks[to]):
                    if each and name not in opened:
                        if not all(bag[key] for key in each[0]):
                            break
                        if each[1]:
                            bag -= Counter(each[0])
                            now_open, now_spent = now_open | {name}, tuple(sorted([*now_spent, *each[0]]))
                else:
                    yield to, visited | {to}, now_open, now_spent

    def states(self, lying, start=None):
        found, waiting = set(), [start or START]
        while waiting:
            if (state := waiting.pop()) not in found:
                found.add(state)
                waiting += self.steps(state, lying)
        return found

    def is_lost(self, state, lying):
        return not any(each[0] in self.goals for each in self.states(lying, state))


START = "p0", frozenset(["p0"]), frozenset(), ()


def claims(problems):
    unreachable = {it.message.split()[2] for it in problems if it.code.startswith("unreachable")}
    routes = [re.search("route (.*):", it.message)[1].split(" > ") for it in problems if it.code == "soft-lock"]
    return unreachable, routes, any(it.code == "undecided" for it in problems)


def assert_fatal(level, route, lying):
    states = {START}
    for place in route[1:]:
        states = {onward for state in states for onward in level.steps(state, lying) if onward[0] == place}
    assert any(level.is_lost(state, lying) for state in states), route


def test_without_chance_it_agrees_with_brute_force():
    seen = Counter()
    for seed in range(500):
        level = Map(seed)
        loaded, (lying,) = pegasus.load(level.written()), level.rolls()
        unreachable, routes, is_open = claims(analyse(loaded).problems)
        states = level.states(lying)
        assert not is_open, seed
        assert unreachable == set(level.ids) - {state[0] for state in states}, seed
        has_soft_lock = not level.is_lost(START, lying) and any(level.is_lost(state, lying) for state in states)
        assert bool(routes) == has_soft_lock, seed
        for route in routes:
            assert_fatal(level, route, lying)
        seen[can_walk_back(MapGraph(loaded)), has_soft_lock] += 1
    assert len(seen) == 4
    assert min(seen.values()) >= 10


def test_with_chance_or_a_small_budget_it_claims_only_what_holds_for_every_roll():
    seen = Counter()
    for seed in range(300):
        level = Map(seed, chancy=True)
        unreachable, routes, is_open = claims(analyse(pegasus.load(level.written()), [8, 1000][seed % 3 > 0]).problems)
        for lying in level.rolls():
            states = level.states(lying)
            out_of_reach = set(level.ids) - {state[0] for state in states}
            assert unreachable <= out_of_reach, seed
            for route in routes:
                assert_fatal(level, route, lying)
            if not (is_open or routes):
                assert unreachable == out_of_reach, seed
                assert level.goals <= unreachable or not any(level.is_lost(state, lying) for state in states), seed
        seen["open" if is_open else "soft lock" if routes else "decided"] += 1
    assert len(seen) == 3

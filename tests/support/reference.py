"""The rules of docs/worlds.md again, slowly and in exact arithmetic, for generated worlds without dice.

It shares no code with the engine. Where movement has a choice, it checks the engine's and follows it.
"""

from collections import Counter
from fractions import Fraction
from itertools import cycle

from support.generated import exits_of


class Fighter:
    def __init__(self, id, character):
        self.id, self.character, self.dealt, self.taken = id, character, 0, 0
        vars(self).update(character.values, max_life=character.values["life"])

    def shift(self, attribute, amount):
        if attribute != "life":
            setattr(self, attribute, getattr(self, attribute) + amount)
        elif self.life:
            self.life = max(self.life + amount, 0)


def living(fighters):
    return [fighter for fighter in fighters if fighter.life > 0]


def choose(strategy, candidates):
    name, _, attribute = strategy.partition(":")
    if name == "first":
        return candidates[0]
    return (max if name == "highest" else min)(candidates, key=lambda fighter: getattr(fighter, attribute))


def turn_order(settings, heroes, foes):
    system, sides = settings["battle"], (foes, heroes) if settings["foes_first"] else (heroes, foes)
    if system == "alternating":
        for rotation in cycle([cycle(side) for side in sides]):
            yield next(fighter for fighter in rotation if fighter.life)
    elif system == "active-time":
        gauges = dict.fromkeys(heroes + foes, Fraction(settings["head_start"]))
        while ready := [it for it in living(gauges) if it.agility > 0 or gauges[it] == 1]:
            waits = {it: (1 - gauges[it]) / max(it.agility, 1) for it in ready}
            actor = min(waits, key=waits.get)
            gauges |= {it: gauges[it] + waits[actor] * max(it.agility, 0) for it in ready} | {actor: Fraction(0)}
            yield actor
    else:
        order = sides[0] + sides[1] if system == "phases" else sorted(heroes + foes, key=lambda it: -it.agility)
        yield from (fighter for fighter in cycle(order) if fighter.life)


class Run:
    def __init__(self, level, route):
        self.level, self.settings = level, level.settings
        self.heroes = [Fighter(id, character) for id, character in level.heroes.items()]
        self.bag = [(item, hero) for hero in self.heroes for item in hero.character.carries]
        self.visits, self.found, self.used = Counter(), Counter(), Counter()
        self.paid, self.timed, self.turns = set(), [], []
        self.outcome = self.play(iter(route))

    def play(self, route):
        here = next(route)
        assert here == self.level.start
        while True:
            self.visits[here] += 1
            if self.visits[here] == 1 and (outcome := self.clear(self.level.places[here])):
                return outcome
            if here in self.level.goals:
                return "victory"
            if self.visits.total() > self.settings["max_moves"]:
                return "lost"
            if not (steps := self.steps(here)):
                return "stuck"
            to = next(route)
            assert to in steps
            self.pay(dict(exits_of(self.level, here))[to])
            self.pay(self.level.places[to].lock)
            here = to

    def clear(self, place):
        foes, repeats = [], Counter()
        for id in place.foes:
            repeats[id] += 1
            foes.append(Fighter(id if repeats[id] == 1 else f"{id}-{repeats[id]}", self.level.foes[id]))
        if foes:
            self.bag = [(item, owner) for item, owner in self.bag if not self.hand_out(item, owner)]
        if foes and living(self.heroes):
            self.fight(foes)
            if living(self.heroes) and living(foes):
                return "stalemate"
            self.count_down()
        if not living(self.heroes):
            return "defeat"
        for item in [item for foe in foes for item in foe.character.drops] + place.loot:
            self.bag.append((item, None))
            self.found[item] += 1
        return None

    def hand_out(self, item, owner):
        effects = self.level.items[item]
        heals = all(effect.attribute is None for effect in effects)
        eligible = [hero for hero in living(self.heroes) if not heals or hero.life < hero.max_life]
        if not effects or not eligible:
            return False
        self.use(item, owner if owner in eligible else choose(self.settings["item_recipient"], eligible))
        self.used[item] += 1
        return True

    def use(self, item, fighter):
        for effect in self.level.items[item]:
            if fighter.life and effect.attribute is None:
                fighter.life = max(fighter.life, min(fighter.life + effect.amount, fighter.max_life))
            elif fighter.life:
                fighter.shift(effect.attribute, effect.amount)
                self.timed += [(effect.battles, fighter, effect)] if effect.battles else []

    def count_down(self):
        for battles, fighter, effect in self.timed:
            if battles == 1 and living(self.heroes):
                fighter.shift(effect.attribute, -effect.amount)
        self.timed = [(battles - 1, *rest) for battles, *rest in self.timed if battles > 1]

    def fight(self, foes):
        settings, order = self.settings, turn_order(self.settings, self.heroes, foes)
        for foe in foes:
            for item in foe.character.carries:
                self.use(item, foe)
        for _ in range(settings["max_turns"]):
            if not (living(self.heroes) and living(foes) and (actor := next(order, None))):
                return
            if actor.attack <= 0:
                self.turns.append((actor.id, None, None))
                continue
            enemies, strategy = (foes, "hero_targeting") if actor in self.heroes else (self.heroes, "foe_targeting")
            target = choose(settings[strategy], living(enemies))
            blow = actor.attack + settings["attack_bonus"] - target.defense - settings["defense_bonus"]
            removed = min(max(blow, 0), target.life)
            target.life, target.taken, actor.dealt = (
                target.life - removed,
                target.taken + removed,
                actor.dealt + removed,
            )
            self.turns.append((actor.id, target.id, target.life))

    def opens(self, *locks):
        held = Counter(item for item, _ in self.bag)
        for lock in locks:
            if lock and id(lock) not in self.paid:
                if not all(held[key] for key in lock.keys):
                    return False
                held -= Counter(lock.keys if lock.consumes else ())
        return True

    def pay(self, lock):
        if lock and lock.consumes and id(lock) not in self.paid:
            self.paid.add(id(lock))
            self.used.update(lock.keys)
            for key in lock.keys:
                self.bag.remove(next(entry for entry in self.bag if entry[0] == key))

    def steps(self, here):
        """Every place that the movement strategy may enter next."""
        places, visits, goals = self.level.places, self.visits, self.level.goals
        ways = [to for to, lock in exits_of(self.level, here) if self.opens(lock, places[to].lock)]
        order, unvisited = list(places), {id for id in places if not visits[id]}
        to_goal = self.first_steps(here, ways, goals, set())
        to_unvisited = self.first_steps(here, ways, unvisited - goals, goals)
        return {
            "next": sorted(ways, key=lambda to: (visits[to], (order.index(to) - order.index(here) - 1) % len(order)))[
                :1
            ],
            "farthest": sorted(ways, key=lambda to: (visits[to], -order.index(to)))[:1],
            "first": ways[:1],
            "random": ways,
            "unvisited": [to for to in ways if to in unvisited] or ways,
            "shortest": to_goal or to_unvisited,
            "explore": to_unvisited or to_goal,
        }[self.settings["movement"]]

    def first_steps(self, here, ways, wanted, avoided):
        """By trying every path, shortest first."""
        paths = [[here, to] for to in ways if to != here and to not in avoided]
        while paths and not any(path[-1] in wanted for path in paths):
            paths = [
                [*path, to]
                for path in paths
                for to, lock in exits_of(self.level, path[-1])
                if to not in path and to not in avoided and self.opens(lock) and self.opens(self.level.places[to].lock)
            ]
        return [path[1] for path in paths if path[-1] in wanted]

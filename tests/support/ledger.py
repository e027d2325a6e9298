"""Follows one run's events, checks each against those before it, and adds up what the metrics should say."""

from collections import Counter, defaultdict
from copy import deepcopy

import pytest

from support.fantasies import ITEMS, PIECES, STORED

_RESTORED = ("life", "values", "worn", "statuses", "has", "heroes", "going")
_DEEDS = ("act", "wait", "skip", "wear")


class Ledger:
    def __init__(self, events, slots):
        self.slots, self.figures, self.has = slots, Counter(), Counter()
        self.life, self.values, self.worn, self.statuses = {}, {}, {}, defaultdict(set)
        self.heroes, self.going, self.saved, self.offered = [], None, None, []
        for event in events:
            self.check(event)
            getattr(self, f"on_{event.event}", lambda event: None)(event)
            assert min(self.has.values(), default=0) >= 0, event

    def check(self, event):
        if event.event in _DEEDS:
            assert self.life[event.actor] > 0, event
        if event.event in ("damage", "heal", "apply"):
            assert self.life[event.target] > 0, event
        if event.event in ("battle", "won", "buy", "retry"):
            assert any(self.life[hero] for hero in self.heroes), event
        if event.event in ("change", "pay", "expire") and event.attribute in STORED[1:]:
            owner = "party" if event.attribute == "gold" and event.target in self.heroes else event.target
            before = self.values.get((owner, event.attribute), event.value - event.amount)
            assert event.value == pytest.approx(before + event.amount), event
            self.values[owner, event.attribute] = event.value
        elif event.attribute == "life" and event.event != "join":
            self.live(event)

    def live(self, event):
        before = self.life[event.target]
        assert (before == 0) == (event.event == "revive"), event
        after = max(before + (-event.amount if event.event == "damage" else event.amount), 0)
        assert event.value == pytest.approx(after, abs=1e-8), event
        self.life[event.target] = event.value
        if event.event == "damage":
            self.figures[f"hero.{event.target}.taken"] += before - after
            self.figures[f"hero.{event.actor}.dealt"] += (before - after) * (event.actor != event.target)

    def on_join(self, event):
        fighter = event.target
        self.heroes += [fighter] * (event.visit == 0)
        self.life[fighter], self.statuses[fighter] = event.value, set()
        self.values = {key: value for key, value in self.values.items() if key[0] != fighter}
        self.worn = {key: item for key, item in self.worn.items() if key[0] != fighter}

    def on_enter(self, event):
        assert self.going in (None, event.place), event
        self.going = None
        self.life = {hero: self.life[hero] for hero in self.heroes}
        self.figures["places"] += 1
        self.on_arrival = self.state() | {"going": event.place}
        self.saved = self.saved or self.on_arrival

    def state(self):
        return deepcopy({name: vars(self)[name] for name in _RESTORED})

    def on_save(self, event):
        self.saved = self.on_arrival if event.amount else self.state()

    def on_restore(self, event):
        vars(self).update(deepcopy(self.saved))

    def on_offer(self, event):
        self.offered.append(event.option)
        self.figures[f"option.{event.option}.offered"] += 1

    def on_choose(self, event):
        self.offered.remove(event.option)
        self.figures[f"option.{event.option}.taken"] += 1

    def on_go(self, event):
        self.going = event.to

    def on_won(self, event):
        assert self.going is None, event
        assert not any(life for fighter, life in self.life.items() if fighter not in self.heroes), event

    def on_death(self, event):
        assert self.life[event.target] == 0, event

    def on_wipe(self, event):
        assert not any(self.life[hero] for hero in self.heroes), event

    def on_retry(self, event):
        self.figures["retries"] += 1

    def on_act(self, event):
        self.figures[f"action.{event.action}.used"] += 1

    def on_apply(self, event):
        self.statuses[event.target].add(event.status)

    def on_cure(self, event):
        self.statuses[event.target].remove(event.status)

    on_lapse = on_cure

    def on_skip(self, event):
        assert self.statuses[event.actor], event

    def on_carry(self, event):
        self.has[event.item] += event.amount

    def on_find(self, event):
        self.has[event.item] += event.amount
        self.figures[f"item.{event.item}.found"] += event.amount
        self.figures["items"] += event.amount

    def on_lose(self, event):
        self.has[event.item] -= event.amount

    def on_use(self, event):
        if event.actor is None or event.actor in self.heroes:
            self.spend(event.item)

    def on_unlock(self, event):
        if event.amount:
            self.spend(event.item)

    def spend(self, item):
        self.has[item] -= 1
        self.figures[f"item.{item}.used"] += 1

    def on_wear(self, event):
        assert self.worn.setdefault((event.actor, self.slots[event.item]), event) is event
        if event.actor in self.heroes:
            self.figures[f"item.{event.item}.used"] += 1

    def on_remove(self, event):
        assert self.worn.pop((event.actor, self.slots[event.item])).item == event.item

    def on_end(self, event):
        worn = Counter(it.item for it in self.worn.values() if it.actor in self.heroes)
        assert all(worn[item] <= self.has[item] for item in PIECES)
        self.figures["deaths"] = sum(not self.life[hero] for hero in self.heroes)
        self.figures["defeat"] = self.figures["deaths"] == len(self.heroes)
        self.figures.update({f"has-{item}": self.has[item] for item in ITEMS})
        for hero in self.heroes:
            self.figures[f"hero.{hero}.life"] = self.life[hero]
            self.figures[f"hero.{hero}.survived"] = self.life[hero] > 0

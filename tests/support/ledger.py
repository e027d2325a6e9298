"""Follows one run's events, checks each against those before it, and adds up what the metrics should say."""

from collections import Counter, defaultdict
from copy import deepcopy

import pytest

from support.fantasies import ITEMS, MOST_RAGE, PIECES, STORED

_RESTORED = ("life", "values", "worn", "statuses", "has", "heroes", "gone", "going")
_DEEDS = ("act", "wait", "skip", "wear", "forfeit")


class Ledger:
    def __init__(self, events, slots, members):
        self.members, self.summoned, self.gone, self.round = members, set(), set(), 0
        self.slots, self.figures, self.has = slots, Counter(), Counter()
        self.life, self.values, self.worn, self.statuses = {}, {}, {}, defaultdict(Counter)
        self.heroes, self.going, self.saved, self.offered = [], None, None, []
        for event in events:
            self.check(event)
            getattr(self, f"on_{event.event}", lambda event: None)(event)
            assert min(self.has.values(), default=0) >= 0, event

    def stands(self, fighter):
        return self.life[fighter] > 0 and fighter not in self.gone

    def check(self, event):
        if event.event in _DEEDS:
            assert self.stands(event.actor), event
        if event.event in ("damage", "heal", "apply", "absorb", "resist", "leave"):
            assert self.stands(event.target), event
        if event.attribute == "rage":
            assert 0 <= event.value <= MOST_RAGE, event
        if event.event in ("battle", "round", "won", "buy", "retry"):
            assert any(map(self.stands, [*self.heroes, *self.summoned])), event
        if event.event in ("change", "pay", "expire") and event.attribute in STORED[1:]:
            owner = (
                "party"
                if event.attribute == "gold" and event.target in (*self.members, *self.summoned)
                else event.target
            )
            before = self.values.get((owner, event.attribute), event.value - event.amount)
            assert event.value == pytest.approx(before + event.amount, rel=1e-6, abs=1e-8), event
            self.values[owner, event.attribute] = event.value
        elif event.attribute == "life" and event.event not in ("join", "return"):
            self.live(event)

    def live(self, event):
        before = self.life[event.target]
        assert event.target not in self.gone, event
        assert (before == 0) == (event.event == "revive"), event
        after = max(before + (-event.amount if event.event == "damage" else event.amount), 0)
        assert event.value == pytest.approx(after, abs=1e-8), event
        self.life[event.target] = event.value
        if event.event == "damage":
            self.figures[f"hero.{event.target}.taken"] += before - after
            self.figures[f"hero.{event.actor}.dealt"] += (before - after) * (event.actor != event.target)

    def on_join(self, event):
        fighter = event.target
        self.heroes += [fighter] * (fighter in self.members)
        self.gone.discard(fighter)
        is_ours = event.actor in (*self.members, *self.summoned)
        self.summoned = self.summoned | {fighter} if is_ours else self.summoned - {fighter}
        self.life[fighter], self.statuses[fighter] = event.value, Counter()
        self.values = {key: value for key, value in self.values.items() if key[0] != fighter}
        self.worn = {key: item for key, item in self.worn.items() if key[0] != fighter}

    def on_leave(self, event):
        self.gone.add(event.target)

    def on_return(self, event):
        self.gone.remove(event.target)
        assert event.value == self.life[event.target], event

    def on_battle(self, event):
        self.round = 0

    def on_round(self, event):
        self.round += 1
        assert event.amount == self.round, event

    def on_enter(self, event):
        assert self.going in (None, event.place), event
        assert not any(map(self.stands, self.summoned)), event
        self.going, self.summoned = None, set()
        self.life = {hero: self.life[hero] for hero in self.heroes}
        self.figures["places"] += 1
        self.on_arrival = self.state() | {"going": event.place}
        self.saved = self.saved or self.on_arrival

    def state(self):
        return deepcopy({name: vars(self)[name] for name in _RESTORED})

    def on_save(self, event):
        self.saved = self.on_arrival if event.amount else self.state()

    def on_restore(self, event):
        assert not any(map(self.stands, self.summoned)), event
        vars(self).update(deepcopy(self.saved), summoned=set())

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
        assert not any(self.stands(fighter) for fighter in self.life if fighter not in self.heroes), event

    def on_death(self, event):
        assert self.life[event.target] == 0, event

    def on_wipe(self, event):
        assert not any(map(self.stands, [*self.heroes, *self.summoned])), event

    def on_retry(self, event):
        self.figures["retries"] += 1

    def on_act(self, event):
        self.figures[f"action.{event.action}.used"] += 1

    def on_apply(self, event):
        borne = self.statuses[event.target]
        assert event.value in (None, min(borne[event.status] + 1, 3)) or event.value <= borne[event.status], event
        borne[event.status] = event.value or 1
        self.figures[f"status.{event.status}.applied"] += 1

    def on_cure(self, event):
        assert self.statuses[event.target][event.status] > (event.value or 0), event
        self.statuses[event.target][event.status] = event.value or 0

    on_lapse = on_cure

    def on_skip(self, event):
        assert self.statuses[event.actor].total(), event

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
        self.figures["defeat"] = not any(map(self.stands, self.heroes))
        self.figures.update({f"has-{item}": self.has[item] for item in ITEMS})
        self.present = [hero for hero in self.heroes if hero not in self.gone]
        for hero in self.present:
            self.figures[f"hero.{hero}.life"] = self.life[hero]
            self.figures[f"hero.{hero}.survived"] = self.life[hero] > 0

"""Finds the skill whose runs end most as people's attempts did, and the places that no skill accounts for.

A place that is far deadlier for people would drag the skill down, and make every other place look easy. So the two are
fitted together: such an ending is *freed*, which gives it a risk of its own among those who get there.
docs/statistics.md gives the method.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import chdtri

from pegasus.engine.layout.rows import Array
from pegasus.stats import RISK, Estimate
from pegasus.tools.playtests.attempts import QUIT, VICTORY, Attempts, Ending
from pegasus.tools.playtests.model import SKILLS, PlayedSkills

# The skills that are tried: ten steps from each played one to the next, with the figures of a straight line between.
STEPS = np.interp(np.arange(10 * len(SKILLS) - 9) / 10, np.arange(len(SKILLS)), SKILLS).round(4)
TO_STEPS = np.array([np.interp(STEPS, SKILLS, one) for one in np.eye(len(SKILLS))]).T
CUTOFF = float(chdtri(1, RISK))  # how far a score may lie below the best, within a 95% interval

_UNSEEN = 0.5  # runs added to each ending that people had, since one that no run showed may only be rare
_MAX_ROUNDS, _SETTLED, _TINY = 100, 1e-4, 1e-12

Freed = frozenset[Ending]


@dataclass(frozen=True)
class OwnRisk:
    """People's risk of one ending, once they get to its place. Each array has a row for each of `STEPS`."""

    got_there: Array  # how many people are taken to have
    is_higher: Array  # than the player's risk
    runs: Array  # how many of the player's runs would end so at this risk
    factors: Array  # what that would multiply each other column's runs by


class Fit:
    """`freed` are the endings that stand out, and `rivals` the other sets of them that would explain as much."""

    def __init__(self, played: PlayedSkills, attempts: Attempts) -> None:
        self._played, self.people = played, attempts.endings
        seen, count = played.ended(), attempts.endings.total()
        # An ending that no one had can stand out only if somebody should have had it. All the rest make one column.
        likely = {it for it, most in zip(played.endings, seen.max(0), strict=True) if most * count >= played.runs}
        self.endings = [it for it in played.endings if it in likely or it in self.people or it.outcome == VICTORY]
        self._columns = [played.endings.index(it) for it in self.endings]
        self._quits = [it for it in self.people if it.outcome == QUIT]
        self._unseen = np.array([_UNSEEN * (it in self.people or it.outcome == VICTORY) for it in self.endings])
        self._counts = np.array([*(self.people[it] for it in self.endings), 0, *map(self.people.get, self._quits)])
        self._through, self._scores = cache(self._runs_through), cache(self._score)
        self.own_risk = cache(self._own_risk)
        self._runs = np.column_stack([self._gather(seen, 1), *(self._runs_reaching(it.place) for it in self._quits)])
        self._noise = 1 + count / played.runs  # the runs are a sample too
        tests = len({*self._columns, *np.flatnonzero(seen.sum(axis=0)).tolist()}) - 1  # each way to fail
        self._price = float(chdtri(1, RISK / max(tests, 1)))

        self.freed, nearby = self._search()
        best = self._scores(self.freed).max()
        self.rivals = [it for it in nearby if len(it) == len(self.freed) and self._scores(it).max() > best - CUTOFF]
        self.shortfall = best - np.max([self._scores(it) for it in (self.freed, *nearby)], axis=0)
        self.within = self.shortfall < CUTOFF
        self.step = self.best_step(self.freed)

    @property
    def skill(self) -> Estimate:
        first, last = np.flatnonzero(self.within)[[0, -1]]
        return Estimate(float(STEPS[self.step]), self._edge(first, first - 1), self._edge(last, last + 1))

    def best_step(self, freed: Freed) -> int:
        """If every skill fits once these are freed, this is the one that comes closest without that help."""
        scores = self._scores(freed)
        scores = self._scores(Freed()) if np.ptp(scores) < CUTOFF else scores
        return int(np.flatnonzero(scores >= scores.max() - 1e-9)[-1])

    def _runs_reaching(self, place: str) -> Array:
        """By step, how many runs entered the place."""
        reaching: Array = self._through(place).sum(axis=1)
        return np.maximum(reaching, _UNSEEN)

    def _edge(self, inside: int, outside: int) -> float:
        if not 0 <= outside < len(STEPS):
            return float(STEPS[inside])
        return round(float(np.interp(CUTOFF, self.shortfall[[inside, outside]], STEPS[[inside, outside]])), 4)

    def _search(self) -> tuple[Freed, list[Freed]]:
        """Frees, binds or exchanges one ending at a time, while that gains. Returns the best set and those near it."""
        freed, failures = Freed(), self.endings[1:]
        while True:
            nearby = [freed ^ {it} for it in failures]
            if not any(self._gains(it, freed) for it in nearby):
                nearby += [freed ^ {old, new} for old in sorted(freed) for new in failures if new not in freed]
            if not any(self._gains(it, freed) for it in nearby):
                return freed, nearby
            freed = max(nearby, key=lambda it: self._scores(it).max())

    def _gains(self, new: Freed, old: Freed) -> bool:
        return bool(self._scores(new).max() > self._scores(old).max() + _SETTLED)

    def _gather(self, runs: Array, unseen: Array | float) -> Array:
        """From the played skills and all endings, to `STEPS` and this fit's columns."""
        kept = runs[:, self._columns]
        gathered: Array = TO_STEPS @ np.column_stack([kept + self._unseen * unseen, runs.sum(1) - kept.sum(1)])
        return gathered

    def _runs_through(self, place: str) -> Array:
        """By step and column, the runs that ended so and had entered the place."""
        unseen = np.zeros(len(self.endings))
        for column in np.flatnonzero(self._unseen):
            through, in_all = self._played.on_the_way(place, ending := self.endings[column])
            unseen[column] = ending.place == place or through.sum() / max(in_all.sum(), 1)
        return self._gather(self._played.ended(through=place), unseen)

    def _came_through(self, ending: Ending) -> Array:
        """By step and column, the share of such attempts that reached this ending's place and did not end so."""
        whole = len(self.endings) + 1
        shares = np.minimum(self._through(ending.place) / np.maximum(self._runs[:, :whole], _TINY), 1)
        shares[:, self.endings.index(ending)] = 0
        ways = (self._played.on_the_way(ending.place, it) for it in self._quits)
        quits = (TO_STEPS @ through / np.maximum(TO_STEPS @ in_all, _TINY) for through, in_all in ways)
        return np.column_stack([shares, *quits])

    def _score(self, freed: Freed) -> Array:
        """By step, twice the log likelihood of the attempts, less a price for each freed ending."""
        runs = self._runs.copy()
        for ending in freed:
            runs[:, self.endings.index(ending)] = self.own_risk(ending).runs
        for ending in sorted(freed):
            runs *= self.own_risk(ending).factors
        shares = runs / runs[:, : len(self.endings) + 1].sum(axis=1, keepdims=True)
        scores: Array = 2 * np.log(np.maximum(shares, _TINY)) @ self._counts / self._noise
        return scores - self._price * len(freed)

    def _own_risk(self, ending: Ending) -> OwnRisk:
        """A table does not say who passed a place, so that is inferred from where each attempt ended.

        It depends in turn on the risk there, so the two are worked out by turns until they settle.
        """
        through, count, reaching = self._came_through(ending), self.people[ending], self._runs_reaching(ending.place)
        risk = usual = np.minimum(self._runs[:, self.endings.index(ending)] / reaching, 1 - _TINY)
        for _ in range(_MAX_ROUNDS):
            passing = through * (np.maximum(1 - risk, _TINY) / (1 - usual))[:, None]
            got_there = count + (passing / (1 - through + passing)) @ self._counts
            last, risk = risk, count / np.maximum(got_there, _TINY)
            if np.abs(risk - last).max() < _SETTLED:
                break
        factors = 1 - through + through * ((1 - risk) / (1 - usual))[:, None]
        # No risk explains more deaths than the player has visits. People must then go there more often.
        needed = self._played.runs * count / max(self.people.total() - count, 1)
        is_off_route = count / self.people.total() > reaching / self._played.runs
        runs = np.where(is_off_route, needed, reaching * risk)
        return OwnRisk(got_there, is_off_route | (risk > usual), runs, factors)

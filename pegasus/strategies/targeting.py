"""The built-in ways to choose a target or an item's recipient."""

import math

from pegasus.engine.jit.marks import inlined
from pegasus.engine.rules.battle_views import Fighter, Fighters
from pegasus.strategies.registry import targeting
from pegasus.world.limits import EPSILON


@targeting
def random(me: Fighter, candidates: Fighters) -> Fighter:
    """Any candidate, uniformly."""
    return candidates.random()


@targeting
def first(me: Fighter, candidates: Fighters) -> Fighter:
    """The first candidate as listed."""
    return candidates[0]


@targeting(scored=True)
def highest(me: Fighter, candidates: Fighters) -> Fighter:
    """The candidate with the highest attribute or formula; of equals, the first."""
    return _best(candidates, 1)


@targeting(scored=True)
def lowest(me: Fighter, candidates: Fighters) -> Fighter:
    """The candidate with the lowest attribute or formula; of equals, the first."""
    return _best(candidates, -1)


@targeting(scored=True)
def weighted(me: Fighter, candidates: Fighters) -> Fighter:
    """Any candidate, with odds in proportion to its attribute or formula."""
    drawn, total = candidates[0], 0.0
    for candidate in candidates:
        weight = max(candidates.score(candidate), 0.0)
        total += weight
        if weight > 0 and (weight == total or candidates.chance(weight / total)):
            drawn = candidate
    return drawn


@inlined
def _best(candidates: Fighters, sign: float) -> Fighter:
    best, top = candidates[0], -math.inf
    for candidate in candidates:
        score = sign * candidates.score(candidate)
        if score > top + EPSILON:
            best, top = candidate, score
    return best

"""How many fighters, bag stacks, timed changes and waiting foes a run's state has room for.

A world's limits are far above what it usually needs, and no simple count tells the most that it can need. So the
room starts from a count of what the world holds. A run that fills a table halts, and the runner plays its chunk again
with that table enlarged. The dice are the same, so this never changes a result; only at the limit is it an error.
"""

from typing import NamedTuple

from pegasus.engine.layout.codes import HaltReason
from pegasus.world import limits
from pegasus.world.definitions import Place
from pegasus.world.effects import Change, Go, Summon
from pegasus.world.model import World
from pegasus.world.ranges import count_of

_ROWS_EACH = 8  # for each kind of item, and for each timed change on each hero
_A_FEW_FOES = 8
_GROWTH = 8


class Capacity(NamedTuple):
    """How many rows each of these tables of `State` has."""

    fighters: int
    bag: int
    timed_changes: int
    waiting_foes: int

    def enlarged(self, reason: HaltReason) -> "Capacity | None":
        """Returns `None` if more room cannot help: no table was full, or the full one is at its limit."""
        if reason not in _FULL_TABLES:
            return None
        table = _FULL_TABLES[reason]
        larger = _within_limits(self._replace(**{table: _GROWTH * max(getattr(self, table), 1)}))
        return None if larger == self else larger


_LIMITS = Capacity(limits.FIGHTERS, limits.BAG, limits.TIMED_CHANGES, limits.WAITING_FOES)
_FULL_TABLES = {
    HaltReason.TOO_MANY_FIGHTERS: "fighters",
    HaltReason.TOO_MANY_ITEMS: "bag",
    HaltReason.TOO_MANY_CHANGES: "timed_changes",
    HaltReason.TOO_MANY_WAITING: "waiting_foes",
}


def initial_capacity(world: World) -> Capacity:
    effects, foes = list(world.effects()), [_most_foes(place) for place in world.places.values()]
    timed = sum(isinstance(effect, Change) and effect.battles is not None for effect in effects)
    summons = any(isinstance(effect, Summon) for effect in effects)
    can_flee = any(isinstance(effect, Go) for effect in effects)
    wanted = Capacity(
        fighters=len(world.party) + room_for_summoned(world) + max(foes) + _A_FEW_FOES * summons,
        bag=_ROWS_EACH * len(world.items),
        timed_changes=_ROWS_EACH * len(world.heroes) * timed,
        waiting_foes=sum(foes) if can_flee else 0,
    )
    return _within_limits(wanted)


def room_for_summoned(world: World) -> int:
    """The party's summoned come before the foes. Their room never grows, or it would change the foes' numbers."""
    return min(limits.SUMMONED, limits.FIGHTERS - len(world.party)) if world.party_may_summon else 0


def _most_foes(place: Place) -> int:
    """A count that might pass the limit, as `party.level` might for all that is known of it, is taken for a few."""
    counts = (count_of(foes.count).times(count_of(it.count)).high for foes in place.foes for it in foes.members)
    return sum(int(count) if count <= limits.FIGHTERS else _A_FEW_FOES for count in counts)


def _within_limits(capacity: Capacity) -> Capacity:
    return Capacity(*map(min, capacity, _LIMITS))

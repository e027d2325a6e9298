"""Finds the level at which a party first wins nine times in ten."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pegasus.strategies.registry import vocabulary
from pegasus.tools.load import load
from pegasus.tools.study.sampler import Sampler
from pegasus.world.in_play import unused_by_the_script
from pegasus.world.load import with_overrides, with_sample, without_definitions
from pegasus.world.model import World

SAFE = 0.9
_QUICK_RUNS, RUNS = 100, 1_000
_HOPELESS = 0.7  # a party that wins 90% falls below this in fewer than one in a million quick samples
_MOST_TURNS = 1_000  # a battle that takes longer counts as not won


class Finding(NamedTuple):
    level: int | None  # None if even the highest level is not enough
    victory: float  # at that level, or else at the highest
    not_imported: int


@dataclass
class LevelSearch:
    """It takes a higher level to do no worse. A search starts from the last answer, which is often near."""

    sampler: Sampler
    highest: int
    _guess: int = 1

    def find(self, file: Path) -> Finding:
        world = load(file, overrides=[f"settings.max-turns={_MOST_TURNS}"])
        world = without_definitions(world, unused_by_the_script(world), vocabulary())
        victories: dict[int, float] = {}
        too_low, enough, level, stride = 0, self.highest + 1, self._guess, 1
        while enough - too_low > 1:
            victories[level] = self._victory(world, level, level == self.highest)
            too_low, enough = (too_low, level) if victories[level] >= SAFE else (level, enough)
            if too_low == 0 or enough > self.highest:
                level = max(enough - stride, 1) if too_low == 0 else min(too_low + stride, self.highest)
            else:
                level = (too_low + enough) // 2
            stride *= 3
        self._guess = min(enough, self.highest)
        return Finding(enough if enough <= self.highest else None, victories[self._guess], len(world.not_imported))

    def _victory(self, world: World, level: int, is_last: bool) -> float:
        variant = with_overrides(world, [f"param.party_level={level}"], vocabulary())
        for runs in _QUICK_RUNS, RUNS:
            [summary] = self.sampler.summaries([with_sample(variant, runs, None)])
            if summary.value("victory") < _HOPELESS and not is_last:
                break
        return summary.value("victory")

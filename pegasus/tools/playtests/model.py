"""Plays a world along a range of skills, and keeps how each run ended and which places it came through."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pegasus import stats
from pegasus.engine.layout.rows import Array
from pegasus.results.metrics import metrics_of
from pegasus.tools.playtests.attempts import DEFEAT, UNFINISHED, VICTORY, Attempts, Ending
from pegasus.tools.study.sampler import Sampler
from pegasus.world.formula.tree import Formula, Name
from pegasus.world.model import Metric, Origin, World
from pegasus.world.problems import Source

# They lie closest near 100%, where a long level changes fastest.
SKILLS = np.array([0, 10, 20, 30, 40, 50, 60, 70, 75, 80, 85, 90, 92, 94, 96, 98, 99, 100]) / 100
_BLOCK_CELLS = 1_000_000  # runs times metrics in one block of runs, which bounds the memory used


class PlayedSkills:
    """The runs at each of `SKILLS`. Endings are known by their position in `endings`, and places by theirs."""

    def __init__(self, world: World, attempts: Attempts, sampler: Sampler) -> None:
        self.runs, self.places = world.settings.runs, {id: at for at, id in enumerate(world.places)}
        self.endings = [Ending(VICTORY), *(Ending(it, id) for it in (DEFEAT, UNFINISHED) for id in world.places)]
        self.has_retries = False
        self.lengths = {
            name: stats.empty_tallies(len(SKILLS)) for name in attempts.lengths if name in metrics_of(world)
        }
        self._ended = np.zeros((len(SKILLS), self.runs), np.int32)
        self._reached = np.zeros((len(SKILLS), self.runs, (len(self.places) + 7) // 8), np.uint8)  # a bit a place
        # For each ending that people had, by skill: the runs that got so far, and those that had been in each place.
        self._arrivals = {ending: np.zeros(len(SKILLS)) for ending in (Ending(VICTORY), *attempts.endings)}
        self._earlier = {ending: np.zeros((len(SKILLS), len(self.places))) for ending in self._arrivals}
        for skill, first, block in self._play(world, sampler):
            self._add(skill, first, block)

    def ended(self, through: str | None = None) -> Array:
        """By skill and ending, how many runs ended so. With `through`, only those that entered that place."""
        entered = [None] * len(SKILLS) if through is None else self._entered(self.places[through])
        rows = zip(self._ended, entered, strict=True)
        return np.array([np.bincount(ended, weights, len(self.endings)) for ended, weights in rows], float)

    def on_the_way(self, place: str, to: Ending) -> tuple[Array, Array]:
        """By skill, how many runs came through a place to that of one of people's endings, and how many by any way."""
        return self._earlier[to][:, self.places[place]], self._arrivals[to]

    def _entered(self, place: int) -> Array:
        return self._reached[:, :, place // 8] >> (7 - place % 8) & 1

    def _play(self, world: World, sampler: Sampler) -> Iterator[tuple[int, int, Array]]:
        from pegasus.runner.pool import Sample

        timed, arrivals = _with_arrivals(world)
        ended = (f"place.{place.id}.ended" for place in world.places.values())
        metrics = (*arrivals, *ended, "victory", "defeat", "retries", *self.lengths)
        size = max(_BLOCK_CELLS // len(metrics), 1)
        blocks = [(skill, first) for skill in range(len(SKILLS)) for first in range(0, self.runs, size)]
        worlds = [replace(timed, settings=replace(timed.settings, skill=skill)) for skill in SKILLS.tolist()]
        worlds = [replace(it, origin=_origin_with_skill(it)) for it in worlds]
        sampler.expected_runs = len(SKILLS) * self.runs
        samples = (Sample(worlds[skill], metrics, min(size, self.runs - first), first + 1) for skill, first in blocks)
        return ((*block, values) for block, values in zip(blocks, sampler.values(samples), strict=True))

    def _add(self, skill: int, first: int, block: Array) -> None:
        count, rows = len(self.places), slice(first, first + len(block))
        arrival, place = block[:, :count], block[:, count : 2 * count].argmax(axis=1)
        victory, defeat, retries, *lengths = block[:, 2 * count :].T
        self._ended[skill, rows] = np.where(victory, 0, 1 + place + np.where(defeat, 0, count))
        self._reached[skill, rows] = np.packbits(~np.isnan(arrival), axis=1)
        self.has_retries |= bool(retries.any())
        for tallies, values in zip(self.lengths.values(), lengths, strict=True):
            stats.merge_tallies(tallies[skill : skill + 1], stats.tallies_of(np.where(victory, values, np.nan)[None]))
        for ending in self._arrivals:
            got_there = arrival[:, self.places[ending.place]] if ending.place else np.where(victory, np.inf, np.nan)
            self._arrivals[ending][skill] += (~np.isnan(got_there)).sum()
            self._earlier[ending][skill] += (arrival < got_there[:, None]).sum(axis=0)


def _origin_with_skill(world: World) -> Origin:
    """So that the command which replays a failed run plays it at the same skill."""
    return replace(world.origin, overrides=(*world.origin.overrides, f"settings.skill={world.settings.skill:g}"))


def _with_arrivals(world: World) -> tuple[World, Sequence[str]]:
    """The same world with a metric for each place, which says how many moves came before the first arrival there."""
    moves = Formula(Name("places"), Source(world.origin.file), "places")
    names = {id: f"arrival at {id}" for id in world.places}
    metrics = {name: Metric(name, name, moves, None, id, None, is_share=False) for id, name in names.items()}
    return replace(world, metrics=world.metrics | metrics), list(metrics)

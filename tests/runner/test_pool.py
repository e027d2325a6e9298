"""`WorkerPool` gives the figures of many worlds, and stores nothing."""

from itertools import count, islice

import pytest
from support.jobs import coin
from support.worlds import play

import pegasus
from pegasus.runner.pool import WorkerPool
from pegasus.world.load import with_sample


def test_summaries_are_those_of_run():
    worlds = [
        with_sample(pegasus.load(f"example:{name}"), runs, 2) for name in ("paper", "tutorial") for runs in (1, 700)
    ]
    with WorkerPool(3) as pool:
        found = [summary.to_json() for summary in pool.summaries(worlds)]
    assert found == [play(world, None, record=0).to_json() for world in worlds]


def test_worlds_are_taken_only_as_they_are_needed():
    level, seeds = pegasus.load(coin()), count()
    with WorkerPool(2) as pool:
        first = list(islice(pool.summaries(with_sample(level, 10, seed) for seed in seeds), 30))
    assert [summary.seed for summary in first] == list(range(30))
    assert next(seeds) < 50


def test_a_fault_comes_in_its_worlds_turn_and_spares_the_pool():
    sound = with_sample(pegasus.load(coin()), 10, None)
    faulty = pegasus.load(coin(), overrides="rat.life=1 / (d2 - 1)")
    with WorkerPool(2) as pool:
        summaries = pool.summaries([sound, sound, faulty, sound])
        before = list(islice(summaries, 2))
        with pytest.raises(pegasus.RunError):
            next(summaries)
        assert list(pool.summaries([sound, sound])) == before

"""What a program may do with `load`, `run` and `run_batch`."""

import gc
import pickle
from pathlib import Path

from support.jobs import coin
from support.worlds import play

import pegasus


def test_a_temporary_result_outlives_the_process_that_made_it():
    """A worker pickles what it returns, and then drops it."""
    result = play(coin(), 30)
    packed, folder = pickle.dumps(result), result.folder
    del result
    gc.collect()
    assert not folder.exists()
    result = pickle.loads(packed)
    assert list(result.runs.run) == list(range(1, 31))
    assert pegasus.report(result, charts=False).folder.joinpath("summary.txt").is_file()
    folder = result.folder
    del result
    gc.collect()
    assert not folder.exists()


def test_a_stored_result_is_pickled_as_its_folder():
    assert pickle.loads(pickle.dumps(play(coin(), 3, out="out"))).folder == Path("out")


def test_no_scenario_is_the_base_world():
    assert pegasus.load(coin(), scenario=None) == pegasus.load("level.xml")


def test_a_batch_plays_a_file_once_however_it_is_named():
    coin(file="levels/a.xml"), coin(file="levels/b.xml")
    results = pegasus.run_batch("levels/a.xml", "levels", Path("levels/b.xml").absolute(), runs=1, reports=False)
    assert [result.folder.name for result in results] == ["a", "b"]

"""The tables open as they are in other tools."""

import duckdb
import pandas as pd
import pytest
from support.worlds import ADA, ARENA, battle, contents, play, world

import pegasus


def test_pandas_and_duckdb_read_names():
    result = play("example:paper", 600, out="out")
    won = duckdb.sql("select count(*) from 'out/runs/*.parquet' where outcome = 'victory' and ended_at = '7'")
    assert won.fetchall() == [(round(result["victory"].value * 600),)]
    query = "event = 'damage' and actor = 'boss' and target = 'knight' and action = 'attack'"
    [(blows,)] = duckdb.sql(f"select count(*) from 'out/events/*.parquet' where {query}").fetchall()
    assert blows == len(pd.read_parquet("out/events").query(query.replace("=", "=="))) > 0
    assert list(pd.read_parquet("out/runs").run) == list(range(1, 601))


@pytest.mark.parametrize("table", ["visits", "heroes", "events"])
def test_with_nothing_recorded_the_tables_keep_their_columns(table):
    level = world(ADA, ARENA)
    play(level, 600, out="none", record=0)
    columns = list(getattr(play(level), table).columns)
    assert list(pd.read_parquet(f"none/{table}").columns) == columns
    assert duckdb.sql(f"select * from 'none/{table}/*.parquet'").fetchall() == []


def test_a_run_longer_than_the_buffer_is_stored_whole():
    result = play(battle({"a": {"life": 1}}, {"x": {"life": 1}}, max_turns=100_000), 2)
    assert list(result.events.query("event == 'wait'").turn) == [*range(1, 100_001)] * 2


def test_the_stored_world_runs_by_itself():
    level = pegasus.load("example:paper", scenario="refined", overrides="foe.*.life*=1.1")
    first = play(level, 300, seed=5, out="out")
    assert b"include" not in contents("out")["world.xml"]
    assert pegasus.run("out/world.xml").metrics.equals(first.metrics)


def test_a_temporary_result_goes_with_its_object():
    result = play("example:paper")
    folder = result.folder
    assert folder.is_dir()
    del result
    assert not folder.exists()

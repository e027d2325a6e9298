"""What only a real process shows: the engine's cache, Ctrl-C, and the engine without bounds checks or a compiler."""

import json
import os
import signal
from pathlib import Path

import pytest
from support.commands import process, start
from support.worlds import battle, contents, play

import pegasus

COMPILING = "Compiling the engine"
signals = pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")


def metrics(source, runs):
    return play(source, runs).to_json()["metrics"]


def test_the_engine_compiles_once_and_mends_its_cache():
    def run(source):
        stdout, stderr = process(f"run {source} -n 500 --json", PEGASUS_CACHE_DIR="cache")
        assert json.loads(stdout)["metrics"] == metrics(source, 500)
        return stderr.count(COMPILING)

    assert run("example:paper") == 1
    compiled = contents("cache")
    assert run("example:tutorial") == 0
    assert contents("cache") == compiled

    victim = max(Path("cache").rglob("*.nbc"), key=lambda path: path.stat().st_size)
    victim.write_bytes(victim.read_bytes()[:1000])
    assert run("example:paper") == 1


def test_without_the_compiler_the_figures_are_the_same():
    stdout, _ = process("run example:paper example:tutorial -n 3 --json", NUMBA_DISABLE_JIT="1")
    found = [result["metrics"] for result in json.loads(stdout)["results"]]
    assert found == [metrics("example:paper", 3), metrics("example:tutorial", 3)]


@signals
@pytest.mark.parametrize(
    ("awaited", "environment"),
    [("runs (0%)", {}), (COMPILING, {"PEGASUS_CACHE_DIR": "cold"})],
    ids=["battle", "compiler"],
)
def test_ctrl_c_stops_an_endless_job_and_keeps_the_earlier_result(awaited, environment):
    pegasus.run("example:paper", runs=5, out="out")
    earlier = contents("out")
    level = battle({"a": {"life": 1}}, {"x": {"life": 1}}, max_turns=10**9)
    with start(f"run {level} --record 0 --out out", **environment) as job:
        assert any(awaited in line for line in job.stderr)
        job.send_signal(signal.SIGINT)
        assert job.communicate(timeout=60) == ("", "Interrupted.\n")
    assert job.returncode == 130
    assert contents("out") == earlier


@pytest.mark.parametrize(("line", "unwanted"), [("--help", "numpy"), ("validate example:paper", "numba")])
def test_quick_commands_load_no_slow_library(line, unwanted):
    _, imports = process(line, PYTHONPROFILEIMPORTTIME="1")
    assert "click" in imports
    assert unwanted not in imports

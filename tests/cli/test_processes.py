"""What only a real process shows: the engine's cache, Ctrl-C, and the engine without bounds checks or a compiler."""

import json
import os
import re
import shutil
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import ROOT
from support.clusters import until
from support.commands import command, process, start
from support.jobs import stored
from support.worlds import battle, contents, play

import pegasus

COMPILING = "Compiling the engine. This happens once"
signals = pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")


def metrics(source, runs):
    return play(source, runs).to_json()["metrics"]


@pytest.mark.slow
def test_a_read_only_install_compiles_once_for_two_jobs_and_mends_its_cache():
    # `python -m` prefers the package in the working directory.
    shutil.copytree(ROOT / "pegasus", "pegasus", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "worlds", "pegasus/examples")
    for path in [Path("pegasus"), *Path("pegasus").rglob("*")]:
        path.chmod(0o555)
    installed, environment = contents("pegasus"), {"PEGASUS_CACHE_DIR": "cache", "PYTHONPYCACHEPREFIX": "bytecode"}

    def compilations(*sources):
        with ExitStack() as stack:
            lines = (f"run {source} -n 500 --no-reports --json" for source in sources)
            jobs = [stack.enter_context(start(line, **environment)) for line in lines]
            said = [job.communicate(timeout=300) for job in jobs]
        assert [json.loads(stdout)["metrics"] for stdout, _ in said] == [metrics(source, 500) for source in sources]
        for _, stderr in said:
            assert (COMPILING in stderr) == bool(re.search(r"Compiling the engine \(\d+%\)", stderr))
        return sum(stderr.count(COMPILING) for _, stderr in said)

    assert compilations("example:paper", "example:tutorial") == 1
    compiled = contents("cache")
    assert compilations("example:tutorial", "example:paper") == 0
    assert contents("cache") == compiled

    (victim,) = Path("cache").glob("*.code")
    victim.write_bytes(victim.read_bytes()[:1000])
    assert compilations("example:paper") == 1
    assert contents("pegasus") == installed  # the administrator could have written there


@pytest.mark.slow
def test_without_the_compiler_the_figures_are_the_same():
    stdout, _ = process("run example:paper example:tutorial -n 3 --no-reports --json", NUMBA_DISABLE_JIT="1")
    found = [result["metrics"] for result in json.loads(stdout)["results"]]
    assert found == [metrics("example:paper", 3), metrics("example:tutorial", 3)]


@signals
@pytest.mark.parametrize(
    ("awaited", "environment"),
    [pytest.param("runs (0%)", {}, marks=pytest.mark.slow), (COMPILING, {"PEGASUS_CACHE_DIR": "cold"})],
    ids=["battle", "compiler"],
)
def test_ctrl_c_stops_an_endless_job_and_keeps_the_earlier_result(awaited, environment):
    pegasus.run("example:paper", runs=5, out="out", reports=False)
    earlier = contents("out")
    level = battle({"a": {"life": 1}}, {"x": {"life": 1}}, max_turns=10**9)
    with start(f"run {level} --record 0 --out out", **environment) as job:
        assert any(awaited in line for line in job.stderr)
        job.send_signal(signal.SIGINT)
        assert job.communicate(timeout=60) == ("", "Interrupted.\n")
    assert job.returncode == 130
    assert contents("out") == earlier


@pytest.mark.slow
def test_a_killed_job_resumes_to_the_unbroken_result():
    line = "run example:paper -n 60000 --record 300 --no-reports --out"
    with start(f"{line} out --workers 1"):
        until(Path("out/.pegasus/new/runs/part-0000000005001.parquet").exists)
    assert re.search("Resuming out after run [1-9]", command(f"{line} out --resume").stderr)
    command(f"{line} whole")
    assert stored("out") == stored("whole")


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("--help", "numpy"),
        ("validate example:paper", "llvmlite scipy pyarrow"),
        ("run example:paper -n 9 --record 0 --no-reports", "jinja2 pyarrow.compute numpy.f2py.f2py2e"),
        ("replay example:paper --run 1", "jinja2 scipy pyarrow.parquet"),
        ("check example:tutorial", "jinja2 pyarrow pegasus.world.importers.table"),
    ],
)
def test_quick_commands_load_no_slow_library(line, unwanted):
    process(line)  # this may have to compile
    _, said = process(line, PYTHONPROFILEIMPORTTIME="1")
    imported = {row.rpartition("|")[2].strip() for row in said.splitlines()}
    assert "click" in imported
    assert not imported & {"numba", "pandas", "matplotlib", *unwanted.split()}

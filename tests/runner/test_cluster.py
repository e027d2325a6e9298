"""A cluster gives, byte for byte, what this machine does."""

import pickle
import shutil
import socket
import time
from pathlib import Path

import numpy as np
import pytest
from support.clusters import Cluster, end, until
from support.commands import command, document
from support.jobs import coin, plugin, script, stored
from support.players import SOLVED
from support.worlds import battle, contents, play, write

import pegasus
from pegasus.runner.pool import Sample, WorkerPool
from pegasus.runner.source_version import source_version
from pegasus.world import limits
from pegasus.world.load import with_sample


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    play("example:paper")  # so that the workers find the engine compiled
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.start()
        yield cluster


@pytest.fixture
def cluster(shared):
    shared.staff(2)
    return shared


def busy(cluster):
    """How many tasks each worker is executing, cancelled ones included."""
    return cluster.client.run(lambda dask_worker: len(dask_worker.active_keys)).values()


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["-n 3000 --record 300 --detail 2", "--precision 1.5% --record 0"])
def test_the_result_is_the_same(cluster, flags):
    line = f"run example:paper {flags} --no-reports"
    assert document(f"{line} --out there --scheduler {cluster.address}") == document(f"{line} --out here")
    assert stored("there") == stored("here")


@pytest.mark.slow
def test_recording_stops_at_the_same_run(cluster, monkeypatch):
    monkeypatch.setattr("pegasus.results.budget.RECORDED_VALUES", 60_000)
    play(coin(), 1000, out="there", scheduler=cluster.address)
    assert 250 < len(play("level.xml", 1000, out="here").visits) < 1000
    assert stored("there") == stored("here")


@pytest.mark.slow
def test_the_expert_learns_the_same(cluster, tmp_path, monkeypatch):
    for name, flags in (("here", ""), ("there", f"--scheduler {cluster.address}")):
        monkeypatch.setattr("pegasus.runner.policies.cache_folder", lambda name=name: tmp_path / f"cache-{name}")
        command(f"run {SOLVED / 'gamble.xml'} --player expert -n 500 --no-reports --out {name} {flags}")
    here, there = contents("here"), contents("there")
    assert (here["policy.zip"], here["summary.json"]) == (there["policy.zip"], there["summary.json"])


@pytest.mark.slow
def test_figures_without_a_result_are_the_same(cluster):
    worlds = [with_sample(pegasus.load(f"example:{name}"), 600, 3) for name in ("paper", "tutorial")]
    samples = [Sample(world, ("victory", "turns"), 300, first=7) for world in worlds]
    with WorkerPool(scheduler=cluster.address) as there, WorkerPool() as here:
        assert list(there.summaries(worlds)) == list(here.summaries(worlds))
        np.testing.assert_equal(*([values for _, values in pool.observe(samples)] for pool in (there, here)))


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "compare level.xml --set rat.life=2 -n 300",
        "sweep level.xml --vary rat.life=1,2 -n 300",
        "explain level.xml -n 300",
        "tune level.xml --target victory=25% --tolerance 5% --vary sides=2..6",
        "check level.xml",
        "replay level.xml --find defeat",
    ],
)
def test_every_command_that_plays_gives_the_same(cluster, line):
    coin("(sides)", '<param id="sides" value="2"/><expect metric="victory" min="40%" max="60%"/>')
    here = document(line)
    before = cluster.client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert document(f"{line} --scheduler {cluster.address}") == here
    assert cluster.client.run(lambda dask_worker: dask_worker.state.executed_count) != before


@pytest.mark.slow
def test_the_deepest_formula_travels(cluster):
    level = battle({"ada": {"life": "+".join(["d2"] * limits.FORMULA_DEPTH)}}, {})
    assert play(level, 9, scheduler=cluster.address).to_json() == play(level, 9).to_json()


@pytest.mark.slow
def test_a_fault_in_a_run_reads_the_same(cluster):
    line = "run example:paper --set 'boss.life=1 / (d20 - 1)'"
    assert command(f"{line} --scheduler {cluster.address}", 2).stderr == command(line, 2).stderr


@pytest.mark.slow
def test_workers_get_each_jobs_own_plugin(cluster):
    line, found = "run example:paper -n 600 --record 0 --no-reports --set settings.hero-targeting=", []
    for built_in in ("first", "random", "first"):
        found.append(document(f"{line}mine --plugin {plugin(built_in)} --scheduler {cluster.address}")["metrics"])
        assert found[-1] == document(line + built_in)["metrics"]
    assert found[0] != found[1]


@pytest.mark.slow
def test_a_fault_in_a_plugin_reads_the_same(cluster):
    write("mine.py", plugin("first").read_text().replace("[0]", "[9]"))
    line = f"run {coin(hero_targeting='mine')} --plugin mine.py"
    said = command(f"{line} --scheduler {cluster.address}", 2).stderr
    assert said.startswith("mine.py:4: ")
    assert said == command(line, 2).stderr


@pytest.mark.slow
def test_plugins_need_the_same_python(cluster, monkeypatch):
    monkeypatch.setattr("pegasus.strategies.snapshot._PYTHON", "2.7")
    line = f"run {coin(hero_targeting='mine')} --plugin {plugin('first')} --scheduler {cluster.address}"
    assert "plugins need the client's, 2.7" in command(line, 3).stderr


@pytest.mark.slow
def test_workers_get_a_scripts_own_strategy_with_the_modules_that_it_uses(cluster):
    job = "pegasus.run('level.xml', runs=600, reports=False, out='{}', scheduler={!r})".format
    script(job("here", None), job("there", cluster.address), at=1)
    assert stored("there") == stored("here")
    blows = pegasus.Result("there").events.query("actor == 'ada' and event == 'damage'")
    assert set(blows.groupby("run").first()["target"]) == {"ogre"}


@pytest.mark.slow
def test_few_chunks_are_under_way_and_none_outlives_its_job(cluster):
    endless = battle({"a": {"life": 1}}, {"x": {"life": 1}}, max_turns=10**9)
    held = []

    def progress(done, runs):
        held.append(cluster.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
        if len(held) > 5 and all(busy(cluster)):
            raise InterruptedError

    with pytest.raises(InterruptedError):
        play(endless, 10**9, record=0, scheduler=cluster.address, progress=progress)
    assert 2 <= max(held) <= 6
    until(lambda: not any(busy(cluster)), 30)


@pytest.mark.slow
def test_killing_a_worker_midway_changes_nothing(cluster):
    def progress(done, runs):
        if done >= 2000:
            end(cluster.workers[0])

    play("example:paper", 12_000, record=10, out="there", scheduler=cluster.address, progress=progress)
    play("example:paper", 12_000, record=10, out="here")
    assert len(cluster.client.nthreads()) == 1
    assert stored("there") == stored("here")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("version.py", "VERSION, FORMAT = '0.0.1', 1", "has Pegasus 0.0.1"),
        ("__init__.py", "raise ModuleNotFoundError('no Pegasus here')", "every worker needs this version"),
    ],
)
def test_a_worker_with_another_version_or_none_is_refused(shared, file, text, message):
    shutil.copytree(Path(pegasus.__file__).parent, "old/pegasus", ignore=shutil.ignore_patterns("__pycache__"))
    Path("old/pegasus", file).write_text(text)
    level = coin()
    with WorkerPool(scheduler=shared.address) as pool:
        shared.staff(sum(worker.poll() is None for worker in shared.workers) + 1, folder="old")
        try:
            with pytest.raises(ConnectionError, match=message):  # though it joined after the job began
                next(pool.summaries([with_sample(pegasus.load(level), 10**8, None)]))
            assert message in command(f"run {level} -n 1 --scheduler {shared.address}", 3).stderr
        finally:
            end(shared.workers[-1])
    assert not Path("reports").exists()


@pytest.mark.slow
def test_a_cluster_without_workers_says_so(shared, monkeypatch):
    monkeypatch.setattr("pegasus.runner.cluster.EMPTY_SECONDS", 0.5)
    for worker in shared.workers:
        end(worker)
    shared.staff(0)
    said = command(f"run {coin()} --scheduler {shared.address}", 3).stderr
    assert "Waiting for workers" in said
    assert "has had no workers" in said


@pytest.mark.slow
def test_a_job_that_loses_its_scheduler_is_finished_here(shared, caplog):
    """The last test, since it ends the cluster."""
    shared.staff(1)

    def progress(done, runs):
        if done >= 1000:
            end(shared.scheduler)

    with pytest.raises(ConnectionError, match="lost the scheduler"):
        play(coin(), 30_000, out="there", scheduler=shared.address, progress=progress)
    assert "Traceback" not in caplog.text
    assert "Resuming" in command("run level.xml -n 30000 --no-reports --out there --resume").stderr
    play(coin(), 30_000, out="here")
    assert stored("there") == stored("here")


@pytest.mark.parametrize("listening", [False, True], ids=["closed", "silent"])
def test_an_unreachable_scheduler_is_an_error_in_seconds(listening, monkeypatch):
    monkeypatch.setattr("pegasus.runner.cluster.CONNECT_SECONDS", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as ours:
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        if not listening:
            ours.close()
        started, error = time.monotonic(), document(f"run example:paper --scheduler {address}", 3)["error"]
    assert f"cannot reach a Dask scheduler at {address}" in error
    assert time.monotonic() - started < 25  # Dask by itself would wait for 30 s
    assert contents(".") == {}


@pytest.mark.parametrize("address", ["", "127.0.0.1", "tcp://127.0.0.1:99999", "8786"])
def test_an_address_needs_a_host_and_a_port(address):
    assert "tcp://HOST:8786" in command(f"run example:paper --scheduler '{address}'", 2).stderr


def test_a_worker_tells_a_client_of_any_other_version_which_one_it_has():
    """These pickles name the functions as every client does, so they must never need editing."""
    assert pickle.loads(b"cpegasus.runner.source_version\nsource_version\n(tR.") == source_version()
    assert pickle.loads(b"cpegasus.runner.source_version\nperform\n(V0.0.1\nC\0C\0tR.") == (source_version(), None)

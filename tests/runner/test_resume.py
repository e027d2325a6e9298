"""An interrupted job, once resumed, is the job unbroken."""

import json
from pathlib import Path

import pytest
from support.commands import command, document
from support.jobs import coin, interrupt, plugin, stored
from support.worlds import contents, play, write

import pegasus
from pegasus.runner.chunks import Simulator

JOB = "run level.xml -n 3000 --no-reports --out out"
UNFINISHED = Path("out/.pegasus/unfinished")


@pytest.fixture(autouse=True)
def _a_checkpoint_after_every_chunk(monkeypatch):
    monkeypatch.setattr("pegasus.runner.checkpoints.EVERY_SECONDS", 0)
    monkeypatch.setattr("pegasus.runner.checkpoints.SHARE_OF_TIME", float("inf"))


@pytest.fixture
def played(monkeypatch):
    """The first run of each chunk that is played."""
    firsts, real = [], Simulator.play
    monkeypatch.setattr(
        Simulator, "play", lambda it, chunk, *rest: firsts.append(chunk.first) or real(it, chunk, *rest)
    )
    return firsts


def begin(level=None, after=1500, out="out"):
    interrupt(level or coin(), after, runs=3000, out=out, reports=False)


@pytest.mark.parametrize("sample", [{"runs": 4100}, {"precision": 0.01}])
def test_a_job_interrupted_twice_equals_an_unbroken_one(sample, played):
    options = {"record": 1100, "reports": False, "resume": True, **sample}
    pegasus.run("example:paper", out="whole", **options)
    interrupt("example:paper", 1000, out="out", **options)
    interrupt("example:paper", 2100, out="out", **options)
    played.clear()
    seen = []
    pegasus.run("example:paper", out="out", progress=lambda *told: seen.append(told), **options)
    assert stored("out") == stored("whole")
    assert seen[0][0] >= min(played) - 1 >= 1250
    assert not UNFINISHED.exists()


def test_the_earlier_result_stays_whole_and_can_be_reported_meanwhile(caplog):
    play(coin(), 7, out="out")
    earlier = contents("out")
    begin()
    assert contents("out") == earlier
    command("report out --no-charts")
    assert "Resuming out after run" in command(f"{JOB} --resume").stderr
    assert len(pegasus.Result("out").runs) == 3000


def test_an_unfinished_job_is_no_result():
    begin()
    assert "with --resume" in command("report out", 2).stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--seed 1", "the seed has changed since the job began (it was 0)"),
        ("--set rat.life=2", "the world has changed"),
        ("-n 4000", "the number of runs has changed"),
        ("--record 5", "--record has changed"),
        ("--precision 1%", "--precision has changed"),
    ],
)
def test_another_job_is_refused_and_costs_nothing(flags, cause):
    begin()
    saved = contents(UNFINISHED.rename("aside")), Path("aside").rename(UNFINISHED)
    assert cause in command(f"{JOB} --resume {flags}", 2).stderr
    assert contents(UNFINISHED.rename("aside")) == saved[0]


def test_another_source_version_is_refused(monkeypatch):
    begin()
    monkeypatch.setattr("pegasus.runner.job.source_version", lambda: "9.9")
    assert "Pegasus has changed" in command(f"{JOB} --resume", 2).stderr


def test_a_changed_plugin_is_refused():
    command(f"run {coin()} -n 1 --no-reports --plugin {plugin('first')}")
    assert json.loads(Path("reports/level/manifest.json").read_bytes())["plugins"] == []  # loaded, but not used
    begin(coin(hero_targeting="mine"))
    assert "a plugin has changed" in command(f"{JOB} --resume --plugin {plugin('random')}", 2).stderr
    assert "Resuming" in command(f"{JOB} --resume --plugin {plugin('first')}").stderr
    assert json.loads(Path("out/manifest.json").read_bytes())["plugins"] == ["mine.py"]


def test_a_comment_is_no_change():
    begin()
    write("level.xml", Path("level.xml").read_text().replace("\n", "\r\n<!-- later -->"))
    assert "Resuming" in command(f"{JOB} --resume").stderr


@pytest.mark.parametrize("file", [".checkpoint.npz", "events/part-0000000000251.parquet"])
def test_damaged_work_is_never_built_on(file):
    begin()
    write(UNFINISHED / file, (UNFINISHED / file).read_bytes()[:300])
    assert "damaged" in command(f"{JOB} --resume", 2).stderr
    assert document(JOB)["runs"] == 3000


def test_a_batch_goes_on_where_it_stopped(played):
    for file in "abc":
        coin(file=f"levels/{file}.xml")
    play("levels/a.xml", 3000, out="reports/a")
    begin("levels/b.xml", out="reports/b")
    played.clear()
    resumed = document("run levels -n 3000 --no-reports --resume")
    assert (played.count(1), played.count(2001)) == (1, 2)
    assert resumed == document("run levels -n 3000 --no-reports --out whole")


def test_a_finished_job_is_not_mistaken_for_another():
    play(coin(), 2000, out="out")
    assert document(f"{JOB} --resume")["runs"] == 3000
    assert document(f"{JOB} --resume --seed 1")["seed"] == 1


@pytest.mark.parametrize(("long_after", "kept"), [(0, True), (60, False)])
def test_a_short_job_replaces_only_little_unfinished_work(monkeypatch, long_after, kept):
    monkeypatch.setattr("pegasus.runner.checkpoints.LONG_JOB_SECONDS", long_after)
    begin()
    assert ("--resume finishes" in command(f"{JOB} -n 10").stderr) == kept
    assert ("Resuming" in command(f"{JOB} --resume").stderr) == kept
    assert not UNFINISHED.exists()

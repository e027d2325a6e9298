"""A kill or a full disk, at any stage of writing, costs no result and no file of the user's."""

import io
import os
import pickle
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.commands import command, document
from support.jobs import coin, interrupt, stored
from support.worlds import contents, play, tag, write

import pegasus
from pegasus.strategies.snapshot import pack
from pegasus.tools.watch import store_from_stdin

MINE = {"notes.txt": b"mine", "runs/notes.txt": b"mine too"}
JOB = "run level.xml -n 260 --record 3 --no-charts --workers 1 --out out"


@pytest.fixture
def earlier():
    """An earlier result, with parts that the next one lacks."""
    play(coin(), 600, out="out", record=251)
    for file, data in MINE.items():
        write(f"out/{file}", data)
    return stored("out")


@contextmanager
def snapshots(monkeypatch, folder):
    """Copies of the folder before each change to its names: what a kill at that moment would leave."""
    taken, copying = [], threading.RLock()
    busy = threading.local()

    def before(change):
        def copy_and_change(*arguments, **options):
            with copying:
                if not vars(busy):
                    busy.now = True
                    taken.append(shutil.copytree(folder, f"killed-{len(taken)}"))
                    del busy.now
                return change(*arguments, **options)

        return copy_and_change

    with monkeypatch.context() as patch:
        for name in ("replace", "unlink", "mkdir", "rmdir"):
            patch.setattr(os, name, before(getattr(os, name)))
        yield taken


def restore(snapshot):
    shutil.rmtree("out")
    shutil.copytree(snapshot, "out")


@pytest.mark.slow
def test_a_kill_at_any_stage_of_a_job(earlier, monkeypatch):
    with snapshots(monkeypatch, "out") as killed:
        command(JOB)
    later, survivors = stored("out"), []
    assert {file: later[file] for file in MINE} == MINE
    for at, snapshot in enumerate(killed):
        restore(snapshot)
        pegasus.Result("out")
        survivors.append([earlier, later].index(stored("out")))
        restore(snapshot)
        command(JOB + " --resume" * bool(at % 3))
        assert stored("out") == later
        assert {path.name for path in Path("out/.pegasus").iterdir()} <= {"lock"}
    assert survivors == sorted(survivors)
    assert min(survivors.count(0), survivors.count(1)) > 10


def test_a_kill_at_any_stage_of_a_first_job(monkeypatch):
    coin()
    Path("out").mkdir()
    with snapshots(monkeypatch, "out") as killed:
        command(f"{JOB} -n 3 --no-reports")
    whole = stored("out")
    for snapshot in killed:
        restore(snapshot)
        command(f"{JOB} -n 3 --no-reports")
        assert stored("out") == whole


def test_a_kill_at_any_stage_of_a_report(earlier, monkeypatch):
    with snapshots(monkeypatch, "out") as killed:
        command("report out --no-charts")
    later = stored("out")
    for snapshot in killed:
        restore(snapshot)
        pegasus.Result("out")
        assert stored("out") in (earlier, later)


@contextmanager
def no_file_above(size):
    """The system refuses the write half way, as it does on a full disk."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.slow
def test_a_disk_that_fills_at_any_stage(earlier):
    job = f"{JOB} --record all --detail all"
    shutil.copytree("out", "before")
    command(job)
    later, sizes = stored("out"), {len(data) for data in contents("out").values() if data not in MINE.values()}
    for size in sorted({1, *sizes}):
        restore("before")
        with no_file_above(size - 1):
            said = command(job, 3).stderr
        assert "out: File too large" in said
        assert stored("out") == earlier
        command(f"{job} --resume")
        assert stored("out") == later


def test_a_new_job_frees_the_room_of_an_unfinished_one_before_it_needs_any():
    interrupt(coin(), 1000, runs=3000, out="out", reports=False)
    with no_file_above(1):
        command(JOB, 3)
    assert [path.name for path in Path("out/.pegasus").iterdir() if path.name != "lock"] == []


def test_a_full_disk_names_a_long_unfinished_job(monkeypatch):
    monkeypatch.setattr("pegasus.runner.checkpoints.LONG_JOB_SECONDS", 0)
    interrupt(coin(), 1000, runs=3000, out="out", reports=False)
    with no_file_above(1):
        assert f"takes room in the hidden folder {Path('out/.pegasus')}" in command(JOB, 3).stderr


def test_init_works_once_the_disk_has_room():
    with no_file_above(3000):
        assert "cellar: File too large" in command("init cellar --from paper", 3).stderr
    assert list(Path("cellar").iterdir()) == []
    assert pegasus.load(pegasus.init("cellar", example="paper")).name == "Seven places"


def test_a_report_that_cannot_be_written_leaves_one_json_document():
    write("file", "")
    said = document(f"check {coin(2, tag('expect', metric='stuck', max=0))} -n 5 --junit file/j.xml", 3)
    assert (said["passed"], len(said["checks"])) == (True, 1)
    assert said["error"].startswith("file")


def test_the_job_of_a_watch_leaves_nothing_to_resume(monkeypatch):
    def press_ctrl_c(*_):
        raise KeyboardInterrupt

    request = pickle.dumps((level := pegasus.load(coin()), pack(level), {"out": "out", "runs": 300}))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(request)))
    monkeypatch.setattr("logging.disable", lambda: None)
    monkeypatch.setattr("pegasus.runner.checkpoints.Checkpointer.enabled", True)
    monkeypatch.setattr("pegasus.reporting.text.write", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        store_from_stdin()
    assert document("run level.xml -n 5 --out out --resume --no-reports")["runs"] == 5

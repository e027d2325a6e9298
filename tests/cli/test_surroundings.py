"""Any locale, console, pipe and working directory."""

import os
import shlex
from pathlib import Path

import pytest
from support import ROOT
from support.commands import command, process, start
from support.jobs import coin, stored
from support.worlds import battle, play

import pegasus

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and locales")


def finish(line, streams, **environment):
    with start(line, {"text": False} | streams, **environment) as job:
        stdout, stderr = job.communicate(timeout=300)
    return job.returncode, stdout, stderr


@pytest.mark.slow
def test_an_ascii_locale_gives_the_same_files():
    level = battle({"zoé": {"life": 3, "attack": 1}}, {"竜": {"life": "d6", "attack": 1}})
    line = f"run {level} -n 20 --no-charts --quiet --out 'forêt 竜'"
    command(line)
    Path("forêt 竜").rename("plain")
    status, stdout, stderr = finish(line, {}, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert (status, stderr) == (0, b"")
    assert b"Victory" in stdout
    # The page names its folder, in whatever way this locale spelt it.
    assert stored("forêt 竜") | {"report.html": None} == stored("plain") | {"report.html": None}


def test_a_console_that_lacks_a_letter_gets_an_escape():
    status, _, stderr = finish("validate é竜.xml", {}, PYTHONIOENCODING="cp1252")
    assert status == 2
    assert b"\xe9\\u7adc.xml" in stderr


@pytest.mark.parametrize(
    ("line", "stream", "expected"),
    [
        ("report out --no-charts", "stdout", 141),
        ("init --json", "stdout", 141),
        ("--help", "stdout", 141),
        ("run missing.xml", "stderr", 2),
        ("run --no-such-flag", "stderr", 2),
    ],
)
def test_a_closed_pipe_ends_it_quietly(line, stream, expected):
    play("example:tutorial", out="out")
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        status, stdout, stderr = finish(line, {stream: pipe})
    assert (status, stdout or stderr or b"") == (expected, b"")


def test_output_to_a_full_disk_is_the_machines_failure():
    import resource

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5, 5))

    with Path("printed").open("wb") as file:
        streams = {"stdout": file, "preexec_fn": fill}
        found = finish("validate example:paper --json", streams, PYTHONDONTWRITEBYTECODE="1", PYTHONUNBUFFERED="1")
    assert found == (3, None, b"File too large\n")


@pytest.mark.slow
def test_it_runs_without_standard_error():
    status, stdout, _ = finish("run example:tutorial -n 5 --no-reports", {"preexec_fn": lambda: os.close(2)})
    assert status == 0
    assert b"Victory" in stdout


def test_a_result_may_be_moved_and_opened_from_anywhere(monkeypatch):
    result = play("example:tutorial", 5, out="a b/out")
    told = command("replay 'a b/out' --run 2").stdout
    monkeypatch.chdir("a b/out/runs")
    assert len(result.runs) == len(pegasus.Result("..").runs) == 5
    monkeypatch.chdir("../../..")
    moved = Path("a b").rename("é").absolute() / "out"
    assert command(f"replay {shlex.quote(str(moved))} --run 2").stdout == told


def test_a_working_directory_that_is_gone_is_named(monkeypatch, tmp_path):
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    assert "the working directory no longer exists" in command("run example:tutorial -n 1", 3).stderr
    assert "Victory" in command(f"run example:tutorial -n 1 --no-reports --out '{tmp_path}/out'").stdout


@pytest.mark.slow
def test_a_notebooks_backend_does_not_stop_the_charts():
    process(f"run {coin()} -n 5 --charts endings --out out", MPLBACKEND="module://matplotlib_inline.backend_inline")
    assert Path("out/charts/endings.png").is_file()


@pytest.mark.slow
def test_an_install_that_is_reached_through_a_link_is_not_compiled_again():
    process(line := f"run {coin()} -n 1 --no-reports")
    Path("link").symlink_to(ROOT)
    assert "Compiling" not in process(line, PYTHONPATH=str(Path("link").absolute()))[1]

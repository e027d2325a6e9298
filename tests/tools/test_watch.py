"""`run --watch`."""

import json
import os
import signal
from contextlib import closing
from pathlib import Path

import pytest
from support.commands import command, start
from support.jobs import coin, plugin
from support.worlds import ADA, ARENA, battle, contents, play, world, write

import pegasus


def rat(life, file="lib/foes.xml"):
    """Ada, who strikes first, survives a rat with 1 life and no other."""
    write(file, f'<library><character id="rat" life="{life}" attack="10"/></library>')


def cellar(include="lib/foes.xml"):
    return world(ADA, f'<include file="{include}"/><place id="a"><foe ref="rat"/></place>', runs=5)


def test_it_follows_saves_of_every_file_through_mistakes():
    rat(1)
    with closing(pegasus.watch(cellar(), reports=False)) as results:
        assert next(results)["victory"].value == 1
        rat(2)
        assert next(results)["victory"].value == 0
        write("lib/foes.xml", "<library><char")
        assert "foes.xml:1" in str(next(results).error)
        rat("1 / (d2 - 1)")
        assert isinstance(next(results).error, pegasus.RunError)
        cellar(include="new/foes.xml")
        assert "no such file" in str(next(results).error)
        rat(1, "new/foes.xml")
        assert next(results)["victory"].value == 1
        Path("level.xml").rename("level.xml~")  # as some editors save
        assert "no such file" in str(next(results).error)
        Path("level.xml~").rename("level.xml")
        assert next(results)["victory"].value == 1


def test_a_save_cuts_a_long_job_short():
    def save_once(done, runs):
        if runs > 5:
            world(ADA, ARENA, runs=5)

    endless = battle({"a": {"life": 1}}, {"x": {"life": 1}}, max_turns=10**9)
    with closing(pegasus.watch(endless, reports=False, progress=save_once)) as results:
        assert next(results)["victory"].value == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("missing.xml", "no such file"),
        ("level.xml level.xml", "one world"),
        ("level.xml --resume", "leave out --resume"),
        ("level.xml --out .", "not a Pegasus result"),
        ("level.xml --charts pies", "no chart"),
    ],
)
def test_a_mistake_that_no_save_would_mend_ends_it(words, message):
    coin()
    assert message in command(f"run {words} --watch", 2).stderr
    assert list(contents(".")) == ["level.xml"]


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_the_command_shows_the_change_and_then_stores_the_result():
    rat(2)
    play(cellar(), out="out")
    rat(1)
    flags = f"--plugin {plugin('first')} --set settings.hero-targeting=mine --no-charts --out out"
    with start(f"run level.xml --watch {flags}") as job:
        assert next(line for line in job.stdout if "Victory" in line).endswith(", was 0% without --set\n")
        rat("")
        assert any("foes.xml:1" in line for line in job.stderr)
        rat(3)
        assert next(line for line in job.stdout if "Victory" in line).endswith(", was 100%\n")
        assert any("Stored in out" in line for line in job.stderr)
        job.send_signal(signal.SIGINT)
        assert job.wait(60) == 130
    assert 'life="3"' in Path("out/world.xml").read_text()
    assert {"report.html", "events/part-0000000000001.parquet"} <= {
        *json.loads(Path("out/manifest.json").read_bytes())["files"]
    }

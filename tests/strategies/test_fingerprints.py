"""A job knows a plugin by all that it reads, wherever that came from."""

from pathlib import Path

import pytest
from support.jobs import coin, script, stored
from support.worlds import write

import pegasus
from pegasus.strategies.plugins import plugin_strategies
from pegasus.strategies.snapshot import fingerprint, frozen_copy

HEAD = "import enum, os, numba, numpy as np, pegasus\nN = int(os.environ['N'])\n"
MINE = "\n@pegasus.targeting\ndef mine(me, candidates):\n    return candidates[{}]\n"


@pytest.mark.parametrize(
    ("before", "index"),
    [
        ("", "N"),
        ("", "sum([N for _ in candidates])"),
        ("BOTH = (0, (N, 0))", "BOTH[1][0]"),
        ("TABLE = np.zeros(9000, int); TABLE[4000] = N", "TABLE[4000]"),
        ("class At(enum.IntEnum): FOE = N", "At.FOE.value"),
        ("def at(n=N): return n", "at()"),
        ("at = (lambda n: lambda: n)(N)", "at()"),
        ("at = numba.njit(lambda: N)", "at()"),
        ("at = (np.floor, np.ceil)[N]", "int(at(0.5))"),
    ],
)
def test_a_value_from_outside_the_file_counts(before, index, monkeypatch):
    def under(value):
        monkeypatch.setenv("N", value)
        pegasus.load_plugin(write("mine.py", HEAD + before + MINE.format(index)))
        return fingerprint(pegasus.load(coin(hero_targeting="mine")))

    assert under("0") == under("0") != under("1")


@pytest.mark.slow
def test_a_script_resumes_after_an_edit_to_anything_but_its_strategy():
    job = "pegasus.run('level.xml', runs=3000, out='{}', reports=False, workers=1, {})".format
    script(job("out", "progress=lambda done, runs: done > 1000 and os._exit(0)"))
    assert not Path("out/manifest.json").exists()
    assert "a plugin has changed" in script(job("out", "resume=True"), at=1, status=1)
    assert "Resuming out" in script(job("out", "resume=True"), job("whole", ""))
    assert stored("out") == stored("whole")
    script(job("out", "resume=True"), at=1)  # nor is the finished job taken for this one
    assert pegasus.Result("out")["turns"] != pegasus.Result("whole")["turns"]


def test_a_copy_keeps_its_file_and_a_constant_that_marshal_cannot_write():
    """Python 3.14 compiles `[:2]` to such a constant, which .ci/installs plays. A range does as well in any version."""
    pegasus.load_plugin(write("mine.py", "import pegasus" + MINE.format(0)))
    (strategy,) = plugin_strategies(pegasus.load(coin(hero_targeting="mine")))
    code = strategy.function.__code__
    strategy.function.__code__ = code.replace(co_consts=(*code.co_consts, range(2)))
    copied = frozen_copy(strategy).function.__code__
    assert (copied.co_consts[-1], copied.co_filename) == (range(2), code.co_filename)

"""The engine's cache is trusted only when it is whole. test_processes.py has the real compiler use it."""

import errno
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import pytest
from support.clusters import until
from support.worlds import write

from pegasus.engine.jit import cache, compiler
from pegasus.engine.rules.run import play_runs


def use(failure=None, other_sources=()):
    """Whether the cache was warm. If not, this fills it as the compiler would."""
    with cache.open_cache(other_sources) as warm:
        if not warm:
            assert not list(Path(numba.config.CACHE_DIR).glob("*/*"))
            write(Path(numba.config.CACHE_DIR, "rules/play.nbc"), "code")
        if failure:
            raise failure
    return warm


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch):
    monkeypatch.setenv("PEGASUS_CACHE_DIR", "home/cache")


@pytest.mark.parametrize("file", ["play.nbc", "seal"])
@pytest.mark.parametrize("left", [None, b"", b"cod3"])
def test_a_damaged_cache_is_rebuilt(file, left):
    assert [use(), use()] == [False, True]
    (victim,) = Path("home").rglob(file)
    victim.unlink() if left is None else victim.write_bytes(left)
    assert [use(), use()] == [False, True]


def test_an_edit_to_a_built_in_strategy_compiles_again():
    sources = [write("strategy.py", "before")]
    assert [use(other_sources=sources), use(other_sources=sources)] == [False, True]
    write("strategy.py", "after")
    assert not use(other_sources=sources)


def test_a_compilation_that_was_cut_short_is_not_trusted():
    with pytest.raises(OSError, match="full"):
        use(OSError("full"))
    assert [use(), use()] == [False, True]


def test_a_job_says_when_it_waits_for_another(caplog):
    with ThreadPoolExecutor() as pool, cache.open_cache(()):
        second = pool.submit(use)
        until(lambda: "Waiting for another job" in caplog.text, 30)
    assert second.result()


@pytest.mark.parametrize("fault", ["no folder", "full disk"])
def test_a_cache_that_cannot_be_written_is_done_without(fault, monkeypatch, caplog):
    def compile_(self, function, sig, **options):
        if self._cache:
            raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr(compiler.Program, "_compile", compile_)
    monkeypatch.setattr(compiler.Program, "_address", lambda *_: 7)
    if fault == "no folder":
        write("home", "not a folder")
    assert compiler.load_program(play_runs, {}, lambda: None).addresses == {}
    assert "for this job alone" in caplog.text
    assert not list(Path().rglob("seal"))


def test_a_link_in_place_of_an_engine_is_not_written_through():
    use()
    (seal,) = Path("home").rglob("seal")
    seal.parent.rename("mine")
    write("mine/seal", "mine")
    seal.parent.symlink_to(Path("mine").absolute())
    assert [use(), use()] == [False, True]
    assert Path("mine/seal").read_text() == "mine"

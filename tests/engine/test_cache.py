"""The engine's cache is trusted only when it is whole. test_processes.py has the real compiler use it."""

import errno
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.clusters import until
from support.worlds import write

from pegasus.engine.jit import cache


def use(other_sources=(), meanwhile=lambda: None):
    """Whether the cache was warm. If not, this fills it as the compiler would."""
    built = []

    def build():
        built.append(meanwhile())
        return b"code"

    assert cache.compiled("the engine", other_sources, build) == b"code"
    return not built


def fill_the_disk(*_):
    raise OSError(errno.ENOSPC, "full")


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch):
    monkeypatch.setenv("PEGASUS_CACHE_DIR", "home/cache")


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda whole: whole[:-1], lambda whole: whole.replace(b"code", b"cod3"), lambda whole: whole[1:]],
    ids=["emptied", "cut short", "changed", "seal"],
)
def test_a_damaged_cache_is_rebuilt(damage):
    assert [use(), use()] == [False, True]
    (victim,) = Path("home").rglob("*.code")
    victim.write_bytes(damage(victim.read_bytes()))
    assert [use(), use()] == [False, True]


def test_an_edit_to_a_built_in_strategy_compiles_again():
    sources = [write("strategy.py", "before")]
    assert [use(sources), use(sources)] == [False, True]
    write("strategy.py", "after")
    assert not use(sources)


def test_a_compilation_that_was_cut_short_is_not_trusted():
    with pytest.raises(OSError, match="full"):
        use(meanwhile=fill_the_disk)
    assert [use(), use()] == [False, True]


def test_a_job_says_when_it_waits_for_another(caplog):
    others = []

    def start_another():
        others.append(pool.submit(use))
        until(lambda: "Waiting for another job" in caplog.text, 30)

    with ThreadPoolExecutor() as pool:
        use(meanwhile=start_another)
    assert others[0].result()


@pytest.mark.parametrize("fault", ["no folder", "full disk"])
def test_a_cache_that_cannot_be_written_is_done_without(fault, monkeypatch, caplog):
    if fault == "no folder":
        write("home", "not a folder")
    else:
        monkeypatch.setattr(cache, "replace_file", fill_the_disk)
    assert [use(), use()] == [False, False]
    assert "for this job alone" in caplog.text


def test_a_link_in_place_of_an_engine_is_neither_loaded_nor_written_through():
    use()
    (engine,) = Path("home").rglob("*.code")
    engine.rename("mine")
    engine.symlink_to(Path("mine").absolute())
    assert not use(meanwhile=lambda: write("mine", "mine"))
    assert use()
    assert Path("mine").read_text() == "mine"

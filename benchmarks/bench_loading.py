"""Whether loading is linear: ten times the world should take about ten times as long."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measuring import Figure, command

import pegasus

SMALL, LARGE = 1_000, 10_000
REPEATS = 3
PARTY = '<character id="ada" life="1e6" attack="9"/><party><member ref="ada"/></party>'


def places(count: int) -> Path:
    """A corridor in which each place has a foe, a key and a locked exit of its own."""
    rooms = "".join(
        f'<character id="c{at}" life="2d6 + {at % 9}" attack="1 + {at} / {count}"/><item id="k{at}"/>\n'
        f'<place id="p{at}"><foe ref="c{at}" count="1..3"/><loot ref="k{at}"/>'
        f'<exit to="p{min(at + 1, count - 1)}" requires="k{at}" consumes="true"/></place>\n'
        for at in range(count)
    )
    return _world(f"places-{count}", rooms)


def rows(count: int) -> Path:
    lines = "".join(f"Beast {at},2d6 + {at},{at % 20},{at % 7},1.5\n" for at in range(count))
    Path(f"{count}.csv").write_text(f"name,life,attack,defense,agility\n{lines}", "utf-8")
    return _world(f"rows-{count}", f'<include file="{count}.csv" as="character"/><place id="den"/>')


def _world(name: str, content: str) -> Path:
    path = Path(f"{name}.xml")
    path.write_text(f"<world>{PARTY}{content}</world>", "utf-8")
    return path


def _load(path: Path) -> float:
    load = pegasus.load  # the first use imports it, which must not be timed
    started = time.process_time()
    load(path)
    return time.process_time() - started


def _growth(what: str, write: Callable[[int], Path]) -> Iterator[Figure]:
    paths = write(SMALL), write(LARGE)
    # Each load gets its own process, since parsed formulas are cached.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as process:
        seconds = list(process.map(_load, paths * REPEATS))
    small, large = seconds[::2], seconds[1::2]
    yield Figure(f"Loading {SMALL:,} {what}, CPU", small, "s")
    yield Figure(f"Loading {LARGE:,} {what}, CPU", large, "s")
    yield Figure("  the one over the other", [b / a for a, b in zip(small, large, strict=True)], "x", 15)


def figures() -> Iterator[Figure]:
    yield from _growth("places", places)
    yield from _growth("rows", rows)
    command("run", "example:paper", "--runs", "1", "--no-reports")  # fills the engine's cache
    for count in SMALL, LARGE:
        seconds, memory = command("run", str(places(count)), "--runs", "1", "--no-reports")
        yield Figure(f"One run through {count:,} places, whole command", [seconds], "s")
        yield Figure("  its peak memory", [memory], "MB")

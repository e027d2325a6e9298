"""Whole balancing commands on the paper's level and on ten bosses, with their pages.

It stops if `tune` misses a target.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from measuring import Figure, command

import pegasus

FOES = [f"{place}.goblin" for place in range(1, 7)] + [f"{place}.troll" for place in range(2, 6)]
TEN_BOSSES = Path(__file__).parents[1] / "tests/cases/ten-bosses.xml"
LETHALITIES = (2, 4, 6, 8, 15, 6, 10, 14, 18, 30)
DUEL = """<world><include file="foes.csv" as="character"/>
<character id="ada" life="50" attack="d8"/><party><member ref="ada"/></party>
<place id="pit"><foe ref="foe-0"/></place></world>"""


def seconds_to_tune(*vary: str) -> list[float]:
    """One time for each of three seeds, since the search takes another course under each."""
    flags = ["--target", "victory=45%", *(f"--vary={each}" for each in vary)]
    return [command("tune", "example:paper", *flags, "--seed", str(seed))[0] for seed in range(3)]


def seconds_to_tune_ten_bosses() -> list[float]:
    flags = ["--tolerance=2%"]
    for boss, lethality in enumerate(LETHALITIES, 1):
        flags += [f"--target=place.l{boss}.lethality={lethality}%", f"--vary=b{boss}.life=40..260"]
    return [command("tune", str(TEN_BOSSES), *flags, "--seed", str(seed))[0] for seed in range(3)]


def seconds_to_explain_a_duel(rows: int) -> float:
    """The foe is the first row of a table. Reading that takes the same in any command, and is not counted."""
    with tempfile.TemporaryDirectory() as folder:
        table = ["id,life,attack", *(f"foe-{row},{30 + row},d6" for row in range(rows))]
        Path(folder, "foes.csv").write_text("\n".join(table), "utf-8")
        Path(folder, "duel.xml").write_text(DUEL, "utf-8")
        world, started = pegasus.load(Path(folder, "duel.xml")), time.perf_counter()
        pegasus.explain(world, runs=10, out=Path(folder, "out"))
        return time.perf_counter() - started


def megabytes_to_sweep(variants: int) -> float:
    return command("sweep", "example:paper", "--vary", f"boss.life=1..{variants}", "--runs", "20", "--json")[1]


def figures() -> Iterator[Figure]:
    yield Figure("compare, four scenarios", [command("compare", "example:paper")[0] for _ in range(3)], "s")
    yield Figure("explain", [command("explain", "example:paper")[0]], "s", 30)
    seconds_to_explain_a_duel(1)  # imports all that it needs
    ratio = seconds_to_explain_a_duel(3_000) / seconds_to_explain_a_duel(1)
    yield Figure("explain, a table of 3,000 rows over one of 1", [ratio], "x", 1.5)
    yield Figure("tune, one whole number", seconds_to_tune("boss.life=50..300"), "s", 10)
    yield Figure("tune, one real number", seconds_to_tune("foe.*.life*=0.5..1.5"), "s", 10)
    yield Figure("tune, ten foe counts", seconds_to_tune(*(f"place.{foe}.count=0..5" for foe in FOES)), "s", 30)
    yield Figure("tune, ten bosses", seconds_to_tune_ten_bosses(), "s", 30)
    fewer, more = megabytes_to_sweep(200), megabytes_to_sweep(2_000)
    yield Figure("Peak memory, a sweep of 2,000 variants", [more], "MB")
    yield Figure("  over that of 200 variants", [more / fewer], "x", 1.1)

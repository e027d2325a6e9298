"""Very long runs with default flags. Each may take three times as long as its bare figures do, plus the demo's time."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from measuring import Figure, command

CASES = Path(__file__).resolve().parents[1] / "tests/cases/faults"
RUNS = {"long-grind": ("-n", "1000"), "long-walk": ("-n", "20")}


def figures() -> Iterator[Figure]:
    command("run", "example:paper", "--runs", "1")  # fills the caches of the engine and of matplotlib's fonts
    demo, _ = command("run", "example:paper")
    for world in sorted(CASES.glob("*.xml")):
        job = ("run", str(world), *RUNS.get(world.stem, ()), "--out", "out")
        bare, _ = command(*job, "--record", "0", "--no-reports")
        seconds, _ = command(*job)
        yield Figure(f"{world.stem}, the default job", [seconds], "s", round(3 * bare + demo, 1))
        yield Figure("  its files", [sum(file.stat().st_size for file in Path("out").rglob("*")) / 1e6], "MB", 60)
        shutil.rmtree("out")

"""What the benchmarks share."""

import math
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import pegasus

PEGASUS = (sys.executable, "-m", "pegasus")
BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
ROUTES_KEPT = 20  # a job replays one run for each route that it keeps, which is a fixed cost


@dataclass(frozen=True)
class Figure:
    name: str
    samples: Sequence[float]
    unit: str
    at_most: float = math.inf
    at_least: float = -math.inf

    @property
    def missed(self) -> bool:
        return not self.at_least <= median(self.samples) <= self.at_most

    def __str__(self) -> str:
        spread = f"({min(self.samples):.2f} to {max(self.samples):.2f})" if len(self.samples) > 1 else ""
        bounds = {"at least": self.at_least, "at most": self.at_most}
        verdict = "MISSED" if self.missed else "met"
        target = "".join(f"{words} {bound:g}: {verdict}" for words, bound in bounds.items() if math.isfinite(bound))
        return f"{self.name:<44}{median(self.samples):8.2f} {self.unit:<3}{spread:<20}{target}".rstrip()


def command(*words: str, folder: Path | None = None) -> tuple[float, float]:
    """The seconds and peak megabytes of one whole `pegasus` command."""
    started = time.perf_counter()
    with subprocess.Popen([*PEGASUS, *words, "--quiet"], stdout=subprocess.DEVNULL, cwd=folder) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"pegasus {' '.join(words)} failed")
    return time.perf_counter() - started, usage.ru_maxrss * BYTES_PER_RSS_UNIT / 1e6


def ns_per_turn(world: "pegasus.World", runs: int) -> float:
    """The processor time of a turn, on one thread with `--record 0`. A job's fixed costs are subtracted."""
    spent = []
    for size in (1, ROUTES_KEPT, ROUTES_KEPT + runs):  # the first may compile
        started = time.process_time_ns()
        result = pegasus.run(world, runs=size, record=0, reports=False, workers=1)
        spent.append(time.process_time_ns() - started)
    return (spent[2] - spent[1]) / (runs * (result["turns"].value or 0))


def ratios(one: tuple["pegasus.World", int], other: tuple["pegasus.World", int], rounds: int) -> list[float]:
    """For each round, the cost of a turn in one world over its cost in the other. Each comes with its runs."""
    return [ns_per_turn(*one) / ns_per_turn(*other) for _ in range(rounds)]

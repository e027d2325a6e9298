"""Measures Pegasus against its targets, on the paper's level. docs/performance.md has the method and the figures."""

import json
import os
import platform
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

BASELINE = Path(__file__).absolute().with_name("level.c")
RUN = (sys.executable, "-m", "pegasus", "run", "example:paper", "--no-charts")
ROUNDS, RUNS_A_ROUND = 7, 200_000
BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Figure:
    name: str
    samples: Sequence[float]
    unit: str
    at_most: float | None = None

    @property
    def missed(self) -> bool:
        return self.at_most is not None and median(self.samples) > self.at_most

    def __str__(self) -> str:
        spread = f"({min(self.samples):.2f} to {max(self.samples):.2f})" if len(self.samples) > 1 else ""
        target = "" if self.at_most is None else f"at most {self.at_most:g}: {'MISSED' if self.missed else 'met'}"
        return f"{self.name:<44}{median(self.samples):8.2f} {self.unit:<3}{spread:<20}{target}".rstrip()


def job(*flags: str) -> tuple[float, float]:
    """The seconds and peak megabytes of one whole command."""
    started = time.perf_counter()
    with subprocess.Popen([*RUN, "--quiet", *flags], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"pegasus run {' '.join(flags)} failed")
    return time.perf_counter() - started, usage.ru_maxrss * BYTES_PER_RSS_UNIT / 1e6


def whole_jobs() -> Iterator[Figure]:
    seconds, memory = job("--runs", "1")
    yield Figure("Cold start: compile, and play one run", [seconds], "s", 25)
    yield Figure("Peak memory, compiling", [memory], "MB", 500)
    yield Figure("The default job, warm", [job()[0] for _ in range(5)], "s", 5)
    (_, fewer), (seconds, more) = job("--runs", "100000"), job("--runs", "1000000")
    yield Figure("1,000,000 runs", [seconds], "s")
    yield Figure("Peak memory, 100,000 runs", [fewer], "MB", 500)
    yield Figure("Peak memory, 1,000,000 runs", [more], "MB", 500)
    yield Figure("  the second over the first", [more / fewer], "x", 1.1)


def interruption() -> float:
    with subprocess.Popen([*RUN, "--runs", "1e8", "--record", "all"], stderr=subprocess.PIPE) as process:
        assert process.stderr
        process.stderr.readline()  # the first line of progress
        started = time.perf_counter()
        process.send_signal(signal.SIGINT)
        if process.wait() != 130:
            raise SystemExit("an interrupted job did not exit with 130")
    return time.perf_counter() - started


def turns() -> Iterator[Figure]:
    """C and Pegasus take turns, so that a noisy neighbour slows both."""
    import pegasus  # only now: a child's peak memory starts from its parent's

    subprocess.run([os.environ.get("CC", "cc"), "-O3", "-march=native", BASELINE, "-o", "level"], check=True)
    world = pegasus.load("example:paper")
    pegasus.run(world, runs=1)
    in_c, ours = [], []
    for _ in range(ROUNDS):
        in_c.append(json.loads(subprocess.check_output(["./level", str(RUNS_A_ROUND)]))["ns_per_turn"])
        started = time.process_time_ns()
        result = pegasus.run(world, runs=RUNS_A_ROUND, record=0, workers=1)
        ours.append((time.process_time_ns() - started) / (RUNS_A_ROUND * (result["turns"].value or 0)))
    yield Figure("A turn in C", in_c, "ns")
    yield Figure("A turn with --record 0, on one thread", ours, "ns")
    yield Figure("  Pegasus over C", [one / other for one, other in zip(ours, in_c, strict=True)], "x", 5)


def figures() -> Iterator[Figure]:
    yield from whole_jobs()
    yield Figure("From Ctrl-C to exit", [interruption() for _ in range(3)], "s", 1)
    yield from turns()


def main() -> int:
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}; medians (least to most)")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["PEGASUS_CACHE_DIR"] = str(Path(folder, "cache"))
        for figure in figures():
            print(figure, flush=True)
            missed |= figure.missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

"""How long a designer waits, on the paper's level: for a whole job, after a save, and after Ctrl-C."""

import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from measuring import PEGASUS, Figure, command

import pegasus

RUN = ("run", "example:paper", "--no-charts")


@contextmanager
def until_ctrl_c(*words: str | Path) -> Iterator[IO[str]]:
    """Starts a command, and yields what it prints. Leaving the block interrupts it."""
    # A process in the background ignores Ctrl-C, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([*PEGASUS, *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as job:
        assert job.stdout
        try:
            yield job.stdout
        finally:
            job.send_signal(signal.SIGINT)
        if job.wait() != 130:
            raise SystemExit("an interrupted job did not exit with 130")


def seconds_after_saves() -> Iterator[float]:
    """The wait for a figure after each save. The pauses vary, to meet each stage of storing the last result."""
    level = pegasus.init("watched", example="paper")
    with until_ctrl_c("run", level, "--watch", "--quiet") as printed:
        victories = (line for line in printed if line.startswith("Victory"))
        next(victories)
        for pause in range(1, 8):
            time.sleep(pause / 2)
            saved = time.perf_counter()
            level.write_bytes(level.read_bytes() + b"\n")
            next(victories)
            yield time.perf_counter() - saved


def seconds_to_interrupt() -> float:
    with until_ctrl_c(*RUN, "--runs", "1e8", "--record", "all") as printed:
        next(line for line in printed if " of 100,000,000 runs" in line)
        started = time.perf_counter()
    return time.perf_counter() - started


def seconds_for_help() -> float:
    started = time.perf_counter()
    subprocess.run([*PEGASUS, "--help"], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def figures() -> Iterator[Figure]:
    yield Figure("--help", [seconds_for_help() for _ in range(7)], "s", 0.2)
    yield Figure("The default job without charts, warm", [command(*RUN)[0] for _ in range(5)], "s", 5)
    yield Figure("From a save to its figure, under --watch", list(seconds_after_saves()), "s", 1)
    yield Figure("From Ctrl-C to exit", [seconds_to_interrupt() for _ in range(3)], "s", 1)

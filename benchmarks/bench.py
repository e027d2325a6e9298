"""Measures Pegasus against its targets: every bench_NAME.py, or those named. docs/performance.md has the figures."""

import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

from measuring import Figure, command

SUBJECTS = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))


def show(figures: Iterable[Figure]) -> bool:
    """Prints the figures, and returns whether any missed its target."""
    missed = False
    for figure in figures:
        print(figure, flush=True)
        missed |= figure.missed
    return missed


def cold_start() -> Iterator[Figure]:
    """Measures a job that has to compile the engine, and leaves it compiled for the other subjects."""
    os.environ["PEGASUS_CACHE_DIR"] = str(Path.cwd() / "cache")
    seconds, _ = command("run", "example:paper", "--runs", "1", "--no-charts")
    yield Figure("Cold start: compile, and play one run", [seconds], "s", 35)
    shutil.rmtree("cache")
    yield Figure("Peak memory, the default job from cold", [command("run", "example:paper")[1]], "MB", 500)


def measure(subject: str) -> bool:
    print(f"\n{subject}", flush=True)
    return show(import_module(f"bench_{subject}").figures())


def main(subjects: list[str]) -> int:
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}; medians (least to most)")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an install has its bytecode, without which each start is slow
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        missed = "start" in (subjects or SUBJECTS) and show(cold_start())
        # Each subject gets its own process, since a command's peak memory starts from its parent's.
        for subject in subjects or SUBJECTS:
            with ProcessPoolExecutor(1) as process:
                missed |= process.submit(measure, subject).result()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""The default job with its charts and page, and the memory that reports take."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil
from measuring import PEGASUS, Figure, command
from release import over_release

RUN = ("run", "example:paper")


def memory_in_all() -> float:
    """The megabytes of the default job: the sum of each process's peak, although they share some libraries."""
    peaks: dict[int, int] = {}
    with psutil.Popen([*PEGASUS, *RUN, "--quiet"], stdout=subprocess.DEVNULL) as job:
        while job.poll() is None:
            with suppress(psutil.NoSuchProcess):
                for process in (job, *job.children(recursive=True)):
                    peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss)
            time.sleep(0.01)
    if job.returncode:
        raise SystemExit("the default job failed")
    return sum(peaks.values()) / 1e6


def figures() -> Iterator[Figure]:
    seconds, ratios = over_release(RUN, 7)
    yield Figure("The default job with charts and page, warm", seconds, "s")
    yield Figure("  over the release", ratios, "x", 0.55)
    yield Figure("  its peak memory, in all its processes", [memory_in_all() for _ in range(3)], "MB", 600)
    yield Figure("report.html", [Path("reports/paper/report.html").stat().st_size / 1e6], "MB", 3)
    command(*RUN, "--runs", "1000000", "--no-reports")
    seconds_to_report, memory = command("report", "reports/paper")
    yield Figure("report, on 1,000,000 runs", [seconds_to_report], "s")
    yield Figure("  its peak memory", [memory], "MB", 500)

"""More runs, more threads and a cluster, all on the paper's level."""

import resource
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from measuring import Figure, command

import pegasus

RUNS, MILLION = 200_000, 1_000_000


def long_jobs() -> Iterator[Figure]:
    command("run", "example:paper", "--runs", "1", "--no-reports")  # compiling would raise the first peak
    for name, words in {"run": ("example:paper", "--runs", "{}", "--out", "{}"), "report": ("{}",)}.items():
        peaks = []
        for runs in (MILLION, 10 * MILLION):
            seconds, peak = command(name, *(word.format(runs) for word in words))
            peaks.append(peak)
            yield Figure(f"{name}, {runs:,} runs", [seconds], "s")
            yield Figure("  its peak memory", [peak], "MB", 500)
        yield Figure("  the second peak over the first", [peaks[1] / peaks[0]], "x", 1.1)


def seconds(workers: int) -> tuple[float, float]:
    """The seconds that one job takes on the clock, and in processor time."""
    started, used = time.perf_counter(), time.process_time()
    pegasus.run("example:paper", runs=RUNS, record=0, reports=False, workers=workers)
    return time.perf_counter() - started, time.process_time() - used


def threads() -> Iterator[Figure]:
    """Compares two threads with one. Two virtual cores that share a real one are both busy, yet gain little."""
    seconds(2)
    pairs = [(seconds(1), seconds(2)) for _ in range(9)]
    yield Figure("Two threads' speed over one's", [one[0] / two[0] for one, two in pairs], "x", at_least=1.8)
    yield Figure("  cores that they keep busy", [used / taken for _, (taken, used) in pairs], "")


def per_million(scheduler: str, meters: Callable[[], list[float]]) -> list[float]:
    """How far each meter moves in a million runs. A shorter job is subtracted, to leave out the fixed costs."""
    readings = []
    for runs in (RUNS, RUNS, RUNS + MILLION):  # the first warms the workers
        flags = "--record", "0", "--no-reports", "--out", "costs", "--scheduler", scheduler
        command("run", "example:paper", "--runs", str(runs), *flags)
        readings.append(meters())
    short, long = np.diff(readings, axis=0)
    return list(long - short)


def idle_share() -> float:
    """The share of a core that the scheduler uses with no work to do, since it still watches its workers."""
    started, used = time.perf_counter(), time.process_time()
    time.sleep(10)
    return (time.process_time() - used) / (time.perf_counter() - started)


def cluster() -> Iterator[Figure]:
    """The costs that docs/cluster.md plans from. The scheduler runs in this process, and the client is its child."""
    local: Any = import_module("distributed").LocalCluster
    with (
        local(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as dask,
        dask.get_client() as client,
    ):
        client.get_task_stream()  # Dask records tasks only from the first call
        idle = idle_share()

        def meters() -> list[float]:
            children = resource.getrusage(resource.RUSAGE_CHILDREN)
            return [
                sum(client.run(time.process_time).values()),
                time.process_time() - idle * time.perf_counter(),
                children.ru_utime + children.ru_stime,
                sum(task["nbytes"] for task in client.get_task_stream()) / 1e6,
            ]

        workers, scheduler, ours, sent = per_million(dask.scheduler_address, meters)
    stored = sum(part.stat().st_size for part in Path("costs/runs").iterdir())
    yield Figure("A million runs on a cluster: workers' time", [workers], "s")
    yield Figure("  the scheduler's time", [scheduler], "s")
    yield Figure("  the client's time", [ours], "s")
    yield Figure("  sent to the client", [sent], "MB")
    yield Figure("  stored", [stored / (RUNS + MILLION)], "MB")


def figures() -> Iterator[Figure]:
    yield from long_jobs()  # first, while this process is small
    yield from threads()
    yield from cluster()

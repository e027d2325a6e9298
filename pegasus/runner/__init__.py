"""Plays many runs, a chunk at a time, on this machine's threads or on a cluster.

`pool.WorkerPool` gives figures without storing anything, and `job.run_job` stores a result. Both are slow to
import, so callers do that only after checking their input. This module itself must stay quick to import.
"""

import os
from collections.abc import Callable

Progress = Callable[[int, int], None]  # takes the runs done so far and the runs expected in all


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

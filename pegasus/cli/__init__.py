"""The commands: each parses its arguments, calls one function and prints."""

import gc
import io
import os
import sys
from contextlib import suppress
from typing import TextIO

FAILED, BAD_INPUT, ENVIRONMENT, INTERRUPTED, CLOSED_PIPE = 1, 2, 3, 130, 141  # exit statuses


def main() -> None:
    gc.set_threshold(100_000)  # importing Numba makes no garbage, but at the default the collector keeps looking
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the cores that play runs
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own pool holds on to 30 MB
    sys.stdout, sys.stderr = _sturdy(sys.stdout), _sturdy(sys.stderr)
    try:
        from pegasus.cli.group import pegasus

        pegasus(prog_name="pegasus")
    except KeyboardInterrupt:
        interrupted()
    finally:
        _flush()
        gc.freeze()  # or Python spends most of a second taking Numba and matplotlib apart


def interrupted() -> None:
    with suppress(OSError):
        print("Interrupted.", file=sys.stderr)
    _flush()
    os._exit(INTERRUPTED)  # the files are in order by now, but the compiler's thread cannot be stopped


def _sturdy(stream: TextIO | None) -> TextIO:
    if stream is None:  # closed, as by `2>&-`
        stream = io.TextIOWrapper(io.BufferedWriter(io.FileIO(os.devnull, "w")), "utf-8")
    if isinstance(stream, io.TextIOWrapper):
        if isinstance(stream.buffer, io.FileIO):  # under PYTHONUNBUFFERED, a write cut short would pass in silence
            stream = io.TextIOWrapper(io.BufferedWriter(stream.buffer), stream.encoding, line_buffering=True)
        stream.reconfigure(errors="backslashreplace")
    return stream


def _flush() -> None:
    """Drops what cannot be written, or Python would try again as it exits, and change the status."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

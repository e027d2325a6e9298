"""The `pegasus` command. Each subcommand has a module, which parses its arguments, calls one function and prints.

The modules import slow libraries only when a command needs them, so that `--help` and a mistake are answered at once.
"""

import gc
import io
import os
import sys
from contextlib import suppress
from typing import TextIO

# The exit statuses, which docs/commands.md explains.
FAILED, BAD_INPUT, ENVIRONMENT, INTERRUPTED, CLOSED_PIPE = 1, 2, 3, 130, 141


def main() -> None:
    gc.set_threshold(200_000)  # imports make nearly that many objects, which the collector would search in vain
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin on the cores that play runs
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own pool would hold on to 30 MB
    os.environ.pop("MPLBACKEND", None)  # a notebook sets one that may not be installed here, and charts need none
    sys.stdout, sys.stderr = _prepare_stream(sys.stdout), _prepare_stream(sys.stderr)
    try:
        from pegasus.cli.group import pegasus

        pegasus(prog_name="pegasus")
    except KeyboardInterrupt:
        exit_interrupted()
    finally:
        _flush()
        gc.freeze()  # otherwise Python spends most of a second at exit freeing Numba's and matplotlib's objects


def exit_interrupted() -> None:
    with suppress(OSError):
        print("Interrupted.", file=sys.stderr)
    _flush()
    os._exit(INTERRUPTED)  # the files are in order by now, and the compiler's thread cannot be stopped any other way


def _prepare_stream(stream: TextIO | None) -> TextIO:
    """Makes a standard stream exist, escape the letters that it cannot encode, and raise when a write fails."""
    if stream is None:  # the shell closed it, as with `2>&-`
        stream = io.TextIOWrapper(io.BufferedWriter(io.FileIO(os.devnull, "w")), "utf-8")
    if isinstance(stream, io.TextIOWrapper):
        if isinstance(stream.buffer, io.FileIO):  # under PYTHONUNBUFFERED, a write cut short would pass in silence
            stream = io.TextIOWrapper(io.BufferedWriter(stream.buffer), stream.encoding, line_buffering=True)
        stream.reconfigure(errors="backslashreplace")
    return stream


def _flush() -> None:
    """Flushes both streams and drops what cannot be written. Python would retry at exit, and change the exit status."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

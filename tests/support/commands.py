"""Runs the `pegasus` command."""

import json
import os
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager

from click.testing import CliRunner

from pegasus.cli.group import pegasus


def command(line, status=0):
    """Runs a command in this process. An exception that would have shown a traceback fails the test."""
    result = CliRunner().invoke(pegasus, shlex.split(line.removeprefix("pegasus ")), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def document(line, status=0):
    return json.loads(command(f"{line} --json", status).stdout)


@contextmanager
def start(line, streams=None, **environment):
    """Starts a command in a process of its own, without bounds checks."""
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_BOUNDSCHECK"} | environment
    arguments = [sys.executable, "-m", "pegasus", *shlex.split(line)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | (streams or {})
    # A test run in the background ignores Ctrl-C, and its children would inherit that.
    ours = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        job = subprocess.Popen(arguments, env=environment, **streams)
    finally:
        signal.signal(signal.SIGINT, ours)
    with job:
        try:
            yield job
        finally:
            job.kill()


def process(line, status=0, **environment):
    with start(line, **environment) as job:
        stdout, stderr = job.communicate(timeout=300)
    assert job.returncode == status, stderr
    return stdout, stderr

"""Runs the last release side by side with this checkout, so that a noisy machine slows both alike."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from measuring import command

RELEASE = "d2b6f82"
_BENCHMARKS = Path(__file__).absolute().parent


def release_folder() -> Path:
    """The release's files, taken from git. `python -m pegasus` prefers the package in its working directory."""
    folder, archive = Path("release").absolute(), Path("release.zip").absolute()
    if not folder.exists():
        subprocess.run(["git", "-C", _BENCHMARKS.parent, "archive", RELEASE, "--output", archive], check=True)
        shutil.unpack_archive(archive, folder)
    return folder


def over_release(words: Sequence[str], rounds: int) -> tuple[list[float], list[float]]:
    """For each round, the seconds of a whole command, and those divided by the release's for the same command."""
    pairs = [(command(*words)[0], command(*words, folder=release_folder())[0]) for _ in range(1 + rounds)]
    del pairs[0]  # it fills the caches
    return [ours for ours, _ in pairs], [ours / theirs for ours, theirs in pairs]


def released_world(example: str) -> Path:
    return release_folder() / "worlds" / example / "world.xml"


def ns_per_turn_in_release(world: Path, runs: int) -> float:
    script = f"import measuring, pegasus; print(measuring.ns_per_turn(pegasus.load({str(world)!r}), {runs}))"
    environment = os.environ | {"PYTHONPATH": str(_BENCHMARKS)}
    return float(subprocess.check_output([sys.executable, "-c", script], cwd=release_folder(), env=environment))

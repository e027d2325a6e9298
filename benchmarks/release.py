"""Runs the last release side by side with this checkout, so that a noisy machine slows both alike."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from measuring import command

RELEASE = "d2b6f82"
_CHECKOUT = Path(__file__).absolute().parents[1]


def release_folder() -> Path:
    """The release's files, taken from git. `python -m pegasus` prefers the package in its working directory."""
    folder, archive = Path("release").absolute(), Path("release.zip").absolute()
    if not folder.exists():
        subprocess.run(["git", "-C", _CHECKOUT, "archive", RELEASE, "--output", archive], check=True)
        shutil.unpack_archive(archive, folder)
    return folder


def over_release(words: Sequence[str], rounds: int) -> tuple[list[float], list[float]]:
    """For each round, the seconds of a whole command, and those divided by the release's for the same command."""
    pairs = [(command(*words)[0], command(*words, folder=release_folder())[0]) for _ in range(1 + rounds)]
    del pairs[0]  # it fills the caches
    return [ours for ours, _ in pairs], [ours / theirs for ours, theirs in pairs]

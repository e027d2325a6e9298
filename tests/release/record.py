"""Records a release: its public surface, its examples, and their figures. At the release's commit, run:

    cd tests && python -m release.record format-2

test_releases.py holds every later commit to every folder made in this way, so a record is never edited or made again.
First add what the release newly offers to the lists in python_surface.py and command_surface.py; new names, arguments,
flags and keys are found without that.
"""

import json
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from release import command_surface, python_surface
from release.figures import figures
from support import ROOT

HERE = Path(__file__).resolve().parent
# Each yields pairs of a subject and its traits. Later code may add subjects and traits, but may not lose any.
SURFACE = {
    "names": python_surface.names,
    "objects": python_surface.objects,
    "strategies": python_surface.strategies,
    "flags": command_surface.flags,
    "outputs": command_surface.outputs,
}


def describe(part):
    """Writes into the working folder, which should be empty."""
    described = {}
    for subject, traits in SURFACE[part]():
        described[subject] = list(dict.fromkeys(described.get(subject, []) + traits))
    return described


def record(release):
    shutil.copytree(ROOT / "worlds", release / "worlds")  # fails if this release has a record already
    for part in SURFACE:
        with TemporaryDirectory() as empty, chdir(empty):
            _write(release / "surface" / f"{part}.json", describe(part))
    for world in sorted(release.glob("worlds/*/world.xml")):
        _write(release / "figures" / f"{world.parent.name}.json", dict(figures(world)))


def _write(path, entries):
    """One entry to a line, to be read and searched."""
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items()]
    path.parent.mkdir(exist_ok=True)
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    record(HERE / sys.argv[1])

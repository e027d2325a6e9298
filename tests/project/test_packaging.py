import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support import EXAMPLES, ROOT
from support.commands import process

import pegasus


@pytest.mark.slow
def test_the_wheel_holds_every_file_and_finds_its_examples():
    for folder in ("pegasus", "worlds"):
        shutil.copytree(ROOT / folder, Path("source", folder), ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("setup.cfg", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, "source")
    build = "from setuptools.build_meta import build_wheel; build_wheel('../dist')"
    subprocess.run([sys.executable, "-c", build], cwd="source", check=True, capture_output=True)
    with zipfile.ZipFile(next(Path("dist").glob("*.whl"))) as wheel:
        files = {path.relative_to(ROOT).as_posix() for path in ROOT.glob("pegasus/**/*.*") if path.suffix != ".pyc"}
        assert files <= set(wheel.namelist())
        wheel.extractall("installed")

    examples = " ".join(f"example:{name}" for name in EXAMPLES)
    said, _ = process(f"validate {examples}", PYTHONPATH="installed")
    assert said == "No load errors. 1 open question.\nAccepted by allow: soft-lock.\n"
    shutil.rmtree("installed/pegasus/examples/paper")
    assert "no example 'paper'" in process("validate example:paper", 2, PYTHONPATH="installed")[1]


def test_every_public_name_is_there():
    assert [getattr(pegasus, name).__name__ for name in pegasus.__all__] == pegasus.__all__

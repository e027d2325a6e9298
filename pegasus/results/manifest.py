"""`manifest.json`: how a result was made, and which files are its own."""

import hashlib
import json
from dataclasses import MISSING, asdict, dataclass, fields
from pathlib import Path, PureWindowsPath

from pegasus.errors import PegasusError
from pegasus.saving import replace_file
from pegasus.version import FORMAT

MANIFEST = "manifest.json"


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format: int = FORMAT
    pegasus: str
    id: str  # tells this result from a later one in the same folder
    complete: bool = True
    file: str
    scenario: str
    overrides: list[str]
    plugins: list[str]
    plugins_sha256: list[str] | None = None
    plugins_fingerprint: str | None = None  # a hash of the plugins' code and of the values that it read
    world_sha256: str
    policy_digest: str | None = None  # set when the expert played
    seed: int
    runs: int
    precision: float | None = None  # set when `--precision` decided the number of runs
    recorded: int
    over_budget: bool = False  # whether the budget, and not `--record`, ended the recording
    brief: int | None = None  # how many runs summary.txt shows, if not all the recorded ones
    detail: int
    examples: dict[str, int]  # the first run with each outcome
    files: list[str]

    def parts(self, folder: Path, table: str) -> list[Path]:
        """The Parquet files of one table."""
        return [folder / file for file in self.files if file.startswith(f"{table}/")]

    def write(self, path: Path, via: Path | None = None) -> None:
        """Replaces the file whole or not at all. It is first written in the folder `via`, or else beside it."""
        replace_file(path, (json.dumps(asdict(self), indent=1) + "\n").encode(), via)


def world_digest(xml: bytes) -> str:
    """The hash of a world file. Line ends do not count, since Git may change them."""
    return hashlib.sha256(xml.replace(b"\r\n", b"\n")).hexdigest()


def is_result(folder: Path) -> bool:
    """Whether Pegasus wrote the folder's manifest; other tools use that file name too."""
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(stored, dict) and {"format", "pegasus", "files"} <= stored.keys()


def read_manifest(folder: Path) -> Manifest:
    if not is_result(folder):
        cause = f"it has no readable {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise PegasusError(f"{folder}: not a Pegasus result: {cause}")
    stored = json.loads((folder / MANIFEST).read_bytes())
    if stored["format"] != FORMAT:
        message = f"this result has format {stored['format']} and this version reads up to {FORMAT}: upgrade Pegasus"
        raise PegasusError(f"{folder}: {message}")
    if missing := [field.name for field in fields(Manifest) if field.name not in stored and field.default is MISSING]:
        raise PegasusError(f"{folder / MANIFEST}: damaged: it has no '{missing[0]}'")
    # Replacing a result removes the files that it lists, so none of them may lie outside it.
    if not isinstance(stored["files"], list) or not all(map(_stays_inside, stored["files"])):
        raise PegasusError(f"{folder / MANIFEST}: damaged: it lists files outside its folder")
    return Manifest(**{field.name: stored.get(field.name, field.default) for field in fields(Manifest)})


def _stays_inside(file: object) -> bool:
    return isinstance(file, str) and not (PureWindowsPath(file).anchor or ".." in PureWindowsPath(file).parts)

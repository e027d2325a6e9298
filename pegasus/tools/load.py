"""`load` and `validate`.

Finds the worlds that a user means: a file, every world below a folder, or `example:NAME`.
"""

import difflib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pegasus.errors import PegasusError, Problem, WorldError
from pegasus.results.manifest import is_result
from pegasus.strategies.registry import vocabulary
from pegasus.tools.result import PathLike
from pegasus.world import load as loading
from pegasus.world import xml
from pegasus.world.model import BASE, Origin, World
from pegasus.world.names import key, suggest
from pegasus.world.schema import LIBRARIES

EXAMPLE = "example:"
_PACKAGE = Path(__file__).parents[1]

Overrides = str | Iterable[str] | Mapping[str, object]


def load(source: PathLike, *, scenario: str = BASE, overrides: Overrides = ()) -> World:
    """Reads a world file or `"example:NAME"`, applies a scenario, and then the overrides.

    Overrides are written as for `--set` (`["goblin.attack+=1"]`), or map paths to new values.
    Raises `WorldError` with every mistake at once.
    """
    source = os.fspath(source)
    path = file_of(source)
    origin = Origin(str(path) if is_folder(source) else source, scenario, as_texts(overrides))
    return loading.load(path, origin, vocabulary())


def as_texts(overrides: Overrides) -> tuple[str, ...]:
    if isinstance(overrides, Mapping):
        return tuple(f"{path}={value}" for path, value in overrides.items())
    return (overrides,) if isinstance(overrides, str) else tuple(overrides)


def example(name: str) -> Path:
    """The folder of an example world."""
    # A wheel carries the checkout's worlds/ as pegasus/examples/.
    home = _PACKAGE / "examples" if (_PACKAGE / "examples").is_dir() else _PACKAGE.parent / "worlds"
    examples = {path.parent.name: path.parent for path in sorted(home.glob("*/world.xml"))}
    wanted = key(name).removeprefix(EXAMPLE)
    if wanted not in examples:
        raise WorldError([Problem(name, None, "no-file", f"there is no example '{wanted}'{suggest(wanted, examples)}")])
    return examples[wanted]


def file_of(source: str) -> Path:
    """The one world file that `source` names."""
    if source.lower().startswith(EXAMPLE):
        return example(source) / "world.xml"
    if not is_folder(source):
        return Path(source)
    first, *others = worlds_in(source)
    if others:
        raise PegasusError(f"{source}: this folder holds {len(others) + 1} worlds; name one, such as {first}")
    return Path(first)


def is_folder(source: str) -> bool:
    return os.path.isdir(source)  # noqa: PTH112 - Path.is_dir raises on a name that is too long


def worlds_in(source: str) -> list[str]:
    if not is_folder(source):
        file_of(source)  # refuses an unknown example
        return [source]
    if is_result(Path(source)):
        cause = f"this is a result; for the world that it played, name {Path(source, 'world.xml')}"
    elif found := [str(path) for path in _worlds_below(Path(source))]:
        return found
    else:
        cause = "there is no <world> file in this folder or below it"
    raise WorldError([Problem(source, None, "no-file", cause)])


def _worlds_below(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir(), key=_level2_before_level10):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            if not (path.is_symlink() or is_result(path)):
                yield from _worlds_below(path)
        elif path.suffix.lower() == ".xml" and path.is_file() and _may_be_a_world(path):
            yield path


def _level2_before_level10(path: Path) -> tuple[str, str]:
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), key(path.name)), path.name


def _may_be_a_world(path: Path) -> bool:
    """A batch must not pass over a broken world in silence. It does pass over libraries, and other programs' XML."""
    tags = xml.outline(path)
    if not tags or difflib.get_close_matches(tags[0], ["world"], cutoff=0.75):
        return True
    root, *children = tags
    has_a_level = "place" in children and not {"party", "include"}.isdisjoint(children)
    return root not in LIBRARIES and (has_a_level or path.name.lower() == "world.xml")


def is_too_large(problems: Iterable[Problem]) -> bool:
    """Such a world is slow to refuse, and each of its scenarios would be refused alike."""
    return any(problem.code == "limit" for problem in problems)

"""`load` reads a world. The rest finds the files that a user means by a path, a folder or `example:NAME`."""

import difflib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pegasus.errors import PegasusError, Problem, WorldError
from pegasus.results.manifest import is_result
from pegasus.strategies.registry import vocabulary
from pegasus.tools import PathLike, as_list
from pegasus.world import xml
from pegasus.world.load import load as load_file
from pegasus.world.load import with_sample
from pegasus.world.model import BASE, Origin, World
from pegasus.world.names import key, suggest
from pegasus.world.outside import confined_to, why_forbidden
from pegasus.world.schema import LIBRARIES

_EXAMPLE = "example:"
_PACKAGE = Path(__file__).parents[1]

Overrides = str | Iterable[str] | Mapping[str, object]


def load(
    source: PathLike,
    *,
    scenario: str | None = BASE,
    overrides: Overrides = (),
    player: str | None = None,
    root: PathLike | None = None,
) -> World:
    """Reads a world, applies a scenario to it, and then the overrides.

    Args:
        source: A world's file, a folder that holds one world, or "example:NAME".
        scenario: The id of one of the world's scenarios. "base" or `None` is the world without one.
        overrides: Changes written as for `--set`, such as `["boss.life*=2"]`, or a mapping from paths to new values,
            such as `{"boss.life": 200}`.
        player: Who makes the party's choices: "script", "expert", "random" or a plugin. By default, the world says.
        root: A folder outside which no file is read. By default, a world may include any file.

    Returns:
        A `World`, which `run` and the other functions take in place of a path.

    Raises:
        WorldError: The world does not load. Its `problems` list every mistake.
        PegasusError: The folder holds several worlds.

    Example:
        >>> world = pegasus.load("example:paper", scenario="refined", overrides={"boss.life": 200})
        >>> world.name
        'Seven places'
    """
    source = os.fspath(source)
    with confined_to(root):
        path = file_of(source)
        file = str(path) if is_folder(source) else source
        changes = (*as_texts(overrides), *([f"settings.player={player}"] if player else []))
        return load_file(path, Origin(file, BASE if scenario is None else scenario, changes), vocabulary())


def open_world(world: World | PathLike, runs: int | None, seed: int | None) -> World:
    """Loads the world if it is a path, and gives it these runs and this seed."""
    return with_sample(world if isinstance(world, World) else load(world), runs, seed)


def as_texts(overrides: Overrides) -> tuple[str, ...]:
    """Each override as it would be written after `--set`."""
    if isinstance(overrides, Mapping):
        return tuple(f"{path}={value}" for path, value in overrides.items())
    return tuple(as_list(overrides))


def is_example(source: str) -> bool:
    return source.lower().startswith(_EXAMPLE)


def example_folder(name: str) -> Path:
    # A wheel carries the checkout's worlds/ as pegasus/examples/.
    home = _PACKAGE / "examples" if (_PACKAGE / "examples").is_dir() else _PACKAGE.parent / "worlds"
    examples = {path.parent.name: path.parent for path in sorted(home.glob("*/world.xml"))}
    wanted = key(name).removeprefix(_EXAMPLE)
    if wanted not in examples:
        raise WorldError([Problem(name, None, "no-file", f"there is no example '{wanted}'{suggest(wanted, examples)}")])
    return examples[wanted]


def file_of(source: str) -> Path:
    """The one world file that `source` names."""
    if is_example(source):
        return example_folder(source) / "world.xml"
    if not is_folder(source):
        return Path(source)
    first, *others = worlds_in(source)
    if others:
        raise PegasusError(f"{source}: this folder holds {len(others) + 1} worlds; name one, such as {first}")
    return Path(first)


def is_folder(source: str) -> bool:
    return os.path.isdir(source)  # noqa: PTH112 - Path.is_dir raises on a name that is too long


def worlds_in(source: str) -> list[str]:
    """Every world in or below a folder, in the order of their names. A file or an example stands for itself."""
    if not is_folder(source):
        file_of(source)  # refuses an unknown example
        return [source]
    if forbidden := why_forbidden(Path(source)):
        raise WorldError([Problem(source, None, "outside-root", f"cannot read this folder: {forbidden}")])
    if is_result(Path(source)):
        cause = f"this is a result; for the world that it played, name {Path(source, 'world.xml')}"
    elif found := [str(path) for path in _worlds_below(Path(source))]:
        return found
    else:
        cause = "there is no <world> file in this folder or below it"
    raise WorldError([Problem(source, None, "no-file", cause)])


def identity_of(source: str) -> Path:
    """What is the same for each way to name one world. A link to a world is another: its includes lie beside it."""
    file = file_of(source)
    return Path(os.path.realpath(file.parent), file.name)


def _worlds_below(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir(), key=_natural_order):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            if not (path.is_symlink() or is_result(path)):
                yield from _worlds_below(path)
        elif path.suffix.lower() == ".xml" and path.is_file() and _may_be_a_world(path):
            yield path


def _natural_order(path: Path) -> tuple[str, str]:
    """A sort key that puts `level2` before `level10`."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), key(path.name)), path.name


def _may_be_a_world(path: Path) -> bool:
    """Tells worlds from libraries and other programs' XML. A broken world counts, so that a batch reports it."""
    tags = xml.outline(path)
    if not tags or difflib.get_close_matches(tags[0], ["world"], cutoff=0.75):
        return True
    root, *children = tags
    has_a_level = "place" in children and not {"party", "include"}.isdisjoint(children)
    return root not in LIBRARIES and (has_a_level or path.name.lower() == "world.xml")


def is_too_large(problems: Iterable[Problem]) -> bool:
    """Whether a world broke a size limit. Finding that is slow, so its scenarios, which would too, are not tried."""
    return any(problem.code == "limit" for problem in problems)

"""`tune --write`: puts a design into the files that define its values."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from pegasus.errors import PegasusError, WorldError
from pegasus.strategies.registry import vocabulary
from pegasus.tools.study.vary import setting, worked_out
from pegasus.tools.tune.design import Turned
from pegasus.world import load, overrides, paths
from pegasus.world.edit import Edit, edited, walk
from pegasus.world.model import BASE, World
from pegasus.world.names import key
from pegasus.world.nodes import Node
from pegasus.world.problems import Problems


def check(world: World, design: Sequence[Turned]) -> None:
    """Raises the reason, if this design could not be written."""
    if world.origin.overrides:
        raise PegasusError("--write: the design holds only together with --set, which the files lack; put it in them")
    _contents(world, _edits(world, design)[0])


def write(world: World, design: Sequence[Turned]) -> tuple[str, ...]:
    """Changes every file or none. Returns a line for each value changed."""
    current = _reloaded(world)  # its lines may have moved
    if current is None or _texts(current.document) != _texts(world.document):
        raise PegasusError("--write: the world's files have changed since they were read")
    edits, wanted = _edits(current, [turned for turned in design if turned.changed])
    new = _contents(current, edits)
    old = {file: file.read_bytes() for file in new}
    done: list[Path] = []
    try:
        for file, content in new.items():
            _replace(file, content)
            done.append(file)
        after = _reloaded(world)
        if after is None or _texts(after.document) != _texts(wanted):
            raise PegasusError("--write: the edited files would not give the tuned world, so they are as they were")
    except BaseException:
        for file in done:
            _replace(file, old[file])
        raise
    return tuple(f"{edit.source}: {path} = {edit.text}" for path, edit in edits.items())


def _edits(world: World, design: Sequence[Turned]) -> tuple[dict[str, Edit], Node]:
    """The edits by path, and the document that they should give. They are whatever the overrides change in it."""
    document, problems = world.document.copy(), Problems()
    overrides.apply(
        document, [it for turned in design for it in overrides.override(turned.override, problems)], problems
    )
    if problems:
        raise problems.error()
    named = {(it.node, it.name): it.path for turned in design for it in paths.resolve(world.document, turned.path)}
    edits = {}
    for node, tuned in zip(walk(world.document), walk(document), strict=True):
        for after, name in pairwise(["id", *tuned.values]):
            if (value := tuned.values[name]) != node.values.get(name):
                tuned.values[name] = replace(value, text=worked_out(value.text))
                if tuned.text(name) != node.text(name):
                    path = named.get((node, name), f"{node.tag}.{node.text('id')}.{name}")
                    edits[path] = _in_scenario(world, path, Edit(node, name, tuned.text(name), after))
    return edits, document


def _contents(world: World, edits: dict[str, Edit]) -> dict[Path, bytes]:
    by_file: dict[Path, list[Edit]] = {}
    for edit in edits.values():
        by_file.setdefault(Path(edit.source.file), []).append(edit)
    for file in by_file:
        if not (os.access(file, os.W_OK) and os.access(file.resolve().parent, os.W_OK)):
            raise PegasusError(f"--write: {file} or its folder is read-only")
    return {file: edited(file, world.document, its) for file, its in by_file.items()}


def _in_scenario(world: World, path: str, edit: Edit) -> Edit:
    """Under a scenario only its own values are edited, since any other would change the base world too."""
    name = world.origin.scenario
    if name == BASE:
        return edit
    [scenario] = (node for node in world.document.all("scenario") if key(node.text("id")) == key(name))
    for child in reversed(scenario.children):
        if child.tag == "settings":
            if edit.node.tag == "settings" and edit.name in child.values:
                return edit._replace(node=child)
            continue
        slots = [(slot.node, slot.name) for slot in paths.resolve(world.document, child.text("path"))]
        if (edit.node, edit.name) in slots:
            if len(slots) == 1 and "value" in child.values:
                return edit._replace(node=child, name="value")
            break
    fix = f'end it with <set path="{path}" value="{worked_out(edit.node.text(edit.name)) or edit.text}"/>'
    raise PegasusError(f"{scenario.source}: --write: the scenario '{name}' has no value of its own to edit; {fix}")


def _reloaded(world: World) -> World | None:
    with suppress(WorldError):
        return load.load(Path(world.source.file), world.origin, vocabulary())
    return None


def _texts(node: Node) -> object:
    children = [_texts(child) for child in node.children if child.tag != "scenario"]
    return node.tag, {name: setting(value.text) for name, value in node.values.items()}, children


def _replace(file: Path, content: bytes) -> None:
    """In one step, keeping the file's permissions and any link that leads to it."""
    file = file.resolve()
    with tempfile.TemporaryDirectory(prefix=".pegasus-", dir=file.parent) as folder:
        new = Path(folder, file.name)
        new.write_bytes(content)
        shutil.copymode(file, new)
        new.replace(file)

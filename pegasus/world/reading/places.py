"""Places, with their foes, loot and locks."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from pegasus.world.formula.scope import COUNT
from pegasus.world.formula.tree import Number
from pegasus.world.model import Counted, Foes, Place
from pegasus.world.nodes import Node
from pegasus.world.reading.characters import read_teams
from pegasus.world.reading.exits import read_exits, read_lock
from pegasus.world.reading.reader import Reader, name_of


def read_places(reader: Reader) -> dict[str, Place]:
    teams, exits = read_teams(reader), read_exits(reader)
    return {
        key: Place(
            id=node.text("id"),
            name=name_of(node),
            foes=tuple(_foes(reader, node, teams)),
            loot=reader.counted(node.all("loot"), "item", COUNT),
            exits=exits[key],
            lock=read_lock(reader, node),
        )
        for key, node in reader.definitions["place"].items()
    }


def _foes(reader: Reader, place: Node, teams: Mapping[str, tuple[Counted, ...]]) -> Iterator[Foes]:
    for node in place.all("foe"):
        ref, team, count = node.get("ref"), node.get("team"), reader.formula(node["count"], COUNT)
        if bool(ref) == bool(team):
            reader.problems.add(node.source, "missing-attribute", '<foe> needs either ref="..." or team="..."')
        elif ref and (key := reader.reference(ref, "character")):
            yield Foes(key, (Counted(key, replace(count, term=Number(1))),), count)
        elif team and (key := reader.reference(team, "team")):
            yield Foes(key, teams[key], count)

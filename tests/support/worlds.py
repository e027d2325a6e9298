"""Writes small worlds into the working directory, plays them, and reads what happened."""

import math
from pathlib import Path
from types import SimpleNamespace
from xml.sax.saxutils import quoteattr

import pytest

import pegasus
from pegasus.runner.chunks import Chunk, Simulator

ADA = '<character id="ada" life="10" attack="1"/><party><member ref="ada"/></party>'
ARENA = '<place id="arena"/>'


def tag(name_, *children, **values):
    written = "".join(f" {name}={quoteattr(str(value))}" for name, value in values.items() if value is not None)
    return f"<{name_}{written}>{''.join(children)}</{name_}>"


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def world(*content, file="level.xml", start=None, goal=None, **settings):
    """The nth piece of content stands on line n + 1."""
    lines = "".join(f"\n{line}" for line in (*content, tag("settings", **settings)))
    return write(file, tag("world", lines, start=start, goal=goal))


def battle(heroes, foes, *content, **settings):
    """One place. `heroes` and `foes` map ids to the characters' values."""
    return world(
        *(tag("character", id=id, **values) for id, values in (heroes | foes).items()),
        tag("party", *(tag("member", ref=id) for id in heroes)),
        tag("place", *(tag("foe", ref=id) for id in foes), id="arena"),
        *content,
        **settings,
    )


def places(**exits):
    """`places(a="b c", b="", c="")`, in file order."""
    return "".join(tag("place", *(tag("exit", to=to) for to in ways.split()), id=id) for id, ways in exits.items())


def events(source, *kinds, run=1):
    replay = source if isinstance(source, pegasus.Replay) else pegasus.replay(source, run)
    assert replay.error is None
    return [SimpleNamespace(**event) for event in replay.to_json()["events"] if not kinds or event["event"] in kinds]


def actors(source, run=1):
    return " ".join(event.actor for event in events(source, "damage", "wait", run=run))


def route(source, run=1):
    return " ".join(event.place for event in events(source, "enter", run=run))


def play(source, runs=1, **options):
    return pegasus.run(source, runs=runs, reports=False, **options)


def figures(source, *metrics):
    """The figures of the first run."""
    result = play(source)
    return tuple(result[metric].value for metric in metrics)


def about(share, runs):
    """A share within four standard errors."""
    return pytest.approx(share, abs=4 * math.sqrt(share * (1 - share) / runs))


def problems(source, **options):
    with pytest.raises(pegasus.WorldError) as raised:
        pegasus.load(source, **options)
    return raised.value.problems


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and ".pegasus" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def both_ways(source, runs=40):
    """The script's tallies when it goes straight to each choice, and when it has every option listed."""
    level = pegasus.load(source)
    return [Simulator(level, lists_options).play(Chunk(1, runs)).tallies for lists_options in (False, True)]

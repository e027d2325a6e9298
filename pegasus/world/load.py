"""From a file to a `World`."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pegasus.world import document as documents
from pegasus.world import limits, overrides, xml
from pegasus.world.document import check_written_out
from pegasus.world.formula.scope import END
from pegasus.world.formula.tree import Call, Number
from pegasus.world.model import BASE, Metric, Origin, World
from pegasus.world.names import key, keyword
from pegasus.world.nodes import Node, Value
from pegasus.world.overrides import apply, override
from pegasus.world.problems import Problems, Source
from pegasus.world.readers.characters import check_attributes, check_carried, read_characters, read_party
from pegasus.world.readers.effects import read_actions, read_items, read_statuses, read_triggers
from pegasus.world.readers.places import read_places
from pegasus.world.readers.reader import Reader, Strategies, name_of, words
from pegasus.world.readers.settings import read_metrics, read_settings

SEARCH = "--find formula"  # no id looks like this
_UNPLAYED = ("scenario", "expect")


@contextmanager
def _collecting_no_garbage() -> Iterator[None]:
    """Nearly all that loading makes is kept, and Python's searches of it would take a third of a large world's time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collecting_no_garbage()
def load(path: Path, origin: Origin, strategies: Strategies | None) -> World:
    """Raises `WorldError` with every mistake that can be found."""
    problems = Problems()
    document = documents.read(path, problems)
    if document is None:
        raise problems.error()
    scenarios = {key(node.text("id")): node.text("id") for node in document.all("scenario")}
    if key(origin.scenario) == BASE:  # and not again for each scenario, which would take quadratic time
        overrides.try_scenarios(document, problems)
    edits = overrides.scenario(document, origin.scenario, problems)
    edits += [change for text in origin.overrides for change in overrides.override(text, problems)]
    overrides.apply(document, edits, problems)

    if not name_of(document):
        document.values["name"] = Value("name", xml.as_xml_text(short_name(path)), document.source)
    origin = Origin(origin.file, scenarios.get(key(origin.scenario), BASE), origin.overrides)
    world = _build(document, origin, tuple(scenarios.values()), strategies, problems)
    if problems:
        raise problems.error()
    return world


def with_overrides(world: World, overrides: Sequence[str], strategies: Strategies) -> World:
    """The same world after more of `--set`, without reading its files again. It keeps its runs and seed."""
    problems, document = Problems(), world.document.copy()
    apply(document, [change for text in overrides for change in override(text, problems)], problems)
    origin = replace(world.origin, overrides=(*world.origin.overrides, *overrides))
    variant = _build(document, origin, world.scenarios, strategies, problems)
    if problems:
        raise problems.error()
    return replace(variant, settings=replace(variant.settings, runs=world.settings.runs, seed=world.settings.seed))


def with_search(world: World, formula: str) -> World:
    """The same world with the metric `SEARCH`, which is 1 in the runs at whose end the formula holds."""
    problems, source = Problems(), Source("--find")
    test = Reader(world.document, None, problems).formula(Value("formula", formula, source), END, condition=True)
    if problems:
        raise problems.error()
    holds = replace(test, term=Call("!=", (test, Number(0))))
    return replace(world, metrics=world.metrics | {SEARCH: Metric(SEARCH, SEARCH, holds, None, None, None, True)})


def scenarios_in(path: Path) -> list[str]:
    """Their ids, even if the world does not load."""
    document = documents.read(path, Problems())
    return [node.text("id") for node in document.all("scenario")] if document else []


def files_of(path: Path) -> list[Path]:
    """Every file that loading tries to read, even if the world does not load."""
    documents.read(path, problems := Problems())
    return problems.opened


def with_sample(world: World, runs: int | None, seed: int | None) -> World:
    """The same world with another number of runs or another seed, as `--runs` and `--seed` ask."""
    settings, origin = world.settings, world.origin
    if runs is not None:
        settings = replace(settings, runs=limits.whole("runs", runs, 1, limits.RUNS))
    if seed is not None:
        settings = replace(settings, seed=limits.whole("seed", seed, 0, limits.SEED))
        origin = replace(origin, seed=settings.seed)
    return replace(world, settings=settings, origin=origin)


def as_played(world: World) -> bytes:
    """One file that gives the same runs by itself.

    It has no scenarios, which would apply twice, no expectations, which name them, and no `output`, which would write
    over the result that holds it.
    """
    document = world.document
    settings, *content = document.children
    values = {name: value for name, value in settings.values.items() if name != "output"}
    for name, number in ("runs", world.settings.runs), ("seed", world.settings.seed):
        values[name] = Value(name, str(number), settings.source)
    content = [Node("settings", settings.source, values), *(node for node in content if node.tag not in _UNPLAYED)]
    return xml.write(Node("world", document.source, document.values, content))


def short_name(path: Path) -> str:
    """The file's stem, or its folder's name when the file is world.xml."""
    return (path.resolve().parent.name or path.stem) if path.name.lower() == "world.xml" else path.stem


def _build(
    document: Node, origin: Origin, scenarios: Sequence[str], strategies: Strategies | None, found: Problems
) -> World:
    if origin.scenario != BASE or origin.overrides:  # they may have changed a `like` or a team
        check_written_out(document, found)
    reader = Reader(document, strategies, found)
    check_attributes(reader)
    party, attributes = read_party(reader, document), reader.attributes
    if len(party) * len(reader.definitions["place"]) * len(attributes.ids) > limits.PLACE_METRICS:
        cause = f"places times party members times attributes may be at most {limits.PLACE_METRICS:,}"
        found.add(document.source, "limit", cause)
    start, goals = _ends(reader, document)
    settings, items, places = read_settings(reader, document), read_items(reader), read_places(reader)
    foes = {member.ref for place in places.values() for entry in place.foes for member in entry.members}
    check_carried(reader, foes, items)
    return World(
        name=name_of(document),
        scenarios=tuple(scenarios),
        origin=origin,
        source=document.source,
        document=document,
        settings=settings,
        attributes=attributes.ids,
        live=frozenset(attribute.id for attribute in attributes if attribute.live),
        shared=frozenset(attribute.id for attribute in attributes if attribute.shared),
        characters=read_characters(reader, {hero.character for hero in party}),
        party=party,
        items=items,
        actions=read_actions(reader, settings, document.source),
        statuses=read_statuses(reader),
        triggers=read_triggers(reader, document),
        metrics=read_metrics(reader),
        places=places,
        start=start,
        goals=goals,
        allowed=tuple(map(keyword, words(document["allow"]))) if document.get("allow") else (),
        strategies={named: known.file for named, known in reader.chosen.items()},
    )


def _ends(reader: Reader, document: Node) -> tuple[str, frozenset[str]]:
    places = list(reader.definitions["place"])
    if not places and not reader.problems.unread:
        reader.problems.add(document.source, "no-place", 'the world needs a <place id="..."/>')
    start, goal = document.get("start"), document.get("goal")
    if goal and not words(goal):
        reader.refuse(goal, "bad-value", "name a place, or leave goal out to mean the last one")
    first = reader.reference(start, "place") if start else next(iter(places), None)
    return first or "", frozenset(reader.references(goal, "place") if goal else places[-1:])

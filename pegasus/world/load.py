"""Loads a world: reads its document, applies a scenario and overrides, and builds the model.

The `with_...` functions make a variant of a loaded world without reading its files again, unless it needs more of a
game than was imported.
"""

import gc
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pegasus.world import limits, overrides, xml
from pegasus.world.document import check_size, outline, read_document
from pegasus.world.formula.scope import END
from pegasus.world.formula.tree import Call, Number
from pegasus.world.model import BASE, Expect, Metric, Origin, World
from pegasus.world.names import key, keyword
from pegasus.world.nodes import Node, Value
from pegasus.world.outside import Secrets
from pegasus.world.problems import Problems, Source
from pegasus.world.readers.bounds import read_bounds
from pegasus.world.readers.characters import check_attributes, check_carried, read_characters, read_party
from pegasus.world.readers.effects import read_actions, read_items, read_statuses, read_triggers
from pegasus.world.readers.places import read_places
from pegasus.world.readers.reader import Reader, Strategies, name_of, words
from pegasus.world.readers.resists import check_damage_types
from pegasus.world.readers.settings import check_aim, is_condition, read_metrics, read_settings, written_settings

SEARCH_METRIC = "--find formula"  # the key of the metric that `with_search` adds; no id can clash
AIM_METRIC = "the aim"  # the same, for `with_aim`
_NOT_STORED = ("scenario", "expect")


@contextmanager
def _garbage_collection_paused() -> Iterator[None]:
    """Nearly all that loading makes is kept, so searching it for garbage would waste a third of a large load."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_garbage_collection_paused()
def load(path: Path, origin: Origin, strategies: Strategies | None) -> World:
    """Raises `WorldError` with every mistake that can be found. Without `strategies`, their names go unchecked."""
    problems = Problems()
    document = read_document(path, problems, origin.overrides)
    if document is None:
        raise problems.error()
    scenarios = {key(node.text("id")): node.text("id") for node in document.all("scenario")}
    # Only the base world checks every scenario. If each scenario did, loading them all would take quadratic time.
    if key(origin.scenario) == BASE:
        overrides.check_scenarios(document, problems)
    changes = overrides.of_scenario(document, origin.scenario, problems)
    changes += [change for text in origin.overrides for change in overrides.parse_override(text, problems)]
    overrides.apply(document, changes, problems)

    if not name_of(document):
        document.values["name"] = Value("name", xml.as_xml_text(short_name(path)), document.source)
    origin = Origin(origin.file, scenarios.get(key(origin.scenario), BASE), origin.overrides)
    world = _build(document, origin, tuple(scenarios.values()), strategies, problems.secrets(), problems)
    if problems:
        raise problems.error(world.secrets)
    return world


def with_overrides(world: World, texts: Sequence[str], strategies: Strategies) -> World:
    """The same world with further overrides, written as for `--set`. It keeps its runs and seed."""
    problems, document = Problems(), world.document.copy()
    overrides.apply(
        document, [change for text in texts for change in overrides.parse_override(text, problems)], problems
    )
    origin = replace(world.origin, overrides=(*world.origin.overrides, *texts))
    if any(node.source.spot for node in document.children):
        from pegasus.world.importers.rpg_maker import needs_new_import

        if needs_new_import(document, texts):
            return _sampled_like(world, load(Path(world.source.file), origin, strategies))
    return _variant(world, document, origin, strategies, problems)


def with_scenario(world: World, name: str, strategies: Strategies) -> World:
    """The world with a scenario on top, as if its overrides had been written into its files."""
    problems, document = Problems(), world.document.copy()
    overrides.apply(document, overrides.of_scenario(document, name, problems), problems)
    spelt = next((id for id in world.scenarios if key(id) == key(name)), BASE)
    return _variant(world, document, replace(world.origin, scenario=spelt), strategies, problems)


def without_definitions(world: World, unused: Container[Node], strategies: Strategies) -> World:
    """The world without these definitions or children of theirs, which nothing else may name. It is quicker to vary."""
    kept = (node for node in world.document.children if node not in unused)
    content = [replace(node, children=[it for it in node.children if it not in unused]) for node in kept]
    document = replace(world.document, children=content)
    return _variant(world, document, world.origin, strategies, Problems())


def _variant(world: World, document: Node, origin: Origin, strategies: Strategies, problems: Problems) -> World:
    variant = _build(document, origin, world.scenarios, strategies, world.secrets, problems)
    if problems:
        raise problems.error(world.secrets)
    return _sampled_like(world, variant)


def _sampled_like(world: World, variant: World) -> World:
    settings = replace(variant.settings, runs=world.settings.runs, seed=world.settings.seed)
    return replace(variant, settings=settings, base_policy=world.policy or world.base_policy)


def with_sample(world: World, runs: int | None, seed: int | None) -> World:
    """The same world with another number of runs or another seed, as `--runs` and `--seed` ask."""
    settings, origin = world.settings, world.origin
    if runs is not None:
        settings = replace(settings, runs=limits.require_whole("runs", runs, 1, limits.RUNS))
    if seed is not None:
        settings = replace(settings, seed=limits.require_whole("seed", seed, 0, limits.SEED))
        origin = replace(origin, seed=settings.seed)
    return replace(world, settings=settings, origin=origin)


def with_search(world: World, formula: str) -> World:
    """The same world with one more metric, which is 1 in the runs at whose end the formula holds."""
    problems, source = Problems(), Source("--find")
    test = Reader(world.document, None, problems).formula(Value("formula", formula, source), END, condition=True)
    if problems:
        raise problems.error(world.secrets)
    holds = replace(test, term=Call("!=", (test, Number(0))))
    metric = Metric(SEARCH_METRIC, SEARCH_METRIC, holds, condition=None, at=None, quantile=None, is_share=True)
    return replace(world, metrics=world.metrics | {SEARCH_METRIC: metric})


def with_player(world: World, player: str, skill: float = 1.0) -> World:
    """The same world, played by a built-in player. Its document does not say so, so it cannot be stored as a result."""
    strategies = {named: file for named, file in world.strategies.items() if named[0] != "player"}
    changes = {"player": player} if player != world.settings.player else {}
    changes |= {"skill": f"{skill:g}"} if skill != world.settings.skill else {}
    outdated = tuple(f"settings.{name}=" for name in changes)
    kept = (override for override in world.origin.overrides if not override.startswith(outdated))
    overrides = (*kept, *(f"settings.{name}={value}" for name, value in changes.items()))
    return replace(
        world,
        settings=replace(world.settings, player=player, skill=skill),
        strategies=strategies | {("player", player): None},
        origin=replace(world.origin, overrides=overrides),
    )


def with_aim(world: World) -> World:
    """The same world with one more metric, which is its `aim`."""
    aim = world.settings.aim
    metric = Metric(AIM_METRIC, AIM_METRIC, aim, condition=None, at=None, quantile=None, is_share=is_condition(aim))
    return replace(world, metrics=world.metrics | {AIM_METRIC: metric})


def scenarios_in(path: Path) -> list[str]:
    """The ids of a world's scenarios, even if it does not load."""
    content, _ = outline(path)
    return [node.text("id") for node in content if node.tag == "scenario"][: limits.SCENARIOS.most]


def files_of(path: Path) -> list[Path]:
    """Every file that loading tries to read, even if the world does not load."""
    _, files = outline(path)
    return files


def standalone_xml(world: World, without: Sequence[str] = ()) -> bytes:
    """The world as one XML file that gives the same runs by itself, to store with a result.

    It leaves out the scenarios, which would apply twice, and the expectations, which name them. It also leaves out
    `output`, or playing this file would write over the result that holds it. `without` names other settings to omit.
    """
    document = world.document
    settings, *content = document.children
    values = dict(settings.values)
    for name, number in ("runs", world.settings.runs), ("seed", world.settings.seed):
        values[name] = Value(name, str(number), settings.source)
    values = {name: value for name, value in values.items() if name not in ("output", *without)}
    content = [Node("settings", settings.source, values), *(node for node in content if node.tag not in _NOT_STORED)]
    own = dict(document.values)
    if any(node.source.spot for node in content):  # in a file of its own, what an import offers would count as unused
        own["allow"] = Value("allow", f"{document.text('allow')} unused".strip(), document.source)
    return xml.write(Node("world", document.source, own, content))


def short_name(path: Path) -> str:
    """The file's stem, or its folder's name when the file is world.xml."""
    return (path.resolve().parent.name or path.stem) if path.name.lower() == "world.xml" else path.stem


def _build(
    document: Node,
    origin: Origin,
    scenarios: Sequence[str],
    strategies: Strategies | None,
    secrets: Secrets,
    problems: Problems,
) -> World:
    if origin.scenario != BASE or origin.overrides:  # an override may have changed a `like` or a team
        check_size(document, problems)
    reader = Reader(document, strategies, problems)
    check_attributes(reader)
    party, attributes = read_party(reader, document), reader.attributes
    if len(party) * len(reader.definitions["place"]) * len(attributes.ids) > limits.PLACE_METRICS:
        cause = f"places times party members times attributes may be at most {limits.PLACE_METRICS:,}"
        problems.add(document.source, "limit", cause)
    start, goals = _start_and_goals(reader, document)
    metrics = read_metrics(reader)
    settings, items, places = read_settings(reader, document, metrics), read_items(reader), read_places(reader)
    foes = {member.ref for place in places.values() for entry in place.foes for member in entry.members}
    foes |= {key(it.text("ref")) for it in document.walk() if it.tag == "summon"} & set(reader.definitions["character"])
    check_carried(reader, foes, items)
    check_damage_types(reader, document)
    characters = read_characters(reader, {hero.character for hero in party if not hero.joins})
    world = World(
        name=name_of(document),
        scenarios=tuple(scenarios),
        origin=origin,
        source=document.source,
        document=document,
        secrets=secrets,
        settings=settings,
        written_settings=written_settings(document),
        params=frozenset(reader.definitions["param"]),
        attributes=attributes.ids,
        attribute_names={attribute.id: attribute.label for attribute in attributes},
        live=frozenset(attribute.id for attribute in attributes if attribute.live),
        shared=frozenset(attribute.id for attribute in attributes if attribute.shared),
        secret_attributes=frozenset(attribute.id for attribute in attributes if attribute.secret),
        quiet_attributes=frozenset(attribute.id for attribute in attributes if attribute.quiet),
        bounds=read_bounds(reader, characters.values()),
        characters=characters,
        party=party,
        foes=frozenset(foes),
        items=items,
        actions=read_actions(reader, settings, document.source),
        statuses=read_statuses(reader),
        triggers=read_triggers(reader, document),
        metrics=metrics,
        expectations=tuple(
            Expect(node["metric"], node.get("min"), node.get("max"), node.get("scenario"), node.source)
            for node in document.all("expect")
        ),
        places=places,
        start=start,
        goals=goals,
        not_imported=tuple(it.source.problem(it.tag, it.text("note")) for it in document.all("not-imported")),
        allowed=tuple(map(keyword, words(document["allow"]))) if document.get("allow") else (),
        strategies={named: known.file for named, known in reader.used_strategies.items()},
    )
    check_aim(world, problems)
    return world


def _start_and_goals(reader: Reader, document: Node) -> tuple[str, frozenset[str]]:
    places = list(reader.definitions["place"])
    if not places and not reader.problems.unread:
        reader.problems.add(document.source, "no-place", 'the world needs a <place id="..."/>')
    start, goal = document.get("start"), document.get("goal")
    if goal and not words(goal):
        reader.refuse(goal, "bad-value", "name a place, or leave goal out to mean the last one")
    first = reader.reference(start, "place") if start else next(iter(places), None)
    return first or "", frozenset(reader.references(goal, "place") if goal else places[-1:])

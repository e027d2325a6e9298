"""Describes what `import pegasus` offers, as a list of traits for each name, argument, member and column."""

import inspect
import typing
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import pandas as pd
from release.shapes import DIVIDES_BY_ZERO, copy_sample, json_shape

import pegasus

# The members that docs/python.md and docs/plugins.md promise. The classes have others, which are free to change.
MEMBERS = {
    "World": "name scenarios",
    "Result": "__init__ __getitem__ metrics routes runs visits heroes events folder world to_json",
    "Estimate": "value low high",
    "Replay": "run outcome turns events error to_json __str__",
    "Comparison": "verdicts differences folder to_json __str__",
    "Sweep": "table folder to_json __str__",
    "Explanation": "knobs folder to_json __str__",
    "Tuning": "reached overrides scenario metrics folder to_json __str__",
    "Verdicts": "passed checks to_json to_junit to_markdown __bool__ __str__",
    "Broken": "file scenario error to_json",
    "Problem": "file line severity code message",
    "Strategy": "kind name scored description plugin",
    "WorldError": "problems",
    "RunError": "problem run replay",
}
LIST = "__len__ __getitem__ __iter__"
# Only a strategy gets hold of these. Those with a dot have no public name, and are found through that property.
STRATEGY_MEMBERS = {
    "Fighter": "life max_life attack defense agility has alive is_hero turns order __getattr__ __getitem__ __eq__",
    "Fighters": f"{LIST} random chance uniform score",
    "Exit": "to weight",
    "Exits": f"{LIST} random chance uniform unvisited towards_goal towards_unvisited towards",
    "Place": "visits is_goal has_foes order neighbours map party __eq__",
    "Place.neighbours": LIST,
    "Place.map": f"{LIST} place",
    "Place.party": f"{LIST} has",
    "Turn": "number last last_of foes_first initiative speed head_start clocks gauges ranks time",
    "Turn.clocks": "__getitem__ __setitem__",
    "Turn.gauges": "__getitem__ __setitem__",
    "Turn.ranks": "__getitem__ __setitem__",
}
ORDINARY_TYPES = (bool, int, float, str, tuple, list, dict, Path, Iterator, Exception, pd.DataFrame)


def names():
    """Every public name, with each function's arguments and each class's bases."""
    yield "pegasus.__version__", _types(type(pegasus.__version__))
    for name in pegasus.__all__:
        offered = getattr(pegasus, name)
        if inspect.isclass(offered):
            yield f"pegasus.{name}", _types(offered)
        else:
            yield from _arguments(f"pegasus.{name}", inspect.signature(offered).parameters.values())
    yield "pegasus.Estimate unpacks", [f"as {', '.join(pegasus.Estimate._fields)}"]


def strategies():
    """The built-in strategies, and what a plugin's strategy can use."""
    for strategy in pegasus.list_strategies():
        if not strategy.plugin:
            yield f"{strategy.kind} strategy {strategy.name}", ["scored" if strategy.scored else "not scored"]
    for path, members in STRATEGY_MEMBERS.items():
        name, _, through = path.partition(".")
        view = getattr(pegasus, name)
        if through:
            view = typing.get_type_hints(getattr(view, through).fget)["return"]
        for member in members.split():
            found = getattr(view, member, None)
            if inspect.isfunction(found):
                yield from _method(f"{path}.{member}", found)
            elif isinstance(found, property) or member in inspect.get_annotations(view):
                yield f"{path}.{member}", ["readable"] + ["writable"] * bool(getattr(found, "fset", None))


def objects():
    """What each function returns or raises on the sample world, with its members, frames and JSON."""
    copy_sample()
    for call, returned in _calls():
        yield call, _types(type(returned))
        name = type(returned).__name__
        for member in MEMBERS.get(name, "").split():
            with suppress(AttributeError):  # the test then names it, with all else that went
                yield from _member(f"{name}.{member}", getattr(returned, member))


def _calls():
    level = "level.xml"
    yield "load()", pegasus.load(level)
    yield "init()", pegasus.init("new")
    yield "run()", (result := pegasus.run(level, out="result", reports=False))
    yield "Result(folder)", pegasus.Result("result")
    yield "Result[metric]", result["victory"]
    yield "report()", pegasus.report(result, charts=False)
    yield "replay()", pegasus.replay(level, 1)
    yield "replay() cut short", pegasus.replay(pegasus.load(level, overrides=[DIVIDES_BY_ZERO]), 1)
    yield "compare()", pegasus.compare(level, out="compare")
    yield "sweep()", pegasus.sweep(level, {"snake.life": [10, 20]}, out="sweep")
    yield "explain()", pegasus.explain(level, out="explain")
    yield "tune()", pegasus.tune(level, {"victory": 0.9}, {"snake.life": "5..14"}, tolerance=0.1, out="tune")
    yield "check()", pegasus.check(level, max_runs=40)
    yield "validate()", (problems := pegasus.validate(level))
    yield "validate()[0]", problems[0]
    yield "load_plugin()", pegasus.load_plugin("first_in_line.py")
    yield "list_strategies()", (listed := pegasus.list_strategies())
    yield "list_strategies()[0]", next(strategy for strategy in listed if strategy.plugin)
    yield "run_batch()", (batch := pegasus.run_batch(level, "broken.xml", reports=False))
    yield "next(run_batch())", next(batch)
    yield "next(run_batch()) of a broken world", next(batch)
    with closing(pegasus.watch("broken.xml")) as saves:
        yield "watch()", saves
        yield "next(watch()) of a broken world", next(saves)
    yield "load() raises", _raised(pegasus.load, "broken.xml")
    yield "run() raises", _raised(pegasus.run, pegasus.load(level, overrides=[DIVIDES_BY_ZERO]))
    yield "replay() raises", _raised(pegasus.replay, level, find="stuck")


def _raised(function, *arguments, **options):
    try:
        function(*arguments, **options)
    except pegasus.PegasusError as error:
        return error
    return None


def _member(name, value):
    if inspect.ismethod(value):
        yield from _method(name, value.__func__)
        if name.endswith(".to_json"):
            yield from json_shape(f"{name}()", value())
    elif value is not None and not callable(value):  # a `__str__` that only `object` supplies does not count
        yield name, _types(type(value))
    if isinstance(value, pd.DataFrame):
        if any(value.index.names):
            yield f"{name}.index", [", ".join(value.index.names)]
        for column in value:
            filled = value[column].dropna()
            yield f"{name}[{column}]", [pd.api.types.infer_dtype(filled)] if len(filled) else []


def _types(cls):
    public = {name: getattr(pegasus, name) for name in pegasus.__all__}
    known = {each.__name__: each for each in ORDINARY_TYPES} | public
    return [name for name, each in known.items() if inspect.isclass(each) and issubclass(cls, each)]


def _method(name, function):
    _, *arguments = inspect.signature(function).parameters.values()
    if name.endswith("__") and not name.endswith("__init__"):  # Python calls it, so its arguments' names are private
        return [(name, [])]
    return _arguments(name, arguments)


def _arguments(name, arguments):
    named = [each for each in arguments if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    yield name, [f"requires only ({', '.join(each.name for each in named if each.default is each.empty)})"]
    for position, argument in enumerate(arguments, 1):
        # An argument's name counts only where a caller can write it.
        label, traits = {
            argument.POSITIONAL_ONLY: (position, [f"position {position}"]),
            argument.POSITIONAL_OR_KEYWORD: (argument.name, [f"position {position}", "by name"]),
            argument.VAR_POSITIONAL: ("*", [f"any number from position {position}"]),
            argument.KEYWORD_ONLY: (argument.name, ["by name"]),
            argument.VAR_KEYWORD: ("**", ["any other keyword"]),
        }[argument.kind]
        if argument.default is not argument.empty:
            traits.append(f"default {argument.default!r}")
        yield f"{name}({label})", traits

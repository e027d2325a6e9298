"""The design analysis of one world. docs/validation.md says what it proves, and what it assumes.

Loads and analyses each scenario of each world, for `validate`.
"""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from pegasus.errors import Problem, WorldError
from pegasus.reporting.charts import choice as charts
from pegasus.tools.load import Overrides, as_texts, file_of, is_too_large, load, worlds_in
from pegasus.tools.result import PathLike
from pegasus.tools.validate.battles import battle_faults
from pegasus.tools.validate.faults import CODES, UNDECIDED, lifeless_foes, percent_amounts, unused
from pegasus.tools.validate.graph import Atlas
from pegasus.tools.validate.routes import route_faults
from pegasus.world.load import scenarios_in
from pegasus.world.model import BASE, World
from pegasus.world.names import suggest


def validate(*worlds: PathLike, scenario: str | None = None, overrides: Overrides = ()) -> list[Problem]:
    """Every problem in these files and folders, under one scenario or, by default, under each.

    Its `severity` is "error" for a mistake, "warning" for a design fault, and "note" for a question left open.
    """

    return examine(worlds, scenario, as_texts(overrides)).problems


BUDGET = 400_000  # moves tried
GLANCE = 5_000  # the same, before a run
_SHOWN = 5
ERROR, WARNING, NOTE = "error", "warning", "note"


class Analysis(NamedTuple):
    problems: list[Problem]
    accepted: list[Problem]  # by the world's `allow`


def analyse(world: World, budget: int = BUDGET) -> Analysis:
    atlas, analysis = Atlas(world), Analysis([], [])
    faults, reached = route_faults(atlas, budget)
    faults += [*battle_faults(atlas, reached), *lifeless_foes(world), *percent_amounts(world)]
    if world.origin.scenario == BASE and not world.origin.overrides:  # a change may well leave something idle
        faults += unused(world)

    for code in (code for code in world.allowed if code not in CODES):
        message = f"{world.document['allow']}: there is no design fault '{code}'{suggest(code, CODES)}"
        analysis.problems.append(Problem(world.source.file, world.source.line, "bad-value", message, ERROR))
    for source, code, message in sorted(dict.fromkeys(faults), key=lambda it: (it.source.file, it.source.line or 0)):
        problem = replace(source.problem(code, message), severity=NOTE if code == UNDECIDED else WARNING)
        (analysis.accepted if code in CODES and code in world.allowed else analysis.problems).append(problem)
    return analysis


def described(problem: Problem) -> str:
    """With the code that `allow` takes."""
    if problem.severity == ERROR:
        return str(problem)
    return str(replace(problem, message=f"{problem.severity}: {problem.message} [{problem.code}]"))


def warnings_before_a_run(world: World) -> list[str]:
    """The first few faults that a glance can show."""
    found = [problem for problem in analyse(world, GLANCE).problems if problem.severity != NOTE]
    more = [f"{world.origin.file}: {len(found) - _SHOWN:,} more; pegasus validate lists them all"]
    return [*map(described, found[:_SHOWN]), *more * (len(found) > _SHOWN)]


def examine(worlds: Iterable[PathLike], scenario: str | None, overrides: tuple[str, ...]) -> Analysis:
    problems: list[Problem] = []
    accepted: list[Problem] = []
    for source in worlds:
        try:
            files = worlds_in(os.fspath(source))
        except WorldError as error:
            problems += error.problems
            continue
        for file in files:
            names = [scenario] if scenario else [BASE, *scenarios_in(file_of(file))]
            analyses = {}
            for name in names:
                analyses[name] = _examine(file, name, overrides)
                if name == BASE and is_too_large(analyses[name].problems):
                    break
            problems += _merged({name: analysis.problems for name, analysis in analyses.items()})
            accepted += _merged({name: analysis.accepted for name, analysis in analyses.items()})
    return Analysis(list(dict.fromkeys(problems)), list(dict.fromkeys(accepted)))


def _examine(file: str, scenario: str, overrides: tuple[str, ...]) -> Analysis:
    try:
        world = load(file, scenario=scenario, overrides=overrides)
    except WorldError as error:
        return Analysis(list(error.problems), [])
    problems, accepted = analyse(world)
    return Analysis([*charts.problems(world), *_mistaken_expectations(world), *problems], accepted)


def _mistaken_expectations(world: World) -> tuple[Problem, ...]:
    if world.document.all("expect"):
        from pegasus.tools.check.bands import expectations_of  # the metrics bring NumPy

        try:
            expectations_of(world)
        except WorldError as error:
            return error.problems
    return ()


def _merged(by_scenario: dict[str, list[Problem]]) -> list[Problem]:
    """Each once. A fault that the base world does not have names its scenarios."""
    scenarios: dict[Problem, list[str]] = {}
    for name, problems in by_scenario.items():
        for problem in problems:
            scenarios.setdefault(problem, []).append(name)
    return [
        problem
        if problem.severity == ERROR or BASE in names
        else replace(problem, message=f"in scenario{'s' * (len(names) > 1)} {', '.join(names)}, {problem.message}")
        for problem, names in scenarios.items()
    ]

"""`validate`: finds a world's load errors and design faults without playing it.

`graph.py` reduces the world to a map, `search.py` explores that, and `routes.py` reports its faults. `battles.py`
finds the battles that cannot be won, `figures.py` the numbers that cannot be meant, and `world/lint.py` the faults in
how the XML is written. docs/validation.md says what all this proves, and what it assumes.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from pegasus.errors import Problem, WorldError
from pegasus.reporting.charts import choice
from pegasus.tools import PathLike
from pegasus.tools.load import Overrides, as_texts, file_of, is_too_large, load, worlds_in
from pegasus.tools.validate.battles import battle_faults
from pegasus.tools.validate.figures import huge_numbers, life_faults
from pegasus.tools.validate.graph import MapGraph
from pegasus.tools.validate.routes import UNDECIDED, route_faults
from pegasus.world import lint
from pegasus.world.load import scenarios_in
from pegasus.world.model import BASE, World
from pegasus.world.outside import confined_to

ERROR, WARNING, NOTE = "error", "warning", "note"
FAULT_CODES = (
    "unreachable-place",
    "unreachable-goal",
    "locked-key",
    "missing-key",
    "soft-lock",
    "endless-battle",
    "unwinnable-battle",
    "unused",
    "lifeless-foe",
    "negative-life",
    "huge-number",
    "percent-amount",
    "unknown-type",
    "dice-pool",
    "not-imported",
)
# How many moves the search for routes may try.
_BUDGET = 400_000
_BUDGET_BEFORE_A_RUN = 5_000
_WARNINGS_BEFORE_A_RUN = 5


class Analysis(NamedTuple):
    problems: list[Problem]
    accepted: list[Problem]  # the faults that the world's `allow` lists


def validate(
    *worlds: PathLike, scenario: str | None = None, overrides: Overrides = (), root: PathLike | None = None
) -> list[Problem]:
    """Finds the errors and design faults in worlds, without playing them.

    Args:
        *worlds: World files, folders to search for worlds, or `"example:NAME"`.
        scenario: The one scenario to check. By default, the base world and each of its scenarios.
        overrides: Changes to make first: a list as for `--set`, or a mapping from paths to values.
        root: A folder outside which no file is read. By default, a world may include any file.

    Returns:
        Each `Problem`, even that a world does not load. Its `severity` is `"error"` for a mistake, `"warning"` for a
        design fault, and `"note"` for a question that was left open. Faults that a world's `allow` lists are left out.

    Example:
        >>> pegasus.validate("example:tutorial")
        []
        >>> problem, = pegasus.validate("example:tutorial", overrides={"ogre.defense": 99})
        >>> problem.code, problem.message
        ('unwinnable-battle', 'the battle in vault can never be won: no hero can hurt ogre')
    """
    with confined_to(root):
        return analyse_files(worlds, scenario, as_texts(overrides)).problems


def analyse_files(worlds: Iterable[PathLike], scenario: str | None, overrides: tuple[str, ...]) -> Analysis:
    """Loads and analyses every world in these files and folders, under one scenario or else under each."""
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
                analyses[name] = _load_and_analyse(file, name, overrides)
                if name == BASE and is_too_large(analyses[name].problems):
                    break
            problems += _merge_scenarios({name: analysis.problems for name, analysis in analyses.items()})
            accepted += _merge_scenarios({name: analysis.accepted for name, analysis in analyses.items()})
    return Analysis(list(dict.fromkeys(problems)), list(dict.fromkeys(accepted)))


def analyse(world: World, budget: int = _BUDGET) -> Analysis:
    """Finds the design faults of one loaded world, trying at most about `budget` moves."""
    graph = MapGraph(world)
    faults, reached = route_faults(graph, budget)
    faults += [*battle_faults(graph, reached), *life_faults(world), *huge_numbers(world), *lint.percent_amounts(world)]
    faults += [*lint.dice_pools(world), *world.not_imported]
    # A scenario or an override may well leave a definition unused on purpose.
    if world.origin.scenario == BASE and not world.origin.overrides:
        faults += [*lint.unused_definitions(world), *lint.unknown_types(world)]

    analysis = Analysis(list(lint.unknown_fault_codes(world, FAULT_CODES)), [])
    for fault in sorted(dict.fromkeys(faults), key=lambda fault: (fault.file, fault.line or 0)):
        problem = replace(fault, severity=NOTE if fault.code == UNDECIDED else WARNING)
        is_accepted = fault.code in FAULT_CODES and fault.code in world.allowed
        (analysis.accepted if is_accepted else analysis.problems).append(problem)
    return Analysis(*map(world.secrets.conceal, analysis))


def warnings_before_a_run(world: World) -> list[str]:
    """The lines that `pegasus run` prints first: the first few faults that a much shorter search finds."""
    found = [problem for problem in analyse(world, _BUDGET_BEFORE_A_RUN).problems if problem.severity != NOTE]
    lines = [format_problem(problem) for problem in found[:_WARNINGS_BEFORE_A_RUN]]
    if more := len(found) - len(lines):
        lines.append(f"{world.origin.file}: {more:,} more; pegasus validate lists them all")
    return lines


def format_problem(problem: Problem) -> str:
    """The problem as a line to print. A warning or a note also shows its severity and its code."""
    if problem.severity == ERROR:
        return str(problem)
    return str(replace(problem, message=f"{problem.severity}: {problem.message} [{problem.code}]"))


def conclusion(analysis: Analysis) -> Iterator[str]:
    """The lines that `pegasus validate` prints last: how many problems it found, and what it accepted or proved."""
    from pegasus.reporting.wording import plural  # it imports NumPy, which is slow

    counts = Counter(problem.severity for problem in analysis.problems)
    nouns = {ERROR: "error", WARNING: "design fault", NOTE: "open question"}
    found = ", ".join(plural(counts[severity], noun) for severity, noun in nouns.items() if counts[severity])
    if counts[ERROR]:
        yield f"{found}."
        return
    yield f"No load errors. {found}." if found else "No load errors, and no design fault found."
    if analysis.accepted:
        yield f"Accepted by allow: {', '.join(dict.fromkeys(problem.code for problem in analysis.accepted))}."
    elif not found:
        yield "Proved, if battles are won: every place can be reached, and no route shuts out the goal."


def _load_and_analyse(file: str, scenario: str, overrides: tuple[str, ...]) -> Analysis:
    try:
        world = load(file, scenario=scenario, overrides=overrides)
    except WorldError as error:
        return Analysis(list(error.problems), [])
    problems, accepted = analyse(world)
    return Analysis([*choice.setting_problems(world), *_expectation_errors(world), *problems], accepted)


def _expectation_errors(world: World) -> tuple[Problem, ...]:
    if world.expectations:
        from pegasus.tools.check.bands import expectations_of  # it imports NumPy, which is slow

        try:
            expectations_of(world)
        except WorldError as error:
            return error.problems
    return ()


def _merge_scenarios(by_scenario: dict[str, list[Problem]]) -> list[Problem]:
    """Lists each problem once. A fault that the base world does not have names the scenarios that do."""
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

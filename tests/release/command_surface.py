"""Describes what the `pegasus` command offers, as a list of traits for each flag, exit status, key and file."""

import json
import os
import shlex
from pathlib import Path

import click
from click.testing import CliRunner
from release.shapes import DIVIDES_BY_ZERO, SAMPLE, copy_sample, file_shape, json_shape
from support import EXAMPLES
from support.commands import start

from pegasus.cli.group import pegasus as commands

# A flag that parses its value is tried with these, which shows the forms that it accepts.
VALUES = ("0", "1e4", "10,000", "0.5%", "all")
CHARTS = (
    "map outcomes endings endings-pie means box scatter turns length damage route routes victory-by-route"
    " victory-by-item"
)
# These run in order, with --json. A record knows each by its label, so add new lines and leave these as they are.
LINES = {
    "init": "init new",
    "schema": "schema level.xml",
    "strategies": "strategies --plugin first_in_line.py",
    "validate": "validate level.xml",
    "validate, strict": "validate level.xml --strict",
    "validate, broken": "validate broken.xml",
    "run": "run level.xml --out out/result --no-charts --precision 20% --plugin first_in_line.py"
    " --set settings.hero-targeting=first-in-line",
    "run, batch": "run level.xml broken.xml --out out/batch --no-charts --record 0",
    "run, broken": "run broken.xml",
    "run, bad usage": "run level.xml --runs none",
    "run, failing formula": f"run level.xml --set {DIVIDES_BY_ZERO}",
    "report": "report out/result --no-charts",
    "replay": "replay level.xml --run 1",
    "replay, cut short": f"replay level.xml --run 1 --set {DIVIDES_BY_ZERO}",
    "replay, no such run": "replay level.xml --find stuck",
    "compare": "compare level.xml --out out/compare",
    "sweep": "sweep level.xml --vary snake.life=10,20 --out out/sweep",
    "explain": "explain level.xml --out out/explain",
    "tune, missed": "tune level.xml --target victory=99% --tolerance 10% --vary snake.life=30..31",
    "check, update": "check level.xml --update --max-runs 200 --junit out/junit.xml --markdown out/check.md",
    "check, failing": "check level.xml --max-runs 200 --set snake.life=90",
    "check, broken": "check broken.xml",
    "tune": "tune level.xml --target victory=90% --tolerance 10% --vary snake.life=5..14 --write --out out/tune",
}


def flags():
    """Every command, with its arguments and flags."""
    yield from _parameters("pegasus", commands, None)
    group = commands.make_context("pegasus", [], resilient_parsing=True)
    for name in commands.list_commands(group):
        yield from _parameters(f"pegasus {name}", commands.get_command(group, name), group)


def _parameters(name, command, group):
    context = click.Context(command, group, **command.context_settings)
    parameters = command.get_params(context)
    # An argument's name is private, so it goes by its position.
    arguments = [each for each in parameters if isinstance(each, click.Argument)]
    spellings = {each: [f"argument {position}"] for position, each in enumerate(arguments, 1)}
    spellings |= {each: each.opts + each.secondary_opts for each in parameters if each not in arguments}
    required = sorted(max(spellings[each], key=len) for each in parameters if each.required)
    yield name, [f"requires only ({', '.join(required)})"]
    for parameter, words in spellings.items():
        for word in sorted(words):
            yield f"{name} {word}", _traits(parameter, max(words, key=len), word)


def _traits(parameter, longest, word):
    if word != longest:
        return [f"short for {longest}"]
    default = parameter.to_info_dict()["default"]
    if getattr(parameter, "is_flag", False):
        return ["switch", "on by default" if default else "off by default"]
    if parameter.multiple and default and len(default) == 1:
        [default] = default  # a flag that has come to repeat has kept its default, although click now wraps it
    traits = ["takes a value", f"default {default!r}"] + ["repeats"] * (parameter.multiple or parameter.nargs == -1)
    if parameter.type is click.STRING or isinstance(parameter.type, click.Path):
        return traits if parameter.callback else [*traits, "any text"]
    values = [*getattr(parameter.type, "choices", ()), *VALUES]
    return traits + [f"accepts {value}" for value in values if _accepts(parameter, value)]


def _accepts(parameter, value):
    try:
        parameter.type.convert(value, parameter, None)
    except click.BadParameter:
        return False
    return True


def outputs():
    """Each command's exit status and JSON on the sample world, and the files that they write."""
    copy_sample()
    for label, line in LINES.items():
        result = _invoke(f"{line} --json")
        yield f"{label}:", [f"exits with {result.exit_code}"]
        if result.stdout:
            yield from json_shape(f"{label}:", json.loads(result.stdout))
    for path in sorted(Path().rglob("*")):
        private = any(part.startswith((".", "__")) for part in path.parts)
        if path.is_file() and not private and not (SAMPLE / path).exists():
            yield from file_shape(path)
    yield "examples", [name for name in EXAMPLES if _invoke(f"init examples/{name} --from {name}").exit_code == 0]
    yield "charts", [name for name in CHARTS.split() if _knows_chart(name)]
    yield "Ctrl-C:", [f"exits with {_status('strategies --plugin ctrl_c.py')}"]
    with Path("level.xml").open() as read_only:
        yield "failing output:", [f"exits with {_status('--version', {'stdout': read_only})}"]
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        yield "closed pipe:", [f"exits with {_status('--version', {'stdout': pipe})}"]


def _knows_chart(name):
    return _invoke(f"validate level.xml --set settings.charts={name}").exit_code == 0


def _invoke(line):
    return CliRunner().invoke(commands, shlex.split(line), catch_exceptions=False)


def _status(line, streams=None):
    """For what only a process of its own can show."""
    with start(line, streams) as job:
        job.communicate(timeout=60)
    return job.returncode

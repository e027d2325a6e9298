"""Every `--help` shows how the command is used."""

import re
import shlex
from itertools import takewhile

import click
import pytest
from support.commands import command

from pegasus.cli.group import pegasus


@pytest.mark.parametrize("name", ["", *pegasus.commands])
def test_it_has_an_example_with_flags_that_exist(name):
    examples = re.findall(rf"^  pegasus ({name}.*)", command(f"{name} --help").stdout, re.MULTILINE)
    assert examples
    for example in examples:
        first, *words = takewhile(lambda word: word != ">", shlex.split(example, comments=True))
        called = pegasus.commands[first]
        # Click keeps the first help option that it makes for a command, so the context must be one that knows `-h`.
        context = click.Context(called, **pegasus.context_settings)
        _, left_over, _ = called.make_parser(context).parse_args(words)
        assert left_over == []


@pytest.mark.parametrize("name", pegasus.commands)
def test_every_flag_is_explained(name):
    flags = [each for each in pegasus.commands[name].params if isinstance(each, click.Option)]
    assert [flag.name for flag in flags if not flag.help] == []

"""The public API is what docs/python.md promises, and docs/notebook.md runs."""

import inspect
import re

import pytest
from support.manual import PAGES, blocks

import pegasus

PROMISED = dict(re.findall(r"^\| `(\w+)(\(.*?\))` \|", PAGES["docs/python.md"], re.MULTILINE))
DECORATORS = {"targeting", "movement", "battle", "player"}


def test_every_public_function_is_promised():
    assert {name for name in pegasus.__all__ if name.islower()} == PROMISED.keys() | DECORATORS


@pytest.mark.parametrize("name", PROMISED)
def test_its_arguments_are_those_of_the_reference(name):
    arguments = inspect.signature(getattr(pegasus, name)).parameters.values()
    assert str(inspect.Signature([inspect.Parameter(it.name, it.kind) for it in arguments])) == PROMISED[name]


def test_the_notebook_runs():
    cells = {"__name__": "notebook"}
    exec("\n".join(blocks("docs/notebook.md", "python")), cells)
    assert cells["defeats"].sum() == round((1 - cells["value"]) * 2000)
    assert cells["killers"].sum() == round((1 - cells["result"]["hero.knight.survived"].value) * 2000)
    assert cells["table"].value.is_monotonic_decreasing
    assert cells["tuned"].reached
    assert "easier" in cells["comparison"].verdicts.values()

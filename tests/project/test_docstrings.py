"""Every public function and class documents its arguments, with an example that runs."""

import doctest
import inspect
import re

import pytest

import pegasus

# Of the public classes, users construct only this one. Pegasus makes the others and hands them over.
CONSTRUCTED = {"Result"}
LEARNING = {"skill", "SkillCurve", "options", "OptionVerdicts", "compare_playtests", "PlaytestComparison"}


@pytest.mark.parametrize("name", [name for name in pegasus.__all__ if name.islower() or name in CONSTRUCTED])
def test_each_argument_is_documented(name):
    public = getattr(pegasus, name)
    section = re.search(r"^Args:\n(.*?)(?=^\S|\Z)", inspect.getdoc(public), re.DOTALL | re.MULTILINE)
    documented = re.findall(r"^    \*{0,2}(\w+): \S", section[1] if section else "", re.MULTILINE)
    assert documented == list(inspect.signature(public).parameters)


@pytest.mark.usefixtures("quick_learning")
@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] * (name in LEARNING)) for name in ("pegasus", *pegasus.__all__)],
)
def test_the_example_runs(name):
    public = getattr(pegasus, name, pegasus)
    example = doctest.DocTestParser().get_doctest(public.__doc__, {"pegasus": pegasus, "__name__": "x"}, name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert attempted
    assert not failed

"""`--plugin` loads a file, or says why it cannot."""

import pytest
from support.commands import command, process
from support.jobs import coin, plugin
from support.worlds import write

from pegasus.strategies.registry import vocabulary

REGISTERS = "import pegasus\n@pegasus.targeting\ndef {}(me, candidates): ...\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "bad.py: cannot read this plugin"),
        ("\ndef broken(:\n", "bad.py:2: "),
        (b"\n# \xe9\nname = '\xe9'", "bad.py:"),
        (REGISTERS.format("half") + "1 / 0\n", "bad.py:4: ZeroDivisionError"),
        (REGISTERS.format("random"), "'random' is a built-in targeting strategy"),
    ],
)
def test_a_bad_plugin_is_named_and_registers_nothing(source, message):
    before = vocabulary()
    if source:
        write("bad.py", source)
    assert message in command(f"run {coin()} --plugin bad.py", 2).stderr
    assert vocabulary() == before


def test_a_world_knows_a_strategy_only_through_the_flag():
    line, file = f"run {coin(hero_targeting='mine')} -n 1 --no-reports", plugin("first")
    assert "mine" in command(line, 2).stderr
    assert "Victory" in command(f"{line} --plugin {file}").stdout


@pytest.mark.slow
def test_an_installed_package_needs_no_flag_and_a_broken_one_stops_nothing():
    plugin("first", "site/clever.py")
    write("site/clever-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: clever\nVersion: 1\n")
    write("site/clever-1.dist-info/entry_points.txt", "[pegasus.strategies]\nclever = clever\nlost = no_such_module\n")
    stdout, stderr = process(f"run {coin(hero_targeting='mine')} -n 1 --no-reports", PYTHONPATH="site")
    assert "Victory" in stdout
    assert "The plugin 'lost' (no_such_module) did not load" in stderr


def test_validate_loads_no_numba():
    _, imports = process(
        f"validate {coin(hero_targeting='mine')} --plugin {plugin('first')}", PYTHONPROFILEIMPORTTIME="1"
    )
    assert "lxml" in imports
    assert " numba" not in imports

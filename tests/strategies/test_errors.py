"""A faulty plugin gets a short error with its file and line."""

import pytest
from support.commands import command
from support.scenes import foes, scene
from support.worlds import write

ARGUMENTS = {"targeting": "me, candidates", "movement": "here, exits", "battle": "turn, fighters"}


def refusal(kind, *body):
    """The body begins on line 5."""
    lines = "import pegasus, random", "", f"@pegasus.{kind}", f"def bad({ARGUMENTS[kind]}):"
    write("bad.py", "\n".join([*lines, *(f"    {line}" for line in body)]))
    level = scene(rooms=[foes("rat bat"), ""], **{"hero_targeting" if kind == "targeting" else kind: "bad"})
    message = command(f"run {level} -n 10 --plugin bad.py --quiet", 2).stderr
    lines = [line for line in message.splitlines() if "[unused]" not in line]
    assert len(lines) <= 2
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("open('notes.txt')", "Numba cannot compile 'bad'"),
        ("me.life = 0.0", "cannot change life"),
        ("print(me.manna)", "no attribute 'manna'; did you mean 'mana'?"),
        ("print(me.has('hex'))", "no status 'hex'"),
        ("print(me._game)", "private"),
        ("random.random()", "cannot be replayed"),
        ("bad(me, candidates)", "calls itself"),
        ("if me.life > 0: raise ValueError('no luck')", "ValueError: no luck"),
        ("print(candidates[2].life)", "IndexError"),
        ("print(candidates[-3].life)", "IndexError"),
        ("print([1, 2][len(candidates)])", "IndexError"),
        ("print(1 // (len(candidates) - 2))", "ZeroDivisionError"),
    ],
)
def test_the_line_is_named(line, cause):
    message = refusal("targeting", "best = candidates[0]", line, "return best")
    assert message.startswith("bad.py:6: ")
    assert cause in message


@pytest.mark.parametrize(
    ("kind", "body", "cause"),
    [
        ("targeting", "return me", "not offered"),
        ("targeting", "return 0", "must return one of its candidates"),
        ("targeting", "return None", "must return one of its candidates"),
        ("movement", "return here", "must return one of its exits"),
        ("battle", "return turn.last_of(False) if turn.number == 3 else fighters[1 - turn.number // 2]", "not offered"),
    ],
)
def test_it_returns_only_what_it_was_offered(kind, body, cause):
    message = refusal(kind, body)
    assert message.startswith("bad.py:")
    assert cause in message


def test_a_failure_in_play_can_be_replayed():
    assert "pegasus replay level.xml --plugin bad.py --run 1" in refusal("movement", "return exits[7]")

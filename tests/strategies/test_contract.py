"""What holds for every strategy: the built-in ones, and the examples in plugins/."""

import re

import pytest
from support import ROOT
from support.worlds import events, play

import pegasus

EXAMPLES = sorted((ROOT / "plugins").glob("*.py"))
SETTINGS = {
    "movement": ["movement"],
    "battle": ["battle"],
    "player": ["player"],
    "targeting": ["hero-targeting", "foe-targeting", "item-recipient"],
}
BUILT_IN = [(it.kind, it.name) for it in pegasus.list_strategies() if not it.plugin and it.name != "expert"]
SHIPPED = [(re.findall(r"@pegasus\.(\w+)", file.read_text("utf-8"))[0], file.stem) for file in EXAMPLES]


def test_there_is_an_example_of_each_kind():
    assert sorted(kind for kind, _ in SHIPPED) == sorted(SETTINGS)


@pytest.mark.parametrize(("kind", "name"), BUILT_IN + SHIPPED)
def test_the_contract(kind, name):
    for file in EXAMPLES:
        pegasus.load_plugin(file)
    (strategy,) = (it for it in pegasus.list_strategies() if (it.kind, it.name) == (kind, name))
    assert strategy.description.endswith(".")
    chosen = {f"settings.{setting}": name + ":life" * strategy.scored for setting in SETTINGS[kind]}
    for example in ("paper", "dungeon"):
        world = pegasus.load(f"example:{example}", overrides=chosen)
        together, alone = play(world, 300, record=0).runs, pegasus.replay(world, 300)
        assert (alone.outcome, alone.turns) == (together.outcome[299], together.turns[299])  # it keeps no state
        assert alone.turns > 0
        assert_legal(world, events(alone))


def assert_legal(world, log):
    """The dead neither strike nor are struck, and each step follows an exit."""
    dead, here = set(), None
    for event in log:
        if event.event == "death":
            dead.add(event.target)
        elif event.event in ("join", "revive"):
            dead.discard(event.target)
        elif event.event == "damage" and not event.trigger:
            assert not {event.actor, event.target} & dead
        elif event.event == "enter":
            assert here is None or event.place in [exit.to for exit in world.places[here].exits]
            here = event.place

"""What holds in every world. `--hypothesis-profile long` tries many more, and new ones each time."""

from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import reference
from support.generated import ATTRIBUTES, exits_of, levels, written
from support.worlds import events, play

import pegasus

OUTCOMES = ("victory", "defeat", "stuck", "stalemate", "lost")
RUNS = st.integers(1, 10**9)


@pytest.mark.parametrize("maze", [False, True])
@given(data=st.data())
def test_the_engine_agrees_with_the_reference(maze, data):
    """Several runs in a row, since each must undo what the last one touched."""
    level = data.draw(levels(dice=False, maze=maze))
    result = play(written(level), 4)
    expected = []
    for row in result.runs.itertuples():
        happened = result.events[result.events.run == row.run]
        route = list(happened.place[happened.event == "enter"])
        run = reference.Run(level, route)
        turns = happened[happened.event.isin(["damage", "wait"])][["actor", "target", "value"]].astype(object)
        assert list(turns.where(turns.notna(), None).itertuples(index=False, name=None)) == run.turns
        assert (row.outcome, row.turns, row.places) == (run.outcome, len(run.turns), run.visits.total())
        expected.append(
            {f"hero.{it.id}.{name}": getattr(it, name) for it in run.heroes for name in (*ATTRIBUTES, "dealt", "taken")}
            | {f"item.{item}.{name}": getattr(run, name)[item] for item in level.items for name in ("found", "used")}
        )
    means = pd.DataFrame(expected).mean().to_dict()
    assert {metric: result[metric].value for metric in means} == means


@given(levels(dice=True), RUNS)
def test_the_dead_never_act_and_are_never_struck(level, run):
    alive = set()
    for event in events(written(level), run=run):
        if event.event == "join":
            alive.add(event.target)
        elif event.event == "death":
            alive.remove(event.target)
        elif event.event in ("damage", "wait", "use", "heal", "change"):
            assert {event.actor, event.target} - {None} <= alive
        elif event.event in ("won", "enter", "find"):
            assert set() < alive <= level.heroes.keys()


@given(levels(dice=True), RUNS)
def test_life_follows_from_the_events(level, run):
    lives, dying = {}, None
    for event in events(written(level), run=run):
        assert (event.target if event.event == "death" else None) == dying
        dying = None
        if event.event == "join":
            lives[event.target] = event.value
        elif event.attribute == "life":
            lives[event.target] = max(lives[event.target] + event.amount * (-1 if event.event == "damage" else 1), 0)
            assert event.value == lives[event.target]
            dying = event.target if event.value == 0 else None
    assert (pegasus.replay(written(level), run).outcome == "defeat") == (not any(lives[id] for id in level.heroes))


@given(levels(dice=True), RUNS)
def test_no_lock_is_passed_without_its_key(level, run):
    bag, paid, here = Counter(), set(), None
    for event in events(written(level), run=run):
        if event.event in ("carry", "find"):
            bag[event.item] += event.amount
        elif event.event == "use" and event.actor in level.heroes:
            bag[event.item] -= 1
        elif event.event == "enter":
            for lock in (dict(exits_of(level, here))[event.place], level.places[event.place].lock) if here else ():
                if lock and id(lock) not in paid:
                    assert all(bag[key] > 0 for key in lock.keys)
                    if lock.consumes:
                        paid.add(id(lock))
                        bag.subtract(lock.keys)
            here = event.place
        assert min(bag.values(), default=0) >= 0


@pytest.mark.slow
@given(levels(dice=True), st.integers(1, 260))
def test_a_batch_adds_up_and_holds_each_run_as_it_is_alone(level, run):
    result = play(written(level), 260)
    assert sum(result[outcome].value for outcome in OUTCOMES) == pytest.approx(1)
    assert sum(result[f"place.{id}.ended"].value for id in level.places) == pytest.approx(1)
    in_batch = result.events[result.events.run == run].reset_index(drop=True)
    pd.testing.assert_frame_equal(pegasus.replay(written(level), run).events.astype(object), in_batch.astype(object))

"""What holds in every world with actions, statuses and triggers. `--hypothesis-profile long` tries many more."""

from itertools import groupby
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import Phase, given, reject, settings
from hypothesis import strategies as st
from support.fantasies import ACTIONS, ITEMS, STATUSES, Fantasy, SureFantasy
from support.ledger import Ledger
from support.worlds import both_ways, play

import pegasus

RUNS = 12
ENDLESS = (
    "too-many-effects",
    "triggers-too-deep",
    "too-many-items",
    "not-finite",
    "too-many-summoned",
    "too-many-fighters",
)


def runs_of(frame):
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return [[SimpleNamespace(**row) for row in run] for _, run in groupby(rows, lambda row: row["run"])]


def accounted(level):
    yield from ("places", "items", "deaths", "retries", "defeat")
    yield from (name for id in ITEMS for name in (f"item.{id}.found", f"item.{id}.used", f"has-{id}"))
    yield from (f"action.{id}.used" for id in ACTIONS)
    yield from (f"status.{id}.applied" for id in STATUSES)
    yield from (f"hero.{hero.id}.{name}" for hero in level.heroes for name in ("dealt", "taken"))


def check(seed):
    level = pegasus.load(Fantasy(seed).write())
    try:
        result = play(level, RUNS)
    except pegasus.RunError as error:
        stopped = error
    else:
        return check_result(level, result)
    replay = pegasus.replay(level, stopped.run)
    assert stopped.problem.code in ENDLESS
    assert replay.error.problem == stopped.problem
    assert str(replay).startswith(f"Run {stopped.run}\n")
    return None


def check_result(level, result):
    runs = runs_of(result.events)
    slots, members = {id: item.slot for id, item in level.items.items()}, {hero.id for hero in level.party}
    ledgers = [Ledger(events, slots, members) for events in runs]
    names = [*accounted(level), *(name for name in result.metrics.index if name.startswith("option."))]
    means = {name: sum(ledger.figures[name] for ledger in ledgers) / RUNS for name in names}
    for hero in level.heroes:
        if present := [ledger.figures for ledger in ledgers if hero.id in ledger.present]:
            for name in f"hero.{hero.id}.life", f"hero.{hero.id}.survived":
                means[name] = sum(figures[name] for figures in present) / len(present)
    assert {name: result[name].value for name in means} == pytest.approx(means)

    stored = pegasus.load(result.folder / "world.xml")
    assert play(stored, RUNS, record=0).to_json()["metrics"] == result.to_json()["metrics"]

    alone = pegasus.replay(stored, RUNS)
    assert runs_of(alone.events) == runs[-1:]
    assert f"Outcome: {alone.outcome}" in str(alone)


@pytest.mark.slow
@settings(max_examples=settings().max_examples * 3 // 10, phases=[Phase.generate])
@given(st.integers(0, 10**9))
def test_events_add_up_to_the_metrics_and_each_run_stands_alone(seed):
    check(seed)


def check_both_ways(seed):
    try:
        quick, listed = both_ways(SureFantasy(seed).write(), RUNS)
    except pegasus.RunError:
        reject()
    assert np.array_equal(quick, listed)


@pytest.mark.slow
@settings(max_examples=settings().max_examples * 3 // 10, phases=[Phase.generate])
@given(st.integers(0, 10**9))
def test_listing_the_options_changes_none_of_the_scripts_runs(seed):
    check_both_ways(seed)


@pytest.mark.parametrize("seed", [1, 2])
def test_figures_depend_on_neither_workers_nor_records(seed):
    level = pegasus.load(Fantasy(seed).write())
    one, many = play(level, 1500, workers=1, record=0), play(level, 1500, workers=3, record=700)
    assert one.to_json() == many.to_json()
    assert one.runs.equals(many.runs)

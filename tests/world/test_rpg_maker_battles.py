"""Imported battles come out as they do in RPG Maker's own code."""

import csv
import math
from pathlib import Path

import pytest
from support import ROOT
from support.rpg_battles import CASES, lists_of
from support.rpg_maker import world_for, write_project
from support.worlds import play

RUNS = 5_000
with (ROOT / "tests/cases/rpg-maker.csv").open(encoding="utf-8") as file:
    TRUE = {row.pop("case"): {name: float(cell) for name, cell in row.items()} for row in csv.DictReader(file)}


@pytest.mark.parametrize("name", CASES)
def test_it_agrees_with_the_real_engine(name):
    how = CASES[name].get("play", {})
    result = play(world_for(write_project(Path("game"), **lists_of(CASES[name])), level=3, **how), RUNS, record=0)
    heroes = [f"hero.actor-{id}" for id in how.get("party", [1])]
    ours = {each: sum(result[f"{hero}.{each}"].value or 0 for hero in heroes) for each in ("life", "mp", "level")}
    ours |= {"victory": result["victory"].value, "gold": result["hero.actor-1.gold"].value}
    true, noise = TRUE[name], 4 * math.sqrt(1 / RUNS + 1 / TRUE[name]["runs"])
    assert ours == {each: pytest.approx(true[each], abs=noise * max(true[f"{each}_sd"], 0.03)) for each in ours}

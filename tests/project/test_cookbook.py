"""Each recipe, straight from the page, gives the figure that the page states and that arithmetic does."""

import re
from math import comb

import pytest
from support.manual import PAGES, blocks, with_fragment
from support.worlds import play, write

import pegasus

YARD = blocks("docs/cookbook.md", "xml")[0]
RECIPES = dict(re.findall(r"^##? ([^\n]*)\n(.*?)(?=^## |\Z)", PAGES["docs/cookbook.md"], re.DOTALL | re.MULTILINE))
LIFE = "hero.knight.life"
RATS = 1 + comb(40 - 20, 2) / 20**2 + comb(40 - 30, 3) / 20**3
WORKED_OUT = {
    "Cookbook": {"turns": 3 + 2, LIFE: 20 - 2 * 3},
    "Critical hits": {"turns": 5 - 2 * (1 - 0.75**2)},
    "Dodge": {LIFE: 20 - 2 * 3 * 0.7},
    "Opposed rolls": {"victory": sum(comb(9, won) for won in range(3, 10)) / 2**9},
    "Two attacks a turn": {"turns": 2 + 1},
    "Armour against everything": {LIFE: 20 - (12 / 2 - 1) * 3},
    "Elements": {"turns": 2 * 12 / (4 * 1.5) - 1},
    "Block": {LIFE: 20 - 2 * (3 - 2)},
    "Lifesteal": {LIFE: 20 - 2 * 3 + 5 / 5 + (12 - 2 * 5) / 5},
    "Bleeding that stacks": {"turns": 2 + 2, "hero.knight.dealt": 12},
    "A buff by percent": {"turns": 2 * 12 / (4 * 1.5) - 1},
    "Confusion": {LIFE: 20 - 2 * 3 * 0.5},
    "A foe's moves": {"action.smash.used": 1 / 4 + 3 / 4 * 1 / 4},
    "Energy": {"turns": 2 * 12 / (3 * 2) - 1},
    "Several targets": {"turns": 2 * 12 / (2 * 3) - 1},
    "Orders before the round": {LIFE: 20 - 2 * 3},
    "Reinforcements, and an ally": {"hero.squire.dealt": 2 * 4},
    "Regeneration": {"turns": 2 * (12 - 4) / (4 - 2) + 1},
    "Poison and stun": {LIFE: 20 - 2 * 3 * 0.5 - 0.5 - (1 - 0.5**2)},
    "Boss phases": {LIFE: 20 - 3 - 2 * (3 + 1)},
    "Fleeing": {"action.flee.used": 0.5 / (1 - 0.5)},
    "Lives": {"victory": 1 - 0.5**3},
    "Levelling": {"hero.knight.max_life": 20 + 2 * 3.5},
    "Life that follows a level": {LIFE: 15 + 5 * 3},
    "Random encounters, and grinding": {"places": 3 / 0.5 + 1},
    "Loot tables": {"item.herb.found": 3 / (6 + 3 + 1) * 1.5},
    "Dice pools": {"turns": 1 + 2 * 64 / (729 - 64)},
    "Reloading a save": {"victory": 1 - 0.5**3},
    "Levels from a spreadsheet": {"hero.knight.max_life": 30},
    "Encounters on a walk, and playing time": {"place.camp.battles": RATS, "minutes": (40 * 0.5 + (RATS + 5) * 5) / 60},
    "Pick one of three": {"option.mail.taken": 1 / 4},
    "A shop": {"item.bread.found": (25 - 15) // 4, "turns": 2 * 12 / (4 + 2) - 1},
    "An inn": {LIFE: 20, "hero.knight.gold": 10 - 8},
}


@pytest.mark.parametrize("title", RECIPES)
def test_a_recipe_gives_its_figure(title):
    xml, text = re.search(r"```xml\n(.*?)```(.*)", RECIPES[title], re.DOTALL).groups()
    stated = {metric: float(figure) for metric, figure in re.findall(r"`([\w.]+)` is (\d+(?:\.\d+)?)", text)}
    assert stated == pytest.approx(WORKED_OUT[title], abs=0.0005)

    for name, table in re.findall(r"`(\S+\.csv)`:\n\n```csv\n(.*?)```", RECIPES[title], re.DOTALL):
        write(name, table)
    level = write("yard.xml", YARD if xml == YARD else with_fragment(YARD, xml))
    assert [problem for problem in pegasus.validate(level) if problem.severity != "note"] == []
    result = play(level, 20_000, record=0)
    for metric, figure in WORKED_OUT[title].items():
        value, low, high = result[metric]
        assert value == pytest.approx(figure, abs=high - low + 1e-9)  # about four standard errors

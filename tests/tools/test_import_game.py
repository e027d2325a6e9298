"""`pegasus import`, and the other tools at work on an RPG Maker game."""

import csv
import json
import re
from pathlib import Path

import pytest
from support.commands import command
from support.manual import PAGES
from support.rpg_maker import area, enemy, event, item, job, skill, troop, weapon, world_for, write_project
from support.worlds import contents, play, write

import pegasus

GAME = Path("game")
SURE = skill("a.atk", variance=0)
PUSHOVER = enemy(params=(1,) * 8, acts=())


def transfer(x, y, to, *at):
    return event(x, y, (201, 0, to, *at))


def places_of(file):
    return dict(re.findall(r'<place id="(.*?)"(?: like=".*?" steps="(\d+)")?', Path(file).read_text("utf-8")))


def test_the_table_has_the_level_at_which_each_troop_is_first_beaten():
    """Attack is 18 + 2 * level, and the enemy kills with its first blow, so the hero must too."""
    foes = [enemy(params=(life, 0, 999, 0, 0, 0, 1, 0)) for life in (20, 47, 9999)]
    troops = [troop(1, name="=1+1"), troop(2, name="a--b<\x1b"), troop(3), troop(-1)]
    write_project(GAME, attack=SURE, enemies=foes, troops=troops, classes=[job(first=(10, 0, 20, 1, 1, 1, 50, 1))])
    printed = json.loads(command("import game --json").stdout)
    assert [(it["troop"], it["level"]) for it in printed["troops"]] == [
        ("troop-1", 1),
        ("troop-2", 15),
        ("troop-3", None),
    ]
    rows = list(csv.reader(Path("worlds/troops.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1] == ["troop-1", "'=1+1", "1", "1.0", "0"]
    assert play("worlds/battle.xml")["hero.actor-1.level"].value == 15


def test_a_dungeon_follows_the_shortest_walks_and_crosses_a_hub_again():
    hub = area("..... ####. .....", transfer(0, 0, 2, 1, 0), transfer(0, 2, 3, 0, 0), meets=[(1, 1)])
    chest = event(2, 0, (126, 1, 0, 0, 2), (125, 0, 0, 30))
    shop = event(2, 0, (302, 1, 1, 1, 7), (125, 1, 0, 12), (314, 0, 0))
    side = area("...", transfer(0, 0, 1, 1, 0), chest, shop)
    lair = area('."~.', event(3, 0, (301, 0, 1, False, False)), event(1, 0, (301, 0, 1, False, True)))
    lists = {"enemies": [PUSHOVER], "items": [item()], "weapons": [weapon()]}
    write_project(GAME, maps=[hub, side, lair], system={"startX": 4}, **lists)
    [file] = pegasus.import_game(GAME, maps=[1, 2, 3]).files
    assert places_of(file) == {"map-1": "4", "map-2": "1", "map-1-2": "9", "map-3": "4", "map-3-event-1": ""}
    text, result = file.read_text("utf-8"), play(file, 20)
    assert '<offer ref="weapon-1" price="7"' in text
    assert "Left out: event 2 has a battle with troop-1 that the party may lose" in text
    figures = [result[metric].value for metric in ("item.item-1.found", "hero.actor-1.gold", "hero.actor-1.life")]
    assert figures == [2, 30 - 12, 200 - 10]


def test_it_overwrites_nothing_and_names_a_map_that_it_cannot_read():
    write_project(GAME, maps=[area(meets=[(1, 1)]), area(meets=[(1, 1)])], enemies=[PUSHOVER])
    (GAME / "data/Map002.json").unlink()
    assert "Map002.json" in command("import game").stderr
    before = contents("worlds")
    assert set(before) == {"map-001-map.xml", "battle.xml", "troops.csv"}
    for options, cause in ({}, "never overwrites"), ({"maps": [2]}, "Map002.json"), ({"maps": [9]}, "no map 0009"):
        with pytest.raises(pegasus.PegasusError, match=cause):
            pegasus.import_game(GAME, **options)
    assert contents("worlds") == before


def test_explain_shows_only_the_editors_numbers_by_their_names():
    world = world_for(write_project(GAME, enemies=[enemy(name="Wizard", params=(460, 0, 18, 10, 1, 1, 14, 1))]))
    explanation = pegasus.explain(world, runs=300)
    assert "Enemies > 0001 Wizard > Max HP (enemy-1.life)" in str(explanation)
    assert [path for path in explanation.knobs.index if path.startswith(("action.", "world.", "settings."))] == []
    assert explanation.to_json()["left_out"] == []


@pytest.mark.parametrize(
    ("vary", "old"),
    [("enemy-1.life=100..900", "[300,"), ("foe.*.life*=0.5..3.0", "[300,"), ("enemy-1.evasion=0%..90%", "0.05")],
)
def test_tune_writes_one_number_and_keeps_every_other_byte(vary, old):
    file = write_project(GAME, enemies=[enemy((22, 1, 0.05), name='Wü"],{')]) / "data/Enemies.json"
    before = b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n")
    write(file, before)
    tuning = pegasus.tune(world_for(GAME), "victory=5%..15%", vary, write=True, runs=1000)
    [change] = tuning.to_json()["changes"]
    assert file.read_bytes() == before.replace(old.encode(), re.sub(r"[\d.]+", str(change["after"]), old).encode())
    assert "reload it" in str(tuning)


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        ("skill_1_formula*=0.5..2.0", "Skills > 0001 Strike > Formula is no single number"),
        ("enemy-1.life=1.0..900.0", "only whole numbers"),
        ("enemy-1.critical=0%..50%", "Enemies > 0001 Enemy has no critical of its own"),
    ],
)
def test_tune_refuses_what_the_project_cannot_hold(vary, cause):
    world = world_for(write_project(GAME))
    before = contents(GAME)
    with pytest.raises(pegasus.PegasusError, match=cause):
        pegasus.tune(world, "victory=50%", vary, write=True)
    assert contents(GAME) == before


@pytest.mark.slow
def test_the_expert_beats_holding_attack():
    world = write("boss.xml", Path(pegasus.init("lantern", example="rpg-maker")).read_text("utf-8"))
    write(
        world, re.sub(r"<can .*?/>| prefer=\".*?\"", "", world.read_text("utf-8")).replace('"game"', '"lantern/game"')
    )
    attacking, expert = (play(pegasus.load(world, player=it), 1000, record=0) for it in ("script", "expert"))
    assert expert["victory"].low > attacking["victory"].high + 0.5


@pytest.mark.slow
def test_the_how_to_ends_with_a_gate_that_holds():
    how_to = PAGES["docs/rpg-maker.md"].split("\n## What the game")[0]
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", how_to, re.DOTALL | re.MULTILINE):
        if language == "sh":
            printed = [command(line).stdout for line in block.splitlines()][-1]
        elif language == "xml":
            assert not pegasus.check(write("boss.xml", block)).passed
        else:
            assert [line for line in block.splitlines() if line not in printed.replace("\\", "/")] == []
    assert pegasus.check("boss.xml").passed

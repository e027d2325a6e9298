"""What an RPG Maker project becomes: its formulas, what is left out, its maps, and projects that are damaged."""

import json
import shutil
from pathlib import Path

import pytest
from support.commands import command
from support.rpg_maker import (
    actor,
    area,
    armor,
    commands,
    enemy,
    item,
    job,
    skill,
    troop,
    weapon,
    world_for,
    write_project,
)
from support.worlds import about, events, play, problems, tag, write

import pegasus
from pegasus.world.load import files_of

GAME = Path("game")
HARMLESS = enemy(params=(100_000, 30, 18, 10, 16, 10, 1, 10), acts=())


def warnings(world):
    return [it.message for it in pegasus.validate(world) if it.code == "not-imported"]


def with_formula(formula, *content):
    """Actor 1 has 200 HP, 20 attack and 18 magic attack. It strikes once, at an enemy with 10 defense."""
    project = write_project(GAME, attack=skill(formula, variance=0), enemies=[HARMLESS])
    return world_for(project, tag("settings", max_turns=1), *content)


def damage_of(world):
    return play(world)["hero.actor-1.dealt"].value


@pytest.mark.parametrize(
    ("formula", "damage"),
    [
        ("a.atk * 4 - b.def * 2", 60),
        ("7 - 4", 3),
        ("4 - 7 + 10", 7),
        ("a.atk - 100", 0),
        ("2 ** 3 ** 2 / -(-8)", 64),
        ("10 - -7 % 4", 13),
        ("a.hp > 100 ? a.mat : 1", 18),
        ("a.level === 1 && !b.isStateAffected(2) ? 5 : 6", 5),
        ("(0 || 4) + (2 && 3)", 7),
        ("if (b.hp < 5) { 1 } else if (a.isActor()) { 2; } else 3", 2),
        ("if (b.hp < 5) 9", 0),
        ("var x = a.atk / 4; y = x * x; y + 1 // a remark", 26),
        ("Math.max(Math.floor(7.9), Math.sqrt(16), Math.pow(2, 2)) + Math.round(2.5)", 10),
        ("100 * Math.log10(1000) * a.hpRate()", 300),
        ("v[3] + $gameVariables.value(3) + .5e1", 5),
        ("Math.min(a.atk / (b.def - 10), 77)", 77),
        ("b.level + 50", 0),
        (12, 12),
    ],
)
def test_a_formula_gives_what_javascript_would(formula, damage):
    world = with_formula(formula)
    assert (damage_of(world), warnings(world)) == (damage, [])


@pytest.mark.parametrize(
    ("formula", "damage"),
    [("a.atk * (4", 0), ("a.atk ^ 2", 0), ("a.charisma", 0), ("(" * 900 + "1", 0), ("a.gainHp(5); a.atk", 20)],
)
def test_a_formula_that_cannot_be_read_gives_a_warning(formula, damage):
    world = with_formula(formula)
    [warning] = warnings(world)
    assert warning.startswith("Skills > 0001 Skill > Formula: Pegasus cannot read")
    assert damage_of(world) == damage


def test_the_worlds_own_params_stand_in_for_formulas_and_variables():
    world = with_formula("a.charisma", tag("param", id="skill_1_formula", value="2 * a_atk"))
    assert (damage_of(world), warnings(world)) == (40, [])
    assert damage_of(pegasus.load(with_formula("v[3] + 1"), overrides="variable_3=8")) == 9


def test_only_what_the_world_uses_is_imported():
    broken = enemy(params=None)
    project = write_project(GAME, enemies=[enemy(), broken], troops=[troop(1), troop(2)], skills=[skill("nonsense(")])
    world = pegasus.load(world_for(project))
    assert (set(world.characters), set(world.actions)) == ({"actor-1", "enemy-1"}, {"attack", "skill-1", "skill-2"})


def test_a_variant_may_name_what_the_world_does_not():
    world = world_for(
        write_project(GAME, enemies=[enemy(params=(999,) * 8), enemy(params=(1,) * 8)], troops=[troop(1), troop(2)])
    )
    table = pegasus.sweep(world, {"fight.troop-1.team": ["troop-1", "troop-2"]}, runs=5).table
    assert table[table.metric == "victory"].value.tolist() == [0, 1]


def test_a_stored_world_runs_without_the_project_and_keeps_its_warning():
    world = world_for(write_project(GAME, troops=[troop(1, does=[(335, 0)])]))
    first = pegasus.run(world, runs=200, out="result", charts=False)
    shutil.rmtree(GAME)
    assert play("result/world.xml", 200)["turns"] == first["turns"]
    note = "1 part of the game was not imported"
    assert note in command("run result/world.xml -n 5 --no-reports --out again").stdout
    assert note in Path("result/report.html").read_text("utf-8")


def test_a_skill_is_only_for_one_who_has_learnt_it(caplog):
    lists = {"skills": [skill("5"), skill("5")], "enemies": [enemy(acts=[(4, 5)])], "classes": [job(learns=[(4, 3)])]}
    project, habits = write_project(GAME, **lists), {1: ["skill-4", "skill-3"]}
    for level, expected in (3, "attack"), (4, "skill-3"):
        acts = events(world_for(project, level=level, habits=habits), "act")
        assert {it.action for it in acts if it.actor == "actor-1"} == {expected}
    assert "actor-1 never learns skill-4" in caplog.text


def test_growth_learning_and_an_item_that_is_not_used_up():
    tome = item(None, (42, 2, 3), (43, 3), scope=11, consumable=False)
    project = write_project(GAME, items=[tome], skills=[skill("a.atk", variance=0)], enemies=[HARMLESS])
    world = world_for(project, tag("settings", max_turns=4), bag={1: 1}, habits={1: ["skill-3", "item-1"]})
    assert damage_of(world) == 23


def test_drops_are_worn_by_whoever_may_wear_them():
    dropper = enemy(params=(1,) * 8, drops=[(2, 1, 1), (3, 1, 1), (1, 1, 4)])
    lists = {"weapons": [weapon()], "armors": [armor(atypeId=2)], "items": [item()], "enemies": [dropper]}
    result = play(world_for(write_project(GAME, **lists)), 2000)
    assert (result["hero.actor-1.attack"].value, result["hero.actor-1.defense"].value) == (25, 12)
    assert result["item.item-1.found"].value == about(1 / 4, 2000)


def test_a_troop_that_keeps_to_a_region_is_met_as_often_as_the_walk_is_there():
    rich = enemy(params=(1,) * 8, acts=(), gold=1)
    project = write_project(GAME, maps=[area("1...", meets=[(1, 5, 1)], steps=1)], enemies=[rich])
    world = world_for(project, steps=1)
    assert play(world, 2000)["hero.actor-1.gold"].value == about(1 / 4, 2000)
    assert play(pegasus.load(world, overrides="map_1_region_1=100%"), 50)["hero.actor-1.gold"].value == 1


def test_an_actor_who_flees_alone_comes_back():
    lists = {"skills": [skill(None, (41, 0), scope=11, speed=99)], "classes": [job(learns=[(1, 3)])]}
    maps, foes = [area(meets=[(1, 1)], steps=1)], [enemy(params=(1,) * 8, exp=5)]
    project = write_project(GAME, maps=maps, actors=[actor(), actor()], enemies=foes, **lists)
    result = play(world_for(project, party=(1, 2), habits={1: ["skill-3"]}, steps=1), 50)
    assert [result[f"hero.actor-{id}.exp"].value for id in (1, 2)] == [0, 5]


def test_time_progress_is_approximated_unless_the_world_asks_for_turns():
    """A gauge fills at the root of agility plus 1, so the hero has 5 turns for every 2 of the enemy's."""
    project = write_project(GAME, system={"battleSystem": 1}, enemies=[HARMLESS])
    result = play(world_for(project, tag("settings", max_turns=700)))
    assert result["action.attack.used"].value == pytest.approx(500, abs=1)
    assert "time-progress battles are only approximated" in warnings(world_for(project))[0]
    assert warnings(world_for(project, tag("settings", battle="declared"))) == []


@pytest.mark.parametrize(
    ("does", "named"),
    [
        ([(101,), (401, "Halt!"), (250, {}), (121, 7, 7, 0)], None),
        ([(121, 1, 3, 0)], "Control Switches"),
        ([(335, 1), (355, "require('fs')")], "Enemy Appear, Script"),
        ([(117, 1)], "Change HP"),
    ],
)
def test_a_troops_event_gives_a_warning_if_it_does_more_than_talk(does, named):
    lists = {"troops": [troop(1, does=does)], "enemies": [enemy(acts=[(1, 5), (2, 5, 6, 2)])]}
    project = write_project(GAME, commonevents=[{"list": commands((117, 1), (311,))}], **lists)
    expected = [f"Troops > 0001 Troop > Battle Event > Page 1: this is not run ({named})"] if named else []
    assert [it.split(";")[0] for it in warnings(world_for(project))] == expected
    assert warnings(world_for(project, ignore="troop-1")) == []


def test_only_a_plugin_that_is_on_and_replaces_a_rule_gives_a_warning():
    code = {"Crits": "Game_Action.prototype.applyCritical = f;", "BattleArt": "Game_Actor.prototype.performAttack = f;"}
    listed = [{"name": name, "status": name != "BattleOff"} for name in (*code, "BattleOff", "SkillsGone", "Credits")]
    write(GAME / "js/plugins.js", f"// A list.\nvar $plugins =\n{json.dumps(listed)};")
    for name, text in code.items():
        write(GAME / f"js/plugins/{name}.js", text)
    assert [it.split()[2] for it in warnings(world_for(write_project(GAME)))] == ["Crits", "SkillsGone"]
    assert warnings(world_for(GAME, ignore="crits, SkillsGone")) == []


def test_a_number_that_leads_nowhere_is_named():
    [warning] = warnings(world_for(write_project(GAME, troops=[troop(1, 9)])))
    assert warning.startswith("Troops > 0001 Troop > Members: there is no enemy 0009 in Enemies.json")
    [problem] = problems(world_for(write_project(GAME, actors=[actor(classId=7)])))
    assert (Path(problem.file).name, problem.line) == ("Actors.json", 3)
    assert problem.message == "Actors > 0001 Actor > Class: there is no class 0007 in Classes.json"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "Enemies.json': no such file"),
        (b'[\nnull,\n{"id":1,', "Enemies.json:3: this file is damaged or encrypted: it is not JSON"),
        (b"[\n<<<<<<< HEAD\n", "it has a merge conflict"),
        (b"\x04\x08[\xff\xfe\x90", "it is not JSON"),
        (b"[" * 100_000, "it is not JSON"),
        (b"{}", "it holds no list"),
        (
            json.dumps([None, enemy(params=[1, "2"])]).encode(),
            "Enemies > 0001 Enemy: this is damaged: params[1] should",
        ),
        (json.dumps([None, enemy(exp=float("nan"))]).encode(), "exp should be a number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_named(content, cause):
    file = write_project(GAME) / "data/Enemies.json"
    file.write_bytes(content) if content else file.unlink()
    [problem] = problems(world_for(GAME))
    assert cause in str(problem)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("Data/Actors.rvdata2", "binary data of RPG Maker VX Ace"),
        ("notes.txt", "is no project"),
        (None, "no such folder"),
    ],
)
def test_what_is_no_project_is_refused(file, cause):
    if file:
        write(GAME / file, "")
    [problem] = problems(world_for(GAME))
    assert cause in problem.message


@pytest.mark.parametrize("path", ["game/data", "game/Game.rpgproject", "deployed"])
def test_the_ways_to_name_a_project(path):
    world = world_for(write_project(GAME))
    shutil.copytree(GAME, "deployed/www")
    for file in Path("deployed/www/data").iterdir():  # as other tools save them
        file.write_text(json.dumps(json.loads(file.read_bytes()), indent=2), "utf-8-sig")
    other = write("other.xml", world.read_text("utf-8").replace('file="game"', f'file="{path}"'))
    assert play(other, 50)["turns"] == play(world, 50)["turns"]


def test_a_project_from_elsewhere_is_not_quoted(monkeypatch):
    project = write_project(GAME, attack=skill("secret(", name="Hidden"))
    text = world_for(project).read_text("utf-8").replace('file="game"', 'file="../game"')
    monkeypatch.chdir(write("worlds/level.xml", text).parent)
    [warning] = warnings("level.xml")
    assert warning.startswith("Skills > 0001 > Formula: Pegasus cannot read all of this, so")
    assert problems("level.xml", root=".")[0].code == "outside-root"


def test_watching_covers_every_file_of_the_data():
    assert {GAME / "data/Enemies.json", GAME / "js/plugins.js"} <= set(files_of(world_for(write_project(GAME))))

"""`<summon>`, `<join>` and `<leave>`."""

import pytest
from support.scenes import (
    action,
    apply,
    blows,
    can,
    carry,
    change,
    character,
    column,
    damage,
    deeds,
    foes,
    go,
    heal,
    item,
    join,
    leave,
    loot,
    note,
    notes,
    revive,
    scene,
    status,
    summon,
    when,
)
from support.worlds import about, actors, figures, play

import pegasus

WOLF = character("wolf", life=3, attack=2, agility=9)


@pytest.mark.parametrize(
    ("battle", "order"),
    [
        ("phases", "ada ogre ada wolf ogre"),
        ("initiative", "ada ogre wolf ada ogre"),
        ("declared", "ada ogre wolf ada ogre"),
        ("alternating", "ada ogre wolf ogre ada"),
    ],
)
def test_the_summoned_act_from_the_next_round(battle, order):
    ada = character("ada", when("turn", summon("wolf"), once=True))
    assert actors(scene(WOLF, ada, rooms=[foes("ogre")], battle=battle, max_turns=5)) == order


def test_a_summoned_foe_has_its_gear_its_battle_start_and_its_drops():
    bat = character("bat", carry("tea"), when("battle-start", note("ready")), loot("pelt"))
    rat = character("rat", when("battle-start", summon("bat", count=2)))
    level = scene(item("tea", change("life", by=1)), item("pelt"), rat, bat)
    assert notes(level) == "ready ready"
    assert figures(level, "hero.ada.dealt", "item.pelt.found") == (5, 2)
    assert "[battle-start] rat summons bat-2, with 1 life." in str(pegasus.replay(level, 1))


def test_the_partys_summoned_go_when_the_battle_ends_and_have_no_use_of_the_bag():
    call = action("call", summon("wolf"), target="self")
    ada = character(
        "ada", carry("bomb"), can("call", use="before-battle on-entry"), when("move", note("n", "party.alive"))
    )
    bomb = item("bomb", damage(9), target="enemy", use="in-battle", if_="self.agility > 1")
    level = scene(WOLF, call, ada, bomb, character("rat", life=3), rooms=[foes("rat"), "", foes("rat")])
    assert (notes(level), blows(level)) == ("n n", " ".join(["ada>rat:1 wolf>rat:2"] * 2))
    assert column(level, "target", "leave") == ["wolf", "wolf"]


def test_the_summoned_fight_on_but_cannot_win_the_run_alone():
    ada = character("ada", when("death", summon("wolf")), life=1)
    level = scene(WOLF, ada, character("rat", life=2, attack=1))
    assert (blows(level), figures(level, "defeat", "deaths")) == ("ada>rat:1 rat>ada:1 wolf>rat:2", (1, 1))


def test_the_summoned_follow_their_script_whoever_plays():
    wolf = character("wolf", can("bite"), life=3) + action("bite", damage(1))
    level = scene(
        wolf,
        character("ada", when("battle-start", summon("wolf"))),
        rooms=[foes("ogre")],
        player="random",
        max_turns=40,
    )
    assert set(deeds(level, "wolf").split()) == {"bite"}


def test_what_the_summoned_lend_to_the_purse_is_taken_back():
    wolf = character(
        "wolf",
        when("battle-start", apply("rich"), change("gold", by=2, battles=1), change("gold", by=1)),
        life=3,
        gold=50,
    )
    ada = character("ada", when("battle-start", summon("wolf")), gold=10)
    assert figures(scene(status("rich", change("gold", by=5)), wolf, ada), "hero.ada.gold") == (11,)


def test_a_party_that_leaves_before_the_battle_takes_no_one_along():
    level = scene(
        WOLF, when("move", note("n", "party.alive")), rooms=[foes("ogre") + when("enter", summon("wolf"), go(2)), ""]
    )
    assert notes(level) == "n"


def test_there_is_room_for_as_many_as_come():
    rat = character("rat", when("death", summon("bat", count=300)))
    assert figures(scene(rat), "hero.ada.dealt") == (301,)


@pytest.mark.parametrize(
    ("who", "count", "code"),
    [("rat", 1000, "too-many-fighters"), ("ada", 101, "too-many-summoned"), ("bat", 1, "triggers-too-deep")],
)
def test_summons_without_end_are_an_error_with_a_line(who, count, code):
    with pytest.raises(pegasus.RunError) as raised:
        play(scene(character(who, when("battle-start", summon("bat", count=count))), rooms=[foes("rat bat")]))
    assert (raised.value.problem.code, raised.value.problem.line) == (code, 2)


def test_a_hero_joins_once_with_what_it_carries_and_owns():
    bo = character("bo", carry("ring"), life="party.life / 2", gold=3)
    ring = item("ring", change("defense", by=2), slot="hand", use="on-pickup")
    level = scene(ring, bo, character("ada", gold=4), rooms=[when("enter", join("bo"))] * 2)
    assert figures(level, "hero.bo.life", "hero.bo.defense", "hero.ada.gold", "item.ring.found") == (10, 2, 7, 0)


def test_a_hero_counts_only_in_the_runs_in_which_it_is_there():
    result = play(
        scene(rooms=[foes("rat"), when("enter", join("bo", chance="25%"), change("xp", by="party.alive - 1"))]), 2000
    )
    assert result["hero.ada.xp"].value == about(0.25, 2000)
    assert [result[name].value for name in ("hero.bo.survived", "hero.bo.life", "deaths", "place.1.bo.life")] == [
        1,
        20,
        0,
        None,
    ]


def test_the_partys_life_counts_a_hero_as_often_as_it_is_there():
    level = scene(rooms=[when("enter", join("bo", chance="25%")) + foes("rat")])
    life = play(level, 2000, record=0)["place.1.party-life"].value
    assert (life - 20) / 20 == about(0.25, 2000)
    assert "nan" not in str(pegasus.replay(scene(rooms=[foes("rat"), when("enter", join("bo"))]), 1))


def test_a_hero_who_joins_is_the_players():
    bo = character("bo", can("jab"), attack=1) + action("jab", damage(1))
    level = scene(bo, rooms=[when("enter", join("bo")) + foes("ogre")], player="random", max_turns=60)
    assert set(deeds(level, "bo").split()) == {"jab", "attack"}


def test_one_who_left_is_neither_dead_nor_revived_and_comes_back_as_it_was():
    bo = character("bo", when("battle-start", damage(5), apply("big"), leave(), once=True), when("death", note("dead")))
    ada = character("ada", when("battle-won", revive("100%", who="allies"), heal(9, who="allies")))
    content = status("big", change("life", by=9), lasts="run"), ada, bo
    assert figures(scene(*content, party="ada bo"), "deaths", "hero.bo.survived", "hero.bo.taken") == (0, None, 5)
    level = scene(*content, party="ada bo", rooms=[foes("rat"), when("enter", join("bo"))])
    assert (figures(level, "hero.bo.life"), notes(level)) == ((15,), "")
    told = str(pegasus.replay(level, 1))
    assert "bo leaves the party." in told
    assert "bo rejoins the party with 15 life." in told


def test_a_restore_undoes_a_joining_and_puts_back_stacks_and_factors():
    curse = status("curse", change("attack", multiply=2), stacks=5, lasts="run")
    first = when("cleared", apply("curse"), "<save/>")
    second = when("enter", apply("curse"), join("bo")) + foes("rat rat") + when("cleared", "<restore/>", once=True)
    level = scene(curse, character("bo", attack=1), rooms=[first, second])
    assert figures(level, "hero.ada.attack", "status.curse.applied", "hero.bo.dealt", "deaths") == (4, 3, 2, 0)
    assert column(level, "target", "join").count("bo") == 2


def test_a_party_that_has_all_left_is_defeated():
    assert figures(scene(character("ada", when("turn", leave()))), "defeat", "deaths") == (1, 0)


@pytest.mark.slow
def test_reports_allow_for_heroes_who_are_away(tmp_path, monkeypatch):
    monkeypatch.undo()
    monkeypatch.chdir(tmp_path)
    ada = character("ada", when("battle-start", summon("wolf")), when("battle-won", leave(), if_="visits('3')"))
    rooms = [foes("rat"), when("enter", join("bo"), join("cy", if_="false")) + foes("rat"), foes("rat rat")]
    result = pegasus.run(scene(WOLF, ada, character("rat", life="d6", attack="d12"), rooms=rooms), runs=100)
    assert "bo joins the party with 20 life." in (result.folder / "detailed.txt").read_text()
    assert "cy" in str(result) + (result.folder / "report.html").read_text()

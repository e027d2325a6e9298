"""A plugin sees the game as it is, and its choices are followed."""

import math

import pytest
from support import ROOT
from support.commands import command, document
from support.manual import blocks
from support.scenes import apply, attribute, carry, character, foes, item, loot, place, scene, status, way, when
from support.worlds import about, actors, battle, events, play, route, write

import pegasus

CASTERS_FIRST = blocks("docs/plugins.md", "python")[0]


def struck(level):
    return " ".join(event.target for event in events(level, "damage"))


def test_the_manuals_example():
    write("casters_first.py", CASTERS_FIRST)
    cast = character("rat", mana=1), character("bat", mana=5), character("imp", life=1, mana=3)
    level = scene(*cast, rooms=[foes("rat bat imp")], hero_targeting="casters-first")
    told = document(f"replay {level} --run 1 --plugin casters_first.py")["events"]
    assert [event["target"] for event in told if event["event"] == "damage"] == ["bat", "imp", "rat"]


@pytest.mark.slow
def test_the_manuals_other_examples_play():
    exec("\n".join(blocks("docs/plugins.md", "python")), {"__name__": "manual"})
    added = [it for it in pegasus.list_strategies() if it.plugin]
    assert {it.kind for it in added} == {"targeting", "movement", "battle", "player"}
    for it in added:
        setting = "hero-targeting" if it.kind == "targeting" else it.kind
        world = pegasus.load("example:dungeon", overrides={f"settings.{setting}": it.name + ":life" * it.scored})
        assert play(world, 20)["turns"].value > 0


def test_statuses_live_attributes_and_scores():
    @pegasus.targeting(scored=True)
    def marked(me, candidates):
        for foe in candidates:
            if foe.has("mark") or foe["glow"] + candidates.score(foe) == 7:
                return foe
        return candidates[-1]

    content = (
        status("mark") + attribute("glow", live=True, default="self.mana * 2"),
        character("imp", when("battle-start", apply("mark")), life=1) + character("bat", mana=2),
    )
    level = scene(*content, rooms=[foes("rat imp bat ogre")], hero_targeting="marked:target.mana + 1", max_turns=6)
    assert struck(level) == "imp bat ogre"


def test_it_chooses_who_gets_an_item():
    @pegasus.targeting
    def last(me, candidates):
        return candidates[len(candidates) - 1]

    tea = '<item id="tea"><change attribute="xp" by="1"/></item>'
    level = scene(tea, party="ada bo cy", rooms=[loot("tea"), foes("rat")], item_recipient="last")
    assert [event.actor for event in events(level, "use")] == ["cy"]


def test_chance_comes_from_the_runs_own_dice():
    @pegasus.targeting
    def mostly_last(me, candidates):
        return candidates[-1] if candidates.chance(0.8) else candidates[0]

    cast = {"ada": {"life": 1, "attack": 1}}, {"rat": {"life": 1}, "imp": {"life": 1, "attack": 1}}
    level = battle(*cast, battle="phases", hero_targeting="mostly-last")  # she wins if the imp falls first
    one, two = (play(level, 5000, workers=workers, record=0) for workers in (1, 2))
    assert one["victory"].value == about(0.8, 5000)
    assert one.runs.equals(two.runs)


def test_movement_sees_the_map_and_the_party():
    @pegasus.movement
    def fetch(here, exits):
        if not here.party.has("key"):
            return exits.towards(here.map.place("attic"))[0]
        for exit in exits:
            for beyond in exit.to.neighbours:
                if beyond.is_goal and not exit.to.has_foes:
                    return exit
        return exits.towards_goal().random()

    rooms = (
        place("hall", way("den"), way("yard"), way("stair")),
        place("stair", way("attic")) + place("attic", loot("key")),
        place("den", foes("rat"), way("out")) + place("yard", way("out")) + place("out"),
    )
    assert route(scene(item("key"), *rooms, movement="fetch")) == "hall stair attic stair hall yard out"


def test_no_step_is_stuck_and_no_actor_a_stalemate():
    @pegasus.movement
    def stay(here, exits):
        return None

    @pegasus.battle
    def truce(turn, fighters):
        return fighters[0] if turn.number < 4 else None

    assert pegasus.replay(scene(rooms=["", ""], movement="stay"), 1).outcome == "stuck"
    ended = pegasus.replay(scene(rooms=[foes("ogre")], battle="truce"), 1)
    assert (ended.outcome, ended.turns) == ("stalemate", 3)


def test_a_battle_strategy_keeps_a_clock_for_each_fighter():
    @pegasus.battle
    def delays(turn, fighters):
        actor = fighters[0]
        for fighter in fighters:
            if turn.number == 1:
                turn.clocks[fighter] = fighter.mana
            if turn.clocks[fighter] < turn.clocks[actor]:
                actor = fighter
        turn.clocks[actor] += math.floor(actor.mana)
        return actor

    cast = character("ada", carry("key"), mana=2), character("ogre", mana=5), item("key")
    level = scene(*cast, rooms=[foes("ogre")], battle="delays", max_turns=7)
    assert actors(level) == "ada ada ogre ada ada ada ogre"  # at 2 4 5 6 8 10 10


@pytest.mark.parametrize(("agility", "share"), [(3, 0.75), (0, 0)])
def test_the_lottery_goes_by_agility(agility, share):
    pegasus.load_plugin(ROOT / "plugins/lottery.py")
    level = battle(
        {"ada": {"life": 1, "attack": 1, "agility": agility}}, {"rat": {"life": 1, "attack": 1}}, battle="lottery"
    )
    assert play(level, 4000, record=0)["victory"].value == about(share, 4000)


def test_the_listing_has_docstrings_and_files():
    write("mine.py", CASTERS_FIRST)
    assert "Strike whoever has the most mana left. [mine.py]" in command("strategies --plugin mine.py").stdout
    assert {"kind": "targeting", "name": "lowest", "scored": True, "plugin": None}.items() <= next(
        it for it in document("strategies")["strategies"] if it["name"] == "lowest"
    ).items()


def test_a_global_that_changes_between_jobs_is_read_again():
    cell = {"__name__": "notebook", "pegasus": pegasus}
    exec("def index(): return AT\n@pegasus.targeting\ndef nth(me, candidates): return candidates[index()]", cell)
    level = scene(rooms=[foes("rat bat")], hero_targeting="nth")
    for at, order in ((0, "rat bat"), (-1, "bat rat")):
        cell["AT"] = at
        assert struck(level) == order

"""The expert plays well, plays fair, and plays the same everywhere. `make bench` tries more worlds and more seeds."""

import signal
import zipfile
from pathlib import Path

import pytest
from support.commands import command, document, start
from support.players import SOLVED, duel, fork, means, rows, trapped_doors
from support.worlds import about, contents, play, tag, world

import pegasus
from pegasus.world.policy import Policy

pytestmark = pytest.mark.slow
quick = pytest.mark.usefixtures("quick_learning")
SMALL = [row for row in rows("expected.csv") if row["world"] != "march.xml"]


@pytest.mark.parametrize("row", SMALL, ids=lambda row: row["world"])
def test_it_comes_near_perfect_play_and_never_passes_it(row):
    victory = means(SOLVED / row["world"], "expert", "victory", runs=20_000)
    assert victory >= float(row["floor"])
    assert victory <= float(row["optimal"]) or victory == about(float(row["optimal"]), 20_000)


def test_it_trains_for_as_long_as_that_pays():
    """Each lap kills 1 in 100, and adds 5 points to the odds at the boss. So 20 laps are best, with no fight in any."""
    level = world(
        '<attribute id="laps"/><character id="ada" life="1"/><party><member ref="ada"/></party>',
        '<place id="town"><exit to="boss" one-way="true"/><exit to="gym"/></place>',
        '<place id="gym"><when event="enter"><change attribute="laps" by="1"/><damage amount="9" chance="1%"/></when>',
        '</place><place id="boss"><when event="enter" if="d20 > self.laps"><damage amount="9"/></when></place>',
    )
    assert means(level, "expert", "victory", runs=10_000) == pytest.approx(0.99**20, abs=0.03)


@quick
def test_it_finds_what_takes_many_turns_to_pay():
    """Six turns of focus and one of nova win for sure. Seven strikes are as many as Ada lives to make, and never do."""
    moves = (
        '<attribute id="rage"/><action id="focus" target="self"><change attribute="rage" by="1"/></action>'
        '<action id="nova"><cost attribute="rage" amount="6"/><damage amount="99"/></action>'
        '<character id="post" extends="true" attack="1.5"/>'
    )
    level = duel('<can action="focus" prefer="false"/><can action="nova"/>', content=moves, foe_life=99, max_turns=99)
    assert [means(level, player, "victory") for player in ("script", "expert")] == [0, 1]


@quick
def test_it_uses_what_it_can_see():
    assert means(trapped_doors(secret=False), "expert", "victory") == 1


@quick
@pytest.mark.parametrize(
    "leak",
    [
        {},
        {"left": {"prefer": "self.trap = 2"}},
        {"left": {"weight": "self.trap = 2"}, "right": {"weight": "self.trap = 1"}, "movement": "random"},
        {"left": {"prefer": "self.hunch = 2"}, "content": '<attribute id="hunch" live="true" default="self.trap"/>'},
    ],
)
def test_it_sees_no_secret_even_through_the_scripts_habits(leak):
    values = {name: value for name, value in leak.items() if name != "content"}
    level = trapped_doors(leak.get("content", ""), **values)
    assert means(level, "script", "victory") == (1 if leak else about(0.5, 2000))
    assert means(level, "expert", "victory") == about(0.5, 2000)


@quick
def test_a_secret_max_life_does_not_show_in_how_wounded_a_foe_looks():
    """Only the twin whose `max_life` is 20 wins the battle by dying, and there is time for one blow."""
    level = world(
        '<attribute id="max_life" secret="true"/><attribute id="pick" shared="true" default="d2" secret="true"/>',
        '<character id="ada" life="10" attack="10"/><party><member ref="ada"/></party>',
        '<character id="one" life="10" max_life="10 * party.pick">'
        '<when event="death" if="self.max_life = 20"><damage who="allies" amount="99"/></when></character>',
        '<character id="two" like="one" max_life="10 * (3 - party.pick)"/>',
        '<place id="yard"><foe ref="one"/><foe ref="two"/></place>',
        max_turns=1,
    )
    assert means(level, "expert", "victory") == about(0.5, 2000)


@quick
def test_in_a_declared_battle_it_does_not_know_that_luck_has_replaced_an_earlier_heros_choice():
    """Ada's blow is a lucky one half the time, and Bo wins by betting on whether it will be."""
    bets = {"bet-on": "target.life = 7", "bet-against": "target.life = 9"}
    level = world(
        '<action id="lucky"><damage amount="3"/></action>',
        *(tag("action", tag("damage", amount=99, **{"if": test}), id=id) for id, test in bets.items()),
        '<character id="ada" life="9" attack="1" agility="9"><can action="lucky" chance="50%"/></character>',
        '<character id="bo" life="9" agility="5"><can action="bet-on"/><can action="bet-against"/></character>',
        '<party><member ref="ada"/><member ref="bo"/></party><character id="post" life="10"/>',
        '<place id="yard"><foe ref="post"/></place>',
        battle="declared",
        max_turns=2,
    )
    assert means(level, "expert", "victory") == about(0.5, 2000)


@quick
def test_a_roll_that_it_has_seen_tells_it_nothing_of_the_next():
    """Whether it may bet is one toss, and whether the bet wins is the very next."""
    bet = tag("action", '<damage amount="9" if="d2 = 1"/>', id="bet", **{"if": "d2 = 1"})
    level = duel('<can action="bet"/>', content=bet, foe_life=9)
    assert means(level, "expert", "victory") == about(0.25, 2000)


@quick
def test_it_counts_stacks():
    """The foe starts with one stack or two. One blow kills it under an odd number, the other under an even."""
    blows = "".join(
        tag("action", f"""<damage amount="9 * (mod(target.has('mark'), 2) = {rest})"/>""", id=id)
        for id, rest in (("odd", 1), ("even", 0))
    )
    marks = (
        '<status id="mark" stacks="4"/><character id="post" extends="true">'
        '<when event="battle-start"><apply status="mark"/><apply status="mark" chance="50%"/></when></character>'
    )
    level = duel('<can action="odd"/><can action="even"/>', content=blows + marks, foe_life=9)
    assert [means(level, player, "victory") for player in ("script", "expert")] == [about(0.5, 2000), 1]


@quick
@pytest.mark.parametrize(("aim", "metric"), [("-turns", ""), ("-minutes", '<metric id="minutes" value="turns / 2"/>')])
def test_it_follows_another_aim(aim, metric):
    """Both ways win. The left one has a fight of 19 turns, and the right one of 5."""
    fights = (
        f'<character id="{id}" life="{life}"/><place id="{id}" extends="true"><foe ref="{id}"/></place>'
        for id, life in (("left", 10), ("right", 3))
    )
    level = fork(*fights, '<character id="ada" extends="true" attack="1"/>', metric, aim=aim)
    assert [means(level, player, "turns") for player in ("script", "expert")] == [19, 5]


@quick
def test_it_learns_in_a_game_that_outgrows_its_tables():
    horde = (
        '<character id="gnat" life="1"/><place id="left" extends="true"><foe ref="gnat" count="self.life * 3"/></place>'
    )
    level = fork(horde, max_turns=5)
    assert [means(level, player, "victory") for player in ("script", "expert")] == [0, 1]


@quick
def test_a_fault_that_only_it_meets_names_the_line():
    level = fork(
        '<place id="right" extends="true"><when event="enter"><heal amount="1 / (self.life - 10)"/></when></place>'
    )
    assert means(level, "script", "victory") == 1
    assert "level.xml:7: " in command(f"run {level} --player expert", 2).stderr


@quick
@pytest.mark.parametrize(
    ("level", "note"),
    [
        (lambda: duel(foe_life=1), "skill cannot matter"),
        (fork, "plays as the script does"),
        (lambda: SOLVED / "march.xml", "too large"),
    ],
)
def test_it_says_what_a_reader_must_know_and_never_does_worse_than_the_script(level, note):
    line = f"run {level()} -n 300 --record 0" + " --scenario epic" * (note == "too large")
    found, script = document(f"{line} --player expert"), document(line)
    assert note in " ".join(found["notes"])
    assert found["metrics"]["victory"]["high"] >= script["metrics"]["victory"]["value"]
    assert note in " ".join(command(f"{line} --player expert").stdout.split())


@quick
def test_the_policy_and_the_figures_are_the_same_for_any_workers(tmp_path, monkeypatch):
    level = pegasus.load(SOLVED / "save.xml", player="expert")
    for workers in (1, 3):
        monkeypatch.setattr(
            "pegasus.runner.policies.cache_folder", lambda workers=workers: tmp_path / f"cache{workers}"
        )
        play(level, 600, workers=workers, out=f"by{workers}")
    one, three = contents("by1"), contents("by3")
    assert (one["policy.zip"], one["summary.json"]) == (three["policy.zip"], three["summary.json"])
    assert one["policy.zip"] != contents(play(level, 10, seed=1, out="other").folder)["policy.zip"]


@quick
def test_an_unchanged_world_learns_once_and_a_stored_result_never_again(monkeypatch, tmp_path):
    first = play(pegasus.load(SOLVED / "heal.xml", player="expert"), 30, out="stored")
    monkeypatch.setattr("pegasus.runner.policies.Learner", None)
    assert means(SOLVED / "heal.xml", "expert", "victory", runs=30) == first["victory"].value
    assert means(SOLVED / "heal.xml", "expert", "victory", skill="50%") < first["victory"].value

    monkeypatch.setattr("pegasus.runner.policies.cache_folder", lambda: tmp_path / "elsewhere")
    stored = first.events[first.events.run == 7].reset_index(drop=True)
    assert pegasus.replay("stored", 7).events.astype(object).equals(stored.astype(object))
    assert zipfile.ZipFile("stored/policy.zip").namelist() == ["policy.json", "weights.float16"]

    Path("stored/policy.zip").write_bytes(Policy().to_bytes())
    assert "no longer the policy that the expert played by" in command("replay stored --run 7", 2).stderr
    Path("stored/policy.zip").write_bytes(b"PK, but no more")
    assert "policy.zip: this does not hold a policy" in command("replay stored --run 7", 2).stderr


@quick
def test_a_damaged_cache_is_learnt_again():
    level = trapped_doors(secret=False)
    means(level, "expert", "victory")
    (cached,) = Path("cache/policies").iterdir()
    whole = cached.read_bytes()
    cached.write_bytes(whole[:100])
    assert (means(level, "expert", "victory"), cached.read_bytes()) == (1, whole)


def test_learning_shows_progress_and_stops_at_ctrl_c():
    level = SOLVED / "march.xml"
    with start(f"run {level} --player expert --seed 987") as job:
        while "The expert is learning" not in (line := job.stderr.readline()):
            assert line
        job.send_signal(signal.SIGINT)
        _, stderr = job.communicate(timeout=20)
    assert (job.returncode, "Traceback" in stderr) == (130, False)

"""What the page says of why runs fail, of locks and keys, and of where a run can be seen."""

import re
from pathlib import Path

import pytest
from lxml import html
from support.charts import plot, said, words
from support.commands import command
from support.worlds import ADA, play, tag, world

import pegasus
from pegasus.reporting.charts.map_signs import key_tags

TWO_KEYS = Path(__file__).parents[1] / "cases/two-keys.xml"


@pytest.fixture(scope="module")
def gamebook(tmp_path_factory):
    return pegasus.run("example:gamebook", runs=400, seed=2, out=tmp_path_factory.mktemp("gamebook"), charts=False)


@pytest.mark.slow
def test_the_foe_who_wins_an_opposed_roll_is_named(gamebook):
    assert "100% of the heroes who die in 100. The lamp room fall to the Keeper." in said("verdict", gamebook.folder)
    assert "backlash" not in said("verdict", gamebook.folder)


@pytest.mark.slow
def test_the_item_that_the_fallen_lacked_is_named(gamebook):
    runs, visits = gamebook.runs.set_index("run"), gamebook.visits
    roped = runs.index.isin(gamebook.events.query("event == 'find' and item == 'rope'").run)
    fell = (runs.ended_at == "fall")[runs.index.isin(visits.run[visits.place == "stair"]) & ~roped].mean()
    for sentence in (
        f"Without rope, {fell:.0%} of the parties that enter 35. The broken stair fall in 13. The long fall.",
        "Without rope, 100% of the parties that enter 71. The cellar fall there.",
    ):
        assert f"{sentence} Of those that have found it by then, 0% do." in said("verdict", gamebook.folder)


@pytest.mark.slow
def test_the_defeat_shown_is_from_the_place_that_is_blamed(gamebook):
    defeats = gamebook.runs.query("outcome == 'defeat'")
    assert defeats.ended_at.iloc[0] != defeats.ended_at.mode()[0] == "lamp"
    run = defeats.query("ended_at == 'lamp'").run.iloc[0]
    assert f"Defeat: run {run}, in 100. The lamp room" in said("logs", gamebook.folder)
    assert "Outcome: defeat, in 100. The lamp room" in said("logs", gamebook.folder)


@pytest.mark.slow
def test_why_parties_are_stuck_in_the_tower():
    result = pegasus.run("example:tower", runs=150, out="out")
    holding = result["too_weak"].value / result["stuck"].value
    roof = "the way from Third floor (floor-3) to Roof"
    assert (
        f"{holding:.0%} of stuck parties are held up by the condition on {roof}. "
        """They have what its lock needs, but it depends on prefer="self.life > base('chandler', 'toll')"."""
    ) in said("verdict")
    upstairs = result.runs.run.isin(result.visits.query("place == 'floor-3'").run)
    keyless = ~result.runs.run.isin(result.events.query("event == 'find' and item == 'red'").run)
    share = (upstairs & keyless).sum() / (result.runs.outcome == "stuck").sum()
    assert f"{share:.0%} of stuck parties lack red key, for {roof}." in said("verdict")
    assert f"{share:.0%} of stuck parties are held up by the condition on the way from Third" in said("verdict")
    assert "Armoury" not in said("verdict")  # it is locked too, but no goal or key lies beyond it


def test_a_door_shows_both_its_lock_and_its_condition():
    door = '<exit to="b" requires="k" if="self.life > 99"/>'
    level = world(ADA, f'<item id="k"/><place id="a"><loot ref="k"/>{door}</place><place id="b"/>')
    result = pegasus.run(level, runs=1, out="out")
    assert 'the way from a needs k, and depends on if="self.life > 99"' in said("places")
    signs = {line.get_label(): line.get_xydata()[0] for line in reversed(plot(result, "map").lines)}
    assert (signs["if"] - signs["lock"]).tolist() == pytest.approx([0.21, 0], abs=0.03)


def test_two_long_keys_read_as_two():
    result = pegasus.run(TWO_KEYS, runs=5, out="out")
    assert "needs Silver key of the crypt and Golden key of the crypt" in said("places")
    texts = words(plot(result, "map").texts)
    assert "S, G" in texts
    assert texts[-6:] == ["S", "Silver key of the crypt", "B", "Bishop's signet ring", "G", "Golden key of the crypt"]


@pytest.mark.slow
def test_a_large_map_names_its_keys():
    rooms = [tag("place", tag("exit", to=f"p{at + 1}"), id=f"p{at}") for at in range(1, 40)]
    first, last = '<place id="p0"><loot ref="k"/><exit to="p1"/></place>', '<place id="p40" requires="k"/>'
    texts = words(plot(play(world(ADA, '<item id="k" name="Moon key"/>', first, *rooms, last)), "map").texts)
    assert (texts.count("M"), texts[-1]) == (3, "Moon key")


def test_every_key_gets_its_own_tag():
    names = ["red key", "rusty key", "key 12", "key", "key", "key", "key", "?"]
    tags = key_tags(dict(enumerate(names)))
    assert list(tags.values()) == ["R", "Ru", "12", "K", "Ke", "Key", "K2", "K3"]


def test_a_key_that_opens_a_door_is_not_called_unused():
    result = pegasus.run("example:paper", runs=60, out="out")
    row = rf"key [\d.]+ \([^)]*\) kept {result['place.6.reached'].value:.1%} of runs"
    assert re.search(row, said("items"))
    assert re.search(row, " ".join(Path("out/summary.txt").read_text("utf-8").split()))


@pytest.mark.parametrize("goals", ["left", "left right"])
def test_a_win_does_not_count_as_failing_in_the_goal(goals):
    fight = '<foe ref="ogre" chance="50%"/>'
    level = world(
        ADA,
        '<character id="ogre" life="99" attack="99"/>',
        '<place id="fork"><exit to="left" one-way="true"/><exit to="right" one-way="true"/></place>',
        f'<place id="left">{fight}</place><place id="right">{fight}</place>',
        goal=goals,
        movement="random",
    )
    screen, runs = command(f"run {level} -n 40 --out out").stdout, pegasus.Result("out").runs
    assert re.search(r"Place +Reached +Failed", screen)
    for place in ("left", "right"):
        failed = ((runs.ended_at == place) & (runs.outcome != "victory")).mean()
        assert re.search(rf"^{place} +\S+ +{failed:.1%} ", screen, re.MULTILINE)


def test_a_page_in_a_batch_links_back_to_the_index_and_lists_its_parts():
    def links(label):
        return html.parse("out/a b/tutorial/report.html").xpath(f"//nav[@aria-label='{label}']/a")

    for _ in range(2):
        list(pegasus.run_batch("example:tutorial", runs=2, out="out/a b"))
        assert [link.get("href") for link in links("Index")] == ["../index.html"]
    pegasus.report("out/a b/tutorial")
    assert [link.get("href") for link in links("Index")] == ["../index.html"]
    page = links("Contents")[0].getroottree()
    assert [(link.get("href"), link.text) for link in links("Contents")] == [
        (f"#{heading.get('id')}", heading.text) for heading in page.iter("h2")
    ]
    pegasus.run("example:tutorial", runs=2, out="out/a b/unlisted")
    assert "index.html" not in Path("out/a b/unlisted/report.html").read_text("utf-8")

"""What the reports make of retries, jumps, shops, statuses, actions and a world's own metrics."""

import re
from pathlib import Path

import pytest
from lxml import html
from support.charts import said
from support.commands import command
from support.worlds import ADA, battle, places, tag, world, write

import pegasus
from pegasus.reporting.charts import canvas, gallery
from pegasus.reporting.reader import ResultReader
from pegasus.tools.result import contents_of

# Ada buys the key, and dies in the lair's second turn. She wakes in town with the life to win in three more.
QUEST = (
    '<attribute id="gold" shared="true"/><item id="key"/>',
    '<action id="kick" name="Kick"><damage amount="1"/></action><action id="nova"><damage amount="9"/></action>',
    '<character id="ada" life="1" gold="5"><can action="kick"/></character>',
    '<character id="ogre" life="2" attack="1"/><party><member ref="ada"/></party>',
    '<when event="wiped"><revive/><change attribute="life" by="9"/><go to="town"/></when>',
    '<place id="town"><offer ref="key" price="2" if="not has(\'key\')"/>',
    '<exit to="road" one-way="true" if="true"/></place>',
    '<place id="road"><when event="enter"><give item="key" count="-1" if="false"/></when><exit to="lair"/></place>',
    '<place id="lair" requires="key"><foe ref="ogre"/></place>',
    '<metric id="purse" name="Gold left" value="party.gold" at="lair"/><metric id="slow" value="turns" stat="p90"/>',
    '<metric id="retried" value="retries > 0"/>',
)


def test_metrics_actions_and_retries_are_in_every_report():
    screen = command(f"run {world(*QUEST)} -n 4 --out out").stdout
    text = Path("out/summary.txt").read_text("utf-8")
    for report in (screen, text, said("metrics")):
        assert re.search(r"Gold left .* 3\.00 +3\.00 to 3\.00", report)
        assert re.search(r"slow .* 5\.00", report)
        assert re.search(r"retried .* 100% +above 51\.0%", report)
    for report in (text, said("actions")):
        assert re.search(r"Kick +3\.00", report)
    assert "Retries after a wipe: 1.00" in screen
    for sentence in ("try again 1.00 times", "party out in 50% of its battles", "Nobody ever uses nova."):
        assert sentence in said("verdict")
    assert "No party is wiped out" not in said("verdict")


def test_the_map_has_jumps_conditions_and_keys_for_sale():
    result = pegasus.run(world(*QUEST), runs=2, reports=False)
    reader = ResultReader(result.world, contents_of(result).summary, contents_of(result).manifest, result.folder)
    with canvas.style():
        axes, gold = (
            gallery.draw_chart(reader, "map").figure.axes[0],
            gallery.draw_chart(reader, "means", "gold").figure,
        )
    roads = {shape.get_label(): shape.get_linestyle() for shape in axes.patches if " " in (shape.get_label() or "")}
    assert {name: style == "solid" for name, style in roads.items()} == {
        "town road": True,
        "road lair": True,
        "lair town": False,
    }
    words = [text.get_text() for text in axes.texts]
    assert (words.count("K"), words.count("jump")) == (3, 1)  # at the shop, on the lair, and in the legend
    assert "exit with a condition" in words
    assert [text.get_text() for text in gold.legends[0].texts] == ["the party"]


@pytest.mark.parametrize(
    ("effect", "cause"),
    [
        ('<apply status="burn"/>', "Burning"),
        ('</when><when event="turn" name="the cold" side="heroes"><damage amount="1"/>', "the cold"),
        ('<damage amount="1"/>', "a hazard or another effect"),
        ('<change attribute="life" to="0"/>', "a hazard or another effect"),
    ],
)
def test_deaths_that_no_foe_deals(effect, cause):
    burn = '<status id="burn" name="Burning"><when event="turn"><damage amount="1"/></when></status>'
    start = f'<when event="battle-start" side="heroes"><heal amount="0"/>{effect}</when>'
    pegasus.run(battle({"ada": {"life": 1}}, {"x": {"life": 1}}, burn, start), runs=2, out="out")
    assert f"100% of the heroes who die in arena fall to {cause}." in said("verdict")


@pytest.mark.parametrize(("allow", "warned"), [("unused", True), ("unused Soft_Lock", False)])
def test_getting_stuck_by_design_is_no_cause_for_a_warning(allow, warned):
    level = write("level.xml", tag("world", ADA, places(pit="", roof=""), allow=allow))
    assert ("got stuck" in command(f"run {level} -n 1 --out out").stderr) == warned
    assert ("got stuck" in said("verdict"), "stuck runs end in pit" in said("verdict")) == (warned, True)


def test_an_attribute_that_has_no_value_at_times():
    ratio = '<attribute id="ratio" live="true" default="self.attack / self.attack"/>'
    never = '<attribute id="never" live="true" default="self.defense / self.defense"/>'
    level = battle({"ada": {"life": 1, "attack": "d2 - 1"}, "bo": {"life": 1}}, {}, ratio, never)
    pegasus.run(level, runs=20, out="out", charts="means box", attributes="ratio never")
    means, box = (image.get("alt") for image in html.parse("out/report.html").iter("img"))
    assert (means.endswith(": ada from 1.0 to 1.0."), box.endswith("from 1.0 to 1.0.")) == (True, True)
    assert "means-never, box-never : the attribute never had a value" in said("missing")


def test_the_action_that_kills():
    level = world(
        '<action id="attack"><damage amount="1" who="self" if="chance(10%)"/></action>',
        '<action id="bite" name="Bite"><damage amount="1"/></action><action id="claw"><damage amount="1"/></action>',
        '<character id="ogre" life="1"><can action="claw" if="chance(20%)"/><can action="bite"/></character>',
        '<character id="ada" life="1" attack="1"/><party><member ref="ada"/></party>',
        '<place id="lair"><foe ref="ogre"/></place>',
    )
    blows = pegasus.run(level, runs=300, out="out").events.query("event == 'damage'").action.value_counts()
    assert blows["attack"] > 0  # these count as the ogre's, since she was aiming at it
    share = blows["bite"] / 300
    assert f"100% of the heroes who die in lair fall to ogre. The last blow is Bite for {share:.0%}" in said("verdict")


def test_the_item_that_victory_goes_with():
    level = world(
        '<item id="axe"><change attribute="attack" by="1"/></item><item id="map"/>',
        '<character id="ada" life="1" attack="1"/><party><member ref="ada"/></party>',
        '<character id="ogre" life="d3" attack="1"/>',
        '<place id="shed"><loot ref="axe" count="d2 - 1"/><loot ref="map"/><exit to="lair"/></place>',
        '<place id="lair"><foe ref="ogre"/></place>',
    )
    result = pegasus.run(level, runs=600, out="out", charts="victory-by-item")
    won, armed = result.runs.outcome == "victory", result.runs["items"] == 2
    sentence = f"{won[armed].mean():.0%} of the parties that find axe win. Of the rest, {won[~armed].mean():.0%} do."
    assert f"{sentence} That is association, not cause." in said("verdict")
    assert "map" not in html.parse("out/report.html").find(".//img").get("alt")  # every run finds it

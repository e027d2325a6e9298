"""A campaign's danger and pace, against the stored tables as pandas reads them."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.charts import labelled, plot, said, widths, words
from support.commands import command
from support.worlds import ADA, ARENA, battle, play, world

import pegasus
from pegasus.reporting import pacing
from pegasus.reporting.charts import choice, defaults, level_map
from pegasus.reporting.wording import route
from pegasus.results import store
from pegasus.tools.report import reader_of

pytestmark = pytest.mark.slow

CAMPAIGN = Path(__file__).parents[1] / "cases/campaign/world.xml"
RUNS = 12
CLOCK = ["settings.turn-seconds=uniform(1, 3)", "settings.move-seconds=8", "attribute.secs.quiet=true"]


@pytest.fixture(scope="module")
def campaign():
    return play(CAMPAIGN, RUNS)


@pytest.fixture(scope="module")
def timed():
    return play(pegasus.load(CAMPAIGN, overrides=CLOCK), RUNS)


@pytest.fixture(scope="module")
def quest():
    """Unlike the campaign's, some of its runs end in defeat, and only some are recorded."""
    return play("example:quest", 90, record=60)


@pytest.fixture(autouse=True)
def _batches_that_end_in_mid_run(monkeypatch):
    read = store.read_batches

    def in_pieces(*arguments):
        for batch in read(*arguments):
            size = max(7, len(batch) // 9)
            yield from (batch.slice(at, size) for at in range(0, len(batch), size))

    monkeypatch.setattr(store, "read_batches", in_pieces)
    monkeypatch.setattr("pegasus.reporting.reader._MAX_HELD_BYTES", 0)


def timed_visits(result, unit):
    visits = result.visits.astype({"place": str, unit: float})
    return visits.assign(ended=visits.groupby("run")[unit].cumsum())


def band(values):
    """The least values that 10%, 50% and 90% of the runs do not exceed."""
    return [sorted(values)[-(-len(values) * tenths // 10) - 1] for tenths in (1, 5, 9)]


@pytest.mark.parametrize(
    ("name", "attribute", "unit"),
    [("campaign", "level", "turns"), ("quest", "gold", "turns"), ("timed", "gold", "minutes")],
)
def test_an_attribute_against_time(request, name, attribute, unit):
    result = request.getfixturevalue(name)
    axes, visits = plot(result, "timeline", attribute), timed_visits(result, unit)
    states = visits[["run", "visit", "ended"]].merge(result.heroes[["run", "visit", attribute]])
    lengths, won = visits.groupby("run").ended.max(), result.runs.set_index("run").outcome == "victory"
    moments, medians = labelled(axes.lines)["median"].get_data()
    outline = labelled(axes.collections)["band"].get_paths()[0].vertices
    assert (moments[0], moments[-1], axes.get_xlabel()) == (0, pytest.approx(band(lengths)[2]), unit.capitalize())
    for moment, median in list(zip(moments, medians, strict=True))[:-1:7]:
        values = states[states.ended <= moment].groupby("run")[attribute].last()
        edges = outline[outline[:, 0] == moment, 1]
        assert [edges.min(), median, edges.max()] == band(values[(lengths >= moment) | won[lengths.index]])
    assert axes.get_ylim()[0] <= outline[:, 1].min() <= outline[:, 1].max() <= axes.get_ylim()[1]
    arrivals = (visits.ended - visits[unit])[visits.entry == 1].groupby(visits.place).median()
    marks = {name[3:]: line.get_xdata()[0] for name, line in labelled(axes.lines).items() if name.startswith("at ")}
    assert len(marks) > 1
    assert marks == pytest.approx(arrivals[list(marks)].to_dict())


def test_a_timeline_says_when_it_takes_fewer_runs(quest, monkeypatch):
    monkeypatch.setattr(pacing, "TIMELINE_RUNS", 10)
    axes = plot(quest, "timeline", "level")
    assert axes.get_xlim()[1] == band(quest.runs.turns[:10])[2]
    assert words(axes.figure.texts)[1].startswith("Only the first 10 recorded runs of 90")


@pytest.mark.parametrize(("name", "unit"), [("campaign", "turns"), ("timed", "minutes")])
def test_time_by_place(request, name, unit):
    campaign = request.getfixturevalue(name)
    axes, spent = plot(campaign, "time"), timed_visits(campaign, unit).groupby("place")[unit].sum() / RUNS
    drawn = dict(zip(words(axes.get_yticklabels()), widths(axes.patches), strict=True))
    assert drawn == pytest.approx(spent[spent > 0].to_dict())
    assert sum(drawn.values()) == pytest.approx(campaign.runs[unit].mean())


def test_length_in_minutes(timed):
    axes = plot(timed, "length")
    counts, edges, _ = labelled(axes.patches)["victory"].get_data()
    assert list(counts) == list(np.histogram(timed.runs.minutes, edges)[0])
    assert float(axes.get_title("left").split()[-2]) == pytest.approx(timed.runs.minutes.median(), abs=0.06)


def test_the_clock_is_on_the_screen_and_in_the_findings():
    screen = command("run example:quest -n 9 --set settings.turn-seconds=6 --out out").stdout
    result = pegasus.Result("out")
    total, spent = result.runs.turns.mean() / 10, result.visits.groupby("place").turns.sum().max() / 9 / 10
    assert f"Minutes: {total:.2f} in a mean run" in screen
    assert f"minutes {total:.1f}" in said("verdict")
    assert f"That is {spent:.1f} of a mean run's {total:.1f} minutes." in said("verdict")


def test_quiet_attributes_are_not_charted_unless_named(campaign, timed):
    assert ["secs" in defaults.varying_attributes(reader_of(result)) for result in (campaign, timed)] == [True, False]


def test_a_verdict_of_no_change_mentions_the_retries_that_moved():
    screen = command(f"compare {CAMPAIGN} --set green-dragon.attack=110 -n 20 --out out").stdout
    assert "victory alone. With green-dragon.attack=110, parties are wiped out and retry clearly more often." in screen


def test_campaigns_are_compared_by_danger():
    screen = command("compare example:quest --scenario base --set toad.life=20 -n 60 --out out").stdout
    assert ("place.hoard.danger" in screen, "lethality" in screen) == (True, False)
    assert "The danger of" in Path("out/report.html").read_text("utf-8")


@pytest.mark.parametrize(("name", "place", "row"), [("campaign", "garinham", "garinham"), ("quest", "hoard", "Toad")])
def test_attempts(request, name, place, row):
    result = request.getfixturevalue(name)
    axes, tries = plot(result, "attempts"), []
    for _, events in result.events.query("place == @place and event in ('enter', 'wipe')").groupby("run").event:
        story = "".join(event[0] for event in events)
        tries.append(len([attempt for attempt in story.split("w") if attempt]))
    [at] = [at for at, label in enumerate(words(axes.get_yticklabels())) if label.startswith(row)]
    groups = pd.cut(tries, [0, 1, 2, 4, 9, np.inf], labels=["1", "2", "3 to 4", "5 to 9", "10 or more"])
    shares = {group: count / len(tries) for group, count in groups.value_counts().items() if count}
    drawn = {group: widths(bars)[at] for group, bars in labelled(axes.containers).items() if widths(bars)[at]}
    assert len(shares) > 1
    assert drawn == pytest.approx(shares)
    assert words(axes.texts)[at] == f"mean {np.mean(tries):.1f}, p90 {band(tries)[2]}"


def test_gold_by_source_adds_up_to_the_purse(campaign):
    axes, changes = plot(campaign, "gold"), campaign.events.query("attribute == 'gold' and target == 'hero'")
    drawn = dict(zip(words(axes.get_yticklabels()), widths(axes.patches), strict=True))
    by_trigger = changes.groupby("trigger", observed=True).amount.sum().abs() / RUNS
    for source, trigger in (("on kill", "kill"), ("on wiped", "wiped"), ("on cleared, in town", "cleared")):
        assert drawn[source] == pytest.approx(by_trigger[trigger])
    assert drawn["buying herb"] == pytest.approx(24 * campaign["item.herb.found"].value)
    earned, spent = (sum(widths(labelled(axes.containers)[side])) for side in ("earned", "spent"))
    assert 120 + earned - spent == pytest.approx(campaign["hero.hero.gold"].value)


def test_shared_gold_counts_once_and_a_foes_not_at_all():
    level = battle(
        {"ada": {"life": 9, "attack": 1, "gold": 5}, "bo": {"life": 9}},
        {"rat": {"life": 1, "gold": 7}},
        '<attribute id="gold" shared="true"/>',
        '<when event="death" name="spoils"><change who="enemies" attribute="gold" by="self.gold"/></when>',
        '<when event="death" name="robbed"><change attribute="gold" to="0"/></when>',
    )
    axes = plot(play(level, 2), "gold")
    assert (words(axes.get_yticklabels()), widths(axes.patches)) == (["spoils"], [7])


def test_whom_the_party_summons_shares_its_purse_and_whom_a_foe_summons_does_not():
    level = world(
        '<attribute id="gold" shared="true"/>',
        '<character id="ada" life="99" attack="1"><when event="battle-start"><summon ref="imp"/></when></character>',
        '<character id="witch" life="1"><when event="battle-start"><summon ref="imp"/></when></character>',
        '<character id="imp" life="1"><when event="battle-start" name="tithe"><change attribute="gold" by="3"/></when>',
        '<when event="death" name="spoils"><change who="enemies" attribute="gold" by="7"/></when></character>',
        '<party><member ref="ada"/></party><place id="hut"><foe ref="witch"/></place>',
    )
    result = play(level, 4)
    axes = plot(result, "gold")
    assert (words(axes.get_yticklabels()), widths(axes.patches)) == (["spoils", "tithe"], [7, 3])
    assert result["hero.ada.gold"].value == 10


def test_a_route_that_keeps_doubling_back_is_shaded():
    """Its 600 steps go to and fro between two places, so each has half of every stretch of ten."""
    places = '<place id="a"><exit to="b"/></place><place id="b"/><place id="out"/>'
    axes = plot(play(world(ADA, places, movement="random", max_moves=599), 2), "route")
    assert not axes.lines
    assert axes.collections[0].get_array().tolist() == [[0.5] * 60, [0.5] * 60, [None] * 60]


def test_a_party_life_that_overflows_is_not_shown():
    level = battle({"ada": {"life": "1e308", "attack": 1}, "bo": {"life": "1e308"}}, {"rat": {"life": 1}})
    assert "inf of" not in command(f"run {level} -n 2").stdout


def test_a_restore_undoes_neither_attempts_nor_the_first_arrival():
    """Each try at the boss takes two minutes, and Ada loses the first two."""
    level = world(
        ADA,
        '<character id="ogre" life="1"/><when event="wiped"><restore/></when>',
        '<place id="camp" seconds="60"><exit to="lair"/></place><place id="lair" seconds="60"><foe ref="ogre"/>',
        '<when event="enter" if="2 > retries"><damage amount="99"/></when></place>',
    )
    result = play(level, 2)
    assert words(plot(result, "attempts").texts) == ["mean 3.0, p90 3"]
    assert labelled(plot(result, "timeline", "life").lines)["at lair"].get_xdata()[0] == 1


def danger_from_the_tables(result):
    battles = result.visits[result.visits.battle].place.value_counts()
    return (result.events.query("event == 'wipe'").place.value_counts() / battles).dropna()


@pytest.mark.parametrize("stored", ["today", "before the metrics of battles"])
def test_a_campaign_is_ranked_by_danger_per_battle(stored):
    command(f"run {CAMPAIGN} example:tutorial -n {RUNS} --detail 0 --out out")
    folder = Path("out/campaign")
    if stored != "today":
        summary = json.loads((folder / "summary.json").read_bytes())
        metrics = {name: each for name, each in summary["metrics"].items() if not name.endswith(("battles", "danger"))}
        (folder / "summary.json").write_text(json.dumps(summary | {"metrics": metrics}))
    screen, result = command(f"report {folder}").stdout, pegasus.Result(folder)
    danger = danger_from_the_tables(result)
    assert result["place.garinham.lethality"].value == 1 > result["place.lair.lethality"].value
    verdict = said("verdict", folder)
    assert f"most dangerous place is lair: it wipes the party out in {danger['lair']:.0%} of its battles." in verdict
    wipes = (result.events.query("event == 'wipe'").place == "garinham").sum() / RUNS
    assert f"The most wipes happen in garinham: {wipes:.1f} in a mean run." in verdict
    assert ("Every party wins in the end." in verdict, "wipes out 100%" in verdict) == (True, False)
    for report in (screen, said("places", folder)):
        assert f" {danger['garinham']:.1%} " in report.split("garinham", 1)[1]
    boxes, hottest = labelled(plot(result, "map").patches), np.ceil(10 * danger.max()) / 10
    for place, share in danger.items():
        assert boxes[place].get_facecolor() == level_map.HEAT(share / hottest)
    rows = csv.DictReader(Path("out/index.csv").read_text("utf-8-sig").splitlines())
    assert [row["deadliest_place"] for row in rows] == ["lair", "vault"]


def test_a_trap_in_a_campaign_keeps_its_lethality():
    level = world(
        ADA,
        '<character id="rat" life="1"/>',
        '<place id="field" respawn="true"><foe ref="rat"/><exit to="pit" if="visits(\'field\') > 2"/>',
        '<exit to="field"/></place><place id="pit"><when event="enter"><damage amount="99"/></when></place>',
        movement="first",
    )
    result = pegasus.run(level, runs=3, out="out")
    assert "The most dangerous place is pit: it wipes out 100% of the parties that enter it." in said("verdict")
    assert "100% wiped out" in words(plot(result, "map").texts)


def drawn_by_default(monkeypatch, source, runs, **options):
    monkeypatch.setattr(choice, "DEFAULT", choice.NAMES)
    pegasus.run(source, runs=runs, out="out", **options)
    return {path.stem for path in Path("out/charts").iterdir()}


def test_a_campaigns_default_charts(monkeypatch):
    drawn = drawn_by_default(monkeypatch, CAMPAIGN, 3, attributes="level", detail=0)
    assert drawn == {"map", "timeline-level", "time", "attempts", "gold", "box-level", "length", "damage"}
    assert "route, routes: no route stands out" in said("missing")
    command("report out --charts outcomes")
    assert Path("out/charts/outcomes.png").exists()


def test_a_world_that_asks_for_all_charts_gets_even_a_plain_pie(monkeypatch):
    monkeypatch.setattr(choice, "NAMES", ("outcomes",))
    assert drawn_by_default(monkeypatch, world(ADA, ARENA, charts="all"), 2) == {"outcomes"}


@pytest.mark.parametrize(
    ("places", "longest", "shown"),
    [
        ("abab", 4, "a > b > a > b"),
        ("abbbc", 5, "a > b x3 > c"),
        ("abbabbbacacd", 5, "(a > b x2-3) x2 > (a > c) x2 > d (12 places)"),
        ("abcabcabcd", 5, "(a > b > c) x3 > d (10 places)"),
        ("ababcdefg", 6, "(a > b) x2 > c > ... > g (9 places)"),
    ],
)
def test_routes_collapse_repeats(places, longest, shown):
    assert route(list(places), longest) == shown


def test_routes_that_were_taken_once_are_not_listed():
    screen = command(f"run {CAMPAIGN} -n 3 --no-reports").stdout
    assert "No route was taken twice. Run 1 went\n  (town > tantegel x1-6) x17 > (town > garinham" in screen
    assert "minutes_at_kol" in screen  # the seventh of its own metrics

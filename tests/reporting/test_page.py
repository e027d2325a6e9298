"""report.html, the choice of charts, and a batch's index."""

import base64
import csv
import json
import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from lxml import etree, html
from PIL import Image
from support.commands import command, document
from support.worlds import ADA, ARENA, battle, contents, places, play, tag, world, write

import pegasus
from pegasus.reporting.charts import choice
from pegasus.reporting.charts.choice import DEFAULT
from pegasus.results.manifest import world_digest

NASTY = "=1+1 </title><img src=x onerror=alert(1)> $\\frac$ {{ 7*7 }}"


def page(folder="out", name="report.html"):
    return html.fromstring(Path(folder, name).read_bytes())


def text(folder="out", id="verdict"):
    return " ".join(page(folder).get_element_by_id(id).text_content().split())


def charts(folder="out"):
    return sorted(path.name for path in Path(folder, "charts").glob("*"))


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    """The paper's result, with the charts that a user gets by default."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(choice, "DEFAULT", DEFAULT)
        return pegasus.run("example:paper", runs=500, out=tmp_path_factory.mktemp("paper") / "my result")


def test_the_page_holds_every_chart(paper):
    varying = [f"{kind}-{name}" for kind in ("means", "box", "scatter") for name in ("life", "attack", "defense")]
    names = {*choice.NAMES, *varying} - {"means", "box", "scatter", "timeline", "time", "attempts", "gold"}
    assert charts(paper.folder) == sorted(f"{name}.png" for name in names)
    for name in names:
        (image,) = page(paper.folder).get_element_by_id(f"chart-{name}").iter("img")
        assert base64.b64decode(image.get("src").split(",")[1]) == (paper.folder / f"charts/{name}.png").read_bytes()
        assert re.search(r"\d", image.get("alt"))
        assert Image.open(paper.folder / f"charts/{name}.png").convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_the_verdict_and_findings(paper):
    said, (value, low, high) = text(paper.folder), paper["victory"]
    assert said.startswith(f"{value:.1%} victory For the script. 95% interval: {low:.1%} to {high:.1%}")
    defeats = paper.runs.query("outcome == 'defeat'")
    assert f"{(defeats.ended_at == '7').mean():.0%} of defeats happen in Throne room (7)." in said
    last = paper.visits.query("place == '7'")[["run", "visit"]]
    life = paper.heroes.merge(last.assign(visit=last.visit - 1)).groupby("run").life.sum()
    fell = life.index.isin(defeats.run)
    assert f"with {life[fell].mean():.1f} life on average, and the rest with {life[~fell].mean():.1f}." in said
    routes = paper.visits.astype({"place": str}).groupby("run").place.agg(" > ".join)
    won = paper.runs.set_index("run").outcome[routes == "1 > 4 > 5 > 7"] == "victory"
    assert f"{won.mean():.0%} of the parties that get to a goal by 1 > 4 > 5 > 7 win." in said


def test_who_kills():
    foes = {"rat": {"life": 99, "attack": "d2 - 1"}, "wolf": {"life": 99, "attack": 1}}
    level = battle({"ada": {"life": 1}}, foes, battle="phases")
    result = pegasus.run(pegasus.load(level, overrides="arena.rat.count=2"), runs=400, out="out")
    blows = result.events.query("event == 'damage'").actor.astype(str)
    assert set(blows) == {"rat", "rat-2", "wolf"}
    assert f"{(blows != 'wolf').mean():.0%} of the heroes who die in arena fall to rat." in text()


def test_a_level_that_nobody_wins():
    command(f"run {world(ADA, places(a='', Vault=''))} -n 4 --out out --charts victory-by-route")
    for sentence in (
        "No party wins.",
        "Vault is never reached.",
        "100% of stuck runs end in a.",
        "4 of 4 runs (100%) got stuck",
    ):
        assert sentence in text()
    assert "victory-by-route: no recorded run was won." in text(id="missing")


@pytest.mark.parametrize(
    ("chance", "said"), [("10%", "1 party in 10 wins"), ("40%", "4 parties in 10 win"), ("80%", "1 party in 5 fails")]
)
def test_the_verdict_in_words(chance, said):
    level = battle({"ada": {"life": 1, "attack": f"chance({chance})"}}, {"x": {"life": 1, "attack": 1}})
    pegasus.run(level, runs=30_000, record=0, out="out")
    assert said in text()


def test_each_log_is_what_its_command_prints(paper, monkeypatch):
    assert "In the result's folder, which holds this page: pegasus replay . --run" in text(paper.folder, "logs")
    monkeypatch.chdir(paper.folder)
    logs = page(paper.folder).get_element_by_id("logs")
    shown = zip(logs.iter("code"), logs.findall("details/pre"), ("victory", "defeat"), strict=True)
    for line, log, outcome in shown:
        assert log.text.splitlines() == [row[2:] for row in command(line.text).stdout.splitlines()[1:]]
        assert f"Outcome: {outcome}" in log.text


def test_an_endless_log_keeps_its_ends():
    pegasus.run(battle({"a": {"life": 1}}, {"x": {"life": 1}}), runs=1, out="out", detail=0)
    assert re.search(r"battle begins.*\[9,\d{3} more.*Outcome: stalemate", text(id="logs"))
    assert Path("out/report.html").stat().st_size < 50_000


def test_without_records_the_page_says_what_is_missing():
    command("run example:paper -n 100 --record 0 --out out --charts map,turns,box,means --attributes life")
    assert charts() == ["map.png", "means-life.png"]
    assert "box-life, turns: no run was recorded" in text(id="missing")
    assert "This run was not recorded" in text(id="logs")


def test_a_chart_that_cannot_be_drawn_costs_no_result():
    level = battle({"ada": {"life": 1, "defense": "(d3 - 2) * 1.7e308"}}, {})
    done = command(f"run {level} -n 20 --out out --charts box --attributes life,defense")
    assert charts() == ["box-life.png"]
    assert "box-defense could not be drawn" in done.stderr


def test_report_draws_the_same_from_the_store():
    line = "example:tutorial -n 50 --out out"
    command(f"run {line} --charts map,box --svg")
    direct = contents("out")
    command(f"run {line} --no-reports")
    assert charts() == []
    command("report out --charts map --charts box --svg")
    assert {**contents("out"), "manifest.json": ""} == {**direct, "manifest.json": ""}
    assert etree.parse("out/charts/map.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    ("setting", "flags", "files"),
    [
        ("Outcomes, endings_pie", "", ["endings-pie.png", "outcomes.png"]),
        ("none", "--charts means --attributes MAX-LIFE,agility", ["means-agility.png", "means-max_life.png"]),
        ("map", "--no-charts", []),
    ],
)
def test_choosing_charts(setting, flags, files):
    command(f"run {world(ADA, ARENA, charts=setting)} -n 1 --out out {flags}")
    assert charts() == files
    assert "Every party wins" in text()


@pytest.mark.parametrize(
    ("setting", "flags", "message"),
    [
        ("map endngs", "", "level.xml:4: charts=\"map endngs\": there is no chart 'endngs'; did you mean 'endings'?"),
        (None, "--charts mpa", "did you mean 'map'?"),
        (None, "example:paper --charts mpa", "did you mean 'map'?"),
        (None, "--attributes lif", "did you mean 'life'?"),
        (None, "--charts map --no-charts", "either"),
    ],
)
def test_a_bad_choice_is_refused_before_any_run(setting, flags, message):
    assert message in command(f"run {world(ADA, ARENA, charts=setting)} {flags}", 2).stderr
    assert list(contents(".")) == ["level.xml"]


def test_a_stored_world_with_an_unknown_chart_still_opens(monkeypatch):
    play(world(ADA, ARENA, charts="map"), out="out")
    xml = write("out/world.xml", Path("out/world.xml").read_bytes().replace(b'"map"', b'"pies"')).read_bytes()
    write(
        "out/manifest.json",
        json.dumps(json.loads(contents("out")["manifest.json"]) | {"world_sha256": world_digest(xml)}),
    )
    monkeypatch.setattr(choice, "NAMES", ("outcomes",))
    assert "no chart 'pies'" in command("report out").stderr
    assert charts() == ["outcomes.png"]


def test_a_designers_text_stays_text():
    hero = tag("character", id="ada", name=NASTY, life=1) + '<party><member ref="ada"/></party>'
    write("levels/#1 ?.xml", tag("world", hero, tag("place", id="a", name=NASTY), name=NASTY))
    command("run levels example:tutorial -n 2 --out out --charts map")
    (link, *_), row = page(name="index.html").findall(".//td/a"), rows()[0]
    report = page(name=unquote(link.get("href")))
    assert link.text == report.findtext(".//h1") == NASTY
    assert (len(report.findall(".//img")), row["world"]) == (1, f"'{NASTY}")


def rows():
    return list(csv.DictReader(Path("out/index.csv").read_text("utf-8-sig").splitlines()))


def test_a_batch_has_an_index():
    write("broken.xml", "<world")
    line = "run example:paper broken.xml example:tutorial -n 200 --record 0 --out out"
    assert "Index: " + str(Path("out/index.html")) in command(line, 2).stdout
    results = document(f"{line} --seed 1 --charts outcomes", 2)["results"]
    for row, result in zip(rows(), results, strict=True):
        assert (row["file"], row["error"]) == (result["file"], result.get("error", ""))
        if not row["error"]:
            figures = [float(row[name]) for name in ("victory", "victory_low", "victory_high")]
            assert figures == list(pegasus.Result(Path("out", row["folder"]))["victory"])
            assert f"{row['world']} {figures[0]:.1%}" in page(name="index.html").find(".//img").get("alt")


def test_a_users_index_is_not_replaced():
    write("out/index.html", "mine")
    done = command("run example:paper example:tutorial -n 1 --out out")
    assert ("did not write this" in done.stderr, "Index:" in done.stdout) == (True, False)
    assert Path("out/index.html").read_text() == "mine"

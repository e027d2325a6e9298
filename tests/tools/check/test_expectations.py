import pytest
from support.commands import command, document, process
from support.gated import checks, expect, side_room, trap
from support.worlds import ADA, ARENA, battle, play, world, write

import pegasus


@pytest.mark.parametrize(
    ("band", "verdict", "status"),
    [
        ({"min": "40%", "max": "0.6"}, "pass", 0),
        ({"min": " 45 % "}, "pass", 0),
        ({"min": "55%"}, "fail", 1),
        ({"max": "45%"}, "fail", 1),
        ({"max": "50%"}, "borderline", 0),
    ],
)
def test_a_band_on_a_share(band, verdict, status):
    (check,) = document(f"check {trap(expect(**band))} --max-runs 30000", status)["checks"]
    assert (check["file"], check["scenario"], check["verdict"]) == ("level.xml", "base", verdict)
    assert check["low"] < 0.5 < check["high"]
    assert check["runs"] == (30_000 if verdict == "borderline" else 10_000)
    assert (check["replay"] is None) == (verdict == "pass")


def test_borderline_fails_only_under_strict():
    assert "BORDERLINE" in command(f"check {trap(expect(max='50%'))} --max-runs 2000 --strict", 1).stdout


def test_a_near_edge_takes_more_runs_and_gives_the_figure_that_run_gives():
    level = trap(expect(min="49%"), expect("turns", min=2.4, max=2.6))
    found = checks(level)
    assert found["victory"]["verdict"] == found["turns"]["verdict"] == "pass"
    assert found["victory"]["runs"] > found["turns"]["runs"] == 10_000
    assert found["victory"]["value"] == play(level, found["victory"]["runs"], record=0)["victory"].value


def test_more_checks_widen_the_interval_that_fails():
    alone = checks(trap(expect(min="60%")))["victory"]
    among = checks(trap(expect(min="60%"), *[expect("stuck", max=0)] * 50))["victory"]
    assert among["low"] < alone["low"] < alone["value"] == among["value"] < alone["high"] < among["high"]


def test_each_scenario_has_its_own_bands():
    easy = '<scenario id="Easy"><set path="danger" value="0.1"/></scenario><scenario id="idle"/>'
    level = trap(expect(max="60%"), expect(max="60%", scenario="EASY"), easy)
    found = document(f"check {level}", 1)
    assert [(it["scenario"], it["verdict"]) for it in found["checks"]] == [("base", "pass"), ("Easy", "fail")]
    assert "idle" in found["notes"][0]
    assert len(document(f"check {level} --scenario base")["checks"]) == 1
    assert "nothing to check" in command(f"check {level} --scenario idle", 2).stderr
    assert not pegasus.check(pegasus.load(level, scenario="easy"))


def test_never_fails_on_one_run_and_names_it():
    level = trap(expect("defeat", max=0), danger=0.0003)
    defeats = play(level, 10_000, record=0).runs.query("outcome == 'defeat'")
    check = checks(level)["defeat"]
    assert (check["verdict"], check["replay"]) == ("fail", f"pegasus replay level.xml --run {defeats.run.min()}")


@pytest.mark.parametrize("band", [expect("defeat", max="0%"), expect(min="100%"), expect("deaths", max=0)])
def test_never_and_always_pass_after_the_worlds_runs(band):
    (check,) = checks(trap(band, danger=0, runs=3000)).values()
    assert (check["verdict"], check["runs"]) == ("pass", 3000)
    assert 0.001 < check["high"] - check["low"] < 0.003
    assert [it["verdict"] for it in checks("level.xml", max_runs=100).values()] == ["borderline"]
    assert not pegasus.check("level.xml", overrides="danger=0.01")


def test_a_never_that_breaks_beyond_the_worlds_runs_passes_with_a_note():
    level = trap(expect("defeat", max=0), expect(min="99%"), danger=0.004, runs=10)
    found = document(f"check {level}")
    (note,) = found["notes"]
    assert document(note.partition("a later one: ")[2])["outcome"] == "defeat"


def test_a_tiny_share_is_not_taken_for_never():
    assert checks(trap(expect("defeat", max="0.001%"), danger=0), max_runs=20_000)["defeat"]["verdict"] == "borderline"


@pytest.mark.parametrize("band", [{"max": "90%"}, {"max": 0}])
def test_a_metric_that_no_run_observed_fails(band):
    check = checks(side_room(0, 0.5, expect("place.room.lethality", **band)), max_runs=20_000)["place.room.lethality"]
    assert (check["verdict"], check["value"], check["runs"]) == ("fail", None, 20_000)


def test_a_mean_of_a_few_runs_decides_nothing():
    level = side_room(0.001, 0.5, expect("place.room.turns", min=50))
    assert checks(level, max_runs=10_000)["place.room.turns"]["verdict"] == "borderline"


@pytest.mark.parametrize(("least", "most", "verdict"), [(3, 3, "pass"), (2, 3, "pass"), (4, 5, "fail")])
def test_a_fixed_value_may_stand_on_an_edge(least, most, verdict):
    assert checks(trap(expect("turns", min=least, max=most), danger=0))["turns"]["verdict"] == verdict


@pytest.mark.parametrize(
    ("band", "verdict"), [({"min": 18, "max": 18}, "pass"), ({"max": 17}, "fail"), ({"min": 19}, "fail")]
)
def test_a_band_on_a_percentile_of_the_designers_own(band, verdict):
    # 85% of the rolls are at most 17, and 90% at most 18.
    check = checks(trap(expect("roll", **band), '<metric id="roll" value="d20" stat="p88"/>'))["roll"]
    assert (check["verdict"], check["value"]) == (verdict, 18)


def test_a_band_may_be_negative():
    level = battle({"ada": {"life": 1, "defense": "0 - d6"}}, {}, expect("hero.ada.defense", min=-4, max=0))
    assert checks(level)["hero.ada.defense"]["verdict"] == "pass"


@pytest.mark.parametrize(
    ("written", "code", "words"),
    [
        (expect(min="60%", max="40%"), "bad-band", 'min="60%" is above max="40%"'),
        (expect(min="40"), "bad-band", "write 40%"),
        (expect(min="0,4"), "bad-band", "write 0.4"),
        (expect(min="40%..50%"), "bad-band", "one number"),
        (expect(min=""), "bad-band", "empty"),
        (expect(max="-1"), "bad-band", "never below 0"),
        (expect(), "bad-band", "needs min, max or both"),
        (expect(max="1"), "bad-band", "checks nothing"),
        (expect("turns", min="0"), "bad-band", "checks nothing"),
        (expect("turns", min="50%"), "bad-band", "not a share"),
        (expect("vitcory", min="1%"), "unknown-metric", "did you mean 'victory'"),
        (expect(min="1%", scenario="esy"), "unknown-id", "no scenario 'esy'"),
        (expect(min="40", scenario="easy") + '<scenario id="easy"/>', "bad-band", "write 40%"),
    ],
)
def test_a_mistake_is_named_by_check_and_by_validate(written, code, words):
    level = trap(written)
    (problem,) = document(f"validate {level}", 2)["problems"]
    assert (problem["line"], problem["code"]) == (2, code)
    assert words in problem["message"]
    assert command(f"check {level}", 2).stderr == f"level.xml:2: {problem['message']}\n"


def test_validate_reads_expectations_without_numba():
    _, imports = process("validate example:tutorial", PYTHONPROFILEIMPORTTIME="1")
    assert "check.bands" in imports
    assert "numba" not in imports


def test_a_world_with_nothing_to_check_is_an_error_and_stops_no_other():
    world(ADA, ARENA, file="levels/a.xml")
    write("levels/b.xml", "<world")
    world(ADA.replace('"10"', '"1 / (d6 - 1)"'), ARENA, expect(min="1%"), file="levels/c.xml")
    trap(expect(min="40%"), file="levels/d.xml")
    found = document("check levels levels/d.xml", 2)
    assert [error["file"][-5:] for error in found["errors"]] == ["a.xml", "b.xml", "c.xml"]
    assert "nothing to check" in found["errors"][0]["error"]
    assert "To see that run" in found["errors"][2]["error"]
    assert ([check["verdict"] for check in found["checks"]], found["passed"]) == (["pass"], False)

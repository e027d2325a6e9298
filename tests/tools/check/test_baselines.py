import codecs
import json
import os
import shutil
from pathlib import Path

import pytest
from support import ROOT
from support.commands import command, document
from support.gated import checks, expect, not_passed, side_room, trap
from support.worlds import about, battle, contents, write

import pegasus

BASELINE = Path("level.baseline.json")
EASY = '<scenario id="easy"><set path="danger" value="0.1"/></scenario>'


def update(level, runs=20_000, **options):
    assert pegasus.check(level, update=True, max_runs=runs, **options).to_json()["updated"]
    return level


@pytest.fixture
def released_baseline():
    """A baseline that the first release wrote."""
    shutil.copytree(ROOT / "tests/cases/baseline-1", ".", dirs_exist_ok=True)
    return Path("world.baseline.json")


def test_a_baseline_of_format_1_opens_whole(released_baseline):
    found = document("check world.xml --strict")
    compared = {(check["scenario"], check["metric"]): check["baseline"] for check in found["checks"]}
    scenarios = json.loads(released_baseline.read_bytes())["scenarios"]
    written = {(name, metric): it["value"] for name in scenarios for metric, it in scenarios[name]["metrics"].items()}
    assert compared == {name: value for name, value in written.items() if value is not None}
    assert len(compared) == 18
    assert compared["base", "victory"] == about(0.7**2, 200_000)
    assert compared["easy", "place.Höhle.lethality"] == about(0.1, 180_000)
    assert ["place.vault.lethality" in note for note in found["notes"]] == [True, True]
    assert not_passed("world.xml", scenarios="easy", overrides="danger=0.2")["victory"] == "fail"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: json.dumps(json.loads(text), indent="\t").encode(),
    ],
)
def test_a_baseline_opens_as_people_save_it(released_baseline, saved):
    clean = checks("world.xml", scenarios="easy")
    released_baseline.write_bytes(saved(released_baseline.read_text("utf-8")))
    assert checks("world.xml", scenarios="easy") == clean


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"format": 1', '"format": 2', "upgrade Pegasus"),
        ('"format": 1,', "", '"format" is missing'),
        ('"format": 1,', '"format": 1', "json:3: this baseline is damaged: it is not JSON"),
        ('  "pegasus"', '<<<<<<< HEAD\n  "pegasus"', "json:3: this baseline is damaged: it holds a merge conflict"),
        ('"stuck"', '"lost"', '"lost" is there twice'),
        ('"stuck"', '"place.x.lethality"', '"stuck" is missing'),
        ('"place.exit.lethality"', '"exit"', "no metric of a baseline"),
        ('"lost": {"value": 0.0', '"lost": {"value": NaN', 'in lost of scenario base, "value" cannot be NaN'),
        ('"lost": {"value": 0.0', '"lost": {"value": 40', '"value" cannot be 40'),
        ('"lost": {"value": 0.0', '"lost": {"value": "0"', '"value" cannot be "0"'),
        ('"runs": 200000,\n', '"runs": 0,\n', '"runs" cannot be 0'),
        ('"scenarios"', '"scenarios": {}, "other"', '"scenarios" is missing or empty'),
    ],
)
def test_a_damaged_or_newer_baseline_is_refused(released_baseline, old, new, words):
    write(released_baseline, released_baseline.read_text("utf-8").replace(old, new, 1))
    assert words in command("check world.xml", 2).stderr


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff\xfe\x00", b'{"a": "\xe9"}', b"[" * 100_000])
def test_update_mends_a_damaged_baseline(content):
    level, _ = trap(), write(BASELINE, content)
    assert "damaged" in command(f"check {level}", 2).stderr
    assert "damaged" in command(f"check {level} --update --scenario base", 2).stderr
    assert len(checks(update(level, 100), max_runs=100)) >= 6


def test_update_leaves_a_newer_baseline_alone():
    write(BASELINE, '{"format": 2}')
    assert "upgrade Pegasus" in command(f"check {trap()} --update", 2).stderr
    assert BASELINE.read_text() == '{"format": 2}'


def test_update_is_whole_or_not_at_all(monkeypatch):
    update(trap(), 100)
    trap(EASY.replace("0.1", "1 / (d6 - 1)"))
    before = contents(".")
    command("check level.xml --update --max-runs 100", 2)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "baseline.json: No space" in command("check level.xml --update --max-runs 200 --scenario base", 3).stderr
    assert contents(".") == before


def test_update_excuses_no_expectation_and_takes_no_overrides():
    assert "leave out --set" in command(f"check {trap(expect(min='90%'))} --update --set danger=0", 2).stderr
    assert "copy it first" in command("check example:tutorial --update", 2).stderr
    assert not BASELINE.exists()
    command("check level.xml --update --max-runs 1000", 1)
    assert BASELINE.exists()


def test_an_update_changes_only_the_lines_that_moved():
    update(trap(EASY), 1000)
    before = BASELINE.read_text().splitlines()
    update(trap(EASY.replace("0.1", "0.2")), 1000, scenarios="EASY", workers=1)
    moved = [
        old.split('"')[1] for old, new in zip(before, BASELINE.read_text().splitlines(), strict=True) if old != new
    ]
    assert moved == ["victory", "defeat", "turns", "place.hall.lethality"]


def test_a_move_fails_only_beyond_the_tolerance():
    level = update(trap(), 200_000)
    assert not_passed(level, overrides="danger=0.51") == {}
    failed = dict.fromkeys(["victory", "defeat", "place.hall.lethality"], "fail")
    assert not_passed(level, overrides="danger=0.45") == not_passed(level, overrides="danger=0.55") == failed
    command(f"check {level} --set danger=0.55 --tolerance 8%")
    # Turns are 3 - danger, so they fall by 8% here.
    found = document(f"check {level} --set danger=0.7 --tolerance 30%/5%", 1)["checks"]
    assert [check["metric"] for check in found if check["verdict"] != "pass"] == ["turns"]
    command(f"check {level} --set danger=0.7 --tolerance 0.3")


@pytest.mark.parametrize("tolerance", ["2", "2,5%", "-1%", "100%", "1%/2%/3%", ""])
def test_an_unclear_tolerance_is_refused(tolerance):
    assert "write a percentage" in command(f"check {trap()} --tolerance '{tolerance}'", 2).stderr


def test_an_unchanged_level_passes_even_with_no_tolerance():
    assert not_passed(update(side_room(0.01)), max_runs=20_000, tolerance=0) == {}


def test_a_thin_baseline_passes_nothing_that_it_cannot_show():
    for runs in (1, 100):
        assert not_passed(update(trap(), runs), overrides="danger=0.55", max_runs=1000)["victory"] == "borderline"


def test_a_rare_place_gets_a_wide_band_and_a_note():
    found = pegasus.check(update(side_room(0.005)), seed=1).to_json()
    room = next(check for check in found["checks"] if check["metric"] == "place.room.lethality")
    assert (room["verdict"], room["max"] - room["min"] > 0.3) == ("pass", True)
    assert "checked loosely" in found["notes"][0]
    assert not_passed(side_room(0.005, danger=1))["place.room.lethality"] == "fail"


def test_chance_leaves_no_rare_place_borderline():
    level = update(side_room(0.005), 50_000)  # 250 runs enter the room
    found = [
        pegasus.check(level, seed=seed, max_runs=50_000, strict=True, tolerance=(0.02, 0.9)) for seed in range(1, 9)
    ]
    assert all(found)
    undecided = [each for each in found if "to tell whether it has moved: place.room.lethality" in str(each)]
    assert undecided
    assert "place.room.lethality" not in set(undecided[0].checks.metric)


def test_a_place_that_has_moved_by_an_unclear_amount_is_borderline():
    update(side_room(0.1), 100_000)  # 10,000 runs enter, so each interval is about 2 points to a side
    found = not_passed(side_room(0.1, danger=0.57), max_runs=100_000, tolerance=(0.06, 0.9))
    assert found == {"place.room.lethality": "borderline"}


def test_a_level_that_few_won_fails_when_none_can():
    level = update(trap(danger=0.999), 100_000)
    assert not_passed(level, seed=1) == {}
    victory = checks(level, overrides="danger=1")["victory"]
    assert (victory["verdict"], victory["reason"]) == ("fail", "no run wins any more")
    assert document(victory["replay"])["outcome"] == "defeat"


def test_rare_long_runs_that_a_sample_misses_are_no_alarm():
    # One run in 2,000 lasts 4,000 turns, and those make two thirds of the mean.
    level = battle({"ada": {"life": 1, "attack": 1}}, {"wall": {"life": "if(chance(0.0005), 2000, 1)"}}, runs=1000)
    update(level, 100_000)
    found = [checks(level, seed=seed, max_runs=1000)["turns"] for seed in range(1, 9)]
    assert any(check["value"] == 1 < check["min"] for check in found)
    assert "fail" not in [check["verdict"] for check in found]


def test_what_disappears_fails():
    update(side_room(0.01))
    assert not_passed(side_room(0))["place.room.lethality"] == "fail"
    update(trap(EASY))
    write("level.xml", trap().read_text().replace("porch", "steps"))
    found = document("check level.xml", 1)
    failed = [(check["scenario"], check["metric"]) for check in found["checks"] if check["verdict"] != "pass"]
    assert failed == [("base", "place.porch.lethality"), ("easy", "victory")]
    assert "--update: place.steps.lethality" in found["notes"][0]

"""No message quotes a file from outside the project, and `--root` keeps it from being read."""

import os
from pathlib import Path

import pytest
from support.commands import command
from support.worlds import ADA, ARENA, problems, tag, world, write

import pegasus

EXPECT = '<expect metric="victory" min="50%"/>'
TABLE = '<include file="../outside/t.csv" as="character"/><place id="den"><foe ref="rat"/></place>'
LIBRARY = '<include file="../outside/lib.xml"/>'


@pytest.fixture(autouse=True)
def _in_a_checkout(monkeypatch):
    Path("checkout").mkdir()
    monkeypatch.chdir("checkout")


def all_that_is_said(level, status=2):
    said = command(f"check {level} -n 5 --markdown m.md --junit j.xml --json", status).output
    return (said + Path("m.md").read_text() + Path("j.xml").read_text() + str(pegasus.validate(level))).lower()


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_linked_file_of_secrets_is_one_line_that_quotes_none():
    lines = ["START=1", *(f"KEY{n}=swordfish{n}" for n in range(300))]
    Path("big.csv").symlink_to(write("../outside/env", "\n".join(lines)))
    level = world(ADA, ARENA, EXPECT, '<include file="big.csv" as="item"><column name="START=1" is="id"/></include>')
    said = all_that_is_said(level, 0)
    assert "swordfish" not in said
    assert said.count("big.csv") == 1
    assert "big.csv:2: this file has a problem (bad-row), but it lies outside" in said


@pytest.mark.parametrize(
    ("file", "text", "content"),
    [
        ("t.csv", "id,life\nrat,swordfish", TABLE),
        ("t.csv", "id,life,swordfish\nrat,(,1", TABLE),
        ("t.csv", "id,swordfish\nrat,1", TABLE.replace("/>", '><column name="x" is="life"/></include>', 1)),
        ("t.csv", "id,life\nswordfish,1", TABLE + '<place id="b"><foe ref="x"/></place>'),
        ("t.csv", "id,life\nswordfish,1", TABLE + '<character id="x" extends="true"/>'),
        (
            "t.csv",
            "id,life\nswordfish,1",
            TABLE.replace("character", "item") + '<expect metric="item.s.used"/>',
        ),
        (
            "t.csv",
            "id,life\nrat,swordfish",
            TABLE + '<scenario id="s"><set path="foe.*.life" add="2"/></scenario>',
        ),
        ("swordfish.csv", "", TABLE),
        ("lib.xml", "<swordfish/>", LIBRARY),
        ("lib.xml", "<library><swordfish></library>", LIBRARY),
        ("lib.xml", "<library>swordfish</library>", LIBRARY),
        ("lib.xml", '<library><settings charts="swordfish"/><expect metric="swordfish" max="1"/></library>', LIBRARY),
        ("lib.xml", '<library><character id="swordfish"/></library>', LIBRARY + '<place id="b"><foe ref="s"/></place>'),
    ],
)
def test_no_message_quotes_an_outside_file(file, text, content):
    write(f"../outside/{file}", text)
    assert "swordfish" not in all_that_is_said(world(ADA, ARENA, EXPECT, content))


def test_nor_does_an_error_in_play():
    write("../outside/lib.xml", '<library><character id="rat" life="4242 / 0"/></library>')
    with pytest.raises(pegasus.RunError) as raised:
        pegasus.run(world(ADA, LIBRARY, '<place id="a"><foe ref="rat"/></place>'), runs=1)
    assert "4242" not in str(raised.value)


def test_the_worlds_own_mistakes_are_still_told_in_full():
    write("../outside/t.csv", "id,name,life\nrat,The rat of the well,1")
    (problem,) = problems(world(ADA, TABLE, '<place id="a"><foe ref="adda"/></place>'))
    assert problem.message.endswith("did you mean 'ada'?")


def test_the_working_directory_and_the_worlds_folder_are_both_inside(monkeypatch):
    write("../outside/t.csv", "id,life\nrat,swordfish")
    assert "swordfish" in problems(world(ADA, ARENA, TABLE, file="../outside/level.xml"))[0].message
    world(ADA, ARENA, TABLE)
    monkeypatch.chdir("..")
    assert "swordfish" in problems("checkout/level.xml")[0].message


@pytest.mark.parametrize(
    "line",
    ["check", "validate", "run", "replay --run 1", "schema", "compare", "explain", "sweep --vary ada.life=1,2"],
)
def test_root_refuses_even_a_file_that_would_load(line):
    write("t.csv", "id,life\nrat,1")
    level = world(ADA, ARENA, EXPECT, '<include file="../t.csv" as="character"/>', file="levels/level.xml")
    assert "t.csv': it lies outside --root levels" in command(f"{line} {level} --root levels", 2).stderr
    assert pegasus.load(level, root=".").name == "level"


@pytest.mark.skipif(os.name != "posix", reason="needs links")
@pytest.mark.parametrize("link", ["lib.xml", "level.baseline.json", "other.xml"])
def test_root_follows_links(link):
    write("levels/lib.xml", "<library/>")
    world(ADA, ARENA, EXPECT, tag("include", file="lib.xml"), file="levels/level.xml")
    Path("levels", link).unlink(missing_ok=True)
    Path("levels", link).symlink_to(write("mine", "<library/>").absolute())
    assert (
        "outside --root" in pegasus.check("levels", root="levels", runs=5, max_runs=5).to_json()["errors"][0]["error"]
    )


def test_a_root_must_exist_and_hold_the_folder():
    level = world(ADA, ARENA, file="levels/level.xml")
    assert "no such folder" in command(f"validate {level} --root nowhere", 2).stderr
    assert [problem.code for problem in pegasus.validate(".", root="levels")] == ["outside-root"]

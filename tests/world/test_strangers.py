"""A world from a pull request runs no code, and writes only below the working directory."""

import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from support.commands import command
from support.worlds import ADA, ARENA, contents, problems, tag, world, write

import pegasus
from pegasus.cli.group import pegasus as commands
from pegasus.strategies.registry import vocabulary
from pegasus.world.edit import write_overrides

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
EXPECT = '<expect metric="victory" min="50%"/>'
CODE = "open('ran', 'w')"
XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'


@pytest.fixture
def outside(tmp_path, monkeypatch):
    """An empty folder beside the working directory."""
    for name in ("outside", "checkout"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir("checkout")
    return tmp_path / "outside"


@pytest.mark.parametrize(
    "content",
    [
        tag("param", id="p", value=CODE),
        tag("param", id="p", value="__import__('evil')"),
        tag("character", id="c", life="self.__class__"),
        tag("settings", hero_targeting=f"highest:{CODE}"),
        *(tag("settings", movement=name) for name in ("evil", "evil.py", "evil.walk", "evil:walk")),
        tag("settings", plugin="evil.py"),
        tag("plugin", file="evil.py"),
        tag("include", file="evil.py"),
        '<include file="evil.py" as="character"/>',
        '<include file="evil.csv" as="character"/><place id="den"><foe ref="rat"/></place>',
        tag("scenario", tag("set", path="ada.life", multiply=CODE + "."), id="s"),
    ],
)
def test_a_world_cannot_reach_python(content, monkeypatch):
    write("evil.py", CODE)
    write("evil.csv", f'name,life\nrat,"={CODE}"')
    monkeypatch.syspath_prepend(".")
    command(f"run {world(ADA, ARENA, content)} -n 1", 2)
    assert not Path("ran").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "doctype",
    ["<!DOCTYPE world>", '<!DOCTYPE world SYSTEM "secret">', '<!DOCTYPE world [<!ENTITY a SYSTEM "secret">]>'],
)
def test_a_doctype_is_refused(doctype, encoding):
    write("secret", "swordfish")
    write("part.xml", f'<?xml version="1.0"?>\n<!-- -->\n{doctype}<library name="&a;"/>'.encode(encoding))
    (problem,) = problems(world(ADA, ARENA, '<include file="part.xml"/>'))
    assert (problem.code, str(problem)) == ("doctype", "part.xml:3: a world file may not have a DOCTYPE; remove it")


def test_a_doctype_is_told_by_what_it_is_and_not_by_how_it_looks():
    hidden = '<?xml version="1.0" encoding="UTF-7"?>+ADw-!DOCTYPE world><world/>'
    assert problems(write("level.xml", hidden))[0].code == "doctype"
    assert pegasus.load(write("level.xml", f"<!-- <!DOCTYPE x> --><world>{ADA}{ARENA}</world>")).name == "level"


@posix
def test_a_pipe_is_never_opened():
    """Opening one would wait for ever."""
    for name in ("pipe.xml", "pipe.csv"):
        os.mkfifo(name)
    for include in ('<include file="pipe.xml"/>', '<include file="pipe.csv" as="item"/>'):
        assert "not a file" in problems(world(ADA, ARENA, include))[0].message
    xinclude = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="pipe.xml"/>'
    assert problems(world(ADA, ARENA, xinclude))[0].code == "unknown-attribute"
    linked = f'<world {XSI} xsi:noNamespaceSchemaLocation="pipe.xml">{ADA}{ARENA}</world>'
    assert pegasus.load(write("level.xml", linked)).name == "level"


@pytest.mark.parametrize(
    "output", ["../outside", "a/../../outside", "..\\outside", "{}", "C:outside", "\\\\host\\share", ".", "./"]
)
def test_an_output_must_be_a_path_downwards(output, outside):
    output = output.format(outside)
    scenario = tag("scenario", tag("set", path="settings.output", value=output), id="s")
    for line in (f"{world(ADA, ARENA, output=output)}", f"{world(ADA, ARENA, scenario, file='b.xml')} --scenario s"):
        assert "below the working directory" in command(f"run {line} -n 1", 2).stderr
    assert list(outside.iterdir()) == []


@posix
@pytest.mark.parametrize(
    ("link", "line"),
    [
        ("a", "run level.xml"),
        ("a/b", "run level.xml"),
        ("a/b", "run ."),
        ("a/b-s", "run level.xml --scenario s"),
        ("a/b-2", "run level.xml twin.xml"),
        ("a/b-compare", "compare level.xml"),
        ("a/b-sweep", "sweep level.xml --vary ada.life=1,2"),
        ("a/b-explain", "explain level.xml"),
    ],
)
def test_an_output_cannot_leave_through_a_link(link, line, outside):
    world(ADA, ARENA, '<scenario id="s"/>', output="a/b")
    world(ADA, ARENA, output="a/b", file="twin.xml")
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to(outside)
    said = command(f"{line} -n 2", 2)
    assert "out of the working directory" in said.stderr
    assert list(outside.iterdir()) == []


@posix
@pytest.mark.parametrize("link", ["events", "charts", ".pegasus", ".pegasus/new", "summary.json"])
def test_nor_through_a_link_in_a_result_that_came_with_it(link, outside):
    level = world(ADA, ARENA, output="out")
    command(f"run {level} -n 1")
    mine = {"summary.json": b"mine", "part-0000000000001.parquet": b"mine"}
    for name, data in mine.items():
        write(outside / name, data)
    planted = Path("out", link)
    planted.parent.mkdir(exist_ok=True)
    if planted.exists():
        planted.rename("moved")
    planted.symlink_to(outside / link if link == "summary.json" else outside)
    CliRunner().invoke(commands, ["run", str(level), "-n", "2"], catch_exceptions=False)  # it may refuse, or replace it
    assert contents(outside) == mine


@posix
@pytest.mark.parametrize(
    ("link", "line"),
    [
        ("reports", "run level.xml"),
        ("reports", "run ."),
        ("reports/level", "run level.xml"),
        ("reports/level-explain", "explain level.xml"),
        ("out/level", "run . --out out"),
    ],
)
def test_nor_can_a_folder_that_pegasus_chose(link, line, outside):
    world(ADA, ARENA)
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to(outside)
    assert "out of " in command(f"{line} -n 2", 2).stderr
    assert list(outside.iterdir()) == []


@posix
@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize(
    ("link", "flags"),
    [
        ("level.baseline.json", "--update"),
        ("level.baseline.json", "--update --scenario base"),
        ("level.baseline.json", ""),
        ("j.xml", "--junit j.xml"),
        ("m.md", "--markdown {}/m.md"),
    ],
)
def test_check_writes_through_no_link(link, flags, exists, outside):
    mine = {"mine": b'{"format": "swordfish"}'} if exists else {}
    for name, data in mine.items():
        write(outside / name, data)
    Path(link).symlink_to(outside / "mine")
    said = command(f"check {world(ADA, ARENA, EXPECT)} -n 5 --max-runs 5 {flags.format(Path.cwd())}", 2).output
    assert contents(outside) == mine
    assert "swordfish" not in said
    assert "--update" not in said


@posix
def test_a_report_leaves_the_project_only_where_the_user_says(outside):
    line = f"check {world(ADA, ARENA, EXPECT)} -n 5 --max-runs 500"
    Path("build").symlink_to(outside)
    assert "through a link" in command(f"{line} --junit build/j.xml", 2).stderr
    (outside / "stdout").symlink_to("page")  # as /dev/stdout is a link
    command(f"{line} --markdown {outside}/stdout")
    assert (outside / "page").read_text().startswith("## Difficulty check passed")


@posix
def test_an_edit_does_not_follow_a_link_out(outside):
    library = write(outside / "lib.xml", f"<library>{ADA}</library>")
    Path("lib.xml").symlink_to(library)
    with pytest.raises(pegasus.PegasusError, match=r"a link leads lib\.xml out"):
        write_overrides(pegasus.load(world('<include file="lib.xml"/>', ARENA)), ["ada.life=3"], vocabulary())
    assert 'life="10"' in library.read_text()
    write_overrides(pegasus.load(world(tag("include", file=library), ARENA)), ["ada.life=3"], vocabulary())
    assert 'life="3"' in library.read_text()

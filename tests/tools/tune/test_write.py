"""`tune --write`."""

import codecs
import os
from pathlib import Path

import openpyxl
import pytest
from support.commands import command
from support.gauntlet import gauntlet
from support.worlds import contents, play, write

import pegasus
from pegasus.strategies.registry import vocabulary
from pegasus.world import edit

LEVEL = """<?xml version="1.0" encoding="{encoding}"?>
<!-- Café. Once <character id="ada" life="3"/> -->
<world>
\t<include file="parts/foes.xml"/>
  <character note='life="3" >'   id="ada"
      LIFE = '{life}' attack="1" />   <!-- life="3" -->
  <party><member ref="ada"/></party>
  <settings foes-first="true"/>
  <place id="gate"><foe ref="imp"/></place>
</world>"""
FOES = '<teams><character id="imp" life="1" attack="d20"/></teams>\n'


def put(*overrides, **options):
    world = pegasus.load("level.xml", **options)
    return edit.write_overrides(world, [f"{path}={text}" for path, text in overrides], vocabulary())


@pytest.mark.parametrize(
    ("encoding", "codec", "mark", "newline"),
    [
        ("UTF-8", "utf-8", b"", "\n"),
        ("UTF-8", "utf-8", codecs.BOM_UTF8, "\r\n"),
        ("ISO-8859-1", "latin-1", b"", "\r"),
        ("UTF-16", "utf-16-le", codecs.BOM_UTF16_LE, "\r\n"),
        ("UTF-16", "utf-16-be", codecs.BOM_UTF16_BE, "\n"),
    ],
)
def test_every_other_byte_is_left_alone(encoding, codec, mark, newline):
    def saved(life):
        return mark + LEVEL.format(encoding=encoding, life=life).replace("\n", newline).encode(codec)

    write("level.xml", saved(3))
    write("parts/foes.xml", FOES)
    found = pegasus.tune("level.xml", "victory=45%", "ada.life=8..12", tolerance="3%", runs=2000, write=True)
    assert contents(".") == {"level.xml": saved(10), "parts/foes.xml": FOES.encode()}
    assert "Wrote level.xml:6: character.ada.life = 10" in str(found)


def test_each_value_goes_to_the_file_that_defines_it():
    write("level.xml", LEVEL.format(encoding="UTF-8", life=45))
    write("shared.xml", FOES).chmod(0o640)
    Path("parts").mkdir()
    Path("parts/foes.xml").symlink_to("../shared.xml")
    put(("character.*.life*", "0.83"), ("imp.attack+", "2"), ("ada.life-", "1"))
    assert Path("level.xml").read_text("utf-8") == LEVEL.format(encoding="UTF-8", life=36.35)
    assert Path("shared.xml").read_text() == FOES.replace('"1"', '"0.83"').replace("d20", "(d20) + 2")
    assert Path("shared.xml").stat().st_mode & 0o777 == 0o640
    assert Path("parts/foes.xml").is_symlink()


@pytest.mark.parametrize(
    ("override", "old", "new"),
    [
        (("place.keep.ogre.count", "2"), '<foe ref="ogre"/>', '<foe ref="ogre" count="2"/>'),
        (("place.a.imp[2].count", "7"), 'count="2" note="b"', 'count="7" note="b"'),
        (("place.a.ogre[2].count+", "1"), '<foe ref="ogre" note="d"', '<foe ref="ogre" note="d" count="2"'),
        (("ada.defense", "4"), 'id="ada"', 'id="ada" defense="4"'),
        (("ada.max_life*", "2"), 'life="51"', 'life="51" max_life="(self.life) * 2"'),
        (("imp.attack*", "2"), "if(1 &lt; 2, 3, 4)", "(if(1 &lt; 2, 3, 4)) * 2"),
        (("settings.attack-bonus", "1"), 'foes_first="true"', 'foes_first="true" attack-bonus="1"'),
        (("settings.defense-bonus", "2"), 'defense-bonus="1" note="f"', 'defense-bonus="2" note="f"'),
    ],
)
def test_defaults_and_tags_that_look_alike(override, old, new):
    before = gauntlet(
        '<place id="a"><foe ref="imp" count="2" note="a"/><foe ref="imp" count="2" note="b"/>'
        '<foe ref="ogre" note="c"/><foe ref="ogre" note="d"/></place>',
        '<settings defense-bonus="1" note="e"/><settings defense-bonus="1" note="f"/>',
        first="if(1 < 2, 3, 4)",
    ).read_text()
    put(override)
    assert Path("level.xml").read_text() == before.replace(old, new) != before


def test_under_a_scenario_its_own_value_is_edited():
    before = gauntlet('<scenario id="easy"><set path="ada.life" value="70"/></scenario>').read_text()
    put(("ada.life+", "5"), scenario="easy")
    assert Path("level.xml").read_text() == before.replace('"70"', '"75"')


@pytest.mark.parametrize(
    ("world", "message"),
    [
        ("example:paper --vary boss.life=1..9", "pegasus init DIR --from paper"),
        ("result/world.xml --vary ada.life=1..9", "part of a stored result"),
        ("level.xml --vary ada.life=1..9 --set imp.life=2", "only together with --set"),
        ("level.xml --vary imp.life=1..9 --scenario easy", 'end it with <set path="character.imp.life" value="1"/>'),
    ],
)
def test_what_cannot_be_written_is_refused_before_the_search(world, message):
    play(gauntlet('<scenario id="easy"><set path="ada.life" value="70"/></scenario>'), out="result")
    before = contents(".")
    assert message in command(f"tune {world} --target victory=0% --write -n 1e12", 2).stderr
    assert contents(".") == before


def test_a_save_during_the_search_is_kept_and_so_is_the_design():
    def save(done, total):
        gauntlet(life=3, first="d20", second="d4")

    with pytest.raises(pegasus.PegasusError, match=r'(?s)have changed.*<set path="ada.life" value="10"/>'):
        pegasus.tune(gauntlet(life=3, first="d20"), "victory=42%..48%", "ada.life=8..12", write=True, progress=save)
    assert 'life="3"' in Path("level.xml").read_text()
    assert 'attack="d4"' in Path("level.xml").read_text()


def test_a_failure_in_the_second_file_restores_the_first(monkeypatch):
    write("level.xml", LEVEL.format(encoding="UTF-8", life=45))
    write("parts/foes.xml", FOES)
    before, replace = contents("."), edit.rewrite_file

    def full_disk(file, content):
        if file.name == "foes.xml":
            raise OSError("No space left on device")
        replace(file, content)

    monkeypatch.setattr(edit, "rewrite_file", full_disk)
    with pytest.raises(OSError, match="No space"):
        put(("ada.life", "9"), ("imp.life", "9"))
    assert contents(".") == before


@pytest.mark.parametrize(
    ("override", "edits"),
    [
        (("kid.life+", "2"), {'id="kid"': 'id="kid" life="3"'}),
        (("kid.rage*", "2"), {'attack="3"': 'attack="3" rage="(self.attack) * 2"'}),
        (("ogre.defense", "5"), {'defense="2"': 'defense="5"'}),
        (("hero.*.life*", "2"), {'life="51"': 'life="102"', 'id="twin"': 'id="twin" life="51"'}),
    ],
)
def test_inherited_values_and_extensions(override, edits):
    expected = gauntlet(
        '<attribute id="rage" default="self.attack"/><character id="kid" like="imp" attack="3"/>',
        '<character id="twin" like="ada"/><character id="ogre" extends="true" defense="2"/>',
    ).read_text()
    put(override)
    for old, new in edits.items():
        expected = expected.replace(old, new)
    assert Path("level.xml").read_text() == expected


def test_a_cell_of_a_table_is_edited():
    table = 'name;life;attack;defense\r\n"Rat; big";1,5;2;\r\nBat;7;1;0\r\n'
    write("foes.csv", table)
    gauntlet('<include file="foes.csv" as="character"/>')
    put(("rat-big.life*", "0.75"), ("bat.attack", "3"))
    assert Path("foes.csv").read_bytes().decode() == table.replace("1,5", "1,1250").replace("7;1", "7;3")
    with pytest.raises(pegasus.PegasusError, match=r'foes.csv:2: .* <character id="rat-big" extends="true" defense='):
        put(("rat-big.defense", "1"))


def test_a_workbook_is_refused_before_the_search():
    book = openpyxl.Workbook()
    for row in ("name", "life"), ("Bat", 7):
        book.active.append(row)
    book.save("foes.xlsx")
    gauntlet('<include file="foes.xlsx" as="character"/>')
    assert "foes.xlsx" in command("tune level.xml --vary bat.life=1..9 --target victory=0% --write -n 1e12", 2).stderr


@pytest.mark.parametrize("trait", ["hard link", "owner"])
def test_a_file_keeps_its_hard_links_and_its_owner(trait):
    level, foes = write("level.xml", LEVEL.format(encoding="UTF-8", life=4500)), write("parts/foes.xml", FOES)
    if trait == "hard link":
        Path("twin.xml").hardlink_to(level)
    elif hasattr(os, "geteuid") and os.geteuid() == 0:
        os.chown(level, 1234, 5678)
    else:
        pytest.skip("only root can give a file away")
    before = level.stat()
    put(("ada.life", "7"))
    after = level.stat()
    assert level.read_text("utf-8") == LEVEL.format(encoding="UTF-8", life=7)
    assert (after.st_nlink, after.st_uid, after.st_gid) == (before.st_nlink, before.st_uid, before.st_gid)
    assert foes.read_text() == FOES

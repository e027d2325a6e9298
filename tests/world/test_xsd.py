"""The schema for editors accepts what the reader does, and marks the usual slips."""

from pathlib import Path

import pytest
from lxml import etree
from support import EXAMPLES, ROOT
from support.commands import command, document
from support.manual import PAGES, XML, blocks, world_of
from support.worlds import ADA, ARENA, problems, world

import pegasus
from pegasus.world.schema import TAGS
from pegasus.world.xsd import hint

FILES = sorted(path for folder in ("worlds", "tests/cases") for path in (ROOT / folder).rglob("*.xml"))
MANA = '<attribute id="mana"/><action id="zap"/>'


def schema(arguments=""):
    return etree.XMLSchema(etree.fromstring(command(f"schema {arguments}").stdout))


@pytest.fixture(scope="module")
def general():
    return schema()


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_every_example_and_case_is_valid(file, general):
    tree = etree.parse(file)
    general.assertValid(tree)
    if tree.getroot().tag == "world":
        schema(f"'{file}'").assertValid(tree)


@pytest.mark.parametrize("name", XML)
def test_the_manuals_xml_is_valid(name, general):
    general.assertValid(etree.parse(world_of(*XML[name])))


@pytest.mark.parametrize("page", [page for page in PAGES if page.endswith(("cookbook.md", "tutorial.md"))])
def test_the_recipes_and_the_tutorials_steps_are_valid(page, general):
    for block in blocks(page, "xml"):
        general.assertValid(etree.fromstring(block if block.startswith("<world") else f"<world>{block}</world>"))


@pytest.mark.parametrize(
    "written",
    [
        '<settings battle=" Active_Time " hero-targeting="LOWEST : target.life / 2" movement="Explore"/>',
        '<item id="épée-2" use="On_Entry, in-battle  on-pickup" target="ALL_allies"/>',
        '<item id="तलवार"/>',
        '<character id="mage" life="5" max_life="9" mana="3"/><character id="imp" life="1" max-life="2"/>',
        '<place id="b" respawn="TRUE"><when event="cleared" target="all-allies"/></place>',
        '<when event="wiped" side="heroes"/><metric id="slow" value="turns" stat="P99.9"/>',
        '<attribute id="x²"/>',
    ],
)
def test_it_accepts_what_the_reader_does(written, general):
    level = world(ADA, ARENA, MANA, written)
    pegasus.load(level)
    for each in (general, schema(level)):
        each.assertValid(etree.parse(level))


@pytest.mark.parametrize(
    "slip",
    [
        '<monster id="rat"/>',
        '<heal amount="3"/>',
        "<item/>",
        '<item id="a key"/>',
        '<item id="key">rusty</item>',
        '<item id="salve"><heal/></item>',
        '<item id="salve"><heal amount="3" whom="self"/></item>',
        '<item id="salve" use="in-battle always"/>',
        '<action id="mend" target="friend"/>',
        '<settings battle="initative"/>',
        '<settings hero-targeting="lowest"/>',
        '<settings foe-targeting="random:life"/>',
        '<place id="b"><exit to="arena" one-way="yes"/></place>',
        '<place id="b"><when event="turn"/></place>',
        '<when event="enter"/>',
        '<character id="imp"><when event="wiped"/></character>',
        '<character id="imp"><when event="turn" side="foes"/></character>',
        '<character id="imp"><can action="zap" use="on-pickup"/></character>',
        '<status id="poison"><damage amount="1"/></status>',
        '<metric id="slow" value="turns" stat="median"/>',
    ],
)
def test_it_marks_a_slip_on_the_line_that_the_reader_names(slip, general):
    level = world(ADA, ARENA, MANA, slip)
    assert not general.validate(etree.parse(level))
    assert {error.line for error in general.error_log} == {problem.line for problem in problems(level)} == {5}


def test_only_a_worlds_own_schema_knows_what_a_character_cannot_have(general):
    own = schema(world(ADA, ARENA, MANA))
    slip = etree.parse(world(ADA, ARENA, MANA, '<character id="imp" defence="2"/>'))
    assert (general.validate(slip), own.validate(slip)) == (True, False)


def test_every_tag_and_attribute_has_help():
    assert [(tag, name) for tag, it in TAGS.items() for name in (None, *it.fields) if not hint(tag, name)] == []
    shown = etree.fromstring(document("schema")["schema"])
    assert "By default enemy." in shown.xpath("string(*[@name='action']/*[@name='target'])")


@pytest.mark.parametrize("example", EXAMPLES)
def test_init_links_each_file_to_a_schema_that_accepts_it(example):
    pegasus.init("level", example=example)
    for file in (ROOT / "worlds" / example).glob("*.xml"):
        tree = etree.parse(Path("level", file.name))
        linked = tree.getroot().get("{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation")
        etree.XMLSchema(file=Path("level", linked)).assertValid(tree)

"""Any input gives a world or a diagnostic, and a world that loads plays or stops with one.

The engine checks its bounds here. `--hypothesis-profile long` tries many more inputs, and new ones each time.
"""

import copy
import io
import re
import zipfile
from contextlib import suppress

import pytest
from hypothesis import event, given
from hypothesis import strategies as st
from lxml import etree
from support.fantasies import ACTIONS, FOES, HEROES, ITEMS, PLACES, STATUSES, STORED, Fantasy
from support.tables import workbook
from support.worlds import ADA, ARENA, play, tag, world, write

import pegasus
from pegasus.strategies.registry import vocabulary
from pegasus.world.formula.parser import parse
from pegasus.world.formula.tree import FUNCTIONS, FormulaError, Term
from pegasus.world.load import standalone_xml
from pegasus.world.schema import TAGS, USES, FieldKind
from pegasus.world.xml import as_xml_text
from pegasus.world.xsd import xsd

BRIEF = ("settings.max-turns=40", "settings.max-moves=15")
SCHEMA = etree.XMLSchema(etree.fromstring(xsd(vocabulary())))
SEEDS = st.integers(0, 2**32)
IDS = st.sampled_from(
    [*HEROES, *FOES, *ITEMS, *ACTIONS, *STATUSES, *PLACES, *STORED, "power", "gang", "mule", "attack"]
)
NUMBERS = st.sampled_from(["0", "1", "-1", "0.5", "999", "1001", "1e-300", "2^31", "2^63", "-2^63", "1e308", "-1e308"])
READS = st.sampled_from(["d6", "self.life", "self.power", "self.gold", "party.alive", "has('key')", "visits('p1')"])
_FORMS = ["({} + {})", "({} - {})", "({} * {})", "({} / {})", "({} // {})", "({} ^ {})", "({} > {})", "({}..{})"]
_FORMS += [f"{name}({', '.join(['{}'] * it.min_arguments)})" for name, it in FUNCTIONS.items() if "'" not in it.usage]
FORMULAS = st.recursive(
    NUMBERS | READS, lambda inner: st.builds(str.format, st.sampled_from(_FORMS), inner, inner, inner), max_leaves=6
)
WORDS = [
    *"()+-*/^,.%'\"<=d019e _:\u0663\u00b2",
    "..",
    "if(",
    "self.",
    "life",
    "not ",
    " and ",
    "1e308",
    "base(",
    "has(",
]
SOUP = st.lists(st.sampled_from(WORDS)).map("".join)
TEXTS = SOUP | st.text(max_size=20).map(as_xml_text)


def loaded(path, overrides=()):
    try:
        level = pegasus.load(path, overrides=[*overrides, *BRIEF])
    except pegasus.WorldError as error:
        level, found = None, error.problems
    event("loaded" if level else f"refused: {found[0].code}")
    assert level or all(problem.file and problem.code and problem.message for problem in found)
    return level


def try_out(path, overrides=()):
    if level := loaded(path, overrides):
        assert pegasus.load(write("played.xml", standalone_xml(level))).places.keys() == level.places.keys()
        try:
            places, fault = play(level, 3, record=0)["places"].value, None
        except pegasus.RunError as error:
            event(f"stopped: {error.problem.code}")
            fault = error.problem
        assert (fault.line or fault.file.startswith("--set")) if fault else 1 <= places <= 16
    return level


@st.composite
def damaged(draw, data, scraps):
    """The bytes, with a few stretches cut out, repeated or written over."""
    for _ in range(draw(st.integers(1, 3))):
        # A workbook holds the time at which it was saved, so its length varies, and a draw must not depend on that.
        start = draw(st.integers(0, 2**16)) % (len(data) + 1)
        end = start + draw(st.integers(0, 12))
        new = draw(st.sampled_from([b"", data[start:end] * 2, *scraps]) | st.binary(max_size=3))
        data = data[:start] + new + data[end:]
    return data


def fitting(name, field):
    if field.keywords:
        return st.sampled_from(field.keywords)
    if name == "use":
        return st.sampled_from(USES)
    return IDS if field.kind is FieldKind.TEXT else NUMBERS | FORMULAS


def edit(draw, root):
    """One change that leaves the XML well formed, and mostly within the schema."""
    element = draw(st.sampled_from(list(root.iter())))
    spec = TAGS[element.tag]
    match draw(st.sampled_from(["number", "number", "number", "value", "text", "add", "copy", "remove", "unset"])):
        case "number" if names := [name for name, field in spec.fields.items() if field.kind is not FieldKind.TEXT]:
            element.set(draw(st.sampled_from(names)), draw(NUMBERS | FORMULAS))
        case "value":
            name, field = draw(st.sampled_from(list(spec.fields.items())))
            element.set(name, draw(fitting(name, field)))
        case "text":
            element.set(draw(st.sampled_from(list(spec.fields))), draw(TEXTS))
        case "add" if spec.children:
            child = draw(st.sampled_from(spec.children))
            needed = {name: draw(fitting(name, field)) for name, field in TAGS[child].fields.items() if field.required}
            etree.SubElement(element, child, needed)
        case "copy":
            homes = [it for it in root.iter() if element.tag in TAGS[it.tag].children]
            if homes:
                draw(st.sampled_from(homes)).append(copy.deepcopy(element))
        case "remove" if element is not root:
            element.getparent().remove(element)
        case "unset" if element.attrib:
            del element.attrib[draw(st.sampled_from(element.keys()))]


@given(st.text() | SOUP)
def test_any_text_is_a_formula_or_a_mistake(text):
    with suppress(FormulaError):
        assert isinstance(parse(text), Term)


@given(SOUP | FORMULAS)
def test_any_formula(text):
    extras = '<attribute id="power" live="true" default="d3"/><attribute id="gold" shared="true"/><item id="key"/>'
    hazard = tag("when", tag("change", attribute="defense", by=text), event="enter")
    try_out(world(ADA, extras, tag("place", hazard, id="p1")))


@given(st.binary())
def test_any_bytes(data):
    assert loaded(write("level.xml", data)) is None


@given(SEEDS, st.data())
def test_a_damaged_file(seed, data):
    scraps = [b"<", b">", b'"', b"&", b"\r", b"\0", b"<!--", b"<![CDATA[", b"<?", b"&#10;", b' xmlns:a="b" a:', b"9999"]
    try_out(write("level.xml", data.draw(damaged(Fantasy(seed).write().read_bytes(), scraps))))


@pytest.mark.slow
@given(SEEDS, st.data())
def test_an_edited_world(seed, data):
    """The schema for editors must accept each that the reader does."""
    root = etree.fromstring(re.sub(r"_(?=\w+=)", "-", Fantasy(seed).write().read_text()))  # as the schema spells names
    for _ in range(data.draw(st.integers(1, 4))):
        edit(data.draw, root)
    if try_out(write("level.xml", etree.tostring(root))):
        SCHEMA.assertValid(root)


_STEPS = st.sampled_from(["*", "hero", "foe", "party", "world", "settings", "like", "count", "when[1]", "heal[0]"])
_PATHS = st.lists(IDS | _STEPS | TEXTS, min_size=1, max_size=4).map(".".join)
_SURE = st.builds("{}.{}".format, st.sampled_from(["hero.*", "foe.*", *HEROES, *FOES]), st.sampled_from(STORED))


@pytest.mark.slow
@given(SEEDS, _SURE | _PATHS, st.sampled_from(["=", "+=", "-=", "*=", ""]), FORMULAS | IDS | st.text())
def test_any_override(seed, path, operator, value):
    try_out(Fantasy(seed).write(), [path + operator + value])


_HEADINGS = ["like", "life", "Max Life", "attack", "heal", "battles", "slot", "rank", "use", "if", "id", "note", ""]
_CELLS = ["", "NA", "-", "1,5", "1.200", "1,200.5", "4-7", "5.5%", "\u22121", "(5)", "#N/A", "rat", "r1", "Total", '"']
CELLS = st.sampled_from(["", "0", "3", "2d6 + 3"]) | st.sampled_from(_CELLS) | NUMBERS | TEXTS
KINDS = st.sampled_from(["character", "item"])


@st.composite
def grids(draw):
    header = ["name", "life", *draw(st.lists(st.sampled_from(_HEADINGS), max_size=3, unique=True))]
    width = draw(st.integers(0, len(header) - 1))
    return [
        header,
        *([name, *(draw(CELLS) for _ in range(width))] for name in ("rat", "r1")[: draw(st.integers(1, 2))]),
    ]


def try_table(file, data, kind):
    write(file, data)
    found = tag("foe" if kind == "character" else "carry", ref="rat")
    uses = tag("place", found, id="a") if kind == "character" else tag("character", found, id="ada", extends=True)
    try_out(world(ADA, tag("include", file=file, **{"as": kind}), uses, ARENA))


@given(grids(), st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-16"]), KINDS, st.data())
def test_any_csv(rows, separator, encoding, kind, data):
    saved = "\n".join(map(separator.join, rows)).encode(encoding)
    try_table("t.csv", data.draw(st.just(saved) | damaged(saved, [b'"', b"\r", b"\n", b",", b"\0", b"\xff"])), kind)


@pytest.mark.slow
@given(grids(), KINDS, st.data())
def test_any_workbook(rows, kind, data):
    """Whole, with the archive damaged, or with one of the parts in it."""
    saved = workbook(lambda book: book["T"].merge_cells("F2:G3"), T=rows)
    victim = data.draw(st.sampled_from(["", "archive", "sheet1.xml", "workbook.xml", "styles.xml", "Strings.xml"]))
    if victim.endswith(".xml"):
        with zipfile.ZipFile(io.BytesIO(saved)) as old, zipfile.ZipFile(packed := io.BytesIO(), "w") as new:
            for name in old.namelist():
                part = old.read(name)
                new.writestr(name, data.draw(damaged(part, [b"0", b"-1", b"9999"])) if name.endswith(victim) else part)
        saved = packed.getvalue()
    try_table("t.xlsx", data.draw(damaged(saved, [])) if victim == "archive" else saved, kind)

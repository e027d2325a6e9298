"""The manual's examples run, and it names all that users can write."""

import re
from pathlib import Path

import pytest
from support import ROOT
from support.commands import command
from support.manual import PAGES, XML, blocks, with_fragment, world_of
from support.worlds import play, write

import pegasus
from pegasus.cli.group import pegasus as commands
from pegasus.engine.layout.codes import LogEvent, words
from pegasus.strategies.registry import STRATEGIES
from pegasus.world.formula.tree import FUNCTIONS
from pegasus.world.schema import EFFECTS, LIBRARIES, TAGS, USES

FORMAT = ("docs/worlds.md", "docs/effects.md", "docs/formulas.md")
FIELDS = [(name, field) for tag in TAGS.values() for name, field in tag.fields.items()]


def code_words(text):
    code = " ".join(re.findall(r"`([^`\n]+)`", text))
    return {*re.findall(r"[\w-]+", code), *re.findall(r"\w+\.\w+", code)}


def test_the_readme_shows_what_the_demo_prints():
    assert command("run example:paper --record 0").stdout.startswith(blocks("README.md", "text")[1])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "block", "line"),
    [
        ("README.md", 0, "skill example:dungeon"),
        ("docs/players.md", 0, "skill example:tutorial"),
        ("docs/players.md", 1, "options example:tutorial"),
        ("docs/playtests.md", 0, f"compare example:paper {ROOT / 'tests/cases/playtests.csv'}"),
    ],
)
def test_the_expert_plays_as_the_manual_shows(page, block, line):
    printed = command(line).stdout.splitlines()
    assert [shown for shown in blocks(page, "text")[block].splitlines() if shown not in printed] == []


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", "docs/commands.md", "docs/examples.md"])
def test_the_commands_run(page):
    for line in re.findall(r"^pegasus [^#\n]*", "".join(blocks(page, "sh")), re.MULTILINE):
        assert command(line + " --record 0" * line.startswith("pegasus run")).stdout


def test_the_python_runs():
    play("example:paper", 50, out="reports/paper")
    names = {}
    exec("".join(blocks("docs/results.md", "python")), names)
    assert "boss" in dict(names["killers"])


@pytest.mark.parametrize("name", XML)
def test_the_xml_plays(name):
    level = world_of(*XML[name])
    assert [problem for problem in pegasus.validate(level) if problem.severity == "error"] == []
    assert play(level, 50, record=0)["places"].value >= 1


def test_the_scenarios_get_harder():
    level = write("level.xml", with_fragment(*(blocks(f"docs/{it}.md", "xml")[0] for it in ("worlds", "commands"))))
    base, hard, brutal = (play(pegasus.load(level, scenario=it), 500)["victory"] for it in ("base", "hard", "brutal"))
    assert 1 > base.value > hard.value > brutal.value


def test_the_papers_table_has_our_figures():
    for scenario in ("base", "refined"):
        result = play(pegasus.load("example:paper", scenario=scenario), 10_000, record=0)
        cells = [f"{result[metric].value:.2f}" for metric in ("turns", "places", "items")]
        cells += [f"{result['victory'].value:.2%}", f"{result['place.7.reached'].value:.1%}"]
        assert [cell for cell in cells if f"| {cell} |" not in PAGES["docs/paper.md"]] == []


@pytest.mark.parametrize(
    ("page", "names"),
    [
        (FORMAT, [*TAGS, *USES, *(word for _, field in FIELDS for word in field.keywords)]),
        ("docs/worlds.md", TAGS["settings"].fields),
        ("docs/formulas.md", FUNCTIONS),
        ("docs/worlds.md", [name for named in STRATEGIES.values() for name in named]),
        (
            "docs/",
            [flag for it in commands.commands.values() for one in it.params for flag in one.opts if flag[0] == "-"],
        ),
        ("docs/results.md", words(LogEvent)),
        ("docs/python.md", pegasus.__all__),
    ],
)
def test_nothing_is_left_out(page, names):
    text = "\n".join(text for name, text in PAGES.items() if name.startswith(page))
    assert set(names) <= code_words(text)


@pytest.mark.parametrize("tag", sorted(TAGS.keys() - {"settings", *LIBRARIES}))
def test_a_tag_is_listed_with_all_its_attributes(tag):
    rows = [
        line for page in FORMAT for line in PAGES[page].splitlines() if line.startswith("|") and f"`<{tag}>`" in line
    ]
    # Each of these is described once, for all the tags that take it.
    common = {"note", "name", "extends", *(("who", "if", "chance") if tag in EFFECTS else ())}
    assert TAGS[tag].fields.keys() - common <= {word.replace("_", "-") for word in code_words(" ".join(rows))}


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / Path(page).parent / file if file else ROOT / page).read_bytes().decode(errors="replace")
        headings = re.findall(r"^#+ (.*)", re.sub(r"[^\w\s#-]", "", target.lower()), re.MULTILINE)
        assert anchor in ["", *(heading.replace(" ", "-") for heading in headings)]

import re

import pytest
from support import EXAMPLES, ROOT
from support.commands import command, document
from support.worlds import ADA, ARENA, contents, world, write


@pytest.mark.parametrize("example", EXAMPLES)
def test_init_copies_an_example_that_runs_as_it_says(example):
    hint = command(f"init 'my level' --from {example}").stdout
    unlinked = {name: re.sub(rb"\s+xmlns:xsi=[^>]*", b"", data) for name, data in contents("my level").items()}
    assert unlinked.pop("pegasus.xsd").decode() == command("schema").stdout
    assert unlinked == contents(ROOT / "worlds" / example)
    command("validate 'my level' --strict")
    assert 0.05 < document(re.search("then: (.*)", hint)[1] + " -n 1000")["metrics"]["victory"]["value"] < 0.95


def test_init_never_overwrites():
    write("teams.xml", "mine")
    assert "teams.xml exists" in command("init --from paper", 2).stderr
    assert contents(".") == {"teams.xml": b"mine"}


def test_init_keeps_a_schema_that_is_there():
    write("pegasus.xsd", "mine")
    command("init")
    assert contents(".")["pegasus.xsd"] == b"mine"


def test_validate_lists_every_error_of_every_world_and_scenario():
    world(ADA, ARENA, '<item id="a b"/>', file="a.xml")
    world(ADA, ARENA, '<scenario id="s"><set path="ada.life" value="4-7"/></scenario>', file="b.xml")
    assert re.findall(r"^\S+", command("validate .", 2).stderr, re.MULTILINE) == ["a.xml:4:", "b.xml:4:", "2"]
    first, _ = document("validate a.xml b.xml", 2)["problems"]
    assert first | {"message": ""} == {"file": "a.xml", "line": 4, "severity": "error", "code": "bad-id", "message": ""}
    command("validate b.xml --scenario base")


def test_an_error_in_the_base_world_hides_none_in_a_scenario():
    level = world(ADA, ARENA, '<item id="a b"/>', '<scenario id="s"><set path="ada.life" value="4-7"/></scenario>')
    assert [problem["line"] for problem in document(f"validate {level}", 2)["problems"]] == [4, 5]

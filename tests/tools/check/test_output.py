import re
from pathlib import Path

import pytest
from junitparser import Error, Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt
from support import ROOT
from support.commands import command, document
from support.gated import checks, expect, trap
from support.worlds import ADA, tag, world, write

import pegasus


def two_traps(first, second, *content, name=None):
    return world(
        *content,
        ADA.replace('"10"', '"1"'),
        f'<character id="a" life="2" attack="chance({first})"/><character id="b" life="2" attack="chance({second})"/>',
        tag("place", '<foe ref="a"/><exit to="two"/>', id="one", name=name) + '<place id="two"><foe ref="b"/></place>',
    )


def test_a_failure_explains_itself_with_the_place_that_moved():
    pegasus.check(two_traps(0.6, 0.1), update=True, max_runs=20_000)
    two_traps(0.6, 0.3, expect(min="33%"))
    check = document("check level.xml", 1)["checks"][0]
    assert check["source"] == {"file": "level.xml", "line": 2}
    assert check["places"] == [
        {"place": "two", "lethality": pytest.approx(0.3, abs=0.03), "baseline": pytest.approx(0.1, abs=0.02)}
    ]
    # Most defeats are still in the first place, but the second is the news.
    replayed = document(check["replay"])
    assert (replayed["outcome"], replayed["events"][-1]["place"]) == ("defeat", "two")
    shown = command("check level.xml", 1).stdout
    assert shown == f"{pegasus.check('level.xml')}\n"
    for words in (f"victory is {check['value']:.1%}", "at least 33%, at level.xml:2", "of two", check["replay"]):
        assert words in shown
    assert shown.count(f"{check['replay']}\n") == 1


def test_one_fault_reads_as_one_failure():
    bands = expect(min="70%"), expect(min="70%", scenario="same"), '<scenario id="same"/>'
    pegasus.check(two_traps(0.1, 0.1, *bands), update=True, max_runs=20_000)
    verdicts = pegasus.check(two_traps(0.1, 0.9, *bands))
    failed, shown = (verdicts.checks.verdict == "fail").sum(), str(verdicts)
    assert failed >= 8
    assert (shown.count("FAIL"), shown.count("also fails")) == (2, failed - 1)  # in the table, and below it
    assert re.search(r"Also: +in same, victory is \S+ too low \(expected at least 70%, at level.xml:3\)", shown)
    assert re.search(r"\n +place.two.lethality is \S+ too high \(baseline ", shown)
    assert "\n1 failure. " in shown
    assert verdicts.to_markdown().count("### Fail") == 1
    report = JUnitXml.fromstring(verdicts.to_junit().encode())
    assert (report.failures, report.skipped) == (1, failed - 1)

    also_stuck = pegasus.check(two_traps(0.1, 0.9, *bands, expect("stuck", min="10%")))
    assert "\n2 failures. " in str(also_stuck)


def test_without_a_baseline_it_names_the_deadliest_places():
    check = checks(two_traps(0.1, 0.6, expect(min="50%")))["victory"]
    assert [(place["place"], place["baseline"]) for place in check["places"]] == [("two", None), ("one", None)]


@pytest.mark.parametrize(
    ("band", "outcome"),
    [(expect(max="10%"), "victory"), (expect("turns", min=5), "defeat"), (expect("turns", max=1), "victory")],
)
def test_the_replay_shows_the_side_that_failed(band, outcome):
    (check,) = checks(trap(band, file="my level.xml"), seed=7, overrides="danger=0.4").values()
    assert "--set danger=0.4 --seed 7" in check["replay"]
    assert document(check["replay"])["outcome"] == outcome


@pytest.mark.parametrize(("flag", "borderline"), [("", Skipped), ("--strict", Failure)])
def test_a_junit_parser_reads_the_report(flag, borderline):
    trap(expect(min="10%"), expect(min="90%"), expect(min="50%"), file="levels/a & <b>\x1b.xml")
    write("levels/broken.xml", "<world")
    command(f"check levels --max-runs 1000 --junit out/junit.xml {flag}", 2)
    report = JUnitXml.fromfile("out/junit.xml")
    cases = [case for suite in report for case in suite]
    assert [[type(it) for it in case.result] for case in cases] == [[], [Failure], [borderline], [Error]]
    assert (report.tests, report.failures, report.errors) == (4, 1 + bool(flag), 1)
    assert len({case.name for case in cases}) == 4
    assert "a & <b>" in cases[0].classname
    assert "pegasus replay" in cases[1].result[0].text


def test_a_designers_text_stays_text_in_markdown_and_on_the_terminal():
    name = "<img src=x> [a](b) @all ``` | [red]"
    file = two_traps(0.5, 0, expect(min="90%"), name=name).rename("`a|*b*` <i>\x1b\n# x.xml")
    verdicts = pegasus.check(file)
    page = MarkdownIt("commonmark").enable("table").render(verdicts.to_markdown())
    assert not any(markup in page for markup in ("<img", "<a ", "<em>", "<i>", "<h1>", "\x1b"))
    assert "&lt;img src=x&gt; [a](b)" in page
    assert page.count("<td") == 7
    assert name in command("check . --markdown out.md", 1).stdout
    assert Path("out.md").read_text().startswith("## Difficulty check failed")


def test_a_report_never_replaces_a_world():
    before = trap(expect(min="1%"), file="a.xml").read_bytes()
    trap(expect(min="1%"), file="b.xml")
    assert "belongs to a world" in command("check --junit a.xml b.xml", 2).stderr
    assert Path("a.xml").read_bytes() == before


def test_a_report_that_cannot_be_written_costs_no_verdict():
    assert "1 passed" in command(f"check {trap(expect(min='10%'))} --junit level.xml/junit.xml", 3).stdout
    assert "of their own" in command("check level.xml --junit out --markdown ./out", 2).stderr


def test_a_plugin_plays_in_the_check_and_in_its_replay():
    # Under this order the trap has every turn, so Ada never wins.
    write("mine.py", "import pegasus\n@pegasus.battle\ndef mine(turn, fighters):\n    return fighters[-1]\n")
    level = trap(expect(min="40%"), battle="mine")
    assert "--plugin" in command(f"validate {level}", 2).stderr
    command(f"validate {level} --strict --plugin mine.py")
    (check,) = document(f"check {level} --plugin mine.py", 1)["checks"]
    assert (check["value"], "--plugin mine.py" in check["replay"]) == (0, True)


def test_python_gets_a_frame():
    verdicts = pegasus.check(trap(expect(min="10%"), expect("turns", max=1)))
    assert verdicts.checks[["metric", "verdict"]].to_numpy().tolist() == [["victory", "pass"], ["turns", "fail"]]
    assert not verdicts.passed
    with pytest.raises(pegasus.PegasusError, match="tolerance"):
        pegasus.check("level.xml", tolerance=2)


def test_the_manual_shows_what_happens():
    blocks = dict(re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/ci.md").read_text(), re.DOTALL | re.MULTILINE))
    for line in blocks["sh"].splitlines():
        command(line.partition("#")[0])
    level = Path("levels/cellar/world.xml")
    level.write_text(level.read_text().replace('attack="10"', 'attack="11"'))
    assert blocks["text"] in command("check levels", 1).stdout
    level.write_text(level.read_text().replace("</world>", blocks["xml"] + "</world>"))
    assert pegasus.check(level, max_runs=1).to_json()["errors"] == []

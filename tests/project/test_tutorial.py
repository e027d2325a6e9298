"""Follows the tutorial from top to bottom: runs its commands, makes its edits, and looks for what it shows."""

import re
from pathlib import Path

import pytest
from support.commands import command
from support.manual import PAGES, with_fragment
from support.worlds import write


def world():
    return Path("world.xml").read_text("utf-8")


def patched(text, diff):
    old, new = ("".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] == sign) for sign in "-+")
    assert text.count(old) == 1, old
    return text.replace(old, new)


@pytest.mark.slow
def test_the_tutorial_goes_as_it_says(monkeypatch):
    """All but the install, which is a `console` block."""
    printed = []
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", PAGES["docs/tutorial.md"], re.DOTALL | re.MULTILINE):
        if language == "xml":
            write("world.xml", with_fragment(world(), block))
        elif language == "diff":
            write("world.xml", patched(world(), block))
        elif language == "csv":
            write("bestiary.csv", block)
        elif language == "text":
            assert [line for line in block.splitlines() if line not in printed] == [], "\n".join(printed)
        elif language == "sh":
            for line, _, status in (line.partition("# exits with ") for line in block.splitlines()):
                if line.startswith("cd "):
                    monkeypatch.chdir(line.removeprefix("cd "))
                else:
                    printed = command(line, int(status or 0)).stdout.splitlines()
    assert Path("reports/cellar/report.html").is_file()
    assert Path("world.baseline.json").is_file()

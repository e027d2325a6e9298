"""docs/balancing.md does what it says."""

import re

import pytest
from support import ROOT
from support.commands import command

import pegasus

BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/balancing.md").read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.slow
def test_the_papers_level_goes_from_10_to_45_percent():
    for language, block in BLOCKS:
        if language == "sh":
            printed = [command(line).stdout for line in block.replace("\\\n", "").splitlines()][-1]
        elif language == "text":
            assert block in printed.replace("\\", "/"), printed
    assert pegasus.Result("before")["victory"].value == pytest.approx(0.1, abs=0.01)
    assert re.search(r"^level/world.xml +4[45]\.\d%", printed, re.MULTILINE)

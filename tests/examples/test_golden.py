"""One whole playthrough of each example."""

import pytest
from support import EXAMPLES, ROOT

import pegasus

# Where a plain victory would show too little of the game.
TELLING = {
    "quest": "victory and retries = 1 and 60 > turns",
    "gamebook": "victory and visits('causeway') and visits('charts') and 6 > self.luck",
    "roguelite": "victory and visits('vault') and 32 > turns",
    "tower": "victory and visits('armoury')",
}


@pytest.mark.parametrize("example", EXAMPLES)
def test_golden_playthrough(example, request):
    """It guards against change, above all to the dice: stored results replay only while they stay the same."""
    log = str(pegasus.replay(f"example:{example}", find=TELLING.get(example, "victory"))) + "\n"
    golden = ROOT / "tests/golden" / f"{example}.txt"
    if request.config.getoption("--update-golden"):
        golden.write_text(log, "utf-8")
    assert golden.is_file(), "run `make golden`"
    assert log == golden.read_text("utf-8"), "if this change is meant, run `make golden`"

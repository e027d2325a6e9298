"""How long the shortest commands take, against the release. Nearly all of that is starting up."""

from collections.abc import Iterator

from measuring import Figure
from release import over_release

COMMANDS = {
    "run, 100 runs": ("run", "example:paper", "-n", "100", "--record", "0", "--no-reports"),
    "replay": ("replay", "example:paper", "--run", "1"),
    "check, one level": ("check", "example:paper"),
}


def figures() -> Iterator[Figure]:
    for name, words in COMMANDS.items():
        seconds, ratios = over_release(words, 9)
        yield Figure(name, seconds, "s")
        yield Figure("  over the release", ratios, "x", 0.4)

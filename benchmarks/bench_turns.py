"""The cost of a turn: against C, in each example, and under a plugin."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measuring import Figure, ns_per_turn, ratios

import pegasus
from pegasus.strategies import battle, movement, targeting

BASELINE = Path(__file__).absolute().with_name("level.c")
ROUNDS, RUNS_A_ROUND = 7, 200_000
GAMES = ("quest", "d20", "gamebook", "tower", "dungeon")
# The settings for which a copy of a built-in strategy's own source is loaded as a plugin.
IMITATED = {
    "hero-targeting": (targeting, "random"),
    "movement": (movement, "unvisited"),
    "battle": (battle, "active_time"),
}


def figures() -> Iterator[Figure]:
    yield from against_c()
    for game in GAMES:
        world = pegasus.load(f"example:{game}")
        yield Figure(f"A turn in example:{game}", [ns_per_turn(world, 40_000) for _ in range(3)], "ns")
    yield from plugins()


def against_c() -> Iterator[Figure]:
    """C and Pegasus take turns, so that a noisy neighbour slows both."""
    subprocess.run([os.environ.get("CC", "cc"), "-O3", "-march=native", BASELINE, "-o", "level"], check=True)
    world, in_c, ours = pegasus.load("example:paper"), [], []
    for _ in range(ROUNDS):
        in_c.append(json.loads(subprocess.check_output(["./level", str(RUNS_A_ROUND)]))["ns_per_turn"])
        ours.append(ns_per_turn(world, RUNS_A_ROUND))
    yield Figure("A turn in C", in_c, "ns")
    yield Figure("A turn with --record 0, on one thread", ours, "ns")
    over = [one / other for one, other in zip(ours, in_c, strict=True)]
    yield Figure("  Pegasus over C", over, "x", 3)


def plugins() -> Iterator[Figure]:
    for setting, (module, name) in IMITATED.items():
        source = Path(str(module.__file__)).read_text("utf-8")
        kind = module.__name__.rpartition(".")[2]
        plain = "\n".join(line for line in source.splitlines() if not line.startswith("@"))
        Path("imitation.py").write_text(plain.replace(f"def {name}(", f"@{kind}\ndef imitation("), "utf-8")
        pegasus.load_plugin("imitation.py")
        copied = pegasus.load("example:paper", overrides={f"settings.{setting}": "imitation"})
        over = ratios((copied, 50_000), (pegasus.load("example:paper"), 50_000), ROUNDS)
        yield Figure(f"A {kind} plugin over its built-in", over, "x", 1.3)

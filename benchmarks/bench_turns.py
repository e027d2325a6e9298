"""The cost of a turn: against C and the release, in each example, and under a plugin."""

import json
import os
import subprocess
from collections.abc import Iterator
from operator import truediv
from pathlib import Path

from measuring import Figure, ns_per_turn, ratios
from release import ns_per_turn_in_release, released_world

import pegasus

# For each released example, the C program that plays it, and how many times as long a turn may take.
YARDSTICKS = {"paper": ("level.c", 2.2), "d20": ("d20.c", 6.5)}
ROUNDS, RUNS_A_ROUND = 7, 200_000
GAMES = ("quest", "d20", "gamebook", "tower", "dungeon")
IMITATIONS = {"hero-targeting": "like-random", "movement": "like-unvisited", "battle": "like-active-time"}


def figures() -> Iterator[Figure]:
    for example, (program, at_most) in YARDSTICKS.items():
        yield from against_c(example, Path(__file__).absolute().with_name(program), at_most)
    for game in GAMES:
        world = pegasus.load(f"example:{game}")
        yield Figure(f"A turn in example:{game}", [ns_per_turn(world, 40_000) for _ in range(3)], "ns")
    yield from plugins()


def against_c(example: str, program: Path, at_most: float) -> Iterator[Figure]:
    """C, Pegasus and its release take turns, so that a noisy neighbour slows them all."""
    subprocess.run([os.environ.get("CC", "cc"), "-O3", "-march=native", program, "-o", "yardstick"], check=True)
    file, in_c, ours, released = released_world(example), [], [], []
    for _ in range(ROUNDS):
        in_c.append(json.loads(subprocess.check_output(["./yardstick", str(RUNS_A_ROUND)]))["ns_per_turn"])
        ours.append(ns_per_turn(pegasus.load(file), RUNS_A_ROUND))
        released.append(ns_per_turn_in_release(file, RUNS_A_ROUND))
    yield Figure(f"A turn in {program.name}", in_c, "ns")
    yield Figure(f"A turn in {example}, as it was released", ours, "ns")
    yield Figure("  over C", list(map(truediv, ours, in_c)), "x", at_most)
    yield Figure("  over the release", list(map(truediv, ours, released)), "x", 1)


def plugins() -> Iterator[Figure]:
    pegasus.load_plugin(Path(__file__).absolute().with_name("imitations.py"))
    for setting, imitation in IMITATIONS.items():
        imitated = pegasus.load("example:paper", overrides={f"settings.{setting}": imitation})
        over = ratios((imitated, 50_000), (pegasus.load("example:paper"), 50_000), ROUNDS)
        yield Figure(f"A {setting} plugin over its built-in", over, "x", 1.3)

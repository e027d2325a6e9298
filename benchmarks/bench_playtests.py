"""Playtests: how often a known skill is recovered, a planted spike found, and a place wrongly said to stand out."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from measuring import Figure

import pegasus

SIX_TRAPS = Path(__file__).parents[1] / "tests/cases/six-traps.xml"
SEEDS, RUNS = 400, 3_000
SKILLS = (0.93, 0.66, 0.35)  # none of which the fit plays


def trials(name: str, attempts: int, spike: str | None = None) -> Iterator[Figure]:
    """The people are runs of the script at a known skill, and every table and every fit has dice of its own."""
    world, counts = pegasus.load(SIX_TRAPS, player="script"), Counter[str]()
    for seed in range(SEEDS):
        skill = SKILLS[seed % len(SKILLS)]
        planted = {f"{spike}_trap": 0.3} if spike else {}
        people = pegasus.load(SIX_TRAPS, overrides={"settings.skill": skill} | planted)
        pegasus.run(people, runs=attempts, seed=SEEDS + seed, record=0, reports=False).runs.to_csv("playtests.csv")
        found = pegasus.compare_playtests(world, "playtests.csv", runs=RUNS, seed=seed).to_json()
        verdicts = {it["place"]: it["verdict"] for it in found["places"]}
        counts["held"] += found["skill"]["low"] <= skill <= found["skill"]["high"]
        counts["found"] += verdicts.pop(spike, None) == "more"
        counts["alarms"] += not {"more", "less"}.isdisjoint(verdicts.values())
    # The targets are 95% and 5%, less two standard errors of so many seeds.
    yield Figure(f"{name}: skill within its interval", [100 * counts["held"] / SEEDS], "%", at_least=92.8)
    yield Figure("  a place wrongly stands out", [100 * counts["alarms"] / SEEDS], "%", 7.2)
    if spike:
        yield Figure("  the spike is found", [100 * counts["found"] / SEEDS], "%", math.inf, 90)


def figures() -> Iterator[Figure]:
    yield from trials("20 attempts", 20)
    yield from trials("200 attempts", 200)
    yield from trials("200, a spike", 200, "bridge")
    yield from trials("200, on a branch", 200, "crypt")

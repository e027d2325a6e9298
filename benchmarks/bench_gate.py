"""The gate: how often it is wrong on a world with exact answers, and how long a folder of levels takes."""

import math
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measuring import Figure, command

import pegasus

SEEDS = 1_000
LEVELS = 40

# Each trap has one try, so its place's lethality is its danger. A twentieth of the runs find the key to the niche.
# Victory is (1 - danger) * (1 - 5% * 40%): 49% here, where a share is noisiest.
TRAPS = """<world>
  <settings movement="next"/>
  <param id="danger" value="0.5"/>
  <character id="ada" life="1" attack="1"/>
  <character id="trap" life="2" attack="chance(danger)"/>
  <character id="spider" life="2" attack="chance(40%)"/>
  <party><member ref="ada"/></party>
  <item id="key"/>
  <place id="porch"><loot ref="key" count="chance(5%)"/><exit to="niche"/><exit to="hall"/></place>
  <place id="niche" requires="key"><foe ref="spider"/><exit to="hall"/></place>
  <place id="hall"><foe ref="trap"/></place>
</world>"""


def check_json(level: Path, **options: Any) -> dict[str, Any]:
    """Ends the benchmark if the level cannot be checked, since that would count as a failed gate."""
    found = pegasus.check(level, **options).to_json()
    if found["errors"]:
        raise SystemExit(found["errors"][0]["error"])
    return found


def calibration() -> Iterator[Figure]:
    """Every baseline and every check has a seed of its own, as if an edit had changed all the dice."""
    level, edge, counts = Path("traps.xml"), Path("edge.xml"), Counter[str]()
    level.write_text(TRAPS)
    edge.write_text(TRAPS.replace("</world>", '<expect metric="victory" min="49%"/></world>'))
    for seed in range(SEEDS):
        check_json(level, update=True, seed=seed)
        unchanged = check_json(level, seed=SEEDS + seed)
        counts["alarms"] += not unchanged["passed"]
        counts["borderline"] += any(check["verdict"] == "borderline" for check in unchanged["checks"])
        shifted = check_json(level, seed=2 * SEEDS + seed, overrides={"danger": 0.54 if seed % 2 else 0.46})
        counts["missed"] += shifted["passed"]
        # A level on an edge nearly always uses up its runs, so it gets the usual six looks with a tenth as many.
        (check,) = check_json(edge, seed=3 * SEEDS + seed, runs=1_000, max_runs=20_000)["checks"]
        counts[f"{check['verdict']} on the edge"] += 1
    for name, count, at_most in (
        ("False alarms, level unchanged", "alarms", 1),
        ("  left borderline", "borderline", math.inf),
        ("Shifts of 4 points missed", "missed", 1),
        ("Exactly on a band's edge: failed", "fail on the edge", 1),
        ("  passed", "pass on the edge", 1),
    ):
        yield Figure(name, [100 * counts[count] / SEEDS], "%", at_most)


def folder_of_levels() -> Iterator[Figure]:
    """Copies of the paper's level, each with an expectation and a baseline, and each with dice of its own."""
    world = pegasus.init("paper", example="paper")
    plain = world.read_text("utf-8").partition("<scenario")[0]
    world.write_text(f"{plain}</world>", "utf-8")
    command("check", "paper", "--update")
    for level in range(1, LEVELS + 1):
        shutil.copytree("paper", folder := Path("levels", str(level)))
        more = f'<settings seed="{level}"/><expect metric="victory" min="8%" max="13%"/>'
        (folder / world.name).write_text(f"{plain}{more}</world>", "utf-8")
    yield Figure(
        f"{LEVELS} levels checked, warm", [command("check", "levels", "--strict")[0] for _ in range(3)], "s", 30
    )


def warnings_in_run() -> Iterator[Figure]:
    from pegasus.tools.validate import warnings_before_a_run

    def milliseconds(world: pegasus.World) -> float:
        started = time.process_time()
        warnings_before_a_run(world)
        return 1000 * (time.process_time() - started)

    worlds = [pegasus.load(file) for file in Path(__file__).parents[1].glob("worlds/*/world.xml")]
    yield Figure("Design warnings in run, over the examples", [milliseconds(world) for world in worlds], "ms", 50)


def figures() -> Iterator[Figure]:
    yield from warnings_in_run()
    yield from folder_of_levels()
    yield from calibration()

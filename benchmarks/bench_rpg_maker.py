"""An RPG Maker game: loading a large project, and the cost of a turn by its rules."""

import json
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from measuring import Figure, ratios

import pegasus

ENTRIES, MAPS, SIDE = 200, 150, 40
BOSS = """<world><include file="lantern/game" as="rpg-maker"/>
<character id="actor-1" extends="true"><can action="skill-3"/></character>
<character id="actor-3" extends="true"><can action="skill-5"/></character>
<character id="actor-4" extends="true"><can action="skill-7" prefer="40% * target.max_life > target.life"/></character>
<party team="starting-party"/><place id="boss"><foe team="troop-5"/></place></world>"""


def _enlarge(data: Path) -> None:
    """Repeats the example's entries and its marsh. Each enemy has a skill and a troop, and each troop is on a map."""

    def grow(name: str, count: int) -> list[Any]:
        rows = json.loads((data / f"{name}.json").read_bytes())[1:]
        return [rows[at % len(rows)] | {"id": at + 1} for at in range(count)]

    lists = {name: grow(name, ENTRIES) for name in ("Skills", "Enemies", "Troops")} | {
        "MapInfos": grow("MapInfos", MAPS)
    }
    for enemy, troop in zip(lists["Enemies"], lists["Troops"], strict=True):
        enemy["actions"] = [*enemy["actions"], enemy["actions"][0] | {"skillId": enemy["id"]}]
        troop["members"] = [{"enemyId": enemy["id"], "hidden": False}] * 2
    for name, rows in lists.items():
        (data / f"{name}.json").write_text(json.dumps([None, *rows]), "utf-8")
    marsh = json.loads((data / "Map002.json").read_bytes()) | {"width": SIDE, "height": SIDE, "data": [1] * SIDE**2 * 6}
    for at in range(MAPS):
        met = [{"troopId": (3 * at + each) % ENTRIES + 1, "weight": 5, "regionSet": []} for each in range(3)]
        (data / f"Map{at + 1:03}.json").write_text(json.dumps(marsh | {"encounterList": met}), "utf-8")


def _load(maps: int) -> float:
    places = "".join(f'<place id="p{at}" like="map-{at + 1}" steps="50"/>' for at in range(maps))
    path = Path(f"maps-{maps}.xml")
    path.write_text(
        f'<world><include file="large" as="rpg-maker"/><party team="starting-party"/>{places}</world>', "utf-8"
    )
    load = pegasus.load  # the first use imports it, which must not be timed
    started = time.process_time()
    load(path)
    return time.process_time() - started


def figures() -> Iterator[Figure]:
    shutil.copytree(pegasus.init("lantern", example="rpg-maker").with_name("game"), "large")
    _enlarge(Path("large/data"))
    # Each load gets its own process, since parsed formulas are cached.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as process:
        yield Figure("Loading 5 maps of a large project, CPU", list(process.map(_load, [5] * 3)), "s", 2)
        yield Figure(
            f"Loading all its {MAPS} maps and {ENTRIES} troops, CPU", list(process.map(_load, [MAPS] * 3)), "s", 2
        )
    Path("boss.xml").write_text(BOSS, "utf-8")
    boss = pegasus.load("boss.xml", overrides="hero.*.level=6")
    yield Figure(
        "A turn of a boss fight over one of d20",
        ratios((boss, 10_000), (pegasus.load("example:d20"), 20_000), 5),
        "x",
        8,
    )

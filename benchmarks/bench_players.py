"""The expert: how near it comes to perfect play, how long it takes, and how often it fails the gate wrongly."""

import csv
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from bench_gate import check_json
from measuring import Figure, command, ratios

import pegasus

SOLVED = Path(__file__).parents[1] / "tests/cases/players"
SEEDS, RUNS = 5, 50_000
WINS_AT_LEAST = {"paper": 99, "tower": 99, "dungeon": 97, "quest": 97, "d20": 88}
GAMES = ("quest", "d20", "gamebook", "tower", "dungeon")
BASELINES, CHECKS_OF_EACH = 10, 20


def rows(file: str) -> list[dict[str, str]]:
    with (SOLVED / file).open(encoding="utf-8") as table:
        return list(csv.DictReader(table))


def forget() -> None:
    """Empties the benchmark's own cache of policies, so that the next job has to learn."""
    shutil.rmtree(Path(os.environ["PEGASUS_CACHE_DIR"], "policies"), ignore_errors=True)


def seconds_from_nothing(*words: str) -> float:
    forget()
    return command(*words)[0]


def victory(world: "pegasus.World", seed: int = 0) -> float:
    return 100 * (pegasus.run(world, runs=RUNS, seed=seed, record=0, reports=False)["victory"].value or 0)


def against_perfect_play() -> Iterator[Figure]:
    for row in rows("expected.csv"):
        world = pegasus.load(SOLVED / row["world"], scenario=row["scenario"], player="expert")
        found, optimal = [victory(world, seed) for seed in range(SEEDS)], 100 * float(row["optimal"])
        noise = 4 * (optimal * (100 - optimal) / RUNS) ** 0.5
        name = f"{row['world']}, {row['scenario']}"
        yield Figure(f"{name}: the worst of {SEEDS} seeds", [min(found)], "%", at_least=100 * float(row["floor"]))
        yield Figure(f"  the best, against a perfect {optimal:.2f}", [max(found)], "%", round(optimal + noise, 2))


def without_each_option() -> Iterator[Figure]:
    exact = rows("without.csv")
    for world in dict.fromkeys(row["world"] for row in exact):
        found = {it["id"]: it["without"]["value"] for it in pegasus.options(SOLVED / world).to_json()["options"]}
        errors = [100 * abs(found[row["id"]] - float(row["optimal"])) for row in exact if row["world"] == world]
        yield Figure(f"options on {world}: its largest error", [max(errors)], "pts", 3)


def examples() -> Iterator[Figure]:
    for game in dict.fromkeys((*WINS_AT_LEAST, *GAMES, "tutorial", "roguelite")):
        yield Figure(f"skill on example:{game}", [seconds_from_nothing("skill", f"example:{game}")], "s", 30)
        expert, script = (pegasus.load(f"example:{game}", player=player) for player in ("expert", "script"))
        if game in WINS_AT_LEAST:
            yield Figure("  the expert's victory", [victory(expert)], "%", at_least=WINS_AT_LEAST[game])
        if game in GAMES:
            yield Figure("  its turn over the script's", ratios((expert, 20_000), (script, 20_000), 3), "x", 4)


def waiting() -> Iterator[Figure]:
    for file in sorted(SOLVED.glob("*.xml")):
        limit = 30 if file.stem == "march" else 10
        yield Figure(f"skill on {file.name}", [seconds_from_nothing("skill", str(file))], "s", limit)
    yield Figure("options on example:dungeon", [seconds_from_nothing("options", "example:dungeon")], "s", 120)
    flags = "--player=expert", "--target=victory=70%", "--tolerance=3%", "--vary=foe.*.life*=1.0..2.0"
    yield Figure("tune for the expert, on example:d20", [seconds_from_nothing("tune", "example:d20", *flags)], "s", 120)


def false_alarms() -> Iterator[Figure]:
    """The edit adds an item that no one finds, so the expert learns again. Each check has dice of its own."""
    level, text = Path("gamble.xml"), (SOLVED / "gamble.xml").read_text("utf-8")
    failed: dict[str, int] = {}
    versions = {"unchanged": text, "with an irrelevant edit": text.replace("<party>", '<item id="pebble"/><party>')}
    expert = {"settings.player": "expert"}
    for baseline in range(BASELINES):
        level.write_text(text, "utf-8")
        check_json(level, update=True, seed=baseline, overrides=expert)
        for name, version in versions.items():
            level.write_text(version, "utf-8")
            seeds = range(first := (baseline + 1) * 1_000, first + CHECKS_OF_EACH)
            verdicts = (check_json(level, seed=seed, overrides=expert)["passed"] for seed in seeds)
            failed[name] = failed.get(name, 0) + sum(not passed for passed in verdicts)
    for name, count in failed.items():
        yield Figure(f"check fails a level {name}", [100 * count / (BASELINES * CHECKS_OF_EACH)], "%", 1)


def figures() -> Iterator[Figure]:
    os.environ["PEGASUS_CACHE_DIR"] = str(Path.cwd() / "cache")
    command("run", str(SOLVED / "doors.xml"), "--player=expert", "--no-reports")  # compiles, so that no row has to
    yield from waiting()
    yield from examples()
    yield from against_perfect_play()
    yield from without_each_option()
    yield from false_alarms()

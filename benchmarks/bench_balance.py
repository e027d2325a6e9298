"""Whole balancing commands on the paper's level, with their pages. It stops if `tune` misses a target."""

from collections.abc import Iterator

from measuring import Figure, command

FOES = [f"{place}.goblin" for place in range(1, 7)] + [f"{place}.troll" for place in range(2, 6)]


def seconds_to_tune(*vary: str) -> list[float]:
    """One time for each of three seeds, since the search takes another course under each."""
    flags = ["--target", "victory=45%", *(f"--vary={each}" for each in vary)]
    return [command("tune", "example:paper", *flags, "--seed", str(seed))[0] for seed in range(3)]


def megabytes_to_sweep(variants: int) -> float:
    return command("sweep", "example:paper", "--vary", f"boss.life=1..{variants}", "--runs", "20", "--json")[1]


def figures() -> Iterator[Figure]:
    yield Figure("compare, four scenarios", [command("compare", "example:paper")[0] for _ in range(3)], "s")
    yield Figure("explain", [command("explain", "example:paper")[0]], "s", 30)
    yield Figure("tune, one whole number", seconds_to_tune("boss.life=50..300"), "s", 10)
    yield Figure("tune, one real number", seconds_to_tune("foe.*.life*=0.5..1.5"), "s", 10)
    yield Figure("tune, ten foe counts", seconds_to_tune(*(f"place.{foe}.count=0..5" for foe in FOES)), "s", 30)
    fewer, more = megabytes_to_sweep(200), megabytes_to_sweep(2_000)
    yield Figure("Peak memory, a sweep of 2,000 variants", [more], "MB")
    yield Figure("  over that of 200 variants", [more / fewer], "x", 1.1)

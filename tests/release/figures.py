"""The figures that a world gives for a fixed seed."""

import hashlib

import pegasus

RUNS, RECORDED, SEED = 200, 20, 12  # the stored figures depend on these
TABLES = ("runs", "visits", "heroes", "events")


def figures(world):
    """In each scenario: every metric's value, low and high, and a digest of each route and recorded column."""
    for scenario in dict.fromkeys(["base", *pegasus.load(world).scenarios]):
        loaded = pegasus.load(world, scenario=scenario)
        result = pegasus.run(loaded, runs=RUNS, seed=SEED, record=RECORDED, reports=False)
        for metric, estimate in result.to_json()["metrics"].items():
            yield f"{scenario} {metric}", [_rounded(estimate[key], 14) for key in ("value", "low", "high")]
        for table in (*TABLES, "routes"):
            frame = getattr(result, table)
            yield f"{scenario} {table} table", {column: _digest(frame[column]) for column in frame}


def _digest(column):
    """It depends on the values alone, not on the type in which pandas holds them."""
    cells = column.astype(object).where(column.notna(), None)
    text = repr([_rounded(cell, 12) if isinstance(cell, int | float) else cell for cell in cells])
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _rounded(number, digits):
    return None if number is None else float(f"{number:.{digits}g}") + 0.0  # adding 0.0 turns -0.0 into 0.0

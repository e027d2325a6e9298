"""`<stem>.baseline.json`: how each scenario played when the designer last approved it."""

import json
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pegasus.engine.layout.codes import OUTCOMES
from pegasus.errors import PegasusError
from pegasus.stats import Evidence, MetricKind
from pegasus.version import VERSION
from pegasus.world import limits
from pegasus.world.model import World
from pegasus.world.names import key

FORMAT = 1
_TURNS = "turns"
OVERALL = (*OUTCOMES, _TURNS)  # what every run counts for


class DamagedBaselineError(PegasusError):
    """Unlike a newer baseline, this one may be written over."""


@dataclass(frozen=True)
class Baseline:
    """Of one scenario."""

    runs: int
    seed: int
    metrics: dict[str, Evidence]


def path_of(world_file: Path) -> Path:
    return world_file.with_name(f"{world_file.stem}.baseline.json")


def lethalities(world: World) -> list[str]:
    return [f"place.{place.id}.lethality" for place in world.places.values()]


def metrics_kept(world: World) -> list[str]:
    return [*OVERALL, *lethalities(world)]


def read(path: Path) -> dict[str, Baseline]:
    """By scenario; empty when there is no such file."""
    if not os.path.lexists(path):
        return {}
    where = str(path)
    try:
        stored = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        if (format := _number(stored, "format", 1, math.inf, whole=True)) > FORMAT:
            message = f"this baseline has format {format} and this version reads up to {FORMAT}: upgrade Pegasus"
            raise PegasusError(f"{path}: {message}")
        return {name: _scenario(name, each) for name, each in _table(stored, "scenarios").items()}
    except json.JSONDecodeError as error:
        where, cause = f"{path}:{error.lineno}", f"it is not JSON ({error.msg})"
        if "\n<<<<<<<" in f"\n{error.doc}":
            cause = "it holds a merge conflict"
    except (ValueError, RecursionError) as error:
        cause = str(error)
    raise DamagedBaselineError(f"{where}: this baseline is damaged: {cause}. Restore it, or run check with --update")


def _scenario(name: str, stored: Any) -> Baseline:
    where = f"scenario {name}"
    try:
        runs = _number(stored, "runs", 1, limits.RUNS, whole=True)
        baseline = Baseline(runs, _number(stored, "seed", 0, limits.SEED, whole=True), {})
        for metric in dict.fromkeys([*OVERALL, *_table(stored, "metrics")]):
            where = f"{metric} of scenario {name}"
            baseline.metrics[metric] = _evidence(metric, _table(stored["metrics"], metric), runs)
    except ValueError as error:
        raise ValueError(f"in {where}, {error}") from None
    return baseline


def _evidence(metric: str, stored: dict[str, Any], played: int) -> Evidence:
    is_lethality = metric.startswith("place.") and metric.endswith(".lethality")
    if not is_lethality and metric not in OVERALL:
        raise ValueError("that is no metric of a baseline")
    runs = _number(stored, "runs", 0 if is_lethality else played, played, whole=True)
    if metric == _TURNS:
        return Evidence(
            MetricKind.AMOUNT, runs, *(_number(stored, it, 0, 1e18) for it in ("value", "deviation", "range"))
        )
    return Evidence(MetricKind.SHARE, runs, _number(stored, "value", 0, 1) if runs else math.nan)


def _table(stored: Any, name: str) -> dict[str, Any]:
    found = stored.get(name) if isinstance(stored, dict) else None
    if not isinstance(found, dict) or not found:
        raise ValueError(f'"{name}" is missing or empty')
    return found


def _number(stored: Any, name: str, least: float, most: float, whole: bool = False) -> Any:
    if not isinstance(stored, dict) or name not in stored:
        raise ValueError(f'"{name}" is missing')
    if type(stored[name]) not in ((int,) if whole else (int, float)) or not least <= stored[name] <= most:
        raise ValueError(f'"{name}" cannot be {json.dumps(stored[name]):.40}')
    return stored[name]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A merge that kept both sides would otherwise pass for the later one."""
    seen: set[str] = set()
    for name, _ in pairs:
        if key(name) in seen:
            raise ValueError(f'"{name}" is there twice')
        seen.add(key(name))
    return dict(pairs)


def write(path: Path, scenarios: dict[str, Baseline]) -> None:
    """Whole or not at all, with a line for each metric so that a diff shows what moved."""
    blocks = ",\n".join(_block(name, baseline) for name, baseline in scenarios.items())
    text = f'{{\n  "format": {FORMAT},\n  "pegasus": "{VERSION}",\n  "scenarios": {{\n{blocks}\n  }}\n}}\n'
    path = path.resolve()
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with unfinished.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        unfinished.unlink(missing_ok=True)


def _block(scenario: str, baseline: Baseline) -> str:
    decimals = len(str(baseline.runs))  # enough to give back the number of runs behind a share

    def line(metric: str, evidence: Evidence) -> str:
        figures = {"value": round(evidence.value, decimals) if evidence.runs else None, "runs": evidence.runs}
        if evidence.kind is not MetricKind.SHARE:
            figures |= {"deviation": round(evidence.deviation, decimals), "range": evidence.range}
        return f"        {json.dumps(metric, ensure_ascii=False)}: {json.dumps(figures)}"

    lines = [
        f"    {json.dumps(scenario, ensure_ascii=False)}: {{",
        f'      "runs": {baseline.runs},',
        f'      "seed": {baseline.seed},',
        '      "metrics": {',
        ",\n".join(line(*each) for each in baseline.metrics.items()),
        "      }",
        "    }",
    ]
    return "\n".join(lines)

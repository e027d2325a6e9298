"""`<stem>.baseline.json`: how each scenario played when the designer last approved it."""

import base64
import json
import math
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pegasus.engine.layout.codes import OUTCOMES
from pegasus.errors import PegasusError
from pegasus.saving import replace_file
from pegasus.stats import MetricKind, SampleStats
from pegasus.version import VERSION
from pegasus.world import limits, outside
from pegasus.world.model import World
from pegasus.world.names import key
from pegasus.world.policy import Policy

FORMAT = 1
SUFFIX = ".baseline.json"
_TURNS = "turns"
_PLAYED_BY = " --player "
OVERALL = (*OUTCOMES, _TURNS)  # the metrics of a baseline that every run counts for, unlike the lethalities


class DamagedBaselineError(PegasusError):
    """The file makes no sense. `--update` may write over it, unlike one that is only in a newer format."""


@dataclass(frozen=True)
class Baseline:
    """The stored figures of one scenario."""

    runs: int
    seed: int
    metrics: dict[str, SampleStats]
    policy: Policy | None = None  # how the expert played, if it did


def baseline_path(world_file: Path) -> Path:
    return world_file.with_name(f"{world_file.stem}{SUFFIX}")


def entry_name(world: World) -> str:
    """What the baseline's file calls this scenario. A player that `--player` names has entries of its own."""
    is_named = any(map(names_a_player, world.origin.overrides))
    return world.origin.scenario + (f"{_PLAYED_BY}{world.settings.player}" if is_named else "")


def names_a_player(override: str) -> bool:
    return key(override).replace(" ", "").startswith("settings.player=")


def player_of(entry: str) -> str:
    """The player that an entry is for, or "" for the scenario's own."""
    return key(entry).partition(_PLAYED_BY)[2]


def with_baseline_policy(world: World, baseline: Baseline | None) -> World:
    return replace(world, base_policy=baseline.policy) if baseline and baseline.policy else world


def baseline_metrics(world: World) -> list[str]:
    """The metrics that a baseline of this world holds."""
    return [*OVERALL, *(lethality_of(place.id) for place in world.places.values())]


def lethality_of(place: str) -> str:
    return f"place.{place}.lethality"


def read_baselines(path: Path) -> dict[str, Baseline]:
    """Each scenario's baseline, or none if there is no such file."""
    if not os.path.lexists(path):
        return {}
    if forbidden := outside.why_forbidden(path):
        raise PegasusError(f"{path}: cannot read this baseline: {forbidden}")
    if not path.is_file():  # reading a pipe or a device might never end
        raise PegasusError(f"{path}: this baseline is not a file; move it away")
    where = str(path)
    try:
        stored = json.loads(path.read_bytes(), object_pairs_hook=_refuse_repeats)
        if (format := _read_number(stored, "format", 1, math.inf, whole=True)) > FORMAT:
            message = f"this baseline has format {format} and this version reads up to {FORMAT}: upgrade Pegasus"
            raise PegasusError(f"{path}: {message}")
        return {name: _read_scenario(name, each) for name, each in _read_object(stored, "scenarios").items()}
    except json.JSONDecodeError as error:
        where, cause = f"{path}:{error.lineno}", f"it is not JSON ({error.msg})"
        if "\n<<<<<<<" in f"\n{error.doc}":
            cause = "it holds a merge conflict"
    except (ValueError, RecursionError) as error:
        cause = str(error)
    if outside.is_outside(path, path):
        raise PegasusError(f"{path}: this links to a file that is no baseline; {outside.NOT_QUOTED}")
    advice = "Restore it" if path.is_symlink() else "Restore it, or run check with --update"
    raise DamagedBaselineError(f"{where}: this baseline is damaged: {cause}. {advice}")


def _read_scenario(name: str, stored: Any) -> Baseline:
    where = f"scenario {name}"
    try:
        runs = _read_number(stored, "runs", 1, limits.RUNS, whole=True)
        baseline = Baseline(runs, _read_number(stored, "seed", 0, limits.SEED, whole=True), {}, _read_policy(stored))
        for metric in dict.fromkeys([*OVERALL, *_read_object(stored, "metrics")]):
            where = f"{metric} of scenario {name}"
            baseline.metrics[metric] = _read_metric(metric, _read_object(stored["metrics"], metric), runs)
    except ValueError as error:
        raise ValueError(f"in {where}, {error}") from None
    return baseline


def _read_policy(stored: dict[str, Any]) -> Policy | None:
    if "policy" not in stored:
        return None
    try:
        return Policy.from_bytes(base64.b64decode(str(stored["policy"])), "")
    except (PegasusError, ValueError):
        raise ValueError('"policy" is not one that Pegasus can read') from None


def _read_metric(metric: str, stored: dict[str, Any], all_runs: int) -> SampleStats:
    is_lethality = metric.startswith("place.") and metric.endswith(".lethality")
    if not is_lethality and metric not in OVERALL:
        raise ValueError("that is no metric of a baseline")
    runs = _read_number(stored, "runs", 0 if is_lethality else all_runs, all_runs, whole=True)
    if metric == _TURNS:
        figures = [_read_number(stored, name, 0, 1e18) for name in ("value", "deviation", "range")]
        return SampleStats(MetricKind.AMOUNT, runs, *figures)
    return SampleStats(MetricKind.SHARE, runs, _read_number(stored, "value", 0, 1) if runs else math.nan)


def _read_object(stored: Any, name: str) -> dict[str, Any]:
    found = stored.get(name) if isinstance(stored, dict) else None
    if not isinstance(found, dict) or not found:
        raise ValueError(f'"{name}" is missing or empty')
    return found


def _read_number(stored: Any, name: str, least: float, most: float, whole: bool = False) -> Any:
    if not isinstance(stored, dict) or name not in stored:
        raise ValueError(f'"{name}" is missing')
    if type(stored[name]) not in ((int,) if whole else (int, float)) or not least <= stored[name] <= most:
        raise ValueError(f'"{name}" cannot be {json.dumps(stored[name]):.40}')
    return stored[name]


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuses a repeated key, as a merge that kept both sides leaves. JSON alone would silently take the last."""
    seen: set[str] = set()
    for name, _ in pairs:
        if key(name) in seen:
            raise ValueError(f'"{name}" is there twice')
        seen.add(key(name))
    return dict(pairs)


def write_baselines(path: Path, scenarios: dict[str, Baseline]) -> None:
    """Replaces the file whole or not at all. Each metric has a line of its own, so that a diff shows what moved."""
    blocks = ",\n".join(_format_scenario(name, baseline) for name, baseline in scenarios.items())
    text = f'{{\n  "format": {FORMAT},\n  "pegasus": "{VERSION}",\n  "scenarios": {{\n{blocks}\n  }}\n}}\n'
    replace_file(path, text.encode())


def _format_scenario(scenario: str, baseline: Baseline) -> str:
    decimals = len(str(baseline.runs))  # enough to give back the number of runs behind a share

    def line(metric: str, seen: SampleStats) -> str:
        figures = {"value": round(seen.value, decimals) if seen.runs else None, "runs": seen.runs}
        if seen.kind is not MetricKind.SHARE:
            figures |= {"deviation": round(seen.deviation, decimals), "range": seen.range}
        return f"        {json.dumps(metric, ensure_ascii=False)}: {json.dumps(figures)}"

    lines = [
        f"    {json.dumps(scenario, ensure_ascii=False)}: {{",
        f'      "runs": {baseline.runs},',
        f'      "seed": {baseline.seed},',
        *(f'      "policy": "{base64.b64encode(it.to_bytes()).decode()}",' for it in [baseline.policy] if it),
        '      "metrics": {',
        ",\n".join(line(metric, seen) for metric, seen in baseline.metrics.items()),
        "      }",
        "    }",
    ]
    return "\n".join(lines)

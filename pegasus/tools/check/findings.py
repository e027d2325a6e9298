"""What `check` found."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pegasus.version import FORMAT
from pegasus.world.problems import Source

PASS, FAIL, BORDERLINE = "pass", "fail", "borderline"


class Lethality(NamedTuple):
    """A place that helps to explain a failure. `baseline` is given when the place has moved from it."""

    place: str
    name: str
    value: float
    baseline: float | None


@dataclass(frozen=True, kw_only=True)
class Check:
    """One metric against one band."""

    file: str
    scenario: str
    metric: str
    is_share: bool
    source: Source  # the <expect>, or the baseline's file
    against: str  # "expect" or "baseline"
    min: float | None
    max: float | None
    baseline: float | None
    verdict: str
    reason: str
    runs: int
    value: float | None = None
    low: float | None = None
    high: float | None = None
    replay: str | None = None
    places: tuple[Lethality, ...] = ()

    def to_json(self) -> dict[str, Any]:
        plain = "file scenario metric value low high min max runs verdict replay reason against baseline"
        return {name: getattr(self, name) for name in plain.split()} | {
            "source": {"file": self.source.file, "line": self.source.line},
            "places": [{"place": it.place, "lethality": it.value, "baseline": it.baseline} for it in self.places],
        }


class Unchecked(NamedTuple):
    """A world or scenario that could not be checked."""

    file: str
    scenario: str
    error: str


@dataclass
class Findings:
    strict: bool
    checks: list[Check] = field(default_factory=list)
    errors: list[Unchecked] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what a baseline does not cover
    updated: list[str] = field(default_factory=list)

    def fails(self, check: Check) -> bool:
        return check.verdict == FAIL or (self.strict and check.verdict == BORDERLINE)

    @property
    def passed(self) -> bool:
        return not self.errors and not any(map(self.fails, self.checks))

    def by_level(self) -> dict[tuple[str, str], list[Check]]:
        """By file and scenario."""
        levels: dict[tuple[str, str], list[Check]] = {}
        for check in self.checks:
            levels.setdefault((check.file, check.scenario), []).append(check)
        return levels

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "passed": self.passed,
            "checks": [check.to_json() for check in self.checks],
            "errors": [error._asdict() for error in self.errors],
            "notes": self.notes,
            "updated": self.updated,
        }

"""What `check` found, as plain data: the verdict of each check, and the worlds that could not be checked."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pegasus.reporting.wording import the_player
from pegasus.version import FORMAT
from pegasus.world.problems import Source

PASS, FAIL, BORDERLINE = "pass", "fail", "borderline"


class Lethality(NamedTuple):
    """A place that helps to explain a failure."""

    place: str  # its id
    name: str
    value: float
    baseline: float | None  # given only if the place has moved from it


@dataclass(frozen=True, kw_only=True)
class Check:
    """The verdict on one metric against one band. docs/ci.md describes the fields, as the keys of the JSON."""

    file: str
    scenario: str
    player: str | None = None  # `None` if the scenario was not played
    skill: float | None = None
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

    @property
    def played_by(self) -> str:
        """Words to follow the scenario's title, such as ", for the expert"."""
        return f", for {the_player(self.player, self.skill)}" if self.player and self.skill is not None else ""

    def to_json(self) -> dict[str, Any]:
        keys = "file scenario player skill metric value low high min max runs verdict replay reason against baseline"
        return {name: getattr(self, name) for name in keys.split()} | {
            "source": {"file": self.source.file, "line": self.source.line},
            "places": [{"place": it.place, "lethality": it.value, "baseline": it.baseline} for it in self.places],
        }


class Unchecked(NamedTuple):
    """A world or scenario that could not be checked."""

    file: str
    scenario: str
    error: str


@dataclass
class CheckResults:
    """All that one job found, which `Verdicts` shows to users."""

    strict: bool
    checks: list[Check] = field(default_factory=list)
    errors: list[Unchecked] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # mostly, what went unchecked
    updated: list[str] = field(default_factory=list)  # the baseline files that were written

    def is_failure(self, check: Check) -> bool:
        return check.verdict == FAIL or (self.strict and check.verdict == BORDERLINE)

    @property
    def passed(self) -> bool:
        return not self.errors and not any(map(self.is_failure, self.checks))

    def by_scenario(self) -> dict[tuple[str, str], list[Check]]:
        """The checks, grouped by file and scenario."""
        groups: dict[tuple[str, str], list[Check]] = {}
        for check in self.checks:
            groups.setdefault((check.file, check.scenario), []).append(check)
        return groups

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "passed": self.passed,
            "checks": [check.to_json() for check in self.checks],
            "errors": [error._asdict() for error in self.errors],
            "notes": self.notes,
            "updated": self.updated,
        }

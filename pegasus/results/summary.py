"""The figures of a job: `summary.json`, which is also what `run --json` prints."""

from dataclasses import dataclass
from typing import Any

from pegasus.stats import Estimate
from pegasus.version import FORMAT
from pegasus.world.model import SCRIPT

ROUTES_KEPT = 20  # how many of the commonest routes a summary keeps
ROUTE_PLACES = 5_000  # and how many places of each


@dataclass(frozen=True)
class Route:
    places: tuple[str, ...]  # up to `ROUTE_PLACES` of them
    runs: int
    length: int  # how many places the whole route has
    last: str

    def to_json(self, all_runs: int) -> dict[str, Any]:
        rest = {"length": self.length, "last": self.last} if self.length > len(self.places) else {}
        return {"places": list(self.places), "runs": self.runs, "share": self.runs / all_runs, **rest}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Route":
        places = tuple(stored["places"])
        return cls(places, stored["runs"], stored.get("length", len(places)), stored.get("last", places[-1]))


@dataclass(frozen=True)
class Summary:
    pegasus: str
    file: str
    world: str
    scenario: str
    runs: int
    seed: int
    metrics: dict[str, Estimate]
    routes: tuple[Route, ...]
    player: str = SCRIPT
    skill: float = 1.0
    notes: tuple[str, ...] = ()  # what a reader must know of the figures: see `Policy.notes` and `World.import_notes`

    def value(self, metric: str) -> float:
        """The metric's figure, or 0 if no run observed it."""
        return self.metrics[metric].value or 0.0

    def count(self, metric: str) -> int:
        """How many runs a share of all runs stands for."""
        return round(self.value(metric) * self.runs)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            **vars(self),
            "metrics": {name: estimate._asdict() for name, estimate in self.metrics.items()},
            "routes": [route.to_json(self.runs) for route in self.routes],
            "notes": list(self.notes),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Summary":
        return cls(
            **{name: stored[name] for name in ("pegasus", "file", "world", "scenario", "runs", "seed")},
            metrics={name: Estimate(**figures) for name, figures in stored["metrics"].items()},
            routes=tuple(map(Route.from_json, stored["routes"])),
            player=stored.get("player", SCRIPT),
            skill=stored.get("skill", 1.0),
            notes=tuple(stored.get("notes", ())),
        )


@dataclass(frozen=True)
class SampleInfo:
    """Which world a study played, with how many runs and what seed."""

    world: str
    file: str
    scenario: str
    overrides: tuple[str, ...]
    runs: int
    seed: int
    player: str
    skill: float

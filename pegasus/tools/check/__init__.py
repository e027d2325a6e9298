"""`check`."""

from collections.abc import Callable, Iterable
from numbers import Real
from typing import TYPE_CHECKING, Any

from pegasus.errors import PegasusError
from pegasus.tools.check import exports, screen
from pegasus.tools.check.bands import Tolerance
from pegasus.tools.check.findings import Findings
from pegasus.tools.check.plan import Gate
from pegasus.tools.load import Overrides, as_texts
from pegasus.tools.result import PathLike
from pegasus.world import limits
from pegasus.world.model import World

if TYPE_CHECKING:
    import pandas as pd


class Verdicts:
    """What `check` found; `str()` gives what the command prints. It is true when the gate `passed`."""

    def __init__(self, findings: Findings) -> None:
        self._findings, self.passed = findings, findings.passed

    @property
    def checks(self) -> "pd.DataFrame":
        """A row for each check, as in the JSON."""
        import pandas as pd

        return pd.DataFrame(self.to_json()["checks"])

    def to_json(self) -> dict[str, Any]:
        return self._findings.to_json()

    def to_junit(self) -> str:
        return exports.as_junit(self._findings)

    def to_markdown(self) -> str:
        return exports.as_markdown(self._findings)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return "\n".join(line.plain for line in screen.screen(self._findings))

    def __repr__(self) -> str:
        return f"<Verdicts: {screen.conclusion(self._findings)}>"


def check(
    *worlds: World | PathLike,
    scenarios: Iterable[str] = (),
    overrides: Overrides = (),
    runs: int | None = None,
    max_runs: int | None = None,
    seed: int | None = None,
    tolerance: float | tuple[float, float] | None = None,
    strict: bool = False,
    update: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Verdicts:
    """Checks worlds against their `<expect>`s and baselines: every scenario of a file, or a loaded world as it is.

    `tolerance` is one figure for shares and means alike, or a pair. `update` writes the baselines anew.
    A world that cannot be checked does not raise: it is among the `errors`, and the gate has not passed.
    """
    if not worlds:
        raise PegasusError("name a world to check")
    for name, number, least, most in (
        ("runs", runs, 1, limits.RUNS),
        ("max-runs", max_runs, 1, limits.RUNS),
        ("seed", seed, 0, limits.SEED),
        ("workers", workers, 1, limits.WORKERS),
    ):
        if number is not None:
            limits.whole(name, number, least, most)
    names, findings = (scenarios,) if isinstance(scenarios, str) else tuple(scenarios), Findings(strict)
    gate = Gate(names, as_texts(overrides), runs, max_runs, seed, _tolerance(tolerance), update, progress, findings)
    plans = list(gate.plans(worlds))
    if plans:
        from pegasus.runner.pool import WorkerPool  # Numba is slow to import, so mistakes are found first

        all_checks = sum(level.checks for plan in plans for level in plan.levels)
        with WorkerPool(workers, scheduler) as crew:
            for plan in plans:
                gate.carry_out(plan, all_checks, crew)
    return Verdicts(findings)


def _tolerance(given: float | tuple[float, float] | None) -> Tolerance:
    if given is None:
        return Tolerance()
    pair = given if isinstance(given, tuple | list) else (given, given)
    if len(pair) != 2 or not all(isinstance(each, Real) and 0 <= each < 1 for each in pair):
        raise PegasusError(f"a tolerance is at least 0 and below 1, such as 0.02 for 2%, not {given!r}")
    return Tolerance(*pair)

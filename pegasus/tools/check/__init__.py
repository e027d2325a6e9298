"""`check`: the gate that holds each world to its `<expect>`s and its baseline. Its logic starts in gate.py.

`validate` imports bands.py, and so this file. What only `check` needs is therefore imported where it is used.
"""

from collections.abc import Iterable, Iterator
from numbers import Real
from typing import TYPE_CHECKING, Any

from pegasus.errors import PegasusError
from pegasus.runner import Progress
from pegasus.tools import PathLike, as_list
from pegasus.tools.check.bands import Tolerance
from pegasus.tools.check.verdicts import CheckResults
from pegasus.tools.load import Overrides, as_texts
from pegasus.world import limits
from pegasus.world.model import World
from pegasus.world.outside import confined_to

if TYPE_CHECKING:
    import pandas as pd
    from rich.text import Text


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
    root: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> "Verdicts":
    """Checks that levels are as hard as intended: within their `<expect>` bands, and close to their baselines.

    A world that cannot be checked raises nothing. It is among the `errors` of `to_json()`, and the gate has not passed.

    Args:
        *worlds: World files, folders of them, `"example:NAME"` or loaded worlds. A loaded world is checked as it is.
        scenarios: The scenarios of each file to check. By default, the base world and every scenario.
        overrides: Changes to make to each file first, as for `load`.
        runs: How many runs to play before first judging, and how many a "never" must survive. By default, the world's.
        max_runs: The most runs to play of one scenario, and the size of a new baseline. By default 200,000, or `runs`
            if that is more.
        seed: The seed of the dice. By default, the world's.
        tolerance: How far a metric may move from its baseline: one figure for shares and means alike, or a pair. The
            default, `(0.02, 0.05)`, is 2 points for a share and 5% of a mean.
        strict: Whether a borderline check fails the gate too.
        update: Whether to write each world's baseline anew. Every `<expect>` is still checked.
        root: A folder outside which no file is read. By default, a world may include any file.
        workers: How many threads play. By default, one for each core.
        scheduler: The address of a Dask scheduler, to play on its workers instead.
        progress: A function of `(done, runs)`, which is called as each scenario is played.

    Returns:
        The `Verdicts`, which are true if the gate passed.

    Raises:
        PegasusError: If no world is named, or an argument is out of range.

    Example:
        >>> verdicts = pegasus.check("example:tutorial", scenarios=["easy"], runs=1000)
        >>> verdicts.passed
        True
    """
    from pegasus.tools.check.gate import CheckOptions, run_gate

    if not worlds:
        raise PegasusError("name a world to check")
    for name, number, least, most in (
        ("runs", runs, 1, limits.RUNS),
        ("max-runs", max_runs, 1, limits.RUNS),
        ("seed", seed, 0, limits.SEED),
        ("workers", workers, 1, limits.WORKERS),
    ):
        if number is not None:
            limits.require_whole(name, number, least, most)
    options = CheckOptions(
        scenarios=tuple(as_list(scenarios)),
        overrides=as_texts(overrides),
        runs=runs,
        max_runs=max_runs,
        seed=seed,
        tolerance=_tolerance(tolerance),
        strict=strict,
        update=update,
        workers=workers,
        scheduler=scheduler,
        progress=progress,
    )
    with confined_to(root):
        return Verdicts(run_gate(worlds, options))


def _tolerance(given: float | tuple[float, float] | None) -> Tolerance:
    if given is None:
        return Tolerance()
    pair = given if isinstance(given, tuple | list) else (given, given)
    if len(pair) != 2 or not all(isinstance(each, Real) and 0 <= each < 1 for each in pair):
        raise PegasusError(f"a tolerance is at least 0 and below 1, such as 0.02 for 2%, not {given!r}")
    return Tolerance(*pair)


class Verdicts:
    """What `check` found. It is true if the gate passed, and `str()` gives what the command prints.

    Attributes:
        passed: Whether every world could be checked and no check failed. Under `strict`, borderline counts as failed.
        checks: A pandas frame with a row for each check.

    Example:
        >>> verdicts = pegasus.check("example:tutorial", scenarios=["easy"], overrides=["ogre.attack=30"], runs=500)
        >>> bool(verdicts)
        False
        >>> [(check["metric"], check["reason"]) for check in verdicts.to_json()["checks"]]
        [('victory', 'too low')]
    """

    def __init__(self, results: CheckResults) -> None:
        self._results, self.passed = results, results.passed

    @property
    def checks(self) -> "pd.DataFrame":
        """A row for each check, with the keys of its JSON as columns."""
        import pandas as pd

        return pd.DataFrame(self.to_json()["checks"])

    def to_json(self) -> dict[str, Any]:
        """What `pegasus check --json` prints."""
        return self._results.to_json()

    def to_junit(self) -> str:
        """A JUnit XML report, with a test case for each check."""
        from pegasus.tools.check.exports import as_junit

        return as_junit(self._results)

    def to_markdown(self) -> str:
        """A page for a job summary, or for a comment on a pull request."""
        from pegasus.tools.check.exports import as_markdown

        return as_markdown(self._results)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return "\n".join(line.plain for line in styled_lines(self))

    def __repr__(self) -> str:
        from pegasus.tools.check.screen import conclusion

        return f"<Verdicts: {conclusion(self._results)}>"


def styled_lines(verdicts: Verdicts) -> "Iterator[Text]":
    """What `str(verdicts)` gives, with its colours for the terminal."""
    from pegasus.tools.check.screen import screen

    return screen(verdicts._results)

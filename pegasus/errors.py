"""The errors that Pegasus raises, and `Problem`, which says where in a world something is wrong."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """One error, design fault or open question in a world. Print it to see `file:line: message`.

    Attributes:
        file: The file's path, or the override that caused the problem.
        line: The line in that file, or `None` if there is none to name.
        code: A short name for the kind of problem, such as `"unknown-id"`. It stays the same in later releases.
        message: The cause, often with how to fix it.
        severity: `"error"` for a mistake, `"warning"` for a design fault, or `"note"` for an open question.

    Example:
        >>> problem, = pegasus.validate("example:tutorial", scenario="esay")
        >>> problem.severity, problem.code
        ('error', 'unknown-id')
        >>> problem.message
        "there is no scenario 'esay'; did you mean 'easy'?"
    """

    file: str
    line: int | None
    code: str
    message: str
    severity: str = "error"

    def __str__(self) -> str:
        where = self.file if self.line is None else f"{self.file}:{self.line}"
        return f"{where}: {self.message}"


class PegasusError(Exception):
    """Any bad input. The other errors are kinds of this one, and each has a message that needs no traceback.

    Example:
        >>> try:
        ...     pegasus.run("example:tutorial", runs=0)
        ... except pegasus.PegasusError as error:
        ...     print(error)
        runs must be a whole number from 1 to ..., not 0
    """


class WorldError(PegasusError):
    """A world does not load.

    Attributes:
        problems: A `Problem` for every reason that was found.

    Example:
        >>> try:
        ...     pegasus.load("example:tutorial", overrides=["orge.life=80"])
        ... except pegasus.WorldError as error:
        ...     print(error.problems[0].message)
        unknown path 'orge.life': nothing is called 'orge'; did you mean 'ogre'?
    """

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class RunError(PegasusError):
    """A formula, a limit or a plugin stopped a run, and with it the job.

    Attributes:
        problem: A `Problem` that says what went wrong, and where that is written.
        run: The number of the first run in which it happened.
        replay: The command that shows that run.

    Example:
        >>> world = pegasus.load("example:tutorial", overrides=["knight.attack=1 / 0"])
        >>> try:
        ...     pegasus.run(world, runs=10)
        ... except pegasus.RunError as error:
        ...     print(error.replay)
        pegasus replay example:tutorial --set 'knight.attack=1 / 0' --run 1
    """

    def __init__(self, problem: Problem, run: int, replay: str) -> None:
        super().__init__(problem, run, replay)
        self.problem, self.run, self.replay = problem, run, replay

    def __str__(self) -> str:
        return f"{self.problem} (in run {self.run})\nTo see that run: {self.replay}"


class NoSuchRunError(PegasusError):
    """No run matches what `replay` was asked to find.

    Example:
        >>> try:
        ...     pegasus.replay("example:tutorial", find="stuck", runs=10)
        ... except pegasus.NoSuchRunError:
        ...     print("The party never got stuck.")
        The party never got stuck.
    """

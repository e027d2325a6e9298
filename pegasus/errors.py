"""What can go wrong, in the terms that a user sees."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """One mistake in a world. `file` is a path, or the override that caused it; `code` is stable."""

    file: str
    line: int | None
    code: str
    message: str
    severity: str = "error"

    def __str__(self) -> str:
        where = self.file if self.line is None else f"{self.file}:{self.line}"
        return f"{where}: {self.message}"


class PegasusError(Exception):
    """Bad input or usage. The message is complete without a traceback."""


class WorldError(PegasusError):
    """A world does not load; `problems` holds every reason."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class RunError(PegasusError):
    """A formula or a limit stopped run number `run`; `replay` is the command that shows how it got there."""

    def __init__(self, problem: Problem, run: int, replay: str) -> None:
        super().__init__(problem, run, replay)
        self.problem, self.run, self.replay = problem, run, replay

    def __str__(self) -> str:
        return f"{self.problem} (in run {self.run})\nTo see that run: {self.replay}"


class NoSuchRunError(PegasusError):
    """No run matches a search."""

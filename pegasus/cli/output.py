"""Prints for the commands. Results go to standard output; progress, warnings and errors go to standard error."""

import json
import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from pegasus.progress import STEPS_LOG
from pegasus.reporting.escaping import printable
from pegasus.runner import Progress
from pegasus.version import FORMAT

if TYPE_CHECKING:
    from rich.text import Text

    from pegasus import Comparison, Explanation, OptionVerdicts, PlaytestComparison, Result, SkillCurve, Sweep, Tuning

    Study = Comparison | PlaytestComparison | Sweep | Explanation | Tuning | SkillCurve | OptionVerdicts

_SILENT_SECONDS = 1.0  # work that ends sooner shows no progress
_SECONDS_BETWEEN_LINES = 10.0


def print_text(text: str) -> None:
    click.echo(printable(text))


def print_styled(lines: "Iterable[Text]") -> None:
    from rich.console import Console

    console = Console(soft_wrap=True)
    with console.capture() as captured:  # if rich did the writing, it would exit with 1 on a closed pipe
        for line in lines:
            console.print(line)
    click.echo(captured.get(), nl=False, color=console.is_terminal)


def print_stderr(text: str) -> None:
    click.echo(printable(text), err=True)


def print_json(document: dict[str, Any]) -> None:
    click.echo(json.dumps({"format": FORMAT} | document, allow_nan=False))


def describe_os_error(error: OSError) -> str:
    try:
        Path.cwd()
    except FileNotFoundError:
        return "the working directory no longer exists; change to another"
    where = f"{error.filename}: " if error.filename else ""
    return f"{where}{error.strerror or error}"


class NoticeHandler(logging.Handler):
    """Prints what Pegasus logs."""

    def emit(self, record: logging.LogRecord) -> None:
        print_stderr(record.getMessage())


def show_study(study: "Study", as_json: bool) -> None:
    if as_json:
        print_json(study.to_json())
    else:
        print_text(f"{study}\n\nPage: {study.folder and study.folder / 'report.html'}")


@contextmanager
def figures_first(as_json: bool) -> Iterator[Callable[["Result"], None]]:
    """Prints a job's figures as soon as they are known. Yields a function that shows the rest of its result."""
    from pegasus.tools.run import show_figures

    is_shown = False

    def show(lines: "Iterable[Text]") -> None:
        nonlocal is_shown
        with suppress(OSError):  # a closed pipe must not cost the result, and will be met again once that is stored
            print_styled(lines)
            is_shown = True

    token = show_figures.set(None if as_json else show)
    try:
        yield lambda result: show_result(result, as_json, with_figures=not is_shown)
    finally:
        show_figures.reset(token)


def show_result(result: "Result", as_json: bool, with_figures: bool = True) -> None:
    from pegasus.tools.run import result_screen

    if as_json:
        print_json(result.to_json())
    else:
        print_styled(result_screen(result, with_figures))
    warn_of_unfinished_runs(result, result.folder)


def warn_of_unfinished_runs(result: "Result", folder: Path) -> None:
    from pegasus.tools.run import unfinished_run_warnings

    for warning in unfinished_run_warnings(result, folder):
        click.echo(f"\n{click.style('WARNING', fg='red', bold=True)} {printable(warning)}", err=True)


@contextmanager
def show_progress(quiet: bool) -> Iterator[Progress | None]:
    """Yields the `progress` argument for a tool. Long work shows a bar on a terminal, or else occasional lines."""
    if quiet:
        yield None
        return
    display = _ProgressBar() if sys.stderr.isatty() else _ProgressLines()
    steps_log, handler = logging.getLogger(STEPS_LOG), _StepsHandler(display)
    steps_log.addHandler(handler)
    steps_log.setLevel(logging.INFO)
    steps_log.propagate = False
    try:
        yield display.update
    finally:
        steps_log.removeHandler(handler)
        steps_log.setLevel(logging.NOTSET)
        display.close()


class _StepsHandler(logging.Handler):
    def __init__(self, display: "_ProgressLines") -> None:
        super().__init__()
        self.display = display

    def emit(self, record: logging.LogRecord) -> None:
        self.display.show(*cast(tuple[str, int, int], record.args))


class _ProgressLines:
    def __init__(self) -> None:
        self.due: float | None = None  # when to draw next; `None` between jobs

    def update(self, done: int, runs: int) -> None:
        self.show(f"{done:,} of {runs:,} runs", done, runs)

    def show(self, what: str, done: int, total: int) -> None:
        if done == total:
            self.close()
        elif self.due is None:
            self.due = time.monotonic() + _SILENT_SECONDS
        elif time.monotonic() >= self.due:
            self.draw(what, done, total)

    def draw(self, what: str, done: int, total: int) -> None:
        print_stderr(f"{what} ({done / total:.0%})")
        self.due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def close(self) -> None:
        self.due = None


class _ProgressBar(_ProgressLines):
    def __init__(self) -> None:
        import rich.progress
        from rich.console import Console

        super().__init__()
        self.bar = rich.progress.Progress(
            console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
        )
        self.task = self.bar.add_task("")

    def draw(self, what: str, done: int, total: int) -> None:
        self.bar.update(self.task, description=what, completed=done, total=total)
        self.bar.start()

    def close(self) -> None:
        super().close()
        if self.bar.live.is_started:
            self.bar.stop()
            self.bar.reset(self.task)

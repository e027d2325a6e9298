"""Results go to standard output; progress, warnings and errors to standard error.

What the commands `compare`, `sweep`, `explain` and `tune` share.
"""

import json
import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pegasus.reporting.escaping import printable
from pegasus.version import FORMAT

if TYPE_CHECKING:
    from rich.text import Text

    from pegasus import Broken, Result, World
    from pegasus.tools.compare import Comparison
    from pegasus.tools.explain import Explanation
    from pegasus.tools.sweep import Sweep
    from pegasus.tools.tune import Tuning

_BAR_AFTER, _LINE_EVERY = 1.0, 10.0  # seconds


def say(text: str) -> None:
    click.echo(printable(text))


def styled(lines: "Iterable[Text]") -> None:
    from rich.console import Console

    console = Console(soft_wrap=True)
    with console.capture() as captured:  # rich has its own idea of what a closed pipe means
        for line in lines:
            console.print(line)
    click.echo(captured.get(), nl=False, color=console.is_terminal)


def complain(text: str) -> None:
    click.echo(printable(text), err=True)


def print_json(document: dict[str, Any]) -> None:
    click.echo(json.dumps({"format": FORMAT} | document, allow_nan=False))


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(record.getMessage())


def show_result(result: "Result", as_json: bool) -> None:
    if as_json:
        print_json(result.to_json())
    else:
        show(result)
    warn(result)


def show(result: "Result") -> None:
    from pegasus.reporting import screen

    styled(screen.screen(result.world, result._summary, result._manifest, result.folder, result._earlier))


def show_batch(results: "Sequence[Result | Broken]", indexed_in: Path | None) -> None:
    """A row for each world; the whole screen when there is only one."""
    from pegasus import Broken
    from pegasus.reporting import screen
    from pegasus.tools.batch import index_in

    if len(results) == 1 and not isinstance(results[0], Broken):
        show(results[0])
        return
    rows = [
        screen.broken_row(each.file, each.scenario)
        if isinstance(each, Broken)
        else screen.batch_row(each.world, each._summary, each.folder, each._earlier)
        for each in results
    ]
    say("\n".join(screen.batch(rows)))
    if indexed_in and not all(isinstance(each, Broken) for each in results) and (index := index_in(indexed_in)):
        say(f"\nIndex: {index}")


def warn_of_design(world: "World") -> None:
    from pegasus.tools.validate import warnings_before_a_run

    for line in warnings_before_a_run(world):
        complain(line)


def warn(result: "Result", folder: Path | None = None) -> None:
    """`folder` is where the result will be, if it is not there yet."""
    from pegasus.reporting import screen

    for warning in screen.warnings(result.world, result._summary, result._manifest, folder or result.folder):
        click.echo(f"\n{click.style('WARNING', fg='red', bold=True)} {printable(warning)}", err=True)


@contextmanager
def progress(quiet: bool) -> Iterator[Callable[[int, int], None] | None]:
    """Short work shows nothing. Long work shows a bar on a terminal, and a line now and then in a log."""
    if quiet:
        yield None
        return
    shown = _Bar() if sys.stderr.isatty() else _Lines()
    try:
        yield shown.update
    finally:
        shown.close()


class _Lines:
    def __init__(self) -> None:
        self.due: float | None = None

    def update(self, done: int, runs: int) -> None:
        if done == runs:
            self.close()
        elif self.due is None:
            self.due = time.monotonic() + _BAR_AFTER
        elif time.monotonic() >= self.due:
            self.draw(done, runs)

    def draw(self, done: int, runs: int) -> None:
        complain(f"{done:,} of {runs:,} runs ({done / runs:.0%})")
        self.due = time.monotonic() + _LINE_EVERY

    def close(self) -> None:
        self.due = None


class _Bar(_Lines):
    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import Progress

        super().__init__()
        self.bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False)
        self.task = self.bar.add_task("")

    def draw(self, done: int, runs: int) -> None:
        self.bar.update(self.task, description=f"{done:,} of {runs:,} runs", completed=done, total=runs)
        self.bar.start()

    def close(self) -> None:
        super().close()
        if self.bar.live.is_started:
            self.bar.stop()
            self.bar.reset(self.task)


def show_study(found: "Comparison | Sweep | Explanation | Tuning", as_json: bool) -> None:
    if as_json:
        print_json(found.to_json())
    else:
        say(f"{found}\n\nPage: {found.folder and found.folder / 'report.html'}")

"""`pegasus check`."""

import re
from pathlib import Path
from typing import Any

import click

import pegasus
from pegasus.cli import BAD_INPUT, ENVIRONMENT, FAILED, options, output

_FILE = click.Path(dir_okay=False, readable=False, path_type=Path)


def _tolerance(context: click.Context, option: click.Parameter, text: str | None) -> tuple[float, float] | None:
    """Parses `3%` or `3%/10%` into the tolerances for shares and for means."""
    if text is None:
        return None
    matches = [re.fullmatch(r"\s*(\d*\.?\d+)\s*(%?)\s*", part) for part in text.split("/")]
    figures = [float(f"{match[1]}e-2" if match[2] else match[1]) for match in matches if match]
    if not all(matches) or len(figures) > 2 or max(figures) >= 1:
        raise click.BadParameter(f"{text!r}: write a percentage below 100, as 3%, or one for shares and means: 3%/10%")
    return figures[0], figures[-1]


def _report_file(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """Refuses a world's file, which `--junit levels/*.xml` would otherwise write over, and a link."""
    if path is not None:
        from pegasus.tools.check.exports import belongs_to_a_world, passes_a_link

        if passes_a_link(path):
            raise click.BadParameter(f"{path} would be written through a link; name the file itself")
        if belongs_to_a_world(path):
            raise click.BadParameter(f"{path} belongs to a world; name a file for the report")
    return path


@click.command()
@options.worlds
@click.option("--update", is_flag=True, help="Write each world's baseline anew. It excuses no <expect>.")
@click.option("--strict", is_flag=True, help="Fail on a borderline check too.")
@click.option("--tolerance", metavar="N%", callback=_tolerance, help="How far shares/means may move. Default: 2%/5%.")
@click.option("-n", "--runs", type=options.Count(1), help="Runs before the first look. Default: the world's setting.")
@click.option("--max-runs", type=options.Count(1), help="Runs before giving up, and in a baseline. Default: 200000.")
@options.seed
@click.option("--scenario", "scenarios", metavar="ID", multiple=True, help="Check only this scenario. Repeatable.")
@options.overrides
@options.root
@click.option("--junit", type=_FILE, callback=_report_file, help="Also write a JUnit report.")
@click.option("--markdown", type=_FILE, callback=_report_file, help="Also write a summary in Markdown.")
@options.workers
@options.scheduler
@options.plugin
@options.as_json
@options.quiet
def check(
    worlds: tuple[str, ...], junit: Path | None, markdown: Path | None, as_json: bool, quiet: bool, **given: Any
) -> None:
    """Fail when a level is not as hard as intended.

    Each world is held to its <expect> bands and to its baseline.

    \b
    pegasus check levels/
    pegasus check levels/ --update
    """
    from pegasus.tools.check import styled_lines
    from pegasus.tools.check.exports import write_report

    if junit and markdown and junit.resolve() == markdown.resolve():
        raise click.UsageError("--junit and --markdown each need a file of their own")
    with output.show_progress(quiet) as progress:
        verdicts = pegasus.check(*worlds, progress=progress, **given)
    document = verdicts.to_json()
    for unchecked in document["errors"]:
        output.print_stderr(unchecked["error"])
    try:
        if junit:
            write_report(junit, verdicts.to_junit())
        if markdown:
            write_report(markdown, verdicts.to_markdown())
    except OSError as error:  # the verdicts are printed all the same
        document["error"] = output.describe_os_error(error)
        output.print_stderr(document["error"])
    if as_json:
        output.print_json(document)
    else:
        output.print_styled(styled_lines(verdicts))
    if "error" in document:
        raise click.exceptions.Exit(ENVIRONMENT)
    if not verdicts.passed:
        raise click.exceptions.Exit(BAD_INPUT if document["errors"] else FAILED)

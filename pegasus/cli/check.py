"""`pegasus check`."""

import re
from pathlib import Path
from typing import Any

import click

import pegasus as api
from pegasus.cli import BAD_INPUT, FAILED, options, output


def _tolerance(context: click.Context, option: click.Parameter, text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    found = [re.fullmatch(r"\s*(\d*\.?\d+)\s*(%?)\s*", part) for part in text.split("/")]
    figures = [float(f"{each[1]}e-2" if each[2] else each[1]) for each in found if each]
    if not len(found) == len(figures) <= 2 or max(figures) >= 1:
        raise click.BadParameter(f"{text!r}: write a percentage below 100, as 3%, or one for shares and means: 3%/10%")
    return figures[0], figures[-1]


def _report_file(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """`--junit levels/*.xml` must not cost the first level."""
    if path is not None:
        from pegasus.world import schema, xml

        is_world = path.is_file() and xml.root_tag(path) in ("world", *schema.LIBRARIES)
        if is_world or path.name.endswith(".baseline.json"):
            raise click.BadParameter(f"{path} belongs to a world; name a file for the report")
    return path


_FILE = click.Path(dir_okay=False, readable=False, path_type=Path)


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
    from pegasus.tools.check.screen import screen

    if junit and markdown and junit.resolve() == markdown.resolve():
        raise click.UsageError("--junit and --markdown each need a file of their own")
    with output.progress(quiet) as progress:
        verdicts = api.check(*worlds, progress=progress, **given)
    for error in verdicts._findings.errors:
        output.complain(error.error)
    try:
        for path, report in (junit, verdicts.to_junit), (markdown, verdicts.to_markdown):
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(report(), "utf-8", errors="backslashreplace")
    finally:  # a report that cannot be written must not cost the verdicts
        if as_json:
            output.print_json(verdicts.to_json())
        else:
            output.styled(screen(verdicts._findings))
    if not verdicts.passed:
        raise click.exceptions.Exit(BAD_INPUT if verdicts._findings.errors else FAILED)

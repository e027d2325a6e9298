"""`pegasus explain`."""

from typing import Any

import click

import pegasus
from pegasus.cli import options, output


@click.command()
@click.argument("source", metavar="WORLD")
@click.option("--metric", metavar="NAME", default="victory", help="Default: victory.")
@options.scenario
@options.runs
@options.study
def explain(
    source: str, scenario: str, overrides: tuple[str, ...], out: str | None, as_json: bool, quiet: bool, **flags: Any
) -> None:
    """Rank a world's numbers by how much they matter.

    \b
    pegasus explain example:paper
    pegasus explain example:paper --metric place.5.lethality
    """
    from pegasus.tools.study import folder_for

    world = pegasus.load(source, scenario=scenario, overrides=overrides)
    with output.show_progress(quiet) as progress:
        explanation = pegasus.explain(world, out=out or folder_for(world, "explain"), progress=progress, **flags)
    output.show_study(explanation, as_json)

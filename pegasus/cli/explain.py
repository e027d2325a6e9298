"""`pegasus explain`."""

from typing import Any

import click

import pegasus as api
from pegasus.cli import options, output


@click.command()
@click.argument("source", metavar="WORLD")
@click.option("--metric", metavar="NAME", default="victory", help="Default: victory.")
@options.scenario
@options.runs
@options.study
def explain(
    source: str, scenario: str, overrides: tuple[str, ...], out: str | None, as_json: bool, quiet: bool, **given: Any
) -> None:
    """Rank a world's numbers by how much they matter.

    \b
    pegasus explain example:paper
    pegasus explain example:paper --metric place.5.lethality
    """
    from pegasus.tools.study import folder_for

    world = api.load(source, scenario=scenario, overrides=overrides)
    with output.progress(quiet) as progress:
        found = api.explain(world, out=out or folder_for(world, "explain"), progress=progress, **given)
    output.show_study(found, as_json)

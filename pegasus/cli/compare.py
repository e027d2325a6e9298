"""`pegasus compare`."""

from typing import Any

import click

import pegasus
from pegasus.cli import options, output


@click.command()
@click.argument("sources", metavar="WORLD|RESULT...", nargs=-1, required=True)
@click.option("--scenario", "scenarios", metavar="ID", multiple=True, help="Only this scenario. Repeatable.")
@click.option("--metric", "metrics", metavar="NAME", multiple=True, help="Show this metric too. Repeatable.")
@options.runs
@options.study
def compare(sources: tuple[str, ...], out: str | None, as_json: bool, quiet: bool, **flags: Any) -> None:
    """Show what a change did, run for run.

    Compares worlds, stored results or one world's scenarios with the first. --set changes every world; where there
    is only one variant, it is the change to compare.

    \b
    pegasus compare example:paper
    pegasus compare reports/cellar cellar/world.xml
    pegasus compare example:paper --scenario base --set boss.attack=19
    """
    from pegasus.tools.compare import folder_for

    with output.show_progress(quiet) as progress:
        comparison = pegasus.compare(*sources, out=out or folder_for(sources[0]), progress=progress, **flags)
    output.show_study(comparison, as_json)

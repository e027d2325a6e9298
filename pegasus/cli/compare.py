"""`pegasus compare`."""

from pathlib import Path
from typing import Any

import click

import pegasus as api
from pegasus.cli import options, output


@click.command()
@click.argument("sources", metavar="WORLD|RESULT...", nargs=-1, required=True)
@click.option("--scenario", "scenarios", metavar="ID", multiple=True, help="Only this scenario. Repeatable.")
@click.option("--metric", "metrics", metavar="NAME", multiple=True, help="Show this metric too. Repeatable.")
@options.runs
@options.study
def compare(sources: tuple[str, ...], out: str | None, as_json: bool, quiet: bool, **given: Any) -> None:
    """Show what a change did, run for run.

    Compares worlds, stored results or one world's scenarios with the first. --set changes every world; where there
    is only one variant, it is the change to compare.

    \b
    pegasus compare example:paper
    pegasus compare reports/cellar cellar/world.xml
    pegasus compare example:paper --scenario base --set boss.attack=19
    """

    with output.progress(quiet) as progress:
        found = api.compare(*sources, out=out or _folder(sources[0]), progress=progress, **given)
    output.show_study(found, as_json)


def _folder(source: str) -> Path:
    from pegasus.tools import load
    from pegasus.tools.study import folder_for

    if load.is_folder(source):
        return Path("reports", f"{Path(source).resolve().name}-compare")
    return folder_for(api.load(source), "compare")

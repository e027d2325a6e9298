"""`pegasus explain`."""

from typing import Any

import click

import pegasus
from pegasus.cli import options, output


@click.command()
@click.argument("source", metavar="WORLD")
@click.option("--metric", metavar="NAME", default="victory", help="Default: victory.")
@click.option("--only", metavar="PATTERN", multiple=True, help="Nudge only these, as in ogre or '*.life'. Repeatable.")
@click.option("--skip", metavar="PATTERN", multiple=True, help="Leave these numbers out. Repeatable.")
@options.scenarios(help="Start from this scenario.")
@options.runs
@options.study
def explain(
    source: str,
    scenarios: tuple[str, ...],
    overrides: tuple[str, ...],
    out: str | None,
    as_json: bool,
    quiet: bool,
    **flags: Any,
) -> None:
    """Rank a world's numbers by how much they matter.

    \b
    pegasus explain example:paper
    pegasus explain example:paper --metric place.5.lethality
    pegasus explain example:paper --only 'foe.*.attack' --only place.5
    """
    from pegasus.tools.study import folder_for

    scenario = options.only_scenario(scenarios, "explain takes one at a time")
    world = pegasus.load(source, scenario=scenario, overrides=overrides)
    with output.show_progress(quiet) as progress:
        explanation = pegasus.explain(world, out=out or folder_for(world, "explain"), progress=progress, **flags)
    output.show_study(explanation, as_json)

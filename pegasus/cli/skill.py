"""`pegasus skill`."""

from typing import Any

import click

import pegasus
from pegasus.cli import options, output


@click.command("skill")
@click.argument("source", metavar="WORLD")
@options.scenario
@options.runs
@options.study
def skill(
    source: str, scenario: str, overrides: tuple[str, ...], out: str | None, as_json: bool, quiet: bool, **flags: Any
) -> None:
    """Show how hard a level is for careless and for strong players.

    \b
    pegasus skill example:dungeon
    pegasus skill example:paper --scenario refined
    """
    from pegasus.tools.study import folder_for

    world = pegasus.load(source, scenario=scenario, overrides=overrides)
    with output.show_progress(quiet) as progress:
        found = pegasus.skill(world, out=out or folder_for(world, "skill"), progress=progress, **flags)
    output.show_study(found, as_json)

"""`pegasus sweep`."""

import sys
from typing import Any

import click

import pegasus as api
from pegasus.cli import options, output


@click.command()
@click.argument("source", metavar="WORLD")
@click.option(
    "--vary", metavar="PATH=VALUES", multiple=True, required=True, help="1..5, 0.5..2:0.25 or a,b,c. Repeatable."
)
@click.option("--metric", "metrics", metavar="NAME", multiple=True, help="Default: victory. Repeatable.")
@options.scenario
@options.runs
@options.study
def sweep(
    source: str, scenario: str, overrides: tuple[str, ...], out: str | None, as_json: bool, quiet: bool, **given: Any
) -> None:
    """Play every combination of some values.

    \b
    pegasus sweep example:paper --vary boss.attack=15..22
    pegasus sweep example:paper --vary 'foe.*.life*=0.8..1:0.1' --vary settings.movement=shortest,explore
    """
    from pegasus.tools.study import folder_for

    world = api.load(source, scenario=scenario, overrides=overrides)
    with output.progress(quiet) as progress:
        found = api.sweep(world, out=out or folder_for(world, "sweep"), progress=progress, **given)
    if as_json:
        found._copy_json(sys.stdout)  # it may be far too large to hold
    else:
        output.show_study(found, as_json)

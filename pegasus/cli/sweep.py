"""`pegasus sweep`."""

import sys
from typing import Any

import click

import pegasus
from pegasus.cli import options, output


@click.command()
@click.argument("source", metavar="WORLD")
@click.option(
    "--vary", metavar="PATH=VALUES", multiple=True, required=True, help="1..5, 0.5..2:0.25 or a,b,c. Repeatable."
)
@click.option("--metric", "metrics", metavar="NAME", multiple=True, help="Default: victory. Repeatable.")
@options.scenarios(help="Play every combination in this scenario. Repeatable.")
@options.runs
@options.study
def sweep(
    source: str,
    scenarios: tuple[str, ...],
    overrides: tuple[str, ...],
    out: str | None,
    as_json: bool,
    quiet: bool,
    **flags: Any,
) -> None:
    """Play every combination of some values.

    \b
    pegasus sweep example:paper --vary boss.attack=15..22
    pegasus sweep example:paper --vary boss.attack=15..22 --scenario novice --scenario expert
    pegasus sweep example:paper --vary 'foe.*.life*=0.8..1:0.1' --vary settings.movement=shortest,explore
    """
    from pegasus.tools.study import folder_for
    from pegasus.tools.sweep import write_json

    world = pegasus.load(source, scenario=scenarios[0], overrides=overrides)
    with output.show_progress(quiet) as progress:
        # A sweep of several scenarios belongs to none of them, so its folder is named after the world alone.
        folder = out or folder_for(world if len(set(scenarios)) == 1 else pegasus.load(source), "sweep")
        result = pegasus.sweep(world, scenarios=scenarios, out=folder, progress=progress, **flags)
    if as_json:
        write_json(result, sys.stdout)  # the document may be too large to hold in memory
    else:
        output.show_study(result, as_json)

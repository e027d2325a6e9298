"""`pegasus tune`."""

from typing import Any

import click

import pegasus
from pegasus.cli import FAILED, options, output


@click.command()
@click.argument("source", metavar="WORLD")
@click.option(
    "--target",
    "targets",
    metavar="METRIC=VALUE",
    multiple=True,
    required=True,
    help="Or LOW..HIGH, max or min. METRIC@ID measures it in a scenario. Repeatable.",
)
@click.option(
    "--vary",
    metavar="PATH=LOW..HIGH",
    multiple=True,
    required=True,
    help="1..5 tries whole numbers, 1.0..5.0 any. Repeatable.",
)
@click.option("--tolerance", metavar="N%", help="How near is enough. Default: 1 point for a share, 2% of a mean.")
@click.option("--whole", is_flag=True, help="Round the whole numbers that *=, += or -= would make fractional.")
@click.option("--write", is_flag=True, help="Put the design into the world's files, if it meets the targets.")
@options.scenarios(help="Start from this scenario.")
@click.option(
    "-n", "--runs", type=options.Count(1), help="Runs to confirm a design. Default: what the tolerance needs."
)
@options.study
def tune(
    source: str,
    scenarios: tuple[str, ...],
    overrides: tuple[str, ...],
    out: str | None,
    as_json: bool,
    quiet: bool,
    **flags: Any,
) -> None:
    """Find the smallest change that meets your targets.

    \b
    pegasus tune example:paper --target victory=45% --vary boss.life=50..300
    pegasus tune level.xml --target victory=60% --target turns=150 --vary 'foe.*.life*=0.5..2' --vary rat.attack=3..9
    pegasus tune level.xml --target victory@novice=30% --target victory@expert=max --vary boss.life=50..300
    """
    from pegasus.tools.study import folder_for

    scenario = options.only_scenario(scenarios, "to aim at several, name each in a target, as in victory@novice=50%")
    world = pegasus.load(source, scenario=scenario, overrides=overrides)
    with output.show_progress(quiet) as progress:
        tuning = pegasus.tune(world, out=out or folder_for(world, "tune"), progress=progress, **flags)
    output.show_study(tuning, as_json)
    if not tuning.reached:
        if flags["write"]:
            output.print_stderr("The world's files are as they were, since the targets were not reached.")
        raise click.exceptions.Exit(FAILED)

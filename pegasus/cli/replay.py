"""`pegasus replay`."""

from typing import Any

import click

import pegasus
from pegasus.cli import BAD_INPUT, options, output


@click.command()
@click.argument("source", metavar="WORLD|RESULT")
@click.option("--run", type=options.Count(1), help="The run's number, from 1.")
@click.option(
    "--find",
    metavar="WHAT",
    help="The first run that ends in OUTCOME or OUTCOME@PLACE, in which a metric passes a number, or at whose end "
    "a formula holds. Join several with 'and'.",
)
@options.runs
@options.seed
@click.option("--scenario", metavar="ID", help="Play this scenario.")
@options.overrides
@click.option("--from-baseline", is_flag=True, help="The expert starts from its baseline's policy, as in check.")
@options.root
@options.workers
@options.scheduler
@options.plugin
@options.as_json
@options.quiet
def replay(
    source: str, scenario: str | None, overrides: tuple[str, ...], as_json: bool, quiet: bool, **arguments: Any
) -> None:
    """Show one run, blow by blow.

    \b
    pegasus replay reports/paper --run 7
    pegasus replay example:paper --find defeat@5
    pegasus replay example:paper --find 'victory and party.alive = 1'
    pegasus replay example:quest --find 'defeat and action.flee.used > 0'
    """
    world = pegasus.load(source, scenario=scenario or "base", overrides=overrides) if scenario or overrides else source
    with output.show_progress(quiet) as progress:
        replayed = pegasus.replay(world, progress=progress, **arguments)
    if as_json:
        output.print_json(replayed.to_json())
    else:
        output.print_text(str(replayed))
    if replayed.error:
        output.print_stderr(str(replayed.error.problem))
        raise click.exceptions.Exit(BAD_INPUT)

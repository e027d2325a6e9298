"""`pegasus strategies`."""

from dataclasses import asdict

import click

import pegasus
from pegasus.cli import options, output


@click.command()
@options.plugin
@options.as_json
@options.quiet
def strategies(as_json: bool, quiet: bool) -> None:
    """List the players, and the ways to move, to choose a target and to order a battle.

    \b
    pegasus strategies --plugin casters_first.py
    """
    from pegasus.tools.plugins import strategies_screen

    found = pegasus.list_strategies()
    if as_json:
        output.print_json({"strategies": [asdict(strategy) for strategy in found]})
    else:
        output.print_text(strategies_screen(found))

"""`pegasus report`."""

from typing import Any

import click

import pegasus
from pegasus.cli import options, output


@click.command()
@click.argument("result", metavar="RESULT")
@click.option("--detail", type=options.Count(0, or_all=True), help="Write battle logs for the first N runs, or all.")
@options.charts
@options.plugin
@options.as_json
@options.quiet
def report(result: str, as_json: bool, quiet: bool, **arguments: Any) -> None:
    """Write a result's reports again, without simulating.

    \b
    pegasus report reports/paper --detail 100
    pegasus report reports/paper --charts map,box --attributes life --svg
    """
    options.share_charts(arguments["charts"])
    output.show_result(pegasus.report(result, **arguments), as_json)

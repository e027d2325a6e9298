"""`pegasus options`."""

from typing import Any

import click

import pegasus
from pegasus.cli import options, output


@click.command("options")
@click.argument("source", metavar="WORLD")
@options.scenario
@options.runs
@options.study
def weigh_options(
    source: str, scenario: str, overrides: tuple[str, ...], out: str | None, as_json: bool, quiet: bool, **flags: Any
) -> None:
    """Show which actions, items, offers and exits matter, and which never do.

    \b
    pegasus options example:tower
    """
    from pegasus.tools.study import folder_for
    from pegasus.world.model import EXPERT

    world = pegasus.load(source, scenario=scenario, overrides=overrides)
    if world.settings.player != EXPERT and any(it.startswith("settings.player=") for it in overrides):
        raise click.UsageError("options always asks the expert. To compare other players, use compare or skill.")
    with output.show_progress(quiet) as progress:
        found = pegasus.options(world, out=out or folder_for(world, "options"), progress=progress, **flags)
    output.show_study(found, as_json)

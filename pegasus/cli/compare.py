"""`pegasus compare`."""

from typing import Any

import click

import pegasus
from pegasus.cli import options, output


@click.command()
@click.argument("sources", metavar="WORLD|RESULT... [PLAYTESTS]", nargs=-1, required=True)
@click.option("--scenario", "scenarios", metavar="ID", multiple=True, help="Only this scenario. Repeatable.")
@click.option("--metric", "metrics", metavar="NAME", multiple=True, help="Show this metric too. Repeatable.")
@options.runs
@options.study
def compare(sources: tuple[str, ...], out: str | None, as_json: bool, quiet: bool, **flags: Any) -> None:
    """Show what a change did, run for run.

    Compares worlds, stored results or one world's scenarios with the first. --set changes every world; where there
    is only one variant, it is the change to compare. Given a world and a table of playtests, it finds the skill at
    which people play, and the places where they die more or less than that.

    \b
    pegasus compare example:paper
    pegasus compare reports/cellar cellar/world.xml
    pegasus compare example:paper --scenario base --set boss.attack=19
    pegasus compare cellar/world.xml playtests.csv
    """
    from pegasus.tools.compare import folder_for, is_playtests

    if tables := [source for source in sources if is_playtests(source)]:
        _compare_playtests([source for source in sources if source not in tables], tables, out, as_json, quiet, **flags)
        return
    with output.show_progress(quiet) as progress:
        comparison = pegasus.compare(*sources, out=out or folder_for(sources[0]), progress=progress, **flags)
    output.show_study(comparison, as_json)


def _compare_playtests(
    worlds: list[str], tables: list[str], out: str | None, as_json: bool, quiet: bool, **flags: Any
) -> None:
    from pegasus.tools.study import folder_for

    if len(worlds) != 1 or len(tables) != 1:
        raise click.UsageError("give one world and one table of playtests, as in: pegasus compare WORLD playtests.csv")
    if flags.pop("metrics"):
        raise click.UsageError("--metric does not go with playtests, which have only their endings, turns and minutes")
    scenario = options.only_scenario(flags.pop("scenarios") or ("base",), "playtests are compared with one at a time")
    world = pegasus.load(worlds[0], scenario=scenario, overrides=flags.pop("overrides"))
    with output.show_progress(quiet) as progress:
        folder = out or folder_for(world, "playtests")
        comparison = pegasus.compare_playtests(world, tables[0], out=folder, progress=progress, **flags)
    output.show_study(comparison, as_json)

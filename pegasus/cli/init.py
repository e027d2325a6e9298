"""`pegasus init`."""

import click

import pegasus
from pegasus import shell
from pegasus.cli import options, output


@click.command()
@click.argument("folder", metavar="[DIR]", default=".")
@click.option(
    "--from",
    "example",
    metavar="EXAMPLE",
    default="tutorial",
    help="tutorial (the default), paper, quest (a console RPG), d20, gamebook, tower (keys and doors), dungeon "
    "(active-time party battles), roguelite (cards and builds) or rpg-maker (a project that is read directly).",
)
@options.as_json
@options.quiet
def init(folder: str, example: str, as_json: bool, quiet: bool) -> None:
    """Copy an example world to start from.

    It never overwrites a file.

    \b
    pegasus init cellar
    pegasus init my-game --from quest
    """
    world = pegasus.init(folder, example=example)
    if as_json:
        output.print_json({"file": str(world)})
    else:
        output.print_text(f"Wrote {world}. Read it, then: {shell.join(['pegasus', 'run', world.as_posix()])}")

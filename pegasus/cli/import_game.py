"""`pegasus import`."""

import re

import click

import pegasus
from pegasus.cli import options, output


def _map_numbers(context: click.Context, option: click.Parameter, lists: tuple[str, ...]) -> list[int]:
    words = [word for text in lists for word in text.replace(",", " ").split() or [""]]
    if wrong := [word for word in words if not re.fullmatch("[0-9]{1,6}", word)]:
        raise click.BadParameter(f"'{wrong[0]}' is no map's number; write them as in 12,13,15")
    return list(map(int, words))


@click.command("import")
@click.argument("project", metavar="PROJECT")
@click.option(
    "--maps", metavar="N,N...", multiple=True, callback=_map_numbers, help="Make one dungeon of these, in this order."
)
@click.option("--out", metavar="DIR", default="worlds", help="Where to put the files. Default: worlds.")
@options.workers
@options.as_json
@options.quiet
def import_game(project: str, maps: list[int], out: str, workers: int | None, as_json: bool, quiet: bool) -> None:
    """Write worlds that read an RPG Maker game.

    It also finds the level that each troop and map needs. It never overwrites a file.

    \b
    pegasus import my-game
    pegasus import my-game --maps 12,13,15 --out balance
    """
    with output.show_progress(quiet):
        imported = pegasus.import_game(project, maps=maps, out=out, workers=workers)
    if as_json:
        output.print_json(imported.to_json())
    else:
        output.print_text(str(imported))

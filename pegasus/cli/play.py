"""`pegasus play`."""

import secrets
from pathlib import Path

import click

import pegasus
from pegasus.cli import options, output

_RUNS_TO_DRAW_FROM = 1_000_000


@click.command()
@click.argument("source", metavar="WORLD")
@click.option("--hint", is_flag=True, help="Show the expert's choice. Enter then takes it.")
@click.option(
    "--log", metavar="FILE", type=click.Path(path_type=Path), help="Add the attempt to this CSV of playtests."
)
@click.option("--run", type=options.Count(1), help="Play on this run's dice. Default: a new run each time.")
@options.seed
@options.scenario
@click.option("--set", "overrides", metavar="PATH=VALUE", multiple=True, help="Change a value. Repeatable.")
@options.root
@options.plugin
@options.quiet
def play(
    source: str,
    hint: bool,
    log: Path | None,
    run: int | None,
    seed: int | None,
    scenario: str,
    overrides: tuple[str, ...],
    quiet: bool,
) -> None:
    """Play a level yourself, in the terminal.

    \b
    pegasus play example:gamebook
    pegasus play example:dungeon --hint --log playtests.csv
    """
    from pegasus.tools import play as playing
    from pegasus.tools.load import open_world
    from pegasus.tools.play.playtests import append_attempt, check_table
    from pegasus.world import limits

    world = open_world(pegasus.load(source, scenario=scenario, overrides=overrides), None, seed)
    run = limits.require_whole("run", run or 1 + secrets.randbelow(_RUNS_TO_DRAW_FROM), 1, limits.RUNS)
    if log:
        check_table(log)
    try:
        with output.show_progress(quiet):
            row = playing.play(world, run, hint, output.print_text, _ask)
    except EOFError:
        output.print_text(f"\nYou left run {run} unfinished{', so it is not in the log' if log else ''}.")
        return
    if log:
        append_attempt(log, world, row, hint)
        output.print_text(f"\nAdded to {log}.")


def _ask(options: int, hint: int | None) -> int:
    """Raises `EOFError` if the person quits."""
    while True:
        click.echo(f"Your choice{f' [{hint}]' if hint else ''}: ", nl=False)
        answer = input().strip().lower().rstrip(".")
        if answer in ("q", "quit"):
            raise EOFError
        if hint and not answer:
            return hint
        if answer in map(str, range(1, options + 1)):
            return int(answer)
        output.print_text(f"Type a number from 1 to {options}, or q to quit.")

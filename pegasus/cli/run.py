"""`pegasus run`."""

import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import click

import pegasus as api
from pegasus.cli import BAD_INPUT, options, output


@click.command()
@options.worlds
@options.runs
@click.option(
    "--precision", type=options.Share(), help="Play until victory is known this well, as in 0.5%. -n caps it."
)
@click.option("--watch", is_flag=True, help="Play again each time one of the world's files is saved.")
@options.seed
@click.option("--scenario", "scenarios", metavar="ID", multiple=True, help="Play this scenario. Repeatable.")
@options.overrides
@click.option("--out", metavar="DIR", help="The result folder, or in a batch their parent. Default: reports/NAME.")
@click.option("--resume", is_flag=True, help="Finish the job that was interrupted in that folder.")
@click.option("--record", type=options.Count(0, or_all=True), help="Store events for the first N runs (10000), or all.")
@click.option("--detail", type=options.Count(0, or_all=True), help="Write battle logs for the first N (20), or all.")
@click.option("--no-reports", is_flag=True, help="Write only the tables and summary.json.")
@options.charts
@options.workers
@options.scheduler
@options.plugin
@options.as_json
@options.quiet
def run(
    worlds: tuple[str, ...],
    scenarios: tuple[str, ...],
    overrides: tuple[str, ...],
    out: str | None,
    no_reports: bool,
    watch: bool,
    as_json: bool,
    quiet: bool,
    **given: Any,
) -> None:
    """Play worlds many times, and report how hard they are and where.

    \b
    pegasus run example:paper --scenario refined
    pegasus run levels/ -n 1000 --set 'foe.*.life*=1.2'
    pegasus run world.xml --watch --precision 1%
    """
    from pegasus.tools.batch import batch_folder, default_folder
    from pegasus.tools.load import is_folder

    scenarios = scenarios or ("base",)
    with output.progress(quiet) as progress:
        given = {name: value for name, value in given.items() if value is not None}
        given |= {"reports": not no_reports, "progress": progress}
        if watch:
            if len(worlds) > 1 or len(scenarios) > 1:
                raise click.UsageError("--watch takes one world and one scenario")
            _watch(worlds[0], out, as_json, scenario=scenarios[0], overrides=overrides, **given)
        if len(worlds) > 1 or len(scenarios) > 1 or is_folder(worlds[0]):
            results = api.run_batch(*worlds, scenarios=scenarios, overrides=overrides, out=out, **given)
            _show_batch(results, None if no_reports else batch_folder(out), as_json)
            return
        world = api.load(worlds[0], scenario=scenarios[0], overrides=overrides)
        output.warn_of_design(world)
        result = api.run(world, out=out or default_folder(world), **given)
    output.show_result(result, as_json)


def _watch(source: str, out: str | None, as_json: bool, **given: Any) -> None:
    """Only Ctrl-C ends it."""
    from pegasus.reporting import screen
    from pegasus.tools.batch import default_folder

    with closing(api.watch(source, out=out, **given)) as results:
        for saves, result in enumerate(results):
            if as_json:
                output.print_json(result.to_json())
            elif saves:
                output.say(f"\n--- saved at {time.strftime('%H:%M:%S')} ---\n")
            if isinstance(result, api.Broken):
                output.complain(f"{result.error}\nWaiting for a save; Ctrl-C stops.")
                continue
            if not as_json:
                output.styled(screen.figures(result.world, result._summary, result._manifest, result._earlier))
            output.warn_of_design(result.world)
            output.warn(result, Path(out or default_folder(result.world)))


def _show_batch(results: "Iterator[api.Result | api.Broken]", indexed_in: Path | None, as_json: bool) -> None:
    finished = []
    for result in results:
        if isinstance(result, api.Broken):
            output.complain(str(result.error))
        else:
            output.warn_of_design(result.world)
            output.warn(result)
        finished.append(result)
    if as_json:
        output.print_json({"results": [result.to_json() for result in finished]})
    else:
        output.show_batch(finished, indexed_in)
    if any(isinstance(result, api.Broken) for result in finished):
        raise click.exceptions.Exit(BAD_INPUT)

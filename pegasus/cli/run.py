"""`pegasus run`, which plays one world, a batch of them, or a world each time that it is saved."""

import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import click

import pegasus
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
@options.root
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
    **arguments: Any,
) -> None:
    """Play worlds many times, and report how hard they are and where.

    \b
    pegasus run example:paper --scenario refined
    pegasus run levels/ -n 1000 --set 'foe.*.life*=1.2'
    pegasus run world.xml --watch --precision 1%
    """
    if not (no_reports or watch or arguments["workers"] == 1):
        options.share_charts(arguments["charts"])

    from pegasus.tools.batch import batch_folder, default_folder
    from pegasus.tools.load import is_folder

    scenarios = scenarios or ("base",)
    with output.show_progress(quiet) as progress:
        arguments = {name: value for name, value in arguments.items() if value is not None}
        arguments |= {"reports": not no_reports, "progress": progress}
        if watch:
            if len(worlds) > 1 or len(scenarios) > 1:
                raise click.UsageError("--watch takes one world and one scenario")
            _watch(worlds[0], out, as_json, scenario=scenarios[0], overrides=overrides, **arguments)
        if len(worlds) > 1 or len(scenarios) > 1 or is_folder(worlds[0]):
            results = pegasus.run_batch(*worlds, scenarios=scenarios, overrides=overrides, out=out, **arguments)
            _show_batch(results, as_json, index_folder=None if no_reports else batch_folder(out))
            return
        world = pegasus.load(worlds[0], scenario=scenarios[0], overrides=overrides)
        _warn_of_design_faults(world)
        with output.figures_first(as_json) as show_the_rest:
            result = pegasus.run(world, out=out or default_folder(world), **arguments)
    show_the_rest(result)


def _watch(source: str, out: str | None, as_json: bool, **arguments: Any) -> None:
    """Never returns: a watch ends only with Ctrl-C or an error."""
    from pegasus.tools.batch import default_folder
    from pegasus.tools.run import figures_screen

    with closing(pegasus.watch(source, out=out, **arguments)) as results:
        for saves, result in enumerate(results):
            if as_json:
                output.print_json(result.to_json())
            elif saves:
                output.print_text(f"\n--- saved at {time.strftime('%H:%M:%S')} ---\n")
            if isinstance(result, pegasus.Broken):
                output.print_stderr(f"{result.error}\nWaiting for a save; Ctrl-C stops.")
                continue
            if not as_json:
                output.print_styled(figures_screen(result))
            _warn_of_design_faults(result.world)
            output.warn_of_unfinished_runs(result, Path(out or default_folder(result.world)))


def _show_batch(results: "Iterator[pegasus.Result | pegasus.Broken]", as_json: bool, index_folder: Path | None) -> None:
    """Prints each world's errors and warnings as it is played, and the results after the last."""
    from pegasus.tools.batch import batch_screen
    from pegasus.tools.run import result_screen

    finished = []
    for result in results:
        if isinstance(result, pegasus.Broken):
            output.print_stderr(str(result.error))
        else:
            _warn_of_design_faults(result.world)
            output.warn_of_unfinished_runs(result, result.folder)
        finished.append(result)
    if as_json:
        output.print_json({"results": [result.to_json() for result in finished]})
    elif len(finished) == 1 and isinstance(finished[0], pegasus.Result):
        output.print_styled(result_screen(finished[0]))
    else:
        output.print_text(batch_screen(finished, index_folder))
    if any(isinstance(result, pegasus.Broken) for result in finished):
        raise click.exceptions.Exit(BAD_INPUT)


def _warn_of_design_faults(world: "pegasus.World") -> None:
    from pegasus.tools.validate import warnings_before_a_run

    for line in warnings_before_a_run(world):
        output.print_stderr(line)

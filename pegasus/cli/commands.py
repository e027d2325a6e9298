"""The `pegasus` command and its exit statuses."""

import logging
import shlex
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, NoReturn

import click

import pegasus as api
from pegasus.cli import interrupted, options, output

NOT_FOUND, BAD_INPUT, ENVIRONMENT = 1, 2, 3


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        logging.getLogger("pegasus").handlers = [output.Notices()]
        as_json = "--json" in ctx.args  # even if the other arguments will not parse
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            interrupted()
        except click.UsageError as error:
            if as_json:
                _fail(as_json, error.format_message(), BAD_INPUT)
            raise
        except api.PegasusError as error:
            _fail(as_json, str(error), NOT_FOUND if isinstance(error, api.NoSuchRunError) else BAD_INPUT)
        except BrokenPipeError:
            raise  # click leaves quietly
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            _fail(as_json, f"{where}{error.strerror or error}", ENVIRONMENT)
        except MemoryError:
            _fail(as_json, "out of memory", ENVIRONMENT)


def _fail(as_json: bool, message: str, status: int) -> NoReturn:
    output.complain(message)
    if as_json:
        output.print_json({"error": message})
    raise click.exceptions.Exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(api.__version__, prog_name="pegasus")
def pegasus() -> None:
    """Plays a game level thousands of times, and tells you how hard it is and where.

    A WORLD is an XML file, a folder of them, or example:NAME.

    \b
    pegasus run example:paper
    """


@pegasus.command()
@click.argument("folder", metavar="[DIR]", default=".")
@click.option("--from", "example", metavar="EXAMPLE", default="tutorial", help="tutorial (the default) or paper.")
@options.as_json
@options.quiet
def init(folder: str, example: str, as_json: bool, quiet: bool) -> None:
    """Copy an example world to start from.

    It never overwrites a file.

    \b
    pegasus init cellar
    """
    world = api.init(folder, example=example)
    if as_json:
        output.print_json({"file": str(world)})
    else:
        output.say(f"Wrote {world}. Read it, then: pegasus run {shlex.quote(world.as_posix())}")


@pegasus.command()
@options.worlds
@click.option("--scenario", metavar="ID", help="Check only this scenario. Default: the base world and every scenario.")
@options.overrides
@options.as_json
@options.quiet
def validate(
    worlds: tuple[str, ...], scenario: str | None, overrides: tuple[str, ...], as_json: bool, quiet: bool
) -> None:
    """List every load error in these worlds.

    \b
    pegasus validate levels/
    """
    problems = api.validate(*worlds, scenario=scenario, overrides=overrides)
    if as_json:
        output.print_json({"problems": [asdict(problem) for problem in problems]})
    elif problems:
        output.complain("\n".join([*map(str, problems), f"{len(problems):,} error{'s' * (len(problems) > 1)}."]))
    else:
        output.say("No load errors.")
    if problems:
        raise click.exceptions.Exit(BAD_INPUT)


@pegasus.command()
@options.worlds
@options.runs
@options.seed
@click.option("--scenario", "scenarios", metavar="ID", multiple=True, help="Play this scenario. Repeatable.")
@options.overrides
@click.option("--out", metavar="DIR", help="The result folder, or in a batch their parent. Default: reports/NAME.")
@click.option("--record", type=options.Count(0, or_all=True), help="Store events for the first N runs (10000), or all.")
@click.option("--detail", type=options.Count(0, or_all=True), help="Write battle logs for the first N (20), or all.")
@click.option("--no-reports", is_flag=True, help="Write only the tables and summary.json.")
@options.no_charts
@options.workers
@options.as_json
@options.quiet
def run(
    worlds: tuple[str, ...],
    scenarios: tuple[str, ...],
    overrides: tuple[str, ...],
    out: str | None,
    no_reports: bool,
    as_json: bool,
    quiet: bool,
    **given: Any,
) -> None:
    """Play worlds many times, and report how hard they are and where.

    \b
    pegasus run example:paper --scenario refined
    pegasus run levels/ -n 1000 --set 'foe.*.life*=1.2'
    """
    from pegasus.api.batches import default_folder
    from pegasus.api.sources import is_folder

    scenarios = scenarios or ("base",)
    with output.progress(quiet) as progress:
        given = {name: value for name, value in given.items() if value is not None}
        given |= {"reports": not no_reports, "progress": progress}
        if len(worlds) > 1 or len(scenarios) > 1 or is_folder(worlds[0]):
            _show_batch(api.run_batch(*worlds, scenarios=scenarios, overrides=overrides, out=out, **given), as_json)
            return
        world = api.load(worlds[0], scenario=scenarios[0], overrides=overrides)
        result = api.run(world, out=out or default_folder(world), **given)
    _show(result, as_json)


def _show(result: "api.Result", as_json: bool) -> None:
    if as_json:
        output.print_json(result.to_json())
    else:
        output.show(result)
    output.warn(result)


def _show_batch(results: "Iterator[api.Result | api.Broken]", as_json: bool) -> None:
    finished = []
    for result in results:
        if isinstance(result, api.Broken):
            output.complain(str(result.error))
        else:
            output.warn(result)
        finished.append(result)
    if as_json:
        output.print_json({"results": [result.to_json() for result in finished]})
    else:
        output.show_batch(finished)
    if any(isinstance(result, api.Broken) for result in finished):
        raise click.exceptions.Exit(BAD_INPUT)


@pegasus.command()
@click.argument("result", metavar="RESULT")
@click.option("--detail", type=options.Count(0, or_all=True), help="Write battle logs for the first N runs, or all.")
@options.no_charts
@options.as_json
@options.quiet
def report(result: str, detail: Any, as_json: bool, quiet: bool) -> None:
    """Write a result's reports again, without simulating.

    \b
    pegasus report reports/paper --detail 100
    """
    _show(api.report(result, detail=detail), as_json)


@pegasus.command()
@click.argument("source", metavar="WORLD|RESULT")
@click.option("--run", type=options.Count(1), help="The run's number, from 1.")
@click.option("--find", metavar="WHAT", help="The first run that ends in OUTCOME or OUTCOME@PLACE.")
@options.runs
@options.seed
@click.option("--scenario", metavar="ID", help="Play this scenario.")
@options.overrides
@options.workers
@options.as_json
@options.quiet
def replay(
    source: str, scenario: str | None, overrides: tuple[str, ...], as_json: bool, quiet: bool, **given: Any
) -> None:
    """Show one run, blow by blow.

    \b
    pegasus replay reports/paper --run 7
    pegasus replay example:paper --find defeat@5
    """
    world = api.load(source, scenario=scenario or "base", overrides=overrides) if scenario or overrides else source
    with output.progress(quiet) as progress:
        replayed = api.replay(world, progress=progress, **given)
    if as_json:
        output.print_json(replayed.to_json())
    else:
        output.say(str(replayed))
    if replayed.error:
        output.complain(str(replayed.error.problem))
        raise click.exceptions.Exit(BAD_INPUT)

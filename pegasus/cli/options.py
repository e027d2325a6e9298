"""The options that several commands share, each a decorator, and the types that read their values."""

import logging
import re
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import click

from pegasus.runner import cores


class Count(click.ParamType):  # type: ignore[type-arg]  # before click 8.4, it takes no type
    """A whole number as people type one: 10000, 10_000, 10,000 or 1e4."""

    name = "n"

    def __init__(self, least: int, or_all: bool = False) -> None:
        self.least, self.or_all = least, or_all

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int | str:
        text = str(value).strip().lower()
        if self.or_all and text == "all":
            return text
        found = re.fullmatch(r"([0-9]{1,20}|[0-9]{1,3}(?:[,_][0-9]{3}){1,6})(?:e([0-9]{1,2}))?", text)
        number = int(re.sub("[,_]", "", found[1]) + "0" * int(found[2] or 0)) if found else None
        if number is None or number < self.least:
            or_all = ", or all" if self.or_all else ""
            self.fail(f"{value!r} is not a whole number from {self.least}{or_all}", param, ctx)
        return number


class Share(click.ParamType):  # type: ignore[type-arg]
    """A share, typed as 0.5% or as 0.005."""

    name = "share"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        found = re.fullmatch(r"([0-9]{0,9}\.?[0-9]{1,20}) *(%?)", str(value).strip())
        if not found:
            self.fail(f"{value!r} is not a percentage, such as 0.5%", param, ctx)
        if not found[2] and float(found[1]) >= 0.1:  # 0.5 more likely means 0.5% than 50%
            self.fail(f"{value!r} could be a share or a percentage; write it with its sign, as in 0.5%", param, ctx)
        return float(f"{found[1]}e-2" if found[2] else found[1])  # dividing by 100 would add a rounding error


def _hide_progress_notices(context: click.Context, option: click.Parameter, quiet: bool) -> bool:
    """A notice that only says how the work is going, such as the one about compiling, goes to `pegasus.progress`."""
    logging.getLogger("pegasus.progress").setLevel(logging.ERROR if quiet else logging.NOTSET)
    return quiet


def _load_plugins(context: click.Context, option: click.Parameter, files: tuple[str, ...]) -> None:
    for file in files:
        from pegasus.strategies import plugins  # it is slow to import, and most commands name no plugin

        plugins.load_file(file)


worlds = click.argument("worlds", metavar="WORLD...", nargs=-1, required=True)
runs = click.option("-n", "--runs", type=Count(1), help="How many runs. Default: the world's setting.")
seed = click.option("--seed", type=Count(0), help="Another seed gives other dice. Default: the world's setting.")
scenario = click.option("--scenario", metavar="ID", default="base", help="Start from this scenario.")
# A study that plays one scenario takes the flag many times over too, or click would silently keep the last.
scenarios = partial(click.option, "--scenario", "scenarios", metavar="ID", multiple=True, default=("base",))
workers = click.option("--workers", type=Count(1), help="Threads. Default: one per core. Never changes a result.")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster. Never changes a result.")
plugin = click.option(
    "--plugin",
    metavar="FILE",
    multiple=True,
    is_eager=True,
    expose_value=False,
    callback=_load_plugins,
    help="Load strategies from this Python file. Repeatable.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document, and no more.")
quiet = click.option(
    "--quiet", "-q", is_flag=True, callback=_hide_progress_notices, help="Show no progress; keep results and warnings."
)

_CHART_OPTIONS = (
    click.option("--charts", metavar="NAMES", multiple=True, help="Draw only these, as in map,endings; or all."),
    click.option("--no-charts", is_flag=True, help="Draw no charts; the page keeps its words and tables."),
    click.option("--attributes", metavar="NAMES", multiple=True, help="Chart these, or all. Default: those that vary."),
    click.option("--svg", is_flag=True, help="Save charts as SVG in place of PNG."),
)


def only_scenario(given: tuple[str, ...], advice: str) -> str:
    if len(set(given)) > 1:
        raise click.UsageError(f"--scenario is given as {' and as '.join(dict.fromkeys(given))}; {advice}")
    return given[0]


def charts(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that choose charts. They reach the command as `charts`, `attributes` and `svg`."""

    @wraps(command)
    def with_charts(charts: tuple[str, ...], no_charts: bool, attributes: tuple[str, ...], **others: Any) -> None:
        if charts and no_charts:
            raise click.UsageError("give either --charts or --no-charts")
        command(charts=False if no_charts else charts or None, attributes=attributes or None, **others)

    decorated: Callable[..., None] = with_charts
    for option in reversed(_CHART_OPTIONS):
        decorated = option(decorated)
    return decorated


def share_charts(charts: tuple[str, ...] | bool | None) -> None:
    """Starts a second process for the command's charts, unless it draws none. Call this before any slow import."""
    from pegasus.reporting.charts.second_process import sharing_charts

    if charts not in (False, ("none",)) and cores() > 1:
        click.get_current_context().with_resource(sharing_charts())


def overrides(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `--set`, and `--player`, which is short for one more of them. Both reach the command as `overrides`."""

    @wraps(command)
    def with_player(overrides: tuple[str, ...], player: str | None, **others: Any) -> None:
        command(overrides=(*overrides, *([f"settings.player={player}"] if player else [])), **others)

    player = click.option("--player", metavar="NAME", help="Who chooses: script, expert, random or a plugin.")
    changes = click.option(
        "--set",
        "overrides",
        metavar="PATH=VALUE",
        multiple=True,
        help="Change a value; also +=, -= and *=. Repeatable.",
    )
    return changes(player(with_player))


def root(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `--root`, which holds for all that the command reads."""

    @wraps(command)
    def within_root(root: str | None, **others: Any) -> None:
        from pegasus.world.outside import confined_to

        with confined_to(root):
            command(**others)

    return click.option("--root", metavar="DIR", help="Read no world or table from outside this folder.")(within_root)


def study(command: Callable[..., None]) -> Any:
    """Adds the options that `compare`, `sweep`, `explain` and `tune` share."""
    out = click.option("--out", metavar="DIR", help=f"The page's folder. Default: reports/NAME-{command.__name__}.")
    for option in reversed((seed, overrides, root, out, workers, scheduler, plugin, as_json, quiet)):
        command = option(command)
    return command

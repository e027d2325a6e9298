"""`pegasus strategies`."""

import textwrap
from dataclasses import asdict
from itertools import groupby

import click

import pegasus as api
from pegasus.cli import options, output

_SETTINGS = {
    "movement": "movement",
    "targeting": "hero-targeting, foe-targeting, item-recipient",
    "battle": "battle",
}


@click.command()
@options.plugin
@options.as_json
@options.quiet
def strategies(as_json: bool, quiet: bool) -> None:
    """List the ways to move, to choose a target and to order a battle.

    \b
    pegasus strategies --plugin casters_first.py
    """
    found = api.list_strategies()
    if as_json:
        output.print_json({"strategies": [asdict(strategy) for strategy in found]})
        return
    width = max(len(_written(strategy)) for strategy in found)
    sections = [
        "\n".join([f"{kind.capitalize()} (for {_SETTINGS[kind]})", *(_entry(strategy, width) for strategy in named)])
        for kind, named in groupby(found, lambda strategy: strategy.kind)
    ]
    output.say("\n\n".join(sections))


def _written(strategy: "api.Strategy") -> str:
    return strategy.name + ":X" * strategy.scored


def _entry(strategy: "api.Strategy", width: int) -> str:
    text = " ".join(strategy.description.split()) + (f" [{strategy.plugin}]" if strategy.plugin else "")
    name = f"  {_written(strategy):{width}}  "
    lines = textwrap.wrap(text.strip(), max(100 - len(name), 40), break_long_words=False, break_on_hyphens=False)
    return (name + f"\n{' ' * len(name)}".join(lines)).rstrip()

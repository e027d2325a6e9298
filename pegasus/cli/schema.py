"""`pegasus schema`."""

import click

import pegasus
from pegasus.cli import options, output


@click.command()
@click.argument("world", metavar="[WORLD]", required=False)
@options.root
@options.plugin
@options.as_json
@options.quiet
def schema(world: str | None, as_json: bool, quiet: bool) -> None:
    """Print the XML Schema with which editors complete and check worlds.

    With a WORLD, characters may have only the attributes that it declares.

    \b
    pegasus schema cellar > cellar/pegasus.xsd
    """
    from pegasus.strategies.registry import vocabulary
    from pegasus.world.xsd import xsd

    attributes = pegasus.load(world).attributes if world else None
    text = xsd(vocabulary(), attributes)
    if as_json:
        output.print_json({"schema": text})
    else:
        click.echo(text, nl=False)

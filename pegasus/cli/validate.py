"""`pegasus validate`."""

from collections import Counter
from dataclasses import asdict

import click

from pegasus.cli import BAD_INPUT, FAILED, options, output


@click.command()
@options.worlds
@click.option("--strict", is_flag=True, help="Exit with 1 on a design fault.")
@click.option("--scenario", metavar="ID", help="Check only this scenario. Default: the base world and every scenario.")
@options.overrides
@options.plugin
@options.as_json
@options.quiet
def validate(
    worlds: tuple[str, ...], strict: bool, scenario: str | None, overrides: tuple[str, ...], as_json: bool, quiet: bool
) -> None:
    """List every load error and design fault in these worlds.

    \b
    pegasus validate levels/ --strict
    """
    from pegasus.tools.validate import ERROR, NOTE, WARNING, described, examine

    problems, accepted = examine(worlds, scenario, overrides)
    counts = Counter(problem.severity for problem in problems)
    if as_json:
        output.print_json({"problems": [asdict(problem) for problem in problems]})
    else:
        for problem in problems:
            output.complain(described(problem))
        nouns = {ERROR: "error", WARNING: "design fault", NOTE: "open question"}
        found = [f"{counts[kind]:,} {noun}{'s' * (counts[kind] > 1)}" for kind, noun in nouns.items() if counts[kind]]
        if counts[ERROR]:
            output.complain(f"{', '.join(found)}.")
        else:
            output.say(
                f"No load errors. {', '.join(found)}." if found else "No load errors, and no design fault found."
            )
            if accepted:
                output.say(f"Accepted by allow: {', '.join(dict.fromkeys(problem.code for problem in accepted))}.")
            elif not found:
                output.say("Proved, if battles are won: every place can be reached, and no route shuts out the goal.")
    if counts[ERROR] or (strict and counts[WARNING]):
        raise click.exceptions.Exit(BAD_INPUT if counts[ERROR] else FAILED)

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
    from pegasus.reporting.wording import plural
    from pegasus.tools.validate import ERROR, NOTE, WARNING, analyse_files, format_problem

    problems, accepted = analyse_files(worlds, scenario, overrides)
    counts = Counter(problem.severity for problem in problems)
    if as_json:
        output.print_json({"problems": [asdict(problem) for problem in problems]})
    else:
        for problem in problems:
            output.print_stderr(format_problem(problem))
        nouns = {ERROR: "error", WARNING: "design fault", NOTE: "open question"}
        found = ", ".join(plural(counts[severity], noun) for severity, noun in nouns.items() if counts[severity])
        if counts[ERROR]:
            output.print_stderr(f"{found}.")
        else:
            output.print_text(f"No load errors. {found}." if found else "No load errors, and no design fault found.")
            if accepted:
                output.print_text(
                    f"Accepted by allow: {', '.join(dict.fromkeys(problem.code for problem in accepted))}."
                )
            elif not found:
                output.print_text(
                    "Proved, if battles are won: every place can be reached, and no route shuts out the goal."
                )
    if counts[ERROR]:
        raise click.exceptions.Exit(BAD_INPUT)
    if strict and counts[WARNING]:
        raise click.exceptions.Exit(FAILED)

"""`pegasus validate`."""

from dataclasses import asdict

import click

from pegasus.cli import BAD_INPUT, FAILED, options, output


@click.command()
@options.worlds
@click.option("--strict", is_flag=True, help="Exit with 1 on a design fault.")
@click.option("--scenario", metavar="ID", help="Check only this scenario. Default: the base world and every scenario.")
@options.overrides
@options.root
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
    from pegasus.tools.validate import ERROR, WARNING, analyse_files, conclusion, format_problem

    analysis = analyse_files(worlds, scenario, overrides)
    severities = {problem.severity for problem in analysis.problems}
    if as_json:
        output.print_json({"problems": [asdict(problem) for problem in analysis.problems]})
    else:
        for problem in analysis.problems:
            output.print_stderr(format_problem(problem))
        print_line = output.print_stderr if ERROR in severities else output.print_text
        for line in conclusion(analysis):
            print_line(line)
    if ERROR in severities:
        raise click.exceptions.Exit(BAD_INPUT)
    if strict and WARNING in severities:
        raise click.exceptions.Exit(FAILED)

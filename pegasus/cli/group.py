"""Gathers the subcommands into `pegasus`, and turns their errors into a message and an exit status."""

import copy
import logging
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import click

from pegasus import shell
from pegasus.cli import BAD_INPUT, CLOSED_PIPE, ENVIRONMENT, FAILED, exit_interrupted, output
from pegasus.cli.check import check
from pegasus.cli.compare import compare
from pegasus.cli.explain import explain
from pegasus.cli.import_game import import_game
from pegasus.cli.init import init
from pegasus.cli.play import play
from pegasus.cli.replay import replay
from pegasus.cli.report import report
from pegasus.cli.run import run
from pegasus.cli.schema import schema
from pegasus.cli.skill import skill
from pegasus.cli.strategies import strategies
from pegasus.cli.sweep import sweep
from pegasus.cli.tune import tune
from pegasus.cli.validate import validate
from pegasus.cli.weigh_options import weigh_options
from pegasus.errors import NoSuchRunError, PegasusError
from pegasus.version import VERSION

_COMMANDS = [
    check,
    compare,
    explain,
    import_game,
    init,
    play,
    replay,
    report,
    run,
    schema,
    skill,
    strategies,
    sweep,
    tune,
    validate,
    weigh_options,
]
_EXAMPLE = re.compile(r"^( *)(pegasus .*'.*)$", re.MULTILINE)


class _CommandGroup(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _without_traceback(as_json=False):  # --help and --version print while parsing, which may fail
            return super().parse_args(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """The examples in each command's help are written for a Unix shell, so on Windows they are quoted anew."""
        command = super().get_command(ctx, cmd_name)
        if command and command.help and shell.ON_WINDOWS:
            command = copy.copy(command)
            command.help = _EXAMPLE.sub(lambda line: line[1] + shell.join(shlex.split(line[2])), command.help or "")
        return command

    def invoke(self, ctx: click.Context) -> Any:
        logging.getLogger("pegasus").handlers = [output.NoticeHandler()]
        # An error must be JSON even if the other arguments do not parse, so this looks at the raw words.
        with _without_traceback(as_json="--json" in ctx.args):
            return super().invoke(ctx)


@click.group(
    cls=_CommandGroup,
    commands=_COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(VERSION, prog_name="pegasus")
def pegasus() -> None:
    """Plays a game level thousands of times, and tells you how hard it is and where.

    A WORLD is an XML file, a folder of them, or example:NAME.

    \b
    pegasus run example:paper
    """


@contextmanager
def _without_traceback(as_json: bool) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        exit_interrupted()
    except click.UsageError as error:
        if as_json:
            _fail(as_json, error.format_message(), BAD_INPUT)
        with suppress(OSError):
            error.show()
        raise click.exceptions.Exit(BAD_INPUT) from None
    except PegasusError as error:
        _fail(as_json, str(error), FAILED if isinstance(error, NoSuchRunError) else BAD_INPUT)
    except BrokenPipeError:
        raise click.exceptions.Exit(CLOSED_PIPE) from None  # click's own 1 would mean that a check failed
    except OSError as error:
        _fail(as_json, output.describe_os_error(error), ENVIRONMENT)
    except MemoryError:
        _fail(as_json, "out of memory", ENVIRONMENT)


def _fail(as_json: bool, message: str, status: int) -> NoReturn:
    with suppress(OSError):  # the output itself may be what failed
        output.print_stderr(message)
    if as_json:
        with suppress(OSError):
            output.print_json({"error": message})
    raise click.exceptions.Exit(status)

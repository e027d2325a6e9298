"""The `pegasus` command. Each module here defines the subcommand of its own name."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import click

import pegasus as api
from pegasus.cli import BAD_INPUT, CLOSED_PIPE, ENVIRONMENT, FAILED, interrupted, output

_COMMANDS = "check compare explain init replay report run schema strategies sweep tune validate".split()  # noqa: SIM905


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _without_traceback(as_json=False):  # --help and --version print here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        logging.getLogger("pegasus").handlers = [output.Notices()]
        with _without_traceback(as_json="--json" in ctx.args):  # even if the other arguments will not parse
            return super().invoke(ctx)


@contextmanager
def _without_traceback(as_json: bool) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        interrupted()
    except click.UsageError as error:
        if as_json:
            _fail(as_json, error.format_message(), BAD_INPUT)
        with suppress(OSError):
            error.show()
        raise click.exceptions.Exit(BAD_INPUT) from None
    except api.PegasusError as error:
        _fail(as_json, str(error), FAILED if isinstance(error, api.NoSuchRunError) else BAD_INPUT)
    except BrokenPipeError:
        raise click.exceptions.Exit(CLOSED_PIPE) from None  # click's own 1 would mean that a check failed
    except OSError as error:
        _fail(as_json, _explained(error), ENVIRONMENT)
    except MemoryError:
        _fail(as_json, "out of memory", ENVIRONMENT)


def _explained(error: OSError) -> str:
    try:
        Path.cwd()
    except FileNotFoundError:
        return "the working directory no longer exists; change to another"
    where = f"{error.filename}: " if error.filename else ""
    return f"{where}{error.strerror or error}"


def _fail(as_json: bool, message: str, status: int) -> NoReturn:
    with suppress(OSError):  # the output itself may be what failed
        output.complain(message)
    if as_json:
        with suppress(OSError):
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


for _command in _COMMANDS:
    pegasus.add_command(getattr(import_module(f"pegasus.cli.{_command}"), _command))

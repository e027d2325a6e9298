"""How a run is given up."""

from pegasus.engine.native.marks import inlined
from pegasus.engine.tables.codes import Fault
from pegasus.engine.tables.state import Game

ANYWHERE = 0  # the site of a fault that no formula caused


class HaltError(Exception):
    """`Game.failure` says why."""


@inlined
def halt(game: Game, fault: Fault, site: int, a: float, b: float) -> None:
    failure = game.failure
    failure.fault, failure.site, failure.a, failure.b = fault, site, a, b
    raise HaltError


@inlined
def heed_stop(game: Game) -> None:
    """Compiled code does not see Ctrl-C, so every loop that may be long calls this."""
    if game.job.stop:
        halt(game, Fault.STOPPED, ANYWHERE, 0, 0)

"""How a run is given up.

Keeps track of what the running effects come from, and stops those that would never end.

Effects set off triggers and items, which hold effects. These are the ways round that circle.
"""

from pegasus.engine.jit.marks import ahead, inlined
from pegasus.engine.layout.codes import NONE, Fault, TriggerEvent
from pegasus.engine.layout.game import Game
from pegasus.world.limits import EFFECTS, MAX_TURNS, TRIGGER_DEPTH

ANYWHERE = 0  # the site of a fault that no formula caused


class HaltError(Exception):
    """`Game.failure` says why."""


@inlined
def halt(game: Game, fault: Fault, site: int, a: float, b: float) -> None:
    failure = game.failure
    failure.fault, failure.site, failure.a, failure.b = fault, site, a, b
    raise HaltError


@inlined
def halt_if_stopped(game: Game) -> None:
    """Compiled code does not see Ctrl-C, so every loop that may be long calls this."""
    if game.job.stop:
        halt(game, Fault.STOPPED, ANYWHERE, 0, 0)


@inlined
def new_stamp(game: Game) -> int:
    game.run.stamp += 1
    return game.run.stamp


@inlined
def turn_stamp(game: Game) -> int:
    """A stamp for this turn."""
    return game.run.battles * (MAX_TURNS + 1) + game.run.turn * game.run.in_turn


@inlined
def begin_use(game: Game) -> None:
    game.run.cause.use = game.run.cause.round = new_stamp(game)


@inlined
def begin_step(game: Game) -> None:
    """Between turns, each item, action and trigger has the allowance of effects that a turn has."""
    if game.run.depth == 0 and not game.run.in_turn:
        game.run.effects = 0


@inlined
def count_effect(game: Game, site: int) -> None:
    game.run.effects += 1
    if game.run.effects > EFFECTS:
        halt(game, Fault.TOO_MANY_EFFECTS, site, 0, 0)


@inlined
def interrupt(game: Game, locals: int) -> None:
    """Puts the present cause aside, with so many of its locals, until `resume`."""
    run = game.run
    game.causes[run.depth] = run.cause
    for local in range(locals):
        game.saved_locals[run.depth, local] = game.cells[game.rules.locals + local]
    run.depth += 1
    run.cause.action, run.cause.item, run.cause.status = NONE, NONE, NONE


@inlined
def check_depth(game: Game, site: int) -> None:
    if game.run.depth > TRIGGER_DEPTH:
        halt(game, Fault.TRIGGERS_TOO_DEEP, site, 0, 0)


@inlined
def resume(game: Game, locals: int) -> None:
    run = game.run
    run.depth -= 1
    cause, saved = run.cause, game.causes[run.depth]
    cause.action, cause.item, cause.status, cause.trigger = saved.action, saved.item, saved.status, saved.trigger
    cause.use, cause.round = saved.use, saved.round
    for local in range(locals):
        game.cells[game.rules.locals + local] = game.saved_locals[run.depth, local]


@inlined
def has_triggers(game: Game, event: TriggerEvent) -> bool:
    """Whether any trigger of the world waits for the event."""
    return game.rules.events & (1 << int(event)) != 0


@ahead
def fire_triggers(game: Game, event: TriggerEvent, owner: int, other: int, amount: float) -> None:
    """Runs the owner's triggers for the event."""


@ahead
def resolve_death(game: Game, victim: int, killer: int, site: int) -> None:
    """What follows a death: `kill`, `death`, and the end of the victim's statuses."""


@ahead
def give(game: Game, item: int, count: int, site: int) -> None:
    """Adds to the bag, or takes from it, from within other effects."""

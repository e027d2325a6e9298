"""Keeps track of what the running effects come from, and halts a run that fails, is stopped or would never end."""

from pegasus.engine.jit.marks import forward_declared, inlined
from pegasus.engine.layout.codes import NONE, HaltReason, TriggerEvent
from pegasus.engine.layout.game import Game
from pegasus.world.limits import EFFECTS, MAX_TURNS, TRIGGER_DEPTH

ANYWHERE = 0  # the site of a halt that no formula caused


class HaltError(Exception):
    """The rules gave up a run; `game.failure` says why."""


@inlined
def halt(game: Game, reason: HaltReason, site: int, a: float, b: float) -> None:
    """Gives up the run. `a` and `b` are numbers that the message may quote."""
    failure = game.failure
    failure.reason, failure.site, failure.a, failure.b = reason, site, a, b
    raise HaltError


@inlined
def halt_if_stopped(game: Game) -> None:
    """Compiled code does not see Ctrl-C, so every loop that may be long calls this."""
    if game.request.stop:
        halt(game, HaltReason.STOPPED, ANYWHERE, 0, 0)


@inlined
def new_stamp(game: Game) -> int:
    game.run.stamp += 1
    return game.run.stamp


@inlined
def turn_stamp(game: Game) -> int:
    """Returns a number that is the same throughout this turn, and that no other turn has."""
    return game.run.battles * (MAX_TURNS + 1) + game.run.turn * game.run.in_turn


@inlined
def begin_use(game: Game) -> None:
    """Starts one use of an action, item or trigger. A `<let>` with `once` is rolled once in each use."""
    game.run.cause.use = game.run.cause.round = new_stamp(game)


@inlined
def begin_step(game: Game) -> None:
    """Starts an item, action or trigger outside a turn, which may run as many effects as a whole turn may."""
    if game.run.depth == 0 and not game.run.in_turn:
        game.run.effects = 0


@inlined
def count_effect(game: Game, site: int) -> None:
    game.run.effects += 1
    if game.run.effects > EFFECTS:
        halt(game, HaltReason.TOO_MANY_EFFECTS, site, 0, 0)


@inlined
def interrupt(game: Game, locals: int) -> None:
    """Puts the present cause aside, with the first `locals` of its `<let>` cells, until `resume` restores them."""
    run = game.run
    game.causes[run.depth] = run.cause
    for local in range(locals):
        game.saved_locals[run.depth, local] = game.cells[game.rules.locals + local]
    run.depth += 1
    run.cause.action, run.cause.item, run.cause.status, run.cause.credited = NONE, NONE, NONE, NONE


@inlined
def check_depth(game: Game, site: int) -> None:
    if game.run.depth > TRIGGER_DEPTH:
        halt(game, HaltReason.TRIGGERS_TOO_DEEP, site, 0, 0)


@inlined
def resume(game: Game, locals: int) -> None:
    run = game.run
    run.depth -= 1
    cause, saved = run.cause, game.causes[run.depth]
    cause.action, cause.item, cause.status, cause.trigger = saved.action, saved.item, saved.status, saved.trigger
    cause.use, cause.round, cause.credited = saved.use, saved.round, saved.credited
    for local in range(locals):
        game.cells[game.rules.locals + local] = game.saved_locals[run.depth, local]


@inlined
def has_triggers(game: Game, event: TriggerEvent) -> bool:
    """Whether any trigger of the world waits for the event."""
    return game.rules.events & (1 << int(event)) != 0


# Effects set off triggers and items, which run effects in turn. Python's imports cannot follow that circle, so these
# are declared here, and defined in `triggers.py`, `items.py`, `item_choices.py` and `joining.py`.


@forward_declared
def fire_triggers(game: Game, event: TriggerEvent, owner: int, other: int, amount: float) -> None:
    """Runs the owner's triggers for the event. Their formulas read `other` as `target`."""


@forward_declared
def resolve_death(game: Game, victim: int, killer: int, site: int) -> None:
    """Runs what follows a death: the `kill` and `death` triggers, and the end of the victim's statuses."""


@forward_declared
def give(game: Game, item: int, count: int, site: int) -> None:
    """Adds to the bag, or for a negative count takes from it, from within other effects."""


@forward_declared
def ask_about_items(game: Game, oldest: int, newest: int, occasions: int) -> None:
    """Lets the player use or keep the items of the stacks with these stamps, out of battle."""


@forward_declared
def summon(game: Game, character: int, count: int, owner: int, site: int) -> None:
    """Adds fighters to the owner's side, if a battle is ahead or under way."""


@forward_declared
def join(game: Game, member: int, site: int) -> None:
    """Brings that row of `game.party` into the party, unless it is there already."""


@forward_declared
def leave(game: Game, fighter: int, site: int) -> None:
    """Takes a living fighter out of play."""

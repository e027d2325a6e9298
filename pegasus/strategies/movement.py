"""The built-in ways to pick an exit."""

from pegasus.engine.jit.marks import inlined
from pegasus.engine.rules.map_views import Exit, Exits, Place
from pegasus.strategies.registry import movement


@movement
def next_(here: Place, exits: Exits) -> Exit:
    """The least-entered place; of those, the first that follows this one in file order, wrapping round."""
    best = exits[0]
    for exit in exits:
        new, old = exit.to, best.to
        if (new.visits, new.order <= here.order, new.order) < (old.visits, old.order <= here.order, old.order):
            best = exit
    return best


@movement
def farthest(here: Place, exits: Exits) -> Exit:
    """The least-entered place; of those, the last in file order."""
    best = exits[0]
    for exit in exits:
        if (exit.to.visits, -exit.to.order) < (best.to.visits, -best.to.order):
            best = exit
    return best


@movement
def first(here: Place, exits: Exits) -> Exit:
    """The first open exit as written."""
    return exits[0]


@movement
def random(here: Place, exits: Exits) -> Exit | None:
    """Any open exit, by weight."""
    return exits.random()


@movement
def unvisited(here: Place, exits: Exits) -> Exit | None:
    """Any unvisited place, by weight; if there is none, any."""
    fresh = exits.unvisited().random()
    return exits.random() if fresh is None else fresh


@movement
def shortest(here: Place, exits: Exits) -> Exit | None:
    """Along a shortest open path to a goal; if there is none, to the nearest unvisited place."""
    steps = exits.towards_goal()
    return _any(steps if len(steps) else exits.towards_unvisited())


@movement
def explore(here: Place, exits: Exits) -> Exit | None:
    """Towards the nearest unvisited place, keeping out of goals; when there is none, to a goal."""
    steps = exits.towards_unvisited()
    return _any(steps if len(steps) else exits.towards_goal())


@inlined
def _any(steps: Exits) -> Exit | None:
    """Weights only break ties: a path is taken even if none of its first steps has any."""
    step = steps.random()
    return steps[0] if step is None and len(steps) else step

"""Plugins that play the paper's level just as its built-in strategies do, to measure what a plugin costs."""

import math

import pegasus
from pegasus import Exit, Exits, Fighter, Fighters, Place, Turn

EPSILON = 1e-9


@pegasus.targeting
def like_random(me: Fighter, candidates: Fighters) -> Fighter:
    return candidates.random()


@pegasus.movement
def like_unvisited(here: Place, exits: Exits) -> Exit | None:
    fresh = exits.unvisited().random()
    return exits.random() if fresh is None else fresh


@pegasus.battle
def like_active_time(turn: Turn, fighters: Fighters) -> Fighter:
    """It leaves out head starts, revivals and fighters who stand still, of which that level has none."""
    clocks = turn.clocks
    if turn.number == 1:
        for fighter in fighters:
            clocks[fighter] = 1 / turn.speed(fighter)
    actor, soonest = fighters[0], math.inf
    for fighter in fighters:
        actor = fighter if clocks[fighter] < soonest - EPSILON else actor
        soonest = min(clocks[fighter], soonest)
    clocks[actor] = soonest + 1 / turn.speed(actor)
    return actor

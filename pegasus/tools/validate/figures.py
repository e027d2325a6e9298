"""Finds the figures that load and play, but that nobody can have meant: life below zero, and numbers that overflow."""

import math
from collections.abc import Iterator

from pegasus.errors import Problem
from pegasus.world.definitions import Character
from pegasus.world.formula.tree import Formula
from pegasus.world.model import World
from pegasus.world.ranges import range_of

_LARGEST = 1e150  # an interval needs the sum of squares, and no number can be above about 1e308


def life_faults(world: World) -> Iterator[Problem]:
    for name, character in _characters_in_play(world).items():
        is_foe, values = name in world.foes, dict(character.values)
        drops = ", and its loot drops for free" if character.drops else ""
        if not character.fights:
            if is_foe:
                message = f"the foe {character.id} has no life, so it never fights{drops}"
                yield character.source.problem("lifeless-foe", message)
            continue
        life, max_life = values["life"], values["max_life"]
        if is_foe and range_of(life).high <= 0:
            yield life.source.problem("lifeless-foe", f"{life.label}: the foe {character.id} starts dead")
        elif range_of(life).high < 0:  # at 0, a hero may be meant to wait for a revival
            yield life.source.problem("negative-life", f"{life.label}: the hero {character.id} starts dead")
        elif range_of(max_life).high <= 0 < range_of(life).high:
            yield max_life.source.problem("negative-life", f"{max_life.label}: nothing can ever heal {character.id}")


def huge_numbers(world: World) -> Iterator[Problem]:
    for formula in _formulas_that_are_summed(world):
        if any(_LARGEST < abs(end) < math.inf for end in range_of(formula)):
            message = f"{formula.label}: sums of numbers beyond {_LARGEST:g} overflow, and would give wrong figures"
            yield formula.source.problem("huge-number", message)


def _characters_in_play(world: World) -> dict[str, Character]:
    names = world.foes | {hero.character for hero in world.party}
    return {name: character for name, character in world.characters.items() if name in names}


def _formulas_that_are_summed(world: World) -> Iterator[Formula]:
    """Attributes and metrics are summed over runs, the amounts of effects into those, and weights for each draw."""
    characters, places = _characters_in_play(world).values(), world.places.values()
    yield from (formula for character in characters for _, formula in character.values)
    yield from (metric.value for metric in world.metrics.values())
    yield from (value for effect in world.effects() for value in vars(effect).values() if isinstance(value, Formula))
    yield from (exit.weight for place in places for exit in place.exits if exit.weight)
    for entries in (*(it.drops for it in characters), *(it.foes for it in places), *(it.loot for it in places)):
        yield from (entry.one_of.weights[entry.option] for entry in entries if entry.one_of)

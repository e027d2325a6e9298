"""Adds up the choices of some runs: what a player could take, what it took, where, and on whom."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from pegasus.engine.layout.codes import NONE, ChoiceKind
from pegasus.engine.layout.names import Names
from pegasus.engine.layout.rows import Array
from pegasus.world.model import World


@dataclass
class OptionTally:
    """One option, in the choices in which there was some other. Its several targets count as one."""

    offered: int = 0
    taken: int = 0
    runs_offered: int = 0
    runs_taken: int = 0
    places: Counter[str] = field(default_factory=Counter)  # where it was taken
    health: Array = field(default_factory=lambda: np.zeros(0))  # of each hero that it was taken on, as a share
    rivals: set[str] = field(default_factory=set)  # the options that were ever offered beside it

    @property
    def share(self) -> float | None:
        return self.taken / self.offered if self.offered else None


@dataclass
class ChoiceTally:
    runs: int
    options: defaultdict[str, OptionTally]  # by id
    foes_offered: Counter[str]  # by character: the choices in which it and another kind of foe could be the target
    foes_taken: Counter[str]


def tally_choices(world: World, records: Array) -> ChoiceTally:
    """`records` are the `OptionRecord`s of whole runs, in order."""
    names, runs = Names(world), len(np.unique(records["run"]))
    tally = ChoiceTally(runs, defaultdict(OptionTally), Counter(), Counter())
    if not runs:
        return tally
    is_new = np.diff(records["run"], prepend=0) | np.diff(records["choice"], prepend=-1) != 0
    choices = np.cumsum(is_new) - 1  # of each record, numbered over all the runs
    taken = records[records["taken"]]
    had_taken = np.full(choices[-1] + 1, NONE)  # the script may take no exit at all
    had_taken[choices[records["taken"]]] = np.arange(len(taken))
    _tally_options(tally, world, names, records, choices)
    _tally_foes(tally, world, records, choices, np.append(taken["option"], NONE)[had_taken])
    return tally


def _distinct(choices: Array, things: Array) -> Array:
    """Returns the position of one record for each thing in each choice, in the choices with two things or more."""
    _, firsts = np.unique(choices * (things.max(initial=0) + 1) + things, return_index=True)
    return np.asarray(firsts[np.bincount(choices[firsts])[choices[firsts]] > 1])


def _tally_options(tally: ChoiceTally, world: World, names: Names, records: Array, choices: Array) -> None:
    offers = _distinct(choices, records["option"])
    offered, offered_in = records[offers], choices[offers]
    taken = records[records["taken"] & np.isin(choices, offered_in)]
    heroes = [names.character(hero.character) for hero in world.heroes]
    for row in np.unique(offered["option"]).tolist():
        is_it, uses = offered["option"] == row, taken[taken["option"] == row]
        places, counts = np.unique(uses["place"], return_counts=True)
        beside = np.unique(offered["option"][np.isin(offered_in, offered_in[is_it])]).tolist()
        tally.options[names.options[row]] = OptionTally(
            offered=int(is_it.sum()),
            taken=len(uses),
            runs_offered=len(np.unique(offered["run"][is_it])),
            runs_taken=len(np.unique(uses["run"])),
            places=Counter({names.places[place]: int(count) for place, count in zip(places, counts, strict=True)}),
            health=uses["health"][np.isin(uses["character"], heroes) & np.isfinite(uses["health"])],
            rivals={names.options[other] for other in beside if other != row},
        )


def _tally_foes(tally: ChoiceTally, world: World, records: Array, choices: Array, taken_options: Array) -> None:
    """Looks only at the targets of the option that was taken, so that healing does not count as sparing every foe."""
    characters, heroes = list(world.characters), {hero.character for hero in world.heroes}
    foes = [row for row, character in enumerate(characters) if character not in heroes]
    in_battle = np.isin(records["kind"], (ChoiceKind.TURN, ChoiceKind.TARGET))
    aimed = in_battle & np.isin(records["character"], foes) & (records["option"] == taken_options[choices])
    records, choices = records[aimed], choices[aimed]
    offers = _distinct(choices, records["character"])
    taken = records["taken"] & np.isin(choices, choices[offers])
    for counter, rows in ((tally.foes_offered, records[offers]), (tally.foes_taken, records[taken])):
        counter.update(
            {characters[row]: count for row, count in enumerate(np.bincount(rows["character"]).tolist()) if count}
        )

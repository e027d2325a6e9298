"""Puts into sentences what the expert does that the script does not: what it takes, when, where and on whom."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pegasus.reporting.wording import rough_percent
from pegasus.results.choices import ChoiceTally, OptionTally
from pegasus.tools.study.players import option_name
from pegasus.world.model import World
from pegasus.world.names import key

_ENOUGH = 30  # choices, below which a share is not worth quoting
_LARGE = 0.2  # a difference between two shares, which chance cannot give in so many choices as are played
_MOST, _MOST_OF_A_KIND, _MOST_WEIGHED = 8, 3, 16


class _Difference(NamedTuple):
    size: float  # roughly, the share of runs in which it shows
    kind: str
    sentence: str
    relies_on: str = ""  # an option; if the expert does as well without it, this is only a whim of the expert's


def differences(
    world: World, expert: ChoiceTally, script: ChoiceTally, needless: Callable[[Sequence[str]], set[str]]
) -> list[str]:
    """The largest few, with no one kind crowding out the others.

    `needless` picks, from some options, those without which the expert does as well.
    """
    found = [*_targets(world, expert, script)]
    for id in [id for id in expert.options if id not in ("done", "action.attack")]:
        ours, theirs, name = expert.options[id], script.options[id], option_name(world, id)
        ways = [*_how_often(world, id, name, ours, theirs)]
        if _verb(world, id) == "uses":
            ways = [*_place(world, id, name, ours, theirs), *_timing(id, name, ours, theirs), *ways]
        # The most telling one is enough: keeping a bomb for the boss also makes the expert pass it over more often.
        found += [way._replace(size=way.size * ours.runs_offered / expert.runs) for way in ways[:1]]
    found = sorted((it for it in found if it.size > _LARGE / 2), reverse=True)[:_MOST_WEIGHED]
    whims = needless([it.relies_on for it in found if it.relies_on])
    chosen: list[_Difference] = []
    for difference in found:
        if difference.relies_on not in whims and sum(it.kind == difference.kind for it in chosen) < _MOST_OF_A_KIND:
            chosen.append(difference)
    return [difference.sentence for difference in chosen[:_MOST]]


def _verb(world: World, option: str) -> str:
    kind, _, id = option.partition(".")
    if kind == "item" and world.items[key(id)].slot:
        return "wears"
    return {"action": "uses", "item": "uses", "option": "picks"}.get(kind, "takes")


def _how_often(world: World, id: str, name: str, ours: OptionTally, theirs: OptionTally) -> Iterator[_Difference]:
    if min(ours.offered, theirs.offered) < _ENOUGH:
        return
    kind, verb = id.partition(".")[0], _verb(world, id)
    mine, its = ours.runs_taken / ours.runs_offered, theirs.runs_taken / theirs.runs_offered
    of_what = "of the runs in which it can"
    # Putting off an exit or a piece of armour that is taken in the end says little.
    if abs(mine - its) < _LARGE and kind != "exit" and verb != "wears":
        mine, its, of_what = ours.taken / ours.offered, theirs.taken / theirs.offered, "of the times that it can"
    if abs(mine - its) >= _LARGE:
        sentence = f"It {verb} {name} in {rough_percent(mine)} {of_what}, and the script in {rough_percent(its)}."
        yield _Difference(abs(mine - its), kind, sentence, id if mine > its else "")


def _timing(id: str, name: str, ours: OptionTally, theirs: OptionTally) -> Iterator[_Difference]:
    if min(len(ours.health), len(theirs.health)) < _ENOUGH:
        return
    mine, its = float(ours.health.mean()), float(theirs.health.mean())
    if abs(mine - its) >= _LARGE / 2:
        when = f"{'later' if mine < its else 'sooner'}: on a hero with {rough_percent(mine)} of its life, on average"
        sentence = f"It uses {name} {when}, where the script does at {rough_percent(its)}."
        yield _Difference(3 * abs(mine - its) * ours.runs_taken / ours.runs_offered, "timing", sentence, id)


def _place(world: World, id: str, name: str, ours: OptionTally, theirs: OptionTally) -> Iterator[_Difference]:
    if min(ours.taken, theirs.taken) < _ENOUGH:
        return
    place = max(ours.places, key=lambda it: ours.places[it] / ours.taken - theirs.places[it] / theirs.taken)
    mine, its = ours.places[place] / ours.taken, theirs.places[place] / theirs.taken
    if mine - its >= 2 * _LARGE:
        shares = f"{rough_percent(mine)} of its uses are there, against {rough_percent(its)} of the script's"
        where, is_sparing = world.places[key(place)].name, ours.taken / ours.offered < theirs.taken / theirs.offered
        deed = f"keeps {name} for {where}" if is_sparing else f"uses {name} more in {where}"
        sentence = f"It {deed}: {shares}."
        yield _Difference((mine - its) * ours.runs_taken / ours.runs_offered, "place", sentence, id)


def _targets(world: World, expert: ChoiceTally, script: ChoiceTally) -> Iterator[_Difference]:
    for foe, offered in expert.foes_offered.items():
        if min(offered, script.foes_offered[foe]) >= _ENOUGH:
            mine, its = expert.foes_taken[foe] / offered, script.foes_taken[foe] / script.foes_offered[foe]
            if mine - its >= _LARGE:
                shares = f"{rough_percent(mine)} of the time, and the script {rough_percent(its)}"
                sentence = f"Given a choice of foes, it goes for {world.characters[foe].name} {shares}."
                yield _Difference((mine - its) * min(offered / expert.runs, 1), "target", sentence)

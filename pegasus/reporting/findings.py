"""What stands out in a result, in plain sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pegasus.reporting import causes
from pegasus.reporting.stored import Stored
from pegasus.reporting.wording import average, percent, route
from pegasus.world.names import key

_ENOUGH = 20  # runs, below which a comparison is mostly noise
_GAP = 0.05  # between two shares, beyond their intervals, that is worth a sentence
_SPREAD = 0.1  # a smaller share of the defeats does not single a place out
_NAMED, _STEPS = 3, 10


class Finding(NamedTuple):
    point: str
    detail: str


def verdict(stored: Stored) -> str:
    won, runs = stored.summary.count("victory"), stored.summary.runs
    if won in (0, runs):
        return "Every party wins." if won else "No party wins."
    fewer, verb = (won, "wins") if won <= runs / 2 else (runs - won, "fails")
    if fewer / runs > 0.22:
        return f"About {round(10 * won / runs)} parties in 10 win."
    return f"About 1 party in {float(f'{runs / fewer:.2g}'):,.0f} {verb}."


def findings(stored: Stored) -> list[Finding]:
    finders = (_retries, _defeats, _unfinished, _associated, _unreached, _unfound, _unused, _frail, _slow)
    return [found for find in finders for found in find(stored)]


def rounded(share: float) -> str:
    return f"{share:.0%}" if 0.02 <= share <= 0.98 else percent(share)


def listed(names: Sequence[str]) -> str:
    if len(names) > _NAMED + 1:
        names = [*names[:_NAMED], f"{len(names) - _NAMED:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _retries(stored: Stored) -> Iterator[Finding]:
    if retries := stored.summary.value("retries"):
        point = f"Parties are wiped out and try again {average(retries)} times in a mean run."
        yield Finding(point, "" if stored.summary.value("defeat") else "No wipe ends a run.")


def _defeats(stored: Stored) -> Iterator[Finding]:
    """Where most parties fall and why, and then the place that is worst to enter, if that is another."""
    defeats, told = stored.ended_in("defeat"), None
    if defeats:
        point, detail = _where(stored, defeats, "defeats happen")
        if max(defeats.values()) >= _SPREAD * sum(defeats.values()):
            told = next(iter(defeats))
            lethality = rounded(stored.summary.value(f"place.{told}.lethality"))
            detail = f"It wipes out {lethality} of the parties that enter it. {detail}".strip()
        yield Finding(point, detail)
    elif not stored.summary.value("retries"):
        yield Finding("No party is wiped out.", "")
    if told:
        yield from _why(stored, told)
    # By the interval's lower end, so that one unlucky visitor does not make a place the worst.
    place = max(stored.reached, key=lambda id: stored.place(id, "lethality").low or 0)
    if place != told and (share := stored.place(place, "lethality").value):
        point = f"{stored.names[place]} wipes out {rounded(share)} of the parties that enter it."
        yield Finding(point, f"It is entered in {rounded(stored.summary.value(f'place.{place}.reached'))} of runs.")
        if not told:
            yield from _why(stored, place)


def _unfinished(stored: Stored) -> Iterator[Finding]:
    """Not the lost: where their moves run out says little."""
    for outcome, words in (("stuck", "stuck runs end"), ("stalemate", "stalemates happen")):
        if ended := stored.ended_in(outcome):
            yield _where(stored, ended, words)


def _where(stored: Stored, ended: dict[str, int], words: str) -> Finding:
    (worst, most), *rest = ended.items()
    total, names = sum(ended.values()), stored.names
    if most / total < _SPREAD:
        point = f"The {words} all over: in {len(ended):,} places."
        return Finding(point, f"The most, {rounded(most / total)}, are in {names[worst]}.")
    then = "".join(
        f"Next comes {names[id]}, with {rounded(count / total)} of {words.rpartition(' ')[0]}."
        for id, count in rest[:1]
    )
    return Finding(f"{rounded(most / total)} of {words} in {names[worst]}.", then)


def _why(stored: Stored, place: str) -> Iterator[Finding]:
    if not stored.sampled:
        return
    yield from _killers(stored, place)
    # After a retry, the last arrival need not be the one that told.
    life = None if stored.summary.value("retries") else causes.arrivals(stored, place, _ENOUGH)
    if life and life.fallen < 0.9 * life.others:
        detail = f"They come with {average(life.fallen, 1)} life on average, and the rest with"
        yield _sampled(
            stored, f"Parties that fall in {stored.names[place]} arrive weaker.", f"{detail} {average(life.others, 1)}."
        )


def _killers(stored: Stored, place: str) -> Iterator[Finding]:
    deaths, by_name = causes.killers(stored, place), Counter[str]()
    for cause, count in deaths.items():
        by_name[cause.name] += count
    if not deaths:
        return
    (first, most), *rest = by_name.most_common(2)
    means = Counter({cause.action: count for cause, count in deaths.items() if cause.name == first})
    foes = {member.ref for group in stored.world.places[key(place)].foes for member in group.members}
    if len(deaths) == 1 and [first] == [stored.world.characters[foe].name for foe in foes]:
        return  # the only foe there, in the only way
    details = [f"{rounded(count / deaths.total())} fall to {name}." for name, count in rest]
    action, count = means.most_common(1)[0]
    if action and len(means) > 1:
        details.insert(0, f"The last blow is {action} for {rounded(count / most)} of those.")
    point = f"{rounded(most / deaths.total())} of the heroes who die in {stored.names[place]} fall to {first}."
    yield _sampled(stored, point, " ".join(details))


def _sampled(stored: Stored, point: str, detail: str) -> Finding:
    return Finding(
        point, f"{detail} {stored.sampled_runs}.".strip() if stored.sampled < stored.summary.runs else detail
    )


def _associated(stored: Stored) -> Iterator[Finding]:
    """The route or the item with which victory most clearly goes."""
    if stored.sampled and 0 < stored.summary.value("victory") < 1:
        gap, point, detail = max([*_by_route(stored), *_by_item(stored)], default=(0, "", ""))
        if gap >= _GAP:
            yield _sampled(stored, point, f"{detail} That is association, not cause.")


def _by_route(stored: Stored) -> Iterator[tuple[float, str, str]]:
    routes = {places: wins for places, wins in causes.by_route(stored).items() if len(places) <= _STEPS}
    if routes:
        best = max(routes, key=lambda places: routes[places].interval[0])
        worst = min(routes, key=lambda places: routes[places].interval[1])
        point = f"{rounded(routes[best].share)} of the parties that get to a goal by {route(best, _STEPS)} win."
        detail = f"By {route(worst, _STEPS)}, {rounded(routes[worst].share)} do."
        yield causes.gap(list(routes.values())), point, detail


def _by_item(stored: Stored) -> Iterator[tuple[float, str, str]]:
    """Not one that every winner has, which may only lie near the goal."""
    for id, (found, missed) in causes.by_item(stored).items():
        if found.share > missed.share > 0:
            point = f"{rounded(found.share)} of the parties that find {stored.labels.items[id]} win."
            yield causes.gap([found, missed]), point, f"Of the rest, {rounded(missed.share)} do."


def _unreached(stored: Stored) -> Iterator[Finding]:
    reached = set(stored.reached)
    never = sorted((id for id in stored.places if id not in reached), key=lambda id: id not in stored.goals)
    if never:
        names = listed([stored.names[id] for id in never])
        goal = "" if stored.goals & reached else "No run gets as far as a goal."
        yield Finding(f"{names} {'is' if len(never) == 1 else 'are'} never reached.", goal)


def _unfound(stored: Stored) -> Iterator[Finding]:
    world = stored.world
    lying = {world.items[loot.ref].id for place in world.places.values() for loot in place.loot}
    unfound = (id for id in stored.labels.items if id in lying and not stored.summary.value(f"item.{id}.found"))
    if never := [stored.labels.items[id] for id in unfound]:
        yield Finding(f"No party finds {listed(never)}.", "")


def _unused(stored: Stored) -> Iterator[Finding]:
    own = (action for action in stored.world.actions.values() if not action.built_in)
    if never := [action.name for action in own if not stored.summary.value(f"action.{action.id}.used")]:
        yield Finding(f"Nobody ever uses {listed(never)}.", "")


def _frail(stored: Stored) -> Iterator[Finding]:
    survived = {id: stored.summary.metrics[f"hero.{id}.survived"] for id in stored.heroes}
    ranked = sorted(survived, key=lambda id: survived[id].value or 0)
    if (survived[ranked[0]].high or 0) + _GAP < (survived[ranked[-1]].low or 0):
        (frail, dies), (sturdy, less) = (
            (stored.labels.fighter(id), rounded(1 - (survived[id].value or 0))) for id in (ranked[0], ranked[-1])
        )
        yield Finding(
            f"The frailest hero is {frail}, dead at the end of {dies} of runs.", f"For {sturdy} it is {less}."
        )


def _slow(stored: Stored) -> Iterator[Finding]:
    turns = {id: value for id in stored.reached if (value := stored.place(id, "turns").value)}
    if len(set(turns.values())) > 1:
        place = max(turns, key=lambda id: turns[id])
        detail = f"A run that enters it spends {average(turns[place], 1)} turns there on average."
        yield Finding(f"The most fighting is in {stored.names[place]}.", detail)

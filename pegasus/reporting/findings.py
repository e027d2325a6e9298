"""The verdict and the findings at the top of the page: what stands out in a result, in plain sentences.

Each kind of finding is a function that yields nothing when the runs do not show it. `findings` lists them in order.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pegasus.reporting import analysis
from pegasus.reporting.reader import ResultReader
from pegasus.reporting.wording import average, name_list, rough_percent, route
from pegasus.world.names import key

_MIN_RUNS = 20  # with fewer runs on either side, a comparison is mostly noise
_MIN_GAP = 0.05  # two shares are worth a sentence when their intervals are this far apart
_MIN_SHARE = 0.1  # a place with less than this share of an outcome's runs is not singled out
_MAX_STEPS = 10  # a longer route does not fit in a sentence


class Finding(NamedTuple):
    headline: str
    detail: str


def verdict(result: ResultReader) -> str:
    """The share of victories as a sentence in round numbers, such as 1 party in 10."""
    won, runs = result.summary.count("victory"), result.summary.runs
    if won in (0, runs):
        return "Every party wins." if won else "No party wins."
    fewer, verb = (won, "wins") if won <= runs / 2 else (runs - won, "fails")
    if fewer / runs > 0.22:
        return f"About {round(10 * won / runs)} parties in 10 win."
    one_in = float(f"{runs / fewer:.2g}")
    return f"About 1 party in {one_in:,.0f} {verb}."


def findings(result: ResultReader) -> list[Finding]:
    finders = (
        _retries,
        _defeats,
        _unfinished_runs,
        _what_goes_with_victory,
        _unreached_places,
        _unfound_loot,
        _unused_actions,
        _frailest_hero,
        _most_fighting,
    )
    return [finding for find in finders for finding in find(result)]


def _retries(result: ResultReader) -> Iterator[Finding]:
    if retries := result.summary.value("retries"):
        headline = f"Parties are wiped out and try again {average(retries)} times in a mean run."
        yield Finding(headline, "" if result.summary.value("defeat") else "No wipe ends a run.")


def _defeats(result: ResultReader) -> Iterator[Finding]:
    """Says where most parties fall and why, and then which place is the most lethal, if that is another."""
    defeats, most_defeats = result.endings_by_place("defeat"), None
    if defeats:
        headline, detail = _where_runs_end(result, defeats, "defeats", "happen")
        if max(defeats.values()) >= _MIN_SHARE * sum(defeats.values()):
            most_defeats = next(iter(defeats))
            lethality = rough_percent(result.summary.value(f"place.{most_defeats}.lethality"))
            detail = f"It wipes out {lethality} of the parties that enter it. {detail}".strip()
        yield Finding(headline, detail)
    elif not result.summary.value("retries"):
        yield Finding("No party is wiped out.", "")
    if most_defeats:
        yield from _why_parties_fall(result, most_defeats)
    # Places are ranked by the interval's lower end, so that one unlucky visitor does not make a place the worst.
    most_lethal = max(result.reached_places, key=lambda id: result.place_metric(id, "lethality").low or 0)
    if most_lethal != most_defeats and (share := result.place_metric(most_lethal, "lethality").value):
        headline = f"{result.place_names[most_lethal]} wipes out {rough_percent(share)} of the parties that enter it."
        reached = result.summary.value(f"place.{most_lethal}.reached")
        yield Finding(headline, f"It is entered in {rough_percent(reached)} of runs.")
        if not most_defeats:
            yield from _why_parties_fall(result, most_lethal)


def _unfinished_runs(result: ResultReader) -> Iterator[Finding]:
    """Lost runs are left out, since it says little where their moves happened to run out."""
    for outcome, noun, verb in (("stuck", "stuck runs", "end"), ("stalemate", "stalemates", "happen")):
        if endings := result.endings_by_place(outcome):
            yield _where_runs_end(result, endings, noun, verb)


def _where_runs_end(result: ResultReader, endings: dict[str, int], noun: str, verb: str) -> Finding:
    (worst, most), *rest = endings.items()
    total, names = sum(endings.values()), result.place_names
    if most / total < _MIN_SHARE:
        headline = f"The {noun} {verb} all over: in {len(endings):,} places."
        return Finding(headline, f"The most, {rough_percent(most / total)}, are in {names[worst]}.")
    detail = ""
    if rest:
        second, count = rest[0]
        detail = f"Next comes {names[second]}, with {rough_percent(count / total)} of {noun}."
    return Finding(f"{rough_percent(most / total)} of {noun} {verb} in {names[worst]}.", detail)


def _why_parties_fall(result: ResultReader, place: str) -> Iterator[Finding]:
    if not result.sample_size:
        return
    yield from _killers(result, place)
    # Where parties retry, the last arrival need not be the one on which they were wiped out.
    life = None if result.summary.value("retries") else analysis.life_on_arrival(result, place, _MIN_RUNS)
    if life and life.fallen < 0.9 * life.others:
        headline = f"Parties that fall in {result.place_names[place]} arrive weaker."
        fallen, others = average(life.fallen, 1), average(life.others, 1)
        yield _from_sample(result, headline, f"They come with {fallen} life on average, and the rest with {others}.")


def _killers(result: ResultReader, place: str) -> Iterator[Finding]:
    deaths = analysis.causes_of_death(result, place)
    if not deaths:
        return
    by_killer: Counter[str] = Counter()
    for cause, count in deaths.items():
        by_killer[cause.name] += count
    (killer, kills), *runner_up = by_killer.most_common(2)
    foes = {member.ref for group in result.world.places[key(place)].foes for member in group.members}
    if len(deaths) == 1 and [killer] == [result.world.characters[foe].name for foe in foes]:
        return  # it is no news that the only foe there does all the killing, always in the same way
    details = []
    by_action = Counter({cause.action: count for cause, count in deaths.items() if cause.name == killer})
    action, count = by_action.most_common(1)[0]
    if action and len(by_action) > 1:
        details.append(f"The last blow is {action} for {rough_percent(count / kills)} of those.")
    details += [f"{rough_percent(count / deaths.total())} fall to {name}." for name, count in runner_up]
    share, name = rough_percent(kills / deaths.total()), result.place_names[place]
    yield _from_sample(result, f"{share} of the heroes who die in {name} fall to {killer}.", " ".join(details))


def _what_goes_with_victory(result: ResultReader) -> Iterator[Finding]:
    """Names the one route or item that has the widest gap in victories."""
    if result.sample_size and 0 < result.summary.value("victory") < 1:
        gap, headline, detail = max([*_route_candidates(result), *_item_candidates(result)], default=(0, "", ""))
        if gap >= _MIN_GAP:
            yield _from_sample(result, headline, f"{detail} That is association, not cause.")


def _route_candidates(result: ResultReader) -> Iterator[tuple[float, str, str]]:
    """Yields the gap between the best route and the worst, with a headline and a detail."""
    routes = {places: wins for places, wins in analysis.wins_by_route(result).items() if len(places) <= _MAX_STEPS}
    if routes:
        best = max(routes, key=lambda places: routes[places].interval[0])
        worst = min(routes, key=lambda places: routes[places].interval[1])
        share = rough_percent(routes[best].share)
        headline = f"{share} of the parties that get to a goal by {route(best, _MAX_STEPS)} win."
        detail = f"By {route(worst, _MAX_STEPS)}, {rough_percent(routes[worst].share)} do."
        yield analysis.gap(list(routes.values())), headline, detail


def _item_candidates(result: ResultReader) -> Iterator[tuple[float, str, str]]:
    """Yields a gap, a headline and a detail for each item whose finders win more often.

    An item that every winner has is left out, since it may merely lie near the goal.
    """
    for id, (found, missed) in analysis.wins_by_item(result).items():
        if found.share > missed.share > 0:
            headline = f"{rough_percent(found.share)} of the parties that find {result.labels.items[id]} win."
            yield analysis.gap([found, missed]), headline, f"Of the rest, {rough_percent(missed.share)} do."


def _from_sample(result: ResultReader, headline: str, detail: str) -> Finding:
    """A finding that says so if the sample is only some of the runs."""
    if result.sample_size < result.summary.runs:
        detail = f"{detail} {result.sample_label}.".strip()
    return Finding(headline, detail)


def _unreached_places(result: ResultReader) -> Iterator[Finding]:
    reached = set(result.reached_places)
    if never := [id for id in result.place_ids if id not in reached]:
        goals_first = sorted(never, key=lambda id: id not in result.goal_ids)
        names = name_list([result.place_names[id] for id in goals_first])
        detail = "" if result.goal_ids & reached else "No run gets as far as a goal."
        yield Finding(f"{names} {'is' if len(never) == 1 else 'are'} never reached.", detail)


def _unfound_loot(result: ResultReader) -> Iterator[Finding]:
    world = result.world
    loot_ids = {world.items[loot.ref].id for place in world.places.values() for loot in place.loot}
    unfound = (id for id in result.labels.items if id in loot_ids and not result.summary.value(f"item.{id}.found"))
    if names := [result.labels.items[id] for id in unfound]:
        yield Finding(f"No party finds {name_list(names)}.", "")


def _unused_actions(result: ResultReader) -> Iterator[Finding]:
    own = (action for action in result.world.actions.values() if not action.built_in)
    if names := [action.name for action in own if not result.summary.value(f"action.{action.id}.used")]:
        yield Finding(f"Nobody ever uses {name_list(names)}.", "")


def _frailest_hero(result: ResultReader) -> Iterator[Finding]:
    survived = {id: result.summary.metrics[f"hero.{id}.survived"] for id in result.hero_ids}
    ranked = sorted(survived, key=lambda id: survived[id].value or 0)
    frailest, sturdiest = ranked[0], ranked[-1]
    if (survived[frailest].high or 0) + _MIN_GAP < (survived[sturdiest].low or 0):
        dead = {id: rough_percent(1 - (survived[id].value or 0)) for id in (frailest, sturdiest)}
        yield Finding(
            f"The frailest hero is {result.labels.fighter(frailest)}, dead at the end of {dead[frailest]} of runs.",
            f"For {result.labels.fighter(sturdiest)} it is {dead[sturdiest]}.",
        )


def _most_fighting(result: ResultReader) -> Iterator[Finding]:
    turns = {id: value for id in result.reached_places if (value := result.place_metric(id, "turns").value)}
    if len(set(turns.values())) > 1:
        place = max(turns, key=lambda id: turns[id])
        detail = f"A run that enters it spends {average(turns[place], 1)} turns there on average."
        yield Finding(f"The most fighting is in {result.place_names[place]}.", detail)

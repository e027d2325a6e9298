"""The verdict and the findings at the top of the page: what stands out in a result, in plain sentences.

Each kind of finding is a function that yields nothing when the runs do not show it. `findings` lists them in order.
Those on why runs fail are in `blame`.
"""

from collections.abc import Iterator

from pegasus.reporting import analysis, blame, pacing
from pegasus.reporting.reader import ResultReader
from pegasus.reporting.wording import Finding, average, name_list, rough_percent, route

_MAX_STEPS = 10  # a longer route does not fit in a sentence


def verdict(result: ResultReader) -> str:
    """The share of victories as a sentence in round numbers, such as 1 party in 10."""
    won, runs = result.summary.count("victory"), result.summary.runs
    if won in (0, runs):
        in_the_end = " in the end" if result.summary.value("retries") else ""
        return f"Every party wins{in_the_end}." if won else "No party wins."
    fewer, verb = (won, "wins") if won <= runs / 2 else (runs - won, "fails")
    if fewer / runs > 0.22:
        return f"About {round(10 * won / runs)} parties in 10 win."
    one_in = float(f"{runs / fewer:.2g}")
    return f"About 1 party in {one_in:,.0f} {verb}."


def findings(result: ResultReader) -> list[Finding]:
    finders = (
        _retries,
        blame.wipes,
        blame.lacking_items,
        blame.unfinished_runs,
        _what_goes_with_victory,
        _unreached_places,
        _unfound_loot,
        _unused_actions,
        _frailest_hero,
        _most_time if result.world.has_clock and result.sample_size else _most_fighting,
    )
    return [finding for find in finders for finding in find(result)]


def _retries(result: ResultReader) -> Iterator[Finding]:
    if retries := result.summary.value("retries"):
        headline = f"Parties are wiped out and try again {average(retries)} times in a mean run."
        yield Finding(headline, "" if result.summary.value("defeat") else "No wipe ends a run.")


def _what_goes_with_victory(result: ResultReader) -> Iterator[Finding]:
    """Names the one route or item that has the widest gap in victories."""
    if result.sample_size and 0 < result.summary.value("victory") < 1:
        gap, headline, detail = max([*_route_candidates(result), *_item_candidates(result)], default=(0, "", ""))
        if gap >= analysis.MIN_GAP:
            yield result.from_sample(headline, f"{detail} That is association, not cause.")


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
    ranked = sorted((id for id in survived if survived[id].value is not None), key=lambda id: survived[id].value or 0)
    if not ranked:  # every hero has always left by the end
        return
    frailest, sturdiest = ranked[0], ranked[-1]
    if (survived[frailest].high or 0) + analysis.MIN_GAP < (survived[sturdiest].low or 0):
        dead = {id: rough_percent(1 - (survived[id].value or 0)) for id in (frailest, sturdiest)}
        yield Finding(
            f"The frailest hero is {result.labels.fighter(frailest)}, dead at the end of {dead[frailest]} of runs.",
            f"For {result.labels.fighter(sturdiest)} it is {dead[sturdiest]}.",
        )


def _most_time(result: ResultReader) -> Iterator[Finding]:
    spent = pacing.time_by_place(result)
    if len(set(spent.values())) > 1:
        place, total = max(spent, key=lambda id: spent[id]), sum(spent.values())
        headline = f"{rough_percent(spent[place] / total)} of the time goes on {result.place_names[place]}."
        yield result.from_sample(
            headline, f"That is {average(spent[place], 1)} of a mean run's {average(total, 1)} minutes."
        )


def _most_fighting(result: ResultReader) -> Iterator[Finding]:
    turns = {id: value for id in result.reached_places if (value := result.place_metric(id, "turns").value)}
    if len(set(turns.values())) > 1:
        place = max(turns, key=lambda id: turns[id])
        detail = f"A run that enters it spends {average(turns[place], 1)} turns there on average."
        yield Finding(f"The most fighting is in {result.place_names[place]}.", detail)

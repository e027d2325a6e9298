"""The tables that the screen, the text reports and the page share.

A table is a list of rows of text, with its header first. `aligned` lays one out for a terminal or a text file.
"""

import math
from collections.abc import Iterator, Sequence

from pegasus.engine.layout.codes import OUTCOMES
from pegasus.reporting import analysis, danger, locks
from pegasus.reporting.alignment import Row as Row
from pegasus.reporting.alignment import aligned as aligned
from pegasus.reporting.reader import ResultReader
from pegasus.reporting.wording import NO_FIGURE, Labels, average, percent, route, share_interval, with_interval
from pegasus.results.summary import Summary
from pegasus.stats import UNKNOWN
from pegasus.world.model import Metric
from pegasus.world.names import keyword


def outcomes(summary: Summary) -> list[Row]:
    return [
        ("Outcome", "Runs", "Share", "95% interval"),
        *(
            (name, f"{summary.count(name):,}", percent(summary.value(name)), share_interval(summary.metrics[name]))
            for name in OUTCOMES
        ),
    ]


def places(result: ResultReader, ids: Sequence[str]) -> list[Row]:
    """A campaign's table also has each place's battles, and its danger per battle."""
    labels, is_campaign = result.labels, danger.is_campaign(result)

    def row(id: str) -> Row:
        reached, lethality, turns = (result.place_metric(id, name).value for name in ("reached", "lethality", "turns"))
        cells = [percent(reached), percent(result.failed_in(id)), percent(lethality)]
        if is_campaign:
            per_battle = danger.danger_per_battle(result).get(id, UNKNOWN)
            cells += [average(danger.battles(result).get(id), 1), percent(per_battle.value)]
        life, full = (_of_the_party(result, id, attribute) for attribute in ("life", "max_life"))
        is_known = turns is not None and math.isfinite(life) and math.isfinite(full)  # huge lives overflow in their sum
        party = f"{average(life, 1)} of {average(full, 1).removesuffix('.0')}" if is_known else NO_FIGURE
        return labels.places[id], *cells, average(turns, 1), party

    battles = ("Battles", "Danger") if is_campaign else ()
    return [("Place", "Reached", "Failed", "Lethality", *battles, "Turns", "Party life"), *map(row, ids)]


def _of_the_party(result: ResultReader, place: str, attribute: str) -> float:
    """Where heroes join or leave, each one's mean is over other runs, so those means do not add up."""
    summary, total = result.summary, f"place.{place}.party-{keyword(attribute)}"
    if total in summary.metrics:
        return summary.value(total)
    return sum(summary.value(f"place.{place}.{hero.id}.{attribute}") for hero in result.world.heroes)


def chief_places(result: ResultReader, most: int) -> tuple[list[str], str]:
    """The places to show when a table has room for only `most`, in the world's order, and what they have in common."""
    by_danger = danger.by_place(result) if danger.is_campaign(result) else {}

    def rank(id: str) -> tuple[float, ...]:
        ended, reached = (result.summary.value(f"place.{id}.{name}") for name in ("ended", "reached"))
        return by_danger[id].at_least if id in by_danger else 0, ended, reached

    chosen = set(sorted(result.place_ids, key=rank, reverse=True)[:most])
    words = "the most dangerous places" if by_danger else "the places where most runs end"
    return [id for id in result.place_ids if id in chosen], words


def heroes(labels: Labels, summary: Summary) -> list[Row]:
    def row(id: str) -> Row:
        means = (with_interval(summary.metrics[f"hero.{id}.{name}"]) for name in ("life", "dealt", "taken"))
        return labels.fighter(id), percent(summary.value(f"hero.{id}.survived")), *means

    header = ("Hero", "Survived", "Final life", "Damage dealt", "Damage taken")
    return [header, *(row(hero.id) for hero in labels.world.heroes)]


def items(result: ResultReader) -> list[Row]:
    """A world with locks gets a column for the runs in which each key opens one, whether or not it is spent."""
    openings, kept = locks.openings(result), locks.kept_keys(result.world)

    def row(id: str) -> Row:
        found, used = (result.summary.metrics[f"item.{id}.{name}"] for name in ("found", "used"))
        opens = [f"{percent(openings[id])} of runs" if id in openings else NO_FIGURE] if openings else []
        spent = "kept" if id in kept and not used.value else with_interval(used)
        return result.labels.items[id], with_interval(found), spent, *opens

    header = "Item", "Found per run", "Used per run", *(["Opens a lock in"] if openings else [])
    return [header, *map(row, result.labels.items)]


def actions(labels: Labels, summary: Summary) -> list[Row]:
    """A world with only the built-in strike gets just the header, since older results did not count the strike."""
    header = ("Action", "Used per run, by either side")
    if all(action.built_in for action in labels.world.actions.values()):
        return [header]
    rows = ((name, with_interval(summary.metrics[f"action.{id}.used"])) for id, name in labels.actions.items())
    return [header, *rows]


def own_metrics(labels: Labels, summary: Summary) -> list[Row]:
    def row(metric: Metric) -> Row:
        figure, is_share = summary.metrics[metric.id], metric.is_share and metric.quantile is None
        stat = "share" if is_share else "sd" if metric.is_deviation else "mean"
        stat = f"p{metric.quantile * 100:g}" if metric.quantile else stat
        where = "the end" if metric.at is None else labels.places[labels.world.places[metric.at].id]
        read_as = f"{stat} at {where}" + (f", {metric.condition.label}" if metric.condition else "")
        if figure.value is None:
            return metric.name, read_as, NO_FIGURE, NO_FIGURE
        if is_share:
            return metric.name, read_as, percent(figure.value), share_interval(figure)
        known = (figure.low, figure.high) != (None, None)
        interval = f"{average(figure.low)} to {average(figure.high)}" if known else NO_FIGURE
        return metric.name, read_as, average(figure.value), interval

    return [("Metric", "Read as", "Value", "95% interval"), *map(row, labels.world.metrics.values())]


def routes(summary: Summary, how_many: int, longest: int) -> Iterator[str]:
    """The commonest routes, as finished lines rather than rows. If no route was taken twice, one stands for all."""
    common = analysis.repeated_routes(summary)[:how_many]
    yield "Commonest routes" if common else "No route was taken twice. Run 1 went"
    for taken in common or summary.routes[:1]:
        share = f"{percent(taken.runs / summary.runs):>7}" if common else ""
        yield f"{share}  {route(taken, longest)}"

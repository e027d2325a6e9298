"""The tables that the screen and the text reports share.

Where a world's locks are, and where their keys lie.
"""

import sys
from collections.abc import Container, Iterable, Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from pegasus.engine.layout.codes import OUTCOMES
from pegasus.reporting.escaping import printable
from pegasus.reporting.wording import UNSEEN, Labels, average, percent, route, share_interval, with_interval
from pegasus.results.summary import Summary
from pegasus.world.formula.tree import Number
from pegasus.world.model import Give, Metric, Place, World

Row = Sequence[str]


def aligned(rows: Sequence[Row], names: Container[int] = (0,), widest: int = sys.maxsize) -> Iterator[str]:
    """Figures go to the right. The columns of `names` go to the left, by the width that they take on a terminal."""
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(
            _fitted(cell, min(width, widest)) if column in names else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()


def _fitted(name: str, width: int) -> str:
    return set_cell_size(name, width - 3) + "..." if cell_len(name) > width else set_cell_size(name, width)


def outcomes(summary: Summary) -> list[Row]:
    return [
        ("Outcome", "Runs", "Share", "95% interval"),
        *(
            (name, f"{summary.count(name):,}", percent(summary.value(name)), share_interval(summary.metrics[name]))
            for name in OUTCOMES
        ),
    ]


def places(labels: Labels, summary: Summary, ids: Sequence[str]) -> list[Row]:
    def row(id: str) -> Row:
        shares = [percent(summary.metrics[f"place.{id}.{name}"].value) for name in ("reached", "ended", "lethality")]
        turns = summary.metrics[f"place.{id}.turns"].value
        life, full = (
            sum(summary.value(f"place.{id}.{hero.id}.{attribute}") for hero in labels.world.heroes)
            for attribute in ("life", "max_life")
        )
        party = UNSEEN if turns is None else f"{average(life, 1)} of {average(full, 1).removesuffix('.0')}"
        return labels.places[id], *shares, average(turns, 1), party

    return [("Place", "Reached", "Ended", "Lethality", "Turns", "Party life"), *map(row, ids)]


def heroes(labels: Labels, summary: Summary) -> list[Row]:
    def row(id: str) -> Row:
        means = (with_interval(summary.metrics[f"hero.{id}.{name}"]) for name in ("life", "dealt", "taken"))
        return labels.fighter(id), percent(summary.value(f"hero.{id}.survived")), *means

    header = ("Hero", "Survived", "Final life", "Damage dealt", "Damage taken")
    return [header, *(row(hero.id) for hero in labels.world.heroes)]


def items(labels: Labels, summary: Summary) -> list[Row]:
    def row(id: str) -> Row:
        return labels.items[id], *(with_interval(summary.metrics[f"item.{id}.{name}"]) for name in ("found", "used"))

    return [("Item", "Found per run", "Used per run"), *map(row, labels.items)]


def actions(labels: Labels, summary: Summary) -> list[Row]:
    """No rows for a world with only the built-in strike, which older results did not count."""
    own = not all(action.built_in for action in labels.world.actions.values())
    rows = ((name, with_interval(summary.metrics[f"action.{id}.used"])) for id, name in labels.actions.items() if own)
    return [("Action", "Used per run, by either side"), *rows]


def own_metrics(labels: Labels, summary: Summary) -> list[Row]:
    def row(metric: Metric) -> Row:
        figure, is_share = summary.metrics[metric.id], metric.is_share and metric.quantile is None
        stat = "share" if is_share else "mean" if metric.quantile is None else f"p{metric.quantile * 100:g}"
        where = "the end" if metric.at is None else labels.places[labels.world.places[metric.at].id]
        what = f"{stat} at {where}" + (f", {metric.condition.label}" if metric.condition else "")
        if figure.value is None:
            return metric.name, what, UNSEEN, UNSEEN
        if is_share:
            return metric.name, what, percent(figure.value), share_interval(figure)
        known = (figure.low, figure.high) != (None, None)
        interval = f"{average(figure.low)} to {average(figure.high)}" if known else UNSEEN
        return metric.name, what, average(figure.value), interval

    return [("Metric", "Read as", "Value", "95% interval"), *map(row, labels.world.metrics.values())]


def routes(summary: Summary, how_many: int, longest: int) -> Iterator[str]:
    yield "Commonest routes"
    for taken in summary.routes[:how_many]:
        yield f"{percent(taken.runs / summary.runs):>7}  {route(taken.places, longest)}"


class Locks:
    """Each holds the names of the items, by the id of a place or by the ids of an exit's two ends."""

    def __init__(self, world: World) -> None:
        def names(items: Iterable[str]) -> str:
            return ", ".join(world.items[item].name for item in dict.fromkeys(items))

        places = world.places.values()
        on_places = {place.id: place.lock for place in places if place.lock}
        on_exits = {
            (place.id, world.places[way.to].id): way.lock for place in places for way in place.exits if way.lock
        }
        wanted = {item for lock in (*on_places.values(), *on_exits.values()) for item in lock.items}
        held = {place.id: names(item for item in items_in(world, place) if item in wanted) for place in places}
        self.places = {id: names(lock.items) for id, lock in on_places.items()}
        self.exits = {ends: names(lock.items) for ends, lock in on_exits.items()}
        self.conditional = {
            (place.id, world.places[way.to].id) for place in places for way in place.exits if way.condition is not None
        }
        self.keys = {id: items for id, items in held.items() if items}

    def note(self, place: str) -> str:
        verbs = (("needs", self.places), ("has", self.keys))
        return "; ".join(f"{verb} {names[place]}" for verb, names in verbs if place in names)


def items_in(world: World, place: Place) -> list[str]:
    """All that the party may come by there."""
    foes = (world.characters[member.ref] for group in place.foes for member in group.members)
    effects = (effect for trigger in place.triggers for effect in trigger.effects)
    return [
        *(loot.ref for loot in (*place.loot, *(drop for foe in foes for drop in foe.drops))),
        *(offer.item for offer in place.offers),
        *(effect.item for effect in effects if isinstance(effect, Give) and not _takes(effect)),
    ]


def _takes(give: Give) -> bool:
    return isinstance(give.count.term, Number) and give.count.term.value < 0

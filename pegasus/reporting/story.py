"""One run in words: in brief, or blow by blow."""

from collections.abc import Iterable, Iterator
from typing import Any

from pegasus.reporting.rows import Cursor
from pegasus.reporting.wording import Labels, average, number, plural, tallied

_LIVES = ("life", "max_life")
_ENDINGS = {
    "victory": "The party has reached a goal.",
    "defeat": "Every hero is dead.",
    "stuck": "The party is stuck: its movement strategy offers no step.",
    "stalemate": "The battle is still undecided.",
    "lost": "The party is lost: it has made max-moves moves without reaching a goal.",
}


def brief(labels: Labels, run: Any, visits: Cursor, finds: Cursor) -> Iterator[str]:
    route, found = [], []
    yield f"Run {run.run}"
    for visit in visits.take(run.run):
        here = [(labels.items[find.item], int(find.amount)) for find in finds.take(run.run, visit.visit)]
        battle = f"battle of {plural(visit.turns, 'turn')}" if visit.battle else "no battle"
        yield f"  {labels.places[visit.place]}: {battle}" + (f"; found {tallied(here)}" if here else "")
        route.append(visit.place)
        found += here
    yield from _totals(labels, run, route, found)


def _totals(labels: Labels, run: Any, route: list[str], found: list[tuple[str, int]]) -> Iterator[str]:
    yield f"  Outcome: {run.outcome}, in {labels.places[run.ended_at]}"
    yield f"  Places visited: {run.places:,}, in the order {' > '.join(route)}"
    yield f"  Items found: {tallied(found) or 'none'}"
    yield f"  Turns: {run.turns:,}, or {average(run.turns / run.places)} per place"


def detailed(labels: Labels, ordinal: int, run: Any | None, events: Iterable[Any], heroes: Cursor) -> Iterator[str]:
    """`run` is `None` when an error cut the run short."""
    route, found, turns = [], [], None
    yield f"Run {ordinal}"
    for event in events:
        if turns is not None and event.event in ("won", "end"):
            yield f"    The battle {'is won' if event.event == 'won' else 'ends'} after {plural(turns, 'turn')}."
            yield from (f"      {_condition(labels, hero)}" for hero in heroes.take(ordinal, event.visit))
            turns = None
        if event.event == "enter":
            route.append(event.place)
            yield f"  {labels.places[event.place]}"
        elif event.event == "battle":
            turns = 0
            yield "    The battle begins."
        elif event.event == "end" and run:
            yield f"    {_ENDINGS[run.outcome]}"
        elif event.turn:
            yield f"    {event.turn if event.turn != turns else '':>5}  {sentence(labels, event)}"
            turns = event.turn
        elif event.event != "won":
            yield f"{'    ' if event.place else '  '}{sentence(labels, event)}"
        if event.event == "find":
            found.append((labels.items[event.item], int(event.amount)))
    if run:
        yield from _totals(labels, run, route, found)


def _condition(labels: Labels, hero: Any) -> str:
    others = [f"{name} {number(getattr(hero, name))}" for name in labels.world.attributes if name not in _LIVES]
    life = f"life {number(hero.life)} of {number(hero.max_life)}" if hero.life else "dead"
    return f"{labels.fighter(hero.hero)}: {', '.join([life, *others])}"


def sentence(labels: Labels, event: Any) -> str:
    actor, target = (labels.fighter(id) if id else "" for id in (event.actor, event.target))
    item = labels.items.get(event.item, "")
    amount, value = (number(figure) if figure is not None else "" for figure in (event.amount, event.value))
    match event.event:
        case "join":
            return f"{target} {'joins the party' if event.target in labels.heroes else 'appears'} with {value} life."
        case "roll":
            return f"{target} has {event.attribute} {value}."
        case "carry":
            return f"{actor} brings {tallied([(item, int(event.amount))])}."
        case "use":
            return f"{actor} uses {item}."
        case "damage":
            return f"{actor} strikes {target} for {amount}: {value} life left."
        case "heal":
            return f"{target} regains {amount} life: now {value}."
        case "change":
            return f"{target} {_moves(event)}: now {value}."
        case "expire":
            return f"{item} wears off and {target} {_moves(event)}: now {value}."
        case "wait":
            return f"{actor} does nothing."
        case "death":
            return f"{target} dies."
        case "find":
            return f"The party finds {tallied([(item, int(event.amount))])}."
        case "unlock":
            return f"{item} opens the way to {labels.places[event.to]}{' and is spent' if event.amount else ''}."
    raise ValueError(f"no words for the event '{event.event}'")


def _moves(event: Any) -> str:
    return f"{'loses' if event.amount < 0 else 'gains'} {number(abs(event.amount))} {event.attribute}"

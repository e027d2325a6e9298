"""Events in words.

What kept a stuck or lost run from its goal, worked out from its events.

One run in words: in brief, or blow by blow.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import Any

from pegasus.reporting.stored import Cursor
from pegasus.reporting.wording import Labels, average, number, plural, tallied
from pegasus.world.model import STRIKE, Exit, Lock
from pegasus.world.names import key
from pegasus.world.schema import EVENTS

_HEADINGS = ("enter", "battle", "won", "end")
_DEEDS = ("act", "use")
_GIVEN = ("find", "lose")


def told(labels: Labels, events: Iterable[Any]) -> Iterator[tuple[Any, str]]:
    """Each event with its sentence, if it has one. A deed or a purchase is told with what follows from it."""
    waiting: list[Any] = []
    for event in chain(_worth_telling(labels, events), [None]):
        if waiting and event and event.event == "pay":
            waiting.append(event)
            continue
        bought = bool(waiting) and waiting[0].event == "buy"
        if waiting:
            yield from _purchase(labels, *waiting) if bought else _deed(labels, event, *waiting)
            waiting = []
        if event and event.event in (*_DEEDS, "buy"):
            waiting.append(event)
        elif event:
            silent = event.event in _HEADINGS or (bought and event.event == "find")
            yield event, "" if silent else _sentence(labels, event)


def _worth_telling(labels: Labels, events: Iterable[Any]) -> Iterator[Any]:
    """Not a heal of 0, nor what wears off a dead foe."""
    fallen = set()
    for event in events:
        if event.event == "death" and event.target not in labels.heroes:
            fallen.add(event.target)
        elif event.event in ("join", "revive"):
            fallen.discard(event.target)
        idle = event.event == "heal" and not event.amount
        if not idle and not (event.event in ("lapse", "expire") and event.target in fallen):
            yield event


def _purchase(labels: Labels, buy: Any, *payments: Any) -> Iterator[tuple[Any, str]]:
    words = _sentence(labels, buy)
    shared = payments and payments[0].attribute in labels.world.shared
    yield buy, f"{words[:-1]}: {number(payments[0].value)} left." if shared else words
    yield from ((paid, "" if shared else _sentence(labels, paid)) for paid in payments)


def _deed(labels: Labels, following: Any, deed: Any, *payments: Any) -> Iterator[tuple[Any, str]]:
    words = _sentence(labels, deed)
    yield deed, words if following and _comes_of(following, deed) else f"{words[:-1]}, to no effect."
    yield from ((paid, _sentence(labels, paid)) for paid in payments)


def _comes_of(event: Any, deed: Any) -> bool:
    if event.turn != deed.turn or event.event in (*_DEEDS, *_HEADINGS):
        return False
    return event.event in _GIVEN or bool(
        event.item == deed.item if deed.event == "use" else event.action == deed.action
    )


def _sentence(labels: Labels, event: Any) -> str:
    """What a trigger does begins with its name, or else with the status or item that holds it, or its event."""
    trigger = getattr(event, "trigger", None)  # the first results have no such column
    if trigger is None:
        return _happening(labels, event)
    status = None if event.event in ("apply", "cure", "lapse") else labels.statuses.get(event.status)
    item = None if event.event in _GIVEN else labels.items.get(event.item)
    cause = (status or item or trigger) if trigger in EVENTS else trigger
    return f"[{cause}] {_happening(labels, event, triggered=True)}"


def _happening(labels: Labels, event: Any, triggered: bool = False) -> str:
    actor, target = (labels.fighter(id) if id else "" for id in (event.actor, event.target))
    item, action = labels.items.get(event.item, ""), labels.actions.get(event.action, "")
    status = labels.statuses.get(getattr(event, "status", ""), "")
    amount, value = (number(figure) if figure is not None else "" for figure in (event.amount, event.value))
    attribute = labels.attributes.get(event.attribute, "")
    on = f" on {target}" if target and target != actor else ""
    match event.event:
        case "join":
            return f"{target} {'joins the party' if event.target in labels.heroes else 'appears'} with {value} life."
        case "roll":
            return f"{target} has {attribute} {value}."
        case "carry":
            return f"{actor} brings {tallied([(item, int(event.amount))])}."
        case "use":
            return f"{actor or 'The party'} uses {item}{on}."
        case "act":
            return f"{actor} attacks {target}." if action == STRIKE and on else f"{actor} uses {action}{on}."
        case "damage" if not triggered and event.action and labels.world.actions[STRIKE].built_in and action == STRIKE:
            return f"{actor} strikes {target} for {amount}: {value} life left."
        case "damage":
            return f"{target} takes {amount} damage{f' from {actor}' * (triggered and bool(on))}: {value} life left."
        case "heal":
            return f"{target} regains {amount} life: now {value}."
        case "revive":
            return f"{target} is revived with {value} life."
        case "pay":
            return f"{_owner(labels, event)} pays {number(-event.amount)} {attribute}: {value} left."
        case "expire" if not status and not (item and labels.world.items[key(event.item)].slot):
            return f"{item or action or 'A change'} wears off and {target} {_moves(event, attribute)}: now {value}."
        case "change" | "expire":
            return f"{_owner(labels, event)} {_moves(event, attribute)}: now {value}."
        case "apply":
            return f"{target} gains the status {status}{' for ' + plural(int(event.amount), 'turn') if amount else ''}."
        case "cure":
            return f"{target} is cured of {status}."
        case "lapse":
            return f"{target} loses the status {status}."
        case "wear":
            return f"{actor} puts on {item}."
        case "remove":
            return f"{actor} takes off {item}."
        case "wait":
            return f"{actor} does nothing."
        case "skip":
            return f"{actor} loses the turn."
        case "death":
            return f"{target} dies."
        case "find":
            return f"The party {'gets' if triggered or action else 'finds'} {tallied([(item, int(event.amount))])}."
        case "lose":
            return f"The party loses {tallied([(item, int(event.amount))])}."
        case "buy":
            return f"The party buys {item} for {amount} {labels.attributes[str(labels.world.settings.currency)]}."
        case "unlock":
            return f"{item} opens the way to {labels.places[event.to]}{' and is spent' if event.amount else ''}."
        case "go":
            return f"The party leaves for {labels.places[event.to]}."
        case "wipe":
            return "The party is wiped out."
        case "retry":
            return "The run goes on."
    raise ValueError(f"no words for the event '{event.event}'")


def _owner(labels: Labels, event: Any) -> str:
    shared = event.attribute in labels.world.shared and event.target in labels.heroes
    return "The party" if shared else labels.fighter(event.target)


def _moves(event: Any, attribute: str) -> str:
    return f"{'loses' if event.amount < 0 else 'gains'} {number(abs(event.amount))} {attribute}"


_SHOWN = 8


class Obstacles:
    """Follows a run's events, to know at its end what the party holds and which locks it has paid."""

    def __init__(self, labels: Labels) -> None:
        self._labels, self._world = labels, labels.world
        self._held: Counter[str] = Counter()
        self._spent: set[tuple[str, str]] = set()  # a key, and the place that it opened the way to
        self._entered: set[str] = set()

    def follow(self, event: Any) -> None:
        if event.event == "enter":
            self._entered.add(key(event.place))
        elif event.event in ("carry", "find"):
            self._held[key(event.item)] += int(event.amount)
        elif event.event in ("lose", "unlock") and event.amount:
            self._held -= Counter({key(event.item): int(event.amount)})
            if event.event == "unlock":
                self._spent.add((key(event.item), key(event.to)))
        elif event.event == "use" and (not event.actor or event.actor in self._labels.heroes):
            self._held[key(event.item)] -= not self._world.items[key(event.item)].slot

    def sentences(self, ended_at: str, stuck: bool) -> Iterator[str]:
        """The shut exits around the places that the party could still walk to, the nearest first."""
        here = key(ended_at)
        within, shut = self._within_reach(here)
        cut_off = self._world.goals.isdisjoint(within)
        ways = [(place, exit) for place, exit in shut if cut_off and exit.to not in within]
        if stuck:  # The events do not say how an `if` came out, so any of these may be what stopped it.
            ways = [(here, exit) for exit in self._world.places[here].exits if exit.condition] + ways
        told = list(dict.fromkeys(self._sentence(place, exit) for place, exit in ways))
        yield from told[:_SHOWN]
        if len(told) > _SHOWN:
            yield f"And {len(told) - _SHOWN:,} more."
        if cut_off and all(exit.to in within for _, exit in shut):
            yield f"No way leads from {self._name(here)} to a goal."

    def _within_reach(self, here: str) -> tuple[set[str], list[tuple[str, Exit]]]:
        """An `if` counts as shut where the party never got to the place beyond it."""
        within, queue, shut = {here}, [here], []
        for place in queue:
            for exit in self._world.places[place].exits:
                if self._lacking(place, exit) or (exit.condition and exit.to not in self._entered):
                    shut.append((place, exit))
                elif exit.to not in within:
                    within.add(exit.to)
                    queue.append(exit.to)
        return within, shut

    def _lacking(self, place: str, exit: Exit) -> Counter[str]:
        """The exit's lock is paid first, and that of the place beyond from what remains."""
        first = self._keys(exit.lock, exit.to, *[place] * (exit.to in self._entered))
        second = self._keys(self._world.places[exit.to].lock, exit.to)
        needed = first + second if exit.lock and exit.lock.consumes else first | second
        return Counter({item: count - self._held[item] for item, count in needed.items() if count > self._held[item]})

    def _keys(self, lock: Lock | None, *sides: str) -> Counter[str]:
        """None for a lock that may have been paid, on the way to one of these places."""
        if lock is None or (lock.consumes and any((lock.items[0], side) in self._spent for side in sides)):
            return Counter()
        return Counter(lock.items)

    def _sentence(self, place: str, exit: Exit) -> str:
        way = f"The way from {self._name(place)} to {self._name(exit.to)}"
        lacking = self._lacking(place, exit)
        if exit.condition and not lacking:
            return f"{way} depends on {exit.condition.label}."
        keys = tallied((self._world.items[item].name, count) for item, count in lacking.items())
        return f"{way} is locked: the party lacks {keys}."

    def _name(self, place: str) -> str:
        return self._labels.places[self._world.places[place].id]


_AFTER_BATTLE = ("won", "end", "enter")
_BATTLE_ENDINGS = {"won": "is won", "defeat": "is lost", "stalemate": "is given up", None: "ends"}
_LIVES = ("life", "max_life")
_IDLE_VISITS, _ROUTE = 12, 60  # the most that are told in full
_ENDINGS = {
    "victory": "The party has reached a goal.",
    "defeat": "Every hero is dead.",
    "stuck": "The party is stuck: its movement strategy offers no step.",
    "stalemate": "The battle is still undecided.",
    "lost": "The party is lost: it has made {moves} (max-moves) without reaching a goal.",
}


class _Idle(str):
    """A visit's line that tells of nothing but the place."""


def _abridged(lines: Iterable[str]) -> Iterator[str]:
    """A lost party walks through a thousand empty places."""
    for idle, group in groupby(lines, lambda line: isinstance(line, _Idle)):
        yield from (_shortened if idle else iter)(group)


def _shortened(visits: Iterable[str]) -> list[str]:
    walk = list(visits)
    return walk if len(walk) <= _IDLE_VISITS else [*walk[:4], f"  ... {len(walk) - 8:,} more visits ...", *walk[-4:]]


def brief(labels: Labels, run: Any, visits: Cursor, finds: Cursor) -> Iterator[str]:
    lines = _brief(labels, run, visits, finds)
    return _abridged(lines) if run.places > _IDLE_VISITS else lines


def detailed(labels: Labels, ordinal: int, run: Any | None, events: Iterable[Any], heroes: Cursor) -> Iterator[str]:
    """`run` is `None` when an error cut the run short."""
    return _abridged(_detailed(labels, ordinal, run, events, heroes))


def _brief(labels: Labels, run: Any, visits: Cursor, finds: Cursor) -> Iterator[str]:
    route, found = [], []
    yield f"Run {run.run}"
    for visit in visits.take(run.run):
        here = [(labels.items[find.item], int(find.amount)) for find in finds.take(run.run, visit.visit)]
        battle = f"battle of {plural(visit.turns, 'turn')}" if visit.battle else "no battle"
        line = f"  {labels.places[visit.place]}: {battle}" + (f"; found {tallied(here)}" if here else "")
        yield line if visit.battle or here else _Idle(line)
        route.append(visit.place)
        found += here
    yield from _totals(labels, run, route, found)


def _totals(labels: Labels, run: Any, route: list[str], found: list[tuple[str, int]]) -> Iterator[str]:
    yield f"  Outcome: {run.outcome}, in {labels.places[run.ended_at]}"
    order = route if len(route) <= _ROUTE else [*route[:10], "...", *route[-3:]]
    yield f"  Places visited: {run.places:,}, in the order {' > '.join(order)}"
    yield f"  Items found: {tallied(found) or 'none'}"
    yield f"  Turns: {run.turns:,}, or {average(run.turns / run.places)} per place"


def _detailed(labels: Labels, ordinal: int, run: Any | None, events: Iterable[Any], heroes: Cursor) -> Iterator[str]:
    route, found, turns, fought = [], [], None, None
    party, obstacles = _Party(labels), Obstacles(labels)
    yield f"Run {ordinal}"
    for event, words in told(labels, events):
        if turns is not None and event.event in _AFTER_BATTLE:
            ending = (run and run.outcome) if event.event == "end" else event.event
            yield f"    The battle {_BATTLE_ENDINGS.get(ending, 'is left unwon')} after {plural(turns, 'turn')}."
            turns, fought = None, event.visit - (event.event == "enter")
        if fought is not None and not _closes_battle(event):
            yield from (f"      {line}" for line in party.conditions(list(heroes.take(ordinal, fought))))
            fought = None
        party.follow(event)
        obstacles.follow(event)
        if event.event == "enter":
            route.append(event.place)
            yield _Idle(f"  {labels.places[event.place]}")
        elif event.event == "battle":
            turns = 0
            yield "    The battle begins."
        elif event.event == "end" and run:
            yield f"    {_ENDINGS[run.outcome].format(moves=plural(run.places - 1, 'move'))}"
            if run.outcome in ("stuck", "lost"):
                yield from (f"      {line}" for line in obstacles.sentences(run.ended_at, run.outcome == "stuck"))
        elif words and event.turn:
            yield f"    {event.turn if event.turn != turns else '':>5}  {words}"
            turns = event.turn
        elif words:
            yield f"{'    ' if event.place else '  '}{words}"
        if event.event == "find":
            found.append((labels.items[event.item], int(event.amount)))
    if run:
        yield from _totals(labels, run, route, found)


def _closes_battle(event: Any) -> bool:
    """The heroes' condition waits for what `battle-won` does, and for statuses to end."""
    return event.event == "won" or any(getattr(event, cause, None) for cause in ("trigger", "status"))


class _Party:
    """The heroes as the log has left them. Their stored rows can be older: from before a revival or a rest."""

    def __init__(self, labels: Labels) -> None:
        self._labels, self._world = labels, labels.world
        self._own: dict[str, dict[str, float]] = {hero: {} for hero in labels.heroes}
        self._shared: dict[str, float] = {}

    def follow(self, event: Any) -> None:
        if event.attribute and event.target in self._own and event.event not in ("join", "roll"):
            values = self._shared if event.attribute in self._world.shared else self._own[event.target]
            values[event.attribute] = event.value

    def conditions(self, heroes: list[Any]) -> Iterator[str]:
        """A live attribute is left out, as is one that is written as 0 and has never moved."""
        world = self._world
        rows = [dict(zip(world.attributes, hero[-len(world.attributes) :], strict=True)) for hero in heroes]
        for hero, stored, member in zip(heroes, rows, world.heroes, strict=False):
            moved = self._own[hero.hero]
            row = stored | moved
            zeros = {name for name, value in world.characters[member.character].values if value.constant == 0}
            unshown = {*_LIVES, *world.live, *world.shared, *(zeros - moved.keys())}
            life = f"life {number(row['life'])}" + f" of {number(row['max_life'])}" * (row["life"] <= row["max_life"])
            others = self._listed({name: value for name, value in row.items() if name not in unshown})
            yield f"{self._labels.fighter(hero.hero)}: {', '.join([life if row['life'] else 'dead', *others])}"
        if rows and (shared := {name: value for name, value in rows[0].items() if name in world.shared}):
            yield f"The party: {', '.join(self._listed(shared | self._shared))}"

    def _listed(self, values: dict[str, float]) -> list[str]:
        return [f"{self._labels.attributes[name]} {number(value)}" for name, value in values.items()]

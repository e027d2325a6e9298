"""A run's log: `brief` has a line for each visit, and `detailed` a sentence for each event.

Runs, visits, heroes and events are rows of the stored tables, whose columns docs/results.md describes. To give a new
kind of event its sentence, add a case to `_describe`.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, pairwise
from typing import Any

from pegasus.reporting.obstacles import Obstacles
from pegasus.reporting.reader import RowCursor
from pegasus.reporting.wording import Labels, average, collapsed, item_list, number, plural
from pegasus.world.model import STRIKE
from pegasus.world.names import key
from pegasus.world.schema import EVENTS

_MAX_QUIET_VISITS = 12  # a longer stretch of visits in which nothing happens is cut in the middle
_MAX_STEPS, _LONG_ROUTE_STEPS = 60, 16  # a longer route is collapsed, to that many steps

_LANDMARKS = ("enter", "battle", "round", "won", "end")  # these shape the log, and `_detailed_lines` words them itself
_AFTER_VISIT = ("end", "enter", "restore")
_AFTER_BATTLE = ("won", *_AFTER_VISIT)
_DEEDS = ("act", "use")  # a deed is taking an action or using an item
_TRANSFERS = ("find", "lose")  # in these events, `item` is what changes hands and not the cause
_COMINGS_AND_GOINGS = ("join", "leave", "return")
_NEVER_QUIET = ("death", "revive", "go", *_COMINGS_AND_GOINGS)  # without these, the rest would make no sense
_BATTLE_ENDINGS = {"won": "is won", "defeat": "is lost", "stalemate": "is given up", "restore": "ends", None: "ends"}
_ENDINGS = {
    "victory": "The party has reached a goal.",
    "defeat": "Every hero is dead{or_left}.",
    "stuck": "The party is stuck: its movement strategy offers no step.",
    "stalemate": "The battle is still undecided.",
    "lost": "The party is lost: it has made {moves} (max-moves) without reaching a goal.",
}


def brief(labels: Labels, run: Any, visits: RowCursor, finds: RowCursor) -> Iterator[str]:
    """The lines of a run's brief log. `finds` holds only `find` events."""
    lines = _brief_lines(labels, run, visits, finds)
    return _abridge(lines) if run.places > _MAX_QUIET_VISITS else lines


def detailed(
    labels: Labels, ordinal: int, run: Any | None, events: Iterable[Any], heroes: RowCursor, abridged: bool = True
) -> Iterator[str]:
    """The lines of the detailed log of run number `ordinal`. Its row, `run`, is `None` if an error cut it short."""
    lines = _detailed_lines(labels, ordinal, run, events, heroes)
    return _abridge(lines) if abridged else lines


class _QuietVisit(str):
    """A line that tells of no more than a visit's place, so that `_abridge` may leave it out."""


def _abridge(lines: Iterable[str]) -> Iterator[str]:
    """Cuts the middle out of each long stretch of quiet visits, since a lost party may make a thousand of them."""
    for quiet, group in groupby(lines, lambda line: isinstance(line, _QuietVisit)):
        if not quiet:
            yield from group
        elif len(visits := list(group)) <= _MAX_QUIET_VISITS:
            yield from visits
        else:
            yield from (*visits[:4], f"  ... {len(visits) - 8:,} more visits ...", *visits[-4:])


def _brief_lines(labels: Labels, run: Any, visits: RowCursor, finds: RowCursor) -> Iterator[str]:
    route, found = [], []
    yield f"Run {run.run}"
    for visit in visits.take(run.run):
        here = [(labels.items[find.item], int(find.amount)) for find in finds.take(run.run, visit.visit)]
        fought = "encounters" if visit.place in labels.walks else "battle"
        battle = f"{fought} of {plural(visit.turns, 'turn')}" if visit.battle else "no battle"
        line = f"  {labels.places[visit.place]}: {battle}" + (f"; found {item_list(here)}" if here else "")
        yield line if visit.battle or here else _QuietVisit(line)
        route.append(visit.place)
        found += here
    yield from _totals(labels, run, route, found)


def _detailed_lines(
    labels: Labels, ordinal: int, run: Any | None, events: Iterable[Any], heroes: RowCursor
) -> Iterator[str]:
    route, found = [], []
    turns = None  # the turns so far, while a battle is going on
    in_rounds = False  # whether that battle's first round has been told of
    battle_visit = None  # the visit whose battle has ended, until the heroes' condition after it has been shown
    is_walk = False  # whether that visit has `every`, so that only its end has a record of the heroes
    party, obstacles = _PartyCondition(labels), Obstacles(labels)
    yield f"Run {ordinal}"
    for event, words in _narrate(labels, events):
        if turns is not None and event.event in _AFTER_BATTLE:
            ending = (run and run.outcome) if event.event == "end" else event.event
            yield f"    The battle {_BATTLE_ENDINGS.get(ending, 'is left unwon')} after {plural(turns, 'turn')}."
            turns = None
            battle_visit = event.visit - 1 if event.event == "enter" else event.visit
            is_walk = route[-1] in labels.walks
        if battle_visit is not None and (event.event in _AFTER_VISIT if is_walk else not _is_aftermath(event)):
            yield from (f"      {line}" for line in party.lines(list(heroes.take(ordinal, battle_visit))))
            battle_visit = None
        party.follow(event)
        obstacles.follow(event)
        words = "" if _is_bookkeeping(event) else words
        if event.event == "enter":
            route.append(event.place)
            yield _QuietVisit(f"  {labels.places[event.place]}")
        elif event.event == "battle":
            turns, in_rounds = 0, False
            yield "    The battle begins."
        elif event.event == "round":
            in_rounds = True
            yield f"    Round {int(event.amount):,}"
        elif event.event == "end" and run:
            moves, or_left = plural(run.places - 1, "move"), " or has left" * bool(party.leavers)
            yield f"    {_ENDINGS[run.outcome].format(moves=moves, or_left=or_left)}"
            if run.outcome in ("stuck", "lost"):
                yield from (f"      {line}" for line in obstacles.sentences(run.ended_at, run.outcome == "stuck"))
        elif words and event.turn:
            yield f"    {event.turn if event.turn != turns else '':>5}  {words}"
            turns = event.turn
        elif words and in_rounds and turns is not None:
            yield f"{'':11}{words}"
        elif words:
            yield f"{'    ' if event.place else '  '}{words}"
        if event.event == "find":
            found.append((labels.items[event.item], int(event.amount)))
    if run:
        yield from _totals(labels, run, route, found)


def _is_bookkeeping(event: Any) -> bool:
    """Whether the event is `quiet`. Older results have no such column."""
    return getattr(event, "quiet", False) and event.event not in _NEVER_QUIET


def _is_aftermath(event: Any) -> bool:
    """Whether the event is the win, or a trigger or status at work. The heroes' condition is shown after these."""
    return event.event == "won" or any(getattr(event, cause, None) for cause in ("trigger", "status"))


def _totals(labels: Labels, run: Any, route: list[str], found: list[tuple[str, int]]) -> Iterator[str]:
    yield f"  Outcome: {run.outcome}, in {labels.places[run.ended_at]}"
    order = " > ".join(route) if len(route) <= _MAX_STEPS else collapsed(route, _LONG_ROUTE_STEPS)
    yield f"  Places visited: {run.places:,}, in the order {order}"
    yield f"  Items found: {item_list(found) or 'none'}"
    yield f"  Turns: {run.turns:,}, or {average(run.turns / run.places)} per place"
    if labels.world.has_clock:
        yield f"  Minutes: {average(run.minutes)}"


def _narrate(labels: Labels, events: Iterable[Any]) -> Iterator[tuple[Any, str]]:
    """Yields each event with its sentence, which is empty if the event needs none.

    A deed or a purchase waits for its payments and for the event after them, since its wording depends on those.
    """
    waiting: list[Any] = []
    for event in chain(_with_offers_joined(labels, _worth_telling(labels, events)), [None]):
        if waiting and event and event.event == "pay":
            waiting.append(event)
            continue
        bought = bool(waiting) and waiting[0].event == "buy"
        if waiting:
            yield from _narrate_purchase(labels, *waiting) if bought else _narrate_deed(labels, event, *waiting)
            waiting = []
        if event and event.event in (*_DEEDS, "buy"):
            waiting.append(event)
        elif event:
            silent = event.event in _LANDMARKS or (bought and event.event == "find")
            yield event, "" if silent else _sentence(labels, event)


def _worth_telling(labels: Labels, events: Iterable[Any]) -> Iterator[Any]:
    """Leaves out a heal of 0, whatever wears off a foe that has died or left, and all but the last stack to lapse."""
    dead_foes = set()
    pairs: Iterator[tuple[Any, Any]] = pairwise(chain(events, [None]))
    for event, following in pairs:
        if event.event in ("death", "leave") and event.target not in labels.hero_ids:
            dead_foes.add(event.target)
        elif event.event in ("join", "revive"):
            dead_foes.discard(event.target)
        heals_nothing = event.event == "heal" and not event.amount
        wears_off_the_dead = event.event in ("lapse", "expire") and event.target in dead_foes
        if not (heals_nothing or wears_off_the_dead or _lapse_together(event, following)):
            yield event


def _lapse_together(event: Any, following: Any) -> bool:
    is_pair = event.event == "lapse" and following and following.event == "lapse"
    return bool(is_pair and (event.target, event.status) == (following.target, following.status))


def _with_offers_joined(labels: Labels, events: Iterable[Any]) -> Iterator[Any]:
    """Makes one event of all that a `<choose>` offers, with their names as its `option`."""
    for is_offer, group in groupby(events, lambda event: event.event == "offer"):
        if is_offer:
            offers = list(group)
            yield offers[0]._replace(option=", ".join(labels.options[key(offer.option)] for offer in offers))
        else:
            yield from group


def _narrate_purchase(labels: Labels, buy: Any, *payments: Any) -> Iterator[tuple[Any, str]]:
    """A purchase from the party's shared purse is one sentence. Heroes who pay from their own get one each."""
    words = _sentence(labels, buy)
    shared = payments and payments[0].attribute in labels.world.shared
    yield buy, f"{words[:-1]}: {number(payments[0].value)} left." if shared else words
    yield from ((paid, "" if shared else _sentence(labels, paid)) for paid in payments)


def _narrate_deed(labels: Labels, following: Any, deed: Any, *payments: Any) -> Iterator[tuple[Any, str]]:
    words = _sentence(labels, deed)
    yield deed, words if following and _is_effect_of(labels, following, deed) else f"{words[:-1]}, to no effect."
    yield from ((paid, _sentence(labels, paid)) for paid in payments)


def _is_effect_of(labels: Labels, event: Any, deed: Any) -> bool:
    if event.turn != deed.turn or event.event in (*_DEEDS, *_LANDMARKS):
        return False
    if getattr(event, "trigger", None) in labels.shields:  # these fire before the damage that sets them off
        return True
    return event.event in (*_TRANSFERS, *_COMINGS_AND_GOINGS) or bool(
        event.item == deed.item if deed.event == "use" else event.action == deed.action
    )


def _sentence(labels: Labels, event: Any) -> str:
    """An event's sentence. If a trigger caused the event, the sentence begins with the trigger's name in brackets.

    A trigger without a name goes by the status or item that holds it, or else by the event that fires it.
    """
    trigger = getattr(event, "trigger", None)  # older results have no such column
    if trigger is None:
        return _describe(labels, event)
    status = None if event.event in ("apply", "resist", "cure", "lapse") else labels.statuses.get(event.status)
    item = None if event.event in _TRANSFERS else labels.items.get(event.item)
    cause = (status or item or trigger) if trigger in EVENTS else trigger
    return f"[{cause}] {_describe(labels, event, triggered=True)}"


def _describe(labels: Labels, event: Any, triggered: bool = False) -> str:
    actor, target = (labels.fighter(id) if id else "" for id in (event.actor, event.target))
    item, action = labels.items.get(event.item, ""), labels.actions.get(event.action, "")
    status = labels.statuses.get(getattr(event, "status", ""), "")
    amount, value = (number(figure) if figure is not None else "" for figure in (event.amount, event.value))
    attribute = labels.attributes.get(event.attribute, "")
    on = f" on {target}" if target and target != actor else ""
    match event.event:
        case "join" if actor:
            return f"{actor} summons {target}, with {value} life."
        case "join":
            return f"{target} {'joins the party' if event.target in labels.hero_ids else 'appears'} with {value} life."
        case "roll":
            return f"{target} has {attribute} {value}."
        case "carry":
            return f"{actor} brings {item_list([(item, int(event.amount))])}."
        case "use":
            return f"{actor or 'The party'} uses {item}{on}."
        case "act":
            return f"{actor} attacks {target}." if action == STRIKE and on else f"{actor} uses {action}{on}."
        case "damage" if not triggered and event.action and labels.world.actions[STRIKE].built_in and action == STRIKE:
            return f"{actor} strikes {target} for {amount}: {value} life left."
        case "damage":
            source = f" from {actor}" if triggered and on else ""
            return f"{target} takes {amount} damage{source}: {value} life left."
        case "heal":
            return f"{target} regains {amount} life: now {value}."
        case "revive":
            return f"{target} is revived with {value} life."
        case "pay":
            return f"{_owner(labels, event)} pays {number(-event.amount)} {attribute}: {value} left."
        case "expire" if not status and not (item and labels.world.items[key(event.item)].slot):
            source = item or action or "A change"
            return f"{source} wears off and {target} {_gain_or_loss(event, attribute)}: now {value}."
        case "change" | "expire":
            return f"{_owner(labels, event)} {_gain_or_loss(event, attribute)}: now {value}."
        case "apply":
            unit = "turn" if labels.world.statuses[key(event.status)].turns else "round"
            lasting = f" for {plural(int(event.amount), unit)}" if amount else ""
            stacks = f": now {plural(int(event.value), 'stack')}" if value else ""
            return f"{target} gains the status {status}{lasting}{stacks}."
        case "resist":
            return f"{target} resists {status}."
        case "absorb":
            return f"{target} absorbs {amount} damage."
        case "redirect":
            return f"It falls on {target} in place of {actor}."
        case "swap":
            return f"{actor} turns on {target}."
        case "forfeit":
            return f"{actor} can no longer use {item or action}, and loses the turn."
        case "leave":
            return f"{target} leaves{' the party' if event.target in labels.hero_ids else ''}."
        case "return":
            return f"{target} rejoins the party with {value} life."
        case "lapse" if event.value:
            return f"{target} is down to {plural(int(event.value), 'stack')} of {status}."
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
            return f"The party {'gets' if triggered or action else 'finds'} {item_list([(item, int(event.amount))])}."
        case "lose":
            return f"The party loses {item_list([(item, int(event.amount))])}."
        case "buy":
            return f"The party buys {item} for {amount} {labels.attributes[str(labels.world.settings.currency)]}."
        case "unlock":
            return f"{item} opens the way to {labels.places[event.to]}{' and is spent' if event.amount else ''}."
        case "go":
            return f"The party leaves for {labels.places[event.to]}."
        case "offer":
            return f"On offer: {event.option}."
        case "choose":
            return f"The party chooses {labels.options[key(event.option)]}."
        case "save":
            return f"The game is saved{', as it was on arriving' if event.amount else ''}."
        case "restore":
            return f"The game goes back to the save in {labels.places[event.to]}."
        case "wipe":
            return "The party is wiped out."
        case "retry":
            return "The run goes on."
    raise ValueError(f"no words for the event '{event.event}'")


def _owner(labels: Labels, event: Any) -> str:
    """Who has the event's attribute: its target, or the party if the heroes share it."""
    shared = event.attribute in labels.world.shared and event.target in labels.hero_ids
    return "The party" if shared else labels.fighter(event.target)


def _gain_or_loss(event: Any, attribute: str) -> str:
    return f"{'loses' if event.amount < 0 else 'gains'} {number(abs(event.amount))} {attribute}"


def _is_away(hero: dict[str, Any]) -> bool:
    """Whether it has yet to join, or has left. Its values are then null in a result, and NaN in a replay."""
    return hero["life"] is None or math.isnan(hero["life"])


class _PartyCondition:
    """Describes the heroes after a battle.

    It follows the run's events, since a hero's stored row may date from before a revival or a rest.
    """

    def __init__(self, labels: Labels) -> None:
        self._labels, self._world = labels, labels.world
        self._own: dict[str, dict[str, float]] = {hero: {} for hero in labels.hero_ids}
        self._shared: dict[str, float] = {}
        self.leavers: set[str] = set()

    def follow(self, event: Any) -> None:
        if event.event == "leave" and event.target in self._own:
            self.leavers.add(event.target)
        elif event.event == "return":
            self.leavers.discard(event.target)
        if event.event == "restore":
            self._own, self._shared = {hero: {} for hero in self._own}, {}
        if event.attribute and event.target in self._own and event.event not in ("join", "roll"):
            values = self._shared if event.attribute in self._world.shared else self._own[event.target]
            values[event.attribute] = event.value

    def lines(self, heroes: list[Any]) -> Iterator[str]:
        """Yields a line for each hero, and one for the attributes that they share.

        A live attribute is left out, and so is one that the world sets to 0 and that has never changed.
        """
        world = self._world
        rows = [dict(zip(world.attributes, hero[-len(world.attributes) :], strict=True)) for hero in heroes]
        for hero, recorded, member in zip(heroes, rows, world.heroes, strict=False):
            if _is_away(recorded):
                continue
            changed = self._own[hero.hero]
            row = recorded | {name: value for name, value in changed.items() if name not in world.live}
            zeros = {
                name for name, value in world.characters[member.character].values if value.constant == 0 == row[name]
            }
            hidden = {
                "life",
                "max_life",
                *world.live,
                *world.shared,
                *world.quiet_attributes,
                *(zeros - changed.keys()),
            }
            life = f"life {number(row['life'])}"
            if row["life"] <= (row["max_life"] or 0) and "max_life" not in world.quiet_attributes:
                life += f" of {number(row['max_life'])}"
            others = self._attribute_phrases({name: value for name, value in row.items() if name not in hidden})
            yield f"{self._labels.fighter(hero.hero)}: {', '.join([life if row['life'] else 'dead', *others])}"
        rows = [row for row in rows if not _is_away(row)]
        if rows and (shown := world.shared - world.quiet_attributes):
            shared = {name: value for name, value in (rows[0] | self._shared).items() if name in shown}
            yield f"The party: {', '.join(self._attribute_phrases(shared))}"

    def _attribute_phrases(self, values: dict[str, float]) -> list[str]:
        return [f"{self._labels.attributes[name]} {number(value)}" for name, value in values.items()]

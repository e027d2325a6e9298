"""How every report writes figures, and what it calls the things in a world."""

from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

from pegasus.results.summary import Route
from pegasus.stats import Estimate
from pegasus.world.formula.tree import Number
from pegasus.world.model import BASE, Give, Place, World
from pegasus.world.names import key, with_number

NO_FIGURE = "-"  # stands where there is no figure to show
_NAMES_LISTED = 3


def number(value: float) -> str:
    """An attribute or an amount: a whole number in full, and any other to six digits."""
    return f"{value + 0.0:.0f}" if value % 1 == 0 and abs(value) < 1e15 else f"{value:.6g}"


def percent(share: float | None) -> str:
    """A share with one decimal, or with more if it would otherwise pass for 0% or 100%."""
    if share is None:
        return NO_FIGURE
    if share in (0, 1):
        return f"{share:.0%}"
    decimals = 1
    while min(share, 1 - share) * 100 < 0.95 * 10**-decimals:
        decimals += 1
    return f"{Decimal(str(share)):.{decimals}%}"  # halves round to even, so 10.05% and 89.95% still add up


def rough_percent(share: float) -> str:
    """A share in whole percent, for a sentence. Near 0% and 100% it keeps its decimals."""
    return f"{share:.0%}" if 0.02 <= share <= 0.98 else percent(share)


def average(value: float | None, decimals: int = 2) -> str:
    """A mean with fixed decimals, or to two digits if it is too small or too large for them."""
    if value is None:
        return NO_FIGURE
    return f"{value:,.{decimals}f}" if value == 0 or 10**-decimals <= abs(value) < 1e15 else f"{value:.2g}"


def share_interval(share: Estimate) -> str:
    if share.value == 0:
        return f"below {percent(share.high)}"
    if share.value == 1:
        return f"above {percent(share.low)}"
    if share.low is not None and share.high is not None and share.high - share.low < 0.005 < share.low < 0.99:
        return f"{share.low:.2%} to {share.high:.2%}"
    return f"{percent(share.low)} to {percent(share.high)}"


def with_interval(mean: Estimate) -> str:
    return average(mean.value) + (f" ({average(mean.low)} to {average(mean.high)})" if mean.low is not None else "")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def name_list(names: Sequence[str]) -> str:
    """Names for a sentence: `a, b and c`, or `a, b, c and 9 more`."""
    if len(names) > _NAMES_LISTED + 1:
        names = [*names[:_NAMES_LISTED], f"{len(names) - _NAMES_LISTED:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def item_list(things: Iterable[tuple[str, int]]) -> str:
    """Adds up names with their counts, and lists them as `key, potion x3`."""
    counts: Counter[str] = Counter()
    for name, count in things:
        counts[name] += count
    return ", ".join(name if count == 1 else f"{name} x{count}" for name, count in counts.items())


def route(taken: Route | Sequence[str], longest: int) -> str:
    """A route as `a > b > c`. One with more than `longest` places is cut in the middle."""
    if not isinstance(taken, Route):
        taken = Route(tuple(taken), 0, len(taken), taken[-1])
    if taken.length <= longest:
        return " > ".join(taken.places)
    return f"{' > '.join(taken.places[: longest - 3])} > ... > {taken.last} ({taken.length:,} places)"


def title_of(file: str, scenario: str) -> str:
    """What to call one scenario of one world: `crypt.xml`, or `crypt.xml (easy)`."""
    return file if scenario == BASE else f"{file} ({scenario})"


class Labels:
    """What reports call each place, item, action, status, attribute and fighter, by its id."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.places = {
            place.id: place.name if key(place.name) == key(place.id) else f"{place.name} ({place.id})"
            for place in world.places.values()
        }
        self.items = {item.id: item.name for item in world.items.values()}
        self.actions = {action.id: action.name for action in world.actions.values()}
        self.statuses = {status.id: status.name for status in world.statuses.values()}
        self.attributes = world.attribute_names
        self.hero_ids = {hero.id for hero in world.party}

    def fighter(self, id: str) -> str:
        """The name of a hero or foe. Copies of a character are numbered: `troll-2` may be `Cave troll 2`."""
        characters = self.world.characters
        if key(id) in characters:
            return characters[key(id)].name
        first, _, repeat = id.rpartition("-")
        return with_number(first, characters[key(first)].name, int(repeat))[1]


class LockLabels:
    """Where a world's locks and keys are, as the map and the table of places show them.

    `places` and `exits` name the items that each lock needs, and `keys` those of them that each place offers. A place
    is looked up by its id, and an exit by the ids of its two ends.
    """

    def __init__(self, world: World) -> None:
        def names(items: Iterable[str]) -> str:
            return ", ".join(world.items[item].name for item in dict.fromkeys(items))

        places = world.places.values()
        exits = [((place.id, world.places[exit.to].id), exit) for place in places for exit in place.exits]
        on_places = {place.id: place.lock for place in places if place.lock}
        on_exits = {ends: exit.lock for ends, exit in exits if exit.lock}
        needed = {item for lock in (*on_places.values(), *on_exits.values()) for item in lock.items}
        keys = {place.id: names(item for item in _items_in(world, place) if item in needed) for place in places}
        self.places = {id: names(lock.items) for id, lock in on_places.items()}
        self.exits = {ends: names(lock.items) for ends, lock in on_exits.items()}
        self.keys = {id: items for id, items in keys.items() if items}
        self.conditional_exits = {ends for ends, exit in exits if exit.condition is not None}

    def note(self, place: str) -> str:
        """Says which keys a place needs and which it has, if any."""
        verbs = (("needs", self.places), ("has", self.keys))
        return "; ".join(f"{verb} {names[place]}" for verb, names in verbs if place in names)


def _items_in(world: World, place: Place) -> list[str]:
    """Every item that the party may find, win, buy or be given in the place."""
    foes = (world.characters[member.ref] for group in place.foes for member in group.members)
    effects = (effect for trigger in place.triggers for effect in trigger.effects)
    return [
        *(loot.ref for loot in (*place.loot, *(drop for foe in foes for drop in foe.drops))),
        *(offer.item for offer in place.offers),
        *(effect.item for effect in effects if isinstance(effect, Give) and not _takes_away(effect)),
    ]


def _takes_away(give: Give) -> bool:
    return isinstance(give.count.term, Number) and give.count.term.value < 0

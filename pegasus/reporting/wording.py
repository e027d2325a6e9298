"""How figures and names are written, in every report."""

from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

from pegasus.stats import Estimate
from pegasus.world.model import World
from pegasus.world.names import key, with_number

UNSEEN = "-"


def number(value: float) -> str:
    """An attribute or an amount, without the noise of floats."""
    return f"{value + 0.0:.0f}" if value % 1 == 0 and abs(value) < 1e15 else f"{value:.6g}"


def percent(share: float | None) -> str:
    """With as many decimals as it takes not to pass for 0% or 100%."""
    if share is None:
        return UNSEEN
    if share in (0, 1):
        return f"{share:.0%}"
    decimals = 1
    while min(share, 1 - share) * 100 < 0.95 * 10**-decimals:
        decimals += 1
    return f"{Decimal(str(share)):.{decimals}%}"  # halves go to even, so 10.05% and 89.95% still add up


def average(value: float | None, decimals: int = 2) -> str:
    if value is None:
        return UNSEEN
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


def tallied(things: Iterable[tuple[str, int]]) -> str:
    """`key, potion x3`."""
    counts: Counter[str] = Counter()
    for name, count in things:
        counts[name] += count
    return ", ".join(name if count == 1 else f"{name} x{count}" for name, count in counts.items())


def route(places: Sequence[str], longest: int) -> str:
    if len(places) <= longest:
        return " > ".join(places)
    return f"{' > '.join(places[: longest - 3])} > ... > {places[-1]} ({len(places):,} places)"


class Labels:
    """What to call each id."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.places = {
            place.id: place.name if key(place.name) == key(place.id) else f"{place.name} ({place.id})"
            for place in world.places.values()
        }
        self.items = {item.id: item.name for item in world.items.values()}
        self.actions = {action.id: action.name for action in world.actions.values()}
        self.statuses = {status.id: status.name for status in world.statuses.values()}
        declared = {
            key(node.text("id")): " ".join(node.text("name").split()) for node in world.document.all("attribute")
        }
        self.attributes = {id: declared.get(key(id)) or id for id in world.attributes}
        self.heroes = {hero.id for hero in world.party}

    def fighter(self, id: str) -> str:
        characters = self.world.characters
        if key(id) in characters:
            return characters[key(id)].name
        first, _, repeat = id.rpartition("-")
        return with_number(first, characters[key(first)].name, int(repeat))[1]
